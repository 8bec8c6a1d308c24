//! Grades a class: reads the platform's download, judges each student, and writes what the teacher hands back.

mod disclosure;
mod gradebook;
mod intake;
mod marking;
mod names;
mod output;
mod roster;
mod sheet;
mod start;
mod worksheet;

pub use disclosure::{Disclosed, Secrecy, Secrets};
pub use gradebook::{Grade, Gradebook, Mark, Scale};
pub use intake::{Class, Intake, Platform};
pub use marking::{Exercise, mark_class, marking_options};
pub use output::{Moved, OutFolder, Publication, ResultView, gradescope};
pub use roster::Roster;
pub use start::choose_start;
pub use worksheet::Worksheet;

use crate::app::bad_input;
