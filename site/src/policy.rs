//! Who may do what. Every rule of the site asks here, and nothing else decides by a role.

use crate::{
    addresses::escaped,
    ids::{AccountId, CourseId},
    refusal::{Reason, Refusal, Reply},
    zone::Zone,
};
use serde::{Deserialize, Serialize};
use std::fmt;
use utoipa::ToSchema;

/// In one course.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum Role {
    #[default]
    Student,
    Assistant,
    Teacher,
}

/// Someone who is signed in.
#[derive(Clone, Copy, Debug)]
pub struct Actor {
    pub id: AccountId,
    /// Whether they are a teacher in any course.
    pub teaches: bool,
    /// Whether the account was made for a contest. It gets none of the cores that a contest's judging needs.
    pub is_of_contest: bool,
    /// The site's first account.
    pub is_administrator: bool,
    /// The teacher who made the token that they have shown. It opens only the courses which that one teaches.
    pub lender: Option<AccountId>,
}

#[derive(Clone, Debug, Serialize, ToSchema, sqlx::FromRow)]
pub struct Course {
    #[serde(skip)]
    pub id: CourseId,
    /// Its name in addresses.
    pub slug: String,
    pub name: String,
    #[sqlx(try_from = "String")]
    #[schema(value_type = String)]
    pub zone: Zone,
    /// The late days that each student is forgiven, in all assignments together.
    pub grace_days: i64,
    /// Its students are then teams, who reach it only under `/contests` and `/api/contests`.
    pub is_contest: bool,
    /// Of a contest whose results can no longer change.
    #[serde(skip)]
    pub is_final: bool,
}

/// An actor in a course that is theirs. Every rule about a course takes one, and looks no further than that course.
#[derive(Clone, Debug)]
pub struct Member {
    pub actor: Actor,
    pub login: String,
    pub name: String,
    pub course: Course,
    pub role: Role,
}

/// What is done outside any course.
#[derive(Clone, Copy, Debug)]
pub enum SiteAction {
    GenerateTests,
    JoinCourses,
    MakeCourses,
    ManageAnyAccount,
    ManagePlatforms,
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    ReadProblems,
    Submit,
    SeeWorkOf(AccountId),
    SeeEveryonesWork,
    /// Secret cases, problems that are not open, hidden results, and the causes of judge errors.
    SeeSecrets,
    /// Submit at any rate and at any time, and take every seat.
    IgnoreLimits,
    /// Comment, and fill in a rubric.
    Mark,
    /// Override a grade, grant an extension, and release marks.
    DecideGrades,
    ManagePeople,
    ManageProblems,
    /// Its settings, its assignments and its learning platform.
    ManageCourse,
    /// Its clock, its teams and its list of problems.
    RunContest,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Student, Self::Assistant, Self::Teacher];

    /// Of the account whose share of the seats its submissions count against.
    pub fn share_of(self, account: AccountId) -> Option<AccountId> {
        (self == Self::Student).then_some(account)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Student => "student",
            Self::Assistant => "assistant",
            Self::Teacher => "teacher",
        })
    }
}

impl Course {
    /// What the addresses of its pages start with.
    pub fn base(&self) -> String {
        if self.id == CourseId::DEFAULT { String::new() } else { format!("/courses/{}", self.slug) }
    }

    pub fn home(&self) -> String {
        match self.id {
            CourseId::DEFAULT => "/".into(),
            _ if self.is_contest => format!("/contests/{}", self.slug),
            _ => self.base(),
        }
    }

    /// Of the files that go with a problem's statement.
    pub fn address_of_files(&self, problem: &str) -> String {
        match self.is_contest {
            true => format!("{}/files/{}", self.home(), escaped(problem)),
            false => format!("{}/files", self.address_of_problem(problem)),
        }
    }

    pub fn address_of_problem(&self, name: &str) -> String {
        format!("{}/problems/{}", self.base(), escaped(name))
    }

    pub fn address_of_assignment(&self, name: &str) -> String {
        format!("{}/assignments/{}", self.base(), escaped(name))
    }
}

impl Actor {
    pub fn may(self, action: SiteAction) -> bool {
        match action {
            SiteAction::GenerateTests => self.teaches || !self.is_of_contest,
            SiteAction::JoinCourses => self.lender.is_none(),
            SiteAction::MakeCourses => self.lender.is_none() && (self.teaches || self.is_administrator),
            SiteAction::ManageAnyAccount | SiteAction::ManagePlatforms => self.is_administrator,
        }
    }

    pub fn require(self, action: SiteAction) -> Reply<()> {
        let why = match action {
            _ if self.may(action) => return Ok(()),
            SiteAction::GenerateTests => "That is not for a contest's accounts.",
            _ if self.lender.is_some() => "That needs a token that you have made yourself.",
            SiteAction::MakeCourses => "That is for teachers.",
            _ => "That is for the site's administrator, whose login is `teacher`.",
        };
        Err(Refusal::new(Reason::Forbidden, why))
    }
}

impl Member {
    pub fn id(&self) -> AccountId {
        self.actor.id
    }

    pub fn may(&self, action: Action) -> bool {
        self.role >= self.least_role_for(action) && self.has_use_for(action)
    }

    /// A contest has no grades, and nobody joins it by a link or through a learning platform. Once it is final, a
    /// new version or a rejudging would contradict its scoreboard.
    fn has_use_for(&self, action: Action) -> bool {
        match action {
            Action::Mark | Action::DecideGrades | Action::ManageCourse => !self.course.is_contest,
            Action::ManageProblems => !self.course.is_final,
            _ => true,
        }
    }

    /// No route of a course is open to a team, so none can tell it of a hidden problem or a failed test.
    pub fn is_team(&self) -> bool {
        self.course.is_contest && self.role == Role::Student
    }

    fn least_role_for(&self, action: Action) -> Role {
        match action {
            Action::ReadProblems | Action::Submit => Role::Student,
            Action::SeeWorkOf(owner) if owner == self.id() => Role::Student,
            Action::SeeWorkOf(_)
            | Action::SeeEveryonesWork
            | Action::SeeSecrets
            | Action::IgnoreLimits
            | Action::Mark => Role::Assistant,
            Action::DecideGrades
            | Action::ManagePeople
            | Action::ManageProblems
            | Action::ManageCourse
            | Action::RunContest => Role::Teacher,
        }
    }

    pub fn require(&self, action: Action) -> Reply<()> {
        let why = match self.least_role_for(action) {
            _ if self.may(action) => return Ok(()),
            _ if self.course.is_final && !self.has_use_for(action) => "The contest's results are final.",
            _ if !self.has_use_for(action) => "That is for a course, and this is a contest.",
            Role::Teacher if self.course.is_contest => "That is for the contest's organisers.",
            _ if self.course.is_contest => "That is for the jury.",
            Role::Teacher => "That is for teachers.",
            Role::Student | Role::Assistant => "That is for teachers and their assistants.",
        };
        Err(Refusal::new(Reason::Forbidden, why))
    }
}
