//! A roster's preview, in which the teacher confirms its columns or picks others.

use super::{
    form::Upload,
    frame::{Frame, show_as},
    people::{Accounts, SECTION, go_to_links},
};
use crate::{
    forms::FormKey,
    http::extract::{Session, Shared, Visitor},
    members::model::Planned,
    paging::Paging,
    policy::{Action, Member, Role},
    refusal::{Reply, blocking},
};
use askama::Template;
use assize_classroom::{Columns, Entrant, List};
use assize_judge::Digest;
use axum::{extract::State, http::StatusCode, response::Response};

struct Reading {
    /// As CSV.
    roster: String,
    first_row: Vec<String>,
    columns: Columns,
    people: Vec<Entrant>,
    role: Role,
}

#[derive(Template)]
#[template(path = "roster.html")]
struct Preview {
    frame: Frame,
    reading: Reading,
    planned: Vec<Planned>,
}

impl Reading {
    /// The columns are guessed, unless the form is a preview's.
    fn of(form: &Upload) -> Reply<Self> {
        let roster = match form.files.first() {
            Some((_, content)) => List::text_of(content)?,
            None => form.field("roster").into(),
        };
        let list = List::parse(&roster)?;
        let picked = |name| form.field(name).parse().ok();
        let has_header = !form.field("has_header").is_empty();
        let columns = match form.field("seen").is_empty() {
            true => list.guess(),
            false => {
                Columns { has_header, name: picked("name"), last_name: picked("last_name"), login: picked("login") }
            }
        };
        Ok(Self {
            first_row: list.first_row().into(),
            people: list.entrants(columns),
            columns,
            roster,
            role: role_in(form),
        })
    }

    /// Accounts are made only as a preview has shown them.
    fn digest(&self) -> String {
        Digest::of(&Vec::from_iter(self.people.iter().map(|it| (&it.login, &it.name)))).to_string()
    }
}

impl Preview {
    fn new(member: &Member, reading: Reading) -> Self {
        Self { frame: Frame::within(member, SECTION), reading, planned: Vec::new() }
    }

    fn new_count(&self) -> usize {
        self.planned.iter().filter(|person| person.member.is_none()).count()
    }
}

fn role_in(form: &Upload) -> Role {
    Role::ALL.into_iter().find(|role| role.to_string() == form.field("role")).unwrap_or_default()
}

pub async fn enrol(
    State(site): Shared,
    Session(caller): Session,
    Visitor(member): Visitor,
    key: FormKey,
    form: Upload,
) -> Reply<Response> {
    member.require(Action::ManagePeople)?;
    let (reading, form) = blocking(move || Ok((Reading::of(&form), form))).await?;
    let reading = match reading {
        Ok(reading) => reading,
        Err(refusal) => {
            let mut page = Accounts::new(&site, &caller, &member, Paging::default()).await?;
            page.roster = form.field("roster").into();
            page.role = role_in(&form);
            return show_as(page.frame.refused(refusal)?, page);
        }
    };
    if form.field("step") == "enrol" && form.field("seen") == reading.digest() {
        site.members.enrol(&member, &reading.people, reading.role, Some(caller.handout(key))).await?;
        return go_to_links(&member, key);
    }
    let mut page = Preview::new(&member, reading);
    let status = match site.members.plan(&member, &page.reading.people).await {
        Ok(planned) => {
            page.planned = planned;
            StatusCode::OK
        }
        Err(refusal) => page.frame.refused(refusal)?,
    };
    show_as(status, page)
}
