//! Compares the names of people and exercises as they are really typed.

use std::{collections::HashSet, ops::Range};

/// Runs of letters or of digits, in lower case and without leading zeros, each with its place.
fn parts(name: &str) -> Vec<(String, Range<usize>)> {
    let letters: Vec<(usize, char)> = name.char_indices().collect();
    let kind = |c: char| (c.is_alphanumeric(), c.is_ascii_digit());
    let runs = letters.chunk_by(|left, right| kind(left.1) == kind(right.1)).filter(|run| run[0].1.is_alphanumeric());
    runs.map(|run| {
        let place = run[0].0..run[0].0 + run.iter().map(|(_, c)| c.len_utf8()).sum::<usize>();
        let zeros = name[place.clone()].bytes().take(run.len() - 1).take_while(|digit| *digit == b'0').count();
        (name[place.start + zeros..place.end].to_lowercase(), place)
    })
    .collect()
}

/// Where `name` holds the exercise's name. `Ex1` and `ex_01` hold `ex01`, and `ex10` does not hold `ex1`.
pub fn find_exercise(name: &str, exercise: &str) -> Option<Range<usize>> {
    places_of(name, exercise).into_iter().next()
}

pub fn find_last_exercise(name: &str, exercise: &str) -> Option<Range<usize>> {
    places_of(name, exercise).pop()
}

fn places_of(name: &str, exercise: &str) -> Vec<Range<usize>> {
    let wanted: String = parts(exercise).into_iter().map(|(part, _)| part).collect();
    let parts = parts(name);
    let starting_at = |first: usize| {
        let mut rest = wanted.as_str();
        for (part, place) in &parts[first..] {
            rest = rest.strip_prefix(part)?;
            if rest.is_empty() {
                return Some(parts[first].1.start..place.end);
            }
        }
        None
    };
    (0..parts.len()).filter_map(starting_at).collect()
}

/// The exercise with the longest name that `name` holds, and where. Two that it holds apart give none.
pub fn best_exercise(name: &str, exercises: &[String]) -> Option<(usize, Range<usize>)> {
    let found: Vec<_> =
        (0..).zip(exercises).filter_map(|(index, it)| Some((index, find_exercise(name, it)?))).collect();
    let best = found.iter().max_by_key(|(_, place)| place.len())?;
    found.iter().all(|(_, place)| best.1.start <= place.start && place.end <= best.1.end).then(|| best.clone())
}

/// The spellings that two lists may share for one person: without accents, case or marks, from any word on.
/// So `Doe, Jané`, `Jane Doe` and Canvas's `doejane` meet.
pub fn spellings(name: &str) -> Vec<String> {
    let plain = deunicode::deunicode(name).to_lowercase();
    let words: Vec<&str> = plain.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    (0..words.len().min(8)).map(|first| [&words[first..], &words[..first]].concat().concat()).collect()
}

/// The first of the [`spellings`].
pub fn run_together(name: &str) -> String {
    spellings(name).into_iter().next().unwrap_or_default()
}

/// Whether two of a name's words are in the other, as where only one list has a middle name.
pub fn shares_two_words(name: &str, other: &str) -> bool {
    let whole = run_together(other);
    let words = name.split(|c: char| !c.is_alphanumeric()).map(run_together);
    words.filter(|word| word.len() > 1 && whole.contains(word)).count() >= 2
}

/// Whether one has two words or more, and the other has them all.
pub fn differ_only_by_middle_names(name: &str, other: &str) -> bool {
    let words = |name: &str| {
        name.split(|c: char| !c.is_alphanumeric()).map(run_together).filter(|word| !word.is_empty()).collect()
    };
    let mut both: [HashSet<String>; 2] = [name, other].map(words);
    both.sort_by_key(HashSet::len);
    both[0].len() >= 2 && both[0].is_subset(&both[1])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exercises_are_found_by_whole_parts() {
        let exercises = ["ex1", "ex10", "twinprimes", "sum", "sum2"].map(String::from);
        let best = |name| best_exercise(name, &exercises).map(|(index, _)| index);
        let names = ["Ex_01", "anna-ex10", "Twin Primes", "sum2", "summary", "ex1_sum", "ex100"];
        assert_eq!(names.map(best), [Some(0), Some(1), Some(2), Some(4), None, None, None]);
    }
}
