//! The arguments that several commands take, so that each means the same in all of them.

use super::{bad_input, destination::Destination, terminal::Terminal};
use crate::app::App;
use anyhow::Result;
use assize_classroom::{Likelihood, choose_start};
use assize_judge::{Problem, Source, archive::CodePage, files, text};
use std::{
    path::{Path, PathBuf},
    time::Duration,
};
use ureq::http::Uri;

#[derive(clap::Args)]
pub struct ProgramArguments {
    /// A source file, or a folder that holds one program
    #[arg(value_name = "PROGRAM")]
    path: PathBuf,
    /// The language, where the extension does not tell
    #[arg(long, value_name = "L")]
    language: Option<String>,
    /// The file that starts the program, where its folder holds several programs
    #[arg(long, value_name = "FILE")]
    start: Option<String>,
}

impl ProgramArguments {
    /// Also keeps the program's own folder out of every sandbox.
    pub fn read(&self, app: &App) -> Result<Source> {
        let mut source = Source::read(&self.path)?;
        source.language.clone_from(&self.language);
        source.start.clone_from(&self.start);
        app.judge.hide(&self.path);
        Ok(source)
    }

    /// Reads it as a solution to a problem, whose name may tell which file starts it. The other files that might
    /// start it come with it.
    pub fn read_for(
        &self,
        app: &App,
        terminal: &Terminal,
        problem: &Path,
    ) -> Result<(Source, Vec<(String, Likelihood)>)> {
        let mut source = self.read(app)?;
        let problem = problem.canonicalize().unwrap_or_else(|_| problem.into());
        let rivals = choose_start(&app.judge, &mut source, &problem.file_stem().unwrap_or_default().to_string_lossy())?;
        if let Some(start) = source.start.as_ref().filter(|_| !rivals.is_empty()) {
            let rivals: Vec<&str> = rivals.iter().map(|(path, _)| path.as_str()).collect();
            let rivals = text::head(rivals.join(", ").as_bytes(), 400);
            terminal.warn(&format!("{start} is taken as the program, and not {rivals}; --start takes another"));
        }
        Ok((source, rivals))
    }

    /// A file that `flag` asks for. In the program's folder it may replace only a report or a saved input.
    pub fn destination(&self, path: &Path, flag: &str) -> Result<Destination> {
        const REPLACED: &[&str] = &["csv", "in", "json", "txt", "xlsx"];
        let program = self.path.canonicalize().ok();
        let real = path.canonicalize().ok().filter(|_| !path.is_symlink());
        let is_within = real.as_ref().zip(program.as_ref()).is_some_and(|(real, program)| real.starts_with(program));
        let is_result = path.extension().is_some_and(|found| REPLACED.iter().any(|known| found == *known))
            && !["CMakeLists.txt", "package.json"].iter().any(|name| path.ends_with(name));
        let is_itself = path.canonicalize().ok() == program;
        if path.is_file() && (is_itself || is_within && !is_result) {
            return Err(overwrites(path, flag, "the program"));
        }
        Destination::new(path, flag)
    }

    /// The file of `--save`. An input that was saved before may be replaced, but no file of the problem.
    pub fn saved_input(&self, app: &App, problem: &Problem, path: &Path) -> Result<Destination> {
        if path.canonicalize().is_ok_and(|path| path.starts_with(&problem.root)) {
            return Err(overwrites(path, "--save", "the problem"));
        }
        if path.is_file() && app.judge.is_program_file(&files::file_name(path)) {
            return Err(overwrites(path, "--save", "a program"));
        }
        Ok(self.destination(path, "--save")?.private())
    }
}

fn overwrites(path: &Path, flag: &str, whole: &str) -> anyhow::Error {
    bad_input(format!("{flag} names {}, which is part of {whole} and would be overwritten", path.display()))
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.1..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds from 0.1 to 86400")
}

pub fn points(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|points| (0.01..=1e9).contains(points)).ok_or("give a number above 0, such as 10 or 7.5")
}

pub fn site_address(text: &str) -> Result<String, &'static str> {
    let address = text.parse::<Uri>().ok().and_then(|uri| {
        let scheme = uri.scheme_str().filter(|scheme| matches!(*scheme, "http" | "https"))?;
        Some(format!("{scheme}://{}", uri.authority()?)).filter(|_| uri.path() == "/" && uri.query().is_none())
    });
    address.ok_or("give a site's address with http:// or https:// and no path, such as https://judge.example.edu")
}

/// A site's address, or that of one of its courses.
pub fn course_address(text: &str) -> Result<String, &'static str> {
    let advice = "give the address of a site or a course, such as https://judge.example.edu/courses/cs1";
    let Some((site, slug)) = text.trim_end_matches('/').split_once("/courses/") else { return site_address(text) };
    let is_slug = slug.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
    Ok(format!("{}/courses/{slug}", site_address(site).ok().filter(|_| is_slug).ok_or(advice)?))
}

pub fn code_page(text: &str) -> Result<String, &'static str> {
    text.parse::<CodePage>().map(|_| text.into())
}
