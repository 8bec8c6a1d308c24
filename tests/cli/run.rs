//! `assize run`.

use crate::support::*;
use std::fs::File;

fn run(desk: &Desk, input: &str, arguments: &[&str]) -> Ran {
    let input = File::open(desk.write("input", input).path("input")).unwrap();
    desk.command(&[&["run"], arguments].concat()).stdin(input).output().unwrap().into()
}

#[test]
fn standard_output_is_the_programs_alone() {
    let desk = Desk::new();
    desk.write("a.py", "import sys\nprint(input(), *sys.argv[1:], end='')\nprint('noise', file=sys.stderr)");
    let ran = run(&desk, "hello\n", &["a.py", "--", "-n", "a b"]).expect(0, "noise");
    assert_eq!(ran.stdout, "hello -n a b");
}

#[test]
fn each_failure_has_its_verdict() {
    let desk = Desk::with_sum();
    desk.write("sum/assize.toml", "[limits]\nseconds = 0.2\nmemory_mib = 32");
    for (name, source, verdict) in [
        ("a.c", "int main(void) { for (;;); }", "TLE"),
        ("a.c", "no program", "CE"),
        ("a.c", "int main(void) { return 1; }", "RTE"),
        ("a.py", "x = b'x' * (100 << 20)", "MLE"),
    ] {
        desk.write(name, source);
        assert_verdict(&run(&desk, "", &[name, "--problem", "sum", "--json"]).expect(1, "").json(), verdict);
    }
    run(&desk, "", &["a.py", "--problem", "sum", "--memory", "200", "--seconds", "5"]).expect(0, "ended well");
}

#[test]
fn the_program_is_in_the_sandbox_and_a_problems_input_is_tidied() {
    let desk = Desk::with_sum();
    desk.write("a.py", format!("import os\nprint(os.path.exists({:?}), int(input()))", desk.path("sum")));
    assert_eq!(run(&desk, "\u{feff}12\r\n", &["a.py", "--problem", "sum"]).expect(0, "").stdout, "False 12\n");
}
