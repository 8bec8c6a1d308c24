//! Which students' programs are too alike. `similar`, `grade --similar` and the site all put an [`Inquiry`].

mod failures;
mod gathering;
mod listing;
mod report;
mod sources;

pub use failures::Mistake;
pub use gathering::{attached_to, exercises_in, starter_at};
pub use sources::{code_among, readable};

use crate::bad_input;
use anyhow::Result;
use assize_similarity::{Comparison, File, MAX_PROGRAMS, Pair, Part, STACK_BYTES};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub const DEFAULT_TOP: usize = 100;
/// So many pairs that stand out are shown side by side, and the nearest others until there are the fewest.
const MOST_SHOWN: usize = 200;
const FEWEST_SHOWN: usize = 10;
/// A size below this is less than one statement.
const NOTHING: f32 = 5.0;

/// One student's or one team's work on one exercise.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Work {
    pub student: String,
    pub id: Option<String>,
    /// Its place among the inquiry's.
    pub exercise: usize,
    pub files: Vec<File>,
    pub mistake: Option<Mistake>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Inquiry {
    pub title: String,
    pub exercises: Vec<String>,
    pub class: Vec<Work>,
    /// These are paired only with the class.
    pub earlier: Vec<Work>,
    pub starter: Vec<File>,
    /// On what could not be compared.
    pub notes: Vec<String>,
    /// How many pairs to list. 0 means all.
    pub top: usize,
    pub hides_names: bool,
}

/// What came of one exercise.
pub struct Outcome<'i> {
    pub exercise: &'i str,
    pub is_too_short: bool,
    /// Each program of the class has its highest here.
    pub highest_scores: Vec<f32>,
    /// Each of those that a chain of pairs that stand out joins, the largest first.
    pub clusters: Vec<Vec<&'i Work>>,
    /// They hold only starter code and what most write.
    pub with_nothing_own: Vec<&'i Work>,
}

pub struct Match<'i> {
    pub works: [&'i Work; 2],
    pub score: f32,
    pub stands_out: bool,
    pub is_with_earlier: bool,
    /// A rare failure that both have.
    pub mistake: Option<String>,
    /// Only of those that are shown side by side.
    parts: Vec<Part>,
}

pub struct Likeness<'i> {
    inquiry: &'i Inquiry,
    pub outcomes: Vec<Outcome<'i>>,
    /// The highest first, and no more than were asked for.
    pub matches: Vec<Match<'i>>,
    /// Listed or not.
    pub standing_out: usize,
}

impl Work {
    /// It tells namesakes apart.
    pub fn label(&self) -> String {
        match self.id.as_ref().filter(|id| **id != self.student) {
            Some(id) => format!("{} ({id})", self.student),
            None => self.student.clone(),
        }
    }
}

fn clusters_of(pairs: impl Iterator<Item = Pair>) -> Vec<Vec<usize>> {
    let mut neighbours = BTreeMap::<usize, Vec<usize>>::new();
    for [one, other] in pairs.map(|pair| pair.programs) {
        neighbours.entry(one).or_default().push(other);
        neighbours.entry(other).or_default().push(one);
    }
    let mut clusters = Vec::new();
    while let Some((first, mut pending)) = neighbours.pop_first() {
        let mut cluster = vec![first];
        while let Some(next) = pending.pop() {
            if let Some(further) = neighbours.remove(&next) {
                cluster.push(next);
                pending.extend(further);
            }
        }
        cluster.sort_unstable();
        clusters.push(cluster);
    }
    clusters.sort_by_key(|cluster| std::cmp::Reverse(cluster.len()));
    clusters
}

impl Inquiry {
    fn listed(&self) -> usize {
        if self.top == 0 { usize::MAX } else { self.top }
    }

    fn look_into<'i>(&'i self, exercise: usize, into: &mut Likeness<'i>) {
        let [class, earlier] =
            [&self.class, &self.earlier].map(|all| Vec::from_iter(all.iter().filter(|it| it.exercise == exercise)));
        let files_of = |works: &[&'i Work]| Vec::from_iter(works.iter().map(|work| &work.files[..]));
        let comparison = Comparison::of(&files_of(&class), &files_of(&earlier), &self.starter);
        let works = [&class[..], &earlier].concat();
        let mut pairs = comparison.pairs(self.top == 0);
        let mut highest_scores = vec![0.0; works.len()];
        for Pair { programs, score, .. } in pairs.iter().rev() {
            programs.iter().for_each(|program| highest_scores[*program] = *score);
        }
        highest_scores.truncate(class.len());
        let is_too_short = class.len() + earlier.len() > 1 && comparison.is_too_short(&pairs);
        if is_too_short {
            pairs.clear();
        }
        let standing_out = || pairs.iter().copied().filter(|pair| comparison.stands_out(*pair));
        let works_at = |programs: Vec<usize>| programs.into_iter().map(|program| works[program]).collect();
        into.standing_out += standing_out().count();
        into.outcomes.push(Outcome {
            exercise: &self.exercises[exercise],
            is_too_short,
            highest_scores,
            clusters: clusters_of(standing_out()).into_iter().map(works_at).collect(),
            with_nothing_own: works_at((0..class.len()).filter(|it| comparison.size(*it) < NOTHING).collect()),
        });
        let tally = failures::Tally::of(&class);
        for (rank, pair) in pairs.iter().copied().take(self.listed()).enumerate() {
            let stands_out = comparison.stands_out(pair);
            let is_shown = rank < if stands_out { MOST_SHOWN } else { FEWEST_SHOWN };
            let works = pair.programs.map(|program| works[program]);
            into.matches.push(Match {
                works,
                score: pair.score,
                stands_out,
                is_with_earlier: pair.programs[1] >= class.len(),
                mistake: tally.rare_in_both(works),
                parts: if is_shown { comparison.parts(pair) } else { Vec::new() },
            });
        }
    }

    /// With so many threads.
    pub fn answer(&self, jobs: usize) -> Result<Likeness<'_>> {
        if self.class.len() + self.earlier.len() >= MAX_PROGRAMS {
            return Err(bad_input("that is more than a million programs; give fewer with --earlier".into()));
        }
        let mut likeness = Likeness { inquiry: self, outcomes: Vec::new(), matches: Vec::new(), standing_out: 0 };
        let threads = rayon::ThreadPoolBuilder::new().num_threads(jobs).stack_size(STACK_BYTES).build()?;
        threads.install(|| (0..self.exercises.len()).for_each(|exercise| self.look_into(exercise, &mut likeness)));
        likeness.matches.sort_by(|one, next| next.score.total_cmp(&one.score));
        likeness.matches.truncate(self.listed());
        Ok(likeness)
    }
}

#[derive(Serialize)]
struct Listed<'a> {
    a: &'a str,
    b: &'a str,
    score: f64,
    a_id: Option<&'a str>,
    b_id: Option<&'a str>,
    exercise: &'a str,
    stands_out: bool,
    is_with_earlier: bool,
    shared_failure: Option<&'a str>,
}

/// What `--json` prints.
#[derive(Serialize)]
pub struct Document<'a> {
    format: u32,
    pairs: Vec<Listed<'a>>,
    exercises: Vec<Value>,
    notes: &'a [String],
}

impl Likeness<'_> {
    pub fn document(&self) -> Document<'_> {
        let pairs = self.matches.iter().map(|it @ Match { works: [a, b], .. }| Listed {
            a: &a.student,
            b: &b.student,
            score: (f64::from(it.score) * 1e4).round() / 1e4,
            a_id: a.id.as_deref(),
            b_id: b.id.as_deref(),
            exercise: &self.inquiry.exercises[a.exercise],
            stands_out: it.stands_out,
            is_with_earlier: it.is_with_earlier,
            shared_failure: it.mistake.as_deref(),
        });
        let names = |works: &Vec<&Work>| Vec::from_iter(works.iter().map(|work| work.student.clone()));
        let exercises = self.outcomes.iter().map(|it| {
            json!({
                "name": it.exercise,
                "programs": it.highest_scores.len(),
                "is_too_short": it.is_too_short,
                "clusters": Vec::from_iter(it.clusters.iter().map(names)),
                "with_nothing_own": names(&it.with_nothing_own),
            })
        });
        Document { format: 1, pairs: pairs.collect(), exercises: exercises.collect(), notes: &self.inquiry.notes }
    }
}
