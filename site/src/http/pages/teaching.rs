//! What a teacher does with problems and grades: follow the class, rejudge, and move a renamed problem's submissions.

use super::frame::{Confirmation, Frame, go_to, show};
use crate::{
    addresses::{self, escaped},
    forms::FormKey,
    gradebook::{Column, Order, Row},
    http::{
        downloads::Download,
        extract::{Session, Shared},
    },
    paging::{Page, Paging},
    policy::Action,
    problems::model::{Configuration, Successor},
    refusal::{Refusal, Reply},
    rejudgings::model::{Report, Student, Wanted},
};
use askama::Template;
use axum::{
    Form,
    extract::{Path, Query, State},
    response::Response,
};

pub const ROWS_ON_A_PAGE: u32 = 300;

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
}

#[derive(Template)]
#[template(path = "move.html")]
struct Move {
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
    fn students(&self, have_moved: bool) -> Vec<&Student> {
        self.report.students.iter().filter(|student| student.has_moved() == have_moved).collect()
    }
}

pub async fn standings(
    State(site): Shared,
    Session(caller): Session,
    Query(order): Query<Order>,
    Query(paging): Query<Paging>,
) -> Reply<Response> {
    let columns = site.gradebook.columns(caller.actor()).await?;
    let page = site.gradebook.grid_of(&columns, &order, paging.of(ROWS_ON_A_PAGE)).await?;
    show(Standings { frame: Frame::of(&caller, "/standings"), columns, order, page })
}

pub async fn gradebook(
    State(site): Shared,
    Session(caller): Session,
    Query(download): Query<Download>,
) -> Reply<Response> {
    download.of_grades(site.gradebook.table(caller.actor()).await?).await
}

pub async fn configure(
    State(site): Shared,
    Session(caller): Session,
    Path(name): Path<String>,
    Form(wanted): Form<Configuration>,
) -> Reply<Response> {
    site.problems.configure(caller.actor(), &name, wanted).await?;
    go_to(&format!("{}#saved", addresses::of_problem(&name)))
}

pub async fn confirm_rejudging(
    State(site): Shared,
    Session(caller): Session,
    Path(name): Path<String>,
) -> Reply<Response> {
    let offer = site.problems.get(caller.actor(), Action::ManageProblems, &name)?;
    show(Confirmation {
        frame: Frame::of(&caller, "/"),
        question: format!("Rejudge {}?", offer.problem.title),
        consequence: "The problem is read from disk again, and every submission gets a new verdict in place of its \
            old one. You will see whose score has moved."
            .into(),
        button: "Rejudge",
        query: String::new(),
        back: addresses::of_problem(&name),
    })
}

pub async fn rejudge(
    State(site): Shared,
    Session(caller): Session,
    Path(name): Path<String>,
    form: FormKey,
) -> Reply<Response> {
    site.rejudgings.start(caller.actor(), &name, form).await?;
    go_to(&format!("{}/rejudgings", addresses::of_problem(&name)))
}

pub async fn changes(
    State(site): Shared,
    Session(caller): Session,
    Path(problem): Path<String>,
    Query(wanted): Query<Wanted>,
) -> Reply<Response> {
    let report = site.rejudgings.report(caller.actor(), &problem, wanted.id).await?;
    show(Changes { frame: Frame::of(&caller, "/").live_if(report.pending > 0), problem, report })
}

pub async fn move_form(State(site): Shared, Session(caller): Session, Path(problem): Path<String>) -> Reply<Response> {
    let columns = site.gradebook.columns(caller.actor()).await?;
    if !columns.iter().any(|column| column.is_withdrawn && column.problem == problem) {
        return Err(Refusal::not_found("withdrawn problem"));
    }
    let served = columns.into_iter().filter(|column| !column.is_withdrawn).map(|column| column.problem).collect();
    show(Move { frame: Frame::of(&caller, "/standings"), problem, served })
}

pub async fn move_submissions(
    State(site): Shared,
    Session(caller): Session,
    Path(name): Path<String>,
    Form(successor): Form<Successor>,
) -> Reply<Response> {
    site.problems.move_submissions(caller.actor(), &name, &successor.to).await?;
    go_to("/standings")
}
