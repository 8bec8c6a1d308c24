//! Tells a form that is sent again, by a double click or a reload, from a new one.

use assize_judge::Digest;
use serde::Serialize;
use std::fmt;
use uuid::Uuid;

/// Each page gets a new one, which its forms send back. It is no secret.
#[derive(Clone, Copy)]
pub struct FormKey(Uuid);

/// A new one, which is also what a request without a key gets.
impl Default for FormKey {
    fn default() -> Self {
        Self(Uuid::new_v4())
    }
}

impl fmt::Display for FormKey {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.simple().fmt(formatter)
    }
}

impl FormKey {
    pub fn parse(text: &str) -> Option<Self> {
        text.parse().ok().map(Self)
    }

    /// For a form that may be changed after Back, and is then a new one.
    pub fn with(self, content: &impl Serialize) -> String {
        Digest::of(&(self.to_string(), content)).to_string()
    }
}
