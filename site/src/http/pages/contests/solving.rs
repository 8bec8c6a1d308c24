//! A contest's first page, its problems, and a team's submissions.

use super::{Guest, on_the_clock};
use crate::{
    contests::{
        sheet::Shown,
        solving::{Attempt, AttemptDetails, Task},
    },
    forms::FormKey,
    http::{
        extract::{Session, Shared},
        pages::{
            form::Upload,
            frame::{Frame, go_to, show, show_as},
            program::{Editor, program_in},
        },
        places::{FileName, Id, Name},
    },
    ids::SubmissionId,
    paging::{Page, Paging},
    policy::Action,
    problems::model::{Attachment, ProblemDetails},
    refusal::{Reason, Refusal, Reply},
    site::Site,
    submissions::model::Status,
};
use askama::Template;
use assize_classroom::ResultView;
use assize_contest::{
    Audience, Scoreboard, Side, Sight,
    objects::{Clarification, Contest, Problem, Scoring},
};
use assize_judge::{Source, Verdict};
use axum::{
    extract::{Query, State},
    response::Response,
};

const RECENT: u32 = 5;
const ANNOUNCEMENTS: usize = 3;

#[derive(Template)]
#[template(path = "contest/home.html")]
struct Home {
    frame: Frame,
    contest: Contest,
    /// Each with the team's own result.
    problems: Vec<(Problem, Shown)>,
    is_hidden_from_teams: bool,
    is_disqualified: bool,
    /// A team's.
    attempts: Option<Page<Attempt>>,
    /// The jury's last, the newest first.
    announcements: Vec<Clarification>,
}

#[derive(Template)]
#[template(path = "contest/problem.html")]
struct ProblemPage<'a> {
    frame: Frame,
    task: Problem,
    problem: ProblemDetails,
    address: String,
    /// What the addresses of its statement's files start with.
    files: String,
    /// For one who may submit.
    editor: Option<Editor<'a>>,
    recent: Vec<Attempt>,
    warning: Option<&'static str>,
}

#[derive(Template)]
#[template(path = "contest/submission.html")]
struct SubmissionPage<'a> {
    frame: Frame,
    details: &'a AttemptDetails,
    result: Option<ResultView<'a>>,
}

/// The news of a contest does not tell of practice, so a page that waits for that asks by itself.
fn waits_for_practice(attempts: &[Attempt]) -> bool {
    attempts.iter().any(|attempt| attempt.time.is_none() && attempt.status != Status::Done)
}

async fn labelled(site: &Site, guest: &Guest, label: &str) -> Reply<Task> {
    site.contests.task(&guest.seat, |problem| problem.label.eq_ignore_ascii_case(label)).await
}

impl<'a> ProblemPage<'a> {
    async fn new(site: &'a Site, guest: &Guest, task: &Task, form: Option<Upload>) -> Reply<Self> {
        let Guest { seat, .. } = guest;
        let mut page = Self {
            frame: guest.frame(""),
            task: task.problem.clone(),
            problem: site.problems.details_for_anyone(&task.listing, &task.offer),
            address: format!("{}/problems/{}", seat.course().home(), task.problem.label),
            files: seat.course().address_of_files(&task.listing.name),
            editor: None,
            recent: Vec::new(),
            warning: match seat.audience {
                Audience::Jury => Some("The jury's submissions are on no scoreboard."),
                _ if seat.is_disqualified() => Some("The jury has taken your team out of the contest."),
                _ if !seat.counts_at(seat.now()) => Some("The contest has ended. A submission is practice."),
                _ => None,
            },
        };
        if let Some(member) = &seat.member {
            page.editor = Some(Editor::new(site, member, (&task.listing, &task.offer), form).await?);
            page.recent = site.contests.attempts(seat, Some(task), Paging::default().of(RECENT)).await?.items;
        }
        Ok(page)
    }

    fn warning(&self) -> Option<&str> {
        self.warning
    }
}

fn program(site: &Site, task: &Task, form: &Upload) -> Reply<Source> {
    program_in(form, &site.machine.judge, &site.problems.languages_of(&task.offer))
}

pub async fn home(State(site): Shared, guest: Guest, Query(paging): Query<Paging>) -> Reply<Response> {
    let Guest { seat, .. } = &guest;
    let frame = guest.frame("");
    let attempts = match seat.team() {
        Some(_) => Some(site.contests.attempts(seat, None, paging).await?),
        None => None,
    };
    // A team knows its own frozen results, but not whether another team was earlier.
    let mut board = seat.read(|chronicle| chronicle.scoreboard(Side::Jury));
    if let Some(unranked) = seat.team().filter(|team| board.rows.iter().all(|row| row.team != *team)) {
        board = seat.about(|record| Scoreboard::of_team(record, Sight::Whole, unranked)).into();
    }
    let own = board.rows.iter().find(|row| Some(&*row.team) == seat.team());
    let with_result = |problem: Problem| {
        let cell = own.zip(board.problems.iter().position(|it| it.id == problem.id)).map(|(row, at)| &row.cells[at]);
        let shown = cell.map(|cell| Shown::of_own(board.scoring, cell, &problem)).unwrap_or_default();
        (problem, shown)
    };
    let from_the_jury = seat.clarifications().into_iter().rev().filter(|it| it.from_team_id.is_none());
    show(Home {
        frame: frame.live_if(attempts.as_ref().is_some_and(|page| waits_for_practice(&page.items))),
        contest: seat.about(|record| record.contest.clone()),
        problems: seat.problems().into_iter().map(with_result).collect(),
        is_hidden_from_teams: seat.about(|record| record.hides_problems()),
        is_disqualified: seat.is_disqualified(),
        attempts,
        announcements: from_the_jury.take(ANNOUNCEMENTS).collect(),
    })
}

pub async fn problem(State(site): Shared, guest: Guest, Name(label): Name) -> Reply<Response> {
    let task = labelled(&site, &guest, &label).await?;
    show(ProblemPage::new(&site, &guest, &task, None).await?)
}

pub async fn file(State(site): Shared, guest: Guest, Name(name): Name, FileName(file): FileName) -> Reply<Attachment> {
    if let Some(juror) = guest.seat.member.as_ref().filter(|member| member.may(Action::SeeSecrets)) {
        return site.problems.attachment(juror, &name, &file).await;
    }
    let task = site.contests.task(&guest.seat, |problem| problem.package_name.as_ref() == Some(&name)).await?;
    task.offer.attachment(&file).await
}

pub async fn submit(
    State(site): Shared,
    guest: Guest,
    Name(label): Name,
    key: FormKey,
    form: Upload,
) -> Reply<Response> {
    let arrived_at = guest.seat.now();
    guest.seat.require(Action::Submit)?;
    let task = labelled(&site, &guest, &label).await?;
    let stored =
        async { site.contests.submit(&guest.seat, &task, program(&site, &task, &form)?, key, arrived_at).await };
    match stored.await {
        Ok(id) => guest.go_to(&format!("/submissions/{id}")),
        Err(refusal) => {
            let mut page = ProblemPage::new(&site, &guest, &task, Some(form)).await?;
            show_as(page.frame.refused(refusal)?, page)
        }
    }
}

pub async fn run(State(site): Shared, guest: Guest, Name(label): Name, form: Upload) -> Reply<Response> {
    guest.seat.require(Action::Submit)?;
    let task = labelled(&site, &guest, &label).await?;
    let input = form.field("input").into();
    let ran = async { site.contests.try_out(&guest.seat, &task, program(&site, &task, &form)?, input).await }.await;
    let mut page = ProblemPage::new(&site, &guest, &task, Some(form)).await?;
    match ran {
        Ok(ran) => show(ProblemPage { editor: page.editor.map(|it| Editor { ran: Some(ran), ..it }), ..page }),
        Err(refusal) => show_as(page.frame.refused(refusal)?, page),
    }
}

/// The jury has a course's page for it, with every test.
pub async fn submission(State(site): Shared, guest: Guest, Id(id): Id) -> Reply<Response> {
    if guest.seat.audience == Audience::Jury {
        return go_to(&format!("/submissions/{id}"));
    }
    let frame = guest.frame("");
    let mut details = site.contests.attempt(&guest.seat, SubmissionId(id)).await?;
    let (mark, disclosed) = details.result.take().unzip();
    let result = mark.as_ref().zip(disclosed).map(|(mark, disclosed)| ResultView::alone(mark, disclosed));
    let frame = frame.live_if(waits_for_practice(std::slice::from_ref(&details.attempt)));
    show(SubmissionPage { frame, details: &details, result })
}

/// Where DOMjudge's `submit` tells a team to look.
pub async fn find_submission(State(site): Shared, Session(caller): Session, Id(id): Id) -> Reply<Response> {
    match site.contests.slug_of_submission(&caller, SubmissionId(id)).await? {
        Some(slug) => go_to(&format!("/contests/{slug}/submissions/{id}")),
        None => Err(Refusal::new(Reason::NotFound, "Your team has no such submission.")),
    }
}
