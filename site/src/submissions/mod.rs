//! Handing in a program, and what each member may see of its verdict.

mod admitting;
pub mod model;
pub mod rounds;
pub mod sql;

pub use admitting::admit;

use crate::{
    assignments::{
        self,
        model::{Rules, Window},
    },
    database::Database,
    forms::FormKey,
    ids::{AccountId, SubmissionId},
    jobs::{Job, JudgeSubmission, NewJob},
    limits::Limit,
    machine::Machine,
    marking,
    paging::{Page, Paging},
    policy::{Action, Member},
    problems::{
        Problems,
        model::{Listing, Offer},
    },
    refusal::{Reason, Refusal, Reply},
    texts,
};
use assize_classroom::{Disclosed, Mark, Scale, Secrets};
use assize_judge::{Judgement, Source, text};
use model::{Redactions, Selection, Status, Submission, SubmissionDetails};
use serde_json::Value;
use sql::{Cap, Documents, NewSubmission, Terms};
use std::sync::Arc;

const OF_A_STUDENT_A_MINUTE: u32 = 30;

pub struct Submissions {
    machine: Arc<Machine>,
    database: Database,
    problems: Arc<Problems>,
    rate: Limit<AccountId>,
}

/// A stored verdict file as the member may see it: as JSON, and for a page.
fn disclose(member: &Member, stored: &str, documents: &Documents) -> Reply<(Value, (Mark, Disclosed))> {
    let mut judgement: Judgement = serde_json::from_str(stored)?;
    let scale = Scale { points: judgement.max_score };
    let mark = if member.course.is_contest {
        scale.mark_whole(&judgement)
    } else {
        // The first release stored 0 for every pass-fail program that fails.
        judgement.give_partial_score();
        scale.mark(&judgement)
    };
    if member.may(Action::SeeSecrets) {
        return Ok((serde_json::to_value(&judgement)?, (mark, Disclosed::to_teacher(judgement))));
    }
    let secrets = match &documents.redactions {
        Some(redactions) => serde_json::from_str::<Redactions>(redactions)?.into(),
        None => Secrets::of(&judgement, None),
    };
    let disclosed = Disclosed::to_student(judgement, &secrets, documents.shown.into());
    Ok((serde_json::to_value(&disclosed)?, (mark, disclosed)))
}

/// The time at which hidden results are hidden from the member. `None` for one who sees them anyway.
fn hidden_at(database: &Database, member: &Member) -> Option<i64> {
    (!member.may(Action::SeeSecrets)).then(|| database.clock.now())
}

/// One in the member's course, as far as the member may see it.
pub async fn find(database: &Database, member: &Member, id: SubmissionId) -> Reply<Submission> {
    let found = sql::find(database, id).await?;
    let found = found.filter(|it| it.course == member.course.id && member.may(Action::SeeWorkOf(it.account)));
    Ok(found.ok_or_else(|| Refusal::not_found("submission"))?.seen(hidden_at(database, member)))
}

fn cap_of(rules: &Rules, window: Window, now: i64) -> Option<Cap> {
    let most = window.max_attempts?;
    Some(Cap { most, since: rules.opens_at.unwrap_or(0), counts_judge_errors: window.results_at > Some(now) })
}

impl Submissions {
    pub fn new(machine: Arc<Machine>, database: Database, problems: Arc<Problems>) -> Self {
        let rate = Limit::per_minute(OF_A_STUDENT_A_MINUTE, "submissions", &database.clock);
        Self { machine, database, problems, rate }
    }

    /// Whether a submission at this time is practice, and else its cap, if the problem's assignment takes one at all.
    async fn terms_at(&self, now: i64, member: &Member, listing: &Listing) -> Reply<(bool, Option<Cap>)> {
        let terms = assignments::terms_of(&self.database, member, listing).await?;
        let Some((rules, window)) = terms.filter(|_| !member.may(Action::IgnoreLimits)) else {
            return Ok((false, None));
        };
        match window.closes_at.filter(|_| window.is_closed_at(now)) {
            None => Ok((false, cap_of(&rules, window, now))),
            Some(_) if rules.has_practice => Ok((true, None)),
            Some(closed) => {
                let closed = member.course.zone.in_words(closed);
                Err(Refusal::new(Reason::Forbidden, format!("{} closed on {closed}. Ask your teacher.", rules.title)))
            }
        }
    }

    /// Returns the submission's id, once it is stored. `submitted_at` is when its last byte came, since the time that
    /// we take from then on must not make it late.
    pub async fn hand_in(
        &self,
        member: &Member,
        problem: &str,
        source: Source,
        form: FormKey,
        submitted_at: i64,
    ) -> Reply<SubmissionId> {
        let (listing, offer) = self.problems.get_offer(member, Action::Submit, problem).await?;
        let (is_practice, cap) = self.terms_at(submitted_at, member, &listing).await?;
        self.store(member, (&listing, offer), source, form, Terms { submitted_at, is_practice, cap, in_contest: None })
            .await
    }

    /// For a caller who has made sure that the member may submit to this problem, and on these terms.
    pub async fn store(
        &self,
        member: &Member,
        (listing, offer): (&Listing, Arc<Offer>),
        source: Source,
        form: FormKey,
        terms: Terms,
    ) -> Reply<SubmissionId> {
        if !member.may(Action::IgnoreLimits) {
            self.rate.count(&member.id())?;
        }
        let (source, language, needs) = admit(&self.machine, &self.problems, offer, source).await?;
        let form = form.with(&(&listing.key, source.digest()));
        let new = NewSubmission { member, problem: &listing.key, source: &source, language: &language, form, terms };
        // One who has submissions waiting goes behind those who have fewer, so that nobody can hold up a class.
        let job_for = |submission, waiting| {
            let job = Job::Judge(JudgeSubmission { submission, round: 0 });
            NewJob { job, priority: waiting, student: member.role.share_of(member.id()), needs }
        };
        let used_up = || Refusal::new(Reason::Forbidden, "You have used all your attempts at this problem.");
        let id = sql::add(&self.database, new, job_for).await?.ok_or_else(used_up)?;
        tracing::info!(submission = id.0, "a submission is stored");
        Ok(id)
    }

    /// The language that the member named for their last submission.
    pub async fn chosen_language(&self, member: &Member) -> Reply<Option<String>> {
        Ok(sql::chosen_language(&self.database, member.id()).await?)
    }

    /// 0 where there is no cap.
    pub async fn attempts_used(
        &self,
        member: &Member,
        listing: &Listing,
        terms: Option<&(Rules, Window)>,
    ) -> Reply<i64> {
        match terms.and_then(|(rules, window)| cap_of(rules, *window, self.database.clock.now())) {
            Some(cap) => Ok(sql::attempts_used(&self.database, member.id(), &listing.key, cap).await?),
            None => Ok(0),
        }
    }

    pub async fn list(&self, member: &Member, mut selection: Selection, paging: Paging) -> Reply<Page<Submission>> {
        if !member.may(Action::SeeEveryonesWork) {
            selection.account = Some(member.id());
        }
        // A form sends an empty field for no choice.
        let plain = |text: Option<String>| text.map(|it| texts::storable(it.trim())).filter(|it| !it.is_empty());
        selection.problem = plain(selection.problem);
        selection.login = plain(selection.login).map(|login| login.to_lowercase());
        selection.verdict = plain(selection.verdict).map(|code| code.to_uppercase());
        let hidden_at = hidden_at(&self.database, member);
        let found = sql::list(&self.database, member.course.id, &selection, hidden_at, paging).await?;
        let submissions = found.into_iter().map(|submission| submission.seen(hidden_at)).collect();
        Ok(paging.by_id(submissions, |submission| submission.id.0))
    }

    pub async fn show(&self, member: &Member, id: SubmissionId) -> Reply<SubmissionDetails> {
        let submission = find(&self.database, member, id).await?;
        // The status decides what is shown, since the verdict may come between the two queries.
        let documents = sql::documents(&self.database, &submission).await?;
        let is_hidden = submission.hidden_until.is_some();
        let progress = documents.progress.as_deref().filter(|_| submission.status == Status::Running && !is_hidden);
        let stored = documents.judgement.as_deref().filter(|_| submission.verdict.is_some());
        let (judgement, result) = stored.map(|stored| disclose(member, stored, &documents)).transpose()?.unzip();
        let files = sql::files(&self.database, id).await?;
        let comments = match member.may(Action::Mark) || submission.is_released && !is_hidden {
            true => marking::sql::comments(&self.database, id).await?,
            false => Vec::new(),
        };
        Ok(SubmissionDetails {
            submission,
            progress: progress.map(serde_json::from_str).transpose()?,
            is_secret: result.as_ref().is_some_and(|(_, disclosed)| disclosed.is_secret),
            judgement,
            result,
            files: files.into_iter().map(|(path, content)| (path, text::decode(&content).into_owned())).collect(),
            comments,
        })
    }
}
