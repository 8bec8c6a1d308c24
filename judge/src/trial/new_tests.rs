//! Writes new tests into a problem's folder, where they stay secret and break no group's bounds.

use super::{InputCheck, Trial};
use crate::{
    Data, Error, Format, Kind, Problem, Result, TestCase, files,
    problem::{Aggregate, Rule, is_public_name, polygon},
    text,
};
use std::{
    cmp::Reverse,
    collections::BTreeMap,
    fs,
    io::{self, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

/// Where new tests go.
pub struct Placement<'a> {
    problem: &'a Problem,
    folder: PathBuf,
    /// The last test there. New inputs must have its arguments, for the program and for the validators.
    pub like: Option<&'a TestCase>,
}

fn folder_of(case: &TestCase) -> &str {
    case.name.rsplit_once('/').map_or("", |(folder, _)| folder)
}

impl<'a> Trial<'a> {
    /// In the `group` that is named, or else beside the last secret test. Where groups have scores, it is the one that
    /// allows every input.
    pub fn place_for_new_tests(&self, group: Option<&str>) -> Result<Placement<'a>> {
        let problem = self.problem;
        if problem.kind == Kind::Function {
            return Ok(Placement::beside(problem, None));
        }
        let is_secret = |case: &&TestCase| match problem.format {
            Format::Plain => !is_public_name(&format!("{}/test", folder_of(case))) && !case.public,
            Format::Icpc(_) => case.name.starts_with("secret/"),
            Format::Polygon => !case.public,
        };
        let mut secret = problem.cases.iter().filter(is_secret);
        let last_of_each: BTreeMap<&str, &TestCase> = secret.clone().map(|case| (folder_of(case), case)).collect();
        let names = Vec::from_iter(last_of_each.keys().copied()).join(", ");
        let like = match group.map(|name| name.trim_start_matches("data/").trim_end_matches('/')) {
            Some(name) => {
                let mut spellings = ["", "secret/", "tests/"].into_iter();
                let found = spellings.find_map(|folder| last_of_each.get(&*format!("{folder}{name}")));
                Some(
                    *found
                        .ok_or_else(|| Error::Input(format!("--group: there is no `{name}`; choose from {names}")))?,
                )
            }
            None if problem.scoring && last_of_each.len() > 1 => match self.widest(last_of_each.into_values())?[..] {
                [only] => Some(only),
                _ => {
                    return Err(Error::Input(format!(
                        "the input validators do not tell which group allows every input, and a test in another would break that group's bounds; name it with --group: {names}"
                    )));
                }
            },
            None => secret.next_back(),
        };
        if problem.format == Format::Plain && like.is_some_and(TestCase::has_own_files) {
            return Err(Error::Input(
                "the tests of this problem have files of their own, so add new ones by hand".into(),
            ));
        }
        let group = like.map(folder_of);
        let adds_up = |rule: &Rule| match rule {
            Rule::Legacy(rule) => rule.aggregate() == Aggregate::Sum,
            Rule::Modern(_) => false,
            Rule::Points(rule) => !rule.is_all_or_nothing,
        };
        if problem.scoring && problem.groups.walk().iter().any(|it| Some(&*it.name) == group && adds_up(&it.rule)) {
            let group = group.unwrap_or_default();
            return Err(Error::Input(format!("each test of {group} has points of its own, so add new ones by hand")));
        }
        Ok(Placement::beside(problem, like))
    }

    /// Those of these cases under whose arguments the validators accept every stored input.
    fn widest(&self, cases: impl Iterator<Item = &'a TestCase>) -> Result<Vec<&'a TestCase>> {
        let validators = self.input_validators()?;
        let mut inputs: Vec<&Data> = self.problem.cases.iter().map(|case| &case.input).collect();
        inputs.sort_by_cached_key(|input| (Reverse(input.length()), input.digest().to_string()));
        inputs.dedup_by_key(|input| input.digest());
        let cases: Vec<&TestCase> = cases.collect();
        let allows_all = self.judge.for_each(&cases, |like| {
            for &input in &inputs {
                if !matches!(validators.check(&like.with_data(input.clone(), Data::default()))?, InputCheck::Valid) {
                    return Ok(false);
                }
            }
            Result::<_>::Ok(true)
        })?;
        Ok(cases.into_iter().zip(allows_all).filter(|(_, allows_all)| *allows_all).map(|(case, _)| case).collect())
    }
}

impl<'a> Placement<'a> {
    /// `like` is one that [`Trial::place_for_new_tests`] has chosen, perhaps in another copy of the problem.
    pub fn beside(problem: &'a Problem, like: Option<&'a TestCase>) -> Self {
        let folder = match (problem.format, like.map(folder_of)) {
            // The names of a plain folder's tests leave out `data/`.
            (Format::Plain, Some(group)) if problem.root.join("data").join(group).is_dir() => {
                Path::new("data").join(group)
            }
            (Format::Plain | Format::Polygon, group) => group.unwrap_or_default().into(),
            (Format::Icpc(_), group) => Path::new("data").join(group.unwrap_or("secret")),
        };
        Self { problem, folder, like }
    }

    /// Writes a case under `stem` and the first free number. Returns its input's path.
    pub fn add(&self, case: &TestCase, stem: &str, description: &str) -> Result<PathBuf> {
        if self.problem.kind == Kind::Function {
            return self.add_call(case, description);
        }
        if let Some(package) = &self.problem.metadata.polygon {
            let group = self.like.and_then(|like| package.test_named(&like.name)?.group.as_deref());
            let added = polygon::add_test(&self.problem.root, case, group, description, self.mode());
            return added.map_err(|cause| Error::Input(format!("cannot add a test to {}: {cause}", self.problem.name)));
        }
        let folder = self.problem.root.join(&self.folder);
        let arguments = case.quoted_arguments().unwrap_or_default() + "\n";
        let has_arguments = self.problem.format == Format::Plain && !case.args.is_empty();
        let write = || {
            fs::create_dir_all(&folder)?;
            let present = files::entries(&folder)?;
            let is_free = |name: &String| {
                !present.iter().any(|path| path.file_stem().is_some_and(|it| it.eq_ignore_ascii_case(name)))
            };
            let name = (1..).map(|number| format!("{stem}-{number:02}")).find(is_free).unwrap_or_default();
            // The input comes last, since only with it is there a test.
            let data = [("ans", case.answer.read(usize::MAX)?), ("in", case.input.read(usize::MAX)?)];
            let arguments = has_arguments.then(|| ("args", arguments.clone().into_bytes()));
            for (extension, content) in [self.note(case, description)].into_iter().chain(arguments).chain(data) {
                let target = folder.join(&name).with_extension(extension);
                let mut file = files::unfinished_file_with(&target, self.mode())?;
                file.write_all(&content)?;
                file.persist_noclobber(target)?;
            }
            io::Result::Ok(self.folder.join(name).with_extension("in"))
        };
        write().map_err(|cause| Error::Input(format!("cannot add a test to {}: {cause}", folder.display())))
    }

    /// At the end of the `calls` in `assize.toml`, whose comments and layout stay.
    fn add_call(&self, case: &TestCase, description: &str) -> Result<PathBuf> {
        let call = text::decode(&case.input.read(usize::MAX)?).trim().to_owned();
        let comment = description.lines().map(|line| format!("\n    # {}", text::safe_line(line))).collect::<String>();
        self.problem.edit_config(|document| {
            let calls = document["function"]["calls"].or_insert(toml_edit::value(toml_edit::Array::new()));
            let calls = calls.as_array_mut().ok_or("its `calls` is no list")?;
            let before = format!("{}{comment}\n    ", calls.trailing().as_str().unwrap_or_default().trim_end());
            calls.push_formatted(toml_edit::Value::from(call).decorated(before, ""));
            calls.set_trailing_comma(true);
            calls.set_trailing("\n");
            Ok(())
        })?;
        Ok("assize.toml".into())
    }

    /// The extension and the content of the file that describes a test.
    fn note(&self, case: &TestCase, description: &str) -> (&'static str, Vec<u8>) {
        if !self.problem.format.conventions().describes_tests_in_yaml {
            return ("desc", format!("{description}\n").into());
        }
        // JSON is YAML too.
        let mut yaml = format!("description: {}\n", serde_json::Value::from(description));
        for (key, args) in [("args", &case.args), ("output_validator_args", &case.output_validator_args)] {
            if !args.is_empty() {
                yaml += &format!("{key}: {}\n", serde_json::Value::from(args.clone()));
            }
        }
        ("yaml", yaml.into())
    }

    /// A new test is no more open than its neighbour.
    fn mode(&self) -> u32 {
        let Some(like) = self.like else { return 0o666 };
        let neighbour = like.input.path().and_then(|path| path.metadata().ok());
        neighbour.map_or(files::PRIVATE_FILE, |file| file.permissions().mode() & 0o666)
    }
}
