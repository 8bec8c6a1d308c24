//! Marking by hand, and releasing those marks to students.

pub mod model;
pub mod sql;

use crate::{
    assignments,
    database::Database,
    events::{Kind, NewEvent},
    forms::FormKey,
    ids::{AccountId, CommentId, SubmissionId},
    members,
    policy::{Action, Member},
    refusal::{Refusal, Reply},
    submissions::{self, model::Submission},
    texts,
};
use assize_judge::text;
use model::{Assessment, Marks, NewComment, Override};

pub struct Marking {
    database: Database,
}

fn event_on(submission: &Submission, member: &Member, text: String) -> NewEvent {
    let event = NewEvent::by(member, Kind::Comment, text).about(submission.account);
    NewEvent { assignment: submission.assignment.clone(), ..event }
}

impl Marking {
    pub fn new(database: Database) -> Self {
        Self { database }
    }

    /// It takes the place of the student's points by the rubric, and of the comment on them.
    pub async fn assess(&self, member: &Member, name: &str, student: AccountId, given: Assessment) -> Reply<()> {
        let assignment = assignments::get(&self.database, member, Action::Mark, name).await?;
        members::find(&self.database, member, student).await?;
        for (name, points) in &given.rubric.0 {
            let criterion = assignment.rules.rubric.iter().find(|it| it.name == *name);
            let unknown = || Refusal::invalid(format!("The rubric has no “{}”.", texts::as_line(name)));
            let most = criterion.ok_or_else(unknown)?.points;
            if !(0.0..=most).contains(points) {
                return Err(Refusal::invalid(format!("“{name}” takes from 0 to {most} points.")));
            }
        }
        let comment = texts::paragraphs("A comment", &given.comment)?;
        let event = NewEvent::by(member, Kind::Marks, "").about(student).within(name);
        let change = |before| Marks { rubric: given.rubric, comment, ..before };
        Ok(sql::change(&self.database, assignment.id, student, change, &event).await?)
    }

    /// Without one, the grade is reckoned again.
    pub async fn decide(&self, member: &Member, name: &str, student: AccountId, given: Option<Override>) -> Reply<()> {
        let assignment = assignments::get(&self.database, member, Action::DecideGrades, name).await?;
        members::find(&self.database, member, student).await?;
        let override_points = given.as_ref().map(|it| texts::points("A grade", it.points)).transpose()?;
        let out_of = assignment.out_of();
        if out_of > 0.0 && override_points > Some(2.0 * out_of) {
            return Err(Refusal::invalid(format!(
                "That is more than twice the assignment's {out_of} points. Check it."
            )));
        }
        let override_reason = texts::paragraphs("A reason", given.as_ref().map_or("", |it| &it.reason))?;
        if given.is_some() && override_reason.is_empty() {
            return Err(Refusal::invalid("Give the reason for the override. The student will read it."));
        }
        let event = NewEvent::by(member, Kind::Override, "").about(student).within(name);
        let change = |before| Marks { override_points, override_reason, ..before };
        Ok(sql::change(&self.database, assignment.id, student, change, &event).await?)
    }

    pub async fn release(&self, member: &Member, name: &str, is_released: bool) -> Reply<()> {
        let assignment = assignments::get(&self.database, member, Action::DecideGrades, name).await?;
        let text = if is_released { "The marks by hand are released" } else { "The marks by hand are hidden again" };
        let event = NewEvent::by(member, Kind::Release, text).within(name);
        Ok(sql::release(&self.database, assignment.id, is_released, &event).await?)
    }

    async fn to_mark(&self, member: &Member, id: SubmissionId) -> Reply<Submission> {
        let submission = submissions::find(&self.database, member, id).await?;
        member.require(Action::Mark)?;
        Ok(submission)
    }

    pub async fn comment(&self, member: &Member, id: SubmissionId, new: NewComment, form: FormKey) -> Reply<CommentId> {
        let submission = self.to_mark(member, id).await?;
        let files = submissions::sql::files(&self.database, id).await?;
        let file = files.iter().find(|(path, _)| *path == new.path);
        let (path, content) = file.ok_or_else(|| Refusal::invalid("The submission has no such file."))?;
        let lines = text::decode(content).lines().count().max(1);
        if !(1..=lines).contains(&(new.line as usize)) {
            return Err(Refusal::invalid(format!("{path} has the lines from 1 to {lines}.")));
        }
        let new = NewComment { text: texts::paragraphs("A comment", &new.text)?, ..new };
        if new.text.is_empty() {
            return Err(Refusal::invalid("The comment is empty."));
        }
        let event = event_on(&submission, member, format!("On submission {id}, {path}:{}: {}", new.line, new.text));
        let form = form.with(&(id, &new.path, new.line, &new.text));
        Ok(sql::add_comment(&self.database, id, &new, &member.name, &form, &event).await?)
    }

    pub async fn remove_comment(&self, member: &Member, id: SubmissionId, comment: CommentId) -> Reply<()> {
        let submission = self.to_mark(member, id).await?;
        let event = event_on(&submission, member, String::new());
        Ok(sql::remove_comment(&self.database, id, comment, &event).await?)
    }
}
