//! What a submission and an interactor say to each other.
//!
//! Listening takes time, so it is never done in a run that gives a verdict. The failing case is run again for it.

use super::{Outcome, Trial, pass::Pass};
use crate::{
    Build, Data, Digest, Error, Failure, Kind, Program, Result, Source, TestCase, Verdict, engine::despite_mishaps,
    parallel::lock, text,
};
use assize_sandbox::{Output, connecting_pipe};
use serde::{Deserialize, Serialize};
use std::{
    collections::VecDeque,
    fs::File,
    io::{self, Read, Write},
    os::fd::AsFd,
    sync::Mutex,
    thread::Scope,
};

/// So many lines are kept of a dialogue's start, and as many of its end.
const LINES_AT_EACH_END: usize = 15;
const LINE_BYTES: usize = 200;
/// How much longer a program may take while it is listened to.
const SLOWDOWN: f64 = 3.0;
/// A program or an interactor that uses chance may not fail on every run.
const TRIES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Speaker {
    Judge,
    Program,
}

/// The start and the end of a dialogue, in bounded memory.
#[derive(Default)]
pub(super) struct Dialogue {
    start: Vec<(Speaker, Vec<u8>)>,
    left_out: u64,
    end: VecDeque<(Speaker, Vec<u8>)>,
    /// Whose is the last line, if its line break has yet to come.
    unfinished: Option<Speaker>,
}

impl Dialogue {
    fn hear(&mut self, speaker: Speaker, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.unfinished != Some(speaker) {
                self.begin_line(speaker);
            }
            let words = piece.strip_suffix(b"\n");
            self.unfinished = words.is_none().then_some(speaker);
            let (_, line) = self.end.back_mut().expect("a line has been begun");
            // One byte more shows that the line is cut.
            let room = LINE_BYTES + 1 - line.len();
            line.extend(words.unwrap_or(piece).iter().take(room));
        }
    }

    fn begin_line(&mut self, speaker: Speaker) {
        if self.end.len() == LINES_AT_EACH_END {
            match self.end.pop_front() {
                Some(oldest) if self.start.len() < LINES_AT_EACH_END => self.start.push(oldest),
                _ => self.left_out += 1,
            }
        }
        self.end.push_back((speaker, Vec::new()));
    }

    fn into_text(self) -> String {
        let shown = |(speaker, line): &(Speaker, Vec<u8>)| {
            let name = if *speaker == Speaker::Judge { "Judge:  " } else { "Program:" };
            format!("{name} {}", text::head(line, LINE_BYTES)).trim_end().to_owned()
        };
        let mut lines: Vec<String> = self.start.iter().map(shown).collect();
        if self.left_out > 0 {
            lines.push(format!("… {} more", text::with_commas(self.left_out)));
        }
        lines.extend(self.end.iter().map(shown));
        if lines.is_empty() { "(neither side has sent anything)".into() } else { lines.join("\n") }
    }
}

/// A pipe from `speaker`, as its ends to read and to write. With a dialogue it is two pipes, and a thread between them
/// that lasts until the second end is closed. The first must be drained until then.
pub(super) fn line_from<'scope>(
    speaker: Speaker,
    dialogue: Option<&'scope Mutex<Dialogue>>,
    scope: &'scope Scope<'scope, '_>,
) -> io::Result<(File, File)> {
    let (mut heard, speaks) = connecting_pipe()?;
    let Some(dialogue) = dialogue else { return Ok((heard, speaks)) };
    let (listens, mut passed_on) = connecting_pipe()?;
    scope.spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = heard.read(&mut buffer) {
            // It is noted first, so that no reply can come before it.
            lock(dialogue).hear(speaker, &buffer[..length]);
            if passed_on.write_all(&buffer[..length]).is_err() {
                return;
            }
        }
    });
    Ok((listens, speaks))
}

#[derive(Serialize, Deserialize)]
struct Recording {
    dialogue: String,
    outcome: Outcome,
}

impl Trial<'_> {
    /// Adds the dialogue to a failure in an interactive problem, if another run of its case gets the same verdict.
    /// Returns that run's message for the judges, which no student may see.
    pub fn record_dialogue(
        &self,
        source: &Source,
        verdict: Verdict,
        failure: &mut Failure,
        seconds: f64,
    ) -> Result<Option<String>> {
        let Some(case) = failure.test.as_ref().filter(|_| self.problem.kind == Kind::Interactive) else {
            return Ok(None);
        };
        let Build::Ready(program) = self.build(source)?.1 else { return Ok(None) };
        let key = Digest::of(&("dialogue", program.digest(), case.digest, verdict, seconds));
        let recording = match self.remembered(key, || self.record_again(&program, case, verdict, seconds)) {
            Err(error) if error.is_interruption() => return Err(error),
            other => other.ok().flatten(),
        };
        let Some(Recording { dialogue, outcome }) = recording else { return Ok(None) };
        failure.dialogue = Some(dialogue);
        // An interactor that uses chance has a complaint of its own for each dialogue.
        if verdict == Verdict::WA {
            failure.message = outcome.failure.and_then(|again| again.message);
        }
        Ok(outcome.judge_message)
    }

    fn record_again(
        &self,
        program: &Program,
        case: &TestCase,
        verdict: Verdict,
        seconds: f64,
    ) -> Result<Option<Recording>> {
        let (tries, seconds) = if verdict == Verdict::TLE { (1, seconds) } else { (TRIES, seconds * SLOWDOWN) };
        for _ in 0..tries {
            let _shared = self.judge.share_machine();
            let recording = despite_mishaps(|| self.record(program, case, seconds))?;
            match recording.outcome.verdict {
                again if again == verdict => return Ok(Some(recording)),
                Verdict::TLE => break,
                _ => {}
            }
        }
        Ok(None)
    }

    fn record(&self, program: &Program, case: &TestCase, seconds: f64) -> Result<Recording> {
        let mut referees = self.referees(case)?;
        let mut input = case.input.clone();
        for _ in 0..self.problem.limits.passes.max(1) {
            let dialogue = Mutex::default();
            let plain = self.pass(program, case, seconds, &|| false);
            let pass = Pass { input: &input, dialogue: Some(&dialogue), ..plain };
            let (_, ruling) = self.run_pass(&pass, &mut referees)?;
            match ruling.next_input {
                Some(next) => input = next,
                None => {
                    let dialogue = std::mem::take(&mut *lock(&dialogue)).into_text();
                    return Ok(Recording { dialogue, outcome: ruling.outcome });
                }
            }
        }
        Err(Error::Problem("The output validator asked for too many passes".into()))
    }

    /// Gives the interactor, for each pass, a text in place of a submission's words. Returns what it says in each
    /// pass that it comes to, and how it rules on the last of those.
    pub fn recite(&self, case: &TestCase, passes: &[Data]) -> Result<(Vec<Vec<u8>>, Outcome)> {
        let _shared = self.judge.share_machine();
        despite_mishaps(|| {
            let mut referees = self.referees(case)?;
            let interactor = referees.first_mut().ok_or_else(|| Error::Problem("There is no interactor".into()))?;
            let mut input = case.input.clone();
            let mut replies = Vec::new();
            for words in passes {
                let mut said = Vec::new();
                let report = interactor.run(&input, words.sealed()?.as_fd(), Output::Capture(&mut said), &|| false)?;
                let ruling = interactor.ruling(&report)?;
                replies.push(said);
                match ruling.next_input {
                    Some(next) => input = next,
                    None => return Ok((replies, ruling.outcome)),
                }
            }
            // A sample may show only the first of several passes.
            Ok((replies, Outcome::new(Verdict::AC, None)))
        })
    }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        cases: 64,
        ..Default::default()
    })]

    #[test]
    fn a_dialogue_is_bounded_and_the_same_however_it_is_cut(
        lines in proptest::collection::vec((proptest::bool::ANY, "[a-z]{0,300}"), 1..80),
        piece in 1..400usize,
    ) {
        let heard_in_pieces_of = |bytes| {
            let mut dialogue = Dialogue::default();
            for (is_judges, line) in &lines {
                let speaker = if *is_judges { Speaker::Judge } else { Speaker::Program };
                format!("{line}\n").as_bytes().chunks(bytes).for_each(|piece| dialogue.hear(speaker, piece));
            }
            dialogue.into_text()
        };
        let text = heard_in_pieces_of(piece);
        assert_eq!(text, heard_in_pieces_of(1000));
        assert_eq!(text.lines().count(), lines.len().min(2 * LINES_AT_EACH_END + 1));
        assert!(text.lines().all(|line| line.len() < LINE_BYTES + 20));
    }
}
