//! Assignments: setting one, extending it for a student, and whether it takes a submission.

pub mod model;
pub mod plan;
pub mod sql;

use crate::{
    database::Database,
    events::{self, Kind, NewEvent},
    ids::AccountId,
    marking, members,
    policy::{Action, Member},
    problems::{
        Problems,
        model::{Facts, Listing},
    },
    refusal::{Reason, Refusal, Reply},
    texts,
};
use model::{Assignment, Extension, Rules, Task, Window};
use plan::{Grant, Plan, Share};
use serde::Serialize;
use std::sync::Arc;
use utoipa::ToSchema;

pub struct Assignments {
    database: Database,
    problems: Arc<Problems>,
}

#[derive(Serialize, ToSchema)]
pub struct Stated {
    pub name: String,
    /// Whether students see the marks that were given by hand.
    pub is_released: bool,
    /// As `PUT` takes it.
    pub plan: Plan,
}

impl Stated {
    pub fn of(assignment: &Assignment, member: &Member) -> Self {
        let plan = Plan::of(assignment, &member.course.zone);
        Self { name: assignment.name.clone(), is_released: assignment.is_released, plan }
    }
}

/// Those that the member may see, in the order in which they are due.
pub async fn all(database: &Database, member: &Member) -> Reply<Vec<Assignment>> {
    let mut all = sql::list(database, member.course.id, None).await?;
    all.retain(|it| member.may(Action::SeeSecrets) || it.rules.is_open_at(database.clock.now()));
    Ok(all)
}

/// For a member who may do something with it. To a student, one that is not open does not exist.
pub async fn get(database: &Database, member: &Member, action: Action, name: &str) -> Reply<Assignment> {
    member.require(action)?;
    let found = sql::list(database, member.course.id, Some(&texts::storable(name))).await?.pop();
    let may_see = |it: &Assignment| member.may(Action::SeeSecrets) || it.rules.is_open_at(database.clock.now());
    found.filter(may_see).ok_or_else(|| Refusal::not_found("assignment"))
}

/// The rules of a problem's assignment, and what holds for the member, if it is in one.
pub async fn terms_of(database: &Database, member: &Member, listing: &Listing) -> Reply<Option<(Rules, Window)>> {
    let Some(activity) = listing.activity else { return Ok(None) };
    let Some(rules) = sql::rules(database, activity).await? else { return Ok(None) };
    let window = rules.window(sql::extension(database, activity, member.id()).await?.as_ref());
    Ok(Some((rules, window)))
}

fn conflict(why: String) -> Refusal {
    Refusal::new(Reason::Conflict, why)
}

impl Assignments {
    pub fn new(database: Database, problems: Arc<Problems>) -> Self {
        Self { database, problems }
    }

    async fn task_for(&self, member: &Member, assignment: &str, share: &Share) -> Reply<Task> {
        let found = self.problems.get(member, Action::ManageCourse, &share.problem).await;
        let as_slip = |refusal: Refusal| match refusal.reason {
            Reason::NotFound => Refusal::invalid(format!("{}: {}", texts::as_line(&share.problem), refusal.message)),
            _ => refusal,
        };
        let Listing { key, name, facts, assignment: holder, .. } = found.map_err(as_slip)?;
        if let Some(other) = holder.filter(|other| other != assignment) {
            return Err(conflict(format!("{name} is in the assignment {other}. Upload it again under another name.")));
        }
        if !facts.can_have_points() {
            return Err(Refusal::invalid(format!("{name} {}.", Facts::NO_GREATEST_SCORE)));
        }
        Ok(Task { activity: Default::default(), problem: key, name, facts, points: share.points })
    }

    /// Points that were given must neither vanish nor lie above their criterion's.
    async fn require_marks_fit(&self, before: &Assignment, rules: &Rules) -> Reply<()> {
        let marks = marking::sql::of_activity(&self.database, before.id).await?;
        let fits = |name: &String, given: f64| rules.rubric.iter().any(|it| it.name == *name && it.points >= given);
        match marks.iter().flat_map(|marks| &marks.rubric.0).find(|(name, given)| !fits(name, **given)) {
            Some((name, given)) => Err(conflict(format!(
                "A student has {given} points for “{name}”. Keep that criterion and its points, or change those marks first."
            ))),
            None => Ok(()),
        }
    }

    /// Outside an assignment, a problem's submissions show their results and their comments.
    async fn require_nothing_withheld(&self, before: &Assignment, rules: &Rules, kept: &[Task]) -> Reply<()> {
        let hides_results = rules.results_at > Some(self.database.clock.now());
        for Task { problem, name, .. } in
            before.tasks.iter().filter(|it| kept.iter().all(|kept| kept.problem != it.problem))
        {
            let (has_work, is_hidden_by_extension, has_comments) = sql::students_work(&self.database, problem).await?;
            let (withheld, step) = if has_work && hides_results || is_hidden_by_extension && rules.results_at.is_some()
            {
                ("results", "empty the time of the results")
            } else if has_comments && !before.is_released {
                ("comments", "release the marks")
            } else {
                continue;
            };
            return Err(conflict(format!(
                "Outside this assignment, students would see their {withheld} in {name}. Give it 0 points, or first {step}."
            )));
        }
        Ok(())
    }

    /// Makes it, or replaces its plan. Returns whether it is new.
    pub async fn set(&self, member: &Member, name: &str, plan: &Plan) -> Reply<(Assignment, bool)> {
        member.require(Action::ManageCourse)?;
        let zone = &member.course.zone;
        let rules = plan.rules(zone)?;
        let name = texts::slug("An assignment's short name", name)?;
        let mut tasks = Vec::new();
        for share in &plan.problems {
            tasks.push(self.task_for(member, &name, share).await?);
        }
        let before = sql::list(&self.database, member.course.id, Some(&name)).await?.pop();
        if let Some(before) = &before {
            self.require_marks_fit(before, &rules).await?;
            self.require_nothing_withheld(before, &rules, &tasks).await?;
        }
        let is_released = before.as_ref().is_some_and(|before| before.is_released);
        let assignment = Assignment { id: Default::default(), name, rules, is_released, tasks };
        let described_before = before.as_ref().map(|before| plan::described(before, zone)).unwrap_or_default();
        let changes = events::differences(&described_before, &plan::described(&assignment, zone));
        let event = NewEvent::by(member, Kind::Assignment, changes).within(&assignment.name);
        let stored = sql::set(&self.database, &assignment, &event).await?;
        let id = stored.ok_or_else(|| conflict("One of its problems has just gone to another assignment.".into()))?;
        Ok((Assignment { id, ..assignment }, before.is_none()))
    }

    /// Its problems and their submissions stay, closed to students. With marks by hand it is refused.
    pub async fn remove(&self, member: &Member, name: &str) -> Reply<()> {
        let assignment = get(&self.database, member, Action::ManageCourse, name).await?;
        self.require_nothing_withheld(&assignment, &assignment.rules, &[]).await?;
        let changes = events::differences(&plan::described(&assignment, &member.course.zone), &[]);
        let event = NewEvent::by(member, Kind::Assignment, format!("It is deleted; {changes}")).within(name);
        if !sql::remove(&self.database, assignment.id, &event).await? {
            let why = "It has marks by hand, which would be lost. To hide it from students, empty its opening time.";
            return Err(conflict(why.into()));
        }
        Ok(())
    }

    /// It takes the place of the student's last. One that grants nothing ends that.
    pub async fn extend(&self, member: &Member, name: &str, student: AccountId, grant: &Grant) -> Reply<()> {
        let assignment = get(&self.database, member, Action::DecideGrades, name).await?;
        members::find(&self.database, member, student).await?;
        let zone = &member.course.zone;
        let (due_at, closes_at) = grant.times(&assignment.rules, zone)?;
        let extra_attempts = grant.extra_attempts.into();
        let extension = Extension { activity: assignment.id, account: student, due_at, closes_at, extra_attempts };
        let event_for = |before: Option<&Extension>| {
            let [before, after] = [before, Some(&extension)].map(|it| plan::described_extension(it, zone));
            NewEvent::by(member, Kind::Extension, events::differences(&before, &after)).about(student).within(name)
        };
        Ok(sql::extend(&self.database, &extension, event_for).await?)
    }
}
