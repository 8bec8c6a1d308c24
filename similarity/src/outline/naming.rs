//! Puts numbers in the place of names.

use super::{
    Statement, Symbol,
    draft::{Draft, Line, Purpose, Word},
    ordering::Effects,
};
use crate::hash_of;
use rustc_hash::{FxHashMap, FxHashSet};

/// A library's function and one's own are alike, since either can stand in for the other.
const CALL: &str = "()";

/// Parts of the names by which libraries read and write.
const OF_INPUT_OR_OUTPUT: &[&str] = &[
    "cin", "close", "cout", "flush", "input", "next", "parse", "print", "read", "scan", "split", "system", "token",
    "write",
];

struct Namer<'d, 's> {
    draft: &'d Draft<'s>,
    functions: FxHashSet<&'s str>,
    /// By the function that has it, and its name.
    variables: FxHashMap<(usize, &'s str), u32>,
}

impl<'s> Namer<'_, 's> {
    fn variable(&mut self, scope: usize, name: &'s str) -> Symbol {
        let next = self.variables.len() as u32;
        Symbol::Variable(*self.variables.entry((scope, name)).or_insert(next))
    }

    /// A name that the program does not declare, such as `System` or `cout`, is left out.
    fn symbol(&mut self, word: Word<'s>, function: usize) -> Option<Symbol> {
        let draft = self.draft;
        let is_field = |name| draft.defined.contains(name) || draft.functions[0].variables.contains(name);
        match word {
            Word::Fixed(text) => Some(Symbol::Fixed(hash_of(text))),
            Word::Callee(_) => Some(Symbol::Fixed(hash_of(CALL))),
            Word::Mention(_) => None,
            Word::Member(name) => is_field(name).then(|| self.variable(0, name)),
            Word::Name(name) => {
                Some(self.variable(draft.scope_of(name, function).or(is_field(name).then_some(0))?, name))
            }
        }
    }

    fn is_input_or_output(&self, line: &Line) -> bool {
        let is_own = |name: &&str| {
            self.functions.contains(name)
                || self.draft.defined.contains(name)
                || self.draft.scope_of(name, line.function).is_some()
        };
        let mut of_libraries =
            line.words.iter().filter_map(|word| word.name()).filter(|name| !is_own(name)).map(str::to_lowercase);
        of_libraries.any(|name| OF_INPUT_OR_OUTPUT.iter().any(|part| name.contains(part)))
    }

    fn statement(&mut self, line: &Line<'s>, parent: Option<usize>) -> Statement {
        let symbols = Vec::from_iter(line.words.iter().filter_map(|word| self.symbol(*word, line.function)));
        let is_whole = line.purpose != Purpose::Unknown;
        let has_sign = line.words.contains(&Word::Fixed("="));
        let is_step = |word: &Word| matches!(word, Word::Fixed("++" | "--"));
        let calls = line.words.iter().any(|word| matches!(word, Word::Callee(_)) || is_step(word));
        let effects = match line.purpose {
            Purpose::Unknown => Effects::Unknown,
            _ if calls => Effects::Unknown,
            Purpose::Control if line.words.first() == Some(&Word::Fixed("else")) => Effects::Unknown,
            Purpose::Control => Effects::None,
            _ if has_sign => Effects::OnFirstVariable,
            _ => Effects::Unknown,
        };
        let section = if line.function > 0 { (0, line.function) } else { (line.file, 0) };
        let is_input_or_output = self.is_input_or_output(line);
        Statement {
            symbols,
            is_input_or_output,
            file: line.file,
            place: line.place.clone(),
            is_whole,
            section,
            parent,
            effects,
        }
    }
}

/// For each statement, the first that lies after it and all within it.
fn ends_of(statements: &[Statement]) -> Vec<usize> {
    let mut ends = Vec::from_iter(1..=statements.len());
    for (number, statement) in statements.iter().enumerate().rev() {
        statement.parent.into_iter().for_each(|parent| ends[parent] = ends[parent].max(ends[number]));
    }
    ends
}

/// A variable that is set afresh, and is not used beyond that block before it is set so again, becomes another. One `i`
/// for all loops is then the same as a name for each.
fn split_reused(statements: &mut [Statement], mut count: u32) {
    let ends = ends_of(statements);
    let sign = Symbol::Fixed(hash_of("="));
    // For each variable, the statements that use it, back to where it is next set afresh.
    let mut uses = vec![Vec::<usize>::new(); count as usize];
    for number in (0..statements.len()).rev() {
        let Statement { symbols, parent, section, is_whole, .. } = &statements[number];
        for symbol in symbols {
            if let Symbol::Variable(variable) = *symbol
                && uses[variable as usize].last() != Some(&number)
            {
                uses[variable as usize].push(number);
            }
        }
        let [own @ Symbol::Variable(variable), second, ref value @ ..] = symbols[..] else { continue };
        let last_use = uses[variable as usize][0];
        let stays_within =
            parent.is_none_or(|parent| last_use < ends[parent]) && statements[last_use].section == *section;
        if *is_whole && second == sign && !value.contains(&own) && stays_within {
            for user in std::mem::take(&mut uses[variable as usize]) {
                let symbols = statements[user].symbols.iter_mut();
                symbols.filter(|symbol| **symbol == own).for_each(|symbol| *symbol = Symbol::Variable(count));
            }
            count += 1;
        }
    }
}

/// A statement for each line that is live.
pub fn without_names(draft: &Draft, live: &[bool]) -> Vec<Statement> {
    let functions = draft.functions.iter().map(|function| function.name).collect();
    let mut namer = Namer { draft, functions, variables: FxHashMap::default() };
    let mut statements = Vec::new();
    let mut numbers = Vec::new();
    for (line, is_live) in draft.lines.iter().zip(live) {
        numbers.push(statements.len());
        if *is_live {
            statements.push(namer.statement(line, line.parent.map(|parent| numbers[parent])));
        }
    }
    split_reused(&mut statements, namer.variables.len() as u32);
    statements
}
