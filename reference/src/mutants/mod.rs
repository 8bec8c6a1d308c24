//! Copies of the reference with one small fault each. They are made from its text alone, so some do not compile.

mod branches;
mod narrower;
mod slips;
#[cfg(test)]
mod tests;

pub(crate) use narrower::with_narrower_types;

use crate::random::Random;
use assize_judge::{Source, text};
use assize_syntax::{Dialect, Token, code_tokens};
use std::ops::Range;

const MAX_MUTANTS: usize = 200;
/// A longer header or data file is a library, and no part of the solution.
const LIBRARY_BYTES: usize = 30_000;
const SOURCE_ENDINGS: &[&str] = &[".c", ".cc", ".cpp", ".cxx", ".go", ".java", ".js", ".kt", ".py", ".rs"];
/// Beyond this many, mutants are first thinned out evenly.
const MAX_CANDIDATES: usize = 20_000;

/// One file of the reference.
struct Code<'s> {
    file: &'s str,
    text: String,
    dialect: Dialect,
}

impl<'s> Code<'s> {
    fn all(reference: &'s Source, dialect: Dialect) -> impl Iterator<Item = Self> {
        let is_source = |file: &str| reference.files.len() == 1 || SOURCE_ENDINGS.iter().any(|end| file.ends_with(end));
        let files = reference.files.iter().filter(move |(file, it)| it.len() <= LIBRARY_BYTES || is_source(file));
        files.map(move |(file, content)| Self { file, text: text::decode(content).into_owned(), dialect })
    }

    /// Without the comments, and without the lines that include a file or instruct the compiler.
    fn tokens(&self) -> Vec<Token<'_>> {
        let all: Vec<Token> = code_tokens(&self.text, self.dialect).collect();
        let is_code =
            |line: &&[Token]| !matches!(line, [Token { text: "#", .. }, Token { text: "include" | "pragma", .. }, ..]);
        all.chunk_by(|_, next| !next.starts_line).filter(is_code).flatten().copied().collect()
    }

    /// Its place is added to its name once it has been chosen.
    fn mutant(&self, what: &str, edits: Vec<Edit>) -> Mutant {
        Mutant { name: what.into(), file: self.file.into(), edits }
    }
}

/// What takes the place of some bytes.
type Edit = (Range<usize>, String);

#[derive(Clone, Debug)]
pub(crate) struct Mutant {
    /// Says where its fault is, and what.
    pub name: String,
    file: String,
    edits: Vec<Edit>,
}

impl Mutant {
    /// Whether the two change the same place, so that one program cannot have both faults.
    pub fn clashes_with(&self, other: &Self) -> bool {
        let overlap = |one: &Range<usize>, two: &Range<usize>| one == two || one.start < two.end && two.start < one.end;
        self.file == other.file && self.edits.iter().any(|one| other.edits.iter().any(|two| overlap(&one.0, &two.0)))
    }
}

/// The reference with the faults of all these mutants, of which no two may clash.
pub(crate) fn apply(reference: &Source, mutants: &[&Mutant]) -> Source {
    let mut source = reference.clone();
    for (file, content) in &mut source.files {
        let mut edits: Vec<&Edit> = mutants.iter().filter(|it| it.file == *file).flat_map(|it| &it.edits).collect();
        if edits.is_empty() {
            continue;
        }
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        let mut code = text::decode(content).into_owned();
        edits.iter().rev().for_each(|(range, new)| code.replace_range(range.clone(), new));
        *content = code.into();
    }
    source
}

/// Every kind of slip that a person makes in a token.
pub(crate) fn with_slips(reference: &Source, dialect: Dialect, seed: u64) -> Vec<Mutant> {
    at_most(reference, Code::all(reference, dialect).flat_map(|code| slips::all(&code)).collect(), seed)
}

/// Those whose fault may show on few inputs. A gross slip shows wherever its branch is taken, and these find that.
pub(crate) fn subtle(reference: &Source, dialect: Dialect) -> Vec<Mutant> {
    let of_file = |code: Code| [branches::traps(&code), slips::subtle(&code), slips::in_texts(&code)].concat();
    at_most(reference, Code::all(reference, dialect).flat_map(of_file).collect(), 0)
}

fn at_most(reference: &Source, mutants: Vec<Mutant>, seed: u64) -> Vec<Mutant> {
    let step = mutants.len().div_ceil(MAX_CANDIDATES).max(1);
    let mut mutants: Vec<Mutant> = mutants.into_iter().step_by(step).collect();
    let mut random = Random::new(seed, 0);
    while mutants.len() > MAX_MUTANTS {
        mutants.remove(random.below(mutants.len()));
    }
    for mutant in &mut mutants {
        let text = text::decode(&reference.files[&mutant.file]);
        let before = &text[..mutant.edits[0].0.start];
        let line = 1 + before.matches('\n').count();
        let column = 1 + before.rsplit('\n').next().map_or(0, |it| it.chars().count());
        mutant.name = format!("{}:{line}:{column}: {}", mutant.file, mutant.name);
    }
    mutants
}
