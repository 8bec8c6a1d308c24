//! Says which platform a download is from, and whose each of its entries is.

use super::{
    Handed, Intake, Platform, Student, is_folder,
    plain_names::PlainNames,
    platform::{Label, read_receipt, shared_prefix, without_resubmission},
    unpack::{Top, Unpacker, has_extension},
};
use crate::{bad_input, names::best_exercise};
use anyhow::Result;
use assize_judge::{archive, text};
use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fs::File,
    io::Read,
};

type Owner = (Student, Vec<Handed>);

/// `download` is sorted into students, each with their entries under the names that they gave them.
pub(super) fn assign(intake: &Intake, top: Top, unpacker: &mut Unpacker) -> Result<(Platform, Vec<Owner>)> {
    let platform = intake.platform.unwrap_or_else(|| recognise(intake, &top));
    let plain = PlainNames::new(intake, &top.entries);
    let mut labelled: Vec<(Label, Handed)> = Vec::new();
    for entry in top.entries {
        let is_exercise = |(_, place): (usize, std::ops::Range<usize>)| place.len() == entry.name.len();
        if let Some(label) = platform.label(&entry.name) {
            labelled.push((label, entry));
        } else if is_folder(&entry.path)
            && intake.exercises.len() > 1
            && best_exercise(&entry.name, intake.exercises).is_some_and(is_exercise)
        {
            // A folder for each exercise, with the students inside.
            for inner in unpacker.list(&entry)? {
                let label = plain.label(&inner, &inner.name[entry.name.len() + 1..]);
                labelled.push((Label { original: inner.name.clone(), ..label }, inner));
            }
        } else if is_students(intake, platform, &entry) {
            labelled.push((plain.label(&entry, &entry.name), entry));
        } else {
            unpacker.passed_over.push(entry.passed_over("not a student's file"));
        }
    }
    if let Some((_, entry)) = labelled.iter().find(|(label, _)| archive::is_garbled(&label.name)) {
        return Err(bad_input(format!("whose {} is cannot be told, since {}", entry.shown, intake.why_garbled())));
    }
    keep_questions_apart(&mut labelled);
    let mut owners: BTreeMap<(Option<String>, String), Owner> = BTreeMap::new();
    let mut receipts = HashMap::new();
    for (Label { name, id, late, attempt, upload, original, .. }, entry) in labelled {
        let key = (id.clone(), if id.is_some() { String::new() } else { name.to_lowercase() });
        let (student, entries) =
            owners.entry(key).or_insert_with(|| (Student { name, id, ..Student::default() }, Vec::new()));
        student.late |= late;
        if original.is_empty() && !attempt.is_empty() {
            receipts.extend(receipt(&entry).map(|receipt| (student.name.clone(), receipt)));
            unpacker.passed_over.push(entry.passed_over("Blackboard's receipt"));
        } else {
            let days_late = intake.days_overdue(&attempt);
            let late = late || days_late > Some(0);
            entries.push(Handed { name: original, attempt, upload, late, days_late, ..entry });
        }
    }
    let mut owners: Vec<Owner> = owners.into_values().collect();
    match platform {
        Platform::Blackboard => {
            let known = receipts.iter().find_map(|(whole, (_, user))| whole.strip_suffix(user).map(String::from));
            let has_attempts = |(student, entries): &&mut Owner| {
                receipts.contains_key(&student.name) || entries.iter().any(|entry| !entry.attempt.is_empty())
            };
            name_by_user(owners.iter_mut().filter(has_attempts).collect(), known, '_', &receipts);
        }
        Platform::Github => {
            let slug = top.name.strip_suffix("submissions").filter(|slug| slug.ends_with('-')).map(String::from);
            name_by_user(owners.iter_mut().collect(), slug, '-', &receipts);
        }
        _ => {}
    }
    Ok((platform, owners))
}

/// One name under two questions of a quiz is two files, and not a resubmission.
fn keep_questions_apart(labelled: &mut [(Label, Handed)]) {
    let file = |label: &Label| (label.id.clone(), without_resubmission(&label.original).0);
    let mut questions = HashMap::<_, HashSet<String>>::new();
    for (label, _) in labelled.iter().filter(|(label, _)| label.question.is_some()) {
        questions.entry(file(label)).or_default().extend(label.question.clone());
    }
    for (label, _) in labelled {
        if let Some(question) = label.question.as_ref().filter(|_| questions[&file(label)].len() > 1) {
            label.original = format!("question{question}/{}", file(label).1);
        }
    }
}

/// The platform that named at least half of the entries that could be students'.
fn recognise(intake: &Intake, top: &Top) -> Platform {
    let is_github = top.name.ends_with("-submissions")
        && top.entries.iter().filter(|it| is_folder(&it.path)).count() * 2 > top.entries.len();
    let mut votes = BTreeMap::<Platform, usize>::new();
    for entry in &top.entries {
        let is_clone = is_folder(&entry.path) && (is_github || entry.path.join(".git").exists());
        let own = || (is_folder(&entry.path) || intake.judge.is_program_file(&entry.name)).then_some(Platform::Plain);
        if let Some(platform) = Platform::of_name(&entry.name).or(is_clone.then_some(Platform::Github)).or_else(own) {
            *votes.entry(platform).or_default() += 1;
        }
    }
    // `lab_1_2_anna.py` looks like Canvas's work, but Canvas gives no number to two of a student's files.
    let mut uploads = HashSet::new();
    let mut labels =
        top.entries.iter().filter_map(|entry| Platform::Canvas.label(&entry.name)).filter(|label| label.upload > 0);
    let (count, distinct) = labels.by_ref().fold((0, 0), |(count, distinct), label| {
        (count + 1, distinct + usize::from(uploads.insert((label.id, label.upload))))
    });
    if count > 1 && distinct == 1 {
        return Platform::Plain;
    }
    votes.into_iter().max_by_key(|&(_, count)| count).map_or(Platform::Plain, |(platform, _)| platform)
}

/// In a plain folder `carol.pdf` is a student without a program. Beside a platform's files it is the teacher's.
fn is_students(intake: &Intake, platform: Platform, entry: &Handed) -> bool {
    let name = entry.name.to_lowercase();
    let is_paperwork = has_extension(&name, &["csv", "tsv", "xlsx", "xls", "ods", "json", "toml", "yaml"])
        || ["readme", "license", "makefile", "index"].contains(&name.split('.').next().unwrap_or_default());
    is_folder(&entry.path)
        || intake.judge.is_always_code(&name)
        || archive::stem(&name).is_some()
        || platform == Platform::Plain && !is_paperwork
}

fn receipt(entry: &Handed) -> Option<(String, String)> {
    let mut start = Vec::new();
    File::open(Some(&entry.path).filter(|path| path.is_file())?).ok()?.take(4096).read_to_end(&mut start).ok()?;
    read_receipt(&text::decode(&start))
}

/// Takes the assignment's name off the front, which leaves the user name.
fn name_by_user(
    owners: Vec<&mut Owner>,
    prefix: Option<String>,
    separator: char,
    receipts: &HashMap<String, (String, String)>,
) {
    let prefix = prefix.unwrap_or_else(|| {
        shared_prefix(&owners.iter().map(|(student, _)| student.name.as_str()).collect::<Vec<_>>(), separator).into()
    });
    for (student, _) in owners {
        let user = student.name.strip_prefix(&prefix).unwrap_or(&student.name).to_owned();
        let name = receipts.get(&student.name).map_or_else(|| user.clone(), |(name, _)| name.clone());
        student.name = name;
        student.id = Some(user);
    }
}
