//! A judgement as the terminal shows it.

use super::terminal::{Terminal, coloured, counted, indented, safe, safe_line};
use assize_judge::{Failure, Judgement, Verdict, VisibleFailure, round_score, text};
use console::style;

const INPUT_LINES: usize = 12;
const CASES_LISTED: usize = 40;

/// A score without the noise of binary fractions.
pub fn rounded(score: f64) -> f64 {
    (score * 1e4).round() / 1e4
}

pub fn print(terminal: &Terminal, judgement: &Judgement) {
    let Judgement { verdict, cases, record, .. } = judgement;
    let place = judgement
        .failure
        .as_ref()
        .and_then(|failure| failure.case.as_ref())
        .map(|case| format!(" on {}", safe_line(case)));
    let headline = coloured(*verdict, format!("{verdict}  {}", verdict.meaning())).bold();
    terminal.say(format!("{headline}{}", place.unwrap_or_default()));
    let submission = safe_line(&judgement.submission);
    let problem = safe_line(&judgement.problem);
    let seed = if record.draw > 0 { format!(", seed {}", judgement.seed) } else { String::new() };
    terminal.say(format!("    {submission} ({}) for {problem}{seed}", judgement.language));
    if !cases.is_empty() {
        let passed = cases.iter().filter(|case| case.verdict == Verdict::AC).count();
        let seconds = cases.iter().map(|case| case.cpu_ms).fold(0.0, f64::max) / 1000.0;
        let mib = cases.iter().map(|case| case.memory_kib).max().unwrap_or(0) as f64 / 1024.0;
        let limits = &record.limits;
        let run = counted(cases.len(), "case");
        // A site withholds what a program used on secret cases.
        let usage = match !record.conditions_digest.is_empty() || cases.iter().all(|case| case.wall_ms > 0.0) {
            true => {
                format!("time {seconds:.3} s of {} s; memory {mib:.1} MiB of {} MiB", limits.seconds, limits.memory_mib)
            }
            false => format!("the limits are {} s and {} MiB", limits.seconds, limits.memory_mib),
        };
        terminal.say(format!("    passed {passed} of {run} run; {usage}"));
    }
    judgement.table.inspect(|table| terminal.say(format!("    {table}")));
    if let rerun @ 1.. = cases.iter().filter(|case| case.rerun_alone).count() {
        terminal.say(format!("    {} ran close to the time limit, and again alone", counted(rerun, "case")));
    }
    let has_partial_score = *verdict != Verdict::AC && judgement.score > 0.0;
    if (judgement.scoring || has_partial_score) && !matches!(verdict, Verdict::CE | Verdict::JE) {
        print_groups(terminal, judgement);
    }
    let failed: Vec<_> = cases.iter().filter(|case| case.verdict != Verdict::AC).collect();
    if failed.len() > 1 {
        terminal.say("\nFailed cases:");
        for case in failed.iter().take(CASES_LISTED) {
            terminal.say(format!(
                "    {}  {}",
                coloured(case.verdict, format!("{:3}", case.verdict)),
                safe_line(&case.name)
            ));
            let is_shown_in_full = judgement.failure.as_ref().is_some_and(|it| it.case.as_ref() == Some(&case.name));
            case.message
                .iter()
                .filter(|_| !is_shown_in_full)
                .for_each(|message| terminal.say(style(indented(message, 9)).dim()));
        }
        if failed.len() > CASES_LISTED {
            terminal.say(format!("    and {} more", failed.len() - CASES_LISTED));
        }
    }
    judgement.failure.iter().for_each(|failure| print_failure(terminal, failure));
    if let Some(VisibleFailure { verdict, failure }) = &judgement.visible_failure {
        let case = safe_line(failure.case.as_deref().unwrap_or_default());
        terminal.say(format!("\n{} on {case}, which is not secret", coloured(*verdict, verdict.meaning()).bold()));
        print_failure(terminal, failure);
    }
    let caveat = judgement.caveat.iter().map(|caveat| format!("{caveat}."));
    let advice = judgement
        .forgiven_by
        .iter()
        .map(|it| format!("with `{it}` in the problem's assize.toml, this output would be accepted."));
    for note in caveat.chain(judgement.remarks.iter().cloned()).chain(advice) {
        terminal.say(format!("\n{} {}", style("Note:").yellow().bold(), safe_line(&note)));
    }
}

fn print_groups(terminal: &Terminal, judgement: &Judgement) {
    let out_of = |score, max: Option<f64>| {
        format!(
            "{}{}",
            round_score(score, max),
            max.map(|max| format!(" / {}", round_score(max, None))).unwrap_or_default()
        )
    };
    let mut rows = vec![vec!["Score".to_owned(), out_of(judgement.score, judgement.max_score), String::new()]];
    let subtasks = judgement.groups.iter().filter(|group| judgement.scoring && group.is_subtask());
    rows.extend(subtasks.map(|group| {
        vec![
            format!("    {}", safe_line(&group.name)),
            out_of(group.score, group.max_score),
            coloured(group.verdict, group.verdict).to_string(),
        ]
    }));
    terminal.say("");
    terminal.table(&rows);
}

pub fn print_failure(terminal: &Terminal, failure: &Failure) {
    let section = |title: &str, text: &str| terminal.say(format!("\n{}\n{}", style(title).bold(), indented(text, 4)));
    failure.message.iter().for_each(|message| terminal.say(format!("\n{}", safe(message))));
    failure.diagnosis.iter().for_each(|diagnosis| terminal.say(format!("\n{}", safe(diagnosis))));
    failure.arguments.iter().for_each(|arguments| section("Arguments", arguments));
    for file in &failure.files {
        section(&format!("File {}", safe_line(&file.name)), &file.content);
    }
    if let Some(input) = failure.input_to_show() {
        let lines: Vec<String> = input.lines().take(INPUT_LINES).map(|line| text::head(line.as_bytes(), 200)).collect();
        let more = if input.lines().count() > INPUT_LINES { "\n…" } else { "" };
        // The query below says more than the start of a long input does.
        if more.is_empty() || failure.query.is_none() {
            let what = if failure.is_of_call { "Call" } else { "Input" };
            let shrunk = if failure.shrunk_from_bytes.is_some() { ", shrunk" } else { "" };
            section(&format!("{what}{shrunk}"), &(lines.join("\n") + more));
        }
    }
    match (failure.line, &failure.expected, &failure.got) {
        (line, Some(expected), Some(got)) if line.is_some() || failure.is_of_call => {
            let of_line =
                |line| format!("Line {line} of {}", safe_line(failure.file.as_deref().unwrap_or("the output")));
            terminal.say(format!("\n{}", style(line.map_or("Result".into(), of_line)).bold()));
            let shown =
                |line: &str| if line.is_empty() { style("(nothing)".into()).dim() } else { style(safe_line(line)) };
            failure.query.iter().for_each(|query| {
                terminal.say(format!(
                    "    {:10}{}",
                    if failure.is_of_call { "at" } else { "query" },
                    indented(query, 14).trim_start()
                ))
            });
            terminal.say(format!("    expected  {}\n    got       {}", shown(expected).green(), shown(got).red()));
        }
        (_, _, None) if failure.shrunk_from_bytes.is_none() => {
            failure.query.iter().for_each(|query| section("The query that it fails on", query));
        }
        (None, _, Some(got)) => {
            failure
                .expected
                .iter()
                .filter(|answer| !answer.is_empty())
                .for_each(|answer| section("The judge's answer", answer));
            section("Output", got);
        }
        _ => {}
    }
    if let Some(diff) = failure.diff.as_ref().filter(|diff| diff.lines().count() > 2) {
        terminal.say(format!("\n{}", style("Diff (- expected, + got)").bold()));
        for line in diff.lines().map(safe) {
            let look = match line.chars().next() {
                Some('-') => style(&line).green(),
                Some('+') => style(&line).red(),
                _ => style(&line),
            };
            terminal.say(format!("    {look}"));
        }
    }
    failure.dialogue.iter().for_each(|dialogue| section("Dialogue", dialogue));
    failure.stderr.iter().for_each(|stderr| section("Standard error", stderr));
    failure.hint.iter().for_each(|hint| section("Hint", hint));
}
