//! The teacher's list of the class, which adds the students who sent nothing.

mod canvas;
mod enrolment;
mod headings;
mod merging;
mod pairing;
mod teams;

pub use canvas::CanvasAssignment;
pub use enrolment::{Columns, Entrant, List};
pub(super) use headings::{GROUP, full_name};

use super::{
    Class, Platform,
    sheet::{self, Row, cell, column},
};
use anyhow::Result;
use headings::{ID, check_widths, is_header, is_nobody, no_header, plain_header, without_fraction};
use std::{collections::HashSet, path::Path};

const CANVAS_COLUMNS: [&str; 3] = ["SIS User ID", "SIS Login ID", "Section"];

#[derive(Default)]
pub(super) struct Person {
    pub name: String,
    /// One for each of the list's columns of ids. Some may be empty.
    pub ids: Vec<String>,
    pub canvas_columns: [String; 3],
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

impl Roster {
    /// Without a header, the list starts at the first row that names someone in the class.
    pub fn read(path: &Path, class: &Class, assignment: &str, is_named: bool) -> Result<Self> {
        if let Some(rows) = sheet::read(path, is_header)? {
            check_widths(&rows, &path.to_string_lossy())?;
            let is_canvas = class.platform == Platform::Canvas;
            let found = is_canvas.then(|| CanvasAssignment::find(&rows, assignment, is_named)).flatten();
            return Ok(Self::under_header(&rows, found));
        }
        let headless = |row: &Row| {
            let row: Row = row.iter().map(|cell| without_fraction(cell).into()).collect();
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
        let header = &plain_header(&rows[0]);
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
        let group_column = column(header, GROUP);
        let grade_column = canvas_assignment.as_ref().and_then(CanvasAssignment::place);
        let person = |row: &Row| {
            let mut person = Person {
                name: name(row),
                ids: id_places.iter().map(|&at| without_fraction(cell(row, Some(at))).to_owned()).collect(),
                canvas_columns: canvas_columns.map(|at| cell(row, at).into()),
                group: cell(row, group_column).into(),
                held_grade: Some(cell(row, grade_column)).filter(|grade| !grade.is_empty()).map(String::from),
            };
            if person.name.is_empty() {
                person.name = person.first_id()?.clone();
            }
            (!is_nobody(&person.name)).then_some(person)
        };
        let mut seen = HashSet::new();
        let is_new =
            |person: &Person| person.first_id().is_none() || seen.insert((person.name.clone(), person.ids.clone()));
        let people = rows[1..].iter().filter(|row| **row != rows[0]).filter_map(person).filter(is_new).collect();
        Self { people, id_columns, title: "roster", canvas_assignment }
    }
}
