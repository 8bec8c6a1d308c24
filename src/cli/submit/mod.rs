mod connection;
mod remote;
mod results;

use super::{
    Status, fresh_seed, preparing,
    terminal::{Terminal, json_bytes, safe, safe_line},
    values::{ProgramArguments, course_address, points},
    verdict_view,
};
use crate::app::App;
use anyhow::Result;
use assize_classroom::{Disclosed, Scale, Secrecy, Secrets, doubtful_rival, gradescope};
use assize_judge::{CaseResult, Error, Judgement, Options, Trial};
use assize_reference::{Draw, Oracle};
use results::Results;
use std::{
    path::PathBuf,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

/// Judge one program, and write its verdict file
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assize submit twinprimes mine.cpp\n  assize submit contest/hello hello.py --all-cases --json"
)]
pub struct Arguments {
    /// A problem's folder or archive, or the name of a bundled one
    problem: PathBuf,
    #[command(flatten)]
    program: ProgramArguments,
    /// Draw the same cases as an earlier run [default: a new seed, after the inputs that failed earlier tries]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many inputs to draw, or queries where an input holds several [default: 20 inputs, with at most 3000 queries]
    #[arg(long, value_name = "N")]
    draw: Option<u64>,
    /// Check every row of the answer table
    #[arg(long)]
    exhaustive: bool,
    /// Go on after the first failure
    #[arg(long)]
    all_cases: bool,
    /// Where to write the verdict file [default: <program name>.verdict.json]
    #[arg(long, value_name = "PATH")]
    verdict: Option<PathBuf>,
    /// Write the failing input to a file
    #[arg(long, value_name = "PATH")]
    save: Option<PathBuf>,
    /// Submit to a site, with the token in ASSIZE_TOKEN. PROBLEM is then one of its problems
    #[arg(long, value_name = "URL", value_parser = course_address, conflicts_with_all = ["seed", "draw", "exhaustive", "gradescope", "save", "start"])]
    server: Option<String>,
    /// Also write Gradescope's results.json, with partial credit as `grade` gives it
    #[arg(long, value_name = "PATH")]
    gradescope: Option<PathBuf>,
    /// The Gradescope score of a right solution [default: the package's, or 100]
    #[arg(long, value_name = "N", value_parser = points, requires = "gradescope")]
    points: Option<f64>,
    /// Which failing cases Gradescope shows
    #[arg(long, value_name = "CASES", value_enum, default_value_t = Secrecy::Drawn, requires = "gradescope")]
    show: Secrecy,
}

pub fn run(start: impl FnOnce() -> Result<App>, terminal: &Terminal, arguments: &Arguments) -> Result<Status> {
    let Some(path) = &arguments.gradescope else { return judge(&start()?, terminal, arguments, None) };
    let mut results = Results::begin(arguments.program.destination(path, "--gradescope")?)?;
    let status = start().and_then(|app| judge(&app, terminal, arguments, Some(&mut results)));
    status.inspect_err(|error| results.give_up(error))
}

fn judge(
    app: &App,
    terminal: &Terminal,
    arguments: &Arguments,
    mut results_file: Option<&mut Results>,
) -> Result<Status> {
    let located = arguments.server.is_none().then(|| app.locate(&arguments.problem)).transpose()?;
    let (source, rivals) = arguments.program.read_for(app, terminal, &arguments.problem)?;
    let verdict_path = arguments.verdict.clone().unwrap_or_else(|| format!("{}.verdict.json", source.name).into());
    let verdict_file = arguments.program.destination(&verdict_path, "--verdict")?.private();
    if let Some(server) = &arguments.server {
        let stored = remote::Stored::hand_in(app, terminal, server, &arguments.problem.to_string_lossy(), &source)?;
        let submission = stored.when_done()?;
        let document = &submission["judgement"];
        if let Some(until) = submission["hidden_until"].as_i64().filter(|_| document.is_null()) {
            let time = jiff::Timestamp::from_second(until)?.to_zoned_datetime(jiff::tz::TimeZone::system());
            let time = time.strftime("%Y-%m-%d %H:%M %Z");
            terminal.say(safe(&format!("It is handed in. From {time}, its result is at {}", stored.page)));
            terminal.document(&serde_json::json!({ "format": 1, "verdict": null, "hidden_until": until }))?;
            return Ok(Status::Fine);
        }
        let judgement: Judgement = serde_json::from_value(document.clone())?;
        verdict_view::print(terminal, &judgement);
        terminal.document(document)?;
        verdict_file.write(&json_bytes(document)?)?;
        if submission["is_secret"] == true && judgement.visible_failure.is_none() && !terminal.json {
            stored.show_hunt();
        }
        let places = format!("\nWritten to {}; also at {}", verdict_path.display(), stored.page);
        terminal.say(console::style(safe(&places)).dim());
        return Ok(Status::of(judgement.verdict));
    }
    let problem = app.problem(located.as_ref().unwrap_or(&arguments.problem))?;
    let save = arguments.save.as_deref().map(|path| arguments.program.saved_input(app, &problem, path)).transpose()?;
    let scale = Scale::share_out(std::slice::from_ref(&problem), arguments.points)?[0];

    terminal.progress("Preparing the problem", 0, 0);
    // An earlier verdict file must not pass for this run's.
    let record_trouble = |error: anyhow::Error| {
        if matches!(error.downcast_ref(), Some(Error::Machine(_) | Error::Io(_)))
            && let Ok(isolation) = app.judge.isolation()
            && let Ok(json) =
                json_bytes(&Judgement::not_made(&problem.name, &source.name, "", error.to_string(), isolation))
        {
            // The first error is the one to report.
            let _ = verdict_file.write(&json);
        }
        error
    };
    let trial = Trial::prepare(&app.judge, &problem, None).map_err(|error| record_trouble(error.into()))?;
    if let (Err(Error::Input(why)), Some(results)) = (problem.admit(&app.judge, &source), &mut results_file) {
        results.finish(&gradescope::refused(&why))?;
    }
    let language = trial.admit(&source)?;
    let oracle = Oracle::new(&trial)?;
    let draw = Draw::new(arguments.seed.unwrap_or_else(fresh_seed), arguments.draw, arguments.exhaustive);
    let (mut exam, seconds) = preparing::exam(app, terminal, &oracle, draw).map_err(record_trouble)?;
    let mut history = app.history();
    // A seed names its cases, and a grade must not depend on who has used this machine.
    if let (Ok(history), None, None) = (&mut history, arguments.seed, &results_file) {
        exam.retry(history.failed_inputs(&problem)?)?;
    }
    let mut options = Options::new(seconds);
    let done = AtomicU64::new(0);
    let on_case =
        |_: &CaseResult, total: usize| terminal.progress("Judging", done.fetch_add(1, Relaxed) + 1, total as u64);
    options.by_query = (results_file.is_some() || problem.always_gives_partial_credit()) && !problem.gives_scores();
    options.shows_secrets = true;
    options.keeps_visible_failure = results_file.is_some();
    options.all_cases = arguments.all_cases || options.by_query;
    options.on_case = Some(&on_case);
    terminal.progress("Compiling", 0, 0);
    let judgement = exam.judge(&source, &options).or_else(|error| match error {
        Error::Machine(_) | Error::Problem(_) | Error::Io(_) => {
            let why = error.to_string();
            Ok(Judgement::not_made(&problem.name, &source.name, &language.id, why, app.judge.isolation()?))
        }
        other => Err(other),
    })?;

    if let Some(results) = results_file {
        let shown = Disclosed::to_student(judgement.clone(), &Secrets::of(&judgement, Some(&problem)), arguments.show);
        let mark = scale.mark(&judgement);
        let score_from = |start: &String| {
            let mut rival = source.clone();
            rival.start = Some(start.into());
            match exam.judge(&rival, &options) {
                Err(Error::Input(_)) => Ok(Some(0.0)),
                judged => judged.map(|judgement| scale.mark(&judgement).score()),
            }
        };
        results.finish(&match doubtful_rival(&mark, &rivals, score_from)? {
            Some(rival) => gradescope::two_programs(source.start.as_deref().unwrap_or_default(), rival),
            None => gradescope::results(&mark, scale, shown),
        })?;
    }
    verdict_view::print(terminal, &judgement);
    terminal.document(&judgement)?;
    verdict_file.write(&json_bytes(&judgement)?)?;
    if let Some((file, case)) = save.zip(judgement.failure.as_ref().and_then(|failure| failure.test.as_ref())) {
        file.write(&case.input.read(usize::MAX)?)?;
    }
    let stored = history.and_then(|mut history| {
        exam.inputs_to_retry(&judgement).iter().try_for_each(|input| history.add_failed_input(&problem, input))?;
        history.add(&judgement, &source)
    });
    let stored =
        stored.inspect_err(|cause| terminal.warn(&format!("the judgement was not added to the history: {cause:#}")));
    let recall = stored.map(|id| format!("; `assize show {id}` shows it again")).unwrap_or_default();
    terminal.say(console::style(format!("\nWritten to {}{recall}", safe_line(&verdict_path.to_string_lossy()))).dim());
    app.make_missed_caches_later();
    Ok(Status::of(judgement.verdict))
}
