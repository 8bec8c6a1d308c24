//! Lists of submissions, and one with its verdict, its hunt and its comments.

use super::{
    form::Upload,
    frame::{Frame, go_to, show},
};
use crate::{
    addresses::escaped,
    forms::FormKey,
    http::{
        extract::{Shared, Visitor},
        places::{Id, Number},
    },
    hunts::model::Hunt,
    ids::{CommentId, SubmissionId},
    marking::model::{Comment, NewComment},
    paging::{Page, Paging},
    policy::Action,
    refusal::Reply,
    submissions::model::{Selection, Status, Submission, SubmissionDetails},
};
use askama::Template;
use assize_classroom::ResultView;
use assize_judge::Verdict;
use axum::{
    extract::{Query, State},
    response::Response,
};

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

impl SubmissionPage<'_> {
    /// Each line of a file, with the comments on it.
    fn lines<'a>(&'a self, path: &str, source: &'a str) -> Vec<(&'a str, Vec<&'a Comment>)> {
        let mut lines: Vec<_> = source.lines().map(|line| (line, Vec::new())).collect();
        if lines.is_empty() {
            lines.push(("", Vec::new()));
        }
        for comment in self.details.comments.iter().filter(|comment| comment.path == path) {
            lines.get_mut(comment.line as usize - 1).into_iter().for_each(|(_, comments)| comments.push(comment));
        }
        lines
    }
}

pub async fn list(
    State(site): Shared,
    Visitor(member): Visitor,
    Query(selection): Query<Selection>,
    Query(paging): Query<Paging>,
) -> Reply<Response> {
    let page = site.submissions.list(&member, selection.clone(), paging).await?;
    let problems = site.problems.all(&member).await?.into_iter().map(|listing| listing.name).collect();
    let is_waiting = page.items.iter().any(|submission| submission.status != Status::Done);
    show(Submissions { frame: Frame::within(&member, "/submissions").live_if(is_waiting), page, selection, problems })
}

pub async fn page(State(site): Shared, Visitor(member): Visitor, Id(id): Id) -> Reply<Response> {
    let mut details = site.submissions.show(&member, SubmissionId(id)).await?;
    let (mark, disclosed) = details.result.take().unzip();
    let result = mark.as_ref().zip(disclosed).map(|(mark, disclosed)| ResultView::alone(mark, disclosed));
    let language = &details.submission.language;
    let hunt = site.hunts.show(&member, &details.submission).await.ok();
    let is_hunting = hunt.iter().flatten().any(|hunt| !hunt.is_done);
    show(SubmissionPage {
        frame: Frame::within(&member, "/submissions").live_if(details.submission.status != Status::Done || is_hunting),
        hunt,
        details: &details,
        result,
        language: site.machine.judge.language(language).map_or(language, |known| &known.name),
        judges_here: site.problems.judges_here(),
    })
}

pub async fn hunt(State(site): Shared, Visitor(member): Visitor, Id(id): Id) -> Reply<Response> {
    site.hunts.start(&member, SubmissionId(id)).await?;
    go_to(&format!("/submissions/{id}#hunt"))
}

pub async fn comment(
    State(site): Shared,
    Visitor(member): Visitor,
    Id(id): Id,
    key: FormKey,
    form: Upload,
) -> Reply<Response> {
    let line = form.number("line", "the line")?.unwrap_or(0);
    let new = NewComment { path: form.field("path").into(), line, text: form.field("text").into() };
    let comment = site.marking.comment(&member, SubmissionId(id), new, key).await?;
    go_to(&format!("/submissions/{id}#comment-{comment}"))
}

pub async fn remove_comment(
    State(site): Shared,
    Visitor(member): Visitor,
    Id(id): Id,
    Number(number): Number,
) -> Reply<Response> {
    site.marking.remove_comment(&member, SubmissionId(id), CommentId(number)).await?;
    go_to(&format!("/submissions/{id}#files"))
}
