//! What a hunt's inputs rest on where the problem states no model: an inferred one, and a wider one beyond it.

use super::HuntSettings;
use crate::{
    Constants, Exam, InputModel,
    calls::{CallClues, CallModel},
    infer::infer,
    oracle::Scrutiny,
};
use assize_judge::{Data, Error, Kind, Result, Source, TestCase, call::Call};
use std::collections::HashSet;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// What the teacher is likely to have meant.
    Sure,
    /// What is not ruled out.
    Wide,
}

/// Each pair is by [`Reach`].
#[derive(Default)]
pub(super) struct Grounds<'a> {
    models: [Option<InputModel>; 2],
    calls: [Option<CallModel<'a>>; 2],
    pub is_inferred: bool,
    /// Whether the statement has said how large an input may be.
    pub has_stated_sizes: bool,
    pub misses_stated_bounds: bool,
}

fn refusal(scrutiny: &Scrutiny, why: &str) -> Error {
    Error::Input(format!("no input can be made for {}: {why}", scrutiny.oracle.trial.problem.name))
}

/// With the sources of the reference and the input validators.
pub(super) fn prepare<'a>(exam: &'a Exam<'a>, settings: &HuntSettings) -> Result<(Scrutiny<'a>, Vec<Source>)> {
    let oracle = exam.oracle;
    let problem = oracle.trial.problem;
    let mut examples: Vec<&TestCase> =
        problem.cases.iter().filter(|case| case.public || !settings.keeps_secrets).collect();
    examples.sort_by_key(|case| case.input.length());
    let mut seen = HashSet::new();
    examples.retain(|case| seen.insert(case.digest));
    // The last group of a contest problem is usually the one without further constraints.
    let like = settings.like.or(problem.cases.iter().rfind(|case| case.public || !settings.keeps_secrets));
    let like = like.cloned().unwrap_or_else(|| oracle.unanswered(&Data::default()));
    let scrutiny = Scrutiny::new(oracle, like, examples, settings.keeps_secrets)?;

    let refuse = |why: &str| Err(refusal(&scrutiny, why));
    match problem.kind {
        Kind::Suite => return refuse("it is judged by a suite, whose tests take no input"),
        Kind::Answers => return refuse("it takes answers, and no program to give an input to"),
        Kind::Interactive if !oracle.can_judge_new_cases()? => {
            return refuse("its interactor seems to need each test's answer file, which no reference can write");
        }
        Kind::Batch if !problem.has_plain_answers() => {
            return refuse("it is multi-pass, so the reference gives no answer to compare with");
        }
        _ => {}
    }
    let mut sources = Vec::new();
    if oracle.has_reference() || problem.kind != Kind::Interactive {
        sources.push(oracle.chosen()?.1.clone());
        if let Err(error) = oracle.reference() {
            scrutiny.require_repeatable()?;
            return Err(error);
        }
    }
    sources.extend(oracle.validators()?.paths().filter_map(|path| problem.source(path).ok()));
    exam.fault().map_or(Ok((scrutiny, sources)), |why| Err(Error::Problem(why.into())))
}

impl<'a> Grounds<'a> {
    pub fn of(scrutiny: &Scrutiny<'a>, sources: &[Source]) -> Result<Self> {
        let oracle = scrutiny.oracle;
        if oracle.trial.problem.function.is_some() {
            let [sure, wide] = infer_calls(scrutiny, sources)?;
            return Ok(Self { is_inferred: sure.is_inferred, calls: [Some(sure), Some(wide)], ..Self::default() });
        }
        let has_validators = !oracle.validators()?.is_empty();
        if oracle.format()?.is_some() || oracle.model().is_some() && !has_validators {
            return Ok(Self::default());
        }
        match infer_model(scrutiny, sources) {
            Ok(inferred) => Ok(Self {
                models: inferred.models()?,
                is_inferred: true,
                has_stated_sizes: inferred.has_stated_sizes,
                misses_stated_bounds: inferred.misses_stated_bounds,
                ..Self::default()
            }),
            // Stored tests can still be edited word by word, since the validators see each result.
            Err(Error::Input(_)) if has_validators && (oracle.model().is_some() || !scrutiny.examples.is_empty()) => {
                Ok(Self { is_inferred: true, ..Self::default() })
            }
            Err(other) => Err(other),
        }
    }

    pub fn model(&self, reach: Reach) -> Option<&InputModel> {
        self.models[reach as usize].as_ref().or(self.models[Reach::Sure as usize].as_ref())
    }

    pub fn calls(&self, reach: Reach) -> Option<&CallModel<'a>> {
        self.calls[reach as usize].as_ref()
    }

    pub fn has_wider(&self) -> bool {
        self.models[Reach::Wide as usize].is_some() || self.is_inferred && self.calls(Reach::Wide).is_some()
    }
}

pub(super) fn infer_model(scrutiny: &Scrutiny, sources: &[Source]) -> Result<crate::infer::Inferred> {
    if scrutiny.examples.is_empty() {
        return Err(refusal(
            scrutiny,
            "it has no example to learn from; add a sample input with its answer, such as sample.in and sample.ans",
        ));
    }
    if scrutiny.examples.iter().all(|case| case.input.length() == 0) {
        return Err(refusal(scrutiny, "no example has anything on standard input, and only that is drawn"));
    }
    if scrutiny.like.has_own_files() {
        return Err(refusal(
            scrutiny,
            "its tests have files of their own, which cannot be made; add an [input] table to assize.toml",
        ));
    }
    if !scrutiny.oracle.has_reference() && scrutiny.oracle.validators()?.is_empty() {
        return Err(refusal(
            scrutiny,
            "nothing says what a valid input is; add a reference, an input validator or an [input] table",
        ));
    }
    infer(scrutiny, sources)?.ok_or_else(|| {
        refusal(scrutiny, "no format could be inferred from its examples; add a short and plain one, or an [input] table to assize.toml")
    })
}

pub(super) fn infer_calls<'a>(scrutiny: &Scrutiny<'a>, sources: &[Source]) -> Result<[CallModel<'a>; 2]> {
    let problem = scrutiny.oracle.trial.problem;
    let task = problem.function.as_ref().expect("it is a function problem");
    let is_example = |name: &str| scrutiny.examples.iter().any(|case| case.name == name);
    let calls: Vec<&Call> = task.stored.iter().filter(|it| is_example(&it.name)).map(|it| &it.call).collect();
    if calls.is_empty() {
        return Err(refusal(scrutiny, "it has no `examples` to learn from, and its `calls` are secret"));
    }
    scrutiny.keep_warm(&[], false, |warmth| {
        let answer = |call: &Call| {
            let case = scrutiny.case_of(call.to_string().into_bytes().into())?;
            let answer = scrutiny.oracle.answer_within(warmth, &case, scrutiny.seconds(), &|| false)?;
            Ok(answer.ok().map(|answer| answer.read(usize::MAX)).transpose()?)
        };
        let clues =
            CallClues { calls, statement: &scrutiny.statement, constants: &Constants::of(sources), answer: &answer };
        CallModel::inferred(task, problem.config_text.as_deref().unwrap_or_default(), clues)
    })
}
