//! Everything that is kept in a database. But for the site's, the callers are synchronous, and wait here for the runtime.

mod history;
mod outcomes;
pub mod site;
mod tables;

pub use history::History;
pub use outcomes::Outcomes;
pub use tables::Tables;

use crate::app::bad_input;
use anyhow::{Context, Result};
use sqlx::{
    ConnectOptions, SqliteConnection,
    migrate::{MigrateError, Migrator},
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
};
use std::{
    fs::{self, File},
    path::Path,
    time::Duration,
};

fn connection_options(path: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new()
        .filename(path)
        .create_if_missing(true)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Normal)
        .busy_timeout(Duration::from_secs(60))
}

fn explained(error: MigrateError) -> anyhow::Error {
    match error {
        MigrateError::VersionMissing(_) => bad_input("a newer Assize has written to it; upgrade this one".into()),
        other => other.into(),
    }
}

/// Opens or creates a database that several processes may use at once, and brings its schema up to date.
async fn open_shared(path: &Path, migrator: &Migrator) -> Result<SqliteConnection> {
    let open = async {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        // sqlx takes no lock around SQLite migrations, and a switch to WAL does not wait for one.
        let lock = File::create(path.with_added_extension("lock"))?;
        lock.lock()?;
        let mut connection = connection_options(path).connect().await?;
        migrator.run(&mut connection).await.map_err(explained)?;
        anyhow::Ok(connection)
    };
    open.await.with_context(|| format!("cannot open {}", path.display()))
}
