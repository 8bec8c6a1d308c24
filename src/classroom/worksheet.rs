//! Moodle's grading worksheet. Its headers are translated, so a column is found by its place where no word is known.

use super::{
    Class, Gradebook, Mark, Roster, bad_input,
    roster::{Match, Person, full_name},
    sheet::{self, Row, cell, column},
};
use anyhow::Result;
use std::{collections::HashMap, path::Path};

const GRADE: &[&str] = &["Grade", "Bewertung", "Note", "Calificación", "Nota", "Cijfer", "Valutazione", "Betyg"];
const FEEDBACK: &[&str] =
    &["Feedback comments", "Feedback als Kommentar", "Feedback par commentaires", "Comentarios de retroalimentación"];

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
    cell.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0)
}

/// Moodle puts the identifier first. A teacher may have moved it, and then its English name finds it.
fn identifier_column(header: &Row) -> usize {
    column(header, &["Identifier"]).unwrap_or_else(|| header.iter().position(|cell| !cell.is_empty()).unwrap_or(0))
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
        let (header, identifier) = (&rows[0], identifier_column(&rows[0]));
        let people: Vec<&Row> =
            rows[1..].iter().filter(|row| participant(cell(row, Some(identifier))).is_some()).collect();
        // The maximum follows the grade, and is one number all the way down. A grade may be too, but comes first.
        let is_constant = |at: usize| {
            let first = cell(people[0], Some(at));
            number(first).is_some() && people.iter().all(|row| cell(row, Some(at)) == first)
        };
        let grade = column(header, GRADE).or_else(|| (1..header.len()).rfind(|&at| is_constant(at)).map(|at| at - 1));
        let grade = grade.ok_or_else(|| refuse("has no `Grade` column"))?;
        if column(header, &["Scale"]).is_some() {
            return Err(bad_input(format!(
                "{} is graded on a scale; set the assignment's grade type to points",
                path.display()
            )));
        }
        let at = column(header, &["Maximum grade"]).or(Some(grade + 1).filter(|&at| is_constant(at)));
        let maximum = people.iter().map(|row| cell(row, at)).find(|cell| !cell.is_empty()).unwrap_or_default();
        if !maximum.is_empty() && number(maximum).is_none() {
            return Err(refuse(&format!("has `{maximum}` as its maximum grade, which is not a number above 0")));
        }
        let (maximum, decimal_comma) = (number(maximum), maximum.contains(','));
        Ok(Self { rows, identifier, grade, maximum, decimal_comma })
    }

    fn participant<'r>(&self, row: &'r Row) -> Option<&'r str> {
        participant(cell(row, Some(self.identifier)))
    }

    /// Adds the worksheet's students to the class, each under their participant id.
    pub fn merge_into(&self, class: &mut Class, exercises: usize) -> Result<()> {
        let (header, name) = (&self.rows[0], full_name(&self.rows[0]));
        let rows: Vec<(&Row, &str)> =
            self.rows[1..].iter().filter_map(|row| Some((row, self.participant(row)?))).collect();
        let person = |&(row, id): &(&Row, &str)| {
            let name = Some(name(row))
                .filter(|name| !name.is_empty())
                .unwrap_or_else(|| cell(row, Some(self.identifier + 1)).into());
            Person { name, ids: vec![id.into()], ..Person::default() }
        };
        let roster = Roster(rows.iter().map(person).collect());
        let has_id = |index: usize| class.students[index].id.as_deref();
        let is_moodle = class.platform == super::Platform::Moodle;
        if !roster
            .pair(class)
            .iter()
            .zip(&rows)
            .any(|(pair, (_, id))| pair.is_some_and(|index| !is_moodle || has_id(index) == Some(id)))
        {
            return Err(bad_input("the worksheet has none of the download's students; Moodle numbers participants anew for each assignment, so download both from the same one".into()));
        }
        let (status, feedback) = (column(header, &["Status"]), column(header, FEEDBACK));
        for (Match { index, is_ambiguous }, (row, id)) in
            roster.merge_into(class, exercises, "worksheet").into_iter().zip(rows)
        {
            let student = &mut class.students[index];
            student.late |= cell(row, status).to_lowercase().split(' ').any(|word| word == "late");
            // A namesake who could not be told apart gets no grade in the worksheet.
            if !is_ambiguous {
                student.participant = Some(id.into());
            }
            let given = cell(row, Some(self.grade));
            if !given.is_empty() && !Mark::is_summary(cell(row, feedback)) {
                // With no program to go by, the teacher's own grade stands.
                let is_kept = student.programs.iter().all(Option::is_none);
                student.participant.take_if(|_| is_kept);
                let fate = if is_kept { "keeps" } else { "replaces" };
                student.notes.push(format!("the worksheet has a grade of {given}, which moodle.csv {fate}"));
            }
        }
        Ok(())
    }

    /// Every cell stays as it was, but for the grades and the comments that the teacher did not write.
    pub(super) fn filled(&self, gradebook: &Gradebook) -> Result<Vec<u8>> {
        let grades: HashMap<&str, _> =
            gradebook.grades.iter().filter_map(|grade| Some((grade.student.participant.as_deref()?, grade))).collect();
        let (mut rows, feedback) = (self.rows.clone(), column(&self.rows[0], FEEDBACK));
        for row in &mut rows[1..] {
            let Some(grade) = self.participant(row).and_then(|id| grades.get(id)) else { continue };
            let Some(score) = grade.score() else { continue };
            row.resize(row.len().max(self.rows[0].len()), String::new());
            row[self.grade] = format!("{score:.2}").replace('.', if self.decimal_comma { "," } else { "." });
            if let Some(comment) = feedback.map(|at| &mut row[at]).filter(|it| it.is_empty() || Mark::is_summary(it)) {
                // Moodle shows a comment as HTML, so it holds no student's or teacher's text.
                *comment = grade.marks.iter().map(Mark::summary).collect::<Vec<_>>().join("; ");
            }
        }
        crate::export::spreadsheet::csv(rows)
    }
}
