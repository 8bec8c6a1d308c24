//! Giving a problem a version: by uploading a zip, or by writing it.

use super::{
    form::{Upload, unreadable},
    frame::{Confirmation, Frame, go_to, show, show_as},
};
use crate::{
    http::{
        downloads,
        extract::{MAX_BODY_BYTES, Shared, Visitor, require_fitting_upload},
        places::{Name, Number},
    },
    policy::{Action, Member},
    problems::{
        MAX_UPLOAD_BYTES,
        model::{Listing, Published, Revision, State as Check},
        writing::{Example, Writing},
    },
    refusal::{Reason, Refusal, Reply},
    site::Site,
    texts,
};
use askama::Template;
use axum::{
    extract::{DefaultBodyLimit, FromRequest, Multipart, Request, State},
    response::Response,
};
use std::{collections::BTreeMap, path::Path};

const SPARE_EXAMPLES: usize = 2;
const MAX_FIELD_BYTES: usize = 1000;
const MAX_FIELDS: usize = 10;

#[derive(Template)]
#[template(path = "upload.html")]
struct UploadPage {
    frame: Frame,
}

#[derive(Template)]
#[template(path = "write.html")]
struct WritePage {
    frame: Frame,
    /// Of one that is there already.
    name: Option<String>,
    /// By extension.
    languages: BTreeMap<String, String>,
    form: Upload,
}

#[derive(Template)]
#[template(path = "versions.html")]
struct Versions {
    frame: Frame,
    listing: Listing,
    revisions: Vec<Revision>,
    has_stale_verdicts: bool,
    can_be_edited: bool,
}

fn go_to_versions(member: &Member, published: &Published) -> Reply<Response> {
    go_to(&format!("{}/versions", member.course.address_of_problem(&published.name)))
}

/// A form for a new problem must not replace one by a slip.
async fn require_new(site: &Site, member: &Member, name: &str) -> Reply<()> {
    match site.problems.get(member, Action::ManageProblems, name).await {
        Ok(_) => {
            let why =
                format!("There is a problem called {name} already. Give another name, or change it on its own page.");
            Err(Refusal::new(Reason::Conflict, why))
        }
        Err(refusal) if refusal.reason == Reason::NotFound => Ok(()),
        Err(other) => Err(other),
    }
}

/// The form's other fields come before its file, which goes to disk as it arrives.
async fn take_zip(site: &Site, member: &Member, known: Option<String>, mut request: Request) -> Reply<Published> {
    member.require(Action::ManageProblems)?;
    require_fitting_upload(request.headers())?;
    DefaultBodyLimit::max(MAX_UPLOAD_BYTES as usize + MAX_BODY_BYTES).apply(&mut request);
    let mut parts = Multipart::from_request(request, &()).await.map_err(|it| Refusal::invalid(it.body_text()))?;
    let mut form = Upload::default();
    for _ in 0..MAX_FIELDS {
        let Some(mut part) = parts.next_field().await.map_err(unreadable)? else { break };
        if let Some(file_name) = part.file_name().filter(|name| !name.is_empty()) {
            let stem = Path::new(file_name).file_stem().unwrap_or_default().to_string_lossy();
            let name = known.clone().or(form.given("name")).unwrap_or_else(|| texts::slug_of(&stem));
            let zip = site.problems.receive(member, part).await?;
            if known.is_none() {
                require_new(site, member, &name).await?;
            }
            return site.problems.upload(member, &name, zip, form.is_ticked("is_open")).await;
        }
        let mut content = Vec::new();
        while let Some(chunk) = part.chunk().await.map_err(unreadable)?.filter(|_| content.len() <= MAX_FIELD_BYTES) {
            content.extend_from_slice(&chunk);
        }
        form.add(part.name().unwrap_or_default(), String::from_utf8_lossy(&content));
    }
    Err(Refusal::invalid("Choose a zip."))
}

pub async fn upload_form(Visitor(member): Visitor) -> Reply<Response> {
    member.require(Action::ManageProblems)?;
    show(UploadPage { frame: Frame::within(&member, "") })
}

pub async fn upload(State(site): Shared, Visitor(member): Visitor, request: Request) -> Reply<Response> {
    member.require(Action::ManageProblems)?;
    match take_zip(&site, &member, None, request).await {
        Ok(published) => go_to_versions(&member, &published),
        Err(refusal) => {
            let mut page = UploadPage { frame: Frame::within(&member, "") };
            show_as(page.frame.refused(refusal)?, page)
        }
    }
}

impl Versions {
    async fn new(site: &Site, member: &Member, name: &str) -> Reply<Self> {
        let listing = site.problems.get(member, Action::ManageProblems, name).await?;
        Ok(Self {
            frame: Frame::within(member, "").live_if(listing.state == Check::Waiting),
            revisions: site.problems.revisions(member, name).await?,
            has_stale_verdicts: site.problems.wants_rejudging(member, &listing).await?,
            can_be_edited: site.problems.writing(member, name).await.is_ok(),
            listing,
        })
    }
}

pub async fn versions(State(site): Shared, Visitor(member): Visitor, Name(name): Name) -> Reply<Response> {
    show(Versions::new(&site, &member, &name).await?)
}

pub async fn upload_version(
    State(site): Shared,
    Visitor(member): Visitor,
    Name(name): Name,
    request: Request,
) -> Reply<Response> {
    let mut page = Versions::new(&site, &member, &name).await?;
    match take_zip(&site, &member, Some(name), request).await {
        Ok(published) => go_to_versions(&member, &published),
        Err(refusal) => show_as(page.frame.refused(refusal)?, page),
    }
}

pub async fn download(
    State(site): Shared,
    Visitor(member): Visitor,
    Name(name): Name,
    Number(number): Number,
) -> Reply<Response> {
    downloads::of_version(&site, &member, &name, number).await
}

pub async fn restore(
    State(site): Shared,
    Visitor(member): Visitor,
    Name(name): Name,
    Number(number): Number,
) -> Reply<Response> {
    go_to_versions(&member, &site.problems.restore(&member, &name, number).await?)
}

pub async fn confirm_withdrawal(State(site): Shared, Visitor(member): Visitor, Name(name): Name) -> Reply<Response> {
    let listing = site.problems.get(&member, Action::ManageProblems, &name).await?;
    show(Confirmation {
        frame: Frame::within(&member, ""),
        question: format!("Withdraw {}?", listing.facts.title),
        consequence:
            "Nobody can open it. Its versions and submissions stay, and an upload under its name brings it back.".into(),
        button: "Withdraw the problem",
        query: String::new(),
        back: member.course.address_of_problem(&name),
    })
}

pub async fn withdraw(State(site): Shared, Visitor(member): Visitor, Name(name): Name) -> Reply<Response> {
    match site.problems.withdraw(&member, &name).await {
        Err(refusal) if refusal.reason != Reason::NotFound => Err(refusal),
        // If it is not there, the first of two clicks has withdrawn it.
        _ => go_to(&member.course.home()),
    }
}

fn form_of(writing: Writing) -> Upload {
    let Writing { statement, reference_name, reference, examples, settings } = writing;
    let extension = reference_name.rsplit('.').next().unwrap_or_default().to_owned();
    let mut form = Upload::of([
        ("statement", statement),
        ("language", extension),
        ("reference_name", reference_name),
        ("reference", reference),
        ("settings", settings),
    ]);
    for Example { input, output, is_secret } in examples {
        form.add("input", input);
        form.add("output", output);
        form.add("kind", if is_secret { "secret" } else { "sample" });
    }
    form
}

impl WritePage {
    fn new(site: &Site, member: &Member, name: Option<String>, form: Upload) -> Reply<Self> {
        member.require(Action::ManageProblems)?;
        let judge = &site.machine.judge;
        let mut languages = BTreeMap::new();
        for language in judge
            .languages()
            .filter(|it| !it.only_when_asked)
            .filter(|it| !site.problems.judges_here() || judge.seems_installed(&it.id))
        {
            let extension = &language.extensions[0];
            let usual = judge.language_of(&format!("a.{extension}"));
            languages.extend(usual.map(|usual| (extension.clone(), usual.name.clone())));
        }
        Ok(Self { frame: Frame::within(member, ""), name, languages, form })
    }

    /// A row that is left empty is none.
    fn examples(&self) -> Vec<Example> {
        let rows = self.form.all("input").zip(self.form.all("output")).zip(self.form.all("kind"));
        let examples = rows.map(|((input, output), kind)| Example {
            input: input.into(),
            output: output.into(),
            is_secret: kind == "secret",
        });
        examples.filter(|it| !it.input.is_empty() || !it.output.is_empty()).collect()
    }

    fn example_rows(&self) -> Vec<Example> {
        let mut rows = self.examples();
        for _ in 0..SPARE_EXAMPLES {
            rows.push(Example { is_secret: !rows.is_empty(), ..Example::default() });
        }
        rows
    }

    async fn store(&self, site: &Site, member: &Member) -> Reply<Published> {
        let form = &self.form;
        let ending = format!(".{}", form.field("language"));
        let reference_name = form.given("reference_name").filter(|name| name.ends_with(&ending));
        let writing = Writing {
            statement: form.field("statement").into(),
            reference_name: reference_name.unwrap_or(format!("reference{ending}")),
            reference: form.field("reference").into(),
            examples: self.examples(),
            settings: form.field("settings").into(),
        };
        let name = self.name.as_deref().unwrap_or(form.field("name").trim());
        if self.name.is_none() {
            require_new(site, member, name).await?;
        }
        site.problems.write(&site.runs, member, name, writing, form.is_ticked("is_open")).await
    }

    async fn save(mut self, site: &Site, member: &Member) -> Reply<Response> {
        if self.form.field("step") == "more" {
            return show(self);
        }
        match self.store(site, member).await {
            Ok(published) => go_to_versions(member, &published),
            Err(refusal) => show_as(self.frame.refused(refusal)?, self),
        }
    }
}

pub async fn write_form(State(site): Shared, Visitor(member): Visitor) -> Reply<Response> {
    show(WritePage::new(&site, &member, None, Upload::default())?)
}

pub async fn write(State(site): Shared, Visitor(member): Visitor, form: Upload) -> Reply<Response> {
    WritePage::new(&site, &member, None, form)?.save(&site, &member).await
}

pub async fn edit_form(State(site): Shared, Visitor(member): Visitor, Name(name): Name) -> Reply<Response> {
    let form = form_of(site.problems.writing(&member, &name).await?);
    show(WritePage::new(&site, &member, Some(name), form)?)
}

pub async fn edit(State(site): Shared, Visitor(member): Visitor, Name(name): Name, form: Upload) -> Reply<Response> {
    WritePage::new(&site, &member, Some(name), form)?.save(&site, &member).await
}
