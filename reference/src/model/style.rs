//! How values are chosen. One input keeps mostly to one taste, since bugs hide in inputs that are all alike.

use super::{
    figure::{Figure, Order},
    pattern::Pattern,
};
use crate::random::Random;
use std::ops::RangeInclusive;

const SMALL_BOUND: i64 = 45;
const WORDS_TRIED: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Taste {
    Uniform,
    /// Within this distance of zero, or of the bound nearest to it.
    Small(i64),
    /// Every number of digits is equally likely.
    AnySize,
    /// At the bounds or at zero, or one off.
    Edges,
    /// Equal to a recent value, or nearly.
    Alike,
    /// A number from a source, or one off.
    Constants,
    /// Each value by a taste of its own.
    Mixed,
    /// Each variable by a taste of its own, as where points lie close together and their weights are huge.
    ByVariable,
    /// What the variable is in some example.
    Shown,
    Least,
    Greatest,
    /// As near to zero as the bounds allow.
    Simplest,
    /// As near to this as the bounds allow.
    Near(i64),
}

pub(crate) struct Style<'a> {
    pub random: &'a mut Random,
    pub taste: Taste,
    /// How far above its least value a count or a length may go.
    pub size: u64,
    /// Counts and lengths go all that far.
    pub full: bool,
    /// A count that is moved to a bound gets new values, and not copies of those that are there.
    pub fills_afresh: bool,
    /// What a graph is drawn as. Without one, its edges are random.
    pub(super) figure: Option<(Figure, Order)>,
    /// Takes the place of the taste in arrays, repeated lines and strings.
    pub(super) pattern: Option<Pattern>,
    pub constants: &'a [i64],
    /// Strings from sources, for splicing into text.
    pub words: &'a [String],
    /// By variable, its values in the examples.
    pub shown: &'a [Vec<i64>],
    /// How many values and characters the latest attempt at a query made, whether or not it ended well.
    pub(super) made: usize,
    /// How many letters of an alphabet are used, and from where.
    letters: (usize, usize),
    recent: Vec<i64>,
    /// By variable.
    own_tastes: Vec<Taste>,
}

const VARIED: [Taste; 9] = [
    Taste::Uniform,
    Taste::Small(2),
    Taste::Small(10),
    Taste::Small(100),
    Taste::AnySize,
    Taste::Edges,
    Taste::Alike,
    Taste::Constants,
    Taste::Mixed,
];

const OF_ONE_VARIABLE: [Taste; 12] = [
    Taste::Uniform,
    Taste::Simplest,
    Taste::Small(2),
    Taste::Small(2),
    Taste::Small(10),
    Taste::Small(10),
    Taste::AnySize,
    Taste::Edges,
    Taste::Constants,
    Taste::Shown,
    Taste::Shown,
    Taste::Shown,
];

impl<'a> Style<'a> {
    pub fn new(random: &'a mut Random, taste: Taste, size: u64) -> Self {
        let full = taste == Taste::Greatest;
        Self {
            random,
            taste,
            size,
            full,
            fills_afresh: false,
            figure: None,
            pattern: None,
            constants: &[],
            words: &[],
            shown: &[],
            made: 0,
            letters: (usize::MAX, 0),
            recent: Vec::new(),
            own_tastes: Vec::new(),
        }
    }

    /// A taste and an alphabet chosen at random.
    pub fn varied(random: &'a mut Random, size: u64) -> Self {
        let taste = *random.pick(&VARIED);
        let letters = *random.pick(&[1, 2, 3, 5, usize::MAX, usize::MAX]);
        let start = if random.one_in(2) { 0 } else { random.below(1 << 16) };
        Self { letters: (letters, start), ..Self::new(random, taste, size) }
    }

    pub fn change_taste(&mut self) {
        self.taste = *self.random.pick(&VARIED);
    }

    pub fn count(&mut self, least: i64, most: i64) -> i64 {
        // A small bound is often set by another count, and is met by a full structure such as a complete graph.
        if self.taste == Taste::ByVariable && most <= SMALL_BOUND && self.random.one_in(2) {
            return most;
        }
        let most = most.min(least.saturating_add_unsigned(self.size));
        match self.taste {
            _ if self.full => most,
            Taste::Least | Taste::Simplest => least,
            _ => self.random.between(least, most),
        }
    }

    /// Which kind of line comes next, from 0 to `last`. Most faults need several kinds in one input.
    pub fn kind(&mut self, last: i64) -> i64 {
        if self.taste == Taste::Simplest { 0 } else { self.random.between(0, last) }
    }

    /// Like [`Self::number`], for the variable of a model at `index`.
    pub(super) fn number_of(&mut self, index: usize, least: i64, most: i64, unit: i64) -> i64 {
        if self.taste != Taste::ByVariable {
            return self.number(least, most, unit);
        }
        while self.own_tastes.len() <= index {
            self.own_tastes.push(*self.random.pick(&OF_ONE_VARIABLE));
        }
        match (self.own_tastes[index], self.shown.get(index)) {
            (Taste::Shown, Some(shown)) if !shown.is_empty() => (*self.random.pick(shown)).clamp(least, most),
            (taste, _) => self.number_by(taste, least, most, unit),
        }
    }

    /// `unit` is the number that stands for 1, which is more than 1 for a float.
    pub fn number(&mut self, least: i64, most: i64, unit: i64) -> i64 {
        let is_mixed = matches!(self.taste, Taste::Mixed | Taste::ByVariable);
        let taste = if is_mixed { *self.random.pick(&VARIED[..VARIED.len() - 1]) } else { self.taste };
        self.number_by(taste, least, most, unit)
    }

    fn number_by(&mut self, taste: Taste, least: i64, most: i64, unit: i64) -> i64 {
        let centre = 0.clamp(least, most);
        let nudge = *self.random.pick(&[0, 0, 0, 1, -1]);
        let wanted = match taste {
            Taste::Least => least,
            Taste::Greatest => most,
            Taste::Simplest => centre,
            Taste::Near(number) => number.saturating_mul(unit),
            Taste::Small(reach) => {
                let reach = reach.saturating_mul(unit);
                let number = self
                    .random
                    .between(centre.saturating_sub(reach).max(least), centre.saturating_add(reach).min(most));
                if self.random.one_in(2) { number / unit * unit } else { number }
            }
            Taste::Edges => self.random.pick(&[least, most, centre]).saturating_add(nudge),
            Taste::Alike if !self.recent.is_empty() && !self.random.one_in(4) => {
                self.random.pick(&self.recent).saturating_add(nudge)
            }
            Taste::Constants if !self.constants.is_empty() => {
                self.random.pick(self.constants).saturating_mul(unit).saturating_add(nudge)
            }
            Taste::AnySize | Taste::Alike | Taste::Constants => {
                match most == centre || least < centre && self.random.one_in(2) {
                    true => centre.wrapping_sub_unsigned(self.random.of_any_size(centre.abs_diff(least))),
                    false => centre.wrapping_add_unsigned(self.random.of_any_size(most.abs_diff(centre))),
                }
            }
            Taste::Uniform | Taste::Mixed | Taste::ByVariable | Taste::Shown => self.random.between(least, most),
        };
        let number = wanted.clamp(least, most);
        if self.recent.len() == 8 {
            self.recent.remove(0);
        }
        self.recent.push(number);
        number
    }

    /// Now and then a whole string from a source, as where a program looks for a name.
    pub(super) fn word(&mut self, alphabet: &[char], lengths: RangeInclusive<i64>) -> Option<Vec<char>> {
        if self.taste != Taste::ByVariable || self.words.is_empty() || self.random.one_in(2) {
            return None;
        }
        let fits = |word: &Vec<char>| {
            lengths.contains(&(word.len() as i64)) && word.iter().all(|letter| alphabet.contains(letter))
        };
        (0..WORDS_TRIED).map(|_| self.random.pick(self.words).chars().collect()).find(fits)
    }

    pub fn letter(&mut self, alphabet: &[char]) -> char {
        let constant =
            (self.taste == Taste::Constants && !self.constants.is_empty()).then(|| *self.random.pick(self.constants));
        let constant =
            constant.and_then(|code| char::from_u32(code.try_into().ok()?)).filter(|letter| alphabet.contains(letter));
        constant.unwrap_or_else(|| match self.taste {
            Taste::Least | Taste::Simplest => alphabet[0],
            Taste::Greatest => alphabet[alphabet.len() - 1],
            _ => alphabet[(self.letters.1 + self.random.below(self.letters.0.min(alphabet.len()))) % alphabet.len()],
        })
    }
}
