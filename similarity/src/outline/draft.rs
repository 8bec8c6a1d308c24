//! A program's statements as they are first read, with their own names, and with what is dead.

use rustc_hash::FxHashSet;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Word<'s> {
    /// A keyword, an operator, a number, or what stands for any text.
    Fixed(&'s str),
    Name(&'s str),
    /// A name before a bracket.
    Callee(&'s str),
    /// A name after a dot.
    Member(&'s str),
    /// A name in a type. It keeps a class alive, and is not compared.
    Mention(&'s str),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose<'s> {
    /// It matters wherever it is reached.
    Effect,
    /// It matters if this variable does.
    Sets(&'s str),
    /// It adds to this variable, which may be another's collection.
    Fills(&'s str),
    /// The head of a branch or a loop, which matters if its body does.
    Control,
    /// A line in a language that has no grammar here.
    Unknown,
}

pub struct Line<'s> {
    pub words: Vec<Word<'s>>,
    pub purpose: Purpose<'s>,
    pub file: usize,
    /// In bytes.
    pub place: Range<usize>,
    /// The statement that it lies in.
    pub parent: Option<usize>,
    pub function: usize,
}

#[derive(Default)]
pub struct Function<'s> {
    pub name: &'s str,
    /// The class or type whose method it is.
    pub owner: &'s str,
    /// The function that it lies in.
    pub outer: usize,
    /// Whether a framework may call it: it is decorated, or its class extends something.
    pub is_handed_over: bool,
    pub variables: FxHashSet<&'s str>,
}

pub struct Draft<'s> {
    pub lines: Vec<Line<'s>>,
    /// The first stands for all that is outside any.
    pub functions: Vec<Function<'s>>,
    /// The types, fields and macros that the program defines.
    pub defined: FxHashSet<&'s str>,
}

impl Default for Draft<'_> {
    fn default() -> Self {
        Self { lines: Vec::new(), functions: vec![Function::default()], defined: FxHashSet::default() }
    }
}

impl<'s> Word<'s> {
    pub fn name(self) -> Option<&'s str> {
        match self {
            Self::Fixed(_) => None,
            Self::Name(name) | Self::Callee(name) | Self::Member(name) | Self::Mention(name) => Some(name),
        }
    }
}

impl<'s> Draft<'s> {
    /// The function whose variable a name is, as seen from within another.
    pub fn scope_of(&self, name: &str, mut function: usize) -> Option<usize> {
        while !self.functions[function].variables.contains(name) {
            function = (function > 0).then(|| self.functions[function].outer)?;
        }
        Some(function)
    }
}
