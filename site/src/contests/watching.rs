//! The streams of a contest: its event feed, its scoreboard's changes, and the news for one audience.
//!
//! A change of the scoreboard is worked out once, and the same bytes go to every open page.

use super::{Contests, Seat, live::Live, sheet::Sheet};
use crate::{
    policy::Action,
    refusal::{Reason, Refusal, Reply},
};
use assize_contest::{Audience, Chronicle, Dialect, Event, Moment, Record, Side, Span, objects::State};
use futures_util::{Stream, StreamExt, stream};
use serde::Serialize;
use serde_json::{Value, json};
use std::{
    sync::{Arc, Mutex, OnceLock, PoisonError},
    time::{Duration, Instant},
};
use tokio::{sync::watch, time::timeout};
use tokio_util::bytes::Bytes;

/// Of the public, and as many of the teams, on the whole site.
pub const MOST_STREAMS: usize = 10_000;
/// Less than a proxy's usual patience.
const KEEP_ALIVE: Duration = Duration::from_secs(25);
/// Each page costs a write, so more pages get their changes in fewer batches.
const PAUSE_FOR_A_WATCHER: Duration = Duration::from_micros(250);
const LONGEST_PAUSE: Duration = Duration::from_millis(400);
const EVENTS_AT_A_TIME: usize = 500;

/// One side's scoreboard, and the pages that show it.
pub struct Stage {
    side: Side,
    latest: Mutex<Arc<Sheet>>,
    sent: watch::Sender<Arc<Broadcast>>,
}

struct Broadcast {
    at: Instant,
    sheet: Arc<Sheet>,
    /// The version that `difference` is for.
    since: usize,
    difference: Bytes,
    /// For any other.
    whole: OnceLock<Bytes>,
}

/// What the head of each of a contest's pages shows, and whether a page is behind.
#[derive(Clone, Default, Serialize)]
pub struct News {
    /// Of the events that concern the audience.
    pub count: usize,
    /// Of those that the other side has written.
    pub clarifications: usize,
    pub phase: &'static str,
    /// The milliseconds for which that lasts, where that is known.
    pub left: Option<i64>,
    /// Its place among the notices, which would tell of hidden ones.
    #[serde(skip)]
    place: usize,
}

/// As a browser's `EventSource` takes it.
fn message(data: Value) -> Bytes {
    format!("data: {data}\n\n").into()
}

impl Broadcast {
    fn new(earlier: &Sheet, sheet: Arc<Sheet>) -> Arc<Self> {
        let difference = message(sheet.difference(Some(earlier)));
        Self { at: Instant::now(), since: earlier.version, difference, sheet, whole: OnceLock::new() }.into()
    }

    fn for_a_page_at(&self, version: usize) -> Bytes {
        let whole = || self.whole.get_or_init(|| message(self.sheet.difference(None)));
        if version == self.since { &self.difference } else { whole() }.clone()
    }
}

impl Stage {
    pub fn new(side: Side) -> Self {
        Self {
            side,
            latest: Mutex::default(),
            sent: watch::Sender::new(Broadcast::new(&Sheet::default(), Arc::default())),
        }
    }

    pub fn watchers(&self) -> usize {
        self.sent.receiver_count()
    }

    fn sheet(&self, chronicle: &Chronicle) -> Arc<Sheet> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let version = chronicle.version(self.side);
        if latest.version != version {
            *latest = Sheet::of(chronicle.record(), &chronicle.scoreboard(self.side), version).into();
        }
        latest.clone()
    }

    pub fn broadcast(&self, live: &Live) {
        let last = self.sent.borrow().clone();
        if self.watchers() == 0 || last.at.elapsed() < LONGEST_PAUSE.min(PAUSE_FOR_A_WATCHER * self.watchers() as u32) {
            return;
        }
        let sheet = live.read(|chronicle| self.sheet(chronicle));
        if sheet.version != last.sheet.version {
            self.sent.send_replace(Broadcast::new(&last.sheet, sheet));
        }
    }
}

/// With the moment at which it ends.
fn phase_of(record: &Record) -> (&'static str, Option<Moment>) {
    match record.state {
        State { started: None, .. } if record.contest.start_time.is_none() => ("Not started", None),
        State { started: None, .. } => ("Starts in", record.contest.start_time),
        State { ended: None, frozen: None, .. } => ("Time left", record.contest.end_time()),
        State { ended: None, .. } => ("Frozen · time left", record.contest.end_time()),
        state if state.is_frozen() => ("Ended · still frozen", None),
        State { finalized: None, .. } => ("Ended", None),
        _ => ("Final", None),
    }
}

impl News {
    /// Such as `1:59:07`.
    pub fn clock(&self) -> String {
        self.left.map(|left| Span(left / 1000 * 1000).to_string()).unwrap_or_default()
    }
}

impl Seat {
    /// The public's is for anyone.
    pub fn sheet(&self, side: Side) -> Reply<Arc<Sheet>> {
        self.require_side(side)?;
        Ok(self.read(|chronicle| self.live.stage(side).sheet(chronicle)))
    }

    fn require_side(&self, side: Side) -> Reply<()> {
        if side == Side::Jury { self.require(Action::SeeSecrets).map(drop) } else { Ok(()) }
    }

    pub fn now(&self) -> Moment {
        self.live.now()
    }

    fn is_concerned_by(&self, record: &Record, event: &Event) -> bool {
        let is_own = |team: Option<&str>| team.is_some() && team == self.team();
        match event {
            _ if self.audience == Audience::Jury => true,
            Event::Submission(submission) => is_own(submission.team_id.as_deref()),
            Event::Judgement(it) => {
                record.submissions.get(&it.submission_id).is_some_and(|it| is_own(it.team_id.as_deref()))
            }
            Event::Team(team) => is_own(Some(&team.id)),
            Event::Award(_) => false,
            _ => true,
        }
    }

    fn news_after(&self, mut news: News) -> News {
        self.read(|chronicle| {
            let record = chronicle.record();
            for (place, event) in chronicle.told(&self.audience, news.place) {
                news.place = place;
                news.count += usize::from(self.is_concerned_by(record, event));
                if let Event::Clarification(it) = &**event {
                    news.clarifications += usize::from(it.from_team_id.is_some() == (self.audience == Audience::Jury));
                }
            }
            let (phase, until) = phase_of(record);
            News { phase, left: until.map(|until| (until - self.now()).0.max(0)), ..news }
        })
    }

    pub fn news(&self) -> News {
        self.news_after(News::default())
    }
}

/// A reader's place in the event feed.
struct Cursor {
    /// Among all notices.
    place: usize,
    /// Among its audience's.
    token: usize,
    has_ended: bool,
}

impl Cursor {
    /// The next lines, of which there may be none.
    fn read(&mut self, seat: &Seat, dialect: Dialect) -> String {
        let some = |it: &Chronicle| {
            Vec::from_iter(it.told(&seat.audience, self.place).take(EVENTS_AT_A_TIME).map(|(at, it)| (at, it.clone())))
        };
        let mut lines = String::new();
        for (place, event) in seat.read(some) {
            self.place = place;
            self.token += 1;
            self.has_ended = is_last(&event);
            lines += &feed_line(&event, self.token, dialect);
        }
        lines
    }
}

fn is_last(event: &Event) -> bool {
    matches!(event, Event::State(State { end_of_updates: Some(_), .. }))
}

pub fn feed_line(event: &Event, token: usize, dialect: Dialect) -> String {
    let mut notification = event.notification(dialect);
    notification["token"] = json!(token.to_string());
    format!("{notification}\n")
}

/// False if nothing has changed for so long that the other end should hear from us.
async fn changes<T>(receiver: &mut watch::Receiver<T>, until: Instant) -> bool {
    timeout(until.saturating_duration_since(Instant::now()), receiver.changed()).await.is_ok()
}

impl Contests {
    /// It counts against the limit, and ends when the server stops.
    fn admitted<S: Stream>(&self, seat: &Seat, stream: S) -> Reply<impl Stream<Item = S::Item> + use<S>> {
        let places = match seat.audience {
            Audience::Public => Some(&self.streams[0]),
            Audience::Team(_) => Some(&self.streams[1]),
            Audience::Jury => None,
        };
        let full = |_| Refusal::new(Reason::TooOften, format!("{MOST_STREAMS} others are watching. Try again soon."));
        let place = places.map(|places| places.clone().try_acquire_owned()).transpose().map_err(full)?;
        Ok(stream.take_until(self.machine.stopping()).inspect(move |_| _ = &place))
    }

    /// For a page that shows this version.
    pub fn watch_scoreboard(
        &self,
        seat: &Seat,
        side: Side,
        version: usize,
    ) -> Reply<impl Stream<Item = Bytes> + use<>> {
        seat.require_side(side)?;
        let next = async |(mut sent, version): (watch::Receiver<Arc<Broadcast>>, usize)| {
            let until = Instant::now() + KEEP_ALIVE;
            loop {
                let last = sent.borrow_and_update().clone();
                if last.sheet.version > version {
                    return Some((last.for_a_page_at(version), (sent, last.sheet.version)));
                }
                if !changes(&mut sent, until).await {
                    return Some((Bytes::from_static(b":\n\n"), (sent, version)));
                }
            }
        };
        let greeting = stream::iter([Bytes::from_static(b":\n\n")]);
        self.admitted(seat, greeting.chain(stream::unfold((seat.live.stage(side).sent.subscribe(), version), next)))
    }

    /// It starts with the news so far.
    pub fn watch_news(&self, seat: &Seat) -> Reply<impl Stream<Item = Bytes> + use<>> {
        let next = async |(seat, mut changed, sent): (Seat, watch::Receiver<()>, News)| {
            let until = Instant::now() + KEEP_ALIVE;
            let mut news = seat.news_after(sent.clone());
            while news.count == sent.count && changes(&mut changed, until).await {
                news = seat.news_after(news);
            }
            let news = seat.news_after(news);
            Some((message(json!(news)), (seat, changed, news)))
        };
        self.admitted(seat, stream::unfold((seat.clone(), seat.live.changes.subscribe(), News::default()), next))
    }

    /// The lines after a token. It ends with the contest's last event or, unless it `follows`, with the present one.
    pub fn watch_feed(
        &self,
        seat: &Seat,
        since: Option<&str>,
        follows: bool,
        dialect: Dialect,
    ) -> Reply<impl Stream<Item = Bytes> + use<>> {
        let mut cursor = Cursor { place: 0, token: 0, has_ended: false };
        if let Some(since) = since {
            let token: usize = since.parse().unwrap_or(0);
            let find = |it: &Chronicle| {
                it.told(&seat.audience, 0).nth(token.checked_sub(1)?).map(|(at, it)| (at, is_last(it)))
            };
            let unknown = || Refusal::invalid("That token is none of this feed's. Ask for the feed without one.");
            let (place, has_ended) = seat.read(find).ok_or_else(unknown)?;
            cursor = Cursor { place, token, has_ended };
        }
        let next = move |(seat, mut changed, mut cursor): (Seat, watch::Receiver<()>, Cursor)| async move {
            // A hidden event must not put off the empty line, whose time would then tell of it.
            let until = Instant::now() + KEEP_ALIVE;
            // A long past must not keep its thread from other requests.
            tokio::task::yield_now().await;
            while !cursor.has_ended {
                let lines = cursor.read(&seat, dialect);
                match lines.is_empty() {
                    false => return Some((lines.into(), (seat, changed, cursor))),
                    true if !follows => break,
                    true if !changes(&mut changed, until).await => return Some(("\n".into(), (seat, changed, cursor))),
                    true => {}
                }
            }
            None
        };
        self.admitted(seat, stream::unfold((seat.clone(), seat.live.changes.subscribe(), cursor), next))
    }
}
