//! Finds the line at which a program in C or C++ goes wrong, by running its failing case under the sanitizers. The
//! verdict stands, whatever comes of it.

use super::Trial;
use crate::{Build, Failure, Kind, Recipe, Result, Source, TestCase, Verdict, text};
use regex::Regex;
use std::sync::LazyLock;

/// What the sanitizers take beside the program, and how much they slow it.
const HEADROOM_MIB: u64 = 1024;
pub(super) const SLOWDOWN: f64 = 3.0;
/// The sandbox allows neither the tracing that finds leaks, nor a change to the limit on core files.
const ENVIRONMENT: [&str; 2] = [
    "ASAN_OPTIONS=detect_leaks=0:disable_coredump=0:handle_abort=1:print_legend=0",
    "UBSAN_OPTIONS=print_stacktrace=1",
];
/// AddressSanitizer's names for what it finds, and what completes "At line 5, the program …".
const FINDINGS: &[(&str, &str)] = &[
    ("stack-overflow", "recurses too deeply, or has a local array that is too large"),
    ("heap-buffer-overflow", "goes outside of an allocated array"),
    ("-buffer-", "goes outside of an array"),
    ("use-after-free", "uses memory that it has freed"),
    ("stack-use-after", "uses a local variable that no longer exists"),
    ("double-free", "frees memory twice"),
    ("attempting free", "frees memory that was not allocated"),
    ("__n < this->size()", "uses an index beyond the end of a vector"),
    ("__pos <= size()", "uses an index beyond the end of a string"),
    ("!this->empty()", "takes an element of an empty container"),
    ("AddressSanitizer: SEGV", "follows a null or invalid pointer"),
];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

pub(super) fn sanitize(recipe: &mut Recipe) {
    // The sanitizers need symbols, and cannot be linked statically.
    let is_kept = |word: &&String| !["-s", "{optional}", "{cache}"].contains(&word.as_str());
    recipe.adjustments.compile = Some(recipe.compile_command().iter().filter(is_kept).cloned().collect());
    recipe.flags.extend_from_slice(&recipe.language.sanitize);
    recipe.adjustments.environment.extend(ENVIRONMENT.map(String::from));
    recipe.adjustments.headroom_mib = HEADROOM_MIB;
    recipe.doubted_flags.clear();
}

impl Trial<'_> {
    /// For a failure whose case the student may see. That of an interactive problem gets its dialogue instead.
    pub fn diagnose(&self, source: &Source, verdict: Verdict, failure: &mut Failure, seconds: f64) -> Result<()> {
        let language = self.admit(source)?;
        let can_run_alone = match self.problem.kind {
            Kind::Batch | Kind::Function => self.problem.has_plain_answers() && self.problem.processes.is_none(),
            Kind::Suite => self.problem.suite.as_ref().is_some_and(|it| it.framework.language().is_some()),
            Kind::Answers => false,
            Kind::Interactive => return self.record_dialogue(source, verdict, failure, seconds).map(drop),
        };
        let is_wanted = matches!(verdict, Verdict::WA | Verdict::RTE) && !language.sanitize.is_empty();
        let Some(case) = failure.test.as_ref().filter(|_| is_wanted && can_run_alone) else { return Ok(()) };
        let found = match self.under_sanitizers(source, case, seconds) {
            Ok(None) => self.unset_variable(source),
            other => other,
        };
        failure.diagnosis = found.or_else(|error| if error.is_interruption() { Err(error) } else { Ok(None) })?;
        Ok(())
    }

    fn under_sanitizers(&self, source: &Source, case: &TestCase, seconds: f64) -> Result<Option<String>> {
        let (language, Build::Ready(program)) = self.build_adjusted(source, &sanitize)? else { return Ok(None) };
        let _shared = self.judge.share_machine();
        let pass = self.pass(&program, case, seconds * SLOWDOWN, &|| false);
        let (report, _) = self.run_pass(&pass, &mut self.referees(case)?)?;
        let said = String::from_utf8_lossy(&report.stderr);
        Ok(finding(&said, &self.recipe(source, language)?))
    }

    /// gcc has no sanitizer for these, but its optimiser sees most.
    fn unset_variable(&self, source: &Source) -> Result<Option<String>> {
        static WARNING: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"(?m)^(.+?):(\d+):\d+: error: ['‘](\w+)[^ ]*['’] (is|may be) used uninitialized")
        });
        let mut recipe = self.recipe(source, self.admit(source)?)?;
        recipe.flags.extend_from_slice(&recipe.language.find_unset);
        recipe.doubted_flags.clear();
        let Build::Failed(message) = recipe.build()? else { return Ok(None) };
        Ok(WARNING.captures_iter(&message).find_map(|found| {
            let (_, [file, line, variable, certainty]) = found.extract();
            let verb = if certainty == "is" { "uses" } else { "may use" };
            at_line(&recipe, file, line, &format!("{verb} `{variable}` before it has a value"))
        }))
    }
}

/// The first fault that the sanitizers report, at the innermost line of the student's own.
pub(super) fn finding(said: &str, recipe: &Recipe) -> Option<String> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)(?:^| )([^ :\n]+):(\d+)(?::\d+: runtime error|$)"));
    static RUST: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"panicked at (.+?):(\d+):\d+:\s(attempt to [a-z ]+ with overflow)"));
    if let Some(found) = RUST.captures(said) {
        return at_line(recipe, &found[1], &found[2], &format!("overflows an integer ({})", &found[3]));
    }
    let start =
        ["runtime error: ", "Assertion '", "ERROR: AddressSanitizer"].iter().filter_map(|it| said.find(it)).min()?;
    let report = &said[said[..start].rfind('\n').map_or(0, |at| at + 1)..];
    let headline = report.lines().next()?;
    let what = match headline.split_once("runtime error: ").map(|(_, what)| what) {
        Some(what) if what.starts_with("signed integer overflow") || what.starts_with("negation of") => {
            format!("overflows an integer ({})", what.trim_start_matches("signed integer overflow: "))
        }
        Some(what) if what.starts_with("index ") => format!("goes outside of an array ({what})"),
        Some(what) if what.starts_with("division by zero") => "divides by zero".into(),
        Some(what) if what.contains("null pointer") => "follows a null pointer".into(),
        Some(what) if what.contains("insufficient space") => "goes outside of an array".into(),
        Some(what) if what.contains("without returning a value") => {
            "has a function that ends without a `return`".into()
        }
        Some(what) => format!("does something undefined ({})", text::head(what.as_bytes(), 200)),
        None => FINDINGS.iter().find(|(name, _)| headline.contains(name))?.1.into(),
    };
    PLACE.captures_iter(report).find_map(|place| at_line(recipe, &place[1], &place[2], &what))
}

/// `None` unless the file is the student's own, whose line is then quoted.
fn at_line(recipe: &Recipe, file: &str, line: &str, what: &str) -> Option<String> {
    let is_named =
        |name: &str| [name, recipe.own_name(name)].iter().any(|it| file == *it || file.ends_with(&format!("/{it}")));
    let (name, content) = recipe.own_files().find(|(name, _)| is_named(name))?;
    let code = text::decode(content);
    let quoted = text::head(code.lines().nth(line.parse::<usize>().ok()?.checked_sub(1)?)?.trim().as_bytes(), 200);
    Some(format!("At line {line} of {}, the program {what}:\n    {quoted}", recipe.own_name(name)))
}
