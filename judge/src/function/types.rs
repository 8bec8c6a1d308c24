//! Each language's names for the types that arguments can be made of.

use super::signature::{Scalar, Shape};
use regex::{Captures, Regex};
use std::{collections::HashMap, sync::LazyLock};

/// What shows that a Python parameter without an annotation is a string, or a list.
pub(super) const TEXT_METHODS: &[&str] = &[
    "startswith",
    "endswith",
    "lower",
    "upper",
    "strip",
    "split",
    "isdigit",
    "isalpha",
    "isupper",
    "islower",
    "replace",
    "find",
];
pub(super) const TEXT_NAMES: &[&str] = &["s", "text", "word", "string", "name", "line", "sentence", "password"];
pub(super) const LIST_FUNCTIONS: &[&str] =
    &["len", "sum", "sorted", "min", "max", "enumerate", "reversed", "set", "list"];
const MAX_TYPE_BYTES: usize = 400;

fn integer(bits: u32, is_signed: bool) -> Scalar {
    match is_signed {
        true => Scalar::Integer { least: i64::MIN >> (64 - bits), most: i64::MAX >> (64 - bits) },
        false => Scalar::Integer { least: 0, most: i64::MAX >> 63u32.saturating_sub(bits) },
    }
}

/// A C type with its aliases replaced, and without the words that do not change its values.
pub(super) fn resolved(written: &str, aliases: &HashMap<String, String>) -> String {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+|&").expect("a valid pattern"));
    let meaning = |word: &Captures| match &word[0] {
        "const" | "volatile" | "register" | "restrict" | "__restrict" | "static" | "inline" | "&" => String::new(),
        word => aliases.get(word).map_or(word, String::as_str).to_owned(),
    };
    let words = WORD.replace_all(written, meaning).split_whitespace().collect::<Vec<_>>().join(" ");
    // Aliases of aliases could otherwise double at every step.
    words[..words.floor_char_boundary(MAX_TYPE_BYTES)].to_owned()
}

fn c_scalar(name: &str) -> Option<Scalar> {
    let name = name.trim().trim_start_matches("std::");
    let words: Vec<&str> = name.split(' ').collect();
    let has = |word| words.contains(&word);
    let is_signed = !name.starts_with('u') && !words.contains(&"unsigned");
    let sized = name.trim_start_matches('u').strip_prefix("int").and_then(|rest| rest.strip_suffix("_t")?.parse().ok());
    Some(match (name, sized) {
        (_, Some(bits @ (8 | 16 | 32 | 64))) => integer(bits, is_signed),
        ("bool" | "_Bool", _) => Scalar::Boolean,
        ("char", _) => Scalar::Character,
        ("float" | "double" | "long double", _) => Scalar::Float,
        ("string" | "string_view", _) => Scalar::Text,
        ("size_t", _) => integer(64, false),
        ("ssize_t" | "ptrdiff_t", _) => integer(64, true),
        _ if words.len() == 2 && words[0] == "enum" => integer(32, true),
        _ if !words.iter().all(|word| ["signed", "unsigned", "char", "short", "int", "long"].contains(word)) => {
            return None;
        }
        _ if has("char") => integer(8, is_signed),
        _ if has("short") => integer(16, is_signed),
        _ => integer(if has("long") { 64 } else { 32 }, is_signed),
    })
}

/// With the type that a driver declares: of the value, or of a C array's items.
pub(super) fn c_shape(resolved: &str) -> Option<(Shape, String)> {
    let array = resolved.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    if let Some((item, length)) = array.or(resolved.strip_suffix('*').map(|item| (item, ""))) {
        return match (item.trim(), item.replace(' ', "").as_str()) {
            ("char", _) => Some((Shape::One(Scalar::Text), "char *".into())),
            (item, "char*") => Some((Shape::Pointer(Scalar::Text, length.trim().parse().ok()), item.into())),
            (item, _) => Some((
                Shape::Pointer(c_scalar(item).filter(|it| *it != Scalar::Text)?, length.trim().parse().ok()),
                item.into(),
            )),
        };
    }
    let shape = match resolved.trim_start_matches("std::").strip_suffix('>').and_then(|rest| rest.split_once('<')) {
        Some((container, item)) if ["vector", "deque", "list"].contains(&container.trim()) => {
            Shape::List(c_scalar(item)?)
        }
        _ => Shape::One(c_scalar(resolved)?),
    };
    Some((shape, resolved.into()))
}

fn java_scalar(name: &str) -> Option<Scalar> {
    Some(match name {
        "byte" | "Byte" => integer(8, true),
        "short" | "Short" => integer(16, true),
        "int" | "Integer" => integer(32, true),
        "long" | "Long" => integer(64, true),
        "float" | "Float" | "double" | "Double" => Scalar::Float,
        "boolean" | "Boolean" => Scalar::Boolean,
        "char" | "Character" => Scalar::Character,
        "String" | "CharSequence" => Scalar::Text,
        _ => return None,
    })
}

/// With the simple name that reflection gives the type.
pub(super) fn java_shape(written: &str) -> Option<(Shape, String)> {
    let name = written.replace(char::is_whitespace, "").replace("java.lang.", "").replace("java.util.", "");
    match (name.strip_suffix("[]"), name.strip_suffix('>').and_then(|rest| rest.split_once('<'))) {
        (Some(item), _) => Some((Shape::List(java_scalar(item)?), name)),
        (_, Some((container @ ("List" | "ArrayList" | "Collection" | "Iterable"), item))) => {
            Some((Shape::List(java_scalar(item)?), container.into()))
        }
        _ => Some((Shape::One(java_scalar(&name)?), name)),
    }
}

pub(super) fn python_shape(written: &str) -> Option<Shape> {
    let scalar = |name: &str| match name {
        "int" => Some(integer(64, true)),
        "float" => Some(Scalar::Float),
        "bool" => Some(Scalar::Boolean),
        "str" => Some(Scalar::Text),
        _ => None,
    };
    let name = written.replace([' ', '"', '\''], "").replace("typing.", "");
    let (container, item) = name.strip_suffix(']').and_then(|rest| rest.split_once('[')).unwrap_or((&name, "int"));
    match container {
        "list" | "List" | "Sequence" | "MutableSequence" | "Iterable" => scalar(item).map(Shape::List),
        _ => scalar(&name).map(Shape::One),
    }
}
