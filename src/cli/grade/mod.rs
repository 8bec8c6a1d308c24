mod hunt_view;
mod platform;
mod settings;
mod view;

use super::{
    Status, bad_input, fresh_seed, preparing, similar,
    terminal::{Terminal, safe_line},
    values::seconds,
};
use crate::app::App;
use anyhow::Result;
use assize_classroom::{
    CanvasAssignment, Class, Exercise, Findings, Gradebook, Hunting, Intake, OutFolder, Publication, Roster, Scale,
    Secrecy, State, Worksheet, by_hand,
    likeness::{self, Inquiry, Mistake},
    mark_class, marking_options,
};
use assize_judge::{Problem, Sought, Trial, files};
use assize_reference::{Draw, Oracle};
use assize_search::BranchGuide;
use settings::Settings;
use std::{
    path::{Path, PathBuf},
    time::Duration,
};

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
    /// Where the grades go. Run again with the same folder to judge only what changed, with the same flags
    #[arg(long, value_name = "DIR", required_unless_present = "dry_run")]
    out: Option<PathBuf>,
    /// Show whose each program is, and judge nothing
    #[arg(long)]
    dry_run: bool,
    /// Drop a flag that DIR remembers, such as `roster` or `choose`
    #[arg(long, value_name = "FLAG")]
    forget: Vec<String>,
    /// Also search for inputs that break the programs which pass. No grade moves
    #[arg(long)]
    hunt: bool,
    /// How long to search against each of them
    #[arg(long, value_name = "N", default_value = "5", value_parser = seconds, requires = "hunt")]
    hunt_seconds: Duration,
    /// Also show which programs are too alike. No grade moves
    #[arg(long)]
    similar: bool,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    comparing: similar::Options,
}

/// What is known before anything is judged.
struct Course {
    problems: Vec<Problem>,
    title: String,
    settings: Settings,
    class: Class,
    worksheet: Option<Worksheet>,
    canvas_assignment: Option<CanvasAssignment>,
}

pub fn run(app: &App, terminal: &Terminal, arguments: &Arguments) -> Result<Status> {
    let course = read_course(app, terminal, arguments)?;
    let Some(out_path) = arguments.out.as_ref().filter(|_| !arguments.dry_run) else {
        view::print_matching(terminal, &course.class, &names_of(&course.problems))?;
        return Ok(Status::Fine);
    };
    if out_path.canonicalize().ok() == Some(arguments.download.canonicalize()?) {
        return Err(bad_input("--out names the download itself; give it a folder of its own".into()));
    }
    [out_path, &arguments.download, &arguments.problem].into_iter().for_each(|path| app.judge.hide(path));
    let is_compared = arguments.similar || arguments.comparing.are_given();
    let inquiry = is_compared.then(|| inquiry_into(app, &course, &arguments.comparing)).transpose()?;
    grade(app, terminal, course, out_path, arguments.hunt.then_some(arguments.hunt_seconds), inquiry)
}

/// It is made before the long wait, so that a slip in a path shows at once.
fn inquiry_into(app: &App, course: &Course, options: &similar::Options) -> Result<Inquiry> {
    let mut inquiry = options.inquiry(&app.judge, course.title.clone(), &names_of(&course.problems))?;
    for problem in &course.problems {
        inquiry.starter.extend(likeness::attached_to(&app.judge, problem)?);
    }
    Ok(inquiry)
}

/// `hunt` is the time for each program that passes, if they are to be hunted.
fn grade(
    app: &App,
    terminal: &Terminal,
    course: Course,
    out_path: &Path,
    hunt: Option<Duration>,
    mut inquiry: Option<Inquiry>,
) -> Result<Status> {
    let Course { problems, title, settings, class, worksheet, canvas_assignment } = course;
    let has_canvas_grades = canvas_assignment.is_some();
    let (canvas_heading, canvas_points) = platform::canvas_column(terminal, canvas_assignment, &title)?;
    let moodle_points = worksheet.as_ref().and_then(|worksheet| worksheet.maximum);
    let points = match moodle_points {
        Some(_) => platform::total_points(terminal, settings.points, moodle_points, "the worksheet's")?,
        None => platform::total_points(terminal, settings.points, canvas_points, "the roster's")?,
    };
    let scales = Scale::share_out(&problems, points)?;
    let names = names_of(&problems);
    let seed = settings.seed.unwrap_or_else(fresh_seed);
    let mut out = OutFolder::open(out_path, &names, seed, settings.draw)?;
    out.require_same_assignment(&class)?;
    // A slip in it should show before the long wait.
    let marks_by_hand = by_hand::read(&out.marks_file(), &class, moodle_points)?;
    out.set_points(Scale::total(scales.iter()), &marks_by_hand)?;

    terminal.progress("Preparing the problem", 0, 0);
    let outcomes = preparing::outcomes(app, terminal, out_path);
    let trials = problems
        .iter()
        .map(|problem| Trial::prepare(&app.judge, problem, Some(&outcomes)))
        .collect::<Result<Vec<_>, _>>()?;
    let oracles = trials.iter().map(Oracle::new).collect::<Result<Vec<_>, _>>()?;
    // Where no problem can have a table, preparing the first says why.
    let any_has_table = oracles.iter().any(Oracle::can_have_table);
    let sweeps = |oracle: &Oracle| settings.exhaustive && (oracle.can_have_table() || !any_has_table);
    let exams = oracles
        .iter()
        .map(|oracle| preparing::exam(app, terminal, oracle, Draw::new(seed, settings.draw, sweeps(oracle))))
        .collect::<Result<Vec<_>, _>>()?;
    out.remember(settings.to_remember()?)?;
    let terms = settings.terms();
    let mut exercises = Vec::new();
    for ((exam, seconds), &scale) in exams.iter().zip(&scales) {
        let mut options = marking_options(exam.oracle.trial.problem, *seconds);
        options.never_gives_up = settings.full_time;
        exercises.push(Exercise { exam, options, scale, terms: &terms });
    }

    let mut grades = mark_class(&app.judge, &class, &exercises, &out, &terminal.reporter())?;
    out.compare_with_earlier_work(&class, &mut grades, terms.attempt);
    for (grade, by_hand) in grades.iter_mut().zip(by_hand::read(&out.marks_file(), &class, moodle_points)?) {
        grade.by_hand = by_hand;
    }
    let mut hunts = Vec::new();
    if let Some(budget) = hunt {
        let hunting = Hunting { seed, budget, guide: &BranchGuide, out: out_path };
        for (number, exercise) in exercises.iter().enumerate() {
            hunts.push(hunting.hunt(number, exercise, &problems[number].given_path, &grades, &terminal.reporter())?);
        }
    }
    let exercises = names.into_iter().zip(scales).collect();
    let gradebook = Gradebook { class: &class, title, seed, exercises, grades, ledger: out.ledger() };
    terminal.progress("Writing the report", 0, 0);
    let moved = out.moved(&gradebook);
    let findings = Findings::of(&out, &gradebook);
    let publication = Publication {
        exercises: problems.iter().zip(exams.iter().map(|(exam, _)| exam.drawn())).collect(),
        secrecy: settings.show.unwrap_or(Secrecy::Drawn),
        worksheet: worksheet.as_ref(),
        canvas_heading: &canvas_heading,
        canvas_points,
        findings: &findings,
        hunts: &hunts,
    };
    let published = out.publish(&gradebook, &publication)?;
    if let Some(inquiry) = &mut inquiry {
        let verdict_of = |student: usize, exercise: usize| {
            let grade = &gradebook.grades[student];
            grade.marks[exercise].verdict.and_then(|_| out.judgement(&grade.key, exercise))
        };
        inquiry
            .add_class(&app.judge, &class, |student, exercise| Mistake::in_judgement(&verdict_of(student, exercise)?));
    }
    let likeness = inquiry.as_ref().map(|inquiry| similar::publish(app, terminal, inquiry, out_path)).transpose()?;
    view::print_grades(terminal, &gradebook, &moved, out_path, &published.written, &hunts, likeness.as_ref())?;
    if let Some((inquiry, likeness)) = inquiry.as_ref().zip(likeness.as_ref()) {
        terminal.say("");
        similar::print(terminal, inquiry, likeness, out_path);
    }
    hunts.iter().for_each(|hunted| hunt_view::print(terminal, hunted));
    if let Some(folder) = published.set_aside {
        terminal
            .warn(&format!("files that may hold your edits were moved to {}; upload none of them", folder.display()));
    }
    findings.doubts.iter().for_each(|doubt| terminal.warn(&safe_line(doubt)));
    if let open @ 1.. = gradebook.grades.iter().filter(|grade| grade.score().is_none()).count() {
        let marks_file = safe_line(&out.marks_file().to_string_lossy());
        terminal.say(format!("{open} not graded. Mend the cause, or give a mark in {marks_file}, and run again."));
    }
    platform::advise(terminal, &gradebook, &settings, has_canvas_grades);
    app.make_missed_caches_later();
    Ok(if gradebook.has_failed() { Status::JudgeFailed } else { Status::Fine })
}

fn names_of(problems: &[Problem]) -> Vec<String> {
    problems.iter().map(|problem| problem.name.clone()).collect()
}

fn load_problems(app: &App, path: &Path) -> Result<Vec<Problem>> {
    let paths = Problem::find_all(&app.locate(path)?, Sought::OneOrMore)?;
    let paths = if paths.is_empty() { vec![path.into()] } else { paths };
    let problems = paths.iter().map(|path| app.problem(path)).collect::<Result<Vec<_>>>()?;
    if let Some(Problem { name, .. }) = problems.iter().find(|problem| problem.kind == assize_judge::Kind::Answers) {
        let advice = "judge each student's with `assize submit`, or on the site";
        return Err(bad_input(format!("{name} takes answers, and grade finds only programs; {advice}")));
    }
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

fn read_settings(terminal: &Terminal, arguments: &Arguments) -> Result<Settings> {
    let earlier = arguments.out.as_deref().map(State::read).transpose()?.flatten();
    let (settings, kept) = arguments.settings.over(earlier.as_ref(), &arguments.forget)?;
    if !kept.is_empty() {
        terminal.remark(&safe_line(&format!("As in the last run: {}", kept.join(" "))));
    }
    let lacking = settings.lacking(earlier.as_ref().map_or(&[], |state| &state.flags))?;
    if !lacking.is_empty() {
        let lacking = lacking.join(", ");
        terminal.warn(&format!("the last run had {lacking}, and this one does not; if that was a slip, run it again"));
    }
    Ok(settings)
}

fn read_course(app: &App, terminal: &Terminal, arguments: &Arguments) -> Result<Course> {
    let problems = load_problems(app, &arguments.problem)?;
    let mut settings = read_settings(terminal, arguments)?;
    let title = settings.assignment.clone().unwrap_or_else(|| match &problems[..] {
        [only] => only.title.clone(),
        _ => files::file_name(&arguments.problem.canonicalize().unwrap_or_default()),
    });
    let worksheet = settings.worksheet.as_deref().map(Worksheet::read).transpose()?;

    terminal.progress("Reading the download", 0, 0);
    let own = [&arguments.out, &settings.roster, &settings.worksheet].into_iter().flatten();
    let intake = Intake {
        judge: &app.judge,
        download: &arguments.download,
        exercises: &names_of(&problems),
        asked_files: &problems.iter().map(|problem| problem.submit_as.clone()).collect::<Vec<_>>(),
        platform: settings.platform,
        chosen: &settings.choose,
        code_page: settings.code_page.as_ref().and_then(|name| name.parse().ok()),
        due: settings.due.as_deref(),
        own: &own.chain([&arguments.problem]).chain(arguments.comparing.paths()).cloned().collect::<Vec<_>>(),
    };
    let mut class = intake.read()?;
    if let Some(path) = arguments.settings.choose.iter().find(|path| !class.takes(path)) {
        return Err(bad_input(format!(
            "--choose: `{path}` starts no program; give its whole path in the download, as --dry-run shows it"
        )));
    }
    // A later choice, or a later download, may have done away with one that was remembered.
    settings.choose.retain(|path| class.takes(path));
    if let Some(worksheet) = &worksheet {
        worksheet.merge_into(&mut class, problems.len())?;
    }
    let mut canvas_assignment = None;
    if let Some(path) = &settings.roster {
        let roster = Roster::read(path, &class, &title, settings.assignment.is_some())?;
        roster.merge_into(&mut class, problems.len())?;
        canvas_assignment = roster.canvas_assignment;
    }
    class.sort();
    settings.terms().apply(&mut class)?;
    Ok(Course { problems, title, settings, class, worksheet, canvas_assignment })
}
