//! `similar`, and the part of it that `grade --similar` shares.

use super::{
    Status, bad_input,
    terminal::{Terminal, counted, safe_line},
    values::code_page,
};
use crate::app::App;
use anyhow::{Context, Result};
use assize_classroom::{
    Intake, Platform,
    likeness::{self, DEFAULT_TOP, Inquiry, Likeness},
};
use assize_judge::{Judge, archive, files};
use std::path::{Path, PathBuf};

const REPORT: &str = "similar.html";
/// Longer lists are left to the report.
const ROWS_LISTED: usize = 20;

/// Show which programs of a class are too alike
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assize similar submissions.zip --out alike\n  assize similar class/ --out alike --starter skeleton.py --earlier 2025.zip"
)]
pub struct Arguments {
    /// A Canvas, Moodle, Blackboard or GitHub Classroom download, or a file or folder for each student
    #[arg(value_name = "FOLDER_OR_ZIP")]
    download: PathBuf,
    /// Where the report goes
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// One of several exercises, which are matched to files by name [default: as most students' programs are called]
    #[arg(long, value_name = "NAME")]
    exercise: Vec<String>,
    /// The Windows code page of file names that are not UTF-8, such as 850, 932 or 936
    #[arg(long, value_name = "PAGE", value_parser = code_page)]
    code_page: Option<String>,
    /// Where the download is from [default: as its names tell]
    #[arg(long, value_enum)]
    platform: Option<Platform>,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Comparing")]
pub struct Options {
    /// The code that everyone was given, which counts for nothing: a file, a folder or an archive
    #[arg(long, value_name = "PATH")]
    starter: Vec<PathBuf>,
    /// Another year's download, or a known solution, to compare the class with
    #[arg(long, value_name = "PATH")]
    earlier: Vec<PathBuf>,
    /// How many pairs to list; 0 means all [default: 100]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Leave names, file names, comments and quoted texts out of the report
    #[arg(long)]
    hide_names: bool,
}

fn intake<'a>(
    judge: &'a Judge,
    download: &'a Path,
    exercises: &'a [String],
    nothing: &'a [Option<String>],
) -> Intake<'a> {
    Intake {
        judge,
        download,
        exercises,
        asked_files: nothing,
        platform: None,
        chosen: &[],
        code_page: None,
        due: None,
        own: &[],
    }
}

impl Options {
    pub fn are_given(&self) -> bool {
        !self.starter.is_empty() || !self.earlier.is_empty() || self.top.is_some() || self.hide_names
    }

    /// They may lie in the download's folder.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.starter.iter().chain(&self.earlier)
    }

    /// Without its class.
    pub fn inquiry(&self, judge: &Judge, title: String, exercises: &[String]) -> Result<Inquiry> {
        let top = self.top.unwrap_or(DEFAULT_TOP);
        let hides_names = self.hide_names;
        let mut inquiry = Inquiry { title, exercises: exercises.into(), top, hides_names, ..Inquiry::default() };
        for path in &self.starter {
            let files = likeness::starter_at(judge, path, &mut inquiry.notes)?;
            if files.is_empty() {
                return Err(bad_input(format!("--starter: {} holds no code that can be read", path.display())));
            }
            inquiry.starter.extend(files);
        }
        for path in &self.earlier {
            inquiry.add_earlier(&intake(judge, path, exercises, &vec![None; exercises.len()]))?;
        }
        Ok(inquiry)
    }
}

/// Writes the report, and says what is in it.
pub fn publish<'i>(app: &App, terminal: &Terminal, inquiry: &'i Inquiry, out: &Path) -> Result<Likeness<'i>> {
    terminal.progress("Comparing the programs", 0, 0);
    let likeness = inquiry.answer(app.judge.jobs())?;
    app.judge.check_interrupted()?;
    let path = out.join(REPORT);
    files::write_privately(&path, likeness.report()?.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(likeness)
}

pub fn print(terminal: &Terminal, inquiry: &Inquiry, likeness: &Likeness, out: &Path) {
    inquiry.notes.iter().for_each(|note| terminal.warn(&safe_line(note)));
    let mut rows = vec![["Score", "Student", "And", ""].map(String::from).to_vec()];
    for pair in likeness.matches.iter().filter(|pair| pair.stands_out).take(ROWS_LISTED) {
        let exercise = (inquiry.exercises.len() > 1).then(|| &*inquiry.exercises[pair.works[0].exercise]);
        let notes = Vec::from_iter(exercise.into_iter().chain(pair.mistake.as_ref().map(|_| "same rare failure")));
        let [one, other] = pair.works.map(|work| safe_line(&work.label()));
        rows.push(vec![format!("{:.0}%", pair.score * 100.0), one, other, safe_line(&notes.join(", "))]);
    }
    if rows.len() > 1 {
        terminal.table(&rows);
        terminal.say("");
    }
    for outcome in likeness.outcomes.iter().filter(|outcome| outcome.is_too_short) {
        let exercise = if inquiry.exercises.len() > 1 { safe_line(outcome.exercise) } else { "The exercise".into() };
        terminal.say(format!("{exercise} is so short that honest programs coincide, so nobody is flagged."));
    }
    let outcomes = likeness.outcomes.iter().filter(|outcome| !outcome.is_too_short);
    if let count @ 1.. = outcomes.map(|outcome| outcome.with_nothing_own.len()).sum::<usize>() {
        terminal.say(format!(
            "Programs with only starter code and what most of the class writes: {count}. The report names them."
        ));
    }
    terminal.say(format!(
        "{} compared. Pairs that stand out: {}. A score is a reason to look, and no finding.\nWritten to {}",
        counted(inquiry.class.len(), "program"),
        likeness.standing_out,
        safe_line(&out.join(REPORT).to_string_lossy())
    ));
}

pub fn run(app: &App, terminal: &Terminal, arguments: &Arguments) -> Result<Status> {
    let Arguments { download, out, options, .. } = arguments;
    if out.exists() && out.canonicalize().ok() == download.canonicalize().ok() {
        return Err(bad_input("--out names the download itself; give it a folder of its own".into()));
    }
    terminal.progress("Reading the download", 0, 0);
    let own = Vec::from_iter(options.paths().chain([out]).cloned());
    let read = |exercises: &[String]| {
        let code_page = arguments.code_page.as_ref().and_then(|name| name.parse().ok());
        let nothing = vec![None; exercises.len()];
        Intake {
            platform: arguments.platform,
            code_page,
            own: &own,
            ..intake(&app.judge, download, exercises, &nothing)
        }
        .read()
    };
    let mut exercises = if arguments.exercise.is_empty() { vec![String::new()] } else { arguments.exercise.clone() };
    let mut class = read(&exercises)?;
    if let Some(several) = likeness::exercises_in(&class).filter(|_| arguments.exercise.is_empty()) {
        exercises = several;
        class = read(&exercises)?;
    }
    let name = files::file_name(&download.canonicalize()?);
    let mut inquiry = options.inquiry(&app.judge, archive::stem(&name).unwrap_or(&name).into(), &exercises)?;
    inquiry.add_class(&app.judge, &class, |_, _| None);
    if inquiry.class.is_empty() {
        inquiry.notes.iter().take(ROWS_LISTED).for_each(|note| terminal.warn(&safe_line(note)));
        return Err(bad_input(format!("{name} holds no code to compare")));
    }
    files::create_private_folder(out).map_err(|cause| bad_input(format!("cannot make {}: {cause}", out.display())))?;
    let likeness = publish(app, terminal, &inquiry, out)?;
    print(terminal, &inquiry, &likeness, out);
    terminal.document(&likeness.document())?;
    Ok(Status::Fine)
}
