//! `marks.csv`, in which the teacher gives marks and comments by hand. They outlast every rerun.

use super::{
    Class, bad_input,
    intake::Student,
    names::run_together,
    sheet::{self, Row, cell, column},
};
use anyhow::Result;
use assize_spreadsheet::{self as spreadsheet, Cell};
use std::{collections::HashMap, path::Path};

#[derive(Clone, Default)]
pub struct ByHand {
    /// The total, in place of the judge's.
    pub score: Option<f64>,
    pub comment: Option<String>,
}

/// A row for each student, with nothing filled in.
pub(super) fn blank_sheet(class: &Class) -> Result<Vec<u8>> {
    let row = |student: &Student| [&student.name, student.id.as_deref().unwrap_or_default(), "", ""].map(Cell::line);
    let header = ["student", "id", "score", "comment"].map(Cell::line);
    spreadsheet::csv([header].into_iter().chain(class.students.iter().map(row)).map(Vec::from).collect())
}

/// A spreadsheet drops an id's leading zeros, and keeps the apostrophe that guards a cell.
fn plain_id(id: &str) -> String {
    id.trim_start_matches(['\'', '0']).to_lowercase()
}

/// Finds the students that a row may mean.
#[derive(Default)]
struct Register {
    by_id: HashMap<String, Vec<usize>>,
    by_name: HashMap<String, Vec<usize>>,
    by_team: HashMap<String, Vec<usize>>,
}

impl Register {
    fn new(class: &Class) -> Self {
        let mut register = Self::default();
        for (index, student) in class.students.iter().enumerate() {
            if let Some(id) = &student.id {
                register.by_id.entry(plain_id(id)).or_default().push(index);
            }
            if let Some(team) = &student.team {
                register.by_team.entry(run_together(team)).or_default().push(index);
            }
            // A roster may have renamed them since the row was written.
            let mut names = vec![&student.name];
            names.extend(student.handed_in_as.as_ref().filter(|_| student.team.is_none()));
            let mut names: Vec<String> = names.into_iter().map(|name| run_together(name)).collect();
            names.dedup();
            names.into_iter().for_each(|name| register.by_name.entry(name).or_default().push(index));
        }
        register
    }

    /// The members, where a row names a team and no student.
    fn team(&self, name: &str) -> Option<&[usize]> {
        let name = run_together(name);
        self.by_team.get(&name).filter(|_| !self.by_name.contains_key(&name)).map(Vec::as_slice)
    }

    fn find(&self, name: &str, id: &str) -> Result<usize, &'static str> {
        let with_id = self.by_id.get(&plain_id(id)).filter(|_| !id.is_empty());
        let with_name = self.by_name.get(&run_together(name)).filter(|_| !name.is_empty());
        let found: Vec<usize> = match (with_id, with_name) {
            (None, None) => return Err("is not in the class; correct the row, or delete it"),
            (Some(only), None) | (None, Some(only)) => only.clone(),
            (Some(with_id), Some(with_name)) => with_id.iter().copied().filter(|it| with_name.contains(it)).collect(),
        };
        match found[..] {
            [student] => Ok(student),
            [] => Err("has another student's id; correct the row"),
            _ => Err("may be one of several students; give the id"),
        }
    }
}

/// One for each of the class's students. `most` is the greatest grade that the platform takes.
pub fn read(path: &Path, class: &Class, most: Option<f64>) -> Result<Vec<ByHand>> {
    let mut marks = vec![ByHand::default(); class.students.len()];
    if !path.exists() {
        return Ok(marks);
    }
    let is_header = |rows: &[Row]| [&["student", "id"][..], &["score"]].iter().all(|it| column(&rows[0], it).is_some());
    let rows = sheet::read(path, is_header)?.ok_or_else(|| {
        bad_input(format!("{} has lost its header; its first row should be student,id,score,comment", path.display()))
    })?;
    let columns = ["student", "id", "score", "comment"].map(|heading| column(&rows[0], &[heading]));
    let register = Register::new(class);
    let mut of_teams = marks.clone();
    for row in &rows[1..] {
        let [name, id, score, comment] = columns.map(|at| cell(row, at));
        if score.is_empty() && comment.is_empty() || *row == rows[0] {
            continue;
        }
        let refuse = |why: &str| bad_input(format!("{}: {} {why}", path.display(), [name, id].join(" ").trim()));
        if row.iter().skip(rows[0].len()).any(|extra| !extra.is_empty()) {
            return Err(refuse("has more cells than the header; put quotes around a cell that holds a comma"));
        }
        let comment = Some(comment).filter(|comment| !comment.is_empty()).map(String::from);
        let score = match (sheet::number(score), most) {
            _ if score.is_empty() => None,
            (Some(number), Some(most)) if number > most => {
                return Err(refuse(&format!("has {score}, and Moodle takes at most {most}")));
            }
            (Some(number), _) if number >= 0.0 => Some(number),
            _ => return Err(refuse(&format!("has the score `{score}`; give a number of points, such as 7.5"))),
        };
        let (marks, students) = match register.team(name) {
            Some(members) => (&mut of_teams, members.to_vec()),
            None => (&mut marks, vec![register.find(name, id).map_err(refuse)?]),
        };
        for student in students {
            if marks[student].score.is_some() || marks[student].comment.is_some() {
                return Err(refuse("has two rows; keep one"));
            }
            marks[student] = ByHand { score, comment: comment.clone() };
        }
    }
    let own_first = |(own, team): (ByHand, ByHand)| ByHand {
        score: own.score.or(team.score),
        comment: own.comment.or(team.comment),
    };
    Ok(marks.into_iter().zip(of_teams).map(own_first).collect())
}
