//! The reference as someone would write it who chose too narrow a type throughout.

use super::Code;
use assize_judge::{Build, Limits, Recipe, Result, Source, Trial};
use assize_syntax::Dialect;
use regex::{Captures, Regex};

/// Python's integers never overflow, so its arithmetic is rewritten, by its own parser, to have this many bits.
const PYTHON_BITS: [u32; 5] = [31, 32, 15, 53, 63];
const REWRITING_SECONDS: f64 = 30.0;

const C_WIDE: &str = r"\b(?:(?:unsigned\s+)?long(?:\s+long)?(?:\s+int)?|u?int64_t)\b";
const C_SUFFIX: (&str, &str) = (r"\b([0-9]+)[uU]?[lL][lL]?\b", "$1");
const C_FORMAT: &str = r"%([0-9]*)l?l[diu]";

/// In each language, this many of the first are the types of 32 bits.
const COMMON_TYPES: usize = 2;

pub(crate) struct Narrowed {
    pub source: Source,
    /// Whether it has a type that people often choose by mistake.
    pub is_common: bool,
}

/// Patterns, and what takes their place.
type Rewrite = &'static [(&'static str, &'static str)];

fn rewrites(dialect: Dialect) -> &'static [Rewrite] {
    match dialect {
        Dialect::C => &[
            &[(C_WIDE, "int"), (C_FORMAT, "%${1}d"), C_SUFFIX],
            &[(C_WIDE, "unsigned"), (C_FORMAT, "%${1}u"), C_SUFFIX],
            &[(r"\b__int128(?:_t)?\b", "long long")],
            &[(r"\b(?:long\s+)?double\b", "float"), (r"%([0-9.]*)[lL]f", "%${1}f")],
        ],
        Dialect::Java => {
            &[&[(r"\blong\b", "int"), (r"\b(next|parse)Long\b", "${1}Int"), (r"\bLong\b", "Integer"), C_SUFFIX]]
        }
        Dialect::Kotlin => &[&[(r"\b(to)?Long(Array)?\b", "${1}Int$2"), C_SUFFIX]],
        Dialect::Rust => &[&[(r"([^a-z])[iu]64\b", "${1}i32")], &[(r"([^a-z])[iu]64\b", "${1}u32")], &[("f64", "f32")]],
        Dialect::Go => &[&[(r"\bu?int(?:64)?\b", "int32")], &[(r"\bu?int(?:64)?\b", "uint32")]],
        Dialect::JavaScript | Dialect::Python | Dialect::Other => &[],
    }
}

/// A signed type of 32 bits comes first, and then an unsigned one. Each differs from the reference.
pub(crate) fn with_narrower_types(trial: &Trial, reference: &Source, dialect: Dialect) -> Result<Vec<Narrowed>> {
    let mut sources = match dialect {
        Dialect::Python => rewritten_python(trial, reference)?,
        _ => Vec::new(),
    };
    let rewritten = |change: &dyn Fn(String) -> String| {
        let mut source = reference.clone();
        source.files.extend(Code::all(reference, dialect).map(|code| (code.file.into(), change(code.text).into())));
        source
    };
    for rewrite in rewrites(dialect) {
        let replace = |code: String, (old, new): &(&str, &str)| {
            Regex::new(old).expect("a valid pattern").replace_all(&code, *new).into_owned()
        };
        sources.push(rewritten(&|code| rewrite.iter().fold(code, replace)));
    }
    if matches!(dialect, Dialect::Java | Dialect::JavaScript) {
        sources.push(rewritten(&|code| wrap_products(&code, dialect)));
    }
    let unchanged = rewritten(&|code| code);
    let each = (0..).zip(sources).map(|(place, source)| Narrowed { source, is_common: place < COMMON_TYPES });
    Ok(each.filter(|narrowed| narrowed.source.files != unchanged.files).collect())
}

/// These languages have no unsigned type, so each product that is assigned is cut to 32 bits.
fn wrap_products(code: &str, dialect: Dialect) -> String {
    let assignment = Regex::new(r"\b(\w+)\s*=([^=;{}][^;{}\n]*\*[^;{}\n]*);").expect("a valid pattern");
    let wrap = |found: &Captures| {
        let name = &found[1];
        let declared_long = Regex::new(&format!(r"\blong\b[^;(){{}}]*\b{name}\b")).expect("a valid pattern");
        match dialect {
            Dialect::Java if declared_long.is_match(code) => format!("{name} = ({}) % 4294967296L;", &found[2]),
            Dialect::JavaScript => format!("{name} = ({}) % 4294967296;", &found[2]),
            _ => found[0].to_owned(),
        }
    };
    assignment.replace_all(code, wrap).into_owned()
}

fn rewritten_python(trial: &Trial, reference: &Source) -> Result<Vec<Source>> {
    let mut tool = Source::from_files("narrow.py", [("narrow.py".into(), include_bytes!("narrow.py").into())]);
    tool.language = Some(trial.admit(reference)?.id.clone());
    let Build::Ready(tool) = Recipe::alone(trial.judge, &tool)?.build()? else { return Ok(Vec::new()) };
    trial.judge.for_each(&PYTHON_BITS, |bits| {
        let mut source = reference.clone();
        for code in Code::all(reference, Dialect::Python).filter(|code| code.file.ends_with(".py")) {
            let input = code.text.into_bytes().into();
            let printed =
                tool.answer(trial.judge, &input, &[bits.to_string()], REWRITING_SECONDS, &Limits::default())?;
            source.files.extend(printed.map(|narrowed| (code.file.into(), narrowed)));
        }
        Ok(source)
    })
}
