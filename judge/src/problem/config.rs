//! `assize.toml`.

use super::reader::Reader;
use crate::program::MAX_PROCESSES;
use serde::{Deserialize, de::IgnoredAny};
use std::{collections::BTreeMap, path::PathBuf};

pub(super) const FILE: &str = "assize.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Config {
    pub reference: Option<PathBuf>,
    pub compare: Option<Compare>,
    pub precompute: bool,
    pub limits: Option<ConfigLimits>,
    pub input: Option<IgnoredAny>,
    pub flags: BTreeMap<String, Vec<String>>,
    pub mpi: Option<Mpi>,
    #[serde(skip)]
    pub text: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Compare {
    Lines,
    Exact,
    Tokens,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ConfigLimits {
    pub seconds: Option<f64>,
    pub memory_mib: Option<u64>,
    pub output_mib: Option<u64>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Mpi {
    pub processes: u32,
}

impl Config {
    pub fn read(reader: &mut Reader) -> Self {
        let Some(text) = reader.text(FILE) else { return Self::default() };
        let config: Self = match toml::from_str(&text) {
            Ok(config) => config,
            Err(cause) => {
                let line = cause.span().map_or(1, |span| 1 + text[..span.start].matches('\n').count());
                let written = text.lines().nth(line - 1).unwrap_or_default().trim_start();
                let hint = match cause.message() {
                    why if written.starts_with("values") && why.contains("expected") => {
                        "; a bound that uses a name needs quotes, as in [1, \"n\"]"
                    }
                    why if why.starts_with("unknown field")
                        && ["time", "seconds", "memory"].iter().any(|it| written.starts_with(it))
                        && !why.contains("`seconds`") =>
                    {
                        "; limits go under [limits], as `seconds` and `memory_mib`"
                    }
                    _ => "",
                };
                reader.fatal(FILE, format!("line {line}: {}{hint}", cause.message()));
                return Self::default();
            }
        };
        if config.mpi.is_some_and(|mpi| !(1..=MAX_PROCESSES).contains(&mpi.processes)) {
            reader.fatal(FILE, format!("`processes` under `[mpi]` must be from 1 to {MAX_PROCESSES}"));
        }
        if config.precompute && config.input.is_none() {
            reader.fatal(FILE, "`precompute` needs an `[input]` table that describes the queries");
        }
        Self { text: Some(text.replace("\r\n", "\n")), ..config }
    }
}
