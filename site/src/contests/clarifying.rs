//! A team's questions, and the jury's answers and announcements.

use super::{Contests, Seat, sql::Writing};
use crate::{
    forms::FormKey,
    policy::Action,
    refusal::{Reason, Refusal, Reply},
    texts,
};
use assize_contest::{Event, Kind, Record, objects::Clarification};
use std::collections::HashSet;

pub struct Message {
    pub text: String,
    /// These three are ids.
    pub problem: Option<String>,
    pub to_team: Option<String>,
    pub reply_to: Option<String>,
}

/// It tells nothing of the number of others' questions.
fn new_id() -> String {
    texts::new_secret()[..12].into()
}

impl Seat {
    /// Those that its audience knows, the oldest first.
    pub fn clarifications(&self) -> Vec<Clarification> {
        let all = self.objects(Kind::Clarification);
        all.iter().filter_map(|it| if let Event::Clarification(it) = &**it { Some(it.clone()) } else { None }).collect()
    }

    /// The questions among those that have no answer.
    pub fn unanswered(&self) -> Vec<Clarification> {
        let mut all = self.clarifications();
        let answered: HashSet<String> = all.iter().filter_map(|it| it.reply_to_id.clone()).collect();
        all.retain(|it| it.from_team_id.is_some() && !answered.contains(&it.id));
        all
    }
}

impl Contests {
    /// A team's goes to the jury. The jury's goes to one team, or else to everyone.
    pub async fn clarify(&self, seat: &Seat, message: Message, form: FormKey) -> Reply<Event> {
        let member = seat.require(Action::Submit)?;
        let Message { text, problem, to_team, reply_to } = message;
        let text = texts::paragraphs("A clarification", &text)?;
        if text.is_empty() {
            return Err(Refusal::invalid("Write the text of the clarification."));
        }
        if seat.team().is_some() && to_team.is_some() {
            return Err(Refusal::new(Reason::Forbidden, "A team can write only to the jury."));
        }
        for (kind, id) in [(Kind::Problem, &problem), (Kind::Team, &to_team), (Kind::Clarification, &reply_to)] {
            if id.is_some() && seat.object(kind, id.as_deref()).is_err() {
                return Err(Refusal::invalid(format!("That is none of the contest's {}.", kind.name())));
            }
        }
        if !member.may(Action::IgnoreLimits) {
            self.questions.count(&member.id())?;
        }
        let compose = |record: &Record, now| {
            if problem.is_some() && record.hides_problems() {
                return Err(Refusal::invalid("The teams do not have the problems yet. Choose none."));
            }
            let clarification = Clarification {
                id: new_id(),
                from_team_id: seat.team().map(String::from),
                to_team_id: to_team.clone(),
                reply_to_id: reply_to.clone(),
                problem_id: problem.clone(),
                text: text.clone(),
                time: now,
                contest_time: record.contest_time(now),
            };
            let form = Some(form.with(&(member.id(), &text, &to_team, &reply_to)));
            Ok(Writing { entries: vec![Event::Clarification(clarification).into()], form, ..Writing::default() })
        };
        Ok(seat.live.write(compose).await?.ok_or_else(|| Refusal::not_found("clarification"))?.event)
    }
}
