//! A test's text as words that can be replaced, to see whether a validator or a checker notices.

use assize_judge::{Data, Result, TestCase};
use std::{collections::HashSet, ops::Range};

/// No format has these words. The number stands first, for programs that read on only while they find numbers.
pub(super) const JUNK: &str = "-987654321 lorem 3.x ipsum\n";
pub(super) const JUNK_WORD: &str = "l0r?em";

pub(super) fn is_number(word: &str) -> bool {
    let digits = word.strip_prefix('-').unwrap_or(word);
    digits.starts_with(|letter: char| letter.is_ascii_digit()) && digits.parse::<f64>().is_ok()
}

/// `None` unless the data is UTF-8.
pub(super) fn read(data: &Data) -> Result<Option<Words>> {
    Ok(String::from_utf8(data.read(usize::MAX)?).ok().map(Words::of))
}

/// At most `count` cases that differ, from the one whose `part` is shortest to the longest that is not too long.
pub(super) fn spread(cases: &[TestCase], part: fn(&TestCase) -> &Data, count: usize) -> Vec<&TestCase> {
    const MOST_BYTES: u64 = 256 << 10;
    let mut seen = HashSet::new();
    let mut sorted: Vec<&TestCase> = cases.iter().filter(|case| seen.insert(case.digest)).collect();
    sorted.sort_by_key(|case| part(case).length());
    sorted.truncate(sorted.partition_point(|case| part(case).length() <= MOST_BYTES).max(1));
    if sorted.len() <= count {
        return sorted;
    }
    (0..count).map(|step| sorted[step * (sorted.len() - 1) / (count - 1)]).collect()
}

pub(super) struct Words {
    pub text: String,
    places: Vec<Range<usize>>,
    /// The words of each line that has any, by their numbers.
    pub lines: Vec<Range<usize>>,
}

impl Words {
    pub fn of(text: String) -> Self {
        let mut places = Vec::new();
        let mut lines = Vec::new();
        let mut offset = 0;
        for line in text.split('\n') {
            let first = places.len();
            for word in line.split(|letter: char| letter.is_ascii_whitespace()) {
                places.extend((!word.is_empty()).then(|| offset..offset + word.len()));
                offset += word.len() + 1;
            }
            lines.extend((places.len() > first).then_some(first..places.len()));
        }
        Self { text, places, lines }
    }

    pub fn count(&self) -> usize {
        self.places.len()
    }

    pub fn word(&self, number: usize) -> &str {
        &self.text[self.places[number].clone()]
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = &str> {
        (0..self.count()).map(|number| self.word(number))
    }

    /// Counted from 1, as an editor does.
    pub fn line_of(&self, number: usize) -> usize {
        1 + self.text[..self.places[number].start].matches('\n').count()
    }

    pub fn with_word(&self, number: usize, other: &str) -> String {
        let mut text = self.text.clone();
        text.replace_range(self.places[number].clone(), other);
        text
    }

    /// The first `count` words, with a line break.
    pub fn first(&self, count: usize) -> String {
        count.checked_sub(1).map_or(String::new(), |last| format!("{}\n", &self.text[..self.places[last].end]))
    }

    /// All from a word on.
    pub fn starting_at(&self, number: usize) -> &str {
        self.places.get(number).map_or("", |place| &self.text[place.start..])
    }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn words_are_cut_and_replaced_whole(text in "[a1é \t\r\n]{0,30}", cut in 0..30usize) {
        let mut expected: Vec<&str> = text.split_ascii_whitespace().collect();
        let words = Words::of(text.clone());
        assert_eq!(words.all().collect::<Vec<_>>(), expected);
        assert_eq!(words.lines.len(), text.lines().filter(|line| !line.trim().is_empty()).count());
        let cut = cut.min(words.count());
        assert!(words.first(cut).split_ascii_whitespace().eq(expected[..cut].iter().copied()));
        assert!(words.starting_at(cut).split_ascii_whitespace().eq(expected[cut..].iter().copied()));
        if cut < words.count() {
            expected[cut] = "x";
            assert!(words.with_word(cut, "x").split_ascii_whitespace().eq(expected));
        }
    }
}
