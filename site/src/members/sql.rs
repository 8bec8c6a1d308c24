//! The queries on memberships.

use super::model::{Holder, Ids, Person, Planned};
use crate::{
    accounts::{
        self,
        model::{Account, Purpose},
        tokens::{self, NewToken, Origin},
    },
    database::Database,
    events::{Kind, NewEvent, sql::Log},
    ids::{AccountId, CourseId},
    policy::{Actor, Role},
    texts::for_sorting,
};
use serde_json::json;
use sqlx::{AssertSqlSafe, Result};

const PEOPLE: &str = "SELECT id, login, memberships.name, role, ids, password_hash IS NOT NULL AS has_password
    FROM memberships JOIN accounts ON id = account WHERE course = $1";
/// A member keeps their name and their role. One who was removed comes back in the new role.
pub const ENROL: &str = "INSERT INTO memberships (course, account, role, name, sort_name, ids)
    VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (course, account) DO UPDATE SET ids = excluded.ids, is_removed = FALSE,
    role = CASE WHEN memberships.is_removed THEN excluded.role ELSE memberships.role END";
pub const IDS: &str = "SELECT ids FROM memberships WHERE course = $1 AND account = $2";

/// By name. Without a role, everyone.
pub async fn list(
    database: &Database,
    course: CourseId,
    role: Option<Role>,
    offset: i64,
    limit: i64,
) -> Result<Vec<Person>> {
    let list = AssertSqlSafe(format!(
        "{PEOPLE} AND NOT is_removed AND (role = $2 OR $2 IS NULL)
         ORDER BY memberships.sort_name, account LIMIT $3 OFFSET $4"
    ));
    on!(database, pool => rows!(pool, list, course, role, limit, offset))
}

pub async fn students(database: &Database, course: CourseId) -> Result<Vec<Person>> {
    list(database, course, Some(Role::Student), 0, i64::MAX).await
}

pub async fn removed(database: &Database, course: CourseId) -> Result<Vec<Person>> {
    let list = AssertSqlSafe(format!("{PEOPLE} AND is_removed ORDER BY memberships.sort_name, account"));
    on!(database, pool => rows!(pool, list, course))
}

pub async fn find(database: &Database, course: CourseId, id: AccountId) -> Result<Option<Person>> {
    let find = AssertSqlSafe(format!("{PEOPLE} AND NOT is_removed AND account = $2"));
    on!(database, pool => row!(pool, find, course, id))
}

/// Every account of the site.
pub async fn holders(database: &Database, course: CourseId) -> Result<Vec<Holder>> {
    const LIST: &str = "SELECT login, accounts.name, is_self_made AND account IS NULL AS is_self_made,
            CASE WHEN NOT is_removed THEN memberships.name END AS member, former_name,
            coalesce(ids, '{}') AS ids
        FROM accounts LEFT JOIN memberships ON account = id AND course = $1";
    on!(database, pool => rows!(pool, LIST, course))
}

/// The accounts that were made through a course, and are in none that the teacher does not teach: the one that is
/// asked for, or else all that have neither a password nor a learning platform.
pub async fn in_charge_of(
    database: &Database,
    course: CourseId,
    teacher: AccountId,
    asked: Option<AccountId>,
) -> Result<Vec<AccountId>> {
    const LIST: &str = "SELECT id FROM memberships JOIN accounts ON id = account
        WHERE course = $1 AND home = $1 AND NOT is_removed
        AND (id = $3 OR $3 IS NULL AND password_hash IS NULL AND id NOT IN (SELECT account FROM identities))
        AND NOT EXISTS (SELECT 1 FROM memberships AS other WHERE other.account = id AND NOT other.is_removed
            AND other.course NOT IN (
                SELECT course FROM memberships WHERE account = $2 AND role = 'teacher' AND NOT is_removed))
        ORDER BY id";
    on!(database, pool => values!(pool, LIST, course, teacher, asked))
}

/// Whether the actor teaches every course that the account is in. Work outside any course is then theirs to see.
pub async fn is_taught_by(database: &Database, id: AccountId, actor: Actor) -> Result<bool> {
    const ASK: &str = "SELECT NOT EXISTS (SELECT 1 FROM memberships WHERE account = $1 AND course NOT IN (
        SELECT course FROM memberships WHERE account = $2 AND role = 'teacher' AND NOT is_removed))";
    Ok(actor.lender.is_none() && on!(database, pool => value!(pool, ASK, id, actor.id))? == Some(true))
}

/// Whether it is or was in another course.
pub async fn is_elsewhere(database: &Database, course: CourseId, id: AccountId) -> Result<bool> {
    const ASK: &str = "SELECT EXISTS (SELECT 1 FROM memberships WHERE account = $2 AND course <> $1)";
    Ok(on!(database, pool => value!(pool, ASK, course, id))? == Some(true))
}

/// Returns the accounts that are new, each with the secret of its invitation.
pub async fn enrol(
    database: &Database,
    people: &[Planned],
    role: Role,
    origin: Origin<'_>,
    event: &NewEvent,
) -> Result<Vec<(Account, String)>> {
    const HOLDER: &str = "SELECT id FROM accounts WHERE login = $1";
    let course = event.course;
    let mut added = Vec::new();
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        transaction.log(database, event).await?;
        for Planned { login, name, ids, .. } in people {
            let sort_name = for_sorting(name);
            let holder: Option<AccountId> = value!(&mut *transaction, HOLDER, login)?;
            let new: Option<AccountId> = match holder {
                Some(_) => None,
                None => value!(&mut *transaction, accounts::sql::ADD, login, name, &sort_name, course, false, None::<&str>)?,
            };
            let Some(id) = holder.or(new) else { continue };
            let known: Option<String> = value!(&mut *transaction, IDS, course, id)?;
            let mut all_ids: Ids = known.and_then(|known| known.try_into().ok()).unwrap_or_default();
            all_ids.0.extend(ids.0.clone());
            change!(&mut *transaction, ENROL, course, id, role, name, sort_name, json!(all_ids).to_string())?;
            if new.is_some() {
                let token = NewToken::new(database, id, Purpose::Invitation, origin);
                tokens::insertion!(token).execute(&mut *transaction).await?;
                let account = Account { id, login: login.clone(), name: name.clone(), role, password_hash: None, is_of_contest: false };
                added.push((account, token.secret));
            }
        }
        transaction.commit().await?;
    });
    Ok(added)
}

fn joined(course: CourseId, id: AccountId, login: &str) -> NewEvent {
    NewEvent::of_site(course, Kind::People, format!("{login} has joined by the link")).about(id)
}

/// False if they were removed from it.
pub async fn join(database: &Database, course: CourseId, account: &Account) -> Result<bool> {
    const JOIN: &str = "INSERT INTO memberships (course, account, role, name, sort_name)
        VALUES ($1, $2, 'student', $3, $4) ON CONFLICT DO NOTHING";
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        if change!(&mut *transaction, JOIN, course, account.id, &account.name, for_sorting(&account.name))? == 1 {
            transaction.log(database, &joined(course, account.id, &account.login)).await?;
        }
        transaction.commit().await?;
    });
    Ok(find(database, course, account.id).await?.is_some())
}

/// `None` if the login is taken.
pub async fn add_newcomer(
    database: &Database,
    course: CourseId,
    login: &str,
    name: &str,
    hash: &str,
) -> Result<Option<AccountId>> {
    let sort_name = for_sorting(name);
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        let added = value!(&mut *transaction, accounts::sql::ADD, login, name, &sort_name, course, true, hash)?;
        let Some(id): Option<AccountId> = added else { return Ok(None) };
        change!(&mut *transaction, ENROL, course, id, Role::Student, name, &sort_name, "{}")?;
        transaction.log(database, &joined(course, id, login)).await?;
        transaction.commit().await.map(|()| Some(id))
    })
}

/// The account's own name follows that in the course through which it was made.
pub async fn change(database: &Database, course: CourseId, person: &Person, event: &NewEvent) -> Result<()> {
    const SET: &str = "UPDATE memberships SET name = $3, sort_name = $4, role = $5,
        former_name = coalesce(former_name, name) WHERE course = $1 AND account = $2";
    const RENAME: &str = "UPDATE accounts SET name = $3, sort_name = $4 WHERE home = $1 AND id = $2";
    let Person { id, name, role, .. } = person;
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        change!(&mut *transaction, SET, course, id, name, for_sorting(name), role)?;
        change!(&mut *transaction, RENAME, course, id, name, for_sorting(name))?;
        transaction.log(database, event).await?;
        transaction.commit().await
    })
}

pub async fn dismiss(database: &Database, course: CourseId, id: AccountId, event: &NewEvent) -> Result<()> {
    const REMOVE: &str = "UPDATE memberships SET is_removed = TRUE WHERE course = $1 AND account = $2";
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        change!(&mut *transaction, REMOVE, course, id)?;
        transaction.log(database, event).await?;
        transaction.commit().await
    })
}
