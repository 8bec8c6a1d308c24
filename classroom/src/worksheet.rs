//! Moodle's grading worksheet. Its headers are translated, so a column is found by its place where no word is known.

use super::{
    Class, Grade, Gradebook, Mark, Platform, Roster, bad_input,
    handback::Ledger,
    intake::Student,
    names::run_together,
    roster::{GROUP, Ids, Person, full_name},
    sheet::{self, Row, cell, column},
};
use anyhow::Result;
use askama::filters::{Html, escape};
use assize_judge::text;
use assize_spreadsheet as spreadsheet;
use regex::Regex;
use std::{
    collections::{HashMap, HashSet},
    path::Path,
    sync::LazyLock,
};

const GRADE: &[&str] = &["Grade", "Bewertung", "Note", "Calificación", "Nota", "Cijfer", "Valutazione", "Betyg"];
const FEEDBACK: &[&str] =
    &["Feedback comments", "Feedback als Kommentar", "Feedback par commentaires", "Comentarios de retroalimentación"];

/// How a status says that the work came late.
const LATE: &[&str] =
    &["late", "zu spät", "en retard", "tarde", "retraso", "después", "te laat", "in ritardo", "atrasado"];
/// How the units of lateness start, in those languages.
const DAYS: &[&str] = &["day", "tag", "jour", "día", "dag", "giorn", "dia"];
const SHORTER_THAN_A_DAY: &[&str] = &["hour", "stunde", "heure", "hora", "uur", "uren", "or", "min", "se"];
/// How it starts where there is work.
const SUBMITTED: &[&str] =
    &["submitted", "zur bewertung abgegeben", "remis pour", "enviado para", "ingestuurd", "consegnato"];
const EXTENDED: &[&str] = &["extension", "verlängerung", "verlängert", "prolongation", "prórroga", "proroga"];
const STATUS: &[&str] = &["Status", "Statut", "Estado", "Stato"];

pub struct Worksheet {
    /// The header first.
    rows: Vec<Row>,
    identifier: usize,
    grade: usize,
    pub maximum: Option<f64>,
    decimal_comma: bool,
}

/// The number in `Participant 123`, in any language.
fn participant(cell: &str) -> Option<&str> {
    let word = cell.trim_end_matches(|c: char| c.is_ascii_digit());
    (word.len() < cell.len() && word.contains(char::is_alphabetic) && !word.contains(char::is_numeric))
        .then(|| &cell[word.len()..])
}

fn number(cell: &str) -> Option<f64> {
    sheet::number(cell).filter(|number| *number > 0.0)
}

/// Moodle puts the identifier first. A teacher may have moved it, and then its English name finds it.
fn identifier_column(header: &Row) -> usize {
    column(header, &["Identifier"]).unwrap_or_else(|| header.iter().position(|cell| !cell.is_empty()).unwrap_or(0))
}

/// Moodle writes the two largest units, as in `2 days 3 hours late`, by which the third day has begun.
fn days_late_in(status: &str) -> Option<u32> {
    static AMOUNT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"([0-9]+) (\p{L}+)").expect("a valid pattern"));
    let status = status.to_lowercase();
    // An extension's date has numbers too, and stands in a part of its own.
    let part = status.split(" - ").find(|part| LATE.iter().any(|words| part.contains(words)))?;
    let (_, [count, unit]) = AMOUNT.captures(part)?.extract();
    let is_among = |units: &[&str]| units.iter().any(|start| unit.starts_with(start));
    match is_among(DAYS) {
        true => count.parse::<u32>().ok()?.checked_add(1),
        false => is_among(SHORTER_THAN_A_DAY).then_some(1),
    }
}

fn apply_status(student: &mut Student, status: &str) {
    let days_late = days_late_in(status);
    let status = format!(" {} ", status.to_lowercase().replace(|c: char| !c.is_alphabetic(), " "));
    let says = |phrases: &[&str]| phrases.iter().any(|words| status.contains(&format!(" {words} ")));
    if says(LATE) {
        student.late = true;
        for program in student.programs.iter_mut().flatten().chain(&mut student.unplaced) {
            program.late = true;
            program.days_late = days_late;
        }
    }
    let doubt = if SUBMITTED.iter().any(|words| status.trim_start().starts_with(words)) {
        Some("not graded: the worksheet says that work was submitted, and the download has none; download it again")
    } else {
        says(EXTENDED).then_some("not graded: there is no work yet, and an extension was granted")
    };
    if let Some(doubt) = doubt.filter(|_| student.handed_in_as.is_none() && !student.has_unread_work) {
        student.notes.push(doubt.into());
        student.has_unread_work = true;
    }
}

impl Worksheet {
    pub fn read(path: &Path) -> Result<Self> {
        let refuse = |why: &str| {
            bad_input(format!("{} {why}; give the file from Moodle's \"Download grading worksheet\"", path.display()))
        };
        let is_header = |rows: &[Row]| {
            let at = Some(identifier_column(&rows[0]));
            rows[0].iter().filter(|cell| !cell.is_empty()).count() >= 3
                && rows.get(1).is_some_and(|row| participant(cell(row, at)).is_some())
        };
        let rows = sheet::read(path, is_header)?
            .ok_or_else(|| refuse("has no column of identifiers such as `Participant 12`"))?;
        let header = &rows[0];
        let identifier = identifier_column(&rows[0]);
        let people: Vec<&Row> =
            rows[1..].iter().filter(|row| participant(cell(row, Some(identifier))).is_some()).collect();
        // The maximum follows the grade, and is one number all the way down. A grade may be too, but comes first.
        let is_constant = |at: usize| {
            let first = cell(people[0], Some(at));
            number(first).is_some() && people.iter().all(|row| cell(row, Some(at)) == first)
        };
        let grade = column(header, GRADE).or_else(|| (1..header.len()).rfind(|&at| is_constant(at)).map(|at| at - 1));
        // In place of the maximum, a scale lists its steps, one on each line.
        let lists_steps = |at: usize| people.iter().all(|row| cell(row, Some(at)).contains('\n'));
        let has_steps = grade.map_or_else(|| (0..header.len()).any(lists_steps), |grade| lists_steps(grade + 1));
        if has_steps || column(header, &["Scale"]).is_some() {
            return Err(bad_input(format!(
                "{} is graded on a scale; set the assignment's grade type to points",
                path.display()
            )));
        }
        let grade = grade.ok_or_else(|| refuse("has no `Grade` column"))?;
        let at = column(header, &["Maximum grade"]).or(Some(grade + 1).filter(|&at| is_constant(at)));
        let maximum = people.iter().map(|row| cell(row, at)).find(|cell| !cell.is_empty()).unwrap_or_default();
        if !maximum.is_empty() && number(maximum).is_none() {
            return Err(refuse(&format!("has `{maximum}` as its maximum grade, which is not a number above 0")));
        }
        let decimal_comma = maximum.contains(',');
        let maximum = number(maximum);
        Ok(Self { rows, identifier, grade, maximum, decimal_comma })
    }

    fn participant<'r>(&self, row: &'r Row) -> Option<&'r str> {
        participant(cell(row, Some(self.identifier)))
    }

    /// Moodle has it only for teams, after the status. Where its word is unknown, the download's names show it.
    fn group_column(&self, class: &Class) -> Option<usize> {
        let names: HashSet<String> = class.students.iter().map(|student| run_together(&student.name)).collect();
        let names_work =
            |at: &usize| self.rows[1..].iter().any(|row| names.contains(&run_together(cell(row, Some(*at)))));
        let by_place = || (self.identifier + 2..self.grade).rev().take(2).find(names_work);
        column(&self.rows[0], GROUP)
            .or_else(|| by_place().filter(|_| class.platform == Platform::Moodle && !class.is_anonymous()))
    }

    /// Adds the worksheet's students to the class, each under their participant id.
    pub fn merge_into(&self, class: &mut Class, exercises: usize) -> Result<()> {
        let header = &self.rows[0];
        let name = full_name(header);
        let group = self.group_column(class);
        // Under blind marking there is no column of names.
        let unknown_name = if class.is_anonymous() { self.identifier } else { self.identifier + 1 };
        let rows: Vec<(&Row, &str)> =
            self.rows[1..].iter().filter_map(|row| Some((row, self.participant(row)?))).collect();
        let person = |&(row, id): &(&Row, &str)| Person {
            name: Some(name(row)).filter(|it| !it.is_empty()).unwrap_or_else(|| cell(row, Some(unknown_name)).into()),
            ids: vec![id.into()],
            group: cell(row, group).into(),
            held_grade: Some(cell(row, Some(self.grade))).filter(|grade| !grade.is_empty()).map(String::from),
            ..Person::default()
        };
        let roster = Roster {
            people: rows.iter().map(person).collect(),
            id_columns: vec![Ids::Of(Platform::Moodle)],
            title: "worksheet",
            canvas_assignment: None,
        };
        roster.merge_into(class, exercises)?;
        let listed = &mut class.students[..rows.len()];
        if listed.iter().all(|student| student.handed_in_as.is_none()) {
            return Err(bad_input("the worksheet has none of the download's students; Moodle numbers participants anew for each assignment, so download both from the same one".into()));
        }
        let status = column(header, STATUS);
        for (student, (row, id)) in listed.iter_mut().zip(rows) {
            student.participant = Some(id.into());
            apply_status(student, cell(row, status));
        }
        Ok(())
    }

    /// Every cell stays as it was, but for the grades and the comments that the teacher did not write.
    pub(super) fn filled(&self, gradebook: &Gradebook, ledger: &mut Ledger) -> Result<Vec<u8>> {
        let grades: HashMap<&str, _> =
            gradebook.grades.iter().filter_map(|grade| Some((grade.student.participant.as_deref()?, grade))).collect();
        let feedback = column(&self.rows[0], FEEDBACK);
        let mut rows = self.rows.clone();
        for row in &mut rows {
            let others = row.iter_mut().enumerate().filter(|(at, _)| Some(*at) != feedback);
            others.for_each(|(_, cell)| *cell = text::safe(cell));
        }
        for row in &mut rows[1..] {
            let Some(grade) = self.participant(row).and_then(|id| grades.get(id)) else { continue };
            let Some(score) = ledger.hand_back(grade) else { continue };
            row.resize(row.len().max(self.rows[0].len()), String::new());
            row[self.grade] = format!("{score:.2}").replace('.', if self.decimal_comma { "," } else { "." });
            let is_ours = |held: &str| held.is_empty() || Mark::is_summary(held) || ledger.wrote_comment(grade, held);
            if let Some(held) = feedback.map(|at| &mut row[at]).filter(|held| is_ours(held)) {
                *held = comment(grade);
                ledger.record_comment(grade, held);
            }
        }
        spreadsheet::csv_keeping(rows, feedback)
    }
}

/// Moodle shows it as HTML.
fn comment(grade: &Grade) -> String {
    let mut sentences = vec![grade.marks.iter().map(Mark::summary).collect::<Vec<_>>().join("; ")];
    sentences.extend(
        grade.marks.iter().find_map(|mark| mark.late_penalty).map(|share| format!("{share}% off for lateness")),
    );
    sentences.extend(grade.by_hand.comment.iter().flat_map(|comment| escape(comment, Html)).map(|it| it.to_string()));
    sentences.join(". ")
}
