//! A list of people to make accounts for. Its columns are guessed, and the teacher may pick others.

use super::headings::{
    ID, LOGIN, check_widths, is_header, is_nobody, name_columns, name_in, no_header, plain_header, without_fraction,
};
use crate::{
    names,
    sheet::{self, Row, cell, column},
};
use anyhow::Result;
use std::collections::{BTreeMap, HashSet};

const TITLE: &str = "The roster";

/// Each is counted from 0.
#[derive(Clone, Copy)]
pub struct Columns {
    pub has_header: bool,
    /// The whole name, or the first.
    pub name: Option<usize>,
    pub last_name: Option<usize>,
    /// Without one, the login is made from the name.
    pub login: Option<usize>,
}

#[derive(Clone, Default)]
pub struct Entrant {
    /// In lower case.
    pub login: String,
    pub name: String,
    /// Their other ids, their section and the parts of their name, by heading. A gradebook carries them back.
    pub ids: BTreeMap<String, String>,
}

pub struct List {
    /// Never empty.
    rows: Vec<Row>,
    has_known_header: bool,
}

fn is_given(id: &str) -> bool {
    !["", "-", "n/a", "#n/a"].contains(&&*id.to_lowercase())
}

impl Entrant {
    /// Whether the holder of an account with this login may be the same person.
    pub fn may_be(&self, holder: &str) -> bool {
        let is_nameless = |name: &str| name.to_lowercase() == self.login;
        is_nameless(&self.name)
            || is_nameless(holder)
            || self.name == holder
            || names::spellings(&self.name).contains(&names::run_together(holder))
            || names::differ_only_by_middle_names(&self.name, holder)
    }
}

impl List {
    /// An uploaded file as the text that [`Self::parse`] takes.
    pub fn text_of(content: &[u8]) -> Result<String> {
        Ok(sheet::text_of(content, TITLE)?.into_owned())
    }

    pub fn parse(text: &str) -> Result<Self> {
        if let Some(rows) = sheet::parse(text.as_bytes(), TITLE, is_header)? {
            check_widths(&rows, TITLE)?;
            return Ok(Self { rows, has_known_header: true });
        }
        let rows = sheet::parse(text.as_bytes(), TITLE, |_| true)?.ok_or_else(|| no_header(TITLE))?;
        Ok(Self { rows, has_known_header: false })
    }

    /// For a script, which has no preview in which to correct a guess.
    pub fn require_header(&self) -> Result<()> {
        if self.has_known_header { Ok(()) } else { Err(no_header(TITLE)) }
    }

    pub fn first_row(&self) -> &[String] {
        &self.rows[0]
    }

    /// A login that people know is preferred to a number.
    fn login_columns(&self) -> Vec<usize> {
        let header = plain_header(&self.rows[0]);
        LOGIN.iter().chain(ID).filter_map(|word| column(&header, &[word])).collect()
    }

    pub fn guess(&self) -> Columns {
        if self.has_known_header {
            let [name, last_name] = name_columns(&self.rows[0]);
            let is_filled = |at: &usize| self.rows[1..].iter().any(|row| !cell(row, Some(*at)).is_empty());
            return Columns {
                has_header: true,
                name,
                last_name,
                login: self.login_columns().into_iter().find(is_filled),
            };
        }
        let row = &self.rows[0];
        let is_id = |cell: &String| cell.contains(|letter: char| letter == '@' || letter.is_ascii_digit());
        let mut names = (0..row.len()).filter(|at| !row[*at].is_empty() && !is_id(&row[*at]));
        let login = row.iter().position(|cell| cell.contains('@')).or(row.iter().position(is_id));
        Columns { has_header: false, name: names.next(), last_name: names.next(), login }
    }

    /// The columns that are kept with each person, under our own spelling of their headings.
    fn kept_columns(&self, columns: Columns) -> Vec<(&'static str, usize)> {
        let header = if columns.has_header { plain_header(&self.rows[0]) } else { Row::new() };
        let ids = ID.iter().chain(&["Section"]).filter_map(|word| Some((*word, column(&header, &[word])?)));
        let halves =
            columns.name.zip(columns.last_name).map(|(first, last)| [("First name", first), ("Last name", last)]);
        ids.chain(halves.into_iter().flatten()).collect()
    }

    /// One whose login is empty gets another of their ids, and their name as the last resort.
    pub fn entrants(&self, columns: Columns) -> Vec<Entrant> {
        let id_columns: Vec<usize> =
            columns.login.into_iter().flat_map(|it| [vec![it], self.login_columns()].concat()).collect();
        let kept_columns = self.kept_columns(columns);
        let mut seen = HashSet::new();
        let entrant = |row: &Row| {
            let id = id_columns.iter().map(|at| without_fraction(cell(row, Some(*at)))).find(|id| is_given(id));
            // As a mail program copies an address.
            let (shown_name, id) = match id.and_then(|id| id.strip_suffix('>')?.split_once('<')) {
                Some((name, address)) => (Some(name.trim()).filter(|name| !name.is_empty()), Some(address)),
                None => (None, id),
            };
            let name = Some(name_in(row, [columns.name, columns.last_name])).filter(|name| !name.is_empty());
            let name = name.or(shown_name.or(id).map(String::from)).filter(|name| !is_nobody(name))?;
            let of_name = || name.split_whitespace().map(sheet::heading).collect::<Vec<_>>().join(".");
            let kept = kept_columns.iter().map(|(heading, at)| (heading, without_fraction(cell(row, Some(*at)))));
            let ids =
                kept.filter(|(_, id)| is_given(id)).map(|(heading, id)| (heading.to_string(), id.into())).collect();
            let entrant = Entrant { login: id.map_or_else(of_name, str::to_lowercase), name, ids };
            // Namesakes without ids may be two people.
            (id.is_none() || seen.insert((entrant.login.clone(), entrant.name.clone()))).then_some(entrant)
        };
        self.rows.iter().filter(|row| !columns.has_header || **row != self.rows[0]).filter_map(entrant).collect()
    }
}
