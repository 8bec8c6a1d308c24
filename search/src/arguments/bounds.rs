//! The ranges that a user gives for arguments and for lengths.

use regex::Regex;
use std::{fmt, str::FromStr, sync::LazyLock};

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
        if range.contains(',') {
            return Err(format!("`{written}` is no range; write it without commas, as in -1000..1000 or 0..1.5"));
        }
        // `0...100` would be 0 to 0.1.
        let ends = millionths(least).zip(millionths(most)).filter(|_| !range.contains("..."));
        let ends = ends.ok_or_else(|| {
            format!("`{written}` is no range; write it as 0..100, or as x=-1.5..1.5 for one argument")
        })?;
        match ends.0 <= ends.1 {
            true => Ok(Self { argument, ends, written: written.into() }),
            false => Err(format!("the range `{written}` is empty; put its lower end first")),
        }
    }
}

impl Bounds {
    /// Several as they are typed in one field, such as `0..100, c = 1..9`.
    pub fn list(text: &str) -> Result<Vec<Self>, String> {
        static SPACED_SIGN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\s*(\.\.|=)\s*").expect("a valid pattern"));
        // Between digits, a comma parts nothing.
        static SEPARATOR: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r";|,(\s|[\p{L}_]|$)").expect("a valid pattern"));
        let text = SPACED_SIGN.replace_all(text, "$1");
        let mut all: Vec<Self> = Vec::new();
        for written in SEPARATOR.replace_all(&text, " $1").split_whitespace() {
            let bounds: Self = written.parse()?;
            if let Some(other) = all.iter().find(|other| other.argument == bounds.argument) {
                return Err(format!(
                    "`{other}` and `{bounds}` are two ranges for the same values; write one, as in 1..100"
                ));
            }
            all.push(bounds);
        }
        Ok(all)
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

    pub(crate) fn names_with_lengths(&self) -> impl Iterator<Item = &str> {
        self.lengths.iter().filter_map(|bounds| bounds.argument.as_deref())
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

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    #[test]
    fn what_could_be_read_in_two_ways_is_refused() {
        for text in ["-1,000..1,000", "0...100", "1,100", "1, 100", "1 100", "-1 000..1 000", "0..1,5", "1-100"] {
            assert!(Bounds::list(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_list_gives_back_its_ends(least in -9999..9999i128, width in 0..9999i128, gap in " ?", between in "[ ,;] ?") {
            let range = format!("{least}{gap}..{gap}{}", least + width);
            let all = Bounds::list(&format!("{range}{between}c{gap}={gap}{range}")).unwrap();
            let ends = (least * MILLIONTHS, (least + width) * MILLIONTHS);
            let read: Vec<_> = all.iter().map(|bounds| (bounds.argument.as_deref(), bounds.ends)).collect();
            prop_assert_eq!(read, [(None, ends), (Some("c"), ends)]);
        }
    }
}
