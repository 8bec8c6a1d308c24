//! An exported package's validators: its own, testlib's behind a script, or flags for the default one.

use super::{Export, Package, package::proper_name};
use crate::{Format, Kind, Result, Source, problem::CheckerKind};
use serde_json::{Map, Value};
use sha2::{Digest as _, Sha256};
use std::{collections::BTreeSet, path::Path};

const RUN_CHECKER: &str = include_str!("scripts/run-checker.sh");
const RUN_VALIDATOR: &str = include_str!("scripts/run-validator.sh");
const BUILD: &str = include_str!("scripts/build.sh");
const KNOWN_INPUTS: &str = include_str!("scripts/known_inputs.py");

fn folder_name(path: &Path) -> String {
    proper_name(&path.file_stem().unwrap_or_default().to_string_lossy())
}

impl Export<'_> {
    /// Returns what `problem.yaml` says of them.
    pub(super) fn add_output_validators(&self, package: &mut Package) -> Result<Map<String, Value>> {
        let problem = self.problem;
        let paths = problem.output_validators();
        let is_interactive = problem.kind == Kind::Interactive;
        if problem.format == Format::Polygon && !paths.is_empty() {
            let roles: &[&str] = if is_interactive { &["interactor", "checker"] } else { &["checker"] };
            let programs: Vec<_> = roles.iter().copied().zip(paths.iter().map(|path| &**path)).collect();
            package.add_source("output_validators/testlib", self.behind_script(&programs, RUN_CHECKER)?);
        } else {
            for path in paths {
                package.add_source(&format!("output_validators/{}", folder_name(path)), problem.source(path)?);
            }
        }
        let words = [
            (paths.is_empty(), "default"),
            (!paths.is_empty(), "custom"),
            (is_interactive, "interactive"),
            (problem.metadata.validator_scores, "score"),
        ];
        let validation: Vec<&str> = words.into_iter().filter(|(holds, _)| *holds).map(|(_, word)| word).collect();
        let mut settings = Map::from_iter([("validation".into(), validation.join(" ").into())]);
        let flags = self.validator_flags()?;
        if !flags.is_empty() {
            settings.insert("validator_flags".into(), flags.join(" ").into());
        }
        Ok(settings)
    }

    fn validator_flags(&self) -> Result<Vec<String>> {
        let problem = self.problem;
        let mut lists = BTreeSet::from_iter(self.cases.iter().map(|(case, _)| &case.output_validator_args));
        let mut flags = lists.pop_first().cloned().unwrap_or_default();
        // DOMjudge knows one list for a whole problem, and the format splits that at its blanks.
        if !lists.is_empty() || flags.iter().any(|flag| flag.contains(char::is_whitespace)) {
            return Err(problem.unexportable("validator arguments that differ between cases, or hold blanks"));
        }
        let leniency = &problem.leniency;
        let minds_case = match problem.checker {
            CheckerKind::Lines | CheckerKind::Exact => true,
            CheckerKind::Tokens => leniency.is_set(),
            CheckerKind::Programs(_) => return Ok(flags),
        };
        flags.extend((minds_case && !leniency.ignores_case).then(|| "case_sensitive".into()));
        flags.extend(matches!(problem.checker, CheckerKind::Exact).then(|| "space_change_sensitive".into()));
        flags.extend(leniency.tolerance.map(|tolerance| format!("float_tolerance {tolerance:e}")));
        Ok(flags)
    }

    /// Programs of testlib's, each under the name of its role, with a script that turns their statuses into 42 and 43.
    fn behind_script(&self, programs: &[(&str, &Path)], run: &str) -> Result<Source> {
        let mut files = Source::from_files("", [("build".into(), BUILD.into()), ("run".into(), run.into())]);
        for (role, path) in programs {
            let mut source = self.problem.source(path)?;
            let language = source.detect_language(self.judge, false)?;
            let extension = match language.family() {
                "cpp" => "cpp",
                "python3" => "py",
                _ => return Err(self.problem.unexportable(&format!("a {role} of testlib's in {}", language.name))),
            };
            let code = source.files.remove(&crate::files::file_name(path)).unwrap_or_default();
            files.files.extend(source.files);
            files.files.insert(format!("{role}.{extension}"), code);
        }
        Ok(files)
    }

    pub(super) fn add_input_validators(&self, package: &mut Package) -> Result<()> {
        let problem = self.problem;
        for path in &problem.input_validators {
            let mut source = problem.source(path)?;
            let folder = format!("input_validators/{}", folder_name(path));
            if problem.format == Format::Polygon {
                source = self.behind_script(&[("validator", path)], RUN_VALIDATOR)?;
            }
            // Checktestdata and VIVA are known only as single files.
            package.add_source(
                if source.files.len() == 1 && problem.root.join(path).is_file() { "input_validators" } else { &folder },
                source,
            );
        }
        if problem.input_validators.is_empty() {
            let mut digests = BTreeSet::new();
            for (case, _) in &self.cases {
                let digest = Sha256::digest(case.input.read(usize::MAX)?);
                digests.insert(format!("{}\n", String::from_iter(digest.iter().map(|byte| format!("{byte:02x}")))));
            }
            let script = KNOWN_INPUTS.replace("DIGESTS\n", &String::from_iter(digests));
            package.add_text("input_validators/known_inputs.py", script);
        }
        Ok(())
    }
}
