//! Warm interpreters, progress in a log, and the query that hangs.

use crate::support::*;
use std::process::Command;

/// With `p/`, whose table holds what a reference prints for each number up to `most`.
fn with_reference(name: &str, code: &str, most: u32) -> Desk {
    let desk = Desk::new();
    let model = format!("[input]\nformat = ['n']\nvalues.n = {{ int = [1, {most}] }}");
    desk.write("p/assize.toml", format!("reference = '{name}'\nprecompute = true\n{model}"))
        .write(&format!("p/{name}"), code);
    desk
}

fn stored_answers(desk: &Desk) -> Vec<String> {
    desk.run(&["precompute", "p"]).expect(0, "Stored");
    let table = assize_judge::files::entries(&desk.path("home/cache/tables")).unwrap().remove(0);
    let dump = Command::new("sqlite3").arg(table).arg("SELECT answer FROM answers ORDER BY row").output().unwrap();
    String::from_utf8(dump.stdout).unwrap().split_whitespace().map(String::from).collect()
}

#[test]
fn a_warm_interpreter_carries_nothing_from_one_run_to_the_next() {
    let wanted: Vec<String> = (1..=12).map(|n| n.to_string()).collect();
    for code in [
        "def f(n, seen=[]):\n    seen.append(n)\n    return sum(seen)\nprint(f(int(input())))\nexit()",
        "import math\ntry: math.total += int(input())\nexcept AttributeError: math.total = int(input())\nprint(math.total)",
        "import sys\nprint(int(sys.stdin.buffer.read()) + sys.getrecursionlimit() - 1000)\nsys.setrecursionlimit(5000)",
        "import decimal\ndecimal.getcontext().prec += int(open(0).read())\nprint(decimal.getcontext().prec - 28)",
        "with open('log', 'a') as log: log.write('x' * int(input()))\nprint(len(open('log').read()))",
        "import atexit\natexit.register(print, input())",
        "class Last:\n    def __del__(self): print(self.n)\nlast = Last()\nlast.n = input()\nlast.me = last",
    ] {
        assert_eq!(stored_answers(&with_reference("ref.py", code, 12)), wanted, "{code}");
    }
}

#[test]
fn a_long_build_says_how_long_it_will_take_where_there_is_no_terminal() {
    let desk = with_reference("ref.py", "import time\ntime.sleep(0.2)\nprint(input())", 30);
    let ran = desk.run(&["precompute", "p", "--jobs=1", "--json"]).expect(0, "Building the answer table: ");
    assert!(ran.stderr.contains(" of 30 (") && ran.stderr.contains(" s left\n"), "{}", ran.stderr);
    assert_eq!(ran.json()["rows"], 30);
}

#[test]
fn a_time_out_is_narrowed_to_the_query_that_hangs() {
    let desk = Desk::with_squares(1000, "precompute = true\n[limits]\nseconds = 0.5");
    let hangs = squares_but("if (n == 617) for (;;) {}");
    let judgement = desk.submit("p", "hangs.c", &hangs);
    assert_verdict(&judgement, "TLE");
    assert_eq!([&judgement["failure"]["input"], &judgement["failure"]["query"]], ["1\n617\n", "617"]);

    desk.write_all("p", &[("1.in", "3\n1\n617\n2\n"), ("1.ans", "1\n380689\n4\n")]);
    desk.run(&["submit", "p", "hangs.c"]).expect(1, "The query that it fails on\n    617");
}

#[test]
fn a_failing_reference_is_narrowed_to_its_query() {
    let desk = Desk::with_squares(1000, "precompute = true");
    desk.write("p/ref.c", squares_but("if (n == 617) abort()"));
    desk.run(&["precompute", "p"]).expect(3, "on this query:\n617");
}
