//! The three pages of test generation.

use super::{Frame, form::Upload, go_to, render};
use crate::{
    export::coverage::{self, METHODS},
    web::{
        Refusal, Reply, Shared,
        access::Caller,
        generations::{self, Choice, Document, Entry, Generation, Numbers, Order},
        paging::Paging,
    },
};
use askama::Template;
use assize_search::Method;
use axum::{
    Form, Json,
    extract::{Path, Query},
    http::StatusCode,
    response::Response,
};
use std::{collections::HashMap, str::FromStr};

/// A longer path is folded away.
const PATH_BYTES: usize = 24;

#[derive(Template)]
#[template(path = "site/prepare.html")]
struct Prepare {
    frame: Frame,
    numbers: Numbers,
    earlier: Vec<Entry>,
}

#[derive(Template)]
#[template(path = "site/generate.html")]
struct Generate {
    frame: Frame,
    generation: Generation,
    /// As it was typed.
    seed: String,
}

#[derive(Template)]
#[template(path = "site/results.html")]
struct Results {
    frame: Frame,
    generation: Generation,
}

impl Generate {
    /// Whether a function is ticked, and its parameters: as last time, or the paper's defaults.
    fn choice(&self, function: &usize) -> (bool, Choice) {
        let Document { choices, unticked, .. } = &self.generation.document;
        let default = Choice {
            function: *function,
            method: Method::Guided,
            ranges: "0..1000".into(),
            lengths: String::new(),
            population: Some(50),
            mutation: Some(0.9),
            crossover: Some(0.3),
        };
        let among = |all: &[Choice]| all.iter().find(|it| it.function == *function).cloned();
        let is_first_run = choices.is_empty() && unticked.is_empty();
        among(choices).map_or_else(|| (is_first_run, among(unticked).unwrap_or(default)), |choice| (true, choice))
    }
}

async fn prepare_page(site: Shared, caller: Caller, numbers: Numbers) -> Reply<Prepare> {
    let (frame, Json(earlier)) =
        (Frame::of(&caller, "/generate"), generations::list(site, caller, Query(Paging::default().of(10))).await?);
    Ok(Prepare { frame, numbers, earlier: earlier.items })
}

pub async fn prepare_form(site: Shared, caller: Caller) -> Reply<Response> {
    render(StatusCode::OK, prepare_page(site, caller, Numbers::default()).await?)
}

pub async fn prepare(site: Shared, caller: Caller, mut form: Upload) -> Reply<Response> {
    let [requirement, design, program] =
        ["requirement", "design", "program"].map(|name| form.field(name).trim().to_owned());
    let numbers = Numbers { requirement, design, program };
    let prepared = match form.files.pop() {
        Some((name, content)) => site.prepare(&caller, numbers.clone(), name, content).await,
        None => Err(Refusal::bad("Choose a source file.")),
    };
    match prepared {
        Ok(id) => go_to(&format!("/generate/{id}")),
        Err(refusal) => {
            let mut page = prepare_page(site, caller, numbers).await?;
            render(page.frame.refused(refusal)?, page)
        }
    }
}

pub async fn generate_form(site: Shared, caller: Caller, id: Path<i64>) -> Reply<Response> {
    let frame = Frame::of(&caller, "/generate");
    let Json(generation) = generations::show(site, caller, id).await?;
    render(StatusCode::OK, Generate { frame, generation, seed: String::new() })
}

fn choice_in(form: &HashMap<String, String>, function: usize) -> Choice {
    fn number<T: FromStr>(text: &str) -> Option<T> {
        text.trim().parse().ok()
    }
    let field = |name: &str| form.get(&format!("{name}-{function}")).map_or("", String::as_str);
    Choice {
        function,
        method: METHODS.iter().find(|(_, id, _)| *id == field("method")).map_or(Method::Guided, |(method, ..)| *method),
        ranges: field("ranges").into(),
        lengths: field("lengths").into(),
        population: number(field("population")),
        mutation: number(field("mutation")),
        crossover: number(field("crossover")),
    }
}

pub async fn generate(
    site: Shared,
    caller: Caller,
    Path(id): Path<i64>,
    Form(form): Form<HashMap<String, String>>,
) -> Reply<Response> {
    let Json(mut generation) = generations::show(site.clone(), caller.clone(), Path(id)).await?;
    let document = &mut generation.document;
    let typed = (0..document.functions.len()).map(|function| choice_in(&form, function));
    (document.choices, document.unticked) = typed.partition(|it| form.contains_key(&format!("cover-{}", it.function)));
    let seed = form.get("seed").map_or("", |seed| seed.trim()).to_owned();
    let order =
        Order { choices: document.choices.clone(), unticked: document.unticked.clone(), seed: seed.parse().ok() };
    let mut frame = Frame::of(&caller, "/generate");
    let started = match order.seed {
        None if !seed.is_empty() => Err(Refusal::bad("A seed is a whole number, such as that of an earlier run.")),
        _ => generations::run(site, caller, Path(id), Json(order)).await,
    };
    match started {
        Ok(_) => go_to(&format!("/generate/{id}/results")),
        Err(refusal) => render(frame.refused(refusal)?, Generate { frame, generation, seed }),
    }
}

pub async fn results(site: Shared, caller: Caller, id: Path<i64>) -> Reply<Response> {
    let (frame, Json(generation)) = (Frame::of(&caller, "/generate"), generations::show(site, caller, id).await?);
    let error = generation.document.error.clone();
    render(
        StatusCode::OK,
        Results { frame: Frame { is_live: generation.running.is_some(), error, ..frame }, generation },
    )
}
