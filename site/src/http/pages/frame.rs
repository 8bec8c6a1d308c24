//! What every page has around its own part, and the ways in which a page's handler ends.

use crate::{
    accounts::model::Caller,
    addresses::escaped,
    contests::watching::News,
    forms::FormKey,
    policy::{Action, Actor, Course, Member, SiteAction},
    refusal::{Refusal, Reply},
};
use askama::Template;
use axum::{
    http::StatusCode,
    response::{Html, IntoResponse, Redirect, Response},
};

pub const ROWS_ON_A_PAGE: u32 = 300;

/// Each link of a course's navigation: its address, its words, and what one must be allowed to do to see it.
const LINKS: [(&str, &str, Action); 7] = [
    ("", "Overview", Action::ReadProblems),
    ("/submissions", "Submissions", Action::Submit),
    ("/grades", "Grades", Action::Submit),
    ("/standings", "Standings", Action::SeeEveryonesWork),
    ("/accounts", "People", Action::ManagePeople),
    ("/log", "Log", Action::SeeEveryonesWork),
    ("/settings", "Settings", Action::ManageCourse),
];
/// The same for a contest, whose first links are for anyone. With `true`, it is one of its course's own pages.
const CONTEST_LINKS: [(&str, &str, Option<Action>, bool); 8] = [
    ("", "Problems", None, false),
    ("/scoreboard", "Scoreboard", None, false),
    ("/clarifications", "Clarifications", None, false),
    ("/jury", "Jury", Some(Action::SeeSecrets), false),
    ("/submissions", "Submissions", Some(Action::SeeEveryonesWork), true),
    ("/teams", "Teams", Some(Action::SeeSecrets), false),
    ("/accounts", "People", Some(Action::ManagePeople), true),
    ("/log", "Log", Some(Action::SeeEveryonesWork), true),
];
const SITE_LINKS: [(&str, &str, Option<SiteAction>); 4] = [
    ("/courses", "Courses", None),
    ("/contests", "Contests", None),
    ("/generate", "Generate tests", Some(SiteAction::GenerateTests)),
    ("/administration", "Administration", Some(SiteAction::ManagePlatforms)),
];

#[derive(Default)]
pub struct Frame {
    /// With their name.
    pub reader: Option<(Actor, String)>,
    /// On a page of a course.
    pub member: Option<Member>,
    /// On a page of a contest, which anyone may read.
    pub contest: Option<(Course, News)>,
    /// The link of the navigation that the page is under.
    pub section: &'static str,
    /// Why the form on this page was refused.
    pub error: Option<String>,
    /// Whether the page waits for the judge, and renews itself.
    pub is_live: bool,
    /// A form that must not act twice has it in its address.
    pub form_key: FormKey,
}

impl Frame {
    pub fn of(caller: &Caller, section: &'static str) -> Self {
        Self { reader: Some((caller.actor, caller.account.name.clone())), section, ..Self::default() }
    }

    pub fn within(member: &Member, section: &'static str) -> Self {
        Self {
            reader: Some((member.actor, member.name.clone())),
            member: Some(member.clone()),
            section,
            ..Self::default()
        }
    }

    pub fn live_if(self, is_live: bool) -> Self {
        Self { is_live, ..self }
    }

    pub fn may(&self, action: Action) -> bool {
        self.member.as_ref().is_some_and(|member| member.may(action))
    }

    pub fn may_on_the_site(&self, action: SiteAction) -> bool {
        self.reader.as_ref().is_some_and(|(actor, _)| actor.may(action))
    }

    /// In a course that has set no zone, the reader's own serves better.
    pub fn has_own_clock(&self) -> bool {
        self.course().is_some_and(|course| course.zone.name() != "UTC")
    }

    pub fn manages_problems(&self) -> bool {
        self.may(Action::ManageProblems)
    }

    pub fn sees_everyones_work(&self) -> bool {
        self.may(Action::SeeEveryonesWork)
    }

    pub fn course(&self) -> Option<&Course> {
        self.member.as_ref().map(|member| &member.course).or(self.contest.as_ref().map(|(course, _)| course))
    }

    pub fn is_in_contest(&self) -> bool {
        self.course().is_some_and(|course| course.is_contest)
    }

    /// What the addresses in its course start with.
    pub fn base(&self) -> String {
        self.course().map(Course::base).unwrap_or_default()
    }

    /// Of one of its course's problems, assignments or accounts.
    pub fn address_of(&self, kind: &str, name: impl ToString) -> String {
        format!("{}/{kind}/{}", self.base(), escaped(&name.to_string()))
    }

    pub fn home(&self) -> String {
        self.course().map_or("/".into(), Course::home)
    }

    /// A time on its course's clock.
    pub fn when(&self, seconds: &i64) -> String {
        self.course().map(|course| course.zone.in_words(*seconds)).unwrap_or_default()
    }

    /// Each with its address, its words, and whether the page is under it.
    pub fn links(&self) -> Vec<(String, &'static str, bool)> {
        if self.is_in_contest() {
            let address = |path, is_of_course| if is_of_course { self.base() } else { self.home() } + path;
            let allowed = CONTEST_LINKS.iter().filter(|(_, _, action, _)| action.is_none_or(|action| self.may(action)));
            return allowed.map(|(path, words, _, is)| (address(*path, *is), *words, *path == self.section)).collect();
        }
        let address = |path: &str| if path.is_empty() { self.home() } else { self.base() + path };
        let allowed = LINKS.iter().filter(|(.., action)| self.may(*action));
        allowed.map(|(path, words, _)| (address(path), *words, *path == self.section)).collect()
    }

    pub fn site_links(&self) -> Vec<(String, &'static str, bool)> {
        if self.member.as_ref().is_some_and(Member::is_team) {
            return vec![("/contests".into(), "Contests", false)];
        }
        let allowed = SITE_LINKS.iter().filter(|(.., action)| action.is_none_or(|action| self.may_on_the_site(action)));
        allowed.map(|(path, words, _)| (path.to_string(), *words, *path == self.section)).collect()
    }

    /// Keeps a refusal that the user can mend for the page to show, and returns the page's status.
    pub fn refused(&mut self, refusal: Refusal) -> Reply<StatusCode> {
        if refusal.is_ours() {
            return Err(refusal);
        }
        self.error = Some(refusal.message);
        Ok(refusal.reason.into())
    }
}

pub fn show(page: impl Template) -> Reply<Response> {
    show_as(StatusCode::OK, page)
}

pub fn show_as(status: StatusCode, page: impl Template) -> Reply<Response> {
    Ok((status, Html(page.render()?)).into_response())
}

pub fn go_to(address: &str) -> Reply<Response> {
    Ok(Redirect::to(address).into_response())
}

/// Asks before something is lost. Its form is sent to the page's own address.
#[derive(Template)]
#[template(path = "confirm.html")]
pub struct Confirmation {
    pub frame: Frame,
    pub question: String,
    pub consequence: String,
    pub button: &'static str,
    /// Added to the form's query, with a leading `&`.
    pub query: String,
    /// Where Cancel leads.
    pub back: String,
}
