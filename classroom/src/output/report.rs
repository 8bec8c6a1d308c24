//! The teacher's page: one file, written a student at a time.

use super::{OutFolder, Publication, feedback::ResultView};
use crate::{Grade, Gradebook};
use anyhow::Result;
use askama::Template;
use assize_judge::Verdict;
use std::{collections::HashMap, io::Write};

const BARS: usize = 10;
/// With more cells than this a browser crawls, so the grid then has a column for each exercise only.
const MAX_CELLS: usize = 400_000;

#[derive(Template)]
#[template(path = "report.html")]
struct Report<'a> {
    out: &'a OutFolder,
    gradebook: &'a Gradebook<'a>,
    publication: &'a Publication<'a>,
    /// For each exercise, the names of its cases.
    cases: Vec<Vec<&'a str>>,
    /// Each note, with its student.
    flagged: Vec<(usize, String)>,
    bars: Vec<Bar>,
}

struct Bar {
    label: String,
    count: usize,
    percent: usize,
}

impl Report<'_> {
    fn scores(&self) -> Vec<f64> {
        let mut scores: Vec<f64> = self.gradebook.grades.iter().filter_map(Grade::score).collect();
        scores.sort_by(f64::total_cmp);
        scores
    }

    fn not_graded(&self) -> usize {
        self.gradebook.grades.iter().filter(|grade| grade.score().is_none()).count()
    }

    fn median(&self) -> String {
        let scores = self.scores();
        let middle = scores.get(scores.len() / 2).map(|upper| (upper + scores[(scores.len() - 1) / 2]) / 2.0);
        middle.map_or("–".into(), |middle| ((middle * 100.0).round() / 100.0).to_string())
    }

    fn without_program(&self) -> usize {
        self.gradebook.grades.iter().filter(|grade| grade.file().is_none()).count()
    }

    fn histogram(&self) -> Vec<Bar> {
        let scores = self.scores();
        let top = self.gradebook.points().or(scores.last().copied()).filter(|top| *top > 0.0).unwrap_or(1.0);
        // Full marks have a bar of their own.
        let mut counts = [0; BARS + 1];
        scores.iter().for_each(|score| counts[((score / top * BARS as f64 + 1e-9) as usize).min(BARS)] += 1);
        let tallest = counts.iter().copied().max().unwrap_or(0).max(1);
        let label = |bar: usize| {
            format!("{}{}", (top * bar as f64 / BARS as f64 * 100.0).round() / 100.0, if bar < BARS { "+" } else { "" })
        };
        counts
            .iter()
            .enumerate()
            .map(|(bar, &count)| Bar { label: label(bar), count, percent: 100 * count / tallest })
            .collect()
    }

    /// Empty where none fails it.
    fn failed(&self, exercise: &usize, case: &str) -> String {
        let failed = self.publication.findings.tallies[*exercise].get(case).map_or(0, |tally| tally.failed);
        if failed == 0 { String::new() } else { failed.to_string() }
    }

    /// The verdict in each of an exercise's columns; `None` where the case was not run.
    fn cells(&self, grade: &Grade, exercise: &usize) -> Vec<Option<Verdict>> {
        let judgement = grade.marks[*exercise].verdict.and_then(|_| self.out.judgement(&grade.key, *exercise));
        let verdicts: HashMap<String, Verdict> =
            judgement.into_iter().flat_map(|it| it.cases).map(|case| (case.name, case.verdict)).collect();
        self.cases[*exercise].iter().map(|name| verdicts.get(*name).copied()).collect()
    }

    fn results<'g>(&'g self, grade: &'g Grade) -> Vec<ResultView<'g>> {
        ResultView::all(self.out, self.gradebook, grade, self.publication, true)
    }
}

pub(super) fn write(
    out: &OutFolder,
    gradebook: &Gradebook,
    publication: &Publication,
    into: &mut dyn Write,
) -> Result<()> {
    let mut cases: Vec<Vec<&str>> = publication
        .exercises
        .iter()
        .map(|(problem, drawn)| problem.cases.iter().chain(*drawn).map(|case| case.name.as_str()).collect())
        .collect();
    if cases.iter().map(Vec::len).sum::<usize>() * gradebook.grades.len() > MAX_CELLS {
        cases.iter_mut().for_each(Vec::clear);
    }
    let notes = |(index, grade)| gradebook.notes(grade).into_iter().map(move |note| (index, note));
    let flagged = gradebook.grades.iter().enumerate().flat_map(notes).collect();
    let mut report = Report { out, gradebook, publication, cases, flagged, bars: Vec::new() };
    report.bars = report.histogram();
    Ok(report.write_into(into)?)
}
