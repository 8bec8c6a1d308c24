//! The example submissions, and what each is expected to get: by its folder, and by `submissions.yaml`.

use super::{
    config::{self, Config},
    formats::{Format, Metadata, TestData, polygon},
    layout::is_remark,
    reader::{Reader, Severity},
    yaml::{self, Table},
};
use crate::{
    Result,
    Verdict::{self, AC, RTE, TLE, WA},
    files::file_name,
};
use globset::{GlobBuilder, GlobMatcher};
use serde_json::Value;
use std::path::{Path, PathBuf};

const SUBMISSIONS: &str = "submissions";
const RULES_FILE: &str = "submissions/submissions.yaml";
const ANY: &[Verdict] = &[AC, WA, TLE, RTE];

/// Each folder's permitted and required verdicts.
const FOLDERS: &[(&str, &[Verdict], &[Verdict])] = &[
    ("accepted", &[AC], ANY),
    ("partially_accepted", ANY, &[AC]),
    ("rejected", ANY, &[WA, TLE, RTE]),
    ("wrong_answer", &[AC, WA], &[WA]),
    ("time_limit_exceeded", &[AC, TLE], &[TLE]),
    ("run_time_error", &[AC, RTE], &[RTE]),
    ("runtime_error", &[AC, RTE], &[RTE]),
    ("brute_force", &[AC, TLE, RTE], &[TLE, RTE]),
];

#[derive(Clone, Debug)]
pub struct Example {
    /// Relative to the problem.
    pub path: PathBuf,
    /// Relative to `submissions/`.
    pub name: String,
    pub folder: String,
    pub expectations: Vec<Expectation>,
    pub(super) language: Option<String>,
    pub(super) entry: Option<String>,
}

/// Which side of the time limit a submission's running time bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeBound {
    Lower,
    Upper,
}

#[derive(Clone, Debug)]
pub struct Expectation {
    /// The verdicts apply to the submission's one overall verdict, as before 2025-09, and not to each case.
    pub overall: bool,
    pub permitted: Vec<Verdict>,
    pub required: Vec<Verdict>,
    pub score: Option<(f64, f64)>,
    pub message: Option<String>,
    pub bounds: Option<TimeBound>,
    scope: Option<GlobMatcher>,
}

/// A glob matches a path if it matches the path or a folder above it.
fn covers(glob: &GlobMatcher, path: &str) -> bool {
    Path::new(path).ancestors().any(|part| !part.as_os_str().is_empty() && glob.is_match(part))
}

impl Expectation {
    fn new(permitted: &[Verdict], required: &[Verdict]) -> Self {
        let permitted = permitted.to_vec();
        let required = required.to_vec();
        let bounds = implied_bound(&permitted, &required);
        Self { overall: false, permitted, required, score: None, message: None, bounds, scope: None }
    }

    /// That the one overall verdict is among these.
    pub(super) fn of_verdict(verdicts: &[Verdict]) -> Self {
        let permitted = [verdicts, &[AC]].concat();
        let expectation = Self::new(&permitted, verdicts);
        // A wrong solution may be slow too.
        let bounds = expectation.bounds.filter(|side| *side == TimeBound::Upper || verdicts == [AC]);
        Self { overall: true, bounds, ..expectation }
    }

    /// That some case of a group gets one of these, and none gets another failure.
    pub(super) fn of_group(group: &str, verdicts: &[Verdict]) -> Self {
        let verdicts: Vec<Verdict> = verdicts.iter().map(|verdict| verdict.as_in_packages()).collect();
        let scope = globset::Glob::new(&globset::escape(group)).ok().map(|glob| glob.compile_matcher());
        Self { overall: false, bounds: None, scope, ..Self::of_verdict(&verdicts) }
    }

    /// The pattern of the cases that it is about, where that is not all of them.
    pub fn scope(&self) -> Option<&str> {
        self.scope.as_ref().map(|glob| glob.glob().glob())
    }

    pub fn covers(&self, case: &str) -> bool {
        self.scope.as_ref().is_none_or(|glob| covers(glob, case))
    }

    /// Whether its score is that of this group; the root's name is empty.
    pub fn scores(&self, group: &str) -> bool {
        self.scope.as_ref().map_or(group.is_empty(), |glob| !group.is_empty() && glob.is_match(group))
    }

    fn update(mut self, table: &mut Table) -> Self {
        let verdicts = |value: &Value| {
            yaml::words(value)?
                .iter()
                .map(|code| Verdict::parse(code).filter(|verdict| ANY.contains(verdict)))
                .collect()
        };
        let range = |value: &Value| match value.as_array().map(Vec::as_slice) {
            Some([least, most]) => Some((yaml::number(least)?, yaml::number(most)?)),
            _ => yaml::number(value).map(|score| (score, score)),
        };
        self.permitted = table.take("permitted", "a list of AC, WA, TLE and RTE", verdicts).unwrap_or(self.permitted);
        self.required = table.take("required", "a list of AC, WA, TLE and RTE", verdicts).unwrap_or(self.required);
        self.score = table.take("score", "a number, or a list of two", range);
        self.message = table.text("message");
        let implied = implied_bound(&self.permitted, &self.required);
        let bound = |value: &Value| match yaml::scalar(value)?.as_str() {
            "lower" => Some(Some(TimeBound::Lower)),
            "upper" => Some(Some(TimeBound::Upper)),
            _ => yaml::flag(value).map(|is_used| implied.filter(|_| is_used)),
        };
        self.bounds = table.take("use_for_time_limit", "true, false, lower or upper", bound).unwrap_or(implied);
        self
    }
}

fn implied_bound(permitted: &[Verdict], required: &[Verdict]) -> Option<TimeBound> {
    if required == [TLE] { Some(TimeBound::Upper) } else { (!permitted.contains(&TLE)).then_some(TimeBound::Lower) }
}

fn folder_default(folder: &str) -> Option<Expectation> {
    FOLDERS
        .iter()
        .find(|(name, ..)| *name == folder)
        .map(|(_, permitted, required)| Expectation::new(permitted, required))
}

/// One top-level key of `submissions.yaml`.
struct Section {
    glob: GlobMatcher,
    language: Option<String>,
    entry: Option<String>,
    expectations: Vec<Expectation>,
}

fn glob(pattern: &str, table: &mut Table) -> Option<GlobMatcher> {
    let built = GlobBuilder::new(pattern.trim_end_matches('/')).literal_separator(true).empty_alternates(true).build();
    built.map(|glob| glob.compile_matcher()).map_err(|cause| table.note(Severity::Error, cause.to_string())).ok()
}

fn sections(reader: &mut Reader, metadata: &Metadata, data: &TestData) -> Vec<Section> {
    let start = reader.notes.len();
    let mut sections = Vec::new();
    let mut file = Table::parse(Path::new(RULES_FILE), reader.text(RULES_FILE).as_deref());
    for pattern in file.keys() {
        let mut table = file.table(&pattern);
        let language = table.text("language");
        let entry = table.text("entrypoint");
        let whole = folder_default(pattern.trim_end_matches('/')).unwrap_or_else(|| Expectation::new(ANY, ANY));
        let mut expectations = vec![whole.update(&mut table)];
        let unused = ["authors", "model_solution"];
        for key in table.keys().into_iter().filter(|key| !unused.contains(&key.as_str())) {
            let mut part = table.table(&key);
            let expectation =
                Expectation { scope: glob(&key, &mut part), ..Expectation::new(ANY, ANY) }.update(&mut part);
            match expectation.scope.is_some() && data.cases.iter().any(|case| expectation.covers(&case.name)) {
                true => expectations.push(expectation),
                false => part.note(Severity::Error, format!("`{key}` under `{pattern}` matches no test case")),
            }
            part.finish(reader, &[]);
        }
        sections.extend(glob(&pattern, &mut table).map(|glob| Section { glob, language, entry, expectations }));
        table.finish(reader, &unused);
    }
    file.finish(reader, &[]);
    // Only `verify` and an inferred time limit read these rules.
    let worst = if metadata.limits.seconds.is_some() { Severity::Error } else { Severity::Unsound };
    reader.notes[start..].iter_mut().for_each(|note| note.severity = note.severity.min(worst));
    sections
}

pub(super) fn read(reader: &mut Reader, metadata: &Metadata, data: &TestData) -> Result<Vec<Example>> {
    if let Some(description) = &metadata.polygon {
        return Ok(polygon::examples(reader, description));
    }
    let sections = sections(reader, metadata, data);
    let mut examples = Vec::new();
    for folder_path in reader.entries(SUBMISSIONS)? {
        let folder = file_name(&folder_path);
        if !reader.is_folder(&folder_path) && folder_path != Path::new(RULES_FILE) && !is_remark(&folder_path) {
            reader.warn(&folder_path, "this is not in a folder such as accepted/, and is not run");
        }
        for path in reader.entries(&folder_path)?.into_iter().filter(|path| !is_remark(path)) {
            let name = format!("{folder}/{}", file_name(&path));
            let matching: Vec<&Section> = sections.iter().filter(|section| covers(&section.glob, &name)).collect();
            let mut expectations: Vec<Expectation> =
                matching.iter().flat_map(|section| section.expectations.clone()).collect();
            if let Some(mut default) =
                folder_default(&folder).filter(|_| !matching.iter().any(|section| section.glob.glob().glob() == folder))
            {
                default.overall = metadata.format.conventions().labels_the_verdict;
                if default.overall && folder != "accepted" && default.bounds == Some(TimeBound::Lower) {
                    default.bounds = None;
                }
                expectations.insert(0, default);
            }
            if expectations.is_empty() {
                reader.warn(
                    &path,
                    "nothing says what this should get, so it is not run; move it to a folder such as accepted/",
                );
                continue;
            }
            let language = matching.iter().find_map(|section| section.language.clone());
            let entry = matching.iter().find_map(|section| section.entry.clone());
            examples.push(Example { path, name, folder: folder.clone(), expectations, language, entry });
        }
    }
    for section in
        sections.iter().filter(|section| !examples.iter().any(|example| covers(&section.glob, &example.name)))
    {
        reader.warn(RULES_FILE, format!("`{}` matches no submission", section.glob.glob()));
    }
    examples.sort_by_key(|example| FOLDERS.iter().position(|(name, ..)| *name == example.folder).unwrap_or(usize::MAX));
    Ok(examples)
}

pub(super) fn references(
    reader: &mut Reader,
    config: &Config,
    metadata: &Metadata,
    examples: &[Example],
) -> Vec<Example> {
    let mut references: Vec<Example> =
        examples.iter().filter(|example| example.folder == "accepted").cloned().collect();
    // Compiled solutions are usually the quickest.
    let is_compiled = |example: &Example| [".c", ".cc", ".cpp", ".rs"].iter().any(|end| example.name.ends_with(end));
    // Polygon names its main solution, which is the first.
    if metadata.format != Format::Polygon {
        references.sort_by_key(|example| !is_compiled(example));
    }
    let Some(path) = &config.reference else { return references };
    if !reader.has(path) {
        reader.fatal(
            config::FILE,
            format!("the reference `{}` does not exist; give its path from the problem's folder", path.display()),
        );
        return references;
    }
    let named = references.iter().position(|example| reader.root.join(&example.path) == reader.root.join(path));
    let named = named.map(|at| references.remove(at)).unwrap_or_else(|| Example {
        path: path.clone(),
        name: path.to_string_lossy().into_owned(),
        folder: "accepted".into(),
        expectations: vec![Expectation { overall: true, ..Expectation::new(&[AC], ANY) }],
        language: None,
        entry: None,
    });
    references.insert(0, named);
    references
}
