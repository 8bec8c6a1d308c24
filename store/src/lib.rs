//! What the command line keeps in SQLite: its history, answer tables and cached outcomes.
//!
//! The callers are synchronous, and wait here for the runtime.

mod history;
mod outcomes;
pub mod sqlite;
mod tables;

pub use history::{Entry, History};
pub use outcomes::Outcomes;
pub use tables::Tables;
