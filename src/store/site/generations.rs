//! The sources that tests are generated for, each with a document of what is known of it.

use super::Database;
use sqlx::Result;

impl Database {
    pub async fn add_generation(&self, account: i64, file_name: &str, source: &[u8], document: &str) -> Result<i64> {
        const ADD: &str =
            "INSERT INTO generations (account, file_name, source, document) VALUES ($1, $2, $3, $4) RETURNING id";
        let ids: Vec<i64> = on!(self, pool => sqlx::query_scalar(ADD).bind(account).bind(file_name).bind(source)
            .bind(document).fetch_all(pool).await)?;
        ids.first().copied().ok_or(sqlx::Error::RowNotFound)
    }

    /// Its owner, file name, source and document.
    pub async fn generation(&self, id: i64) -> Result<Option<(i64, String, Vec<u8>, String)>> {
        const FIND: &str = "SELECT account, file_name, source, document FROM generations WHERE id = $1";
        on!(self, pool => sqlx::query_as(FIND).bind(id).fetch_optional(pool).await)
    }

    /// Ids and file names, newest first.
    pub async fn generations(&self, account: i64, before: i64, limit: i64) -> Result<Vec<(i64, String)>> {
        const LIST: &str =
            "SELECT id, file_name FROM generations WHERE account = $1 AND id < $2 ORDER BY id DESC LIMIT $3";
        on!(self, pool => sqlx::query_as(LIST).bind(account).bind(before).bind(limit).fetch_all(pool).await)
    }

    pub async fn update_generation(&self, id: i64, document: &str) -> Result<()> {
        const SET: &str = "UPDATE generations SET document = $1 WHERE id = $2";
        on!(self, pool => sqlx::query(SET).bind(document).bind(id).execute(pool).await.map(drop))
    }
}
