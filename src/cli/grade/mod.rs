mod view;

use super::{
    Status, bad_input, fresh_seed,
    preparing::{self, find_problems},
    terminal::Terminal,
    values::points,
};
use crate::{
    app::App,
    classroom::{
        Class, Exercise, Gradebook, Intake, OutFolder, Platform, Publication, Roster, Scale, Secrecy, Worksheet,
        mark_class, marking_options,
    },
};
use anyhow::Result;
use assize_judge::{Problem, Trial, files};
use assize_reference::{Draw, Oracle};
use std::path::{Path, PathBuf};

/// Grade a whole class from the platform's download
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assize grade twinprimes submissions.zip --out grades\n  assize grade lab2/ moodle.zip --out grades --worksheet Grades-Lab2.csv\n  assize grade lab2/ class/ --dry-run"
)]
pub struct Arguments {
    /// A problem, or a folder of problems that are matched to files by name
    problem: PathBuf,
    /// A Canvas, Moodle, Blackboard or GitHub Classroom download, or a file or folder for each student
    #[arg(value_name = "FOLDER_OR_ZIP")]
    download: PathBuf,
    /// Where the grades go. Run again with the same folder to judge only what changed
    #[arg(long, value_name = "DIR", required_unless_present = "dry_run")]
    out: Option<PathBuf>,
    /// Show whose each program is, and judge nothing
    #[arg(long)]
    dry_run: bool,
    /// The total for a right solution [default: the worksheet's maximum, the package's, or 100]
    #[arg(long, value_name = "N", value_parser = points)]
    points: Option<f64>,
    /// A CSV list of the class, to add those who sent nothing
    #[arg(long, value_name = "CSV")]
    roster: Option<PathBuf>,
    /// Moodle's grading worksheet, to be filled in
    #[arg(long, value_name = "CSV")]
    worksheet: Option<PathBuf>,
    /// The title of the pages and of Canvas's column [default: the problem's]
    #[arg(long, value_name = "NAME")]
    assignment: Option<String>,
    /// Which failing cases the feedback pages show
    #[arg(long, value_name = "CASES", value_enum, default_value_t = Secrecy::Drawn)]
    show: Secrecy,
    /// Of a student's possible programs, take the one that starts in this file
    #[arg(long, value_name = "FILE")]
    choose: Vec<String>,
    /// Where the download is from [default: as its names tell]
    #[arg(long, value_enum)]
    platform: Option<Platform>,
    /// Try each marked query alone even for a program that keeps timing out
    #[arg(long)]
    full_time: bool,
    /// The seed of the drawn cases [default: that of the last run into DIR, or a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many inputs or queries to draw [default: as in the last run into DIR, or as `submit` does]
    #[arg(long, value_name = "N")]
    draw: Option<u64>,
    /// Check every row of the answer table, in each problem that can have one
    #[arg(long)]
    exhaustive: bool,
}

impl Arguments {
    /// Those that a teacher would not mean to leave out of a second run.
    fn lasting_flags(&self) -> Vec<String> {
        let given = [
            ("--points", self.points.is_some()),
            ("--roster", self.roster.is_some()),
            ("--worksheet", self.worksheet.is_some()),
            ("--assignment", self.assignment.is_some()),
            ("--show", self.show != Secrecy::Drawn),
            ("--platform", self.platform.is_some()),
            ("--full-time", self.full_time),
            ("--exhaustive", self.exhaustive),
        ];
        let given = given.into_iter().filter(|(_, is_given)| *is_given).map(|(flag, _)| flag.into());
        given.chain(self.choose.iter().map(|file| format!("--choose {file}"))).collect()
    }
}

pub fn run(app: &App, terminal: &Terminal, arguments: &Arguments) -> Result<Status> {
    let problems = load_problems(app, &arguments.problem)?;
    let names: Vec<String> = problems.iter().map(|problem| problem.name.clone()).collect();
    let worksheet = arguments.worksheet.as_deref().map(Worksheet::read).transpose()?;
    let maximum = worksheet.as_ref().and_then(|worksheet| worksheet.maximum);
    match arguments.points.zip(maximum) {
        Some((points, maximum)) if points > maximum => {
            return Err(bad_input(format!(
                "--points {points} is above the worksheet's maximum grade of {maximum}, and Moodle would refuse it"
            )));
        }
        Some((points, maximum)) if points < maximum => {
            terminal
                .warn(&format!("with --points {points}, a right solution gets {points} of the worksheet's {maximum}"));
        }
        _ => {}
    }
    terminal.progress("Reading the download", 0, 0);
    let class = read_class(app, arguments, &names, worksheet.as_ref())?;
    let Some(out_path) = arguments.out.as_ref().filter(|_| !arguments.dry_run) else {
        view::print_matching(terminal, &class, &names)?;
        return Ok(Status::Fine);
    };
    if out_path.canonicalize().ok() == Some(arguments.download.canonicalize()?) {
        return Err(bad_input("--out names the download itself; give it a folder of its own".into()));
    }
    let mut out = OutFolder::open(out_path, &names, arguments.seed, fresh_seed(), arguments.draw)?;
    [out_path, &arguments.download, &arguments.problem].into_iter().for_each(|path| app.judge.hide(path));

    terminal.progress("Preparing the problem", 0, 0);
    let (outcomes, (seed, draw)) = (preparing::outcomes(app, terminal, out_path), out.seed_and_draw());
    let trials = problems
        .iter()
        .map(|problem| Trial::prepare(&app.judge, problem, Some(&outcomes)))
        .collect::<Result<Vec<_>, _>>()?;
    let oracles = trials.iter().map(Oracle::new).collect::<Result<Vec<_>, _>>()?;
    // Where no problem can have a table, preparing the first says why.
    let any_has_table = oracles.iter().any(Oracle::can_have_table);
    let sweeps = |oracle: &Oracle| arguments.exhaustive && (oracle.can_have_table() || !any_has_table);
    let exams = oracles
        .iter()
        .map(|oracle| preparing::exam(app, terminal, oracle, Draw::new(seed, draw, sweeps(oracle))))
        .collect::<Result<Vec<_>, _>>()?;
    let mut exercises = Vec::new();
    for ((exam, seconds), scale) in exams.iter().zip(Scale::share_out(&problems, arguments.points.or(maximum))?) {
        let mut options = marking_options(exam.oracle.trial.problem, *seconds);
        options.never_gives_up = arguments.full_time;
        exercises.push(Exercise { exam, options, scale });
    }

    let grades = mark_class(&app.judge, &class, &exercises, &out, &terminal.reporter())?;
    let title = arguments.assignment.clone().unwrap_or_else(|| match &problems[..] {
        [only] => only.title.clone(),
        _ => files::file_name(&arguments.problem.canonicalize().unwrap_or_default()),
    });
    let scales = names.into_iter().zip(exercises.iter().map(|exercise| exercise.scale)).collect();
    let gradebook = Gradebook { class: &class, title, seed, exercises: scales, grades };
    terminal.progress("Writing the report", 0, 0);
    let (moved, dropped) = (out.moved(&gradebook), out.replace_flags(arguments.lasting_flags()));
    let publication = Publication {
        exercises: problems.iter().zip(exams.iter().map(|(exam, _)| exam.drawn())).collect(),
        secrecy: arguments.show,
        worksheet: worksheet.as_ref(),
    };
    let written = out.publish(&gradebook, &publication)?;
    view::print_grades(terminal, &gradebook, &moved, out_path, &written)?;
    if !dropped.is_empty() {
        terminal.warn(&format!(
            "the last run had {}, and this one does not; if that was a slip, run it again",
            dropped.join(", ")
        ));
    }
    for name in out.stale_imports(&written) {
        terminal.warn(&format!("{name} is from an earlier run and may hold other grades; do not upload it"));
    }
    for name in gradebook.unsolved() {
        terminal.warn(&format!("no program passes {name}; a test may be wrong, so see the report's common mistakes"));
    }
    if class.platform == Platform::Moodle && worksheet.is_none() {
        terminal.say("For a file that Moodle imports, add --worksheet with its grading worksheet.");
    }
    app.make_missed_caches_later();
    Ok(if gradebook.has_failed() { Status::JudgeFailed } else { Status::Fine })
}

fn load_problems(app: &App, path: &Path) -> Result<Vec<Problem>> {
    let paths = find_problems(&app.locate(path)?, 0)?;
    if paths.is_empty() {
        return Ok(vec![app.problem(path)?]);
    }
    let problems = paths.iter().map(|path| app.problem(path)).collect::<Result<Vec<_>>>()?;
    match (1..problems.len())
        .find(|&at| problems[..at].iter().any(|other| other.name.eq_ignore_ascii_case(&problems[at].name)))
    {
        Some(at) => Err(bad_input(format!(
            "{} holds two problems called {}, which no file name could tell apart",
            path.display(),
            problems[at].name
        ))),
        None => Ok(problems),
    }
}

fn read_class(app: &App, arguments: &Arguments, exercises: &[String], worksheet: Option<&Worksheet>) -> Result<Class> {
    let Arguments { problem, download, out, roster, platform, choose, .. } = arguments;
    let own: Vec<PathBuf> =
        [out, roster, &arguments.worksheet].into_iter().flatten().chain([problem]).cloned().collect();
    let mut class =
        Intake { judge: &app.judge, download, exercises, platform: *platform, chosen: choose, own: &own }.read()?;
    if let Some(worksheet) = worksheet {
        worksheet.merge_into(&mut class, exercises.len())?;
    }
    if let Some(roster) = roster {
        Roster::read(roster, &class)?.merge_into(&mut class, exercises.len(), "roster");
    }
    class.sort();
    Ok(class)
}
