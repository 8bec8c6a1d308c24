//! Makes the tests that a standard package of Polygon's only describes. They are kept in the cache, and the package
//! stays as it is.

use super::{Checked, Fault, built};
use crate::{
    Data, Digest, Error, Judge, Kind, Problem, Result, TestCase, Trial,
    cache::Shelf,
    problem::{
        Sample,
        generating::{Generators, answer_for},
        polygon::{self, Description},
    },
};
use std::{fs, path::Path};

/// Of the tests that are not in use.
const MAX_KEPT_BYTES: u64 = 8 << 30;

impl Problem {
    pub(super) fn make_tests(&mut self, judge: &Judge) -> Checked {
        let Some(description) = self.metadata.polygon.as_ref().filter(|_| !self.unmade.is_empty()) else {
            return Ok(Ok(()));
        };
        let shelf = Shelf::new(judge.cache(), "generated", MAX_KEPT_BYTES);
        let name = Digest::of(&(self.digest, &self.unmade)).to_string();
        let made = match shelf.open_or_fill(&name, |draft| self.fill(judge, description, draft)) {
            Err(Error::Problem(why)) => return Ok(Err(Fault(polygon::FILE.into(), why))),
            made => made?,
        };
        for index in std::mem::take(&mut self.unmade) {
            self.cases[index] = self.made_case(made.path(), index)?;
        }
        self.cached.push(made);
        let is_unshown = |case: &&TestCase| case.public && !self.samples.iter().any(|it| it.name == case.name);
        let unshown = self.cases.iter().filter(is_unshown).filter(|_| self.kind == Kind::Batch);
        self.samples.extend(Vec::from_iter(unshown.map(Sample::of)));
        Ok(Ok(()))
    }

    /// With what `folder` holds of it so far.
    fn made_case(&self, folder: &Path, index: usize) -> Result<TestCase> {
        let case = &self.cases[index];
        let [input, answer] = [self.input_file(case), self.answer_file(case)].map(|file| folder.join(file));
        let made = |path: &Path, stored: &Data| match path.is_file() {
            true => Data::in_file(path.into()),
            false => Ok(stored.clone()),
        };
        Ok(case.with_data(made(&input, &case.input)?, made(&answer, &case.answer)?))
    }

    fn fill(&self, judge: &Judge, description: &Description, draft: &Path) -> Result<()> {
        let write = |path: &Path, content: &[u8]| {
            let target = draft.join(path);
            let written =
                fs::create_dir_all(target.parent().unwrap_or(draft)).and_then(|()| fs::write(&target, content));
            written.map_err(|cause| Error::unwritable(judge.cache(), cause))
        };
        let is_missing = |path: &Path| !self.root.join(path).exists();
        let trial = Trial::prepare(judge, self, None)?;

        let runs = description.runs(|test| is_missing(&test.input)).map_err(Error::Problem)?;
        let generators = Generators::build(&trial, runs.iter())?;
        judge.for_each(&runs, |run| generators.run(run)?.iter().try_for_each(|(path, it)| write(path, it)))?;

        let Some((name, reference)) = self.own_reference(&trial)? else { return Ok(()) };
        let reference = built(&trial, &name, &reference)?;
        let validators = trial.input_validators()?;
        let answer = |&index: &usize| {
            let case = self.made_case(draft, index)?;
            let input = self.input_file(&case);
            let answer = self.answer_file(&case);
            // A generator that was written for another compiler may print something else here.
            if is_missing(&input) {
                validators.require_valid(&case, &input.to_string_lossy())?;
            }
            match is_missing(&answer) {
                true => write(&answer, &answer_for(&trial, (&name, &reference), &case)?),
                false => Ok(()),
            }
        };
        judge.for_each(&self.unmade, answer).map(drop)
    }
}
