//! What is known of a program without running it: its functions, its decisions and their conditions.

use crate::{
    flow::Flow,
    step::{SiteId, Value},
};
use assize_judge::function::{Declarations, Signature, driver::Callee};
use std::ops::Range;

/// The runtimes count hits in a table of this size.
pub(crate) const MAX_SITES: usize = 1 << 16;

#[derive(Default)]
pub(crate) struct Outline {
    pub sites: Vec<Site>,
    pub comparisons: Vec<Comparison>,
    pub functions: Vec<Function>,
    /// What was left as it is and why, with the function that it is in.
    pub notes: Vec<(Option<usize>, String)>,
    pub declarations: Declarations,
}

pub(crate) struct Site {
    pub file: String,
    pub line: usize,
    pub text: String,
    /// Where it starts in its file.
    pub offset: usize,
    /// The function whose paths it is part of.
    pub owner: Option<usize>,
    pub role: Role,
}

pub(crate) enum Role {
    Decision {
        condition: Condition,
        repeats: Option<Repetition>,
    },
    /// A value that is compared, with the comparisons whose last recorded operand it is.
    Operand(Vec<usize>),
    /// Marked before the value is matched against these decisions, in order.
    Switch(Vec<SiteId>),
    /// Marked where a switch's default arm starts. The other arms are marked with their decisions.
    Default,
    /// A call that MPI processes communicate by. It is a step with one outcome.
    Communication,
}

/// Of the loop that a decision keeps going.
pub(crate) struct Repetition {
    pub span: Range<usize>,
    /// How often the decision is true in two turns.
    pub taken_in_two_turns: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Condition {
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    Compare(usize),
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Relation {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

impl Relation {
    pub fn of(operator: &str) -> Option<Self> {
        Some(match operator {
            "<" => Self::Less,
            "<=" => Self::AtMost,
            "==" => Self::Equal,
            "!=" | "not_eq" => Self::Unequal,
            ">=" => Self::AtLeast,
            ">" => Self::Greater,
            _ => return None,
        })
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::AtLeast => Self::Less,
            Self::Greater => Self::AtMost,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Operand {
    Tapped(SiteId),
    Literal(Value),
}

pub(crate) struct Comparison {
    pub relation: Relation,
    pub operands: [Operand; 2],
}

pub(crate) struct Function {
    pub signature: Signature,
    pub file: String,
    pub line: usize,
    pub flow: Flow,
}

impl Outline {
    pub fn site(&self, id: SiteId) -> &Site {
        &self.sites[id as usize]
    }

    pub fn callee(&self, number: usize) -> Callee<'_> {
        let Function { file, signature, .. } = &self.functions[number];
        Callee { number, file, signature }
    }

    /// On one function, or on the whole program.
    pub fn notes_on(&self, owner: Option<usize>) -> impl Iterator<Item = String> {
        self.notes.iter().filter(move |(own, _)| owner.is_none() || *own == owner).map(|(_, note)| note.clone())
    }

    /// Of one function, or of the whole program.
    pub fn decisions(&self, owner: Option<usize>) -> impl Iterator<Item = SiteId> {
        let counts =
            move |site: &Site| matches!(site.role, Role::Decision { .. }) && (owner.is_none() || site.owner == owner);
        (0..).zip(&self.sites).filter(move |(_, site)| counts(site)).map(|(id, _)| id)
    }
}
