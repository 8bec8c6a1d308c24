//! Where a problem's parts lie, in any format, so that a report can name the file to mend.

use super::{CheckerKind, Item, Problem, config, polygon};
use crate::{Data, TestCase, ValidationCase};
use std::path::{Path, PathBuf};

impl Problem {
    /// Its checkers, or its interactor.
    pub fn output_validators(&self) -> &[PathBuf] {
        if let CheckerKind::Programs(paths) = &self.checker { paths } else { &[] }
    }

    /// Relative to the problem. Where that is a link, it is the link.
    pub fn input_file(&self, case: &TestCase) -> PathBuf {
        self.file_of(case, &case.input, ".in")
    }

    pub fn answer_file(&self, case: &TestCase) -> PathBuf {
        self.file_of(case, &case.answer, ".ans")
    }

    /// The output with which a case tests the output validator.
    pub fn output_file(&self, ValidationCase { case, output, .. }: &ValidationCase) -> PathBuf {
        if let Some(description) = &self.metadata.polygon {
            let listed = description.checker_tests.iter().find(|test| test.input == Path::new(&case.name));
            return listed.and_then(|test| test.outputs.clone()).unwrap_or_default().0;
        }
        let is_answer = output.as_ref().is_some_and(|(data, valid)| *valid && data.digest() == case.answer.digest());
        format!("data/{}.{}", case.name, if is_answer { "ans" } else { "out" }).into()
    }

    /// The folder that the ICPC's format has for some programs, or the file in which Polygon lists them.
    pub fn place_for(&self, usual_folder: &'static str) -> &'static str {
        if self.metadata.polygon.is_some() { polygon::FILE } else { usual_folder }
    }

    fn file_of(&self, case: &TestCase, data: &Data, usual_ending: &str) -> PathBuf {
        if self.function.is_some() {
            return config::FILE.into();
        }
        if let Some(description) = &self.metadata.polygon {
            let listed =
                description.test_named(&case.name).map(|it| if usual_ending == ".in" { &it.input } else { &it.answer });
            // A test of its validator or its checker is named after its file.
            return listed.cloned().unwrap_or_else(|| case.name.clone().into());
        }
        let usual = PathBuf::from(format!("{}{}{usual_ending}", self.format.conventions().tests_folder, case.name));
        let read_from = data.path().and_then(|path| path.strip_prefix(&self.root).ok());
        read_from.filter(|_| !self.root.join(&usual).exists()).map_or(usual, Path::to_owned)
    }

    /// For each stored case, the name of the part of the score that it counts for. It is empty where there is only one.
    pub fn scored_parts(&self) -> Vec<&str> {
        let mut parts = vec![""; self.cases.len()];
        if self.points.has_weights() {
            for (part, case) in parts.iter_mut().zip(&self.cases) {
                *part = case.name.rsplit_once('/').map_or("", |(folder, _)| folder);
            }
        }
        for group in self.groups.walk().into_iter().filter(|_| self.scoring) {
            for item in &group.items {
                if let Item::Case(index) = item {
                    parts[*index] = &group.name;
                }
            }
        }
        parts
    }
}
