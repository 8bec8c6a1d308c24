//! The command line: arguments in, one command run, an exit status out.

mod add_test;
mod contest;
mod cover;
mod destination;
mod doctor;
mod export;
mod generate;
mod grade;
mod history;
mod hunt;
mod infer;
mod listings;
mod log;
mod new;
mod precompute;
mod preparing;
mod print;
mod progress_log;
mod run;
mod scoreboard;
mod serve;
mod similar;
mod strengthen;
mod submit;
mod terminal;
mod values;
mod verdict_view;
mod verify;
mod worker;

use crate::app::{App, INTERRUPTED, bad_input, fresh_seed};
use anyhow::Result;
use assize_judge::{Error, Verdict, Walls};
use clap::{CommandFactory, Parser, Subcommand, builder::FalseyValueParser};
use std::{io, path::PathBuf, process::ExitCode, thread};
use terminal::Terminal;

/// An online judge: it compiles and runs programs in a sandbox, and says whether they are right.
#[derive(Parser)]
#[command(
    version,
    after_help = "Example:\n  assize submit twinprimes mine.cpp\n\nExit status: 0 accepted or done, 1 rejected or a check failed, 2 bad usage or input, 3 the judge failed."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON document on standard output, and nothing else
    #[arg(long, global = true)]
    json: bool,
    /// How many programs run at once [default: the usable cores]
    #[arg(long, short, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Contain programs by a user of their own and Landlock, in a container that allows no namespaces. It takes root
    #[arg(long, global = true, env = "ASSIZE_WITHOUT_NAMESPACES", value_parser = FalseyValueParser::new())]
    without_namespaces: bool,
}

#[derive(Subcommand)]
enum Command {
    Submit(submit::Arguments),
    Run(run::Arguments),
    Precompute(precompute::Arguments),
    Grade(Box<grade::Arguments>),
    Similar(similar::Arguments),
    Verify(verify::Arguments),
    Generate(generate::Arguments),
    Export(export::Arguments),
    Hunt(hunt::Arguments),
    Strengthen(strengthen::Arguments),
    Infer(infer::Arguments),
    AddTest(add_test::Arguments),
    Cover(Box<cover::Arguments>),
    Print(print::Arguments),
    Serve(serve::Arguments),
    Worker(worker::Arguments),
    Contest(contest::Arguments),
    Scoreboard(scoreboard::Arguments),
    New(new::Arguments),
    /// List the bundled problems, or print one problem's statement
    #[command(after_help = "Example:\n  assize problems twinprimes")]
    Problems {
        problem: Option<PathBuf>,
    },
    /// List the languages, and which are installed
    #[command(after_help = "Example:\n  assize languages --json")]
    Languages,
    History(history::ListArguments),
    Show(history::ShowArguments),
    /// Check the sandbox and each toolchain, and say how to mend what is missing
    #[command(after_help = "Example:\n  assize doctor")]
    Doctor,
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  assize completions bash > ~/.local/share/bash-completion/completions/assize")]
    Completions {
        shell: clap_complete::Shell,
    },
    /// Write the manual pages into a folder, for a package
    #[command(hide = true)]
    Manual {
        folder: PathBuf,
    },
    #[command(hide = true)]
    RenderStatement,
    #[command(hide = true)]
    GenerateTests,
    #[command(hide = true)]
    ComparePrograms,
    #[command(hide = true)]
    MakeCaches {
        languages: Vec<String>,
    },
}

/// The exit statuses that scripts rely on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine = 0,
    Rejected = 1,
    BadInput = 2,
    JudgeFailed = 3,
}

impl Status {
    fn of(verdict: Verdict) -> Self {
        match verdict {
            Verdict::AC => Self::Fine,
            Verdict::JE => Self::JudgeFailed,
            _ => Self::Rejected,
        }
    }
}

pub fn run() -> ExitCode {
    let arguments = Arguments::parse();
    let terminal = Terminal::new(arguments.json);
    let result = dispatch(arguments, &terminal);
    terminal.clear_progress();
    let error = match result {
        Ok(status) => return ExitCode::from(status as u8),
        Err(error) => error,
    };
    let cause = error.downcast_ref::<Error>();
    if cause.is_some_and(Error::is_interruption) {
        terminal.remark("Interrupted.");
        return ExitCode::from(INTERRUPTED);
    }
    terminal.error(&format!("{error:#}"));
    if let Some(cause @ Error::Sandbox(assize_sandbox::Error::Setup(_))) = cause {
        doctor::isolation_fixes(cause).iter().for_each(|fix| terminal.remark(fix));
    }
    let is_bad_input = matches!(cause, Some(Error::Input(_) | Error::Unavailable(_)));
    ExitCode::from(if is_bad_input { Status::BadInput } else { Status::JudgeFailed } as u8)
}

fn dispatch(arguments: Arguments, terminal: &Terminal) -> Result<Status> {
    let jobs = arguments.jobs.map_or_else(|| thread::available_parallelism().map_or(1, usize::from), usize::from);
    let walls = if arguments.without_namespaces { Walls::UserAndLandlock } else { Walls::Namespaces };
    let app = || App::start(jobs, walls);
    match arguments.command {
        Command::Submit(arguments) => submit::run(app, terminal, &arguments),
        Command::Run(arguments) => run::run(&app()?, terminal, &arguments),
        Command::Precompute(arguments) => precompute::run(&app()?, terminal, &arguments),
        Command::Grade(arguments) => grade::run(&app()?, terminal, &arguments),
        Command::Similar(arguments) => similar::run(&app()?, terminal, &arguments),
        Command::Verify(arguments) => verify::run(&app()?, terminal, &arguments),
        Command::Generate(arguments) => generate::run(&app()?, terminal, &arguments),
        Command::Export(arguments) => export::run(&app()?, terminal, &arguments),
        Command::Hunt(arguments) => hunt::run(&app()?, terminal, &arguments),
        Command::Strengthen(arguments) => strengthen::run(&app()?, terminal, &arguments),
        Command::Infer(arguments) => infer::run(&app()?, terminal, &arguments),
        Command::AddTest(arguments) => add_test::run(&app()?, terminal, &arguments),
        Command::Cover(arguments) => cover::run(&app()?, terminal, &arguments),
        Command::Print(arguments) => print::run(&app()?, terminal, &arguments),
        Command::Serve(arguments) => serve::run(&app()?, terminal, &arguments),
        Command::Worker(arguments) => worker::run(&app()?, terminal, &arguments),
        Command::Contest(arguments) => contest::run(&app()?, terminal, &arguments),
        Command::Scoreboard(arguments) => scoreboard::run(terminal, &arguments),
        Command::New(arguments) => new::run(terminal, &arguments),
        Command::Problems { problem: None } => listings::problems(&app()?, terminal),
        Command::Problems { problem: Some(problem) } => listings::statement(&app()?, terminal, &problem),
        Command::Languages => listings::languages(&app()?, terminal),
        Command::History(arguments) => history::list(&app()?, terminal, &arguments),
        Command::Show(arguments) => history::show(&app()?, terminal, &arguments),
        Command::Doctor => doctor::run(&app()?, terminal),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "assize", &mut script);
            let _ = io::Write::write_all(&mut io::stdout(), &script);
            Ok(Status::Fine)
        }
        Command::Manual { folder } => {
            clap_mangen::generate_to(Arguments::command(), folder)?;
            Ok(Status::Fine)
        }
        Command::RenderStatement => assize_statement::apart::serve(io::stdout().lock()).map(|()| Status::Fine),
        Command::GenerateTests => {
            let app = app()?;
            assize_site::serve_generation(app.judge.clone(), io::stdout()).map(|()| Status::Fine)
        }
        Command::ComparePrograms => assize_site::serve_comparison(io::stdout().lock()).map(|()| Status::Fine),
        Command::MakeCaches { languages } => {
            let app = app()?;
            languages.iter().try_for_each(|language| app.judge.make_toolchain_cache(language))?;
            Ok(Status::Fine)
        }
    }
}
