//! A problem that is written on the site: a statement, a reference and examples, as a plain folder.

use super::{
    Problems,
    model::{Origin, Published},
    publishing::Publication,
};
use crate::{
    policy::{Action, Member},
    refusal::{Reason, Refusal, Reply, blocking},
    runs::Runs,
    uploads::check_path,
};
use assize_judge::{Problem, files};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, fs, path::Path, sync::Arc};
use utoipa::ToSchema;

const STATEMENT: &str = "problem.md";
const SETTINGS: &str = "assize.toml";
/// The keys that decide on prompts, or do not go with them.
const OF_OTHER_KINDS: [&str; 6] = ["prompts", "function", "suite", "precompute", "exhaustive", "mpi"];
const MAX_EXAMPLES: usize = 200;
/// It must fit in a request again.
const MAX_EDITED_BYTES: u64 = 1 << 20;

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Writing {
    /// In Markdown. Its first heading is the title.
    pub statement: String,
    /// The file name of the solution, which tells its language.
    pub reference_name: String,
    pub reference: String,
    #[serde(default)]
    pub examples: Vec<Example>,
    /// The text of `assize.toml`, without `reference`.
    #[serde(default)]
    pub settings: String,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Example {
    pub input: String,
    /// Where it is empty, it is what the reference prints.
    #[serde(default)]
    pub output: String,
    /// The others are shown with the statement.
    #[serde(default)]
    pub is_secret: bool,
}

/// A box in a page has no visible last line break, and its user means one.
fn as_lines(typed: &str) -> String {
    let text = typed.replace("\r\n", "\n");
    if text.is_empty() || text.ends_with('\n') { text } else { text + "\n" }
}

fn line_for(reference_name: &str) -> String {
    format!("reference = {}\n", serde_json::Value::from(reference_name))
}

impl Writing {
    fn check(&self) -> Reply<()> {
        check_path(&self.reference_name)?;
        let why = if self.statement.trim().is_empty() {
            "Write a statement."
        } else if self.reference.trim().is_empty() {
            "Give a reference solution."
        } else if self.reference_name.contains('/') {
            "Name the reference's file without a folder."
        } else if self.examples.len() > MAX_EXAMPLES {
            "That is more than 200 examples. Upload a zip instead."
        } else if self.examples.is_empty() && self.settings.trim().is_empty() {
            "Give at least one example."
        } else {
            return Ok(());
        };
        Err(Refusal::invalid(why))
    }

    /// Whether the outputs may hold the reference's prompts, whose wording must not fail anyone unless the settings say so.
    fn may_have_prompts(&self) -> bool {
        let is_settled =
            |line: &str| OF_OTHER_KINDS.iter().any(|key| line.trim_start_matches([' ', '[']).starts_with(key));
        let may_ask = |it: &Example| it.output.contains([':', '?', '>']) || it.output.to_lowercase().contains("enter");
        !self.settings.lines().any(is_settled) && !self.examples.is_empty() && self.examples.iter().all(may_ask)
    }

    /// By name.
    fn files(&self) -> BTreeMap<String, String> {
        // It comes last, so that the settings keep their line numbers, unless a table would take it in.
        let settings = match self.settings.lines().any(|line| line.trim_start().starts_with('[')) {
            true => line_for(&self.reference_name) + &as_lines(&self.settings),
            false => as_lines(&self.settings) + &line_for(&self.reference_name),
        };
        let mut files = BTreeMap::from([
            (self.reference_name.clone(), self.reference.clone()),
            (STATEMENT.into(), self.statement.clone()),
            (SETTINGS.into(), settings),
        ]);
        for (number, example) in (1..).zip(&self.examples) {
            let stem = format!("{}-{number:03}", if example.is_secret { "secret" } else { "sample" });
            files.insert(format!("{stem}.in"), as_lines(&example.input));
            files.insert(format!("{stem}.ans"), as_lines(&example.output));
        }
        files
    }

    /// `None` unless it is all that the problem holds, since saving it would lose the rest.
    fn of(problem: &Problem) -> Option<Self> {
        let entries = files::entries(&problem.root).ok()?;
        let bytes: u64 = entries.iter().map(|path| path.metadata().map_or(0, |it| it.len())).sum();
        let read = |path: &Path| Some((files::file_name(path), fs::read_to_string(path).ok()?));
        let mut unread: BTreeMap<String, String> =
            (bytes <= MAX_EDITED_BYTES).then_some(&entries)?.iter().map(|path| read(path)).collect::<Option<_>>()?;
        let reference_name = problem.references.first().filter(|_| problem.names_reference)?.path.to_str()?.to_owned();
        let mut examples = Vec::new();
        for case in problem.cases.iter().filter(|_| problem.function.is_none()) {
            // It says only where a hunt's test came from.
            unread.remove(&format!("{}.desc", case.name));
            let input = unread.remove(&format!("{}.in", case.name))?;
            examples.push(Example {
                input,
                output: unread.remove(&format!("{}.ans", case.name))?,
                is_secret: !case.public,
            });
        }
        let settings = unread.remove(SETTINGS)?;
        let (before, after) = settings.split_once(&line_for(&reference_name))?;
        let writing = Self {
            statement: unread.remove(STATEMENT)?,
            reference: unread.remove(&reference_name)?,
            reference_name,
            examples,
            settings: format!("{before}{after}"),
        };
        unread.is_empty().then_some(writing)
    }
}

impl Problems {
    /// `is_open` counts only for a problem that is new.
    pub async fn write(
        self: &Arc<Self>,
        runs: &Runs,
        member: &Member,
        name: &str,
        mut writing: Writing,
        is_open: bool,
    ) -> Reply<Published> {
        member.require(Action::ManageProblems)?;
        writing.check()?;
        let unanswered = (1..).zip(&mut writing.examples).filter(|(_, example)| example.output.trim().is_empty());
        let unanswered: Vec<(usize, &mut Example)> = unanswered.collect();
        if !unanswered.is_empty() {
            let inputs = unanswered.iter().map(|(_, example)| as_lines(&example.input)).collect();
            let results = runs.of_reference(member, &writing.reference_name, &writing.reference, inputs).await?;
            for ((number, example), result) in unanswered.into_iter().zip(results) {
                if let Some(why) = result.failure {
                    return Err(Refusal::invalid(format!("The reference fails on example {number}. {why}")));
                }
                example.output = result.stdout;
            }
        }
        if writing.may_have_prompts() {
            writing.settings.insert_str(0, "prompts = true\n");
        }
        let to = Publication { is_open, ..Publication::by(member, Origin::Writing) };
        self.publish_made(to, name, move |folder| {
            fs::create_dir(folder)?;
            Ok(writing.files().iter().try_for_each(|(name, content)| fs::write(folder.join(name), content))?)
        })
        .await
    }

    pub async fn writing(self: &Arc<Self>, member: &Member, name: &str) -> Reply<Writing> {
        let (_, offer) = self.get_offer(member, Action::ManageProblems, name).await?;
        let why = "This problem holds more than can be edited here. Download its zip, change it, and upload it again.";
        blocking(move || Writing::of(&offer.problem).ok_or_else(|| Refusal::new(Reason::Conflict, why))).await
    }
}
