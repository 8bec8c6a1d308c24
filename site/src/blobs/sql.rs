//! Archives in the database, in parts. No version is ever deleted.

use crate::database::Database;
use anyhow::Result;
use std::{io::Write, path::Path, time::Instant};
use tokio::{fs::File, io::AsyncReadExt};

const PART_BYTES: u64 = 2 << 20;

pub async fn is_stored(database: &Database, digest: &str) -> sqlx::Result<bool> {
    const ASK: &str = "SELECT EXISTS (SELECT 1 FROM blobs WHERE digest = $1)";
    Ok(on!(database, pool => value!(pool, ASK, digest))? == Some(true))
}

/// Each part is committed alone, so that no submission waits for a large upload.
pub async fn store(database: &Database, digest: &str, archive: &Path) -> Result<()> {
    const ADD_PART: &str = "INSERT INTO package_parts VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
    const ADD: &str = "INSERT INTO blobs VALUES ($1) ON CONFLICT DO NOTHING";
    if is_stored(database, digest).await? {
        return Ok(());
    }
    let mut file = File::open(archive).await?;
    for number in 0..file.metadata().await?.len().div_ceil(PART_BYTES) as i64 {
        let mut content = Vec::with_capacity(PART_BYTES as usize);
        (&mut file).take(PART_BYTES).read_to_end(&mut content).await?;
        let started = Instant::now();
        on!(database, pool => change!(pool, ADD_PART, digest, number, &content))?;
        // SQLite's writers do not queue. They try again now and then, and must find a gap.
        if !database.is_shared() && content.len() as u64 == PART_BYTES {
            tokio::time::sleep(started.elapsed()).await;
        }
    }
    on!(database, pool => change!(pool, ADD, digest))?;
    Ok(())
}

pub async fn fetch(database: &Database, digest: &str, into: &mut (impl Write + Send)) -> Result<()> {
    const PART: &str = "SELECT content FROM package_parts WHERE package = $1 AND number = $2";
    anyhow::ensure!(is_stored(database, digest).await?, "that version of the problem was not kept");
    for number in 0i64.. {
        let part: Option<Vec<u8>> = on!(database, pool => value!(pool, PART, digest, number))?;
        let Some(part) = part else { break };
        into.write_all(&part)?;
    }
    Ok(())
}
