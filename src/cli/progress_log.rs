//! Progress as plain lines, for a log, where no bar can be drawn.

use assize_judge::text::with_commas;
use std::{
    collections::HashMap,
    io::{self, Write},
    sync::{Arc, Mutex, PoisonError, Weak},
    thread,
    time::{Duration, Instant},
};

/// Quicker work gets no line at all.
const FIRST_LINE_AFTER: Duration = Duration::from_secs(2);
const LINE_EVERY: Duration = Duration::from_secs(10);
const LOOK_EVERY: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct ProgressLog(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    /// By label, since threads take turns in reporting their own work.
    tasks: HashMap<String, Task>,
    latest: Option<String>,
    last_line: Option<Instant>,
    has_writer: bool,
}

struct Task {
    started: Instant,
    done: u64,
    total: u64,
}

impl ProgressLog {
    pub fn report(&self, label: String, done: u64, total: u64) {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let goes_on = state.tasks.get(&label).filter(|task| done > 0 || task.done == 0);
        let started = goes_on.map_or_else(Instant::now, |task| task.started);
        state.tasks.insert(label.clone(), Task { started, done, total });
        state.latest = Some(label);
        // A thread of its own writes the lines, so that they come even while one long run holds the work up.
        if !std::mem::replace(&mut state.has_writer, true) {
            let state = Arc::downgrade(&self.0);
            thread::spawn(move || write_lines(&state));
        }
    }

    pub fn clear(&self) {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        state.tasks.clear();
        state.latest = None;
    }
}

fn write_lines(state: &Weak<Mutex<State>>) {
    while let Some(state) = state.upgrade() {
        let line = state.lock().unwrap_or_else(PoisonError::into_inner).due_line();
        line.inspect(|line| _ = writeln!(io::stderr(), "{line}"));
        thread::sleep(LOOK_EVERY);
    }
}

impl State {
    fn due_line(&mut self) -> Option<String> {
        let label = self.latest.as_ref()?;
        let task = &self.tasks[label];
        let elapsed = task.started.elapsed();
        // The first estimate is worth a line of its own, and a little waiting.
        let wait = if task.total > 0 && task.done > 0 { FIRST_LINE_AFTER } else { LINE_EVERY };
        if elapsed < wait || self.last_line.is_some_and(|line| line.elapsed() < LINE_EVERY) {
            return None;
        }
        self.last_line = Some(Instant::now());
        Some(format!("{label}: {}", task.standing(elapsed)))
    }
}

impl Task {
    fn standing(&self, elapsed: Duration) -> String {
        if self.done == 0 || self.total == 0 {
            return format!("{} so far", in_words(elapsed.as_secs_f64()));
        }
        let left = elapsed.as_secs_f64() * self.total.saturating_sub(self.done) as f64 / self.done as f64;
        let percent = 100 * self.done / self.total;
        format!("{} of {} ({percent}%), about {} left", with_commas(self.done), with_commas(self.total), in_words(left))
    }
}

fn in_words(seconds: f64) -> String {
    if seconds < 120.0 { format!("{} s", seconds.ceil()) } else { format!("{} min", (seconds / 60.0).round()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_estimate_follows_the_pace_so_far() {
        let task = |done| Task { started: Instant::now(), done, total: 4000 };
        assert_eq!(task(1000).standing(Duration::from_secs(10)), "1,000 of 4,000 (25%), about 30 s left");
        assert_eq!(task(40).standing(Duration::from_secs(10)), "40 of 4,000 (1%), about 17 min left");
        assert_eq!(task(0).standing(Duration::from_secs(10)), "10 s so far");
    }
}
