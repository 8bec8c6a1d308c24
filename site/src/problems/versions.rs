//! The queries on a problem's versions.

use super::model::{Facts, Origin, Revision, State, Version};
use crate::{
    database::Database,
    events::{NewEvent, sql::Log},
    ids::ProblemKey,
    jobs::{
        NewJob,
        sql::{Enqueue, announce},
    },
    texts,
};
use serde_json::json;
use sqlx::Result;

pub const ADD_PROBLEM: &str = "INSERT INTO problems (key, course, name, package, seed, shown, is_open, version)
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (key) DO UPDATE SET is_withdrawn = FALSE,
    is_open = problems.is_open AND (excluded.is_open OR NOT problems.is_withdrawn)";
pub const ADD: &str = "INSERT INTO problem_versions (problem, number, package, origin, author, made_at, facts, state)
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8)";

pub struct NewVersion<'a> {
    pub name: &'a str,
    pub package: &'a str,
    pub origin: Origin,
    pub facts: &'a Facts,
    /// Of a problem that is new.
    pub is_open: bool,
    /// It takes the place of the package's own time limit.
    pub seconds: Option<f64>,
    /// Whether the last version's limit goes on, as one that teams have been told must.
    pub keeps_seconds: bool,
    /// Says in which course, and by whom.
    pub event: NewEvent,
}

/// What a problem has before it is published again.
#[derive(sqlx::FromRow)]
struct Present {
    version: i64,
    package: String,
    disk_package: Option<String>,
    is_from_disk: bool,
    fixed_seconds: Option<f64>,
}

/// Too many bits to find by trying, from the drawn cases that students see, and few enough for any JSON reader.
pub fn secret_seed() -> i64 {
    let (_, random) = uuid::Uuid::new_v4().as_u64_pair();
    (random & ((1 << 53) - 1)) as i64
}

impl Present {
    /// A folder that has not changed does not replace what was uploaded since.
    fn gives_way_to(&self, new: &NewVersion) -> bool {
        match new.origin {
            _ if self.version == 0 => true,
            Origin::Contest if self.package == new.package => {
                new.seconds.is_some() && new.seconds != self.fixed_seconds
            }
            Origin::Disk | Origin::Contest => {
                self.package != new.package && self.disk_package.as_deref() != Some(new.package)
            }
            _ => self.package != new.package || self.is_from_disk,
        }
    }
}

/// Makes a stored archive the problem's current version, unless it is that already. Returns the version's number, and
/// whether the problem is new. A problem keeps the seed that it first got.
pub async fn publish(
    database: &Database,
    new: &NewVersion<'_>,
    job_for: impl FnOnce(i64) -> Option<NewJob>,
) -> Result<(i64, bool)> {
    const PRESENT: &str =
        "SELECT version, problems.package, disk_package, fixed_seconds, coalesce(origin, '') = 'disk' AS is_from_disk
        FROM problems LEFT JOIN problem_versions ON problem = key AND number = version WHERE key = $1";
    const ADVANCE: &str = "UPDATE problems SET version = $2, package = $3 WHERE key = $1";
    const FIX: &str = "UPDATE problem_versions SET fixed_seconds = $3 WHERE problem = $1 AND number = $2";
    const REFRESH: &str = "UPDATE problem_versions SET facts = $4 WHERE problem = $1 AND number = $2 AND package = $3";
    const REMEMBER_FOLDER: &str = "UPDATE problems SET disk_package = $2 WHERE key = $1";
    let NewVersion { name, package, origin, facts, is_open, seconds, keeps_seconds, event } = new;
    let key = ProblemKey::of(event.course, name);
    let facts = json!(facts).to_string();
    let state = if *origin == Origin::Disk { State::Unchecked } else { State::Waiting };
    let now = database.clock.now();
    let published = on!(database, pool => {
        let mut transaction = pool.begin().await?;
        change!(&mut *transaction, ADD_PROBLEM, &key, event.course, name, package, secret_seed(), "drawn", is_open, 0i64)?;
        let present: Present = sqlx::query_as(PRESENT).bind(&key).fetch_one(&mut *transaction).await?;
        let number = present.version + i64::from(present.gives_way_to(new));
        if number > present.version {
            change!(&mut *transaction, ADD, &key, number, package, origin, &event.actor, now, &facts, state)?;
            change!(&mut *transaction, FIX, &key, number, seconds.or(present.fixed_seconds.filter(|_| *keeps_seconds)))?;
            change!(&mut *transaction, ADVANCE, &key, number, package)?;
            transaction.log(database, &event.saying(format!("Version {number} of {name}: {origin}"))).await?;
        } else {
            change!(&mut *transaction, REFRESH, &key, number, package, &facts)?;
        }
        if matches!(origin, Origin::Disk | Origin::Contest) {
            change!(&mut *transaction, REMEMBER_FOLDER, &key, package)?;
        }
        transaction.enqueue(job_for(number).as_slice()).await?;
        transaction.commit().await?;
        (number, present.version == 0)
    });
    announce(database);
    Ok(published)
}

/// Newest first.
pub async fn list(database: &Database, key: &ProblemKey) -> Result<Vec<Revision>> {
    const LIST: &str = "SELECT number, package, origin, author, made_at, fixed_seconds, state, fault,
            coalesce(facts, '{}') AS facts, digest IS NOT NULL AS is_kept
        FROM problem_versions LEFT JOIN blobs ON digest = package WHERE problem = $1 ORDER BY number DESC";
    on!(database, pool => rows!(pool, LIST, key))
}

/// Without a number, the current one.
pub async fn find(database: &Database, key: &ProblemKey, number: Option<i64>) -> Result<Version> {
    const FIND: &str = "SELECT key, number, name, problem_versions.package, seed
        FROM problems JOIN problem_versions ON problem = key AND number = coalesce($2, version) WHERE key = $1";
    on!(database, pool => sqlx::query_as(FIND).bind(key).bind(number).fetch_one(pool).await)
}

/// With its time limit, if that is fixed.
pub async fn state(database: &Database, version: &Version) -> Result<(State, Option<f64>)> {
    const FIND: &str = "SELECT state, fixed_seconds FROM problem_versions WHERE problem = $1 AND number = $2";
    on!(database, pool => sqlx::query_as(FIND).bind(&version.key).bind(version.number).fetch_one(pool).await)
}

/// Returns the limit that holds, which is another if some worker came first.
pub async fn fix_seconds(database: &Database, version: &Version, seconds: f64) -> Result<f64> {
    const FIX: &str = "UPDATE problem_versions SET fixed_seconds = coalesce(fixed_seconds, $3)
        WHERE problem = $1 AND number = $2 RETURNING fixed_seconds";
    Ok(on!(database, pool => value!(pool, FIX, &version.key, version.number, seconds))?.unwrap_or(seconds))
}

/// Of a version that is to be checked.
pub async fn record_check(database: &Database, version: &Version, fault: Option<&str>) -> Result<()> {
    const SET: &str = "UPDATE problem_versions SET state = $3, fault = $4
        WHERE problem = $1 AND number = $2 AND state <> 'unchecked'";
    let state = if fault.is_some() { State::Faulty } else { State::Sound };
    on!(database, pool => change!(pool, SET, &version.key, version.number, state, fault.map(texts::storable)).map(drop))
}
