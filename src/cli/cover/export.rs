//! The files that `cover` writes.

use crate::cli::{
    bad_input,
    destination::Destination,
    terminal::{Terminal, counted, json_bytes, safe_line},
    values::ProgramArguments,
};
use anyhow::Result;
use assize_judge::{Error, Verdict, files};
use assize_reference::Oracle;
use assize_search::export as coverage;
use assize_search::{Call, Coverage, Functions, Instrumented};
use console::style;
use serde_json::{Value, json};
use std::{
    fs,
    path::{Path, PathBuf},
};

enum Form {
    Xlsx(Destination),
    Csv(Destination),
    Json(Destination),
    Tests,
}

pub struct Export {
    path: PathBuf,
    form: Form,
}

/// Nothing of the user's is overwritten, so a folder must be new or empty.
fn check_folder(folder: &Path, flag: &str) -> Result<()> {
    match files::entries(folder) {
        Ok(entries) if !entries.is_empty() => {
            Err(bad_input(format!("{} is not empty; remove it, or name a new folder with {flag}", folder.display())))
        }
        Err(_) if folder.exists() => {
            Err(bad_input(format!("{} is not a folder; name a new one with {flag}", folder.display())))
        }
        _ => Ok(()),
    }
}

fn write_folder(folder: &Path, files: &[(String, Vec<u8>)]) -> Result<()> {
    let write = |(name, content): &(String, Vec<u8>)| {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| files::write_atomically(&path, content))
    };
    files
        .iter()
        .try_for_each(write)
        .map_err(|cause| bad_input(format!("cannot write in {}: {cause}", folder.display())))
}

pub fn emit(terminal: &Terminal, functions: &Functions, folder: &Path) -> Result<()> {
    check_folder(folder, "--emit")?;
    let Instrumented { files, notes, .. } = functions.instrumented()?;
    notes.iter().for_each(|note| terminal.warn(note));
    write_folder(folder, &files)?;
    let names: Vec<&str> = files.iter().map(|(name, _)| name.as_str()).collect();
    terminal.say(safe_line(&format!("Written to {}: {}", folder.display(), names.join(", "))));
    terminal.document(&json!({ "format": 1, "folder": folder.to_string_lossy(), "files": names, "notes": notes }))
}

impl Export {
    pub fn new(path: &Path, program: &ProgramArguments, is_of_problem: bool) -> Result<Self> {
        let file = || program.destination(path, "--export");
        let is_folder = path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/");
        let form =
            match path.extension().filter(|_| !is_folder).map(|it| it.to_string_lossy().to_lowercase()).as_deref() {
                Some("xlsx") => Form::Xlsx(file()?),
                Some("csv") => Form::Csv(file()?),
                Some("json") => Form::Json(file()?),
                None if is_of_problem => check_folder(path, "--export").map(|()| Form::Tests)?,
                _ => {
                    let path = path.display();
                    return Err(bad_input(format!(
                        "cannot export to {path}; name a .xlsx, .csv or .json file, or with --problem a folder"
                    )));
                }
            };
        Ok(Self { path: path.into(), form })
    }

    pub fn write(
        &self,
        terminal: &Terminal,
        all: &[Coverage],
        document: &Value,
        oracle: Option<&Oracle>,
    ) -> Result<()> {
        match &self.form {
            Form::Xlsx(file) => file.write(&coverage::xlsx(all)?),
            Form::Csv(file) => file.write(&coverage::csv(all)?),
            Form::Json(file) => file.write(&json_bytes(document)?),
            Form::Tests => write_folder(&self.path, &test_files(terminal, all, oracle.filter(|it| it.can_answer()))?),
        }?;
        terminal.say(style(format!("Written to {}", safe_line(&self.path.to_string_lossy()))).dim());
        Ok(())
    }
}

/// The answers are the reference's, since the program that was covered may be wrong.
fn test_files(terminal: &Terminal, all: &[Coverage], oracle: Option<&Oracle>) -> Result<Vec<(String, Vec<u8>)>> {
    let mut files = Vec::new();
    let mut failing = Vec::new();
    for case in all.iter().flat_map(|coverage| &coverage.cases) {
        let Call::Program { input, output } = &case.call else { continue };
        let input = input.clone().into_bytes();
        let output = output.clone().into_bytes();
        let answer = match oracle.map(|oracle| (oracle.trial, oracle.answer(&input.clone().into()))) {
            None if case.failure.is_some() => continue,
            None => output,
            Some((_, Err(Error::Problem(why)))) => {
                terminal.warn(&format!("case {} is left out. {why}", case.id));
                continue;
            }
            Some((trial, answer)) => {
                let answer = answer?;
                let test = trial.problem.new_case(case.id.clone(), input.clone().into(), answer.clone().into());
                if case.failure.is_some() || trial.check_output(&test, &output.into())?.verdict != Verdict::AC {
                    failing.push(case.id.as_str());
                }
                answer
            }
        };
        files.extend([(format!("{}.in", case.id), input), (format!("{}.ans", case.id), answer)]);
    }
    if oracle.is_none() {
        terminal.warn("the problem has no reference, so the answers are the program's own; check them");
    } else if !failing.is_empty() {
        terminal.warn(&format!(
            "the program fails {} of these: {}",
            counted(failing.len(), "test"),
            failing.join(", ")
        ));
    }
    Ok(files)
}
