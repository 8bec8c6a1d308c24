//! Hunting a whole class or the reference's mutants, and making tests of the finds that a teacher picks.

pub mod model;
pub mod sql;

use crate::{
    database::Database,
    jobs::{Job, NewJob, SurveyProblem, UNHURRIED},
    machine::Machine,
    policy::{Action, Member},
    problems::{Problems, model::Published},
    refusal::{Reason, Refusal, Reply},
};
use assize_judge::{Data, Placement, Problem};
use model::{Against, Survey};
use std::{collections::BTreeSet, sync::Arc};

pub struct Surveys {
    machine: Arc<Machine>,
    database: Database,
    problems: Arc<Problems>,
}

fn add_tests(problem: &Problem, beside: Option<&str>, tests: Vec<[String; 2]>) -> anyhow::Result<()> {
    let like = problem.cases.iter().find(|case| Some(&*case.name) == beside);
    for test in tests {
        let [input, answer] = test.map(|text| Data::from(text.into_bytes()));
        let case = match like {
            Some(like) => like.with_data(input, answer),
            None => problem.new_case(String::new(), input, answer),
        };
        Placement::beside(problem, like).add(&case, "secret-found", "Found by a hunt, and picked by a teacher.")?;
    }
    Ok(())
}

impl Surveys {
    pub fn new(machine: Arc<Machine>, database: Database, problems: Arc<Problems>) -> Self {
        Self { machine, database, problems }
    }

    /// It takes the place of the problem's last, unless that is still under way.
    pub async fn start(&self, member: &Member, name: &str, against: Against) -> Reply<()> {
        let (listing, offer) = self.problems.get_offer(member, Action::ManageProblems, name).await?;
        if !offer.problem.has_plain_answers() || offer.problem.references.is_empty() {
            return Err(Refusal::invalid("This problem has no reference that could answer new inputs."));
        }
        let passing = sql::passing(&self.database, &listing.key).await?;
        if against == Against::Class && passing.is_empty() {
            return Err(Refusal::invalid("No student's program passes yet. Hunt the reference's mutants instead."));
        }
        let languages = passing.iter().filter(|_| against == Against::Class).map(|it| &it.language);
        let needs =
            languages.flat_map(|language| offer.needs(&self.machine.judge, language)).chain(offer.tools.clone());
        let needs = Vec::from_iter(needs.collect::<BTreeSet<_>>());
        let job = Job::Survey(SurveyProblem { problem: listing.key.clone() });
        Ok(sql::start(&self.database, &listing, against, NewJob { job, priority: UNHURRIED, student: None, needs })
            .await?)
    }

    /// The problem's last.
    pub async fn show(&self, member: &Member, name: &str) -> Reply<Option<Survey>> {
        let listing = self.problems.get(member, Action::ManageProblems, name).await?;
        Ok(sql::find(&self.database, &listing.key).await?)
    }

    /// Makes a version with these finds as secret tests. No verdict changes until the problem is rejudged.
    pub async fn adopt(&self, member: &Member, name: &str, places: &[usize]) -> Reply<Published> {
        let (listing, offer) = self.problems.get_offer(member, Action::ManageProblems, name).await?;
        let mut survey = sql::find(&self.database, &listing.key).await?.ok_or_else(|| Refusal::not_found("hunt"))?;
        if survey.version != listing.version {
            return Err(Refusal::new(Reason::Conflict, "The problem has changed since this hunt. Start another."));
        }
        if places.is_empty() {
            return Err(Refusal::invalid("Pick the inputs that are to be tests."));
        }
        let mut tests = Vec::new();
        for place in places {
            let find =
                survey.outcome.finds.get_mut(*place).ok_or_else(|| Refusal::invalid("There is no such find."))?;
            if let Some(why) = &find.obstacle {
                return Err(Refusal::invalid(format!("That input cannot be a test: {why}.")));
            }
            tests.extend((!find.is_adopted).then(|| [find.input.clone(), find.answer.clone()]));
            find.is_adopted = true;
        }
        if tests.is_empty() {
            return Ok(Published { name: listing.name, version: listing.version, is_new: false });
        }
        let beside = survey.outcome.beside.clone();
        let change = move |copy: &Problem| add_tests(copy, beside.as_deref(), tests);
        let published = self.problems.revise(member, (&listing, offer), change).await?;
        sql::carry_over(&self.database, &listing, published.version, &survey.outcome).await?;
        Ok(published)
    }
}
