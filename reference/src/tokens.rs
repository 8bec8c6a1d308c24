//! An input as mere lines of words, to be mutated and shrunk where no model fits it. Only a validator makes that safe.

use crate::{model::Style, shrink::Shrinkable};
use std::ops::Range;

#[derive(Clone)]
pub(crate) struct Tokens(pub Vec<Vec<String>>);

/// A number as an integer, with its count of decimals, if writing it back gives the same text.
pub(crate) fn number(word: &str) -> Option<(i64, u32)> {
    let decimals = word.split_once('.').map_or(0, |(_, fraction)| fraction.len() as u32);
    let scaled = word.replacen('.', "", 1).parse().ok().filter(|_| decimals <= 18)?;
    (written(scaled, decimals) == word).then_some((scaled, decimals))
}

fn written(scaled: i64, decimals: u32) -> String {
    let sign = if scaled < 0 { "-" } else { "" };
    let size = scaled.unsigned_abs();
    let scale = 10u64.pow(decimals);
    match decimals as usize {
        0 => scaled.to_string(),
        width => format!("{sign}{}.{:0width$}", size / scale, size % scale),
    }
}

impl Tokens {
    pub fn read(bytes: &[u8]) -> Self {
        let words = |line: &str| line.split(' ').filter(|_| !line.is_empty()).map(String::from).collect();
        Self(String::from_utf8_lossy(bytes).lines().map(words).collect())
    }

    /// `donor` lends words and lines.
    pub fn mutate(&mut self, donor: &Self, style: &mut Style) -> Option<()> {
        let mut pick = |tokens: &Self| {
            let line = (!tokens.0.is_empty()).then(|| style.random.below(tokens.0.len()))?;
            (!tokens.0[line].is_empty()).then(|| (line, style.random.below(tokens.0[line].len())))
        };
        let (line, column) = pick(self)?;
        let (other_line, other_column) = pick(self)?;
        let lent = pick(donor)?;
        let lent_word = donor.0[lent.0].get(column).unwrap_or(&donor.0[lent.0][lent.1]);
        match style.random.below(12) {
            0 => self.0.swap(line, other_line),
            1 => self.0[line] = donor.0[lent.0].clone(),
            2 => self.0[line][column] = lent_word.clone(),
            3 => self.0[line][column] = self.0[other_line][other_column].clone(),
            4 => {
                self.0.insert(line + 1, self.0[line].clone());
                self.recount(line, 1, style);
            }
            5 => {
                self.0.remove(line);
                self.recount(line, -1, style);
            }
            6 if style.random.one_in(2) => self.0[line].insert(column, lent_word.clone()),
            6 => drop(self.0[line].remove(column)),
            _ => self.0[line][column] = changed(&self.0[line][column], lent_word, style),
        }
        Some(())
    }

    /// Guesses at a number that counts the lines.
    fn recount(&mut self, before: usize, by: i64, style: &mut Style) {
        let line = if style.random.one_in(2) { 0 } else { style.random.below(before.max(1)) };
        if let Some(words) = self.0.get_mut(line).filter(|words| !words.is_empty() && !style.random.one_in(4)) {
            let word = style.random.below(words.len());
            if let Some((count, 0)) = number(&words[word]) {
                words[word] = count.saturating_add(by).to_string();
            }
        }
    }
}

fn changed(word: &str, lent: &str, style: &mut Style) -> String {
    if let Some((old, decimals)) = number(word).filter(|_| !style.random.one_in(8)) {
        let unit = 10i64.pow(decimals);
        let reach = if style.random.one_in(3) { i64::MAX } else { old.saturating_abs().max(unit).saturating_mul(4) };
        let least = if old < 0 || style.random.one_in(8) { -reach } else { 0 };
        let new = match style.random.one_in(3) {
            true => old.saturating_add(*style.random.pick(&[1, -1, unit, -unit])),
            false => style.number(least, reach, unit),
        };
        return written(new, decimals);
    }
    if !style.words.is_empty() && style.random.one_in(6) {
        return style.random.pick(style.words).clone();
    }
    let mut letters: Vec<char> = word.chars().collect();
    let alphabet: Vec<char> = word.chars().chain(lent.chars()).collect();
    if letters.is_empty() {
        return lent.into();
    }
    let at = style.random.below(letters.len());
    let other = style.random.below(letters.len());
    let letter = *style.random.pick(&alphabet);
    let of_its_class = ['0'..='9', 'a'..='z', 'A'..='Z'].into_iter().find(|class| class.contains(&letters[at]));
    match (style.random.below(6), of_its_class) {
        (0, _) => letters.insert(at, letter),
        (1, _) => drop(letters.remove(at)),
        (2, _) => letters.swap(at, other),
        (3 | 4, Some(class)) => letters[at] = *style.random.pick(&class.collect::<Vec<_>>()),
        _ => letters[at] = letter,
    }
    letters.into_iter().collect()
}

impl Shrinkable for Tokens {
    fn text(&self) -> Vec<u8> {
        self.0.iter().map(|words| words.join(" ") + "\n").collect::<String>().into_bytes()
    }

    /// The lines, then the lines as counted by each of the first line's two first words, then each line's words.
    fn lists(&self) -> Vec<usize> {
        [self.0.len(); 3].into_iter().chain(self.0.iter().map(Vec::len)).collect()
    }

    fn without(&self, list: usize, range: Range<usize>) -> Option<Self> {
        let mut lines = self.0.clone();
        match list {
            0 => drop(lines.drain(range)),
            1 | 2 if range.start > 0 => {
                let count = lines[0].get_mut(list - 1)?;
                *count = count.parse::<usize>().ok()?.checked_sub(range.len())?.to_string();
                lines.drain(range);
            }
            _ => drop(lines.get_mut(list.checked_sub(3)?)?.drain(range)),
        }
        Some(Self(lines))
    }

    fn numbers(&self) -> Vec<i64> {
        self.0.iter().flatten().filter_map(|word| Some(number(word)?.0)).collect()
    }

    fn with_numbers(&self, numbers: &[i64]) -> Option<Self> {
        let mut lines = self.0.clone();
        let mut numbers = numbers.iter();
        for word in lines.iter_mut().flatten() {
            if let Some((_, decimals)) = number(word) {
                *word = written(*numbers.next()?, decimals);
            }
        }
        Some(Self(lines))
    }
}
