//! One change to a contest, and its JSON.

use crate::objects::*;
use serde_json::{Value, json};

macro_rules! kinds {
    ($($variant:ident = $name:literal,)*) => {
        /// A kind of object. Its name is an event's `type`, and that of its endpoint.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Kind {
            $(#[doc = $name] $variant,)*
        }

        /// An object as it is from now on.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Event {
            $(#[doc = $name] $variant($variant),)*
            /// The object with this id is gone.
            Deleted(Kind, String),
        }

        impl Kind {
            /// An object refers only to kinds before its own.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// As the API spells it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl Event {
            /// Reads one object.
            pub fn of(kind: Kind, data: Value) -> serde_json::Result<Self> {
                match kind {
                    $(Kind::$variant => serde_json::from_value(data).map(Self::$variant),)*
                }
            }

            /// Of its object.
            pub fn kind(&self) -> Kind {
                match self {
                    $(Self::$variant(_) => Kind::$variant,)*
                    Self::Deleted(kind, _) => *kind,
                }
            }

            fn whole_data(&self) -> Value {
                match self {
                    $(Self::$variant(object) => json!(object),)*
                    Self::Deleted(..) => Value::Null,
                }
            }
        }
    };
}

kinds! {
    Contest = "contest",
    JudgementType = "judgement-types",
    Language = "languages",
    Problem = "problems",
    Group = "groups",
    Organization = "organizations",
    Team = "teams",
    State = "state",
    Submission = "submissions",
    Judgement = "judgements",
    Clarification = "clarifications",
    Award = "awards",
}

/// Which properties an object is given.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// Only those of the specification's schemas.
    Strict,
    /// Also those that DOMjudge's clients read, and our own.
    Extended,
}

impl Kind {
    /// By its name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name)
    }

    /// Whether a contest has just one.
    pub fn is_single(self) -> bool {
        matches!(self, Self::Contest | Self::State)
    }

    /// Those that a site may give.
    pub fn properties(self, dialect: Dialect) -> impl Iterator<Item = &'static str> {
        let (standard, further) = match self {
            Self::Contest => (
                "id name formal_name start_time countdown_pause_time duration scoreboard_freeze_duration \
                 scoreboard_thaw_time scoreboard_type penalty_time",
                "shortname",
            ),
            Self::JudgementType => ("id name penalty solved", ""),
            Self::Language => ("id name entry_point_required extensions", ""),
            Self::Problem => {
                ("id label name ordinal rgb color time_limit memory_limit test_data_count max_score", "package_name")
            }
            Self::Group | Self::Organization => ("id name", ""),
            Self::Team => ("id icpc_id name label display_name organization_id group_ids hidden", "guest"),
            Self::State => ("started frozen ended thawed finalized end_of_updates", ""),
            Self::Submission => ("id language_id problem_id team_id time contest_time entry_point files", ""),
            Self::Judgement => (
                "id submission_id judgement_type_id score current start_time start_contest_time end_time \
                 end_contest_time",
                "valid subtask_scores",
            ),
            // The specification's text has `to_team_ids`, and its schema `to_team_id`.
            Self::Clarification => {
                ("id from_team_id to_team_id reply_to_id problem_id text time contest_time", "to_team_ids")
            }
            Self::Award => ("id citation team_ids", ""),
        };
        standard.split_whitespace().chain(further.split_whitespace().filter(move |_| dialect == Dialect::Extended))
    }

    /// The schemas ask for these even where they are null, and refuse a null for some others.
    fn keeps_null(self, property: &str) -> bool {
        matches!(self, Self::State | Self::Clarification) || ["start_time", "entry_point"].contains(&property)
    }
}

/// A whole number is written without a decimal point.
pub(crate) fn plain(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < 1e15 { json!(number as i64) } else { json!(number) }
}

impl Event {
    /// `None` for the contest and its state.
    pub fn id(&self) -> Option<&str> {
        match self {
            Self::Contest(_) | Self::State(_) => None,
            Self::JudgementType(JudgementType { id, .. })
            | Self::Language(Language { id, .. })
            | Self::Problem(Problem { id, .. })
            | Self::Group(Group { id, .. })
            | Self::Organization(Organization { id, .. })
            | Self::Team(Team { id, .. })
            | Self::Submission(Submission { id, .. })
            | Self::Judgement(Judgement { id, .. })
            | Self::Clarification(Clarification { id, .. })
            | Self::Award(Award { id, .. })
            | Self::Deleted(_, id) => Some(id),
        }
    }

    /// The object, as its endpoint gives it. It is null for one that is gone.
    pub fn data(&self, dialect: Dialect) -> Value {
        let mut whole = self.whole_data();
        match self {
            Self::Deleted(..) => return Value::Null,
            Self::Contest(contest) => whole["shortname"] = json!(contest.id),
            Self::Judgement(judgement) => whole["valid"] = json!(judgement.is_current()),
            Self::Clarification(it) => whole["to_team_ids"] = json!(it.to_team_id.as_ref().map(|team| [team])),
            _ => {}
        }
        let property = |name: &'static str| match whole[name].take() {
            Value::Null if !self.kind().keeps_null(name) => None,
            Value::Number(number) => Some((name, plain(number.as_f64()?))),
            other => Some((name, other)),
        };
        self.kind().properties(dialect).filter_map(property).collect()
    }

    /// As a line of the feed has it, but for its token.
    pub fn notification(&self, dialect: Dialect) -> Value {
        json!({ "type": self.kind().name(), "id": self.id(), "data": self.data(dialect) })
    }
}
