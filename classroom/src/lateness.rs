//! Which of a student's attempts count, and what lateness costs. `grade` and the site both go by these rules.

use jiff::{Span, Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};

const DAY: i64 = 24 * 3600;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Attempt {
    /// The last, unless it is late and scores less than the last on time
    #[default]
    LastOrOnTime,
    /// The last, whatever it scores
    Last,
    /// The one that scores most
    Best,
    /// The best on time, or the best of all where none was
    BestOnTime,
}

/// The percentages of its score that a late attempt loses.
#[derive(Clone, Copy, Default)]
pub struct Penalty {
    pub once: f64,
    /// For each day that has begun.
    pub daily: f64,
}

impl Attempt {
    /// The attempts of which the best counts. Both lists have the latest first.
    pub fn contenders<T: Copy>(self, all: &[T], is_late: impl Fn(T) -> bool) -> Vec<T> {
        let Some(&last) = all.first() else { return Vec::new() };
        let mut on_time = all.iter().copied().filter(|attempt| !is_late(*attempt)).peekable();
        match self {
            Self::LastOrOnTime if is_late(last) => [last].into_iter().chain(on_time.next()).collect(),
            Self::LastOrOnTime | Self::Last => vec![last],
            Self::BestOnTime if on_time.peek().is_some() => on_time.collect(),
            Self::BestOnTime | Self::Best => all.to_vec(),
        }
    }
}

impl Penalty {
    pub fn percent_off(self, days_late: u32) -> f64 {
        if days_late == 0 { 0.0 } else { (self.once + self.daily * f64::from(days_late)).min(100.0) }
    }
}

/// How many days have begun since the last second that is on time. A day ends at the deadline's time on the clock,
/// so it has 23 or 25 hours where daylight saving changes.
pub fn days_late(due: &ZonedDateTime, handed_in: Timestamp) -> u32 {
    let whole_days = (handed_in.as_second() - due.timestamp().as_second()) / DAY;
    let has_passed = |days: &i64| {
        let end = Span::new().try_days(*days).and_then(|days| due.checked_add(days));
        end.is_ok_and(|end| end.timestamp() < handed_in)
    };
    let days = ((whole_days - 1).max(0)..).find(|days| !has_passed(days));
    days.and_then(|days| days.try_into().ok()).unwrap_or(u32::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    #[test]
    fn a_late_day_ends_at_the_same_time_on_the_clock() {
        for (due, handed_in, days) in [
            ("2027-03-13T23:59:59", "2027-03-13T23:59:59", 0),
            ("2027-03-13T23:59:59", "2027-03-14T00:00:00", 1),
            ("2027-03-13T23:59:59", "2027-03-14T23:59:59", 1),
            ("2027-03-13T23:59:59", "2027-03-15T00:00:00", 2),
            ("2027-11-06T23:59:59", "2027-11-07T23:59:59", 1),
            ("2027-11-06T23:59:59", "2027-11-08T00:00:00", 2),
            ("2027-11-06T23:59:59", "2026-01-01T00:00:00", 0),
        ] {
            let [due, handed_in] =
                [due, handed_in].map(|time| format!("{time}[America/New_York]").parse::<ZonedDateTime>().unwrap());
            assert_eq!(days_late(&due, handed_in.timestamp()), days, "{handed_in}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_days_are_the_fewest_that_reach_the_attempt(due in 1_700_000_000..1_900_000_000i64, delay in 1..400 * DAY) {
            let handed_in = Timestamp::from_second(due + delay).unwrap();
            let due = Timestamp::from_second(due).unwrap().in_tz("Australia/Lord_Howe").unwrap();
            let end_of = |days: u32| due.checked_add(Span::new().days(days)).unwrap().timestamp();
            let days = days_late(&due, handed_in);
            prop_assert!(end_of(days - 1) < handed_in && handed_in <= end_of(days));
        }
    }
}
