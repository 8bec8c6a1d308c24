//! A contest's teams: adding them, their passwords, and disqualifying one.

use super::{Guest, holding::Cautions};
use crate::{
    addresses::escaped,
    contests::{Slips, TeamAccount, Whose},
    forms::FormKey,
    http::{
        extract::Shared,
        pages::{
            form::Upload,
            frame::{Confirmation, Frame, show, show_as},
        },
        places::Name,
    },
    policy::Action,
    refusal::{Refusal, Reply, blocking},
    site::Site,
};
use askama::Template;
use assize_contest::{
    Record,
    objects::Team,
    package::{Entrant, read_list},
};
use axum::{
    extract::{Query, State},
    http::header,
    response::{IntoResponse, Response},
};
use serde::Deserialize;

struct Listed {
    team: Team,
    organization: String,
    groups: String,
    account: TeamAccount,
}

#[derive(Template)]
#[template(path = "contest/teams.html")]
struct Teams {
    frame: Frame,
    teams: Vec<Listed>,
    /// A list that was refused.
    typed: String,
}

#[derive(Template)]
#[template(path = "contest/standing.html")]
struct Standing {
    frame: Frame,
    team: Team,
    has_started: bool,
}

#[derive(Template)]
#[template(path = "contest/passwords.html")]
struct Passwords {
    frame: Frame,
    slips: Slips,
    form: FormKey,
}

#[derive(Deserialize)]
pub struct Wanted {
    team: Option<String>,
    all: Option<String>,
    csv: Option<String>,
}

impl Teams {
    async fn new(site: &Site, guest: &Guest, typed: &str) -> Reply<Self> {
        let accounts = site.contests.team_accounts(&guest.seat).await?;
        let listed = |record: &Record, account: TeamAccount| {
            let team = record.teams.get(&account.id)?.clone();
            let groups = Vec::from_iter(team.groups().iter().filter_map(|id| Some(&*record.groups.get(id)?.name)));
            Some(Listed {
                organization: record.organization_of(&team).into(),
                groups: groups.join(", "),
                team,
                account,
            })
        };
        let teams = guest.seat.about(|record| accounts.into_iter().filter_map(|it| listed(record, it)).collect());
        Ok(Self { frame: guest.frame("/teams"), teams, typed: typed.into() })
    }

    fn without_password(&self) -> usize {
        self.teams.iter().filter(|it| it.account.is_in_charge && !it.account.has_password).count()
    }
}

fn team_of(guest: &Guest, id: &str) -> Reply<Team> {
    guest.seat.about(|record| record.teams.get(id).cloned()).ok_or_else(|| Refusal::not_found("team"))
}

async fn list_in(form: &Upload) -> Reply<Vec<Entrant>> {
    let (name, content) = match (&form.files[..], form.given("list")) {
        ([file], None) => file.clone(),
        ([], Some(typed)) => ("The list".into(), typed.into_bytes()),
        _ => return Err(Refusal::invalid("Choose one file, or paste a list.")),
    };
    blocking(move || Ok(read_list(&name, &content)?)).await
}

pub async fn page(State(site): Shared, guest: Guest) -> Reply<Response> {
    show(Teams::new(&site, &guest, "").await?)
}

pub async fn enrol(State(site): Shared, guest: Guest, form: Upload) -> Reply<Response> {
    guest.seat.require(Action::RunContest)?;
    let enrolled = async { site.contests.enrol(&guest.seat, &list_in(&form).await?, &[]).await };
    match enrolled.await {
        Ok((_, cautions)) if cautions.is_empty() => guest.go_to("/teams"),
        Ok((_, cautions)) => {
            let next = guest.seat.course().home() + "/teams";
            show(Cautions { frame: guest.frame("/teams"), heading: "The teams are added", cautions, next })
        }
        Err(refusal) => {
            let mut page = Teams::new(&site, &guest, form.field("list")).await?;
            show_as(page.frame.refused(refusal)?, page)
        }
    }
}

pub async fn standing_form(guest: Guest, Name(id): Name) -> Reply<Response> {
    guest.seat.require(Action::RunContest)?;
    let has_started = guest.seat.about(|record| record.state.started.is_some());
    show(Standing { frame: guest.frame("/teams"), team: team_of(&guest, &id)?, has_started })
}

pub async fn set_standing(State(site): Shared, guest: Guest, Name(id): Name, form: Upload) -> Reply<Response> {
    match form.field("step") {
        "remove" => site.contests.remove_team(&guest.seat, &id).await?,
        step => site.contests.disqualify(&guest.seat, &id, step == "out", form.field("reason")).await?,
    }
    guest.go_to("/teams")
}

pub async fn confirm_passwords(guest: Guest, Query(wanted): Query<Wanted>) -> Reply<Response> {
    guest.seat.require(Action::RunContest)?;
    let (whose, query) = match wanted.team {
        Some(id) => (team_of(&guest, &id)?.name, format!("&team={}", escaped(&id))),
        None => ("every team".into(), "&all".into()),
    };
    show(Confirmation {
        frame: guest.frame("/teams"),
        question: format!("Give {whose} a new password?"),
        consequence: "The old one stops working, and whoever has signed in with it is signed out.".into(),
        button: "Make it",
        query,
        back: guest.seat.course().home() + "/teams",
    })
}

pub async fn make_passwords(
    State(site): Shared,
    guest: Guest,
    form: FormKey,
    Query(wanted): Query<Wanted>,
) -> Reply<Response> {
    let handout = guest.caller_who_may(Action::RunContest)?.handout(form);
    let whose = match wanted {
        Wanted { team: Some(id), .. } => Whose::Team(id),
        Wanted { all: Some(_), .. } => Whose::All,
        _ => Whose::WithoutOne,
    };
    site.contests.make_passwords(&guest.seat, whose, handout).await?;
    guest.go_to(&format!("/passwords?form={form}"))
}

pub async fn slips(State(site): Shared, guest: Guest, form: FormKey, Query(wanted): Query<Wanted>) -> Reply<Response> {
    let handout = guest.caller_who_may(Action::RunContest)?.handout(form);
    let slips = site.contests.slips(&guest.seat, &site.address, handout).await?;
    if wanted.csv.is_none() {
        return show(Passwords { frame: guest.frame("/teams"), slips, form });
    }
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"passwords.csv\""),
    ];
    Ok((headers, slips.as_csv()?).into_response())
}
