//! The input model: one definition that parses, validates, samples, mutates and shrinks inputs.

mod check;
mod choosing;
mod definition;
mod expression;
mod extent;
mod figure;
mod format;
mod genes;
mod genome;
mod graph;
mod grid;
mod groups;
mod labels;
mod lines;
mod mutate;
mod pattern;
mod reading;
mod realise;
mod rules;
mod shapes;
mod shrink;
mod style;
#[cfg(test)]
pub(crate) mod tests;
mod text;

pub(crate) use definition::{alphabet, error_at, line_at, read_toml};
pub(crate) use extent::Extent;
pub(crate) use genes::ModelGenome;
pub use genome::{Gene, Genome, Role};
pub(crate) use grid::Grid;
pub(crate) use shapes::Shape;
pub(crate) use shrink::Modelled;
pub(crate) use style::{Style, Taste};

use expression::{Expression, Scope};
use graph::Graph;
use rules::{Condition, Total};
use serde::Serialize;
use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    path::PathBuf,
};

/// No input holds more values and characters than this.
const MAX_VALUES: usize = 5_000_000;
const END_OF_FILE: &str = "EOF";

#[derive(Debug, Serialize)]
pub struct InputModel {
    /// The bounds of the number of queries, where an input holds several.
    queries: Option<(usize, usize)>,
    /// Those are test cases, which may each have any number of lines of output.
    are_cases: bool,
    /// The line after the last query, or [`END_OF_FILE`]. Without it, their count comes first.
    until: Option<String>,
    pub(crate) generator: Option<PathBuf>,
    /// In the order in which they appear.
    variables: Vec<Variable>,
    lines: Vec<Line>,
    graph: Option<Graph>,
    totals: Vec<Total>,
}

#[derive(Debug, Serialize)]
struct Line {
    repeat: Option<Expression>,
    /// Where it has several kinds, or nothing but fixed text, the first is a selector.
    variables: std::ops::Range<usize>,
    kinds: Vec<Vec<Piece>>,
}

#[derive(Debug, Serialize)]
enum Piece {
    Value(usize),
    Literal(String),
    Space,
    /// The inner pieces, once for each element of the array `first`.
    List {
        first: usize,
        inner: Vec<Piece>,
        separator: String,
    },
}

#[derive(Debug, Serialize)]
struct Variable {
    name: String,
    kind: Kind,
    /// Of an array.
    length: Option<Expression>,
    /// Of the number, the index of the choice, or the length of the string.
    least: Expression,
    most: Expression,
    sorted: bool,
    /// Where it is sorted, the greatest comes first.
    descending: bool,
    distinct: bool,
    conditions: Vec<Condition>,
    /// The sets of variables, with itself as the last, whose values no two lines share.
    distinct_with: Vec<Vec<usize>>,
    /// The values, with its own as the last, that would read as the end of its list.
    sentinel: Vec<(usize, Value)>,
    /// It is not written: a count that the text shows by what it counts, or a selector.
    is_hidden: bool,
    /// A selector, and the kind of line that this stands in. In any other kind it has no value.
    only_if: Option<(usize, i64)>,
    /// Zeros fill its whole part up to this width.
    digits: usize,
    trims_zeros: bool,
    /// Its string has no space at either end, and no two together.
    has_single_spaces: bool,
    /// A backslash stands before each backslash and double quote in its string.
    is_escaped: bool,
    /// Whether the size of the input depends on it.
    is_size: bool,
    /// In `assize.toml`.
    #[serde(skip)]
    line: usize,
}

#[derive(Debug, Serialize)]
enum Kind {
    Int,
    /// Held as an integer, scaled by this many decimal places.
    Float(u32),
    Choice(Vec<String>),
    Text(Vec<char>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
enum Value {
    Number(i64),
    Text(Vec<char>),
}

impl Value {
    /// What a variable's bounds apply to.
    fn measure(&self) -> i64 {
        match self {
            Self::Number(number) => *number,
            Self::Text(text) => text.len() as i64,
        }
    }
}

/// A variable's values: a row for each repetition of its line, each with one value or an array's.
type Column = Vec<Vec<Value>>;

/// One column for each variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Query(Vec<Column>);

/// A whole input. Without `queries` in the model, it is exactly one query.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    pub(crate) queries: Vec<Query>,
}

impl Line {
    /// Whether it has only hidden counts, and so is no line of the text.
    fn is_hidden(&self) -> bool {
        self.kinds[0].is_empty()
    }

    /// What it always is, if it has no values.
    fn fixed_text(&self) -> Option<String> {
        let [pieces] = &self.kinds[..] else { return None };
        pieces.iter().map(Piece::fixed_text).collect::<Option<_>>().filter(|_| !self.is_hidden())
    }
}

impl Piece {
    fn fixed_text(&self) -> Option<&str> {
        match self {
            Self::Literal(text) => Some(text),
            Self::Space => Some(" "),
            Self::Value(_) | Self::List { .. } => None,
        }
    }

    fn text_after(pieces: &[Self], place: usize) -> Option<&str> {
        pieces.get(place + 1)?.fixed_text()
    }
}

impl Variable {
    /// Says which of its kinds a line is. It alone has no name.
    fn selector(kinds: usize, line: usize) -> Self {
        Self {
            name: String::new(),
            kind: Kind::Int,
            length: None,
            least: Expression::Constant(0),
            most: Expression::Constant(kinds as i64 - 1),
            sorted: false,
            descending: false,
            distinct: false,
            conditions: Vec::new(),
            distinct_with: Vec::new(),
            sentinel: Vec::new(),
            is_hidden: true,
            only_if: None,
            digits: 0,
            trims_zeros: false,
            has_single_spaces: false,
            is_escaped: false,
            is_size: false,
            line,
        }
    }

    fn is_selector(&self) -> bool {
        self.name.is_empty()
    }

    fn is_present(&self, scope: &Scope) -> bool {
        self.only_if.is_none_or(|(selector, kind)| scope.latest[selector] == kind)
    }

    /// How many values it has on one line.
    fn width(&self, scope: &Scope) -> Result<usize, String> {
        if self.is_present(scope) { reading::count(self.length.as_ref(), scope) } else { Ok(0) }
    }

    /// The number that stands for 1.
    fn unit(&self) -> i64 {
        if let Kind::Float(decimals) = self.kind { 10i64.pow(decimals) } else { 1 }
    }

    /// Of a string that is always as long as one variable says.
    fn exact_length(&self) -> Option<&Expression> {
        match (&self.kind, &self.least, &self.most) {
            (Kind::Text(_), Expression::Variable(least), Expression::Variable(most)) if least == most => {
                Some(&self.least)
            }
            _ => None,
        }
    }

    /// `None` unless it is a number. It is the variable at `index`.
    fn as_operand(&self, index: usize) -> Option<Expression> {
        match self.kind {
            Kind::Int => Some(Expression::Variable(index)),
            Kind::Float(_) => Some(Expression::Decimal(Expression::Variable(index).into(), self.unit())),
            Kind::Choice(_) | Kind::Text(_) => None,
        }
    }
}

impl InputModel {
    /// Whether an input holds several queries, each with one line of output.
    pub(crate) fn has_line_answers(&self) -> bool {
        self.queries.is_some() && !self.are_cases
    }

    /// The line that follows the last query.
    fn sentinel(&self) -> Option<&str> {
        self.until.as_deref().filter(|line| *line != END_OF_FILE)
    }

    /// The hidden variable that a count consists of.
    fn hidden_count(&self, count: Option<&Expression>) -> Option<usize> {
        match count? {
            Expression::Variable(index) if self.variables[*index].is_hidden => Some(*index),
            _ => None,
        }
    }

    /// False where only a generator describes the input.
    pub(crate) fn has_format(&self) -> bool {
        !self.lines.is_empty()
    }

    /// Whether a query has no array, string or repeated line.
    pub(crate) fn is_few_numbers(&self) -> bool {
        let is_single = |variable: &Variable| variable.length.is_none() && !matches!(variable.kind, Kind::Text(_));
        self.variables.iter().all(is_single) && self.lines.iter().all(|line| line.repeat.is_none())
    }

    /// A query of another model as one of this, if it is valid here.
    pub(crate) fn adopt(&self, other: &Self, query: &Query) -> Option<Query> {
        if std::ptr::eq(self, other) {
            return Some(query.clone());
        }
        self.parse_query(&other.query_text(query)).ok()
    }

    /// The bounds of the number of queries in one input.
    pub(crate) fn batch(&self) -> (usize, usize) {
        self.queries.unwrap_or((1, 1))
    }

    /// `None` unless the number and the sums of these valid queries are within the bounds.
    fn input_if_valid(&self, queries: Vec<Query>) -> Option<Input> {
        let (least, most) = self.batch();
        ((least..=most).contains(&queries.len()) && self.check_totals(&queries).is_ok()).then_some(Input { queries })
    }

    /// Makes a valid input of at most a batch of queries, repeating them where there are too few.
    pub(crate) fn pack(&self, queries: &[Query]) -> Input {
        Input { queries: queries.iter().cycle().take(queries.len().max(self.batch().0)).cloned().collect() }
    }
}

impl Query {
    /// Equal for equal queries, and as good as never for others.
    pub(crate) fn fingerprint(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::default().hash_one(self)
    }

    /// How many values and characters it holds.
    pub(crate) fn size(&self) -> usize {
        let size = |value: &Value| if let Value::Text(text) = value { text.len() + 1 } else { 1 };
        self.0.iter().flatten().flatten().map(size).sum()
    }
}
