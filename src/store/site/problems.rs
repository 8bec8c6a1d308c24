//! Each problem's settings, and the archive that workers fetch it by.

use super::Database;
use anyhow::{Result, ensure};
use std::{
    fs::File,
    io::{Read, Write},
    path::Path,
};

const PART_BYTES: u64 = 8 << 20;

impl Database {
    /// Makes an archive the problem's current one. A problem keeps the seed that it first got.
    pub async fn publish(&self, name: &str, package: &str, archive: &Path, seed: i64) -> Result<()> {
        const SET: &str = "INSERT INTO problems (name, package, seed, shown) VALUES ($1, $2, $3, 'drawn')
            ON CONFLICT (name) DO UPDATE SET package = excluded.package";
        let pool = match self {
            // Only this process judges, and it has the file.
            Self::Sqlite(pool) => {
                return Ok(sqlx::query(SET).bind(name).bind(package).bind(seed).execute(pool).await.map(drop)?);
            }
            Self::Postgres(pool) => pool,
        };
        let mut transaction = pool.begin().await?;
        sqlx::query(SET).bind(name).bind(package).bind(seed).execute(&mut *transaction).await?;
        let is_stored =
            sqlx::query_scalar("SELECT EXISTS (SELECT FROM package_parts WHERE package = $1)").bind(package);
        let (is_stored, file): (bool, _) = (is_stored.fetch_one(&mut *transaction).await?, File::open(archive)?);
        for number in (0..file.metadata()?.len().div_ceil(PART_BYTES) as i64).filter(|_| !is_stored) {
            let mut content = Vec::new();
            (&file).take(PART_BYTES).read_to_end(&mut content)?;
            let add =
                sqlx::query("INSERT INTO package_parts VALUES ($1, $2, $3)").bind(package).bind(number).bind(content);
            add.execute(&mut *transaction).await?;
        }
        sqlx::query("DELETE FROM package_parts WHERE package NOT IN (SELECT package FROM problems)")
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    pub async fn fetch_package(&self, package: &str, into: &mut (impl Write + Send)) -> Result<()> {
        let Self::Postgres(pool) = self else { anyhow::bail!("the problem is no longer served") };
        for number in 0i64.. {
            let part = sqlx::query_scalar("SELECT content FROM package_parts WHERE package = $1 AND number = $2");
            let part: Option<Vec<u8>> = part.bind(package).bind(number).fetch_optional(pool).await?;
            ensure!(part.is_some() || number > 0, "the problem was replaced while it was being fetched");
            let Some(part) = part else { break };
            into.write_all(&part)?;
        }
        Ok(())
    }

    /// Whether any verdict that stands for a problem was given by another package than this one.
    pub async fn has_other_verdicts(&self, name: &str, package: &str) -> sqlx::Result<bool> {
        const ASK: &str = "SELECT EXISTS (SELECT 1 FROM submissions
            JOIN results ON submission = id AND results.round = submissions.round WHERE problem = $1 AND package <> $2)";
        on!(self, pool => sqlx::query_scalar(ASK).bind(name).bind(package).fetch_one(pool).await)
    }

    /// Those with submissions, whether or not they are still served.
    pub async fn attempted_problems(&self) -> sqlx::Result<Vec<String>> {
        const LIST: &str = "SELECT name FROM problems WHERE EXISTS (SELECT 1 FROM submissions WHERE problem = name)";
        on!(self, pool => sqlx::query_scalar(LIST).fetch_all(pool).await)
    }

    /// Which failing cases a problem shows students.
    pub async fn shown(&self, problem: &str) -> sqlx::Result<String> {
        on!(self, pool => sqlx::query_scalar("SELECT shown FROM problems WHERE name = $1").bind(problem)
            .fetch_one(pool).await)
    }

    pub async fn set_shown(&self, problem: &str, shown: &str) -> sqlx::Result<()> {
        const SET: &str = "UPDATE problems SET shown = $1 WHERE name = $2";
        on!(self, pool => sqlx::query(SET).bind(shown).bind(problem).execute(pool).await.map(drop))
    }
}
