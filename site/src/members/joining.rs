//! Joining a course by its link, as a student.

use super::{Members, model::Newcomer, sql};
use crate::{
    accounts::model::{Caller, NewPassword, Token},
    courses::{self, sql::Secret},
    policy::{Course, SiteAction},
    refusal::{Reason, Refusal, Reply},
    texts,
};
use std::net::IpAddr;

impl Members {
    /// The course that a link leads to.
    pub async fn joinable(&self, secret: &str) -> Reply<Course> {
        let gone = "This link no longer leads to a course. Ask your teacher for the new one.";
        let course = courses::sql::by_secret(&self.database, Secret::Join, secret).await?;
        course.ok_or_else(|| Refusal::new(Reason::NotFound, gone))
    }

    /// A member keeps their role.
    pub async fn join(&self, caller: &Caller, secret: &str) -> Reply<Course> {
        caller.actor.require(SiteAction::JoinCourses)?;
        let course = self.joinable(secret).await?;
        if !sql::join(&self.database, course.id, &caller.account).await? {
            return Err(Refusal::new(Reason::Forbidden, "You were removed from this course. Ask its teacher."));
        }
        Ok(course)
    }

    /// Makes an account in the course, and signs it in.
    pub async fn join_as_newcomer(&self, secret: &str, newcomer: Newcomer, client: IpAddr) -> Reply<Token> {
        self.newcomers.count(&client)?;
        let course = self.joinable(secret).await?;
        let name = texts::line("Your name", &newcomer.name)?;
        let login = texts::line("A login", &newcomer.login)?.to_lowercase();
        let password = NewPassword { current: String::new(), password: newcomer.password, again: newcomer.again };
        let hash = self.accounts.hash_of(password).await?;
        let taken = "That login is taken. If it is yours, sign in first. If not, choose another.";
        let added = sql::add_newcomer(&self.database, course.id, &login, &name, &hash).await?;
        self.accounts.start_session(added.ok_or_else(|| Refusal::new(Reason::Conflict, taken))?).await
    }
}
