//! Lets a program find its files as it does on Windows, on macOS and in an IDE: in any letter case, and in `include/`.

use super::{
    outline::{is_set_aside, shared_depth, split_folder},
    staging::Staged,
};
use crate::Language;
use assize_syntax::facts::included_paths;
use regex::Regex;
use std::{collections::BTreeSet, path::Path, sync::LazyLock};

/// In one source. These limits keep a hostile program from making work.
const MAX_NAMES: usize = 200;
const MAX_HEADERS: usize = 2000;
const MAX_COPIES: usize = 8;
const MAX_COPIED_BYTES: usize = 4 << 20;

static FILE_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"["'/]([^"'/\n]+\.\w+)["']"#).expect("a valid pattern"));

impl Staged {
    pub(super) fn add_aliases(&mut self, language: &Language) {
        let mut headers = Vec::new();
        let mut copies = Vec::new();
        for user in self.outlines(language) {
            let included: BTreeSet<&str> = included_paths(&user.text).take(MAX_NAMES).collect();
            headers.extend(included.into_iter().filter_map(|named| self.header_alias(user.path, named)));
            let quoted = FILE_NAME.captures_iter(&user.text).map(|found| found.extract::<1>().1[0]);
            let quoted: BTreeSet<&str> = quoted.take(MAX_NAMES).collect();
            let room = MAX_COPIES - copies.len();
            copies
                .extend(quoted.into_iter().filter_map(|named| self.data_alias(user.path, named, language)).take(room));
        }
        let aliases = headers.into_iter().take(MAX_HEADERS).chain(copies);
        for (name, content) in aliases {
            self.files.entry(name).or_insert(content);
        }
    }

    /// Of the files whose path ends so in any letter case, the nearest to `user`.
    fn nearest(&self, user: &str, ending: &str) -> Option<&String> {
        let ends_so = |path: &&String| {
            let parts = path.len().checked_sub(ending.len()).and_then(|start| path.split_at_checked(start));
            parts.is_some_and(|(folder, end)| end.eq_ignore_ascii_case(ending) && split_folder(folder).1.is_empty())
        };
        let matching = self.files.keys().filter(ends_so);
        matching.max_by_key(|path| {
            (
                is_set_aside(path) == is_set_aside(user),
                shared_depth(path, user),
                path.contains("include/"),
                std::cmp::Reverse(path.len()),
            )
        })
    }

    /// A header where the compiler will look, which leads to the real one.
    fn header_alias(&self, user: &str, named: &str) -> Option<(String, Vec<u8>)> {
        let wanted = format!("{}{named}", split_folder(user).0);
        let is_plain = named.split('/').all(|part| !matches!(part, "" | "." | ".."));
        let is_in_the_way =
            |path: &String| Path::new(path).starts_with(&wanted) || Path::new(&wanted).starts_with(path);
        if !is_plain || self.files.contains_key(&wanted) || self.files.keys().any(is_in_the_way) {
            return None;
        }
        let real = self.nearest(user, named.replace('\\', "/").trim_start_matches("../"))?;
        let to_the_top = "../".repeat(wanted.matches('/').count());
        Some((wanted, format!("#include \"{to_the_top}{real}\"\n").into()))
    }

    /// A copy of a data file, under the name that the program gives it.
    fn data_alias(&self, user: &str, named: &str, language: &Language) -> Option<(String, Vec<u8>)> {
        let is_data = |path: &&String| language.extension_of(path).is_none() && !language.is_header(path);
        // Here a backslash is part of a name, so `data\\x.txt` becomes one file.
        let named = named.replace("\\\\", "\\");
        let real = self.nearest(user, &named.replace('\\', "/")).filter(is_data)?;
        let wanted = format!("{}{named}", &real[..real.len() - named.len()]);
        let is_small = self.files[real].len() <= MAX_COPIED_BYTES;
        (wanted != *real && is_small).then(|| (wanted, self.files[real].clone()))
    }
}
