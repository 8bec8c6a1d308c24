//! The three pages of test generation.

use super::{Frame, form::Upload, go_to, render};
use crate::{
    export::coverage,
    web::{
        Refusal, Reply, Shared,
        access::Caller,
        generations::{self, Choice, Entry, Generation, Numbers, Order},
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

const METHODS: [(Method, &str, &str); 4] = [
    (Method::Guided, "guided", "Guided"),
    (Method::Ga, "ga", "Genetic algorithm"),
    (Method::Pso, "pso", "Particle swarm"),
    (Method::Random, "random", "Random"),
];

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
        let earlier = &self.generation.document.choices;
        let default = Choice {
            function: *function,
            method: Method::Guided,
            ranges: "0..1000".into(),
            population: Some(50),
            mutation: Some(0.9),
            crossover: Some(0.3),
        };
        earlier
            .iter()
            .find(|it| it.function == *function)
            .map_or((earlier.is_empty(), default), |choice| (true, choice.clone()))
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
    render(
        StatusCode::OK,
        Generate { frame: Frame::of(&caller, "/generate"), generation: generations::show(site, caller, id).await?.0 },
    )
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
    let ticked =
        (0..generation.document.functions.len()).filter(|function| form.contains_key(&format!("cover-{function}")));
    generation.document.choices = ticked.map(|function| choice_in(&form, function)).collect();
    let (order, mut frame) =
        (Order { choices: generation.document.choices.clone(), seed: None }, Frame::of(&caller, "/generate"));
    match generations::run(site, caller, Path(id), Json(order)).await {
        Ok(_) => go_to(&format!("/generate/{id}/results")),
        Err(refusal) => render(frame.refused(refusal)?, Generate { frame, generation }),
    }
}

pub async fn results(site: Shared, caller: Caller, id: Path<i64>) -> Reply<Response> {
    let (frame, Json(generation)) = (Frame::of(&caller, "/generate"), generations::show(site, caller, id).await?);
    let error = generation.document.error.clone().filter(|_| generation.running.is_none());
    render(
        StatusCode::OK,
        Results { frame: Frame { is_live: generation.running.is_some(), error, ..frame }, generation },
    )
}
