//! What a teacher does with a problem that is in use: follow the class, hunt for tests, and rejudge.

use super::{
    form::Upload,
    frame::{Confirmation, Frame, ROWS_ON_A_PAGE, go_to, show},
};
use crate::{
    addresses::escaped,
    contests::jury::Move,
    forms::FormKey,
    gradebook::{Column, Order, Row},
    http::{
        downloads::Download,
        extract::{Shared, Visitor},
        places::{Id, Name},
    },
    ids::RejudgingId,
    paging::{Page, Paging},
    policy::{Action, Member},
    problems::model::{Configuration, Listing, Successor},
    refusal::{Refusal, Reply},
    rejudgings::model::{Report, Student, Wanted},
    surveys::model::{Against, Survey},
};
use askama::Template;
use axum::{
    Form,
    extract::{Query, State},
    response::Response,
};

/// Of an input or an answer.
const SHOWN_LETTERS: usize = 2000;

#[derive(Template)]
#[template(path = "standings.html")]
struct Standings {
    frame: Frame,
    columns: Vec<Column>,
    order: Order,
    page: Page<Row>,
}

#[derive(Template)]
#[template(path = "changes.html")]
struct Changes {
    frame: Frame,
    problem: String,
    report: Report,
    /// On a contest's scoreboard, once a preview is whole.
    moves: Option<Vec<Move>>,
}

#[derive(Template)]
#[template(path = "finds.html")]
struct Finds {
    frame: Frame,
    listing: Listing,
    survey: Option<Survey>,
}

#[derive(Template)]
#[template(path = "move.html")]
struct MovePage {
    frame: Frame,
    problem: String,
    served: Vec<String>,
}

impl Standings {
    /// The order, as the start of a query.
    fn query(&self) -> String {
        match &self.order.by_problem {
            Some(problem) => format!("by_problem={}&", escaped(problem)),
            None => format!("by_total={}&", self.order.by_total),
        }
    }

    /// The problems that are served, and of which some verdict on this page is stale.
    fn stale_problems(&self) -> Vec<&str> {
        let is_stale = |place: usize| self.page.items.iter().any(|row| row.problems[place].stale > 0);
        let columns = self.columns.iter().enumerate().filter(|(place, it)| !it.is_withdrawn && is_stale(*place));
        columns.map(|(_, column)| column.problem.as_str()).collect()
    }
}

impl Changes {
    fn has_grades(&self) -> bool {
        self.report.students.iter().any(|student| student.grade_before.or(student.grade_after).is_some())
    }

    fn students(&self, have_moved: bool) -> Vec<&Student> {
        self.report.students.iter().filter(|student| student.has_moved() == have_moved).collect()
    }
}

fn go_under(member: &Member, problem: &str, rest: &str) -> Reply<Response> {
    go_to(&(member.course.address_of_problem(problem) + rest))
}

pub async fn standings(
    State(site): Shared,
    Visitor(member): Visitor,
    Query(order): Query<Order>,
    Query(paging): Query<Paging>,
) -> Reply<Response> {
    let columns = site.gradebook.columns(&member).await?;
    let page = site.gradebook.grid_of(&member, &columns, &order, paging.of(ROWS_ON_A_PAGE)).await?;
    show(Standings { frame: Frame::within(&member, "/standings"), columns, order, page })
}

pub async fn gradebook(
    State(site): Shared,
    Visitor(member): Visitor,
    Query(download): Query<Download>,
) -> Reply<Response> {
    download.of_grades(site.gradebook.table(&member).await?).await
}

pub async fn configure(
    State(site): Shared,
    Visitor(member): Visitor,
    Name(name): Name,
    Form(wanted): Form<Configuration>,
) -> Reply<Response> {
    site.problems.configure(&member, &name, wanted).await?;
    go_under(&member, &name, "#saved")
}

pub async fn confirm_rejudging(State(site): Shared, Visitor(member): Visitor, Name(name): Name) -> Reply<Response> {
    let listing = site.problems.get(&member, Action::ManageProblems, &name).await?;
    let mut consequence = "Every submission is judged anew. You then see whose score would move, and nothing changes \
                           until you apply that."
        .to_owned();
    if site.problems.follows_a_folder(&listing) {
        consequence +=
            " The problem is first read from the server's folder again, and new submissions meet that at once.";
    }
    show(Confirmation {
        frame: Frame::within(&member, ""),
        question: format!("Rejudge {}?", listing.facts.title),
        consequence,
        button: "Start the preview",
        query: String::new(),
        back: member.course.address_of_problem(&name),
    })
}

pub async fn rejudge(
    State(site): Shared,
    Visitor(member): Visitor,
    Name(name): Name,
    form: FormKey,
) -> Reply<Response> {
    site.rejudgings.start(&member, &name, true, form).await?;
    go_under(&member, &name, "/rejudgings")
}

pub async fn changes(
    State(site): Shared,
    Visitor(member): Visitor,
    Name(problem): Name,
    Query(wanted): Query<Wanted>,
) -> Reply<Response> {
    let report = site.rejudgings.report(&member, &problem, wanted.id).await?;
    let moves = match report.id.filter(|_| member.course.is_contest && report.is_preview && report.pending == 0) {
        Some(id) => Some(site.contests.moves(&site.contests.seat_of(&member).await?, id).await?),
        None => None,
    };
    show(Changes { frame: Frame::within(&member, "").live_if(report.pending > 0), problem, report, moves })
}

pub async fn settle_preview(
    State(site): Shared,
    Visitor(member): Visitor,
    Name(name): Name,
    Id(id): Id,
    form: Upload,
) -> Reply<Response> {
    if form.field("step") == "discard" {
        site.rejudgings.discard(&member, &name).await?;
        return go_under(&member, &name, "");
    }
    site.rejudgings.apply(&member, &name, RejudgingId(id)).await?;
    go_under(&member, &name, "/rejudgings")
}

pub async fn finds(State(site): Shared, Visitor(member): Visitor, Name(name): Name) -> Reply<Response> {
    let listing = site.problems.get(&member, Action::ManageProblems, &name).await?;
    let survey = site.surveys.show(&member, &name).await?;
    show(Finds {
        frame: Frame::within(&member, "").live_if(survey.as_ref().is_some_and(|it| !it.is_done)),
        listing,
        survey,
    })
}

pub async fn hunt(State(site): Shared, Visitor(member): Visitor, Name(name): Name, form: Upload) -> Reply<Response> {
    let against = if form.field("against") == "mutants" { Against::Mutants } else { Against::Class };
    site.surveys.start(&member, &name, against).await?;
    go_under(&member, &name, "/hunt")
}

pub async fn adopt(State(site): Shared, Visitor(member): Visitor, Name(name): Name, form: Upload) -> Reply<Response> {
    let places: Vec<usize> = form.all("find").filter_map(|place| place.parse().ok()).collect();
    site.surveys.adopt(&member, &name, &places).await?;
    go_under(&member, &name, "/versions")
}

pub async fn move_form(State(site): Shared, Visitor(member): Visitor, Name(problem): Name) -> Reply<Response> {
    member.require(Action::ManageProblems)?;
    let columns = site.gradebook.columns(&member).await?;
    if !columns.iter().any(|column| column.is_withdrawn && column.problem == problem) {
        return Err(Refusal::not_found("withdrawn problem"));
    }
    let served = columns.into_iter().filter(|column| !column.is_withdrawn).map(|column| column.problem).collect();
    show(MovePage { frame: Frame::within(&member, "/standings"), problem, served })
}

pub async fn move_submissions(
    State(site): Shared,
    Visitor(member): Visitor,
    Name(name): Name,
    Form(successor): Form<Successor>,
) -> Reply<Response> {
    site.problems.move_submissions(&member, &name, &successor.to).await?;
    go_to(&format!("{}/standings", member.course.base()))
}
