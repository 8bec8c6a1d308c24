//! What a teacher does: make accounts, follow the class, and rejudge.

use super::{Frame, form::Upload, go_to, path_part, render};
use crate::{
    export::spreadsheet,
    store::site::{Account, Role, Submission},
    web::{
        Reply, Shared,
        access::Teacher,
        accounts::{self, Enrolled, Enrolment},
        paging::{Page, Paging},
        problems::{self, Configuration},
        standings::{self, Row},
        submissions::{self, Selection},
    },
};
use askama::Template;
use assize_judge::text;
use axum::{
    Form, Json,
    extract::{Path, Query},
    http::StatusCode,
    response::Response,
};

const ROWS_ON_A_PAGE: u32 = 300;

#[derive(Template)]
#[template(path = "site/standings.html")]
struct Standings {
    frame: Frame,
    page: Page<Row>,
}

#[derive(Template)]
#[template(path = "site/accounts.html")]
struct Accounts {
    frame: Frame,
    page: Page<Account>,
    roster: String,
}

#[derive(Template)]
#[template(path = "site/invitations.html")]
struct Invitations {
    frame: Frame,
    enrolled: Enrolled,
    /// The same as a file, in an address of its own, since the server keeps no copy.
    download: String,
}

#[derive(Template)]
#[template(path = "site/changes.html")]
struct Changes {
    frame: Frame,
    problem: String,
    pending: i64,
    page: Page<Submission>,
}

pub async fn standings(site: Shared, teacher: Teacher, Query(paging): Query<Paging>) -> Reply<Response> {
    let (frame, Json(page)) = (
        Frame::of(&teacher.0, "/standings"),
        standings::standings(site, teacher, Query(paging.of(ROWS_ON_A_PAGE))).await?,
    );
    render(StatusCode::OK, Standings { frame, page })
}

async fn accounts_page(site: Shared, teacher: Teacher, paging: Paging, roster: String) -> Reply<Accounts> {
    let (frame, Json(page)) =
        (Frame::of(&teacher.0, "/accounts"), accounts::list(site, teacher, Query(paging.of(ROWS_ON_A_PAGE))).await?);
    Ok(Accounts { frame, page, roster })
}

pub async fn accounts(site: Shared, teacher: Teacher, Query(paging): Query<Paging>) -> Reply<Response> {
    render(StatusCode::OK, accounts_page(site, teacher, paging, String::new()).await?)
}

fn invitations(teacher: &Teacher, enrolled: Enrolled) -> Reply<Response> {
    let rows = enrolled.created.iter().map(|it| vec![it.account.name.as_str(), &it.account.login, &it.invitation]);
    let file = spreadsheet::csv(std::iter::once(vec!["name", "login", "invitation"]).chain(rows).collect())?;
    let download = format!("data:text/csv;charset=utf-8,{}", path_part(&String::from_utf8_lossy(&file)));
    render(StatusCode::OK, Invitations { frame: Frame::of(&teacher.0, "/accounts"), enrolled, download })
}

pub async fn enrol(site: Shared, teacher: Teacher, form: Upload) -> Reply<Response> {
    let roster = form
        .files
        .first()
        .map_or_else(|| form.field("roster").into(), |(_, content)| text::decode(content).into_owned());
    let role = Role::from(form.field("role").to_owned());
    match accounts::enrol(site.clone(), teacher.clone(), Json(Enrolment { roster, role })).await {
        Ok(Json(enrolled)) => invitations(&teacher, enrolled),
        Err(refusal) => {
            let mut page = accounts_page(site, teacher, Paging::default(), form.field("roster").into()).await?;
            render(page.frame.refused(refusal)?, page)
        }
    }
}

pub async fn invite(site: Shared, teacher: Teacher, id: Path<i64>) -> Reply<Response> {
    invitations(
        &teacher,
        Enrolled { created: vec![accounts::invite(site, teacher.clone(), id).await?.0], existing: Vec::new() },
    )
}

pub async fn remove(site: Shared, teacher: Teacher, id: Path<i64>) -> Reply<Response> {
    accounts::remove(site, teacher, id).await?;
    go_to("/accounts")
}

pub async fn configure(
    site: Shared,
    teacher: Teacher,
    Path(name): Path<String>,
    Form(wanted): Form<Configuration>,
) -> Reply<Response> {
    problems::configure(site, teacher, Path(name.clone()), Json(wanted)).await?;
    go_to(&format!("/problems/{}#saved", path_part(&name)))
}

pub async fn rejudge(site: Shared, teacher: Teacher, Path(name): Path<String>) -> Reply<Response> {
    let _queued = problems::rejudge(site, teacher, Path(name.clone())).await?;
    go_to(&format!("/problems/{}/rejudge", path_part(&name)))
}

pub async fn changes(
    site: Shared,
    Teacher(caller): Teacher,
    Path(problem): Path<String>,
    Query(paging): Query<Paging>,
) -> Reply<Response> {
    site.catalogue.get(&problem)?;
    let (pending, changed) = (
        site.database.pending(&problem).await?,
        Selection { account: None, problem: Some(problem.clone()), changed: true },
    );
    let frame = Frame { is_live: pending > 0, ..Frame::of(&caller, "/") };
    let Json(page) = submissions::list(site, caller, Query(changed), Query(paging.of(ROWS_ON_A_PAGE))).await?;
    render(StatusCode::OK, Changes { frame, problem, pending, page })
}
