//! Runs a submission on its author's own input, with no answer to compare.

use super::{Trial, execute::milliseconds, pass::misconduct};
use crate::{
    Data, Error, Judge, Kind, Limits, Program, Result, TestCase, Verdict, engine::despite_mishaps, program::Invocation,
    text,
};
use assize_sandbox::{Output, RunLimits, RunReport};
use std::{os::fd::AsFd, time::Duration};

/// What a program did.
pub struct Tryout {
    /// `AC` where it ended well.
    pub verdict: Verdict,
    pub output: Vec<u8>,
    /// Its start and its end, where it is long.
    pub stderr: Option<String>,
    /// In a sentence, where it crashed or broke a limit.
    pub failure: Option<String>,
    pub cpu_ms: f64,
    pub memory_kib: u64,
}

impl Tryout {
    fn new(program: &Program, report: &RunReport, output: Vec<u8>, limits: &Limits, counts_stderr: bool) -> Self {
        let failed = misconduct(program, report, limits, counts_stderr);
        Self {
            verdict: failed.as_ref().map_or(Verdict::AC, |outcome| outcome.verdict),
            output,
            stderr: Some(program.in_own_names(&text::decode(&report.stderr))).filter(|text| !text.is_empty()),
            failure: failed.and_then(|outcome| outcome.failure?.message),
            cpu_ms: milliseconds(report.cpu),
            memory_kib: report.memory_bytes >> 10,
        }
    }
}

impl Program {
    /// For one that belongs to no problem.
    pub fn try_out(
        &self,
        judge: &Judge,
        input: &Data,
        args: &[String],
        seconds: f64,
        limits: &Limits,
    ) -> Result<Tryout> {
        let _shared = judge.share_machine();
        despite_mishaps(|| {
            let mut output = Vec::new();
            let report = self.seat(judge, limits.memory_mib, Limits::SCRATCH_MIB)?.run(Invocation {
                args,
                stdin: input.sealed()?.as_fd(),
                stdout: Output::Capture(&mut output),
                limits: RunLimits::new(Duration::from_secs_f64(seconds), limits.output_mib << 20),
                cancelled: &|| false,
            })?;
            Ok(Tryout::new(self, &report, output, limits, false))
        })
    }
}

fn cannot_be_tried() -> Error {
    Error::Input("a program for this problem cannot run on an input of your own".into())
}

impl Trial<'_> {
    /// It gets the arguments and the files of the first sample. Those of any other case may be secret.
    pub fn try_out(&self, program: &Program, input: Data, seconds: f64) -> Result<Tryout> {
        if !self.problem.has_plain_answers() {
            return Err(cannot_be_tried());
        }
        self.try_out_with(program, input, None, seconds)
    }

    /// `args` take the place of the sample's. In an interactive problem, the input is the judge's side of the talk.
    pub fn try_out_with(
        &self,
        program: &Program,
        input: Data,
        args: Option<&[String]>,
        seconds: f64,
    ) -> Result<Tryout> {
        let problem = self.problem;
        if matches!(problem.kind, Kind::Suite | Kind::Answers) {
            return Err(cannot_be_tried());
        }
        let bare = TestCase { args: Vec::new(), files: None, ..problem.template.clone() };
        let like = problem.cases.iter().find(|case| case.public).unwrap_or(&bare);
        let mut case = like.with_data(input, Data::default());
        case.args = args.map_or(case.args, <[String]>::to_vec);
        if problem.kind == Kind::Function {
            return self.try_call(program, &case, seconds);
        }
        let _shared = self.judge.share_machine();
        let pass = self.pass(program, &case, seconds, &|| false);
        despite_mishaps(|| {
            let mut output = Vec::new();
            let report = self.capture(&pass, &mut output)?;
            if problem.leniency.prompts {
                output = crate::compare::prompts::without_marks(&String::from_utf8_lossy(&output)).into_bytes();
            }
            let counts_stderr = problem.format.conventions().counts_stderr_as_output;
            Ok(Tryout::new(program, &report, output, &problem.limits, counts_stderr))
        })
    }

    /// The call is judged against its own result, which gives its verdict, its time and its memory.
    fn try_call(&self, program: &Program, case: &TestCase, seconds: f64) -> Result<Tryout> {
        let result = self.output_of(program, case, seconds, &|| false)?;
        let failure = result.as_ref().err().map(|why| format!("The program {why}"));
        let output = result.unwrap_or_default();
        let answered = case.with_data(case.input.clone(), output.clone().into());
        let outcome = self.execute(program, &answered, seconds, &|| false)?;
        let verdict = match outcome.verdict {
            _ if failure.is_none() => Verdict::AC,
            broken @ (Verdict::TLE | Verdict::MLE | Verdict::OLE) => broken,
            _ => Verdict::RTE,
        };
        Ok(Tryout { verdict, output, stderr: None, failure, cpu_ms: outcome.cpu_ms, memory_kib: outcome.memory_kib })
    }
}
