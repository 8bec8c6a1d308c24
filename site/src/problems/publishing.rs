//! Takes a problem from disk onto the site.

use super::{
    Problems,
    model::{Offer, Sample, SampleFile},
    sql,
};
use crate::{
    addresses,
    jobs::{Job, NewJob, PrepareProblem, UNHURRIED},
};
use anyhow::Result;
use assize_judge::{Data, Error, FileExcerpt, Problem, TestCase};
use assize_statement::Statement;
use std::{
    io,
    path::Path,
    sync::{Arc, PoisonError},
};

const MAX_SAMPLES: usize = 500;
const MAX_SAMPLE_BYTES: usize = 8 << 10;

fn sample_files(excerpts: Option<io::Result<Vec<FileExcerpt>>>) -> io::Result<Vec<SampleFile>> {
    let excerpts = excerpts.transpose()?.unwrap_or_default();
    Ok(excerpts.into_iter().map(|FileExcerpt { name, content }| SampleFile { name, content }).collect())
}

fn samples_of(problem: &Problem) -> io::Result<Vec<Sample>> {
    let start_of = |data: &Data| data.head(MAX_SAMPLE_BYTES);
    let mut samples = Vec::new();
    for sample in problem.samples.iter().take(MAX_SAMPLES) {
        let case = sample.case.as_ref();
        samples.push(Sample {
            name: sample.name.clone(),
            input: start_of(&sample.input)?,
            output: start_of(&sample.output)?,
            interaction: sample.interaction.as_ref().map(start_of).transpose()?,
            arguments: case.and_then(TestCase::quoted_arguments),
            files: sample_files(case.map(TestCase::given_files))?,
            expected_files: sample_files(case.map(TestCase::files_to_leave))?,
        });
    }
    Ok(samples)
}

/// Too many bits to find by trying, from the drawn cases that students see, and few enough for any JSON reader.
fn secret_seed() -> i64 {
    let (_, random) = uuid::Uuid::new_v4().as_u64_pair();
    (random & ((1 << 53) - 1)) as i64
}

/// Only an answer table and an inferred time limit take long enough to be worth making ahead.
fn preparation(offer: &Offer) -> Option<NewJob> {
    let problem = &offer.problem;
    let takes_long = problem.precompute || problem.exhaustive || problem.limits.seconds.is_none();
    let job = Job::Prepare(PrepareProblem { problem: problem.name.clone() });
    takes_long.then(|| NewJob { job, priority: UNHURRIED, student: None, needs: offer.tools.clone() })
}

impl Problems {
    /// Reads a problem from disk, and makes it the one that is shown and judged by. It blocks.
    pub fn publish(&self, origin: &Path) -> Result<Arc<Offer>> {
        let judge = &self.machine.judge;
        let original = Problem::load(origin, judge.cache())?;
        if let Some(other) = self.find(&original.name).filter(|other| other.origin != origin) {
            return Err(Error::Input(format!("{} has the same name; rename one", other.origin.display())).into());
        }
        let archive = self.machine.archives.pack(&original)?;
        let mut problem = Problem::load(&archive.path, judge.cache())?;
        if problem.digest != original.digest {
            return Err(Error::Input("it links to files too far outside it; put copies in their place".into()).into());
        }
        // A server that does not judge may lack the language. The examples then have no results to show.
        match problem.complete_with_notes(judge) {
            Err(Error::Unavailable(why)) => tracing::warn!(problem = problem.name, "{why}"),
            Err(Error::Sandbox(_)) if !self.judges_here() => {}
            other => problem = other.and_then(|()| problem.complete(judge))?,
        }
        let name = problem.name.clone();
        let mut statement = Statement::of(&problem, &format!("{}/files", addresses::of_problem(&name)))?;
        statement.withhold_secrets(&problem.root, &original);
        if problem.samples.len() > MAX_SAMPLES {
            statement.faults.push(format!("only the first {MAX_SAMPLES} samples are shown"));
        }
        let offer = Arc::new(Offer {
            origin: origin.into(),
            package: archive.digest.clone(),
            tools: problem.tool_languages(judge),
            statement,
            samples: samples_of(&problem)?,
            file_name: problem.asked_file_name(),
            problem,
        });
        self.machine.archives.hold(&name, &archive)?;
        let jobs = Vec::from_iter(preparation(&offer));
        self.machine.runtime.block_on(sql::publish(&self.database, &name, &archive, secret_seed(), &jobs))?;
        self.offers.write().unwrap_or_else(PoisonError::into_inner).insert(name, offer.clone());
        Ok(offer)
    }

    /// What the operator should know of a problem that has just been published. It blocks.
    pub fn cautions(&self, offer: &Offer) -> Result<Vec<String>> {
        let name = &offer.problem.name;
        let mut cautions =
            Vec::from_iter(offer.statement.faults.iter().map(|why| format!("{name}'s statement: {why}")));
        if self.machine.runtime.block_on(sql::has_other_verdicts(&self.database, name, &offer.package))? {
            cautions.push(format!("{name} has changed since its submissions were judged; its page can rejudge them"));
        }
        if offer.problem.limits.seconds.is_none() {
            cautions.push(format!("{name} states no time limit, so each machine that judges will infer its own"));
        }
        Ok(cautions)
    }
}
