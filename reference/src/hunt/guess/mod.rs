//! Guesses an input model for a package that has none, from its tests and from what its validators accept.
//!
//! A wrong guess costs only time: the validators still see every input.

mod layout;
mod rules;

pub(super) use rules::guess_model;

use crate::InputModel;
use std::{collections::BTreeSet, ops::Range};

#[derive(Clone, Default)]
struct Guess {
    /// The most queries that a test has.
    queries: Option<usize>,
    /// How often each line is repeated, and its fields.
    lines: Vec<(Option<String>, Range<usize>)>,
    fields: Vec<Field>,
    /// The field of the edges' first end, and the shape.
    graph: Option<(usize, &'static str)>,
}

#[derive(Clone)]
struct Field {
    name: String,
    kind: Kind,
    length: Option<String>,
    /// The least and the greatest value or length in the tests.
    seen: (i64, i64),
    /// The lower bounds and the upper ones, which all hold.
    bounds: [Vec<String>; 2],
    rules: Vec<&'static str>,
    is_size: bool,
}

#[derive(Clone)]
enum Kind {
    Number { decimals: u32 },
    Text { letters: BTreeSet<char>, words: BTreeSet<String> },
    Choice(BTreeSet<String>),
}

impl Field {
    fn new(name: String, kind: Kind, seen: (i64, i64)) -> Self {
        let bounds = [seen.0, seen.1].map(|bound| vec![bound.to_string()]);
        Self { name, kind, length: None, seen, bounds, rules: Vec::new(), is_size: false }
    }

    fn is_integer(&self) -> bool {
        matches!(self.kind, Kind::Number { decimals: 0 }) && self.length.is_none()
    }

    fn toml(&self) -> String {
        let joined = |side: usize, function: &str| {
            self.bounds[side].iter().cloned().reduce(|left, right| format!("{function}({left}, {right})"))
        };
        let bounds = toml::Value::from([joined(0, "max"), joined(1, "min")].into_iter().flatten().collect::<Vec<_>>());
        let definition = match &self.kind {
            Kind::Number { decimals: 0 } => format!("int = {bounds}"),
            Kind::Number { decimals } => format!("float = {bounds}, decimals = {decimals}"),
            Kind::Choice(words) => format!("choice = {}", toml::Value::from(Vec::from_iter(words.clone()))),
            Kind::Text { letters, .. } => {
                // A dash stands for itself only at the end.
                let letters = letters.iter().filter(|letter| **letter != '-').chain(letters.get(&'-'));
                format!("string = {}, length = {bounds}", toml::Value::from(letters.collect::<String>()))
            }
        };
        let rules: String = self.rules.iter().map(|rule| format!(", {rule} = true")).collect();
        format!("values.{} = {{ {definition}{rules} }}\n", self.name)
    }
}

impl Guess {
    fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    fn with(&self, field: usize, change: impl FnOnce(&mut Field)) -> Self {
        let mut guess = self.clone();
        change(&mut guess.fields[field]);
        guess
    }

    fn toml(&self) -> String {
        let line = |(repeat, fields): &(Option<String>, Range<usize>)| {
            let item = |field: &Field| {
                field.length.as_ref().map_or(field.name.clone(), |length| format!("{}[{length}]", field.name))
            };
            let items: Vec<String> = self.fields[fields.clone()].iter().map(item).collect();
            repeat.as_ref().map(|count| format!("{count} * ")).unwrap_or_default() + &items.join(" ")
        };
        let mut text = format!("[input]\nformat = {:?}\n", self.lines.iter().map(line).collect::<Vec<_>>());
        text.extend(self.queries.map(|most| format!("queries = [1, {}]\n", most.max(5))));
        text.extend(self.fields.iter().map(Field::toml));
        text.extend(self.graph.map(|(from, shape)| {
            let ends = [&self.fields[from].name, &self.fields[from + 1].name];
            format!("graph = {{ edges = {ends:?}, shape = {shape:?} }}\n")
        }));
        text
    }

    fn model(&self) -> Option<InputModel> {
        InputModel::from_config(&self.toml()).ok().flatten()
    }
}
