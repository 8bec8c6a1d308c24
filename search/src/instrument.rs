//! Rewrites and builds a whole program. Lines that do not compile once rewritten are left as they were.

use crate::{
    outline::Outline,
    rewrite::{File, rewrite},
    runtime::{self, Part},
};
use assize_judge::{Build, Error, Program, Recipe, Result, text};
use assize_syntax::tree::Grammar;
use regex::Regex;
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
    thread,
};

/// A compiler names only its first errors, so it may take a few builds to learn of them all.
const MAX_BUILDS: usize = 5;

/// Lines to leave alone, by the author's name for their file.
type Spared = BTreeMap<String, BTreeSet<usize>>;

pub(crate) struct Rewritten<'a> {
    pub recipe: Recipe<'a>,
    pub outline: Outline,
}

pub(crate) fn grammar_of(recipe: &Recipe) -> Result<Grammar> {
    recipe.language.grammar().ok_or_else(|| {
        Error::Input(format!("{} cannot be instrumented; C, C++, Java and Python 3 can", recipe.language.name))
    })
}

impl<'a> Rewritten<'a> {
    pub fn new(original: &Recipe<'a>, is_driven: bool) -> Result<Self> {
        Self::sparing(original, is_driven, &Spared::new())
    }

    fn sparing(original: &Recipe<'a>, is_driven: bool, spared: &Spared) -> Result<Self> {
        let grammar = grammar_of(original)?;
        let mut recipe = original.clone();
        let mut outline = Outline::default();
        let rewrite_all = || {
            // Headers are left as they are, but they name types and macros.
            for (name, source) in original.files().filter(|(name, _)| original.language.is_header(name)) {
                let header = File { name, own_name: name, source, spared: &BTreeSet::new(), is_driven };
                let _ = rewrite(grammar, &header, &mut outline);
            }
            (outline.sites, outline.comparisons, outline.functions, outline.notes) = Default::default();
            for (name, source) in original.sources() {
                let own_name = original.own_name(name);
                let none = BTreeSet::new();
                let file = File { name, own_name, source, spared: spared.get(own_name).unwrap_or(&none), is_driven };
                recipe.put(name, rewrite(grammar, &file, &mut outline).map_err(Error::Input)?);
            }
            Result::<_>::Ok(())
        };
        thread::scope(|scope| {
            let rewriter =
                thread::Builder::new().stack_size(assize_syntax::tree::STACK_BYTES).spawn_scoped(scope, rewrite_all)?;
            rewriter.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        runtime::add(&mut recipe, grammar, Part::Probe);
        if grammar.is_c_like() {
            recipe.flags.push("-w".into());
        }
        Ok(Self { recipe, outline })
    }

    /// `finish` adds what starts the program. The original must be known to compile.
    pub fn build(original: &Recipe<'a>, is_driven: bool, finish: &dyn Fn(&mut Self)) -> Result<(Self, Program)> {
        let mut spared = Spared::new();
        let mut message = String::new();
        for _ in 0..MAX_BUILDS {
            let mut rewritten = Self::sparing(original, is_driven, &spared)?;
            finish(&mut rewritten);
            match rewritten.recipe.build()? {
                Build::Ready(program) => return Ok((rewritten, *program)),
                Build::Failed(why) => message = why,
            }
            if !spare_blamed_lines(&message, original, &mut spared) {
                break;
            }
        }
        let message = text::head(message.as_bytes(), 1000);
        Err(Error::Input(format!("the program does not compile once it is instrumented:\n{message}")))
    }
}

/// Returns whether any of them is new.
fn spare_blamed_lines(message: &str, original: &Recipe, spared: &mut Spared) -> bool {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)^(?:\./)?(?<file>[^:\n]+):(?<line>\d+):|File "(?<script>[^"]+)", line (?<after_import>\d+)"#)
            .expect("a valid pattern")
    });
    let mut is_new = false;
    for place in PLACE.captures_iter(message) {
        let (file, line) = match (place.name("file"), place.name("line")) {
            (Some(file), Some(line)) => (file.as_str(), line.as_str().parse().unwrap_or(0)),
            _ => (&place["script"], place["after_import"].parse().unwrap_or(0usize).saturating_sub(1)),
        };
        if original.sources().any(|(name, _)| original.own_name(name) == file) {
            is_new |= spared.entry(file.into()).or_default().insert(line);
        }
    }
    is_new
}
