//! Questions, answers and announcements.

use super::{Guest, on_the_clock};
use crate::{
    contests::Message,
    forms::FormKey,
    http::{
        extract::Shared,
        pages::{
            form::Upload,
            frame::{Frame, show, show_as},
        },
    },
    policy::Action,
    refusal::{Refusal, Reply},
};
use askama::Template;
use assize_contest::{
    Audience,
    objects::{Clarification, Problem},
};
use axum::{extract::State, response::Response};
use std::collections::HashMap;

#[derive(Template)]
#[template(path = "contest/clarifications.html")]
struct Clarifications {
    frame: Frame,
    /// For the jury, those that wait for an answer come first. The rest are by their last message, the newest first.
    threads: Vec<Vec<Clarification>>,
    problems: Vec<Problem>,
    /// Each one's id and name.
    teams: Vec<(String, String)>,
    is_jury: bool,
    /// As it was sent, where it was refused.
    form: Upload,
}

fn is_open(thread: &[Clarification]) -> bool {
    thread.last().is_some_and(|last| last.from_team_id.is_some())
}

fn threads_of(all: Vec<Clarification>) -> Vec<Vec<Clarification>> {
    let mut threads: Vec<Vec<Clarification>> = Vec::new();
    let mut places: HashMap<String, usize> = HashMap::new();
    for message in all {
        let place = message.reply_to_id.as_ref().and_then(|id| places.get(id).copied()).unwrap_or(threads.len());
        threads.resize_with(threads.len().max(place + 1), Vec::new);
        places.insert(message.id.clone(), place);
        threads[place].push(message);
    }
    threads
}

impl Clarifications {
    fn new(guest: &Guest, form: Upload) -> Self {
        let frame = guest.frame("/clarifications");
        let is_jury = guest.seat.audience == Audience::Jury;
        let mut threads = threads_of(guest.seat.clarifications());
        threads.sort_by_key(|thread| (is_jury && is_open(thread), thread.last().map(|last| last.time)));
        threads.reverse();
        let mut teams = guest.seat.about(|record| {
            Vec::from_iter(record.teams.values().map(|team| (team.id.clone(), team.shown_name().to_owned())))
        });
        teams.sort_by_cached_key(|(_, name)| name.to_lowercase());
        let are_out = !guest.seat.about(|record| record.hides_problems());
        let problems = if are_out { guest.seat.problems() } else { Vec::new() };
        Self { frame, threads, problems, teams, is_jury, form }
    }

    fn name_of(&self, team: &str) -> &str {
        self.teams.iter().find(|(id, _)| id == team).map_or("", |(_, name)| name)
    }

    fn problem_of(&self, message: &Clarification) -> Option<&Problem> {
        self.problems.iter().find(|problem| message.problem_id.as_ref() == Some(&problem.id))
    }
}

fn message_in(guest: &Guest, form: &Upload) -> Reply<Message> {
    let text = form.field("text").trim().to_owned();
    let Some(id) = form.given("reply_to") else {
        return Ok(Message { text, problem: form.given("problem"), to_team: form.given("team"), reply_to: None });
    };
    let question = guest.seat.clarifications().into_iter().find(|it| it.id == id);
    let question = question.ok_or_else(|| Refusal::not_found("question"))?;
    let quoted = || Vec::from_iter(question.text.lines().map(|line| format!("> {line}"))).join("\n");
    let (text, to_team) = match form.field("to") {
        "all, quoted" if !text.is_empty() => (format!("{}\n\n{text}", quoted()), None),
        "all" => (text, None),
        _ => (text, question.from_team_id),
    };
    Ok(Message { text, problem: question.problem_id, to_team, reply_to: Some(id) })
}

pub async fn page(guest: Guest) -> Reply<Response> {
    show(Clarifications::new(&guest, Upload::default()))
}

pub async fn send(State(site): Shared, guest: Guest, key: FormKey, form: Upload) -> Reply<Response> {
    guest.seat.require(Action::Submit)?;
    let sent = async { site.contests.clarify(&guest.seat, message_in(&guest, &form)?, key).await };
    match sent.await {
        Ok(_) => guest.go_to("/clarifications"),
        Err(refusal) => {
            let mut page = Clarifications::new(&guest, form);
            show_as(page.frame.refused(refusal)?, page)
        }
    }
}
