//! A class's matching and its grades, for the terminal and as JSON.

use crate::cli::terminal::{Terminal, coloured, counted, safe_line};
use anyhow::Result;
use assize_classroom::{Class, Grade, Gradebook, Hunted, Mark, Moved, likeness::Likeness};
use console::style;
use serde_json::{Value, json};
use std::path::Path;

/// Longer lists are left to the report.
const ROWS_LISTED: usize = 200;

fn print_list(terminal: &Terminal, title: &str, lines: impl Iterator<Item = String>) {
    for (number, line) in lines.enumerate() {
        if number == 0 {
            terminal.say(format!("\n{}", style(title).bold()));
        }
        terminal.say(format!("    {}", safe_line(&line)));
    }
}

fn late(is_late: bool) -> String {
    if is_late { "late" } else { "" }.into()
}

/// A whole score has no decimal point, as in the verdict file.
fn number(score: Option<f64>) -> Value {
    score.map_or(Value::Null, |score| if score.fract() == 0.0 { json!(score as i64) } else { json!(score) })
}

pub fn print_matching(terminal: &Terminal, class: &Class, exercises: &[String]) -> Result<()> {
    let mut rows = vec![
        ["Student", ""].map(String::from).into_iter().chain(exercises.iter().map(|name| safe_line(name))).collect(),
    ];
    let mut students = Vec::new();
    for student in &class.students {
        let files: Vec<Option<&str>> =
            student.programs.iter().map(|program| program.as_ref().map(|it| it.file.as_str())).collect();
        let shown = files.iter().map(|file| file.map_or_else(|| style("no program").dim().to_string(), safe_line));
        rows.push([safe_line(&student.label()), late(student.late)].into_iter().chain(shown).collect());
        let each: Vec<Value> =
            exercises.iter().zip(&files).map(|(problem, file)| json!({ "problem": problem, "file": file })).collect();
        students.push(json!({
            "student": student.name, "id": student.id, "team": student.team, "file": files.iter().flatten().next(), "late": student.late,
            "verdict": null, "score": null, "notes": student.notes, "exercises": each,
        }));
    }
    terminal.table(&rows);
    print_list(terminal, "Passed over", class.passed_over.iter().map(|it| format!("{}: {}", it.file, it.reason)));
    let notes = class.students.iter().flat_map(|it| it.notes.iter().map(|note| format!("{}: {note}", it.label())));
    print_list(terminal, "Look at these", notes);
    terminal.say(format!(
        "\n{} in {}. Nothing was judged.",
        counted(class.students.len(), "student"),
        class.platform.title()
    ));
    terminal.document(
        &json!({ "format": 1, "platform": class.platform, "students": students, "passed_over": class.passed_over }),
    )
}

fn student_json(gradebook: &Gradebook, grade: &Grade) -> Value {
    let student = grade.student;
    let exercise = |(index, mark): (usize, &Mark)| {
        let file = grade.programs[index].map(|program| &program.file);
        json!({ "problem": gradebook.exercises[index].0, "file": file, "verdict": mark.verdict, "score": number(mark.score()) })
    };
    json!({
        "student": student.name, "id": student.id, "team": student.team, "file": grade.file(), "late": grade.is_late(),
        "verdict": grade.verdict(), "score": number(grade.score()), "notes": gradebook.notes(grade),
        "exercises": grade.marks.iter().enumerate().map(exercise).collect::<Vec<_>>(),
    })
}

pub fn print_grades(
    terminal: &Terminal,
    gradebook: &Gradebook,
    moved: &[Moved],
    out: &Path,
    written: &[&str],
    hunts: &[Hunted],
    likeness: Option<&Likeness>,
) -> Result<()> {
    let Gradebook { class, grades, exercises, .. } = gradebook;
    let score = |score: Option<f64>| score.map_or("not graded".into(), |score| score.to_string());
    let result = |mark: &Mark| match mark.verdict {
        Some(verdict) if exercises.len() > 1 => {
            format!("{} {}", coloured(verdict, format!("{verdict:3}")), score(mark.score()))
        }
        Some(verdict) => coloured(verdict, mark.summary()).to_string(),
        None => style("no program").dim().to_string(),
    };
    if grades.len() <= ROWS_LISTED {
        let mut rows = vec![
            ["Student", "", "Score"]
                .map(String::from)
                .into_iter()
                .chain(exercises.iter().map(|(name, _)| safe_line(name)))
                .collect(),
        ];
        rows.extend(grades.iter().map(|grade| {
            let start = [safe_line(&grade.student.label()), late(grade.is_late()), score(grade.score())];
            start.into_iter().chain(grade.marks.iter().map(result)).collect::<Vec<_>>()
        }));
        terminal.table(&rows);
    }
    let passed_over = gradebook.passed_over();
    if passed_over.len() <= ROWS_LISTED {
        print_list(terminal, "Passed over", passed_over.iter().map(|it| format!("{}: {}", it.file, it.reason)));
    } else {
        terminal.say(format!("\n{} were passed over; the report lists them.", counted(passed_over.len(), "file")));
    }
    print_list(
        terminal,
        "Grades that moved",
        moved.iter().map(|it| format!("{}: {} → {}", it.label, score(it.from), score(it.to))),
    );
    let marks = || grades.iter().flat_map(|grade| &grade.marks);
    let judged = marks().filter(|mark| mark.is_new).count();
    let kept = marks().filter(|mark| !mark.is_new && mark.verdict.is_some()).count();
    terminal.say(format!(
        "\n{} in {}, seed {}: {} judged, {kept} unchanged.\nWritten to {}: {}",
        counted(grades.len(), "student"),
        class.platform.title(),
        gradebook.seed,
        counted(judged, "program"),
        safe_line(&out.to_string_lossy()),
        written.join(", ")
    ));
    for grade in grades {
        gradebook
            .notes(grade)
            .iter()
            .for_each(|note| terminal.warn(&safe_line(&format!("{}: {note}", grade.student.label()))));
    }
    if !terminal.json {
        return Ok(());
    }
    terminal.document(&json!({
        "format": 1, "platform": class.platform, "seed": gradebook.seed, "points": number(gradebook.points()), "judged": judged,
        "students": grades.iter().map(|grade| student_json(gradebook, grade)).collect::<Vec<_>>(),
        "passed_over": passed_over, "moved": moved, "hunts": hunts, "similar": likeness.map(Likeness::document),
    }))
}
