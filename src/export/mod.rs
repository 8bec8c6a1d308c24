//! Results as spreadsheets, for the command line and the site alike.

pub mod coverage;
pub mod spreadsheet;
