//! A contest's pages. Anyone may read most of them, and each shows what its reader's seat has been told.

mod clarifications;
mod holding;
mod jury;
mod scoreboard;
mod solving;
mod teams;

use super::frame::{Frame, go_to};
use crate::{
    accounts::model::Caller,
    contests::Seat,
    http::{
        downloads,
        extract::{Session, Shared},
        places::ContestId,
        route::Route,
    },
    policy::Action,
    refusal::{Reason, Refusal, Reply},
    site::Site,
};
use assize_contest::Span;
use axum::{
    extract::{FromRequestParts, State},
    http::request::Parts,
    response::Response,
};
use std::sync::Arc;

const EVENT_STREAM: &str = "text/event-stream";

/// Whoever is signed in, if anyone is.
struct Reader(Option<Caller>);

/// The same, at the contest that the route is about.
struct Guest {
    caller: Option<Caller>,
    seat: Seat,
}

pub fn routes() -> Vec<Route> {
    let of_one = [
        Route::get("", solving::home),
        Route::get("/news", news),
        Route::get("/problems/{name}", solving::problem),
        Route::post("/problems/{name}", solving::submit),
        Route::post("/problems/{name}/run", solving::run),
        Route::get("/files/{name}/{file}", solving::file),
        Route::get("/submissions/{id}", solving::submission),
        Route::get("/scoreboard", scoreboard::public),
        Route::get("/scoreboard/updates", scoreboard::public_updates),
        Route::get("/clarifications", clarifications::page),
        Route::post("/clarifications", clarifications::send),
        Route::get("/jury", jury::page),
        Route::post("/jury/times", jury::set_times),
        Route::get("/jury/steps/{name}", jury::confirm_step),
        Route::post("/jury/steps/{name}", jury::take_step),
        Route::post("/jury/problems/{name}", jury::place_problem),
        Route::get("/jury/scoreboard", scoreboard::whole),
        Route::get("/jury/scoreboard/updates", scoreboard::whole_updates),
        Route::get("/jury/reveal", scoreboard::ceremony),
        Route::get("/export", jury::export),
        Route::get("/teams", teams::page),
        Route::post("/teams", teams::enrol),
        Route::get("/teams/{name}", teams::standing_form),
        Route::post("/teams/{name}", teams::set_standing),
        Route::get("/new-passwords", teams::confirm_passwords),
        Route::post("/new-passwords", teams::make_passwords),
        Route::get("/passwords", teams::slips),
    ];
    let others = [
        Route::get("/contests", holding::list),
        Route::post("/contests", holding::upload),
        Route::get("/team/submission/{id}", solving::find_submission),
    ];
    others.into_iter().chain(of_one.map(|route| route.under("/contests/{contest}"))).collect()
}

impl FromRequestParts<Arc<Site>> for Reader {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Reply<Self> {
        match Session::from_request_parts(parts, site).await {
            Err(refusal) if refusal.reason == Reason::Stranger => Ok(Self(None)),
            other => other.map(|Session(caller)| Self(Some(caller))),
        }
    }
}

impl FromRequestParts<Arc<Site>> for Guest {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Reply<Self> {
        let Reader(caller) = Reader::from_request_parts(parts, site).await?;
        let ContestId(slug) = ContestId::from_request_parts(parts, site).await?;
        Ok(Self { seat: site.contests.seat(caller.as_ref(), &slug).await?, caller })
    }
}

impl Guest {
    /// It comes before the page's content is read, so that no news can fall between the two.
    fn frame(&self, section: &'static str) -> Frame {
        let frame = match (&self.seat.member, &self.caller) {
            (Some(member), _) => Frame::within(member, section),
            (None, Some(caller)) => Frame::of(caller, section),
            (None, None) => Frame { section, ..Frame::default() },
        };
        Frame { contest: Some((self.seat.course().clone(), self.seat.news())), ..frame }
    }

    /// Of one who may do this, and so is signed in.
    fn caller_who_may(&self, action: Action) -> Reply<&Caller> {
        self.seat.require(action)?;
        self.caller.as_ref().ok_or_else(|| Refusal::not_found("page"))
    }

    /// One of the contest's own pages.
    fn go_to(&self, path: &str) -> Reply<Response> {
        go_to(&(self.seat.course().home() + path))
    }
}

/// To the second.
fn on_the_clock(time: &Span) -> String {
    Span(time.0 / 1000 * 1000).to_string()
}

async fn news(State(site): Shared, Guest { caller, seat }: Guest) -> Reply<Response> {
    let news = site.contests.watch_news(&seat)?;
    downloads::streamed(site, (caller, &seat), EVENT_STREAM, news)
}
