//! Finds a package's validators and grader, and checks that its parts are where they belong.

use super::{
    CheckerKind, INCLUDE,
    config::{self, Compare, Config},
    formats::{Metadata, TestData, polygon},
    groups::Rule,
    reader::{Reader, program_boundary},
};
use crate::{
    Result, TestCase, TokenRules,
    case::Tree,
    files::{self, file_name},
};
use std::path::{Path, PathBuf};

pub(super) struct Programs {
    pub checker: CheckerKind,
    pub grader: Option<PathBuf>,
    pub input_validators: Vec<PathBuf>,
    /// The programs that make the tests and the answers that are not stored.
    pub makers: Vec<PathBuf>,
    /// The programs and includes that can change a verdict.
    pub decisive: Vec<Tree>,
}

pub(super) fn programs(reader: &mut Reader, metadata: &Metadata, config: &Config, data: &TestData) -> Result<Programs> {
    if let Some(description) = &metadata.polygon {
        return polygon::programs(reader, description, config, data);
    }
    let conventions = metadata.format.conventions();
    let checker = checker(reader, metadata, config)?;
    let fault = |flags: &[String]| match TokenRules::parse(flags) {
        Ok(rules) => {
            (rules.repeats_a_tolerance && conventions.refuses_two_tolerances).then(|| "a tolerance is set twice".into())
        }
        Err(why) => Some(why),
    };
    if matches!(checker, CheckerKind::Tokens)
        && let Some((case, why)) = data.cases.iter().find_map(|case| Some((case, fault(&case.output_validator_args)?)))
    {
        reader.fatal(format!("data/{}.in", case.name), why);
    }
    let is_tolerant = |case: &TestCase| case.output_validator_args.iter().any(|flag| flag.starts_with("float_"));
    if matches!(checker, CheckerKind::Lines | CheckerKind::Exact) && data.cases.iter().any(is_tolerant) {
        reader.unsound(config::FILE, "this `compare` knows no tolerance, and the package sets one; remove either");
    }
    let grader = grader(reader, data)?;
    let mut input_validators = reader.entries("input_validators")?;
    input_validators.extend(reader.entries("input_format_validators")?);
    input_validators.retain(|path| !is_remark(path) && !path.extension().is_some_and(|it| it == "h" || it == "hpp"));
    metadata.format.check_parts(reader, !input_validators.is_empty() || config.has_format())?;

    let mut decisive: Vec<PathBuf> = grader.iter().cloned().chain(config.decisive_files()).collect();
    decisive.extend(conventions.has_includes.then(|| INCLUDE.into()));
    if let CheckerKind::Programs(validators) = &checker {
        decisive.extend(validators.iter().cloned());
    }
    decisive.retain(|path| reader.has(path) && reader.stays_inside(path, program_boundary(reader.root)));
    let decisive = decisive.iter().map(|path| Tree::at(reader.root.join(path))).collect::<Result<_, _>>()?;
    Ok(Programs { checker, grader, input_validators, makers: Vec::new(), decisive })
}

impl Config {
    /// The files that it names, and that can change a verdict.
    pub(super) fn decisive_files(&self) -> Vec<PathBuf> {
        let mut files = Vec::from_iter(self.reference.clone());
        files.extend(self.input.as_ref().and_then(|input| input.generator.clone()));
        files.extend(self.provide.iter().chain(self.suite.iter().flat_map(|suite| suite.files.get_ref())).cloned());
        files.extend(self.function.as_ref().and_then(|function| function.prelude.clone()));
        files.extend(self.sql.as_ref().and_then(|sql| sql.schema.clone()));
        files
    }
}

/// The one that `assize.toml` asks for, in place of the package's own.
pub(super) fn chosen_comparison(reader: &mut Reader, config: &Config, must_be_custom: bool) -> Option<CheckerKind> {
    let compare = config.compare?;
    if must_be_custom {
        reader.fatal(config::FILE, "`compare` cannot replace an interactive or multi-pass validator");
        return None;
    }
    Some(match compare {
        Compare::Exact => CheckerKind::Exact,
        Compare::Tokens => CheckerKind::Tokens,
        Compare::Lines | Compare::Numbers => CheckerKind::Lines,
    })
}

fn checker(reader: &mut Reader, metadata: &Metadata, config: &Config) -> Result<CheckerKind> {
    let conventions = metadata.format.conventions();
    let must_be_custom = metadata.interactive || metadata.limits.is_multi_pass();
    if let Some(chosen) = chosen_comparison(reader, config, must_be_custom) {
        return Ok(chosen);
    }
    let mut validators = reader.entries("output_validators")?;
    validators.retain(|path| !is_remark(path));
    match &reader.entries("output_validator")?[..] {
        [] => {}
        [only] if reader.is_folder(only) => validators = vec![only.clone()],
        _ => validators = vec!["output_validator".into()],
    }
    let declared = must_be_custom || metadata.custom_validation;
    if validators.is_empty() {
        if declared {
            reader.fatal("problem.yaml", "this kind of problem needs an output validator, and the package has none");
        }
        // The second name is Polygon's.
        let is_checker = |path: &PathBuf| {
            path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("checker")) || path.ends_with("check.cpp")
        };
        if let Some(path) = files::entries(reader.root)?.iter().find(|path| is_checker(path) && !is_remark(path)) {
            let text = "this would not be used; move it into output_validator/, or set `compare` in assize.toml";
            reader.unsound(file_name(path), text);
        }
        return Ok(if conventions.compares_tokens { CheckerKind::Tokens } else { CheckerKind::Lines });
    }
    if conventions.declares_validators && !declared {
        reader.unsound(
            &validators[0],
            "this validator is not used, because problem.yaml does not say `validation: custom`",
        );
        return Ok(CheckerKind::Tokens);
    }
    if validators.len() > 1 && (must_be_custom || !conventions.declares_validators) {
        reader.fatal("output_validators", "this kind of problem must have exactly one output validator");
    }
    Ok(CheckerKind::Programs(validators))
}

/// A text for people, or a spare copy, that lies among programs.
pub(super) fn is_remark(path: &Path) -> bool {
    let name = file_name(path).to_lowercase();
    [".md", ".bak", ".orig"].iter().any(|end| name.ends_with(end))
        || ["readme", "license", "licence"].contains(&name.trim_end_matches(".txt"))
}

fn grader(reader: &mut Reader, data: &TestData) -> Result<Option<PathBuf>> {
    if !data.groups.walk().iter().any(|group| matches!(&group.rule, Rule::Legacy(rule) if rule.custom_grader)) {
        return Ok(None);
    }
    let mut graders = reader.entries("graders")?;
    graders.retain(|path| !is_remark(path));
    if graders.len() != 1 {
        reader.fatal(
            "graders",
            format!("`grading: custom` needs exactly one grader here, and there are {}", graders.len()),
        );
    }
    Ok(graders.pop())
}
