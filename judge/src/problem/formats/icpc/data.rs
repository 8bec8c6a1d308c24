//! A package's `data/` folder.

use super::{DATA, Version, group_rules};
use crate::{
    Result, TestCase, ValidationCase,
    case::{Tree, ValidatorArgs},
    files::file_name,
    problem::{
        formats::{Format, TestData, metadata::Metadata},
        groups::{Group, Item, LegacyRule, ModernRule, Rule},
        reader::{MAX_DEPTH, Note, Reader, Severity, Tidy},
        yaml::{self, Table},
    },
};
use std::path::{Path, PathBuf};

const UNUSED_KEYS: &[&str] =
    &["input_visualizer_args", "output_visualizer_args", "description", "static_validator_args"];

/// What a folder hands down to its cases and subfolders.
#[derive(Clone)]
struct Settings {
    case: TestCase,
    grading: LegacyRule,
}

struct Walk<'a, 'r> {
    reader: &'a mut Reader<'r>,
    metadata: &'a Metadata,
    cases: Vec<TestCase>,
    template: Option<TestCase>,
    grades_as_legacy: bool,
}

pub(super) fn read(reader: &mut Reader, metadata: &Metadata) -> Result<TestData> {
    let mut walk = Walk { reader, metadata, cases: Vec::new(), template: None, grades_as_legacy: false };
    walk.grades_as_legacy = metadata.format == Format::Icpc(Version::Legacy)
        || metadata.format == Format::Icpc(Version::Draft) && walk.has_legacy_grading()?;
    let mut settings = Settings { case: TestCase::blank(), grading: metadata.grading.clone() };
    settings.case.output_validator_args.clone_from(&metadata.validator_flags);
    let (settings, rule) = walk.folder_settings(Path::new(DATA), &settings);
    let mut items = Vec::new();
    let mut validation_cases = Vec::new();
    for entry in walk.reader.entries(DATA)? {
        match file_name(&entry).as_str() {
            "sample" | "secret" => items.push(Item::Group(walk.group(&entry, &settings)?)),
            "invalid_input" | "invalid_inputs" | "bad" => {
                walk.validation_cases(&entry, &settings, None, &mut validation_cases)?
            }
            "invalid_output" | "invalid_outputs" => {
                walk.validation_cases(&entry, &settings, Some(false), &mut validation_cases)?
            }
            "valid_output" => walk.validation_cases(&entry, &settings, Some(true), &mut validation_cases)?,
            _ if has_extension(&entry, "in") => {
                walk.reader.fatal(entry, "a test case belongs in data/sample or data/secret")
            }
            _ if walk.reader.is_folder(&entry) => {
                walk.reader.warn(entry, "this folder is not part of the format, and is not run")
            }
            _ => {}
        }
    }
    // With no case, the samples would still give a score, of 0.
    items.retain(|item| !matches!(item, Item::Group(group) if group.name == "sample" && group.items.is_empty()));
    let groups = Group { name: String::new(), items, rule };
    group_rules::check(walk.reader, metadata, &groups, &walk.cases);
    Ok(TestData {
        template: walk.template.unwrap_or(settings.case),
        cases: walk.cases,
        samples: Vec::new(),
        validation_cases,
        groups,
        unmade: Vec::new(),
    })
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found == extension)
}

fn name_in_data(path: &Path) -> String {
    path.strip_prefix(DATA).unwrap_or(path).to_string_lossy().into_owned()
}

impl Walk<'_, '_> {
    fn table(&mut self, file: &Path) -> Table {
        let mut text = self.reader.text(file).map(String::into_bytes);
        text.iter_mut().for_each(|text| self.metadata.fill_constants(text));
        Table::parse(file, text.as_deref().map(String::from_utf8_lossy).as_deref())
    }

    /// problemtools grades a draft package by the legacy keys, so its users write those.
    fn has_legacy_grading(&mut self) -> Result<bool> {
        let folders = [vec![DATA.into(), "data/secret".into()], self.reader.entries("data/secret")?].concat();
        let files: Vec<PathBuf> = folders.iter().filter_map(|folder| self.settings_file(folder)).collect();
        Ok(files.iter().any(|file| {
            let table = self.table(file);
            ["on_reject", "grader_flags", "accept_score", "range"].iter().any(|key| table.has(key))
        }))
    }

    fn settings_file(&self, folder: &Path) -> Option<PathBuf> {
        let names: &[&str] = if self.metadata.format == Format::Icpc(Version::Legacy) {
            &["testdata.yaml"]
        } else {
            &["test_group.yaml", "testdata.yaml"]
        };
        names.iter().map(|name| folder.join(name)).find(|file| self.reader.has(file))
    }

    fn is_group(&self, folder: &Path) -> bool {
        self.grades_as_legacy || self.settings_file(folder).is_some()
    }

    fn folder_settings(&mut self, folder: &Path, inherited: &Settings) -> (Settings, Rule) {
        let format = self.metadata.format;
        let name = name_in_data(folder);
        let file = self.settings_file(folder).unwrap_or_else(|| folder.join("test_group.yaml"));
        let mut table = self.table(&file);
        let mut settings = inherited.clone();
        settings.case.public |= name == "sample";
        self.case_settings(&mut table, &mut settings.case);
        if format == Format::Icpc(Version::Legacy) && self.reader.has(&file) && file.ends_with("test_group.yaml") {
            table.note(
                Severity::Fatal,
                "a legacy package calls this file testdata.yaml, and has other keys in it".into(),
            );
        }
        if format == Format::Icpc(Version::Current) && file.ends_with("testdata.yaml") {
            table.note(Severity::Warning, "this version of the format calls the file test_group.yaml".into());
        }
        if table.has("static_validation_score") {
            table.note(Severity::Fatal, "static validation (`static_validation_score`) is not supported".into());
        }
        let rule = if self.grades_as_legacy {
            settings.grading = inherited.grading.updated(&mut table);
            Rule::Legacy(settings.grading.clone())
        } else if self.metadata.scoring
            && ["", "sample", "secret"].contains(&name.split('/').next().unwrap_or_default())
        {
            let rule = ModernRule::read(&name, &mut table);
            // Scores that were meant for another version must not be dropped in silence.
            for key in ["scoring", "grading", "grader_flags", "accept_score"]
                .into_iter()
                .filter(|key| table.has(key))
                .collect::<Vec<_>>()
            {
                table.note(
                    Severity::Fatal,
                    format!("`{key}` is not supported here; use `max_score` and `score_aggregation`"),
                );
            }
            Rule::Modern(rule)
        } else {
            Rule::Legacy(LegacyRule::default())
        };
        table.finish(self.reader, UNUSED_KEYS);
        (settings, rule)
    }

    fn case_settings(&self, table: &mut Table, case: &mut TestCase) {
        // Legacy allows `{name: VALIDATOR, flags: WORDS}` too.
        let named =
            |value: &serde_json::Value| Some((yaml::scalar(value.get("name")?)?, yaml::words(value.get("flags")?)?));
        let of_output = |value: &serde_json::Value| named(value).map(|(_, flags)| flags).or_else(|| yaml::words(value));
        let by_validator = |value: &serde_json::Value| match value.as_object() {
            _ if named(value).is_some() => Some(ValidatorArgs::ByName(named(value).into_iter().collect())),
            Some(map) => map
                .iter()
                .map(|(name, args)| Some((name.clone(), yaml::words(args)?)))
                .collect::<Option<_>>()
                .map(ValidatorArgs::ByName),
            None => yaml::words(value).map(ValidatorArgs::Shared),
        };
        // Packages of every version are seen with either spelling.
        for spelling in ["flags", "args"] {
            if let Some(args) = table.take(&format!("output_validator_{spelling}"), "a list of words", of_output) {
                case.output_validator_args = [self.metadata.validator_flags.clone(), args].concat();
            }
            if let Some(args) =
                table.take(&format!("input_validator_{spelling}"), "a list of words, or a map of them", by_validator)
            {
                case.input_validator_args = args;
            }
        }
        if self.metadata.format != Format::Icpc(Version::Legacy) {
            case.args = table.words("args").unwrap_or_else(|| case.args.clone());
            case.public = table.flag("full_feedback").unwrap_or(case.public);
            case.hint = table.text("hint");
        }
    }

    fn group(&mut self, folder: &Path, inherited: &Settings) -> Result<Group> {
        let (settings, rule) = self.folder_settings(folder, inherited);
        let name = name_in_data(folder);
        if name == "secret" {
            self.template = Some(settings.case.clone());
        }
        Ok(Group { name, items: self.items(folder, &settings)?, rule })
    }

    /// A folder's `.in` files and subfolders, in the order of their names without the extension.
    fn members(&mut self, folder: &Path) -> Result<Vec<PathBuf>> {
        if folder.iter().count() > MAX_DEPTH {
            self.reader.fatal(
                folder,
                format!("folders nest more than {MAX_DEPTH} deep here; is a link pointing at its own parent?"),
            );
            return Ok(Vec::new());
        }
        let mut members = Vec::new();
        for entry in self.reader.entries(folder)? {
            let is_folder = self.reader.is_folder(&entry);
            let is_of_group = ["testdata.yaml", "test_group.yaml"].iter().any(|name| entry.ends_with(name));
            let is_of_case = !is_of_group && ["ans", "out", "yaml", "files"].iter().any(|it| has_extension(&entry, it));
            if is_of_case && !self.reader.has(entry.with_extension("in")) {
                let is_decisive = ["ans", "yaml"].iter().any(|it| has_extension(&entry, it))
                    && (folder.starts_with("data/secret") || folder.starts_with("data/sample"));
                let severity = if is_decisive { Severity::Unsound } else { Severity::Error };
                self.reader.notes.push(Note::new(severity, &entry, "this has no .in file; add one, or remove this"));
            } else if is_folder
                && self.reader.resolve(&entry).is_some_and(|real| {
                    self.reader.root.join(folder).canonicalize().is_ok_and(|here| here.starts_with(real))
                })
            {
                self.reader.fatal(&entry, "this is a link to its own parent");
            } else if if is_folder { !has_extension(&entry, "files") } else { has_extension(&entry, "in") } {
                // A folder that is no group is only the start of its cases' names.
                let name = match is_folder {
                    true if self.is_group(&entry) => file_name(&entry),
                    true => file_name(&entry) + "/",
                    false => file_name(&entry.with_extension("")),
                };
                members.push((name, entry));
            }
        }
        members.sort();
        Ok(members.into_iter().map(|(_, entry)| entry).collect())
    }

    fn items(&mut self, folder: &Path, settings: &Settings) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for member in self.members(folder)? {
            if !self.reader.is_folder(&member) {
                let case = self.case(&member, settings, true)?;
                items.extend(case.is_some().then_some(Item::Case(self.cases.len())));
                self.cases.extend(case);
            } else if self.is_group(&member) {
                items.push(Item::Group(self.group(&member, settings)?));
            } else {
                items.extend(self.items(&member, settings)?);
            }
        }
        Ok(items)
    }

    fn case(&mut self, input: &Path, settings: &Settings, needs_answer: bool) -> Result<Option<TestCase>> {
        let mut case = settings.case.clone();
        case.name = name_in_data(&input.with_extension(""));
        if self.metadata.format == Format::Icpc(Version::Legacy) {
            case.hint = self.reader.text(input.with_extension("hint")).map(|hint| hint.trim().to_owned());
        } else {
            let mut table = self.table(&input.with_extension("yaml"));
            self.case_settings(&mut table, &mut case);
            table.finish(self.reader, UNUSED_KEYS);
            let files = input.with_extension("files");
            case.files = (self.reader.is_folder(&files) && self.reader.stays_inside(&files, self.reader.root))
                .then(|| Tree::at(self.reader.root.join(files)))
                .transpose()?;
        }
        let answer = input.with_extension("ans");
        let tidy = if needs_answer { Tidy::ByteOrderMark } else { Tidy::Nothing };
        let answer = match self.reader.has(&answer) {
            true => self.reader.data(&answer, tidy),
            // An interactive validator often needs no answer, and BAPCtools then writes none.
            false if !needs_answer || self.metadata.interactive => Some(Default::default()),
            false => {
                self.reader.fatal(
                    input,
                    format!(
                        "its answer file {} is missing; `assize generate` writes it from the reference",
                        file_name(&answer)
                    ),
                );
                None
            }
        };
        let (Some(input), Some(answer)) = (self.reader.data(input, tidy), answer) else { return Ok(None) };
        Ok(Some(TestCase { input, answer, ..case }.with_digest()))
    }

    /// `output_is_valid` is `None` for a folder of invalid inputs.
    fn validation_cases(
        &mut self,
        folder: &Path,
        inherited: &Settings,
        output_is_valid: Option<bool>,
        found: &mut Vec<ValidationCase>,
    ) -> Result<()> {
        let (settings, _) = self.folder_settings(folder, inherited);
        for member in self.members(folder)? {
            let output = member.with_extension("out");
            if self.reader.is_folder(&member) {
                self.validation_cases(&member, &settings, output_is_valid, found)?;
            } else if output_is_valid.is_some() && !self.reader.has(&output) {
                self.reader.error(&member, format!("its output file {} is missing", file_name(&output)));
            } else if let Some(case) = self.case(&member, &settings, false)? {
                let output = output_is_valid.and_then(|valid| Some((self.reader.data(&output, Tidy::Nothing)?, valid)));
                found.push(ValidationCase { case, input_is_valid: Some(output_is_valid.is_some()), output });
            }
        }
        Ok(())
    }
}
