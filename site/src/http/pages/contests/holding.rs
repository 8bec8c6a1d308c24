//! The list of a site's contests, and the form that makes one from a zip.

use super::Reader;
use crate::{
    accounts::model::Caller,
    contests::{Seat, watching::News},
    http::{
        extract::{MAX_BODY_BYTES, Session, Shared, require_fitting_upload},
        pages::{
            form::unreadable,
            frame::{Frame, go_to, show, show_as},
        },
    },
    policy::SiteAction,
    problems::MAX_UPLOAD_BYTES,
    refusal::{Reason, Refusal, Reply, blocking},
    site::Site,
};
use askama::Template;
use assize_contest::{
    objects::Contest,
    package::{Entrant, read_list},
};
use axum::{
    extract::{DefaultBodyLimit, FromRequest, Multipart, Request, State, multipart::Field},
    response::Response,
};

const MAX_FIELDS: usize = 4;

#[derive(Template)]
#[template(path = "contest/list.html")]
struct List {
    frame: Frame,
    contests: Vec<(Contest, News)>,
}

#[derive(Template)]
#[template(path = "contest/cautions.html")]
pub struct Cautions {
    pub frame: Frame,
    pub heading: &'static str,
    pub cautions: Vec<String>,
    pub next: String,
}

impl List {
    async fn new(site: &Site, caller: Option<&Caller>) -> Reply<Self> {
        let listed = |seat: &Seat| (seat.about(|record| record.contest.clone()), seat.news());
        Ok(Self {
            frame: caller.map(|caller| Frame::of(caller, "/contests")).unwrap_or_default(),
            contests: site.contests.seats(None).await?.iter().map(listed).collect(),
        })
    }
}

async fn teams_in(name: String, mut part: Field<'_>) -> Reply<Vec<Entrant>> {
    let mut content = Vec::new();
    while let Some(chunk) = part.chunk().await.map_err(unreadable)? {
        content.extend_from_slice(&chunk);
        if content.len() > MAX_BODY_BYTES {
            return Err(Refusal::new(
                Reason::Invalid,
                format!("A list of teams may have {} MiB.", MAX_BODY_BYTES >> 20),
            ));
        }
    }
    blocking(move || Ok(read_list(&name, &content)?)).await
}

/// The zip goes to disk as it arrives.
async fn hold(site: &Site, caller: &Caller, mut request: Request) -> Reply<(Seat, Vec<String>)> {
    require_fitting_upload(request.headers())?;
    DefaultBodyLimit::max(MAX_UPLOAD_BYTES as usize + MAX_BODY_BYTES).apply(&mut request);
    let mut parts = Multipart::from_request(request, &()).await.map_err(|it| Refusal::invalid(it.body_text()))?;
    let mut zip = None;
    let mut teams = None;
    for _ in 0..MAX_FIELDS {
        let Some(part) = parts.next_field().await.map_err(unreadable)? else { break };
        match part.file_name().filter(|name| !name.is_empty()).map(String::from) {
            Some(name) if part.name() == Some("teams") => teams = Some(teams_in(name, part).await?),
            Some(_) => zip = Some(site.problems.receive_from_anyone(part).await?),
            None => {}
        }
    }
    site.contests.hold_uploaded(caller, zip.ok_or_else(|| Refusal::invalid("Choose a zip."))?, teams).await
}

pub async fn list(State(site): Shared, Reader(caller): Reader) -> Reply<Response> {
    show(List::new(&site, caller.as_ref()).await?)
}

pub async fn upload(State(site): Shared, Session(caller): Session, request: Request) -> Reply<Response> {
    caller.actor.require(SiteAction::MakeCourses)?;
    match hold(&site, &caller, request).await {
        Ok((seat, cautions)) => {
            let next = format!("{}/jury", seat.course().home());
            let frame = Frame::of(&caller, "/contests");
            if cautions.is_empty() {
                go_to(&next)
            } else {
                show(Cautions { frame, heading: "The contest is set up", cautions, next })
            }
        }
        Err(refusal) => {
            let mut page = List::new(&site, Some(&caller)).await?;
            show_as(page.frame.refused(refusal)?, page)
        }
    }
}
