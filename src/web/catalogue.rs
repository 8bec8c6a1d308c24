//! The problems that the site offers, each as it was when it was last published.

use super::{Refusal, Reply, pages::path_part};
use crate::{app::App, statement::Statement, store::site::Database};
use anyhow::Result;
use assize_judge::{Error, Judge, Problem, text};
use axum::http::StatusCode;
use serde::Serialize;
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Arc, PoisonError, RwLock},
};
use utoipa::ToSchema;

const MAX_SAMPLES: usize = 10;
const MAX_SAMPLE_BYTES: usize = 8 << 10;

#[derive(Clone, Serialize, ToSchema)]
pub struct Sample {
    pub name: String,
    pub input: String,
    pub output: String,
    /// Shown in place of the other two. The judge's lines start with `<`, and the program's with `>`.
    pub interaction: Option<String>,
}

pub struct Offer {
    /// Where it is read from again.
    pub origin: PathBuf,
    /// The digest of its archive.
    pub package: String,
    pub problem: Problem,
    pub statement: Statement,
    pub samples: Vec<Sample>,
    /// The languages of its own programs.
    tools: Vec<String>,
}

impl Offer {
    /// The languages that it takes to judge a submission in one. The first is the one that builds the submission.
    pub fn needs(&self, judge: &Judge, language: &str) -> Vec<String> {
        let built_as = judge.language(language).and_then(|language| self.problem.built_as(judge, language));
        [built_as.map_or(language, |it| &it.id).to_owned()].into_iter().chain(self.tools.iter().cloned()).collect()
    }
}

#[derive(Default)]
pub struct Catalogue(RwLock<BTreeMap<String, Arc<Offer>>>);

impl Catalogue {
    /// Reads a problem from disk, and makes it the one that is shown and judged by. It blocks.
    pub fn publish(&self, app: &App, database: &Database, origin: &Path) -> Result<Arc<Offer>> {
        let cache = app.judge.cache();
        let original = Problem::load(origin, cache)?;
        if let Some(other) = self.get(&original.name).ok().filter(|other| other.origin != origin) {
            return Err(Error::Input(format!("{} has the same name; rename one", other.origin.display())).into());
        }
        let archive = app.packages.pack(&original)?;
        let problem = Problem::load(&archive.path, cache)?;
        if problem.digest != original.digest {
            return Err(Error::Input("it links to files too far outside it; put copies in their place".into()).into());
        }
        let mut samples = Vec::new();
        for sample in problem.samples.iter().take(MAX_SAMPLES) {
            let shown =
                |data: &assize_judge::Data| data.read(MAX_SAMPLE_BYTES + 1).map(|it| text::head(&it, MAX_SAMPLE_BYTES));
            samples.push(Sample {
                name: sample.name.clone(),
                input: shown(&sample.input)?,
                output: shown(&sample.output)?,
                interaction: sample.interaction.as_ref().map(shown).transpose()?,
            });
        }
        // Too many bits to find by trying, from the drawn cases that students see, and few enough for any JSON reader.
        let seed = (uuid::Uuid::new_v4().as_u64_pair().1 & ((1 << 53) - 1)) as i64;
        let statement = Statement::of(&problem, &format!("/problems/{}/files", path_part(&problem.name)))?;
        app.packages.hold(&problem.name, &archive)?;
        app.wait_for(database.publish(&problem.name, &archive.digest, &archive.path, seed))?;
        let offer = Arc::new(Offer {
            origin: origin.into(),
            package: archive.digest,
            tools: problem.tool_languages(&app.judge),
            problem,
            statement,
            samples,
        });
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(offer.problem.name.clone(), offer.clone());
        Ok(offer)
    }

    /// By name.
    pub fn all(&self) -> Vec<Arc<Offer>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).values().cloned().collect()
    }

    pub(super) fn get(&self, name: &str) -> Reply<Arc<Offer>> {
        let offers = self.0.read().unwrap_or_else(PoisonError::into_inner);
        offers.get(name).cloned().ok_or_else(|| {
            let names = text::head(Vec::from_iter(offers.keys().map(String::as_str)).join(", ").as_bytes(), 500);
            Refusal::new(StatusCode::NOT_FOUND, format!("There is no such problem. There are: {names}"))
        })
    }
}
