//! Lists that come a page at a time.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

const DEFAULT_ITEMS: i64 = 50;
const MAX_ITEMS: i64 = 1000;

#[derive(Clone, Copy, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The `next` of the page before.
    pub cursor: Option<u32>,
    /// At most 1,000; 50 by default.
    pub limit: Option<u32>,
}

#[derive(Serialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Null on the last page.
    pub next: Option<i64>,
}

impl Paging {
    pub fn of(self, items: u32) -> Self {
        Self { limit: self.limit.or(Some(items)), ..self }
    }

    /// One more than a page holds, which shows whether there is another.
    pub fn to_fetch(self) -> i64 {
        self.limit.map_or(DEFAULT_ITEMS, i64::from).clamp(1, MAX_ITEMS) + 1
    }

    /// For a list that is newest first, and goes by id.
    pub fn before(self) -> i64 {
        self.cursor.map_or(i64::MAX, i64::from)
    }

    pub fn offset(self) -> i64 {
        self.cursor.map_or(0, i64::from)
    }

    pub fn by_id<T>(self, mut items: Vec<T>, id: impl Fn(&T) -> i64) -> Page<T> {
        let has_more = items.len() as i64 == self.to_fetch() && items.pop().is_some();
        Page { next: items.last().filter(|_| has_more).map(id), items }
    }

    pub fn by_offset<T>(self, items: Vec<T>) -> Page<T> {
        self.by_id(items, |_| self.offset() + self.to_fetch() - 1)
    }
}
