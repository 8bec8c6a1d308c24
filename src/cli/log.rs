//! The log of a site's server or worker, on standard error.

use super::bad_input;
use anyhow::Result;
use std::{env, io};
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

const VARIABLE: &str = "ASSIZE_LOG";

/// `ASSIZE_LOG` is the least level of the site's lines. The crates that it uses report their errors through it.
pub fn start() -> Result<()> {
    let level = env::var(VARIABLE).ok().filter(|level| !level.is_empty()).unwrap_or_else(|| "warn".into());
    let level: tracing::Level =
        level.parse().map_err(|_| bad_input(format!("{VARIABLE} must be error, warn or info, not `{level}`")))?;
    let lines = fmt::layer().with_writer(io::stderr).with_target(false).log_internal_errors(false);
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("assize_site", level)).try_init()?;
    Ok(())
}
