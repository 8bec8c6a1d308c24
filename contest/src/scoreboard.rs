//! Ranks the teams of a record.

use crate::{
    Cell, Dialect, Moment, Record, Span,
    event::plain,
    objects::{Problem, Scoring, Team},
    scoring::{Attempt, Effect, effect_of, rounded},
};
use indexmap::IndexMap;
use serde_json::{Value, json};
use std::cmp::Ordering;

/// Which results count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sight {
    /// All, as for the jury.
    Whole,
    /// Those that everyone may see by now.
    Public,
    /// Those from before the freeze, even after the thaw.
    Frozen,
}

/// One team's.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Teams that tie share one, and the next are left out.
    pub rank: usize,
    /// Its id.
    pub team: String,
    /// The place of its name in the alphabet.
    pub alphabetical: usize,
    /// The number of problems solved, or the sum of the scores.
    pub points: f64,
    /// In minutes. It is 0 in a contest with scores.
    pub penalty: i64,
    /// The minute of its last solve or improvement.
    pub last: Option<i64>,
    /// One for each of the board's problems.
    pub cells: Vec<Cell>,
}

/// The teams in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Scoreboard {
    /// The rules that it follows.
    pub scoring: Scoring,
    /// The cost of a rejected attempt at a problem that is then solved.
    pub penalty: Span,
    /// In order.
    pub problems: Vec<Problem>,
    /// The best first. Those that tie are by name.
    pub rows: Vec<Row>,
}

/// For each team and then each problem, in order of time.
fn attempts<'r>(
    record: &'r Record,
    teams: &IndexMap<&str, &Team>,
    problems: &IndexMap<&str, &Problem>,
    hides_freeze: bool,
) -> Vec<Vec<Attempt<'r>>> {
    let verdicts = record.verdicts();
    let mut all = Vec::from_iter((0..teams.len() * problems.len()).map(|_| Vec::new()));
    for submission in record.submissions.values() {
        let time = submission.contest_time;
        let team = submission.team_id.as_deref().and_then(|id| teams.get_index_of(id));
        let Some((team, problem)) = team.zip(problems.get_index_of(&*submission.problem_id)) else { continue };
        if !(Span(0)..record.contest.duration).contains(&time) {
            continue;
        }
        let is_hidden = hides_freeze && record.is_in_freeze(time);
        let judgement = verdicts.get(&*submission.id).copied().filter(|_| !is_hidden);
        let effect = judgement.and_then(|it| effect_of(record, it.verdict()?)).unwrap_or(Effect::Pending);
        all[team * problems.len() + problem].push(Attempt { time, effect, judgement });
    }
    all.iter_mut().for_each(|attempts| attempts.sort_by_key(|attempt| attempt.time));
    all
}

impl Scoreboard {
    /// Of the teams on the main scoreboard.
    pub fn of(record: &Record, sight: Sight) -> Self {
        Self::of_teams(record, sight, |team| record.is_ranked(team))
    }

    /// Its teams are ranked among themselves.
    pub fn of_group(record: &Record, sight: Sight, group: &str) -> Self {
        Self::of_teams(record, sight, |team| !team.is_hidden() && team.groups().iter().any(|id| id == group))
    }

    /// Of one team, even if it takes part without a rank.
    pub fn of_team(record: &Record, sight: Sight, id: &str) -> Self {
        Self::of_teams(record, sight, |team| team.id == id)
    }

    fn of_teams(record: &Record, sight: Sight, is_wanted: impl Fn(&Team) -> bool) -> Self {
        let mut teams = Vec::from_iter(record.teams.values().filter(|team| is_wanted(team)));
        teams.sort_by_cached_key(|team| deunicode::deunicode(team.shown_name()).to_lowercase());
        let teams = IndexMap::from_iter(teams.into_iter().map(|team| (&*team.id, team)));
        let shows_problems = sight == Sight::Whole || !record.hides_problems();
        let problems = record.problems_in_order().into_iter().filter(|_| shows_problems);
        let problems = IndexMap::from_iter(problems.map(|problem| (&*problem.id, problem)));
        let hides_freeze = sight == Sight::Frozen || sight == Sight::Public && record.state.thawed.is_none();
        let mut attempts = attempts(record, &teams, &problems, hides_freeze).into_iter();

        let mut board = Self {
            scoring: record.contest.scoring(),
            penalty: record.contest.penalty(),
            problems: problems.values().map(|problem| (*problem).clone()).collect(),
            rows: Vec::new(),
        };
        for (alphabetical, team) in teams.keys().enumerate() {
            let cell = |(problem, attempts): (&Problem, Vec<Attempt>)| match board.scoring {
                Scoring::PassFail => Cell::of_pass_fail(&attempts),
                Scoring::Score => Cell::of_scores(&attempts, problem),
            };
            let cells = board.problems.iter().zip(&mut attempts).map(cell).collect();
            let row = Row { rank: 0, team: team.to_string(), alphabetical, points: 0.0, penalty: 0, last: None, cells };
            board.rows.push(board.totalled(row));
        }
        board.mark_first_solves();
        board.rank();
        board
    }

    /// With the totals of its cells.
    pub(crate) fn totalled(&self, row: Row) -> Row {
        let last = row.cells.iter().filter_map(|cell| cell.time).max().map(Span::minutes);
        if self.scoring == Scoring::Score {
            return Row { points: rounded(row.cells.iter().map(|cell| cell.score).sum()), last, ..row };
        }
        let solved = || row.cells.iter().filter_map(|cell| Some((cell.time?, i64::from(cell.judged) - 1)));
        let cost =
            |(time, rejected): (Span, i64)| time.minutes() + Span(self.penalty.0.saturating_mul(rejected)).minutes();
        Row { points: solved().count() as f64, penalty: solved().map(cost).sum(), last, ..row }
    }

    fn mark_first_solves(&mut self) {
        for problem in 0..self.problems.len() {
            let cells = || self.rows.iter().map(|row| &row.cells[problem]);
            let first = cells().filter(|cell| cell.is_solved).filter_map(|cell| cell.time).min();
            let waiting = cells().filter_map(|cell| cell.waits_since).min();
            if waiting.is_some() && waiting < first {
                continue;
            }
            for cell in self.rows.iter_mut().map(|row| &mut row.cells[problem]) {
                cell.is_first = cell.is_solved && cell.time == first;
            }
        }
    }

    /// All that decides a row's rank, the lowest first. With scores, the time breaks no tie.
    pub fn standing(&self, row: &Row) -> [f64; 3] {
        let last = row.last.filter(|_| self.scoring == Scoring::PassFail).unwrap_or(0);
        [0.0 - row.points, row.penalty as f64, last as f64]
    }

    pub(crate) fn compare(&self, one: &Row, other: &Row) -> Ordering {
        let by_standing = self.standing(one).partial_cmp(&self.standing(other)).unwrap_or(Ordering::Equal);
        by_standing.then(one.alphabetical.cmp(&other.alphabetical))
    }

    fn rank(&mut self) {
        let mut rows = std::mem::take(&mut self.rows);
        rows.sort_by(|one, other| self.compare(one, other));
        for (place, row) in (1..).zip(rows) {
            let tied = self.rows.last().filter(|above| self.standing(above) == self.standing(&row));
            self.rows.push(Row { rank: tied.map_or(place, |above| above.rank), ..row });
        }
    }

    fn cell_as_json(&self, problem: &Problem, cell: &Cell, dialect: Dialect) -> Value {
        let mut object = json!({ "problem_id": problem.id, "num_judged": cell.judged, "num_pending": cell.pending });
        match self.scoring {
            Scoring::PassFail => object["solved"] = json!(cell.is_solved),
            Scoring::Score => object["score"] = plain(cell.score),
        }
        if let Some(time) = cell.time {
            object["time"] = json!(Span::of_minutes(time.minutes()));
        }
        if dialect == Dialect::Extended && cell.is_solved {
            object["first_to_solve"] = json!(cell.is_first);
        }
        object
    }

    /// The API's object, at a time of its record.
    pub fn as_json(&self, record: &Record, time: Moment, dialect: Dialect) -> Value {
        let row = |row: &Row| {
            let last = row.last.map(Span::of_minutes);
            let penalty = Span(row.penalty.saturating_mul(60_000));
            let score = match self.scoring {
                Scoring::PassFail => json!({ "num_solved": plain(row.points), "total_time": penalty, "time": last }),
                Scoring::Score => json!({ "score": plain(row.points), "time": last }),
            };
            let cells = self.problems.iter().zip(&row.cells);
            let problems = Value::from_iter(cells.map(|(problem, cell)| self.cell_as_json(problem, cell, dialect)));
            json!({ "rank": row.rank, "team_id": row.team, "score": score, "problems": problems })
        };
        let rows = Value::from_iter(self.rows.iter().map(row));
        json!({ "time": time, "contest_time": record.contest_time(time), "state": record.state, "rows": rows })
    }
}
