//! The job that judges a submission.

use super::{Worker, on_a_thread, with_progress};
use crate::{
    hunts,
    ids::SubmissionId,
    jobs::{self, Job, JudgeSubmission},
    setback::Setback,
    submissions::{
        self,
        model::Progress,
        rounds::{self, Started, Verdicted},
    },
};
use assize_classroom::{choose_start, marking_options};
use assize_judge::{CaseResult, Judgement, Problem, Source, Trial, Verdict};
use assize_reference::Prepared;
use tokio::sync::watch;

struct Marked {
    verdicted: Verdicted,
    /// The languages that its hunt takes, where it should have one.
    hunt_needs: Option<Vec<String>>,
}

/// Whether only secret cases fail, and the problem's model can give the student another input.
fn wants_a_hunt(problem: &Problem, judgement: &Judgement) -> bool {
    let failed = judgement.failure.as_ref().and_then(|failure| failure.case.as_ref());
    let shows_nothing = failed.is_some_and(|case| problem.hides_case(case)) && judgement.visible_failure.is_none();
    let has_open_inputs = problem.draws_cases() && problem.may_be_hunted() && !problem.hides_drawn_case("drawn/1");
    shows_nothing && has_open_inputs && judgement.verdict != Verdict::JE
}

fn mark(prepared: &Prepared, mut source: Source, progress: &watch::Sender<Progress>) -> anyhow::Result<Marked> {
    let on_start = |total| progress.send_modify(|so_far| so_far.total = total);
    let on_case = |case: &CaseResult, total| {
        progress.send_modify(|so_far| {
            so_far.cases.push((case.name.clone(), case.verdict));
            so_far.total = total;
        });
    };
    prepared.examine(|exam| {
        let Trial { judge, problem, .. } = exam.oracle.trial;
        choose_start(judge, &mut source, &problem.name)?;
        let mut options = marking_options(problem, prepared.seconds());
        options.on_start = Some(&on_start);
        options.on_case = Some(&on_case);
        let judgement = exam.judge(&source, &options)?;
        let needs = || [vec![judgement.language.clone()], problem.tool_languages(judge)].concat();
        let hunt_needs = wants_a_hunt(problem, &judgement).then(needs);
        Ok(Marked { verdicted: Verdicted::of(&judgement, Some(problem))?, hunt_needs })
    })
}

impl Worker {
    /// `None`, with the job ended, if the round has its verdict or a rejudging has taken its place.
    async fn start_judging(&self, job: JudgeSubmission) -> sqlx::Result<Option<Started>> {
        let started = rounds::start(&self.database, job).await?;
        if started.is_none() {
            jobs::sql::remove(&self.database, &Job::Judge(job)).await?;
        }
        Ok(started)
    }

    pub(super) async fn source_of(&self, submission: SubmissionId, started: &Started) -> sqlx::Result<Source> {
        let files = submissions::sql::files(&self.database, submission).await?;
        let mut source = Source::from_files(&started.file_name, files);
        let by_extension = self.machine.judge.language_of(&started.file_name);
        // A language that is not named leaves a contest package free to run Python as PyPy.
        if started.language_is_chosen || by_extension.is_none_or(|language| language.id != started.language) {
            source.language = Some(started.language.clone());
        }
        Ok(source)
    }

    pub(super) async fn judge(&self, job: JudgeSubmission) -> Result<(), Setback> {
        let Some(started) = self.start_judging(job).await? else { return Ok(()) };
        let source = self.source_of(job.submission, &started).await?;
        let (progress, watched) = watch::channel(Progress::default());
        let problems = self.problems.clone();
        let version = started.version.clone();
        let work = on_a_thread(move || problems.with(&version, |prepared| Ok(mark(prepared, source, &progress)?)));
        let store = |so_far| async move { rounds::report_progress(&self.database, job, &so_far).await };
        let Marked { verdicted, hunt_needs } = with_progress(work, watched, store).await?;
        if verdicted.verdict == Verdict::JE {
            self.check_machine().await?;
            tracing::warn!(problem = started.version.name, "the submission got a judge error; its page says why");
        }
        // It comes first, so that whoever sees the verdict sees the hunt. A rejudging would start a class's worth.
        if let Some(needs) = hunt_needs.filter(|_| job.round == 0) {
            self.persist(|| hunts::start_unasked(&self.database, job.submission, &needs)).await?;
        }
        self.persist(|| rounds::finish(&self.database, job, &started.version.package, &verdicted)).await?;
        self.make_missed_caches_later();
        Ok(())
    }

    /// Without such a cache, builds only stay slower.
    fn make_missed_caches_later(&self) {
        let judge = self.machine.judge.clone();
        tokio::task::spawn_blocking(move || {
            for language in judge.missed_toolchain_caches() {
                let _ = judge.make_toolchain_cache(&language);
            }
        });
    }

    pub(super) async fn give_up_judging(&self, job: JudgeSubmission, why: String) -> Result<(), Setback> {
        let Some(Started { file_name, language, version, .. }) = self.start_judging(job).await? else { return Ok(()) };
        let judgement = Judgement::not_made(&version.name, &file_name, &language, why, self.machine.judge.isolation()?);
        let verdicted = Verdicted::of(&judgement, None)?;
        Ok(self.persist(|| rounds::finish(&self.database, job, &version.package, &verdicted)).await?)
    }

    pub(super) async fn pause_judging(&self, job: JudgeSubmission) -> sqlx::Result<()> {
        rounds::pause(&self.database, job).await
    }
}
