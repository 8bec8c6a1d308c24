//! Which statements can matter to what a program does. The rest are padding, or a template that is not used.

use super::draft::{Draft, Purpose, Word};
use rustc_hash::{FxHashMap, FxHashSet};

/// The methods that a library or the language calls.
const CALLED_BY_OTHERS: &[&str] = &[
    "run",
    "call",
    "compare",
    "compareTo",
    "CompareTo",
    "equals",
    "hashCode",
    "toString",
    "ToString",
    "constructor",
    "cmp",
    "partial_cmp",
    "fmt",
    "Len",
    "Less",
    "Swap",
];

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
fn needs_in<'s>(draft: &Draft<'s>) -> FxHashMap<Thing<'s>, Vec<Thing<'s>>> {
    let mut needs = FxHashMap::<Thing, Vec<Thing>>::default();
    for (number, function) in draft.functions.iter().enumerate().skip(1) {
        needs.entry(Thing::Name(function.name)).or_default().push(Thing::Function(number));
        let is_special = ["__", "operator", "~", "("].iter().any(|start| function.name.starts_with(start));
        if is_special || CALLED_BY_OTHERS.contains(&function.name) {
            let caller = if function.outer > 0 { Thing::Function(function.outer) } else { Thing::Name(function.owner) };
            needs.entry(caller).or_default().push(Thing::Function(number));
        }
    }
    for (number, line) in draft.lines.iter().enumerate() {
        let cause = match line.purpose {
            Purpose::Effect | Purpose::Unknown => Some(Thing::Function(line.function)),
            Purpose::Sets(name) => Some(match draft.scope_of(name, line.function) {
                Some(scope) if scope == line.function || line.function == 0 => Thing::Variable(scope, name),
                _ => Thing::Function(line.function),
            }),
            Purpose::Control => None,
        };
        cause.into_iter().for_each(|cause| needs.entry(cause).or_default().push(Thing::Line(number)));
        let own = needs.entry(Thing::Line(number)).or_default();
        own.extend(line.parent.map(Thing::Line));
        for word in &line.words {
            let Some(name) = word.name() else { continue };
            let scope = if matches!(word, Word::Member(_)) { Some(0) } else { draft.scope_of(name, line.function) };
            own.extend(scope.map(|scope| Thing::Variable(scope, name)));
            let is_variable = matches!(word, Word::Name(_)) && scope.is_some_and(|scope| scope > 0);
            own.extend((!is_variable).then_some(Thing::Name(name)));
        }
    }
    needs
}

fn spread<'s>(needs: &FxHashMap<Thing<'s>, Vec<Thing<'s>>>, draft: &Draft<'s>, roots: Vec<usize>) -> Vec<bool> {
    let with_owner = |root: usize| [Thing::Function(root), Thing::Name(draft.functions[root].owner)];
    let mut pending = Vec::from_iter(roots.into_iter().flat_map(with_owner));
    let mut live = FxHashSet::default();
    while let Some(thing) = pending.pop() {
        if live.insert(thing) {
            pending.extend(needs.get(&thing).into_iter().flatten());
        }
    }
    (0..draft.lines.len()).map(|number| live.contains(&Thing::Line(number))).collect()
}

/// For each line. In a file of which `main` reaches next to nothing, every function is there for the teacher's tests.
pub fn live_lines(draft: &Draft) -> Vec<bool> {
    let needs = needs_in(draft);
    let is_start = |number: &usize| *number == 0 || draft.functions[*number].name.eq_ignore_ascii_case("main");
    let starts = Vec::from_iter((0..draft.functions.len()).filter(is_start));
    let live = spread(&needs, draft, starts.clone());
    let mut live_words = FxHashMap::<usize, usize>::default();
    for (line, _) in draft.lines.iter().zip(&live).filter(|(_, is_live)| **is_live) {
        *live_words.entry(line.file).or_default() += line.words.len();
    }
    let in_libraries = draft.lines.iter().filter(|line| live_words.get(&line.file) < Some(&FEWEST_WORDS_OF_A_PROGRAM));
    spread(&needs, draft, in_libraries.map(|line| line.function).chain(starts).collect())
}
