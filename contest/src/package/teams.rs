//! The list of teams: a spreadsheet, a name on each line, the ICPC's `teams.tsv`, or the API's own `teams.json`.

use super::documents::{self, Document, STRUCTURED, as_text, text_in, value_in};
use crate::objects::is_id;
use assize_classroom::sheet::{self, Row, cell, column};
use assize_judge::{Error, Result};
use serde::Serialize;
use serde_json::Value;
use std::{
    collections::{HashMap, HashSet},
    path::Path,
};
use unicode_normalization::UnicodeNormalization;

/// In one contest.
pub const MAX_TEAMS: usize = 5000;
const MAX_TEXT_BYTES: usize = 200;
const EXTENSIONS: [&str; 7] = ["csv", "tsv", "xlsx", "txt", "json", "yaml", "yml"];

const NAME: &[&str] = &["Team name", "Team", "Name", "Full name", "Contestant"];
const ID: &[&str] = &["Team ID", "ID", "Team number", "Number", "No"];
const ORGANIZATION: &[&str] = &["Organization", "Organisation", "University", "Institution", "School", "Affiliation"];
const GROUP: &[&str] = &["Group", "Category", "Division", "Site"];
const LOGIN: &[&str] = &["Username", "Login", "User"];
const PASSWORD: &[&str] = &["Password", "Pass"];

/// An organization or a group.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Named {
    /// Without one, it is made from the name.
    pub id: Option<String>,
    /// As the scoreboard shows it.
    pub name: String,
}

/// A team, as a list gives it. Its JSON has no password.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Entrant {
    /// Without one, it gets the next number.
    pub id: Option<String>,
    /// In the ICPC's registration system.
    pub icpc_id: Option<String>,
    /// No two are the same within one organization.
    pub name: String,
    /// What the scoreboard calls it, if not by its name.
    pub display_name: Option<String>,
    /// A team that is there keeps its own, where none is given.
    pub organization: Option<Named>,
    /// The same holds for these.
    pub groups: Vec<Named>,
    /// It takes part, and is on no scoreboard.
    pub is_guest: bool,
    /// In lower case.
    pub login: Option<String>,
    /// Without one, it is given one.
    #[serde(skip)]
    pub password: Option<String>,
}

/// An account for the jury.
#[derive(Clone, Debug)]
pub struct Juror {
    /// In lower case.
    pub login: String,
    /// Or else the login.
    pub name: String,
    /// Without one, it is given one.
    pub password: Option<String>,
    /// Whether they run the contest, and do not only watch and answer.
    pub is_organiser: bool,
}

/// The objects of `organizations.json` and `groups.json`, by id.
#[derive(Default)]
struct Names {
    organizations: HashMap<String, Value>,
    groups: HashMap<String, Value>,
}

impl From<String> for Named {
    fn from(name: String) -> Self {
        Self { id: None, name }
    }
}

impl Named {
    fn among(all: &HashMap<String, Value>, id: String) -> Self {
        let name = all.get(&id).and_then(|object| text_in(object, &["name", "formal_name"])).unwrap_or(id.clone());
        Self { id: Some(id).filter(|id| is_id(id)), name }
    }
}

impl Entrant {
    /// Two teams with the same are one.
    pub fn whole_name(&self) -> String {
        format!("{}\n{}", self.name, self.organization.as_ref().map_or("", |it| &it.name)).to_lowercase()
    }
}

/// With single spaces and composed accents, so that names that look alike are equal.
fn tidied(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

fn given(row: &Row, place: Option<usize>) -> Option<String> {
    Some(tidied(cell(row, place))).filter(|text| !text.is_empty())
}

fn of_table(rows: &[Row]) -> Vec<Entrant> {
    let under = |words| column(&rows[0], words);
    let entrant = |row: &Row| Entrant {
        // A spreadsheet may have written it as 7.0.
        id: given(row, under(ID))
            .map(|id| id.strip_suffix(".0").filter(|it| it.parse::<u64>().is_ok()).unwrap_or(&id).into()),
        name: given(row, under(NAME)).unwrap_or_default(),
        organization: given(row, under(ORGANIZATION)).map(Named::from),
        groups: GROUP.iter().filter_map(|word| given(row, column(&rows[0], &[word]))).map(Named::from).collect(),
        login: given(row, under(LOGIN)).map(|login| login.to_lowercase()),
        password: Some(cell(row, under(PASSWORD)).to_owned()).filter(|text| !text.is_empty()),
        ..Entrant::default()
    };
    rows[1..].iter().map(entrant).collect()
}

/// Its columns are a number, the ICPC's id, a group's id, the name and the institution. No cell is quoted.
fn of_icpc_table<'t>(lines: impl Iterator<Item = &'t str>, names: &Names) -> Vec<Entrant> {
    let entrant = |line: &str| {
        let row = Row::from_iter(line.split('\t').map(String::from));
        let group = given(&row, Some(2)).filter(|id| names.groups.contains_key(id));
        Entrant {
            id: given(&row, Some(0)),
            icpc_id: given(&row, Some(1)),
            groups: Vec::from_iter(group.map(|id| Named::among(&names.groups, id))),
            name: given(&row, Some(3)).unwrap_or_default(),
            organization: given(&row, Some(4)).map(Named::from),
            ..Entrant::default()
        }
    };
    lines.map(entrant).collect()
}

fn of_objects(list: &Document, names: &Names) -> Result<Vec<Entrant>> {
    let is_hidden = |id: &String| names.groups.get(id).is_some_and(|group| group["hidden"] == true);
    let entrant = |item: &Value| {
        let groups = value_in(item, &["group_ids"]).and_then(Value::as_array).into_iter().flatten();
        let groups = Vec::from_iter(groups.filter_map(as_text));
        let organization = text_in(item, &["organization_id", "organization"]);
        Entrant {
            id: text_in(item, &["id"]),
            icpc_id: text_in(item, &["icpc_id"]),
            name: if item.is_object() { text_in(item, &["name"]) } else { as_text(item) }.unwrap_or_default(),
            display_name: text_in(item, &["display_name"]),
            organization: organization.map(|id| Named::among(&names.organizations, id)),
            is_guest: item["hidden"] == true || !groups.is_empty() && groups.iter().all(is_hidden),
            groups: groups.into_iter().filter(|id| !is_hidden(id)).map(|id| Named::among(&names.groups, id)).collect(),
            login: text_in(item, &["username", "login"]).map(|login| login.to_lowercase()),
            password: text_in(item, &["password"]),
        }
    };
    Ok(list.items()?.iter().map(entrant).collect())
}

fn of_text(name: &str, content: &[u8], names: &Names) -> Result<Vec<Entrant>> {
    let refuse = |why: anyhow::Error| Error::Input(why.to_string());
    let text = sheet::text_of(content, name).map_err(refuse)?;
    let mut lines = text.split(['\r', '\n']).filter(|line| !line.trim().is_empty()).peekable();
    let is_version = |line: &&str| {
        let words = Vec::from_iter(line.split('\t').map(str::trim));
        matches!(words[..], ["teams" | "File_Version", version] if version.parse::<u8>().is_ok())
    };
    if lines.next_if(is_version).is_some() {
        return Ok(of_icpc_table(lines, names));
    }
    let is_header = |rows: &[Row]| column(&rows[0], NAME).is_some();
    if let Some(rows) = sheet::parse(text.as_bytes(), name, is_header).map_err(refuse)? {
        // What stands above a lone heading may be a title, or teams.
        if let [heading] = &rows[0][..]
            && lines.count() > rows.len()
        {
            let advice = "remove what stands above it or, if it is a team, put the line `Team` at the top";
            return Err(Error::Input(format!("{name} has lines above the heading `{heading}`; {advice}")));
        }
        return Ok(of_table(&rows));
    }
    // Without a header, a comma may part columns or belong to a name.
    if text.contains([',', ';', '\t']) || text.lines().any(|line| sheet::heading(line) == "teams") {
        let advice = "put a first row above the teams, with `Team` and perhaps `Organization` and `Group`";
        return Err(Error::Input(format!("{name} has no header that names its columns; {advice}")));
    }
    Ok(lines.map(|line| Entrant { name: tidied(line), ..Entrant::default() }).collect())
}

fn check(name: &str, teams: &[Entrant]) -> Result<()> {
    if teams.len() > MAX_TEAMS {
        return Err(Error::Input(format!("{name} has more than {MAX_TEAMS} teams")));
    }
    let is_plain = |text: &String| text.len() <= MAX_TEXT_BYTES && !text.contains(char::is_control);
    let mut seen = HashSet::new();
    for (number, team) in (1..).zip(teams) {
        let mut is_new = |what, text: Option<String>| text.is_none_or(|text| seen.insert((what, text.to_lowercase())));
        let named = team.organization.iter().chain(&team.groups).map(|it| &it.name);
        let optional = [&team.display_name, &team.login, &team.icpc_id].into_iter().flatten();
        let why = if team.name.is_empty() {
            "has no name".into()
        } else if !optional.chain(named).chain([&team.name]).all(is_plain) {
            format!("has a text that is not one line of at most {MAX_TEXT_BYTES} bytes")
        } else if !team.id.as_deref().is_none_or(is_id) {
            "needs an id of at most 36 letters, digits and dashes".into()
        } else if team.login.as_ref().is_some_and(|login| login.contains(':')) {
            "has a colon in its login, which no client of the API could send".into()
        } else if !is_new("id", team.id.clone()) || !is_new("login", team.login.clone()) {
            "has the id or the login of another".into()
        } else if !is_new("name", Some(team.whole_name())) {
            "stands twice; list each team once".into()
        } else {
            continue;
        };
        return Err(Error::Input(format!("{name}: team {number} ({:.60}) {why}", team.name)));
    }
    Ok(())
}

fn read_named(name: &str, content: &[u8], names: &Names) -> Result<Vec<Entrant>> {
    let is_structured = STRUCTURED.iter().any(|extension| name.to_lowercase().ends_with(&format!(".{extension}")));
    let teams = match is_structured {
        true => of_objects(&Document::parse(name.into(), content)?, names)?,
        false => of_text(name, content, names)?,
    };
    check(name, &teams).map(|()| teams)
}

/// A list on its own. Its name tells whether it is JSON or YAML.
pub fn read_list(name: &str, content: &[u8]) -> Result<Vec<Entrant>> {
    read_named(name, content, &Names::default())
}

fn names_in(folder: &Path, stem: &str) -> Result<HashMap<String, Value>> {
    let Some(list) = documents::read(folder, stem)? else { return Ok(HashMap::new()) };
    let named = |item: &Value| Some((text_in(item, &["id"])?, item.clone()));
    Ok(list.items()?.iter().filter_map(named).collect())
}

/// Gives each team its login and its password, and returns the jury.
fn take_accounts(list: &Document, teams: &mut [Entrant], cautions: &mut Vec<String>) -> Result<Vec<Juror>> {
    let places: HashMap<String, usize> = (0..).zip(&*teams).filter_map(|(at, it)| Some((it.id.clone()?, at))).collect();
    let mut jury = Vec::new();
    for item in list.items()? {
        let login = text_in(item, &["username", "id"]).ok_or_else(|| list.fault("each account needs a `username`"))?;
        let login = login.to_lowercase();
        let password = text_in(item, &["password"]);
        match text_in(item, &["type"]).unwrap_or_default().to_lowercase().as_str() {
            "team" => {
                let place = text_in(item, &["team_id"]).and_then(|id| places.get(&id));
                let team = &mut teams[*place.ok_or_else(|| {
                    list.fault(format!("`{login:.60}` needs a `team_id` that the list of teams has as an `ID`"))
                })?];
                team.login = Some(login);
                team.password = password;
            }
            kind @ ("judge" | "admin") => {
                let name = text_in(item, &["name"]).unwrap_or(login.clone());
                jury.push(Juror { login, name, password, is_organiser: kind == "admin" });
            }
            _ => cautions.push(format!("the account `{login:.60}` is no team, judge or admin, and is left out")),
        }
    }
    Ok(jury)
}

pub fn read(
    folder: &Path,
    list: Option<Vec<Entrant>>,
    cautions: &mut Vec<String>,
) -> Result<(Vec<Entrant>, Vec<Juror>)> {
    let names = Names { organizations: names_in(folder, "organizations")?, groups: names_in(folder, "groups")? };
    let mut teams = match list {
        Some(teams) => teams,
        None => match documents::content(folder, "teams", &EXTENSIONS)? {
            Some((name, content)) => read_named(&name, &content, &names)?,
            None => Vec::new(),
        },
    };
    if teams.is_empty() {
        cautions.push("no teams are listed; the Teams page adds them".into());
    }
    let Some(accounts) = documents::read(folder, "accounts")? else { return Ok((teams, Vec::new())) };
    let jury = take_accounts(&accounts, &mut teams, cautions)?;
    check(&accounts.name, &teams).map(|()| (teams, jury))
}
