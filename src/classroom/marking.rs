//! Judges every program of a class, keeping each verdict file that still holds.

use super::{Class, Grade, Mark, OutFolder, Scale, intake::Handin};
use anyhow::Result;
use assize_judge::{Error, Judge, Options, Problem, Source, Trial, Verdict};
use assize_reference::{Exam, Progress};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Enough to tell whether a compiler cache pays.
const SOURCES_SAMPLED: usize = 40;

pub struct Exercise<'a> {
    pub exam: &'a Exam<'a>,
    pub options: Options<'a>,
    pub scale: Scale,
}

/// One program to judge, and the place of its mark.
struct Task<'a> {
    grade: usize,
    exercise: usize,
    program: &'a Handin,
}

/// How `grade` and the site both judge, so that they give the same score. A pass-fail problem earns credit by query.
pub fn marking_options<'a>(problem: &Problem, seconds: f64) -> Options<'a> {
    let mut options = Options::new(seconds);
    options.all_cases = !problem.gives_scores();
    options.by_query = options.all_cases;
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
    for grade in grades.iter_mut().filter(|grade| grade.student.has_unread_work) {
        let in_doubt = grade.marks.iter_mut().filter(|mark| mark.verdict != Some(Verdict::AC));
        in_doubt.for_each(|mark| mark.score = None);
    }
    Ok(grades)
}

fn mark_everyone<'c>(
    judge: &Judge,
    class: &'c Class,
    exercises: &[Exercise],
    out: &OutFolder,
    progress: Progress,
) -> Result<Vec<Grade<'c>>> {
    let nothing = || exercises.iter().map(|_| Mark { score: Some(0.0), ..Mark::default() }).collect();
    let mut grades: Vec<Grade> = class
        .students
        .iter()
        .zip(OutFolder::keys(class))
        .map(|(student, key)| Grade { student, key, marks: nothing() })
        .collect();
    let mut tasks = Vec::new();
    for (grade, student) in class.students.iter().enumerate() {
        for (exercise, program) in student.programs.iter().enumerate() {
            let Some(program) = program else { continue };
            let Exercise { exam, options, scale } = &exercises[exercise];
            let stands = |earlier: &_| program.read().is_ok_and(|source| exam.would_repeat(earlier, &source, options));
            match out.judgement(&grades[grade].key, exercise).filter(stands) {
                Some(earlier) => grades[grade].marks[exercise] = scale.mark(&earlier),
                None => tasks.push(Task { grade, exercise, program }),
            }
        }
    }

    let sample: Vec<Source> = tasks.iter().take(SOURCES_SAMPLED).filter_map(|task| task.program.read().ok()).collect();
    progress("Preparing the compilers", 0, 0);
    judge.make_toolchain_caches_for(sample.iter())?;
    let (done, total) = (AtomicU64::new(0), tasks.len() as u64);
    progress("Grading", 0, total);
    let marks = judge.for_each(&tasks, |task| {
        let mark = mark(&exercises[task.exercise], task, &grades[task.grade].key, out);
        progress("Grading", done.fetch_add(1, Relaxed) + 1, total);
        mark
    })?;
    for (task, mark) in tasks.iter().zip(marks) {
        grades[task.grade].marks[task.exercise] = Mark { is_new: true, ..mark };
    }
    Ok(grades)
}

fn mark(exercise: &Exercise, task: &Task, key: &str, out: &OutFolder) -> Result<Mark> {
    let Trial { judge, problem, .. } = exercise.exam.oracle.trial;
    let source = task.program.read();
    // This is the only error that is the student's.
    if let Ok(source) = &source
        && let Err(Error::Input(why)) = problem.admit(judge, source)
    {
        out.forget(key, task.exercise)?;
        return Ok(Mark { score: Some(0.0), note: Some(format!("not judged: {why}")), ..Mark::default() });
    }
    let error = match source.and_then(|source| exercise.exam.judge(&source, &exercise.options)) {
        Ok(judgement) => return out.keep(key, task.exercise, &judgement).map(|()| exercise.scale.mark(&judgement)),
        Err(error) => error,
    };
    // Without a sandbox or a disk nobody can be graded, and the last run's grades are better than none.
    if let Error::Sandbox(assize_sandbox::Error::Interrupted | assize_sandbox::Error::Setup(_)) = error {
        return Err(error.into());
    }
    let lacks_language = matches!(error, Error::Unavailable(_));
    if !lacks_language {
        judge.require_room()?;
    }
    out.forget(key, task.exercise)?;
    let note = Some(format!("not graded: {}", error.to_string().lines().next().unwrap_or_default()));
    Ok(Mark { verdict: Some(Verdict::JE), note, lacks_language, ..Mark::default() })
}
