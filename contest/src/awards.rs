//! The awards that follow from a scoreboard. Medals are for the organiser's own tools to give.

use crate::{
    Record, Row, Scoreboard,
    objects::{Award, Group},
};

/// The best of these rows, unless nobody has scored.
fn leaders<'b>(rows: impl Iterator<Item = &'b Row>) -> Vec<String> {
    let mut rows = rows.filter(|row| row.points > 0.0).peekable();
    let best = rows.peek().map(|row| row.rank);
    rows.take_while(|row| Some(row.rank) == best).map(|row| row.team.clone()).collect()
}

pub fn of(record: &Record, board: &Scoreboard) -> Vec<Award> {
    let winner = Award { id: "winner".into(), citation: "Contest winner".into(), team_ids: leaders(board.rows.iter()) };
    let of_group = |group: &Group| Award {
        id: format!("group-winner-{}", group.id),
        citation: format!("Winner of {}", group.name),
        team_ids: leaders(board.rows.iter().filter(|row| record.teams[&row.team].groups().contains(&group.id))),
    };
    let first_solves = board.problems.iter().enumerate().map(|(place, problem)| Award {
        id: format!("first-to-solve-{}", problem.id),
        citation: format!("First to solve problem {}", problem.label),
        team_ids: board.rows.iter().filter(|row| row.cells[place].is_first).map(|row| row.team.clone()).collect(),
    });
    [winner].into_iter().chain(record.groups.values().map(of_group)).chain(first_solves).collect()
}
