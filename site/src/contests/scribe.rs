//! Turns what the clock and the site's own tables say into a contest's events.

use super::sql::{Outcome, Untold, Writing};
use crate::{problems::model::Listing, refusal::Reply, submissions::sql::UNTOLD};
use assize_contest::{
    Event, Moment, Record,
    objects::{Judgement, JudgementType, Language, Problem, Scoring, Submission},
};
use assize_judge::{GroupResult, Judge, Verdict};
use serde::Deserialize;
use serde_json::json;
use std::collections::{BTreeMap, HashSet};

/// The `told_round` of a submission that the feed has without a verdict.
const PENDING: i64 = -1;
/// A score that is rounded to hundredths is this near to its parts.
const ROUNDING: f64 = 0.011;

/// Of a verdict file.
#[derive(Deserialize)]
struct Graded {
    score: f64,
    #[serde(default)]
    groups: Vec<GroupResult>,
}

pub fn judgement_types(scoring: Scoring) -> impl Iterator<Item = Event> {
    use Verdict::*;
    [AC, WA, TLE, MLE, OLE, RTE, CE, JE].into_iter().map(move |verdict| {
        Event::JudgementType(JudgementType {
            id: verdict.to_string(),
            name: verdict.meaning().into(),
            penalty: (scoring == Scoring::PassFail).then_some(![AC, CE, JE].contains(&verdict)),
            solved: verdict == AC,
        })
    })
}

pub fn language(judge: &Judge, id: &str) -> Event {
    let (name, extensions) =
        judge.language(id).map_or((id.into(), Vec::new()), |it| (it.name.clone(), it.extensions.clone()));
    Event::Language(Language { id: id.into(), name, entry_point_required: false, extensions })
}

/// A problem with the facts of its current version.
pub fn described(problem: &Problem, listing: &Listing, scoring: Scoring) -> Problem {
    let facts = &listing.facts;
    Problem {
        name: facts.title.clone(),
        time_limit: listing.fixed_seconds.or(facts.seconds).map(|seconds| (seconds * 1000.0).round() / 1000.0),
        memory_limit: Some(facts.memory_mib as f64),
        test_data_count: Some(facts.cases),
        max_score: facts.max_score.filter(|_| scoring == Scoring::Score),
        package_name: Some(listing.name.clone()),
        ..problem.clone()
    }
}

/// A package may accept a program with a part of its score. Where there is no partial credit, that solves nothing.
pub fn verdict_under(scoring: Scoring, verdict: Verdict, score: Option<f64>, out_of: Option<f64>) -> Verdict {
    let is_partial = score.zip(out_of).is_some_and(|(score, most)| score < most - ROUNDING / 2.0);
    if scoring == Scoring::PassFail && verdict == Verdict::AC && is_partial { Verdict::WA } else { verdict }
}

/// The score in a verdict file, and its subtasks. There are none unless it is their sum, since each can then count
/// with its best.
pub fn scores_in(verdict_file: &str) -> serde_json::Result<(f64, Vec<GroupResult>)> {
    let Graded { score, mut groups } = serde_json::from_str(verdict_file)?;
    groups.retain(|group| group.is_subtask() && !group.name.starts_with("sample/"));
    if (groups.iter().map(|group| group.score).sum::<f64>() - score).abs() > ROUNDING {
        groups.clear();
    }
    Ok((score, groups))
}

/// Its verdict and its scores, with no id and no time. `None` while there is none.
pub fn judgement_of(scoring: Scoring, result: &Outcome) -> Reply<Option<Judgement>> {
    let Some(verdict) = result.verdict else { return Ok(None) };
    let verdict = verdict_under(scoring, verdict, result.score, result.out_of);
    let mut judgement = Judgement { judgement_type_id: Some(verdict.to_string()), ..Judgement::default() };
    if let Some(verdict_file) = result.judgement.as_ref().filter(|_| scoring == Scoring::Score) {
        let (score, subtasks) = scores_in(verdict_file)?;
        let subtasks = BTreeMap::from_iter(subtasks.into_iter().map(|group| (group.name, group.score.max(0.0))));
        judgement.score = Some(score.max(0.0));
        judgement.subtask_scores = Some(subtasks).filter(|subtasks| !subtasks.is_empty());
    }
    Ok(Some(judgement))
}

fn submission_of(record: &Record, untold: &Untold, problem: &Problem) -> Submission {
    let time = Moment(untold.submitted_ms);
    let href = format!("contests/{}/submissions/{}/files", record.contest.id, untold.id);
    Submission {
        id: untold.id.to_string(),
        language_id: Some(untold.language.clone()),
        problem_id: problem.id.clone(),
        team_id: Some(untold.team.clone()),
        time: Some(time),
        contest_time: record.contest_time(time),
        entry_point: untold.entry_point.clone(),
        files: Some(vec![json!({ "href": href, "filename": "files.zip", "mime": "application/zip" })]),
    }
}

/// The new judgement, after the one whose place it takes. It starts as it ends, since its length would tell of the
/// test that failed.
fn judgements_of(record: &Record, untold: &Untold, now: Moment) -> Reply<Vec<Judgement>> {
    let Some(result) = judgement_of(record.contest.scoring(), &untold.result)? else { return Ok(Vec::new()) };
    let id_of = |round| format!("{}-{round}", untold.id);
    let earlier = record.judgements.get(&id_of(untold.told_round));
    let earlier = earlier.map(|it| Judgement { current: Some(false), valid: None, ..it.clone() });
    // The time of a verdict is stored to the second.
    let time = untold.judged_at.map_or(now, |second| now.min(Moment(second * 1000 + 999)));
    let new = Judgement {
        id: id_of(untold.round),
        submission_id: untold.id.to_string(),
        current: Some(true),
        start_time: Some(time),
        start_contest_time: Some(record.contest_time(time)),
        end_time: Some(time),
        end_contest_time: Some(record.contest_time(time)),
        ..result
    };
    Ok(earlier.into_iter().chain([new]).collect())
}

pub fn write(record: &Record, judge: &Judge, now: Moment, listings: &[Listing], untold: &[Untold]) -> Reply<Writing> {
    let of_package = |name: &str| record.problems.values().find(|it| it.package_name.as_deref() == Some(name));
    let state = record.state_at(now);
    let mut events = Vec::from_iter((state != record.state).then_some(Event::State(state)));
    for listing in listings {
        let Some(known) = of_package(&listing.name) else { continue };
        let problem = described(known, listing, record.contest.scoring());
        events.extend((problem != *known).then_some(Event::Problem(problem)));
    }
    let languages = HashSet::<&String>::from_iter(untold.iter().map(|it| &it.language));
    events.extend(languages.into_iter().filter(|id| !record.languages.contains_key(*id)).map(|id| language(judge, id)));

    let mut told = Vec::new();
    for untold in untold {
        // The jury has taken its problem out in the very moment in which it came.
        let Some(problem) = of_package(&untold.problem) else {
            told.push((untold.id, i64::MAX));
            continue;
        };
        if untold.told_round == UNTOLD {
            events.push(Event::Submission(submission_of(record, untold, problem)));
        }
        let judgements = judgements_of(record, untold, now)?;
        told.push((untold.id, if judgements.is_empty() { PENDING } else { untold.round }));
        events.extend(judgements.into_iter().map(Event::Judgement));
    }
    Ok(Writing { entries: events.into_iter().map(Into::into).collect(), told, ..Writing::default() })
}
