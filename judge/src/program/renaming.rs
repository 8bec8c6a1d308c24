//! Gives a file back the name by which another asks for it. A browser or a platform makes `stats (2).py` of `stats.py`.

use super::{
    outline::{split_folder, stem},
    staging::Staged,
};
use crate::{Language, text};
use assize_syntax::facts::{imported_words, included_paths};
use regex::Regex;
use std::{collections::HashSet, sync::LazyLock};

static MARK_OF_A_COPY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?: ?\([0-9]+\)|-[0-9]+)+$").expect("a valid pattern"));

impl Staged {
    /// Only for the problem's own driver may letter case differ too, since a `Math.py` must not hide Python's `math`.
    pub(super) fn rename_as_asked(&mut self, language: &Language) {
        let is_code = |name: &&String| language.extension_of(name).is_some() || language.is_header(name);
        let (included, own): (Vec<&String>, Vec<&String>) =
            self.files.keys().filter(is_code).partition(|name| self.included.contains(name));
        let has_mark = |name: &&String| MARK_OF_A_COPY.is_match(stem(name));
        if language.named_after_class || included.is_empty() && !own.iter().any(has_mark) {
            return;
        }
        let asked_by_driver = self.stems_asked_for(language, included.into_iter());
        let asked_by_author = self.stems_asked_for(language, own.iter().copied().filter(|name| !has_mark(name)));
        let mut renamings = Vec::new();
        // Of several copies, the one with the highest number is the latest.
        for name in own.into_iter().rev() {
            let own_stem = stem(name);
            if asked_by_driver.contains(own_stem) || asked_by_author.contains(own_stem) {
                continue;
            }
            let plain = MARK_OF_A_COPY.replace(own_stem, "");
            let in_any_case = || asked_by_driver.iter().filter(|asked| asked.eq_ignore_ascii_case(&plain)).max();
            if let Some(asked) = asked_by_author.get(&*plain).or_else(in_any_case) {
                let (folder, file) = split_folder(name);
                renamings.push((name.clone(), format!("{folder}{asked}{}", &file[own_stem.len()..])));
            }
        }
        renamings.into_iter().for_each(|(old, new)| self.rename(old, new));
    }

    fn stems_asked_for<'s>(&self, language: &Language, sources: impl Iterator<Item = &'s String>) -> HashSet<String> {
        let mut stems = HashSet::new();
        for source in sources {
            let text = text::decode(&self.files[source]);
            stems.extend(
                imported_words(&text, language.dialect()).chain(included_paths(&text).map(stem)).map(String::from),
            );
        }
        stems
    }

    fn rename(&mut self, old: String, new: String) {
        let is_start = self.own_start.as_ref() == Some(&old);
        let may_replace = is_start && !self.included.contains(&new);
        if self.files.contains_key(&new) && !may_replace {
            return;
        }
        let content = self.files.remove(&old).unwrap_or_default();
        self.files.insert(new.clone(), content);
        if is_start {
            self.own_start = Some(new.clone());
        }
        self.renamed.push((new, old));
    }
}
