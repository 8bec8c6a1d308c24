//! `problems` and `languages`.

use super::{
    Status,
    terminal::{Terminal, safe, safe_line},
};
use crate::{app::App, bundled};
use anyhow::Result;
use assize_judge::{Error, Kind, Problem};
use assize_statement as statement;
use serde_json::json;
use std::path::Path;

const SAMPLE_BYTES: usize = 4 << 10;

pub fn problems(app: &App, terminal: &Terminal) -> Result<Status> {
    let mut rows = vec![["Name", "Title", "Kind", "Limits"].map(String::from).to_vec()];
    let mut entries = Vec::new();
    let cache = app.judge.cache();
    for name in bundled::names() {
        let problem = Problem::load(&bundled::unpack(name, cache)?, cache)?;
        let kind = if problem.kind == Kind::Interactive {
            "interactive"
        } else if problem.gives_scores() {
            "scoring"
        } else if problem.processes.is_some() {
            "mpi"
        } else {
            "pass-fail"
        };
        let seconds = problem.limits.seconds;
        let memory_mib = problem.limits.memory_mib;
        let limits = format!("{}{memory_mib} MiB", seconds.map(|seconds| format!("{seconds} s, ")).unwrap_or_default());
        let missing = problem.missing_toolchain(&app.judge);
        let state = missing.as_ref().map(|why| format!("unavailable: {}", safe_line(why)));
        rows.push(vec![name.into(), problem.title.clone(), kind.into(), state.unwrap_or(limits)]);
        entries.push(
            json!({"name": name, "title": problem.title, "kind": kind, "seconds": seconds, "memory_mib": memory_mib,
                "available": missing.is_none(), "missing": missing}),
        );
    }
    terminal.table(&rows);
    terminal.say("\n`assize problems NAME` prints a statement.");
    terminal.document(&json!({"format": 1, "problems": entries}))?;
    Ok(Status::Fine)
}

pub fn statement(app: &App, terminal: &Terminal, problem: &Path) -> Result<Status> {
    let problem = app.problem(problem)?;
    let missing =
        || Error::Input(format!("{} has no statement to print; call it problem.md or problem.tex", problem.name));
    let mut text = format!("# {}\n\n{}", problem.title, problem.read_statement()?.ok_or_else(missing)?.1);
    for sample in &problem.samples {
        for part in statement::sample_parts(sample, SAMPLE_BYTES)? {
            text += &format!("\n## {} {}\n\n{}", sample.name, part.title, part.text);
        }
    }
    terminal.say(safe(text.trim_end()));
    terminal.document(&json!({"format": 1, "problem": problem.name, "statement": text}))?;
    Ok(Status::Fine)
}

pub fn languages(app: &App, terminal: &Terminal) -> Result<Status> {
    let languages: Vec<_> = app.judge.languages().collect();
    let toolchains = app.judge.for_each(&languages, |language| Ok::<_, Error>(app.judge.toolchain(&language.id)))?;
    let mut rows = vec![["Id", "Language", "Extensions", "Toolchain"].map(String::from).to_vec()];
    let mut entries = Vec::new();
    for (language, toolchain) in languages.iter().zip(toolchains) {
        let version = toolchain.as_ref().ok().map(|found| &found.version);
        let why_not = toolchain.as_ref().err().map(Error::to_string);
        let state = version.cloned().or(why_not.clone()).unwrap_or_default();
        rows.push(
            [&language.id, &language.name, &format!(".{}", language.extensions.join(" .")), &state]
                .map(|cell| safe_line(cell))
                .to_vec(),
        );
        entries.push(json!({
            "id": language.id, "name": language.name, "extensions": language.extensions,
            "installed": toolchain.is_ok(), "version": version, "missing": why_not,
        }));
    }
    terminal.table(&rows);
    terminal.say(format!("\nAdd your own in {}.", safe_line(&app.language_file.to_string_lossy())));
    terminal.document(&json!({"format": 1, "languages": entries}))?;
    Ok(Status::Fine)
}
