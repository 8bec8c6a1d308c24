//! What the headings and the cells of a list of people mean, as schools and platforms write them.

use crate::{
    bad_input,
    sheet::{self, Row, cell, column},
};
use anyhow::Result;
use assize_judge::text;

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
const FIRST_NAME: &[&str] = &[
    "First name",
    "Given name",
    "First",
    "Vorname",
    "Prénom",
    "Voornaam",
    "Förnamn",
    "Forename",
    "Other names",
    "Preferred name",
    "Fornavn",
    "Etunimi",
    "Imię",
];
const LAST_NAME: &[&str] = &[
    "Last name",
    "Surname",
    "Family name",
    "Last",
    "Nachname",
    "Nom",
    "Apellidos",
    "Achternaam",
    "Efternamn",
    "Cognome",
    "Sobrenome",
    "Apellido",
    "Primer apellido",
    "Apelido",
    "Familienname",
    "Nom de famille",
    "Etternavn",
    "Efternavn",
    "Sukunimi",
    "Nazwisko",
];
pub(super) const ID: &[&str] = &[
    "ID",
    "Canvas user ID",
    "Username",
    "GitHub username",
    "Student ID",
    "User ID",
    "ID number",
    "Student number",
    "Student no",
    "Login",
    "Login ID",
    "SIS User ID",
    "SIS Login ID",
    "Identifier",
    "Matrikelnummer",
    "Email",
    "Email address",
    "E-Mail-Adresse",
];
pub(super) const LOGIN: &[&str] =
    &["Username", "Login", "Login ID", "SIS Login ID", "GitHub username", "Email", "Email address", "E-Mail-Adresse"];
pub const GROUP: &[&str] =
    &["Team", "Team name", "Group", "Group name", "Gruppe", "Groupe", "Grupo", "Groep", "Gruppo", "Grupp"];
const ALL: [&[&str]; 4] = [NAME, FIRST_NAME, LAST_NAME, ID];
/// They say whose a column is, and not what it holds.
const OWNERS: [&str; 7] = ["students", "student", "pupil", "learner", "participant", "candidate", "user"];
const QUOTED_BYTES: usize = 80;

/// With a known heading in place of each that only adds to one, as `Student Email` and `First name(s)` do.
pub(super) fn plain_header(header: &Row) -> Row {
    let known: Vec<String> = ALL.concat().into_iter().map(sheet::heading).collect();
    let plain = |cell: &String| {
        let whole = sheet::heading(cell);
        let bare = OWNERS.iter().find_map(|owner| whole.strip_prefix(owner)).unwrap_or(&whole);
        let readings =
            [&whole, whole.strip_suffix('s').unwrap_or(&whole), bare, bare.strip_suffix('s').unwrap_or(bare)];
        readings.into_iter().find(|reading| known.iter().any(|it| it == reading)).unwrap_or(cell).to_owned()
    };
    header.iter().map(plain).collect()
}

/// The columns that together make a name, the first name first.
pub(super) fn name_columns(header: &Row) -> [Option<usize>; 2] {
    let header = plain_header(header);
    let first = column(&header, FIRST_NAME);
    let last = column(&header, LAST_NAME);
    // Beside a first name, "Name" or "Nombre" is the other half.
    let whole = column(&header, NAME);
    match first {
        Some(_) => [first, last.or(whole)],
        None => [whole, last],
    }
}

pub(super) fn name_in(row: &Row, columns: [Option<usize>; 2]) -> String {
    columns.iter().flat_map(|part| cell(row, *part).split_whitespace()).collect::<Vec<_>>().join(" ")
}

pub fn full_name(header: &Row) -> impl Fn(&Row) -> String + use<> {
    let columns = name_columns(header);
    move |row| name_in(row, columns)
}

/// A table with an empty cell among its numbers is often saved with `101.0` for 101.
pub(super) fn without_fraction(id: &str) -> &str {
    let is_whole = |(whole, zeros): &(&str, &str)| whole.parse::<u64>().is_ok() && ["0", "00"].contains(zeros);
    id.split_once(['.', ',']).filter(is_whole).map_or(id, |(whole, _)| whole)
}

/// Canvas's gradebook has rows that are nobody, and a list may end with a count.
pub(super) fn is_nobody(name: &str) -> bool {
    let name = sheet::heading(name);
    ["pointspossible", "studenttest", "teststudent", "total"].contains(&name.trim_end_matches(char::is_numeric))
}

pub(super) fn is_header(rows: &[Row]) -> bool {
    // A title such as "Students" is no header.
    let is_title =
        rows[0].iter().filter(|cell| !cell.is_empty()).count() == 1 && sheet::heading(&rows[0].concat()).ends_with('s');
    let header = if is_title { &rows[0] } else { &plain_header(&rows[0]) };
    ALL.iter().any(|words| column(header, words).is_some())
}

pub(super) fn no_header(file: &str) -> anyhow::Error {
    bad_input(format!("{file} has no header that names the students; add a first row with `Name`, `ID` or both"))
}

/// A name with a comma and no quotes would move the ids after it to other columns.
pub(super) fn check_widths(rows: &[Row], file: &str) -> Result<()> {
    let header = plain_header(&rows[0]);
    let first_name = name_columns(&header).into_iter().flatten().min();
    let has_ids_after_names = first_name.is_some_and(|name| column(&header[name..].to_vec(), ID).is_some());
    let is_too_wide = |row: &&Row| row.iter().skip(header.len()).any(|cell| !cell.is_empty());
    let Some(row) = rows.iter().find(is_too_wide).filter(|_| has_ids_after_names) else { return Ok(()) };
    let row = text::head(row.join(", ").as_bytes(), QUOTED_BYTES);
    let advice = "put a name that has a comma in quotes, and give each column a heading";
    Err(bad_input(format!("{file} has more cells than headings in `{row}`; {advice}")))
}
