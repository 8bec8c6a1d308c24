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
use assize_judge::files;
use sqlx::{
    ConnectOptions, SqliteConnection,
    migrate::{MigrateError, Migrator},
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
};
use std::{fs::File, io, os::unix::fs::OpenOptionsExt, path::Path, time::Duration};

/// In the state folder.
pub const HISTORY: &str = "assize.sqlite";
pub const SITE: &str = "site.sqlite";

/// A rollback journal, since a home folder may be on a network file system, where WAL's shared memory does not work.
fn connection_options(path: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new()
        .filename(path)
        .journal_mode(SqliteJournalMode::Delete)
        .synchronous(SqliteSynchronous::Normal)
        .busy_timeout(Duration::from_secs(60))
}

/// Closes a database that an earlier release left open to every user. SQLite gives new side files its mode.
pub fn make_private(database: &Path) -> io::Result<()> {
    ["", "-wal", "-shm", "-journal"].iter().try_for_each(|ending| {
        let mut path = database.as_os_str().to_owned();
        path.push(ending);
        files::make_private(path.as_ref())
    })
}

fn explained(error: MigrateError) -> anyhow::Error {
    match error {
        MigrateError::VersionMissing(_) => bad_input("a newer Assize has written to it; upgrade this one".into()),
        other => other.into(),
    }
}

/// Opens or creates a database that several processes may use at once, and brings its schema up to date.
async fn open_shared(options: &SqliteConnectOptions, migrator: &Migrator) -> Result<SqliteConnection> {
    let path = options.get_filename();
    let open = async {
        path.parent().map_or(Ok(()), files::create_private_folder)?;
        // sqlx takes no lock around SQLite migrations, and a change of journal does not wait for one.
        let lock = File::create(path.with_added_extension("lock"))?;
        lock.lock()?;
        // Closing a file drops every lock that SQLite has on it in this process, so only a new one is opened here.
        match File::options().write(true).create_new(true).mode(0o600).open(path) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => make_private(path)?,
            created => drop(created?),
        }
        let mut connection = options.connect().await?;
        migrator.run(&mut connection).await.map_err(explained)?;
        anyhow::Ok(connection)
    };
    open.await.with_context(|| format!("cannot open {}", path.display()))
}
