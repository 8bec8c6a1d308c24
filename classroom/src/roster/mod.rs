//! The teacher's list of the class, which adds the students who sent nothing.

mod canvas;
mod merging;
mod pairing;
mod teams;

pub use canvas::CanvasAssignment;

use super::{
    Class, Platform, bad_input,
    sheet::{self, Row, cell, column},
};
use anyhow::Result;
use std::{collections::HashSet, path::Path};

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
    "Canvas user ID",
    "Username",
    "GitHub username",
    "Student ID",
    "User ID",
    "ID number",
    "Student number",
    "Login",
    "Login ID",
    "SIS User ID",
    "SIS Login ID",
    "Identifier",
    "Matrikelnummer",
    "Email",
    "Email address",
];
const LOGIN: &[&str] = &["Username", "Login", "Login ID", "SIS Login ID", "GitHub username", "Email", "Email address"];
pub(super) const GROUP: &[&str] =
    &["Team", "Team name", "Group", "Group name", "Gruppe", "Groupe", "Grupo", "Groep", "Gruppo", "Grupp"];
const CANVAS_COLUMNS: [&str; 3] = ["SIS User ID", "SIS Login ID", "Section"];

#[derive(Default)]
pub(super) struct Person {
    pub name: String,
    /// One for each of the list's columns of ids. Some may be empty.
    pub ids: Vec<String>,
    pub canvas_columns: [String; 3],
    pub login: Option<String>,
    pub group: String,
    /// Their grade in this assignment, where the list is the platform's and has one.
    pub held_grade: Option<String>,
}

impl Person {
    /// In a list of ids alone, an id stands in for the name.
    fn has_name(&self) -> bool {
        !self.ids.contains(&self.name)
    }

    fn first_id(&self) -> Option<&String> {
        self.ids.iter().find(|id| !id.is_empty())
    }
}

/// What a column's heading says of its ids.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ids {
    /// They are this platform's own numbers.
    Of(Platform),
    /// It says only "ID".
    Unspecified,
    /// Student numbers, logins or addresses.
    OfTheSchool,
}

#[derive(Default)]
pub struct Roster {
    pub(super) people: Vec<Person>,
    pub(super) id_columns: Vec<Ids>,
    /// What messages call it.
    pub(super) title: &'static str,
    /// Where it is an export of Canvas's gradebook, for a Canvas download.
    pub canvas_assignment: Option<CanvasAssignment>,
}

pub(super) fn full_name(header: &Row) -> impl Fn(&Row) -> String + use<> {
    let first = column(header, FIRST_NAME);
    let last = column(header, LAST_NAME);
    // Beside a first name, "Name" or "Nombre" is the other half.
    let whole = column(header, NAME);
    let parts = match (first, last) {
        (Some(_), _) => [first, last.or(whole)],
        (None, _) => [whole, last],
    };
    move |row| parts.map(|part| cell(row, part)).join(" ").trim().to_owned()
}

/// A table with an empty cell among its numbers is often saved with `101.0` for 101.
fn without_fraction(id: &str) -> &str {
    id.strip_suffix(".0").filter(|whole| whole.parse::<u64>().is_ok()).unwrap_or(id)
}

fn is_header(rows: &[Row]) -> bool {
    [NAME, FIRST_NAME, LAST_NAME, ID].iter().any(|words| column(&rows[0], words).is_some())
}

fn no_header(file: &str) -> anyhow::Error {
    bad_input(format!("{file} has no header that names the students; add a first row with `Name`, `ID` or both"))
}

impl Roster {
    pub fn with_header(content: &[u8]) -> Result<Self> {
        let rows = sheet::parse(content, "The roster", is_header)?.ok_or_else(|| no_header("The roster"))?;
        Ok(Self::under_header(&rows, None))
    }

    /// Each person's login and name. A login that people know is preferred to a number, and the name is the last resort.
    pub fn logins(self) -> Vec<(String, String)> {
        let login = |person: &Person| match person.login.as_ref().or(person.first_id()) {
            Some(id) => id.to_lowercase(),
            None => person.name.split_whitespace().map(sheet::heading).collect::<Vec<_>>().join("."),
        };
        self.people.into_iter().map(|person| (login(&person), person.name)).collect()
    }

    /// Without a header, the list starts at the first row that names someone in the class.
    pub fn read(path: &Path, class: &Class, assignment: &str, is_named: bool) -> Result<Self> {
        if let Some(rows) = sheet::read(path, is_header)? {
            let is_canvas = class.platform == Platform::Canvas;
            let found = is_canvas.then(|| CanvasAssignment::find(&rows, assignment, is_named)).flatten();
            return Ok(Self::under_header(&rows, found));
        }
        let headless = |row: &Row| {
            let number = row.iter().find(|cell| cell.parse::<u64>().is_ok());
            let address = row.iter().find(|cell| cell.contains('@'));
            let is_name = |cell: &&String| !cell.is_empty() && !cell.contains('@') && cell.parse::<u64>().is_err();
            let names: Vec<&str> = row.iter().filter(is_name).map(String::as_str).collect();
            let name = if names.is_empty() { number.or(address).cloned().unwrap_or_default() } else { names.join(" ") };
            Person {
                name,
                ids: [number, address].map(|id| id.cloned().unwrap_or_default()).into(),
                ..Person::default()
            }
        };
        let refuse = || no_header(&path.to_string_lossy());
        let rows = sheet::read(path, |_| true)?.ok_or_else(refuse)?;
        let roster = Self {
            people: rows.iter().map(headless).collect(),
            id_columns: vec![Ids::Unspecified, Ids::OfTheSchool],
            title: "roster",
            canvas_assignment: None,
        };
        // An unknown first row may be a title or a header just as well as a student.
        pairing::pair(&roster, class)?.students[0].map(|_| roster).ok_or_else(refuse)
    }

    fn under_header(rows: &[Row], canvas_assignment: Option<CanvasAssignment>) -> Self {
        let header = &rows[0];
        let name = full_name(header);
        let canvas_columns = CANVAS_COLUMNS.map(|word| column(header, &[word]));
        let is_from_canvas = canvas_columns[..2].iter().any(Option::is_some) || canvas_assignment.is_some();
        let kind = |heading: &str| match heading {
            "Canvas user ID" => Ids::Of(Platform::Canvas),
            "ID" if is_from_canvas => Ids::Of(Platform::Canvas),
            "Identifier" => Ids::Of(Platform::Moodle),
            "ID" | "User ID" => Ids::Unspecified,
            _ => Ids::OfTheSchool,
        };
        let (id_places, id_columns): (Vec<usize>, Vec<Ids>) =
            ID.iter().filter_map(|word| Some((column(header, &[word])?, kind(word)))).unzip();
        let login_columns: Vec<_> = LOGIN.iter().map(|word| column(header, &[word])).collect();
        let group_column = column(header, GROUP);
        let grade_column = canvas_assignment.as_ref().and_then(CanvasAssignment::place);
        let person = |row: &Row| {
            let mut person = Person {
                name: name(row),
                ids: id_places.iter().map(|&at| without_fraction(cell(row, Some(at))).to_owned()).collect(),
                login: login_columns.iter().map(|at| cell(row, *at)).find(|it| !it.is_empty()).map(String::from),
                canvas_columns: canvas_columns.map(|at| cell(row, at).into()),
                group: cell(row, group_column).into(),
                held_grade: Some(cell(row, grade_column)).filter(|grade| !grade.is_empty()).map(String::from),
            };
            if person.name.is_empty() {
                person.name = person.first_id()?.clone();
            }
            // Canvas's gradebook has rows that are nobody, and a list may end with a count.
            let is_nobody = ["pointspossible", "studenttest", "teststudent", "total"]
                .contains(&sheet::heading(&person.name).trim_end_matches(char::is_numeric));
            (!is_nobody).then_some(person)
        };
        let mut seen = HashSet::new();
        let is_new =
            |person: &Person| person.first_id().is_none() || seen.insert((person.name.clone(), person.ids.clone()));
        let people = rows[1..].iter().filter(|row| *row != header).filter_map(person).filter(is_new).collect();
        Self { people, id_columns, title: "roster", canvas_assignment }
    }
}
