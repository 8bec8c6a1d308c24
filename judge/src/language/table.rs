//! Reads the table of languages: the built-in one, the user's keys over it, and what each inherits by `extend`.

use super::Language;
use std::collections::BTreeMap;
use toml::{Table, Value};

/// Each says which language this is, so none is inherited.
const OWN_KEYS: &[&str] = &["name", "aliases", "telltale", "shebang", "claims", "in_contests"];
/// What `drivers` may name.
const DRIVERS: &[(&str, &str)] = &[
    ("assize_dotnet.sh", include_str!("drivers/assize_dotnet.sh")),
    ("assize_sql.py", include_str!("drivers/assize_sql.py")),
    ("assize_typescript.cjs", include_str!("drivers/assize_typescript.cjs")),
];

type Tables = BTreeMap<String, Table>;

/// `own` is the text of the user's file. An error is always about that.
pub(super) fn read(own: &str) -> Result<Vec<Language>, String> {
    let mut tables: Tables = toml::from_str(include_str!("languages.toml")).expect("the built-in table is valid");
    for (id, keys) in toml::from_str::<Tables>(own).map_err(|cause| cause.to_string())? {
        tables.entry(id).or_default().extend(keys);
    }
    let named_language = |id: &String| language(&tables, id).map_err(|why| format!("[{id}]: {why}"));
    let languages: Vec<Language> = tables.keys().map(named_language).collect::<Result<_, _>>()?;
    // One level of dependencies cannot form a cycle.
    let stands_alone =
        |id: &String| languages.iter().any(|other| other.id == *id && other.needs.is_empty() && other.uses.is_empty());
    for language in &languages {
        if let Some(id) = language.needs.iter().chain(&language.uses).find(|id| !stands_alone(id)) {
            return Err(format!("[{}] needs `{id}`, which is unknown or needs others itself", language.id));
        }
    }
    Ok(languages)
}

fn language(tables: &Tables, id: &str) -> Result<Language, String> {
    let mut language: Language = with_inherited_keys(tables, id, 0)?.try_into().map_err(|cause| format!("{cause}"))?;
    if language.run.is_empty() || language.extensions.is_empty() {
        return Err("it needs a `run` command and at least one extension".into());
    }
    language.id = id.into();
    for name in &language.drivers {
        let driver = DRIVERS.iter().find(|(known, _)| known == name);
        let (_, text) = driver.ok_or_else(|| format!("Assize has no driver `{name}`; give your own under `files`"))?;
        language.files.entry(name.clone()).or_insert_with(|| text.to_string());
    }
    Ok(language)
}

/// `depth` is how many languages have led to this one.
fn with_inherited_keys(tables: &Tables, id: &str, depth: usize) -> Result<Table, String> {
    let mut own = tables.get(id).ok_or_else(|| format!("`extend` names `{id}`, which is no language's id"))?.clone();
    let base = match own.remove("extend") {
        None => return Ok(own),
        Some(_) if depth > tables.len() => return Err("`extend` leads in a circle".into()),
        Some(Value::String(base)) => base,
        Some(_) => return Err("`extend` takes a language's id, in quotes".into()),
    };
    let mut keys = with_inherited_keys(tables, &base, depth + 1)?;
    keys.retain(|key, _| !OWN_KEYS.contains(&key));
    // A variant must not take the files of the language that it extends.
    if !own.contains_key("extensions") {
        keys.entry("family").or_insert(base.into());
    }
    keys.extend(own);
    Ok(keys)
}

#[cfg(test)]
mod tests {
    use super::*;
    use regex::Regex;

    #[test]
    fn a_language_inherits_all_but_what_says_who_it_is() {
        let all = read("[a]\nextend = 'b'\nname = 'A'\n[b]\nextend = 'cpp'\nname = 'B'\ntool = 'clang++'").unwrap();
        let variant = all.iter().find(|language| language.id == "a").unwrap();
        assert_eq!((&*variant.tool, variant.family(), &*variant.extensions[0]), ("clang++", "cpp", "cpp"));
        assert!(variant.aliases.is_empty() && variant.telltale.is_none());
    }

    #[test]
    fn a_wrong_extend_is_refused_by_name() {
        for (own, words) in [
            ("[a]\nextend = 'b'\n[b]\nextend = 'a'", "[a]: `extend` leads in a circle"),
            ("[a]\nextend = 'c++'", "`c++`, which is no language's id"),
            ("[a]\nextend = ['c']", "takes a language's id"),
            ("[a]\nextend = 'c'", "missing field `name`"),
            ("[c]\ndrivers = ['x']", "no driver `x`"),
        ] {
            let why = read(own).unwrap_err();
            assert!(why.contains(words), "{why}");
        }
    }

    #[test]
    fn every_built_in_pattern_is_valid() {
        let tables: Tables = toml::from_str(include_str!("languages.toml")).unwrap();
        let keys = ["telltale", "claims", "main", "imports", "reads_input", "outdated"];
        for table in tables.values() {
            let retries = table.get("retries").and_then(Value::as_array).into_iter().flatten();
            let patterns = keys.iter().map(|key| table.get(*key)).chain(retries.map(|retry| retry.get("when")));
            patterns.flatten().for_each(|pattern| _ = Regex::new(pattern.as_str().unwrap()).unwrap());
        }
    }
}
