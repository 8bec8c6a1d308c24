//! The scoreboard: the public's, the jury's, and the ceremony that leads from one to the other.
//!
//! The usual address shows the public's to the jury too, since that is what gets put on a projector.

use super::{EVENT_STREAM, Guest};
use crate::{
    contests::sheet::{Line, Sheet},
    http::{
        downloads,
        extract::Shared,
        pages::frame::{Frame, show},
    },
    policy::Action,
    refusal::{Reason, Refusal, Reply, blocking},
    site::Site,
};
use askama::Template;
use assize_contest::{
    Side, Step,
    objects::{Group, Scoring},
    reveal,
};
use axum::{
    extract::{Query, State},
    response::Response,
};
use serde::Deserialize;
use serde_json::Value;
use std::sync::Arc;

#[derive(Deserialize)]
pub struct View {
    group: Option<String>,
    projector: Option<String>,
}

#[derive(Deserialize)]
pub struct Shown {
    #[serde(default)]
    version: usize,
}

#[derive(Template)]
#[template(path = "contest/scoreboard.html")]
struct Board {
    frame: Frame,
    sheet: Arc<Sheet>,
    is_the_jurys: bool,
    is_frozen: bool,
    is_for_a_projector: bool,
    groups: Vec<Group>,
    group: Option<String>,
    own_team: Option<String>,
    /// Of a ceremony, as JSON.
    steps: Option<String>,
}

impl Board {
    fn new(guest: &Guest, sheet: Arc<Sheet>, view: View) -> Self {
        let frame = guest.frame("/scoreboard");
        guest.seat.about(|record| {
            let group = view.group.filter(|id| record.groups.contains_key(id));
            Self {
                frame,
                sheet: group.as_ref().map_or(sheet.clone(), |group| sheet.of_group(record, group).into()),
                is_the_jurys: false,
                is_frozen: record.state.is_frozen(),
                is_for_a_projector: view.projector.is_some(),
                groups: record.groups.values().cloned().collect(),
                group,
                own_team: guest.seat.team().map(String::from),
                steps: None,
            }
        })
    }
}

async fn page(guest: Guest, side: Side, view: View) -> Reply<Response> {
    blocking(move || {
        show(Board { is_the_jurys: side == Side::Jury, ..Board::new(&guest, guest.seat.sheet(side)?, view) })
    })
    .await
}

pub async fn public(guest: Guest, Query(view): Query<View>) -> Reply<Response> {
    page(guest, Side::Public, view).await
}

pub async fn whole(guest: Guest, Query(view): Query<View>) -> Reply<Response> {
    page(guest, Side::Jury, view).await
}

fn updates(site: Arc<Site>, Guest { caller, seat }: Guest, side: Side, shown: Shown) -> Reply<Response> {
    let changes = site.contests.watch_scoreboard(&seat, side, shown.version)?;
    downloads::streamed(site, (caller, &seat), EVENT_STREAM, changes)
}

pub async fn public_updates(State(site): Shared, guest: Guest, Query(shown): Query<Shown>) -> Reply<Response> {
    updates(site, guest, Side::Public, shown)
}

pub async fn whole_updates(State(site): Shared, guest: Guest, Query(shown): Query<Shown>) -> Reply<Response> {
    updates(site, guest, Side::Jury, shown)
}

/// It changes nothing on the site, so it can be rehearsed.
pub async fn ceremony(guest: Guest) -> Reply<Response> {
    guest.seat.require(Action::SeeSecrets)?;
    if guest.seat.about(|record| record.state.ended.is_none()) {
        return Err(Refusal::new(Reason::Conflict, "The frozen results can be revealed once the contest has ended."));
    }
    blocking(move || {
        let (sheet, steps) = guest.seat.about(|record| {
            let (frozen, steps) = reveal(record);
            let update =
                |Step { row, problem }: &Step| Line::of(record, &frozen, row).update(|place, _| place == *problem);
            (Sheet::of(record, &frozen, 0), Value::from_iter(steps.iter().map(update)))
        });
        let view = View { group: None, projector: Some(String::new()) };
        show(Board { steps: Some(steps.to_string()), ..Board::new(&guest, sheet.into(), view) })
    })
    .await
}
