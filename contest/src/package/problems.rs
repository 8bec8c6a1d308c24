//! Which of a folder's problems are in the contest, under which labels.

use super::documents::{self, Document, as_text, text_in, value_in};
use assize_judge::{Error, Problem, Result, Sought, archive, files};
use serde_json::Value;
use std::path::{Path, PathBuf};

const MAX_PROBLEMS: usize = 200;
const MAX_LABEL_BYTES: usize = 10;

/// A problem's place in a contest.
#[derive(Debug, Default)]
pub struct Task {
    /// Of its package.
    pub path: PathBuf,
    /// Such as `A`.
    pub label: String,
    /// Of its balloon, as in `#ff0000`.
    pub rgb: Option<String>,
    /// The same in a word.
    pub color: Option<String>,
    /// It takes the place of the package's own limit.
    pub seconds: Option<f64>,
}

/// The first of `A` to `Z`, and then `AA` and so on, that is free.
pub fn next_label(is_taken: impl Fn(&str) -> bool) -> String {
    let letters = || ('A'..='Z').map(String::from);
    let pairs = letters().flat_map(|first| letters().map(move |second| format!("{first}{second}")));
    let mut labels = letters().chain(pairs).chain((1..).map(|number: u32| number.to_string()));
    labels.find(|label| !is_taken(label)).expect("numbers never end")
}

fn name_of(path: &Path) -> String {
    let name = files::file_name(path);
    archive::stem(&name).filter(|_| path.is_file()).unwrap_or(&name).into()
}

fn packages_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in files::entries(folder)? {
        found.extend(Problem::find_all(&entry, Sought::OneOrMore).unwrap_or_default());
    }
    // A tool's zip of a problem often lies beside its folder.
    let folders = Vec::from_iter(found.iter().filter(|path| path.is_dir()).map(|path| name_of(path)));
    found.retain(|path| path.is_dir() || !folders.contains(&name_of(path)));
    Ok(found)
}

fn colour(text: String) -> Option<String> {
    let digits = text.trim_start_matches('#');
    ([3, 6].contains(&digits.len()) && digits.bytes().all(|it| it.is_ascii_hexdigit())).then(|| format!("#{digits}"))
}

fn listed(list: &Document, item: &Value, found: &[PathBuf]) -> Result<Task> {
    let id = if item.is_object() { text_in(item, &["id", "short_name", "shortname"]) } else { as_text(item) };
    let id = id.ok_or_else(|| list.fault("each problem needs an `id`, which is the name of its folder"))?;
    let path = found.iter().find(|path| name_of(path).eq_ignore_ascii_case(&id));
    let path = path.ok_or_else(|| list.fault(format!("there is no problem package called `{id:.60}`")))?;
    let label = text_in(item, &["label", "letter"]).unwrap_or_default();
    if label.len() > MAX_LABEL_BYTES || !label.chars().all(char::is_alphanumeric) {
        return Err(list.fault(format!("the label of `{id}` must be a few letters or digits, such as A")));
    }
    let read_seconds = |text: String| {
        let seconds = text.parse().ok().filter(|seconds| (0.001..=3600.0).contains(seconds));
        seconds.ok_or_else(|| list.fault(format!("the `time_limit` of `{id}` must be in seconds, up to 3600")))
    };
    Ok(Task {
        path: path.clone(),
        label,
        rgb: text_in(item, &["rgb"]).and_then(colour),
        color: text_in(item, &["color"]),
        seconds: text_in(item, &["time_limit", "timelimit"]).map(read_seconds).transpose()?,
    })
}

fn refuse_twins(tasks: &[Task]) -> Result<()> {
    for (place, task) in tasks.iter().enumerate() {
        let name = name_of(&task.path);
        if tasks[..place].iter().any(|other| name_of(&other.path) == name) {
            return Err(Error::Input(format!("two problems are called `{name}`; rename one, or list it once")));
        }
        if tasks[..place].iter().any(|other| other.label.eq_ignore_ascii_case(&task.label)) {
            return Err(Error::Input(format!("two problems have the label {}; give each its own", task.label)));
        }
    }
    Ok(())
}

/// Without a list, every package is in it, by name.
pub fn read(folder: &Path, settings: &Document, cautions: &mut Vec<String>) -> Result<Vec<Task>> {
    let found = packages_in(folder)?;
    let inline = value_in(&settings.root, &["problems", "problemset"]);
    let inline = inline.map(|list| Document { name: settings.name.clone(), root: list.clone() });
    let mut tasks: Vec<Task> = match documents::read(folder, "problems")?.filter(|it| !it.root.is_null()).or(inline) {
        Some(list) => {
            let mut items = Vec::from_iter(list.items()?);
            items.sort_by_key(|item| value_in(item, &["ordinal"]).and_then(Value::as_i64));
            items.into_iter().map(|item| listed(&list, item, &found)).collect::<Result<_>>()?
        }
        None => found.iter().map(|path| Task { path: path.clone(), ..Task::default() }).collect(),
    };
    if !(1..=MAX_PROBLEMS).contains(&tasks.len()) {
        let rule = format!("a contest needs from 1 to {MAX_PROBLEMS} problems, each in a folder beside contest.yaml");
        return Err(Error::Input(rule));
    }
    for place in 0..tasks.len() {
        if tasks[place].label.is_empty() {
            tasks[place].label = next_label(|label| tasks.iter().any(|task| task.label.eq_ignore_ascii_case(label)));
        }
    }
    refuse_twins(&tasks)?;
    let left_out = found.iter().filter(|path| tasks.iter().all(|task| task.path != **path));
    cautions.extend(left_out.map(|path| format!("{} is not in the list of problems, and is left out", name_of(path))));
    Ok(tasks)
}
