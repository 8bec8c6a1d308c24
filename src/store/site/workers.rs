//! What a site on PostgreSQL knows of its workers.

use super::{Database, jobs::SCHEMA};
use anyhow::Result;
use sqlx::{Postgres, Transaction};
use std::time::Duration;

/// A worker that has been silent for this long has its jobs taken from it.
pub const SILENCE: Duration = Duration::from_secs(8);
/// Names an advisory lock, which PostgreSQL releases however its holder ends.
const STANDING_BACK: i32 = 0x6173_7369;

#[derive(Default)]
pub struct Workforce {
    pub working: i64,
    pub standing_back: i64,
}

impl Database {
    /// It holds until the result is dropped.
    pub async fn announce_standing_back(&self) -> sqlx::Result<Option<Transaction<'static, Postgres>>> {
        let Self::Postgres(pool) = self else { return Ok(None) };
        let mut notice = pool.begin().await?;
        sqlx::query("SELECT pg_advisory_xact_lock_shared($1, 0)").bind(STANDING_BACK).execute(&mut *notice).await?;
        Ok(Some(notice))
    }

    pub async fn workforce(&self) -> Result<Workforce> {
        const COUNT: &str = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND classid = $1::oid
            AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
        let Self::Postgres(pool) = self else { return Ok(Workforce::default()) };
        let standing_back = sqlx::query_scalar(COUNT).bind(STANDING_BACK).fetch_one(pool).await?;
        let registered = graphile_worker::WorkerUtils::new(pool.clone(), SCHEMA).list_active_workers(SILENCE).await?;
        Ok(Workforce { working: registered.iter().filter(|worker| !worker.is_stale).count() as i64, standing_back })
    }
}
