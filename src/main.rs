//! The application: the terminal, the database and the files. The libraries beneath it do the judging.

mod app;
mod bundled;
mod classroom;
mod cli;
mod export;
mod queue;
mod statement;
mod store;
mod web;

use std::process::ExitCode;

fn main() -> ExitCode {
    assize_sandbox::enter_if_launcher();
    cli::run()
}
