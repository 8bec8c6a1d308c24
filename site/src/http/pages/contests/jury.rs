//! The jury's page: the clock, the queue, the judge errors and the problems.

use super::{Guest, on_the_clock};
use crate::{
    contests::jury::Overview,
    http::{
        downloads,
        extract::Shared,
        pages::{
            form::Upload,
            frame::{Confirmation, Frame, show, show_as},
        },
        places::Name,
    },
    policy::Action,
    problems::model::State as Check,
    refusal::{Refusal, Reply},
    site::Site,
    zone::{Edge, Zone},
};
use askama::Template;
use assize_contest::{
    Change, Moment, Span,
    objects::{self, Contest},
};
use axum::{extract::State, response::Response};

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Start,
    Hold,
    Freeze,
    End,
    Thaw,
    Finalize,
}

#[derive(Template)]
#[template(path = "contest/jury.html")]
struct JuryPage {
    frame: Frame,
    contest: Contest,
    state: objects::State,
    overview: Overview,
    unanswered: usize,
    teams: usize,
    teams_without_password: usize,
}

impl Step {
    const ALL: [Self; 6] = [Self::Start, Self::Hold, Self::Freeze, Self::End, Self::Thaw, Self::Finalize];

    /// Its name in addresses, its button, and what it does.
    fn words(&self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Start => {
                ("start", "Start now", "The clock runs, and anyone can read the problems. This cannot be undone.")
            }
            Self::Hold => ("hold", "Hold the start", "The contest does not start until you set a new time."),
            Self::Freeze => {
                ("freeze", "Freeze now", "From now on, only its own team and the jury see a submission's result.")
            }
            Self::End => ("end", "End now", "Later submissions are practice. This cannot be undone."),
            Self::Thaw => {
                ("thaw", "Thaw the scoreboard", "Anyone sees every result. If you plan a reveal, hold that first.")
            }
            Self::Finalize => (
                "finalize",
                "Make the results final",
                "No rejudging and no disqualification changes them afterwards. This cannot be undone.",
            ),
        }
    }

    fn named(name: &str) -> Reply<Self> {
        Self::ALL.into_iter().find(|step| step.words().0 == name).ok_or_else(|| Refusal::not_found("page"))
    }
}

impl JuryPage {
    async fn new(site: &Site, guest: &Guest) -> Reply<Self> {
        let Guest { seat, .. } = guest;
        let frame = guest.frame("/jury");
        let overview = site.contests.overview(seat).await?;
        let accounts = site.contests.team_accounts(seat).await?;
        // No news tells of a problem's check, or of practice.
        let is_checking = overview.problems.iter().any(|it| it.listing.state == Check::Waiting);
        let is_waiting = is_checking || !overview.queue.is_empty() && !seat.about(|it| it.state.is_running());
        Ok(Self {
            frame: frame.live_if(is_waiting),
            contest: seat.about(|record| record.contest.clone()),
            state: seat.about(|record| record.state),
            overview,
            unanswered: seat.unanswered().len(),
            teams: accounts.len(),
            teams_without_password: accounts.iter().filter(|team| !team.has_password).count(),
        })
    }

    /// Those that can be taken now.
    fn steps(&self) -> Vec<Step> {
        let state = self.state;
        let is_next = |step: &Step| match step {
            Step::Start => state.started.is_none(),
            Step::Hold => state.started.is_none() && self.contest.start_time.is_some(),
            Step::Freeze => state.is_running() && state.frozen.is_none(),
            Step::End => state.is_running(),
            Step::Thaw => state.ended.is_some() && state.is_frozen(),
            Step::Finalize => state.ended.is_some() && state.finalized.is_none(),
        };
        Step::ALL.into_iter().filter(is_next).filter(|_| self.frame.may(Action::RunContest)).collect()
    }
}

/// Leads back to the page, which says why something was refused.
async fn after(site: &Site, guest: &Guest, done: Reply<()>) -> Reply<Response> {
    let Err(refusal) = done else { return guest.go_to("/jury") };
    let mut page = JuryPage::new(site, guest).await?;
    show_as(page.frame.refused(refusal)?, page)
}

pub async fn page(State(site): Shared, guest: Guest) -> Reply<Response> {
    show(JuryPage::new(&site, &guest).await?)
}

fn change_in(form: &Upload) -> Reply<Change> {
    if let Some(start) = form.given("start") {
        let seconds = Zone::named(form.field("zone"))?.read("the start", Some(&start), Edge::First)?;
        return Ok(Change::Start { time: seconds.map(|seconds| Moment(seconds * 1000)), pause: None });
    }
    let length =
        |name| Span::typed(form.field(name)).ok_or_else(|| Refusal::invalid(format!("Give the {name} as in 1:30:00.")));
    Ok(Change::Lengths { duration: length("duration")?, freeze: length("freeze")? })
}

pub async fn set_times(State(site): Shared, guest: Guest, form: Upload) -> Reply<Response> {
    guest.seat.require(Action::RunContest)?;
    let done = async { site.contests.change(&guest.seat, change_in(&form)?).await };
    after(&site, &guest, done.await).await
}

pub async fn confirm_step(guest: Guest, Name(name): Name) -> Reply<Response> {
    guest.seat.require(Action::RunContest)?;
    let (_, button, consequence) = Step::named(&name)?.words();
    show(Confirmation {
        frame: guest.frame("/jury"),
        question: format!("{button}?"),
        consequence: consequence.into(),
        button,
        query: String::new(),
        back: guest.seat.course().home() + "/jury",
    })
}

pub async fn take_step(State(site): Shared, guest: Guest, Name(name): Name) -> Reply<Response> {
    let Guest { seat, .. } = &guest;
    seat.require(Action::RunContest)?;
    let done = match Step::named(&name)? {
        Step::Start => site.contests.change(seat, Change::StartNow).await,
        Step::Hold => site.contests.change(seat, Change::Start { time: None, pause: None }).await,
        Step::Freeze => site.contests.change(seat, Change::FreezeNow).await,
        Step::End => site.contests.change(seat, Change::EndNow).await,
        Step::Thaw => site.contests.change(seat, Change::Thaw(seat.now())).await,
        Step::Finalize => site.contests.finalize(seat).await,
    };
    after(&site, &guest, done).await
}

pub async fn place_problem(State(site): Shared, guest: Guest, Name(name): Name, form: Upload) -> Reply<Response> {
    guest.seat.require(Action::RunContest)?;
    let done = site.contests.place_problem(&guest.seat, &name, form.field("step") == "in").await;
    after(&site, &guest, done).await
}

pub async fn export(State(site): Shared, guest: Guest) -> Reply<Response> {
    downloads::of_contest(&site, &guest.seat).await
}
