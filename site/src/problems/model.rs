//! Problems as the site offers them.

use crate::standings::Standing;
use assize_classroom::Secrecy;
use assize_judge::{Judge, Problem};
use assize_statement::Statement;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use utoipa::ToSchema;

/// A problem as it was when it was last published.
pub struct Offer {
    /// Where it is read from again.
    pub origin: PathBuf,
    /// The digest of its archive.
    pub package: String,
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
    pub samples: Vec<Sample>,
    /// Of the functions that are asked for, in a problem that calls them. Its samples are then calls and their results.
    pub signatures: Vec<String>,
    /// The name that a file is given, where the problem's own files ask for it by one.
    pub file_name: Option<String>,
    pub shown: Shown,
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

#[derive(Deserialize, ToSchema)]
pub struct Configuration {
    pub shown: Shown,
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
