//! One thread for each problem. It prepares the problem once, and lends it to a thread for each submission.

use crate::{
    app::App,
    classroom::{choose_start, marking_options},
    store::site::{Claim, Database, Progress, Verdicted},
};
use anyhow::{Result, anyhow};
use assize_judge::{CaseResult, Error, Problem, Source, Trial};
use assize_reference::{Draw, Exam, Oracle};
use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread,
};
use tokio::sync::{oneshot, watch};

struct Task {
    source: Source,
    progress: watch::Sender<Progress>,
    verdict: oneshot::Sender<Result<Verdicted>>,
}

pub struct Examiners {
    app: Arc<App>,
    database: Database,
    /// By problem, with the package that each was started for. One ends when it is replaced here.
    running: Mutex<HashMap<String, (String, mpsc::Sender<Task>)>>,
}

impl Examiners {
    pub fn new(app: Arc<App>, database: Database) -> Self {
        Self { app, database, running: Mutex::default() }
    }

    pub async fn judge(&self, claim: &Claim, source: Source, progress: watch::Sender<Progress>) -> Result<Verdicted> {
        let (verdict, received) = oneshot::channel();
        self.hand_over(claim, Task { source, progress, verdict })?;
        let verdicted = received.await.unwrap_or_else(|_| Err(anyhow!("the thread that judged it ended")));
        // What it has prepared may be what is damaged.
        if verdicted.is_err() {
            self.running.lock().unwrap_or_else(PoisonError::into_inner).remove(&claim.problem);
        }
        verdicted
    }

    fn hand_over(&self, claim: &Claim, task: Task) -> Result<()> {
        let mut running = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        let task = match running.get(&claim.problem).filter(|(package, _)| *package == claim.package) {
            Some((_, tasks)) => match tasks.send(task) {
                Ok(()) => return Ok(()),
                Err(mpsc::SendError(task)) => task,
            },
            None => task,
        };
        let (tasks, inbox) = mpsc::channel();
        let _ = tasks.send(task);
        let (app, database, name, digest, seed) =
            (self.app.clone(), self.database.clone(), claim.problem.clone(), claim.package.clone(), claim.seed as u64);
        thread::Builder::new().spawn(move || {
            let archive = app.wait_for(app.packages.fetch(&database, &name, &digest));
            let problem = archive.and_then(|archive| Ok(Problem::load(&archive.path, app.judge.cache())?));
            // The next task starts another thread, which tries again.
            let mut inbox = Some(inbox);
            if let Err(error) = problem.and_then(|problem| examine(&app, &problem, seed, &mut inbox)) {
                // An interruption, or a fault of the database or the machine, counts against no job, so each keeps its type.
                let copy = || match app.judge.check_interrupted() {
                    Err(interruption) => interruption.into(),
                    Ok(()) if error.is::<sqlx::Error>() => sqlx::Error::Protocol(format!("{error:#}")).into(),
                    Ok(()) if let Some(Error::Machine(why)) = error.downcast_ref() => {
                        Error::Machine(why.clone()).into()
                    }
                    Ok(()) => anyhow!("{error:#}"),
                };
                inbox.iter().flat_map(|it| it.try_iter()).for_each(|task| _ = task.verdict.send(Err(copy())));
            }
        })?;
        running.insert(claim.problem.clone(), (claim.package.clone(), tasks));
        Ok(())
    }
}

fn examine(app: &App, problem: &Problem, seed: u64, inbox: &mut Option<mpsc::Receiver<Task>>) -> Result<()> {
    let (trial, tables) = (Trial::prepare(&app.judge, problem, None)?, app.tables());
    let oracle = Oracle::new(&trial)?;
    let (exam, seconds) =
        (&Exam::prepare(&oracle, &tables, Draw::new(seed, None, false), &|_, _, _| {})?, trial.time_limit()?);
    thread::scope(|scope| {
        // It is closed before the last tasks end, so that no other is left in it.
        let Some(inbox) = inbox.take() else { return };
        // A fault may pass, as a time-out of the reference does, so the next task then prepares the problem anew.
        let next = || if exam.fault().is_some() { inbox.try_recv().ok() } else { inbox.recv().ok() };
        while let Some(Task { source, progress, verdict }) = next() {
            scope.spawn(move || {
                let _ = verdict.send(mark(exam, seconds, source, &progress));
                // Without one, builds only stay slower.
                app.judge
                    .missed_toolchain_caches()
                    .iter()
                    .for_each(|language| _ = app.judge.make_toolchain_cache(language));
            });
        }
    });
    Ok(())
}

fn mark(exam: &Exam, seconds: f64, mut source: Source, progress: &watch::Sender<Progress>) -> Result<Verdicted> {
    let on_case = |case: &CaseResult, total| {
        progress.send_modify(|so_far| {
            so_far.cases.push((case.name.clone(), case.verdict));
            so_far.total = total;
        });
    };
    let problem = exam.oracle.trial.problem;
    choose_start(exam.oracle.trial.judge, &mut source, &problem.name)?;
    let mut options = marking_options(problem, seconds);
    options.on_case = Some(&on_case);
    Verdicted::of(&exam.judge(&source, &options)?, Some(problem))
}
