//! Finds a problem's statement, and reads it as it was written.

use super::Problem;
use crate::{Error, Result, files, text};
use regex::Regex;
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

/// Pasted pictures make a statement this long.
const MAX_BYTES: u64 = 16 << 20;

/// Headings that name a part of a statement, and not its problem.
const SECTIONS: [&str; 7] =
    ["description", "input", "introduction", "problem", "problem statement", "statement", "task"];

static TITLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\A\s*(?:# +([^\n$]+?)[ #]*\n|([^\n$]+)\n={3,} *\n|\\problemname\{([^{}\\$]+)\})")
        .expect("a valid pattern")
});

pub(super) fn find(root: &Path, extensions: &[&str]) -> Option<PathBuf> {
    find_all(root, extensions).into_iter().next()
}

fn find_all(root: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let all = ["statement", "problem_statement", ""]
        .iter()
        .flat_map(|folder| files::entries(&root.join(folder)).unwrap_or_default());
    let ranked = all.filter_map(|path| {
        let name = files::file_name(&path).to_lowercase();
        let kind = extensions.iter().position(|it| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(it)))?;
        let parts = name.split('.').collect::<Vec<_>>();
        let is_foreign = parts.len() > 2 && parts[1] != "en";
        (["problem", "statement"].contains(&parts[0]) && parts.len() <= 3 && path.is_file())
            .then_some(((is_foreign, kind), path))
    });
    BTreeSet::from_iter(ranked).into_iter().map(|(_, path)| path).collect()
}

/// The title with which a statement starts, and the rest.
fn split_title(statement: &str) -> Option<(&str, &str)> {
    let (heading, [title]) = TITLE.captures(statement)?.extract();
    (!SECTIONS.contains(&&*title.to_lowercase())).then(|| (title.trim(), &statement[heading.len()..]))
}

impl Problem {
    /// The statement with one of these extensions, in English if there is one.
    pub fn find_statement(&self, extensions: &[&str]) -> Option<PathBuf> {
        self.statements(extensions).into_iter().next()
    }

    /// In every language. The one that is shown comes first.
    pub fn statements(&self, extensions: &[&str]) -> Vec<PathBuf> {
        match &self.metadata.polygon {
            Some(description) => description.find_statements(&self.root, extensions),
            None => find_all(&self.root, extensions),
        }
    }

    pub(super) fn title_in_statement(&self) -> Option<String> {
        let (_, statement) = self.read_whole_statement().ok()??;
        split_title(&statement).map(|(title, _)| title.into())
    }

    /// The statement in Markdown or LaTeX, with its constants filled in, and without the problem's title.
    pub fn read_statement(&self) -> Result<Option<(PathBuf, String)>> {
        Ok(self.read_whole_statement()?.map(|(path, whole)| match split_title(&whole) {
            Some((title, rest)) if title == self.title => (path, rest.trim_start_matches('\n').into()),
            _ => (path, whole),
        }))
    }

    fn read_whole_statement(&self) -> Result<Option<(PathBuf, String)>> {
        let Some(path) = self.find_statement(&["md", "tex"]) else { return Ok(None) };
        self.read_statement_at(&path).map(|text| Some((path, text)))
    }

    /// One of [`Self::statements`], whole.
    pub fn read_statement_at(&self, path: &Path) -> Result<String> {
        static MARKS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
            [r"\\constant\{([\w.]+)\}", r"\{\{(?:nextsample|remainingsamples)\}\}"]
                .map(|it| Regex::new(it).expect("a valid pattern"))
        });
        if path.metadata()?.len() > MAX_BYTES {
            let name = files::file_name(path);
            return Err(Error::Input(format!("{name} is larger than {} MiB; keep pictures in files", MAX_BYTES >> 20)));
        }
        let [constant, sample] = &*MARKS;
        let bytes = fs::read(path)?;
        let written = match &self.metadata.polygon {
            Some(description) => description.statement_text(path, &bytes).into(),
            None => text::decode(&bytes),
        };
        let written = written.replace("\r\n", "\n").replace('\r', "\n");
        // The samples are all shown after the statement.
        let mut content = sample.replace_all(&constant.replace_all(&written, "{{$1}}"), "").into_owned().into_bytes();
        self.fill_constants(&mut content);
        Ok(text::decode(&content).into_owned())
    }
}
