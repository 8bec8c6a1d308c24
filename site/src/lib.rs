//! The web site: its rules, its database, its background jobs and its HTTP.
//!
//! A [`Site`] holds one service for each subject, such as courses or submissions. Each has its `model`, its rules
//! and its `sql`. A rule takes whoever acts, and asks the `policy`. Pages and the API both call those rules, and add
//! only their own form. Work that takes time is a job, which a [`Worker`] runs.

#![deny(missing_docs)]

// It comes first, so that every module has its macros.
#[macro_use]
mod queries;

mod accounts;
mod addresses;
mod assignments;
mod blobs;
mod client;
mod clock;
mod contests;
mod courses;
mod database;
mod events;
mod exports;
mod forms;
mod generations;
mod gradebook;
mod grades;
pub mod http;
mod hunts;
mod ids;
mod jobe;
mod jobs;
mod likeness;
mod limits;
mod lti;
mod machine;
mod marking;
mod members;
mod paging;
mod policy;
mod problems;
mod refusal;
mod rejudgings;
mod runs;
mod setback;
mod site;
mod standings;
mod submissions;
mod surveys;
mod texts;
mod uploads;
mod worker;
mod zone;

pub use client::agent_for;
pub use clock::Clock;
pub use contests::{Holding, Slips};
pub use database::{Database, is_postgres};
pub use generations::apart::serve as serve_generation;
pub use jobe::Keys as JobeKeys;
pub use likeness::apart::serve as serve_comparison;
pub use machine::Machine;
pub use site::{Invitation, Settings, Site};
pub use worker::Worker;
