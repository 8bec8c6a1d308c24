//! The verdict file. Every report derives from it.

use crate::{Failure, VisibleFailure, text};
use assize_sandbox::Isolation;
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Verdict {
    AC,
    WA,
    TLE,
    MLE,
    OLE,
    RTE,
    CE,
    /// The judge's or the problem's fault. It never becomes a grade.
    JE,
}

impl Verdict {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::AC => "Accepted",
            Self::WA => "Wrong answer",
            Self::TLE => "Time limit exceeded",
            Self::MLE => "Memory limit exceeded",
            Self::OLE => "Output limit exceeded",
            Self::RTE => "Run-time error",
            Self::CE => "Compile error",
            Self::JE => "Judge error",
        }
    }

    /// The package format knows no memory or output verdict, and counts both as run-time errors.
    pub fn as_in_packages(self) -> Self {
        if matches!(self, Self::MLE | Self::OLE) { Self::RTE } else { self }
    }

    pub(crate) fn parse(code: &str) -> Option<Self> {
        serde_json::from_value(code.into()).ok()
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format!("{self:?}"))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Judgement {
    pub format: u32,
    pub problem: String,
    pub submission: String,
    pub language: String,
    /// A site withholds it from students.
    #[serde(default)]
    pub seed: u64,
    pub verdict: Verdict,
    #[serde(serialize_with = "plain_number")]
    pub score: f64,
    /// Absent where the problem sets no bound.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_score: Option<f64>,
    /// Whether the problem gives scores of its own. A pass-fail problem gives 100 or 0, or for a grade the share earned.
    #[serde(default)]
    pub scoring: bool,
    /// The cases that were run, in order.
    pub cases: Vec<CaseResult>,
    /// Each group that was graded, children first; the last is the whole problem, with an empty name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupResult>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// Where `failure` is of a secret case, and the judgement is for a student.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub visible_failure: Option<VisibleFailure>,
    /// What the verdict may owe to the files, and not to the program's logic. A teacher should look at such a grade.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caveat: Option<String>,
    /// Slips that cost nothing. They tell nothing of any case.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<String>,
    /// The narrowest setting of `assize.toml` with which every case that failed would pass. It is for the teacher.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub forgiven_by: Option<String>,
    /// Of an accepted submission to a problem with an answer table.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<TableCoverage>,
    #[serde(flatten)]
    pub record: Record,
}

impl Judgement {
    /// A judge error for a submission that nothing is known of but its names.
    pub fn not_made(problem: &str, submission: &str, language: &str, why: String, isolation: Isolation) -> Self {
        Self {
            format: 1,
            problem: problem.into(),
            submission: submission.into(),
            language: language.into(),
            seed: 0,
            verdict: Verdict::JE,
            score: 0.0,
            max_score: None,
            scoring: false,
            cases: Vec::new(),
            groups: Vec::new(),
            failure: Some(Failure::saying(why)),
            visible_failure: None,
            caveat: None,
            remarks: Vec::new(),
            forgiven_by: None,
            table: None,
            record: Record {
                assize: env!("CARGO_PKG_VERSION").into(),
                problem_digest: String::new(),
                drawn_digest: String::new(),
                submission_digest: String::new(),
                conditions_digest: String::new(),
                toolchain: String::new(),
                limits: RecordedLimits { seconds: 0.0, memory_mib: 0, output_mib: 0 },
                isolation,
                draw: 0,
                exhaustive: false,
            },
        }
    }

    /// From 0 to 1, of a pass-fail problem whose cases were all run.
    pub fn share_earned(&self) -> f64 {
        if self.verdict == Verdict::AC {
            return 1.0;
        }
        let earned: f64 = self.cases.iter().map(CaseResult::earned).sum();
        let worth: f64 = self.cases.iter().map(CaseResult::worth).sum();
        if worth > 0.0 { earned / worth } else { 0.0 }
    }

    /// Gives a pass-fail problem's judgement the score that it has as a grade.
    pub fn give_partial_score(&mut self) {
        let Some(most) = self.max_score.filter(|_| !self.scoring && self.verdict != Verdict::JE) else { return };
        self.score = round_score(most * self.share_earned(), Some(most));
        if let Some(whole) = self.groups.last_mut() {
            whole.score = self.score;
        }
    }

    /// Makes this the judge's own failure, which has no score.
    pub fn fail_as_judge(&mut self, why: String) {
        self.verdict = Verdict::JE;
        self.score = 0.0;
        self.failure = Some(Failure::saying(why));
        self.visible_failure = None;
    }

    /// The failure that gives the verdict and then the visible one, each with its verdict.
    pub fn failures_mut(&mut self) -> impl Iterator<Item = (Verdict, &mut Failure)> {
        let first = self.failure.as_mut().map(|failure| (self.verdict, failure));
        first.into_iter().chain(self.visible_failure.as_mut().map(|it| (it.verdict, &mut it.failure)))
    }
}

/// How much of the answer table a submission was compared with.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TableCoverage {
    pub checked: u64,
    pub rows: u64,
}

/// As in "checked all 3,999 rows of the answer table".
impl fmt::Display for TableCoverage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let rows = text::with_commas(self.rows);
        if self.checked == self.rows {
            return write!(formatter, "checked all {rows} rows of the answer table");
        }
        // Rounded down, so that a part never reads as the whole.
        let percent = (self.checked * 10_000 / self.rows) as f64 / 100.0;
        let checked = text::with_commas(self.checked);
        write!(formatter, "checked {checked} of the {rows} rows of the answer table ({percent}%)")
    }
}

/// To hundredths. A score that falls short of `most` never rounds up to it.
pub fn round_score(score: f64, most: Option<f64>) -> f64 {
    // The nudge keeps a binary fraction just below a half from rounding down.
    let hundredths = |score: f64| (score * 100.0 * (1.0 + 1e-14)).round();
    let short_of = most.filter(|most| score < most * (1.0 - 1e-9));
    let highest = short_of.map_or(f64::INFINITY, |most| (hundredths(most) - 1.0).max(0.0));
    // A sum of nothing is -0, and adding 0 takes the sign off.
    hundredths(score).min(highest) / 100.0 + 0.0
}

/// A whole number is written without a decimal point.
pub fn plain_number<S: serde::Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    let whole = *number as i64;
    if whole as f64 == *number { serializer.serialize_i64(whole) } else { serializer.serialize_f64(*number) }
}

/// What it takes to repeat a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub assize: String,
    pub problem_digest: String,
    /// Of the drawn cases with their answers.
    #[serde(default)]
    pub drawn_digest: String,
    pub submission_digest: String,
    /// Of the judge's binary, the language's settings, its toolchain and libraries, and the processor.
    #[serde(default)]
    pub conditions_digest: String,
    pub toolchain: String,
    pub limits: RecordedLimits,
    pub isolation: Isolation,
    /// The number of queries or inputs drawn with the seed.
    #[serde(default)]
    pub draw: u64,
    #[serde(default)]
    pub exhaustive: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedLimits {
    pub seconds: f64,
    pub memory_mib: u64,
    pub output_mib: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaseResult {
    pub name: String,
    pub verdict: Verdict,
    /// A site withholds these three from students, but for the samples.
    #[serde(default)]
    pub cpu_ms: f64,
    #[serde(default)]
    pub wall_ms: f64,
    #[serde(default)]
    pub memory_kib: u64,
    /// The first run was a borderline time-out, and this is the result of running it again alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rerun_alone: bool,
    /// The case timed out, as others had, and its queries were not all tried alone. With no `credit`, it had less time.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cut_short: bool,
    /// Where a case holds many queries, and the judgement is for a grade.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credit: Option<Credit>,
    /// What it weighs in a grade, where the problem sets that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weight: Option<f64>,
    /// It earns nothing, since it counts only together with a case that fails.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub forfeited: bool,
    /// Why a call or a test of a suite fails.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The validator's message for the judges, which never reaches a student's file.
    #[serde(skip)]
    pub judge_message: Option<String>,
}

/// The queries of a case that count one by one.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Credit {
    pub marked: u32,
    pub right: u32,
}

impl CaseResult {
    /// What a failed case loses even if all its marked queries are right.
    const SHARE_FOR_PASSING: f64 = 0.1;

    /// How much the case weighs in a grade.
    pub fn worth(&self) -> f64 {
        self.weight.unwrap_or(self.marked())
    }

    fn marked(&self) -> f64 {
        self.credit.map_or(1.0, |credit| credit.marked.into())
    }

    /// Out of [`Self::worth`].
    pub fn earned(&self) -> f64 {
        let of_right = |credit: Credit| f64::from(credit.right) * (1.0 - Self::SHARE_FOR_PASSING);
        match self.verdict {
            _ if self.forfeited => 0.0,
            Verdict::AC => self.worth(),
            _ => self.credit.map_or(0.0, of_right) * (self.worth() / self.marked()),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GroupResult {
    pub name: String,
    /// As the package's grading rules give it, which may accept a partial score.
    pub verdict: Verdict,
    #[serde(serialize_with = "plain_number")]
    pub score: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_score: Option<f64>,
    /// It is one of the `[[groups]]` of `assize.toml`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub drawn: bool,
}

impl GroupResult {
    /// Whether it is one of the parts that a score is shown in.
    pub fn is_subtask(&self) -> bool {
        self.drawn || self.name.matches('/').count() == 1
    }
}
