//! `problem.yaml`, in every version, and the files that real contests keep a time limit in.

use super::{
    Format, LegacyRule,
    config::{self, Config},
    reader::{Reader, Severity},
    yaml::{self, Table},
};
use regex::bytes::{Captures, Regex};
use serde::Serialize;
use serde_json::Value;
use std::{collections::BTreeMap, path::Path, sync::LazyLock};

const FILE: &str = "problem.yaml";
const SECONDS: (f64, f64) = (0.001, 3600.0);
const MEBIBYTES: (f64, f64) = (1.0, 1_048_576.0);
/// What constants may add to one file.
const MAX_FILLED_BYTES: usize = 16 << 20;
const LICENSES: &[&str] = &["unknown", "public domain", "cc0", "cc by", "cc by-sa", "educational", "permission"];

#[derive(Clone, Debug, Serialize)]
pub struct Limits {
    /// `None` where it is to be inferred from the example submissions.
    pub seconds: Option<f64>,
    pub memory_mib: u64,
    pub output_mib: u64,
    /// The time limit must be at least this many times the slowest run that has to pass.
    pub pass_margin: f64,
    /// A run that has to time out must take at least this many time limits.
    pub timeout_margin: f64,
    pub(crate) resolution: f64,
    pub(crate) code_kib: Option<u64>,
    pub(crate) compile_seconds: f64,
    pub(crate) compile_memory_mib: u64,
    pub(crate) validation_seconds: f64,
    pub(crate) validation_memory_mib: u64,
    pub(crate) validation_output_mib: u64,
    pub(crate) passes: u32,
}

impl Limits {
    pub(crate) const SCRATCH_MIB: u64 = 64;

    /// Whether a case may run the submission more than once.
    pub fn is_multi_pass(&self) -> bool {
        self.passes > 1
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            seconds: Some(2.0),
            memory_mib: 256,
            output_mib: 8,
            pass_margin: 2.0,
            timeout_margin: 1.5,
            resolution: 1.0,
            code_kib: None,
            compile_seconds: 30.0,
            compile_memory_mib: 2048,
            validation_seconds: 60.0,
            validation_memory_mib: 2048,
            validation_output_mib: 8,
            passes: 1,
        }
    }
}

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
    constants: BTreeMap<String, String>,
}

/// The limits that `problem.yaml` states, of those that other files can state too.
#[derive(Default)]
struct Stated {
    seconds: Option<f64>,
    memory_mib: Option<f64>,
    output_mib: Option<f64>,
}

impl Metadata {
    pub(super) fn read(reader: &mut Reader, config: &Config) -> Self {
        let mut metadata = Self {
            format: Format::Plain,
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
        };
        if !reader.has(FILE) {
            metadata.settle_limits(reader, config, Stated::default());
            return metadata;
        }
        let mut table = Table::parse(Path::new(FILE), reader.text(FILE).as_deref());
        let (legacy, draft) = (Format::Legacy, Format::Draft);
        let versions = [
            ("legacy", legacy),
            ("legacy-icpc", legacy),
            ("2023-07-draft", draft),
            ("2023-07", draft),
            ("2025-09", Format::Current),
        ];
        metadata.format = table.choice("problem_format_version", &versions).unwrap_or(legacy);
        for key in ["name", "uuid"].into_iter().filter(|_| metadata.format != legacy) {
            if !table.has(key) {
                table.note(Severity::Error, format!("`{key}` is required"));
            }
        }
        let in_any_language = |name: &Value| {
            yaml::scalar(name.get("en").or(name.as_object().and_then(|all| all.values().next())).unwrap_or(name))
        };
        metadata.title = table.take("name", "text, or a map from language to text", in_any_language);
        if let Some(license) =
            table.text("license").filter(|license| !LICENSES.contains(&license.to_lowercase().as_str()))
        {
            table.note(Severity::Error, format!("the license `{license}` is not one of: {}", LICENSES.join(", ")));
        }
        metadata.languages = table.words("languages").filter(|languages| languages != &["all"]);
        let multi_pass = metadata.read_type(&mut table);
        let stated = metadata.read_limits(reader, table.table("limits"), multi_pass);
        let unused: &[&str] = if metadata.format == legacy {
            metadata.read_legacy(reader, &mut table);
            &["uuid", "author", "source", "source_url", "rights_owner", "keywords"]
        } else {
            // Every submission may write in its working folder.
            table.flag("allow_file_writing");
            metadata.read_constants(reader, table.table("constants"));
            if table.has("validation") || table.has("validator_flags") {
                // Ignoring either would judge the problem with the wrong validator.
                table
                    .note(Severity::Error, "this version sets validation by `type` and `output_validator_args`".into());
                metadata.read_legacy(reader, &mut table);
            }
            &["uuid", "version", "credits", "source", "rights_owner", "embargo_until", "keywords"]
        };
        table.finish(reader, unused);
        metadata.settle_limits(reader, config, stated);
        metadata
    }

    /// Each of the three main limits may be stated in any file, but not differently in two.
    fn settle_limits(&mut self, reader: &mut Reader, config: &Config, stated: Stated) {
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
        let in_yaml = |value: Option<f64>| Vec::from_iter(value.map(|value| (FILE, value)));
        let limits = &mut self.limits;
        let seconds = in_yaml(stated.seconds).into_iter().chain(beside).collect();
        limits.seconds = settle("seconds", own.and_then(|own| own.seconds), seconds, SECONDS).or(limits.seconds);
        for (key, own, stated, limit) in [
            ("memory_mib", own.and_then(|own| own.memory_mib), stated.memory_mib, &mut limits.memory_mib),
            ("output_mib", own.and_then(|own| own.output_mib), stated.output_mib, &mut limits.output_mib),
        ] {
            let settled = settle(key, own.map(|mib| mib as f64), in_yaml(stated), MEBIBYTES);
            *limit = settled.map_or(*limit, |mib| mib as u64);
        }
    }

    /// Returns whether the problem is multi-pass.
    fn read_type(&mut self, table: &mut Table) -> bool {
        let kinds = table.words("type").unwrap_or_default();
        let is = |kind: &str| kinds.iter().any(|stated| stated == kind);
        let known = ["pass-fail", "scoring", "interactive", "multi-pass"];
        for kind in kinds.iter().filter(|kind| !known.contains(&kind.as_str())) {
            let known = known.join(", ");
            table.note(Severity::Fatal, format!("problems of type `{kind}` are not supported; the types are {known}"));
        }
        if is("pass-fail") && is("scoring") {
            table.note(Severity::Fatal, "`type` cannot be both pass-fail and scoring".into());
        }
        (self.scoring, self.interactive) = (is("scoring"), is("interactive"));
        is("multi-pass")
    }

    fn read_legacy(&mut self, reader: &mut Reader, table: &mut Table) {
        for word in table.words("validation").unwrap_or_default() {
            match word.as_str() {
                "default" => {}
                "custom" => self.custom_validation = true,
                "interactive" => self.interactive = true,
                "score" => self.validator_scores = true,
                other => table.note(Severity::Fatal, format!("`validation: {other}` is not supported")),
            }
        }
        self.validator_flags = table.words("validator_flags").unwrap_or_default();
        for key in ["grading", "scoring"] {
            let mut grading = table.table(key);
            self.minimise |= grading.choice("objective", &[("min", true), ("max", false)]).unwrap_or(false);
            self.grading = self.grading.updated(&mut grading);
            grading.finish(reader, &["show_test_data_groups"]);
        }
    }

    fn read_limits(&mut self, reader: &mut Reader, mut table: Table, multi_pass: bool) -> Stated {
        let limits = &mut self.limits;
        let seconds = |table: &mut Table, key| table.number(key, SECONDS.0, SECONDS.1);
        let size = |table: &mut Table, key| table.number(key, MEBIBYTES.0, MEBIBYTES.1).map(|size| size as u64);
        let margin = |table: &mut Table, key| table.number(key, 1.0, 1000.0);
        if self.format == Format::Legacy {
            if table.has("time_limit") {
                table.note(Severity::Error, "`limits.time_limit` needs `problem_format_version: 2025-09`".into());
            }
            limits.pass_margin = margin(&mut table, "time_multiplier").unwrap_or(5.0);
            limits.timeout_margin = margin(&mut table, "time_safety_margin").unwrap_or(2.0);
        } else {
            for (key, limit) in
                [("time_multiplier", &mut limits.pass_margin), ("time_safety_margin", &mut limits.timeout_margin)]
            {
                if let Some(value) = margin(&mut table, key) {
                    *limit = value;
                    table.note(Severity::Error, format!("this version has `time_multipliers` for `limits.{key}`"));
                }
            }
            let mut margins = table.table("time_multipliers");
            limits.pass_margin = margin(&mut margins, "ac_to_time_limit").unwrap_or(limits.pass_margin);
            limits.timeout_margin = margin(&mut margins, "time_limit_to_tle").unwrap_or(limits.timeout_margin);
            margins.finish(reader, &[]);
            limits.resolution = seconds(&mut table, "time_resolution").unwrap_or(limits.resolution);
            let passes = table.number("validation_passes", 1.0, 1000.0).unwrap_or(2.0) as u32;
            limits.passes = if multi_pass { passes } else { 1 };
        }
        limits.seconds = seconds(&mut table, "time_limit");
        let steps =
            limits.seconds.filter(|_| self.format == Format::Current).map(|seconds| seconds / limits.resolution);
        if steps.is_some_and(|steps| (steps - steps.round()).abs() > 1e-6) {
            let step = limits.resolution;
            table.note(
                Severity::Warning,
                format!("`limits.time_limit` should be a multiple of `limits.time_resolution`, which is {step}"),
            );
        }
        limits.memory_mib = 2048;
        let stated = Stated {
            seconds: limits.seconds,
            memory_mib: table.number("memory", MEBIBYTES.0, MEBIBYTES.1),
            output_mib: table.number("output", MEBIBYTES.0, MEBIBYTES.1),
        };
        limits.code_kib = size(&mut table, "code");
        limits.compile_seconds = seconds(&mut table, "compilation_time").unwrap_or(60.0);
        limits.compile_memory_mib = size(&mut table, "compilation_memory").unwrap_or(limits.compile_memory_mib);
        limits.validation_seconds = seconds(&mut table, "validation_time").unwrap_or(limits.validation_seconds);
        limits.validation_memory_mib = size(&mut table, "validation_memory").unwrap_or(limits.validation_memory_mib);
        limits.validation_output_mib = size(&mut table, "validation_output").unwrap_or(limits.validation_output_mib);
        table.finish(reader, &[]);
        stated
    }

    fn read_constants(&mut self, reader: &mut Reader, mut table: Table) {
        let variants = |value: &Value| match value {
            Value::Object(variants) if variants.contains_key("value") => {
                variants.iter().map(|(variant, value)| Some((variant.clone(), yaml::scalar(value)?))).collect()
            }
            other => Some(vec![("value".to_owned(), yaml::scalar(other)?)]),
        };
        for name in table.keys() {
            for (variant, value) in
                table.take(&name, "a number, text, or a map with `value`", variants).unwrap_or_default()
            {
                if variant == "value" {
                    self.constants.insert(name.clone(), value.clone());
                }
                self.constants.insert(format!("{name}.{variant}"), value);
            }
        }
        table.finish(reader, &[]);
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
