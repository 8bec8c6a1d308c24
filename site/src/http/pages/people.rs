//! What a teacher does with a course's people: list, rename and remove them, and hand out their links.

use super::{
    form::Upload,
    frame::{Confirmation, Frame, ROWS_ON_A_PAGE, go_to, show},
};
use crate::{
    accounts::model::{Caller, Invited, Work},
    addresses::escaped,
    courses::sql::Secret,
    forms::FormKey,
    http::{
        extract::{Session, Shared, Visitor, form_key_in},
        places::Id,
    },
    ids::AccountId,
    members::model::{Change, Person, Removal},
    paging::{Page, Paging},
    policy::{Member, Role},
    refusal::{Reason, Reply},
    site::Site,
};
use askama::Template;
use axum::{
    Form,
    extract::{Query, State},
    http::Uri,
    response::Response,
};

pub const SECTION: &str = "/accounts";

#[derive(Template)]
#[template(path = "accounts.html")]
pub struct Accounts {
    pub frame: Frame,
    page: Page<Person>,
    without_password: usize,
    /// How many that this session has made still work.
    links: usize,
    join_link: Option<String>,
    /// These two are as they were sent, where the roster was refused.
    pub roster: String,
    pub role: Role,
}

#[derive(Template)]
#[template(path = "person.html")]
struct PersonPage {
    frame: Frame,
    person: Person,
    is_kept: bool,
    has_say: bool,
}

#[derive(Template)]
#[template(path = "invitations.html")]
struct Invitations {
    frame: Frame,
    links: Vec<Invited>,
    /// The same as a file, in an address of its own.
    download: String,
}

impl Accounts {
    pub async fn new(site: &Site, caller: &Caller, member: &Member, paging: Paging) -> Reply<Self> {
        let page = site.members.list(member, paging.of(ROWS_ON_A_PAGE)).await?;
        let secret = if member.course.is_contest { None } else { site.courses.secret(member, Secret::Join).await? };
        Ok(Self {
            frame: Frame::within(member, SECTION),
            page,
            without_password: site.members.without_password(member).await?.len(),
            links: site.members.links(caller, member, None).await?.len(),
            join_link: secret.map(|secret| format!("{}/join/{secret}", site.address)),
            roster: String::new(),
            role: if member.course.is_contest { Role::Assistant } else { Role::Student },
        })
    }
}

fn confirmation(member: &Member, question: String, consequence: String, button: &'static str) -> Confirmation {
    let frame = Frame::within(member, SECTION);
    Confirmation { frame, question, consequence, button, query: String::new(), back: member.course.base() + SECTION }
}

pub fn go_to_links(member: &Member, form: FormKey) -> Reply<Response> {
    go_to(&format!("{}/accounts/links?form={form}", member.course.base()))
}

/// If the person is not there, the first of two clicks has removed them.
fn back_after_removal(member: &Member, removed: Reply<()>) -> Reply<Response> {
    match removed {
        Err(refusal) if refusal.reason != Reason::NotFound => Err(refusal),
        _ => go_to(&(member.course.base() + SECTION)),
    }
}

pub async fn accounts(
    State(site): Shared,
    Session(caller): Session,
    Visitor(member): Visitor,
    Query(paging): Query<Paging>,
) -> Reply<Response> {
    show(Accounts::new(&site, &caller, &member, paging).await?)
}

pub async fn set_join_link(State(site): Shared, Visitor(member): Visitor, form: Upload) -> Reply<Response> {
    site.courses.keep_secret(&member, Secret::Join, form.field("step") == "open").await?;
    go_to(&format!("{}{SECTION}#join", member.course.base()))
}

pub async fn person(State(site): Shared, Visitor(member): Visitor, Id(id): Id) -> Reply<Response> {
    let person = site.members.show(&member, AccountId(id)).await?;
    show(PersonPage {
        frame: Frame::within(&member, SECTION),
        is_kept: site.members.is_kept(&member, person.id),
        has_say: site.members.has_say_over(&member, person.id).await?,
        person,
    })
}

pub async fn change(
    State(site): Shared,
    Visitor(member): Visitor,
    Id(id): Id,
    Form(change): Form<Change>,
) -> Reply<Response> {
    site.members.change(&member, AccountId(id), change).await?;
    go_to(&format!("{}{SECTION}/{id}#saved", member.course.base()))
}

pub async fn links(
    State(site): Shared,
    Session(caller): Session,
    Visitor(member): Visitor,
    uri: Uri,
) -> Reply<Response> {
    let links = site.members.links(&caller, &member, form_key_in(&uri)).await?;
    let mut rows = vec![vec!["name", "login", "invitation"]];
    rows.extend(links.iter().map(|it| vec![&*it.account.name, &it.account.login, &it.invitation]));
    let file = assize_spreadsheet::csv(rows)?;
    let download = format!("data:text/csv;charset=utf-8,{}", escaped(&String::from_utf8_lossy(&file)));
    show(Invitations { frame: Frame::within(&member, SECTION), links, download })
}

pub async fn confirm_invitation(State(site): Shared, Visitor(member): Visitor, Id(id): Id) -> Reply<Response> {
    let Person { name, login, .. } = site.members.managed(&member, AccountId(id)).await?;
    let consequence = "Any earlier link of theirs stops working. A password works until the new link is used.";
    show(confirmation(&member, format!("Make a new link for {name} ({login})?"), consequence.into(), "Make the link"))
}

pub async fn invite(
    State(site): Shared,
    Session(caller): Session,
    Visitor(member): Visitor,
    Id(id): Id,
    form: FormKey,
) -> Reply<Response> {
    site.members.invite(&member, AccountId(id), Some(caller.handout(form))).await?;
    go_to_links(&member, form)
}

pub async fn confirm_invitations(State(site): Shared, Visitor(member): Visitor) -> Reply<Response> {
    let count = site.members.without_password(&member).await?.len();
    let question = format!("Make new links for everyone without a password ({count})?");
    let consequence = "The links that they have been given stop working.";
    show(confirmation(&member, question, consequence.into(), "Make the links"))
}

pub async fn invite_all(
    State(site): Shared,
    Session(caller): Session,
    Visitor(member): Visitor,
    form: FormKey,
) -> Reply<Response> {
    site.members.invite_all(&member, caller.handout(form)).await?;
    go_to_links(&member, form)
}

pub async fn confirm_dismissal(State(site): Shared, Visitor(member): Visitor, Id(id): Id) -> Reply<Response> {
    let Person { name, login, .. } = site.members.show(&member, AccountId(id)).await?;
    let consequence = "They can no longer open it, and leave its gradebook. Their work stays, and counts again if a \
                       roster brings them back.";
    show(confirmation(&member, format!("Remove {name} ({login}) from the course?"), consequence.into(), "Remove"))
}

pub async fn dismiss(State(site): Shared, Visitor(member): Visitor, Id(id): Id) -> Reply<Response> {
    back_after_removal(&member, site.members.dismiss(&member, AccountId(id)).await)
}

pub async fn confirm_removal(State(site): Shared, Visitor(member): Visitor, Id(id): Id) -> Reply<Response> {
    let (person, Work { submissions, generations }) = site.members.removable(&member, AccountId(id)).await?;
    let work = submissions + generations;
    let mut consequence: String = match work {
        0 => "They have handed in nothing. They can no longer sign in.".into(),
        _ => format!(
            "Their submissions ({submissions}), grades and sources for test generation ({generations}) are deleted \
             too. That cannot be undone."
        ),
    };
    if person.role == Role::Teacher {
        consequence += " The unused links and the tokens that they made for others stop working.";
    }
    let question = format!("Delete the account of {} ({})?", person.name, person.login);
    show(Confirmation {
        query: format!("&work={work}"),
        ..confirmation(&member, question, consequence, "Delete the account")
    })
}

pub async fn remove(
    State(site): Shared,
    Visitor(member): Visitor,
    Id(id): Id,
    Query(removal): Query<Removal>,
) -> Reply<Response> {
    back_after_removal(&member, site.members.delete(&member, AccountId(id), removal.work).await)
}
