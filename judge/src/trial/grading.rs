//! Walks the groups in order, asks for the cases that count, and works out each group's verdict and score.

use super::{Outcome, Trial, outcome::Award};
use crate::{
    Digest, Error, GroupResult, Problem, Result,
    Verdict::{self, AC, JE, MLE, OLE, RTE, TLE, WA},
    compare::parse_float,
    problem::{Aggregate, Group, Item, LegacyRule, ModernRule, PointsRule, Rule, VerdictRule},
    text,
};
use std::collections::HashMap;

/// The score of an accepted submission to a pass-fail problem.
pub(super) const PASS_SCORE: f64 = 100.0;
const WORST_FIRST: [Verdict; 6] = [JE, RTE, MLE, TLE, OLE, WA];

pub(super) type Graded = (Verdict, f64);

pub(super) trait Cases {
    /// Runs a case. An error from `score` makes it a judge error.
    fn outcome(&mut self, index: usize, score: &dyn Fn(&Outcome) -> Result<f64, String>) -> Result<Graded>;
}

struct Grading<'a> {
    trial: &'a Trial<'a>,
    cases: &'a mut dyn Cases,
    all_cases: bool,
    results: Vec<GroupResult>,
    /// Of each group whose cases have points: the least share that one of them has earned.
    least_shares: HashMap<String, f64>,
}

/// Each group that counted, children first. With `all_cases`, the cases that do not count are run as well.
pub(super) fn grade(trial: &Trial, cases: &mut dyn Cases, all_cases: bool) -> Result<Vec<GroupResult>> {
    let mut grading = Grading { trial, cases, all_cases, results: Vec::new(), least_shares: HashMap::new() };
    grading.group(&trial.problem.groups)?;
    Ok(grading.results)
}

/// How far rounding may have moved a sum of this size.
pub(super) fn slack(score: f64) -> f64 {
    (1e-11 * score.abs()).max(1e-9)
}

fn combine(aggregate: Aggregate, scores: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = scores.len().max(1) as f64;
    let combined = match aggregate {
        Aggregate::Sum => scores.fold(0.0, |sum, score| sum + score),
        Aggregate::Average => scores.fold(0.0, |sum, score| sum + score) / count,
        Aggregate::Min | Aggregate::PassFail => scores.reduce(f64::min).unwrap_or(0.0),
        Aggregate::Max => scores.reduce(f64::max).unwrap_or(0.0),
    };
    // Thirds of a score must add up to the whole.
    if (combined - combined.round()).abs() < slack(combined) { combined.round() } else { combined }
}

fn first_error(results: &[Graded]) -> Verdict {
    results.iter().map(|&(verdict, _)| verdict).find(|&verdict| verdict != AC).unwrap_or(AC)
}

/// The items that a legacy group's default grader looks at.
fn counted<'i, T>(group: &Group, rule: &LegacyRule, items: &'i [T]) -> &'i [T] {
    let starts_with_sample = matches!(group.items.first(), Some(Item::Group(first)) if first.name == "sample");
    if rule.has_flag("ignore_sample") && starts_with_sample && items.len() > 1 { &items[1..] } else { items }
}

impl Problem {
    /// `None` where the package sets no bound.
    pub fn max_score(&self) -> Option<f64> {
        match &self.subtasks[..] {
            [] => max_score(self, &self.groups),
            subtasks => Some(subtasks.iter().map(|subtask| subtask.points).sum()),
        }
    }

    /// Under legacy grading.
    fn validator_may_score(&self) -> bool {
        self.metadata.validator_scores
            || self.format.conventions().validators_score_undeclared && self.scoring && self.has_output_validator()
    }
}

fn max_score(problem: &Problem, group: &Group) -> Option<f64> {
    let rule = match &group.rule {
        _ if !problem.scoring => return Some(PASS_SCORE),
        Rule::Modern(_) if group.name.is_empty() => {
            return group.subgroups().map(|part| max_score(problem, part)).sum();
        }
        Rule::Modern(rule) => return rule.max_score,
        Rule::Points(rule) => return Some(combine(Aggregate::Sum, rule.points.iter().copied())),
        Rule::Legacy(_) if problem.metadata.minimise => return None,
        Rule::Legacy(rule) => rule,
    };
    let of_item = |item: &Item| match item {
        Item::Case(_) => (!problem.validator_may_score()).then_some(rule.accept_score),
        Item::Group(part) => max_score(problem, part),
    };
    let parts: Option<Vec<f64>> = counted(group, rule, &group.items).iter().map(of_item).collect();
    let reachable = parts.filter(|_| !rule.custom_grader).map(|parts| combine(rule.aggregate(), parts.into_iter()));
    reachable.or(Some(rule.range.1).filter(|most| most.is_finite()))
}

impl Grading<'_> {
    fn group(&mut self, group: &Group) -> Result<Graded> {
        let problem = self.trial.problem;
        let (verdict, score) = match &group.rule {
            Rule::Legacy(rule) => self.legacy(group, rule)?,
            Rule::Modern(rule) => self.modern(group, rule)?,
            Rule::Points(rule) => self.points(group, rule)?,
        };
        let shown_score = match &group.rule {
            _ if !problem.scoring => PASS_SCORE * f64::from(verdict == AC),
            // Legacy grading gives a score only to a submission that it accepts.
            Rule::Legacy(_) if group.name.is_empty() && verdict != AC => 0.0,
            _ => score,
        };
        self.results.push(GroupResult {
            name: group.name.clone(),
            verdict,
            score: shown_score,
            max_score: max_score(problem, group),
            drawn: false,
        });
        Ok((verdict, score))
    }

    fn items(
        &mut self,
        items: &[Item],
        stop_on_reject: bool,
        score: &dyn Fn(&Outcome) -> Result<f64, String>,
    ) -> Result<Vec<Graded>> {
        let mut results: Vec<Graded> = Vec::new();
        for item in items {
            match item {
                _ if results.last().is_some_and(|&(verdict, _)| stop_on_reject && verdict != AC) => {
                    self.pass_over(item)?
                }
                Item::Case(index) => results.push(self.cases.outcome(*index, score)?),
                Item::Group(group) => results.push(self.group(group)?),
            }
        }
        Ok(results)
    }

    fn pass_over(&mut self, item: &Item) -> Result<()> {
        match item {
            _ if !self.all_cases => Ok(()),
            Item::Case(index) => self.cases.outcome(*index, &|_| Ok(0.0)).map(drop),
            Item::Group(group) => group.items.iter().try_for_each(|item| self.pass_over(item)),
        }
    }

    fn legacy(&mut self, group: &Group, rule: &LegacyRule) -> Result<Graded> {
        let problem = self.trial.problem;
        let score = |outcome: &Outcome| match (outcome.verdict, outcome.award, problem.metadata.validator_scores) {
            (AC, Some(Award::Score(score)), _) if problem.validator_may_score() => Ok(score),
            (AC, _, true) => Err("accepted the output without writing score.txt".to_owned()),
            (AC, Some(_), false) if problem.metadata.polygon.is_some() => {
                Err("gave points, and no test in problem.xml has any".to_owned())
            }
            (AC, Some(_), false) => Err("gave a score, which problem.yaml does not provide for".to_owned()),
            (AC, None, false) => Ok(rule.accept_score),
            _ => Ok(rule.reject_score),
        };
        // A pass-fail problem is decided by its first failure, whatever the group would go on to run.
        let stop = rule.stop_on_reject || !problem.scoring && !rule.custom_grader && rule.grader_flags.is_empty();
        let results = self.items(&group.items, stop, &score)?;
        if results.iter().any(|&(verdict, _)| verdict == JE) {
            return Ok((JE, 0.0));
        }
        let graded = if rule.custom_grader && !results.is_empty() {
            self.ask_grader(rule, &results)?
        } else {
            default_grader(rule, counted(group, rule, &results))
        };
        if problem.scoring
            && graded.0 == AC
            && !(rule.range.0 - slack(graded.1)..=rule.range.1 + slack(graded.1)).contains(&graded.1)
        {
            let name = &group.name;
            let (least, most) = rule.range;
            return Err(Error::Problem(format!(
                "data/{name}: the score {} is outside the group's range, {least} to {most}",
                graded.1
            )));
        }
        Ok(graded)
    }

    fn ask_grader(&self, rule: &LegacyRule, results: &[Graded]) -> Result<Graded> {
        let Trial { judge, problem, grader: Some(grader), gradings, .. } = self.trial else {
            return Err(Error::Problem("the problem has no grader".into()));
        };
        let input: String =
            results.iter().map(|(verdict, score)| format!("{} {score:?}\n", verdict.as_in_packages())).collect();
        let key = Digest::of(&(&rule.grader_flags, &input));
        if let Some(graded) = gradings.get(key) {
            return Ok(graded);
        }
        let output = grader.answer(
            judge,
            &input.into_bytes().into(),
            &rule.grader_flags,
            problem.limits.validation_seconds,
            &problem.limits,
        )?;
        let output = text::head(&output.map_err(|why| Error::Problem(format!("The grader {why}")))?, 200);
        let graded = match output.split_whitespace().collect::<Vec<_>>()[..] {
            [verdict, score] => Verdict::parse(verdict).zip(parse_float(score.as_bytes())),
            _ => None,
        };
        let graded = graded
            .ok_or_else(|| Error::Problem(format!("The grader printed {output:?}, not a verdict and a score")))?;
        gradings.put(key, graded);
        Ok(graded)
    }

    /// The verdict of the first of these groups that has failed. The cases of `group` then count for nothing.
    fn unmet(&mut self, group: &Group, require_pass: &[String]) -> Result<Option<Verdict>> {
        let verdict_of =
            |name: &String| self.results.iter().find(|result| result.name == *name).map(|result| result.verdict);
        // A group that was never reached lies in one that failed; a sample that does not exist has passed.
        let mut unmet =
            require_pass.iter().map(|name| verdict_of(name).unwrap_or(if name == "sample" { AC } else { WA }));
        let unmet = unmet.find(|&verdict| verdict != AC);
        if unmet.is_some() {
            group.items.iter().try_for_each(|item| self.pass_over(item))?;
        }
        Ok(unmet)
    }

    fn points(&mut self, group: &Group, rule: &PointsRule) -> Result<Graded> {
        if let Some(verdict) = self.unmet(group, &rule.require_pass)? {
            return Ok((verdict, 0.0));
        }
        let mut results = Vec::new();
        for (item, &points) in group.items.iter().zip(&rule.points) {
            if rule.is_all_or_nothing && first_error(&results[results.len().saturating_sub(1)..]) != AC {
                self.pass_over(item)?;
            } else {
                results.extend(self.items(std::slice::from_ref(item), false, &|it| rule.share(it, points))?);
            }
        }
        let verdict = if results.iter().any(|&(verdict, _)| verdict == JE) { JE } else { first_error(&results) };
        let of_needed = rule.require_pass.iter().filter_map(|name| self.least_shares.get(name).copied());
        let cap = of_needed.fold(1.0, f64::min);
        let shares: Vec<f64> = results.iter().map(|&(_, share)| share).collect();
        self.least_shares.insert(group.name.clone(), shares.iter().copied().fold(cap, f64::min));
        Ok((verdict, combine(Aggregate::Sum, rule.earned(&shares, cap, verdict).into_iter())))
    }

    fn modern(&mut self, group: &Group, rule: &ModernRule) -> Result<Graded> {
        if let Some(verdict) = self.unmet(group, &rule.require_pass)? {
            return Ok((verdict, 0.0));
        }
        let case_max = rule
            .max_score
            .map(|max| if rule.aggregate == Aggregate::Sum { max / group.items.len() as f64 } else { max });
        let score = |outcome: &Outcome| match (outcome.award, case_max) {
            _ if outcome.verdict != AC || group.name == "sample" => Ok(0.0),
            (Some(_), _) if rule.aggregate == Aggregate::PassFail => {
                Err("gave a score in a pass-fail group".to_owned())
            }
            (None, Some(max)) => Ok(max),
            (Some(Award::Multiplier(share)), Some(max)) => Ok(share * max),
            (Some(Award::Score(score)), max) if score >= 0.0 && max.is_none_or(|max| score <= max + slack(score)) => {
                Ok(score)
            }
            (Some(Award::Score(score)), _) => Err(format!("gave the score {score}, which this case cannot have")),
            (_, None) => Err("must write score.txt in a group without `max_score`".to_owned()),
        };
        let results =
            self.items(&group.items, rule.aggregate != Aggregate::Sum && group.subgroups().next().is_none(), &score)?;
        let verdict = if results.iter().any(|&(verdict, _)| verdict == JE) { JE } else { first_error(&results) };
        let score = match rule.aggregate {
            Aggregate::PassFail => rule.max_score.filter(|_| verdict == AC).unwrap_or(0.0),
            aggregate => combine(aggregate, results.iter().map(|&(_, score)| score)),
        };
        match rule.max_score.filter(|max| score > max + slack(score)) {
            Some(max) => {
                Err(Error::Problem(format!("data/{}: the score {score} is above its `max_score` of {max}", group.name)))
            }
            None => Ok((verdict, score)),
        }
    }
}

fn default_grader(rule: &LegacyRule, results: &[Graded]) -> Graded {
    let has = |wanted: Verdict| results.iter().any(|&(verdict, _)| verdict == wanted);
    let verdict = match rule.verdict_rule() {
        _ if rule.has_flag("accept_if_any_accepted") && has(AC) => AC,
        VerdictRule::AlwaysAccept => AC,
        VerdictRule::FirstError => first_error(results),
        VerdictRule::WorstError => WORST_FIRST.into_iter().find(|&verdict| has(verdict)).unwrap_or(AC),
    };
    (verdict, combine(rule.aggregate(), results.iter().map(|&(_, score)| score)))
}
