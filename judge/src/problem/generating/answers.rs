//! Writes the answers that are missing, and those whose input or reference has changed.

use super::{
    Generating,
    ledger::{Change, Content},
    running::answer_for,
};
use crate::{
    Data, Digest, Error, Kind, Problem, Result, Source, TestCase, Trial, Verdict,
    problem::{Format, Severity, completion::built, formats, reader::placeholder},
};
use std::{
    collections::{BTreeMap, HashMap, HashSet, btree_map::Entry},
    path::{Path, PathBuf},
};

struct Task<'a> {
    input: &'a Path,
    answer: &'a Path,
    case: TestCase,
    /// The name of its reference.
    by: String,
    from: Digest,
}

impl Generating<'_> {
    /// `planned` are the files that the plan gives.
    pub(super) fn write_answers(&self, planned: &HashSet<PathBuf>) -> Result<()> {
        let Self { problem, ledger, .. } = self;
        let needs_none = match problem.kind {
            Kind::Batch => false,
            Kind::Interactive => problem.format != Format::Polygon,
            Kind::Function | Kind::Suite | Kind::Answers => true,
        };
        let mut places = formats::answer_places(&problem.root, &problem.metadata);
        let is_there = |path: &Path| problem.root.join(path).exists();
        let is_link = |path: &Path| problem.root.join(path).is_symlink();
        // The answer to a generated input is compared, so that a clone without the ledger can take it over.
        places.retain(|(input, answer)| {
            let is_ours = !is_there(answer) || ledger.is_answer(answer) || planned.contains(input);
            is_ours && is_there(input) && !planned.contains(answer) && !is_link(answer) && !needs_none
        });
        let answers: HashSet<PathBuf> = places.iter().map(|(_, answer)| answer.clone()).collect();
        ledger.keep_only(|path| !ledger.is_answer(path) || answers.contains(path))?;
        if places.is_empty() {
            return Ok(());
        }
        let mut problem = Problem::inspect_awaiting(&problem.root, self.judge.cache(), answers)?;
        problem.refuse_notes(|note| note.severity == Severity::Fatal)?;
        problem.is_complete = true;
        self.answer(&Trial::prepare(self.judge, &problem, None)?, &places)
    }

    /// Where the work has stopped, an old answer must not stay beside a new input.
    pub(super) fn remove_outdated_answers(&self) -> Result<()> {
        let Self { problem, ledger, .. } = self;
        let mut places = formats::answer_places(&problem.root, &problem.metadata);
        places.retain(|(input, answer)| {
            ledger.has_written(input)
                && ledger.is_answer(answer)
                && ledger.owns(answer)
                && ledger.is_as_at_first(answer)
        });
        let outdated: HashSet<PathBuf> = places.into_iter().map(|(_, answer)| answer).collect();
        ledger.keep_only(|path| !outdated.contains(path))
    }

    fn answer(&self, trial: &Trial, places: &[(PathBuf, PathBuf)]) -> Result<()> {
        let Self { judge, ledger, .. } = self;
        let problem = trial.problem;
        let all = problem.cases.iter().chain(problem.validation_cases.iter().map(|entry| &entry.case));
        let by_answer: HashMap<Digest, &TestCase> = all.map(|case| (case.answer.digest(), case)).collect();
        let mut references = BTreeMap::new();
        let mut tasks = Vec::new();
        for (input, answer) in places {
            let Some(case) = by_answer.get(&placeholder(answer).digest()) else { continue };
            let case = case.with_data(case.input.clone(), Data::default());
            let wanted = self.plan.solutions.get(input);
            let (by, source) = match references.entry(wanted) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unknown) => unknown.insert(reference(trial, wanted, answer)?),
            };
            let from = Digest::of(&(answer, source.digest(), case.digest));
            if ledger.made_from(from).is_none() || !ledger.owns(answer) {
                tasks.push(Task { input, answer, case, by: by.clone(), from });
            }
        }
        if tasks.is_empty() {
            return Ok(());
        }
        let mut needed: Vec<&(String, Source)> = references.values().collect();
        needed.retain(|(name, _)| tasks.iter().any(|task| task.by == *name));
        let programs: BTreeMap<_, _> =
            judge.for_each(&needed, |(name, it)| built(trial, name, it).map(|it| (name, it)))?.into_iter().collect();
        let validators = trial.input_validators()?;
        self.in_steps("Answering", &tasks, |task| {
            validators.require_valid(&task.case, &task.input.to_string_lossy())?;
            let answer = answer_for(trial, (&task.by, &programs[&task.by]), &task.case)?;
            if !ledger.put(task.answer, Content::Answer(&answer), task.from)? {
                // A person's answer may be another right one.
                let theirs = Data::in_file(problem.root.join(task.answer))?;
                let answered = task.case.with_data(task.case.input.clone(), answer.into());
                if !problem.has_plain_answers() || trial.check_output(&answered, &theirs)?.verdict != Verdict::AC {
                    ledger.report(task.answer, Change::Kept);
                }
            }
            Ok(())
        })
    }
}

/// The solution that the plan names, or else the problem's own.
fn reference(trial: &Trial, named: Option<&PathBuf>, answer: &Path) -> Result<(String, Source)> {
    let problem = trial.problem;
    let found = match named {
        Some(path) => Some((path.to_string_lossy().into_owned(), problem.source(path)?)),
        None => problem.own_reference(trial)?,
    };
    found.ok_or_else(|| {
        let advice = "put a solution in submissions/accepted/, or name a `reference` in assize.toml";
        Error::Input(format!("there is no reference to make {}; {advice}", answer.display()))
    })
}
