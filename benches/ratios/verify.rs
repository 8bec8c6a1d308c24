//! `verify` against problemtools, on the legacy package that `ASSIZE_BENCH_PACKAGE` names.

use crate::support::{Target::*, *};
use anyhow::{Context, Result};
use assize_judge::files;
use std::{env, fs, path::PathBuf};

pub fn against_problemtools(bench: &Bench) -> Result<()> {
    let package: PathBuf =
        env::var_os("ASSIZE_BENCH_PACKAGE").context("set ASSIZE_BENCH_PACKAGE to a legacy package")?.into();
    let name = files::file_name(&package.canonicalize()?);
    timed(bench.command("cp", &["-rL"]).arg(package.canonicalize()?).arg(&name))?;
    // Both may find faults in a real package, so neither's exit status matters.
    let ours = || seconds(|| Ok(bench.assize(&["verify", &name, "--jobs=2"]).status()?));
    let parts = [&name, "-p", "config", "data", "validators", "submissions", "-j2"];
    let theirs = seconds(|| bench.command("verifyproblem", &parts).status().context("verifyproblem must be on PATH"))?;
    report_ratio(&format!("verifyproblem ÷ verify, nothing cached ({name})"), theirs, ours()?, AtLeast(2.0));

    // problemtools keeps nothing between runs, so its time stands for this case too.
    let accepted = files::entries(&bench.path(&format!("{name}/submissions/accepted")))?;
    let mut accepted = accepted.iter().filter(|path| path.is_file()).cycle();
    let mut after_an_edit = || {
        let file = accepted.next().context("there is no accepted solution in one file")?;
        fs::write(file, [fs::read(file)?, b"\n".to_vec()].concat())?;
        ours()
    };
    let [changed] = medians(5, [&mut after_an_edit])?;
    report_ratio("verifyproblem ÷ verify, one submission changed", theirs, changed, AtLeast(10.0));
    Ok(())
}
