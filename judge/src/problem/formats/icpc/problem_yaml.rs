//! `problem.yaml`, in every version.

use super::Version;
use crate::problem::{
    formats::{
        Format,
        metadata::{MEBIBYTES, Metadata, PROBLEM_YAML, SECONDS, Stated},
    },
    reader::{Reader, Severity},
    yaml::{self, Table},
};
use serde_json::Value;
use std::path::Path;

const LICENSES: &[&str] = &["unknown", "public domain", "cc0", "cc by", "cc by-sa", "educational", "permission"];

impl Metadata {
    pub(in crate::problem::formats) fn from_problem_yaml(reader: &mut Reader) -> (Self, Stated) {
        let mut table = Table::parse(Path::new(PROBLEM_YAML), reader.text(PROBLEM_YAML).as_deref());
        let versions = [
            ("legacy", Version::Legacy),
            ("legacy-icpc", Version::Legacy),
            ("2023-07-draft", Version::Draft),
            ("2023-07", Version::Draft),
            ("2025-09", Version::Current),
        ];
        let version = table.choice("problem_format_version", &versions).unwrap_or(Version::Legacy);
        let mut metadata = Self::new(Format::Icpc(version));
        for key in ["name", "uuid"].into_iter().filter(|_| version != Version::Legacy) {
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
        let unused: &[&str] = if version == Version::Legacy {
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
        (metadata, stated)
    }

    /// Returns whether the problem is multi-pass.
    fn read_type(&mut self, table: &mut Table) -> bool {
        let kinds = table.words("type").unwrap_or_default();
        let is = |kind: &str| kinds.iter().any(|stated| stated == kind);
        let known = ["pass-fail", "scoring", "interactive", "multi-pass", "submit-answer"];
        for kind in kinds.iter().filter(|kind| !known.contains(&kind.as_str())) {
            let known = known.join(", ");
            table.note(Severity::Fatal, format!("problems of type `{kind}` are not supported; the types are {known}"));
        }
        if is("pass-fail") && is("scoring") {
            table.note(Severity::Fatal, "`type` cannot be both pass-fail and scoring".into());
        }
        if is("submit-answer") && (is("interactive") || is("multi-pass")) {
            table.note(Severity::Fatal, "`type` cannot be submit-answer and also interactive or multi-pass".into());
        }
        self.takes_answers = is("submit-answer");
        self.scoring = is("scoring");
        self.interactive = is("interactive");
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
        if self.format == Format::Icpc(Version::Legacy) {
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
        let steps = limits
            .seconds
            .filter(|_| self.format == Format::Icpc(Version::Current))
            .map(|seconds| seconds / limits.resolution);
        if steps.is_some_and(|steps| (steps - steps.round()).abs() > 1e-6) {
            let step = limits.resolution;
            table.note(
                Severity::Warning,
                format!("`limits.time_limit` should be a multiple of `limits.time_resolution`, which is {step}"),
            );
        }
        limits.memory_mib = 2048;
        let stated = Stated {
            file: PROBLEM_YAML,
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
}
