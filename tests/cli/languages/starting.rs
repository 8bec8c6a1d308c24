//! No command starts a toolchain that its work does not need.

use crate::{process::Process, support::*};
use std::{env, fs, os::unix::fs::PermissionsExt};

#[test]
fn commands_leave_alone_the_toolchains_that_they_do_not_need() {
    let desk = Desk::with_package(CURRENT, &[]);
    let log = desk.path("started");
    for tool in ["ghc", "dotnet", "kotlinc", "ruby", "Rscript", "go", "node"] {
        let file = format!("bin/{tool}");
        desk.write(&file, format!("#!/bin/sh\necho {tool} >>'{}'", log.display()));
        fs::set_permissions(desk.path(&file), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let path = format!("{}:{}", desk.path("bin").display(), env::var("PATH").unwrap());
    let command = |arguments: &[&str]| {
        let mut command = desk.command(arguments);
        command.env("PATH", &path);
        command
    };
    desk.write("class/ann.c", SUM_C);
    for arguments in [&["submit", "p", "class/ann.c"][..], &["grade", "p", "class", "--out", "out"], &["verify", "p"]] {
        Ran::from(command(arguments).output().unwrap()).expect(0, "");
    }
    let (_server, printed) = Process::start(&mut command(&["serve", "--problems=p", "--listen=127.0.0.1:0"]));
    assert!(printed["address"].is_string());
    assert!(!log.exists(), "{}", desk.read("started"));
    command(&["languages"]).output().unwrap();
    assert!(desk.read("started").contains("ghc"));
}
