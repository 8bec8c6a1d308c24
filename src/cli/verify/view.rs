//! What `verify` found, for the terminal, JSON, JUnit and GitHub Actions.

use super::times;
use crate::cli::{
    terminal::{Terminal, coloured, counted, indented, safe, safe_line},
    verdict_view::rounded,
};
use anyhow::Result;
use assize_judge::{CaseResult, Judgement, Note, Severity, Verdict, text};
use assize_reference::{Change, Changes, ExampleReport, Margins, Report};
use console::style;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use serde_json::{Value, json};
use std::{
    env,
    io::{self, Write},
    path::PathBuf,
    time::Duration,
};

const EXAMPLE_BYTES: usize = 60;
const CHANGES_SHOWN: usize = 10;

pub struct Verified {
    pub name: String,
    pub path: PathBuf,
    pub report: Report,
    /// Where it was compared with an earlier version.
    pub changes: Option<Changes>,
    pub strict: bool,
    pub took: Duration,
}

impl Verified {
    fn fails_on(&self, note: &Note) -> bool {
        self.strict || note.severity > Severity::Warning
    }

    pub fn ok(&self) -> bool {
        !self.report.notes.iter().any(|note| self.fails_on(note))
    }

    fn texts(&self, failing: bool) -> Vec<String> {
        self.report.notes.iter().filter(|note| self.fails_on(note) == failing).map(with_file).collect()
    }
}

fn with_file(note: &Note) -> String {
    if note.file.is_empty() { note.text.clone() } else { format!("{}: {}", note.file, note.text) }
}

/// The verdict that the package's own grading gives, under which a partial score can be accepted.
fn graded(judgement: &Judgement) -> Verdict {
    judgement.groups.last().filter(|_| judgement.verdict != Verdict::JE).map_or(judgement.verdict, |root| root.verdict)
}

pub fn print(terminal: &Terminal, verified: &Verified) {
    let report = &verified.report;
    let limit = report.time_limit.map(|seconds| format!("  time limit {seconds} s")).unwrap_or_default();
    terminal.say(format!("{}{limit}", style(safe_line(&verified.name)).bold().underlined()));
    let line = |label: console::StyledObject<&str>, text: &str| {
        terminal.say(format!("{label} {}", indented(text, 4).trim_start()))
    };
    for note in &report.notes {
        line(
            if verified.fails_on(note) { style("error:").red() } else { style("warning:").yellow() }.bold(),
            &with_file(note),
        );
        annotate(terminal, verified, note);
    }
    report.skipped.iter().for_each(|why| line(style("skipped:").dim(), why));
    verified.changes.iter().for_each(|changes| line(style("compared:").dim(), &changes.method));
    match report.secret_tests.as_deref() {
        Some([]) => line(style("secret:").dim(), "none; students see every test's message"),
        Some(names) => line(style("secret:").dim(), &names.join(", ")),
        None => {}
    }
    if let Some(shown) = drawn_example(report) {
        line(style("drawn:").dim(), &shown);
    }
    if !report.examples.is_empty() {
        let groups = columns(report);
        let heading = ["Submission", "Verdict"]
            .into_iter()
            .chain(groups.iter().map(|name| name.split_once('/').map_or(*name, |(_, within)| within)))
            .chain(["Time", "Label"]);
        let mut rows = vec![heading.map(safe_line).collect()];
        rows.extend(report.examples.iter().map(|entry| row(entry, &groups)));
        terminal.table(&rows);
        times::print(terminal, report);
    }
    let outcome = if verified.ok() { style("passed").green() } else { style("FAILED").red() };
    let errors = counted(verified.texts(true).len(), "error");
    let warnings = counted(verified.texts(false).len(), "warning");
    terminal.say(format!(
        "{} {}: {errors}, {warnings}, {:.1} s\n",
        safe_line(&verified.name),
        outcome.bold(),
        verified.took.as_secs_f64()
    ));
}

/// `None` where nothing has changed.
pub fn describe(changes: &Changes, version: &str) -> Option<String> {
    let heading = match changes.count {
        0 => return None,
        1 => format!("an answer differs from that of {version}:"),
        count => format!("{} answers differ from those of {version}, the least first:", text::with_commas(count)),
    };
    let line = |Change { input, before, after }: &Change| {
        let [input, before, after] = [input, before, after].map(|it| text::head(it.as_bytes(), EXAMPLE_BYTES));
        format!("\n{input:?} was {before:?}, and is {after:?}")
    };
    let lines: String = changes.listed.iter().take(CHANGES_SHOWN).map(line).collect();
    let more = if changes.listed.len() > CHANGES_SHOWN { "\n… --json lists more" } else { "" };
    Some(heading + &lines + more)
}

/// Only the setter can see that the model is not what the reference reads, so one drawn case is shown.
fn drawn_example(report: &Report) -> Option<String> {
    let case = report.drawn.iter().min_by_key(|case| case.input.length().abs_diff(EXAMPLE_BYTES as u64 / 2))?;
    let [input, answer] = [&case.input, &case.answer].map(|data| data.head(EXAMPLE_BYTES).unwrap_or_default());
    let answer = if answer.is_empty() { answer } else { format!(", whose answer is {answer:?}") };
    Some(format!("{}, such as {input:?}{answer}", counted(report.drawn.len(), "input")))
}

/// The samples, and the secret data or its subgroups.
fn columns(report: &Report) -> Vec<&str> {
    let groups = report.examples.iter().flat_map(|entry| &entry.judgement).flat_map(|judgement| &judgement.groups);
    let mut names: Vec<&str> = groups
        .map(|group| group.name.as_str())
        .filter(|name| !name.is_empty() && name.matches('/').count() <= 1)
        .collect();
    names.sort();
    names.dedup();
    if names.iter().any(|name| name.starts_with("secret/")) {
        names.retain(|name| *name != "secret");
    }
    names
}

fn row(entry: &ExampleReport, groups: &[&str]) -> Vec<String> {
    let mut row = vec![safe_line(&entry.example.name)];
    let label = if entry.ok { style("ok").green() } else { style("WRONG").red().bold() };
    let Some(judgement) = &entry.judgement else {
        row.extend(std::iter::repeat_n("-".to_owned(), groups.len() + 2));
        row.push(if entry.ok { style("skipped").dim() } else { label }.to_string());
        return row;
    };
    let cell = |verdict, score| {
        coloured(
            verdict,
            if judgement.scoring { format!("{verdict} {}", rounded(score)) } else { format!("{verdict}") },
        )
        .to_string()
    };
    row.push(cell(graded(judgement), judgement.score));
    let of_group = |name: &&str| {
        judgement
            .groups
            .iter()
            .find(|group| group.name == *name)
            .map_or("-".into(), |group| cell(group.verdict, group.score))
    };
    row.extend(groups.iter().map(of_group));
    row.push(format!("{:.2} s", judgement.cases.iter().map(|case| case.cpu_ms).fold(0.0, f64::max) / 1000.0));
    row.push(label.to_string());
    row
}

pub fn print_total(terminal: &Terminal, results: &[Verified]) {
    let failed: Vec<String> =
        results.iter().filter(|verified| !verified.ok()).map(|verified| safe_line(&verified.name)).collect();
    match (results.len(), failed.len()) {
        (1, _) => {}
        (all, 0) => terminal.say(format!("All {all} problems passed.")),
        (all, count) => terminal.say(format!("{count} of {all} problems failed: {}", failed.join(", "))),
    }
}

/// A workflow command, which GitHub shows beside the file. The runner reads both output streams.
fn annotate(terminal: &Terminal, verified: &Verified, note: &Note) {
    if env::var("GITHUB_ACTIONS").as_deref() != Ok("true") {
        return;
    }
    let data = |text: &str| safe(text).replace('%', "%25").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let file = annotated_file(verified, note);
    let level = if verified.fails_on(note) { "error" } else { "warning" };
    let command = format!(
        "::{level} file={},title={}::{}",
        property(&file.to_string_lossy()),
        property(&verified.name),
        data(&note.text)
    );
    let _ = if terminal.json { writeln!(io::stderr(), "{command}") } else { writeln!(io::stdout(), "{command}") };
}

/// A path that exists, from the root of the workspace, whatever the step's own folder is.
fn annotated_file(verified: &Verified, note: &Note) -> PathBuf {
    let problem = verified.path.canonicalize().unwrap_or_else(|_| verified.path.clone());
    let names = [note.file.as_str(), "problem.yaml", "assize.toml"].into_iter().filter(|name| !name.is_empty());
    let file = names.map(|name| problem.join(name)).find(|file| file.exists()).unwrap_or(problem);
    let workspace = env::var_os("GITHUB_WORKSPACE").map_or_else(|| ".".into(), PathBuf::from).canonicalize();
    workspace.ok().and_then(|workspace| Some(file.strip_prefix(workspace).ok()?.to_owned())).unwrap_or(file)
}

pub fn document(results: &[Verified]) -> Value {
    let time = |case: &CaseResult| json!({"case": case.name, "verdict": case.verdict, "seconds": times::rounded(case.cpu_ms / 1000.0)});
    let margins = |Margins { accepted_within, too_slow_from }| json!({"accepted_within": times::rounded(accepted_within), "too_slow_from": times::rounded(too_slow_from)});
    let submission = |entry: &ExampleReport| {
        let judgement = entry.judgement.as_ref();
        json!({
            "path": entry.example.name, "verdict": judgement.map(graded), "score": judgement.map(|judgement| judgement.score),
            "ok": entry.ok, "skipped": entry.ok && judgement.is_none(), "groups": judgement.map(|judgement| &judgement.groups),
            "times": judgement.iter().flat_map(|judgement| &judgement.cases).map(time).collect::<Vec<_>>(),
        })
    };
    let change = |Change { input, before, after }: &Change| json!({"input": input, "before": before, "after": after});
    let problem = |verified: &Verified| {
        json!({
            "changed": verified.changes.iter().flat_map(|changes| &changes.listed).map(change).collect::<Vec<_>>(),
            "changed_count": verified.changes.as_ref().map_or(0, |changes| changes.count),
            "problem": verified.name, "ok": verified.ok(), "errors": verified.texts(true), "warnings": verified.texts(false),
            "skipped": verified.report.skipped, "time_limit": verified.report.time_limit,
            "time_margins": verified.report.margins.map(margins),
            "submissions": verified.report.examples.iter().map(submission).collect::<Vec<_>>(),
        })
    };
    json!({"format": 1, "problems": results.iter().map(problem).collect::<Vec<_>>()})
}

/// A suite for each problem: a test for each submission, and one for the rest of the package.
pub fn junit(results: &[Verified]) -> Result<String> {
    let mut report = quick_junit::Report::new("assize verify");
    for verified in results {
        let mut suite = TestSuite::new(safe_line(&verified.name));
        suite.set_time(verified.took);
        let examples = &verified.report.examples;
        let owner = |note: &Note| examples.iter().position(|entry| entry.example.path.to_string_lossy() == note.file);
        for index in [None].into_iter().chain((0..examples.len()).map(Some)) {
            let faults: Vec<String> = verified
                .report
                .notes
                .iter()
                .filter(|note| verified.fails_on(note) && owner(note) == index)
                .map(with_file)
                .collect();
            let status = match faults.first() {
                None if index.is_some_and(|index| examples[index].judgement.is_none()) => TestCaseStatus::skipped(),
                None => TestCaseStatus::success(),
                Some(first) => {
                    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
                    status
                        .set_message(safe(first.lines().next().unwrap_or_default()))
                        .set_description(safe(&faults.join("\n")));
                    status
                }
            };
            let mut test =
                TestCase::new(safe_line(index.map_or("package", |index| &examples[index].example.name)), status);
            test.set_classname(safe_line(&verified.name));
            suite.add_test_case(test);
        }
        report.add_test_suite(suite);
    }
    Ok(report.to_string()?)
}
