//! A course's time zone, in which its deadlines are typed and shown. They are stored in seconds since 1970.

use crate::refusal::{Refusal, Reply};
use jiff::{
    Span, Timestamp, ZonedDateTime,
    civil::DateTime,
    tz::{AmbiguousOffset, TimeZone},
};
use serde::{Serialize, Serializer};

const YEARS: std::ops::RangeInclusive<i16> = 2000..=2200;

#[derive(Clone, Debug)]
pub struct Zone(TimeZone);

/// Which second is meant by a day or a minute.
#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    First,
    Last,
}

impl TryFrom<String> for Zone {
    type Error = jiff::Error;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        TimeZone::get(&name).map(Self)
    }
}

impl Serialize for Zone {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Zone {
    pub fn named(typed: &str) -> Reply<Self> {
        let found = Self::try_from(typed.trim().replace(' ', "_")).ok().filter(|it| it.0.iana_name().is_some());
        found.ok_or_else(|| Refusal::invalid("Name the time zone by a city, as in Europe/Berlin, or give UTC."))
    }

    pub fn all_names() -> Vec<String> {
        let names = jiff::tz::db().available().map(|name| name.to_string());
        names.filter(|name| name.contains('/') && name.starts_with(char::is_uppercase) || name == "UTC").collect()
    }

    pub fn name(&self) -> &str {
        self.0.iana_name().unwrap_or("UTC")
    }

    pub fn at(&self, seconds: i64) -> ZonedDateTime {
        Timestamp::from_second(seconds).unwrap_or_default().to_zoned_datetime(self.0.clone())
    }

    /// A time with an offset, or a day, a minute or a second on this zone's clock. An empty text is no time.
    pub fn read(&self, what: &str, typed: Option<&str>, edge: Edge) -> Reply<Option<i64>> {
        let Some(typed) = typed.map(str::trim).filter(|typed| !typed.is_empty()) else { return Ok(None) };
        let unreadable = || Refusal::invalid(format!("Give {what} as in 2027-03-01 23:59."));
        let seconds = match typed.parse::<Timestamp>() {
            Ok(instant) => instant.as_second(),
            Err(_) => {
                let time: DateTime = typed.parse().map_err(|_| unreadable())?;
                let last = match typed.matches(':').count() {
                    0 => time.date().at(23, 59, 59, 0),
                    1 => time.date().at(time.hour(), time.minute(), 59, 0),
                    _ => time,
                };
                self.instant_of(what, if edge == Edge::Last { last } else { time }, edge)?
            }
        };
        if YEARS.contains(&self.at(seconds).year()) { Ok(Some(seconds)) } else { Err(unreadable()) }
    }

    /// Where the clock shows a time twice, students get the longer.
    fn instant_of(&self, what: &str, time: DateTime, edge: Edge) -> Reply<i64> {
        let found = self.0.to_ambiguous_timestamp(time);
        if let AmbiguousOffset::Gap { .. } = found.offset() {
            let zone = self.name();
            return Err(Refusal::invalid(format!("The clocks of {zone} skip {what} on that day. Choose another.")));
        }
        let instant = if edge == Edge::Last { found.later() } else { found.earlier() };
        Ok(instant.map_err(|cause| Refusal::invalid(format!("Check {what}: {cause}.")))?.as_second())
    }

    /// As the API gives it, and [`Self::read`] takes it.
    pub fn exactly(&self, seconds: i64) -> String {
        self.at(seconds).strftime("%Y-%m-%dT%H:%M:%S%:z").to_string()
    }

    /// As a form's field holds it.
    pub fn for_a_field(&self, seconds: i64, edge: Edge) -> String {
        let time = self.at(seconds);
        let is_implied = time.second() == if edge == Edge::Last { 59 } else { 0 };
        time.strftime(if is_implied { "%Y-%m-%dT%H:%M" } else { "%Y-%m-%dT%H:%M:%S" }).to_string()
    }

    pub fn in_words(&self, seconds: i64) -> String {
        self.at(seconds).strftime("%a %-d %b %Y, %H:%M %Z").to_string()
    }

    /// The same time on the clock, so many days later.
    pub fn days_after(&self, seconds: i64, days: i32) -> Reply<i64> {
        let moved = Span::new().try_days(days).and_then(|days| self.at(seconds).checked_add(days));
        let moved = moved.ok().filter(|moved| YEARS.contains(&moved.year()));
        Ok(moved.ok_or_else(|| Refusal::invalid("That moves a deadline too far."))?.timestamp().as_second())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    #[test]
    fn a_typed_time_is_the_second_that_a_teacher_means() {
        let zone = Zone::named("america/new york").unwrap();
        for (typed, edge, exact) in [
            ("2027-03-01", Edge::Last, "2027-03-01T23:59:59-05:00"),
            ("2027-03-01", Edge::First, "2027-03-01T00:00:00-05:00"),
            ("2027-03-15 18:00", Edge::Last, "2027-03-15T18:00:59-04:00"),
            ("2027-03-15T18:00:00", Edge::Last, "2027-03-15T18:00:00-04:00"),
            ("2027-03-15T18:00:00Z", Edge::Last, "2027-03-15T14:00:00-04:00"),
            ("2027-11-07T01:30", Edge::Last, "2027-11-07T01:30:59-05:00"),
            ("2027-11-07T01:30", Edge::First, "2027-11-07T01:30:00-04:00"),
        ] {
            assert_eq!(zone.exactly(zone.read("it", Some(typed), edge).unwrap().unwrap()), exact);
        }
        for typed in ["2027-03-14T02:30", "3/1/2027", "0027-03-01", "2027-02-30"] {
            assert!(zone.read("it", Some(typed), Edge::Last).is_err(), "{typed}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_time_comes_back_from_the_api_and_from_a_form(seconds in 1_700_000_000..1_900_000_000i64) {
            let zone = Zone::named("Europe/Dublin").unwrap();
            for written in [zone.exactly(seconds), zone.for_a_field(seconds, Edge::Last)] {
                prop_assert_eq!(zone.read("it", Some(&written), Edge::Last).unwrap(), Some(seconds));
            }
        }
    }
}
