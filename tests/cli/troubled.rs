//! A machine that is in doubt gives no verdict, and nothing from it is used again.

use crate::{hunt::sum_after, support::*};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::Value;
use std::{
    fs,
    io::Write,
    path::PathBuf,
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

const GRADE: [&str; 6] = ["grade", "sum", "class", "--out=out", "--jobs=1", "--json"];

fn under_ulimit(desk: &Desk, limit: &str, program: &str) -> Ran {
    let mut shell = Command::new("bash");
    shell.args(["-c", &format!("ulimit {limit} && exec \"$0\" submit sum {program}"), BINARY]);
    shell.current_dir(desk.path("")).env("ASSIZE_HOME", desk.path("home")).env("ASSIZE_NO_BACKGROUND", "1");
    shell.output().unwrap().into()
}

fn scores(ran: Ran) -> Vec<Option<f64>> {
    ran.json()["students"].as_array().unwrap().iter().map(|it| it["score"].as_f64()).collect()
}

/// The files of the cache whose paths end so. There must be some.
fn cached(desk: &Desk, ending: &str) -> Vec<PathBuf> {
    let all = walkdir::WalkDir::new(desk.path("home/cache")).into_iter().map(|entry| entry.unwrap().into_path());
    let found: Vec<PathBuf> = all.filter(|path| path.to_string_lossy().ends_with(ending)).collect();
    assert!(!found.is_empty(), "the cache has no {ending}");
    found
}

/// Starts to grade two right programs that nap, and returns once the first has its verdict.
fn halfway(desk: &Desk, source: &str) -> Child {
    for name in ["a", "b"] {
        desk.write(&format!("class/{name}.c"), format!("// {name}\n#include <unistd.h>\n{source}"));
    }
    let judge = desk.command(&GRADE).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    eventually("one student is judged", || desk.path("out/verdicts/a.verdict.json").exists().then_some(()));
    judge
}

fn assert_no_wrong_grade(judge: Child) {
    let ran = Ran::from(judge.wait_with_output().unwrap());
    let graded: Value = serde_json::from_str(&ran.stdout).unwrap_or_default();
    let score = &graded["students"][1]["score"];
    assert!(ran.status == 0 && *score == 100 || ran.status == 3 && score.is_null(), "{}{}", ran.stdout, ran.stderr);
}

#[test]
fn the_callers_soft_limits_are_lifted_and_its_hard_ones_fail_nobody() {
    let desk = Desk::with_sum();
    let reserves = sum_after("if (mmap(0, 1L << 33, 0, MAP_PRIVATE | MAP_ANON, -1, 0) == MAP_FAILED) return 1");
    desk.write("wide.c", format!("#include <sys/mman.h>\n{reserves}"));
    under_ulimit(&desk, "-S -v 4000000", "wide.c").expect(0, "Accepted");

    desk.write("deep.c", sum_after("volatile char stack[40 << 20]; for (long i = 40 << 20; i--;) stack[i] = 1"));
    under_ulimit(&desk, "-s 8192", "deep.c").expect(3, "`ulimit -s` may be the cause");
    desk.run(&["submit", "sum", "deep.c"]).expect(0, "Accepted");
    under_ulimit(desk.write("wrong.c", sum_after("a++")), "-s 8192", "wrong.c").expect(1, "Wrong answer");
}

#[test]
fn a_toolchain_that_fails_its_self_test_fails_nobody() {
    for broken in ["compile = ['{tool}', '-c', 'exit(1)']", "run = ['{tool}', '-c', 'exit(1)']"] {
        let desk = Desk::with_sum();
        desk.write("home/languages.toml", format!("[python3]\n{broken}\n")).write("class/a.py", SUM_PY);
        assert_eq!(scores(desk.run(&GRADE).expect(3, "fails its self-test")), [None]);
        desk.write("home/languages.toml", "");
        assert_eq!(scores(desk.run(&GRADE).expect(0, "")), [Some(100.0)]);
    }
}

#[test]
fn a_pause_of_the_judge_is_no_time_out() {
    let desk = Desk::new();
    let lines: String = (0..100_000).map(|number| format!("{number}\n")).collect();
    desk.write_all("sum", &[("1.in", ""), ("1.ans", &lines), ("assize.toml", "[limits]\nseconds = 0.5")]);
    let source =
        "#include <stdio.h>\nint main(void) { usleep(900000); for (int i = 0; i < 100000; i++) printf(\"%d\\n\", i); }";
    let judge = halfway(&desk, source);
    let pid = Pid::from_raw(judge.id() as i32);
    thread::sleep(Duration::from_millis(700));
    kill(pid, Signal::SIGSTOP).unwrap();
    thread::sleep(Duration::from_secs(4));
    kill(pid, Signal::SIGCONT).unwrap();
    assert_eq!(scores(judge.wait_with_output().unwrap().into()), [Some(100.0); 2]);
}

#[test]
fn a_test_that_is_edited_in_mid_run_fails_nobody() {
    let desk = Desk::with_sum();
    let judge = halfway(&desk, &sum_after("usleep(500000)"));
    desk.write("sum/2.ans", "41\n");
    assert_no_wrong_grade(judge);
    assert_eq!(scores(desk.write("sum/2.ans", "42\n").run(&GRADE)), [Some(100.0); 2]);
}

#[test]
fn a_cache_that_is_deleted_in_mid_run_fails_nobody() {
    let desk = Desk::with_sum();
    let judge = halfway(&desk, &sum_after("usleep(500000)"));
    thread::sleep(Duration::from_millis(400));
    eventually("the cache is gone", || fs::remove_dir_all(desk.path("home/cache")).ok());
    assert_no_wrong_grade(judge);
    assert_eq!(scores(desk.run(&GRADE)), [Some(100.0); 2]);
}

#[test]
fn a_damaged_build_or_copy_of_a_problem_is_made_again() {
    let desk = Desk::new();
    desk.zip("sum.zip", &[("1.in", b"1 2\n"), ("1.ans", b"3\n")]);
    for (ending, damage) in [("/main.py", ""), ("/main.py", &SUM_PY.replace("sum", "max")), ("/1.ans", "4\n")] {
        assert_verdict(&desk.submit("sum.zip", "a.py", SUM_PY), "AC");
        cached(&desk, ending).iter().for_each(|path| fs::write(path, damage).unwrap());
        assert_verdict(&desk.submit("sum.zip", "a.py", SUM_PY), "AC");
    }
}

#[test]
fn a_damaged_precompiled_header_is_no_compile_error() {
    let desk = Desk::with_sum();
    desk.run(&["make-caches", "cpp"]).expect(0, "");
    let header = fs::File::options().write(true).open(&cached(&desk, ".gch")[0]).unwrap();
    header.set_len(header.metadata().unwrap().len() / 2).unwrap();
    assert_verdict(&desk.submit("sum", "a.cpp", format!("#include <bits/stdc++.h>\n{SUM_C}")), "AC");
}

#[test]
fn a_damaged_row_of_the_table_is_computed_again() {
    let desk = Desk::with_squares(50, "precompute = true");
    assert_verdict(&desk.submit("p", "a.c", squares_but("")), "AC");
    let table = cached(&desk, ".sqlite").into_iter().find(|path| path.parent().unwrap().ends_with("tables")).unwrap();
    let mut bytes = fs::read(&table).unwrap();
    let answer = bytes.windows(4).position(|window| window == b"2401").unwrap();
    bytes[answer] = b'3';
    fs::write(table, bytes).unwrap();
    assert_verdict(&desk.submit("p", "a.c", squares_but("")), "AC");
}

#[test]
fn no_result_outlives_a_change_of_library_language_or_judge() {
    let desk = Desk::with_sum();
    let library = desk.path("library").display().to_string();
    let settings = format!("[python3]\nlibraries = ['echo', \"{library}\\nPYTHONUSERBASE={library}\"]\n");
    desk.write("home/languages.toml", &settings).write("library/README", "");
    desk.write("class/a.py", format!("import sys\nsys.path.append('{library}')\nimport kit\nprint(kit.total())"));
    assert_eq!(scores(desk.run(&GRADE)), [Some(0.0)]);
    desk.write("library/kit.py", "def total(): return sum(map(int, input().split()))\n");
    assert_eq!(scores(desk.run(&GRADE)), [Some(100.0)]);
    assert_eq!(desk.run(&GRADE).json()["judged"], 0);

    desk.write("home/languages.toml", settings + "env = ['LESSON=2']\n");
    assert_eq!(desk.run(&GRADE).json()["judged"], 1);

    // Another process writes the copy, since a file that this one has open for writing cannot be run.
    Command::new("cp").arg(BINARY).arg(desk.path("newer")).status().unwrap();
    let mut append = Command::new("tee").arg("-a").arg(desk.path("newer")).stdin(Stdio::piped()).spawn().unwrap();
    append.stdin.take().unwrap().write_all(b"\n").unwrap();
    append.wait().unwrap();
    let mut newer = Command::new(desk.path("newer"));
    newer.args(GRADE).current_dir(desk.path("")).env("ASSIZE_HOME", desk.path("home"));
    assert_eq!(Ran::from(newer.output().unwrap()).json()["judged"], 1);
}

#[test]
fn the_databases_of_a_home_folder_use_no_shared_memory() {
    let desk = Desk::with_sum();
    desk.submit("sum", "class/a.py", SUM_PY);
    desk.run(&GRADE).expect(0, "");
    for database in ["home/assize.sqlite", "home/cache/outcomes.sqlite"] {
        // SQLite's file format has 1 here for a rollback journal, and 2 for WAL.
        assert_eq!(fs::read(desk.path(database)).unwrap()[18], 1, "{database}");
    }
}

#[test]
fn drawn_inputs_beyond_what_memory_holds_are_judged_from_disk() {
    let desk = Desk::new();
    let generator = "import sys\nprint(sys.argv[1], 1)\nprint('7' * 2_000_000)\n";
    desk.write_all("p", &[("assize.toml", "reference = 'r.c'\n[input]\ngenerator = 'g.py'\n"), ("r.c", SUM_C)]);
    let judgement = desk.write("p/g.py", generator).run(&["submit", "p", "p/r.c", "--draw=12", "--json"]).json();
    assert_verdict(&judgement, "AC");
    assert_eq!(judgement["cases"].as_array().unwrap().len(), 12);
}

#[test]
fn a_source_of_two_mebibytes_is_judged_and_an_endless_roster_is_refused() {
    let desk = Desk::with_sum();
    desk.write("class/a.py", format!("{}{SUM_PY}", "# A long table.\n".repeat(140_000)));
    assert_eq!(scores(desk.run(&GRADE)), [Some(100.0)]);
    desk.write("roster.csv", format!("Name\n{}", "Ann\n".repeat(30_000)));
    desk.run(&[&GRADE[..], &["--roster=roster.csv"]].concat()).expect(2, "it may list 20,000 people");
}
