//! The one rule for what a student may see of a judgement. Pages, the API and Gradescope's file are all made from
//! [`Disclosed`], so a new field of the verdict file stays hidden until it is listed here.

use assize_judge::{
    CaseResult, Credit, Failure, GroupResult, Judgement, Problem, RecordedLimits, TableCoverage, Verdict,
    VisibleFailure, plain_number,
};
use assize_sandbox::Isolation;
use serde::{Deserialize, Serialize};

const JUDGE_FAILED: &str = "The judge failed. This is not your fault, and your teacher has been told.";

/// Which failing cases a student may see.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Secrecy {
    /// Only the samples
    Samples,
    /// The samples, and the cases drawn from the seed
    Drawn,
    /// The secret cases too
    All,
}

/// What was secret when a judgement was made.
pub struct Secrets {
    /// The least setting under which the failing case may be seen.
    pub failure_needs: Secrecy,
    /// The cases that students have.
    pub public: Vec<String>,
}

impl Secrets {
    /// Without the problem, every case counts as secret.
    pub fn of(judgement: &Judgement, problem: Option<&Problem>) -> Self {
        let stored = problem.map_or(&[][..], |problem| &problem.cases);
        let failure_needs = match judgement.failure.as_ref().and_then(|failure| failure.case.as_ref()) {
            None => Secrecy::Samples,
            Some(_) if problem.is_none() => Secrecy::All,
            Some(name) if stored.iter().any(|case| case.name == *name && !case.public) => Secrecy::All,
            Some(name) if stored.iter().any(|case| case.name == *name) => Secrecy::Samples,
            Some(name) if problem.is_some_and(|problem| problem.hides_drawn_case(name)) => Secrecy::All,
            Some(_) => Secrecy::Drawn,
        };
        Self { failure_needs, public: stored.iter().filter(|case| case.public).map(|case| case.name.clone()).collect() }
    }
}

/// Its JSON is a part of the verdict file. The seed and the digest of the draw are not in it, since with them a student
/// could draw the cases again.
#[derive(Serialize)]
pub struct Disclosed {
    format: u32,
    problem: String,
    submission: String,
    language: String,
    pub verdict: Verdict,
    #[serde(serialize_with = "plain_number")]
    score: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_score: Option<f64>,
    pub scoring: bool,
    pub cases: Vec<DisclosedCase>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// Where `failure` is withheld.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visible_failure: Option<VisibleFailure>,
    /// It speaks only of the student's own files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caveat: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<String>,
    /// Only for the teacher.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forgiven_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<TableCoverage>,
    assize: String,
    problem_digest: String,
    submission_digest: String,
    toolchain: String,
    limits: RecordedLimits,
    isolation: Isolation,
    exhaustive: bool,
    /// Whether the failing case is withheld.
    #[serde(skip)]
    pub is_secret: bool,
}

#[derive(Serialize)]
pub struct DisclosedCase {
    pub name: String,
    pub verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credit: Option<Credit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    weight: Option<f64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub forfeited: bool,
    /// Only of a case that its reader may see.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Only of a case that students have, since a program could spell a case out in it.
    #[serde(flatten)]
    usage: Option<Usage>,
    #[serde(skip)]
    pub earned: f64,
    #[serde(skip)]
    pub worth: f64,
}

#[derive(Serialize)]
struct Usage {
    cpu_ms: f64,
    wall_ms: f64,
    memory_kib: u64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    rerun_alone: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    cut_short: bool,
}

impl DisclosedCase {
    fn new(case: &CaseResult, is_public: bool, shows_all: bool) -> Self {
        let message = case.message.clone().filter(|_| is_public || shows_all);
        let CaseResult {
            verdict, credit, weight, forfeited, cpu_ms, wall_ms, memory_kib, rerun_alone, cut_short, ..
        } = *case;
        let usage = is_public.then_some(Usage { cpu_ms, wall_ms, memory_kib, rerun_alone, cut_short });
        Self {
            name: case.name.clone(),
            verdict,
            credit,
            weight,
            forfeited,
            message,
            usage,
            earned: case.earned(),
            worth: case.worth(),
        }
    }
}

/// The name, the setter's hint, and a message that names a slip in the program. Any other may hold an exit status, a
/// time, or what a validator has quoted. A dialogue holds the case itself.
fn of_secret_case(failure: Failure) -> Failure {
    let is_fixed = |message: &String| {
        failure.tells_nothing_of_case || [Failure::ONLY_WHITE_SPACE, Failure::ONLY_LETTER_CASE].contains(&&**message)
    };
    Failure { case: failure.case, hint: failure.hint, message: failure.message.filter(is_fixed), ..Failure::default() }
}

impl Disclosed {
    pub fn to_student(mut judgement: Judgement, secrets: &Secrets, secrecy: Secrecy) -> Self {
        let is_secret = judgement.verdict != Verdict::JE && secrecy < secrets.failure_needs;
        judgement.failure = match judgement.failure {
            // Its cause may quote a test or the reference.
            Some(_) if judgement.verdict == Verdict::JE => Some(Failure::saying(JUDGE_FAILED)),
            Some(failure) if is_secret => Some(of_secret_case(failure)),
            open => open,
        };
        let is_of_sample = |it: &VisibleFailure| it.failure.case.as_ref().is_some_and(|it| secrets.public.contains(it));
        let may_be_seen = |it: &VisibleFailure| is_secret && (secrecy >= Secrecy::Drawn || is_of_sample(it));
        let visible_failure = judgement.visible_failure.take().filter(may_be_seen);
        let listed = Self::listed_parts(judgement, &secrets.public, secrecy == Secrecy::All);
        Self { is_secret, visible_failure, forgiven_by: None, ..listed }
    }

    /// The limit that a case with this verdict has gone past, in a sentence.
    pub fn limit_behind(&self, verdict: Verdict) -> Option<String> {
        let RecordedLimits { seconds, memory_mib, output_mib } = self.limits;
        match verdict {
            Verdict::TLE => Some(format!("The time limit is {seconds} s.")),
            Verdict::MLE => Some(format!("The memory limit is {memory_mib} MiB.")),
            Verdict::OLE => Some(format!("The output limit is {output_mib} MiB.")),
            _ => None,
        }
    }

    /// With the whole failure.
    pub fn to_teacher(judgement: Judgement) -> Self {
        Self::listed_parts(judgement, &[], true)
    }

    fn listed_parts(judgement: Judgement, public: &[String], shows_all: bool) -> Self {
        let record = judgement.record;
        Self {
            format: judgement.format,
            problem: judgement.problem,
            submission: judgement.submission,
            language: judgement.language,
            verdict: judgement.verdict,
            score: judgement.score,
            max_score: judgement.max_score,
            scoring: judgement.scoring,
            cases: judgement
                .cases
                .iter()
                .map(|case| DisclosedCase::new(case, public.contains(&case.name), shows_all))
                .collect(),
            groups: judgement.groups,
            failure: judgement.failure,
            visible_failure: None,
            caveat: judgement.caveat,
            remarks: judgement.remarks,
            forgiven_by: judgement.forgiven_by,
            table: judgement.table,
            assize: record.assize,
            problem_digest: record.problem_digest,
            submission_digest: record.submission_digest,
            toolchain: record.toolchain,
            limits: record.limits,
            isolation: record.isolation,
            exhaustive: record.exhaustive,
            is_secret: false,
        }
    }
}
