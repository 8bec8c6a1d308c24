//! Runs numbered jobs ahead of a reader that takes them in order, and may skip some or stop early.
//!
//! The reader's logic stays sequential, so its result is the same however many threads worked ahead.

use std::{
    collections::BTreeMap,
    sync::{
        Condvar, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

/// Bounds the results that wait for the reader.
const AHEAD_PER_WORKER: usize = 16;

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Shared<T> {
    /// The job that the reader wants; earlier ones are of no more use.
    wanted: AtomicUsize,
    queue: Mutex<Queue<T>>,
    finished: Condvar,
    advanced: Condvar,
}

struct Queue<T> {
    next: usize,
    results: BTreeMap<usize, T>,
    worker_panicked: bool,
}

/// Releases the other side when a thread ends, even by a panic.
struct OnExit<F: Fn()>(F);

impl<F: Fn()> Drop for OnExit<F> {
    fn drop(&mut self) {
        self.0();
    }
}

/// `job` gets a test that turns true once its result is no longer wanted. `read` must ask for rising numbers.
/// Of the `workers` threads, only the first `width()` take jobs at any moment.
pub(crate) fn look_ahead<T: Send, R>(
    count: usize,
    workers: usize,
    width: &(dyn Fn() -> usize + Sync),
    job: &(dyn Fn(usize, &dyn Fn() -> bool) -> T + Sync),
    read: impl FnOnce(&mut dyn FnMut(usize) -> T) -> R,
) -> R {
    if workers <= 1 || count <= 1 {
        return read(&mut |index| job(index, &|| false));
    }
    let queue = Mutex::new(Queue { next: 0, results: BTreeMap::new(), worker_panicked: false });
    let shared = Shared { wanted: AtomicUsize::new(0), queue, finished: Condvar::new(), advanced: Condvar::new() };
    let shared = &shared;
    thread::scope(|scope| {
        for worker in 0..workers.min(count) {
            scope.spawn(move || shared.work(count, workers * AHEAD_PER_WORKER, &|| worker < width(), job));
        }
        let _stop = OnExit(|| drop(shared.want(usize::MAX)));
        read(&mut |index| shared.take(index))
    })
}

impl<T> Shared<T> {
    fn work(
        &self,
        count: usize,
        ahead: usize,
        may_work: &dyn Fn() -> bool,
        job: &dyn Fn(usize, &dyn Fn() -> bool) -> T,
    ) {
        let _wake = OnExit(|| {
            lock(&self.queue).worker_panicked |= thread::panicking();
            self.finished.notify_one();
        });
        let mut queue = lock(&self.queue);
        loop {
            let wanted = self.wanted.load(Relaxed);
            let index = queue.next.max(wanted);
            if index >= count {
                return;
            }
            if index >= wanted + ahead || !may_work() {
                queue = self
                    .advanced
                    .wait_timeout(queue, Duration::from_millis(20))
                    .unwrap_or_else(PoisonError::into_inner)
                    .0;
                continue;
            }
            queue.next = index + 1;
            drop(queue);
            let result = job(index, &|| index < self.wanted.load(Relaxed));
            queue = lock(&self.queue);
            queue.results.insert(index, result);
            if index == self.wanted.load(Relaxed) {
                self.finished.notify_one();
            }
        }
    }

    fn want(&self, index: usize) -> MutexGuard<'_, Queue<T>> {
        let mut queue = lock(&self.queue);
        self.wanted.store(index, Relaxed);
        queue.results = queue.results.split_off(&index);
        self.advanced.notify_all();
        queue
    }

    fn take(&self, index: usize) -> T {
        let mut queue = self.want(index);
        loop {
            if let Some(result) = queue.results.remove(&index) {
                return result;
            }
            assert!(!queue.worker_panicked, "a worker thread panicked");
            queue = self.finished.wait(queue).unwrap_or_else(PoisonError::into_inner);
        }
    }
}
