//! Compiles a source in the sandbox, once for each digest.

use super::{
    belongings::Belongings,
    builds::{Entry, Manifest},
    outline::split_folder,
    places::PROGRAM,
    products::Product,
    recipe::Recipe,
    run::Program,
    staging::restore_names,
    toolchain_cache::{self, CompilerCache},
    traits::Traits,
    workshop::{self, Workshop},
};
use crate::{Digest, Error, Result, Toolchain, engine::despite_mishaps, language::Step, parallel::lock};
use assize_sandbox::{Exceeded, Exit};
use std::{io, path::Path, time::Instant};

pub enum Build {
    Ready(Box<Program>),
    /// The compiler's message, under the author's own file names.
    Failed(String),
}

impl Recipe<'_> {
    /// Of all that the build and its runs depend on: the files, the flags, the toolchain, its libraries and this judge.
    pub fn digest(&self) -> Result<Digest> {
        let Self { judge, language, staged, flags, .. } = self;
        let toolchain = judge.toolchain(&language.id)?;
        let is_code = |name: &str| language.extension_of(name).is_some() || language.is_header(name);
        let libraries = toolchain.libraries.digest_for(self.files().filter(|it| is_code(it.0)).map(|it| it.1));
        let machine = (judge.own_digest()?, toolchain.digest, libraries);
        let files = (staged.digest(), &self.entry, staged.start(language));
        Ok(Digest::of(&(machine, files, flags, &self.adjustments, self.seconds, self.memory_mib, self.tests.is_some())))
    }

    pub fn build(&self) -> Result<Build> {
        let Self { judge, language, staged, flags, .. } = self;
        let toolchain = judge.toolchain(&language.id)?;
        let digest = self.digest()?;
        let building = judge.build_lock(digest);
        let _building = lock(&building);
        let entry = match Entry::open(judge, digest).filter(|_| self.tests != Some(Step::Building)) {
            Some(entry) => entry,
            None => Entry::store(judge, digest, |products| self.compile_beyond_doubt(&toolchain, products))?,
        };
        Ok(match entry.manifest.clone() {
            Manifest::Failed { message, .. } => Build::Failed(restore_names(&message, &staged.renamed)),
            Manifest::Built { main, left_out } => Build::Ready(Box::new(Program {
                left_out: left_out.iter().map(|file| self.own_name(file).into()).collect(),
                digest: Digest::of(&(digest, self.may_fork, self.processes)),
                processes: self.processes,
                may_fork: self.may_fork || language.may_fork,
                flags: flags.clone(),
                doubted_flags: self.doubted_flags.clone(),
                has_companions: staged.files.len() > 1,
                class_path: self.adjustments.class_path(staged.class_path(PROGRAM)),
                adjustments: self.adjustments.clone(),
                traits: Traits::default(),
                is_tool: self.is_tool,
                // A validator reads hostile output, and keeps its random addresses.
                is_repeatable: !self.is_tool,
                belongings: self.belongings(&entry.files)?,
                renamed: staged.renamed.clone(),
                toolchain,
                entry,
                main,
            })),
        })
    }

    fn belongings(&self, built: &Path) -> io::Result<Belongings> {
        let Self { language, staged, .. } = self;
        // A script may write beside itself, so it runs from its copy.
        let runs_from_copy =
            self.adjustments.lives_in_scratch || self.run_command().iter().any(|it| it.contains("{main}"));
        let is_of_judge =
            |name: &str| name.to_lowercase().starts_with("assize") && staged.included.iter().any(|it| it == name);
        if !runs_from_copy && staged.files.keys().filter(|name| !is_of_judge(name)).count() == 1 {
            return Ok(Belongings::default());
        }
        let start = self.entry.as_deref().or(staged.start(language)).filter(|it| staged.files.contains_key(*it));
        let is_driven = start.is_some_and(|start| staged.included.iter().any(|included| included == start));
        let home = (!is_driven).then(|| split_folder(start.unwrap_or_default()).0);
        Belongings::among(built, home, |name| runs_from_copy || staged.files.contains_key(name) && !is_of_judge(name))
    }
}

/// A leading dash or at-sign would make a file name an option.
fn as_argument(file: &String) -> String {
    if file.starts_with(['-', '@']) { format!("./{file}") } else { file.clone() }
}

impl Recipe<'_> {
    /// A failure stands only if the compiler's cache is whole, and the toolchain is current and builds its self-test.
    fn compile_beyond_doubt(&self, toolchain: &Toolchain, products: &Path) -> Result<Manifest> {
        let compile = |cache| despite_mishaps(|| self.compile(toolchain, cache, products));
        let cache = toolchain_cache::for_build(self.judge, toolchain, &self.staged);
        let mut manifest = compile(cache.as_ref())?;
        if let (Manifest::Failed { .. }, Some(cache)) = (&manifest, &cache)
            && cache.discard_if_damaged(self.judge)
        {
            manifest = compile(None)?;
        }
        match &mut manifest {
            Manifest::Built { .. } => toolchain.sightings.record(Step::Building, &self.doubted_flags),
            Manifest::Failed { by_chance, .. } if self.tests.is_some() => *by_chance = true,
            Manifest::Failed { message, .. } => {
                self.judge.require_working(toolchain, Step::Building, &self.doubted_flags)?;
                if let Some(doubt) = toolchain.doubt_about(&restore_names(message, &self.staged.renamed)) {
                    return Err(Error::Unavailable(doubt));
                }
            }
        }
        Ok(manifest)
    }

    /// Tries each plan, and after it the language's retries. If none builds, the first failure is the one to report.
    fn compile(&self, toolchain: &Toolchain, cache: Option<&CompilerCache>, products: &Path) -> Result<Manifest> {
        let plans = match self.plans() {
            Ok(plans) => plans,
            Err(message) => return Ok(Manifest::Failed { message, by_chance: false }),
        };
        let started = Instant::now();
        let mut first_failure = None;
        for plan in &plans {
            let mut untried = vec![toolchain.first_standard(&self.staged.files)];
            let mut is_retry = false;
            while let Some(standard) = untried.pop() {
                let (message, by_chance) = match self.attempt(toolchain, cache, plan, &standard, products)? {
                    Manifest::Failed { message, by_chance } => (message, by_chance),
                    Manifest::Built { main, .. } => {
                        let is_built = |source: &&String| plan.iter().any(|(_, sources)| sources.contains(source));
                        let wanted = plans[0].iter().flat_map(|(_, sources)| sources);
                        return Ok(Manifest::Built {
                            main,
                            left_out: wanted.filter(|it| !is_built(it)).cloned().collect(),
                        });
                    }
                };
                if !std::mem::replace(&mut is_retry, true) {
                    untried
                        .extend(toolchain.retries_after(&message).into_iter().filter(|other| *other != standard).rev());
                }
                let message = first_failure.get_or_insert(message).clone();
                if by_chance || started.elapsed().as_secs_f64() > self.seconds {
                    return Ok(Manifest::Failed { message, by_chance: true });
                }
            }
        }
        Ok(Manifest::Failed { message: first_failure.unwrap_or_default(), by_chance: false })
    }

    fn attempt(
        &self,
        toolchain: &Toolchain,
        cache: Option<&CompilerCache>,
        plan: &[Product],
        standard: &[String],
        products: &Path,
    ) -> Result<Manifest> {
        let Self { judge, language, staged, .. } = self;
        let failed = |message: String| Ok(Manifest::Failed { message, by_chance: false });
        if self.adjustments.compile.as_ref().is_some_and(Vec::is_empty) {
            staged.write_to(products).map_err(|cause| Error::unwritable(judge.cache(), cause))?;
            return Ok(Manifest::Built { main: plan[0].0.clone(), left_out: Vec::new() });
        }
        let mut workshop = Workshop::open(judge, toolchain, cache.map(CompilerCache::bind), self.memory_mib)?;
        staged.files.iter().try_for_each(|(name, content)| workshop.put(name, content))?;
        language.files.iter().try_for_each(|(name, content)| workshop.put(name, content.as_bytes()))?;
        let class_path = self.adjustments.class_path(staged.class_path("."));
        for (main, sources) in plan.iter().filter(|_| !self.compile_command().is_empty()) {
            let sources: Vec<String> = sources.iter().map(as_argument).collect();
            let lists = [
                ("{sources}", &sources[..]),
                ("{standard}", standard),
                ("{flags}", &self.flags),
                ("{optional}", &toolchain.optional_flags),
                ("{cache}", cache.map_or(&[][..], |cache| cache.flags)),
            ];
            let argv = toolchain.command(
                self.compile_command(),
                &lists,
                &[("{main}", &as_argument(main)), ("{class_path}", &class_path)],
            );
            if let Some((message, report)) = workshop.run(&argv, self.seconds / plan.len() as f64)? {
                let by_chance = matches!(report.exceeded, Some(Exceeded::Cpu | Exceeded::Wall))
                    || matches!(report.exit, Exit::Signal(_));
                return Ok(Manifest::Failed { message, by_chance });
            }
        }
        // An earlier attempt may have left its own.
        let _ = std::fs::remove_dir_all(products);
        if !workshop.collect(products).map_err(|cause| Error::unwritable(judge.cache(), cause))? {
            return failed(workshop::too_large());
        }
        if !self.mentions("{class}") {
            return Ok(Manifest::Built { main: plan[0].0.clone(), left_out: Vec::new() });
        }
        self.main_class(products)?.map_or_else(failed, |main| Ok(Manifest::Built { main, left_out: Vec::new() }))
    }
}
