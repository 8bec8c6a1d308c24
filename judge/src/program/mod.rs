//! Programs: submissions, references and validators alike, read as a [`Source`] and built once for each digest.

mod build;
mod cache;
mod discover;
mod recipe;
mod run;
mod source;
mod staging;
mod toolchain_cache;

pub use build::Build;
pub use discover::Candidate;
pub use recipe::Recipe;
pub use run::Program;
pub(crate) use run::{Invocation, Seat, describe_end};
pub use source::Source;
