//! What is left of a program without all that a copier can change at no cost.
//!
//! Its statements are read (`statements`, `values`, or `plain` without a grammar), the dead ones are dropped (`liveness`),
//! names give way to numbers (`naming`), and statements that could stand in any order are put in one (`ordering`).

mod draft;
mod kinds;
mod liveness;
mod naming;
mod ordering;
mod plain;
mod statements;
mod values;

use crate::{File, hash_of};
use assize_syntax::any_tree;
use draft::{Draft, Line};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// The hash of its text.
    Fixed(u64),
    Variable(u32),
}

pub struct Statement {
    pub symbols: Vec<Symbol>,
    pub file: usize,
    /// In bytes.
    pub place: Range<usize>,
    /// False for a line of plain tokens, whose end means nothing.
    pub is_whole: bool,
    pub is_input_or_output: bool,
    /// The statements of one function have the same, and so have the plain tokens of one file.
    pub section: (usize, usize),
    /// The statement that it lies in, before they are ordered.
    parent: Option<usize>,
    effects: ordering::Effects,
}

/// The statements that the teacher gave, by their own names and their function's.
#[derive(Default)]
pub struct Given(FxHashSet<u64>);

impl File {
    fn extension(&self) -> String {
        self.name.to_lowercase().trim_end_matches(".txt").rsplit('.').next().unwrap_or_default().into()
    }
}

/// Its comments and its quoted texts, in bytes.
pub fn prose_in(file: &File) -> Vec<Range<usize>> {
    plain::prose(&file.extension(), &file.text)
}

fn draft_of(files: &[File]) -> Draft<'_> {
    let mut draft = Draft::default();
    for (number, file @ File { text, .. }) in files.iter().enumerate() {
        let extension = file.extension();
        match any_tree::parse(&extension, text) {
            Some(tree) => statements::Reader::new(&mut draft, number, text).statement(tree.root_node()),
            None => plain::read(&mut draft, number, &extension, text),
        }
    }
    draft
}

fn as_written(draft: &Draft, line: &Line) -> u64 {
    hash_of((draft.functions[line.function].name, &line.words))
}

impl Given {
    pub fn of(files: &[File]) -> Self {
        let draft = draft_of(files);
        Self(draft.lines.iter().map(|line| as_written(&draft, line)).collect())
    }
}

pub struct Outline {
    pub statements: Vec<Statement>,
    /// The hash of each function's name, and whether it is live.
    pub functions: FxHashMap<u64, bool>,
}

/// `asked_for` has the hashes of the names of functions that count though nothing calls them.
pub fn outline(files: &[File], given: &Given, asked_for: &FxHashSet<u64>) -> Outline {
    let draft = draft_of(files);
    let live = liveness::live_lines(&draft, |name| asked_for.contains(&hash_of(name)));
    let mut functions = FxHashMap::default();
    for (line, is_live) in draft.lines.iter().zip(&live).filter(|(line, _)| line.function > 0) {
        *functions.entry(hash_of(draft.functions[line.function].name)).or_default() |= is_live;
    }
    let mut statements = naming::without_names(&draft, &live);
    let lines = draft.lines.iter().zip(&live).filter(|(_, is_live)| **is_live);
    for (statement, (line, _)) in statements.iter_mut().zip(lines) {
        if given.0.contains(&as_written(&draft, line)) {
            statement.symbols.clear();
        }
    }
    let mut statements = ordering::in_one_order(statements);
    statements.retain(|statement| !statement.symbols.is_empty());
    Outline { statements, functions }
}
