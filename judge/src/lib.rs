//! Turns a problem and a program into a verdict.
//!
//! A [`Judge`] owns the sandboxes, the languages and the caches. A [`Problem`] is one model for every package format.
//! A [`Trial`] is a problem with its validators built, ready to judge any number of [`Source`]s. A wrong answer is a
//! value in the [`Judgement`]; only the judge's own failure, or input that it cannot read, is an [`Error`].
//!
//! ```no_run
//! use assize_judge::{Judge, Options, Problem, Source, Trial};
//! use std::path::Path;
//!
//! assize_sandbox::enter_if_launcher();
//! let judge = Judge::new(Path::new("cache"), None, 4, assize_judge::Walls::Namespaces)?;
//! let problem = Problem::load(Path::new("problems/twinprimes"), judge.cache())?.complete(&judge)?;
//! let trial = Trial::prepare(&judge, &problem, None)?;
//! let options = Options::new(trial.time_limit()?);
//! let judgement = trial.judge(&Source::read(Path::new("mine.cpp"))?, &options)?;
//! println!("{}", judgement.verdict);
//! # Ok::<(), assize_judge::Error>(())
//! ```

pub mod archive;
pub mod cache;
pub mod call;
mod case;
mod compare;
mod data;
mod digest;
mod engine;
mod error;
mod excerpt;
mod failure;
pub mod files;
pub mod function;
mod judgement;
mod language;
mod limits;
mod parallel;
mod problem;
mod program;
mod suite;
pub mod text;
mod trial;

pub use assize_sandbox::Walls;
pub use case::{TestCase, ValidationCase};
pub use compare::{Comparator, Mismatch, TokenRules};
pub use data::{Data, Spool};
pub use digest::Digest;
pub use engine::{Delegation, Judge, guest};
pub use error::{Error, Result};
pub use excerpt::FileExcerpt;
pub use failure::{Failure, VisibleFailure};
pub use judgement::{
    CaseResult, Credit, GroupResult, Judgement, Record, RecordedLimits, TableCoverage, Verdict, plain_number,
    round_score,
};
pub use language::{Language, Toolchain};
pub use limits::Limits;
pub use problem::{
    Change, Conventions, Example, Expectation, Export, Format, Generated, IcpcVersion, Kind, Note, Package, Problem,
    Sample, Severity, Sought, Subtask, TimeBound,
};
pub use program::{
    Attachment, Build, Candidate, Observation, Outputs, PYTHON_DRIVER, Program, Recipe, Server, Source, Warmth,
    is_set_aside, litter, notebook,
};
pub use suite::{Framework, Suite};
pub use trial::{
    Conduct, ExtraCases, InputCheck, InputValidators, Membership, Options, Outcome, OutcomeCache, Placement, Trial,
    Tryout,
};
