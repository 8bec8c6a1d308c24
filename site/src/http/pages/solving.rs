//! A problem's page, where a student reads it, runs a program and submits it.

use super::{
    form::Upload,
    frame::{Frame, go_to, show, show_as},
    program::{Editor, program_in},
    terms,
};
use crate::{
    assignments::{
        self,
        model::{Rules, Window},
    },
    forms::FormKey,
    http::{
        extract::{Shared, Visitor},
        places::{FileName, Name},
    },
    paging::Paging,
    policy::{Action, Member},
    problems::model::{Attachment, ProblemDetails, Shown},
    refusal::Reply,
    site::Site,
    submissions::model::{Selection, Submission},
};
use askama::Template;
use assize_judge::Source;
use axum::{extract::State, response::Response};

const RECENT: u32 = 5;

#[derive(Template)]
#[template(path = "problem.html")]
struct ProblemPage<'a> {
    frame: Frame,
    problem: ProblemDetails,
    address: String,
    /// What the addresses of its statement's files start with.
    files: String,
    editor: Editor<'a>,
    recent: Vec<Submission>,
    has_stale_verdicts: bool,
    /// Of its assignment.
    terms: Option<(Rules, Window)>,
    attempts_used: i64,
    now: i64,
}

impl<'a> ProblemPage<'a> {
    async fn new(site: &'a Site, member: &Member, name: &str, form: Option<Upload>) -> Reply<Self> {
        let (listing, offer) = site.problems.get_offer(member, Action::ReadProblems, name).await?;
        let own = Selection { account: Some(member.id()), problem: Some(name.into()), ..Selection::default() };
        let terms = assignments::terms_of(&site.database, member, &listing).await?;
        Ok(Self {
            frame: Frame::within(member, ""),
            problem: site.problems.details(member, &listing, &offer).await?,
            address: member.course.address_of_problem(name),
            files: member.course.address_of_files(name),
            editor: Editor::new(site, member, (&listing, &offer), form).await?,
            recent: site.submissions.list(member, own, Paging::default().of(RECENT)).await?.items,
            has_stale_verdicts: site.problems.wants_rejudging(member, &listing).await?,
            attempts_used: site.submissions.attempts_used(member, &listing, terms.as_ref()).await?,
            terms,
            now: site.database.clock.now(),
        })
    }

    /// What a student should know before they press the button.
    fn warning(&self) -> Option<String> {
        let (rules, window) = self.terms.as_ref().filter(|_| !self.frame.may(Action::IgnoreLimits))?;
        if window.is_closed_at(self.now) {
            let after = if rules.has_practice {
                "A submission is practice, and earns nothing."
            } else {
                "No submission is taken."
            };
            return Some(format!("{} is closed. {after}", rules.title));
        }
        let late = window.due_at.filter(|due| *due < self.now).map(|_| "A submission now is late.".to_owned());
        let left =
            window.max_attempts.map(|most| format!("Attempts left: {} of {most}.", (most - self.attempts_used).max(0)));
        [late, left].into_iter().flatten().reduce(|first, second| format!("{first} {second}"))
    }
}

async fn program(site: &Site, member: &Member, name: &str, form: &Upload) -> Reply<Source> {
    let (_, offer) = site.problems.get_offer(member, Action::Submit, name).await?;
    program_in(form, &site.machine.judge, &site.problems.languages_of(&offer))
}

pub async fn problem(State(site): Shared, Visitor(member): Visitor, Name(name): Name) -> Reply<Response> {
    show(ProblemPage::new(&site, &member, &name, None).await?)
}

pub async fn file(
    State(site): Shared,
    Visitor(member): Visitor,
    Name(name): Name,
    FileName(file): FileName,
) -> Reply<Attachment> {
    site.problems.attachment(&member, &name, &file).await
}

pub async fn submit(
    State(site): Shared,
    Visitor(member): Visitor,
    Name(name): Name,
    key: FormKey,
    form: Upload,
) -> Reply<Response> {
    let arrived_at = site.database.clock.now();
    let stored = async {
        let source = program(&site, &member, &name, &form).await?;
        site.submissions.hand_in(&member, &name, source, key, arrived_at).await
    };
    match stored.await {
        Ok(id) => go_to(&format!("/submissions/{id}")),
        Err(refusal) => {
            let mut page = ProblemPage::new(&site, &member, &name, Some(form)).await?;
            show_as(page.frame.refused(refusal)?, page)
        }
    }
}

pub async fn run(State(site): Shared, Visitor(member): Visitor, Name(name): Name, form: Upload) -> Reply<Response> {
    let running = async {
        let source = program(&site, &member, &name, &form).await?;
        site.runs.of_student(&member, &name, source, form.field("input").into()).await
    };
    let ran = running.await;
    let mut page = ProblemPage::new(&site, &member, &name, Some(form)).await?;
    match ran {
        Ok(ran) => show(ProblemPage { editor: Editor { ran: Some(ran), ..page.editor }, ..page }),
        Err(refusal) => show_as(page.frame.refused(refusal)?, page),
    }
}
