//! The API's two kinds of time, to the millisecond.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use std::{
    fmt,
    ops::{Add, Sub},
    str::FromStr,
};

/// Over a century. Sums of such spans cannot overflow.
const MOST_HOURS: i64 = 1_000_000;

/// In milliseconds since 1970. It is written as in `2027-03-01T09:00:00.000+00:00`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Moment(pub i64);

/// In milliseconds. It is written as in `4:59:03.120`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Span(pub i64);

impl Moment {
    /// Rounded down.
    pub fn seconds(self) -> i64 {
        self.0.div_euclid(1000)
    }
}

impl Span {
    /// Of whole minutes.
    pub const fn of_minutes(minutes: i64) -> Self {
        Self(minutes * 60_000)
    }

    /// Rounded down.
    pub fn minutes(self) -> i64 {
        self.0.div_euclid(60_000)
    }

    /// As people write a length: `5:00:00`, `5:00` or `1h 30m`.
    pub fn typed(text: &str) -> Option<Self> {
        let text = text.trim().trim_start_matches('+');
        let span = match text.matches(':').count() {
            0 if text == "0" => Self(0),
            0 => Self(text.parse::<SignedDuration>().ok()?.as_millis().try_into().ok()?),
            1 => format!("{text}:00").parse().ok()?,
            _ => text.parse().ok()?,
        };
        (0..=MOST_HOURS * 3_600_000).contains(&span.0).then_some(span)
    }

    fn read(text: &str) -> Option<Self> {
        let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
        let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
        let is_number = |digits: &str| !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit());
        let below = |digits: &str, bound| digits.parse::<i64>().ok().filter(|it| is_number(digits) && *it < bound);
        let [hours, minutes, seconds] = whole.split(':').collect::<Vec<_>>()[..] else { return None };
        let seconds = (below(hours, MOST_HOURS)? * 60 + below(minutes, 60)?) * 60 + below(seconds, 60)?;
        let milliseconds = below(&format!("{fraction:0<3.3}"), 1000).filter(|_| is_number(fraction))?;
        Some(Self(sign * (seconds * 1000 + milliseconds)))
    }
}

impl FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let unreadable = |_| format!("{text:.40} is no time with an offset, such as 2027-03-01T09:00:00+01:00");
        text.trim().parse::<Timestamp>().map(|time| Self(time.as_millisecond())).map_err(unreadable)
    }
}

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::read(text).ok_or_else(|| format!("{text:.40} is no length of time, such as 1:23:45"))
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let time = Timestamp::from_millisecond(self.0).unwrap_or_default();
        time.strftime("%Y-%m-%dT%H:%M:%S%.3f+00:00").fmt(formatter)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let sign = if self.0 < 0 { "-" } else { "" };
        let seconds = self.0.abs() / 1000;
        write!(formatter, "{sign}{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)?;
        match self.0.abs() % 1000 {
            0 => Ok(()),
            milliseconds => write!(formatter, ".{milliseconds:03}"),
        }
    }
}

macro_rules! stored_as_text {
    ($name:ty) => {
        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }

        impl From<$name> for String {
            fn from(time: $name) -> Self {
                time.to_string()
            }
        }
    };
}

stored_as_text!(Moment);
stored_as_text!(Span);

impl Add<Span> for Moment {
    type Output = Self;

    fn add(self, span: Span) -> Self {
        Self(self.0 + span.0)
    }
}

impl Sub for Moment {
    type Output = Span;

    fn sub(self, earlier: Self) -> Span {
        Span(self.0 - earlier.0)
    }
}

impl Sub for Span {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    #[test]
    fn times_are_read_as_feeds_and_people_write_them() {
        assert_eq!("2014-06-25T10:00:00+01".parse(), Ok(Moment(1_403_686_800_000)));
        assert_eq!("-0:15:32.4".parse(), Ok(Span(-932_400)));
        assert_eq!("0:00:59.9999".parse::<Span>().unwrap().minutes(), 0);
        for typed in ["1:30", " 1:30:00", "+01:30:00.000", "90m", "1h 30m"] {
            assert_eq!(Span::typed(typed), Some(Span::of_minutes(90)), "{typed}");
        }
        for typed in ["90", "1:60", "-1:00", "1:+5", "1:00:00.", "99999999999999999:00"] {
            assert_eq!(Span::typed(typed), None, "{typed}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_time_comes_back_from_its_text(milliseconds in -3_000_000_000_000..3_000_000_000_000i64) {
            prop_assert_eq!(Span(milliseconds).to_string().parse(), Ok(Span(milliseconds)));
            prop_assert_eq!(Moment(milliseconds.abs()).to_string().parse(), Ok(Moment(milliseconds.abs())));
        }

        #[test]
        fn whatever_is_taken_for_a_length_is_not_negative(text in "[-+0-9:.hmé ]{0,12}") {
            prop_assert!(Span::typed(&text).is_none_or(|span| span.0 >= 0));
        }
    }
}
