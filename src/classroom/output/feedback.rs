//! What one student is told, and the part of it that the teacher's report shares.

use super::{OutFolder, Publication};
use crate::classroom::{Grade, Gradebook, Mark};
use anyhow::Result;
use askama::Template;
use assize_judge::{Credit, Failure, Judgement, Problem, Verdict};

/// Which failing cases a student may see.
#[derive(Clone, Copy, PartialEq, PartialOrd, clap::ValueEnum)]
pub enum Secrecy {
    /// Only the samples
    Samples,
    /// The samples, and the cases drawn from the seed
    Drawn,
    /// The secret cases too
    All,
}

impl Secrecy {
    /// The judgement with only what a student may see of its failure, and whether its case is withheld.
    /// Without the problem, every case counts as secret.
    pub fn redact(self, mut judgement: Judgement, problem: Option<&Problem>) -> (Judgement, bool) {
        let Some(failure) = &mut judgement.failure else { return (judgement, false) };
        let is_public = |name: &String| {
            problem.map_or(Some(false), |problem| {
                problem.cases.iter().find(|case| case.name == *name).map(|case| case.public)
            })
        };
        let needs = match failure.case.as_ref().map(is_public) {
            _ if judgement.verdict == Verdict::JE => {
                *failure = Failure::saying("The judge failed. This is not your fault, and your teacher has been told.");
                return (judgement, false);
            }
            Some(Some(false)) => Self::All,
            Some(None) => Self::Drawn,
            _ => Self::Samples,
        };
        if self >= needs {
            return (judgement, false);
        }
        // A validator's message may quote the case. Ours say only what kind of fault it was.
        let message = failure
            .message
            .take()
            .filter(|_| judgement.verdict != Verdict::WA || problem.is_some_and(|it| !it.has_output_validator()));
        let mut shown = Failure::default();
        (shown.case, shown.hint, shown.message) = (failure.case.take(), failure.hint.take(), message);
        *failure = shown;
        (judgement, true)
    }
}

/// One exercise of one student.
#[derive(Template)]
#[template(path = "result.html")]
pub struct ResultView<'a> {
    /// `None` where there is only one.
    exercise: Option<&'a str>,
    mark: &'a Mark,
    points: Option<f64>,
    judgement: Option<Judgement>,
    is_secret: bool,
    /// Each file's name and text.
    sources: Vec<(String, String)>,
}

impl<'a> ResultView<'a> {
    pub fn alone(mark: &'a Mark, judgement: Judgement, is_secret: bool) -> Self {
        Self {
            exercise: None,
            mark,
            points: judgement.max_score,
            judgement: Some(judgement),
            is_secret,
            sources: Vec::new(),
        }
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
            let (judgement, is_secret) = mark
                .verdict
                .and_then(|_| out.judgement(&grade.key, index))
                .map(
                    |whole| if for_teacher { (whole, false) } else { publication.secrecy.redact(whole, Some(problem)) },
                )
                .unzip();
            let files = grade.student.programs[index].iter().flat_map(|program| program.sources());
            let shown =
                |content: &[u8]| assize_judge::text::head(assize_judge::text::decode(content).as_bytes(), 64 << 10);
            Self {
                exercise: (gradebook.exercises.len() > 1).then_some(name),
                mark,
                points: scale.points.map(|points| (points * 100.0).round() / 100.0),
                judgement,
                is_secret: is_secret == Some(true),
                sources: files.map(|(name, content)| (name, shown(&content))).collect(),
            }
        };
        grade.marks.iter().enumerate().map(view).collect()
    }

    /// Of all the cases together, where credit was given by query and some was lost.
    fn marked_queries(judgement: &Judgement) -> Option<Credit> {
        let credits = judgement.cases.iter().filter_map(|case| case.credit);
        let total = credits.reduce(|sum, it| Credit { marked: sum.marked + it.marked, right: sum.right + it.right });
        total.filter(|_| !matches!(judgement.verdict, Verdict::AC | Verdict::JE))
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

pub(super) fn page(out: &OutFolder, gradebook: &Gradebook, grade: &Grade, publication: &Publication) -> Result<String> {
    Ok(Page { gradebook, grade, results: ResultView::all(out, gradebook, grade, publication, false) }.render()?)
}
