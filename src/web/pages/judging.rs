//! What a student does: read a problem, submit to it, and see the verdicts.

use super::{Frame, form::Upload, go_to, path_part, render};
use crate::{
    classroom::ResultView,
    store::site::Submission,
    web::{
        Refusal, Reply, Shared, Site,
        access::Caller,
        paging::{Page, Paging},
        problems::{self, Shown},
        submissions::{self, Selection},
    },
};
use askama::Template;
use assize_judge::Source;
use axum::{
    Json,
    extract::{Path, Query},
    http::StatusCode,
    response::Response,
};

const PROBLEMS_ON_A_PAGE: u32 = 200;
const RECENT: u32 = 5;

#[derive(Template)]
#[template(path = "site/problems.html")]
struct Problems {
    frame: Frame,
    page: Page<problems::Summary>,
}

#[derive(Template)]
#[template(path = "site/problem.html")]
struct ProblemPage {
    frame: Frame,
    problem: problems::Details,
    /// Ids and names.
    languages: Vec<(String, String)>,
    recent: Vec<Submission>,
    has_stale_verdicts: bool,
    /// What was filled in, where it was refused.
    form: Upload,
}

#[derive(Template)]
#[template(path = "site/submissions.html")]
struct Submissions {
    frame: Frame,
    page: Page<Submission>,
    /// The selection, as the start of a query.
    query: String,
}

#[derive(Template)]
#[template(path = "site/submission.html")]
struct SubmissionPage<'a> {
    frame: Frame,
    details: &'a submissions::Details,
    result: Option<ResultView<'a>>,
    language: &'a str,
    judges_here: bool,
}

impl ProblemPage {
    fn address(&self) -> String {
        format!("/problems/{}", path_part(&self.problem.summary.name))
    }
}

impl Submission {
    pub(super) fn time(&self) -> jiff::Timestamp {
        jiff::Timestamp::from_second(self.submitted_at).unwrap_or_default()
    }
}

pub async fn problems(site: Shared, caller: Caller, Query(paging): Query<Paging>) -> Reply<Response> {
    let (frame, Json(page)) =
        (Frame::of(&caller, "/"), problems::list(site, caller, Query(paging.of(PROBLEMS_ON_A_PAGE))).await?);
    render(StatusCode::OK, Problems { frame, page })
}

async fn problem_page(site: Shared, caller: Caller, name: String, form: Upload) -> Reply<ProblemPage> {
    let (offer, judge) = (site.catalogue.get(&name)?, &site.app.judge);
    let is_offered = |it: &&assize_judge::Language| {
        offer.problem.takes(it) && (!site.judges_here() || judge.toolchain(&it.id).is_ok())
    };
    let languages = judge.languages().filter(is_offered).map(|it| (it.id.clone(), it.name.clone())).collect();
    let has_stale_verdicts =
        caller.account.is_teacher() && site.database.has_other_verdicts(&name, &offer.package).await?;
    let own = Selection { account: Some(caller.account.id), problem: Some(name.clone()), changed: false };
    let recent =
        submissions::list(site.clone(), caller.clone(), Query(own), Query(Paging::default().of(RECENT))).await?.0.items;
    let (frame, Json(problem)) = (Frame::of(&caller, "/"), problems::show(site.clone(), caller, Path(name)).await?);
    Ok(ProblemPage { frame, problem, languages, recent, has_stale_verdicts, form })
}

pub async fn problem(site: Shared, caller: Caller, Path(name): Path<String>) -> Reply<Response> {
    render(StatusCode::OK, problem_page(site, caller, name, Upload::default()).await?)
}

/// The uploaded files, or else the pasted text.
fn program_in(site: &Site, form: &Upload) -> Reply<Source> {
    let language =
        Some(form.field("language")).filter(|id| !id.is_empty()).map(|id| site.app.judge.language(id)).transpose()?;
    let pasted = Some(form.field("source")).filter(|text| !text.trim().is_empty());
    let files = match (&form.files[..], pasted, language) {
        ([_, ..], None, _) => form.files.clone(),
        ([], Some(text), Some(language)) => vec![(format!("main.{}", language.extensions[0]), text.into())],
        ([], Some(_), None) => return Err(Refusal::bad("Choose the language of the text that you pasted.")),
        ([], None, _) => return Err(Refusal::bad("Choose a file, or paste a program.")),
        _ => return Err(Refusal::bad("You both chose a file and pasted a program. Do only one.")),
    };
    let mut source = Source::from_files(files[0].0.clone(), files);
    source.language = language.map(|language| language.id.clone());
    Ok(source)
}

pub async fn submit(site: Shared, caller: Caller, Path(name): Path<String>, form: Upload) -> Reply<Response> {
    match async { site.hand_in(&caller, &name, program_in(&site, &form)?).await }.await {
        Ok(id) => go_to(&format!("/submissions/{id}")),
        Err(refusal) => {
            let mut page = problem_page(site, caller, name, form).await?;
            render(page.frame.refused(refusal)?, page)
        }
    }
}

pub async fn submissions(
    site: Shared,
    caller: Caller,
    Query(selection): Query<Selection>,
    paging: Query<Paging>,
) -> Reply<Response> {
    let account = selection.account.map(|account| format!("account={account}&"));
    let query = account
        .into_iter()
        .chain(selection.problem.as_ref().map(|name| format!("problem={}&", path_part(name))))
        .collect();
    let (frame, Json(page)) =
        (Frame::of(&caller, "/submissions"), submissions::list(site, caller, Query(selection), paging).await?);
    let is_live = page.items.iter().any(|submission| submission.status != "done");
    render(StatusCode::OK, Submissions { frame: Frame { is_live, ..frame }, page, query })
}

pub async fn submission(site: Shared, caller: Caller, id: Path<i64>) -> Reply<Response> {
    let (frame, Json(mut details)) =
        (Frame::of(&caller, "/submissions"), submissions::show(site.clone(), caller, id).await?);
    let (mark, disclosed) = details.result.take().unzip();
    let result = mark.as_ref().zip(disclosed).map(|(mark, disclosed)| ResultView::alone(mark, disclosed));
    let language =
        site.app.judge.language(&details.submission.language).map_or(&details.submission.language, |it| &it.name);
    let frame = Frame { is_live: result.is_none(), ..frame };
    render(
        StatusCode::OK,
        SubmissionPage { frame, details: &details, result, language, judges_here: site.judges_here() },
    )
}
