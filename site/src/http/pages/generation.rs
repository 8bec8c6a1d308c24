//! The three pages of test generation.

use super::{
    form::Upload,
    frame::{Frame, go_to, show, show_as},
};
use crate::{
    accounts::model::Caller,
    forms::FormKey,
    generations::model::{Choice, Document, Entry, Generation, Numbers, Order},
    http::{
        downloads::Download,
        extract::{Session, Shared},
    },
    ids::GenerationId,
    paging::Paging,
    refusal::{Reason, Refusal, Reply},
    site::Site,
};
use askama::Template;
use assize_search::{
    Method,
    export::{self as coverage, METHODS},
};
use axum::{
    Form,
    extract::{Path, Query, State},
    response::Response,
};
use std::collections::HashMap;

/// A longer path is folded away.
const PATH_BYTES: usize = 24;
const EARLIER_SHOWN: u32 = 10;
const SECTION: &str = "/generate";

#[derive(Template)]
#[template(path = "prepare.html")]
struct Prepare {
    frame: Frame,
    numbers: Numbers,
    earlier: Vec<Entry>,
}

#[derive(Template)]
#[template(path = "generate.html")]
struct Generate {
    frame: Frame,
    generation: Generation,
    /// As it was typed.
    seed: String,
}

#[derive(Template)]
#[template(path = "results.html")]
struct Results {
    frame: Frame,
    generation: Generation,
}

impl Prepare {
    async fn new(site: &Site, caller: &Caller, numbers: Numbers) -> Reply<Self> {
        let earlier = site.generations.list(caller.actor, Paging::default().of(EARLIER_SHOWN)).await?.items;
        Ok(Self { frame: Frame::of(caller, SECTION), numbers, earlier })
    }
}

impl Generate {
    /// Whether a function is ticked, and its parameters: as last time, or the paper's defaults.
    fn choice(&self, function: &usize) -> (bool, Choice) {
        let Document { choices, unticked, .. } = &self.generation.document;
        let among = |all: &[Choice]| all.iter().find(|it| it.function == *function).cloned();
        if let Some(choice) = among(choices) {
            return (true, choice);
        }
        let default = Choice {
            function: *function,
            method: Method::Guided,
            ranges: "0..1000".into(),
            lengths: String::new(),
            population: Some(50),
            mutation: Some(0.9),
            crossover: Some(0.3),
        };
        let is_first_run = choices.is_empty() && unticked.is_empty();
        (is_first_run, among(unticked).unwrap_or(default))
    }
}

pub async fn prepare_form(State(site): Shared, Session(caller): Session) -> Reply<Response> {
    show(Prepare::new(&site, &caller, Numbers::default()).await?)
}

pub async fn prepare(State(site): Shared, Session(caller): Session, key: FormKey, mut form: Upload) -> Reply<Response> {
    let typed = |name| form.field(name).trim().to_owned();
    let numbers = Numbers { requirement: typed("requirement"), design: typed("design"), program: typed("program") };
    let prepared = match form.files.pop() {
        Some((name, content)) => site.generations.prepare(caller.actor, numbers.clone(), name, content, key).await,
        None => Err(Refusal::invalid("Choose a source file.")),
    };
    match prepared {
        Ok(id) => go_to(&format!("/generate/{id}")),
        Err(refusal) => {
            let mut page = Prepare::new(&site, &caller, numbers).await?;
            show_as(page.frame.refused(refusal)?, page)
        }
    }
}

pub async fn generate_form(
    State(site): Shared,
    Session(caller): Session,
    Path(id): Path<GenerationId>,
) -> Reply<Response> {
    let generation = site.generations.show(caller.actor, id).await?;
    show(Generate { frame: Frame::of(&caller, SECTION), generation, seed: String::new() })
}

fn choice_in(form: &HashMap<String, String>, function: usize) -> Choice {
    let field = |name: &str| form.get(&format!("{name}-{function}")).map_or("", String::as_str);
    let method = METHODS.iter().find(|(_, id, _)| *id == field("method"));
    Choice {
        function,
        method: method.map_or(Method::Guided, |(method, ..)| *method),
        ranges: field("ranges").into(),
        lengths: field("lengths").into(),
        population: field("population").trim().parse().ok(),
        mutation: field("mutation").trim().parse().ok(),
        crossover: field("crossover").trim().parse().ok(),
    }
}

pub async fn generate(
    State(site): Shared,
    Session(caller): Session,
    Path(id): Path<GenerationId>,
    Form(form): Form<HashMap<String, String>>,
) -> Reply<Response> {
    let mut generation = site.generations.show(caller.actor, id).await?;
    let document = &mut generation.document;
    let typed = (0..document.functions.len()).map(|function| choice_in(&form, function));
    let is_ticked = |choice: &Choice| form.contains_key(&format!("cover-{}", choice.function));
    (document.choices, document.unticked) = typed.partition(is_ticked);
    let seed = form.get("seed").map_or("", |seed| seed.trim()).to_owned();
    let order =
        Order { choices: document.choices.clone(), unticked: document.unticked.clone(), seed: seed.parse().ok() };
    let started = if order.seed.is_none() && !seed.is_empty() {
        Err(Refusal::invalid("A seed is a whole number, such as that of an earlier run."))
    } else {
        site.generations.start(caller.actor, id, order).await
    };
    // A second click finds the run of the first under way.
    let is_in_conflict = started.as_ref().is_err_and(|refusal| refusal.reason == Reason::Conflict);
    let is_repeated = is_in_conflict && site.generations.show(caller.actor, id).await?.running.is_some();
    let mut page = Generate { frame: Frame::of(&caller, SECTION), generation, seed };
    match if is_repeated { Ok(()) } else { started } {
        Ok(()) => go_to(&format!("/generate/{id}/results")),
        Err(refusal) => show_as(page.frame.refused(refusal)?, page),
    }
}

pub async fn results(State(site): Shared, Session(caller): Session, Path(id): Path<GenerationId>) -> Reply<Response> {
    let generation = site.generations.show(caller.actor, id).await?;
    let mut frame = Frame::of(&caller, SECTION).live_if(generation.running.is_some());
    frame.error.clone_from(&generation.document.error);
    show(Results { frame, generation })
}

pub async fn export(
    State(site): Shared,
    Session(caller): Session,
    Path(id): Path<GenerationId>,
    Query(download): Query<Download>,
) -> Reply<Response> {
    let generation = site.generations.show(caller.actor, id).await?;
    download.of_cases(generation.document.results).await
}
