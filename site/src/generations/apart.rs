//! Runs a task of test generation in a process of its own. It parses a stranger's source and holds a search's traces,
//! and neither its memory nor a crash may reach the site.
//!
//! The process gets one line of JSON, and answers with a line for each message. It stops when its input is closed, so
//! it does not outlive whoever waits for it.

use super::{model::Step, tasks::Task};
use crate::setback::Setback;
use anyhow::{Context, Result, anyhow};
use assize_judge::{Error, Judge, Source};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::{
    io::{self, BufRead, Write},
    process::Stdio,
    sync::{Arc, Mutex, PoisonError},
    thread,
    time::{Duration, Instant},
};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::Command,
};

/// The hidden command that calls [`serve`].
const COMMAND: &str = "generate-tests";
const PROGRESS_EVERY: Duration = Duration::from_millis(100);

#[derive(Serialize, Deserialize)]
pub struct Errand {
    pub file_name: String,
    pub source: Vec<u8>,
    pub task: Task,
}

/// The inner error is for the source's author to mend.
pub type Answer<T> = Result<Result<T, String>, Setback>;

#[derive(Serialize, Deserialize)]
enum Message {
    Progress(Step),
    Ended(Answer<Value>),
}

fn command(judge: &Judge) -> Command {
    let mut command = Command::new("/proc/self/exe");
    command.arg(COMMAND).arg(format!("--jobs={}", judge.jobs()));
    if judge.walls() == assize_judge::Walls::UserAndLandlock {
        command.arg("--without-namespaces");
    }
    // Ctrl-C is for the parent, which then closes this one's input.
    command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped());
    command
}

async fn converse(judge: &Judge, errand: &Errand, on_progress: impl Fn(Step)) -> Result<Answer<Value>> {
    let mut process = command(judge).spawn().map_err(|cause| Error::Machine(format!("no process starts: {cause}")))?;
    let mut input = process.stdin.take().context("no input")?;
    let mut lines = BufReader::new(process.stdout.take().context("no output")?).lines();
    input.write_all(format!("{}\n", serde_json::to_string(&(judge.delegate()?, errand))?).as_bytes()).await?;
    while let Some(line) = lines.next_line().await? {
        match serde_json::from_str(&line)? {
            Message::Progress(step) => on_progress(step),
            Message::Ended(answer) => {
                // Until it has ended, it holds its memory and its sandboxes beside those of the next task.
                drop(input);
                process.wait().await?;
                return Ok(answer);
            }
        }
    }
    Err(anyhow!("the process that generates tests ended early ({})", process.wait().await?))
}

/// Dropping the future stops the work.
pub async fn run<T: DeserializeOwned>(judge: &Judge, errand: &Errand, on_progress: impl Fn(Step)) -> Answer<T> {
    Ok(match converse(judge, errand, on_progress).await?? {
        Ok(result) => Ok(serde_json::from_value(result).map_err(anyhow::Error::from)?),
        Err(why) => Err(why),
    })
}

/// Takes an errand of test generation on standard input, and writes its progress and its result to `output`.
pub fn serve(judge: Arc<Judge>, output: impl Write + Send) -> Result<()> {
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line)?;
    let (delegation, Errand { file_name, source, task }) = serde_json::from_str(&line)?;
    judge.work_for(delegation);
    let watcher = Arc::downgrade(&judge);
    thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        watcher.upgrade().inspect(|judge| judge.interrupt());
    });

    let output = Mutex::new(output);
    // If nobody listens, the input has been closed too.
    let send = |message: Message| {
        let mut output = output.lock().unwrap_or_else(PoisonError::into_inner);
        let _ = writeln!(output, "{}", serde_json::json!(message)).and_then(|()| output.flush());
    };
    let next_report = Mutex::new(Instant::now());
    let progress = |label: &str, done, total| {
        let mut next_report = next_report.lock().unwrap_or_else(PoisonError::into_inner);
        if Instant::now() >= *next_report {
            *next_report = Instant::now() + PROGRESS_EVERY;
            send(Message::Progress(Step { label: label.into(), done, total }));
        }
    };
    let source = Source::from_files(&file_name, [(file_name.clone(), source)]);
    send(Message::Ended(match task.run(&judge, &source, &progress) {
        Ok(result) => Ok(Ok(result)),
        Err(Error::Input(why) | Error::Unavailable(why)) => Ok(Err(why)),
        Err(other) => Err(other.into()),
    }));
    Ok(())
}
