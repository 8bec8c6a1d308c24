//! The jobs that judge a submission: for its verdict, or for a preview of one.

use super::{Worker, on_a_thread, prepared::Ready, with_progress};
use crate::{
    hunts,
    ids::SubmissionId,
    jobs::{self, Job, JudgeSubmission, PreviewSubmission},
    problems::{model::Version, versions},
    rejudgings::previews,
    setback::Setback,
    submissions::{
        self,
        model::{Progress, Submission},
        rounds::{self, Verdicted},
    },
};
use anyhow::Context;
use assize_classroom::{choose_start, marking_options};
use assize_judge::{CaseResult, Judgement, Options, Problem, Source, Trial, Verdict};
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

fn mark(
    ready: &Ready,
    mut source: Source,
    is_of_contest: bool,
    progress: &watch::Sender<Progress>,
) -> anyhow::Result<Marked> {
    let prepared = &ready.prepared;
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
        let mut options = match is_of_contest {
            true => Options { diagnoses: false, ..Options::new(prepared.seconds()) },
            false => marking_options(problem, prepared.seconds()),
        };
        options.on_start = Some(&on_start);
        options.on_case = Some(&on_case);
        let mut judgement = exam.judge(&source, &options)?;
        if let Some(fault) = ready.fault.as_ref().filter(|_| judgement.verdict != Verdict::AC) {
            judgement.fail_as_judge(fault.clone());
        }
        let needs = || [vec![judgement.language.clone()], problem.tool_languages(judge)].concat();
        let hunt_needs = (!is_of_contest && wants_a_hunt(problem, &judgement)).then(needs);
        Ok(Marked { verdicted: Verdicted::of(&judgement, Some(problem), is_of_contest)?, hunt_needs })
    })
}

impl Worker {
    /// A submission, and its program.
    pub(super) async fn subject(&self, id: SubmissionId) -> Result<(Submission, Source), Setback> {
        let submission = submissions::sql::find(&self.database, id).await?.context("its submission is gone")?;
        let mut source = Source::from_files(&submission.file_name, submissions::sql::files(&self.database, id).await?);
        let by_extension = self.machine.judge.language_of(&submission.file_name);
        // A language that is not named leaves a contest package free to run Python as PyPy.
        if submission.language_is_chosen || by_extension.is_none_or(|language| language.id != submission.language) {
            source.language = Some(submission.language.clone());
        }
        source.entry = submission.entry_point.clone();
        Ok((submission, source))
    }

    /// `None`, with the job ended, if the round has its verdict or a rejudging has taken its place.
    async fn start_judging(&self, job: JudgeSubmission) -> Result<Option<(Submission, Source, Version)>, Setback> {
        if !rounds::start(&self.database, job).await? {
            return Ok(jobs::sql::remove(&self.database, &Job::Judge(job)).await.map(|()| None)?);
        }
        let (submission, source) = self.subject(job.submission).await?;
        let version = versions::find(&self.database, &submission.key, None).await?;
        Ok(Some((submission, source, version)))
    }

    /// `None`, with the job ended, if the preview is gone.
    async fn start_previewing(&self, job: PreviewSubmission) -> Result<Option<(Submission, Source, Version)>, Setback> {
        let Some(number) = previews::wanted_version(&self.database, job).await? else {
            return Ok(jobs::sql::remove(&self.database, &Job::Preview(job)).await.map(|()| None)?);
        };
        let (submission, source) = self.subject(job.submission).await?;
        let version = versions::find(&self.database, &submission.key, Some(number)).await?;
        Ok(Some((submission, source, version)))
    }

    async fn mark(
        &self,
        submission: &Submission,
        version: &Version,
        source: Source,
        progress: watch::Sender<Progress>,
    ) -> Result<Marked, Setback> {
        let problems = self.problems.clone();
        let wanted = version.clone();
        let is_of_contest = submission.is_of_contest;
        let marked =
            on_a_thread(move || problems.with(&wanted, |ready| Ok(mark(ready, source, is_of_contest, &progress)?)))
                .await?;
        if marked.verdicted.verdict == Verdict::JE {
            self.check_machine().await?;
            tracing::warn!(problem = version.name, "the submission got a judge error; its page says why");
        }
        Ok(marked)
    }

    pub(super) async fn judge(&self, job: JudgeSubmission) -> Result<(), Setback> {
        let Some((submission, source, version)) = self.start_judging(job).await? else { return Ok(()) };
        let (progress, watched) = watch::channel(Progress::default());
        let store = |so_far| async move { rounds::report_progress(&self.database, job, &so_far).await };
        let Marked { verdicted, hunt_needs } =
            with_progress(self.mark(&submission, &version, source, progress), watched, store).await?;
        // It comes first, so that whoever sees the verdict sees the hunt. A rejudging would start a class's worth.
        if let Some(needs) = hunt_needs.filter(|_| job.round == 0) {
            self.persist(|| hunts::start_unasked(&self.database, &submission, &needs)).await?;
        }
        self.persist(|| rounds::finish(&self.database, job, &submission, &version, &verdicted)).await?;
        self.make_missed_caches_later();
        Ok(())
    }

    pub(super) async fn preview(&self, job: PreviewSubmission) -> Result<(), Setback> {
        let Some((submission, source, version)) = self.start_previewing(job).await? else { return Ok(()) };
        let marked = self.mark(&submission, &version, source, watch::Sender::default()).await?;
        Ok(self.persist(|| previews::finish(&self.database, job, &marked.verdicted)).await?)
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

    fn judge_error(&self, submission: &Submission, why: String) -> anyhow::Result<Verdicted> {
        let Submission { problem, file_name, language, .. } = submission;
        Verdicted::of(
            &Judgement::not_made(problem, file_name, language, why, self.machine.judge.isolation()?),
            None,
            submission.is_of_contest,
        )
    }

    pub(super) async fn give_up_judging(&self, job: JudgeSubmission, why: String) -> Result<(), Setback> {
        let Some((submission, _, version)) = self.start_judging(job).await? else { return Ok(()) };
        let verdicted = self.judge_error(&submission, why)?;
        Ok(self.persist(|| rounds::finish(&self.database, job, &submission, &version, &verdicted)).await?)
    }

    pub(super) async fn give_up_previewing(&self, job: PreviewSubmission, why: String) -> Result<(), Setback> {
        let Some((submission, ..)) = self.start_previewing(job).await? else { return Ok(()) };
        let verdicted = self.judge_error(&submission, why)?;
        Ok(self.persist(|| previews::finish(&self.database, job, &verdicted)).await?)
    }

    pub(super) async fn pause_judging(&self, job: JudgeSubmission) -> sqlx::Result<()> {
        rounds::pause(&self.database, job).await
    }
}
