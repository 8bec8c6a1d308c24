//! Everything that rests on a reference solution.
//!
//! An [`InputModel`] says what a valid input is. An [`Oracle`] joins it with the reference, and answers any input,
//! from a stored [`AnswerTable`] where the problem has one. An [`Exam`] is a problem's stored cases with those drawn
//! from one seed; every command judges through it. [`verify`] checks that a problem is sound, and a [`Hunter`]
//! searches for the inputs that its tests miss.
//!
//! ```
//! let model = assize_reference::InputModel::from_config(r#"
//!     [input]
//!     format = ["n", "a[n]"]
//!     values.n = { int = [1, 5] }
//!     values.a = { int = [0, 9], sorted = true }
//! "#)?.expect("there is an [input] table");
//! assert!(model.parse(b"3\n1 1 2\n").is_ok());
//! assert!(model.parse(b"3\n2 1 1\n").is_err());
//! # Ok::<(), assize_judge::Error>(())
//! ```

mod calls;
mod changes;
mod constants;
mod culprit;
mod exam;
mod hunt;
mod infer;
mod model;
mod mutants;
mod oracle;
mod prepared;
mod random;
mod sampler;
mod sheet;
mod shrink;
mod strengthen;
mod table;
mod telling;
mod tokens;
mod verify;

pub use changes::{Change, Changes, Versions};
pub use constants::Constants;
pub use exam::{Counterexample, Draw, EarlierInput, Exam, Fault};
pub use hunt::{ClassFind, ClassHunt, Doubtful, Guide, Hunt, HuntSettings, Hunter, Inference, Scouting};
pub use model::{Gene, Genome, Input, InputModel, Role};
pub use oracle::Oracle;
pub use prepared::Prepared;
pub use random::Random;
pub use strengthen::{Standing, Strengthening, Suspect};
pub use table::{AnswerTable, Batch, TableStore};
pub use verify::{ExampleReport, Margins, Report, VerifyOptions, verify};

/// Told what is being done, how much of it is done, and how much there is.
pub type Progress<'a> = &'a (dyn Fn(&str, u64, u64) + Sync);
