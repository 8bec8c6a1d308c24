//! Polygon writes its statements for the style `olymp.sty`. This makes plain LaTeX of them.

use super::description::{Description, Statement};
use crate::{files::file_name, text};
use regex::{Captures, Regex};
use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

/// Each command, with its heading in English and in Russian.
const HEADINGS: &[(&str, &str, &str)] = &[
    ("InputFile", "Input", "Входные данные"),
    ("OutputFile", "Output", "Выходные данные"),
    ("Interaction", "Interaction", "Протокол взаимодействия"),
    ("Scoring", "Scoring", "Система оценки"),
    ("Constraints", "Constraints", "Ограничения"),
    ("Explanation", "Explanation", "Пояснение"),
    ("Explanations", "Explanations", "Пояснения"),
    ("Note", "Note", "Примечание"),
    ("Notes", "Notes", "Примечания"),
];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

impl Statement {
    fn as_latex(&self, written: &str) -> String {
        // The title and the limits, the samples, which are shown apart, and what only sets the layout on paper.
        static LEFT_OUT: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?x) \\begin\{problem\}.* | \\end\{problem\}
                | \\begin\{example\w*\} (?s:.*?) \\end\{example\w*\} | \\Examples?\b | \\(begin|end)group\b
                | \\raisebox\{[^{}]*\}(\[[^\]]*\])* | \bnat(width|height)=\w+,?",
            )
        });
        static COMMAND: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\([A-Za-z]+)(\{?)"));
        static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$[^$]*\$|<<([^<>\n ][^<>]*)>>"));
        let command = |found: &Captures| match (&found[1], &found[2]) {
            ("t", "{") => r"\texttt{".into(),
            (name, brace) => match HEADINGS.iter().find(|(command, ..)| *command == name) {
                Some((_, _, russian)) if self.language == "russian" => format!("\\section*{{{russian}}}\n{brace}"),
                Some((_, english, _)) => format!("\\section*{{{english}}}\n{brace}"),
                None => found[0].into(),
            },
        };
        let quoted = |found: &Captures| found.get(1).map_or(found[0].into(), |it| format!("«{}»", it.as_str()));
        let body = LEFT_OUT.replace_all(written, "");
        let body = QUOTED.replace_all(&COMMAND.replace_all(&body, command), quoted).into_owned();
        match body.contains(r"\epigraph") {
            true => format!("\\newcommand{{\\epigraph}}[2]{{\\begin{{quote}}#1\n\n#2\\end{{quote}}}}\n{}", body.trim()),
            false => body.trim().into(),
        }
    }
}

impl Description {
    /// Those with one of these extensions that lie in the package.
    pub(in crate::problem) fn find_statements(&self, root: &Path, extensions: &[&str]) -> Vec<PathBuf> {
        let is_wanted = |path: &PathBuf| path.extension().is_some_and(|found| extensions.iter().any(|it| found == *it));
        let is_inside = |path: &PathBuf| path.canonicalize().is_ok_and(|real| real.starts_with(root) && real.is_file());
        self.statements.iter().map(|statement| root.join(&statement.path)).filter(is_wanted).filter(is_inside).collect()
    }

    /// `path` is one that [`Self::find_statements`] has found.
    pub(in crate::problem) fn statement_text(&self, path: &Path, bytes: &[u8]) -> String {
        let Some(statement) = self.statements.iter().find(|it| path.ends_with(&it.path)) else { return String::new() };
        let encoding = statement.charset.as_ref().and_then(|label| encoding_rs::Encoding::for_label(label.as_bytes()));
        let written = encoding.map_or_else(|| text::decode(bytes), |encoding| encoding.decode(bytes).0);
        let named = [("Input", &self.streams.input), ("Output", &self.streams.output)];
        let named = named.into_iter().filter(|_| self.interactor.is_none());
        let files = named.filter_map(|(stream, name)| Some(format!("{stream} file: \\verb/{}/\n\n", name.as_ref()?)));
        format!("{}{}\n", String::from_iter(files), statement.as_latex(&written))
    }

    /// The solution is told in the same folder, by `tutorial.tex` and `problem-properties.json`.
    pub(in crate::problem) fn may_publish(&self, path: &Path) -> bool {
        let name = file_name(path).to_lowercase();
        let is_beside_statement = self.statements.iter().any(|statement| statement.path.parent() == path.parent());
        is_beside_statement && path.iter().count() > 1 && !name.starts_with("tutorial") && !name.ends_with(".json")
    }
}
