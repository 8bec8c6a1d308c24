//! LTI 1.3: the site as a tool of a learning platform, such as Canvas, Moodle or Open edX.
//!
//! A launch has three steps. `login` sends the browser to the platform with a state and a nonce. `launch` checks the
//! signed token that it brings back, and keeps what that says under a ticket. With the ticket, the browser then gets a
//! session in a window of its own, or picks links in the platform's frame. No step needs a cookie in a frame.

pub mod claims;
mod contexts;
mod entering;
mod launching;
pub mod model;
mod participants;
pub mod sending;
mod services;
mod signing;
mod sql;

pub use entering::{Arrival, Linking};
pub use launching::Login;

use crate::{
    accounts::Accounts,
    database::Database,
    events::{Kind, NewEvent},
    ids::PlatformId,
    limits::Limit,
    policy::{Action, Actor, Member, SiteAction},
    refusal::{Reason, Refusal, Reply, blocking},
};
use jsonwebtoken::jwk::JwkSet;
use model::{Context, Fetched, Link, Platform, Registration};
use moka::sync::Cache;
use services::{ROSTER_SCOPE, Service, Trouble};
use signing::Signer;
use std::{net::IpAddr, sync::Arc, time::Duration};
use tokio::sync::OnceCell;

/// A whole hall may share one address.
const LOGINS_A_MINUTE: u32 = 1200;
/// A key that a platform has withdrawn is trusted for no longer.
const KEYS_KEPT: Duration = Duration::from_secs(600);

pub struct Lti {
    database: Database,
    accounts: Arc<Accounts>,
    /// Where users find the site.
    address: String,
    signer: OnceCell<Arc<Signer>>,
    /// By their address.
    platform_keys: Cache<String, Arc<JwkSet>>,
    logins: Limit<IpAddr>,
}

fn of_platform(trouble: Trouble) -> Refusal {
    Refusal::new(Reason::Conflict, format!("{trouble}."))
}

impl Lti {
    pub fn new(database: Database, accounts: Arc<Accounts>, address: String) -> Self {
        Self {
            logins: Limit::per_minute(LOGINS_A_MINUTE, "launches from one address", &database.clock),
            platform_keys: Cache::builder().time_to_live(KEYS_KEPT).build(),
            signer: OnceCell::new(),
            database,
            accounts,
            address,
        }
    }

    async fn signer(&self) -> Reply<Arc<Signer>> {
        Ok(self.signer.get_or_try_init(async || Signer::open(&self.database).await.map(Arc::new)).await?.clone())
    }

    pub async fn own_keys(&self) -> Reply<JwkSet> {
        Ok(JwkSet { keys: vec![self.signer().await?.public.clone()] })
    }

    pub async fn platforms(&self, actor: Actor) -> Reply<Vec<Platform>> {
        actor.require(SiteAction::ManagePlatforms)?;
        Ok(sql::platforms(&self.database).await?)
    }

    /// It takes the place of one with the same issuer and client id.
    pub async fn register(&self, actor: Actor, registration: Registration) -> Reply<PlatformId> {
        actor.require(SiteAction::ManagePlatforms)?;
        Ok(sql::register(&self.database, &registration.checked()?).await?)
    }

    /// The accounts that it has made stay, and need a link to get a password.
    pub async fn forget(&self, actor: Actor, id: PlatformId) -> Reply<()> {
        actor.require(SiteAction::ManagePlatforms)?;
        if !sql::forget(&self.database, id).await? {
            return Err(Refusal::new(
                Reason::Conflict,
                "A course is linked to this platform. Its teacher can unlink it.",
            ));
        }
        Ok(())
    }

    async fn context(&self, member: &Member) -> Reply<Option<Context>> {
        member.require(Action::ManageCourse)?;
        Ok(contexts::of_course(&self.database, member.course.id).await?)
    }

    async fn linked_context(&self, member: &Member) -> Reply<Context> {
        self.context(member).await?.ok_or_else(|| Refusal::not_found("learning platform for this course"))
    }

    /// `None` if the course has no platform.
    pub async fn link(&self, member: &Member) -> Reply<Option<Link>> {
        let Some(context) = self.context(member).await? else { return Ok(None) };
        Ok(Some(Link {
            platform: sql::platform(&self.database, context.platform).await?.registration.name,
            has_roster: context.roster_url.is_some(),
            assignments: sending::columns(&self.database, &member.course, &context).await?,
            context,
        }))
    }

    /// People and their work stay.
    pub async fn unlink(&self, member: &Member) -> Reply<()> {
        member.require(Action::ManageCourse)?;
        let event = NewEvent::by(member, Kind::Course, "It is no longer linked to a learning platform");
        Ok(contexts::unlink(&self.database, &event).await?)
    }

    /// Has every grade sent again, as after one was changed on the platform.
    pub async fn send_again(&self, member: &Member) -> Reply<()> {
        Ok(contexts::doubt_deliveries(&self.database, self.linked_context(member).await?.course).await?)
    }

    /// Adds everyone whom the platform lists, and removes its students whom it no longer does.
    pub async fn fetch_roster(&self, member: &Member) -> Reply<Fetched> {
        let context = self.linked_context(member).await?;
        let lacking =
            || Refusal::invalid("The platform offers no roster. Allow Names and Roles there, and launch again.");
        let address = context.roster_url.clone().ok_or_else(lacking)?;
        let registration = sql::platform(&self.database, context.platform).await?.registration;
        let signer = self.signer().await?;
        let fetch = move || Service::open(&registration, &signer, ROSTER_SCOPE)?.members(&address);
        let listed = blocking(move || fetch().map_err(of_platform)).await?;
        let active = listed.iter().filter(|it| it["status"].as_str().is_none_or(|status| status == "Active"));
        let participants: Vec<_> = active
            .filter_map(|it| {
                claims::participant(it, &it["user_id"], &it["lis_person_sourcedid"], claims::role_among(&it["roles"])?)
            })
            .collect();
        if participants.is_empty() {
            return Err(Refusal::new(Reason::Conflict, "The platform's roster is empty, so nothing is changed."));
        }
        let event = NewEvent::by(member, Kind::People, "");
        let present =
            participants::admit(&self.database, &context, &participants, participants::Informant::Roster, &event)
                .await?;
        let removed = participants::dismiss_others(&self.database, &context, &present, &event).await?;
        Ok(Fetched { members: present.len(), removed })
    }
}
