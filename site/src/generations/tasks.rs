//! The work of test generation itself. It runs in the process that `apart` starts.

use super::model::{Choice, Numbers};
use assize_judge::{Error, Judge, Result, Source, text};
use assize_reference::Progress;
use assize_search::{Bounds, Coverage, Domain, Functions, Listing, Request, Settings, number_cases};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::time::Duration;

/// For all the functions of one run together.
const SEARCH_TIME: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
pub enum Task {
    /// Gives [`Listed`].
    List,
    /// Gives nothing, and builds nothing.
    Check(Vec<Choice>),
    /// Gives [`Found`].
    Search { choices: Vec<Choice>, seed: u32, numbers: Numbers },
}

#[derive(Serialize, Deserialize)]
pub struct Listed {
    pub functions: Vec<Listing>,
    pub instrumented: String,
}

#[derive(Serialize, Deserialize)]
pub struct Found {
    pub results: Vec<Coverage>,
    pub left_out: Vec<String>,
}

fn request(choice: &Choice, seed: u32, time: Duration) -> Result<Request> {
    let defaults = Settings::default();
    let settings = Settings {
        method: choice.method,
        seed: seed.into(),
        time: Some(time),
        population: choice.population,
        mutation: choice.mutation.unwrap_or(defaults.mutation),
        crossover: choice.crossover,
        ..defaults
    };
    let bounds = |text: &str| Bounds::list(text).map_err(|why| Error::Input(format!("{why}.")));
    let domain = Domain::new(bounds(&choice.ranges)?, bounds(&choice.lengths)?);
    Ok(Request::new(choice.function, settings, domain))
}

fn requests(choices: &[Choice], seed: u32) -> Result<Vec<Request>> {
    choices.iter().map(|choice| request(choice, seed, SEARCH_TIME / choices.len() as u32)).collect()
}

fn list(functions: &Functions) -> Result<Listed> {
    let files = functions.instrumented()?.files;
    let own = files.iter().find(|(name, _)| !name.to_lowercase().starts_with("assize"));
    let instrumented = own.map(|(_, content)| text::decode(content).into_owned()).unwrap_or_default();
    Ok(Listed { functions: functions.list(), instrumented })
}

fn search(functions: &Functions, mut requests: Vec<Request>, numbers: &Numbers, progress: Progress) -> Result<Found> {
    let mut callable = requests.iter().map(|request| request.function).collect();
    let left_out = functions.sift(&mut callable)?;
    requests.retain(|request| callable.contains(&request.function));
    if requests.is_empty() {
        return Err(Error::Input(left_out.join("\n")));
    }
    let mut results = functions.cover(&requests, progress)?;
    number_cases(&mut results, &[&numbers.requirement, &numbers.design, &numbers.program]);
    Ok(Found { results, left_out })
}

impl Task {
    pub fn run(&self, judge: &Judge, source: &Source, progress: Progress) -> Result<Value> {
        let functions = Functions::read(judge, source)?;
        Ok(match self {
            Self::List => json!(list(&functions)?),
            Self::Check(choices) => {
                // Each has ranges of its own, so each may name only its own parameters.
                requests(choices, 0)?.chunks(1).try_for_each(|request| functions.admit(request))?;
                Value::Null
            }
            Self::Search { choices, seed, numbers } => {
                json!(search(&functions, requests(choices, *seed)?, numbers, progress)?)
            }
        })
    }
}
