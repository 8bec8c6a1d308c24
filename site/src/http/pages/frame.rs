//! What every page has around its own part, and the ways in which a page's handler ends.

use crate::{
    accounts::model::{Account, Caller},
    forms::FormKey,
    policy::Action,
    refusal::{Refusal, Reply},
};
use askama::Template;
use axum::{
    http::StatusCode,
    response::{Html, IntoResponse, Redirect, Response},
};

/// Each link of the navigation: its address, its words, and what one must be allowed to do to see it.
const LINKS: [(&str, &str, Action); 5] = [
    ("/", "Problems", Action::ReadProblems),
    ("/submissions", "Submissions", Action::Submit),
    ("/standings", "Standings", Action::SeeEveryonesWork),
    ("/accounts", "Accounts", Action::ManageAccounts),
    ("/generate", "Generate tests", Action::GenerateTests),
];

#[derive(Default)]
pub struct Frame {
    pub account: Option<Account>,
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
        Self { account: Some(caller.account.clone()), section, ..Self::default() }
    }

    pub fn live_if(self, is_live: bool) -> Self {
        Self { is_live, ..self }
    }

    fn may(&self, action: Action) -> bool {
        self.account.as_ref().is_some_and(|account| account.actor().may(action))
    }

    pub fn manages_problems(&self) -> bool {
        self.may(Action::ManageProblems)
    }

    pub fn sees_everyones_work(&self) -> bool {
        self.may(Action::SeeEveryonesWork)
    }

    pub fn links(&self) -> Vec<(&'static str, &'static str)> {
        LINKS.iter().filter(|(.., action)| self.may(*action)).map(|(address, words, _)| (*address, *words)).collect()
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
