//! What a platform says in a launch and in a roster, and what we make of it.

use super::model::{Participant, Registration, safe_url};
use crate::{
    members::model::Ids,
    policy::Role,
    refusal::{Reason, Refusal, Reply},
    texts::as_line,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub const CLAIM: &str = "https://purl.imsglobal.org/spec/lti/claim";
pub const DEEP_LINKING: &str = "https://purl.imsglobal.org/spec/lti-dl/claim";
pub const SCORE_SCOPE: &str = "https://purl.imsglobal.org/spec/lti-ags/scope/score";
const GRADES: &str = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint";
const ROSTER: &str = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice";
const COURSE_ROLES: &str = "http://purl.imsglobal.org/vocab/lis/v2/membership";
/// As the specification bounds ids.
const MAX_ID_BYTES: usize = 255;

/// A launch that has been checked. It is kept until its browser takes it up.
#[derive(Serialize, Deserialize)]
pub struct Message {
    pub participant: Participant,
    pub deployment: String,
    pub context: String,
    pub title: String,
    pub roster_url: Option<String>,
    /// The name of the one that the link leads to, and its column in the platform's gradebook.
    pub assignment: Option<String>,
    pub line_item: Option<String>,
    /// Where the platform asks for links, and not for a page.
    pub picking: Option<Picking>,
}

#[derive(Serialize, Deserialize)]
pub struct Picking {
    pub return_url: String,
    pub takes_several: bool,
    /// It goes back as it came.
    pub data: Value,
}

pub fn refused(why: &str) -> Refusal {
    Refusal::new(Reason::Forbidden, format!("The launch is refused: {why}."))
}

/// Only roles in the course count. One who teaches elsewhere is an instructor of the institution in every launch.
pub fn role_among(roles: &Value) -> Option<Role> {
    let roles = roles.as_array()?.iter().filter_map(Value::as_str).map(str::to_lowercase);
    let own: Vec<String> = roles.map(|role| role.strip_prefix(COURSE_ROLES).unwrap_or(&role).into()).collect();
    let has = |name: &str| own.iter().any(|role| role.trim_start_matches('#') == name);
    let assists =
        own.iter().any(|role| role.starts_with("/instructor#teachingassistant") || role == "/instructor#grader");
    match (has("instructor") || has("administrator"), assists, has("learner")) {
        (true, false, _) => Some(Role::Teacher),
        // Open edX gives this part of the role to a student who helps in the forum.
        (false, _, true) => Some(Role::Student),
        (_, true, _) => Some(Role::Assistant),
        (false, false, false) => None,
    }
}

fn id_in(value: &Value) -> Option<String> {
    let id = value.as_str().filter(|id| (1..=MAX_ID_BYTES).contains(&id.len()) && !id.contains('\0'));
    id.map(String::from)
}

fn url_in(value: &Value) -> Option<String> {
    safe_url(value.as_str()?).map(String::from)
}

/// `person` is a launch's claims, or a member of a roster.
pub fn participant(person: &Value, subject: &Value, school_id: &Value, role: Role) -> Option<Participant> {
    let subject = id_in(subject)?;
    let text = |value: &Value| Some(as_line(value.as_str()?)).filter(|text| !text.is_empty());
    let ids = [("Email", &person["email"]), ("ID number", school_id)];
    let ids = ids.into_iter().filter_map(|(heading, id)| Some((heading.into(), text(id)?))).collect();
    let halves: Vec<String> = ["given_name", "family_name"].iter().filter_map(|half| text(&person[half])).collect();
    let name = text(&person["name"]).or_else(|| text(&halves.join(" ").into())).or_else(|| text(&person["email"]));
    Some(Participant {
        name: name.unwrap_or_else(|| as_line(&format!("User {subject}"))),
        subject,
        role,
        ids: Ids(ids),
    })
}

/// By the link's own parameter, or else by the query of its address.
fn assignment_in(claims: &Value) -> Option<String> {
    let by_address = || {
        let target = url::Url::parse(claims[format!("{CLAIM}/target_link_uri")].as_str()?).ok()?;
        id_in(&target.query_pairs().find(|(name, _)| name == "assignment")?.1.into())
    };
    id_in(&claims[format!("{CLAIM}/custom")]["assignment"]).or_else(by_address)
}

fn picking_in(claims: &Value) -> Reply<Picking> {
    let settings = &claims[format!("{DEEP_LINKING}/deep_linking_settings")];
    Ok(Picking {
        return_url: url_in(&settings["deep_link_return_url"]).ok_or_else(|| refused("it names no way back"))?,
        // Some platforms write it as a text.
        takes_several: settings["accept_multiple"] == true || settings["accept_multiple"] == "true",
        data: settings["data"].clone(),
    })
}

impl Message {
    /// The token's signature, issuer, audience and expiry have been checked.
    pub fn of(claims: &Value, registration: &Registration, nonce: &str) -> Reply<Self> {
        let claim = |name: &str| &claims[format!("{CLAIM}/{name}")];
        if claims["nonce"] != nonce {
            return Err(refused("it belongs to another login"));
        }
        let has_several_audiences = claims["aud"].as_array().is_some_and(|all| all.len() > 1);
        if (has_several_audiences || !claims["azp"].is_null()) && claims["azp"] != registration.client_id {
            return Err(refused("it is meant for another tool"));
        }
        if claim("version") != "1.3.0" {
            return Err(refused("it is not of LTI 1.3"));
        }
        let deployment = id_in(claim("deployment_id")).unwrap_or_default();
        if !registration.deployments.contains(&deployment) {
            return Err(refused(&format!("the site's administrator has not added its deployment, `{deployment}`")));
        }
        let picking = match claim("message_type").as_str() {
            Some("LtiResourceLinkRequest") => None,
            Some("LtiDeepLinkingRequest") => Some(picking_in(claims)?),
            _ => return Err(refused("it is of a kind that this site does not take")),
        };
        let role = role_among(claim("roles"));
        let role = role.ok_or_else(|| refused("you are no student, assistant or teacher of that course"))?;
        let participant = participant(claims, &claims["sub"], &claim("lis")["person_sourcedid"], role);
        let context = id_in(&claim("context")["id"]).ok_or_else(|| refused("it comes from no course"))?;
        let title =
            ["title", "label"].iter().find_map(|name| claim("context")[name].as_str().filter(|it| !it.is_empty()));
        let takes_scores = claims[GRADES]["scope"].as_array().is_some_and(|all| all.contains(&SCORE_SCOPE.into()));
        Ok(Self {
            participant: participant.ok_or_else(|| refused("it does not say who you are"))?,
            deployment,
            title: as_line(title.unwrap_or(&context)),
            context,
            roster_url: url_in(&claims[ROSTER]["context_memberships_url"]),
            assignment: assignment_in(claims),
            line_item: url_in(&claims[GRADES]["lineitem"]).filter(|_| takes_scores),
            picking,
        })
    }
}

#[test]
fn only_a_role_in_the_course_counts() {
    let vocabulary = "http://purl.imsglobal.org/vocab/lis/v2";
    for (roles, wanted) in [
        (&["membership#Learner", "institution/person#Instructor"][..], Some(Role::Student)),
        (&["membership#Learner", "membership/Instructor#TeachingAssistant"], Some(Role::Student)),
        (&["membership#Instructor", "membership/instructor#TeachingAssistant"], Some(Role::Assistant)),
        (&["membership/Instructor#TeachingAssistant"], Some(Role::Assistant)),
        (&["membership#Instructor", "membership#Learner"], Some(Role::Teacher)),
        (&["membership#Mentor", "system/person#Administrator", "institution/person#Administrator"], None),
    ] {
        let roles = Value::from_iter(roles.iter().map(|role| format!("{vocabulary}/{role}")));
        assert_eq!(role_among(&roles), wanted, "{roles}");
    }
    assert_eq!(role_among(&serde_json::json!(["Learner"])), Some(Role::Student));
}
