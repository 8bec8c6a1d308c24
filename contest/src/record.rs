//! All that a contest's events have said so far.

use crate::{Event, Kind, Span, objects::*};
use indexmap::IndexMap;
use std::collections::HashMap;

/// Each collection is by id, in the order in which its objects first came.
#[derive(Clone, Default)]
#[allow(missing_docs)]
pub struct Record {
    pub contest: Contest,
    pub state: State,
    pub judgement_types: IndexMap<String, JudgementType>,
    pub languages: IndexMap<String, Language>,
    pub problems: IndexMap<String, Problem>,
    pub groups: IndexMap<String, Group>,
    pub organizations: IndexMap<String, Organization>,
    pub teams: IndexMap<String, Team>,
    pub submissions: IndexMap<String, Submission>,
    pub judgements: IndexMap<String, Judgement>,
    pub clarifications: IndexMap<String, Clarification>,
    pub awards: IndexMap<String, Award>,
}

/// Does the same with whichever collection holds a kind.
macro_rules! with_collection {
    ($record:expr, $kind:expr, $all:ident => $work:expr) => {
        with_collection!($record, $kind, $all => $work;
            JudgementType judgement_types, Language languages, Problem problems, Group groups,
            Organization organizations, Team teams, Submission submissions, Judgement judgements,
            Clarification clarifications, Award awards)
    };
    ($record:expr, $kind:expr, $all:ident => $work:expr; $($variant:ident $field:ident),*) => {
        match $kind {
            Kind::Contest | Kind::State => {}
            $(Kind::$variant => {
                let $all = &mut $record.$field;
                $work;
            })*
        }
    };
}

impl Record {
    /// Takes in one more.
    pub fn apply(&mut self, event: Event) {
        let id = event.id().unwrap_or_default().to_owned();
        match event {
            Event::Contest(contest) => self.contest = contest,
            Event::State(state) => self.state = state,
            Event::JudgementType(it) => _ = self.judgement_types.insert(id, it),
            Event::Language(it) => _ = self.languages.insert(id, it),
            Event::Problem(it) => _ = self.problems.insert(id, it),
            Event::Group(it) => _ = self.groups.insert(id, it),
            Event::Organization(it) => _ = self.organizations.insert(id, it),
            Event::Team(it) => _ = self.teams.insert(id, it),
            Event::Submission(it) => _ = self.submissions.insert(id, it),
            Event::Judgement(it) => _ = self.judgements.insert(id, it),
            Event::Clarification(it) => _ = self.clarifications.insert(id, it),
            Event::Award(it) => _ = self.awards.insert(id, it),
            Event::Deleted(kind, _) => with_collection!(self, kind, all => all.swap_remove(&id)),
        }
    }

    pub(crate) fn clear(&mut self, kind: Kind) {
        with_collection!(self, kind, all => all.clear());
    }

    /// As the scoreboard has them.
    pub fn problems_in_order(&self) -> Vec<&Problem> {
        let mut problems = Vec::from_iter(self.problems.values());
        problems.sort_by_key(|problem| (problem.ordinal, &problem.label));
        problems
    }

    /// Whether only the jury knows of the problems yet.
    pub fn hides_problems(&self) -> bool {
        self.state.started.is_none() && self.submissions.is_empty()
    }

    /// Whether a submission at this time falls into the freeze, thawed or not.
    pub fn is_in_freeze(&self, contest_time: Span) -> bool {
        let as_it_happened = self.state.frozen.zip(self.state.started).map(|(frozen, started)| frozen - started);
        [self.contest.freezes_after(), as_it_happened].into_iter().flatten().any(|start| contest_time >= start)
    }

    /// The verdict that stands, by the submission's id. Older feeds mark none as current, and there the last stands.
    pub fn verdicts(&self) -> HashMap<&str, &Judgement> {
        let mut verdicts = HashMap::with_capacity(self.submissions.len());
        for judgement in self.judgements.values().filter(|it| it.is_current() && it.verdict().is_some()) {
            let standing: &mut &Judgement = verdicts.entry(&*judgement.submission_id).or_insert(judgement);
            if (judgement.current, judgement.start_time) >= (standing.current, standing.start_time) {
                *standing = judgement;
            }
        }
        verdicts
    }

    /// Whether it is on the main scoreboard.
    pub fn is_ranked(&self, team: &Team) -> bool {
        let is_hidden = |id: &String| self.groups.get(id).is_some_and(|group| group.hidden == Some(true));
        let has_only_hidden_groups = !team.groups().is_empty() && team.groups().iter().all(is_hidden);
        let is_in_main = self.contest.main_scoreboard_group_id.as_ref().is_none_or(|main| team.groups().contains(main));
        !team.is_hidden() && !has_only_hidden_groups && is_in_main
    }

    /// Empty where it has none.
    pub fn organization_of(&self, team: &Team) -> &str {
        let organization = team.organization_id.as_ref().and_then(|id| self.organizations.get(id));
        organization.map_or("", |organization| &organization.name)
    }
}
