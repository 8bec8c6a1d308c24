//! Finds the files that may be a missing program, in a form that Assize cannot run.

use super::{Student, reading::File, unpack::has_extension};
use assize_judge::text;
use regex::Regex;
use std::{fs, io::Read, sync::LazyLock};

/// Of files that are most likely programs, also where they are strays or their language is not in the table.
pub const OTHER_SOURCES: &[&str] = &[
    "adb", "awk", "cbl", "cob", "cs", "dart", "f90", "fs", "hs", "jl", "lisp", "lua", "m", "ml", "nim", "pas", "php",
    "pl", "r", "rb", "rkt", "scala", "scm", "swift", "tcl", "ts", "vb",
];

const BYTES_SEARCHED: u64 = 64 << 10;

/// A program in a `.txt`, or typed into a platform's page, must print something.
fn looks_like_a_program(file: &File) -> bool {
    static PRINTS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(print|puts|putchar|write|console\.log)\w*!? ?\(|\bcout\b").expect("a valid pattern")
    });
    let mut start = Vec::new();
    let read = fs::File::open(&file.handed.path).and_then(|it| it.take(BYTES_SEARCHED).read_to_end(&mut start));
    let text = text::decode(&start);
    read.is_err() || !text.contains('\0') && PRINTS.is_match(&text)
}

pub(super) fn unread_programs<'f>(files: &'f [File], student: &Student) -> Vec<&'f File> {
    let is_wanted = |file: &&File| match file.exercise {
        Some(exercise) => student.programs[exercise].is_none(),
        None => student.programs.iter().any(Option::is_none),
    };
    let data = files.iter().filter(|file| file.content.is_none()).filter(is_wanted);
    data.filter(|file| has_extension(&file.handed.name, OTHER_SOURCES) || looks_like_a_program(file)).collect()
}
