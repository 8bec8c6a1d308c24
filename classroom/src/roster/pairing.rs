//! Says which of the download's students each person on a list is. A school's number for one student may be the
//! platform's for another, so an id counts only as far as the names bear it out.

use super::{Ids, Person, Roster};
use crate::{
    Class, Platform, bad_input,
    intake::Student,
    names::{run_together, shares_two_words, spellings},
};
use anyhow::Result;
use std::collections::{HashMap, HashSet};

/// With more, a name is no less ambiguous.
const MAX_NAMESAKES: usize = 50;

pub(super) struct Pairing {
    /// For each person.
    pub students: Vec<Option<usize>>,
    /// The list's column that holds the same ids as the download.
    pub shared_column: Option<usize>,
    /// The people whom the download calls something else.
    pub by_id_alone: HashSet<usize>,
    /// For each student, the people who have their name.
    pub namesakes: Vec<Vec<usize>>,
}

/// One of a person's ids is a student's.
#[derive(Clone, Copy)]
struct Hit {
    person: usize,
    column: usize,
    student: usize,
}

struct Matcher<'a> {
    roster: &'a Roster,
    class: &'a Class,
    pairing: Pairing,
    /// For each student, the person that they are.
    people: Vec<Option<usize>>,
    /// The people whose name is in the download.
    named: HashSet<usize>,
    /// The columns in which an id and its name agree with the download.
    borne_out: HashSet<usize>,
}

/// `Participant 7` is 7, and `jdoe@example.edu` is also jdoe.
pub(super) fn id_forms(id: &str) -> Vec<String> {
    let id = id.to_lowercase();
    let number =
        id.rsplit_once(' ').map(|(_, number)| number).filter(|it| it.bytes().all(|byte| byte.is_ascii_digit()));
    let short = id.split_once('@').map(|(user, _)| user).or(number).map(String::from);
    short.into_iter().chain([id]).filter(|form| !form.is_empty()).collect()
}

pub(super) fn pair(roster: &Roster, class: &Class) -> Result<Pairing> {
    let mut by_spelling = HashMap::<String, Vec<usize>>::new();
    for (index, person) in roster.people.iter().enumerate() {
        let distinct: HashSet<String> = spellings(&person.name).into_iter().collect();
        distinct.into_iter().for_each(|spelling| by_spelling.entry(spelling).or_default().push(index));
    }
    let having_name = |student: &Student| {
        by_spelling.get(&run_together(&student.name)).into_iter().flatten().copied().take(MAX_NAMESAKES).collect()
    };
    let namesakes: Vec<Vec<usize>> = class.students.iter().map(having_name).collect();
    let mut matcher = Matcher {
        roster,
        class,
        named: namesakes.iter().flatten().copied().collect(),
        people: vec![None; class.students.len()],
        borne_out: HashSet::new(),
        pairing: Pairing {
            students: vec![None; roster.people.len()],
            shared_column: None,
            by_id_alone: HashSet::new(),
            namesakes,
        },
    };
    matcher.by_id()?;
    matcher.by_name();
    Ok(matcher.pairing)
}

impl Matcher<'_> {
    fn hits(&self) -> Vec<Hit> {
        // A folder's name may be a username.
        let key = |student: &Student| student.id.as_ref().unwrap_or(&student.name).to_lowercase();
        let students: HashMap<String, usize> = self.class.students.iter().map(key).zip(0..).collect();
        let mut hits = Vec::new();
        for column in 0..self.roster.id_columns.len() {
            for (person, Person { ids, .. }) in self.roster.people.iter().enumerate() {
                let found = id_forms(&ids[column]).iter().find_map(|id| students.get(id).copied());
                hits.extend(found.map(|student| Hit { person, column, student }));
            }
        }
        hits
    }

    fn names_agree(&self, hit: Hit) -> bool {
        let own = &self.roster.people[hit.person].name;
        let sent_as = &self.class.students[hit.student].name;
        spellings(own).contains(&run_together(sent_as)) || !self.name_is_anothers(hit) && shares_two_words(own, sent_as)
    }

    fn name_is_anothers(&self, hit: Hit) -> bool {
        !self.pairing.namesakes[hit.student].is_empty() || self.named.contains(&hit.person)
    }

    fn is_the_platforms(&self, column: usize) -> bool {
        self.roster.id_columns[column] == Ids::Of(self.class.platform)
    }

    fn by_id(&mut self) -> Result<()> {
        let (agreeing, others): (Vec<Hit>, Vec<Hit>) = self.hits().into_iter().partition(|hit| self.names_agree(*hit));
        for hit in agreeing {
            self.borne_out.insert(hit.column);
            self.join(hit)?;
        }
        let is_anonymous = self.class.is_anonymous();
        let has_own_numbers = matches!(self.class.platform, Platform::Canvas | Platform::Moodle);
        // Where people are found by name under other ids, the column is of another kind.
        let is_foreign = !self.named.is_empty();
        for hit in others {
            let person = &self.roster.people[hit.person];
            let student = &self.class.students[hit.student];
            let is_borne_out = self.borne_out.contains(&hit.column);
            let is_shared = is_borne_out || self.is_the_platforms(hit.column);
            let is_only_an_id = student.name.is_empty() || student.id.as_ref().is_none_or(|id| *id == student.name);
            let has_no_name = is_anonymous || is_only_an_id || !person.has_name();
            if self.pairing.students[hit.person].is_some() {
                continue;
            }
            if has_no_name {
                let may_be_shared = is_shared || self.roster.id_columns[hit.column] == Ids::Unspecified;
                if may_be_shared || !has_own_numbers {
                    self.join(hit)?;
                }
            } else if !is_shared && is_foreign {
                continue;
            } else if self.name_is_anothers(hit) {
                return Err(self.conflict(hit));
            } else if is_borne_out || is_shared && self.class.platform == Platform::Canvas {
                // Canvas names a team's work after the team, under a member's id. Moodle gives it the team's id.
                self.pairing.by_id_alone.insert(hit.person);
                self.join(hit)?;
            } else {
                return Err(self.conflict(hit));
            }
        }
        let of_the_platform = (0..self.roster.id_columns.len()).find(|&column| self.is_the_platforms(column));
        self.pairing.shared_column = of_the_platform.or(self.pairing.shared_column);
        Ok(())
    }

    fn join(&mut self, hit: Hit) -> Result<()> {
        if self.pairing.students[hit.person].is_some() {
            return Ok(());
        }
        if let Some(other) = self.people[hit.student].replace(hit.person) {
            let Roster { people, title, .. } = self.roster;
            return Err(bad_input(format!(
                "both {} and {} in the {title} could be the download's {}; correct the {title}",
                people[other].name,
                people[hit.person].name,
                self.class.students[hit.student].label()
            )));
        }
        self.pairing.students[hit.person] = Some(hit.student);
        self.pairing.shared_column.get_or_insert(hit.column);
        Ok(())
    }

    fn conflict(&self, hit: Hit) -> anyhow::Error {
        let person = &self.roster.people[hit.person];
        let title = self.roster.title;
        let advice = match self.class.platform {
            Platform::Moodle if title == "worksheet" => {
                "Moodle numbers participants anew for each assignment, so download both from the same one; for teams, the worksheet needs its Group column"
            }
            _ => "correct the id, or delete that column to match by name; for teams, add a Group column",
        };
        bad_input(format!(
            "the {title} gives the id {} to {}, and the download gives it to {}, so whose work it is cannot be told; {advice}",
            person.ids[hit.column], person.name, self.class.students[hit.student].name
        ))
    }

    /// Only where one student and one person are left with a name.
    fn by_name(&mut self) {
        let Pairing { students, namesakes, shared_column, .. } = &mut self.pairing;
        // Where the two lists share their ids, another id is another person, whatever the name.
        let could_be = |person: usize, student: usize| {
            let has_shared_id = shared_column.is_some_and(|column| !self.roster.people[person].ids[column].is_empty());
            students[person].is_none() && (!has_shared_id || self.class.students[student].id.is_none())
        };
        let mut claims = HashMap::<usize, Vec<usize>>::new();
        let mut choices = vec![0; namesakes.len()];
        for student in (0..namesakes.len()).filter(|&student| self.people[student].is_none()) {
            for &person in namesakes[student].iter().filter(|&&person| could_be(person, student)) {
                claims.entry(person).or_default().push(student);
                choices[student] += 1;
            }
        }
        for (person, claimants) in claims {
            if let [student] = claimants[..]
                && choices[student] == 1
            {
                students[person] = Some(student);
            }
        }
    }
}
