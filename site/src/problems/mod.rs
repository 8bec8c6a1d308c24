//! A course's problems: who sees which, and a teacher's say over them.

pub mod model;
mod offers;
mod publishing;
pub mod sql;
mod uploading;
pub mod versions;
pub mod writing;

pub use uploading::{MAX_UPLOAD_BYTES, Received};

use crate::{
    database::Database,
    events::{Kind, NewEvent},
    ids::{ActivityId, ProblemKey},
    machine::Machine,
    paging::{Page, Paging},
    policy::{Action, Member},
    refusal::{Reason, Refusal, Reply},
    standings::{self, Standing},
    texts,
};
use assize_judge::{Language, text};
use model::{Attachment, Configuration, Listing, Offer, Origin, ProblemDetails, Summary};
use moka::{policy::EvictionPolicy, sync::Cache};
use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, Mutex},
};
use tokio::sync::Semaphore;

/// Of the list of problems in the answer to a wrong name.
const MAX_NAMES_BYTES: usize = 500;
/// Each takes a core, and room on the disk.
const UNPACKED_AT_ONCE: usize = 2;

const UNAVAILABLE: &str = "Nothing can be submitted to this problem just now. Your teacher can see why on this page.";

pub struct Problems {
    machine: Arc<Machine>,
    database: Database,
    /// By problem and package.
    offers: Cache<(ProblemKey, String), Arc<Offer>>,
    /// Where each problem of the server's folder is read from again.
    folders: Mutex<HashMap<ProblemKey, PathBuf>>,
    turns: Arc<Semaphore>,
}

#[derive(Default)]
struct OwnResults {
    standings: Vec<Standing>,
    hidden_by_extension: Vec<ActivityId>,
}

impl Problems {
    pub fn new(machine: Arc<Machine>, database: Database) -> Self {
        let offers = Cache::builder().max_capacity(offers::KEPT).eviction_policy(EvictionPolicy::lru()).build();
        Self { machine, database, offers, folders: Mutex::default(), turns: Semaphore::new(UNPACKED_AT_ONCE).into() }
    }

    async fn some(&self, member: &Member, offset: i64, limit: i64) -> sqlx::Result<Vec<Listing>> {
        let open_at = (!member.may(Action::SeeSecrets)).then(|| self.database.clock.now());
        sql::list(&self.database, member.course.id, open_at, offset, limit).await
    }

    /// Those that the member may see, by name.
    pub async fn all(&self, member: &Member) -> Reply<Vec<Listing>> {
        Ok(self.some(member, 0, i64::MAX).await?)
    }

    /// It may be withdrawn, or not open.
    async fn find(&self, member: &Member, name: &str) -> Reply<Option<Listing>> {
        // With a slash, it would be the key of another course's problem.
        let key = Some(name).filter(|name| !name.contains(['/', '\0'])).map(|it| ProblemKey::of(member.course.id, it));
        let Some(key) = key else { return Ok(None) };
        Ok(sql::find(&self.database, &key).await?)
    }

    /// A problem, for a member who may do something with it. To a student, one that is not open does not exist.
    pub async fn get(&self, member: &Member, action: Action, name: &str) -> Reply<Listing> {
        member.require(action)?;
        let may_see = |it: &Listing| member.may(Action::SeeSecrets) || it.is_open_at(self.database.clock.now());
        if let Some(listing) = self.find(member, name).await?.filter(|it| !it.is_withdrawn && may_see(it)) {
            return Ok(listing);
        }
        let others = self.some(member, 0, MAX_NAMES_BYTES as i64).await?;
        let names = Vec::from_iter(others.iter().map(|other| other.name.as_str())).join(", ");
        let names = text::head(names.as_bytes(), MAX_NAMES_BYTES);
        let hint = if names.is_empty() { String::new() } else { format!(" There are: {names}") };
        Err(Refusal::new(Reason::NotFound, format!("There is no such problem.{hint}")))
    }

    /// Gives the submissions of a withdrawn problem to one that is served, as after its folder was renamed.
    pub async fn move_submissions(&self, member: &Member, from: &str, to: &str) -> Reply<()> {
        let successor = self.get(member, Action::ManageProblems, to).await?;
        let Some(old) = self.find(member, from).await? else { return Ok(()) };
        if !old.is_withdrawn {
            return Err(Refusal::new(Reason::Conflict, "That problem is served, so it keeps its submissions."));
        }
        let text = format!("The submissions of {} are moved to {}", texts::storable(from), successor.name);
        let event = NewEvent { assignment: successor.assignment, ..NewEvent::by(member, Kind::Problem, text) };
        Ok(sql::move_submissions(&self.database, &old.key, &successor.key, &event).await?)
    }

    /// Its versions and its submissions stay, and an upload under its name brings it back.
    pub async fn withdraw(&self, member: &Member, name: &str) -> Reply<()> {
        let listing = self.get(member, Action::ManageProblems, name).await?;
        let event = NewEvent::by(member, Kind::Problem, format!("{name} is withdrawn"));
        let why = if member.course.is_contest {
            "This is a contest's problem. Take it out on the jury's page."
        } else if self.folder_of(&listing.key).is_some() {
            "This problem is in the server's folder, and would come back. Close it to students instead."
        } else if !sql::withdraw(&self.database, &listing.key, &event).await? {
            "This problem is in an assignment. Take it out of that first."
        } else {
            return Ok(());
        };
        Err(Refusal::new(Reason::Conflict, why))
    }

    /// Where other machines judge, this one's toolchains do not matter.
    pub fn judges_here(&self) -> bool {
        !self.database.is_shared()
    }

    async fn own_results(&self, member: &Member) -> Reply<OwnResults> {
        Ok(OwnResults {
            standings: standings::of(&self.database, member.course.id, &[member.id()]).await?,
            hidden_by_extension: sql::hidden_by_extension(&self.database, member.id()).await?,
        })
    }

    fn summary(&self, member: Option<&Member>, listing: &Listing, own: &OwnResults) -> Summary {
        let may = |action| member.is_some_and(|member| member.may(action));
        let now = self.database.clock.now();
        let facts = &listing.facts;
        // Only a problem for MPI can lack its toolchain.
        let offer = self.judges_here().then_some(listing).filter(|_| facts.processes.is_some());
        let missing = offer.and_then(|it| self.cached_offer(it)?.problem.missing_toolchain(&self.machine.judge));
        let is_extended = listing.activity.is_some_and(|activity| own.hidden_by_extension.contains(&activity));
        let is_hidden = !may(Action::SeeSecrets) && (listing.results_at > Some(now) || is_extended);
        let standing = own.standings.iter().find(|standing| standing.problem == listing.name).cloned();
        Summary {
            name: listing.name.clone(),
            title: facts.title.clone(),
            seconds: listing.fixed_seconds.or(facts.seconds),
            memory_mib: facts.memory_mib,
            max_score: facts.max_score,
            interactive: facts.interactive,
            processes: facts.processes,
            unavailable: missing.map(|why| if may(Action::ManageProblems) { why } else { UNAVAILABLE.into() }),
            version: listing.version,
            assignment: listing.assignment.clone(),
            is_open: listing.is_open_at(now),
            state: may(Action::SeeSecrets).then_some(listing.state),
            standing: if is_hidden { standing.map(Standing::without_results) } else { standing },
        }
    }

    pub async fn list(&self, member: &Member, paging: Paging) -> Reply<Page<Summary>> {
        member.require(Action::ReadProblems)?;
        let listings = self.some(member, paging.offset(), paging.to_fetch()).await?;
        let own = self.own_results(member).await?;
        Ok(paging.by_offset(listings.iter().map(|listing| self.summary(Some(member), listing, &own)).collect()))
    }

    /// Of a problem that [`Self::get`] has given the member.
    pub async fn details(&self, member: &Member, listing: &Listing, offer: &Offer) -> Reply<ProblemDetails> {
        Ok(self.described(Some(member), listing, offer, &self.own_results(member).await?))
    }

    /// Of a problem that a contest has let out.
    pub fn details_for_anyone(&self, listing: &Listing, offer: &Offer) -> ProblemDetails {
        self.described(None, listing, offer, &OwnResults::default())
    }

    fn described(&self, member: Option<&Member>, listing: &Listing, offer: &Offer, own: &OwnResults) -> ProblemDetails {
        let prototypes = offer.problem.function.iter().flat_map(|task| &task.prototypes);
        let is_teacher = member.is_some_and(|member| member.may(Action::ManageProblems));
        ProblemDetails {
            summary: self.summary(member, listing, own),
            statement_html: offer.statement.html.clone(),
            has_pdf: offer.statement.has_pdf,
            attachments: offer.statement.attachments.clone(),
            faults: if is_teacher { listing.facts.faults.clone() } else { Vec::new() },
            fault: listing.fault.clone().filter(|_| is_teacher),
            samples: offer.samples.clone(),
            signatures: prototypes.map(|it| it.written.clone()).collect(),
            file_name: offer.file_name.clone(),
            shown: listing.shown,
            takes_runs: offer.problem.has_plain_answers(),
        }
    }

    pub async fn get_offer(
        self: &Arc<Self>,
        member: &Member,
        action: Action,
        name: &str,
    ) -> Reply<(Listing, Arc<Offer>)> {
        let listing = self.get(member, action, name).await?;
        let offer = self.offer(&member.course, &listing).await?;
        Ok((listing, offer))
    }

    pub async fn show(self: &Arc<Self>, member: &Member, name: &str) -> Reply<ProblemDetails> {
        let (listing, offer) = self.get_offer(member, Action::ReadProblems, name).await?;
        self.details(member, &listing, &offer).await
    }

    /// Those in which a submission to it can be judged.
    pub fn languages_of(&self, offer: &Offer) -> Vec<&Language> {
        let judge = &self.machine.judge;
        let is_installed = |language: &Language| judge.seems_installed(&offer.needs(judge, &language.id)[0]);
        let taken = offer.problem.taken_languages(judge).into_iter();
        taken.filter(|language| !self.judges_here() || is_installed(language)).collect()
    }

    /// Whether the member should be told that some verdicts are from an earlier version.
    pub async fn wants_rejudging(&self, member: &Member, listing: &Listing) -> Reply<bool> {
        Ok(member.may(Action::ManageProblems) && sql::has_stale_verdicts(&self.database, &listing.key).await?)
    }

    pub async fn attachment(self: &Arc<Self>, member: &Member, name: &str, file: &str) -> Reply<Attachment> {
        let (_, offer) = self.get_offer(member, Action::ReadProblems, name).await?;
        offer.attachment(file).await
    }

    pub async fn configure(&self, member: &Member, name: &str, wanted: Configuration) -> Reply<()> {
        let listing = self.get(member, Action::ManageProblems, name).await?;
        Ok(sql::configure(&self.database, &listing.key, &wanted).await?)
    }

    /// Whether a rejudging reads it from the server's folder again.
    pub fn follows_a_folder(&self, listing: &Listing) -> bool {
        listing.origin == Origin::Disk && self.folder_of(&listing.key).is_some()
    }
}
