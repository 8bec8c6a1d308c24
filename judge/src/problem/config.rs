//! `assize.toml`.

use super::{
    points::CasesTable,
    reader::Reader,
    rules::SourceRules,
    sql::{self, SqlTable},
};
use crate::{call::FunctionTable, program::MAX_PROCESSES, suite::SuiteTable};
use serde::{Deserialize, de::IgnoredAny};
use std::{collections::BTreeMap, path::PathBuf};

pub(super) const FILE: &str = "assize.toml";
/// Those that are easily written at the end of the file, where they fall into a table.
const TOP_KEYS: &[&str] = &[
    "all_or_nothing",
    "compare",
    "drawn_share",
    "extract",
    "ignore_case",
    "ignore_exit_status",
    "languages",
    "libraries",
    "prompts",
    "provide",
    "reference",
    "tolerance",
];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Config {
    pub reference: Option<PathBuf>,
    pub compare: Option<Compare>,
    pub precompute: bool,
    pub exhaustive: bool,
    pub may_fork: Option<bool>,
    pub limits: Option<ConfigLimits>,
    pub input: Option<ConfigInput>,
    pub groups: Vec<Subtask>,
    pub flags: BTreeMap<String, Vec<String>>,
    pub mpi: Option<Mpi>,
    pub tolerance: Option<f64>,
    pub ignore_case: bool,
    pub prompts: bool,
    pub ignore_exit_status: bool,
    pub extract: Option<String>,
    pub function: Option<FunctionTable>,
    pub suite: Option<SuiteTable>,
    pub sql: Option<SqlTable>,
    pub provide: Vec<PathBuf>,
    submit_as: Option<String>,
    pub libraries: Vec<String>,
    pub languages: Option<Vec<String>>,
    pub cases: Vec<CasesTable>,
    pub all_or_nothing: bool,
    pub drawn_share: Option<f64>,
    pub rules: SourceRules,
    #[serde(skip)]
    pub text: Option<String>,
}

/// The next layer reads the rest of it.
#[derive(Deserialize)]
pub(super) struct ConfigInput {
    pub format: Option<IgnoredAny>,
    pub generator: Option<PathBuf>,
}

/// One of the `[[groups]]`. The next layer reads its bounds.
#[derive(Clone, Debug, Deserialize)]
pub struct Subtask {
    pub name: String,
    pub points: f64,
}

impl Subtask {
    pub const MOST: usize = 64;
    const MOST_POINTS: f64 = 1e9;
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Compare {
    Lines,
    Exact,
    Tokens,
    Numbers,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ConfigLimits {
    pub seconds: Option<f64>,
    pub memory_mib: Option<u64>,
    pub output_mib: Option<u64>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Mpi {
    pub processes: u32,
}

/// What usually mends a line that is refused.
fn hint_for(line: &str, text: &str) -> &'static str {
    let key = line.split('=').next().unwrap_or_default().trim();
    let sounds_like_a_limit = ["time", "seconds", "memory"].iter().any(|word| key.starts_with(word));
    match text.parse::<toml::Table>() {
        Err(_) if key.starts_with("values") => "; a bound that uses a name needs quotes, as in [1, \"n\"]",
        Err(_) if line.contains('\\') && line.contains('"') => "; put a text with backslashes in 'single quotes'",
        Ok(_) if ["[cases]", "[groups]"].contains(&line.trim()) => "; write it in double brackets, once for each entry",
        Ok(top) if sounds_like_a_limit && top.contains_key(key) => {
            "; limits go under [limits], as `seconds` and `memory_mib`"
        }
        Ok(top) if TOP_KEYS.contains(&key) && !top.contains_key(key) => "; this key goes above the first [table]",
        _ => "",
    }
}

impl Config {
    pub fn read(reader: &mut Reader) -> Self {
        let Some(text) = reader.text(FILE).map(|text| text.replace("\r\n", "\n")) else { return Self::default() };
        let mut config: Self = match toml::from_str(&text) {
            Ok(config) => config,
            Err(cause) => {
                let line = cause.span().map_or(1, |span| 1 + text[..span.start].matches('\n').count());
                let written = text.lines().nth(line - 1).unwrap_or_default().trim_start();
                let hint = hint_for(written, &text);
                reader.fatal(FILE, format!("line {line}: {}{hint}", cause.message()));
                return Self::default();
            }
        };
        if config.mpi.is_some_and(|mpi| !(1..=MAX_PROCESSES).contains(&mpi.processes)) {
            reader.fatal(FILE, format!("`processes` under `[mpi]` must be from 1 to {MAX_PROCESSES}"));
        }
        for (key, is_set) in [("precompute", config.precompute), ("exhaustive", config.exhaustive)] {
            if is_set && config.input.is_none() {
                reader.fatal(FILE, format!("`{key}` needs an `[input]` table that describes the queries"));
            }
        }
        if let Some(why) = config.fault_in_groups() {
            reader.fatal(FILE, why);
        }
        if let Some(why) = config.rules.fault() {
            let line = text.lines().position(|line| line.contains("forbid_calls")).unwrap_or_default() + 1;
            reader.fatal(FILE, format!("line {line}: {why}"));
        }
        let is_module = |name: &&String| {
            name.split('.').all(|part| !part.is_empty() && part.chars().all(|it| it.is_alphanumeric() || it == '_'))
        };
        if let Some(name) = config.libraries.iter().find(|name| !is_module(name)) {
            reader.fatal(
                FILE,
                format!("`libraries` takes the names that Python imports, such as \"sklearn\", and `{name}` is none"),
            );
        }
        if config.sql.is_some() {
            config.languages.get_or_insert_with(|| vec![sql::LANGUAGE.into()]);
            // Among a student's files, this tells the query from whatever lies beside it.
            config.submit_as.get_or_insert_with(|| "query.sql".into());
        }
        Self { text: Some(text), ..config }
    }

    pub fn submit_as(&self) -> Option<String> {
        self.suite.as_ref().and_then(|suite| suite.submit_as.clone()).or(self.submit_as.clone())
    }

    /// Where a key or a table is first named.
    pub fn line_of(&self, key: &str) -> usize {
        let names_it = |line: &str| line.trim_start().trim_start_matches('[').starts_with(key);
        self.text.iter().flat_map(|text| text.lines()).position(names_it).map_or(1, |index| index + 1)
    }

    /// Whether `[input]` says what a valid input is, and does not only name a generator.
    pub fn has_format(&self) -> bool {
        self.input.as_ref().is_some_and(|input| input.format.is_some())
    }

    fn fault_in_groups(&self) -> Option<String> {
        if self.groups.len() > Subtask::MOST {
            return Some(format!("there may be at most {} [[groups]]", Subtask::MOST));
        }
        for (index, Subtask { name, points }) in self.groups.iter().enumerate() {
            let why = if !self.has_format() {
                "needs an `[input]` table with a `format`, whose bounds it narrows"
            } else if name.trim().is_empty() || name.contains(|letter: char| letter == '/' || letter.is_control()) {
                "needs a name of one line, without a slash"
            } else if self.groups[..index].iter().any(|earlier| earlier.name == *name) {
                "is there twice; give each group a name of its own"
            } else if !(0.0..=Subtask::MOST_POINTS).contains(points) {
                "must have from 0 to a billion `points`"
            } else {
                continue;
            };
            return Some(format!("the group `{name}` {why}"));
        }
        None
    }
}
