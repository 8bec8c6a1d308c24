//! `assize run`: runs a program in the sandbox on the user's own input.

use super::{
    Status, bad_input, preparing,
    terminal::{Terminal, coloured, safe},
    values::{ProgramArguments, seconds},
};
use crate::app::App;
use anyhow::Result;
use assize_judge::{Build, Data, Limits, Problem, Recipe, Trial, Tryout, Verdict, text};
use serde_json::json;
use std::{
    io::{self, IsTerminal, Read, Write},
    path::{Path, PathBuf},
    time::Duration,
};

const MAX_INPUT_MIB: u64 = 1024;

/// Run a program on standard input, in the sandbox and under a problem's limits
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  echo 5 | assize run mine.cpp\n  assize run mine.cpp --problem twinprimes < big.in"
)]
pub struct Arguments {
    #[command(flatten)]
    program: ProgramArguments,
    /// The problem whose limits, flags and files it gets
    #[arg(long, value_name = "PROBLEM")]
    problem: Option<PathBuf>,
    /// The time limit [default: the problem's, or 2]
    #[arg(long, value_name = "N", value_parser = seconds)]
    seconds: Option<Duration>,
    /// The memory limit in MiB [default: the problem's, or 256]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1_048_576))]
    memory: Option<u64>,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGUMENT")]
    args: Vec<String>,
}

pub fn run(app: &App, terminal: &Terminal, arguments: &Arguments) -> Result<Status> {
    let tryout = match &arguments.problem {
        Some(problem) => under_problem(app, terminal, arguments, problem)?,
        None => alone(app, terminal, arguments)?,
    };
    terminal.document(&json!({
        "format": 1,
        "verdict": tryout.verdict,
        "stdout": String::from_utf8_lossy(&tryout.output),
        "stderr": tryout.stderr.as_deref().unwrap_or_default(),
        "message": tryout.failure,
        "cpu_ms": tryout.cpu_ms,
        "memory_kib": tryout.memory_kib,
    }))?;
    if !terminal.json {
        print(terminal, &tryout);
    }
    app.make_missed_caches_later();
    Ok(Status::of(tryout.verdict))
}

fn alone(app: &App, terminal: &Terminal, arguments: &Arguments) -> Result<Tryout> {
    let (source, _) = arguments.program.read_for(app, terminal, "".as_ref())?;
    let mut limits = Limits::default();
    limits.memory_mib = arguments.memory.unwrap_or(limits.memory_mib);
    let seconds = arguments.seconds.map(|it| it.as_secs_f64()).or(limits.seconds).unwrap_or_default();
    Ok(match Recipe::alone(&app.judge, &source)?.build()? {
        Build::Ready(program) => program.try_out(&app.judge, &input(terminal)?, &arguments.args, seconds, &limits)?,
        Build::Failed(message) => not_compiled(message),
    })
}

fn under_problem(app: &App, terminal: &Terminal, arguments: &Arguments, path: &Path) -> Result<Tryout> {
    let (source, _) = arguments.program.read_for(app, terminal, path)?;
    let mut problem = app.problem(path)?;
    problem.limits.memory_mib = arguments.memory.unwrap_or(problem.limits.memory_mib);
    let trial = Trial::prepare(&app.judge, &problem, None)?;
    let program = match trial.build(&source)?.1 {
        Build::Ready(program) => program,
        Build::Failed(message) => return Ok(not_compiled(message)),
    };
    let seconds =
        arguments.seconds.map_or_else(|| preparing::time_limit(terminal, &trial), |it| Ok(it.as_secs_f64()))?;
    let args = Some(&arguments.args[..]).filter(|args| !args.is_empty());
    Ok(trial.try_out_with(&program, as_case(&problem, input(terminal)?)?, args, seconds)?)
}

fn not_compiled(message: String) -> Tryout {
    let failure = Some("The program does not compile.".into());
    Tryout { verdict: Verdict::CE, output: Vec::new(), stderr: Some(message), failure, cpu_ms: 0.0, memory_kib: 0 }
}

fn input(terminal: &Terminal) -> Result<Data> {
    if io::stdin().is_terminal() {
        terminal.remark("Type the whole input, and then Ctrl-D on a line of its own.");
    }
    let mut bytes = Vec::new();
    let most = MAX_INPUT_MIB << 20;
    let read = io::stdin().take(most + 1).read_to_end(&mut bytes);
    match read.map_err(|cause| bad_input(format!("cannot read standard input: {cause}")))? as u64 {
        length if length > most => Err(bad_input(format!("the input is larger than {MAX_INPUT_MIB} MiB"))),
        _ => Ok(bytes.into()),
    }
}

/// A problem's tests have no byte-order mark or Windows line ends, and a program need not expect them.
fn as_case(problem: &Problem, input: Data) -> Result<Data> {
    let input = problem.tidy_input(&input.read(usize::MAX)?);
    match problem.function.as_ref().and_then(|it| it.call(&input).err()) {
        Some(fault) => Err(bad_input(format!("the input must be one call, as in the problem's samples: {fault}"))),
        None => Ok(input),
    }
}

/// Into a file or a pipe, the output goes byte for byte.
fn print(terminal: &Terminal, tryout: &Tryout) {
    terminal.clear_progress();
    let mut stdout = io::stdout();
    let _ = match stdout.is_terminal() {
        true => stdout.write_all(safe(&text::decode(&tryout.output)).as_bytes()),
        false => stdout.write_all(&tryout.output),
    };
    let _ = stdout.flush();
    if stdout.is_terminal() && tryout.output.last().is_some_and(|last| *last != b'\n') {
        terminal.say("");
    }
    tryout.stderr.iter().for_each(|stderr| terminal.remark(stderr.trim_end()));
    let usage = format!("{:.2} s, {} MiB", tryout.cpu_ms / 1000.0, tryout.memory_kib.div_ceil(1024));
    let ending = match &tryout.failure {
        Some(failure) if tryout.verdict == Verdict::CE => {
            format!("{}: {}", coloured(tryout.verdict, "CE").for_stderr(), safe(failure))
        }
        Some(failure) => {
            format!("{}: {} ({usage})", coloured(tryout.verdict, tryout.verdict).for_stderr(), safe(failure))
        }
        None => format!("The program ended well ({usage})."),
    };
    let _ = writeln!(io::stderr(), "{ending}");
}
