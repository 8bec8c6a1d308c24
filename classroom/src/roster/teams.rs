//! Gives the work that a download names after a team to each of its members.

use super::{Ids, Roster, pairing::id_forms};
use crate::{
    Class, Platform, bad_input,
    intake::Student,
    names::{run_together, spellings},
};
use anyhow::Result;
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub(super) struct Teams {
    /// The team's work, by the member's place in the list.
    pub work: HashMap<usize, Student>,
    /// The list's column that holds Canvas's ids, where a team's work shows it.
    pub shared_column: Option<usize>,
}

/// Takes the teams' work out of the class.
pub(super) fn take(roster: &Roster, class: &mut Class) -> Result<Teams> {
    let mut groups = HashMap::<String, Vec<usize>>::new();
    for (index, person) in roster.people.iter().enumerate().filter(|(_, person)| !person.group.is_empty()) {
        groups.entry(run_together(&person.group)).or_default().push(index);
    }
    if groups.is_empty() {
        return Ok(Teams::default());
    }
    let names: HashSet<String> = roster.people.iter().flat_map(|person| spellings(&person.name)).collect();
    let ids: HashSet<String> =
        roster.people.iter().flat_map(|person| &person.ids).flat_map(|id| id_forms(id)).collect();
    let has_a_groups_name =
        |student: &Student| student.team.is_none() && groups.contains_key(&run_together(&student.name));
    // In Moodle all work is a team's or none is. Elsewhere a tutorial group may be called as a student is.
    let all_are_teams = class.platform == Platform::Moodle && class.students.iter().all(has_a_groups_name);
    let is_a_persons =
        |student: &Student| names.contains(&run_together(&student.name)) || ids.contains(&student.name.to_lowercase());
    let is_a_teams = |student: &mut Student| has_a_groups_name(student) && (all_are_teams || !is_a_persons(student));

    let mut teams = Teams::default();
    for work in class.students.extract_if(.., is_a_teams) {
        let members = &groups[&run_together(&work.name)];
        let group = &roster.people[members[0]].group;
        let is_one_group =
            members.iter().all(|&member| roster.people[member].group.to_lowercase() == group.to_lowercase());
        if !is_one_group || teams.work.contains_key(&members[0]) {
            return Err(bad_input(format!(
                "two teams are called {group}, or nearly so, and their work cannot be told apart; rename one, and download again"
            )));
        }
        if class.platform == Platform::Canvas {
            teams.shared_column = column_of_sender(roster, members, &work)?.or(teams.shared_column);
        }
        let work = Student { team: Some(group.clone()), id: None, ..work };
        teams.work.extend(members.iter().map(|&member| (member, work.clone())));
    }
    Ok(teams)
}

/// Canvas exports a team's work under one member's id.
fn column_of_sender(roster: &Roster, members: &[usize], work: &Student) -> Result<Option<usize>> {
    let is_sender = |member: usize, column: usize| Some(&roster.people[member].ids[column]) == work.id.as_ref();
    let mut columns = 0..roster.id_columns.len();
    let found = columns.find(|&column| members.iter().any(|&member| is_sender(member, column)));
    let of_canvas = roster.id_columns.iter().position(|ids| *ids == Ids::Of(Platform::Canvas));
    let outsider = of_canvas.and_then(|column| (0..roster.people.len()).find(|&person| is_sender(person, column)));
    match outsider.filter(|person| !members.contains(person)) {
        Some(person) => Err(bad_input(format!(
            "{} handed in the work of {}, and the roster has them in another team; correct its Group column",
            roster.people[person].name, work.name
        ))),
        None => Ok(found),
    }
}
