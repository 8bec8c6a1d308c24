//! The queries on linked courses, their columns in the platform's gradebook, and what has been sent there.

use super::{claims::Message, model::Context};
use crate::{
    database::Database,
    events::{NewEvent, sql::Log},
    ids::{AccountId, ActivityId, CourseId, PlatformId},
    jobs::{
        Job, NewJob, SendGrades,
        sql::{Enqueue, REMOVE, announce},
    },
    policy::Role,
    texts,
};
use sqlx::Result;

const SEND_SOON: &str = "UPDATE contexts SET sends_at = $2, failures = 0 WHERE course = $1";
const FORGET_DELIVERIES: &str =
    "DELETE FROM deliveries WHERE activity IN (SELECT id FROM activities WHERE course = $1)";

#[derive(Clone, sqlx::FromRow)]
pub struct Delivery {
    pub activity: ActivityId,
    pub account: AccountId,
    /// What the platform last took, and where. Empty where that is not known.
    pub sent: Option<String>,
    /// Why it did not take the last try.
    pub trouble: Option<String>,
}

pub async fn of_course(database: &Database, course: CourseId) -> Result<Option<Context>> {
    on!(database, pool => row!(pool, "SELECT * FROM contexts WHERE course = $1", course))
}

pub async fn find(database: &Database, platform: PlatformId, message: &Message) -> Result<Option<Context>> {
    const FIND: &str = "SELECT * FROM contexts WHERE platform = $1 AND deployment = $2 AND context = $3";
    on!(database, pool => row!(pool, FIND, platform, &message.deployment, &message.context))
}

/// False if either course is linked already. The code that allowed it is used up.
pub async fn link(database: &Database, platform: PlatformId, message: &Message, event: &NewEvent) -> Result<bool> {
    const ADD: &str = "INSERT INTO contexts (course, platform, deployment, context, title, roster_url)
        VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING";
    let Message { deployment, context, title, roster_url, .. } = message;
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        if change!(&mut *transaction, ADD, event.course, platform, deployment, context, title, roster_url)? == 0 {
            return Ok(false);
        }
        change!(&mut *transaction, "UPDATE courses SET link_secret = NULL WHERE id = $1", event.course)?;
        transaction.log(database, event).await?;
        transaction.commit().await.map(|()| true)
    })
}

pub async fn unlink(database: &Database, event: &NewEvent) -> Result<()> {
    const FORGET_COLUMNS: &str =
        "DELETE FROM line_items WHERE activity IN (SELECT id FROM activities WHERE course = $1)";
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        if change!(&mut *transaction, "DELETE FROM contexts WHERE course = $1", event.course)? == 1 {
            change!(&mut *transaction, FORGET_COLUMNS, event.course)?;
            change!(&mut *transaction, FORGET_DELIVERIES, event.course)?;
            transaction.log(database, event).await?;
        }
        transaction.commit().await
    })
}

/// Keeps the addresses that a launch has brought. Of several links to one assignment, the grades go to the one that
/// a teacher opened last, or else to the first. A column serves one assignment.
pub async fn note_services(
    database: &Database,
    course: CourseId,
    activity: Option<ActivityId>,
    message: &Message,
) -> Result<()> {
    const NOTE: &str = "UPDATE contexts SET title = $2, roster_url = coalesce($3, roster_url) WHERE course = $1";
    const COLUMN: &str = "INSERT INTO line_items VALUES ($1, $2)
        ON CONFLICT (activity) DO UPDATE SET url = excluded.url WHERE $3 AND line_items.url <> excluded.url";
    const GIVE_WAY: &str = "DELETE FROM line_items
        WHERE url = $2 AND activity <> $1 AND activity IN (SELECT id FROM activities WHERE course = $3)";
    let is_teachers = message.participant.role == Role::Teacher;
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        change!(&mut *transaction, NOTE, course, &message.title, &message.roster_url)?;
        if let Some((activity, url)) = activity.zip(message.line_item.as_ref())
            && change!(&mut *transaction, COLUMN, activity, url, is_teachers)? == 1
        {
            change!(&mut *transaction, GIVE_WAY, activity, url, course)?;
            change!(&mut *transaction, SEND_SOON, course, database.clock.now())?;
        }
        transaction.commit().await
    })
}

pub async fn line_items(database: &Database, course: CourseId) -> Result<Vec<(ActivityId, String)>> {
    const LIST: &str = "SELECT activity, url FROM line_items JOIN activities ON id = activity WHERE course = $1";
    on!(database, pool => rows!(pool, LIST, course))
}

/// The platform's id for each member whom it knows.
pub async fn subjects(database: &Database, context: &Context) -> Result<Vec<(AccountId, String)>> {
    const LIST: &str =
        "SELECT account, subject FROM memberships JOIN identities USING (account) WHERE course = $1 AND platform = $2";
    on!(database, pool => rows!(pool, LIST, context.course, context.platform))
}

pub async fn deliveries(database: &Database, course: CourseId) -> Result<Vec<Delivery>> {
    const LIST: &str = "SELECT deliveries.* FROM deliveries JOIN activities ON id = activity WHERE course = $1";
    on!(database, pool => rows!(pool, LIST, course))
}

/// Unless its assignment or its student has gone meanwhile.
pub async fn record(database: &Database, delivery: &Delivery) -> Result<()> {
    const SET: &str = "INSERT INTO deliveries VALUES ($1, $2, $3, $4)
        ON CONFLICT (activity, account) DO UPDATE SET sent = excluded.sent, trouble = excluded.trouble";
    let Delivery { activity, account, sent, trouble } = delivery;
    match on!(database, pool => change!(pool, SET, activity, account, sent, trouble.as_deref().map(texts::storable))) {
        Err(sqlx::Error::Database(cause)) if cause.is_foreign_key_violation() => Ok(()),
        other => other.map(drop),
    }
}

pub async fn doubt_deliveries(database: &Database, course: CourseId) -> Result<()> {
    const DOUBT: &str =
        "UPDATE deliveries SET sent = '' WHERE activity IN (SELECT id FROM activities WHERE course = $1)";
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        change!(&mut *transaction, SEND_SOON, course, database.clock.now())?;
        change!(&mut *transaction, DOUBT, course)?;
        transaction.commit().await
    })
}

/// Queues a sending for each course whose time has come, unless it has one.
pub async fn queue_due(database: &Database) -> Result<()> {
    const DUE: &str = "SELECT course FROM contexts
        WHERE sends_at <= $1 AND NOT EXISTS (SELECT 1 FROM jobs WHERE key = 'send/' || course)";
    let queued_at = database.clock.now();
    let due: Vec<CourseId> = on!(database, pool => values!(pool, DUE, queued_at))?;
    let job_for =
        |course| NewJob { job: Job::Send(SendGrades { course, queued_at }), priority: 0, student: None, needs: vec![] };
    if !due.is_empty() {
        let jobs: Vec<NewJob> = due.into_iter().map(job_for).collect();
        on!(database, pool => pool.acquire().await?.enqueue(&jobs).await)?;
        announce(database);
    }
    Ok(())
}

/// It comes before the grades are read, so that any later change asks for another sending.
pub async fn start_sending(database: &Database, course: CourseId) -> Result<Option<Context>> {
    on!(database, pool => row!(pool, "UPDATE contexts SET sends_at = NULL WHERE course = $1 RETURNING *", course))
}

/// Ends the job. The next sending is at `context.sends_at`, unless a change has asked for one meanwhile.
pub async fn finish_sending(database: &Database, job: SendGrades, context: &Context) -> Result<()> {
    const SET: &str =
        "UPDATE contexts SET sends_at = coalesce(sends_at, $2), failures = $3, trouble = $4 WHERE course = $1";
    let trouble = context.trouble.as_deref().map(texts::storable);
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        change!(&mut *transaction, SET, job.course, context.sends_at, context.failures, trouble)?;
        change!(&mut *transaction, REMOVE, Job::Send(job).key())?;
        transaction.commit().await
    })
}
