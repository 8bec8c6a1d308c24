//! The queries on a rejudging whose verdicts are kept apart until a teacher applies them. A problem has at most one.

use super::{
    model::Entry,
    sql::{ADD, BY_AUTHOR, REQUEUED, Requeued},
};
use crate::{
    database::Database,
    events::{NewEvent, sql::Log},
    forms::FormKey,
    ids::{ProblemKey, RejudgingId},
    jobs::{
        Job, NewJob, PreviewSubmission,
        sql::{Enqueue, REMOVE, announce},
    },
    problems::model::Listing,
    submissions::rounds::{Verdicted, in_words},
};
use sqlx::{AssertSqlSafe, Result};

/// Of a problem, all but one rejudging. Their jobs end when they find nothing to do.
pub const DISCARD: [&str; 2] = [
    "DELETE FROM previews WHERE rejudging IN (SELECT id FROM rejudgings WHERE problem = $1 AND id <> $2)",
    "DELETE FROM rejudgings WHERE problem = $1 AND id <> $2 AND previewed_version IS NOT NULL",
];
const ENTRIES: &str = "SELECT submission, account, login, memberships.name, previews.verdict IS NULL AS is_pending,
    submissions.verdict AS verdict_before, submissions.score AS score_before,
    previews.verdict AS verdict_after, previews.score AS score_after, previews.out_of FROM previews";

/// Returns the number of submissions. A form starts one only once.
pub async fn start(
    database: &Database,
    listing: &Listing,
    form: FormKey,
    job_for: impl Fn(RejudgingId, &Requeued) -> NewJob,
) -> Result<usize> {
    const ENTER: &str = "INSERT INTO previews (rejudging, submission, round)
        SELECT $2, id, round FROM submissions WHERE problem = $1";
    let problem = &listing.key;
    let count = on!(database, pool => {
        let mut transaction = pool.begin().await?;
        let added = value!(&mut *transaction, ADD, problem, database.clock.now(), form.to_string(), listing.version)?;
        let Some(id): Option<RejudgingId> = added else { return Ok(0) };
        for step in DISCARD.into_iter().chain([ENTER]) {
            change!(&mut *transaction, step, problem, id)?;
        }
        let all: Vec<Requeued> = rows!(&mut *transaction, REQUEUED, problem)?;
        let jobs: Vec<NewJob> = all.iter().map(|again| job_for(id, again)).collect();
        transaction.enqueue(&jobs).await?;
        transaction.commit().await?;
        all.len()
    });
    announce(database);
    Ok(count)
}

pub async fn discard(database: &Database, problem: &ProblemKey) -> Result<()> {
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        for step in DISCARD {
            change!(&mut *transaction, step, problem, RejudgingId::default())?;
        }
        transaction.commit().await
    })
}

/// The number of the version to judge by. `None` if there is nothing left to do.
pub async fn wanted_version(database: &Database, job: PreviewSubmission) -> Result<Option<i64>> {
    const FIND: &str = "SELECT previewed_version FROM previews JOIN rejudgings ON id = rejudging
        WHERE rejudging = $1 AND submission = $2 AND verdict IS NULL";
    on!(database, pool => value!(pool, FIND, job.rejudging, job.submission))
}

/// Ends the job, and stores its verdict unless there is one.
pub async fn finish(database: &Database, job: PreviewSubmission, verdicted: &Verdicted) -> Result<()> {
    const KEEP: &str = "UPDATE previews SET verdict = $3, score = $4, out_of = $5, judgement = $6, redactions = $7
        WHERE rejudging = $1 AND submission = $2 AND verdict IS NULL";
    let Verdicted { verdict, score, out_of, judgement, redactions } = verdicted;
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        let verdict = verdict.to_string();
        change!(&mut *transaction, KEEP, job.rejudging, job.submission, verdict, score, out_of, judgement, redactions)?;
        change!(&mut *transaction, REMOVE, Job::Preview(job).key())?;
        transaction.commit().await
    })
}

/// By their authors' names.
pub async fn entries(database: &Database, id: RejudgingId) -> Result<Vec<Entry>> {
    on!(database, pool => rows!(pool, AssertSqlSafe(format!("{ENTRIES} {BY_AUTHOR}")), id))
}

/// False, with nothing changed, while one of its submissions waits for a verdict, here or for its first.
pub async fn apply(database: &Database, listing: &Listing, id: RejudgingId, event: &NewEvent) -> Result<bool> {
    const CLAIM: &str = "UPDATE rejudgings SET previewed_version = NULL WHERE id = $1 AND previewed_version = $2
        AND NOT EXISTS (SELECT 1 FROM previews JOIN submissions ON submissions.id = submission
            WHERE rejudging = $1 AND (previews.verdict IS NULL OR status <> 'done'))";
    const KEEP: &str = "INSERT INTO results (submission, round, judgement, redactions, package, judged_at)
        SELECT submission, round + 1, judgement, redactions, $2, $3 FROM previews WHERE rejudging = $1";
    const STEPS: [&str; 3] = [
        "INSERT INTO rejudged
         SELECT submission, previews.round + 1, rejudging, submissions.verdict, submissions.score, previews.verdict, previews.score
         FROM previews JOIN submissions ON id = submission WHERE rejudging = $1",
        "UPDATE submissions SET round = previews.round + 1, previous_verdict = submissions.verdict,
            previous_score = submissions.score, verdict = previews.verdict, score = previews.score, out_of = previews.out_of
         FROM previews WHERE id = submission AND rejudging = $1",
        "DELETE FROM previews WHERE rejudging = $1",
    ];
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        if change!(&mut *transaction, CLAIM, id, listing.version)? == 0 {
            return Ok(false);
        }
        transaction.log(database, event).await?;
        let entries: Vec<Entry> = rows!(&mut *transaction, AssertSqlSafe(format!("{ENTRIES} {BY_AUTHOR}")), id)?;
        for entry in entries.iter().filter(|entry| entry.has_changed()) {
            let before = in_words(entry.verdict_before, entry.score_before);
            let after = in_words(entry.verdict_after, entry.score_after);
            let text = format!("Submission {} to {}: {before} → {after}", entry.submission, listing.name);
            transaction.log(database, &event.saying(text).about(entry.account)).await?;
        }
        change!(&mut *transaction, KEEP, id, &listing.package, database.clock.now())?;
        for step in STEPS {
            change!(&mut *transaction, step, id)?;
        }
        transaction.commit().await.map(|()| true)
    })
}
