//! Before a failure is held against a program, the language's own small program must work under the same conditions.

use super::{Build, Program, Recipe};
use crate::{Error, Judge, Language, Result, Source, Toolchain, language::Step, parallel::lock, text};

const SECONDS: f64 = 10.0;

impl Judge {
    /// Builds and runs the language's own small program, and says what went wrong if anything did.
    pub fn self_test(&self, language: &Language) -> Result<Option<String>> {
        self.test_step(language, Step::Building, &[])
    }

    fn test_step(&self, language: &Language, step: Step, flags: &[String]) -> Result<Option<String>> {
        let file = format!("test.{}", language.extensions[0]);
        let source = Source::from_files(&file, [(file.clone(), language.self_test.clone().into_bytes())]);
        let mut recipe = Recipe::new(self, &source, language, None);
        recipe.flags = flags.to_vec();
        recipe.tests = Some(step);
        if language.is_mpi() {
            recipe.launch_as_job(2);
        }
        let program = match recipe.build()? {
            Build::Ready(program) => program,
            Build::Failed(message) => return Ok(Some(format!("it does not compile: {message}"))),
        };
        let input = language.self_test_input.as_deref().unwrap_or("19 23\n");
        Ok(match program.answer(self, &input.as_bytes().to_vec().into(), &[], SECONDS, &Default::default())? {
            Ok(output) if output.trim_ascii() == b"42" => None,
            Ok(output) => Some(format!("it printed {:?} for 19 + 23", text::head(&output, 100))),
            Err(why) => Some(format!("it {why}")),
        })
    }

    pub(super) fn require_working(&self, toolchain: &Toolchain, step: Step, flags: &[String]) -> Result<()> {
        let Toolchain { language, sightings, tool, .. } = toolchain;
        let _testing = lock(&sightings.testing);
        if language.self_test.is_empty() || sightings.is_recent(step, flags) {
            return Ok(());
        }
        let Some(why) = self.test_step(language, step, flags)? else {
            sightings.record(step, flags);
            return Ok(());
        };
        let name = &language.name;
        if !flags.is_empty() && self.test_step(language, step, &[])?.is_none() {
            return Err(Error::Problem(format!("The {name} flags in assize.toml fail even a right program: {why}")));
        }
        let advice = match &assize_sandbox::lowered_limits()[..] {
            [] => "see `assize doctor`".into(),
            limits => format!("start Assize from a shell without `ulimit {}`", limits.join(" ")),
        };
        Err(Error::Machine(format!("{name} ({}) fails its self-test here, so {advice}: {why}", tool.display())))
    }
}

impl Program {
    /// Called after each run that is judged. An error means that a failure says nothing about the program.
    pub(crate) fn account_for(&self, judge: &Judge, succeeded: bool) -> Result<()> {
        if succeeded {
            self.toolchain.sightings.record(Step::Running, &self.doubted_flags);
            return Ok(());
        }
        self.entry.require_untouched()?;
        judge.require_working(&self.toolchain, Step::Running, &self.doubted_flags)
    }
}
