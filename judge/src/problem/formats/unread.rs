//! Finds the tests and the settings that lie in a problem and that nothing has read. To judge without one of them
//! could pass a wrong program or fail a right one, so each stops the judging.

use super::{Format, icpc, names, plain};
use crate::{
    Digest, TestCase, files,
    problem::reader::{MAX_DEPTH, Reader},
};
use std::{
    collections::{HashMap, HashSet},
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};
use walkdir::{DirEntry, WalkDir};

/// A link may lead to a whole disk.
const MAX_FILES_BEHIND_LINKS: usize = 100_000;
const SETTINGS: &[&str] = &["assize.toml", "problem.yaml", "test_group.yaml", "testdata.yaml"];

pub(super) fn check(reader: &mut Reader, format: Format, cases: &[TestCase], provided: &[PathBuf]) {
    let mut files = candidates(reader.root, format);
    files.retain(|path| !provided.iter().any(|given| path.starts_with(given)));
    let inputs: HashSet<Digest> = cases.iter().map(|case| case.input.digest()).collect();
    let all: HashSet<String> = files.iter().map(|path| names::folded(path)).collect();
    let answers_of = |input: &PathBuf| names::answer_paths(input).into_iter().map(|path| names::folded(&path));
    let paired: HashSet<String> = files.iter().filter(|path| names::is_input(path)).flat_map(answers_of).collect();
    let unread: Vec<&PathBuf> = files.iter().filter(|path| !reader.has_read(path)).collect();
    let has_lone_text = unread.iter().any(|path| names::may_be_answer(path));
    let mut links = HashSet::new();
    for path in unread {
        let link = path.ancestors().skip(1).filter(|folder| is_link(reader.root, folder)).last();
        let is_answered = answers_of(path).any(|answer| all.contains(&answer));
        if let Some(link) = link.filter(|link| !follows_link(format, link)) {
            // What lies outside the problem is neither read nor named.
            if names::is_input(path) && is_answered && links.insert(link) {
                reader.unsound(link, "this link leads to tests, and is not followed; put a copy of them in its place");
            }
        } else if let Some(proper) = settings_name(path) {
            reader.unsound(path, why_settings_are_unread(path, proper, format));
        } else if names::is_input(path) && !is_copy(reader.root, path, &inputs) {
            let is_meant = match format {
                Format::Plain | Format::Polygon => is_answered || names::is_named_as_test(path, has_lone_text),
                Format::Icpc(_) => is_answered || icpc::is_among_tests(path) && names::is_named_as_test(path, true),
            };
            if is_meant {
                reader.unsound(path, why_a_test_is_unread(path, format));
            }
        } else if format == Format::Plain
            && names::is_answer(path)
            && !paired.contains(&names::folded(path))
            && !is_executable(&reader.root.join(path))
        {
            let text = "this answer has no input; name the two alike, or move it out of the folder";
            // The output of a trial run often lies about, under a name without a number.
            let is_of_a_test = path.to_string_lossy().contains(|c: char| c.is_ascii_digit())
                || path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ans"));
            if is_of_a_test { reader.unsound(path, text) } else { reader.error(path, text) }
        }
    }
}

/// Each test's input, and where its answer is or belongs.
pub(super) fn answer_places(root: &Path, format: Format) -> Vec<(PathBuf, PathBuf)> {
    let files = candidates(root, format);
    let by_folded_name: HashMap<String, &PathBuf> = files.iter().map(|path| (names::folded(path), path)).collect();
    let place = |input: &PathBuf| {
        if format != Format::Plain {
            return icpc::has_answer_file(input).then(|| input.with_extension("ans"));
        }
        let mut usual = names::answer_paths(input).into_iter();
        let found = usual.find_map(|path| by_folded_name.get(&names::folded(&path)).map(|&found| found.clone()));
        let is_judged_by_files = root.join(input.with_extension("expected")).is_dir();
        let is_meant = names::has_input_extension(input) && !is_judged_by_files;
        found.or(is_meant.then(|| input.with_extension("ans")))
    };
    let inputs = files.iter().filter(|path| names::is_input(path));
    inputs.filter_map(|input| Some((input.clone(), place(input)?))).collect()
}

fn follows_link(format: Format, link: &Path) -> bool {
    match format {
        Format::Plain | Format::Polygon => false,
        Format::Icpc(_) => icpc::is_among_tests(link),
    }
}

fn is_link(root: &Path, folder: &Path) -> bool {
    !folder.as_os_str().is_empty() && root.join(folder).is_symlink()
}

/// Every file where a test or a setting could be, relative to the root.
fn candidates(root: &Path, format: Format) -> Vec<PathBuf> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_folder = entry.file_type().is_dir();
        let says_tests = is_folder && names::is_usual_folder(name.trim_start_matches('.'));
        match format {
            _ if entry.depth() == 0 => true,
            _ if files::is_litter(&name) => says_tests,
            Format::Plain | Format::Polygon => plain::may_hold_tests(&name, entry.depth() == 1),
            Format::Icpc(_) => icpc::may_hold_tests(&name, entry.depth() == 1, is_folder),
        }
    };
    let mut found = Vec::new();
    let mut link_depth = None;
    let mut behind_links = 0;
    let mut walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_searched);
    // A loop of links, or a link to nothing, holds no test.
    while let Some(entry) = walk.next() {
        let Ok(entry) = entry else { continue };
        link_depth = link_depth.filter(|depth| entry.depth() > *depth);
        behind_links += usize::from(link_depth.is_some());
        if !entry.file_type().is_dir() {
            found.extend(entry.path().strip_prefix(root).map(PathBuf::from));
        } else if entry.path_is_symlink() || link_depth.is_some() {
            link_depth.get_or_insert(entry.depth());
            if behind_links > MAX_FILES_BEHIND_LINKS {
                walk.skip_current_dir();
            }
        }
    }
    found
}

/// A test that is run under another name loses nothing.
fn is_copy(root: &Path, path: &Path, inputs: &HashSet<Digest>) -> bool {
    let is_inside = root.join(path).canonicalize().is_ok_and(|real| real.starts_with(root) && real.is_file());
    is_inside && File::open(root.join(path)).and_then(Digest::of_reader).is_ok_and(|digest| inputs.contains(&digest))
}

/// As `a.out` is.
fn is_executable(path: &Path) -> bool {
    let mut start = [0; 4];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"\x7fELF"
}

/// The name that a file of settings should have, if this looks like one.
fn settings_name(path: &Path) -> Option<&'static str> {
    let name = files::file_name(path).to_lowercase().replace(".yml", ".yaml");
    SETTINGS.iter().copied().find(|proper| *proper == name.trim_end_matches(".txt"))
}

fn why_settings_are_unread(path: &Path, proper: &str, format: Format) -> String {
    if !path.ends_with(proper) {
        format!("these settings are not read; call the file {proper}")
    } else if format == Format::Plain && proper.starts_with("test") {
        "these settings are read only in a package; add a problem.yaml, or remove the file".into()
    } else {
        "these settings are not read here; move them to the file that is, or remove them".into()
    }
}

fn why_a_test_is_unread(path: &Path, format: Format) -> String {
    let mut parts = path.iter().map(|part| part.to_string_lossy());
    let why = if path.iter().count() > MAX_DEPTH {
        format!("it lies more than {MAX_DEPTH} folders deep; move it up")
    } else if parts.any(|part| part.starts_with('.')) {
        "its folder's name starts with a dot; rename the folder".into()
    } else {
        match format {
            Format::Plain | Format::Polygon => plain::why_a_test_is_unread(path),
            Format::Icpc(_) => icpc::why_a_test_is_unread(path),
        }
    };
    format!("this test would not be run: {why}")
}
