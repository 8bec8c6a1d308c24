//! What is wrong with a problem's statements and their pictures.

use anyhow::Result;
use assize_judge::{Note, Problem, Severity};
use assize_statement::{File, Statement};
use std::{fs, io::Read, path::Path};

/// How the stand-in starts that git leaves where a large file has not been fetched.
const LFS_POINTER: &[u8] = b"version https://git-lfs";

pub fn faults(problem: &Problem) -> Result<Vec<Note>> {
    let warning =
        |path: &Path, text| Note::new(Severity::Warning, path.strip_prefix(&problem.root).unwrap_or(path), text);
    let shown_path = problem.find_statement(&["md", "tex"]).unwrap_or_default();
    let shown = Statement::of(problem, "")?;
    let mut notes: Vec<Note> = shown.faults.into_iter().map(|fault| warning(&shown_path, fault)).collect();
    let mut files: Vec<File> = shown.files.into_values().collect();
    for (path, other) in Statement::unshown(problem)? {
        notes.extend(other.missing_files.into_iter().map(|fault| warning(&path, fault)));
        files.extend(other.files.into_values());
    }
    for file in files.iter().filter(|file| file.media_type.is_some()) {
        let mut start = Vec::new();
        fs::File::open(&file.path)?.take(LFS_POINTER.len() as u64).read_to_end(&mut start)?;
        if start.is_empty() {
            notes.push(warning(&file.path, "this picture is missing: its file is empty".into()));
        } else if start == LFS_POINTER {
            notes
                .push(warning(&file.path, "this picture is missing: its file is a pointer; run `git lfs pull`".into()));
        }
    }
    Ok(notes)
}
