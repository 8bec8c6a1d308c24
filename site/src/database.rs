//! The site's database, in SQLite or in PostgreSQL. Each subject keeps its queries in its own `sql.rs`.

use crate::clock::Clock;
use anyhow::{Context, Result};
use assize_judge::Error;
use assize_store::sqlite::{connection_options, explained, open_shared};
use sqlx::{
    Connection, Executor, PgConnection, PgPool, SqlitePool,
    migrate::Migrator,
    postgres::PgPoolOptions,
    sqlite::{SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous},
};
use std::{path::Path, time::Duration};
use tokio::{sync::watch, time::timeout};

pub(crate) const GRAPHILE_SCHEMA: &str = "graphile_worker";
static SQLITE: Migrator = sqlx::migrate!("../migrations/site/sqlite");
static POSTGRES: Migrator = sqlx::migrate!("../migrations/site/postgres");
const CONNECTIONS: u32 = 8;
/// How long a request waits for PostgreSQL to come back.
const PATIENCE: Duration = Duration::from_secs(5);
/// Only a connection that has lain idle for this long is worth a round trip to test.
const FRESH: Duration = Duration::from_millis(500);
/// A machine that loses power would otherwise hold its locks for two hours.
const KEEP_ALIVE: &str = "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3";
/// Any number will do, as long as every process uses the same.
const MIGRATION_LOCK: i64 = 0x6173_7369_7a65;

#[derive(Clone)]
pub(crate) enum Pool {
    Sqlite(SqlitePool),
    Postgres(PgPool),
}

/// An open database whose schema is up to date.
#[derive(Clone)]
pub struct Database {
    pub(crate) pool: Pool,
    pub(crate) clock: Clock,
    /// Wakes this process's worker when a job can be taken. SQLite cannot, as PostgreSQL does.
    pub(crate) arrivals: watch::Sender<()>,
}

/// Whether a URL names a PostgreSQL database.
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

/// The URL may hold a password, so it is not repeated.
fn unreachable(cause: sqlx::Error) -> Error {
    Error::Input(format!("cannot connect to PostgreSQL ({cause}); check --database, and that the server runs"))
}

/// A pool reports only that it timed out, and one connection tells why.
async fn require_usable(url: &str) -> Result<()> {
    let connected = timeout(PATIENCE, PgConnection::connect(url)).await;
    let mut connection = connected.unwrap_or_else(|late| Err(sqlx::Error::Io(late.into()))).map_err(unreachable)?;
    let encoding: String = sqlx::query_scalar("SHOW server_encoding").fetch_one(&mut connection).await?;
    if !["UTF8", "SQL_ASCII"].contains(&encoding.as_str()) {
        let advice = "make one with createdb -E UTF8 -T template0";
        let why = format!("the database is in {encoding}, which cannot hold every verdict; {advice}");
        return Err(Error::Input(why).into());
    }
    Ok(connection.close().await?)
}

async fn migrate(pool: &PgPool) -> Result<()> {
    // Processes that start together take turns.
    let mut turn = pool.begin().await?;
    sqlx::query("SELECT pg_advisory_xact_lock($1)").bind(MIGRATION_LOCK).execute(&mut *turn).await?;
    POSTGRES.run(pool).await.map_err(explained).context("cannot bring the database up to date")?;
    let graphile = graphile_worker::WorkerUtils::new(pool.clone(), GRAPHILE_SCHEMA);
    graphile.migrate().await.context("cannot set up the job queue")?;
    Ok(turn.commit().await?)
}

impl Database {
    fn new(pool: Pool, clock: Clock) -> Self {
        Self { pool, clock, arrivals: watch::Sender::new(()) }
    }

    /// Opens or creates a SQLite file.
    pub async fn sqlite(path: &Path, clock: Clock) -> Result<Self> {
        // A submission that was acknowledged must outlast a power cut.
        let mut options = connection_options(path).synchronous(SqliteSynchronous::Extra);
        // With WAL, a page never waits for a write.
        if is_on_a_local_disk(path) {
            options = options.journal_mode(SqliteJournalMode::Wal);
        }
        open_shared(&options, &SQLITE).await?.close().await?;
        let pool = SqlitePoolOptions::new().max_connections(CONNECTIONS).test_before_acquire(false);
        Ok(Self::new(Pool::Sqlite(pool.connect_with(options).await?), clock))
    }

    /// `jobs` is how many submissions this process judges at once.
    pub async fn postgres(url: &str, jobs: usize, clock: Clock) -> Result<Self> {
        require_usable(url).await?;
        let options = PgPoolOptions::new()
            .max_connections(CONNECTIONS + jobs as u32)
            .acquire_timeout(PATIENCE)
            .test_before_acquire(false)
            .before_acquire(|connection, state| {
                Box::pin(async move {
                    if state.idle_for >= FRESH {
                        connection.ping().await?;
                    }
                    Ok(true)
                })
            })
            .after_connect(|connection, _| Box::pin(async { connection.execute(KEEP_ALIVE).await.map(drop) }));
        let pool = options.connect(url).await.map_err(unreachable)?;
        migrate(&pool).await?;
        Ok(Self::new(Pool::Postgres(pool), clock))
    }

    /// Whether other processes run its jobs, as they do on PostgreSQL.
    pub fn is_shared(&self) -> bool {
        matches!(self.pool, Pool::Postgres(_))
    }

    pub(crate) async fn ping(&self) -> sqlx::Result<()> {
        on!(self, pool => sqlx::query("SELECT 1").execute(pool).await.map(drop))
    }

    /// Waits a little for its connections to end.
    pub async fn close(&self) {
        on!(self, pool => _ = timeout(PATIENCE, pool.close()).await)
    }
}
