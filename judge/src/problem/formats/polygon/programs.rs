//! A package's checker, interactor, validators, generators and graders, and the files that each is built with.

use super::{
    FILE,
    description::{Description, Test},
};
use crate::{
    Result, Source,
    case::Tree,
    files::file_name,
    problem::{
        CheckerKind,
        config::Config,
        formats::TestData,
        generating::{Command, Generator, Run},
        layout::{self, Programs},
        reader::Reader,
    },
};
use std::path::{Path, PathBuf};

fn require(reader: &mut Reader, path: &Path, role: &str) {
    if !reader.has(path) {
        reader.fatal(path, format!("{FILE} names this as the {role}, and it is missing"));
    }
}

pub(in crate::problem) fn find(
    reader: &mut Reader,
    description: &Description,
    config: &Config,
    data: &TestData,
) -> Result<Programs> {
    let judges = [(&description.interactor, "interactor"), (&description.checker, "checker")];
    let mut referees = Vec::new();
    for (tool, role) in judges {
        if let Some(tool) = tool {
            require(reader, &tool.path, role);
            referees.push(tool.path.clone());
        }
    }
    description.graders.iter().for_each(|path| require(reader, path, "grader"));
    let (input_validators, missing): (Vec<PathBuf>, _) =
        description.validators.iter().map(|it| it.path.clone()).partition(|path| reader.has(path));
    missing.iter().for_each(|path| reader.error(path, format!("{FILE} names this as a validator, and it is missing")));
    if description.validators.is_empty() && !description.tests.is_empty() && !config.has_format() {
        reader.error(FILE, "the package has no validator, and no `[input]` in assize.toml");
    }

    let mut decisive = [&referees[..], &description.resources].concat();
    let makers = makers(reader, description, data);
    decisive.extend(makers.iter().cloned());
    decisive.extend(config.decisive_files());
    decisive.sort();
    decisive.dedup();
    decisive.retain(|path| reader.has(path) && reader.stays_inside(path, reader.root));
    let decisive = decisive.iter().map(|path| Tree::at(reader.root.join(path))).collect::<Result<_, _>>()?;
    let checker = layout::chosen_comparison(reader, config, description.interactor.is_some());
    Ok(Programs {
        checker: checker.unwrap_or(CheckerKind::Programs(referees)),
        grader: None,
        input_validators,
        makers,
        decisive,
    })
}

/// The programs that make the tests and the answers that are not stored.
fn makers(reader: &mut Reader, description: &Description, data: &TestData) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    let unmade = data.unmade.iter().filter_map(|&index| description.test_named(&data.cases[index].name));
    for test in unmade {
        if !reader.has(&test.input) {
            match description.pipeline(test) {
                Ok(commands) => paths.extend(commands.into_iter().map(|it| (it.generator.path, "generator"))),
                Err(why) => reader.fatal(FILE, why),
            }
        }
        match description.main_solution().filter(|_| !reader.has(&test.answer)) {
            Some(solution) => paths.push((solution.path.clone(), "solution that makes the answers")),
            None if reader.has(&test.answer) => {}
            None => reader.fatal(FILE, "answers are missing, and no solution has the tag `main` to make them"),
        }
    }
    paths.sort();
    paths.dedup();
    paths.iter().for_each(|(path, role)| require(reader, path, role));
    paths.into_iter().map(|(path, _)| path).collect()
}

/// The files that are compiled with each submission, if there are any.
pub(in crate::problem) fn graders(reader: &mut Reader, description: &Description) -> Result<Option<Source>> {
    let mut all = Source::from_files("graders", []);
    for path in &description.graders {
        if reader.has(path) && reader.stays_inside(path, reader.root) {
            all.files.extend(Source::read_within(&reader.root.join(path), reader.root)?.files);
        }
    }
    Ok(Some(all).filter(|all| !all.files.is_empty()))
}

impl Description {
    /// The generators of a test's command, each of which reads what the one before it prints.
    fn pipeline(&self, test: &Test) -> Result<Vec<Command>, String> {
        let Some(line) = &test.command else { return Ok(Vec::new()) };
        let in_test = |why: String| format!("test {}: {why}", test.number);
        let mut words =
            shlex::split(&line.replace('\\', "\\\\")).ok_or_else(|| in_test(format!("`{line}` has an open quote")))?;
        // The script's own `> $` says which test it is.
        words.truncate(words.iter().position(|word| word == ">").unwrap_or(words.len()));
        let command = |words: &[String]| {
            let (name, args) = words.split_first().ok_or_else(|| in_test(format!("`{line}` names no generator")))?;
            let is_named = |path: &Path| {
                path.file_stem().is_some_and(|stem| stem == name.trim_end_matches(".exe")) || file_name(path) == *name
            };
            let tool = self.executables.iter().find(|tool| is_named(&tool.path));
            let tool = tool.ok_or_else(|| in_test(format!("the generator `{name}` is not among the <executables>")))?;
            Ok(Command { generator: Generator::alone(tool.path.clone()), args: args.to_vec() })
        };
        words.split(|word| word == "|").map(command).collect()
    }

    /// What makes the inputs of the tests that are `wanted`. A generator that writes several runs once.
    pub(in crate::problem) fn runs(&self, wanted: impl Fn(&Test) -> bool) -> Result<Vec<Run>, String> {
        let mut runs: Vec<Run> = Vec::new();
        for test in self.tests.iter().filter(|test| wanted(test)) {
            let Some(line) = &test.command else { continue };
            let shared = runs.iter_mut().find(|run| run.line == *line && run.printed.is_none());
            let file = test.from_file.iter().map(|name| (name.clone(), test.input.clone()));
            match shared.filter(|_| test.from_file.is_some()) {
                Some(run) => run.files.extend(file),
                None => runs.push(Run {
                    line: line.clone(),
                    attempts: vec![self.pipeline(test)?],
                    printed: test.from_file.is_none().then(|| test.input.clone()),
                    files: file.collect(),
                }),
            }
        }
        Ok(runs)
    }

    /// Gives one of the package's programs its language, and the resources that it names or that those name.
    pub(in crate::problem) fn complete_source(
        &self,
        path: &Path,
        source: &mut Source,
        read: impl Fn(&Path) -> Result<Source>,
    ) -> Result<()> {
        let Some(tool) = self.programs().find(|tool| tool.path == path) else { return Ok(()) };
        source.language = tool.language();
        let mut unused: Vec<&PathBuf> = self.resources.iter().filter(|it| !self.graders.contains(it)).collect();
        while let Some(at) = unused.iter().position(|resource| is_named_in(resource, path, source)) {
            source.start = Some(file_name(path));
            for (name, content) in read(unused.swap_remove(at))?.files {
                source.files.entry(name).or_insert(content);
            }
        }
        Ok(())
    }
}

/// C includes a file by its name. Pascal, Python and Java import one by its stem.
fn is_named_in(resource: &Path, program: &Path, source: &Source) -> bool {
    let extension = |path: &Path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let stem = regex::escape(&resource.file_stem().unwrap_or_default().to_string_lossy());
    let pattern = match (&*extension(resource), &*extension(program)) {
        ("jar", "java" | "kt") => return true,
        ("pas", "pas" | "dpr") => format!(r"(?i)\buses\b[^;]*\b{stem}\b"),
        ("py", "py") => format!(r"(?m)^\s*(import|from)\b.*\b{stem}\b"),
        ("java", "java") => format!(r"\b{stem}\b"),
        _ => format!(r#"#\s*include\s*["<]{}[">]"#, regex::escape(&file_name(resource))),
    };
    regex::bytes::Regex::new(&pattern).is_ok_and(|it| source.files.values().any(|content| it.is_match(content)))
}
