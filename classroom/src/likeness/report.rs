//! The teacher's page on similar programs: one file, with no script.

use super::{Likeness, Match, Outcome, Work, listing};
use anyhow::Result;
use askama::Template;
use std::collections::HashMap;

const BARS: usize = 10;
const MOST_ROWS: usize = 1000;
const COLOURS: usize = 6;

#[derive(Template)]
#[template(path = "similar.html")]
struct Report<'a> {
    likeness: &'a Likeness<'a>,
    /// By label. They go by first mention, since the class's order is that of the alphabet.
    numbers: HashMap<String, usize>,
}

struct Bar {
    percent: usize,
    count: usize,
    height: usize,
}

fn percent(score: &f32) -> u32 {
    (score * 100.0).round() as u32
}

fn histogram(outcome: &Outcome) -> Vec<Bar> {
    let mut counts = [0; BARS];
    outcome.highest_scores.iter().for_each(|score| counts[(percent(score) as usize / BARS).min(BARS - 1)] += 1);
    let tallest = counts.into_iter().max().unwrap_or(0).max(1);
    (0..).zip(counts).map(|(bar, count)| Bar { percent: 10 * bar, count, height: 100 * count / tallest }).collect()
}

impl Report<'_> {
    fn shows_names(&self) -> bool {
        !self.likeness.inquiry.hides_names
    }

    fn alias(&self, work: &Work) -> String {
        format!("Student {}", self.numbers[&work.label()])
    }

    fn rows(&self) -> &[Match<'_>] {
        &self.likeness.matches[..self.likeness.matches.len().min(MOST_ROWS)]
    }

    fn exercise_of(&self, pair: &Match) -> Option<&str> {
        let exercises = &self.likeness.inquiry.exercises;
        (exercises.len() > 1).then(|| &*exercises[pair.works[0].exercise])
    }
}

impl Likeness<'_> {
    pub fn report(&self) -> Result<String> {
        let in_pairs = self.matches.iter().take(MOST_ROWS).flat_map(|it| it.works);
        let in_outcomes = self.outcomes.iter().flat_map(|it| it.clusters.iter().flatten().chain(&it.with_nothing_own));
        let mut numbers = HashMap::new();
        for work in in_pairs.chain(in_outcomes.copied()) {
            let next = numbers.len() + 1;
            numbers.entry(work.label()).or_insert(next);
        }
        Ok(Report { likeness: self, numbers }.render()?)
    }
}
