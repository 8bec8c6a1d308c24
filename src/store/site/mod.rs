//! The web site's database, in SQLite or in PostgreSQL. One text of each query serves both.

/// Runs the same code on either kind of pool. sqlx's `Any` knows too few types.
macro_rules! on {
    ($database:expr, $pool:ident => $body:expr) => {
        match $database {
            Database::Sqlite($pool) => $body,
            Database::Postgres($pool) => $body,
        }
    };
}

mod accounts;
mod generations;
mod jobs;
mod problems;
mod submissions;
mod workers;

pub use accounts::{Account, Purpose, Role};
pub use jobs::{Claim, Job, Progress, Redactions, Release, Verdicted};
pub use submissions::{Filter, NewSubmission, Standing, Submission};
pub use workers::{SILENCE, Workforce};

use super::connection_options;
use anyhow::{Context, Result};
use assize_judge::Error;
use sqlx::{
    Connection, Executor, PgConnection, PgPool, SqlitePool,
    migrate::Migrator,
    postgres::PgPoolOptions,
    sqlite::{SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous},
};
use std::{path::Path, time::Duration};

static SQLITE: Migrator = sqlx::migrate!("migrations/site/sqlite");
static POSTGRES: Migrator = sqlx::migrate!("migrations/site/postgres");
const CONNECTIONS: u32 = 8;
/// How long a request waits for PostgreSQL to come back.
const PATIENCE: Duration = Duration::from_secs(5);
const FRESH: Duration = Duration::from_millis(500);
/// A machine that loses power would otherwise hold its locks for two hours.
const KEEP_ALIVE: &str = "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3";
/// Any number will do, as long as every process uses the same.
const MIGRATION_LOCK: i64 = 0x6173_7369_7a65;

#[derive(Clone)]
pub enum Database {
    Sqlite(SqlitePool),
    Postgres(PgPool),
}

pub fn is_postgres(url: &str) -> bool {
    url.starts_with("postgres://") || url.starts_with("postgresql://")
}

/// Any file system that is not known may be a network's.
fn is_on_a_local_disk(database: &Path) -> bool {
    use nix::sys::statfs::*;
    const XFS: FsType = FsType(0x5846_5342);
    const ZFS: FsType = FsType(0x2fc1_2fc1);
    let local = [EXT4_SUPER_MAGIC, XFS, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC, ZFS, TMPFS_MAGIC, OVERLAYFS_SUPER_MAGIC];
    let found = statfs(database).or_else(|_| statfs(&database.with_file_name(".")));
    found.is_ok_and(|disk| local.contains(&disk.filesystem_type()))
}

pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

impl Database {
    pub async fn sqlite(path: &Path) -> Result<Self> {
        // A submission that was acknowledged must outlast a power cut.
        let mut options = connection_options(path).synchronous(SqliteSynchronous::Extra);
        // With WAL, a page never waits for a write.
        if is_on_a_local_disk(path) {
            options = options.journal_mode(SqliteJournalMode::Wal);
        }
        super::open_shared(&options, &SQLITE).await?.close().await?;
        let pool = SqlitePoolOptions::new().max_connections(CONNECTIONS).test_before_acquire(false);
        Ok(Self::Sqlite(pool.connect_with(options).await?))
    }

    /// `jobs` is how many submissions this process judges at once.
    pub async fn postgres(url: &str, jobs: usize) -> Result<Self> {
        let options = PgPoolOptions::new().max_connections(CONNECTIONS + jobs as u32).acquire_timeout(PATIENCE);
        // Only a connection that has lain idle is worth a round trip to test.
        let options = options.test_before_acquire(false).before_acquire(|connection, state| {
            Box::pin(
                async move { if state.idle_for < FRESH { Ok(true) } else { connection.ping().await.map(|()| true) } },
            )
        });
        // The URL may hold a password, so it is not repeated.
        let unreachable = |cause| {
            Error::Input(format!("cannot connect to PostgreSQL ({cause}); check --database, and that the server runs"))
        };
        // A pool reports only that it timed out, and one connection tells why.
        let first = tokio::time::timeout(PATIENCE, PgConnection::connect(url)).await;
        let mut first = first.unwrap_or_else(|late| Err(sqlx::Error::Io(late.into()))).map_err(unreachable)?;
        let encoding: String = sqlx::query_scalar("SHOW server_encoding").fetch_one(&mut first).await?;
        if !["UTF8", "SQL_ASCII"].contains(&encoding.as_str()) {
            let why = format!(
                "the database is in {encoding}, which cannot hold every verdict; make one with createdb -E UTF8 -T template0"
            );
            return Err(Error::Input(why).into());
        }
        first.close().await?;
        let options =
            options.after_connect(|connection, _| Box::pin(async { connection.execute(KEEP_ALIVE).await.map(drop) }));
        let pool = options.connect(url).await.map_err(unreachable)?;
        // Processes that start together take turns.
        let mut turn = pool.begin().await?;
        sqlx::query("SELECT pg_advisory_xact_lock($1)").bind(MIGRATION_LOCK).execute(&mut *turn).await?;
        POSTGRES.run(&pool).await.map_err(super::explained).context("cannot bring the database up to date")?;
        graphile_worker::WorkerUtils::new(pool.clone(), jobs::SCHEMA)
            .migrate()
            .await
            .context("cannot set up the job queue")?;
        turn.commit().await?;
        Ok(Self::Postgres(pool))
    }

    pub async fn ping(&self) -> sqlx::Result<()> {
        on!(self, pool => sqlx::query("SELECT 1").execute(pool).await.map(drop))
    }

    pub async fn close(&self) {
        on!(self, pool => _ = tokio::time::timeout(PATIENCE, pool.close()).await)
    }
}
