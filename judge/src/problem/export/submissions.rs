//! Files each example submission under the verdict that it gets from the exported cases.

use super::{Export, Package, package::proper_name};
use crate::{Error, Example, Judgement, Result, Verdict, files::file_name};

const ACCEPTED: &str = "accepted";
const FOLDERS: [&str; 5] = [ACCEPTED, "partially_accepted", "wrong_answer", "time_limit_exceeded", "run_time_error"];

impl Export<'_> {
    /// `None` if no folder is sure to hold on another machine.
    fn folder_for(&self, example: &Example, judgement: Option<&Judgement>) -> Option<&'static str> {
        let Some(judgement) = judgement else { return FOLDERS.into_iter().find(|folder| *folder == example.folder) };
        match judgement.verdict.as_in_packages() {
            Verdict::AC => (example.folder == ACCEPTED).then_some(ACCEPTED),
            Verdict::CE | Verdict::JE => None,
            _ if self.problem.gives_scores() && judgement.score > 0.0 => Some("partially_accepted"),
            Verdict::WA => Some("wrong_answer"),
            Verdict::TLE => Some("time_limit_exceeded"),
            _ => Some("run_time_error"),
        }
    }

    pub(super) fn add_submissions(&self, package: &mut Package) -> Result<()> {
        let problem = self.problem;
        for (example, judgement) in &self.examples {
            let shown = example.path.display();
            let verdict = judgement.as_ref().map(|judgement| judgement.verdict);
            if let Some(verdict) = verdict.filter(|verdict| example.folder == ACCEPTED && *verdict != Verdict::AC) {
                let why = format!("its accepted solution {shown} gets {verdict}; `assize verify` says why");
                return Err(Error::Input(format!("{} cannot be exported: {why}", problem.name)));
            }
            let Some(folder) = self.folder_for(example, judgement.as_ref()) else {
                package.cautions.push(format!("the export leaves out {shown}, since no folder says what it gets"));
                continue;
            };
            let mut name = proper_name(&file_name(&example.path));
            while package.has_within(&format!("submissions/{folder}/{name}")) {
                name.insert_str(0, "2-");
            }
            let path = format!("submissions/{folder}/{name}");
            let mut source = problem.example_source(example)?;
            match source.files.len() == 1 && problem.root.join(&example.path).is_file() {
                true => package.add(path, source.files.pop_first().unwrap_or_default().1.into()),
                false => package.add_source(&path.replace('.', "_"), source),
            }
        }
        if !package.has_within("submissions/accepted") {
            package.cautions.push("it has no accepted solution, and problemtools asks for one".into());
        }
        Ok(())
    }
}
