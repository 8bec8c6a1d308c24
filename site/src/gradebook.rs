//! Students by problems, as a grid and as a table of grades.

use crate::{
    accounts::{self, model::Account},
    database::Database,
    paging::{Page, Paging},
    policy::{Action, Actor, Role},
    problems::Problems,
    refusal::Reply,
    standings::{self, Standing},
};
use assize_spreadsheet::Cell;
use serde::Serialize;
use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};
use utoipa::ToSchema;

/// The greatest score of each problem, by its name.
type Columns = BTreeMap<String, Option<f64>>;

#[derive(Serialize, ToSchema)]
pub struct Row {
    pub student: Account,
    /// One for each problem, in the order of their names.
    pub problems: Vec<Standing>,
    /// Of the best scores so far.
    pub total: f64,
}

impl Row {
    fn cells(&self, columns: &Columns) -> Vec<Cell> {
        let grades: Vec<_> = self.problems.iter().zip(columns.values()).map(|(it, most)| it.grade(*most)).collect();
        let total = grades.iter().all(Option::is_some).then_some(self.total);
        let numbers = grades.into_iter().chain([total]).map(Cell::Number);
        [&self.student.name, &self.student.login].map(Cell::text).into_iter().chain(numbers).collect()
    }
}

pub struct Gradebook {
    database: Database,
    problems: Arc<Problems>,
}

impl Gradebook {
    pub fn new(database: Database, problems: Arc<Problems>) -> Self {
        Self { database, problems }
    }

    /// A problem that is no longer served keeps its grades.
    async fn columns(&self) -> Reply<Columns> {
        let withdrawn = self.problems.withdrawn().await?.into_iter().map(|name| (name, None));
        let served = self.problems.all().into_iter().map(|it| (it.problem.name.clone(), it.problem.max_score()));
        Ok(withdrawn.chain(served).collect())
    }

    async fn rows(&self, columns: &Columns, offset: i64, limit: i64) -> Reply<Vec<Row>> {
        let students = accounts::sql::list(&self.database, Some(Role::Student), offset, limit).await?;
        let ids: Vec<_> = students.iter().map(|student| student.id).collect();
        let all = standings::of(&self.database, &ids).await?;
        let mut by_place: HashMap<_, _> = all.into_iter().map(|it| ((it.account, it.problem.clone()), it)).collect();
        let row = |student: Account| {
            let standing_in = |problem: String| {
                by_place.remove(&(student.id, problem.clone())).unwrap_or(Standing { problem, ..Standing::default() })
            };
            let problems: Vec<Standing> = columns.keys().cloned().map(standing_in).collect();
            let total = problems.iter().filter_map(|it| it.score).fold(0.0, |total, score| total + score);
            Row { student, problems, total: (total * 100.0).round() / 100.0 }
        };
        Ok(students.into_iter().map(row).collect())
    }

    pub async fn grid(&self, actor: Actor, paging: Paging) -> Reply<Page<Row>> {
        actor.require(Action::SeeEveryonesWork)?;
        let columns = self.columns().await?;
        Ok(paging.by_offset(self.rows(&columns, paging.offset(), paging.to_fetch()).await?))
    }

    /// With a header. A grade that waits for a verdict, or has a judge error, is empty.
    pub async fn table(&self, actor: Actor) -> Reply<Vec<Vec<Cell>>> {
        actor.require(Action::SeeEveryonesWork)?;
        let columns = self.columns().await?;
        let header = ["student", "id"].into_iter().chain(columns.keys().map(String::as_str)).chain(["total"]);
        let mut table = vec![header.map(Cell::text).collect()];
        table.extend(self.rows(&columns, 0, i64::MAX).await?.iter().map(|row| row.cells(&columns)));
        Ok(table)
    }
}
