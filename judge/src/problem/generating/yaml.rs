//! Reads `generators/generators.yaml`, as BAPCtools defines it, into a plan.

use super::{
    Plan,
    running::{Command, Generator, Run},
};
use crate::{
    files::file_name,
    problem::{
        formats::Metadata,
        reader::{MAX_DEPTH, is_proper_name},
        yaml::{parse, scalar, words},
    },
};
use regex::Regex;
use serde_json::{Map, Value};
use sha2::{Digest as _, Sha512};
use std::{
    collections::{BTreeMap, HashSet},
    path::{Component, Path, PathBuf},
    sync::LazyLock,
};

pub(in crate::problem) const FILE: &str = "generators/generators.yaml";
const FOLDER: &str = "generators";
const MAX_CASES: usize = 20_000;
const MAX_COUNT: i64 = 1000;
const MAX_RETRIES: u64 = 100;
/// In the order in which their cases are numbered.
const TOP_FOLDERS: [&str; 6] =
    ["sample", "secret", "invalid_output", "invalid_answer", "invalid_input", "valid_output"];
const GROUP_FILES: [&str; 2] = ["test_group.yaml", "testdata.yaml"];
/// Of the files that a case can have.
pub(super) const EXTENSIONS: [&str; 15] = [
    "in",
    "ans",
    "out",
    "yaml",
    "hint",
    "desc",
    "interaction",
    "in.statement",
    "ans.statement",
    "in.download",
    "ans.download",
    "png",
    "jpg",
    "svg",
    "pdf",
];
const CASE_KEYS: [&str; 8] = ["generate", "input", "copy", "count", "match", "solution", "random_salt", "retries"];

type Fallible<T = ()> = Result<T, String>;

/// What a folder hands down.
#[derive(Clone, Default)]
struct Settings {
    solution: Option<PathBuf>,
    salt: String,
    retries: u64,
}

struct Reading<'a> {
    root: &'a Path,
    metadata: &'a Metadata,
    named: BTreeMap<String, Generator>,
    plan: Plan,
    /// The cases that each key stands for in an `include`, once for each place that has the key.
    keys: BTreeMap<String, Vec<Vec<PathBuf>>>,
    taken: HashSet<PathBuf>,
    numbered: usize,
    /// How many digits a case's number has.
    width: usize,
}

fn is_folder(value: &Value) -> bool {
    ["data", "include", "type"].iter().chain(&GROUP_FILES).any(|key| value.get(key).is_some())
}

fn counts(case: &Value) -> Fallible<Option<Vec<i64>>> {
    let Some(count) = case.get("count") else { return Ok(None) };
    let bounded = |first: i64, last: i64| (last.checked_sub(first)? < MAX_COUNT).then(|| Vec::from_iter(first..=last));
    let counts = match count {
        Value::Array(items) => items.iter().map(Value::as_i64).collect(),
        Value::String(range) => {
            range.split_once("..=").and_then(|(first, last)| bounded(first.parse().ok()?, last.parse().ok()?))
        }
        other => other.as_i64().and_then(|last| bounded(1, last)),
    };
    let advice = || format!("`count` must be from 1 to {MAX_COUNT}, a list of numbers, or a range such as 2..=5");
    counts.filter(|counts| !counts.is_empty()).map(Some).ok_or_else(advice)
}

/// A folder's entries, and whether they are numbered.
fn entries(folder: &Value) -> Fallible<(Vec<(&String, &Value)>, bool)> {
    match folder.get("data") {
        None | Some(Value::Null) => Ok((Vec::new(), false)),
        Some(Value::Object(map)) => Ok((map.iter().collect(), false)),
        Some(Value::Array(items)) => {
            let only = |item: &'_ Value| item.as_object().is_some_and(|map| map.len() == 1);
            match items.iter().all(only) {
                true => Ok((items.iter().filter_map(Value::as_object).flatten().collect(), true)),
                false => Err("each item of `data` must be one `name: …`; indent what belongs to it further".into()),
            }
        }
        Some(_) => Err("`data` must be a map or a list".into()),
    }
}

/// Faults are left to the reading itself.
fn count_numbered(folder: &Value) -> usize {
    let (entries, is_numbered) = entries(folder).unwrap_or_default();
    let count = |(_, value): (_, &Value)| match is_folder(value) {
        true => count_numbered(value),
        false if is_numbered => counts(value).ok().flatten().map_or(1, |counts| counts.len()),
        false => 0,
    };
    entries.into_iter().map(count).sum()
}

fn numbered_name(number: usize, width: usize, key: &str) -> String {
    let key = if key.is_empty() { String::new() } else { format!("-{key}") };
    format!("{number:0width$}{key}")
}

/// A path that starts with a slash is from the problem's folder, and any other from `generators/`.
fn path_in_problem(written: &str) -> Fallible<PathBuf> {
    let path = written.strip_prefix('/').map_or_else(|| Path::new(FOLDER).join(written), PathBuf::from);
    match path.components().all(|part| matches!(part, Component::Normal(_))) {
        true => Ok(path),
        false => Err(format!("`{written}` is no path within the problem")),
    }
}

/// As BAPCtools has it, so that both make the same tests.
fn seed(text: &str) -> u64 {
    let hash = Sha512::digest(text);
    let last = hash[hash.len() - 4..].iter().fold(0, |value, byte| value << 8 | u64::from(*byte));
    last % (1 << 31)
}

fn as_yaml(value: &Value) -> Fallible<String> {
    serde_saphyr::to_string(value).map_err(|cause| cause.to_string())
}

impl Settings {
    fn updated(&self, value: &Value) -> Fallible<Self> {
        let mut settings = self.clone();
        if let Some(solution) = value.get("solution") {
            let written = solution.as_str().filter(|path| !path.is_empty());
            settings.solution =
                written.map(|path| path_in_problem(&format!("/{}", path.trim_start_matches('/')))).transpose()?;
        }
        settings.salt = value.get("random_salt").and_then(scalar).unwrap_or(settings.salt);
        if let Some(retries) = value.get("retries") {
            let retries = retries.as_u64().filter(|retries| (1..=MAX_RETRIES).contains(retries));
            settings.retries = retries.ok_or(format!("`retries` must be from 1 to {MAX_RETRIES}"))?;
        }
        Ok(settings)
    }
}

pub(super) fn read(root: &Path, metadata: &Metadata, text: &str) -> Fallible<Plan> {
    // A listed case may have null for its name, and a JSON value takes only texts as keys.
    static NAMELESS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^( *- +)(?:~|null)?:(\s)").expect("a valid pattern"));
    let top = parse(text).or_else(|_| parse(&NAMELESS.replace_all(text, "$1'':$2")))?;
    // A slip in that one word would otherwise remove every generated test.
    if top.get("data").is_none() {
        return Err("it has no `data`, under which the tests belong".into());
    }
    let width = count_numbered(&top).to_string().len();
    let mut reading = Reading {
        root,
        metadata,
        named: named_generators(&top)?,
        plan: Plan { is_stated: true, ..Plan::default() },
        keys: BTreeMap::new(),
        taken: HashSet::new(),
        numbered: 0,
        width,
    };
    reading.folder(Path::new("data"), &top, &Settings { retries: 1, ..Settings::default() })?;
    Ok(reading.plan)
}

fn named_generators(top: &Value) -> Fallible<BTreeMap<String, Generator>> {
    let read = |(name, files): (&String, &Value)| {
        let files = words(files).unwrap_or_default();
        let paths = files.iter().map(|file| path_in_problem(file)).collect::<Fallible<Vec<_>>>()?;
        let (path, companions) = paths.split_first().ok_or(format!("the generator `{name}` must list its files"))?;
        Ok((name.clone(), Generator { path: path.clone(), companions: companions.to_vec() }))
    };
    top.get("generators").and_then(Value::as_object).into_iter().flatten().map(read).collect()
}

impl Reading<'_> {
    /// Returns its cases, with those that it includes.
    fn folder(&mut self, path: &Path, folder: &Value, inherited: &Settings) -> Fallible<Vec<PathBuf>> {
        let here = |why: String| format!("{}: {why}", path.display());
        if path.iter().count() > MAX_DEPTH {
            return Err(here(format!("folders nest more than {MAX_DEPTH} deep")));
        }
        let settings = inherited.updated(folder).map_err(here)?;
        for name in GROUP_FILES {
            if let Some(content) = folder.get(name).filter(|content| !content.is_null()) {
                self.plan.texts.push((path.join(name), as_yaml(content)?.into_bytes()));
            }
        }
        let included = self.included(folder).map_err(here)?;
        let (mut entries, is_numbered) = entries(folder).map_err(here)?;
        if path == Path::new("data") {
            entries.sort_by_key(|(key, _)| TOP_FOLDERS.iter().position(|name| name == key).unwrap_or(usize::MAX));
        }
        let folder_width = entries.iter().filter(|(_, value)| is_folder(value)).count().to_string().len();
        let mut folders = 0;
        let mut cases = Vec::new();
        for (key, value) in entries {
            let own = if is_folder(value) {
                folders += 1;
                let name = if is_numbered { numbered_name(folders, folder_width, key) } else { key.clone() };
                let path = self.claim(path, &name)?;
                self.folder(&path, value, &settings)?
            } else {
                self.cases(path, (key, is_numbered), value, &settings)?
            };
            self.keys.entry(key.clone()).or_default().push(own.clone());
            cases.extend(own);
        }
        for case in included {
            let link = path.join(file_name(&case));
            if !self.plan.links.contains(&(link.clone(), case.clone())) {
                let link = self.claim(path, &file_name(&case))?;
                self.plan.links.push((link, case.clone()));
                cases.push(case);
            }
        }
        Ok(cases)
    }

    fn included(&self, folder: &Value) -> Fallible<Vec<PathBuf>> {
        let keys = folder.get("include").and_then(words).unwrap_or_default();
        let cases = |key: &String| match self.keys.get(key).map(Vec::as_slice) {
            Some([cases]) => Ok(cases.clone()),
            Some(_) => Err(format!("`include` names `{key}`, and several cases or groups have that name")),
            None => Err(format!("`include` names `{key}`, which is no earlier case or group")),
        };
        Ok(keys.iter().map(cases).collect::<Fallible<Vec<_>>>()?.concat())
    }

    fn claim(&mut self, folder: &Path, name: &str) -> Fallible<PathBuf> {
        let path = folder.join(name);
        if name.is_empty() || !is_proper_name(name) {
            Err(format!("{}: `{name}` must be a name of a-z, A-Z, 0-9, `_`, `.` and `-`", folder.display()))
        } else if self.taken.len() == MAX_CASES {
            Err(format!("there are more than {MAX_CASES} cases"))
        } else if !self.taken.insert(path.clone()) {
            Err(format!("{} is there twice; give each a name of its own", path.display()))
        } else {
            Ok(path)
        }
    }

    fn cases(
        &mut self,
        folder: &Path,
        (key, is_numbered): (&str, bool),
        value: &Value,
        settings: &Settings,
    ) -> Fallible<Vec<PathBuf>> {
        let here = |why: String| format!("{}: {why}", folder.join(key).display());
        let case = match value {
            Value::Object(case) => case.clone(),
            Value::Null => Map::new(),
            Value::String(line) => match line.strip_suffix(".in") {
                Some(stem) => Map::from_iter([("copy".into(), stem.into())]),
                None => Map::from_iter([("generate".into(), value.clone())]),
            },
            other => return Err(here(format!("{other} is no command; write a case's text under `in:`"))),
        };
        if let Some(unknown) = case.keys().find(|key| !CASE_KEYS.iter().chain(&EXTENSIONS).any(|it| it == key)) {
            return Err(here(format!("`{unknown}` is no key of a case; use `generate`, `copy`, `in` or `ans`")));
        }
        let settings = settings.updated(value).map_err(here)?;
        let counts = counts(value).map_err(here)?;
        let each = counts.as_deref().unwrap_or(&[1]);
        let span = each.iter().max().zip(each.iter().min()).map(|(most, least)| most.abs_diff(*least));
        let longest = each.iter().map(|count| count.to_string().len()).max().unwrap_or(0);
        let padding = if span == Some(each.len() as u64 - 1) { longest } else { 0 };
        let mut paths = Vec::new();
        for &count in each {
            self.numbered += usize::from(is_numbered);
            let mut name = if is_numbered { numbered_name(self.numbered, self.width, key) } else { key.into() };
            name.extend(counts.as_ref().map(|_| format!("-{count:0padding$}")));
            let path = self.claim(folder, &name)?;
            self.case(&path, &case, count, &settings).map_err(here)?;
            self.plan.cases.push(path.clone());
            self.plan.solutions.extend(settings.solution.clone().map(|it| (path.with_added_extension("in"), it)));
            paths.push(path);
        }
        Ok(paths)
    }

    /// A text goes before a copy, and a copy before what a generator writes.
    fn case(&mut self, path: &Path, case: &Map<String, Value>, count: i64, settings: &Settings) -> Fallible {
        let copied = case.get("copy").and_then(Value::as_str).map(path_in_problem).transpose()?;
        let mut left_to_generator = Vec::new();
        let mut has_copy = false;
        for extension in EXTENSIONS {
            let target = path.with_added_extension(extension);
            let original =
                copied.as_ref().map(|it| it.with_added_extension(extension)).filter(|it| self.root.join(it).exists());
            has_copy |= original.is_some();
            match (case.get(extension), original) {
                (Some(Value::String(text)), _) if text.is_empty() || text.ends_with('\n') => {
                    self.plan.texts.push((target, text.clone().into_bytes()));
                }
                (Some(Value::String(text)), _) => self.plan.texts.push((target, format!("{text}\n").into_bytes())),
                (Some(map @ Value::Object(_)), _) if extension == "yaml" => {
                    self.plan.texts.push((target, as_yaml(map)?.into_bytes()));
                }
                (Some(value), _) => {
                    match value.get("link").and_then(Value::as_str).filter(|it| EXTENSIONS.contains(it)) {
                        Some(other) => self.plan.file_links.push((target, path.with_added_extension(other))),
                        None => return Err(format!("`{extension}` must be a text; put {value} in quotes")),
                    }
                }
                (None, Some(original)) if original == target => self.plan.manual.push(target),
                (None, Some(original)) => self.plan.copies.push((target, original)),
                (None, None) => left_to_generator.push((format!("testcase.{extension}"), target)),
            }
        }
        if let Some(copied) = copied.filter(|_| !has_copy) {
            return Err(format!("there is no {}.in to copy", copied.display()));
        }
        let input = path.with_added_extension("in");
        let Some(line) = case.get("generate").or(case.get("input")) else {
            if left_to_generator.iter().any(|(_, target)| *target == input) {
                match case.keys().any(|key| EXTENSIONS.contains(&key.as_str())) || has_copy {
                    true => self.plan.only_shown.push(path.into()),
                    false => self.plan.manual.extend(left_to_generator.into_iter().map(|(_, target)| target)),
                }
            }
            return Ok(());
        };
        let mut line = line.as_str().ok_or("`generate` must be a command")?.as_bytes().to_vec();
        self.metadata.fill_constants(&mut line);
        let line = String::from_utf8_lossy(&line).replace("{count}", &count.to_string());
        let printed = left_to_generator.iter().any(|(_, target)| *target == input).then_some(input);
        let printed = printed.ok_or("it has a command, and an `in` or a `copy` too; keep one")?;
        let attempts = self.attempts(&line, count, settings)?;
        self.plan.runs.push(Run { line, attempts, printed: Some(printed), files: left_to_generator });
        Ok(())
    }

    /// Each further attempt has the next seed.
    fn attempts(&self, line: &str, count: i64, settings: &Settings) -> Fallible<Vec<Vec<Command>>> {
        static SEED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{seed(:[0-9]+)?\}").expect("a valid pattern"));
        let command = shlex::split(line).ok_or("its command has an open quote")?;
        let (name, args) = command.split_first().ok_or("its command is empty")?;
        let generator =
            self.named.get(name).cloned().map_or_else(|| path_in_problem(name).map(Generator::alone), Ok)?;
        let of_count = if count == 1 { String::new() } else { format!(":{}", count.saturating_sub(1)) };
        let first = seed(&format!("{}{of_count}{}", settings.salt, line.trim()));
        let attempt = |retry: u64| {
            let seed = ((first + retry) % (1 << 31)).to_string();
            let args = args.iter().map(|arg| SEED.replace_all(arg, &seed).replace("{name}", "testcase")).collect();
            vec![Command { generator: generator.clone(), args }]
        };
        Ok((0..settings.retries).map(attempt).collect())
    }
}
