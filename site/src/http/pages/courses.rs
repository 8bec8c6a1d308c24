//! One's courses, joining one by its link, and a course's settings.

use super::{
    account::with_session,
    form::Upload,
    frame::{Confirmation, Frame, go_to, show, show_as},
};
use crate::{
    accounts::model::Caller,
    courses::{Membership, NewCourse, Settings, copying::Copying, sql::Secret},
    http::{
        downloads,
        extract::{Client, Session, Shared, Visitor},
    },
    lti::model::Link,
    members::model::Newcomer,
    policy::{Action, Course, Member, SiteAction},
    refusal::{Refusal, Reply},
    site::Site,
    texts,
    zone::Zone,
};
use askama::Template;
use axum::{
    extract::{Path, State},
    response::Response,
};

const SECTION: &str = "/settings";

#[derive(Template)]
#[template(path = "courses.html")]
struct CourseList {
    frame: Frame,
    memberships: Vec<Membership>,
    form: Upload,
}

#[derive(Template)]
#[template(path = "join.html")]
struct Join {
    frame: Frame,
    course: Course,
    secret: String,
    form: Upload,
}

#[derive(Template)]
#[template(path = "settings.html")]
struct SettingsPage {
    frame: Frame,
    course: Course,
    link: Option<Link>,
    code: Option<String>,
}

#[derive(Template)]
#[template(path = "copy.html")]
struct CopyPage {
    frame: Frame,
    form: Upload,
}

impl From<&Upload> for NewCourse {
    fn from(form: &Upload) -> Self {
        let name = form.field("name");
        Self {
            slug: form.given("slug").unwrap_or_else(|| texts::slug_of(name)),
            name: name.into(),
            zone: form.given("zone"),
        }
    }
}

impl CourseList {
    async fn new(site: &Site, caller: &Caller, form: Upload) -> Reply<Self> {
        Ok(Self { frame: Frame::of(caller, "/courses"), memberships: site.courses.list(caller).await?, form })
    }
}

pub async fn list(State(site): Shared, Session(caller): Session) -> Reply<Response> {
    show(CourseList::new(&site, &caller, Upload::default()).await?)
}

pub async fn make(State(site): Shared, Session(caller): Session, form: Upload) -> Reply<Response> {
    match site.courses.make(&caller, &NewCourse::from(&form)).await {
        Ok(course) => go_to(&course.home()),
        Err(refusal) => {
            let mut page = CourseList::new(&site, &caller, form).await?;
            show_as(page.frame.refused(refusal)?, page)
        }
    }
}

impl Join {
    async fn new(site: &Site, caller: Option<&Caller>, secret: String, form: Upload) -> Reply<Self> {
        let frame = caller.map(|caller| Frame::of(caller, "")).unwrap_or_default();
        Ok(Self { frame, course: site.members.joinable(&secret).await?, secret, form })
    }
}

pub async fn join_form(State(site): Shared, session: Reply<Session>, Path(secret): Path<String>) -> Reply<Response> {
    show(Join::new(&site, session.ok().map(|it| it.0).as_ref(), secret, Upload::default()).await?)
}

pub async fn join(
    State(site): Shared,
    Client(client): Client,
    session: Reply<Session>,
    Path(secret): Path<String>,
    form: Upload,
) -> Reply<Response> {
    if let Ok(Session(caller)) = session {
        return go_to(&site.members.join(&caller, &secret).await?.home());
    }
    let [name, login, password, again] = ["name", "login", "password", "again"].map(|name| form.field(name).into());
    let newcomer = Newcomer { name, login, password, again: Some(again) };
    let mut page = Join::new(&site, None, secret, form).await?;
    match site.members.join_as_newcomer(&page.secret, newcomer, client).await {
        Ok(token) => with_session(&site, Some(token), go_to(&page.course.home())?),
        Err(refusal) => show_as(page.frame.refused(refusal)?, page),
    }
}

fn back_to_settings(member: &Member, part: &str) -> Reply<Response> {
    go_to(&format!("{}{SECTION}#{part}", member.course.base()))
}

pub async fn settings(State(site): Shared, Visitor(member): Visitor) -> Reply<Response> {
    show(SettingsPage {
        link: site.lti.link(&member).await?,
        code: site.courses.secret(&member, Secret::Link).await?,
        frame: Frame::within(&member, SECTION),
        course: member.course,
    })
}

pub async fn change(State(site): Shared, Visitor(member): Visitor, form: Upload) -> Reply<Response> {
    let grace_days = form.number("grace_days", "the grace days")?;
    site.courses.change(&member, Settings { name: form.given("name"), zone: form.given("zone"), grace_days }).await?;
    back_to_settings(&member, "saved")
}

pub async fn copy_form(Visitor(member): Visitor) -> Reply<Response> {
    member.require(Action::ManageCourse)?;
    let form = Upload::of([("name", member.course.name.clone()), ("zone", member.course.zone.name().into())]);
    show(CopyPage { frame: Frame::within(&member, SECTION), form })
}

pub async fn copy(State(site): Shared, Visitor(member): Visitor, form: Upload) -> Reply<Response> {
    let copied = async {
        let days = form.number("days", "the days")?;
        site.courses.copy(&member, &Copying { course: NewCourse::from(&form), days }).await
    };
    match copied.await {
        Ok(course) => go_to(&course.home()),
        Err(refusal) => {
            let mut page = CopyPage { frame: Frame::within(&member, SECTION), form };
            show_as(page.frame.refused(refusal)?, page)
        }
    }
}

pub async fn export(State(site): Shared, Visitor(member): Visitor) -> Reply<Response> {
    downloads::of_course(&site, &member).await
}

pub async fn confirm_unlinking(Visitor(member): Visitor) -> Reply<Response> {
    member.require(Action::ManageCourse)?;
    show(Confirmation {
        frame: Frame::within(&member, SECTION),
        question: "Unlink the course from its platform?".into(),
        consequence:
            "No more grades are sent, and the platform's links no longer lead here. People and their work stay.".into(),
        button: "Unlink",
        query: String::new(),
        back: member.course.base() + SECTION,
    })
}

pub async fn unlink(State(site): Shared, Visitor(member): Visitor) -> Reply<Response> {
    site.lti.unlink(&member).await?;
    back_to_settings(&member, "platform")
}

pub async fn act_on_platform(State(site): Shared, Visitor(member): Visitor, form: Upload) -> Reply<Response> {
    match form.field("step") {
        "code" => site.courses.keep_secret(&member, Secret::Link, true).await.map(drop)?,
        "grades" => site.lti.send_again(&member).await?,
        "roster" => {
            site.lti.fetch_roster(&member).await?;
            return go_to(&format!("{}/accounts#fetched", member.course.base()));
        }
        _ => return Err(Refusal::invalid("That is no step.")),
    }
    back_to_settings(&member, "platform")
}
