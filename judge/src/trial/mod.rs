//! A problem made ready for judging, and the one function that judges a submission.

mod building;
mod caveat;
mod checker;
mod diagnosis;
mod dialogue;
mod execute;
mod grading;
mod input_validators;
mod kinds;
mod lenient;
mod named_streams;
mod new_tests;
mod outcome;
mod overflow;
mod pass;
mod points;
mod screening;
mod session;
mod sitting;
mod stray;
mod subtasks;
mod testlib;
mod time_limit;
mod trying;
mod watching;

pub use input_validators::{InputCheck, InputValidators};
pub use new_tests::Placement;
pub use outcome::{Outcome, OutcomeCache};
pub use subtasks::Membership;
pub use trying::Tryout;
pub use watching::Conduct;

use crate::{
    Build, CaseResult, Digest, Error, Failure, Judge, Judgement, Kind, Language, Problem, Program, Recipe, Record,
    RecordedLimits, Result, Source, TestCase, Verdict, call, compare::prompts::Wordings,
};
use checker::Checker;
use outcome::Memory;
use session::Session;
use std::{path::Path, sync::OnceLock};

/// Cases that run after the package's own, and are made only when their turn comes.
pub trait ExtraCases: Sync {
    fn count(&self) -> usize;
    fn case(&self, index: usize) -> Result<TestCase>;
    /// Here `index` counts the package's own cases too.
    fn membership(&self, index: usize) -> Membership;
}

type OnCase<'a> = &'a (dyn Fn(&CaseResult, usize) + Sync);

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub seconds: f64,
    /// How many time limits a run may last, so that it is known by how much it missed.
    pub overtime: f64,
    /// Go on after a failure.
    pub all_cases: bool,
    /// With `all_cases`: have the layer above give credit for single queries.
    pub by_query: bool,
    /// With `by_query`: go on trying the queries of a program that keeps timing out.
    pub never_gives_up: bool,
    pub extra: Option<&'a dyn ExtraCases>,
    /// Whether the student is shown a secret case that fails, so that its cause is worth finding too.
    pub shows_secrets: bool,
    /// Whether to look for the cause of a failure that is shown, which takes another build.
    pub diagnoses: bool,
    /// Whether to keep the first failure on a case that is no secret, where a secret one fails before it.
    pub keeps_visible_failure: bool,
    /// Told the number of cases, once the program is built.
    pub on_start: Option<&'a (dyn Fn(usize) + Sync)>,
    /// Told of each case, in order, with the number of cases that there are.
    pub on_case: Option<OnCase<'a>>,
}

impl Options<'_> {
    pub fn new(seconds: f64) -> Self {
        Self {
            seconds,
            overtime: outcome::BORDERLINE,
            all_cases: false,
            by_query: false,
            never_gives_up: false,
            extra: None,
            shows_secrets: false,
            diagnoses: true,
            keeps_visible_failure: false,
            on_start: None,
            on_case: None,
        }
    }
}

pub struct Trial<'a> {
    pub judge: &'a Judge,
    pub problem: &'a Problem,
    /// Or why it could not be built, which makes every verdict `JE`.
    checker: Result<Checker, String>,
    grader: Option<Program>,
    /// Of all that an outcome depends on beside the program and the case.
    context: Digest,
    cache: Option<&'a dyn OutcomeCache>,
    gradings: Memory<(Verdict, f64)>,
    inferred: OnceLock<time_limit::Inferred>,
    wordings: OnceLock<Wordings>,
    /// Why no Python program can be judged here.
    missing_library: Option<String>,
}

impl<'a> Trial<'a> {
    /// Builds the problem's validators and grader. With a cache, no case is run twice for the same program.
    pub fn prepare(judge: &'a Judge, problem: &'a Problem, cache: Option<&'a dyn OutcomeCache>) -> Result<Self> {
        judge.hide(&problem.root);
        if judge.pool.shows_sizes_in(&problem.root) {
            let folder = problem.root.display();
            return Err(Error::Unavailable(format!(
                "without namespaces, a program could tell the tests in {folder} by their sizes; close the folder: chmod o-rwx {folder}"
            )));
        }
        problem.check_languages(judge)?;
        if !problem.is_complete {
            return Err(Error::Problem(format!("{} has not been completed by its reference", problem.name)));
        }
        let wanted = problem.libraries.iter().filter(|_| judge.toolchain("python3").is_ok());
        let missing_library = wanted.map(|name| judge.missing_library(name)).find_map(Result::transpose).transpose()?;
        let grader = || problem.grader.as_ref().map(|path| build_own(judge, problem, path)).transpose();
        let (checker, grader) = match Checker::prepare(judge, problem).and_then(|checker| Ok((checker, grader()?))) {
            Ok((checker, grader)) => (Ok(checker), grader),
            Err(Error::Problem(why)) => (Err(why), None),
            Err(other) => return Err(other),
        };
        let mut limits = problem.limits.clone();
        limits.seconds = None;
        // A call's result is weighed by what the reference does on the others, and a prompt by the other answers.
        let has_context = problem.kind == Kind::Function || problem.leniency.prompts;
        let answers =
            has_context.then(|| (problem.digest, Vec::from_iter(problem.cases.iter().map(|case| case.digest))));
        let rules = (problem.format, problem.kind, &problem.leniency, answers, &problem.metadata.streams);
        let validators: Vec<Digest> = checker.iter().flat_map(Checker::programs).map(Program::digest).collect();
        let context = Digest::of(&(
            judge.own_digest()?,
            limits,
            rules,
            &problem.checker,
            validators,
            time_limit::machine(),
            assize_sandbox::lowered_limits(),
        ));
        Ok(Self {
            judge,
            problem,
            checker,
            grader,
            context,
            cache,
            gradings: Memory::default(),
            inferred: OnceLock::new(),
            wordings: OnceLock::new(),
            missing_library,
        })
    }

    /// Why nothing can be judged, if the output validator or the grader did not build.
    pub fn fault(&self) -> Option<&str> {
        self.checker.as_ref().err().map(String::as_str)
    }

    /// Of all that decides whether an output to a drawn case is right.
    pub fn comparison_digest(&self) -> Digest {
        let validators: Vec<Digest> = self.checker.iter().flat_map(Checker::programs).map(Program::digest).collect();
        let problem = self.problem;
        Digest::of(&(&problem.checker, &problem.leniency, validators, &problem.template.output_validator_args))
    }

    /// Builds one of the problem's own programs, such as a generator. Not compiling is the problem's fault.
    pub fn build_tool(&self, path: &Path) -> Result<Program> {
        build_own(self.judge, self.problem, path)
    }

    pub fn judge(&self, source: &Source, options: &Options) -> Result<Judgement> {
        // Python's driver finds a wrong syntax as it loads the program, which saves a start of the interpreter.
        let check_later = |recipe: &mut Recipe| {
            if self.problem.kind == Kind::Function && recipe.language.family() == "python3" {
                recipe.adjustments.compile = Some(Vec::new());
            }
        };
        let (language, mut build) = self.build_adjusted(source, &check_later)?;
        let mut judgement = self.unjudged(source, language, options.seconds)?;
        if let (Ok(_), Build::Ready(program)) = (&self.checker, &build) {
            match Session::new(self, program, options).judge(&mut judgement) {
                Err(Error::Problem(why)) => judgement.fail_as_judge(why),
                other => other?,
            }
        }
        // The driver's own word could be forged, so the message is the compiler's.
        if judgement.verdict == Verdict::CE {
            build = self.build(source)?.1;
        }
        match (&self.checker, &build) {
            (Err(why), _) => judgement.failure = Some(Failure::saying(why)),
            (Ok(_), Build::Failed(message))
                if self.problem.kind == Kind::Function && call::fails_in_own_code(message) =>
            {
                judgement.fail_as_judge(format!("The function cannot be called as it is declared:\n{message}"));
                judgement.caveat = Some(
                    "the judge cannot make values of your function's types; use arrays or the usual containers".into(),
                );
            }
            (Ok(_), Build::Failed(message)) => {
                judgement = self.unjudged(source, language, options.seconds)?;
                judgement.verdict = Verdict::CE;
                judgement.failure = Some(Failure::saying(message));
            }
            (Ok(_), Build::Ready(_)) if self.problem.kind == Kind::Function => {
                judgement.remarks.extend(call::remark_on_main(source, language).map(String::from));
            }
            (Ok(_), Build::Ready(_)) => {}
        }
        let program = if let Build::Ready(program) = &build { Some(&**program) } else { None };
        caveat::weigh(&mut judgement, self.problem, source, language, program);
        Ok(judgement)
    }

    /// Of all on this machine that a source's results depend on, beside the cases and the time limit.
    pub fn conditions(&self, source: &Source, language: &'a Language) -> Result<Digest> {
        let recipe = self.recipe(source, language)?;
        let grader = self.grader.as_ref().map(Program::digest);
        Ok(Digest::of(&(self.context, recipe.digest()?, recipe.may_fork, grader)))
    }

    /// A judgement with no case run yet, whose verdict is `JE`.
    pub fn unjudged(&self, source: &Source, language: &'a Language, seconds: f64) -> Result<Judgement> {
        let limits = &self.problem.limits;
        let blank =
            Judgement::not_made(&self.problem.name, &source.name, &language.id, String::new(), self.judge.isolation()?);
        let record = Record {
            problem_digest: self.problem.digest.to_string(),
            submission_digest: source.digest().to_string(),
            conditions_digest: self.conditions(source, language)?.to_string(),
            toolchain: self.judge.toolchain(&self.problem.built_as(self.judge, language)?.id)?.version.clone(),
            limits: RecordedLimits { seconds, memory_mib: limits.memory_mib, output_mib: limits.output_mib },
            ..blank.record
        };
        Ok(Judgement {
            max_score: self.problem.max_score(),
            scoring: self.problem.gives_scores(),
            failure: None,
            record,
            ..blank
        })
    }
}

fn build_own(judge: &Judge, problem: &Problem, path: &Path) -> Result<Program> {
    build_of_package(judge, path, &problem.source(path)?, true)
}

/// A package's own programs are untrusted too, but may start processes, as `run` scripts do. One that is no tool has a
/// working folder, as a submission has.
pub(crate) fn build_of_package(judge: &Judge, path: &Path, source: &Source, is_tool: bool) -> Result<Program> {
    let in_file = |why: String| format!("{}: {why}", path.display());
    let build = |language| {
        let mut recipe = Recipe::new(judge, source, language, None);
        recipe.may_fork = true;
        recipe.is_tool = is_tool;
        recipe.build()
    };
    match source.detect_language(judge, false).and_then(build) {
        Ok(Build::Ready(program)) => Ok(*program),
        Ok(Build::Failed(message)) => Err(Error::Problem(in_file(format!("this does not compile:\n{message}")))),
        Err(Error::Unavailable(why)) => Err(Error::Unavailable(in_file(why))),
        Err(other) => Err(other),
    }
}
