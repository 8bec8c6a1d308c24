//! The commands that the README and the guides show, run as they stand there.

use crate::{process::Process, support::*};
use std::{env, fs, os::unix::fs::symlink, path::Path, process::Command};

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
        for piece in shown.iter().flat_map(|line| line.split('…')) {
            assert!(ran.stdout.contains(piece.trim()), "{command} does not print {piece:?}:\n{}", ran.stdout);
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
