//! A contest as the ICPC's Contest API (CLICS) describes it. It knows no database and no HTTP.
//!
//! A contest is a list of [`Event`]s. A [`Record`] is their sum, and a [`Scoreboard`] ranks it. A [`Chronicle`] also
//! says who may hear of each event, and when. The site and `assize scoreboard` both go this way.
#![deny(missing_docs)]

mod awards;
mod chronicle;
mod event;
pub mod feed;
pub mod objects;
pub mod package;
mod record;
mod reveal;
mod schedule;
mod scoreboard;
mod scoring;
mod time;

pub use chronicle::{Audience, Chronicle, Entry, Side};
pub use event::{Dialect, Event, Kind};
pub use record::Record;
pub use reveal::{Step, reveal};
pub use schedule::Change;
pub use scoreboard::{Row, Scoreboard, Sight};
pub use scoring::Cell;
pub use time::{Moment, Span};

/// The release of the Contest API that is spoken.
pub const API_VERSION: &str = "2026-01";
