//! `contest.yaml`, as the specification, DOMjudge, BAPCtools and PC² write it.

use super::documents::{Document, plain_key, text_in};
use crate::{
    Moment, Span,
    objects::{Contest, Scoring},
};
use assize_judge::{Result, files};
use std::path::Path;

const ID: &[&str] = &["id", "short_name", "shortname", "contest_id"];
pub const START: &[&str] = &["start_time", "start"];
const END: &[&str] = &["end_time", "end"];
const DURATION: &[&str] = &["duration", "length"];
const FREEZE_LENGTH: &[&str] = &["scoreboard_freeze_duration", "scoreboard_freeze_length", "freeze_duration"];
const FREEZE_START: &[&str] = &["scoreboard_freeze_time", "freeze_time", "scoreboard_freeze"];
const THAW: &[&str] = &["scoreboard_thaw_time", "unfreeze_time"];
const PENALTY: &[&str] = &["penalty_time", "penalty"];
const SCORING: &[&str] = &["scoreboard_type", "scoring"];
const OF_THE_RULES: [&[&str]; 8] = [START, END, DURATION, FREEZE_LENGTH, FREEZE_START, THAW, PENALTY, SCORING];

/// Other systems' keys are passed over. A slip in one of ours would leave a board unfrozen, or score it wrongly.
fn refuse_slips(document: &Document) -> Result<()> {
    let keys = document.root.as_object().ok_or_else(|| document.fault("it needs keys, such as `duration: 5:00:00`"))?;
    let known = OF_THE_RULES.concat();
    for key in keys.keys().map(|key| plain_key(key)).filter(|key| !known.contains(&&**key)) {
        let is_near = |own: &&str| own.len() > 6 && strsim::damerau_levenshtein(own, &key) <= 2;
        let meant = known.iter().copied().find(is_near).or(key.contains("freez").then_some(FREEZE_LENGTH[0]));
        if let Some(meant) = meant {
            return Err(document.fault(format!("`{key:.60}` is not known; did you mean `{meant}`?")));
        }
    }
    Ok(())
}

fn length(document: &Document, keys: &[&str]) -> Result<Option<Span>> {
    let read = |text: String| {
        let unreadable = || document.fault(format!("give `{}` as in 1:30:00, not as `{text:.40}`", keys[0]));
        Span::typed(&text).ok_or_else(unreadable)
    };
    text_in(&document.root, keys).map(read).transpose()
}

/// A point of the contest, given as a time or as a length after the start.
fn point(document: &Document, keys: &[&str], start: Option<Moment>) -> Result<Option<Span>> {
    match text_in(&document.root, keys).and_then(|text| text.parse::<Moment>().ok()) {
        Some(time) => {
            Ok(Some(time - start.ok_or_else(|| document.fault(format!("`{}` needs a `start_time`", keys[0])))?))
        }
        None => length(document, keys),
    }
}

fn scoring(document: &Document) -> Result<Scoring> {
    match text_in(&document.root, SCORING).map(|text| plain_key(&text)).as_deref() {
        None | Some("pass_fail" | "icpc") => Ok(Scoring::PassFail),
        Some("score" | "ioi") => Ok(Scoring::Score),
        Some(other) => Err(document.fault(format!("`scoreboard_type` is `pass-fail` or `score`, not `{other:.40}`"))),
    }
}

fn penalty(document: &Document) -> Result<Span> {
    match text_in(&document.root, PENALTY) {
        None => Ok(Contest::USUAL_PENALTY),
        Some(text) if let Ok(minutes) = text.parse::<u32>() => Ok(Span::of_minutes(minutes.into())),
        // It may be twenty hours, or twenty minutes.
        Some(text) if text.matches(':').count() == 1 => Err(document.fault("give `penalty_time` as in 20 or 0:20:00")),
        Some(_) => Ok(length(document, PENALTY)?.unwrap_or_default()),
    }
}

pub fn read(document: &Document, folder: &Path) -> Result<Contest> {
    refuse_slips(document)?;
    let root = &document.root;
    let start = text_in(root, START).map(|text| text.parse::<Moment>()).transpose();
    let start = start.map_err(|why| document.fault(format!("`start_time`: {why}")))?;
    let duration = length(document, DURATION)?.or(point(document, END, start)?);
    let duration = duration.ok_or_else(|| document.fault("it needs a line such as `duration: 5:00:00`"))?;
    let freeze = match length(document, FREEZE_LENGTH)? {
        None => point(document, FREEZE_START, start)?.map(|after| Span(0).max(duration - after)),
        given => given,
    };
    let thaw = point(document, THAW, start)?.filter(|after| *after >= duration);
    let scoring = scoring(document)?;
    let id = text_in(root, ID).unwrap_or_else(|| files::file_name(&folder.canonicalize().unwrap_or(folder.into())));
    let contest = Contest {
        name: text_in(root, &["name", "formal_name", "title"]).unwrap_or(id.clone()),
        id,
        formal_name: text_in(root, &["formal_name"]),
        start_time: start,
        duration,
        scoreboard_freeze_duration: Some(freeze.unwrap_or_default()),
        scoreboard_thaw_time: start.zip(thaw).map(|(start, after)| start + after),
        scoreboard_type: Some(scoring),
        penalty_time: Some(penalty(document)?).filter(|_| scoring == Scoring::PassFail),
        ..Contest::default()
    };
    contest.check().map_err(|why| document.fault(why))?;
    Ok(contest)
}
