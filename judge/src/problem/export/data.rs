//! An exported package's cases, in folders that each say how they are graded.

use super::{Export, Package, package::proper_name};
use crate::{Format, Kind, Result, case::ValidatorArgs};
use serde_json::{Map, Value};

/// A folder under `data/`.
#[derive(Default)]
pub(super) struct Folder {
    /// Such as `secret/1-small`. It is empty for `data/` itself.
    pub path: String,
    /// Places among the export's cases.
    pub cases: Vec<usize>,
    /// For its `testdata.yaml`.
    pub settings: Map<String, Value>,
}

/// Other judges go by the order of names, and this keeps ours.
pub(super) fn numbered(place: usize, count: usize, name: &str) -> String {
    let name = name.strip_prefix("secret/").or(name.strip_prefix("sample/")).unwrap_or(name);
    format!("{:0width$}-{}", place + 1, proper_name(&name.replace('/', "-")), width = count.to_string().len())
}

impl Export<'_> {
    /// Such a test is for the interactor, and looks nothing like the sample. That does not say who speaks when.
    pub(super) fn has_samples_only_in_statement(&self) -> bool {
        self.problem.format == Format::Polygon && self.problem.kind == Kind::Interactive
    }

    /// The places of the cases that the statement shows.
    pub(super) fn samples(&self) -> Vec<usize> {
        if self.has_samples_only_in_statement() {
            return Vec::new();
        }
        let is_sample = |place: &usize| {
            let (case, _) = self.cases[*place];
            let is_shown = self.problem.samples.iter().any(|sample| sample.name == case.name);
            case.public && (is_shown || case.name.starts_with("sample/"))
        };
        (0..self.problem.cases.len()).filter(is_sample).collect()
    }

    fn pass_fail_folders(&self) -> Vec<Folder> {
        let samples = self.samples();
        let mut secret: Vec<usize> = (0..self.cases.len()).filter(|place| !samples.contains(place)).collect();
        // A package needs a secret case.
        if secret.is_empty() {
            secret.clone_from(&samples);
        }
        let folder = |(path, cases): (&str, _)| Folder { path: path.into(), cases, ..Folder::default() };
        [("sample", samples), ("secret", secret)].map(folder).into()
    }

    pub(super) fn add_data(&self, package: &mut Package) -> Result<()> {
        let folders =
            if self.problem.gives_scores() { self.scored_folders(package)? } else { self.pass_fail_folders() };
        for Folder { path, cases, mut settings } in folders {
            let within = |name: &str| format!("data/{path}/{name}").replace("//", "/");
            for (at, &place) in cases.iter().enumerate() {
                let (case, _) = self.cases[place];
                self.add_case(package, place, &within(&numbered(at, cases.len(), &case.name)), path == "sample");
            }
            settings.extend(self.input_validator_flags(&cases).map(|flags| ("input_validator_flags".into(), flags)));
            if !settings.is_empty() {
                package.add_yaml(within("testdata.yaml"), &settings)?;
            }
        }
        // A dialogue in the statement often has no case of its own.
        for (at, sample) in self.problem.samples.iter().enumerate() {
            if let (Some(dialogue), None) = (&sample.interaction, &sample.case) {
                package.add(format!("data/sample/dialogue-{}.interaction", at + 1), dialogue.clone());
            }
        }
        Ok(())
    }

    fn add_case(&self, package: &mut Package, place: usize, stem: &str, is_sample: bool) {
        let (case, _) = self.cases[place];
        package.add(format!("{stem}.in"), case.input.clone());
        package.add(format!("{stem}.ans"), case.answer.clone());
        case.hint.iter().for_each(|hint| package.add_text(format!("{stem}.hint"), format!("{hint}\n")));
        let shown = self.problem.samples.iter().find(|it| is_sample && it.case.is_some() && it.name == case.name);
        if let Some(dialogue) = shown.and_then(|sample| sample.interaction.clone()) {
            package.add(format!("{stem}.interaction"), dialogue);
        }
    }

    /// The format has one list for a whole folder.
    fn input_validator_flags(&self, places: &[usize]) -> Option<Value> {
        let mut each = places.iter().map(|&place| match &self.cases[place].0.input_validator_args {
            ValidatorArgs::Shared(args) => Some(args),
            ValidatorArgs::ByName(_) => None,
        });
        let first = each.next()??;
        (!first.is_empty() && each.all(|args| args == Some(first))).then(|| first.join(" ").into())
    }
}
