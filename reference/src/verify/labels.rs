//! Whether each example submission earns its label and its score.

use super::{Check, ExampleReport};
use crate::Exam;
use assize_judge::{
    CaseResult, Example, Expectation, Format, Judgement, Options, Result, Severity, Source, TimeBound, Verdict, text,
};

/// Scores are stated to a few decimals, and compared that closely.
const SCORE_TOLERANCE: f64 = 1e-4;

impl Check<'_> {
    pub(super) fn check_example(
        &self,
        example: &Example,
        source: &Source,
        seconds: f64,
        exam: Option<&Exam>,
    ) -> Result<()> {
        let margin = self.problem.limits.timeout_margin;
        let mut options = Options::new(seconds);
        options.all_cases = example.needs_all_cases();
        let must_time_out = example.bounds_time(TimeBound::Upper);
        if must_time_out {
            options.overtime = options.overtime.max(margin);
        }
        let judge = |options: &Options| match exam.filter(|_| self.counts_drawn_cases() && example.folder != "accepted")
        {
            Some(exam) => exam.run(source, options),
            None => self.trial.judge(source, options),
        };
        let mut judgement = judge(&options)?;
        if !self.faults(example, &judgement).is_empty() {
            self.add_dialogue(source, &mut judgement)?;
        }
        let mut faults = self.faults(example, &judgement);
        let with_margin = || {
            let mut lenient = options;
            lenient.seconds = seconds * margin;
            lenient.overtime = 1.0;
            judge(&lenient)
        };

        let timed_out = judgement.cases.iter().any(|case| case.verdict == Verdict::TLE);
        if faults.is_empty() && must_time_out {
            let lenient = with_margin()?;
            let still_times_out = |rule: &Expectation| covered(rule, &lenient).any(|case| case.verdict == Verdict::TLE);
            if !example.expectations.iter().filter(|rule| rule.bounds == Some(TimeBound::Upper)).all(still_times_out) {
                let text = format!(
                    "it must time out, but ends within {margin}× the time limit of {seconds} s; make a test harder, or lower the limit"
                );
                self.note(self.margin_severity(), &example.path, text);
            }
        } else if !faults.is_empty()
            && timed_out
            && self.problem.format.conventions().labels_allow_margin
            && example.folder != "accepted"
            && self.faults(example, &with_margin()?).is_empty()
        {
            self.note(
                Severity::Warning,
                &example.path,
                format!("it earns its label only with {margin}× the time limit of {seconds} s"),
            );
            faults.clear();
        }
        if let Some(exam) = exam.filter(|_| faults.is_empty() && example.folder == "accepted") {
            let mut drawn = exam.judge(source, &options)?;
            if drawn.verdict == Verdict::AC {
                drawn = self.sweep(exam, example, source, drawn)?;
            }
            let is_reference = exam.oracle.chosen().is_ok_and(|(reference, _)| reference.path == example.path);
            let fault = if is_reference { "it fails a case of its own" } else { "it disagrees with the reference" };
            if drawn.verdict != Verdict::AC {
                self.add_dialogue(source, &mut drawn)?;
                faults.push(format!("{fault}: {}", with_input(&drawn)));
                judgement.verdict = drawn.verdict;
            }
            // For their times.
            judgement.cases = drawn.cases;
        }
        if example.folder == "accepted"
            && faults.is_empty()
            && judgement.max_score.is_some_and(|max| judgement.score < max - SCORE_TOLERANCE)
        {
            self.note(
                Severity::Warning,
                &example.path,
                format!("it passes every case, but scores only {}", judgement.score),
            );
        }
        if judgement.verdict == Verdict::AC && example.folder != "accepted" && exam.is_some() {
            faults
                .iter_mut()
                .take(1)
                .for_each(|fault| fault.push_str("; `assize strengthen --write` may find a test that it fails"));
        }
        if let Some((fault, file)) = faults.first_mut().zip(self.disputed_answer(example, &judgement)) {
            fault.push_str(&format!("\nit is the only accepted solution, so {} may be what is wrong", file.display()));
        }
        let ok = faults.is_empty();
        faults.into_iter().for_each(|fault| self.note(Severity::Error, &example.path, fault));
        self.update(|report| {
            report.examples.push(ExampleReport { example: example.clone(), judgement: Some(judgement), ok })
        });
        Ok(())
    }

    /// The setter may see that of any case, with the interactor's message for the judges.
    fn add_dialogue(&self, source: &Source, judgement: &mut Judgement) -> Result<()> {
        let Some(failure) = &mut judgement.failure else { return Ok(()) };
        let message =
            self.trial.record_dialogue(source, judgement.verdict, failure, judgement.record.limits.seconds)?;
        if let Some(case) = judgement.cases.iter_mut().find(|case| Some(&case.name) == failure.case.as_ref()) {
            case.judge_message = message.or(case.judge_message.take());
        }
        Ok(())
    }

    /// By the package's own rules, which may accept a partial score. A plain folder has none.
    fn graded(&self, example: &Example, judgement: &Judgement) -> Verdict {
        let root = judgement.groups.last().filter(|_| self.problem.format.conventions().is_package);
        let is_partial = judgement.max_score.is_some_and(|max| judgement.score < max - SCORE_TOLERANCE);
        match root.map_or(judgement.verdict, |root| root.verdict) {
            // Polygon has no tag for a part of the points.
            Verdict::AC if self.problem.format == Format::Polygon && is_partial && example.folder != "accepted" => {
                Verdict::WA
            }
            verdict => verdict,
        }
    }

    fn faults(&self, example: &Example, judgement: &Judgement) -> Vec<String> {
        if matches!(judgement.verdict, Verdict::CE | Verdict::JE) {
            return vec![format!("it got {}", summary(judgement))];
        }
        let mut faults = Vec::new();
        for rule in &example.expectations {
            faults.extend(
                match rule.overall
                    || example.folder == "partially_accepted"
                        && rule.required == [Verdict::AC]
                        && rule.scope().is_none()
                {
                    true => overall_fault(example, rule, judgement, self.graded(example, judgement)),
                    false => case_fault(rule, judgement),
                },
            );
            faults.extend(score_fault(rule, judgement));
            let is_said = |message: &&String| {
                covered(rule, judgement).flat_map(|case| &case.judge_message).any(|said| said.contains(*message))
            };
            faults.extend(
                rule.message
                    .iter()
                    .filter(|message| !is_said(message))
                    .map(|message| format!("no judge message contains {message:?}")),
            );
        }
        faults
    }
}

fn covered<'j>(rule: &Expectation, judgement: &'j Judgement) -> impl Iterator<Item = &'j CaseResult> {
    judgement.cases.iter().filter(|case| rule.covers(&case.name))
}

fn listed(verdicts: &[Verdict]) -> String {
    verdicts.iter().map(Verdict::to_string).collect::<Vec<_>>().join(" or ")
}

fn overall_fault(example: &Example, rule: &Expectation, judgement: &Judgement, graded: Verdict) -> Option<String> {
    let has_full_score = judgement.max_score.is_some_and(|max| judgement.score >= max - SCORE_TOLERANCE);
    let (earned, wanted) = match example.folder.as_str() {
        // A case that has no points can fail beside a full score.
        "accepted" if judgement.verdict == Verdict::AC && graded != Verdict::AC => {
            let failed = judgement.cases.iter().find(|case| case.verdict == graded);
            let place = failed.map(|case| format!(" on {}", case.name)).unwrap_or_default();
            return Some(format!("it should get AC, but got {graded}{place}"));
        }
        "accepted" => (judgement.verdict == Verdict::AC, "AC".into()),
        "partially_accepted" => {
            ((graded == Verdict::AC || judgement.score > 0.0) && !has_full_score, "a partial score".into())
        }
        // Only Polygon's tags tell a memory overrun from a crash.
        _ => ([graded, graded.as_in_packages()].iter().any(|it| rule.required.contains(it)), listed(&rule.required)),
    };
    let score = if graded == Verdict::AC && judgement.max_score != Some(judgement.score)
        || example.folder == "partially_accepted"
    {
        format!("a score of {} with ", judgement.score)
    } else {
        String::new()
    };
    (!earned).then(|| format!("it should get {wanted}, but got {score}{}", summary(judgement)))
}

fn case_fault(rule: &Expectation, judgement: &Judgement) -> Option<String> {
    let is_among = |verdicts: &[Verdict], case: &CaseResult| verdicts.contains(&case.verdict.as_in_packages());
    if let Some(case) = covered(rule, judgement).find(|case| !is_among(&rule.permitted, case)) {
        let is_reported = judgement.failure.as_ref().is_some_and(|failure| failure.case.as_ref() == Some(&case.name));
        let got = if is_reported { summary(judgement) } else { format!("{} on {}", case.verdict, case.name) };
        return Some(format!("it may get only {}, but got {got}", listed(&rule.permitted)));
    }
    let place = rule.scope().map(|scope| format!(" of {scope}")).unwrap_or_default();
    let met = rule.required.len() == 4 || covered(rule, judgement).any(|case| is_among(&rule.required, case));
    (!met)
        .then(|| format!("it must get {} on some case{place}, but got {}", listed(&rule.required), summary(judgement)))
}

fn score_fault(rule: &Expectation, judgement: &Judgement) -> Option<String> {
    let (least, most) = rule.score?;
    let wanted = if least == most { least.to_string() } else { format!("{least} to {most}") };
    let mut scores: Vec<(&str, f64)> = judgement
        .groups
        .iter()
        .filter(|group| rule.scores(&group.name))
        .map(|group| (group.name.as_str(), group.score))
        .collect();
    if scores.is_empty() {
        scores.push((rule.scope().unwrap_or(""), 0.0));
    }
    let (name, score) =
        scores.into_iter().find(|(_, score)| !(least - SCORE_TOLERANCE..=most + SCORE_TOLERANCE).contains(score))?;
    Some(format!("it should score {wanted}{}{name}, but scored {score}", if name.is_empty() { "" } else { " on " }))
}

/// The verdict, with its case and its cause.
fn summary(judgement: &Judgement) -> String {
    let Some(failure) = &judgement.failure else { return judgement.verdict.to_string() };
    let mut summary = judgement.verdict.to_string();
    summary.extend(failure.case.iter().map(|case| format!(" on {case}")));
    if let (Some(line), Some(expected), Some(got)) = (failure.line, &failure.expected, &failure.got) {
        let short = |line: &String| text::head(line.as_bytes(), 60);
        summary += &format!(" (line {line}: expected {:?}, got {:?})", short(expected), short(got));
    }
    let said = judgement
        .cases
        .iter()
        .filter(|case| Some(&case.name) == failure.case.as_ref())
        .flat_map(|case| &case.judge_message);
    summary.extend(
        failure
            .message
            .iter()
            .chain(said)
            .chain(&failure.stderr)
            .map(|message| format!("\n{}", text::head(message.as_bytes(), 600))),
    );
    summary.extend(failure.dialogue.iter().map(|dialogue| format!("\n{dialogue}")));
    summary
}

fn with_input(judgement: &Judgement) -> String {
    let shown = judgement.failure.as_ref().and_then(|failure| match &failure.query {
        Some(query) => Some(format!("\nquery: {query}")),
        None => {
            failure.input.as_ref().map(|input| format!("\ninput:\n{}", text::head(input.trim_end().as_bytes(), 600)))
        }
    });
    summary(judgement) + &shown.unwrap_or_default()
}
