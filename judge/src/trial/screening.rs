//! Quick answers for a search, from warm interpreters where there are any.

use super::Trial;
use crate::{
    Kind, Program, Result, TestCase, Verdict, Warmth,
    program::{Errand, Reply},
};

impl Trial<'_> {
    fn run_warm(&self, warmth: Warmth, program: &Program, case: &TestCase) -> Result<Option<Reply>> {
        if !self.problem.has_plain_answers() || case.has_own_files() || !self.problem.metadata.streams.are_standard() {
            return Ok(None);
        }
        match self.problem.kind {
            Kind::Function => self.call_warm(warmth, program, case),
            _ => warmth.run(&Errand { program, args: &case.args, input: &case.input, good: 0..=0 }),
        }
    }

    /// Like [`Self::output_of`], but a failure may come with no cause.
    pub fn quick_output_of(
        &self,
        warmth: Warmth,
        program: &Program,
        case: &TestCase,
        seconds: f64,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Result<Vec<u8>, String>> {
        Ok(match self.run_warm(warmth, program, case)? {
            None => self.output_of(program, case, seconds, cancelled)?,
            Some(reply) if reply.status != Some(0) => Err("fails".into()),
            Some(reply) if self.problem.kind == Kind::Function => self.answer_in(&reply, case)?,
            Some(reply) if self.problem.leniency.prompts => Ok(self.without_prompts(program, &reply.output, None)?),
            Some(reply) => Ok(reply.output),
        })
    }

    /// True where there is a quick way to see that a program passes. Otherwise only [`Self::run_case`] can tell.
    pub fn plainly_passes(
        &self,
        warmth: Warmth,
        program: &Program,
        case: &TestCase,
        seconds: f64,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<bool> {
        if self.may_give_a_part() {
            return Ok(false);
        }
        let has_slow_checker = self.checker.iter().flat_map(|it| it.programs()).any(Program::can_stay_warm);
        let output = match self.run_warm(warmth, program, case)? {
            Some(reply) if reply.status != Some(0) => return Ok(false),
            Some(reply) if self.problem.kind == Kind::Function => return self.has_right_effects(&reply, program, case),
            Some(reply) if self.problem.leniency.prompts => {
                self.without_prompts(program, &reply.output, Some(&case.answer))?
            }
            Some(reply) => reply.output,
            None if has_slow_checker && self.problem.has_plain_answers() => {
                let Ok(output) = self.output_of(program, case, seconds, cancelled)? else { return Ok(false) };
                output
            }
            None => return Ok(false),
        };
        let output = crate::Data::from(output);
        Ok(output.digest() == case.answer.digest() || self.check_output(case, &output)?.verdict == Verdict::AC)
    }
}
