//! What the Contest API gives.

use super::{Asking, ContestId, Known, Wishes};
use crate::{
    contests::{Contests, Seat},
    http::{
        downloads,
        extract::Shared,
        places::{Endpoint, Name},
    },
    ids::SubmissionId,
    policy::Action,
    refusal::{Refusal, Reply, blocking},
};
use assize_contest::{Audience, Dialect, Kind, Scoreboard, Side};
use axum::{
    Json,
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

pub async fn information() -> Json<Value> {
    Json(Contests::api_information())
}

pub async fn contests(State(site): Shared, Known(caller): Known, wishes: Wishes) -> Reply<Json<Vec<Value>>> {
    let seats = site.contests.seats(caller.as_ref()).await?;
    let contest = |seat: &Seat| Ok(seat.object(Kind::Contest, None)?.data(wishes.dialect()));
    seats.iter().map(contest).collect::<Reply<_>>().map(Json)
}

pub async fn contest(Asking(seat): Asking, wishes: Wishes) -> Reply<Json<Value>> {
    Ok(Json(seat.object(Kind::Contest, None)?.data(wishes.dialect())))
}

fn access(seat: &Seat, dialect: Dialect) -> Value {
    let capabilities = [
        ("team_submit", seat.team().is_some()),
        ("post_clar", seat.may(Action::Submit)),
        ("contest_start", seat.may(Action::RunContest)),
        ("contest_thaw", seat.may(Action::RunContest)),
    ];
    let capabilities = Vec::from_iter(capabilities.into_iter().filter_map(|(name, has)| has.then_some(name)));
    let of_kind = |kind: &Kind| json!({ "type": kind.name(), "properties": Vec::from_iter(kind.properties(dialect)) });
    let mut endpoints = Vec::from_iter(Kind::ALL.iter().map(of_kind));
    endpoints.push(json!({ "type": "scoreboard", "properties": ["time", "contest_time", "state", "rows"] }));
    endpoints.push(json!({ "type": "event-feed", "properties": ["type", "id", "data", "token"] }));
    json!({ "capabilities": capabilities, "endpoints": endpoints })
}

fn account(seat: &Seat) -> Reply<Value> {
    let member = seat.member.as_ref().ok_or_else(|| Refusal::not_found("account"))?;
    let kind = match seat.audience {
        Audience::Jury if seat.may(Action::RunContest) => "admin",
        Audience::Jury => "judge",
        _ => "team",
    };
    let id = member.id().to_string();
    Ok(json!({ "id": id, "username": member.login, "name": member.name, "type": kind, "team_id": seat.team() }))
}

fn scoreboard(seat: &Seat, wishes: &Wishes) -> Reply<Value> {
    let side = if wishes.flag("public") == Some(true) { Side::Public } else { seat.audience.side() };
    seat.read(|chronicle| {
        let record = chronicle.record();
        let board = match wishes.get("group_id") {
            None => chronicle.scoreboard(side),
            Some(id) if record.groups.contains_key(id) => Scoreboard::of_group(record, side.sight(), id).into(),
            Some(_) => return Err(Refusal::not_found("group")),
        };
        Ok(board.as_json(record, seat.now(), wishes.dialect()))
    })
}

/// Each id that the query names narrows it. An empty one asks for null.
fn collection(seat: &Seat, kind: Kind, wishes: &Wishes) -> Value {
    let ids = kind.properties(Dialect::Strict).filter(|property| property.ends_with("_id"));
    let filters = Vec::from_iter(ids.filter_map(|property| Some((property, wishes.get(property)?))));
    let leaves_out_hidden = wishes.flag("public") == Some(true);
    let is_wanted = |object: &Value| {
        filters.iter().all(|(property, wanted)| object[property].as_str().unwrap_or_default() == *wanted)
            && !(leaves_out_hidden && object["hidden"] == true)
    };
    seat.objects(kind).iter().map(|object| object.data(wishes.dialect())).filter(is_wanted).collect()
}

fn kind_of(endpoint: &str) -> Reply<Kind> {
    Kind::named(endpoint).filter(|kind| !kind.is_single()).ok_or_else(|| Refusal::not_found("endpoint"))
}

pub async fn endpoint(Asking(seat): Asking, Endpoint(endpoint): Endpoint, wishes: Wishes) -> Reply<Response> {
    blocking(move || {
        let answer = match &*endpoint {
            "access" => access(&seat, wishes.dialect()),
            "account" => account(&seat)?,
            "state" => seat.object(Kind::State, None)?.data(wishes.dialect()),
            "scoreboard" => scoreboard(&seat, &wishes)?,
            // Clients ask for it, and no test's result is ever published.
            "runs" => json!([]),
            other => collection(&seat, kind_of(other)?, &wishes),
        };
        Ok(Json(answer).into_response())
    })
    .await
}

pub async fn object(
    Asking(seat): Asking,
    Endpoint(endpoint): Endpoint,
    Name(id): Name,
    wishes: Wishes,
) -> Reply<Json<Value>> {
    Ok(Json(seat.object(kind_of(&endpoint)?, Some(&id))?.data(wishes.dialect())))
}

pub async fn files(
    State(site): Shared,
    Asking(seat): Asking,
    Endpoint(endpoint): Endpoint,
    Name(id): Name,
) -> Reply<Response> {
    let id = id.parse().ok().filter(|_| endpoint == "submissions").ok_or_else(|| Refusal::not_found("submission"))?;
    let zip = site.contests.zip_of_submission(&seat, SubmissionId(id)).await?;
    Ok(([(header::CONTENT_TYPE, "application/zip")], zip).into_response())
}

pub async fn feed(
    State(site): Shared,
    Known(caller): Known,
    ContestId(slug): ContestId,
    wishes: Wishes,
) -> Reply<Response> {
    let seat = site.contests.seat(caller.as_ref(), &slug).await?;
    if wishes.get("since_id").is_some() {
        return Err(Refusal::invalid("This feed is resumed with `since_token`."));
    }
    let follows = wishes.flag("stream") != Some(false);
    let lines = site.contests.watch_feed(&seat, wishes.get("since_token"), follows, wishes.dialect())?;
    downloads::streamed(site, (caller, &seat), "application/x-ndjson", lines)
}

pub async fn export(State(site): Shared, Asking(seat): Asking) -> Reply<Response> {
    downloads::of_contest(&site, &seat).await
}
