//! Compares programs in a process of its own. It parses strangers' sources, and neither its memory nor a crash may
//! reach the site.

use anyhow::{Result, ensure};
use assize_classroom::likeness::Inquiry;
use serde::{Deserialize, Serialize};
use std::{io, process::Stdio};
use tokio::process::Command;

/// The hidden command that calls [`serve`].
const COMMAND: &str = "compare-programs";
const CPU_SECONDS: u64 = 280;
const MEMORY_BYTES: u64 = 4 << 30;

#[derive(Serialize, Deserialize)]
pub enum Form {
    Page,
    Json,
}

#[derive(Serialize, Deserialize)]
pub struct Errand {
    pub inquiry: Inquiry,
    pub form: Form,
}

/// Dropping the future stops the work.
pub async fn run(errand: &Errand) -> Result<Vec<u8>> {
    let input = assize_sandbox::sealed_input(&mut &serde_json::to_vec(errand)?[..])?;
    let mut command = Command::new("/proc/self/exe");
    let output =
        command.arg(COMMAND).env_clear().stdin(input).stderr(Stdio::null()).kill_on_drop(true).output().await?;
    ensure!(output.status.success(), "the process that compares programs ended early ({})", output.status);
    Ok(output.stdout)
}

/// Takes an errand on standard input, and writes the answer to `output`. One thread leaves the others to the judge.
pub fn serve(mut output: impl io::Write) -> Result<()> {
    assize_statement::apart::limit_this_process(CPU_SECONDS, MEMORY_BYTES)?;
    let Errand { inquiry, form } = serde_json::from_reader(io::stdin().lock())?;
    let likeness = inquiry.answer(1)?;
    let answer = match form {
        Form::Page => likeness.report()?.into_bytes(),
        Form::Json => serde_json::to_vec(&likeness.document())?,
    };
    Ok(output.write_all(&answer)?)
}
