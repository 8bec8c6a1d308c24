//! Handing in a program, and what each caller may see of its verdict.

use super::{
    Refusal, Reply, Shared, Site,
    access::Caller,
    blocking,
    paging::{Page, Paging},
};
use crate::{
    classroom::{Disclosed, Mark, Scale, Secrecy, Secrets, choose_start},
    store::site::{Filter, NewSubmission, Progress, Redactions, Submission},
};
use assize_judge::{Judgement, Source, text};
use axum::{
    Json,
    extract::{Path, Query, State},
    http::StatusCode,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{collections::BTreeMap, sync::Arc};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

const MAX_FILES: usize = 100;
const MAX_PATH_BYTES: usize = 200;

pub fn routes() -> OpenApiRouter<Arc<Site>> {
    OpenApiRouter::new().routes(routes!(submit, list)).routes(routes!(show))
}

#[derive(Deserialize, ToSchema)]
pub struct Handin {
    pub problem: String,
    pub file_name: String,
    pub source: String,
    /// Where the extension does not tell.
    pub language: Option<String>,
    /// Further files of the program, by path.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
}

#[derive(Serialize, ToSchema)]
pub struct Receipt {
    pub id: i64,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Selection {
    /// A student gets only their own.
    pub account: Option<i64>,
    pub problem: Option<String>,
    /// Only those whose verdict or score the last rejudging changed.
    #[serde(default)]
    pub changed: bool,
}

#[derive(Serialize, ToSchema)]
pub struct Details {
    #[serde(flatten)]
    pub submission: Submission,
    /// While it runs.
    pub progress: Option<Progress>,
    /// The verdict file, less what the caller may not see. Null until it is done.
    #[schema(value_type = Option<Object>)]
    pub judgement: Option<Value>,
    /// The same for the page, with the score.
    #[serde(skip)]
    pub result: Option<(Mark, Disclosed)>,
    /// Whether the failing case is one that the caller may not see.
    pub is_secret: bool,
    /// The program, by path.
    pub files: BTreeMap<String, String>,
}

/// A name becomes a path in a build folder.
pub(super) fn check_path(path: &str) -> Reply<()> {
    let is_plain =
        |part: &str| !["", ".", ".."].contains(&part) && !part.contains(|it: char| it.is_control() || it == '\\');
    match path.len() <= MAX_PATH_BYTES && path.split('/').all(is_plain) {
        true => Ok(()),
        false => Err(Refusal::bad(format!(
            "{:?} cannot be a file's name. Use a plain one, such as main.cpp.",
            text::head(path.as_bytes(), 60)
        ))),
    }
}

impl Site {
    /// Returns the submission's id, once it is stored.
    pub(super) async fn hand_in(self: &Arc<Self>, caller: &Caller, problem: &str, mut source: Source) -> Reply<i64> {
        let offer = self.catalogue.get(problem)?;
        source.files.keys().try_for_each(|path| check_path(path))?;
        source.drop_litter();
        let is_also_folder = |path: &String| {
            source.files.keys().any(|other| other.strip_prefix(path).is_some_and(|rest| rest.starts_with('/')))
        };
        if source.files.len() > MAX_FILES || source.files.keys().any(is_also_folder) {
            return Err(Refusal::bad(format!("A program may have {MAX_FILES} files, and no folder of a file's name.")));
        }
        if !caller.account.is_teacher() {
            self.activity.limits.submissions.count(&caller.account.id)?;
        }
        let site = self.clone();
        let (language, needs, source) = blocking(move || {
            let judge = &site.app.judge;
            choose_start(judge, &mut source, &offer.problem.name)?;
            let language = offer.problem.admit(judge, &source)?.id.clone();
            let needs = offer.needs(judge, &language);
            if site.judges_here() {
                judge.toolchain(&needs[0])?;
            }
            Ok((language, needs, source))
        })
        .await?;
        let new = NewSubmission {
            account: caller.account.id,
            problem,
            file_name: &source.name,
            language: &language,
            language_is_chosen: source.language.is_some(),
            files: &source.files,
            needs,
        };
        let id = self.database.add_submission(new).await?;
        self.arrivals.notify_one();
        Ok(id)
    }
}

/// Submit a program. The answer comes only once it is stored
#[utoipa::path(post, path = "/submissions", responses((status = ACCEPTED, body = Receipt)))]
async fn submit(State(site): Shared, caller: Caller, Json(handin): Json<Handin>) -> Reply<(StatusCode, Json<Receipt>)> {
    let files = handin.files.into_iter().chain([(handin.file_name.clone(), handin.source)]);
    let mut source = Source::from_files(handin.file_name, files.map(|(path, text)| (path, text.into_bytes())));
    source.language = handin.language;
    Ok((StatusCode::ACCEPTED, Json(Receipt { id: site.hand_in(&caller, &handin.problem, source).await? })))
}

/// List submissions, newest first
#[utoipa::path(get, path = "/submissions", operation_id = "list_submissions", params(Selection, Paging), responses((status = OK, body = Page<Submission>)))]
pub async fn list(
    State(site): Shared,
    caller: Caller,
    Query(selection): Query<Selection>,
    Query(paging): Query<Paging>,
) -> Reply<Json<Page<Submission>>> {
    let account = if caller.account.is_teacher() { selection.account } else { Some(caller.account.id) };
    let problem = selection.problem.map(|name| name.replace('\0', "")).filter(|name| !name.is_empty());
    let filter = Filter { account, problem, changed: selection.changed };
    Ok(Json(paging.by_id(site.database.submissions(&filter, paging.before(), paging.to_fetch()).await?, |it| it.id)))
}

/// A submission, with its verdict once it is done
#[utoipa::path(get, path = "/submissions/{id}", operation_id = "show_submission", responses((status = OK, body = Details)))]
pub async fn show(State(site): Shared, caller: Caller, Path(id): Path<i64>) -> Reply<Json<Details>> {
    let submission = site.database.submission(id).await?.filter(|it| caller.may_see(it.account));
    let submission = submission.ok_or_else(|| Refusal::not_found("submission"))?;
    let (progress, judgement, redactions, shown) = site.database.documents(&submission).await?;
    // The verdict may have come between the two queries.
    let judgement = judgement.filter(|_| submission.status == "done");
    let whole: Option<Judgement> = judgement.as_deref().map(serde_json::from_str).transpose()?;
    let redactions: Option<Redactions> = redactions.as_deref().map(serde_json::from_str).transpose()?;
    let result = whole.map(|whole| {
        let mark = Scale { points: whole.max_score }.mark(&whole);
        if caller.account.is_teacher() {
            return (mark, Disclosed::to_teacher(whole));
        }
        let secrets = redactions.map_or_else(|| Secrets::of(&whole, None), Secrets::from);
        let secrecy = if shown == "drawn" { Secrecy::Drawn } else { Secrecy::Samples };
        (mark, Disclosed::to_student(whole, &secrets, secrecy))
    });
    let judgement = match caller.account.is_teacher() {
        true => judgement.as_deref().map(serde_json::from_str).transpose()?,
        false => result.as_ref().map(|(_, disclosed)| serde_json::to_value(disclosed)).transpose()?,
    };
    let is_secret = result.as_ref().is_some_and(|(_, disclosed)| disclosed.is_secret);
    let files =
        site.database.files(id).await?.into_iter().map(|(path, content)| (path, text::decode(&content).into_owned()));
    let progress =
        progress.filter(|_| submission.status == "running").map(|it| serde_json::from_str(&it)).transpose()?;
    Ok(Json(Details { submission, progress, judgement, result, is_secret, files: files.collect() }))
}
