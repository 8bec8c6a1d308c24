//! Programs: submissions, references and validators alike, read as a [`Source`] and built once for each digest.

mod aliases;
mod belongings;
mod build;
mod builds;
mod class_files;
mod discover;
mod ending;
pub mod litter;
mod main_class;
mod mpi;
mod outline;
mod places;
mod products;
mod recipe;
mod renaming;
mod run;
mod selection;
mod self_test;
mod source;
mod staging;
mod toolchain_cache;
mod warm;
mod working_folder;
mod workshop;

pub use build::Build;
pub use discover::Candidate;
pub(crate) use ending::under_ulimit;
pub(crate) use mpi::MAX_PROCESSES;
pub use outline::is_set_aside;
pub use recipe::Recipe;
pub(crate) use run::{Invocation, Seat};
pub use run::{Observation, Program};
pub use source::Source;
pub use warm::{Outputs, PYTHON_DRIVER};
