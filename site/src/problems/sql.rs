//! The queries on problems and their settings.

use super::model::{Shown, Version};
use crate::{
    blobs::{self, Archive},
    database::{Database, Pool, on},
    jobs::{
        NewJob,
        sql::{Enqueue, announce},
    },
};
use sqlx::Result;

/// Makes an archive the problem's current one, and queues jobs with it. A problem keeps the seed that it first got.
pub async fn publish(
    database: &Database,
    name: &str,
    archive: &Archive,
    seed: i64,
    jobs: &[NewJob],
) -> anyhow::Result<()> {
    const OLD: &str = "SELECT package FROM problems WHERE name = $1 FOR UPDATE";
    const SET: &str = "INSERT INTO problems (name, package, seed, shown) VALUES ($1, $2, $3, 'drawn')
        ON CONFLICT (name) DO UPDATE SET package = excluded.package WHERE problems.package <> excluded.package";
    match &database.pool {
        Pool::Sqlite(pool) => {
            let mut transaction = pool.begin().await?;
            sqlx::query(SET).bind(name).bind(&archive.digest).bind(seed).execute(&mut *transaction).await?;
            transaction.enqueue(jobs).await?;
            transaction.commit().await?;
        }
        Pool::Postgres(pool) => {
            let mut transaction = pool.begin().await?;
            let old: Option<String> = sqlx::query_scalar(OLD).bind(name).fetch_optional(&mut *transaction).await?;
            sqlx::query(SET).bind(name).bind(&archive.digest).bind(seed).execute(&mut *transaction).await?;
            blobs::sql::replace(&mut transaction, old.as_deref(), &archive.digest, &archive.path).await?;
            transaction.enqueue(jobs).await?;
            transaction.commit().await?;
        }
    }
    announce(database);
    Ok(())
}

pub async fn current_version(database: &Database, name: &str) -> Result<Version> {
    const FIND: &str = "SELECT name, package, seed FROM problems WHERE name = $1";
    on!(database, pool => sqlx::query_as(FIND).bind(name).fetch_one(pool).await)
}

/// Whether any verdict that stands for a problem was given by another package than this one.
pub async fn has_other_verdicts(database: &Database, name: &str, package: &str) -> Result<bool> {
    const ASK: &str = "SELECT EXISTS (SELECT 1 FROM submissions
        JOIN results ON submission = id AND results.round = submissions.round WHERE problem = $1 AND package <> $2)";
    on!(database, pool => sqlx::query_scalar(ASK).bind(name).bind(package).fetch_one(pool).await)
}

/// Those with submissions, whether or not they are still served.
pub async fn attempted(database: &Database) -> Result<Vec<String>> {
    const LIST: &str = "SELECT name FROM problems WHERE EXISTS (SELECT 1 FROM submissions WHERE problem = name)";
    on!(database, pool => sqlx::query_scalar(LIST).fetch_all(pool).await)
}

pub async fn shown(database: &Database, name: &str) -> Result<Shown> {
    const FIND: &str = "SELECT shown FROM problems WHERE name = $1";
    on!(database, pool => sqlx::query_scalar(FIND).bind(name).fetch_one(pool).await)
}

pub async fn set_shown(database: &Database, name: &str, shown: Shown) -> Result<()> {
    const SET: &str = "UPDATE problems SET shown = $1 WHERE name = $2";
    on!(database, pool => sqlx::query(SET).bind(shown).bind(name).execute(pool).await.map(drop))
}

/// Drawn cases that one of the two problems hides stay hidden.
pub async fn move_submissions(database: &Database, from: &str, to: &str) -> Result<()> {
    const STEPS: [&str; 3] = [
        "UPDATE problems SET shown = 'samples' WHERE name = $2 AND (SELECT shown FROM problems WHERE name = $1) = 'samples'",
        "UPDATE rejudgings SET problem = $2 WHERE problem = $1",
        "UPDATE submissions SET problem = $2 WHERE problem = $1",
    ];
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        for step in STEPS {
            sqlx::query(step).bind(from).bind(to).execute(&mut *transaction).await?;
        }
        transaction.commit().await
    })
}
