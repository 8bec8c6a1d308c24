//! What a site on PostgreSQL knows of its workers.

use crate::database::{Database, GRAPHILE_SCHEMA, Pool};
use anyhow::Result;
use sqlx::{Postgres, Transaction};
use std::time::Duration;

/// A worker that has been silent for this long has its jobs taken from it.
pub const SILENCE: Duration = Duration::from_secs(8);
/// Names an advisory lock, which PostgreSQL releases however its holder ends.
const STANDING_BACK: i32 = 0x6173_7369;

#[derive(Default)]
pub struct Workforce {
    pub is_any_working: bool,
    pub standing_back: i64,
}

/// It holds until the result is dropped.
pub async fn announce_standing_back(database: &Database) -> sqlx::Result<Option<Transaction<'static, Postgres>>> {
    let Pool::Postgres(pool) = &database.pool else { return Ok(None) };
    let mut notice = pool.begin().await?;
    sqlx::query("SELECT pg_advisory_xact_lock_shared($1, 0)").bind(STANDING_BACK).execute(&mut *notice).await?;
    Ok(Some(notice))
}

pub async fn count(database: &Database) -> Result<Workforce> {
    const COUNT: &str = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND classid = $1::oid
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
    let Pool::Postgres(pool) = &database.pool else { return Ok(Workforce::default()) };
    let standing_back = sqlx::query_scalar(COUNT).bind(STANDING_BACK).fetch_one(pool).await?;
    let graphile = graphile_worker::WorkerUtils::new(pool.clone(), GRAPHILE_SCHEMA);
    let registered = graphile.list_active_workers(SILENCE).await?;
    Ok(Workforce { is_any_working: registered.iter().any(|worker| !worker.is_stale), standing_back })
}
