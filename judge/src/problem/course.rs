//! Reads the parts of `assize.toml` that courses use: a function, a suite, supplied files, leniency and points.

use super::{
    Format, Problem,
    config::{self, Compare, Config},
    points::Points,
    reader::{Reader, program_boundary},
    sql,
};
use crate::{
    Source, TestCase,
    call::Task,
    compare::{Leniency, Spacing},
    suite::Suite,
};
use regex::Regex;
use std::path::{Component, Path, PathBuf};

/// Any fault is noted, and what has it is left out.
#[derive(Default)]
pub(super) struct Course {
    pub function: Option<Task>,
    pub suite: Option<Suite>,
    pub provided: Option<Source>,
    pub leniency: Leniency,
    pub points: Points,
    pub submit_as: Option<String>,
}

impl Course {
    pub fn read(reader: &mut Reader, config: &Config, format: Format) -> Self {
        let text = config.text.as_deref().unwrap_or_default();
        let prelude = config.function.as_ref().and_then(|table| table.prelude.as_ref());
        let prelude =
            prelude.filter(|path| require(reader, path)).and_then(|path| reader.text(path)).unwrap_or_default();
        let suite = config.suite.as_ref().map(|table| {
            let line = 1 + text[..table.files.span().start].matches('\n').count();
            let files = gather(reader, table.files.get_ref(), true);
            Suite::new(table, files).map_err(|why| format!("line {line}: [suite]: {why}"))
        });
        let mut provided = (!config.provide.is_empty()).then(|| gather(reader, &config.provide, false));
        if let Some(table) = &config.sql {
            table.schema.iter().for_each(|path| _ = require(reader, path));
            let provided = provided.get_or_insert_with(|| Source::from_files("", []));
            provided.files.insert(sql::SETTINGS.into(), table.settings(reader));
        }
        let suite = suite.and_then(|suite| suite.map_err(|why| reader.fatal(config::FILE, why)).ok());
        let given_away = solution_among_files(reader, config, suite.as_ref(), provided.as_ref());
        let mut noted = |why: String| reader.fatal(config::FILE, why);
        given_away.into_iter().for_each(&mut noted);
        fault_in_combination(config, format).into_iter().for_each(&mut noted);
        let mut points = Points::read(&config.cases, text).map_err(&mut noted).unwrap_or_default();
        points.all_or_nothing = config.all_or_nothing;
        points.drawn_share = config.drawn_share;
        let mut function =
            config.function.as_ref().and_then(|it| Task::read(it, text, prelude).map_err(&mut noted).ok());
        for stored in function.iter_mut().flat_map(|task| &mut task.stored) {
            stored.is_public = points.visibility(&stored.name, None).unwrap_or(stored.is_public);
        }
        Self {
            function,
            suite,
            leniency: leniency(config).map_err(&mut noted).unwrap_or_default(),
            submit_as: config.submit_as(),
            provided,
            points,
        }
    }

    /// Of a function problem, still without their answers.
    pub fn calls(&self) -> Vec<TestCase> {
        let stored = self.function.iter().flat_map(|task| &task.stored);
        let cases = stored.map(|call| TestCase {
            name: call.name.clone(),
            input: call.written.clone().into_bytes().into(),
            public: call.is_public,
            ..TestCase::blank()
        });
        cases.map(TestCase::with_digest).collect()
    }
}

fn is_plain_path(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

fn require(reader: &mut Reader, path: &Path) -> bool {
    let is_there = is_plain_path(path) && reader.has(path);
    if !is_there {
        reader
            .fatal(config::FILE, format!("there is no `{}`; give its path from the problem's folder", path.display()));
    }
    is_there && reader.stays_inside(path, program_boundary(reader.root))
}

/// Unless they keep their paths, a file goes under its own name, and a folder's files under their paths in it.
fn gather(reader: &mut Reader, paths: &[PathBuf], keep_paths: bool) -> Source {
    let mut all = Source::from_files("", []);
    for path in paths {
        if !require(reader, path) {
            continue;
        }
        let folder = if reader.is_folder(path) { path } else { path.parent().unwrap_or(path) };
        let place = |name: String| {
            let parts = folder.components().filter(|part| keep_paths && *part != Component::CurDir);
            parts.collect::<PathBuf>().join(name).to_string_lossy().into_owned()
        };
        match Source::read_within(&reader.root.join(path), program_boundary(reader.root)) {
            Ok(source) => all.files.extend(source.files.into_iter().map(|(name, content)| (place(name), content))),
            Err(why) => reader.fatal(path, why.to_string()),
        }
    }
    all
}

/// A solution among the files that every submission gets would stand in for the student's, or be there to import.
fn solution_among_files(
    reader: &Reader,
    config: &Config,
    suite: Option<&Suite>,
    provided: Option<&Source>,
) -> Option<String> {
    let plain = |path: &Path| path.components().filter(|part| *part != Component::CurDir).collect::<PathBuf>();
    let accepted = Some(Path::new("submissions/accepted")).filter(|folder| reader.has(folder));
    let solutions: Vec<PathBuf> = config.reference.as_deref().into_iter().chain(accepted).map(plain).collect();
    let staged = suite.map(Suite::staged_files);
    let in_suite = |solution: &PathBuf| {
        let is_whole = config.suite.iter().flat_map(|it| it.files.get_ref()).any(|it| solution.starts_with(plain(it)));
        is_whole && staged.iter().flat_map(|it| it.files.keys()).any(|name| Path::new(name).starts_with(solution))
    };
    let is_provided = |solution: &PathBuf| config.provide.iter().any(|path| solution.starts_with(plain(path)));
    let has = |files: Option<&Source>, name: &String| files.is_some_and(|it| it.files.contains_key(name));
    let (key, name) = match config.submit_as() {
        _ if let Some(solution) = solutions.iter().find(|it| in_suite(it)) => ("files", solution.display().to_string()),
        _ if let Some(solution) = solutions.iter().find(|it| is_provided(it)) => {
            ("provide", solution.display().to_string())
        }
        Some(name) if has(staged.as_ref(), &name) => ("files", name),
        Some(name) if has(provided, &name) => ("provide", name),
        _ => return None,
    };
    let line = config.line_of(key);
    Some(format!(
        "line {line}: `{key}` gives {name} to every submission, and that is what students must write; leave it out"
    ))
}

fn leniency(config: &Config) -> Result<Leniency, String> {
    let line_of = |key: &str| config.line_of(key);
    if config.tolerance.is_some_and(|tolerance| !(0.0..1.0).contains(&tolerance)) {
        return Err(format!("line {}: `tolerance` must be at least 0 and below 1, such as 1e-6", line_of("tolerance")));
    }
    if config.tolerance.is_some() && config.compare == Some(Compare::Exact) {
        return Err(format!(
            "line {}: `compare = \"exact\"` knows no `tolerance`; remove either",
            line_of("tolerance")
        ));
    }
    let pattern = |written: &String| {
        let built = regex::RegexBuilder::new(written).multi_line(true).case_insensitive(config.ignore_case).build();
        built.map_err(|cause| format!("line {}: `extract` is no regular expression: {cause}", line_of("extract")))
    };
    let extract: Option<Regex> = config.extract.as_ref().map(pattern).transpose()?;
    let spacing = if config.compare == Some(Compare::Numbers) { Spacing::Numbers } else { Spacing::Lines };
    Ok(Leniency {
        spacing,
        tolerance: config.tolerance,
        ignores_case: config.ignore_case,
        extract,
        prompts: config.prompts,
        ignores_exit_status: config.ignore_exit_status,
    })
}

/// A setting that would be passed over could change a verdict.
fn fault_in_combination(config: &Config, format: Format) -> Option<String> {
    let of_programs = [
        ("input", config.input.is_some()),
        ("mpi", config.mpi.is_some()),
        ("compare", config.compare.is_some()),
        ("prompts", config.prompts),
        ("ignore_exit_status", config.ignore_exit_status),
        ("extract", config.extract.is_some()),
    ];
    let of_values = [("tolerance", config.tolerance.is_some()), ("ignore_case", config.ignore_case)];
    let first_set = |keys: &[(&'static str, bool)]| keys.iter().find(|(_, is_set)| *is_set).map(|(key, _)| *key);
    let (kind, unused) = match (&config.function, &config.suite) {
        (Some(_), Some(_)) => ("function", Some("suite")),
        (Some(_), _) if config.sql.is_some() => ("function", Some("sql")),
        (_, Some(_)) if config.sql.is_some() => ("suite", Some("sql")),
        (None, None) if config.sql.is_some() => ("sql", first_set(&of_programs)),
        (Some(_), None) => ("function", first_set(&of_programs)),
        (None, Some(_)) => ("suite", first_set(&of_programs).or(first_set(&of_values))),
        (None, None) => ("", None),
    };
    let at = |key: &str, why: &str| Some(format!("line {}: {why}", config.line_of(key)));
    match unused {
        Some(key) => at(key, &format!("`{key}` has no meaning beside [{kind}]; remove it")),
        None if !kind.is_empty() && format != Format::Plain => {
            at(kind, &format!("[{kind}] is not for a package; remove problem.yaml"))
        }
        None if kind == "sql" && config.reference.is_none() => {
            at(kind, "[sql] needs a `reference` above it, whose rows are the answers")
        }
        None if config.prompts && (config.precompute || config.exhaustive || config.mpi.is_some()) => {
            at("prompts", "`prompts` goes with neither an answer table nor MPI; remove either")
        }
        None if config.drawn_share.is_some_and(|share| !(0.0..1.0).contains(&share)) => {
            at("drawn_share", "`drawn_share` must be at least 0 and below 1, such as 0.5")
        }
        None if config.submit_as().is_some_and(|name| !is_plain_path(name.as_ref()) || !name.contains('.')) => {
            at("submit_as", "`submit_as` must be a file's name with its extension, such as \"leap.py\"")
        }
        None => None,
    }
}

impl Problem {
    /// What is wrong with the settings, given the rest of the problem.
    pub(super) fn fault_in_course(&self) -> std::io::Result<Option<String>> {
        let has_flags = self.cases.iter().any(|case| !case.output_validator_args.is_empty());
        let answers = self.cases.iter().filter(|case| !case.ignores_output).map(|case| case.answer.read(1 << 20));
        let mut is_anything_compared = self.cases.iter().all(|case| case.ignores_output);
        for answer in
            answers.take_while(|_| self.leniency.extract.is_some() || self.leniency.spacing == Spacing::Numbers)
        {
            is_anything_compared |= self.leniency.finds_anything_in(&crate::text::decode(&answer?));
        }
        let fault = match &self.leniency {
            leniency if leniency.is_set() && (self.has_output_validator() || has_flags) => {
                "`tolerance`, `ignore_case`, `prompts` and `extract` are for the built-in comparison, and this problem has a checker or flags of its own; keep one"
            }
            _ if self.has_output_validator()
                && self.kind != super::Kind::Batch
                && self.kind != super::Kind::Interactive =>
            {
                "a function or a suite takes no output validator; remove that"
            }
            Leniency { extract: Some(_), .. } if !is_anything_compared => {
                "`extract` matches none of the answers, so any output would pass; it must match in both texts"
            }
            Leniency { spacing: Spacing::Numbers, .. } if !is_anything_compared => {
                "no answer has a number, so any output would pass `compare = \"numbers\"`"
            }
            _ if self.gives_scores() && (self.points.has_weights() || self.points.all_or_nothing) => {
                "weights and `all_or_nothing` are for a problem without groups, which have their own points; keep one"
            }
            _ => return Ok(None),
        };
        Ok(Some(fault.into()))
    }
}
