//! Test cases.

use crate::{Data, Digest, data::changed};
use std::{
    collections::BTreeMap,
    fs::File,
    io,
    path::{Path, PathBuf},
};

/// One list for every input validator, or a list for each by name.
#[derive(Clone, Debug)]
pub(crate) enum ValidatorArgs {
    Shared(Vec<String>),
    ByName(BTreeMap<String, Vec<String>>),
}

#[derive(Clone, Debug)]
pub struct TestCase {
    /// Such as `sample/1`.
    pub name: String,
    pub input: Data,
    pub answer: Data,
    /// The submission's command-line arguments.
    pub args: Vec<String>,
    /// Whether students have it, or may see it.
    pub public: bool,
    /// Equal for cases that must get the same result, whatever they are called.
    pub digest: Digest,
    pub(crate) hint: Option<String>,
    pub(crate) output_validator_args: Vec<String>,
    pub(crate) input_validator_args: ValidatorArgs,
    /// Copied into the submission's working folder.
    pub(crate) files: Option<Tree>,
    /// What the submission must leave there, by name.
    pub(crate) expected_files: Vec<(String, Data)>,
    /// It has such files and no answer, so what is printed does not count.
    pub ignores_output: bool,
    /// Of a test in a suite: its file, its class and its name, between `::`.
    pub(crate) suite_path: String,
}

/// A file or a folder of the problem that is read only when it is needed, with the digest that it had at first.
#[derive(Clone, Debug)]
pub(crate) struct Tree {
    pub path: PathBuf,
    pub digest: Digest,
}

/// The names and contents of the files under a path.
fn tree_digest(path: &Path) -> io::Result<Digest> {
    let mut parts = Vec::new();
    for entry in walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name() {
        let file = entry?.into_path();
        if file.is_file() {
            let name = file.strip_prefix(path).unwrap_or(&file).to_string_lossy().into_owned();
            parts.push((name, Digest::of_reader(File::open(&file)?)?));
        }
    }
    Ok(Digest::of(&parts))
}

impl Tree {
    pub fn at(path: PathBuf) -> io::Result<Self> {
        Ok(Self { digest: tree_digest(&path)?, path })
    }

    /// For after it has been read.
    pub fn require_unchanged(&self) -> io::Result<()> {
        if tree_digest(&self.path).is_ok_and(|now| now == self.digest) { Ok(()) } else { Err(changed(&self.path)) }
    }
}

impl TestCase {
    pub(crate) fn blank() -> Self {
        Self {
            name: String::new(),
            input: Data::default(),
            answer: Data::default(),
            args: Vec::new(),
            public: false,
            digest: Digest::of_bytes(&[]),
            hint: None,
            output_validator_args: Vec::new(),
            input_validator_args: ValidatorArgs::Shared(Vec::new()),
            files: None,
            expected_files: Vec::new(),
            ignores_output: false,
            suite_path: String::new(),
        }
    }

    /// Whether it is given files, or must leave some.
    pub fn has_own_files(&self) -> bool {
        self.files.is_some() || !self.expected_files.is_empty()
    }

    /// Another case with this one's name, arguments and files. The files that it expects hold for its own input only.
    pub fn with_data(&self, input: Data, answer: Data) -> Self {
        let mut other = Self { input, answer, hint: None, ..self.clone() };
        if other.input.digest() != self.input.digest() {
            other.expected_files.clear();
        }
        other.with_digest()
    }

    pub(crate) fn with_digest(self) -> Self {
        let files = self.files.as_ref().map(|files| files.digest);
        let mut digest =
            Digest::of(&(self.input.digest(), self.answer.digest(), &self.args, &self.output_validator_args, files));
        for (name, content) in &self.expected_files {
            digest = Digest::of(&(digest, name, content.digest(), self.ignores_output));
        }
        Self { digest, ..self }
    }
}

/// A case that tests the validators and is never given to a submission.
#[derive(Clone, Debug)]
pub struct ValidationCase {
    pub case: TestCase,
    /// `None` where only the output validator is tested, with an input that may be anything.
    pub input_is_valid: Option<bool>,
    /// An output, and whether the output validator must accept it.
    pub output: Option<(Data, bool)>,
}
