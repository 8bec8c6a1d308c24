//! Whether each sample's dialogue can happen: the program's lines are given to the interactor, which must reply with
//! the judge's and accept.
//!
//! An interactor that uses chance, or that adapts, may say other things and be right. It is not held to the sample.

mod log;

use super::Check;
use assize_judge::{Data, Digest, Kind, Result, Severity, TestCase, Verdict, text};
use log::Line;
use regex::Regex;
use std::{sync::LazyLock, thread, time::Duration};

/// A difference must come so often in a row.
const REPEATS: usize = 8;
/// So many turns of the first pass are checked for their order, at one run each.
const TURNS_CHECKED: usize = 6;
/// Chance is often seeded with the time in seconds.
const NEXT_SECOND: Duration = Duration::from_millis(1100);

static CHANCE: LazyLock<Regex> = LazyLock::new(|| {
    let names =
        r"\b(s?rand|rnd|[sld]rand48|mt19937\w*|shuffle|secrets)\s*[(.:]|mt19937|\bu?random\b|random_device|Random\b";
    Regex::new(names).expect("a valid pattern")
});
static ADAPTIVE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(?<denied>(\bnot|\bnon|\bnever|n't)\W*(\w+\W+){0,2}?)?adapt|adversar").expect("a valid pattern")
});

fn says_adaptive(text: &str) -> bool {
    ADAPTIVE.captures_iter(text).any(|found| found.name("denied").is_none())
}

impl Check<'_> {
    pub(super) fn check_interactions(&self) -> Result<()> {
        let problem = self.problem;
        for sample in problem.samples.iter().filter(|_| problem.kind == Kind::Interactive) {
            let Some(written) = &sample.interaction else { continue };
            let file = format!("{}{}.interaction", problem.format.conventions().tests_folder, sample.name);
            let passes = match log::parse(&text::decode(&written.read(usize::MAX)?)) {
                Ok(passes) => passes,
                Err(number) => {
                    let text =
                        format!("line {number} starts with neither `<`, for the judge, nor `>`, for the program");
                    self.note(Severity::Warning, &file, text);
                    continue;
                }
            };
            let Some(case) = problem.cases.iter().find(|case| case.name == sample.name) else {
                self.update(|report| report.skipped.push(format!("{file}: it has no input to be replayed on")));
                continue;
            };
            let key = Digest::of(&("interaction", written.digest(), case.digest));
            let fault: Option<String> = self.trial.remembered(key, || self.steady_fault(case, &passes))?;
            let Some(fault) = fault else { continue };
            if !self.interactor_may_vary(case)? {
                self.note(Severity::Warning, &file, format!("this dialogue cannot happen: {fault}"));
            }
        }
        Ok(())
    }

    /// By what the setter has written. A few runs cannot show that a rare reply never comes.
    fn interactor_may_vary(&self, case: &TestCase) -> Result<bool> {
        let statement = self.problem.read_statement().ok().flatten().unwrap_or_default().1;
        let mut may_vary = says_adaptive(&statement) || says_adaptive(&case.input.head(200)?);
        for path in self.problem.output_validators() {
            // A library's header has chance in it whether or not that is used.
            let source = self.problem.source(path)?;
            let own = source.files.iter().filter(|(name, _)| !name.ends_with(".h") && !name.ends_with(".hpp"));
            may_vary |=
                own.map(|(_, code)| text::decode(code)).any(|code| CHANCE.is_match(&code) || says_adaptive(&code));
        }
        Ok(may_vary)
    }

    fn steady_fault(&self, case: &TestCase, passes: &[Vec<Line>]) -> Result<Option<String>> {
        let Some(fault) = self.fault_in_replay(case, passes)? else { return self.fault_in_order(case, &passes[0]) };
        for repeat in 1..=REPEATS {
            if repeat == REPEATS {
                thread::sleep(NEXT_SECOND);
            }
            if self.fault_in_replay(case, passes)?.as_ref() != Some(&fault) {
                return Ok(None);
            }
        }
        Ok(Some(fault))
    }

    fn fault_in_replay(&self, case: &TestCase, passes: &[Vec<Line>]) -> Result<Option<String>> {
        let parts: Vec<Data> = passes.iter().map(|lines| log::programs_part(lines)).collect();
        let (replies, outcome) = self.trial.recite(case, &parts)?;
        let told = outcome.failure.and_then(|failure| failure.message).into_iter().chain(outcome.judge_message);
        let told: String = told.map(|message| format!("\n{}", text::head(message.as_bytes(), 600))).collect();
        for (lines, said) in passes.iter().zip(&replies) {
            let Some((line, instead)) = log::first_difference(lines, &text::decode(said)) else { continue };
            let follows_a_move = lines.iter().any(|other| !other.is_judges && other.number < line.number);
            if follows_a_move && !instead.is_empty() && keeps_no_secret(case, lines)? {
                return Ok(None);
            }
            let instead = if instead.is_empty() { "nothing more".into() } else { format!("{instead:?}") };
            let logged = text::head(line.text.as_bytes(), 60);
            return Ok(Some(format!("line {} is {logged:?}, but the interactor says {instead}{told}", line.number)));
        }
        Ok(match passes.get(replies.len()) {
            _ if outcome.verdict != Verdict::AC => Some(format!("the interactor gives it {}{told}", outcome.verdict)),
            Some(_) => Some(format!("the interactor ends after pass {}", replies.len())),
            None => None,
        })
    }

    /// The judge must say each of its turns having heard only what stands above it.
    fn fault_in_order(&self, case: &TestCase, lines: &[Line]) -> Result<Option<String>> {
        let turn_ends = (1..lines.len()).filter(|&end| lines[end - 1].is_judges && !lines[end].is_judges);
        for end in turn_ends.take(TURNS_CHECKED) {
            let (replies, _) = self.trial.recite(case, &[log::programs_part(&lines[..end])])?;
            if let Some((line, _)) = log::first_difference(&lines[..end], &text::decode(&replies[0])) {
                return Ok(Some(format!(
                    "the interactor says line {} only after a later line of the program's",
                    line.number
                )));
            }
        }
        Ok(None)
    }
}

/// Whether the judge tells the whole input before the first move. Its later replies are then its own choice.
fn keeps_no_secret(case: &TestCase, lines: &[Line]) -> Result<bool> {
    let opening = lines.iter().take_while(|line| line.is_judges);
    let told: Vec<&str> = opening.flat_map(|line| line.text.split_whitespace()).collect();
    Ok(text::decode(&case.input.read(64 << 10)?).split_whitespace().all(|word| told.contains(&word)))
}

#[test]
fn a_denial_does_not_make_an_interactor_adaptive() {
    for denial in ["The judge is not adaptive.", "It is \\textbf{not} adaptive", "non-adaptive", "It isn't adaptive"] {
        assert!(!says_adaptive(denial), "{denial}");
    }
    assert!(says_adaptive("The number is not fixed, since the judge is adaptive."));
}
