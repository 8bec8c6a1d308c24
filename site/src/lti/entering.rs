//! The last step of a launch: linking the course, picking links for the platform, or getting a session.

use super::{
    Lti,
    claims::{CLAIM, DEEP_LINKING, Message, refused},
    contexts,
    model::Context,
    participants, sql,
};
use crate::{
    accounts::{model::Token, tokens::digest},
    addresses::escaped,
    assignments::{self, model::Assignment},
    courses::{self, NewCourse, sql::Secret},
    events::{Kind, NewEvent},
    ids::{AccountId, PlatformId},
    policy::{Course, Role},
    refusal::{Reason, Refusal, Reply},
};
use serde_json::{Value, json};

/// What a ticket stands for.
pub struct Arrival {
    pub message: Message,
    /// `None` until a teacher has linked the platform's course to one here.
    pub course: Option<Course>,
    platform: PlatformId,
    context: Option<Context>,
    browser: String,
}

pub enum Linking {
    New(NewCourse),
    /// By the code on its settings page.
    Existing(String),
}

fn used() -> Refusal {
    refused("it has been used, or has expired; open the link on the platform again")
}

impl Arrival {
    pub fn is_teachers(&self) -> bool {
        self.message.participant.role == Role::Teacher
    }

    /// Whether the launch was started by the browser that has this cookie. If not, someone may have sent it their own.
    pub fn was_started_by(&self, browser: &str) -> bool {
        digest(browser) == self.browser
    }

    fn require_teacher(&self) -> Reply<()> {
        if self.is_teachers() { Ok(()) } else { Err(Refusal::new(Reason::Forbidden, "That is for teachers.")) }
    }

    fn linked(&self) -> Reply<(&Course, &Context)> {
        let unlinked = || Refusal::new(Reason::Conflict, "Your teacher has not set up this course here yet.");
        self.course.as_ref().zip(self.context.as_ref()).ok_or_else(unlinked)
    }
}

impl Lti {
    pub async fn arrival(&self, ticket: &str) -> Reply<Arrival> {
        let launch = sql::find_launch(&self.database, ticket).await?.ok_or_else(used)?;
        let message: Message = serde_json::from_str(&launch.message.ok_or_else(used)?)?;
        let context = contexts::find(&self.database, launch.platform, &message).await?;
        let course = match &context {
            Some(context) => Some(courses::sql::find(&self.database, context.course).await?),
            None => None,
        };
        Ok(Arrival { message, course, platform: launch.platform, context, browser: launch.browser })
    }

    /// The platform decides who is in a linked course, and in which role.
    async fn admit(&self, arrival: &Arrival) -> Reply<AccountId> {
        let (course, context) = arrival.linked()?;
        let event = NewEvent::of_site(course.id, Kind::People, "");
        let participant = std::slice::from_ref(&arrival.message.participant);
        Ok(participants::admit(&self.database, context, participant, participants::Informant::Launch, &event)
            .await?
            .remove(0))
    }

    /// The launch's teacher becomes a teacher of the course.
    pub async fn link_course(&self, ticket: &str, linking: Linking) -> Reply<()> {
        let arrival = self.arrival(ticket).await?;
        arrival.require_teacher()?;
        if arrival.course.is_some() {
            return Ok(());
        }
        let course = match linking {
            Linking::New(new) => {
                let course = new.checked("UTC")?;
                courses::sql::add(&self.database, &course, None).await?.ok_or_else(|| courses::taken(&course))?
            }
            Linking::Existing(code) => {
                let course = courses::sql::by_secret(&self.database, Secret::Link, &code).await?;
                course.ok_or_else(|| Refusal::invalid("No course has that code. Its settings page makes one."))?.id
            }
        };
        let Message { title, participant, .. } = &arrival.message;
        let event = NewEvent::of_site(course, Kind::Course, format!("{} has linked it to {title}", participant.name));
        if !contexts::link(&self.database, arrival.platform, &arrival.message, &event).await? {
            return Err(Refusal::new(
                Reason::Conflict,
                "That course is linked to another already. Copy it, or unlink it.",
            ));
        }
        self.admit(&self.arrival(ticket).await?).await.map(drop)
    }

    /// Returns a session, and the page that the link leads to. A ticket serves once.
    pub async fn enter(&self, ticket: &str) -> Reply<(Token, String)> {
        let arrival = self.arrival(ticket).await?;
        let (course, _) = arrival.linked()?;
        sql::take_launch(&self.database, ticket).await?.ok_or_else(used)?;
        let account = self.admit(&arrival).await?;
        let Message { assignment, participant, .. } = &arrival.message;
        let assignment = match assignment {
            Some(name) => assignments::sql::list(&self.database, course.id, Some(name)).await?.pop(),
            None => None,
        };
        let activity = assignment.as_ref().map(|it| it.id);
        contexts::note_services(&self.database, course.id, activity, &arrival.message).await?;
        let is_shown =
            |it: &Assignment| participant.role != Role::Student || it.rules.is_open_at(self.database.clock.now());
        let page =
            assignment.filter(is_shown).map_or_else(|| course.home(), |it| course.address_of_assignment(&it.name));
        Ok((self.accounts.start_session(account).await?, page))
    }

    /// Those that a teacher can put on the platform.
    pub async fn choices(&self, arrival: &Arrival) -> Reply<Vec<Assignment>> {
        arrival.require_teacher()?;
        Ok(assignments::sql::list(&self.database, arrival.linked()?.0.id, None).await?)
    }

    /// A link names its assignment, so that it still works in a copy of both courses.
    fn link_to(&self, assignment: &Assignment) -> Value {
        let Assignment { name, rules, .. } = assignment;
        let mut link = json!({
            "type": "ltiResourceLink",
            "title": rules.title,
            "url": format!("{}?assignment={}", self.launch_url(), escaped(name)),
            "custom": { "assignment": name },
        });
        if assignment.out_of() > 0.0 {
            link["lineItem"] = json!({ "label": rules.title, "scoreMaximum": assignment.out_of(), "resourceId": name });
        }
        link
    }

    /// Returns the platform's address, and the token to send there. An empty name stands for the whole course.
    pub async fn pick(&self, ticket: &str, names: &[String]) -> Reply<(String, String)> {
        let arrival = self.arrival(ticket).await?;
        let picking =
            arrival.message.picking.as_ref().ok_or_else(|| Refusal::invalid("The platform asked for no link."))?;
        let choices = self.choices(&arrival).await?;
        let whole = json!({ "type": "ltiResourceLink", "title": arrival.linked()?.0.name, "url": self.launch_url() });
        let mut links = Vec::from_iter(names.contains(&String::new()).then_some(whole));
        links.extend(choices.iter().filter(|it| names.contains(&it.name)).map(|it| self.link_to(it)));
        if links.is_empty() || links.len() > 1 && !picking.takes_several {
            return Err(Refusal::invalid("Pick what the link should lead to."));
        }
        self.admit(&arrival).await?;
        let registration = sql::platform(&self.database, arrival.platform).await?.registration;
        let mut claims = json!({
            "iss": registration.client_id,
            "aud": registration.issuer,
            format!("{CLAIM}/message_type"): "LtiDeepLinkingResponse",
            format!("{CLAIM}/version"): "1.3.0",
            format!("{CLAIM}/deployment_id"): arrival.message.deployment,
            format!("{DEEP_LINKING}/content_items"): links,
        });
        if !picking.data.is_null() {
            claims[format!("{DEEP_LINKING}/data")] = picking.data.clone();
        }
        let token = self.signer().await?.sign(claims)?;
        sql::take_launch(&self.database, ticket).await?;
        Ok((picking.return_url.clone(), token))
    }
}
