//! How every SQLite file is opened: privately, and safely on a network file system.

use anyhow::{Context, Result};
use assize_judge::{Error, files};
use sqlx::{
    ConnectOptions, SqliteConnection,
    migrate::{MigrateError, Migrator},
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
};
use std::{fs::File, io, os::unix::fs::OpenOptionsExt, path::Path, time::Duration};

/// In the state folder.
pub const HISTORY: &str = "assize.sqlite";
/// In the state folder, unless the operator names another database.
pub const SITE: &str = "site.sqlite";

/// A rollback journal, since a home folder may be on a network file system, where WAL's shared memory does not work.
pub fn connection_options(path: &Path) -> SqliteConnectOptions {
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

/// Says what to do about a database that a later release has migrated.
pub fn explained(error: MigrateError) -> anyhow::Error {
    match error {
        MigrateError::VersionMissing(_) => {
            Error::Input("a newer Assize has written to it; upgrade this one".into()).into()
        }
        other => other.into(),
    }
}

/// Opens or creates a database that several processes may use at once, and brings its schema up to date.
pub async fn open_shared(options: &SqliteConnectOptions, migrator: &Migrator) -> Result<SqliteConnection> {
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
