//! What only the site's administrator does: add learning platforms, and make a link for any account.

use super::{
    form::Upload,
    frame::{Confirmation, Frame, go_to, show, show_as},
};
use crate::{
    accounts::model::{Caller, Invited},
    forms::FormKey,
    http::{
        extract::{Session, Shared, form_key_in},
        places::Id,
    },
    ids::PlatformId,
    lti::model::{Platform, Registration},
    policy::SiteAction,
    refusal::Reply,
    site::Site,
};
use askama::Template;
use axum::{extract::State, http::Uri, response::Response};

const SECTION: &str = "/administration";

#[derive(Template)]
#[template(path = "administration.html")]
struct Administration<'a> {
    frame: Frame,
    address: &'a str,
    /// Each is a platform's form, with its id. The last is for a new one.
    forms: Vec<(Option<PlatformId>, Upload)>,
    links: Vec<Invited>,
}

fn form_of(platform: Platform) -> (Option<PlatformId>, Upload) {
    let Registration { name, issuer, client_id, deployments, login_url, token_url, keys_url, token_audience } =
        platform.registration;
    let fields = [
        ("name", name),
        ("issuer", issuer),
        ("client_id", client_id),
        ("deployments", deployments.join(" ")),
        ("login_url", login_url),
        ("token_url", token_url),
        ("keys_url", keys_url),
        ("token_audience", token_audience.unwrap_or_default()),
    ];
    (Some(platform.id), Upload::of(fields))
}

fn registration_in(form: &Upload) -> Registration {
    let deployments = form.field("deployments").split([' ', ',']).filter(|id| !id.is_empty());
    Registration {
        name: form.field("name").into(),
        issuer: form.field("issuer").into(),
        client_id: form.field("client_id").into(),
        deployments: deployments.map(String::from).collect(),
        login_url: form.field("login_url").into(),
        token_url: form.field("token_url").into(),
        keys_url: form.field("keys_url").into(),
        token_audience: form.given("token_audience"),
    }
}

impl<'a> Administration<'a> {
    async fn new(site: &'a Site, caller: &Caller, typed: Upload) -> Reply<Self> {
        let platforms = site.lti.platforms(caller.actor).await?;
        let forms = platforms.into_iter().map(form_of).chain([(None, typed)]).collect();
        Ok(Self { frame: Frame::of(caller, SECTION), address: &site.address, forms, links: Vec::new() })
    }
}

pub async fn page(State(site): Shared, Session(caller): Session, uri: Uri) -> Reply<Response> {
    let mut page = Administration::new(&site, &caller, Upload::default()).await?;
    if let Some(form) = form_key_in(&uri) {
        page.links = site.accounts.links(&caller, Some(form)).await?;
    }
    show(page)
}

pub async fn invite(State(site): Shared, Session(caller): Session, key: FormKey, form: Upload) -> Reply<Response> {
    site.accounts.invite_anyone(&caller, form.field("login"), Some(caller.handout(key))).await?;
    go_to(&format!("{SECTION}?form={key}#link"))
}

pub async fn register(State(site): Shared, Session(caller): Session, form: Upload) -> Reply<Response> {
    match site.lti.register(caller.actor, registration_in(&form)).await {
        Ok(_) => go_to(&format!("{SECTION}#saved")),
        Err(refusal) => {
            let mut page = Administration::new(&site, &caller, form).await?;
            show_as(page.frame.refused(refusal)?, page)
        }
    }
}

pub async fn confirm_forgetting(Session(caller): Session) -> Reply<Response> {
    caller.actor.require(SiteAction::ManagePlatforms)?;
    show(Confirmation {
        frame: Frame::of(&caller, SECTION),
        question: "Remove this platform?".into(),
        consequence: "Its launches are refused. The accounts that it has made stay, and it would get new ones if it \
                      were added again."
            .into(),
        button: "Remove the platform",
        query: String::new(),
        back: SECTION.into(),
    })
}

pub async fn forget(State(site): Shared, Session(caller): Session, Id(id): Id) -> Reply<Response> {
    site.lti.forget(caller.actor, PlatformId(id)).await?;
    go_to(SECTION)
}
