//! Whether a machine with every toolchain starts as fast as one with three.

use crate::{process::Process, support::*};
use anyhow::{Context, Result};
use serde_json::Value;
use std::{cell::Cell, env, ffi::OsStr, fs, os::unix::fs::symlink, process::Stdio};

const ROUNDS: usize = 9;

fn installed_languages(bench: &Bench, path: &OsStr) -> Result<usize> {
    let listed = bench.assize(&["languages", "--json"]).env("PATH", path).stdout(Stdio::piped()).output()?;
    let listed: Value = serde_json::from_slice(&listed.stdout)?;
    Ok(listed["languages"].as_array().context("no languages")?.iter().filter(|it| it["installed"] == true).count())
}

/// Each start has a new state folder, so that nothing is known about any toolchain.
pub fn with_many_toolchains(bench: &Bench) -> Result<()> {
    let all = env::var_os("PATH").context("no PATH")?;
    let three = bench.path("bin").into_os_string();
    fs::create_dir(&three)?;
    for tool in ["gcc", "g++", "node", "cc"] {
        symlink(which::which(tool)?, bench.path("bin").join(tool))?;
    }
    println!("{} languages against {}", installed_languages(bench, &all)?, installed_languages(bench, &three)?);
    bench.write_sums("sum", 2)?;
    bench.write("sum/submissions/accepted/sum.c", SUM_C)?;
    bench.write("class/ann.c", SUM_C)?;
    let starts = Cell::new(0);
    let start = |name: &str, path: &OsStr| {
        let home = bench.path(&format!("home{}", starts.replace(starts.get() + 1)));
        let out = home.with_extension("out").to_string_lossy().into_owned();
        let mut command = bench.assize(&match name {
            "serve" => vec![name, "--problems=sum", "--listen=127.0.0.1:0"],
            "submit" => vec![name, "sum", "class/ann.c"],
            "grade" => vec![name, "sum", "class", "--out", &out],
            _ => vec![name, "sum"],
        });
        command.env("PATH", path).env("ASSIZE_HOME", home);
        // The server is stopped after the clock is.
        let mut server = None;
        match name {
            "serve" => seconds(|| Ok(server.replace(Process::start(&mut command)))),
            _ => timed(&mut command),
        }
    };
    for name in ["serve", "submit", "grade", "verify"] {
        let [many, few] = medians(ROUNDS, [&mut || start(name, &all), &mut || start(name, &three)])?;
        report_ratio(&format!("first {name}, all toolchains ÷ three"), many, few, Target::AtMost(1.1));
    }
    Ok(())
}
