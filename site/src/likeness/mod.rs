//! Which of an assignment's programs are too alike. Nothing of it is stored.

pub mod apart;

use crate::{
    assignments::{self, model::Task},
    database::Database,
    grades,
    ids::SubmissionId,
    machine::Machine,
    members::model::Person,
    policy::{Action, Member},
    problems::Problems,
    refusal::{Reply, blocking},
    submissions,
};
use apart::{Errand, Form};
use assize_classroom::likeness::{self, DEFAULT_TOP, Inquiry, Mistake, Work};
use serde::Deserialize;
use std::sync::Arc;
use tokio::sync::Mutex;
use utoipa::IntoParams;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Wishes {
    /// How many pairs to list; 0 means all. By default 100.
    top: Option<usize>,
    /// Whether the page leaves out names, file names and comments.
    #[serde(default)]
    hide_names: bool,
}

pub struct Likenesses {
    machine: Arc<Machine>,
    database: Database,
    problems: Arc<Problems>,
    /// One class is in memory at a time.
    turn: Mutex<()>,
}

impl Likenesses {
    pub fn new(machine: Arc<Machine>, database: Database, problems: Arc<Problems>) -> Self {
        Self { machine, database, problems, turn: Mutex::default() }
    }

    /// The code among a problem's attachments.
    async fn add_starter(&self, member: &Member, task: &Task, inquiry: &mut Inquiry) -> Reply<()> {
        let (_, offer) = self.problems.get_offer(member, Action::SeeEveryonesWork, &task.name).await?;
        let judge = self.machine.judge.clone();
        inquiry.starter.extend(blocking(move || Ok(likeness::attached_to(&judge, &offer.problem)?)).await?);
        Ok(())
    }

    async fn add_work(&self, student: &Person, exercise: usize, id: SubmissionId, inquiry: &mut Inquiry) -> Reply<()> {
        let Some(submission) = submissions::sql::find(&self.database, id).await? else { return Ok(()) };
        let stored = submissions::sql::documents(&self.database, &submission).await?.judgement;
        let judgement = stored.map(|stored| serde_json::from_str(&stored)).transpose()?;
        let code = likeness::code_among(&self.machine.judge, submissions::sql::files(&self.database, id).await?);
        let code = code.into_iter().map(|(name, content)| (name, Ok(content)));
        inquiry.class.push(Work {
            student: student.name.clone(),
            id: Some(student.login.clone()),
            exercise,
            files: likeness::readable(&student.name, code, &mut inquiry.notes),
            mistake: judgement.as_ref().and_then(Mistake::in_judgement),
        });
        Ok(())
    }

    /// Of each student's submissions that count.
    pub async fn of(&self, member: &Member, name: &str, wishes: Wishes, form: Form) -> Reply<Vec<u8>> {
        let assignment = assignments::get(&self.database, member, Action::SeeEveryonesWork, name).await?;
        let _turn = self.turn.lock().await;
        let mut inquiry = Inquiry {
            title: assignment.rules.title,
            exercises: assignment.tasks.iter().map(|task| task.name.clone()).collect(),
            top: wishes.top.unwrap_or(DEFAULT_TOP),
            hides_names: wishes.hide_names,
            ..Inquiry::default()
        };
        for task in &assignment.tasks {
            self.add_starter(member, task, &mut inquiry).await?;
        }
        for transcript in grades::of_everyone(&self.database, member).await?.1 {
            let parts = transcript.grade_in(name).into_iter().flat_map(|grade| &grade.problems);
            for part in parts {
                let exercise = inquiry.exercises.iter().position(|name| *name == part.problem);
                if let Some((exercise, counted)) = exercise.zip(part.counted.as_ref()) {
                    self.add_work(&transcript.student, exercise, counted.submission, &mut inquiry).await?;
                }
            }
        }
        Ok(apart::run(&Errand { inquiry, form }).await?)
    }
}
