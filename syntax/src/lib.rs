//! Everything that reads source code starts here. It runs nothing, and knows nothing of problems.
//!
//! [`tokens`] splits any text in any [`Dialect`], in one pass and without failing. [`facts`] tells from those what a
//! file defines and imports. [`tree`] parses the languages that have a [`tree::Grammar`], for work that needs structure.
//!
//! ```
//! use assize_syntax::{Dialect, facts};
//!
//! assert!(facts::defines_main("int main() {}", Dialect::C));
//! assert!(!facts::defines_main("// int main() {}", Dialect::C));
//! ```

pub mod any_tree;
mod dialect;
pub mod facts;
mod token;
pub mod tree;
pub mod usage;

pub use dialect::Dialect;
pub use token::{Kind, Token, code_tokens, tokens};
