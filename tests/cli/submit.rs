use crate::support::*;
use serde_json::{Value, json};
use std::fs;

#[test]
fn every_twin_prime_program_gets_its_expected_verdict() {
    let desk = Desk::new();
    let table = fs::read_to_string(case_file("twinprimes/expected.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert_eq!(rows.len() + 1, fs::read_dir(case_file("twinprimes")).unwrap().count());
    for row in rows {
        let path = case_file(&format!("twinprimes/{}", row[0]));
        let (verdict, flag) = row[1].split_once(" with ").unwrap_or((row[1], "--jobs=2"));
        let ran = desk.run(&["submit", "twinprimes", &path, "--json", "--seed=1", flag]);
        assert_verdict(&ran.json(), verdict);
        assert_eq!(ran.status, i32::from(verdict != "AC"), "{}", row[0]);
        assert_eq!(desk.read(&format!("{}.verdict.json", row[0])), ran.stdout);
    }
    let edges: Value = serde_json::from_str(&desk.read("wrong_at_block_edges.c.verdict.json")).unwrap();
    assert_eq!(edges["failure"]["query"].as_str().unwrap().parse::<u32>().unwrap() % 65536, 0);
}

#[test]
fn the_verdict_file_has_the_documented_fields() {
    let desk = Desk::with_sum();
    let judgement = desk.submit("sum", "mine.py", "print(3)");
    for (field, value) in json!({"format": 1, "problem": "sum", "submission": "mine.py", "language": "python3", "verdict": "WA", "score": 0}).as_object().unwrap() {
        assert_eq!(&judgement[field], value);
    }
    for (field, value) in
        json!({"case": "2", "line": 1, "input": "20 22\n", "expected": "42", "got": "3"}).as_object().unwrap()
    {
        assert_eq!(&judgement["failure"][field], value);
    }
    assert!(
        judgement["cases"][0]["memory_kib"].as_u64().unwrap() > 1000
            && judgement["cases"][0]["cpu_ms"].as_f64().unwrap() > 0.0
    );
    assert!(desk.submit("sum", "mine.py", SUM_PY).get("failure").is_none());
}

#[test]
fn the_first_failure_in_case_order_is_reported_however_many_jobs_run() {
    let desk = Desk::new();
    (1..=12)
        .for_each(|n| desk.write_all("p", &[(&format!("{n}.in"), &format!("{n}\n")), (&format!("{n}.out"), "ok\n")]));
    desk.write(
        "slow.py",
        "import time\nn = int(input())\ntime.sleep(0.3 * (n == 2))\nprint('ok' if n in (1, 3) else 'no')",
    );
    for jobs in ["1", "8"] {
        let judgement = desk.run(&["submit", "p", "slow.py", "--json", "--jobs", jobs]).json();
        assert_eq!((&judgement["failure"]["case"], judgement["cases"].as_array().unwrap().len()), (&json!("2"), 2));
    }
    let all = desk.run(&["submit", "p", "slow.py", "--json", "--all-cases"]).json();
    assert_eq!((&all["failure"]["case"], &all["cases"][11]["name"]), (&json!("2"), &json!("12")));
}

#[test]
fn the_terminal_explains_each_kind_of_failure() {
    let desk = Desk::with_sum();
    desk.write("My Work.c", "int main() { return x; }")
        .run(&["submit", "sum", "My Work.c"])
        .expect(1, "My Work.c:1:21: error");
    desk.write(
        "null.c",
        "#include <stdio.h>\nint main() { fputs(\"last words\", stderr); return *(volatile int *)0; }",
    );
    desk.run(&["submit", "sum", "null.c"]).expect(1, "segmentation fault").expect(1, "last words");
    desk.write("random.py", "import random\nrandom.seed(1)\n1 / 0")
        .run(&["submit", "sum", "random.py"])
        .expect(1, "File \"random.py\", line 3");
    let ran =
        desk.write("escape.py", "print('\\x1b[2J')").run(&["submit", "sum", "escape.py"]).expect(1, "expected  3");
    assert!(!ran.stdout.contains('\x1b'));
}

#[test]
fn history_keeps_each_judgement_with_its_source() {
    let desk = Desk::with_sum();
    desk.submit("sum", "a.py", "print(3) # first");
    desk.submit("sum", "a.py", SUM_PY);
    let history = desk.run(&["history", "--json"]).json();
    assert_eq!((&history["judgements"][0]["verdict"], &history["judgements"][1]["id"]), (&json!("AC"), &json!(1)));
    desk.run(&["show", "1"]).expect(0, "print(3) # first").expect(0, "Wrong answer");
    desk.run(&["show", "9"]).expect(2, "no judgement 9");
}

#[test]
fn tests_saved_on_windows_judge_like_clean_ones() {
    let desk = Desk::new();
    let utf16: Vec<u8> = "\u{feff}b\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    desk.write("p/A.IN", "\u{feff}a\r\n")
        .write("p/a.Out", "\u{feff}1\r\n")
        .write("p/b.in", utf16)
        .write("p/b.ans", "1");
    desk.write("p/assize.toml", "\u{feff}[limits]\r\nseconds = 5\r\n");
    let judgement = desk.submit("p", "length.py", "import sys\nprint(len(sys.stdin.buffer.read()) - 1)");
    assert_verdict(&judgement, "AC");
    assert_eq!((judgement["cases"].as_array().unwrap().len(), &judgement["limits"]["seconds"]), (2, &json!(5.0)));
}

#[test]
fn the_bundled_problems_are_listed_with_their_statements() {
    let desk = Desk::new();
    assert_eq!(desk.run(&["problems", "--json"]).json()["problems"].as_array().unwrap().len(), 6);
    desk.run(&["problems", "twinprimes"]).expect(0, "sample/1 input");
}

#[test]
fn tests_are_found_as_teachers_name_them_and_strays_are_named() {
    for (input, answer) in [
        ("1.in.txt", "1.out.txt"),
        ("input1.txt", "output1.txt"),
        ("in/1.in", "out/1.out"),
        ("input/input01.txt", "output/output01.txt"),
        ("test1/input.txt", "test1/expected.txt"),
    ] {
        let desk = Desk::new();
        desk.write_all("course/p", &[(input, "1 2\n"), (answer, "3\n"), ("a.out", "")]);
        desk.write("class/a.py", SUM_PY).run(&["submit", "course/p", "class/a.py"]).expect(0, "passed 1 of 1");
        assert_eq!(
            desk.run(&["grade", "course", "class", "--dry-run", "--json"]).json()["students"][0]["exercises"][0]["problem"],
            "p"
        );
        desk.write("course/p/test8.out", "1\n");
        desk.run(&["submit", "course/p", "class/a.py"]).expect(2, "test8.out: this answer has no input");
    }
}
