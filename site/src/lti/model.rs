//! Learning platforms, and what links their courses to ours.

use crate::{
    ids::{CourseId, PlatformId},
    members::model::Ids,
    policy::Role,
    refusal::{Refusal, Reply},
    texts,
};
use serde::{Deserialize, Serialize};
use url::{Host, Url};
use utoipa::ToSchema;

const MAX_ADDRESS_BYTES: usize = 2000;

/// What a platform says of itself once this site is added to it as a tool. Stored as JSON.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Registration {
    pub name: String,
    pub issuer: String,
    pub client_id: String,
    /// The ids of those from which a launch is taken.
    pub deployments: Vec<String>,
    /// Its OIDC authorisation endpoint.
    pub login_url: String,
    pub token_url: String,
    pub keys_url: String,
    /// Of a request for a token, where that is not `token_url`, as in Brightspace.
    pub token_audience: Option<String>,
}
stored_as_json!(Registration);

#[derive(Clone, Serialize, ToSchema, sqlx::FromRow)]
pub struct Platform {
    pub id: PlatformId,
    #[serde(flatten)]
    #[sqlx(try_from = "String")]
    pub registration: Registration,
}

/// The platform's course that one of ours is linked to.
#[derive(Clone, Serialize, ToSchema, sqlx::FromRow)]
pub struct Context {
    #[serde(skip)]
    pub course: CourseId,
    #[serde(skip)]
    pub platform: PlatformId,
    pub title: String,
    #[serde(skip)]
    pub roster_url: Option<String>,
    /// When grades are next sent, in seconds since 1970.
    pub sends_at: Option<i64>,
    /// How many sendings in a row have left a grade out.
    pub failures: i64,
    /// Why the last one stopped.
    pub trouble: Option<String>,
}

/// Someone in a platform's course.
#[derive(Clone, Serialize, Deserialize)]
pub struct Participant {
    pub subject: String,
    pub name: String,
    pub role: Role,
    pub ids: Ids,
}

/// How a course stands with its platform.
#[derive(Serialize, ToSchema)]
pub struct Link {
    pub platform: String,
    #[serde(flatten)]
    pub context: Context,
    pub has_roster: bool,
    pub assignments: Vec<Column>,
}

/// How an assignment's grades stand in the platform's gradebook.
#[derive(Serialize, ToSchema)]
pub struct Column {
    pub assignment: String,
    /// Whether a launch has told where its grades go.
    pub is_linked: bool,
    /// How many grades the platform holds as they are.
    pub sent: usize,
    pub unsent: Vec<Unsent>,
}

#[derive(Serialize, ToSchema)]
pub struct Unsent {
    pub student: String,
    /// Null while it only waits for its turn.
    pub why: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Fetched {
    /// How many the platform lists.
    pub members: usize,
    /// How many students it no longer lists, and who are now removed here.
    pub removed: usize,
}

/// Tokens and grades travel only over HTTPS, or within this machine.
pub fn safe_url(address: &str) -> Option<Url> {
    let url = Url::parse(address.trim()).ok().filter(|_| address.len() <= MAX_ADDRESS_BYTES)?;
    let is_here = match url.host()? {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    };
    (url.scheme() == "https" || url.scheme() == "http" && is_here).then_some(url)
}

impl Registration {
    pub fn checked(self) -> Reply<Self> {
        let url = |what: &str, typed: &str| {
            let refusal = || Refusal::invalid(format!("{what} must be a whole address that starts with https://."));
            safe_url(typed).map(|_| typed.trim().to_owned()).ok_or_else(refusal)
        };
        if self.deployments.is_empty() {
            return Err(Refusal::invalid("Give the id of at least one deployment."));
        }
        let audience = self.token_audience.filter(|audience| !audience.trim().is_empty());
        Ok(Self {
            name: texts::line("The platform's name", &self.name)?,
            issuer: texts::line("The issuer", &self.issuer)?,
            client_id: texts::line("The client id", &self.client_id)?,
            deployments: self
                .deployments
                .iter()
                .map(|id| texts::line("A deployment's id", id))
                .collect::<Reply<_>>()?,
            login_url: url("The address for logins", &self.login_url)?,
            token_url: url("The address for tokens", &self.token_url)?,
            keys_url: url("The address of the keys", &self.keys_url)?,
            token_audience: audience.map(|audience| texts::line("The audience", &audience)).transpose()?,
        })
    }
}
