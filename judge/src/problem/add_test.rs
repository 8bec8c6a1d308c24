//! Writes a new test into a problem's folder.

use super::{Format, Problem, TestCase};
use crate::{Error, Result, files};
use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

impl Problem {
    /// Puts a case beside the last secret one, under `stem` and the first free number. Returns its input's path.
    pub fn add_test(&self, case: &TestCase, stem: &str, description: &str) -> Result<PathBuf> {
        let last = self.cases.iter().rfind(|case| self.format == Format::Plain || case.name.starts_with("secret/"));
        let group = last.and_then(|case| Path::new(&case.name).parent());
        let folder = match self.format {
            // The names of a plain folder's tests leave out `data/`.
            Format::Plain => {
                match last.is_some_and(|case| self.root.join("data").join(format!("{}.in", case.name)).exists()) {
                    true => Path::new("data").join(group.unwrap_or(Path::new(""))),
                    false => group.unwrap_or(Path::new("")).to_owned(),
                }
            }
            _ => Path::new("data").join(group.unwrap_or(Path::new("secret"))),
        };
        let note = match self.format {
            // A JSON string is a YAML string too.
            Format::Current | Format::Draft => {
                ("yaml", format!("description: {}\n", serde_json::Value::from(description)))
            }
            _ => ("desc", format!("{description}\n")),
        };
        let write = || {
            fs::create_dir_all(self.root.join(&folder))?;
            let present = files::entries(&self.root.join(&folder))?;
            let is_free = |name: &String| {
                !present.iter().any(|path| path.file_stem().is_some_and(|it| it.eq_ignore_ascii_case(name)))
            };
            let path = folder.join((1..).map(|number| format!("{stem}-{number:02}")).find(is_free).unwrap_or_default());
            // The input comes last, since only with it is there a test.
            for (extension, content) in [
                (note.0, note.1.into_bytes()),
                ("ans", case.answer.read(usize::MAX)?),
                ("in", case.input.read(usize::MAX)?),
            ] {
                let target = self.root.join(&path).with_extension(extension);
                let mut file = files::unfinished_file(&target)?;
                file.write_all(&content)?;
                file.persist_noclobber(target)?;
            }
            io::Result::Ok(path.with_extension("in"))
        };
        write().map_err(|cause| {
            Error::Input(format!("cannot add a test to {}: {cause}", self.root.join(&folder).display()))
        })
    }
}
