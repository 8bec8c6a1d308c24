//! What a teacher does with accounts: list them, hand out their links, and remove them.

use super::{
    frame::{Confirmation, Frame, go_to, show},
    teaching::ROWS_ON_A_PAGE,
};
use crate::{
    accounts::model::{Account, Caller, Invited, Removal, Work},
    addresses::escaped,
    forms::FormKey,
    http::extract::{Session, Shared, form_key_in},
    ids::AccountId,
    paging::{Page, Paging},
    refusal::{Reason, Reply},
    site::Site,
};
use askama::Template;
use axum::{
    extract::{Path, Query, State},
    http::Uri,
    response::Response,
};

const SECTION: &str = "/accounts";

#[derive(Template)]
#[template(path = "accounts.html")]
pub struct Accounts {
    pub frame: Frame,
    page: Page<Account>,
    without_password: usize,
    /// How many that this session has made still work.
    links: usize,
    /// The two that cannot be removed.
    kept: [AccountId; 2],
    /// These two are as they were sent, where the roster was refused.
    pub roster: String,
    pub is_of_teachers: bool,
}

#[derive(Template)]
#[template(path = "invitations.html")]
struct Invitations {
    frame: Frame,
    links: Vec<Invited>,
    /// The same as a file, in an address of its own.
    download: String,
}

impl Accounts {
    pub async fn new(site: &Site, caller: &Caller, paging: Paging) -> Reply<Self> {
        Ok(Self {
            frame: Frame::of(caller, SECTION),
            page: site.accounts.list(caller.actor(), paging.of(ROWS_ON_A_PAGE)).await?,
            without_password: site.accounts.without_password(caller.actor()).await?.len(),
            links: site.accounts.links(caller, None).await?.len(),
            kept: site.accounts.kept_from(caller.actor()),
            roster: String::new(),
            is_of_teachers: false,
        })
    }
}

fn confirmation(caller: &Caller, question: String, consequence: String, button: &'static str) -> Confirmation {
    let frame = Frame::of(caller, SECTION);
    Confirmation { frame, question, consequence, button, query: String::new(), back: SECTION.into() }
}

pub fn go_to_links(form: FormKey) -> Reply<Response> {
    go_to(&format!("/accounts/links?form={form}"))
}

pub async fn accounts(State(site): Shared, Session(caller): Session, Query(paging): Query<Paging>) -> Reply<Response> {
    show(Accounts::new(&site, &caller, paging).await?)
}

pub async fn links(State(site): Shared, Session(caller): Session, uri: Uri) -> Reply<Response> {
    let links = site.accounts.links(&caller, form_key_in(&uri)).await?;
    let mut rows = vec![vec!["name", "login", "invitation"]];
    rows.extend(links.iter().map(|it| vec![&*it.account.name, &it.account.login, &it.invitation]));
    let file = assize_spreadsheet::csv(rows)?;
    let download = format!("data:text/csv;charset=utf-8,{}", escaped(&String::from_utf8_lossy(&file)));
    show(Invitations { frame: Frame::of(&caller, SECTION), links, download })
}

pub async fn confirm_invitation(
    State(site): Shared,
    Session(caller): Session,
    Path(id): Path<AccountId>,
) -> Reply<Response> {
    let Account { name, login, .. } = site.accounts.show(caller.actor(), id).await?;
    let consequence = "Any earlier link of theirs stops working. A password works until the new link is used.";
    show(confirmation(&caller, format!("Make a new link for {name} ({login})?"), consequence.into(), "Make the link"))
}

pub async fn invite(
    State(site): Shared,
    Session(caller): Session,
    Path(id): Path<AccountId>,
    form: FormKey,
) -> Reply<Response> {
    site.accounts.invite(caller.actor(), id, Some(caller.handout(form))).await?;
    go_to_links(form)
}

pub async fn confirm_invitations(State(site): Shared, Session(caller): Session) -> Reply<Response> {
    let count = site.accounts.without_password(caller.actor()).await?.len();
    let question = format!("Make new links for everyone without a password ({count})?");
    let consequence = "The links that they have been given stop working.";
    show(confirmation(&caller, question, consequence.into(), "Make the links"))
}

pub async fn invite_all(State(site): Shared, Session(caller): Session, form: FormKey) -> Reply<Response> {
    site.accounts.invite_all(caller.actor(), caller.handout(form)).await?;
    go_to_links(form)
}

pub async fn confirm_removal(
    State(site): Shared,
    Session(caller): Session,
    Path(id): Path<AccountId>,
) -> Reply<Response> {
    let (account, Work { submissions, generations }) = site.accounts.removable(caller.actor(), id).await?;
    let work = submissions + generations;
    let mut consequence: String = match work {
        0 => "They have handed in nothing. They can no longer sign in.".into(),
        _ => format!(
            "Their submissions ({submissions}), grades and sources for test generation ({generations}) are deleted \
            too. That cannot be undone."
        ),
    };
    if account.is_teacher() {
        consequence += " The unused links and the tokens that they made for others stop working.";
    }
    let question = format!("Remove {} ({})?", account.name, account.login);
    show(Confirmation {
        query: format!("&work={work}"),
        ..confirmation(&caller, question, consequence, "Remove the account")
    })
}

pub async fn remove(
    State(site): Shared,
    Session(caller): Session,
    Path(id): Path<AccountId>,
    Query(removal): Query<Removal>,
) -> Reply<Response> {
    match site.accounts.remove(caller.actor(), id, removal.work).await {
        Err(refusal) if refusal.reason != Reason::NotFound => Err(refusal),
        // If it is not there, the first of two clicks has removed it.
        _ => go_to(SECTION),
    }
}
