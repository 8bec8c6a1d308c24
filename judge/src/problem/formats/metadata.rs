//! What a problem says of itself, in whichever format, and the files that real contests keep a time limit in.

use super::{Format, polygon::Description};
use crate::{
    Limits,
    problem::{
        config::{self, Config},
        groups::LegacyRule,
        reader::Reader,
    },
};
use regex::bytes::{Captures, Regex};
use serde::Serialize;
use std::{collections::BTreeMap, sync::LazyLock};

pub(super) const PROBLEM_YAML: &str = "problem.yaml";
pub(super) const SECONDS: (f64, f64) = (0.001, 3600.0);
pub(super) const MEBIBYTES: (f64, f64) = (1.0, 1_048_576.0);
/// What constants may add to one file.
const MAX_FILLED_BYTES: usize = 16 << 20;

#[derive(Debug, Serialize)]
pub(crate) struct Metadata {
    pub format: Format,
    pub title: Option<String>,
    pub limits: Limits,
    pub interactive: bool,
    pub scoring: bool,
    /// Legacy only: whether `validation` is custom, whether it gives scores, and its flags.
    pub custom_validation: bool,
    pub validator_scores: bool,
    pub validator_flags: Vec<String>,
    pub minimise: bool,
    /// What `testdata.yaml` starts from. The groups carry it into the digest.
    #[serde(skip)]
    pub grading: LegacyRule,
    pub languages: Option<Vec<String>>,
    pub(super) constants: BTreeMap<String, String>,
    /// A submission is its answers, and no program. What is not set stays out of the digest, which is stored.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub takes_answers: bool,
    #[serde(skip_serializing_if = "NamedStreams::are_standard")]
    pub streams: NamedStreams,
    /// The cases, the groups and the programs carry it into the digest.
    #[serde(skip)]
    pub polygon: Option<Description>,
}

/// The files in its working folder that a submission reads and writes in place of its standard streams.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct NamedStreams {
    pub input: Option<String>,
    pub output: Option<String>,
}

impl NamedStreams {
    pub fn are_standard(&self) -> bool {
        self.input.is_none() && self.output.is_none()
    }
}

/// The limits that a package states, of those that other files can state too.
#[derive(Default)]
pub(super) struct Stated {
    pub file: &'static str,
    pub seconds: Option<f64>,
    pub memory_mib: Option<f64>,
    pub output_mib: Option<f64>,
}

impl Metadata {
    /// With nothing stated.
    pub(in crate::problem) fn new(format: Format) -> Self {
        Self {
            format,
            title: None,
            limits: Limits::default(),
            interactive: false,
            scoring: false,
            custom_validation: false,
            validator_scores: false,
            validator_flags: Vec::new(),
            minimise: false,
            grading: LegacyRule::default(),
            languages: None,
            constants: BTreeMap::new(),
            takes_answers: false,
            streams: NamedStreams::default(),
            polygon: None,
        }
    }

    /// Each of the three main limits may be stated in any file, but not differently in two.
    pub(super) fn settle_limits(&mut self, reader: &mut Reader, config: &Config, stated: Stated) {
        let own = config.limits.as_ref();
        let beside = time_limits_beside(reader);
        let mut settle = |key: &str, own: Option<f64>, mut others: Vec<(&str, f64)>, (least, most): (f64, f64)| {
            match own {
                Some(value) if (least..=most).contains(&value) => others.push((config::FILE, value)),
                Some(_) => reader.fatal(config::FILE, format!("`limits.{key}` must be from {least} to {most}")),
                None => {}
            }
            let &(first_file, first) = others.first()?;
            if let Some((file, other)) = others.iter().find(|(_, other)| *other != first) {
                reader.unsound(
                    file,
                    format!("it states {other} as the limit in {key}, and {first_file} states {first}; keep one"),
                );
            }
            Some(first)
        };
        let in_package = |value: Option<f64>| Vec::from_iter(value.map(|value| (stated.file, value)));
        let limits = &mut self.limits;
        let seconds = in_package(stated.seconds).into_iter().chain(beside).collect();
        limits.seconds = settle("seconds", own.and_then(|own| own.seconds), seconds, SECONDS).or(limits.seconds);
        for (key, own, stated, limit) in [
            ("memory_mib", own.and_then(|own| own.memory_mib), stated.memory_mib, &mut limits.memory_mib),
            ("output_mib", own.and_then(|own| own.output_mib), stated.output_mib, &mut limits.output_mib),
        ] {
            let settled = settle(key, own.map(|mib| mib as f64), in_package(stated), MEBIBYTES);
            *limit = settled.map_or(*limit, |mib| mib as u64);
        }
    }

    /// Replaces each `{{name}}` that names a constant. Other braces are the program's own.
    pub fn fill_constants(&self, content: &mut Vec<u8>) {
        static TOKEN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?-u)\{\{([\w.]+)\}\}").expect("a valid pattern"));
        if !self.constants.is_empty() {
            let mut added = 0;
            let value = |found: &Captures| {
                let value = self.constants.get(&*String::from_utf8_lossy(&found[1]));
                added += value.map_or(0, String::len);
                value.filter(|_| added <= MAX_FILLED_BYTES).map_or(found[0].to_vec(), |value| value.clone().into())
            };
            *content = TOKEN.replace_all(content, value).into_owned();
        }
    }
}

/// Each with the file that states it.
fn time_limits_beside(reader: &mut Reader) -> Vec<(&'static str, f64)> {
    let in_ini = |ini: String| {
        let setting = ini.lines().filter_map(|line| line.split_once('=')).find(|(key, _)| key.trim() == "timelimit");
        setting.map(|(_, value)| value.to_owned())
    };
    let texts = [
        (".timelimit", reader.text(".timelimit")),
        ("domjudge-problem.ini", reader.text("domjudge-problem.ini").and_then(in_ini)),
    ];
    let mut limits = Vec::new();
    for (file, text) in texts {
        let Some(stated) = text.as_deref().map(str::trim) else { continue };
        match stated.trim_matches(['\'', '"']).parse() {
            Ok(seconds) if (SECONDS.0..=SECONDS.1).contains(&seconds) => limits.push((file, seconds)),
            _ => reader.fatal(file, format!("the time limit must be a number of seconds, such as 2.5, not `{stated}`")),
        }
    }
    limits
}
