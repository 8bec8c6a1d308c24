//! What is kept from one run to the next. Nothing in it is trusted until its digest has been checked, so damage costs
//! time and never a verdict.

mod memos;
mod shelf;
mod stamp;

pub use memos::{Memos, sealed, unsealed};
pub use shelf::{Item, SEAL, Shelf};
pub(crate) use stamp::Stamp;
