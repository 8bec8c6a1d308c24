//! The job that hunts for the inputs which a problem's tests miss.

use super::{Worker, on_a_thread};
use crate::{
    jobs::SurveyProblem,
    problems::versions,
    setback::Setback,
    surveys::{
        model::{Against, Find, Outcome},
        sql,
    },
};
use anyhow::Context;
use assize_classroom::choose_start;
use assize_judge::{Data, Error, Options, Result, Source, Verdict, text};
use assize_reference::{ClassFind, Exam, HuntSettings, Hunter, Prepared, Standing};
use std::time::Duration;

const FOR_A_PROGRAM: Duration = Duration::from_secs(3);
const FOR_A_MUTANT: Duration = Duration::from_secs(1);
/// Of an input, and of its answer.
const MAX_TEST_BYTES: usize = 1 << 20;
const SHOWN_BYTES: usize = 2000;
const SEED: u64 = 1;
const AGAINST_REFERENCE: &str = "The class agrees on another answer here, so the reference may be wrong.";

/// Its input is not yet in it.
type Lead = (Data, Find);

/// Those that were accepted by an earlier version may fail this one's tests, which then miss nothing.
fn still_passing(exam: &Exam, seconds: f64, programs: Vec<(String, Source)>) -> Result<(Vec<String>, Vec<Source>)> {
    let trial = exam.oracle.trial;
    let mut passing = Vec::new();
    for (author, mut source) in programs {
        choose_start(trial.judge, &mut source, &trial.problem.name)?;
        if trial.judge(&source, &Options::new(seconds))?.verdict == Verdict::AC {
            passing.push((author, source));
        }
    }
    Ok(passing.into_iter().unzip())
}

fn hunt_class(hunter: &Hunter, authors: &[String], sources: &[Source]) -> Result<Vec<Lead>> {
    let hunt = hunter.hunt_class(sources, FOR_A_PROGRAM, &|_, _, _| {})?;
    let lead = |found: ClassFind| {
        let breaks = found.breaks.iter().map(|place| authors[*place].clone()).collect();
        let got = found.common_output.map(|(output, _)| text::head(&output, SHOWN_BYTES));
        (found.case.input, Find { breaks, got, doubt: found.doubt, ..Find::default() })
    };
    let disputed =
        hunt.against_reference.into_iter().map(|it| ClassFind { doubt: Some(AGAINST_REFERENCE.into()), ..it });
    Ok(hunt.finds.into_iter().chain(disputed).chain(hunt.doubtful).map(lead).collect())
}

/// With the number of mutants that pass the tests.
fn hunt_mutants(hunter: &Hunter) -> Result<(usize, Vec<Lead>)> {
    let result = hunter.strengthen(Vec::new(), FOR_A_MUTANT, &|_, _, _| {})?;
    let lead = |(test, case): (usize, &assize_judge::TestCase)| {
        let exposed = result.suspects.iter().filter(|it| matches!(it.standing, Standing::Exposed(by, _) if by == test));
        (case.input.clone(), Find { breaks: exposed.map(|it| it.name.clone()).collect(), ..Find::default() })
    };
    let passing =
        result.suspects.iter().filter(|it| matches!(it.standing, Standing::Exposed(..) | Standing::Survives(_)));
    Ok((passing.count(), result.tests.iter().enumerate().map(lead).collect()))
}

/// Answers each input as `add-test` would, so that making it a test later takes no sandbox.
fn as_tests(exam: &Exam, leads: Vec<Lead>, outcome: &mut Outcome) -> Result<()> {
    let like = match exam.oracle.trial.place_for_new_tests(None) {
        Ok(placement) => Ok(placement.like),
        Err(Error::Input(why)) => Err(why),
        Err(other) => return Err(other),
    };
    outcome.beside = like.as_ref().ok().and_then(|like| Some((*like)?.name.clone()));
    let whole = |data: &Data| {
        let content = data.read(MAX_TEST_BYTES + 1)?;
        Result::<_>::Ok(String::from_utf8(content).ok().filter(|text| text.len() <= MAX_TEST_BYTES))
    };
    for (input, mut find) in leads {
        find.input = input.head(SHOWN_BYTES)?;
        let test = match &like {
            Ok(like) => exam.oracle.new_test(*like, input)?,
            Err(why) => Err(why.clone()),
        };
        match test {
            Ok(case) => match whole(&case.input)?.zip(whole(&case.answer)?) {
                Some(texts) => (find.input, find.answer) = texts,
                None => find.obstacle = Some("it is no text of at most 1 MiB; use assize strengthen".into()),
            },
            Err(why) => find.obstacle = Some(why),
        }
        outcome.finds.push(find);
    }
    Ok(())
}

/// It is not guided by the programs' conditions, since a parser of sources must not run in the site's own process.
fn search(prepared: &Prepared, against: Against, programs: Vec<(String, Source)>) -> Result<Outcome> {
    let (authors, sources) = prepared.examine(|exam| still_passing(exam, prepared.seconds(), programs))?;
    let (inferred, (hunted, leads)) = prepared.with_hunter(HuntSettings::new(prepared.seconds(), SEED), |hunter| {
        let found = match against {
            Against::Class => (sources.len(), hunt_class(hunter, &authors, &sources)?),
            Against::Mutants => hunt_mutants(hunter)?,
        };
        Ok((hunter.is_inferring(), found))
    })?;
    let mut outcome = Outcome { hunted, inferred, ..Outcome::default() };
    prepared.examine(|exam| as_tests(exam, leads, &mut outcome))?;
    Ok(outcome)
}

impl Worker {
    pub(super) async fn survey(&self, job: &SurveyProblem) -> Result<(), Setback> {
        let survey = sql::find(&self.database, &job.problem).await?.context("its hunt is gone")?;
        let version = versions::find(&self.database, &job.problem, Some(survey.version)).await?;
        let mut programs = Vec::new();
        if survey.against == Against::Class {
            for passing in sql::passing(&self.database, &job.problem).await? {
                programs.push((passing.author, self.subject(passing.id).await?.1));
            }
        }
        let work = move |prepared: &Prepared| match search(prepared, survey.against, programs) {
            Err(Error::Input(why) | Error::Problem(why) | Error::Unavailable(why)) => {
                Ok(Outcome { refusal: Some(why), ..Outcome::default() })
            }
            other => Ok(other?),
        };
        let problems = self.problems.clone();
        let outcome = on_a_thread(move || problems.with(&version, |ready| work(&ready.prepared))).await?;
        Ok(self.persist(|| sql::finish(&self.database, job, &outcome)).await?)
    }

    pub(super) async fn give_up_surveying(&self, job: &SurveyProblem, why: String) -> Result<(), Setback> {
        let outcome = Outcome { refusal: Some(why), ..Outcome::default() };
        Ok(self.persist(|| sql::finish(&self.database, job, &outcome)).await?)
    }
}
