//! What one student is told, and the part of it that the teacher's report shares.

use super::{OutFolder, Publication};
use crate::{Disclosed, Grade, Gradebook, Mark, Secrets, disclosure::DisclosedCase, sheet};
use anyhow::Result;
use askama::Template;
use assize_judge::{Credit, Failure, Judgement, Verdict, round_score};

/// One exercise of one student.
#[derive(Template)]
#[template(path = "result.html")]
pub struct ResultView<'a> {
    /// `None` where there is only one.
    exercise: Option<&'a str>,
    mark: &'a Mark,
    points: Option<f64>,
    judgement: Option<Disclosed>,
    /// Each file's name and text.
    sources: Vec<(String, String)>,
}

impl<'a> ResultView<'a> {
    pub fn alone(mark: &'a Mark, judgement: Disclosed) -> Self {
        Self { exercise: None, mark, points: judgement.max_score, judgement: Some(judgement), sources: Vec::new() }
    }

    pub(super) fn all(
        out: &OutFolder,
        gradebook: &'a Gradebook,
        grade: &'a Grade,
        publication: &Publication,
        for_teacher: bool,
    ) -> Vec<Self> {
        let view = |(index, mark): (usize, &'a Mark)| {
            let (name, scale) = &gradebook.exercises[index];
            let problem = publication.exercises[index].0;
            let disclose = |whole: Judgement| match for_teacher {
                true => Disclosed::to_teacher(whole),
                false => {
                    let secrets = Secrets::of(&whole, Some(problem));
                    Disclosed::to_student(whole, &secrets, publication.secrecy)
                }
            };
            let judgement = mark.verdict.and_then(|_| out.judgement(&grade.key, index)).map(disclose);
            let files = grade.programs[index].iter().flat_map(|program| program.sources());
            let shown =
                |content: &[u8]| assize_judge::text::head(assize_judge::text::decode(content).as_bytes(), 64 << 10);
            Self {
                exercise: (gradebook.exercises.len() > 1).then_some(name),
                mark,
                points: scale.points.map(|points| round_score(points, None)),
                judgement,
                sources: files.map(|(name, content)| (name, shown(&content))).collect(),
            }
        };
        grade.marks.iter().enumerate().map(view).collect()
    }

    /// Of all the cases together, where credit was given by query and some was lost.
    fn marked_queries(judgement: &Disclosed) -> Option<Credit> {
        let credits = judgement.cases.iter().filter_map(|case| case.credit);
        let total = credits.reduce(|sum, it| Credit { marked: sum.marked + it.marked, right: sum.right + it.right });
        total.filter(|_| !matches!(judgement.verdict, Verdict::AC | Verdict::JE))
    }

    fn input_title(failure: &Failure) -> String {
        let what = if failure.is_of_call { "Call" } else { "Input" };
        format!(
            "{what}{}",
            if failure.shrunk_from_bytes.is_some() { ", shrunk to a small one that fails too" } else { "" }
        )
    }

    /// The cases that have a message of their own, but for those that are shown in full.
    fn other_failures(judgement: &Disclosed) -> impl Iterator<Item = &DisclosedCase> {
        let failures = judgement.failure.iter().chain(judgement.visible_failure.iter().map(|it| &it.failure));
        let shown: Vec<&String> = failures.flat_map(|failure| &failure.case).collect();
        judgement.cases.iter().filter(move |case| case.message.is_some() && !shown.contains(&&case.name))
    }

    fn is_passed_in_vain(case: &DisclosedCase) -> bool {
        case.forfeited && case.verdict == Verdict::AC
    }

    /// A diff cuts long lines, and may cut them before they differ.
    fn diff_shows_it(failure: &Failure) -> bool {
        let shows =
            |diff: &String| [&failure.expected, &failure.got].into_iter().flatten().all(|line| diff.contains(line));
        failure.diff.as_ref().is_some_and(shows)
    }

    fn diff_lines(diff: &str) -> Vec<(&'static str, &str)> {
        let look = |line: &str| match line.chars().next() {
            Some('-') => "expected",
            Some('+') => "got",
            _ => "",
        };
        diff.lines().map(|line| (look(line), line)).collect()
    }
}

#[derive(Template)]
#[template(path = "feedback.html")]
struct Page<'a> {
    gradebook: &'a Gradebook<'a>,
    grade: &'a Grade<'a>,
    results: Vec<ResultView<'a>>,
}

impl Page<'_> {
    /// The grade that the teacher gave on the platform, where it is not this page's.
    fn platforms_grade(&self) -> Option<&str> {
        let held = self.gradebook.ledger.teachers_grade(self.grade)?;
        let is_the_same = self.grade.score().is_some_and(|score| sheet::number(held) == Some(score));
        (!is_the_same).then_some(held)
    }

    fn lacks_a_result(&self) -> bool {
        self.grade.marks.iter().any(|mark| mark.verdict.is_none() || mark.earned.is_none())
    }
}

pub(super) fn page(out: &OutFolder, gradebook: &Gradebook, grade: &Grade, publication: &Publication) -> Result<String> {
    Ok(Page { gradebook, grade, results: ResultView::all(out, gradebook, grade, publication, false) }.render()?)
}
