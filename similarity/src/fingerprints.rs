//! The hashes by which two outlines are compared.
//!
//! Each is of a few symbols in a row: in a function, or among the statements that use one variable. The second kind
//! outlasts whatever is put between those statements.

use crate::{
    hash_of,
    outline::{Statement, Symbol},
};
use std::collections::BTreeMap;

const LENGTH: usize = 9;
/// A statement with more is a table of data, and following each of its variables would take quadratic time.
const MOST_FOLLOWED_IN_A_STATEMENT: usize = 12;
const END: Symbol = Symbol::Fixed(0);

/// A symbol, and the number of its statement.
pub type Spot = (Symbol, usize);

/// A variable counts by where it first stands, so its name does not matter, and which is which does.
fn hash(followed: Option<Symbol>, spots: &[Spot]) -> u64 {
    let mut codes = [0; LENGTH];
    for (code, (symbol, _)) in codes.iter_mut().zip(spots) {
        *code = match symbol {
            Symbol::Fixed(text) => *text,
            _ if Some(*symbol) == followed => 1,
            Symbol::Variable(_) => 2 + spots.iter().take_while(|(other, _)| other != symbol).count() as u64,
        };
    }
    hash_of((followed.is_some(), codes))
}

fn spots_of((number, statement): (usize, &Statement)) -> impl Iterator<Item = Spot> {
    statement.symbols.iter().copied().chain(statement.is_whole.then_some(END)).map(move |symbol| (symbol, number))
}

pub fn for_each(statements: &[Statement], mut take: impl FnMut(u64, &[Spot])) {
    let mut in_sections = BTreeMap::<_, Vec<Spot>>::new();
    let mut of_variables = BTreeMap::<u32, Vec<Spot>>::new();
    for numbered @ (_, statement) in statements.iter().enumerate() {
        in_sections.entry((false, statement.section)).or_default().extend(spots_of(numbered));
        let mut followed = Vec::new();
        for symbol in statement.symbols.iter().filter(|_| statement.is_whole) {
            if let Symbol::Variable(variable) = *symbol
                && followed.len() < MOST_FOLLOWED_IN_A_STATEMENT
                && !followed.contains(&variable)
            {
                followed.push(variable);
                of_variables.entry(variable).or_default().extend(spots_of(numbered));
            }
        }
    }
    // An order that is the same in two sources tells something too.
    let mut as_written = Vec::from_iter(statements.iter().enumerate().filter(|(_, it)| it.is_whole));
    as_written.sort_by_key(|(_, statement)| statement.place.start);
    as_written.into_iter().for_each(|it| in_sections.entry((true, it.1.section)).or_default().extend(spots_of(it)));
    let rows = in_sections.values().map(|spots| (None, spots));
    for (followed, spots) in rows.chain(of_variables.iter().map(|(it, spots)| (Some(Symbol::Variable(*it)), spots))) {
        spots.windows(LENGTH).for_each(|window| take(hash(followed, window), window));
    }
}

/// Sorted, and each once.
pub fn set_of(statements: &[Statement]) -> Vec<u64> {
    let mut all = Vec::new();
    for_each(statements, |hash, _| all.push(hash));
    all.sort_unstable();
    all.dedup();
    all.shrink_to_fit();
    all
}
