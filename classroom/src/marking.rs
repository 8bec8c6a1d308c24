//! Judges every program of a class, keeping each verdict file that still holds.

use super::{ByHand, Class, Grade, Mark, OutFolder, Scale, Terms, doubtful_rival, intake::Handin};
use anyhow::Result;
use assize_judge::{Error, Judge, Judgement, Options, Problem, Source, Trial, Verdict};
use assize_reference::{Exam, Progress};
use std::{
    collections::HashMap,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

/// Enough to tell whether a compiler cache pays.
const SOURCES_SAMPLED: usize = 40;

pub struct Exercise<'a> {
    pub exam: &'a Exam<'a>,
    pub options: Options<'a>,
    pub scale: Scale,
    pub terms: &'a Terms,
}

/// One student's or one team's work on one exercise.
struct Task<'c> {
    /// The places of the grades that it counts for.
    grades: Vec<usize>,
    exercise: usize,
    work: Work<'c>,
}

#[derive(Clone, Copy)]
enum Work<'c> {
    /// The last attempt, which leads to the earlier ones.
    Named(&'c Handin),
    /// The programs whose names match no exercise. There is at least one.
    Unplaced(&'c [Handin]),
}

impl<'c> Work<'c> {
    fn first(self) -> &'c Handin {
        match self {
            Self::Named(last) => last,
            Self::Unplaced(programs) => &programs[0],
        }
    }
}

/// How `grade` and the site both judge, so that they give the same score. A pass-fail problem earns credit by query.
pub fn marking_options<'a>(problem: &Problem, seconds: f64) -> Options<'a> {
    let mut options = Options::new(seconds);
    options.all_cases = !problem.gives_scores();
    options.by_query = options.all_cases;
    options.keeps_visible_failure = true;
    options
}

pub fn mark_class<'c>(
    judge: &Judge,
    class: &'c Class,
    exercises: &[Exercise],
    out: &OutFolder,
    progress: Progress,
) -> Result<Vec<Grade<'c>>> {
    let count_faults = || exercises.iter().filter(|exercise| exercise.exam.fault().is_some()).count();
    let faults_at_first = count_faults();
    let mut grades = mark_everyone(judge, class, exercises, out, progress)?;
    // One student's program can show that a problem is unsound, and then the grades before it do not stand either.
    if count_faults() > faults_at_first {
        grades = mark_everyone(judge, class, exercises, out, progress)?;
    }
    grades.iter_mut().for_each(|grade| settle_skipped_exercises(grade, exercises));
    for grade in grades.iter_mut().filter(|grade| grade.student.has_unread_work) {
        let in_doubt = grade.marks.iter_mut().filter(|mark| mark.verdict != Some(Verdict::AC));
        in_doubt.for_each(|mark| mark.earned = None);
    }
    Ok(grades)
}

/// Once each program without a telling name has passed some exercise, none is left for the others.
fn settle_skipped_exercises(grade: &mut Grade, exercises: &[Exercise]) {
    let counts = |program: &Handin| grade.programs.iter().flatten().any(|counted| counted.file == program.file);
    if grade.student.unplaced.iter().all(counts) {
        for (index, exercise) in exercises.iter().enumerate().filter(|(index, _)| grade.programs[*index].is_none()) {
            grade.marks[index] = Mark { is_new: grade.marks[index].is_new, ..exercise.scale.no_program() };
        }
    }
}

fn mark_everyone<'c>(
    judge: &Judge,
    class: &'c Class,
    exercises: &[Exercise],
    out: &OutFolder,
    progress: Progress,
) -> Result<Vec<Grade<'c>>> {
    let unmarked = |(student, key)| Grade {
        student,
        key,
        marks: exercises.iter().map(|exercise| exercise.scale.no_program()).collect(),
        programs: vec![None; exercises.len()],
        by_hand: ByHand::default(),
    };
    let mut grades: Vec<Grade> = class.students.iter().zip(OutFolder::keys(class)).map(unmarked).collect();
    let tasks = tasks(class);
    let keys = |task: &Task| task.grades.iter().map(|&grade| grades[grade].key.as_str()).collect::<Vec<_>>();

    let never_judged = tasks.iter().filter(|task| !out.has_judgement(keys(task)[0], task.exercise));
    let sample: Vec<Source> =
        never_judged.take(SOURCES_SAMPLED).filter_map(|task| task.work.first().read().ok()).collect();
    progress("Preparing the compilers", 0, 0);
    judge.make_toolchain_caches_for(sample.iter())?;
    let done = AtomicU64::new(0);
    progress("Grading", 0, tasks.len() as u64);
    let results = judge.for_each(&tasks, |task| {
        let result = mark_task(&exercises[task.exercise], task, &keys(task), out);
        progress("Grading", done.fetch_add(1, Relaxed) + 1, tasks.len() as u64);
        result
    })?;
    for (task, (mark, program)) in tasks.iter().zip(results) {
        for &grade in &task.grades {
            grades[grade].marks[task.exercise] = mark.clone();
            grades[grade].programs[task.exercise] = program;
        }
    }
    Ok(grades)
}

/// A team's work is judged once, so that its members cannot get two grades.
fn tasks(class: &Class) -> Vec<Task<'_>> {
    let mut tasks: Vec<Task> = Vec::new();
    let mut places = HashMap::new();
    for (grade, student) in class.students.iter().enumerate() {
        for (exercise, last) in student.programs.iter().enumerate() {
            let work = match last {
                Some(last) => Work::Named(last),
                None if student.unplaced.is_empty() => continue,
                None => Work::Unplaced(&student.unplaced),
            };
            let Handin { file, late, days_late, .. } = work.first();
            let place = *places.entry((file, late, days_late, exercise)).or_insert(tasks.len());
            if place == tasks.len() {
                tasks.push(Task { grades: Vec::new(), exercise, work });
            }
            tasks[place].grades.push(grade);
        }
    }
    tasks
}

/// The mark, and the program that earned it.
fn mark_task<'c>(
    exercise: &Exercise,
    task: &Task<'c>,
    keys: &[&str],
    out: &OutFolder,
) -> Result<(Mark, Option<&'c Handin>)> {
    let mut marker =
        Marker { exercise, stored: out.judgements(keys[0], task.exercise), made: Vec::new(), is_new: false };
    let (Judged { mark, judgement }, program) = match task.work {
        Work::Named(last) => marker.best_attempt(last)?,
        Work::Unplaced(programs) => marker.first_accepted(programs)?,
    };
    let counted = judgement.map(|place| marker.made.remove(place));
    keys.iter().try_for_each(|key| out.keep(key, task.exercise, counted.as_ref(), &marker.made))?;
    Ok((Mark { is_new: marker.is_new, ..mark }, program))
}

struct Judged {
    mark: Mark,
    /// Its place in [`Marker::made`].
    judgement: Option<usize>,
}

struct Marker<'m, 'a> {
    exercise: &'m Exercise<'a>,
    /// By the last run.
    stored: Vec<Judgement>,
    made: Vec<Judgement>,
    is_new: bool,
}

impl Marker<'_, '_> {
    fn best_attempt<'c>(&mut self, last: &'c Handin) -> Result<(Judged, Option<&'c Handin>)> {
        let mut attempts = Vec::new();
        let all: Vec<&Handin> = std::iter::once(last).chain(&last.earlier).collect();
        for attempt in self.exercise.terms.attempt.contenders(&all, |attempt| attempt.late) {
            let judged = self.attempt(attempt)?;
            let is_full = judged.mark.is_full();
            attempts.push((judged, attempt));
            if is_full {
                break;
            }
        }
        // An attempt with no score may be the best one. Of equals, the latest counts.
        let rank = |judged: &Judged| (judged.mark.is_full(), judged.mark.earned.unwrap_or(f64::INFINITY));
        let best = attempts.into_iter().reduce(|best, next| if rank(&next.0) > rank(&best.0) { next } else { best });
        let (mut judged, attempt) = best.expect("there is always an attempt");
        if !std::ptr::eq(attempt, last) && judged.mark.note.is_none() {
            judged.mark.note = Some("an earlier attempt counts, and not the last; --attempt sets the rule".into());
        }
        Ok((judged, Some(attempt)))
    }

    /// Only by passing does a program show which exercise it is for.
    fn first_accepted<'c>(&mut self, programs: &'c [Handin]) -> Result<(Judged, Option<&'c Handin>)> {
        for program in programs {
            let mut judged = self.attempt(program)?;
            if judged.mark.verdict == Some(Verdict::AC) {
                judged.mark.note = Some(format!("{} counts, since it passes", program.file));
                return Ok((judged, Some(program)));
            }
        }
        let files = Vec::from_iter(programs.iter().map(|program| program.file.as_str())).join(", ");
        let note = format!(
            "not graded: no file is named after it, and no other passes it (tried: {files}); in the unzipped download, rename the one that was meant"
        );
        let mark = Mark { earned: None, note: Some(note), ..self.exercise.scale.no_program() };
        Ok((Judged { mark, judgement: None }, None))
    }

    /// It has no score where that would rest on our choice between two programs.
    fn attempt(&mut self, attempt: &Handin) -> Result<Judged> {
        let mut judged = self.program(attempt)?;
        let score_of = |rival: &Handin| self.program(rival).map(|judged| judged.mark.score());
        if let Some(rival) = doubtful_rival(&judged.mark, &attempt.rivals, score_of)? {
            judged.mark.earned = None;
            judged.mark.note = Some(format!(
                "not graded: {} and {} do not score alike; name the one that counts with --choose",
                attempt.file, rival.file
            ));
        }
        self.exercise.terms.charge(&mut judged.mark, attempt);
        Ok(judged)
    }

    fn program(&mut self, program: &Handin) -> Result<Judged> {
        let Exercise { exam, options, scale, .. } = self.exercise;
        let Trial { judge, problem, .. } = exam.oracle.trial;
        let source = program.read();
        // This is the only error that is the student's.
        if let Ok(source) = &source
            && let Err(Error::Input(why)) = problem.admit(judge, source)
        {
            let mark = Mark { note: Some(format!("not judged: {why}")), refusal: Some(why), ..scale.no_program() };
            return Ok(Judged { mark, judgement: None });
        }
        let judgement = source.and_then(|source| {
            let standing = self.stored.iter().find(|earlier| exam.would_repeat(earlier, &source, options));
            self.is_new |= standing.is_none();
            standing.cloned().map_or_else(|| exam.judge(&source, options), Ok)
        });
        match judgement {
            Ok(judgement) => {
                let judged = Judged { mark: scale.mark(&judgement), judgement: Some(self.made.len()) };
                self.made.push(judgement);
                Ok(judged)
            }
            Err(error) => Ok(Judged { mark: ungraded(judge, error)?, judgement: None }),
        }
    }
}

fn ungraded(judge: &Judge, error: Error) -> Result<Mark> {
    // Without a sandbox or a disk nobody can be graded, and the last run's grades are better than none.
    if let Error::Sandbox(assize_sandbox::Error::Interrupted | assize_sandbox::Error::Setup(_)) = error {
        return Err(error.into());
    }
    let lacks_language = matches!(error, Error::Unavailable(_));
    if !lacks_language {
        judge.require_room()?;
    }
    let note = Some(format!("not graded: {}", error.to_string().lines().next().unwrap_or_default()));
    Ok(Mark { verdict: Some(Verdict::JE), note, lacks_language, ..Mark::default() })
}
