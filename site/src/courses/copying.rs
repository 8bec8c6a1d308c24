//! A course again for the next term: its problems and assignments, without its people and their work.

use super::{Courses, NewCourse, sql, taken};
use crate::{
    assignments::{self, model::Assignment},
    database::Database,
    events::{Kind, NewEvent, sql::Log},
    ids::{ActivityId, CourseId, ProblemKey},
    policy::{Action, Course, Member, SiteAction},
    problems::{
        self,
        model::{Listing, Origin},
        versions,
    },
    refusal::Reply,
    texts,
    zone::Zone,
};
use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;

#[derive(Deserialize, ToSchema)]
pub struct Copying {
    #[serde(flatten)]
    pub course: NewCourse,
    /// Every time moves by so many days, and keeps its time on the clock. Without it, the assignments are drafts.
    pub days: Option<i32>,
}

fn moved(mut assignment: Assignment, zone: &Zone, days: Option<i32>) -> Reply<Assignment> {
    let rules = &mut assignment.rules;
    for time in [&mut rules.opens_at, &mut rules.due_at, &mut rules.closes_at, &mut rules.results_at] {
        *time = time.map(|time| zone.days_after(time, days.unwrap_or(0))).transpose()?;
    }
    rules.opens_at = rules.opens_at.filter(|_| days.is_some());
    Ok(assignment)
}

/// `None` if its slug is taken. Each problem gets a new seed, since last term's students have seen its drawn cases.
async fn store(
    database: &Database,
    teacher: &Member,
    course: &Course,
    listings: &[Listing],
    assignments: &[Assignment],
) -> sqlx::Result<Option<CourseId>> {
    const KEEP_CHECK: &str = "UPDATE problem_versions SET fixed_seconds = $2, fault = $3 WHERE problem = $1";
    let now = database.clock.now();
    on!(database, pool => {
        let mut transaction = pool.begin().await?;
        let added = value!(&mut *transaction, sql::ADD, &course.slug, &course.name, course.zone.name(), course.grace_days, false)?;
        let Some(id): Option<CourseId> = added else { return Ok(None) };
        change!(&mut *transaction, sql::ADD_TEACHER, id, teacher.id(), &teacher.name, texts::for_sorting(&teacher.name))?;
        for Listing { name, package, shown, is_open, facts, fixed_seconds, state, fault, .. } in listings {
            let key = ProblemKey::of(id, name);
            let seed = versions::secret_seed();
            let facts = json!(facts).to_string();
            change!(&mut *transaction, versions::ADD_PROBLEM, &key, id, name, package, seed, shown, is_open, 1i64)?;
            change!(&mut *transaction, versions::ADD, &key, 1i64, package, Origin::Copying, &teacher.login, now, facts, state)?;
            change!(&mut *transaction, KEEP_CHECK, &key, fixed_seconds, fault)?;
        }
        for Assignment { name, rules, tasks, .. } in assignments {
            let stored = json!(rules).to_string();
            let activity: Option<ActivityId> =
                value!(&mut *transaction, assignments::sql::SET, id, name, stored, rules.opens_at, rules.results_at)?;
            for (place, task) in (0i64..).zip(tasks) {
                let key = ProblemKey::of(id, &task.name);
                change!(&mut *transaction, assignments::sql::ADD_TASK, key, activity, place, task.points)?;
            }
        }
        let event = NewEvent::by(teacher, Kind::Course, format!("It is a copy of {}", teacher.course.slug));
        transaction.log(database, &NewEvent { course: id, ..event }).await?;
        transaction.commit().await.map(|()| Some(id))
    })
}

impl Courses {
    /// The member becomes the copy's only teacher.
    pub async fn copy(&self, member: &Member, copying: &Copying) -> Reply<Course> {
        member.require(Action::ManageCourse)?;
        member.actor.require(SiteAction::MakeCourses)?;
        let original = &member.course;
        let course = Course { grace_days: original.grace_days, ..copying.course.checked(original.zone.name())? };
        let listings = problems::sql::list(&self.database, original.id, None, 0, i64::MAX).await?;
        let assignments = assignments::sql::list(&self.database, original.id, None).await?;
        let assignments: Vec<Assignment> =
            assignments.into_iter().map(|it| moved(it, &original.zone, copying.days)).collect::<Reply<_>>()?;
        let id = store(&self.database, member, &course, &listings, &assignments).await?;
        Ok(Course { id: id.ok_or_else(|| taken(&course))?, ..course })
    }
}
