//! The smallest things that a trace tells of: a place in the source, a value there, and a decision's outcome.

/// The number of a place in the source that reports to the trace.
pub(crate) type SiteId = u32;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Whole(i64),
    Real(f64),
    Text(String),
}

/// One outcome of one decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Step {
    pub site: SiteId,
    pub taken: bool,
}

impl Step {
    pub fn flipped(self) -> Self {
        Self { taken: !self.taken, ..self }
    }
}
