//! Grades a class: reads the platform's download, judges each student, and writes what the teacher hands back.

pub mod by_hand;
mod disclosure;
mod grade;
mod gradebook;
mod handback;
mod hunting;
mod intake;
mod lateness;
pub mod likeness;
mod mark;
mod marking;
mod names;
mod output;
mod roster;
mod seen;
pub mod sheet;
mod start;
mod terms;
mod worksheet;

pub use by_hand::ByHand;
pub use disclosure::{Disclosed, Secrecy, Secrets};
pub use grade::Grade;
pub use gradebook::Gradebook;
pub use handback::Ledger;
pub use hunting::{Hunted, Hunting, Lead};
pub use intake::{Class, Intake, Platform};
pub use lateness::{Attempt, Penalty, days_late};
pub use mark::{Mark, Scale};
pub use marking::{Exercise, mark_class, marking_options};
pub use output::{Findings, Flags, Moved, OutFolder, Publication, ResultView, State, gradescope};
pub use roster::{CanvasAssignment, Columns, Entrant, List, Roster};
pub use seen::Seen;
pub use start::{Likelihood, choose_start, doubtful_rival};
pub use terms::Terms;
pub use worksheet::Worksheet;

/// The style that reports share with the site's pages, which show a [`ResultView`] too.
pub const PAGE_STYLE: &str = include_str!("../templates/page.css");

/// An error that the teacher can mend. Its text says how.
fn bad_input(message: String) -> anyhow::Error {
    assize_judge::Error::Input(message).into()
}
