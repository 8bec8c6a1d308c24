//! Answer tables, one SQLite file each. A file gets its name only once it is whole, and is trusted only while it has
//! the digest that it had when the reference last gave all its answers.

use assize_judge::{
    Digest, Error, Judge, Result,
    cache::{sealed, unsealed},
    files,
};
use assize_reference::{AnswerTable, Batch, TableStore};
use serde::de::DeserializeOwned;
use sqlx::{
    ConnectOptions, Connection, SqliteConnection,
    migrate::Migrator,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
};
use std::{
    cmp::Reverse,
    fs::{self, File, FileTimes, TryLockError},
    io,
    ops::Range,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    thread,
    time::{Duration, SystemTime},
};
use tokio::runtime::Handle;

static MIGRATOR: Migrator = sqlx::migrate!("../migrations/answers");
const TABLES_KEPT: usize = 16;
const DIGESTS: &str = "table-digests";

type Fill<'a> = &'a mut dyn FnMut(&mut dyn FnMut(Batch) -> Result<()>) -> Result<()>;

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
    file: File,
    /// When it was last written to, as of its opening.
    modified: SystemTime,
}

fn failure(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::Machine(format!("the answer table {}: {cause}; deleting it is safe", path.display()))
}

/// A whole list goes in one parameter, which SQLite's `json_each` unpacks far faster than sqlx binds values.
fn json(list: &impl serde::Serialize) -> String {
    serde_json::to_string(list).expect("numbers and strings")
}

impl<'a> Tables<'a> {
    pub fn new(runtime: &'a Handle, judge: &'a Judge) -> Self {
        Self { runtime, judge, folder: judge.cache().join("tables"), telling: judge.cache().join("telling") }
    }

    fn open(&self, path: &Path, rows: u64) -> Result<Stored> {
        let file = File::open(path)?;
        let modified = file.metadata()?.modified()?;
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
        let _ = file.set_times(FileTimes::new().set_accessed(SystemTime::now()));
        Ok(Stored {
            runtime: self.runtime.clone(),
            path: path.into(),
            connection: connection.into(),
            changes,
            file,
            modified,
        })
    }

    /// Waits for any other process that is filling a table, in a way that Ctrl-C can end.
    fn take_turn(&self) -> Result<File> {
        let lock = files::create_private_folder(&self.folder).and_then(|()| File::create(self.folder.join(".lock")));
        let lock = lock.map_err(|cause| Error::unwritable(&self.folder, cause))?;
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
                    tables.push((Reverse(entry.metadata()?.accessed()?), entry.path()))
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

    fn build(&self, path: &Path, fill: Fill) -> Result<()> {
        self.tidy()?;
        let unwritable = |cause| Error::unwritable(&self.folder, cause);
        let unfinished = files::unfinished_file(path).map_err(unwritable)?;
        let failed = |cause: sqlx::Error| Error::unwritable(&self.folder, cause);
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
        unfinished.as_file().sync_all().map_err(unwritable)?;
        unfinished.persist(path).map(drop).map_err(|cause| unwritable(cause.error))
    }
}

impl TableStore for Tables<'_> {
    fn open_or_fill(&self, key: Digest, conditions: Digest, rows: u64, fill: Fill) -> Result<Box<dyn AnswerTable>> {
        let path = self.folder.join(format!("{key}.sqlite"));
        let digests = self.judge.memos(DIGESTS);
        let memo = Digest::of(&(key, conditions));
        let trusted = || {
            let digest: String = digests.recall(memo)?;
            self.open(&path, rows).ok().filter(|table| table.digest().is_ok_and(|now| now == digest))
        };
        if let Some(table) = trusted() {
            return Ok(Box::new(table));
        }
        let _turn = self.take_turn()?;
        if let Some(table) = trusted() {
            return Ok(Box::new(table));
        }
        let table = match self.open(&path, rows) {
            Ok(table) if table.agrees_with(fill)? => table,
            _ => self.build(&path, fill).and_then(|()| self.open(&path, rows))?,
        };
        digests.remember(memo, &table.digest()?);
        Ok(Box::new(table))
    }

    fn telling_rows(&self, key: Digest, rules: Digest, choose: &dyn Fn() -> Result<Vec<u64>>) -> Result<Vec<u64>> {
        let path = self.telling.join(format!("{key}-{rules}.json"));
        let stored = || unsealed(rules, &fs::read_to_string(&path).ok()?);
        if let Some(rows) = stored() {
            return Ok(rows);
        }
        let _turn = self.take_turn()?;
        if let Some(rows) = stored() {
            return Ok(rows);
        }
        let rows = choose()?;
        let text = sealed(rules, &rows).unwrap_or_default();
        let written =
            files::create_private_folder(&self.telling).and_then(|()| files::write_privately(&path, text.as_bytes()));
        written.map_err(|cause| Error::unwritable(&self.telling, cause))?;
        Ok(rows)
    }
}

impl Stored {
    fn digest(&self) -> io::Result<String> {
        Ok(Digest::of_reader(&self.file)?.to_string())
    }

    /// Whether the reference gives these very answers now.
    fn agrees_with(&self, fill: Fill) -> Result<bool> {
        let mut changes_seen = 0;
        let mut differs = false;
        let filled = fill(&mut |Batch { first_row, answers, changes }| {
            let numbers = Vec::from_iter(changes_seen..changes_seen + changes.len() as u64);
            changes_seen += changes.len() as u64;
            differs = !self.answers_between(first_row..first_row + answers.len() as u64).is_ok_and(|it| it == answers)
                || !self.changes(&numbers).is_ok_and(|stored| stored == changes);
            if differs { Err(failure(&self.path, "an answer differs")) } else { Ok(()) }
        });
        if differs { Ok(false) } else { filled.map(|()| changes_seen == self.changes) }
    }

    /// `query` takes one JSON parameter, and gives one JSON list: sqlx hands over single rows far more slowly.
    fn look_up<T: DeserializeOwned>(&self, query: &'static str, asked: &[u64], count: usize) -> Result<Vec<T>> {
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let query = sqlx::query_scalar::<_, String>(query).bind(json(&asked));
        let list =
            self.runtime.block_on(query.fetch_one(&mut *connection)).map_err(|cause| failure(&self.path, cause))?;
        if self.file.metadata()?.modified()? != self.modified {
            return Err(failure(&self.path, "it was changed while it was in use"));
        }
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
