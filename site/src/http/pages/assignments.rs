//! Setting an assignment, and its page.

use super::{
    form::{Upload, number_in, text_of},
    frame::{Confirmation, Frame, ROWS_ON_A_PAGE, go_to, show, show_as},
    terms,
};
use crate::{
    assignments::{
        self,
        model::{Assignment, Criterion},
        plan::{Plan, Share},
    },
    grades::{
        self,
        model::{Grade, State as Progress, Transcript},
    },
    http::{
        downloads::{self, ForPlatform},
        extract::{Shared, Visitor},
        places::Name,
    },
    likeness::{Wishes, apart::Form},
    paging::{Page, Paging},
    policy::{Action, Member},
    problems::model::Listing,
    refusal::{Reason, Refusal, Reply},
    site::Site,
    texts,
    zone::{Edge, Zone},
};
use askama::Template;
use assize_classroom::Attempt;
use axum::{
    extract::{Query, State},
    http::header::CONTENT_SECURITY_POLICY,
    response::{Html, IntoResponse, Response},
};

const SPARE_CRITERIA: usize = 3;

#[derive(Template)]
#[template(path = "assignment.html")]
struct AssignmentPage {
    frame: Frame,
    assignment: Assignment,
    now: i64,
    /// The reader's own.
    grade: Grade,
    grace_days_left: i64,
    /// For teachers and assistants.
    class: Option<Page<Transcript>>,
}

#[derive(Template)]
#[template(path = "plan.html")]
struct PlanPage {
    frame: Frame,
    /// Of one that is there already.
    name: Option<String>,
    /// Those that it has, and then those that it may get.
    problems: Vec<Listing>,
    form: Upload,
}

fn points_field(problem: &str) -> String {
    format!("points of {problem}")
}

fn form_of(assignment: &Assignment, zone: &Zone) -> Upload {
    let rules = &assignment.rules;
    let time = |time: Option<i64>, edge| text_of(time.map(|time| zone.for_a_field(time, edge)));
    let percent = |percent: f64| text_of(Some(percent).filter(|it| *it > 0.0));
    let attempt = terms::ATTEMPTS.iter().find(|(attempt, ..)| *attempt == rules.attempt);
    let mut form = Upload::of([
        ("title", rules.title.clone()),
        ("opens", time(rules.opens_at, Edge::First)),
        ("due", time(rules.due_at, Edge::Last)),
        ("closes", time(rules.closes_at, Edge::Last)),
        ("results", time(rules.results_at, Edge::First)),
        ("attempt", text_of(attempt.map(|(_, id, _)| id))),
        ("late_penalty", percent(rules.late_penalty)),
        ("daily_penalty", percent(rules.daily_penalty)),
        ("max_grace_days", text_of(rules.max_grace_days)),
        ("max_attempts", text_of(rules.max_attempts)),
    ]);
    if rules.has_practice {
        form.add("practice", "on");
    }
    assignment.tasks.iter().for_each(|task| form.add(&points_field(&task.name), task.points.to_string()));
    for Criterion { name, points } in &rules.rubric {
        form.add("criterion", name);
        form.add("worth", points.to_string());
    }
    form
}

impl PlanPage {
    async fn new(site: &Site, member: &Member, assignment: Option<&Assignment>, form: Upload) -> Reply<Self> {
        member.require(Action::ManageCourse)?;
        let name = assignment.map(|it| it.name.clone());
        let mut problems = site.problems.all(member).await?;
        problems.retain(|it| it.assignment.is_none() || it.assignment == name);
        let place = |listing: &Listing| assignment?.tasks.iter().position(|task| task.problem == listing.key);
        problems.sort_by_key(|listing| place(listing).unwrap_or(usize::MAX));
        Ok(Self { frame: Frame::within(member, ""), name, problems, form })
    }

    fn criteria(&self) -> Vec<(&str, &str)> {
        let rows = self.form.all("criterion").zip(self.form.all("worth"));
        rows.filter(|(name, worth)| !name.trim().is_empty() || !worth.trim().is_empty()).collect()
    }

    fn rubric_rows(&self) -> Vec<(&str, &str)> {
        [self.criteria(), vec![("", ""); SPARE_CRITERIA]].concat()
    }

    fn plan(&self) -> Reply<Plan> {
        let form = &self.form;
        let mut problems = Vec::new();
        for listing in &self.problems {
            let points = form.number(&points_field(&listing.name), "a problem's points")?;
            problems.extend(points.map(|points| Share { problem: listing.name.clone(), points }));
        }
        if problems.is_empty() {
            return Err(Refusal::invalid("Give points to at least one problem."));
        }
        let criterion = |(name, worth): (&str, &str)| {
            let points = number_in(worth, "a criterion's points")?;
            let points = points.ok_or_else(|| Refusal::invalid("Give each criterion its points."))?;
            Reply::Ok(Criterion { name: name.into(), points })
        };
        let attempt = terms::ATTEMPTS.iter().find(|(_, id, _)| *id == form.field("attempt"));
        Ok(Plan {
            title: form.field("title").into(),
            problems,
            opens: form.given("opens"),
            due: form.given("due"),
            closes: form.given("closes"),
            results: form.given("results"),
            attempt: attempt.map_or(Attempt::Best, |(attempt, ..)| *attempt),
            late_penalty: form.number("late_penalty", "the penalty")?.unwrap_or(0.0),
            daily_penalty: form.number("daily_penalty", "the penalty")?.unwrap_or(0.0),
            max_grace_days: form.number("max_grace_days", "the grace days")?,
            max_attempts: form.number("max_attempts", "the attempts")?,
            practice: form.is_ticked("practice"),
            rubric: self.criteria().into_iter().map(criterion).collect::<Reply<_>>()?,
        })
    }

    async fn store(&self, site: &Site, member: &Member) -> Reply<Assignment> {
        let name = match &self.name {
            Some(name) => name.clone(),
            None => {
                let typed = self.form.given("name").unwrap_or_else(|| texts::slug_of(self.form.field("title")));
                let name = texts::slug("An assignment's short name", &typed)?;
                if assignments::all(&site.database, member).await?.iter().any(|other| other.name == name) {
                    let why = format!("There is an assignment called {name} already. Give another short name.");
                    return Err(Refusal::new(Reason::Conflict, why));
                }
                name
            }
        };
        Ok(site.assignments.set(member, &name, &self.plan()?).await?.0)
    }

    async fn save(mut self, site: &Site, member: &Member) -> Reply<Response> {
        match self.store(site, member).await {
            Ok(assignment) => go_to(&member.course.address_of_assignment(&assignment.name)),
            Err(refusal) => show_as(self.frame.refused(refusal)?, self),
        }
    }
}

pub async fn new_form(State(site): Shared, Visitor(member): Visitor) -> Reply<Response> {
    show(PlanPage::new(&site, &member, None, Upload::of([("practice", "on".into())])).await?)
}

pub async fn make(State(site): Shared, Visitor(member): Visitor, form: Upload) -> Reply<Response> {
    PlanPage::new(&site, &member, None, form).await?.save(&site, &member).await
}

pub async fn plan_form(State(site): Shared, Visitor(member): Visitor, Name(name): Name) -> Reply<Response> {
    let assignment = assignments::get(&site.database, &member, Action::ManageCourse, &name).await?;
    show(PlanPage::new(&site, &member, Some(&assignment), form_of(&assignment, &member.course.zone)).await?)
}

pub async fn change(State(site): Shared, Visitor(member): Visitor, Name(name): Name, form: Upload) -> Reply<Response> {
    let assignment = assignments::get(&site.database, &member, Action::ManageCourse, &name).await?;
    PlanPage::new(&site, &member, Some(&assignment), form).await?.save(&site, &member).await
}

pub async fn page(
    State(site): Shared,
    Visitor(member): Visitor,
    Name(name): Name,
    Query(paging): Query<Paging>,
) -> Reply<Response> {
    let (book, own) = grades::of_member(&site.database, &member).await?;
    let (assignment, grade) = book.named(&own, &name)?;
    let class = match member.may(Action::SeeEveryonesWork) {
        true => Some(grades::of_class(&site.database, &member, paging.of(ROWS_ON_A_PAGE)).await?.1),
        false => None,
    };
    let frame = Frame::within(&member, "").live_if(class.is_none() && grade.state == Progress::Waiting);
    show(AssignmentPage { frame, assignment, now: book.now, grade, grace_days_left: own.grace_days_left, class })
}

pub async fn export(
    State(site): Shared,
    Visitor(member): Visitor,
    Name(name): Name,
    Query(wanted): Query<ForPlatform>,
) -> Reply<Response> {
    downloads::for_platform(&site, &member, &name, wanted).await
}

/// The report stands alone, so that it can be saved. Its style is within it.
pub async fn similar(
    State(site): Shared,
    Visitor(member): Visitor,
    Name(name): Name,
    Query(wishes): Query<Wishes>,
) -> Reply<Response> {
    const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; base-uri 'none'";
    let report = site.likenesses.of(&member, &name, wishes, Form::Page).await?;
    Ok(([(CONTENT_SECURITY_POLICY, POLICY)], Html(report)).into_response())
}

pub async fn confirm_removal(State(site): Shared, Visitor(member): Visitor, Name(name): Name) -> Reply<Response> {
    let assignment = assignments::get(&site.database, &member, Action::ManageCourse, &name).await?;
    show(Confirmation {
        frame: Frame::within(&member, ""),
        question: format!("Delete {}?", assignment.rules.title),
        consequence: "Its times, its extensions and its column of grades go. Its problems and their submissions stay, \
                      closed to students."
            .into(),
        button: "Delete the assignment",
        query: String::new(),
        back: member.course.address_of_assignment(&name),
    })
}

pub async fn remove(State(site): Shared, Visitor(member): Visitor, Name(name): Name) -> Reply<Response> {
    match site.assignments.remove(&member, &name).await {
        Err(refusal) if refusal.reason != Reason::NotFound => Err(refusal),
        // If it is not there, the first of two clicks has removed it.
        _ => go_to(&member.course.home()),
    }
}
