//! Archives in PostgreSQL, from which workers fetch them. On SQLite only the server judges, and it has the files.

use crate::database::{Database, Pool};
use anyhow::{Result, bail, ensure};
use sqlx::PgConnection;
use std::{
    fs::File,
    io::{Read, Write},
    path::Path,
};

const PART_BYTES: u64 = 8 << 20;

/// Stores an archive unless it is there, and deletes the one that it replaces unless another problem has that too.
pub async fn replace(connection: &mut PgConnection, old: Option<&str>, digest: &str, archive: &Path) -> Result<()> {
    const IS_STORED: &str = "SELECT EXISTS (SELECT FROM package_parts WHERE package = $1)";
    const ADD: &str = "INSERT INTO package_parts VALUES ($1, $2, $3)";
    const FORGET: &str =
        "DELETE FROM package_parts WHERE package = $1 AND NOT EXISTS (SELECT FROM problems WHERE package = $1)";
    sqlx::query(FORGET).bind(old).execute(&mut *connection).await?;
    if sqlx::query_scalar(IS_STORED).bind(digest).fetch_one(&mut *connection).await? {
        return Ok(());
    }
    let file = File::open(archive)?;
    for number in 0..file.metadata()?.len().div_ceil(PART_BYTES) as i64 {
        let mut content = Vec::new();
        (&file).take(PART_BYTES).read_to_end(&mut content)?;
        sqlx::query(ADD).bind(digest).bind(number).bind(content).execute(&mut *connection).await?;
    }
    Ok(())
}

pub async fn fetch(database: &Database, digest: &str, into: &mut (impl Write + Send)) -> Result<()> {
    const PART: &str = "SELECT content FROM package_parts WHERE package = $1 AND number = $2";
    let Pool::Postgres(pool) = &database.pool else { bail!("the problem is no longer served") };
    for number in 0i64.. {
        let part: Option<Vec<u8>> = sqlx::query_scalar(PART).bind(digest).bind(number).fetch_optional(pool).await?;
        ensure!(part.is_some() || number > 0, "the problem was replaced while it was being fetched");
        let Some(part) = part else { break };
        into.write_all(&part)?;
    }
    Ok(())
}
