//! A scoreboard as a page shows it, and the differences between two, which keep an open page current.

use assize_contest::{
    Cell, Record, Row, Scoreboard,
    objects::{Problem, Scoring},
};
use assize_judge::{Digest, round_score};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::HashMap;

/// One cell.
#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Shown {
    /// Its classes in the page's style.
    pub look: &'static str,
    pub main: String,
    pub note: String,
}

/// One row.
#[derive(Clone)]
pub struct Line {
    pub rank: usize,
    pub team: String,
    pub name: String,
    pub organization: String,
    pub alphabetical: usize,
    /// A page ranks its rows by this, so that a change of one need not be sent for all that it overtakes.
    pub standing: [f64; 3],
    pub points: String,
    pub penalty: String,
    pub cells: Vec<Shown>,
}

#[derive(Clone, Default)]
pub struct Sheet {
    /// The chronicle's, for the side that it is for.
    pub version: usize,
    /// The digest of all that no difference carries. A page with another must be fetched anew.
    pub shape: String,
    pub scoring: Scoring,
    pub problems: Vec<Problem>,
    pub lines: Vec<Line>,
}

fn tries(count: u32) -> String {
    format!("{count} {}", if count == 1 { "try" } else { "tries" })
}

impl Shown {
    pub fn of(scoring: Scoring, cell: &Cell, problem: &Problem) -> Self {
        let look = match cell {
            Cell { is_first: true, .. } => "solved first",
            Cell { is_solved: true, .. } => "solved",
            Cell { pending: 1.., .. } => "pending",
            Cell { judged: 0, .. } => return Self::default(),
            Cell { time: Some(_), .. } => "partial",
            _ => "failed",
        };
        let main = match (scoring, cell.time) {
            (Scoring::Score, _) if cell.judged > 0 => round_score(cell.score, problem.max_score).to_string(),
            (Scoring::PassFail, Some(time)) => time.minutes().to_string(),
            _ if cell.pending > 0 => "?".into(),
            _ => "✗".into(),
        };
        let note = match cell.pending {
            0 => tries(cell.judged),
            pending => format!("{} + {pending}", cell.judged),
        };
        Self { look, main, note }
    }

    /// Of a cell of the jury's board, for its own team. Whether it is the first would tell of others' frozen results.
    pub fn of_own(scoring: Scoring, cell: &Cell, problem: &Problem) -> Self {
        let shown = Self::of(scoring, cell, problem);
        Self { look: if cell.is_solved { "solved" } else { shown.look }, ..shown }
    }
}

impl Line {
    pub fn of(record: &Record, board: &Scoreboard, row: &Row) -> Self {
        let team = &record.teams[&row.team];
        let cells = row.cells.iter().zip(&board.problems);
        Self {
            rank: row.rank,
            team: row.team.clone(),
            name: team.shown_name().into(),
            organization: Some(record.organization_of(team)).filter(|it| *it != team.shown_name()).unwrap_or("").into(),
            alphabetical: row.alphabetical,
            standing: board.standing(row),
            points: round_score(row.points, None).to_string(),
            penalty: row.penalty.to_string(),
            cells: cells.map(|(cell, problem)| Shown::of(board.scoring, cell, problem)).collect(),
        }
    }

    /// Its totals and some of its cells, as the page's script takes them.
    pub fn update(&self, is_wanted: impl Fn(usize, &Shown) -> bool) -> Value {
        let cells = self.cells.iter().enumerate().filter(|(place, cell)| is_wanted(*place, cell));
        let cells = Value::from_iter(cells.map(|(place, cell)| json!([place, cell.look, cell.main, cell.note])));
        json!([self.team, self.standing, self.points, self.penalty, cells])
    }
}

impl Sheet {
    pub fn of(record: &Record, board: &Scoreboard, version: usize) -> Self {
        let teams = Vec::from_iter(record.teams.values());
        Self {
            version,
            shape: format!("{:.16}", Digest::of(&(&record.contest, record.state, &board.problems, teams)).to_string()),
            scoring: board.scoring,
            problems: board.problems.clone(),
            lines: board.rows.iter().map(|row| Line::of(record, board, row)).collect(),
        }
    }

    /// With only a group's teams, ranked among themselves.
    pub fn of_group(&self, record: &Record, group: &str) -> Self {
        let mut lines: Vec<Line> = Vec::new();
        let is_in =
            |line: &&Line| record.teams.get(&line.team).is_some_and(|it| it.groups().iter().any(|id| id == group));
        for (place, line) in (1..).zip(self.lines.iter().filter(is_in)) {
            let tied = lines.last().filter(|above| above.standing == line.standing);
            lines.push(Line { rank: tied.map_or(place, |above| above.rank), ..line.clone() });
        }
        Self { lines, ..self.clone() }
    }

    /// What a page needs that shows `earlier`. Without one, it empties its cells and gets them all.
    pub fn difference(&self, earlier: Option<&Self>) -> Value {
        let before: HashMap<&str, &Line> = earlier.iter().flat_map(|it| &it.lines).map(|it| (&*it.team, it)).collect();
        let update = |line: &Line| match before.get(&*line.team) {
            Some(before) if before.cells == line.cells && before.standing == line.standing => None,
            Some(before) => Some(line.update(|place, cell| before.cells[place] != *cell)),
            None => Some(line.update(|_, cell| *cell != Shown::default())),
        };
        let is_comparable = earlier.is_none_or(|earlier| earlier.shape == self.shape);
        let rows = Value::from_iter(self.lines.iter().filter(|_| is_comparable).filter_map(update));
        json!({ "version": self.version, "shape": self.shape, "is_whole": earlier.is_none(), "rows": rows })
    }
}
