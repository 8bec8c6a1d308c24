//! The command line. It reads arguments and prints results, and the crates beneath it do the work.

mod app;
mod bundled;
mod cli;

use std::process::ExitCode;

fn main() -> ExitCode {
    assize_sandbox::enter_if_launcher();
    cli::run()
}
