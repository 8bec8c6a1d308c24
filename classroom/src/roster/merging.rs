//! Makes one class of a list and a download.

use super::{
    Person, Roster,
    pairing::{self, Pairing, id_forms},
    teams,
};
use crate::{Class, Platform, intake::Student};
use anyhow::Result;
use std::collections::HashSet;

impl Roster {
    /// Gives students their names from the list, and adds those who sent nothing. The class then starts with the list's
    /// people, in its order.
    pub fn merge_into(&self, class: &mut Class, exercises: usize) -> Result<()> {
        let mut teams = teams::take(self, class)?;
        let mut pairing = pairing::pair(self, class)?;
        pairing.shared_column = pairing.shared_column.or(teams.shared_column);
        let suspicion = Suspicion::new(self, class, &pairing);
        let mut unlisted: Vec<Option<Student>> = class.students.drain(..).map(Some).collect();
        for (index, person) in self.people.iter().enumerate() {
            let own = pairing.students[index].and_then(|student| unlisted[student].take());
            let mut student = own.or_else(|| teams.work.remove(&index)).unwrap_or_else(|| {
                let note = suspicion.about(index, person);
                let has_unread_work = note.is_some();
                Student {
                    programs: vec![None; exercises],
                    has_unread_work,
                    notes: Vec::from_iter(note),
                    ..Student::default()
                }
            });
            if pairing.by_id_alone.contains(&index) {
                student.notes.push(format!("matched by id alone: the download calls this student {}", student.name));
            }
            if person.has_name() || student.name.is_empty() || student.team.is_some() {
                student.name.clone_from(&person.name);
            }
            student.id = student.id.or_else(|| shown_id(person, pairing.shared_column, class.platform));
            student.canvas_columns.clone_from(&person.canvas_columns);
            student.held_grade = person.held_grade.clone().or(student.held_grade);
            class.students.push(student);
        }
        for mut student in unlisted.into_iter().flatten() {
            student.notes.push(format!("not in the {}", self.title));
            class.students.push(student);
        }
        Ok(())
    }
}

/// In canvas.csv, a number of another kind could give one student's zero to another.
fn shown_id(person: &Person, shared_column: Option<usize>, platform: Platform) -> Option<String> {
    let shared = shared_column.map(|column| &person.ids[column]).filter(|id| !id.is_empty());
    let id = if platform == Platform::Canvas { shared } else { person.first_id() }?;
    Some(if id.contains(' ') { id_forms(id).swap_remove(0) } else { id.clone() })
}

/// Why one who seems to have sent nothing may be the author of work in the download.
struct Suspicion {
    title: &'static str,
    shared_column: Option<usize>,
    /// The name of some work that is nobody's on the list, and of some that has no id either.
    unclaimed: Option<String>,
    unclaimed_without_id: Option<String>,
    /// The people who have the name of such work.
    namesakes: HashSet<usize>,
    /// What Canvas calls some work that may be a team's.
    possible_team: Option<String>,
}

impl Suspicion {
    fn new(roster: &Roster, class: &Class, pairing: &Pairing) -> Self {
        let claimed: HashSet<&usize> = pairing.students.iter().flatten().collect();
        let handed_in = class.students.iter().enumerate().filter(|(_, student)| student.handed_in_as.is_some());
        let unclaimed: Vec<(usize, &Student)> = handed_in.filter(|(index, _)| !claimed.contains(index)).collect();
        let renamed = pairing.by_id_alone.iter().min().and_then(|&person| pairing.students[person]);
        // A Moodle team's id is no participant's, so ids are known to be shared only once one has matched.
        let shared_column = pairing.shared_column.filter(|_| !claimed.is_empty());
        Self {
            title: roster.title,
            shared_column,
            unclaimed: unclaimed.first().map(|(_, student)| student.label()),
            unclaimed_without_id: unclaimed.iter().find(|(_, it)| it.id.is_none()).map(|(_, it)| it.label()),
            namesakes: unclaimed.iter().flat_map(|(index, _)| pairing.namesakes[*index].iter().copied()).collect(),
            possible_team: renamed
                .filter(|_| class.platform == Platform::Canvas)
                .map(|it| class.students[it].name.clone()),
        }
    }

    fn about(&self, index: usize, person: &Person) -> Option<String> {
        let title = self.title;
        if self.namesakes.contains(&index) {
            return Some(format!(
                "not graded: work was sent under this name, and no id in the {title} shows whose it is"
            ));
        }
        let has_shared_id = self.shared_column.is_some_and(|column| !person.ids[column].is_empty());
        if let Some(work) = if has_shared_id { &self.unclaimed_without_id } else { &self.unclaimed } {
            return Some(format!(
                "not graded: no work has this name, but that of {work} is nobody's and may be theirs; list its author in the {title}"
            ));
        }
        let team = self.possible_team.as_ref()?;
        Some(format!(
            "not graded: no work has this name, but {team} may be their team; add a Group column to the {title}"
        ))
    }
}
