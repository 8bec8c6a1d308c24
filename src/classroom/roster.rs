//! The teacher's list of the class, which adds the students who sent nothing.

use super::{
    Class, Platform, bad_input,
    intake::Student,
    names::{resembles, spellings},
    sheet::{self, Row, cell, column},
};
use anyhow::Result;
use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

const NAME: &[&str] = &[
    "Student",
    "Name",
    "Full name",
    "Student name",
    "Vollständiger Name",
    "Nombre completo",
    "Nom complet",
    "Nome",
    "Nombre",
    "Naam",
    "Namn",
];
const FIRST_NAME: &[&str] = &["First name", "Given name", "First", "Vorname", "Prénom", "Voornaam", "Förnamn"];
const LAST_NAME: &[&str] =
    &["Last name", "Surname", "Family name", "Last", "Nachname", "Nom", "Apellidos", "Achternaam", "Efternamn"];
const ID: &[&str] = &[
    "ID",
    "Username",
    "GitHub username",
    "Student ID",
    "User ID",
    "ID number",
    "Student number",
    "Login",
    "SIS User ID",
    "SIS Login ID",
    "Identifier",
    "Matrikelnummer",
    "Email",
    "Email address",
];
const LOGIN: [&str; 6] = ["Username", "Login", "SIS Login ID", "GitHub username", "Email", "Email address"];
const CANVAS_COLUMNS: [&str; 3] = ["SIS User ID", "SIS Login ID", "Section"];

#[derive(Default)]
pub(super) struct Person {
    pub name: String,
    /// The first is the one to show.
    pub ids: Vec<String>,
    pub canvas_columns: [String; 3],
    pub login: Option<String>,
}

impl Person {
    /// In a list of ids alone, an id stands in for the name.
    fn has_name(&self) -> bool {
        !self.ids.contains(&self.name)
    }
}

/// Which of the class's students a person on the list is.
pub struct Match {
    pub index: usize,
    /// The student may as well be a namesake.
    pub is_ambiguous: bool,
}

pub struct Roster(pub(super) Vec<Person>);

/// `Participant 7` is 7, and `jdoe@example.edu` is also jdoe.
fn id_forms(id: &str) -> Vec<String> {
    let id = id.to_lowercase();
    let number =
        id.rsplit_once(' ').map(|(_, number)| number).filter(|it| it.bytes().all(|byte| byte.is_ascii_digit()));
    let short = id.split_once('@').map(|(user, _)| user).or(number).map(String::from);
    short.into_iter().chain([id]).collect()
}

/// What a list's ids are compared with. A folder's name may be a username.
fn id_or_name(student: &Student) -> String {
    student.id.as_ref().unwrap_or(&student.name).to_lowercase()
}

fn count_namesakes<'n>(names: impl Iterator<Item = &'n String>) -> HashMap<Vec<String>, usize> {
    let mut counts = HashMap::new();
    names.for_each(|name| *counts.entry(spellings(name)).or_default() += 1);
    counts
}

pub(super) fn full_name(header: &Row) -> impl Fn(&Row) -> String + use<> {
    let (first, last) = (column(header, FIRST_NAME), column(header, LAST_NAME));
    // Beside a first name, "Name" or "Nombre" is the other half.
    let whole = column(header, NAME);
    let parts = match (first, last) {
        (Some(_), _) => [first, last.or(whole)],
        (None, _) => [whole, last],
    };
    move |row| parts.map(|part| cell(row, part)).join(" ").trim().to_owned()
}

fn is_header(rows: &[Row]) -> bool {
    [NAME, FIRST_NAME, LAST_NAME, ID].iter().any(|words| column(&rows[0], words).is_some())
}

fn no_header(file: &str) -> anyhow::Error {
    bad_input(format!("{file} has no header that names the students; add a first row with `Name`, `ID` or both"))
}

impl Roster {
    pub fn with_header(content: &[u8]) -> Result<Self> {
        Ok(Self::under_header(&sheet::parse(content, "The roster", is_header)?.ok_or_else(|| no_header("The roster"))?))
    }

    /// Each person's login and name. A login that people know is preferred to a number, and the name is the last resort.
    pub fn logins(self) -> Vec<(String, String)> {
        let login = |person: &Person| match person.login.as_ref().or(person.ids.first()) {
            Some(id) => id.to_lowercase(),
            None => person.name.split_whitespace().map(sheet::heading).collect::<Vec<_>>().join("."),
        };
        self.0.into_iter().map(|person| (login(&person), person.name)).collect()
    }

    /// Without a header, the list starts at the first row that names someone in the class.
    pub fn read(path: &Path, class: &Class) -> Result<Self> {
        if let Some(rows) = sheet::read(path, is_header)? {
            return Ok(Self::under_header(&rows));
        }
        let headless = |row: &Row| {
            let (ids, names): (Vec<String>, Vec<String>) = row
                .iter()
                .filter(|cell| !cell.is_empty())
                .cloned()
                .partition(|cell| cell.contains('@') || cell.parse::<u64>().is_ok());
            Person { name: if names.is_empty() { ids.concat() } else { names.join(" ") }, ids, ..Person::default() }
        };
        let refuse = || no_header(&path.to_string_lossy());
        let rows = sheet::read(path, |_| true)?.ok_or_else(refuse)?;
        let roster = Self(rows.iter().map(headless).collect());
        // An unknown first row may be a title or a header just as well as a student.
        roster.pair(class)[0].map(|_| roster).ok_or_else(refuse)
    }

    fn under_header(rows: &[Row]) -> Self {
        let (header, name) = (&rows[0], full_name(&rows[0]));
        let id_columns: Vec<_> = ID.iter().map(|word| column(header, &[word])).collect();
        let login_columns = LOGIN.map(|word| column(header, &[word]));
        let canvas_columns = CANVAS_COLUMNS.map(|word| column(header, &[word]));
        let person = |row: &Row| {
            let ids: Vec<String> =
                id_columns.iter().map(|&at| cell(row, at).to_owned()).filter(|id| !id.is_empty()).collect();
            let name = Some(name(row)).filter(|name| !name.is_empty()).or(ids.first().cloned())?;
            let login = login_columns.iter().map(|at| cell(row, *at)).find(|it| !it.is_empty()).map(String::from);
            // Canvas's gradebook has two rows that are nobody, and a list may end with a count.
            let is_person = !["pointspossible", "studenttest", "total"]
                .contains(&sheet::heading(&name).trim_end_matches(char::is_numeric));
            is_person.then(|| Person {
                name,
                ids,
                login,
                canvas_columns: canvas_columns.map(|at| cell(row, at).into()),
            })
        };
        let mut seen = HashSet::new();
        let people = rows[1..].iter().filter(|row| *row != header).filter_map(person);
        Self(
            people
                .filter(|person| person.ids.is_empty() || seen.insert((person.name.clone(), person.ids.clone())))
                .collect(),
        )
    }

    /// The student that each person is: by id, and else by a name that only one student left over has.
    pub(super) fn pair(&self, class: &Class) -> Vec<Option<usize>> {
        let by_id: HashMap<String, usize> = class.students.iter().map(id_or_name).zip(0..).collect();
        let names: HashSet<String> =
            class.students.iter().filter_map(|it| spellings(&it.name).into_iter().next()).collect();
        // A university's number for one student may be the platform's for another.
        let is_someone_else = |person: &Person, student: &Student| {
            let spelt = spellings(&person.name);
            spelt.iter().any(|name| names.contains(name))
                && !spellings(&student.name).iter().any(|it| spelt.contains(it))
        };
        let with_id = |person: &Person| {
            let mut found = person.ids.iter().flat_map(|id| id_forms(id)).filter_map(|id| by_id.get(&id).copied());
            found.find(|&index| !is_someone_else(person, &class.students[index]))
        };
        let mut taken = vec![false; class.students.len()];
        let mut claim = |index: usize| (!std::mem::replace(&mut taken[index], true)).then_some(index);
        let mut pairs: Vec<Option<usize>> = self.0.iter().map(|person| claim(with_id(person)?)).collect();
        let ids_agree = pairs.iter().flatten().any(|&index| class.students[index].id.is_some());
        let mut by_name = HashMap::<String, Vec<usize>>::new();
        for (index, student) in class.students.iter().enumerate().rev().filter(|(index, _)| !taken[*index]) {
            spellings(&student.name).into_iter().take(1).for_each(|name| by_name.entry(name).or_default().push(index));
        }
        for (person, pair) in self.0.iter().zip(&mut pairs).filter(|(_, pair)| pair.is_none()) {
            // Where the two lists share their ids, another id is another person, whatever the name.
            let could_be = |index: &usize| !ids_agree || person.ids.is_empty() || class.students[*index].id.is_none();
            *pair =
                spellings(&person.name).iter().find_map(|name| by_name.get_mut(name)?.pop_if(|index| could_be(index)));
        }
        pairs
    }

    /// Gives students their names from the list, and adds those who sent nothing. Returns who is who.
    pub fn merge_into(&self, class: &mut Class, exercises: usize, list: &str) -> Vec<Match> {
        let (pairs, handed_in) = (self.pair(class), class.students.len());
        let namesakes = count_namesakes(self.0.iter().map(|person| &person.name));
        let handed_in_as = count_namesakes(class.students.iter().map(|student| &student.name));
        let is_by_id = |person: &Person, student: &Student| {
            let key = id_or_name(student);
            person.ids.iter().any(|id| id_forms(id).contains(&key))
        };
        // In canvas.csv, a number of another kind could give one student's zero to another.
        let has_foreign_ids = class.platform == Platform::Canvas
            && pairs.iter().any(Option::is_some)
            && !self
                .0
                .iter()
                .zip(&pairs)
                .any(|(person, pair)| pair.is_some_and(|at| is_by_id(person, &class.students[at])));
        let mut listed = vec![false; handed_in];
        let mut matches = Vec::new();
        for (person, pair) in self.0.iter().zip(pairs) {
            let shown_id =
                person.ids.first().map(|id| if id.contains(' ') { id_forms(id).swap_remove(0) } else { id.clone() });
            let index = pair.unwrap_or_else(|| {
                let programs = (0..exercises).map(|_| None).collect();
                class.students.push(Student { programs, ..Student::default() });
                class.students.len() - 1
            });
            let student = &mut class.students[index];
            let is_shared = namesakes[&spellings(&person.name)] > 1
                || handed_in_as.get(&spellings(&student.name)).is_some_and(|count| *count > 1);
            let is_ambiguous = pair.is_some() && is_shared && !is_by_id(person, student);
            if is_ambiguous {
                student
                    .notes
                    .push(format!("several students have this name, and no id tells which in the {list} this is"));
            } else {
                student.canvas_columns.clone_from(&person.canvas_columns);
                student.id = student.id.take().or(shown_id.filter(|_| !has_foreign_ids));
            }
            if pair.is_some()
                && class.platform == Platform::Canvas
                && !resembles(&person.name, &student.name)
                && person.has_name()
            {
                student.notes.push(format!("matched by id alone: the download calls this student {}", student.name));
            }
            if pair.is_none() || person.has_name() {
                student.name.clone_from(&person.name);
            }
            pair.inspect(|&index| listed[index] = true);
            matches.push(Match { index, is_ambiguous });
        }
        for (student, _) in class.students.iter_mut().zip(listed).filter(|(_, listed)| !listed) {
            student.notes.push(format!("not in the {list}"));
        }
        matches
    }
}
