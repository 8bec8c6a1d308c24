//! A full disk, or a kill, at each write of `grade`.

use crate::support::*;
use serde_json::Value;
use std::{fs, process::Command};

const GRADE: [&str; 6] = ["grade", "sum.zip", "canvas.zip", "--out=out", "--jobs=1", "--json"];
/// Each student's name, verdict and score.
const RIGHT: [(&str, &str, &str); 2] = [("ann", "AC", "100"), ("bo", "WA", "50")];

fn classroom() -> Desk {
    let desk = Desk::new();
    desk.zip("sum.zip", &[("1.in", b"1 2\n"), ("1.ans", b"3\n"), ("2.in", b"20 22\n"), ("2.ans", b"42\n")]);
    desk.zip("work.zip", &[("sum.py", SUM_PY.as_bytes())]);
    let work = fs::read(desk.path("work.zip")).unwrap();
    desk.zip("canvas.zip", &[("ann_1_11_work.zip", &work), ("bo_2_12_sum.py", b"print(3)\n")]);
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/faults/inject.c");
    let built =
        Command::new("gcc").args(["-shared", "-fPIC", source, "-ldl", "-o"]).arg(desk.path("inject.so")).output();
    Ran::from(built.unwrap()).expect(0, "");
    desk
}

/// Asserts that each grade in the output folder is right or left open. Returns how many are right.
fn count_right_grades(desk: &Desk, context: &str) -> usize {
    let read = |name: &str| fs::read_to_string(desk.path("out").join(name)).unwrap_or_default();
    let mut right = 0;
    for (number, (name, verdict, score)) in (1..).zip(RIGHT) {
        let cell = |file: &str, column: usize| {
            let row = read(file).lines().find(|row| row.starts_with(name)).map(String::from);
            row.map_or(String::new(), |row| row.split(',').nth(column).unwrap().trim().into())
        };
        let kept: Value =
            serde_json::from_str(&read(&format!("verdicts/{name}_{number}.verdict.json"))).unwrap_or_default();
        let kept = kept["verdict"].as_str().unwrap_or_default().replace("JE", "");
        for (found, wanted) in [(cell("grades.csv", 5), score), (cell("canvas.csv", 3), score), (kept, verdict)] {
            assert!(found == wanted || found.is_empty(), "{context}: {name} has {found}, and not {wanted}");
            right += usize::from(found == wanted);
        }
    }
    right
}

fn fail_each_write(kills: bool) {
    let desk = classroom();
    let all = 3 * RIGHT.len();
    for write in 1.. {
        ["home", "out"].into_iter().for_each(|folder| _ = fs::remove_dir_all(desk.path(folder)));
        let mut command = desk.command(&GRADE);
        command.env("LD_PRELOAD", desk.path("inject.so")).env("FAULT_FOLDER", desk.path(""));
        command.env("FAULT_AT", write.to_string()).env("FAULT_MARK", desk.path("reached"));
        command.envs(kills.then_some(("FAULT_KILLS", "1")));
        let ran = Ran::from(command.output().unwrap());
        let context = format!("write {write}, status {}, {}", ran.status, ran.stderr);
        let right = count_right_grades(&desk, &context);
        if fs::remove_file(desk.path("reached")).is_err() {
            assert!(write > 50 && right == all, "{context}");
            break;
        }
        match ran.status {
            0 => assert_eq!(right, all, "{context}"),
            -1 => assert!(kills, "{context}"),
            status => {
                let names_a_place = ["home", "out"].iter().any(|place| ran.stderr.contains(place));
                assert!(status == 3 && names_a_place && !ran.stderr.contains("install"), "{context}");
            }
        }
        desk.run(&GRADE).expect(0, "");
        assert_eq!(count_right_grades(&desk, &context), all, "the run after {context}");
    }
}

#[test]
fn a_disk_that_fills_at_any_write_gives_no_wrong_grade() {
    fail_each_write(false);
}

#[test]
fn a_kill_at_any_write_gives_no_wrong_grade() {
    fail_each_write(true);
}
