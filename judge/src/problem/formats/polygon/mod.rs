//! The packages of Codeforces' Polygon. A full one holds its tests, and a standard one the commands that make them.

mod adding;
mod data;
mod description;
mod grouping;
mod olymp;
mod programs;
mod solutions;
#[cfg(test)]
mod tests;
mod xml;

pub(crate) use adding::add_test;
pub(super) use data::read as read_tests;
pub(crate) use description::Description;
pub(in crate::problem) use programs::{find as programs, graders};
pub(in crate::problem) use solutions::read as examples;

use super::{
    Conventions, Format,
    metadata::{Metadata, Stated},
    plain,
};
use crate::problem::reader::Reader;

pub(in crate::problem) const FILE: &str = "problem.xml";
/// Polygon states no limit, and its problems often print more than the usual 8 MiB.
const OUTPUT_MIB: u64 = 128;

pub(super) const CONVENTIONS: Conventions = Conventions {
    is_package: true,
    tests_folder: "",
    has_includes: false,
    compares_tokens: true,
    forgives_last_line_break: false,
    counts_stderr_as_output: false,
    refuses_two_tolerances: false,
    declares_validators: false,
    labels_the_verdict: true,
    demands_margins: false,
    labels_allow_margin: false,
    validators_score_undeclared: false,
    describes_tests_in_yaml: false,
    accept_status: 0,
    reject_status: 1,
};

/// Other judges have a `problem.xml` of their own, which may lie beside plain tests.
pub(super) fn is_at(reader: &mut Reader) -> bool {
    let root = reader.root;
    let is_foreign = |text: String| !text.contains("<judging") && plain::holds_tests(root);
    reader.has(FILE) && !reader.text(FILE).is_some_and(is_foreign)
}

pub(super) fn read_metadata(reader: &mut Reader) -> (Metadata, Stated) {
    let parsed = reader.text(FILE).map(|text| Description::parse(&text));
    let description = parsed.and_then(|it| it.map_err(|why| reader.fatal(FILE, why)).ok()).unwrap_or_default();
    // Pretests are by custom a part of the tests.
    for name in description.other_testsets.iter().filter(|name| *name != "pretests") {
        reader.warn(FILE, format!("the testset `{name}` is not run; only `{}` is", description.testset));
    }
    let stated =
        Stated { file: FILE, seconds: description.seconds, memory_mib: description.memory_mib, output_mib: None };
    let mut metadata = Metadata::new(Format::Polygon);
    metadata.title.clone_from(&description.title);
    metadata.interactive = description.interactor.is_some();
    metadata.scoring = description.gives_points();
    metadata.limits.output_mib = OUTPUT_MIB;
    metadata.limits.compile_seconds = 60.0;
    // An interactive submission talks through its standard streams, whatever the files are called.
    if !metadata.interactive {
        metadata.streams = description.streams.clone();
    }
    metadata.polygon = Some(description);
    (metadata, stated)
}
