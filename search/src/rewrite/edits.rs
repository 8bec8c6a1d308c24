//! Rewrites a source only by putting text around its parts, so that nothing of the author's is lost or moved.

use std::{cmp::Reverse, ops::Range};

#[derive(Default)]
pub(super) struct Edits(Vec<(Range<usize>, String, String)>);

impl Edits {
    /// Of two wraps around the same bytes, the earlier is the outer.
    pub fn wrap(&mut self, range: Range<usize>, before: impl Into<String>, after: impl Into<String>) {
        self.0.push((range, before.into(), after.into()));
    }

    /// It comes after whatever ends here, and before whatever starts here.
    pub fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.wrap(at..usize::MAX, text, "");
    }

    pub fn apply(&self, source: &[u8]) -> Vec<u8> {
        let mut pieces = Vec::with_capacity(2 * self.0.len());
        for (order, (range, before, after)) in (0i64..).zip(&self.0) {
            pieces.push((range.start, true, Reverse(range.end), order, before));
            pieces.push((range.end.min(source.len()), false, Reverse(range.start), -order, after));
        }
        pieces.sort();
        let mut rewritten = Vec::new();
        let mut copied = 0;
        for (at, .., text) in pieces {
            rewritten.extend(source[copied..at].iter().chain(text.as_bytes()));
            copied = at;
        }
        rewritten.extend(&source[copied..]);
        rewritten
    }
}
