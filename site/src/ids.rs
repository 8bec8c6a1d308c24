//! The ids of stored things. Each is a type of its own, so that one cannot be passed for another.

use serde::{Deserialize, Serialize};
use std::fmt;
use utoipa::ToSchema;

macro_rules! id {
    ($name:ident) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, sqlx::Type)]
        #[serde(transparent)]
        #[sqlx(transparent)]
        pub struct $name(pub i64);

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }
    };
}

id!(AccountId);
id!(GenerationId);
id!(RejudgingId);
id!(SubmissionId);
id!(ActivityId);
id!(CommentId);
id!(CourseId);
id!(PlatformId);
id!(RunId);

impl CourseId {
    /// That of the routes which name no course, and of the problems on disk.
    pub const DEFAULT: Self = Self(1);
}

/// A problem, among those of all courses.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, sqlx::Type)]
#[serde(transparent)]
#[sqlx(transparent)]
pub struct ProblemKey(String);

impl ProblemKey {
    /// A name has no slash, so no two problems get one key.
    pub fn of(course: CourseId, name: &str) -> Self {
        Self(if course == CourseId::DEFAULT { name.into() } else { format!("{course}/{name}") })
    }
}

impl fmt::Display for ProblemKey {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
