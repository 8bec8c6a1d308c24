//! The queries on sessions, API tokens and invitations. A secret is stored only as its digest.

use super::{
    model::{Account, Handout, Purpose},
    sql::ACCOUNT,
};
use crate::{database::Database, forms::FormKey, ids::AccountId, policy::Actor, texts};
use assize_judge::Digest;
use sqlx::{AssertSqlSafe, Result};

pub const ADD: &str = "INSERT INTO tokens (digest, account, purpose, expires_at, form, maker, salt, issuer)
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8)";

/// The query that stores a [`NewToken`], for either database.
macro_rules! insertion {
    ($token:expr) => {{
        let add = sqlx::query($crate::accounts::tokens::ADD).bind(&$token.digest).bind($token.account);
        let add = add.bind($token.purpose).bind($token.expires_at).bind(&$token.form);
        add.bind(&$token.maker).bind(&$token.salt).bind($token.issuer)
    }};
}
pub(crate) use insertion;

/// Who asks for a secret. The default is the site itself.
#[derive(Clone, Copy, Default)]
pub struct Origin<'a> {
    issuer: Option<AccountId>,
    handout: Option<Handout<'a>>,
}

impl<'a> Origin<'a> {
    /// What a lent token makes is lent too.
    pub fn of(actor: Actor, handout: Option<Handout<'a>>) -> Self {
        Self { issuer: Some(actor.lender.unwrap_or(actor.id)), handout }
    }
}

pub struct NewToken {
    pub secret: String,
    pub digest: String,
    pub account: AccountId,
    pub purpose: Purpose,
    pub expires_at: i64,
    pub form: Option<String>,
    pub maker: Option<String>,
    pub salt: Option<String>,
    pub issuer: Option<AccountId>,
}

#[derive(sqlx::FromRow)]
struct Made {
    #[sqlx(flatten)]
    account: Account,
    salt: String,
}

#[derive(sqlx::FromRow)]
pub struct Held {
    #[sqlx(flatten)]
    pub account: Account,
    pub issuer: Option<AccountId>,
}

pub fn digest(secret: &str) -> String {
    Digest::of_bytes(secret.as_bytes()).to_string()
}

fn derived(session: &str, salt: &str) -> String {
    Digest::of(&(session, salt)).to_string()
}

impl NewToken {
    pub fn new(database: &Database, account: AccountId, purpose: Purpose, origin: Origin) -> Self {
        let Origin { issuer, handout } = origin;
        let random = texts::new_secret();
        let secret = handout.map_or_else(|| random.clone(), |it| derived(it.session, &random));
        Self {
            digest: digest(&secret),
            secret,
            account,
            purpose,
            expires_at: database.clock.now() + purpose.seconds(),
            form: handout.map(|it| it.form.to_string()),
            maker: handout.map(|it| digest(it.session)),
            salt: handout.map(|_| random),
            issuer,
        }
    }
}

/// Returns the secrets. A new invitation or API token takes the place of the account's last. A form that is sent again
/// changes nothing, and its secrets are those of [`made_by`].
pub async fn issue_all(
    database: &Database,
    accounts: &[AccountId],
    purpose: Purpose,
    origin: Origin<'_>,
) -> Result<Vec<String>> {
    const CLEAR: &str = "DELETE FROM tokens
        WHERE account = $1 AND (purpose = $2 AND purpose <> 'session' OR expires_at < $3)";
    const USE_FORM: &str = "INSERT INTO token_forms VALUES ($1) ON CONFLICT DO NOTHING";
    let tokens: Vec<NewToken> = accounts.iter().map(|id| NewToken::new(database, *id, purpose, origin)).collect();
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        if let Some(Handout { form, .. }) = origin.handout
            && sqlx::query(USE_FORM).bind(form.to_string()).execute(&mut *transaction).await?.rows_affected() == 0
        {
            return Ok(tokens.into_iter().map(|token| token.secret).collect());
        }
        for token in &tokens {
            let clear = sqlx::query(CLEAR).bind(token.account).bind(purpose).bind(database.clock.now());
            clear.execute(&mut *transaction).await?;
            insertion!(token).execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
    });
    Ok(tokens.into_iter().map(|token| token.secret).collect())
}

pub async fn issue(database: &Database, account: AccountId, purpose: Purpose, origin: Origin<'_>) -> Result<String> {
    Ok(issue_all(database, &[account], purpose, origin).await?.remove(0))
}

/// The secrets that a session has asked for and that still work, with their accounts.
pub async fn made_by(
    database: &Database,
    session: &str,
    purpose: Purpose,
    form: Option<FormKey>,
) -> Result<Vec<(Account, String)>> {
    let list = AssertSqlSafe(format!(
        "SELECT {ACCOUNT}, salt FROM tokens JOIN accounts ON accounts.id = tokens.account
         WHERE maker = $1 AND purpose = $2 AND (form = $3 OR $3 IS NULL) AND expires_at > $4 ORDER BY sort_name, id"
    ));
    let form = form.map(|form| form.to_string());
    let made: Vec<Made> =
        on!(database, pool => rows!(pool, list, digest(session), purpose, form, database.clock.now()))?;
    Ok(made.into_iter().map(|Made { account, salt }| (account, derived(session, &salt))).collect())
}

pub async fn exists(database: &Database, account: AccountId, purpose: Purpose) -> Result<bool> {
    const ASK: &str = "SELECT EXISTS (SELECT 1 FROM tokens WHERE account = $1 AND purpose = $2 AND expires_at > $3)";
    let now = database.clock.now();
    on!(database, pool => sqlx::query_scalar(ASK).bind(account).bind(purpose).bind(now).fetch_one(pool).await)
}

/// The account of a session or of an API token.
pub async fn holder(database: &Database, secret: &str) -> Result<Option<Held>> {
    find_by_secret(database, secret, false).await
}

pub async fn invited(database: &Database, secret: &str) -> Result<Option<Held>> {
    find_by_secret(database, secret, true).await
}

/// Whether a link would now give its maker more than a new student's place in a course that they do not teach.
pub async fn reaches_too_far(database: &Database, account: AccountId, issuer: AccountId) -> Result<bool> {
    const ASK: &str = "SELECT EXISTS (SELECT 1 FROM memberships JOIN accounts ON id = account
        WHERE id = $1 AND NOT is_removed AND (role <> 'student' OR password_hash IS NOT NULL) AND course NOT IN (
            SELECT course FROM memberships WHERE account = $2 AND role = 'teacher' AND NOT is_removed))";
    Ok(on!(database, pool => value!(pool, ASK, account, issuer))? == Some(true))
}

async fn find_by_secret(database: &Database, secret: &str, is_invitation: bool) -> Result<Option<Held>> {
    let find = AssertSqlSafe(format!(
        "SELECT {ACCOUNT}, issuer FROM tokens JOIN accounts ON accounts.id = tokens.account
         WHERE digest = $1 AND (purpose = 'invitation') = $2 AND expires_at > $3"
    ));
    on!(database, pool => row!(pool, find, digest(secret), is_invitation, database.clock.now()))
}

pub async fn revoke(database: &Database, secret: &str) -> Result<()> {
    const REVOKE: &str = "DELETE FROM tokens WHERE digest = $1";
    on!(database, pool => sqlx::query(REVOKE).bind(digest(secret)).execute(pool).await.map(drop))
}

/// Ends all of the account's secrets. False, with nothing changed, unless `proof` was one of them.
pub async fn set_password(database: &Database, account: AccountId, hash: &str, proof: &str) -> Result<bool> {
    const END: &str = "DELETE FROM tokens WHERE account = $1 RETURNING digest";
    const SET: &str = "UPDATE accounts SET password_hash = $1 WHERE id = $2";
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        let ended: Vec<String> = sqlx::query_scalar(END).bind(account).fetch_all(&mut *transaction).await?;
        if !ended.contains(&digest(proof)) {
            return Ok(false);
        }
        sqlx::query(SET).bind(hash).bind(account).execute(&mut *transaction).await?;
        transaction.commit().await.map(|()| true)
    })
}
