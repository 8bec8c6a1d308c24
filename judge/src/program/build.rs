//! Compiles a source in the sandbox, once for each digest.

use super::{
    cache::{self, Entry, Manifest},
    ending::describe_end,
    recipe::Recipe,
    run::Program,
    staging::restore_names,
    toolchain_cache,
};
use crate::{
    Digest, Failure, Judge, Language, Result, Source, Toolchain, engine::surviving_zygotes, language::jvm,
    parallel::lock, text,
};
use assize_sandbox::{Bind, Exceeded, Layout, Output, RunLimits, RunReport, RunSpec, Sandbox, sealed_input};
use std::{
    fs::{self, File, Permissions},
    io,
    os::{fd::AsFd, unix::fs::PermissionsExt},
    path::Path,
    time::Duration,
};

pub(super) const FOLDER: &str = "/scratch/build";
const IN_SCRATCH: &str = "build";
const MAX_PRODUCT_BYTES: u64 = 256 << 20;

pub enum Build {
    Ready(Program),
    /// The compiler's message, under the author's own file names.
    Failed(String),
}

impl Recipe<'_> {
    pub fn build(&self) -> Result<Build> {
        let Self { judge, language, staged, flags, .. } = self;
        let toolchain = judge.toolchain(&language.id)?;
        let limits = (self.seconds, self.memory_mib);
        let digest = Digest::of(&(toolchain.digest, staged.digest(), &self.entry, flags, limits));
        let building = judge.build_lock(digest);
        let _building = lock(&building);
        let entry = match Entry::open(judge, digest) {
            Some(entry) => entry,
            None => cache::store(judge, digest, |files| surviving_zygotes(|| self.compile(&toolchain, files)))?,
        };
        Ok(match entry.manifest.clone() {
            Manifest::Failed { message, .. } => Build::Failed(restore_names(&message, &staged.renamed)),
            Manifest::Built { main } => Build::Ready(Program {
                digest: Digest::of(&(digest, self.may_fork, self.processes)),
                processes: self.processes,
                may_fork: self.may_fork || language.may_fork,
                flags: flags.clone(),
                has_companions: staged.files.len() > 1,
                renamed: staged.renamed.clone(),
                toolchain,
                entry,
                main,
            }),
        })
    }
}

impl Judge {
    /// Builds and runs the language's own small program, and says what went wrong if anything did.
    pub fn self_test(&self, language: &Language) -> Result<Option<String>> {
        let file = format!("test.{}", language.extensions[0]);
        let source = Source::from_files(&file, [(file.clone(), language.self_test.clone().into_bytes())]);
        let mut recipe = Recipe::new(self, &source, language, None);
        if language.is_mpi() {
            recipe.launch_as_job(2);
        }
        let program = match recipe.build()? {
            Build::Ready(program) => program,
            Build::Failed(message) => return Ok(Some(format!("it does not compile: {message}"))),
        };
        Ok(match program.answer(self, &b"19 23\n".to_vec().into(), &[], 10.0, &Default::default())? {
            Ok(output) if output.trim_ascii() == b"42" => None,
            Ok(output) => Some(format!("it printed {:?} for 19 + 23", text::head(&output, 100))),
            Err(why) => Some(why),
        })
    }
}

impl Recipe<'_> {
    fn compile(&self, toolchain: &Toolchain, products: &Path) -> Result<Manifest> {
        let Self { judge, language, staged, .. } = self;
        let failed = |message: String| Ok(Manifest::Failed { message, by_chance: false });
        let mentions = |name| language.compile.iter().chain(&language.run).any(|word| word.contains(name));
        // Each product's name, and its sources. The first is the one that is started.
        let products_made = match () {
            () if language.is_mpi() => self.executables(),
            () if mentions("{main}") => {
                staged.main_file(language, self.entry.as_deref()).map(|main| vec![(main, staged.sources.clone())])
            }
            () => Ok(vec![(String::new(), staged.sources.clone())]),
        };
        let products_made = match products_made {
            Ok(made) => made,
            Err(why) => return failed(why),
        };
        // A leading dash or at-sign would make a file name an option.
        let as_argument = |file: &String| if file.starts_with(['-', '@']) { format!("./{file}") } else { file.clone() };
        let (cache_bind, cache_flags) = toolchain_cache::for_build(judge, toolchain, staged).unzip();
        let mut workshop = Workshop::open(judge, toolchain, cache_bind, self.memory_mib)?;
        staged.files.iter().try_for_each(|(name, content)| workshop.put(name, content))?;
        for (main, sources) in products_made.iter().filter(|_| !language.compile.is_empty()) {
            let (main, sources) = (as_argument(main), sources.iter().map(as_argument).collect::<Vec<_>>());
            let lists = [
                ("{sources}", &sources[..]),
                ("{flags}", &self.flags),
                ("{optional}", &toolchain.optional_flags),
                ("{cache}", cache_flags.unwrap_or_default()),
            ];
            let argv = toolchain.command(&language.compile, &lists, &[("{main}", &main)]);
            if let Some((message, report)) = workshop.run(&argv, self.seconds / products_made.len() as f64)? {
                let by_chance = matches!(report.exceeded, Some(Exceeded::Cpu | Exceeded::Wall))
                    || matches!(report.exit, assize_sandbox::Exit::Signal(_));
                return Ok(Manifest::Failed { message, by_chance });
            }
        }
        let main = products_made[0].0.clone();
        if !workshop.collect(products)? {
            return failed(format!("the build made more than {} MiB of files", MAX_PRODUCT_BYTES >> 20));
        }
        if !mentions("{class}") {
            return Ok(Manifest::Built { main });
        }
        self.main_class(products)?.map_or_else(failed, |main| Ok(Manifest::Built { main }))
    }

    fn main_class(&self, products: &Path) -> io::Result<Result<String, String>> {
        let mut classes = Vec::new();
        for file in walkdir::WalkDir::new(products).sort_by_file_name() {
            let path = file?.into_path();
            // A class file that was handed in may be left over from another program.
            let handed_in =
                path.strip_prefix(products).is_ok_and(|name| self.staged.files.contains_key(&*name.to_string_lossy()));
            if path.extension().is_some_and(|extension| extension == "class") {
                classes.extend(jvm::startable_class(&fs::read(&path)?).map(|class| (handed_in, class)));
            }
        }
        if classes.iter().any(|(handed_in, _)| !handed_in) {
            classes.retain(|(handed_in, _)| !handed_in);
        }
        let classes: Vec<String> = classes.into_iter().map(|(_, class)| class).collect();
        let named = |name: &str| classes.iter().find(|class| *class == name || class.rsplit('.').next() == Some(name));
        let language = self.language;
        let after_file = || match &self.staged.sources[..] {
            [only] => named(only.split('.').next()?),
            _ => None,
        };
        let chosen = match &self.entry {
            Some(asked) => named(asked),
            None => language
                .entry
                .iter()
                .find_map(|usual| named(usual))
                .or_else(after_file)
                .or(classes.first().filter(|_| classes.len() == 1)),
        };
        Ok(chosen.cloned().ok_or_else(|| match classes.is_empty() {
            true => "no class has a method `public static void main(String[] args)`".to_owned(),
            false => format!(
                "cannot tell which class to start, of {}; name it {}",
                classes.join(", "),
                language.entry.join(" or ")
            ),
        }))
    }
}

/// A sandbox in which a toolchain may fork and write. It serves one build, and sees no test data.
pub(super) struct Workshop<'a> {
    judge: &'a Judge,
    toolchain: &'a Toolchain,
    sandbox: Sandbox<'a>,
}

impl<'a> Workshop<'a> {
    pub fn open(judge: &'a Judge, toolchain: &'a Toolchain, extra: Option<Bind>, memory_mib: u64) -> Result<Self> {
        let mut layout = Layout::new(memory_mib << 20);
        layout.binds = toolchain.binds.iter().cloned().chain(extra).collect();
        (layout.may_fork, layout.tasks) = (true, 256);
        (layout.scratch_bytes, layout.scratch_inodes) = (2 * MAX_PRODUCT_BYTES, 16 << 10);
        let mut sandbox = judge.pool.lease(&layout)?;
        sandbox.use_once();
        sandbox.scratch().create_folder(Path::new(IN_SCRATCH))?;
        Ok(Self { judge, toolchain, sandbox })
    }

    pub fn put(&self, name: &str, mut content: &[u8]) -> io::Result<()> {
        self.sandbox.scratch().put(&Path::new(IN_SCRATCH).join(name), &mut content)
    }

    /// Returns the tool's message if it failed.
    pub fn run(&mut self, argv: &[String], seconds: f64) -> Result<Option<(String, RunReport)>> {
        let _shared = self.judge.share_machine();
        let mut limits = RunLimits::new(Duration::from_secs_f64(seconds), 8 << 20);
        limits.wall = limits.cpu * 2;
        let mut printed = Vec::new();
        let report = self.sandbox.run(RunSpec {
            argv,
            env: &self.toolchain.environment(),
            directory: FOLDER,
            stdin: sealed_input(&mut io::empty())?.as_fd(),
            stdout: Output::Capture(&mut printed),
            limits,
            cancelled: &|| false,
        })?;
        if report.succeeded() {
            return Ok(None);
        }
        let mut message = text::head(&[&report.stderr[..], &printed].concat(), Failure::MESSAGE_BYTES);
        if report.exceeded.is_some() || message.trim().is_empty() {
            message = format!("The compiler {}.\n{message}", describe_end(&report));
        }
        Ok(Some((message.trim_end().to_owned(), report)))
    }

    /// Copies the build folder's regular files out, for anyone to read and run. False if they are too large.
    pub fn collect(self, destination: &Path) -> io::Result<bool> {
        let (scratch, mut total) = (self.sandbox.scratch(), 0);
        let open_to_all = |path: &Path| fs::set_permissions(path, Permissions::from_mode(0o755));
        fs::create_dir_all(destination).and_then(|()| open_to_all(destination))?;
        for name in scratch.files(Path::new(IN_SCRATCH))? {
            let Some(mut file) = scratch.open(&Path::new(IN_SCRATCH).join(&name))? else { continue };
            total = file.metadata()?.len().saturating_add(total);
            if total > MAX_PRODUCT_BYTES {
                return Ok(false);
            }
            let target = destination.join(&name);
            fs::create_dir_all(target.parent().unwrap_or(destination))?;
            io::copy(&mut file, &mut File::create(&target)?)?;
            name.ancestors().try_for_each(|part| open_to_all(&destination.join(part)))?;
        }
        Ok(true)
    }
}
