//! What a student's folder holds beside the program. Every way of handing in leaves out this, and keeps the rest.

use crate::files;

/// Stands for a folder that holds nothing else, since a program may want to write in it.
pub const EMPTY_FOLDER: &str = "(empty folder)";

/// In which tools keep sources that no student wrote.
const TOOLS_FOLDERS: &[&str] = &["CMakeFiles", "nbproject", "site-packages"];
/// What a Python environment puts in its folder, which may be the project's own.
const OF_AN_ENVIRONMENT: &[&str] =
    &["bin", "conda-meta", "etc", "include", "lib", "lib64", "pyvenv.cfg", "scripts", "share", "ssl"];
const PRODUCTS: &[&str] = &[
    ".dsym",
    ".exe",
    ".gch",
    ".idb",
    ".ilk",
    ".iml",
    ".ipch",
    ".o",
    ".pch",
    ".pyc",
    ".sln",
    ".tlog",
    ".vcxproj",
    ".verdict.json",
];
const FOR_PEOPLE: &[&str] = &[".doc", ".docx", ".mov", ".mp4", ".odt", ".pages", ".pdf", ".ppt", ".pptx", ".rtf"];

fn ends_with_any(name: &str, endings: &[&str]) -> bool {
    let name = name.to_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}

/// Whether a tool has left this entry in a folder. `exists` takes a path from that folder.
pub fn is_left_by_a_tool(name: &str, exists: &dyn Fn(&str) -> bool) -> bool {
    let is_in_an_environment = || exists("pyvenv.cfg") || exists("conda-meta/history");
    files::is_litter(name)
        || TOOLS_FOLDERS.contains(&name)
        || name.starts_with("cmake-build-")
        || name == "a.out"
        || ends_with_any(name, PRODUCTS)
        || OF_AN_ENVIRONMENT.contains(&name.to_lowercase().as_str()) && is_in_an_environment()
        // What `dotnet build` makes, with sources of its own.
        || ["bin", "obj"].contains(&name) && exists("obj/project.assets.json")
        // Cargo's `target` and other caches say so themselves.
        || exists(&format!("{name}/CACHEDIR.TAG"))
}

/// A report, slides or a recording.
pub fn is_for_people(name: &str) -> bool {
    ends_with_any(name, FOR_PEOPLE)
}
