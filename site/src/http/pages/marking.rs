//! Marking one student's work, releasing the marks, the gradebook and the log.

use super::{
    form::{Upload, text_of},
    frame::{Confirmation, Frame, ROWS_ON_A_PAGE, go_to, show, show_as},
    terms,
};
use crate::{
    assignments::{self, model::Assignment, plan::Grant},
    events::{self, Event, Topic},
    grades::{
        self,
        model::{Grade, State as Progress, Transcript},
        reckoning::Book,
    },
    http::{
        downloads::Download,
        extract::{Shared, Visitor},
        places::{Id, Name},
    },
    ids::AccountId,
    marking::model::{Assessment, Override, Points},
    members::{self, model::Person},
    paging::{Page, Paging},
    policy::{Action, Member},
    refusal::{Reason, Refusal, Reply},
    site::Site,
    zone::Edge,
};
use askama::Template;
use assize_judge::Digest;
use axum::{
    extract::{Query, State},
    response::Response,
};
use std::collections::BTreeMap;

const SECTION: &str = "/grades";

#[derive(Template)]
#[template(path = "marking.html")]
struct MarkingPage {
    frame: Frame,
    assignment: Assignment,
    student: Person,
    grade: Grade,
    /// The one after them by name.
    next: Option<Person>,
    events: Vec<Event>,
    /// What was sent and refused, and then what is stored.
    form: Upload,
}

#[derive(Template)]
#[template(path = "grades.html")]
struct Grades {
    frame: Frame,
    book: Book,
    page: Page<Transcript>,
}

#[derive(Template)]
#[template(path = "own_grades.html")]
struct OwnGrades {
    frame: Frame,
    book: Book,
    own: Transcript,
}

#[derive(Template)]
#[template(path = "log.html")]
struct LogPage {
    frame: Frame,
    topic: Topic,
    page: Page<Event>,
}

fn points_field(criterion: &str) -> String {
    format!("points for {criterion}")
}

/// Tells whether the marks are still those that a form was filled in over.
fn fingerprint<'a>(given: impl Iterator<Item = (&'a String, f64)>, comment: &str) -> String {
    let given: BTreeMap<_, _> = given.map(|(name, points)| (name, points.to_string())).collect();
    Digest::of(&(given, comment.replace('\r', "").trim())).to_string()
}

fn fingerprint_of(grade: &Grade) -> String {
    fingerprint(grade.rubric.iter().filter_map(|line| Some((&line.name, line.points?))), &grade.comment)
}

impl MarkingPage {
    async fn new(site: &Site, member: &Member, name: &str, id: AccountId, mut form: Upload) -> Reply<Self> {
        member.require(Action::Mark)?;
        let (book, transcript) = grades::of_one(&site.database, member, id).await?;
        let (assignment, grade) = book.named(&transcript, name)?;
        let extension = book.records.get(&id).and_then(|record| record.extensions.get(&assignment.id));
        let time = |time: Option<i64>| text_of(time.map(|time| member.course.zone.for_a_field(time, Edge::Last)));
        form.add("due", time(extension.and_then(|it| it.due_at)));
        form.add("closes", time(extension.and_then(|it| it.closes_at)));
        form.add("extra_attempts", text_of(extension.map(|it| it.extra_attempts).filter(|extra| *extra > 0)));
        form.add("points", text_of(grade.decided.as_ref().map(|it| it.points)));
        form.add("reason", text_of(grade.decided.as_ref().map(|it| &it.reason)));
        form.add("comment", &grade.comment);
        grade.rubric.iter().for_each(|line| form.add(&points_field(&line.name), text_of(line.points)));
        let students = members::sql::students(&site.database, member.course.id).await?;
        let topic = Topic { student: Some(id), assignment: Some(name.into()) };
        Ok(Self {
            frame: Frame::within(member, SECTION),
            next: students.into_iter().skip_while(|student| student.id != id).nth(1),
            events: events::list(&site.database, member, topic, Paging::default()).await?.items,
            student: transcript.student,
            assignment,
            grade,
            form,
        })
    }
}

pub async fn page(State(site): Shared, Visitor(member): Visitor, Name(name): Name, Id(id): Id) -> Reply<Response> {
    show(MarkingPage::new(&site, &member, &name, AccountId(id), Upload::default()).await?)
}

async fn take_step(site: &Site, member: &Member, name: &str, id: AccountId, form: &Upload) -> Reply<()> {
    match form.field("step") {
        "extension" => {
            let extra_attempts = form.number("extra_attempts", "the attempts")?.unwrap_or(0);
            let grant = Grant { due: form.given("due"), closes: form.given("closes"), extra_attempts };
            site.assignments.extend(member, name, id, &grant).await
        }
        "override" => {
            let given = form
                .number("points", "the grade")?
                .map(|points| Override { points, reason: form.field("reason").into() });
            site.marking.decide(member, name, id, given).await
        }
        "marks" => {
            let mut rubric = Points::default();
            member.require(Action::Mark)?;
            let (book, transcript) = grades::of_one(&site.database, member, id).await?;
            let (_, grade) = book.named(&transcript, name)?;
            for line in &grade.rubric {
                let points = form.number(&points_field(&line.name), "a criterion's points")?;
                rubric.0.extend(points.map(|points| (line.name.clone(), points)));
            }
            let typed = fingerprint(rubric.0.iter().map(|(name, points)| (name, *points)), form.field("comment"));
            if form.given("seen").is_some_and(|seen| ![seen, typed].contains(&fingerprint_of(&grade))) {
                let why =
                    "Someone has changed these marks meanwhile, as the table shows. Save again to replace theirs.";
                return Err(Refusal::new(Reason::Conflict, why));
            }
            site.marking.assess(member, name, id, Assessment { rubric, comment: form.field("comment").into() }).await
        }
        _ => Err(Refusal::invalid("That is no step.")),
    }
}

pub async fn mark(
    State(site): Shared,
    Visitor(member): Visitor,
    Name(name): Name,
    Id(id): Id,
    form: Upload,
) -> Reply<Response> {
    match take_step(&site, &member, &name, AccountId(id), &form).await {
        Ok(()) => go_to(&format!("{}/students/{id}#saved", member.course.address_of_assignment(&name))),
        Err(refusal) => {
            let mut page = MarkingPage::new(&site, &member, &name, AccountId(id), form).await?;
            show_as(page.frame.refused(refusal)?, page)
        }
    }
}

pub async fn confirm_release(State(site): Shared, Visitor(member): Visitor, Name(name): Name) -> Reply<Response> {
    let assignment = assignments::get(&site.database, &member, Action::DecideGrades, &name).await?;
    let (_, all) = grades::of_everyone(&site.database, &member).await?;
    let unmarked =
        all.iter().filter_map(|it| it.grade_in(&name)).filter(|grade| grade.state == Progress::Unmarked).count();
    let mut consequence =
        "Each student then sees their comments, their points by the rubric and any override.".to_owned();
    if let Some(results) = assignment.rules.results_at.filter(|results| *results > site.database.clock.now()) {
        consequence += &format!(" That is from {}, with the results.", member.course.zone.in_words(results));
    }
    if unmarked > 0 {
        consequence += &format!(" The rubric is not filled in for {}.", terms::counted(unmarked as i64, "student"));
    }
    show(Confirmation {
        frame: Frame::within(&member, ""),
        question: format!("Release the marks of {}?", assignment.rules.title),
        consequence,
        button: "Release the marks",
        query: String::new(),
        back: member.course.address_of_assignment(&name),
    })
}

pub async fn release(State(site): Shared, Visitor(member): Visitor, Name(name): Name, form: Upload) -> Reply<Response> {
    site.marking.release(&member, &name, form.field("step") != "hide").await?;
    go_to(&member.course.address_of_assignment(&name))
}

pub async fn grades(State(site): Shared, Visitor(member): Visitor, Query(paging): Query<Paging>) -> Reply<Response> {
    let frame = Frame::within(&member, SECTION);
    if !member.may(Action::SeeEveryonesWork) {
        let (book, own) = grades::of_member(&site.database, &member).await?;
        return show(OwnGrades { frame, book, own });
    }
    let (book, page) = grades::of_class(&site.database, &member, paging.of(ROWS_ON_A_PAGE)).await?;
    show(Grades { frame, book, page })
}

pub async fn export(
    State(site): Shared,
    Visitor(member): Visitor,
    Query(download): Query<Download>,
) -> Reply<Response> {
    download.of_assignments(&site, &member).await
}

impl LogPage {
    /// The topic, as the start of a query.
    fn query(&self) -> String {
        let student = self.topic.student.map(|id| format!("student={id}&"));
        let assignment =
            self.topic.assignment.as_ref().map(|name| format!("assignment={}&", crate::addresses::escaped(name)));
        text_of(student) + &text_of(assignment)
    }
}

pub async fn log(
    State(site): Shared,
    Visitor(member): Visitor,
    Query(topic): Query<Topic>,
    Query(paging): Query<Paging>,
) -> Reply<Response> {
    let page = events::list(&site.database, &member, topic.clone(), paging.of(ROWS_ON_A_PAGE)).await?;
    show(LogPage { frame: Frame::within(&member, "/log"), topic, page })
}
