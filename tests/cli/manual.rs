//! The commands that the README and the guides show, run as they stand there.

use crate::{process::Process, site::harness::TestSite, support::*};
use regex::Regex;
use std::{env, fs, os::unix::fs::symlink, path::Path, process::Command, sync::LazyLock};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Each command of the `console` blocks, with the lines that are shown as its output.
fn sessions(page: &str) -> Vec<(&str, Vec<&str>)> {
    let blocks = page.split("```console\n").skip(1).filter_map(|rest| rest.split("```").next());
    let mut commands: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in blocks.flat_map(str::lines) {
        match line.strip_prefix("$ ") {
            Some(command) => commands.push((command, Vec::new())),
            None => commands.last_mut().unwrap().1.push(line),
        }
    }
    commands
}

/// Without what differs from run to run: seeds, times, amounts of memory, dates, and how much a search or a draw did.
fn without_chance(text: &str) -> String {
    static CHANCE: LazyLock<Regex> = LazyLock::new(|| {
        let measures = r"[0-9.]+ (s|MiB)\b|\d{4}-\d\d-\d\d \d\d:\d\d";
        Regex::new(&format!(r"seed \d+|{measures}|(after |\()\d+ inputs?|checked [0-9,]+|\(0\.\d+%\)")).unwrap()
    });
    CHANCE.replace_all(text, "").split_whitespace().collect::<Vec<_>>().join(" ")
}

fn follow(file: &str) {
    let desk = Desk::new();
    let page = fs::read_to_string(format!("{ROOT}/{file}")).unwrap();
    symlink(format!("{ROOT}/examples"), desk.path("examples")).unwrap();
    let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), env::var("PATH").unwrap());
    assert!(!sessions(&page).is_empty());
    for (command, shown) in sessions(&page) {
        if command == "assize serve" {
            assert!(Process::start(&mut desk.command(&["serve", "--listen=127.0.0.1:0"])).1["invitation"].is_string());
            continue;
        }
        let mut shell = Command::new("sh");
        shell.args(["-c", &command.replace("cargo run --", "assize")]).current_dir(desk.path(""));
        let ran = Ran::from(
            shell
                .env("PATH", &path)
                .env("ASSIZE_HOME", desk.path("home"))
                .env("ASSIZE_NO_BACKGROUND", "1")
                .output()
                .unwrap(),
        );
        // A command may find fault with a program, where the page shows that it does.
        assert!(ran.status == 0 || ran.status == 1 && !shown.is_empty(), "{command}: {}{}", ran.stdout, ran.stderr);
        let printed = without_chance(&ran.stdout);
        for piece in shown.join("\n").split('…').map(without_chance) {
            assert!(printed.contains(&piece), "{command} does not print {piece:?}:\n{}", ran.stdout);
        }
    }
}

#[test]
fn the_readme_holds() {
    follow("README.md");
}

#[test]
fn the_students_guide_holds() {
    follow("docs/guides/student.md");
}

#[test]
fn the_teachers_guide_holds() {
    follow("docs/guides/teacher.md");
}

#[test]
fn the_setters_guide_holds() {
    follow("docs/guides/setter.md");
}

#[test]
fn the_apis_worked_example_holds() {
    let page = fs::read_to_string(format!("{ROOT}/docs/site.md")).unwrap();
    let desk = Desk::new();
    desk.copy("../../problems/triangle", "course/triangle").copy("../../examples", "examples");
    let site = TestSite::on_sqlite(desk);
    let student = site.student("ada");
    for (command, shown) in sessions(&page) {
        let mut shell = Command::new("sh");
        shell.args(["-c", command]).current_dir(site.desk.path("")).env("no_proxy", "*");
        shell.env("API", format!("{}/api/v1", site.address)).env("ASSIZE_TOKEN", &student.token);
        Ran::from(shell.output().unwrap()).expect(0, &shown.join("\n"));
        student.when(1, "done");
    }
}

#[test]
fn every_link_in_the_manual_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
    };
    let docs = walkdir::WalkDir::new(format!("{ROOT}/docs")).into_iter().map(|entry| entry.unwrap().into_path());
    let at_the_top = ["README.md", "ARCHITECTURE.md", "CHANGELOG.md"].map(|name| Path::new(ROOT).join(name));
    for page in docs.chain(at_the_top).filter(|path| path.extension().is_some_and(|it| it == "md")) {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let target = if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let has_heading = |wanted: &str| {
                fs::read_to_string(&target).unwrap().lines().any(|line| line.starts_with('#') && anchor(line) == wanted)
            };
            let leads = target.exists() && found.get(2).is_none_or(|wanted| has_heading(wanted.as_str()));
            assert!(leads, "{} links to {}", page.display(), &found[0]);
        }
    }
}

#[test]
fn every_commands_help_has_an_example() {
    let desk = Desk::new();
    let help = desk.run(&["--help"]).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|it| !["", "help"].contains(it))
        .collect();
    assert!(commands.contains(&"serve"));
    commands.iter().for_each(|command| _ = desk.run(&[command, "--help"]).expect(0, &format!("\n  assize {command}")));
}
