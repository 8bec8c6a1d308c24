//! Teams' passwords, on slips to print. Only their hashes are stored. Each follows from a secret of the organiser's
//! session, so that session alone can show them again.

use super::{Contests, Seat, TeamAccount, sql};
use crate::{
    accounts::{
        model::{Handout, NewPassword},
        tokens,
    },
    events::{Kind, NewEvent},
    ids::AccountId,
    policy::{Action, Member, SiteAction},
    refusal::Reply,
    texts,
};
use askama::Template;
use assize_contest::package::Entrant;
use assize_judge::Digest;
use futures_util::future::try_join_all;
use std::collections::HashMap;

/// None can be misread for another.
const LETTERS: &[u8] = b"abcdefghjkmnpqrstuvwxyz23456789";
/// Hashes that wait for their turn together. One who signs in meanwhile waits behind no more.
const HASHED_TOGETHER: usize = 4;

/// What a team is handed.
pub struct Slip {
    account: AccountId,
    pub team: String,
    pub login: String,
    pub password: String,
}

/// The passwords of some teams of one contest.
pub struct Slips {
    /// The contest's.
    pub id: String,
    pub(crate) title: String,
    pub(crate) address: String,
    pub(crate) all: Vec<Slip>,
}

#[derive(Template)]
#[template(path = "contest/slips_file.html")]
struct File<'a> {
    slips: &'a Slips,
}

/// Which teams get a new password.
pub enum Whose {
    WithoutOne,
    All,
    Team(String),
}

impl Slips {
    /// A page to print, which needs no server.
    pub fn as_html(&self) -> anyhow::Result<String> {
        Ok(File { slips: self }.render()?)
    }

    /// For a mail merge.
    pub fn as_csv(&self) -> anyhow::Result<Vec<u8>> {
        let rows = self.all.iter().map(|slip| vec![&*slip.team, &slip.login, &slip.password]);
        assize_spreadsheet::csv([vec!["Team", "Username", "Password"]].into_iter().chain(rows).collect())
    }
}

/// Twelve letters in three groups, which is 59 bits.
fn password_from(secret: &str, account: AccountId) -> String {
    let letter = |place: usize| {
        let digits = Digest::of(&(secret, account, place)).to_string();
        let number = u32::from_str_radix(&digits[..8], 16).expect("hexadecimal digits");
        if place % 5 == 4 { '-' } else { LETTERS[number as usize % LETTERS.len()].into() }
    };
    (0..14).map(letter).collect()
}

fn secret_of(handout: Handout) -> String {
    handout.form.with(&handout.session)
}

fn slips_of<'t>(seat: &Seat, site: &str, secret: &str, teams: impl Iterator<Item = &'t TeamAccount>) -> Slips {
    seat.about(|record| {
        let slip = |team: &TeamAccount| Slip {
            account: team.account,
            team: record.teams.get(&team.id).map_or("", |team| team.shown_name()).into(),
            login: team.login.clone(),
            password: password_from(secret, team.account),
        };
        let course = seat.course();
        let address = format!("{site}{}", course.home());
        Slips { id: course.slug.clone(), title: record.contest.name.clone(), address, all: teams.map(slip).collect() }
    })
}

impl Contests {
    pub(super) async fn hash(&self, password: &str) -> Reply<String> {
        self.accounts.hash_of(NewPassword { current: String::new(), password: password.into(), again: None }).await
    }

    async fn set_passwords(&self, member: &Member, passwords: &[(AccountId, &str)], mark: Option<&str>) -> Reply<()> {
        if passwords.is_empty() {
            return Ok(());
        }
        // A lent token must not reach the organiser's other contests through a team that is in both.
        member.actor.require(SiteAction::MakeCourses)?;
        let mut hashes = Vec::new();
        for some in passwords.chunks(HASHED_TOGETHER) {
            let hashed = try_join_all(some.iter().map(|(_, password)| self.hash(password)).collect::<Vec<_>>()).await?;
            hashes.extend(some.iter().map(|(account, _)| *account).zip(hashed));
        }
        let event = NewEvent::by(member, Kind::People, format!("New passwords are set for {} teams", hashes.len()));
        Ok(sql::set_passwords(&self.database, &hashes, mark, &event).await?)
    }

    async fn store(&self, seat: &Seat, slips: &Slips, secret: &str) -> Reply<()> {
        let passwords = Vec::from_iter(slips.all.iter().map(|slip| (slip.account, &*slip.password)));
        self.set_passwords(seat.require(Action::RunContest)?, &passwords, Some(&tokens::digest(secret))).await
    }

    /// `entrants` has each one's id.
    pub(super) async fn take_listed_passwords(
        &self,
        member: &Member,
        accounts: &[TeamAccount],
        entrants: &[(&String, &Entrant)],
    ) -> Reply<()> {
        let in_charge: HashMap<_, _> =
            accounts.iter().filter(|it| it.is_in_charge).map(|it| (&it.id, it.account)).collect();
        let listed = entrants.iter().filter_map(|(id, it)| Some((*in_charge.get(id)?, it.password.as_deref()?)));
        self.set_passwords(member, &Vec::from_iter(listed), None).await
    }

    /// For the operator, whose slips are kept before they count, so that none is lost.
    pub async fn give_first_passwords(
        &self,
        seat: &Seat,
        site: &str,
        keep: impl FnOnce(&Slips) -> anyhow::Result<()>,
    ) -> Reply<()> {
        let accounts = self.team_accounts(seat).await?;
        let secret = texts::new_secret();
        let slips = slips_of(seat, site, &secret, accounts.iter().filter(|it| it.is_in_charge && !it.has_password));
        if !slips.all.is_empty() {
            keep(&slips)?;
        }
        self.store(seat, &slips, &secret).await
    }

    /// The same form again changes nothing.
    pub async fn make_passwords(&self, seat: &Seat, whose: Whose, handout: Handout<'_>) -> Reply<()> {
        let secret = secret_of(handout);
        let mark = Some(tokens::digest(&secret));
        let accounts = self.team_accounts(seat).await?;
        let is_meant = |team: &&TeamAccount| match &whose {
            _ if !team.is_in_charge || team.slip == mark => false,
            Whose::WithoutOne => !team.has_password,
            Whose::All => true,
            Whose::Team(id) => team.id == *id,
        };
        self.store(seat, &slips_of(seat, "", &secret, accounts.iter().filter(is_meant)), &secret).await
    }

    /// Those that a form has made, and that no later one has replaced.
    pub async fn slips(&self, seat: &Seat, site: &str, handout: Handout<'_>) -> Reply<Slips> {
        seat.require(Action::RunContest)?;
        let secret = secret_of(handout);
        let mark = Some(tokens::digest(&secret));
        Ok(slips_of(seat, site, &secret, self.team_accounts(seat).await?.iter().filter(|team| team.slip == mark)))
    }
}
