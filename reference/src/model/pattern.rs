//! The ways in which setters fill a long array, a column of repeated lines, or a string.

use crate::random::Random;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pattern {
    Random,
    Least,
    Greatest,
    Rising,
    Falling,
    /// Up and down again, which makes a string a palindrome.
    Peak,
    /// The least and the greatest in turn.
    Alternating,
    /// Each is one of three values.
    Few,
    /// All the least, but for the last.
    Outlier,
}

impl Pattern {
    /// The value at `place` of `length`, counted from 0. `column` tells apart the values of one line.
    pub(super) fn value(
        self,
        (place, length): (usize, usize),
        column: usize,
        (least, most): (i64, i64),
        random: &mut Random,
    ) -> i64 {
        let width = u128::from(most.abs_diff(least));
        // Each value gets a stretch of the same length, and the last place has the greatest.
        let at_step = |step: usize, steps: usize| {
            let offset = if step + 1 >= steps { width } else { (width + 1) * step as u128 / steps as u128 };
            least.wrapping_add_unsigned(offset as u64)
        };
        let from_the_end = length - 1 - place;
        match self {
            Self::Random => random.between(least, most),
            Self::Least => least,
            Self::Greatest => most,
            Self::Rising => at_step(place, length),
            Self::Falling => at_step(from_the_end, length),
            Self::Peak => at_step(place.min(from_the_end), length.div_ceil(2)),
            Self::Alternating => at_step((place + column) % 2, 2),
            Self::Few => at_step(random.below(3), 3),
            Self::Outlier => at_step(usize::from(from_the_end == 0), 2),
        }
    }
}
