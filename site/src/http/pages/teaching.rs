//! What a teacher does: make accounts, follow the class, and rejudge.

use super::{
    form::Upload,
    frame::{Frame, go_to, show, show_as},
};
use crate::{
    accounts::model::{Account, Caller, Enrolled, Enrolment},
    addresses::{self, escaped},
    gradebook::Row,
    http::{
        downloads::Download,
        extract::{Session, Shared},
    },
    ids::AccountId,
    paging::{Page, Paging},
    policy::Role,
    problems::model::Configuration,
    refusal::Reply,
    site::Site,
    submissions::model::{Selection, Submission},
};
use askama::Template;
use assize_judge::text;
use axum::{
    Form,
    extract::{Path, Query, State},
    response::Response,
};

const ROWS_ON_A_PAGE: u32 = 300;

#[derive(Template)]
#[template(path = "standings.html")]
struct Standings {
    frame: Frame,
    page: Page<Row>,
}

#[derive(Template)]
#[template(path = "accounts.html")]
struct Accounts<'a> {
    frame: Frame,
    page: Page<Account>,
    /// As it was pasted, where it was refused.
    roster: &'a str,
}

#[derive(Template)]
#[template(path = "invitations.html")]
struct Invitations {
    frame: Frame,
    enrolled: Enrolled,
    /// The same as a file, in an address of its own, since the server keeps no copy.
    download: String,
}

#[derive(Template)]
#[template(path = "changes.html")]
struct Changes {
    frame: Frame,
    problem: String,
    pending: i64,
    page: Page<Submission>,
}

impl<'a> Accounts<'a> {
    async fn new(site: &Site, caller: &Caller, paging: Paging, roster: &'a str) -> Reply<Self> {
        let page = site.accounts.list(caller.actor(), paging.of(ROWS_ON_A_PAGE)).await?;
        Ok(Self { frame: Frame::of(caller, "/accounts"), page, roster })
    }
}

impl Invitations {
    fn new(caller: &Caller, enrolled: Enrolled) -> Reply<Self> {
        let mut rows = vec![vec!["name", "login", "invitation"]];
        rows.extend(enrolled.created.iter().map(|it| vec![&*it.account.name, &it.account.login, &it.invitation]));
        let file = assize_spreadsheet::csv(rows)?;
        let download = format!("data:text/csv;charset=utf-8,{}", escaped(&String::from_utf8_lossy(&file)));
        Ok(Self { frame: Frame::of(caller, "/accounts"), enrolled, download })
    }
}

pub async fn standings(State(site): Shared, Session(caller): Session, Query(paging): Query<Paging>) -> Reply<Response> {
    let page = site.gradebook.grid(caller.actor(), paging.of(ROWS_ON_A_PAGE)).await?;
    show(Standings { frame: Frame::of(&caller, "/standings"), page })
}

pub async fn gradebook(
    State(site): Shared,
    Session(caller): Session,
    Query(download): Query<Download>,
) -> Reply<Response> {
    download.of_grades(site.gradebook.table(caller.actor()).await?).await
}

pub async fn accounts(State(site): Shared, Session(caller): Session, Query(paging): Query<Paging>) -> Reply<Response> {
    show(Accounts::new(&site, &caller, paging, "").await?)
}

pub async fn enrol(State(site): Shared, Session(caller): Session, form: Upload) -> Reply<Response> {
    let roster = match form.files.first() {
        Some((_, content)) => text::decode(content).into_owned(),
        None => form.field("roster").into(),
    };
    let role = if form.field("role") == "teacher" { Role::Teacher } else { Role::Student };
    match site.accounts.enrol(caller.actor(), Enrolment { roster, role }).await {
        Ok(enrolled) => show(Invitations::new(&caller, enrolled)?),
        Err(refusal) => {
            let mut page = Accounts::new(&site, &caller, Paging::default(), form.field("roster")).await?;
            show_as(page.frame.refused(refusal)?, page)
        }
    }
}

pub async fn invite(State(site): Shared, Session(caller): Session, Path(id): Path<AccountId>) -> Reply<Response> {
    let invited = site.accounts.invite(caller.actor(), id).await?;
    show(Invitations::new(&caller, Enrolled { created: vec![invited], existing: Vec::new() })?)
}

pub async fn remove(State(site): Shared, Session(caller): Session, Path(id): Path<AccountId>) -> Reply<Response> {
    site.accounts.remove(caller.actor(), id).await?;
    go_to("/accounts")
}

pub async fn configure(
    State(site): Shared,
    Session(caller): Session,
    Path(name): Path<String>,
    Form(wanted): Form<Configuration>,
) -> Reply<Response> {
    site.problems.configure(caller.actor(), &name, wanted).await?;
    go_to(&format!("{}#saved", addresses::of_problem(&name)))
}

pub async fn rejudge(State(site): Shared, Session(caller): Session, Path(name): Path<String>) -> Reply<Response> {
    site.submissions.rejudge(caller.actor(), &name).await?;
    go_to(&format!("{}/rejudge", addresses::of_problem(&name)))
}

pub async fn changes(
    State(site): Shared,
    Session(caller): Session,
    Path(problem): Path<String>,
    Query(paging): Query<Paging>,
) -> Reply<Response> {
    let pending = site.submissions.pending(caller.actor(), &problem).await?;
    let changed = Selection { account: None, problem: Some(problem.clone()), changed: true };
    let page = site.submissions.list(caller.actor(), changed, paging.of(ROWS_ON_A_PAGE)).await?;
    show(Changes { frame: Frame::of(&caller, "/").live_if(pending > 0), problem, pending, page })
}
