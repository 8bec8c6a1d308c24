//! An input as a fixed row of bounded numbers, which is all that a search method needs to know of it.

use crate::{
    Constants, Random,
    model::{Style, Taste},
};
use assize_judge::Result;

/// The first and last letter of a text, which programs often want to be all of one kind.
const LETTERS: [[u8; 2]; 7] = [*b"09", *b"az", *b"AZ", *b"ab", *b"aa", *b" ~", *b" ~"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Number,
    /// How many values there are of something.
    Count,
    /// The length of a text. This many genes follow with its letters, which repeat in a longer one.
    Text(usize),
    /// A character's code.
    Letter,
}

#[derive(Clone, Copy, Debug)]
pub struct Gene {
    pub role: Role,
    pub least: i64,
    pub most: i64,
    /// The value that stands for 1, which is more than 1 for a float.
    pub unit: i64,
}

impl Gene {
    pub fn new(role: Role, least: i64, most: i64) -> Self {
        Self { role, least, most, unit: 1 }
    }

    /// A text's length, and then its letters.
    pub fn text((shortest, longest): (i64, i64), letters: usize, (first, last): (i64, i64)) -> Vec<Self> {
        let letter = Self::new(Role::Letter, first, last);
        [Self::new(Role::Text(letters), shortest, longest)].into_iter().chain(vec![letter; letters]).collect()
    }
}

pub trait Genome: Sync {
    fn genes(&self) -> &[Gene];

    /// The input that these values stand for, if they make one.
    fn express(&self, values: &[i64]) -> Option<Vec<u8>>;

    /// Whether a problem's validators accept an expressed input. It may be dear, so ask only of one worth keeping.
    fn is_valid(&self, _input: &[u8]) -> Result<bool> {
        Ok(true)
    }

    /// Whether every input that there is can be expressed.
    fn is_complete(&self) -> bool;
}

impl dyn Genome + '_ {
    /// Values of one taste, such as small, at the bounds, alike, or the sources' own constants.
    pub fn biased(&self, random: &mut Random, constants: &Constants) -> Vec<i64> {
        let size = *random.pick(&[2, 3, 4, 8, 8, 100]);
        let letters = *random.pick(&LETTERS);
        let is_small = random.one_in(3);
        let mut style = Style::varied(random, size);
        if is_small {
            style.taste = Taste::Small(*style.random.pick(&[6, 13, 30]));
        }
        style.constants = &constants.numbers;
        let mut values: Vec<i64> = (self.genes().iter())
            .map(|gene| match gene.role {
                Role::Count | Role::Text(_) => style.count(gene.least, gene.most),
                Role::Letter if !style.random.one_in(50) => {
                    let [first, last] = letters.map(|letter| i64::from(letter).clamp(gene.least, gene.most));
                    style.random.between(first, last)
                }
                _ => style.number(gene.least, gene.most, gene.unit),
            })
            .collect();
        for (index, gene) in self.genes().iter().enumerate() {
            if matches!(gene.role, Role::Text(_)) && !constants.words.is_empty() && random.one_in(2) {
                let old = self.text_at(&values, index);
                let word = random.pick(&constants.words);
                let shapes = [word.clone(), format!("{word}{old}"), format!("{old}{word}")];
                self.set_text(&mut values, index, random.pick(&shapes).as_str());
            }
        }
        values
    }

    /// The text whose length is the gene `at`.
    pub fn text_at(&self, values: &[i64], at: usize) -> String {
        let Role::Text(letters) = self.genes()[at].role else { return String::new() };
        let codes = values[at + 1..=at + letters].iter().cycle().take(values[at] as usize);
        codes.filter_map(|&code| char::from_u32(code as u32)).collect()
    }

    /// As far as the bounds allow.
    pub fn set_text(&self, values: &mut [i64], at: usize, text: &str) {
        let Role::Text(letters) = self.genes()[at].role else { return };
        let codes = text.chars().take(letters).map(|letter| letter as i64);
        for (index, value) in (at..).zip([text.chars().count() as i64].into_iter().chain(codes)) {
            values[index] = value.clamp(self.genes()[index].least, self.genes()[index].most);
        }
    }
}
