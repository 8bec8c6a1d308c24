//! Problems as the site offers them.

use crate::{
    ids::{ActivityId, ProblemKey},
    standings::Standing,
};
use assize_classroom::Secrecy;
use assize_judge::{Judge, Problem};
use assize_statement::Statement;
use serde::{Deserialize, Serialize};
use std::fmt;
use utoipa::ToSchema;

/// How a version came about.
#[derive(Clone, Copy, PartialEq, Serialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum Origin {
    Disk,
    Upload,
    Writing,
    Finds,
    Restoring,
    Copying,
    Contest,
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Disk => "read from the server's folder",
            Self::Upload => "uploaded",
            Self::Writing => "written here",
            Self::Finds => "with new tests from a hunt",
            Self::Restoring => "an earlier version again",
            Self::Copying => "copied with the course",
            Self::Contest => "read from the contest's folder",
        })
    }
}

/// What the check of a version has shown.
#[derive(Clone, Copy, PartialEq, Serialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum State {
    /// It came from the server's folder, for which `assize verify` is the check.
    Unchecked,
    Waiting,
    Sound,
    /// A submission that fails gets a judge error, and no score.
    Faulty,
}

/// What is known of a version without reading its archive.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    pub title: String,
    pub seconds: Option<f64>,
    pub memory_mib: u64,
    pub max_score: Option<f64>,
    pub interactive: bool,
    pub processes: Option<u32>,
    /// How many are stored.
    pub cases: u64,
    /// The names under which its statement may offer files.
    pub files: Vec<String>,
    /// Of its statement.
    pub faults: Vec<String>,
}
stored_as_json!(Facts);

impl Facts {
    pub const NO_GREATEST_SCORE: &str =
        "sets no greatest score, so it cannot have points; give its groups a `range` or a `max_score`";

    pub fn can_have_points(&self) -> bool {
        self.max_score.is_some_and(|most| most > 0.0)
    }
}

/// A problem's row, with its current version and its assignment.
#[derive(Clone, sqlx::FromRow)]
pub struct Listing {
    pub key: ProblemKey,
    pub name: String,
    pub version: i64,
    pub package: String,
    pub shown: Shown,
    pub is_open: bool,
    pub is_withdrawn: bool,
    pub origin: Origin,
    #[sqlx(try_from = "String")]
    pub facts: Facts,
    pub fixed_seconds: Option<f64>,
    pub state: State,
    pub fault: Option<String>,
    pub activity: Option<ActivityId>,
    pub assignment: Option<String>,
    pub opens_at: Option<i64>,
    pub results_at: Option<i64>,
}

impl Listing {
    pub fn is_open_at(&self, now: i64) -> bool {
        if self.activity.is_some() { self.opens_at.is_some_and(|opens| opens <= now) } else { self.is_open }
    }
}

/// One of a problem's versions, for its teachers.
#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Revision {
    pub number: i64,
    #[serde(skip)]
    pub package: String,
    pub origin: Origin,
    /// A login.
    pub author: Option<String>,
    /// In seconds since 1970. Null where that was not recorded.
    pub made_at: Option<i64>,
    /// The time limit on every worker, once one has found it.
    pub fixed_seconds: Option<f64>,
    pub state: State,
    pub fault: Option<String>,
    /// Whether its archive can be had.
    pub is_kept: bool,
    #[serde(skip)]
    #[sqlx(try_from = "String")]
    pub facts: Facts,
}

#[derive(Serialize, ToSchema)]
pub struct Published {
    pub name: String,
    pub version: i64,
    #[serde(skip)]
    pub is_new: bool,
}

/// What the archive of a version holds.
pub struct Offer {
    pub problem: Problem,
    pub statement: Statement,
    pub samples: Vec<Sample>,
    /// The name that a lone source is given.
    pub file_name: Option<String>,
    /// The languages of its own programs.
    pub tools: Vec<String>,
}

impl Offer {
    /// The languages that it takes to judge a submission in one. The first is the one that builds the submission.
    pub fn needs(&self, judge: &Judge, language: &str) -> Vec<String> {
        let built_as = judge.language(language).and_then(|language| self.problem.built_as(judge, language));
        let mut needs = vec![built_as.map_or(language, |it| &it.id).to_owned()];
        needs.extend_from_slice(&self.tools);
        needs
    }
}

/// All that decides which cases a problem's submissions meet.
#[derive(Clone, Debug, PartialEq, Eq, Hash, sqlx::FromRow)]
pub struct Version {
    pub key: ProblemKey,
    pub number: i64,
    pub name: String,
    /// The digest of its archive.
    pub package: String,
    pub seed: i64,
}

#[derive(Clone, Serialize, ToSchema)]
pub struct Sample {
    pub name: String,
    pub input: String,
    pub output: String,
    /// Shown in place of the other two. The judge's lines start with `<`, and the program's with `>`.
    pub interaction: Option<String>,
    /// The program's command-line arguments, as a shell takes them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<String>,
    /// In the program's working folder.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<SampleFile>,
    /// What the program must leave there.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub expected_files: Vec<SampleFile>,
}

/// The start of a file.
#[derive(Clone, Serialize, ToSchema)]
pub struct SampleFile {
    pub name: String,
    pub content: String,
}

#[derive(Serialize, ToSchema)]
pub struct Summary {
    pub name: String,
    pub title: String,
    /// Null where it is inferred from the problem's own solutions.
    pub seconds: Option<f64>,
    pub memory_mib: u64,
    pub max_score: Option<f64>,
    pub interactive: bool,
    /// Of an MPI problem.
    pub processes: Option<u32>,
    /// Why nothing can be submitted.
    pub unavailable: Option<String>,
    pub version: i64,
    /// The name of the one that it is in.
    pub assignment: Option<String>,
    /// Whether students have it now.
    pub is_open: bool,
    /// Only for teachers and assistants.
    pub state: Option<State>,
    /// The caller's own submissions.
    pub standing: Option<Standing>,
}

#[derive(Serialize, ToSchema)]
pub struct ProblemDetails {
    #[serde(flatten)]
    pub summary: Summary,
    pub statement_html: String,
    /// Whether the statement is also the file `statement.pdf`.
    pub has_pdf: bool,
    /// The names of the files that come with it.
    pub attachments: Vec<String>,
    /// For teachers: what of the statement is not shown as it should be.
    pub faults: Vec<String>,
    /// For teachers: what the check of this version has found wrong.
    pub fault: Option<String>,
    pub samples: Vec<Sample>,
    /// Of the functions that are asked for, in a problem that calls them. Its samples are then calls and their results.
    pub signatures: Vec<String>,
    /// The name that a file is given, where the problem's own files ask for it by one.
    pub file_name: Option<String>,
    pub shown: Shown,
    /// Whether a program can be run on an input of one's own.
    pub takes_runs: bool,
}

/// The cases whose input a student sees when their program fails on one. Secret cases are never shown.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum Shown {
    Samples,
    /// The samples, and drawn cases once they are shrunk.
    Drawn,
}

impl From<Shown> for Secrecy {
    fn from(shown: Shown) -> Self {
        match shown {
            Shown::Samples => Self::Samples,
            Shown::Drawn => Self::Drawn,
        }
    }
}

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
pub struct Configuration {
    pub shown: Option<Shown>,
    /// Whether students have it while it is in no assignment.
    pub is_open: Option<bool>,
}

#[derive(Deserialize, ToSchema)]
pub struct Successor {
    /// The name of a problem that is served.
    pub to: String,
}

/// A file that goes with a statement, or the statement itself.
pub struct Attachment {
    /// `None` for one that is only downloaded.
    pub media_type: Option<String>,
    pub content: Vec<u8>,
}
