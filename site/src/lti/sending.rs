//! Sends a platform the grades that it lacks, as their students may see them, and tells the teacher what is left.

use super::{
    claims::SCORE_SCOPE,
    contexts::{self, Delivery},
    model::{Column, Context, Unsent},
    services::{Service, Trouble},
    signing::Signer,
    sql,
};
use crate::{
    courses,
    database::Database,
    grades::{
        self,
        model::{Grade, State},
        reckoning::{Book, Sight},
    },
    ids::{AccountId, ActivityId},
    jobs::{self, Job, SendGrades},
    machine::Machine,
    members,
    policy::Course,
    setback::Setback,
};
use anyhow::Result;
use serde_json::{Value, json};
use std::{collections::HashMap, sync::Arc, time::Duration};
use tokio::task::spawn_blocking;

/// Two scores of one student are then in different seconds, which Moodle asks for.
const LOOK_EVERY: Duration = Duration::from_secs(2);
const FIRST_RETRY_SECONDS: i64 = 10;
const LONGEST_RETRY_SECONDS: i64 = 3600;
/// So many grades in a row show that the platform is down, and not that one of them upsets it.
const MOST_IN_A_ROW: usize = 3;
/// Canvas would else take each score for work handed in at that moment, and charge its own penalty for lateness.
const CANVAS_SUBMISSION: &str = "https://canvas.instructure.com/lti/submission";
const UNKNOWN: &str = "The platform does not know them here yet. Have them open its link, or fetch the roster.";

/// A grade that belongs in the platform's gradebook.
struct Parcel {
    student: String,
    line_item: String,
    /// Without its time. `None` for a student whom the platform does not know.
    score: Option<Value>,
    last: Delivery,
}

impl Parcel {
    fn label(&self) -> Option<String> {
        self.score.as_ref().map(|score| format!("{} {score}", self.line_item))
    }

    fn is_delivered(&self) -> bool {
        self.score.is_some() && self.last.sent == self.label()
    }
}

/// `None` leaves the platform as it is. A grade that was sent and no longer holds is taken back.
fn score_of(grade: &Grade, was_sent: bool) -> Option<Value> {
    match grade.points {
        _ if grade.out_of <= 0.0 => None,
        Some(points) => Some(json!({
            "scoreGiven": points,
            "scoreMaximum": grade.out_of,
            "activityProgress": "Completed",
            "gradingProgress": "FullyGraded",
        })),
        None if !was_sent || grade.state == State::Waiting => None,
        None if grade.has_work() => Some(json!({ "activityProgress": "Submitted", "gradingProgress": "Pending" })),
        None => Some(json!({ "activityProgress": "Initialized", "gradingProgress": "NotReady" })),
    }
}

/// With the assignments that have a column.
async fn parcels(database: &Database, book: &Book, context: &Context) -> Result<(Vec<Parcel>, Vec<ActivityId>)> {
    let line_items: HashMap<_, _> = contexts::line_items(database, context.course).await?.into_iter().collect();
    let subjects: HashMap<AccountId, String> = contexts::subjects(database, context).await?.into_iter().collect();
    let deliveries = contexts::deliveries(database, context.course).await?;
    let mut deliveries: HashMap<_, _> = deliveries.into_iter().map(|it| ((it.activity, it.account), it)).collect();
    let mut parcels = Vec::new();
    for student in members::sql::students(database, context.course).await? {
        for (assignment, grade) in book.assignments.iter().zip(book.grades(student.id, Sight::Student)) {
            let Some(line_item) = line_items.get(&assignment.id) else { continue };
            let none = Delivery { activity: assignment.id, account: student.id, sent: None, trouble: None };
            let last = deliveries.remove(&(assignment.id, student.id)).unwrap_or(none);
            let Some(mut score) = score_of(&grade, last.sent.is_some()) else { continue };
            let subject = subjects.get(&student.id);
            score["userId"] = json!(subject);
            let score = subject.map(|_| score);
            parcels.push(Parcel { student: student.name.clone(), line_item: line_item.clone(), score, last });
        }
    }
    Ok((parcels, line_items.into_keys().collect()))
}

pub async fn columns(database: &Database, course: &Course, context: &Context) -> Result<Vec<Column>> {
    let book = grades::book(database, course, None).await?;
    let (parcels, linked) = parcels(database, &book, context).await?;
    let unsent = |parcel: &Parcel| Unsent {
        student: parcel.student.clone(),
        why: if parcel.score.is_none() { Some(UNKNOWN.into()) } else { parcel.last.trouble.clone() },
    };
    let columns = book.assignments.iter().map(|assignment| {
        let own = parcels.iter().filter(|parcel| parcel.last.activity == assignment.id);
        let (sent, others): (Vec<_>, Vec<_>) = own.partition(|parcel| parcel.is_delivered());
        Column {
            assignment: assignment.name.clone(),
            is_linked: linked.contains(&assignment.id),
            sent: sent.len(),
            unsent: others.into_iter().map(unsent).collect(),
        }
    });
    Ok(columns.collect())
}

/// Returns how many the platform refused, or why the sending stopped.
async fn deliver(
    machine: &Machine,
    database: &Database,
    context: &Context,
    parcels: Vec<Parcel>,
) -> Result<Result<usize, Trouble>> {
    let registration = sql::platform(database, context.platform).await?.registration;
    let signer = Signer::open(database).await?;
    let service = match spawn_blocking(move || Service::open(&registration, &signer, SCORE_SCOPE)).await? {
        Ok(service) => Arc::new(service),
        Err(trouble) => return Ok(Err(trouble)),
    };
    let mut refused = 0;
    let mut in_a_row = 0;
    for parcel in parcels {
        machine.judge.check_interrupted()?;
        let label = parcel.label();
        let Parcel { line_item, score, mut last, .. } = parcel;
        let mut score = score.unwrap_or_default();
        score["timestamp"] = json!(format!("{:.3}", jiff::Timestamp::now()));
        score[CANVAS_SUBMISSION] = json!({ "new_submission": false });
        let service = service.clone();
        let trouble = spawn_blocking(move || service.send_score(&line_item, &score)).await?.err();
        // One that got no answer may have arrived, so what the platform holds is then not known.
        last.sent = if trouble.is_none() { label } else { Some(String::new()) };
        last.trouble = trouble.as_ref().map(ToString::to_string);
        contexts::record(database, &last).await?;
        refused += usize::from(trouble.is_some());
        in_a_row = if trouble.as_ref().is_some_and(|it| it.is_general) { in_a_row + 1 } else { 0 };
        if let Some(trouble) = trouble.filter(|_| in_a_row == MOST_IN_A_ROW) {
            return Ok(Err(trouble));
        }
    }
    Ok(Ok(refused))
}

/// With when to try again.
fn after_failure(context: Context, now: i64, trouble: Option<String>) -> Context {
    let pause = (FIRST_RETRY_SECONDS << context.failures.min(20)).min(LONGEST_RETRY_SECONDS);
    Context { sends_at: Some(now + pause), failures: context.failures + 1, trouble, ..context }
}

pub async fn send(machine: &Machine, database: &Database, job: SendGrades) -> Result<(), Setback> {
    let Some(context) = contexts::start_sending(database, job.course).await? else {
        return Ok(jobs::sql::remove(database, &Job::Send(job)).await?);
    };
    let mut book = grades::book(database, &courses::sql::find(database, job.course).await?, None).await?;
    book.now = book.now.max(job.queued_at);
    let (mut parcels, _) = parcels(database, &book, &context).await?;
    parcels.retain(|parcel| parcel.score.is_some() && !parcel.is_delivered());
    // Those that have failed before must not keep the others from their turn.
    parcels.sort_by_key(|parcel| parcel.last.trouble.is_some());
    let refused = if parcels.is_empty() { Ok(0) } else { deliver(machine, database, &context, parcels).await? };
    let mut context = match refused {
        Ok(0) => Context { sends_at: None, failures: 0, trouble: None, ..context },
        Ok(_) => after_failure(context, book.now, None),
        Err(trouble) => after_failure(context, book.now, Some(trouble.why)),
    };
    context.sends_at = context.sends_at.into_iter().chain(book.next_moment()).min();
    Ok(contexts::finish_sending(database, job, &context).await?)
}

pub async fn give_up(database: &Database, job: SendGrades, why: &str) -> sqlx::Result<()> {
    let Some(context) = contexts::of_course(database, job.course).await? else {
        return jobs::sql::remove(database, &Job::Send(job)).await;
    };
    contexts::finish_sending(database, job, &after_failure(context, job.queued_at, Some(why.into()))).await
}

/// Queues each sending when its time comes. It never ends.
pub async fn keep_time(database: Database) {
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        if let Err(cause) = contexts::queue_due(&database).await {
            tracing::info!(why = cause.to_string(), "no grades could be queued for sending");
        }
    }
}
