//! Students by problems, as a grid and as a table of best scores, whenever they were earned.

use crate::{
    database::Database,
    members::{self, model::Person},
    paging::{Page, Paging},
    policy::{Action, Member, Role},
    problems::{self, model::Listing},
    refusal::Reply,
    standings::{self, Standing},
};
use assize_spreadsheet::Cell;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use utoipa::{IntoParams, ToSchema};

pub struct Column {
    pub problem: String,
    pub max_score: Option<f64>,
    pub is_withdrawn: bool,
}

/// Students go by name, unless one of these is given. The highest score then comes first.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Order {
    #[serde(default)]
    pub by_total: bool,
    pub by_problem: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Row {
    pub student: Person,
    /// One for each problem, in the order of their names. Those that are no longer served come last.
    pub problems: Vec<Standing>,
    /// Of the best scores so far, in the problems that are served.
    pub total: f64,
}

impl Row {
    /// The total stands after the problems that it counts.
    fn cells(&self, columns: &[Column]) -> Vec<Cell> {
        let mut grades: Vec<_> =
            self.problems.iter().zip(columns).map(|(it, column)| it.grade(column.max_score)).collect();
        let served = served_count(columns);
        grades.insert(served, grades[..served].iter().all(Option::is_some).then_some(self.total));
        let numbers = grades.into_iter().map(Cell::Number);
        [&self.student.name, &self.student.login].map(Cell::text).into_iter().chain(numbers).collect()
    }

    fn score_by(&self, order: &Order) -> f64 {
        let Some(problem) = &order.by_problem else { return self.total };
        self.problems.iter().find(|it| it.problem == *problem).and_then(|it| it.score).unwrap_or(f64::NEG_INFINITY)
    }
}

fn served_count(columns: &[Column]) -> usize {
    columns.iter().filter(|column| !column.is_withdrawn).count()
}

pub struct Gradebook {
    database: Database,
}

impl Gradebook {
    pub fn new(database: Database) -> Self {
        Self { database }
    }

    /// A problem that is no longer served keeps its grades.
    pub async fn columns(&self, member: &Member) -> Reply<Vec<Column>> {
        member.require(Action::SeeEveryonesWork)?;
        let column =
            |it: Listing| Column { problem: it.name, max_score: it.facts.max_score, is_withdrawn: it.is_withdrawn };
        let served = problems::sql::list(&self.database, member.course.id, None, 0, i64::MAX).await?;
        let withdrawn = problems::sql::withdrawn(&self.database, member.course.id).await?;
        Ok(served.into_iter().chain(withdrawn).map(column).collect())
    }

    async fn rows(&self, member: &Member, columns: &[Column], offset: i64, limit: i64) -> Reply<Vec<Row>> {
        let course = member.course.id;
        let students = members::sql::list(&self.database, course, Some(Role::Student), offset, limit).await?;
        let ids: Vec<_> = students.iter().map(|student| student.id).collect();
        let all = standings::of(&self.database, course, &ids).await?;
        let mut by_place: HashMap<_, _> = all.into_iter().map(|it| ((it.account, it.problem.clone()), it)).collect();
        let row = |student: Person| {
            let standing_in = |column: &Column| {
                let problem = column.problem.clone();
                let standing = by_place.remove(&(student.id, problem.clone())).unwrap_or_default();
                Standing { problem, is_withdrawn: column.is_withdrawn, ..standing }
            };
            let problems: Vec<Standing> = columns.iter().map(standing_in).collect();
            let scores = problems.iter().filter(|it| !it.is_withdrawn).filter_map(|it| it.score);
            let total = scores.fold(0.0, |total, score| total + score);
            Row { student, problems, total: (total * 100.0).round() / 100.0 }
        };
        Ok(students.into_iter().map(row).collect())
    }

    pub async fn grid(&self, member: &Member, order: &Order, paging: Paging) -> Reply<Page<Row>> {
        self.grid_of(member, &self.columns(member).await?, order, paging).await
    }

    /// With columns that the member has been given.
    pub async fn grid_of(
        &self,
        member: &Member,
        columns: &[Column],
        order: &Order,
        paging: Paging,
    ) -> Reply<Page<Row>> {
        if !order.by_total && order.by_problem.is_none() {
            return Ok(paging.by_offset(self.rows(member, columns, paging.offset(), paging.to_fetch()).await?));
        }
        let mut rows: Vec<_> =
            self.rows(member, columns, 0, i64::MAX).await?.into_iter().map(|row| (row.score_by(order), row)).collect();
        rows.sort_by(|(one, _), (other, _)| other.total_cmp(one));
        let wanted = rows.into_iter().skip(paging.offset() as usize).take(paging.to_fetch() as usize);
        Ok(paging.by_offset(wanted.map(|(_, row)| row).collect()))
    }

    /// With a header. A grade that waits for a verdict, or has a judge error, is empty.
    pub async fn table(&self, member: &Member) -> Reply<Vec<Vec<Cell>>> {
        let columns = self.columns(member).await?;
        let heading = |it: &Column| Cell::text(it.problem.clone() + if it.is_withdrawn { " (withdrawn)" } else { "" });
        let mut header: Vec<Cell> = columns.iter().map(heading).collect();
        header.insert(served_count(&columns), Cell::text("total"));
        header.splice(..0, ["student", "id"].map(Cell::text));
        let mut table = vec![header];
        table.extend(self.rows(member, &columns, 0, i64::MAX).await?.iter().map(|row| row.cells(&columns)));
        Ok(table)
    }
}
