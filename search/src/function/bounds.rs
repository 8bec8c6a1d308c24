//! The ranges that a user gives for arguments and for lengths.

use std::{fmt, str::FromStr};

/// Floats are searched in steps of one in this many.
pub(super) const MILLIONTHS: i128 = 1_000_000;

/// `LO..HI` or `ARG=LO..HI`, with both ends included.
#[derive(Clone, Debug)]
pub struct Bounds {
    pub(super) argument: Option<String>,
    /// In millionths.
    pub(super) ends: (i128, i128),
    written: String,
}

/// Where bounds that name an argument do not apply, the last without a name does.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Domain {
    pub values: Vec<Bounds>,
    /// Of arrays and strings.
    pub lengths: Vec<Bounds>,
}

fn millionths(text: &str) -> Option<i128> {
    let text = text.trim().replace('_', "");
    let power = |(base, exponent): (&str, &str)| {
        let size = base.trim_start_matches('-').parse::<i64>().ok()?.checked_pow(exponent.parse().ok()?)?;
        Some(if base.starts_with('-') { -size } else { size })
    };
    let whole = text.parse().ok().or_else(|| text.split_once('^').and_then(power));
    let real = || text.parse().ok().filter(|real: &f64| real.abs() < 1e30).map(|real| (real * 1e6).round() as i128);
    whole.map(|whole: i64| i128::from(whole) * MILLIONTHS).or_else(real)
}

impl FromStr for Bounds {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let (argument, range) = match written.replace("..=", "..").split_once('=') {
            Some((argument, range)) => (Some(argument.trim().to_owned()), range.to_owned()),
            None => (None, written.replace("..=", "..")),
        };
        let (least, most) = range.split_once("..").unwrap_or((&range, &range));
        let ends = millionths(least).zip(millionths(most));
        let ends = ends.ok_or_else(|| {
            format!("`{written}` is no range; write it as 0..100, or as x=-1.5..1.5 for one argument")
        })?;
        match ends.0 <= ends.1 {
            true => Ok(Self { argument, ends, written: written.into() }),
            false => Err(format!("the range `{written}` is empty; put its lower end first")),
        }
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.written)
    }
}

impl Domain {
    pub fn new(values: Vec<Bounds>, lengths: Vec<Bounds>) -> Self {
        Self { values, lengths }
    }

    /// The arguments that it gives bounds of their own.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.values.iter().chain(&self.lengths).filter_map(|bounds| bounds.argument.as_deref())
    }
}

/// The last of these bounds that name this argument, or with `None` that name none.
pub(super) fn bounds_for<'b>(all: &'b [Bounds], argument: Option<&str>) -> Option<&'b Bounds> {
    all.iter().rfind(|bounds| bounds.argument.as_deref() == argument)
}
