//! Adds a test to a package: its two files, and its line in `problem.xml`, whose layout stays.

use super::{
    FILE,
    description::{judged_testset, numbered},
    xml::Element,
};
use crate::{TestCase, files, text};
use quick_xml::escape::escape;
use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

/// The document with one more test, and the paths of its input and its answer.
pub(super) fn with_test(document: &str, group: Option<&str>, remark: &str) -> Result<(String, [PathBuf; 2]), String> {
    let root = Element::parse(document)?;
    let testset = judged_testset(&root)?;
    let number = testset.all("tests/test").len() + 1;
    let list = testset.required("tests")?.inside.clone();
    let listed = &document[list.clone()];
    let indent = &listed[..listed.len() - listed.trim_start().len()];
    let group = group.map(|group| format!(" group=\"{}\"", escape(group))).unwrap_or_default();
    let line = format!("{indent}<test description=\"{}\"{group} method=\"manual\"/>", escape(text::safe_line(remark)));
    let end = list.start + listed.trim_end().len();
    let mut edits = vec![(end..end, line)];
    edits.extend(testset.first("test-count").map(|count| (count.inside.clone(), number.to_string())));
    // The later goes first, so that the earlier stays in its place.
    edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
    let mut edited = document.to_owned();
    edits.into_iter().for_each(|(range, new)| edited.replace_range(range, &new));
    Ok((edited, [numbered(testset, "input", number)?.0, numbered(testset, "answer", number)?.0]))
}

/// Returns the path of its input.
pub(crate) fn add_test(
    root: &Path,
    case: &TestCase,
    group: Option<&str>,
    remark: &str,
    mode: u32,
) -> io::Result<PathBuf> {
    let document = text::decode(&fs::read(root.join(FILE))?).into_owned();
    let (document, [input, answer]) = with_test(&document, group, remark).map_err(io::Error::other)?;
    for (path, data) in [(&answer, &case.answer), (&input, &case.input)] {
        let target = root.join(path);
        fs::create_dir_all(target.parent().unwrap_or(root))?;
        let mut file = files::unfinished_file_with(&target, mode)?;
        io::copy(&mut data.open()?, &mut file)?;
        file.persist_noclobber(target)?;
    }
    let mut file = files::unfinished_file_with(&root.join(FILE), 0o666)?;
    file.as_file().set_permissions(root.join(FILE).metadata()?.permissions())?;
    file.write_all(document.as_bytes())?;
    file.persist(root.join(FILE))?;
    Ok(input)
}
