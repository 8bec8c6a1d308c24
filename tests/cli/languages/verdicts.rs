//! Every language gives each verdict. Most toolchains are not installed for the usual tests, so
//! scripts/check-languages runs those.

use crate::support::*;
use std::{collections::BTreeSet, env, fs};
use toml::{Table, Value};

const VERDICTS: [&str; 6] = ["AC", "WA", "RTE", "TLE", "MLE", "CE"];

fn programs() -> Table {
    fs::read_to_string(case_file("languages/programs.toml")).unwrap().parse().unwrap()
}

fn verdict_in(key: &str) -> &str {
    key.split('-').next().unwrap()
}

/// Writes `patient/`, in which no program that ends runs out of time, and `quick/` for those that never end.
fn write_problems(desk: &Desk, language: &str) {
    for (folder, seconds) in [("patient", 30.0), ("quick", 1.0)] {
        let limits = format!("[limits]\nseconds = {seconds:?}\nmemory_mib = 256\n");
        if language == "sql" {
            let settings = format!("reference = 'sum.sql'\n[sql]\n{limits}");
            let data = "CREATE TABLE terms (a, b); INSERT INTO terms VALUES (20, 22);";
            desk.write_all(folder, &[("assize.toml", &settings), ("1.sql", data), ("sum.sql", "SELECT 42")]);
        } else {
            desk.write_all(folder, &[("assize.toml", &limits), ("1.in", "20 22\n"), ("1.ans", "42\n")]);
        }
    }
}

/// A description of each verdict that is not the one wanted.
fn faults(language: &str) -> Vec<String> {
    let desk = Desk::new();
    write_problems(&desk, language);
    let mut faults = Vec::new();
    for (key, program) in programs()[language].as_table().unwrap() {
        let mut arguments = vec!["submit", if key == "TLE" { "quick" } else { "patient" }, key, "--json"];
        if let Value::Table(files) = program {
            files.iter().for_each(|(name, text)| _ = desk.write(&format!("{key}/{name}"), text.as_str().unwrap()));
        } else {
            desk.write(key, format!("{}\n", program.as_str().unwrap()));
            arguments.extend(["--language", language]);
        }
        let ran = desk.run(&arguments);
        let judgement: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap_or_default();
        if judgement["verdict"] != verdict_in(key) || judgement["language"] != language {
            faults.push(format!("{language} {key}: {}{}", ran.stdout, ran.stderr));
        }
    }
    faults
}

#[test]
#[ignore = "scripts/check-languages installs the toolchains, and chooses among them"]
fn the_chosen_languages_give_each_verdict() {
    let mut all_faults = Vec::new();
    for language in env::var("ASSIZE_TEST_LANGUAGES").expect("run scripts/check-languages").split(' ') {
        let faults = faults(language);
        println!("{language}: {}", if faults.is_empty() { "ok" } else { "FAILED" });
        all_faults.extend(faults);
    }
    assert!(all_faults.is_empty(), "{}", all_faults.join("\n"));
}

#[test]
fn perl_and_sql_give_each_verdict() {
    assert_eq!([faults("perl"), faults("sql")].concat(), [""; 0]);
}

#[test]
fn every_language_has_a_program_for_each_verdict_and_a_row_in_the_manual() {
    let programs = programs();
    let manual = include_str!("../../../docs/languages.md");
    let listed = Desk::new().run(&["languages", "--json"]).json();
    let ids = Vec::from_iter(listed["languages"].as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap()));
    assert!(ids.len() >= 30);
    for id in ids {
        let verdicts: BTreeSet<&str> = programs[id].as_table().unwrap().keys().map(|key| verdict_in(key)).collect();
        assert_eq!(verdicts, BTreeSet::from(VERDICTS), "{id}");
        assert!(manual.contains(&format!("`{id}`")), "{id}");
    }
}
