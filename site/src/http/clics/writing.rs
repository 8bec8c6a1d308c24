//! What the Contest API takes: submissions, clarifications, and the times of the start and the thaw.

use super::{Asking, Wishes};
use crate::{
    contests::{Message, Seat},
    forms::FormKey,
    http::{
        extract::{MAX_BODY_BYTES, Shared},
        pages::form::{Upload, refusal_of},
        places::Endpoint,
    },
    policy::Action,
    refusal::{Reason, Refusal, Reply, blocking},
    site::Site,
    texts,
};
use assize_contest::{Change, Event, Kind, Moment, Span, objects::Problem};
use assize_judge::Source;
use axum::{
    Json,
    body::Bytes,
    extract::{FromRequest, Request, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use std::io::{Cursor, Read};

/// The specification's: teams need so long to hear of a new start.
const NOTICE: Span = Span(30_000);

/// A submission, however it was sent.
struct Handin {
    problem: String,
    language: Option<String>,
    team: Option<String>,
    entry_point: Option<String>,
    files: Vec<(String, Vec<u8>)>,
}

#[derive(Deserialize)]
struct NewSubmission {
    problem_id: String,
    language_id: Option<String>,
    team_id: Option<String>,
    entry_point: Option<String>,
    files: Vec<NewFile>,
}

#[derive(Deserialize)]
struct NewFile {
    /// A zip, in Base64.
    data: String,
    mime: Option<String>,
}

#[derive(Deserialize)]
struct NewClarification {
    text: String,
    problem_id: Option<String>,
    from_team_id: Option<String>,
    to_team_id: Option<String>,
    to_team_ids: Option<Vec<String>>,
    to_group_ids: Option<Vec<String>>,
    reply_to_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewTimes {
    id: String,
    start_time: Option<Moment>,
    countdown_pause_time: Option<Span>,
    scoreboard_thaw_time: Option<Moment>,
}

fn forbidden(why: &str) -> Refusal {
    Refusal::new(Reason::Forbidden, why)
}

async fn json_in(request: Request) -> Reply<Value> {
    let body = Bytes::from_request(request, &()).await;
    let body = body.map_err(|rejection| refusal_of(rejection.status(), rejection.body_text()))?;
    serde_json::from_slice(&body).map_err(|cause| Refusal::invalid(format!("The body is not JSON: {cause}.")))
}

fn read<T: DeserializeOwned>(body: Value) -> Reply<T> {
    serde_json::from_value(body).map_err(|cause| Refusal::invalid(format!("The body cannot be used: {cause}.")))
}

fn read_new<T: DeserializeOwned>(body: Value) -> Reply<T> {
    match ["id", "time", "contest_time"].iter().find(|property| !body[property].is_null()) {
        Some(property) => Err(Refusal::invalid(format!("The server sets `{property}`. Leave it out."))),
        None => read(body),
    }
}

fn require_own(seat: &Seat, named: Option<&str>) -> Reply<()> {
    if named.is_none() || named == seat.team() { Ok(()) } else { Err(forbidden("You cannot act for that team.")) }
}

fn unzipped(files: &[NewFile]) -> Reply<Vec<(String, Vec<u8>)>> {
    let unreadable = |why: &dyn ToString| {
        Refusal::invalid(format!("`files` needs one zip, with its bytes in Base64 as `data`: {}.", why.to_string()))
    };
    let [NewFile { data, mime }] = files else { return Err(unreadable(&"it has another number")) };
    if mime.as_ref().is_some_and(|mime| mime != "application/zip") {
        return Err(unreadable(&"its `mime` is another"));
    }
    // The `base64` command breaks its lines.
    let bytes = BASE64_STANDARD.decode(data.replace(char::is_whitespace, "")).map_err(|why| unreadable(&why))?;
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|why| unreadable(&why))?;
    let mut files = Vec::new();
    let mut room = MAX_BODY_BYTES;
    for index in 0..zip.len() {
        let mut file = zip.by_index(index).map_err(|why| unreadable(&why))?;
        let mut content = Vec::new();
        file.by_ref().take(room as u64 + 1).read_to_end(&mut content).map_err(|why| unreadable(&why))?;
        room = room.checked_sub(content.len()).ok_or_else(|| Refusal::new(Reason::TooLarge, ""))?;
        if file.is_file() {
            files.push((String::from_utf8_lossy(file.name_raw()).into_owned(), content));
        }
    }
    Ok(files)
}

impl Handin {
    /// As DOMjudge's `submit` sends it.
    fn of_form(form: Upload) -> Self {
        let either = |name: &str| form.given(name).or(form.given(&format!("{name}_id")));
        Self {
            problem: either("problem").unwrap_or_default(),
            language: either("language"),
            team: form.given("team_id"),
            entry_point: form.given("entry_point"),
            files: form.files,
        }
    }

    async fn of_json(body: Value) -> Reply<Self> {
        let NewSubmission { problem_id, language_id, team_id, entry_point, files } = read_new(body)?;
        let files = blocking(move || unzipped(&files)).await?;
        Ok(Self { problem: problem_id, language: language_id, team: team_id, entry_point, files })
    }

    fn into_source(self, seat: &Seat) -> Reply<Source> {
        if self.language.is_some() && seat.object(Kind::Language, self.language.as_deref()).is_err() {
            return Err(Refusal::invalid("That is none of the contest's languages."));
        }
        let name = self.files.first().ok_or_else(|| Refusal::invalid("The submission has no file."))?.0.clone();
        // Clients guess one from a file's name. The judge knows better where there is only that file.
        let entry = self.entry_point.filter(|entry| self.files.len() > 1 && !entry.is_empty());
        let entry = entry.map(|entry| texts::line("An entry point", &entry)).transpose()?;
        Ok(Source { language: self.language, entry, ..Source::from_files(name, self.files) })
    }
}

async fn submit(site: &Site, seat: &Seat, request: Request) -> Reply<Event> {
    let is_form =
        request.headers().get(header::CONTENT_TYPE).is_some_and(|it| it.as_bytes().starts_with(b"multipart/"));
    let (arrived_at, handin) = if is_form {
        let form = Upload::from_request(request, &()).await?;
        (seat.now(), Handin::of_form(form))
    } else {
        let body = json_in(request).await?;
        (seat.now(), Handin::of_json(body).await?)
    };
    require_own(seat, handin.team.as_deref())?;
    if !seat.counts_at(arrived_at) {
        return Err(forbidden(match seat.about(|record| record.state.started) {
            _ if seat.team().is_none() => "Only a team submits here. The jury tries a program on its problem's page.",
            None => "The contest has not started.",
            Some(_) => "The contest has ended. A problem's page takes programs for practice.",
        }));
    }
    let has_id = seat.object(Kind::Problem, Some(&handin.problem)).is_ok();
    let is_meant = |it: &Problem| if has_id { it.id == handin.problem } else { it.label == handin.problem };
    let task = site.contests.task(seat, is_meant).await?;
    let id = site.contests.submit(seat, &task, handin.into_source(seat)?, FormKey::default(), arrived_at).await?;
    Ok((*site.contests.told(seat, id).await?).clone())
}

async fn clarify(site: &Site, seat: &Seat, request: Request) -> Reply<Event> {
    let new: NewClarification = read_new(json_in(request).await?)?;
    require_own(seat, new.from_team_id.as_deref())?;
    let mut teams = Vec::from_iter(new.to_team_id.into_iter().chain(new.to_team_ids.into_iter().flatten()));
    teams.dedup();
    if teams.len() > 1 || new.to_group_ids.is_some_and(|groups| !groups.is_empty()) {
        return Err(Refusal::invalid("A clarification goes to one team, or to all."));
    }
    let message = Message { text: new.text, problem: new.problem_id, to_team: teams.pop(), reply_to: new.reply_to_id };
    site.contests.clarify(seat, message, FormKey::default()).await
}

pub async fn add(
    State(site): Shared,
    Asking(seat): Asking,
    Endpoint(endpoint): Endpoint,
    wishes: Wishes,
    request: Request,
) -> Reply<Response> {
    seat.require(Action::Submit)?;
    let collection = request.uri().path().to_owned();
    let added = match Kind::named(&endpoint) {
        Some(Kind::Submission) => submit(&site, &seat, request).await?,
        Some(Kind::Clarification) => clarify(&site, &seat, request).await?,
        _ => return Err(forbidden("Only submissions and clarifications can be added here.")),
    };
    let location = [(header::LOCATION, format!("{collection}/{}", added.id().unwrap_or_default()))];
    Ok((location, Json(added.data(wishes.dialect()))).into_response())
}

pub async fn change(State(site): Shared, Asking(seat): Asking, wishes: Wishes, request: Request) -> Reply<Response> {
    seat.require(Action::RunContest)?;
    let body = json_in(request).await?;
    let has_start = body.get("start_time").is_some();
    let new: NewTimes = read(body)?;
    if new.id != seat.course().slug {
        return Err(Refusal::new(Reason::Conflict, "That `id` is not this contest's."));
    }
    let now = seat.now();
    let change = match (has_start, new.scoreboard_thaw_time) {
        (true, None) => Change::Start { time: new.start_time, pause: new.countdown_pause_time },
        (false, Some(time)) => Change::Thaw(time),
        _ => return Err(Refusal::invalid("Give either `start_time` or `scoreboard_thaw_time`.")),
    };
    let starts = [new.start_time, seat.about(|record| record.contest.start_time)];
    if has_start && starts.into_iter().flatten().any(|start| start < now + NOTICE) {
        return Err(forbidden("A start cannot be set or moved within 30 seconds of it, or after it."));
    }
    site.contests.change(&seat, change).await?;
    if new.scoreboard_thaw_time.is_some()
        && new.scoreboard_thaw_time == seat.about(|it| it.contest.scoreboard_thaw_time)
    {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    Ok(Json(seat.object(Kind::Contest, None)?.data(wishes.dialect())).into_response())
}
