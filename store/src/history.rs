//! Every judgement with its source, and the inputs that have failed lately.

use anyhow::Result;
use assize_judge::{Data, Judgement, Problem, Source};
use assize_reference::EarlierInput;
use serde::Serialize;
use sqlx::{Connection, SqliteConnection, migrate::Migrator};
use std::path::Path;
use tokio::runtime::Handle;

static MIGRATOR: Migrator = sqlx::migrate!("../migrations/history");
/// For each problem, this many of the latest failing inputs are kept, if they are no longer than this.
const FAILED_INPUTS: u32 = 20;
const FAILED_INPUT_BYTES: u64 = 32 << 20;

pub struct History {
    runtime: Handle,
    connection: SqliteConnection,
}

#[derive(Serialize, sqlx::FromRow)]
pub struct Entry {
    pub id: i64,
    pub judged_at: String,
    pub problem: String,
    pub submission: String,
    pub language: String,
    pub verdict: String,
    pub score: f64,
}

impl History {
    pub fn open(runtime: &Handle, folder: &Path) -> Result<Self> {
        let options = crate::sqlite::connection_options(&folder.join(crate::sqlite::HISTORY));
        let connection = runtime.block_on(crate::sqlite::open_shared(&options, &MIGRATOR))?;
        Ok(Self { runtime: runtime.clone(), connection })
    }

    /// Returns the judgement's id.
    pub fn add(&mut self, judgement: &Judgement, source: &Source) -> Result<i64> {
        self.runtime.block_on(async {
            let mut transaction = self.connection.begin_with("BEGIN IMMEDIATE").await?;
            let id: i64 = sqlx::query_scalar(
                "INSERT INTO judgements (judged_at, problem, submission, language, verdict, score, document)
                 VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id",
            )
            .bind(format!("{:.0}", jiff::Timestamp::now()))
            .bind(&judgement.problem)
            .bind(&judgement.submission)
            .bind(&judgement.language)
            .bind(judgement.verdict.to_string())
            .bind(judgement.score)
            .bind(serde_json::to_string(judgement)?)
            .fetch_one(&mut *transaction)
            .await?;
            for (path, content) in &source.files {
                let insert = sqlx::query("INSERT INTO source_files (judgement, path, content) VALUES ($1, $2, $3)");
                insert.bind(id).bind(path).bind(content).execute(&mut *transaction).await?;
            }
            transaction.commit().await?;
            Ok(id)
        })
    }

    pub fn add_failed_input(&mut self, problem: &Problem, input: &Data) -> Result<()> {
        const ADD: &str = "DELETE FROM failed_inputs WHERE problem = $1 AND input = $3;
            INSERT INTO failed_inputs (problem, problem_digest, input) VALUES ($1, $2, $3);
            DELETE FROM failed_inputs WHERE problem = $1
                AND id NOT IN (SELECT id FROM failed_inputs WHERE problem = $1 ORDER BY id DESC LIMIT $4)";
        if input.length() > FAILED_INPUT_BYTES {
            return Ok(());
        }
        let add = sqlx::query(ADD).bind(&problem.name).bind(problem.digest.to_string());
        let add = add.bind(input.read(usize::MAX)?).bind(FAILED_INPUTS);
        self.runtime.block_on(async {
            let mut transaction = self.connection.begin_with("BEGIN IMMEDIATE").await?;
            add.execute(&mut *transaction).await?;
            Ok(transaction.commit().await?)
        })
    }

    /// Newest first.
    pub fn failed_inputs(&mut self, problem: &Problem) -> Result<Vec<EarlierInput>> {
        const ASK: &str =
            "SELECT input, problem_digest FROM failed_inputs WHERE problem = $1 ORDER BY id DESC LIMIT $2";
        let ask = sqlx::query_as(ASK).bind(&problem.name).bind(FAILED_INPUTS);
        let rows: Vec<(Vec<u8>, String)> = self.runtime.block_on(ask.fetch_all(&mut self.connection))?;
        Ok(rows
            .into_iter()
            .map(|(input, problem_digest)| EarlierInput { input: input.into(), problem_digest })
            .collect())
    }

    /// Newest first.
    pub fn recent(&mut self, problem: Option<&str>, limit: u32) -> Result<Vec<Entry>> {
        let query = sqlx::query_as(
            "SELECT id, judged_at, problem, submission, language, verdict, score FROM judgements
             WHERE $1 IS NULL OR problem = $1 ORDER BY id DESC LIMIT $2",
        );
        Ok(self.runtime.block_on(query.bind(problem).bind(limit).fetch_all(&mut self.connection))?)
    }

    pub fn get(&mut self, id: i64) -> Result<Option<(Judgement, Source)>> {
        self.runtime.block_on(async {
            let document = sqlx::query_scalar::<_, String>("SELECT document FROM judgements WHERE id = $1").bind(id);
            let Some(document) = document.fetch_optional(&mut self.connection).await? else { return Ok(None) };
            let judgement: Judgement = serde_json::from_str(&document)?;
            let files = sqlx::query_as("SELECT path, content FROM source_files WHERE judgement = $1").bind(id);
            let source = Source::from_files(&judgement.submission, files.fetch_all(&mut self.connection).await?);
            Ok(Some((judgement, source)))
        })
    }
}
