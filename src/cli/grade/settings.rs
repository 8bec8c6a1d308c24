//! The flags of `grade` that its output folder remembers.

use crate::cli::{
    bad_input,
    values::{code_page, points},
};
use anyhow::Result;
use assize_classroom::{Attempt, Flags, Penalty, Platform, Secrecy, State, Terms};
use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::{PathBuf, absolute};

#[derive(clap::Args, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Settings {
    /// The total for a right solution [default: the platform's, the package's, or 100]
    #[arg(long, value_name = "N", value_parser = points)]
    pub points: Option<f64>,
    /// A CSV list of the class, or Canvas's gradebook, to add those who sent nothing
    #[arg(long, value_name = "CSV")]
    pub roster: Option<PathBuf>,
    /// Moodle's grading worksheet, to be filled in
    #[arg(long, value_name = "CSV")]
    pub worksheet: Option<PathBuf>,
    /// The title of the pages and of Canvas's column [default: the problem's]
    #[arg(long, value_name = "NAME")]
    pub assignment: Option<String>,
    /// Which failing cases the feedback pages show [default: drawn]
    #[arg(long, value_name = "CASES", value_enum)]
    pub show: Option<Secrecy>,
    /// Of a student's possible programs, take the one that starts in this file
    #[arg(long, value_name = "FILE")]
    pub choose: Vec<String>,
    /// Which of a student's attempts counts [default: last-or-on-time]
    #[arg(long, value_name = "WHICH", value_enum)]
    pub attempt: Option<Attempt>,
    /// The percentage of its score that a late attempt loses [default: 0]
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    pub late_penalty: Option<f64>,
    /// The percentage that it loses for each late day that has begun [default: 0]
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    pub daily_penalty: Option<f64>,
    /// The late days that every student is forgiven [default: 0]
    #[arg(long, value_name = "DAYS")]
    pub grace_days: Option<u32>,
    /// An attempt that is more days late does not count
    #[arg(long, value_name = "DAYS")]
    pub close_after: Option<u32>,
    /// Move one student's deadline, as in jdoe=2
    #[arg(long, value_name = "STUDENT=DAYS", value_parser = extension)]
    pub extend: Vec<String>,
    /// Only a student's first attempts count
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub max_attempts: Option<u32>,
    /// The last minute that is on time, for Blackboard, which marks nothing as late
    #[arg(long, value_name = "TIME", value_parser = minute)]
    pub due: Option<String>,
    /// The Windows code page of file names that are not UTF-8, such as 850, 932 or 936
    #[arg(long, value_name = "PAGE", value_parser = code_page)]
    pub code_page: Option<String>,
    /// Where the download is from [default: as its names tell]
    #[arg(long, value_enum)]
    pub platform: Option<Platform>,
    /// Try each marked query alone even for a program that keeps timing out
    #[arg(long)]
    pub full_time: bool,
    /// The seed of the drawn cases [default: a new one]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How many inputs or queries to draw [default: as `submit` does]
    #[arg(long, value_name = "N")]
    pub draw: Option<u64>,
    /// Check every row of the answer table, in each problem that can have one
    #[arg(long)]
    pub exhaustive: bool,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok().filter(|it| *it == 0.0 || (1.0..=100.0).contains(it));
    number.ok_or("give a percentage from 1 to 100, such as 20, or 0 for none")
}

fn minute(text: &str) -> Result<String, &'static str> {
    let time: DateTime =
        text.parse().map_err(|_| "give a day or a minute, such as 2026-03-01 or '2026-03-01 18:00'")?;
    Ok(time.strftime(if text.contains(':') { "%Y-%m-%d %H:%M" } else { "%Y-%m-%d 23:59" }).to_string())
}

fn extension_in(text: &str) -> Option<(String, u32)> {
    let (student, days) = text.rsplit_once('=')?;
    Some((student.trim().into(), days.trim().parse().ok()?))
}

fn extension(text: &str) -> Result<String, &'static str> {
    extension_in(text).map(|_| text.into()).ok_or("give a student's id or name and whole days, such as jdoe=2")
}

fn is_given(value: &Value) -> bool {
    !value.is_null() && *value != Value::Bool(false) && *value != Value::Array(Vec::new())
}

/// As on a command line.
fn spelt_out(name: &str, value: &Value) -> String {
    match value {
        Value::Bool(_) => format!("--{name}"),
        Value::Array(values) => values.iter().map(|value| spelt_out(name, value)).collect::<Vec<_>>().join(" "),
        Value::String(text) => format!("--{name} {}", shlex::try_quote(text).unwrap_or(text.into())),
        number => format!("--{name} {}", number.to_string().trim_end_matches(".0")),
    }
}

impl Settings {
    pub fn terms(&self) -> Terms {
        Terms {
            attempt: self.attempt.unwrap_or_default(),
            penalty: Penalty { once: self.late_penalty.unwrap_or(0.0), daily: self.daily_penalty.unwrap_or(0.0) },
            grace_days: self.grace_days.unwrap_or(0),
            close_after: self.close_after,
            max_attempts: self.max_attempts.map(|most| most as usize),
            extensions: self.extend.iter().filter_map(|text| extension_in(text)).collect(),
        }
    }

    fn as_map(&self) -> Result<Flags> {
        Ok(serde_json::from_value(serde_json::to_value(self)?)?)
    }

    /// Those that are set, but for the seed and the draw, which have places of their own.
    pub fn to_remember(&self) -> Result<Flags> {
        let mut lasting = Self { seed: None, draw: None, ..self.clone() };
        // The next run may start in another folder.
        for path in [&mut lasting.roster, &mut lasting.worksheet].into_iter().flatten() {
            *path = absolute(&path)?;
        }
        Ok(lasting.as_map()?.into_iter().filter(|(_, value)| is_given(value)).collect())
    }

    /// Adds the flags of the last run that this one neither gives nor forgets, and says which they are.
    pub fn over(&self, earlier: Option<&State>, forgotten: &[String]) -> Result<(Self, Vec<String>)> {
        let mut flags = self.as_map()?;
        let mut remembered = earlier.map(|state| state.settings.clone()).unwrap_or_default();
        remembered.extend(earlier.map(|state| ("seed".into(), state.seed.into())));
        remembered.extend(earlier.and_then(|state| Some(("draw".into(), state.draw?.into()))));
        for name in forgotten.iter().map(|name| name.trim_start_matches('-')) {
            if !flags.contains_key(name) {
                let names: Vec<&str> = flags.keys().map(String::as_str).collect();
                return Err(bad_input(format!("--forget takes one of {}", names.join(", "))));
            }
            remembered.remove(name);
        }
        let mut kept = Vec::new();
        for (name, earlier) in remembered {
            match (flags.get_mut(&name), earlier) {
                (Some(Value::Array(given)), Value::Array(mut list)) => {
                    list.retain(|item| !given.contains(item));
                    kept.extend(list.iter().map(|item| spelt_out(&name, item)));
                    given.splice(..0, list);
                }
                (Some(given), earlier) if !is_given(given) => {
                    kept.extend((name != "seed").then(|| spelt_out(&name, &earlier)));
                    *given = earlier;
                }
                _ => {}
            }
        }
        let settings: Self = serde_json::from_value(flags.into())
            .map_err(|cause| bad_input(format!("the flags in grading.json are damaged ({cause}); give them again")))?;
        for (name, given, path) in
            [("roster", &self.roster, &settings.roster), ("worksheet", &self.worksheet, &settings.worksheet)]
        {
            if let Some(path) = path.as_ref().filter(|path| given.is_none() && !path.exists()) {
                return Err(bad_input(format!(
                    "the last run's {name}, {}, is gone; give another with --{name}, or add --forget {name}",
                    path.display()
                )));
            }
        }
        Ok((settings, kept))
    }

    /// Those among flags of which only the names are on record that this run lacks.
    pub fn lacking<'f>(&self, flags: &'f [String]) -> Result<Vec<&'f str>> {
        let own = self.as_map()?;
        let is_set = |flag: &str| {
            flag.trim_start_matches('-').split(' ').next().and_then(|it| own.get(it)).is_some_and(is_given)
        };
        Ok(flags.iter().map(String::as_str).filter(|flag| !is_set(flag)).collect())
    }
}
