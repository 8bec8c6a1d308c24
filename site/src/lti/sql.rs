//! The queries on the site's key, on platforms, and on launches under way.

use super::model::{Platform, Registration};
use crate::{accounts::tokens::digest, database::Database, ids::PlatformId};
use serde_json::json;
use sqlx::Result;

#[derive(sqlx::FromRow)]
pub struct Launch {
    pub platform: PlatformId,
    pub nonce: String,
    /// The digest of a cookie.
    pub browser: String,
    /// As JSON, once the platform's token has been checked.
    pub message: Option<String>,
}

pub async fn signing_key(database: &Database) -> Result<Option<Vec<u8>>> {
    on!(database, pool => value!(pool, "SELECT private_key FROM signing_keys"))
}

/// Unless there is one.
pub async fn keep_signing_key(database: &Database, key: &[u8]) -> Result<()> {
    on!(database, pool => change!(pool, "INSERT INTO signing_keys VALUES (1, $1) ON CONFLICT DO NOTHING", key).map(drop))
}

pub async fn platforms(database: &Database) -> Result<Vec<Platform>> {
    on!(database, pool => rows!(pool, "SELECT * FROM platforms ORDER BY id"))
}

pub async fn platform(database: &Database, id: PlatformId) -> Result<Platform> {
    on!(database, pool => sqlx::query_as("SELECT * FROM platforms WHERE id = $1").bind(id).fetch_one(pool).await)
}

pub async fn register(database: &Database, registration: &Registration) -> Result<PlatformId> {
    const SET: &str = "INSERT INTO platforms (issuer, client_id, registration) VALUES ($1, $2, $3)
        ON CONFLICT (issuer, client_id) DO UPDATE SET registration = excluded.registration RETURNING id";
    let Registration { issuer, client_id, .. } = registration;
    on!(database, pool => value!(pool, SET, issuer, client_id, json!(registration).to_string()).map(Option::unwrap_or_default))
}

/// False, with nothing changed, while a course is linked to it.
pub async fn forget(database: &Database, id: PlatformId) -> Result<bool> {
    const STEPS: [&str; 3] = [
        "DELETE FROM launches WHERE platform = $1",
        "DELETE FROM identities WHERE platform = $1",
        "DELETE FROM platforms WHERE id = $1",
    ];
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        for step in STEPS {
            match change!(&mut *transaction, step, id) {
                Err(sqlx::Error::Database(cause)) if cause.is_foreign_key_violation() => return Ok(false),
                other => other?,
            };
        }
        transaction.commit().await.map(|()| true)
    })
}

/// `secret` is its state or its ticket, of which only the digest is stored.
pub async fn add_launch(database: &Database, secret: &str, launch: &Launch, seconds: i64) -> Result<()> {
    const ADD: &str = "INSERT INTO launches VALUES ($1, $2, $3, $4, $5, $6)";
    let Launch { platform, nonce, browser, message } = launch;
    let now = database.clock.now();
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        change!(&mut *transaction, "DELETE FROM launches WHERE expires_at <= $1", now)?;
        change!(&mut *transaction, ADD, digest(secret), platform, nonce, browser, message, now + seconds)?;
        transaction.commit().await
    })
}

pub async fn find_launch(database: &Database, secret: &str) -> Result<Option<Launch>> {
    const FIND: &str = "SELECT * FROM launches WHERE digest = $1 AND expires_at > $2";
    on!(database, pool => row!(pool, FIND, digest(secret), database.clock.now()))
}

/// Of several who ask at once, only one gets it.
pub async fn take_launch(database: &Database, secret: &str) -> Result<Option<Launch>> {
    const TAKE: &str = "DELETE FROM launches WHERE digest = $1 AND expires_at > $2 RETURNING *";
    on!(database, pool => row!(pool, TAKE, digest(secret), database.clock.now()))
}
