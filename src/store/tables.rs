//! Answer tables, one SQLite file each. A file gets its name only once it is whole, so one that is found can be trusted.

use assize_judge::{Digest, Error, Judge, Result, files};
use assize_reference::{AnswerTable, Batch, TableStore};
use serde::de::DeserializeOwned;
use sqlx::{
    ConnectOptions, Connection, SqliteConnection,
    migrate::Migrator,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
};
use std::{
    cmp::Reverse,
    fs::{self, File, TryLockError},
    io,
    ops::Range,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    thread,
    time::{Duration, SystemTime},
};
use tokio::runtime::Handle;

static MIGRATOR: Migrator = sqlx::migrate!("migrations/answers");
const TABLES_KEPT: usize = 16;

pub struct Tables<'a> {
    runtime: &'a Handle,
    judge: &'a Judge,
    folder: PathBuf,
    /// Holds the telling rows of each table, as JSON.
    telling: PathBuf,
}

struct Stored {
    runtime: Handle,
    path: PathBuf,
    connection: Mutex<SqliteConnection>,
    changes: u64,
}

fn failure(path: &Path, cause: impl std::fmt::Display) -> Error {
    io::Error::other(format!("the answer table {}: {cause}; deleting it is safe", path.display())).into()
}

/// A whole list goes in one parameter, which SQLite's `json_each` unpacks far faster than sqlx binds values.
fn json(list: &impl serde::Serialize) -> String {
    serde_json::to_string(list).expect("numbers and strings")
}

impl<'a> Tables<'a> {
    pub fn new(runtime: &'a Handle, judge: &'a Judge) -> Self {
        Self { runtime, judge, folder: judge.cache().join("tables"), telling: judge.cache().join("telling") }
    }

    fn open(&self, path: &Path, rows: u64) -> Result<Box<dyn AnswerTable>> {
        let open = async {
            let mut connection =
                SqliteConnectOptions::new().filename(path).read_only(true).immutable(true).connect().await?;
            let ends = sqlx::query_as(
                "SELECT (SELECT max(row) + 1 FROM answers), coalesce((SELECT max(number) FROM changes), 0)",
            );
            let (stored_rows, changes): (u64, u64) = ends.fetch_one(&mut connection).await?;
            sqlx::Result::<_>::Ok((connection, stored_rows, changes))
        };
        let (connection, stored_rows, changes) = self.runtime.block_on(open).map_err(|cause| failure(path, cause))?;
        if stored_rows != rows {
            return Err(failure(path, "rows are missing"));
        }
        let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
        Ok(Box::new(Stored {
            runtime: self.runtime.clone(),
            path: path.into(),
            connection: connection.into(),
            changes,
        }))
    }

    /// Waits for any other process that is filling a table, in a way that Ctrl-C can end.
    fn take_turn(&self) -> Result<File> {
        fs::create_dir_all(&self.folder)?;
        let lock = File::create(self.folder.join(".lock"))?;
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(lock),
                Err(TryLockError::Error(cause)) => return Err(cause.into()),
                Err(TryLockError::WouldBlock) => self.judge.check_interrupted()?,
            }
            thread::sleep(Duration::from_millis(20));
        }
    }

    /// Whoever has the turn knows that any unfinished file was abandoned.
    fn tidy(&self) -> io::Result<()> {
        let mut tables = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            match entry.file_name().to_string_lossy() {
                name if name.ends_with(".sqlite") => {
                    tables.push((Reverse(entry.metadata()?.modified()?), entry.path()))
                }
                name if name != ".lock" => fs::remove_file(entry.path())?,
                _ => {}
            }
        }
        tables.sort();
        tables.iter().skip(TABLES_KEPT - 1).try_for_each(|(_, path)| fs::remove_file(path))?;
        files::remove_unfinished(&self.telling);
        let has_table = |rows: &PathBuf| {
            let name = files::file_name(rows);
            name.split_once('-').is_some_and(|(key, _)| self.folder.join(format!("{key}.sqlite")).exists())
        };
        files::entries(&self.telling)?.iter().filter(|rows| !has_table(rows)).try_for_each(fs::remove_file)
    }
}

impl TableStore for Tables<'_> {
    fn open_or_fill(
        &self,
        key: Digest,
        rows: u64,
        fill: &mut dyn FnMut(&mut dyn FnMut(Batch) -> Result<()>) -> Result<()>,
    ) -> Result<Box<dyn AnswerTable>> {
        let path = self.folder.join(format!("{key}.sqlite"));
        if let Ok(table) = self.open(&path, rows) {
            return Ok(table);
        }
        let _turn = self.take_turn()?;
        if let Ok(table) = self.open(&path, rows) {
            return Ok(table);
        }
        self.tidy()?;
        let unfinished = files::unfinished_file(&path)?;
        let failed = |cause| failure(&path, cause);
        // Nothing reads the file until it is renamed, so it needs no journal.
        let options = SqliteConnectOptions::new().filename(unfinished.path()).journal_mode(SqliteJournalMode::Off);
        let mut connection =
            self.runtime.block_on(options.synchronous(SqliteSynchronous::Off).connect()).map_err(failed)?;
        self.runtime.block_on(MIGRATOR.run(&mut connection)).map_err(|cause| failed(cause.into()))?;
        let mut transaction = self.runtime.block_on(connection.begin()).map_err(failed)?;
        fill(&mut |batch| {
            let insert = sqlx::query(
                "INSERT INTO answers SELECT $1 + key, value FROM json_each($2);
                 INSERT INTO changes (row) SELECT value FROM json_each($3)",
            );
            let insert = insert.bind(batch.first_row as i64).bind(json(&batch.answers)).bind(json(&batch.changes));
            self.runtime.block_on(insert.execute(&mut *transaction)).map(drop).map_err(failed)
        })?;
        self.runtime.block_on(transaction.commit()).map_err(failed)?;
        self.runtime.block_on(connection.close()).map_err(failed)?;
        unfinished.as_file().sync_all()?;
        unfinished.persist(&path).map_err(io::Error::from)?;
        self.open(&path, rows)
    }

    fn telling_rows(&self, key: Digest, rules: Digest, choose: &dyn Fn() -> Result<Vec<u64>>) -> Result<Vec<u64>> {
        let path = self.telling.join(format!("{key}-{rules}.json"));
        let stored = || serde_json::from_slice(&fs::read(&path).ok()?).ok();
        if let Some(rows) = stored() {
            return Ok(rows);
        }
        let _turn = self.take_turn()?;
        if let Some(rows) = stored() {
            return Ok(rows);
        }
        let rows = choose()?;
        fs::create_dir_all(&self.telling)?;
        files::write_atomically(&path, json(&rows).as_bytes())?;
        Ok(rows)
    }
}

impl Stored {
    /// `query` takes one JSON parameter, and gives one JSON list: sqlx hands over single rows far more slowly.
    fn look_up<T: DeserializeOwned>(&self, query: &'static str, asked: &[u64], count: usize) -> Result<Vec<T>> {
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let query = sqlx::query_scalar::<_, String>(query).bind(json(&asked));
        let list =
            self.runtime.block_on(query.fetch_one(&mut *connection)).map_err(|cause| failure(&self.path, cause))?;
        let found: Vec<T> = serde_json::from_str(&list).map_err(|cause| failure(&self.path, cause))?;
        if found.len() == count { Ok(found) } else { Err(failure(&self.path, "rows are missing")) }
    }
}

impl AnswerTable for Stored {
    fn answers(&self, rows: &[u64]) -> Result<Vec<String>> {
        const ASK: &str = "SELECT json_group_array(answer ORDER BY asked.key)
            FROM json_each($1) AS asked JOIN answers ON row = asked.value";
        self.look_up(ASK, rows, rows.len())
    }

    fn answers_between(&self, rows: Range<u64>) -> Result<Vec<String>> {
        const ASK: &str =
            "SELECT json_group_array(answer ORDER BY row) FROM answers WHERE row >= $1 ->> 0 AND row < $1 ->> 1";
        self.look_up(ASK, &[rows.start, rows.end], rows.count())
    }

    fn change_count(&self) -> u64 {
        self.changes
    }

    fn changes(&self, numbers: &[u64]) -> Result<Vec<u64>> {
        const ASK: &str = "SELECT json_group_array(row ORDER BY asked.key)
            FROM json_each($1) AS asked JOIN changes ON number = asked.value + 1";
        self.look_up(ASK, numbers, numbers.len())
    }
}
