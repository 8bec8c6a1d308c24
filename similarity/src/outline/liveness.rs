//! Which statements can matter to what a program does. The rest are padding, or a template that is not used.

use super::draft::{Draft, Line, Purpose, Word};
use rustc_hash::{FxHashMap, FxHashSet};

/// The methods that a library or the language calls, in a class that need not say so.
const CALLED_BY_OTHERS: &[&str] =
    &["equals", "hashCode", "toString", "ToString", "String", "constructor", "Len", "Less", "Swap"];
const FEWEST_WORDS_OF_A_PROGRAM: usize = 60;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Thing<'s> {
    Line(usize),
    Function(usize),
    /// With the function that has it.
    Variable(usize, &'s str),
    /// Of any function or class.
    Name(&'s str),
}

/// What each thing needs, once it matters.
#[derive(Default)]
struct Needs<'s>(FxHashMap<Thing<'s>, Vec<Thing<'s>>>);

fn used_by<'s>(draft: &Draft<'s>, line: &Line<'s>) -> Vec<Thing<'s>> {
    let mut used = Vec::from_iter(line.parent.map(Thing::Line));
    for word in &line.words {
        let Some(name) = word.name() else { continue };
        let scope = if matches!(word, Word::Member(_)) { Some(0) } else { draft.scope_of(name, line.function) };
        used.extend(scope.map(|scope| Thing::Variable(scope, name)));
        let is_variable = matches!(word, Word::Name(_)) && scope.is_some_and(|scope| scope > 0);
        used.extend((!is_variable).then_some(Thing::Name(name)));
    }
    used
}

impl<'s> Needs<'s> {
    fn add(&mut self, cause: Thing<'s>, needed: impl IntoIterator<Item = Thing<'s>>) {
        self.0.entry(cause).or_default().extend(needed);
    }

    fn add_functions(&mut self, draft: &Draft<'s>) {
        for (number, function) in draft.functions.iter().enumerate().skip(1) {
            self.add(Thing::Name(function.name), [Thing::Function(number)]);
            let is_special = ["__", "operator", "~", "("].iter().any(|start| function.name.starts_with(start));
            if is_special || function.is_handed_over || CALLED_BY_OTHERS.contains(&function.name) {
                let caller =
                    if function.outer > 0 { Thing::Function(function.outer) } else { Thing::Name(function.owner) };
                self.add(caller, [Thing::Function(number)]);
            }
        }
    }

    fn add_lines(&mut self, draft: &Draft<'s>) {
        // For each line, what makes the lines within it run: its function, or the variable that holds a lambda.
        let mut runners = Vec::new();
        let mut made_here = FxHashSet::default();
        for (number, line) in draft.lines.iter().enumerate() {
            let runner = line.parent.map_or(Thing::Function(line.function), |parent| runners[parent]);
            let own = |name| {
                Some(Thing::Variable(line.function, name))
                    .filter(|_| draft.scope_of(name, line.function) == Some(line.function))
            };
            let cause = match line.purpose {
                Purpose::Control | Purpose::Sets("_") => None,
                Purpose::Effect | Purpose::Unknown => Some(runner),
                Purpose::Sets(name) => own(name).inspect(|variable| _ = made_here.insert(*variable)).or(Some(runner)),
                Purpose::Fills(name) => own(name).filter(|variable| made_here.contains(variable)).or(Some(runner)),
            };
            runners.push(if matches!(line.purpose, Purpose::Sets(_)) { Thing::Line(number) } else { runner });
            cause.into_iter().for_each(|cause| self.add(cause, [Thing::Line(number)]));
            self.add(Thing::Line(number), used_by(draft, line));
        }
    }

    fn lines_from(&self, mut pending: Vec<Thing<'s>>, count: usize) -> Vec<bool> {
        let mut live = FxHashSet::default();
        while let Some(thing) = pending.pop() {
            if live.insert(thing) {
                pending.extend(self.0.get(&thing).into_iter().flatten());
            }
        }
        (0..count).map(|number| live.contains(&Thing::Line(number))).collect()
    }
}

/// For each line. Where `main` reaches next to nothing, every function is there for the teacher's tests. `is_asked_for`
/// picks, by name, further ones that are.
pub fn live_lines<'s>(draft: &Draft<'s>, is_asked_for: impl Fn(&str) -> bool) -> Vec<bool> {
    let mut needs = Needs::default();
    needs.add_functions(draft);
    needs.add_lines(draft);
    let roots = |is_root: &dyn Fn(&str) -> bool| {
        let functions = draft.functions.iter().enumerate();
        let starts =
            functions.filter(|(number, it)| *number == 0 || it.name.eq_ignore_ascii_case("main") || is_root(it.name));
        Vec::from_iter(starts.flat_map(|(number, it)| [Thing::Function(number), Thing::Name(it.owner)]))
    };
    let reached = needs.lines_from(roots(&|_| false), draft.lines.len());
    let words: usize =
        draft.lines.iter().zip(reached).filter(|(_, is_live)| *is_live).map(|(line, _)| line.words.len()).sum();
    let roots = if words >= FEWEST_WORDS_OF_A_PROGRAM {
        roots(&is_asked_for)
    } else {
        let is_lambda =
            |line: &&Line| ["=>", "function", "lambda"].iter().any(|mark| line.words.contains(&Word::Fixed(mark)));
        let name_of = |line: &Line<'s>| {
            if let Purpose::Sets(name) = line.purpose { Some(Thing::Variable(0, name)) } else { None }
        };
        roots(&|_| true).into_iter().chain(draft.lines.iter().filter(is_lambda).filter_map(name_of)).collect()
    };
    needs.lines_from(roots, draft.lines.len())
}
