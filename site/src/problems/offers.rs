//! A version of a problem as its page shows it, read from its archive and kept in a cache of bounded size.

use super::{
    Problems,
    model::{Attachment, Facts, Listing, Offer, Sample, SampleFile},
};
use crate::{
    policy::Course,
    refusal::{Reason, Refusal, Reply, blocking},
};
use anyhow::Result;
use assize_judge::{Data, Error, FileExcerpt, Problem, TestCase};
use assize_statement::Statement;
use std::{io, sync::Arc};

/// More than the courses of one site have open at once.
pub(super) const KEPT: u64 = 512;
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

impl Offer {
    pub async fn attachment(&self, name: &str) -> Reply<Attachment> {
        let file = self.statement.files.get(name).cloned().ok_or_else(|| Refusal::not_found("file"))?;
        Ok(Attachment { media_type: file.media_type, content: tokio::fs::read(file.path).await? })
    }

    /// Of the files that its statement offers.
    pub(super) fn keep_only(&mut self, names: &[String]) {
        self.statement.files.retain(|name, _| names.contains(name));
        self.statement.attachments.retain(|name| names.contains(name));
    }
}

impl Facts {
    pub fn of(offer: &Offer) -> Self {
        let problem = &offer.problem;
        Self {
            title: problem.title.clone(),
            seconds: problem.limits.seconds,
            memory_mib: problem.limits.memory_mib,
            max_score: problem.max_score(),
            interactive: problem.kind == assize_judge::Kind::Interactive,
            processes: problem.processes,
            cases: problem.cases.len() as u64,
            files: offer.statement.files.keys().cloned().collect(),
            faults: offer.statement.faults.clone(),
        }
    }
}

impl Problems {
    /// It blocks. Its statement may still offer a file that a link in the original made secret.
    pub(super) fn offer_of(&self, course: &Course, mut problem: Problem) -> Result<Offer> {
        let judge = &self.machine.judge;
        // A server that does not judge may lack the language. The examples then have no results to show.
        match problem.complete_with_notes(judge) {
            Err(Error::Unavailable(why)) => tracing::warn!(problem = problem.name, "{why}"),
            Err(Error::Sandbox(_)) if !self.judges_here() => {}
            other => problem = other.and_then(|()| problem.complete(judge))?,
        }
        let mut statement = Statement::of(&problem, &course.address_of_files(&problem.name))?;
        if problem.samples.len() > MAX_SAMPLES {
            statement.faults.push(format!("only the first {MAX_SAMPLES} samples are shown"));
        }
        Ok(Offer {
            tools: problem.tool_languages(judge),
            statement,
            samples: samples_of(&problem)?,
            file_name: problem.asked_file_name(),
            problem,
        })
    }

    fn read_stored(&self, course: &Course, listing: &Listing) -> Result<Arc<Offer>> {
        let fetching = self.machine.archives.fetch(&self.database, &listing.name, &listing.package);
        let archive = self.machine.runtime.block_on(fetching)?;
        let mut offer = self.offer_of(course, Problem::load(&archive.path, self.machine.judge.cache())?)?;
        // An archive has no links, so only what was found in the original tells which files are open.
        offer.keep_only(&listing.facts.files);
        Ok(offer.into())
    }

    pub(super) fn cached_offer(&self, listing: &Listing) -> Option<Arc<Offer>> {
        self.offers.get(&(listing.key.clone(), listing.package.clone()))
    }

    pub async fn offer(self: &Arc<Self>, course: &Course, listing: &Listing) -> Reply<Arc<Offer>> {
        if let Some(offer) = self.cached_offer(listing) {
            return Ok(offer);
        }
        let problems = self.clone();
        let course = course.clone();
        let listing = listing.clone();
        blocking(move || {
            let place = (listing.key.clone(), listing.package.clone());
            let offer = problems.offers.try_get_with(place, || problems.read_stored(&course, &listing));
            // It was read once, so the fault is ours. Its cause may quote a test.
            offer.map_err(|cause| Refusal::new(Reason::Failed, format!("{cause:#}")))
        })
        .await
    }
}
