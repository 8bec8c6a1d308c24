use super::{
    Status, bad_input,
    terminal::{Terminal, safe_line},
};
use crate::bundled;
use anyhow::Result;
use assize_judge::files;
use std::path::PathBuf;

/// Write a small problem that verifies at once, to edit into your own
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assize new staircase && assize verify staircase\n  assize new lab1 --kind function"
)]
pub struct Arguments {
    /// The folder to create
    name: PathBuf,
    /// What students hand in, and how it is judged
    #[arg(long, value_enum, default_value_t = Kind::Package)]
    kind: Kind,
}

/// Each is a folder of `starters/`.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Kind {
    /// A program that reads its input and prints an answer, in a contest's package
    Package,
    /// The same with several right answers, which a checker judges
    Checker,
    /// The same with an answer that may be a little off
    Tolerance,
    /// The same with points for each subtask
    Subtasks,
    /// A program that talks with the problem's interactor
    Interactor,
    /// A function, which the judge calls
    Function,
    /// Code that your own unit tests run
    Suite,
    /// A program that asks for its input in its own words
    Prompts,
    /// A program that takes arguments, and reads and writes files
    Files,
    /// A query, which runs on a database for each case
    Sql,
}

pub fn run(terminal: &Terminal, Arguments { name: folder, kind }: &Arguments) -> Result<Status> {
    let shown = folder.display();
    if folder.symlink_metadata().is_ok() || folder.file_name().is_none() {
        return Err(bad_input(format!("{shown} exists already; choose another name")));
    }
    // JSON's quoting is valid in YAML too.
    let title = serde_json::to_string(&files::file_name(folder))?;
    let uuid = uuid::Uuid::new_v4().to_string();
    files::create_folder_once(folder, |unfinished| {
        bundled::write_starter(
            &format!("{kind:?}").to_lowercase(),
            unfinished,
            &[("STARTER_UUID", &uuid), ("STARTER_NAME", &title)],
        )
    })
    .map_err(|cause| bad_input(format!("cannot create {shown}: {cause}")))?;
    let shown = safe_line(&shown.to_string());
    let quoted = shlex::try_quote(&shown)?;
    terminal.say(format!("Created {shown}. Edit its statement, tests and solutions, then run: assize verify {quoted}"));
    terminal.document(&serde_json::json!({"format": 1, "path": folder.to_string_lossy()}))?;
    Ok(Status::Fine)
}
