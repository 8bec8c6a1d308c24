//! An assignment's rules in sentences, as they hold for one student.

use crate::{
    assignments::model::{Rules, Window},
    policy::Course,
};
use assize_classroom::Attempt;

pub const ATTEMPTS: [(Attempt, &str, &str); 4] = [
    (Attempt::Best, "best", "The best submission counts"),
    (Attempt::Last, "last", "The last submission counts"),
    (
        Attempt::LastOrOnTime,
        "last-or-on-time",
        "The last submission counts, unless it is late and the last on time earns more",
    ),
    (Attempt::BestOnTime, "best-on-time", "The best submission on time counts, and a late one only if none was"),
];

pub fn counted(count: i64, what: &str) -> String {
    format!("{count} {what}{}", if count == 1 { "" } else { "s" })
}

/// Such as `in 3 days`. It is rounded down, so that nobody counts on time that they lack.
pub fn time_left(until: i64, now: i64) -> String {
    match (until - now) / 60 {
        ..0 => String::new(),
        0 if until < now => String::new(),
        0 => "in less than a minute".into(),
        minutes @ 1..120 => format!("in {}", counted(minutes, "minute")),
        minutes @ 120..2880 => format!("in {}", counted(minutes / 60, "hour")),
        minutes => format!("in {}", counted(minutes / 1440, "day")),
    }
}

fn on_lateness(rules: &Rules, course: &Course) -> Vec<String> {
    let penalty = match (rules.late_penalty, rules.daily_penalty) {
        (0.0, 0.0) => "Late work loses nothing.".into(),
        (once, 0.0) => format!("Late work loses {once}% of its points."),
        (0.0, daily) => format!("Late work loses {daily}% of its points for each day that has begun."),
        (once, daily) => {
            format!("Late work loses {once}% of its points, and {daily}% more for each day that has begun.")
        }
    };
    let days = rules.max_grace_days.map_or(course.grace_days, |most| course.grace_days.min(most.into()));
    let grace = format!("Up to {} can go to it, each only where that earns points.", counted(days, "grace day"));
    [penalty].into_iter().chain((days > 0).then_some(grace)).collect()
}

pub fn in_sentences(rules: &Rules, window: &Window, course: &Course, now: i64) -> Vec<String> {
    let zone = &course.zone;
    let mut sentences = Vec::new();
    if window.due_at.is_some() && window.due_at != window.closes_at {
        sentences.extend(on_lateness(rules, course));
    }
    if let Some(closes) = window.closes_at {
        let verb = if window.is_closed_at(now) { "closed" } else { "closes" };
        let after = if rules.has_practice {
            "Later submissions are practice, and earn nothing."
        } else {
            "Nothing is taken later."
        };
        sentences.push(format!("It {verb} on {}. {after}", zone.in_words(closes)));
    }
    sentences
        .extend(ATTEMPTS.iter().find(|(attempt, ..)| *attempt == rules.attempt).map(|(.., words)| format!("{words}.")));
    if let Some(most) = window.max_attempts {
        sentences.push(format!("Each problem allows {}. One that does not compile is free.", counted(most, "attempt")));
    }
    if let Some(results) = window.results_at.filter(|results| *results > now) {
        sentences.push(format!("Results are hidden until {}.", zone.in_words(results)));
    }
    sentences
}
