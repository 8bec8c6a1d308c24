//! The statements that the site does not show, but other judges and printed sets may: translations, above all.

use super::{
    Files, Job, Statement, apart,
    files::{Medium, extension},
};
use anyhow::Result;
use assize_judge::Problem;
use std::path::PathBuf;

impl Statement {
    /// Each with its path.
    pub fn unshown(problem: &Problem) -> Result<Vec<(PathBuf, Self)>> {
        let mut statements = Vec::new();
        for path in problem.statements(&["md", "tex"]).into_iter().skip(1) {
            let written = problem.read_statement_at(&path)?;
            let files = Files::new(&problem.root, path.parent().unwrap_or(&problem.root), "", Medium::Screen);
            let job = Job { written, is_latex: extension(&path) == "tex", files };
            statements.extend(apart::render(&job)?.map(|statement| (path, statement)));
        }
        Ok(statements)
    }
}
