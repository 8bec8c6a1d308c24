//! The web site: its rules, its database, its background jobs and its HTTP.
//!
//! A [`Site`] holds one service for each subject, such as accounts or submissions. Each has its `model`, its rules
//! and its `sql`. A rule takes an actor, and asks the `policy`. Pages and the API both call those rules, and add only
//! their own form. Work that takes time is a job, which a [`Worker`] runs.

#![deny(missing_docs)]

mod accounts;
mod addresses;
mod blobs;
mod clock;
mod database;
mod forms;
mod generations;
mod gradebook;
pub mod http;
mod hunts;
mod ids;
mod jobs;
mod limits;
mod machine;
mod paging;
mod policy;
mod problems;
mod refusal;
mod rejudgings;
mod setback;
mod site;
mod standings;
mod submissions;
mod uploads;
mod worker;

pub use clock::Clock;
pub use database::{Database, is_postgres};
pub use generations::apart::serve as serve_generation;
pub use machine::Machine;
pub use site::{Invitation, Settings, Site};
pub use worker::Worker;
