//! Tells the student from the exercise in names that no platform gave, such as `alice_ex1.py`.

use super::{Handed, Intake, is_folder, platform::Label, unpack::has_extension};
use crate::names::{best_exercise, find_exercise, find_last_exercise};
use assize_judge::archive;
use std::{fs, ops::Range};

/// How a class names its work. It settles what one name leaves open, since Max may have an exercise called `max`.
pub(super) struct PlainNames<'a> {
    intake: &'a Intake<'a>,
    most_name_an_exercise: bool,
    exercise_comes_first: bool,
}

fn is_separator(letter: char) -> bool {
    matches!(letter, '_' | '-' | ' ' | '.')
}

/// `file` without its ending.
fn stem<'f>(intake: &Intake, entry: &Handed, file: &'f str) -> &'f str {
    let without_ending = |name: &'f str| name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    if is_folder(&entry.path) {
        file
    } else if let Some(stem) = archive::stem(file) {
        stem
    } else if has_extension(file, &["txt"]) && intake.judge.is_program_file(file) {
        without_ending(without_ending(file))
    } else {
        without_ending(file)
    }
}

impl<'a> PlainNames<'a> {
    pub fn new(intake: &'a Intake, entries: &[Handed]) -> Self {
        let stems: Vec<&str> = entries.iter().map(|entry| stem(intake, entry, &entry.name)).collect();
        let count = |holds: &dyn Fn(&str, &str) -> bool| {
            stems.iter().filter(|stem| intake.exercises.iter().any(|exercise| holds(stem, exercise))).count()
        };
        let anywhere = count(&|stem, exercise| find_exercise(stem, exercise).is_some());
        let first = count(&|stem, exercise| find_exercise(stem, exercise).is_some_and(|place| place.start == 0));
        let last = count(&|stem, exercise| find_last_exercise(stem, exercise).is_some_and(|it| it.end == stem.len()));
        Self { intake, most_name_an_exercise: anywhere * 2 > stems.len(), exercise_comes_first: first > last }
    }

    /// `alice.py`, `alice/` and `alice.zip` are Alice's. With several exercises, so is `alice_ex1.py`.
    pub fn label(&self, entry: &Handed, file: &str) -> Label {
        let stem = stem(self.intake, entry, file);
        let exercise = self.exercise_in(stem).filter(|(exercise, _)| self.is_for_one_exercise(entry, *exercise));
        let without = |place: Range<usize>| {
            let rest = [stem[..place.start].trim_end_matches(is_separator), &stem[place.end..]].concat();
            Some(rest.trim_matches(is_separator).to_owned()).filter(|rest| !rest.is_empty())
        };
        let Some((exercise, name)) = exercise.and_then(|(exercise, place)| Some((exercise, without(place)?))) else {
            // The student's own folder is not part of a program's path, and Alice may be called like an exercise.
            let original = if is_folder(&entry.path) { String::new() } else { file.into() };
            return Label { name: stem.into(), original, ..Label::default() };
        };
        let original = match best_exercise(file, self.intake.exercises) {
            Some(_) => file.into(),
            None => format!("{}/{file}", self.intake.exercises[exercise]),
        };
        Label { name, original, ..Label::default() }
    }

    /// Where the class puts it, or else wherever the only one stands.
    fn exercise_in(&self, stem: &str) -> Option<(usize, Range<usize>)> {
        let exercises = Some(self.intake.exercises).filter(|all| all.len() > 1)?;
        let in_usual_place = |exercise: &String| match self.exercise_comes_first {
            true => find_exercise(stem, exercise).filter(|place| place.start == 0),
            false => find_last_exercise(stem, exercise).filter(|place| place.end == stem.len()),
        };
        let found = (0..).zip(exercises).filter_map(|(index, exercise)| Some((index, in_usual_place(exercise)?)));
        found.max_by_key(|(_, place)| place.len()).or_else(|| best_exercise(stem, exercises))
    }

    /// A folder or an archive may instead hold all the work of someone who is called like the exercise.
    fn is_for_one_exercise(&self, entry: &Handed, exercise: usize) -> bool {
        let exercises = self.intake.exercises;
        let is_loose_file = !is_folder(&entry.path) && archive::stem(&entry.name).is_none();
        let is_no_persons_name = exercises[exercise].contains(|letter: char| letter.is_ascii_digit());
        let mut inside = fs::read_dir(&entry.path).into_iter().flatten().flatten();
        let is_for_another = |file: fs::DirEntry| {
            best_exercise(&file.file_name().to_string_lossy(), exercises).is_some_and(|(other, _)| other != exercise)
        };
        is_loose_file || is_no_persons_name || self.most_name_an_exercise && !inside.any(is_for_another)
    }
}
