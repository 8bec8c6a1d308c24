//! Learns a guess's bounds and rules from input validators. A rule that the tests keep is true if the validators
//! refuse to have it broken.

use super::{
    guess::{Field, Guess, Kind, LOWER, UPPER},
    layout,
    learner::{Ask, Learner, TRIES, offset_from},
    letters::CLASSES,
    unvalidated::Clues,
};
use crate::{Constants, model::Taste};
use std::cmp::Reverse;

const GUESSES_TRIED: usize = 8;
const LARGEST_SIZE: i64 = 200_000;
const LARGEST_GUESSED: i64 = 1_000_000_000;
const GAPS_TRIED: usize = 30;
const ORDERS: [&str; 3] = ["distinct", "sorted", "descending"];

/// The widest guess that the validators allow.
pub(super) fn learn<'a>(tests: &[&'a [u8]], clues: &Clues, ask: Ask<'a>) -> Option<Learner<'a>> {
    let mut learners: Vec<Learner> = layout::guesses(tests, false)
        .into_iter()
        .filter_map(|it| Learner::new(it, tests, ask))
        .take(5 * GUESSES_TRIED)
        .collect();
    // Contests nearly always give a count, or one for each line at the most.
    let has_open_lines = |learner: &Learner| {
        let is_uncounted = |repeat: &String| repeat.ends_with("_rows") || repeat.parse::<usize>().is_ok();
        learner.guess.lines.iter().any(|line| line.repeat.as_ref().is_some_and(is_uncounted))
    };
    let has_needless_list =
        |learner: &Learner| learner.guess.fields.iter().any(|it| it.is_hidden && it.seen.0 == it.seen.1);
    learners.sort_by_key(|it| (Reverse(it.tests.len()), has_open_lines(it), has_needless_list(it)));
    let mut chosen = None;
    for mut learner in learners.into_iter().take(GUESSES_TRIED) {
        let has_counts = learner.guess.fields.iter().any(|field| field.is_size && !field.is_hidden);
        // A count that is tied to more than its list may not move alone, and still beats having none.
        if (has_counts || chosen.is_none()) && learner.counts_count() {
            chosen = Some(learner);
            break;
        }
        chosen.get_or_insert(learner);
    }
    let mut learner = chosen?;
    learner.learn_from_validators(clues.constants);
    for (field, constraint) in clues.statement.constraints_of(&learner.guess) {
        let field = &mut learner.guess.fields[field];
        field.name = Some(constraint.name);
        // A value that others depend on may not get to its bound alone.
        let stated = constraint.bounds[UPPER]
            .filter(|stated| field.bound(UPPER).is_some_and(|own| own <= field.seen.1 && own < *stated));
        stated
            .into_iter()
            .for_each(|stated| field.set_bound(UPPER, stated.min(if field.is_size { LARGEST_SIZE } else { i64::MAX })));
    }
    Some(learner)
}

impl Learner<'_> {
    fn learn_from_validators(&mut self, constants: &Constants) {
        self.find_graph();
        let mut free = self.free_fields();
        free.retain(|field| !self.guess.fields[*field].is_settled);
        for &field in &free {
            self.find_exact_length(field);
        }
        free.retain(|field| self.guess.fields[*field].bound(UPPER).is_some());
        for field in self.free_fields() {
            self.find_order(field);
            self.find_letters(field, constants);
        }
        // While one value is tried at a bound, those that depend on it must be free to follow.
        for &index in &free {
            let field = &mut self.guess.fields[index];
            let widest = match field.kind {
                Kind::Number { decimals } if !field.is_size => [-1, 1].map(|sign| sign * 10i64.pow(18 - decimals)),
                _ => [0, LARGEST_SIZE],
            };
            field.set_bound(LOWER, widest[0].min(field.seen.0));
            field.set_bound(UPPER, widest[1].max(field.seen.1));
        }
        self.bound_edge_count();
        free.iter().rev().for_each(|&field| self.find_relations(field));
        let (sizes, values): (Vec<usize>, _) = free.into_iter().partition(|&field| self.guess.fields[field].is_size);
        for (field, side) in values.into_iter().chain(sizes).flat_map(|field| [(field, LOWER), (field, UPPER)]) {
            let it = &self.guess.fields[field];
            if let Some(widest) =
                it.bound(side).filter(|_| !matches!(it.kind, Kind::Choice(_)) && it.bounds[side].len() == 1)
            {
                let bound = self.furthest(field, side, widest, &constants.numbers);
                self.guess.fields[field].set_bound(side, bound);
                if side == UPPER && bound == self.guess.fields[field].seen.1 {
                    self.look_past_gaps(field, constants);
                }
            } else if it.bounds[side].len() > 1 && !it.is_size && matches!(it.kind, Kind::Number { .. }) {
                // Only the other values bound it.
                self.guess.fields[field].bounds[side].retain(|bound| bound.parse::<i64>().is_err());
            }
        }
        for field in self.free_fields() {
            self.drop_needless_order(field);
        }
    }

    fn counts_count(&mut self) -> bool {
        let sizes: Vec<usize> =
            (0..self.guess.fields.len()).filter(|&field| self.guess.fields[field].is_size).collect();
        sizes.into_iter().all(|field| {
            let Field { seen: (least, most), is_hidden, .. } = self.guess.fields[field];
            // Chance seldom makes a number follow the length of a list through three tests, or so far.
            let differs = least < most && self.tests.len() > 2 || most - least > 2 && !is_hidden;
            differs
                || self.reaches(field, UPPER, &(most + 1).to_string())
                || self.reaches(field, LOWER, &(least - 1).to_string())
        })
    }

    fn find_graph(&mut self) {
        for (any, from, nodes) in self.possible_edges() {
            let beyond = any.with(from + 1, |it| it.bounds[UPPER][0] += "+1");
            if self.accepts(&beyond, Some(&any), from + 1, Taste::Greatest, 2) {
                continue;
            }
            let shaped = |shape| Guess { graph: Some((from, shape)), ..any.clone() };
            for shape in ["tree", "connected", "dag", "simple"] {
                let strict = shaped(shape);
                let mut looser = if shape == "simple" { any.clone() } else { shaped("simple") };
                // Fewer edges are the surest way to cut a graph in two.
                let count = self.edge_count(from).filter(|_| shape == "connected");
                count.into_iter().for_each(|count| looser.fields[count].set_bound(LOWER, 1));
                let strict_there = Guess { graph: strict.graph, ..looser.clone() };
                if (shape != "tree" || self.may_be_tree(from, nodes))
                    && self.holds(&strict)
                    && !self.accepts(&looser, Some(&strict_there), count.unwrap_or(from), Taste::Uniform, 4)
                {
                    self.guess = strict;
                    return;
                }
            }
        }
    }

    fn find_order(&mut self, field: usize) {
        for rule in ORDERS {
            let loose = self.guess.clone();
            let strict = self.guess.with(field, |it| it.keys.push(format!("{rule} = true")));
            if self.holds(&strict) && !self.accepts(&loose, Some(&strict), field, Taste::Uniform, 4) {
                self.guess = strict;
                if rule == "sorted" {
                    break;
                }
            }
        }
    }

    /// Within the few values that the tests show, there may have been no way to break a rule. Now the bounds are known.
    fn drop_needless_order(&mut self, field: usize) {
        for key in ORDERS.map(|rule| format!("{rule} = true")) {
            let strict = self.guess.clone();
            let loose = strict.with(field, |it| it.keys.retain(|own| *own != key));
            if strict.fields[field].keys.contains(&key) && self.accepts(&loose, Some(&strict), field, Taste::Uniform, 4)
            {
                self.guess = loose;
            }
        }
    }

    fn find_letters(&mut self, field: usize, constants: &Constants) {
        let Kind::Text(letters) = self.guess.fields[field].kind.clone() else { return };
        let words: std::collections::BTreeSet<String> = self.guess.fields[field].words.iter().cloned().collect();
        let loose = self.guess.clone();
        let choice = self.guess.with(field, |it| it.kind = Kind::Choice(words.clone()));
        let are_keywords =
            words.len() <= 12 && words.iter().all(|word| word.len() > 1 && word.chars().all(char::is_alphabetic));
        if are_keywords && self.holds(&choice) && !self.accepts(&loose, Some(&choice), field, Taste::Uniform, 6) {
            self.guess = choice;
            return;
        }
        let classes = CLASSES.into_iter().filter(|class| letters.iter().any(|letter| class.contains(letter)));
        let quoted = constants.words.iter().filter(|word| word.len() == 1 && *word != " ").take(16);
        for more in classes.map(String::from_iter).chain(quoted.cloned()) {
            let strict = self.guess.clone();
            let loose = strict.with(field, |it| {
                if let Kind::Text(letters) = &mut it.kind {
                    letters.extend(more.chars());
                }
            });
            // One accepted letter may be luck, as an `f` is in a hexadecimal number.
            if (0..more.len().min(3)).all(|_| self.accepts(&loose, Some(&strict), field, Taste::Uniform, 2)) {
                self.guess = loose;
            }
        }
    }

    /// A validator may refuse most values and yet allow larger ones, as where they must be odd or prime.
    fn look_past_gaps(&mut self, field: usize, constants: &Constants) {
        let it = &self.guess.fields[field];
        let greatest = constants
            .written
            .iter()
            .rev()
            .find(|number| (it.seen.1.saturating_add(1)..=LARGEST_GUESSED).contains(*number));
        let Some(&greatest) = greatest.filter(|_| it.is_value()) else { return };
        let strict = self.guess.clone();
        let loose = strict.with(field, |it| it.set_bound(UPPER, greatest));
        if self.accepts(&loose, Some(&strict), field, Taste::Uniform, GAPS_TRIED) {
            self.guess = loose;
        }
    }

    fn find_exact_length(&mut self, field: usize) {
        let free = self.guess.clone();
        let longer = (free.fields[field].seen.1 + 1).to_string();
        if matches!(free.fields[field].kind, Kind::Text(_)) && !self.reaches(field, UPPER, &longer) {
            self.keep_length(field);
        }
    }

    /// Keeps a bound such as `n-1` if a value may be at it, and not past it.
    fn find_relations(&mut self, field: usize) {
        let it = &self.guess.fields[field];
        // A list with no count may be refused for its new items, whose bounds are not known yet.
        if it.is_hidden || !matches!(it.kind, Kind::Number { decimals: 0 } | Kind::Text(_)) {
            return;
        }
        for (other, side) in self.guess.earlier(field).into_iter().flat_map(|other| [(other, LOWER), (other, UPPER)]) {
            let other = self.guess.fields[other].id.clone();
            let bound = |offset: i64| offset_from(&other, offset * [-1, 1][side]);
            let bounded = |guess: &Guess, offset| guess.with(field, |it| it.bounds[side].push(bound(offset)));
            let Some(offset) = [-1, 0].into_iter().find(|offset| self.holds(&bounded(&self.guess, *offset))) else {
                continue;
            };
            for offset in offset..=0 {
                let strict = bounded(&self.guess, offset);
                // Within the bounds that are known, so that none of those is the cause of a refusal.
                let mut beyond = bounded(&self.guess, offset + 1);
                if side == LOWER && beyond.fields[field].seen.0 >= 0 {
                    let floor = beyond.fields[field].seen.0.min(1);
                    beyond.fields[field].set_bound(LOWER, floor);
                }
                let verdict =
                    self.verdict_on(&beyond, Some(&strict), field, [Taste::Least, Taste::Greatest][side], TRIES);
                // Where no input can pass it from below, later values have it as their bound, and so has this one.
                if verdict == Some(false) || verdict.is_none() && side == UPPER && self.guess.is_a_bound(field) {
                    if !self.holds(&bounded(&self.guess, offset - 1)) || self.reaches(field, side, &bound(offset)) {
                        self.guess = strict;
                    }
                    break;
                }
            }
        }
    }
}
