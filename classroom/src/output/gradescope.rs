//! Gradescope's `results.json`, which its students read.

use crate::{Disclosed, Mark, Scale};
use assize_judge::{Failure, Verdict};
use serde_json::{Value, json};

/// Without a score Gradescope shows that the autograder failed, and records no zero.
pub fn ungraded(why: &str) -> Value {
    json!({ "output": why, "output_format": "text" })
}

pub fn two_programs(one: &str, other: &str) -> Value {
    ungraded(&format!(
        "There is no score, since it is not clear whether {one} or {other} is your program. Hand in only one."
    ))
}

/// For work that is no program at all.
pub fn refused(why: &str) -> Value {
    json!({ "score": 0, "output": why, "output_format": "text" })
}

fn paragraphs(parts: &[(&str, &Option<String>)]) -> String {
    parts.iter().filter_map(|(title, text)| Some(format!("\n\n{title}{}", text.as_ref()?.trim_end()))).collect()
}

fn details_of(judgement: &Disclosed, verdict: Verdict, failure: &Failure) -> String {
    let files: Vec<String> =
        failure.files.iter().map(|file| format!("File {}:\n{}", file.name, file.content)).collect();
    paragraphs(&[
        ("", &failure.message.clone().or_else(|| judgement.limit_behind(verdict))),
        ("", &failure.diagnosis),
        ("Arguments:\n", &failure.arguments),
        ("", &(!files.is_empty()).then(|| files.join("\n"))),
        (if failure.is_of_call { "Call:\n" } else { "Input:\n" }, &failure.input_to_show().cloned()),
        ("At ", &failure.query.clone().filter(|_| failure.is_of_call)),
        ("Expected:\n", &failure.expected),
        ("Got:\n", &failure.got),
        ("Dialogue:\n", &failure.dialogue),
        ("Standard error:\n", &failure.stderr),
        ("Hint: ", &failure.hint),
    ])
}

pub fn results(mark: &Mark, scale: Scale, judgement: Disclosed) -> Value {
    let failure = judgement.failure.clone().unwrap_or_default();
    let mut details = details_of(&judgement, judgement.verdict, &failure);
    if let Some(visible) = &judgement.visible_failure {
        let case = visible.failure.case.as_deref().unwrap_or_default();
        details += &format!("\n\nA failing case that you may see: {case} ({})", visible.verdict.meaning());
        details += &details_of(&judgement, visible.verdict, &visible.failure);
    }
    let remarks = (!judgement.remarks.is_empty()).then(|| judgement.remarks.join(" "));
    details += &paragraphs(&[("Note: ", &judgement.caveat), ("Note: ", &remarks)]);
    let Some(score) = mark.score() else { return ungraded(details.trim()) };

    let test = |name: &str, verdict: Verdict, message: Option<&String>, score: f64, most: f64| {
        let has_failure =
            failure.case.as_ref().is_some_and(|case| case == name || case.starts_with(&format!("{name}/")));
        let own = message.map(|message| format!("\n\n{message}")).unwrap_or_default();
        json!({
            "name": name,
            "score": score,
            "max_score": most,
            "status": if verdict == Verdict::AC { "passed" } else { "failed" },
            "output": format!("{}{}", verdict.meaning(), if has_failure { &details } else { &own }),
            "output_format": "text",
            "visibility": "visible",
        })
    };
    let tests: Vec<Value> = if judgement.scoring {
        let factor = scale
            .points
            .zip(judgement.max_score.filter(|most| *most > 0.0))
            .map_or(1.0, |(points, most)| points / most);
        let subtasks = judgement.groups.iter().filter(|group| group.is_subtask());
        subtasks
            .map(|group| {
                let most = group.max_score.unwrap_or(group.score.max(0.0));
                test(&group.name, group.verdict, None, group.score * factor, most * factor)
            })
            .collect()
    } else {
        let each = scale.points.unwrap_or(100.0) / judgement.cases.iter().map(|case| case.worth).sum::<f64>();
        judgement
            .cases
            .iter()
            .map(|case| test(&case.name, case.verdict, case.message.as_ref(), each * case.earned, each * case.worth))
            .collect()
    };
    let coverage = judgement.table.map(|table| format!("; {table}")).unwrap_or_default();
    json!({
        "score": score,
        "output": mark.summary() + &coverage + &details,
        "output_format": "text",
        "tests": tests,
        // The terminal shows the failing case, secret or not.
        "stdout_visibility": "hidden",
    })
}
