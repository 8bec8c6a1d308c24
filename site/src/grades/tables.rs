//! Grades as tables: ours, and those that Canvas and Moodle import.

use super::{
    model::{State, Transcript},
    reckoning::Book,
};
use crate::{
    assignments,
    database::Database,
    members::model::{Ids, Person},
    policy::{Action, Member},
    refusal::{Reason, Refusal, Reply},
};
use assize_spreadsheet::Cell;
use serde::Deserialize;
use std::collections::{BTreeSet, HashMap};
use utoipa::ToSchema;

pub type Table = Vec<Vec<Cell>>;

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = ImportingPlatform)]
pub enum Platform {
    Canvas,
    Moodle,
}

/// Each id that the roster gave anyone has a column. A total is empty while one of its grades is not settled.
pub fn whole(book: &Book, transcripts: &[Transcript]) -> Table {
    let headings: BTreeSet<&String> =
        transcripts.iter().flat_map(|transcript| transcript.student.ids.0.keys()).collect();
    let titles = book.assignments.iter().map(|it| format!("{} (of {})", it.rules.title, it.out_of()));
    let mut header: Vec<Cell> = ["student", "login"].map(Cell::line).into();
    header.extend(headings.iter().map(Cell::line).chain(titles.map(Cell::line)).chain([Cell::line("total")]));
    let row = |Transcript { student, grades, total, .. }: &Transcript| {
        let is_settled = grades.iter().all(|grade| matches!(grade.state, State::Graded | State::Open));
        let mut row = vec![Cell::line(&student.name), Cell::line(&student.login)];
        row.extend(headings.iter().map(|heading| Cell::line(student.ids.under(&[heading]))));
        row.extend(grades.iter().map(|grade| Cell::Number(grade.points)));
        row.push(Cell::Number(is_settled.then_some(*total)));
        row
    };
    [header].into_iter().chain(transcripts.iter().map(row)).collect()
}

/// Canvas matches a row by `ID` first, so that must be its own number and never the school's.
fn canvas_columns(student: &Person) -> Vec<&str> {
    let ids = &student.ids;
    let is_from_canvas = !ids.under(&["SIS Login ID", "SIS User ID"]).is_empty() || ids.0.contains_key("Section");
    let number = ids.under(if is_from_canvas { &["Canvas user ID", "ID"] } else { &["Canvas user ID"] });
    let login = Some(ids.under(&["SIS Login ID", "Login ID"])).filter(|it| !it.is_empty()).unwrap_or(&student.login);
    vec![&student.name, number, ids.under(Ids::OF_THE_SCHOOL), login, ids.under(&["Section"])]
}

fn moodle_columns(student: &Person) -> Vec<&str> {
    let ids = &student.ids;
    let is_address = student.login.contains('@');
    let address = Some(ids.under(Ids::EMAIL)).filter(|it| !it.is_empty()).or(is_address.then_some(&student.login));
    vec![&student.name, ids.under(Ids::OF_THE_SCHOOL), address.unwrap_or_default(), &student.login]
}

/// A platform would give one person the grade of whichever row comes last.
fn require_distinct(transcripts: &[Transcript]) -> Reply<()> {
    let mut holders = HashMap::new();
    for Transcript { student, .. } in transcripts {
        let id = student.ids.under(Ids::OF_THE_SCHOOL);
        if let Some(other) = holders.insert(id, &student.login).filter(|_| !id.is_empty()) {
            let why = format!("{other} and {} both have the id {id}. Remove one under People.", student.login);
            return Err(Refusal::new(Reason::Conflict, why));
        }
    }
    Ok(())
}

/// Both platforms erase the grade that they hold where a cell is empty. So the table is of one assignment, and a
/// student who has no grade in it has no row.
pub async fn for_platform(database: &Database, member: &Member, name: &str, platform: Platform) -> Reply<Table> {
    let assignment = assignments::get(database, member, Action::SeeEveryonesWork, name).await?;
    let (_, transcripts) = super::of_everyone(database, member).await?;
    require_distinct(&transcripts)?;
    let row = |columns: Vec<&str>, last: Cell| columns.into_iter().map(Cell::line).chain([last]).collect();
    let title = Cell::line(&assignment.rules.title);
    let (mut table, columns_of): (Table, fn(&Person) -> Vec<&str>) = match platform {
        Platform::Canvas => {
            let header = row(vec!["Student", "ID", "SIS User ID", "SIS Login ID", "Section"], title);
            let points = row(vec!["Points Possible", "", "", "", ""], Cell::Number(Some(assignment.out_of())));
            (vec![header, points], canvas_columns)
        }
        Platform::Moodle => {
            (vec![row(vec!["Full name", "ID number", "Email address", "Username"], title)], moodle_columns)
        }
    };
    for transcript @ Transcript { student, .. } in &transcripts {
        let points = transcript.grade_in(name).and_then(|grade| grade.points);
        table.extend(points.map(|points| row(columns_of(student), Cell::Number(Some(points)))));
    }
    Ok(table)
}
