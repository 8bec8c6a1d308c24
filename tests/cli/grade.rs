//! Scores, reruns, and the files that `grade` writes.

use crate::support::*;
use serde_json::{Value, json};
use std::{fs, io::Read, process::Stdio};

fn grade(desk: &Desk, problem: &str, more: &[&str]) -> Value {
    desk.grade(problem, more).expect(0, "").json()
}

fn results(document: &Value) -> Value {
    document["students"].as_array().unwrap().iter().map(|it| json!([it["verdict"], it["score"]])).collect()
}

#[test]
fn credit_is_the_share_of_cases_scaled_to_the_points() {
    let desk = Desk::with_sum();
    desk.write_all("class", &[("a.c", SUM_C), ("b.py", HALF_PY), ("c.c", "int main( {"), ("d/notes.txt", "Sorry")]);
    let document = grade(&desk, "sum", &["--points", "15"]);
    assert_eq!(results(&document), json!([["AC", 15], ["WA", 7.5], ["CE", 0], [null, 0]]));
    assert_verdict(&serde_json::from_str(&desk.read("out/verdicts/b.verdict.json")).unwrap(), "WA");
}

#[test]
fn credit_comes_from_a_packages_groups() {
    let desk = Desk::new();
    let narrow = format!("{}/problems/inversions/submissions/wrong_answer/narrow_count.c", env!("CARGO_MANIFEST_DIR"));
    desk.write("class/a.c", fs::read(narrow).unwrap());
    let own = desk.run(&["submit", "inversions", "class/a.c", "--json"]).json()["score"].as_f64().unwrap();
    assert!(own > 0.0 && own < 100.0);
    assert_eq!(grade(&desk, "inversions", &["--points", "10"])["students"][0]["score"], own / 10.0);
}

#[test]
fn exercises_are_matched_by_file_name() {
    let desk = Desk::new();
    desk.write_all(
        "lab",
        &[("sum/1.in", "1 2\n"), ("sum/1.ans", "3\n"), ("echo/1.in", "hi\n"), ("echo/1.ans", "hi\n")],
    );
    desk.write_all("class", &[("a/Sum.c", SUM_C), ("a/echo.py", "print(input())"), ("b/sum.py", SUM_PY)]);
    assert_eq!(results(&grade(&desk, "lab", &["--points", "10"])), json!([["AC", 10], [null, 5]]));
    assert!(desk.read("out/grades.csv").contains("score,echo,sum,notes"));
}

#[test]
fn a_rerun_keeps_the_seed_and_judges_only_what_changed() {
    let desk = Desk::with_sum();
    desk.write_all("class", &[("a.py", SUM_PY), ("b.py", HALF_PY)]);
    let first = grade(&desk, "sum", &[]);
    let again = grade(&desk, "sum", &[]);
    assert_eq!((&first["judged"], &again["judged"], &again["seed"]), (&json!(2), &json!(0), &first["seed"]));

    let mended = grade(desk.write("class/b.py", format!("{SUM_PY}\n")), "sum", &[]);
    assert_eq!(mended["judged"], 1);
    assert_eq!(mended["moved"], json!([{"student": "b", "id": null, "from": 50.0, "to": 100.0}]));

    let first_case =
        || serde_json::from_str::<Value>(&desk.read("out/verdicts/a.verdict.json")).unwrap()["cases"][0].clone();
    let before = first_case();
    assert_eq!(results(&grade(desk.write("sum/2.ans", "41\n"), "sum", &[])), json!([["WA", 50], ["WA", 50]]));
    assert_eq!(first_case(), before, "the case that did not change ran again");
}

#[test]
fn after_kill_9_it_goes_on_where_it_stopped() {
    let desk = Desk::with_sum();
    desk.write_all("class", &[("a.py", SUM_PY), ("b.py", &format!("import time\ntime.sleep(1)\n{SUM_PY}"))]);
    let mut command = desk.command(&["grade", "sum", "class", "--out", "out", "--jobs", "1"]);
    let mut judge = command.stdout(Stdio::null()).spawn().unwrap();
    eventually("one student is judged", || desk.path("out/verdicts/a.verdict.json").exists().then_some(()));
    judge.kill().and_then(|()| judge.wait()).unwrap();
    let kept = desk.read("out/verdicts/a.verdict.json");
    assert_eq!(results(&grade(&desk, "sum", &[])), json!([["AC", 100], ["AC", 100]]));
    assert_eq!(desk.read("out/verdicts/a.verdict.json"), kept);
}

#[test]
fn cases_after_time_outs_get_their_whole_time() {
    let desk = Desk::new();
    for case in 1..=5 {
        desk.write(&format!("p/{case}.in"), format!("{case} 0\n")).write(&format!("p/{case}.ans"), format!("{case}\n"));
    }
    let slow = SUM_C.replace("printf", "while (a < 3 || clock() < 0.4 * CLOCKS_PER_SEC) {} printf");
    desk.write("p/assize.toml", "[limits]\nseconds = 1\n").write("class/a.c", format!("#include <time.h>\n{slow}"));
    assert_eq!(results(&grade(&desk, "p", &[])), json!([["TLE", 60]]));
}

#[test]
fn a_judge_error_is_flagged_and_has_no_score() {
    let validator = "import sys\nsys.exit(42 if sys.stdin.read() != 'crash\\n' else 1)\n";
    let desk = Desk::with_package("validation: custom", &[("output_validators/v.py", validator)]);
    desk.write_all("class", &[("a_1_1_a.py", "print('crash')"), ("b_2_2_b.py", SUM_PY)]);
    let document = desk.grade("p", &["--assignment", "Lab 1"]).expect(3, "").json();
    assert_eq!(results(&document), json!([["JE", null], ["AC", 100]]));
    assert_says(&document["students"][0]["notes"], "not graded");
    let canvas = desk.read("out/canvas.csv").replace('\r', "");
    assert_eq!(canvas.trim_start_matches('\u{feff}'), "Student,ID,Section,Lab 1\nPoints Possible,,,100\nb,2,,100\n");
}

#[test]
fn moodles_worksheet_is_filled_in_whatever_its_language() {
    let desk = Desk::with_sum();
    desk.write("class/Zoë M_7_assignsubmission_file/sum.py", HALF_PY).write(
        "sheet.csv",
        "\u{feff}Noten;;;;\r\nID;Vollständiger Name;Bewertung;Bestwertung;Zuletzt geändert (Bewertung)\r\n\
         Teilnehmer/in7;Zoë M;;15,00;-\r\nTeilnehmer/in8;Bo Li;;15,00;-\r\n",
    );
    grade(&desk, "sum", &["--worksheet", "sheet.csv"]);
    let filled = desk.read("out/moodle.csv");
    assert!(filled.contains("Teilnehmer/in7,Zoë M,\"7,50\",\"15,00\",-"), "{filled}");
    assert!(filled.contains("Teilnehmer/in8,Bo Li,\"0,00\""), "{filled}");
}

#[test]
fn namesakes_whom_no_id_tells_apart_get_no_grade_in_the_worksheet() {
    let desk = Desk::with_sum();
    desk.write_all("class", &[("Ann Lee/sum.py", SUM_PY), ("Bo Li/sum.py", SUM_PY)]);
    desk.write(
        "sheet.csv",
        "Identifier,Full name,Grade,Maximum Grade\n\
         Participant 7,Ann Lee,,20.00\nParticipant 8,Ann Lee,,20.00\nParticipant 9,Bo Li,,20.00\n",
    );
    grade(&desk, "sum", &["--worksheet", "sheet.csv"]);
    let filled = desk.read("out/moodle.csv");
    assert!(filled.contains("7,Ann Lee,,20.00") && filled.contains("9,Bo Li,20.00,20.00"), "{filled}");
}

#[test]
fn a_grade_that_moves_is_listed_though_a_roster_renames_the_student() {
    let desk = Desk::with_sum();
    grade(desk.write("class/doejane_11_900_sum.py", HALF_PY), "sum", &[]);
    desk.write("class/doejane_11_950_sum-1.py", SUM_PY).write("roster.csv", "Name,ID\nJane Doe,11\n");
    assert_eq!(grade(&desk, "sum", &["--roster", "roster.csv"])["moved"][0]["from"], 50.0);
}

#[test]
fn a_worksheet_with_an_unreadable_maximum_is_refused() {
    let desk = Desk::with_sum();
    desk.write("class/Bo Li_8_assignsubmission_file/sum.py", SUM_PY)
        .write("sheet.csv", "Identifier,Full name,Grade,Maximum Grade\nParticipant 8,Bo Li,,#REF!\n");
    desk.run(&["grade", "sum", "class", "--out", "out", "--worksheet", "sheet.csv"]).expect(2, "`#REF!`");
}

#[test]
fn a_name_that_looks_like_a_formula_stays_text() {
    let desk = Desk::with_sum();
    grade(desk.write("class/=1+1.py", SUM_PY).write("class/李明.py", SUM_PY), "sum", &[]);
    let csv = desk.read("out/grades.csv");
    assert!(csv.starts_with('\u{feff}') && csv.contains("\n'=1+1,") && csv.contains("\n李明,"), "{csv}");
    let mut workbook = zip::ZipArchive::new(fs::File::open(desk.path("out/grades.xlsx")).unwrap()).unwrap();
    let mut part = |name| {
        let mut text = String::new();
        workbook.by_name(name).unwrap().read_to_string(&mut text).unwrap();
        text
    };
    assert!(part("xl/sharedStrings.xml").contains("<t>=1+1</t>") && !part("xl/worksheets/sheet1.xml").contains("<f>"));
}

#[test]
fn feedback_shows_a_secret_case_only_when_allowed() {
    let desk = Desk::with_package(CURRENT, &[("data/secret/1.in", "7000 777\n"), ("data/secret/1.ans", "7777\n")]);
    desk.write("class/a.py", "import sys\nprint(input(), file=sys.stderr)\nprint(3)");
    grade(&desk, "p", &[]);
    assert!(!desk.read("out/feedback/a.html").contains("777"));
    grade(&desk, "p", &["--show", "all"]);
    assert!(desk.read("out/feedback/a.html").contains("7000 777"));
}

#[test]
fn feedback_says_when_only_case_or_white_space_differs() {
    let desk = Desk::new();
    desk.write_all("p", &[("1.in", ""), ("1.ans", "Yes it is\n")]);
    desk.write_all("class", &[("a.py", "print('YES it is')"), ("b.py", "print('Yes  it is')")]);
    grade(&desk, "p", &[]);
    assert!(desk.read("out/feedback/a.html").contains("letter case"));
    assert!(desk.read("out/feedback/b.html").contains("white space"));
}

#[test]
fn a_folder_of_someone_elses_files_is_not_overwritten() {
    let desk = Desk::with_sum();
    desk.write("class/a.py", SUM_PY).write("out/grades.csv", "mine");
    desk.run(&["grade", "sum", "class", "--out", "out"]).expect(2, "would lose it");
    assert_eq!(desk.read("out/grades.csv"), "mine");
}

#[test]
fn submit_writes_gradescopes_results() {
    let desk = Desk::with_sum();
    desk.write("a.py", HALF_PY)
        .run(&["submit", "sum", "a.py", "--gradescope", "results.json", "--points", "8"])
        .expect(1, "");
    let results: Value = serde_json::from_str(&desk.read("results.json")).unwrap();
    let tests: Value =
        results["tests"].as_array().unwrap().iter().map(|it| json!([it["status"], it["score"]])).collect();
    assert_eq!((&results["score"], tests), (&json!(4.0), json!([["passed", 4.0], ["failed", 0.0]])));
}
