//! `problems` and `languages`.

use super::{
    Status,
    terminal::{Terminal, safe_line},
};
use crate::{app::App, bundled};
use anyhow::Result;
use assize_judge::{Error, Problem};
use serde_json::json;

pub fn problems(app: &App, terminal: &Terminal) -> Result<Status> {
    let mut rows = vec![["Name", "Title", "Kind", "Limits"].map(String::from).to_vec()];
    let (mut entries, cache) = (Vec::new(), app.judge.cache());
    for name in bundled::names() {
        let problem = Problem::load(&bundled::unpack(name, cache)?, cache)?;
        let kind = if problem.interactive {
            "interactive"
        } else if problem.scoring {
            "scoring"
        } else if problem.processes.is_some() {
            "mpi"
        } else {
            "pass-fail"
        };
        let (seconds, memory_mib) = (problem.limits.seconds, problem.limits.memory_mib);
        let limits = format!("{}{memory_mib} MiB", seconds.map(|seconds| format!("{seconds} s, ")).unwrap_or_default());
        let missing = app.judge.missing_for(&problem);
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

pub fn statement(app: &App, terminal: &Terminal, problem: &std::path::Path) -> Result<Status> {
    let problem = app.problem(problem)?;
    let missing = || Error::Input(format!("{} has no statement in Markdown or LaTeX", problem.name));
    let bytes = std::fs::read(crate::statement::find(&problem, &["md", "tex"]).ok_or_else(missing)?)?;
    let mut text = format!("# {}\n\n{}", problem.title, assize_judge::text::decode(&bytes));
    for case in problem.cases.iter().filter(|case| case.name.starts_with("sample/") && !problem.interactive) {
        for (part, data) in [("input", &case.input), ("output", &case.answer)] {
            text += &format!("\n## {} {part}\n\n{}", case.name, assize_judge::text::head(&data.read(4097)?, 4096));
        }
    }
    terminal.say(super::terminal::safe(text.trim_end()));
    terminal.document(&json!({"format": 1, "problem": problem.name, "statement": text}))?;
    Ok(Status::Fine)
}

pub fn languages(app: &App, terminal: &Terminal) -> Result<Status> {
    let languages: Vec<_> = app.judge.languages().collect();
    let toolchains = app.judge.for_each(&languages, |language| Ok::<_, Error>(app.judge.toolchain(&language.id)))?;
    let mut rows = vec![["Id", "Language", "Extensions", "Toolchain"].map(String::from).to_vec()];
    let mut entries = Vec::new();
    for (language, toolchain) in languages.iter().zip(toolchains) {
        let (version, why_not) =
            (toolchain.as_ref().ok().map(|found| &found.version), toolchain.as_ref().err().map(Error::to_string));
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
