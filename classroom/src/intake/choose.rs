//! Picks a student's program for each exercise, and gives the reason for each file that is left.

use super::{
    Handed, Handin, Intake, Kept, PassedOver, Platform, Student, attempts,
    reading::{self, File},
    unpack::NOT_A_SOURCE,
    unplaced,
};
use crate::start::{Likelihood, MAX_RIVALS, Telling, has_code};
use assize_judge::{Candidate, archive, text};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
    path::{Path, PathBuf},
};

const NO_EXERCISE: &str = "its name matches no exercise";

/// The programs that one attempt at an exercise may be.
struct Choice<'f> {
    intake: &'f Intake<'f>,
    files: Vec<&'f File>,
    exercise: usize,
    /// The likeliest first. There is at least one.
    candidates: Vec<Candidate>,
}

pub(super) fn programs(
    intake: &Intake,
    platform: Platform,
    handed: Vec<Handed>,
    student: &mut Student,
    passed_over: &mut Vec<PassedOver>,
) {
    let files = reading::read(intake, platform, handed, student, passed_over);
    let mut used = HashSet::new();
    let mut reasons = HashMap::new();
    for exercise in 0..intake.exercises.len() {
        let attempts = attempts::each(intake, &files, exercise);
        student.sources.push(sources_for(exercise, attempts.first().map_or(&[], Vec::as_slice)));
        let mut choices = attempts.into_iter().filter_map(|files| Choice::among(intake, files, exercise));
        let Some(choice) = choices.next() else {
            student.programs.push(None);
            continue;
        };
        choice.explain(&files, &mut reasons);
        let kept = choice.kept(choice.best());
        used.extend(kept.into_iter().filter(|(_, is_used)| *is_used).map(|(file, _)| &file.handed.shown));
        let mut program = choice.program();
        student.notes.extend(choice.note());
        if !choice.is_the_teachers() {
            program.earlier = choices.map(|choice| choice.program()).collect();
        }
        student.programs.push(Some(program));
    }
    let placed: HashSet<&PathBuf> = student.sources.iter().flatten().map(|(_, path)| path).collect();
    let unplaced =
        files.iter().filter(|it| it.exercise.is_none() && it.content.is_some() && !placed.contains(&it.handed.path));
    student.unread.extend(unplaced.map(|file| (file.handed.name.clone(), NO_EXERCISE.into())));
    if !used.is_empty() {
        student.late = student.programs.iter().flatten().any(|program| program.late);
    }
    doubt_garbled_names(intake, &files, student);
    let unread = unplaced::unread_programs(&files, student);
    for file in &unread {
        student.notes.push(format!("{} was not judged: {NOT_A_SOURCE}", file.handed.shown));
        student.has_unread_work = true;
        used.remove(&file.handed.shown);
    }
    if let Some(lacking) = student.programs.iter().position(Option::is_none) {
        student.unplaced = Choice::unplaced(intake, &files, lacking, &used);
    }
    for File { handed, exercise, content, .. } in files.iter().filter(|file| !used.contains(&file.handed.shown)) {
        let reason = reasons.remove(&handed.shown).unwrap_or_else(|| match exercise {
            _ if content.is_none() => NOT_A_SOURCE.into(),
            Some(_) => "not part of the program".into(),
            None => NO_EXERCISE.into(),
        });
        passed_over.push(handed.passed_over(reason));
    }
}

/// Where no file bears the exercise's name, any that bears no other's may be for it.
fn sources_for(exercise: usize, attempt: &[&File]) -> Vec<(String, PathBuf)> {
    let wanted = attempt.iter().find_map(|file| file.exercise.filter(|own| *own == exercise));
    let own = attempt.iter().filter(|file| file.exercise == wanted);
    let mut sources = Vec::from_iter(own.map(|file| (file.handed.name.clone(), file.handed.path.clone())));
    sources.sort();
    sources
}

/// A name matters where one file may ask for another by it, and where it tells the exercise.
fn doubt_garbled_names(intake: &Intake, files: &[File], student: &mut Student) {
    let of_several_files = student.programs.iter().flatten().filter(|program| program.files.len() > 1);
    let in_programs = of_several_files.flat_map(|program| &program.files).map(|file| &file.name);
    let unplaced = files.iter().filter(|file| file.exercise.is_none() && file.content.is_some());
    let mut names = in_programs.chain(unplaced.map(|file| &file.handed.name));
    if let Some(name) = names.find(|name| archive::is_garbled(name)) {
        student.notes.push(format!("{name} may be wanted by its name, and {}", intake.why_garbled()));
        student.has_unread_work = true;
    }
}

fn content_of(file: &File) -> &[u8] {
    file.content.as_deref().unwrap_or_default()
}

impl<'f> Choice<'f> {
    /// The likeliest is the teacher's choice, then more than comments, a late one, a telling name, the latest upload, and
    /// the nearest to the top.
    fn among(intake: &'f Intake, files: Vec<&'f File>, exercise: usize) -> Option<Self> {
        let may_start = |file: &File| file.content.is_some() && file.exercise == Some(exercise);
        let heap: Vec<_> = files.iter().map(|it| (it.handed.name.as_str(), content_of(it), may_start(it))).collect();
        let mut candidates = intake.judge.programs_among(&heap);
        let stem = |path: &str| Path::new(path).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let asked = intake.asked_files[exercise].as_deref().map(stem);
        let is_asked_for =
            |it: &Candidate| asked.as_ref().is_some_and(|asked| stem(&files[it.start].handed.name).contains(asked));
        // Beside the file that is asked for and its versions, an IDE's `main.py` is no rival.
        if intake.chosen.is_empty() && candidates.iter().any(is_asked_for) {
            candidates.retain(is_asked_for);
        }
        candidates.sort_by_cached_key(|candidate| {
            let file = files[candidate.start];
            let Handed { name, shown, upload, late, .. } = &file.handed;
            let telling = Telling::of(candidate, name, &intake.exercises[exercise]);
            (
                Reverse((intake.rank_of_choice(shown), has_code(content_of(file)), *late, telling, *upload)),
                name.matches('/').count(),
                name.clone(),
            )
        });
        (!candidates.is_empty()).then_some(Self { intake, files, exercise, candidates })
    }

    /// The programs whose names match no exercise, less the helpers, the trials and the old versions.
    fn unplaced(intake: &'f Intake, files: &'f [File], exercise: usize, used: &HashSet<&String>) -> Vec<Handin> {
        let may_start =
            |file: &File| file.content.is_some() && file.exercise.is_none() && !used.contains(&file.handed.shown);
        let heap: Vec<_> = files.iter().map(|it| (it.handed.name.as_str(), content_of(it), may_start(it))).collect();
        let candidates = intake.judge.programs_among(&heap);
        let choice = Self { intake, files: files.iter().collect(), exercise, candidates };
        let is_meant = |candidate: &&Candidate| {
            let file = &files[candidate.start];
            let telling = Telling::of(candidate, &file.handed.name, &intake.exercises[exercise]);
            telling.is_current() && has_code(content_of(file))
        };
        let meant = choice.candidates.iter().filter(is_meant).take(MAX_RIVALS);
        meant.map(|candidate| handin(&files[candidate.start], &choice.kept(candidate))).collect()
    }

    fn best(&self) -> &Candidate {
        &self.candidates[0]
    }

    fn start(&self, candidate: &Candidate) -> &'f Handed {
        &self.files[candidate.start].handed
    }

    fn is_the_teachers(&self) -> bool {
        self.intake.rank_of_choice(&self.start(self.best()).shown).is_some()
    }

    /// The other programs that might have been meant. One sent on time, beside a late one, is an earlier attempt.
    fn rivals(&self) -> Vec<&Candidate> {
        let contents = |it: &Candidate| it.sources.iter().map(|&index| &self.files[index].content).collect::<Vec<_>>();
        let is_rival = |other: &&Candidate| {
            !self.is_the_teachers()
                && contents(other) != contents(self.best())
                && self.start(other).late == self.start(self.best()).late
        };
        self.candidates[1..].iter().filter(is_rival).collect()
    }

    fn note(&self) -> Option<String> {
        let rivals: Vec<&str> = self.rivals().into_iter().map(|rival| self.start(rival).shown.as_str()).collect();
        (!rivals.is_empty()).then(|| {
            format!(
                "{} possible programs: {} was taken, and not {}; --choose takes another",
                rivals.len() + 1,
                self.start(self.best()).shown,
                text::head(rivals.join(", ").as_bytes(), 400)
            )
        })
    }

    /// Gives the reason for each of the student's files that this choice leaves out.
    fn explain(&self, all: &[File], reasons: &mut HashMap<String, String>) {
        let current: HashSet<&String> = self.files.iter().map(|file| &file.handed.shown).collect();
        let for_this = all.iter().filter(|file| file.exercise.is_none_or(|own| own == self.exercise));
        for file in for_this.filter(|file| !current.contains(&file.handed.shown)) {
            reasons.insert(file.handed.shown.clone(), "from an earlier attempt".into());
        }
        let taken = &self.start(self.best()).shown;
        for other in &self.candidates[1..] {
            reasons.insert(self.start(other).shown.clone(), format!("another possible program; {taken} was taken"));
        }
    }

    /// The files that go with a candidate, each with whether it is used.
    fn kept(&self, candidate: &Candidate) -> Vec<(&'f File, bool)> {
        let starts: HashSet<usize> = self.candidates.iter().map(|other| other.start).collect();
        let kept = |(index, &file): (usize, &&'f File)| {
            let is_seen_used = candidate.sources.contains(&index);
            let is_data = file.content.is_none();
            // A source of another exercise belongs only where it is used.
            let belongs = is_seen_used || is_data || file.exercise.is_none_or(|own| own == self.exercise);
            // A source that no exercise is seen to use is kept, and is still reported as one that matches none.
            let is_placed = file.exercise.is_some() || is_data;
            belongs.then_some((file, is_seen_used || is_placed && !starts.contains(&index)))
        };
        self.files.iter().enumerate().filter_map(kept).collect()
    }

    fn program(&self) -> Handin {
        let program_of = |candidate: &Candidate| handin(self.files[candidate.start], &self.kept(candidate));
        let telling = |it: &Candidate| Telling::of(it, &self.start(it).name, &self.intake.exercises[self.exercise]);
        let with_code = self.rivals().into_iter().filter(|rival| has_code(content_of(self.files[rival.start])));
        let rivals = with_code
            .map(|rival| (rival, Likelihood::of(&telling(rival), &telling(self.best()))))
            .filter(|(_, likelihood)| *likelihood != Likelihood::SetAside)
            .take(MAX_RIVALS + 1)
            .map(|(rival, likelihood)| (program_of(rival), likelihood));
        Handin { rivals: rivals.collect(), ..program_of(self.best()) }
    }
}

/// The files come with whether each is used. The folders that wrap them all are left off.
fn handin(start: &File, files: &[(&File, bool)]) -> Handin {
    let folders = start.handed.name.match_indices('/').map(|(slash, _)| &start.handed.name[..=slash]);
    let wraps = |folder: &&str| {
        !folder.rsplit('/').any(|part| part == "src") && files.iter().all(|(it, _)| it.handed.name.starts_with(folder))
    };
    let wrapper = folders.take_while(wraps).last().unwrap_or_default().len();
    let mut kept = BTreeMap::new();
    // Of two data files that come to one name, the later upload has it.
    let mut files = files.to_vec();
    files.sort_by_key(|(file, _)| file.handed.upload);
    for (file, is_used) in &files {
        let data_name = file.content.is_none().then_some(&file.full_name);
        let is_taken = |name: &&String| data_name.is_some() && files.iter().any(|(other, _)| other.full_name == **name);
        for name in data_name.into_iter().chain(Some(&file.handed.name).filter(|name| !is_taken(name))) {
            let name = name[wrapper..].to_owned();
            let is_shown = *is_used && file.content.is_some();
            kept.insert(name.clone(), Kept { name, path: file.handed.path.clone(), is_shown });
        }
    }
    Handin {
        file: start.handed.shown.clone(),
        name: start.handed.name.rsplit('/').next().unwrap_or_default().into(),
        files: kept.into_values().collect(),
        start: start.handed.name[wrapper..].into(),
        late: files.iter().any(|(file, is_used)| *is_used && file.handed.late),
        days_late: start.handed.days_late,
        rivals: Vec::new(),
        earlier: Vec::new(),
    }
}
