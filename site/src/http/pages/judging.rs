//! What a student does: read a problem, submit to it, and see the verdicts.

use super::{
    form::Upload,
    frame::{Frame, go_to, show, show_as},
    program::program_in,
};
use crate::{
    accounts::model::Caller,
    addresses::{self, escaped},
    forms::FormKey,
    http::extract::{Session, Shared},
    hunts::model::Hunt,
    ids::SubmissionId,
    paging::{Page, Paging},
    problems::model::{Attachment, ProblemDetails, Shown, Summary},
    refusal::Reply,
    site::Site,
    submissions::model::{Selection, Status, Submission, SubmissionDetails},
};
use askama::Template;
use assize_classroom::ResultView;
use assize_judge::{Language, Verdict};
use axum::{
    extract::{Path, Query, State},
    response::Response,
};

const PROBLEMS_ON_A_PAGE: u32 = 200;
const RECENT: u32 = 5;

#[derive(Template)]
#[template(path = "problems.html")]
struct Problems {
    frame: Frame,
    page: Page<Summary>,
}

#[derive(Template)]
#[template(path = "problem.html")]
struct ProblemPage<'a> {
    frame: Frame,
    problem: ProblemDetails,
    address: String,
    languages: Vec<&'a Language>,
    /// The id of the one that was chosen last time, or nothing.
    remembered: String,
    recent: Vec<Submission>,
    has_stale_verdicts: bool,
    /// What was filled in, where it was refused.
    form: Upload,
}

#[derive(Template)]
#[template(path = "submissions.html")]
struct Submissions {
    frame: Frame,
    page: Page<Submission>,
    selection: Selection,
    /// The names of those that are served.
    problems: Vec<String>,
}

impl Submissions {
    const VERDICTS: [Verdict; 8] =
        [Verdict::AC, Verdict::WA, Verdict::TLE, Verdict::MLE, Verdict::OLE, Verdict::RTE, Verdict::CE, Verdict::JE];

    /// The selection, as the start of a query.
    fn query(&self) -> String {
        let Selection { account, login, problem, verdict, .. } = self.selection.clone();
        let parts = [
            ("account", account.map(|id| id.to_string())),
            ("login", login),
            ("problem", problem),
            ("verdict", verdict),
        ];
        let written = |(name, value): (&str, Option<String>)| {
            Some(format!("{name}={}&", escaped(&value.filter(|it| !it.is_empty())?)))
        };
        parts.into_iter().filter_map(written).collect()
    }
}

#[derive(Template)]
#[template(path = "submission.html")]
struct SubmissionPage<'a> {
    frame: Frame,
    details: &'a SubmissionDetails,
    result: Option<ResultView<'a>>,
    /// `None` where there can be none, and `Some(None)` where it has not been started.
    hunt: Option<Option<Hunt>>,
    language: &'a str,
    judges_here: bool,
}

impl<'a> ProblemPage<'a> {
    async fn new(site: &'a Site, caller: &Caller, name: &str, form: Upload) -> Reply<Self> {
        let actor = caller.actor();
        let own = Selection { account: Some(actor.id), problem: Some(name.into()), ..Selection::default() };
        Ok(Self {
            frame: Frame::of(caller, "/"),
            problem: site.problems.show(actor, name).await?,
            address: addresses::of_problem(name),
            languages: site.problems.languages(actor, name)?,
            remembered: site.submissions.chosen_language(actor).await?.unwrap_or_default(),
            recent: site.submissions.list(actor, own, Paging::default().of(RECENT)).await?.items,
            has_stale_verdicts: site.problems.wants_rejudging(actor, name).await?,
            form,
        })
    }

    fn is_selected(&self, language: &Language) -> bool {
        language.id == if self.frame.error.is_some() { self.form.field("language") } else { &self.remembered }
    }
}

pub async fn problems(State(site): Shared, Session(caller): Session, Query(paging): Query<Paging>) -> Reply<Response> {
    let page = site.problems.list(caller.actor(), paging.of(PROBLEMS_ON_A_PAGE)).await?;
    show(Problems { frame: Frame::of(&caller, "/"), page })
}

pub async fn problem(State(site): Shared, Session(caller): Session, Path(name): Path<String>) -> Reply<Response> {
    show(ProblemPage::new(&site, &caller, &name, Upload::default()).await?)
}

pub async fn file(
    State(site): Shared,
    Session(caller): Session,
    Path((name, file)): Path<(String, String)>,
) -> Reply<Attachment> {
    site.problems.attachment(caller.actor(), &name, &file).await
}

pub async fn submit(
    State(site): Shared,
    Session(caller): Session,
    Path(name): Path<String>,
    key: FormKey,
    form: Upload,
) -> Reply<Response> {
    let taken = site.problems.languages(caller.actor(), &name)?;
    let stored = match program_in(&form, &site.machine.judge, &taken) {
        Ok(source) => site.submissions.hand_in(caller.actor(), &name, source, key).await,
        Err(refusal) => Err(refusal),
    };
    match stored {
        Ok(id) => go_to(&format!("/submissions/{id}")),
        Err(refusal) => {
            let mut page = ProblemPage::new(&site, &caller, &name, form).await?;
            show_as(page.frame.refused(refusal)?, page)
        }
    }
}

pub async fn submissions(
    State(site): Shared,
    Session(caller): Session,
    Query(selection): Query<Selection>,
    Query(paging): Query<Paging>,
) -> Reply<Response> {
    let page = site.submissions.list(caller.actor(), selection.clone(), paging).await?;
    let problems = site.problems.all().iter().map(|offer| offer.problem.name.clone()).collect();
    let is_waiting = page.items.iter().any(|submission| submission.status != Status::Done);
    show(Submissions { frame: Frame::of(&caller, "/submissions").live_if(is_waiting), page, selection, problems })
}

pub async fn submission(
    State(site): Shared,
    Session(caller): Session,
    Path(id): Path<SubmissionId>,
) -> Reply<Response> {
    let mut details = site.submissions.show(caller.actor(), id).await?;
    let (mark, disclosed) = details.result.take().unzip();
    let result = mark.as_ref().zip(disclosed).map(|(mark, disclosed)| ResultView::alone(mark, disclosed));
    let language = &details.submission.language;
    let hunt = site.hunts.show(caller.actor(), id).await.ok();
    let is_hunting = hunt.iter().flatten().any(|hunt| !hunt.is_done);
    show(SubmissionPage {
        frame: Frame::of(&caller, "/submissions").live_if(result.is_none() || is_hunting),
        hunt,
        details: &details,
        result,
        language: site.machine.judge.language(language).map_or(language, |known| &known.name),
        judges_here: site.problems.judges_here(),
    })
}

pub async fn hunt(State(site): Shared, Session(caller): Session, Path(id): Path<SubmissionId>) -> Reply<Response> {
    site.hunts.start(caller.actor(), id).await?;
    go_to(&format!("/submissions/{id}#hunt"))
}
