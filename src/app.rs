//! What every command starts from: the state folders, the judge and the runtime.

use crate::bundled;
use anyhow::Result;
use assize_judge::{Error, Judge, Problem, Walls, files};
use assize_site::Machine;
use assize_store::{History, Outcomes, Tables, sqlite};
use std::{
    env,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{self, Command, Stdio},
    sync::Arc,
};
use tokio::{
    runtime::{Builder, Runtime},
    signal::unix::{SignalKind, signal},
    sync::watch,
};

pub const INTERRUPTED: u8 = 130;
/// For a site's requests that block, beside one for each job. Further ones wait.
const SPARE_THREADS: usize = 32;

pub struct App {
    pub judge: Arc<Judge>,
    pub data: PathBuf,
    pub language_file: PathBuf,
    runtime: Runtime,
    is_stopping: watch::Sender<bool>,
}

impl App {
    pub fn start(jobs: usize, walls: Walls) -> Result<Self> {
        let (data, cache, config) = match env::var_os("ASSIZE_HOME").filter(|home| !home.is_empty()).map(PathBuf::from)
        {
            Some(home) => (home.clone(), home.join("cache"), home),
            None => {
                let folders = directories::ProjectDirs::from("", "", "assize").ok_or_else(|| {
                    Error::Input("there is no home folder; set ASSIZE_HOME to a writable folder".into())
                })?;
                (folders.data_dir().into(), folders.cache_dir().into(), folders.config_dir().into())
            }
        };
        let language_file = config.join("languages.toml");
        let judge = Arc::new(Judge::new(&cache, Some(&language_file), jobs, walls)?);
        judge.hide(&data);
        for database in [sqlite::HISTORY, sqlite::SITE] {
            // The command that opens one reports it if this fails.
            let _ = sqlite::make_private(&data.join(database));
        }
        let most_threads = jobs + SPARE_THREADS;
        let runtime =
            Builder::new_multi_thread().worker_threads(1).max_blocking_threads(most_threads).enable_all().build()?;
        let app = Self { judge, data, language_file, runtime, is_stopping: watch::Sender::new(false) };
        app.unwind_on_signals()?;
        Ok(app)
    }

    /// The first signal fails every run, so that the command unwinds and tidies up. A second ends it at once.
    fn unwind_on_signals(&self) -> Result<()> {
        let _inside = self.runtime.enter();
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut terminate = signal(SignalKind::terminate())?;
        let judge = Arc::downgrade(&self.judge);
        let is_stopping = self.is_stopping.clone();
        self.runtime.spawn(async move {
            for _ in 0..2 {
                tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
                judge.upgrade().inspect(|judge| judge.interrupt());
                is_stopping.send_replace(true);
            }
            process::exit(INTERRUPTED.into());
        });
        Ok(())
    }

    /// This process, as a site's server or worker.
    pub fn machine(&self) -> Arc<Machine> {
        Machine::new(self.judge.clone(), self.runtime.handle().clone(), self.is_stopping.subscribe())
    }

    /// For a thread that may block.
    pub fn wait_for<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.handle().block_on(work)
    }

    /// A path if it exists, and else the name of a bundled problem.
    pub fn locate(&self, problem: &Path) -> Result<PathBuf> {
        let file = files::file_name(problem);
        if problem.is_file() && ["assize.toml", "problem.yaml", "problem.xml"].contains(&file.as_str()) {
            return Ok(problem.with_file_name("."));
        }
        if problem.is_file() && self.judge.is_program_file(&file) {
            return Err(bad_input(format!(
                "{file} is a program; name the problem first, as in: assize submit twinprimes {file}"
            )));
        }
        let bundled = bundled::names().find(|name| problem.as_os_str().eq_ignore_ascii_case(name));
        match bundled {
            // A student's own folder or executable may well have the problem's name.
            Some(name) if !Problem::is_at(problem) => Ok(bundled::unpack(name, self.judge.cache())?),
            None if !problem.exists() => {
                let names = bundled::names().collect::<Vec<_>>().join(", ");
                Err(Error::Input(format!(
                    "there is no problem `{}`; give a folder, an archive, or one of: {names}",
                    problem.display()
                ))
                .into())
            }
            _ => Ok(problem.to_owned()),
        }
    }

    pub fn problem(&self, problem: &Path) -> Result<Problem> {
        Ok(Problem::load(&self.locate(problem)?, self.judge.cache())?.complete(&self.judge)?)
    }

    /// Their ids. Each toolchain is looked for once.
    pub fn installed_languages(&self) -> Result<Vec<String>> {
        let all: Vec<_> = self.judge.all_languages().map(|language| &language.id).collect();
        let found =
            self.judge.for_each(&all, |id| anyhow::Ok(self.judge.toolchain(id).ok().map(|_| id.to_string())))?;
        Ok(found.into_iter().flatten().collect())
    }

    pub fn history(&self) -> Result<History> {
        History::open(self.runtime.handle(), &self.data)
    }

    pub fn tables(&self) -> Tables<'_> {
        Tables::new(self.runtime.handle(), &self.judge)
    }

    /// The stored outcomes of one job, which is named by a path.
    pub fn outcomes(&self, scope: &Path) -> Result<Outcomes> {
        Outcomes::open(self.runtime.handle(), self.judge.cache(), scope)
    }

    /// Leaves a process behind to make the compiler caches that this command would have gained from.
    pub fn make_missed_caches_later(&self) {
        let languages = self.judge.missed_toolchain_caches();
        if languages.is_empty() || env::var_os("ASSIZE_NO_BACKGROUND").is_some() {
            return;
        }
        let Ok(binary) = env::current_exe() else { return };
        let mut command = Command::new("nice");
        command.args(["-n", "19"]).arg(binary).arg("make-caches").args(languages).process_group(0);
        if self.judge.walls() == Walls::UserAndLandlock {
            command.arg("--without-namespaces");
        }
        // If it does not start, builds only stay slower.
        let _ = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    }
}

/// Small enough to read out, and exact in any JSON parser.
pub fn fresh_seed<Seed: From<u32>>() -> Seed {
    uuid::Uuid::new_v4().as_fields().0.into()
}

/// An error that the user can mend. Its text says how.
pub fn bad_input(message: String) -> anyhow::Error {
    Error::Input(message).into()
}
