//! Finds inputs that drive an unchanged program down each of its paths.
//!
//! A source is rewritten so that it reports its decisions and compared values, and runs under a fork server in the
//! sandbox. A [`Method`] proposes inputs, which are kept when they cover a target, and are then confirmed on the
//! original. [`Functions`] searches over arguments, [`cover_program`] over a problem's inputs, and [`BranchGuide`]
//! lends the same search to a hunt.
//!
//! ```no_run
//! use assize_judge::{Judge, Source};
//! use assize_search::{Domain, Functions, Request, Settings};
//! use std::path::Path;
//!
//! assize_sandbox::enter_if_launcher();
//! let judge = Judge::new(Path::new("cache"), None, 4, assize_judge::Walls::Namespaces)?;
//! let functions = Functions::read(&judge, &Source::read(Path::new("triangle.c"))?)?;
//! let function = functions.named("classify")?[0];
//! let request = Request::new(function, Settings::default(), Domain::default());
//! let coverage = &functions.cover(&[request], &|_, _, _| {})?[0];
//! println!("{} of {} paths", coverage.covered, coverage.targets);
//! # Ok::<(), assize_judge::Error>(())
//! ```

mod arguments;
mod confirm;
mod distance;
mod executor;
pub mod export;
mod flow;
mod functions;
mod instrument;
mod launcher;
mod methods;
mod outline;
mod program;
mod report;
mod rewrite;
mod runtime;
mod search;
mod server;
mod settings;
mod step;
mod targets;
mod trace;

pub use arguments::{Bounds, Domain};
pub use executor::{Ending, Execution, Executor};
pub use functions::{Functions, Instrumented, Request};
pub use program::{BranchGuide, cover_program};
pub use report::{Aim, Call, Case, Coverage, Listing, Missing, Parameter, Stop, SubPath, Turning, Way, number_cases};
pub use settings::{Method, Settings};
