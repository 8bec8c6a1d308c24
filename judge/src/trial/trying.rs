//! Runs a submission on its author's own input, with no answer to compare.

use super::Trial;
use crate::{Data, Error, Kind, Program, Result, TestCase, engine::despite_mishaps};

/// What a program did.
pub struct Tryout {
    pub output: Vec<u8>,
    pub stderr: Option<String>,
    /// In a sentence, where it crashed or broke a limit.
    pub failure: Option<String>,
}

impl Trial<'_> {
    /// It gets the arguments and the files of the first sample. Those of any other case may be secret.
    pub fn try_out(&self, program: &Program, input: Data, seconds: f64) -> Result<Tryout> {
        let problem = self.problem;
        if !problem.has_plain_answers() {
            return Err(Error::Input("a program for this problem cannot run on an input of your own".into()));
        }
        let bare = TestCase { args: Vec::new(), files: None, ..problem.template.clone() };
        let like = problem.cases.iter().find(|case| case.public).unwrap_or(&bare);
        let case = like.with_data(input, Data::default());
        if problem.kind == Kind::Function {
            let result = self.output_of(program, &case, seconds, &|| false)?;
            let failure = result.as_ref().err().map(|why| format!("The program {why}"));
            return Ok(Tryout { output: result.unwrap_or_default(), stderr: None, failure });
        }
        let _shared = self.judge.share_machine();
        let pass = self.pass(program, &case, seconds, &|| false);
        despite_mishaps(|| {
            let mut output = Vec::new();
            let report = self.capture(&pass, &mut output)?;
            if problem.leniency.prompts {
                output = crate::compare::prompts::without_marks(&String::from_utf8_lossy(&output)).into_bytes();
            }
            let failure = self.misconduct(program, &report).and_then(|ruling| ruling.outcome.failure?.message);
            Ok(Tryout { output, stderr: program.last_words(&report), failure })
        })
    }
}
