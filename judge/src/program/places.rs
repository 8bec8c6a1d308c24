//! Where a program's files are, as it sees them in its sandbox.

/// Its build, read-only.
pub(super) const PROGRAM: &str = "/program";
/// Where it is compiled.
pub(super) const BUILD_FOLDER: &str = "/scratch/build";
/// A copy of its own folder, in which it may write.
pub(super) const WORKING_FOLDER: &str = "/scratch/work";
