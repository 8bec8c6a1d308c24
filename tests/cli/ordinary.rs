//! What coursework does with its language and its library is judged as it runs at home.

use crate::support::*;
use serde_json::Value;
use std::{fs, os::unix::fs::PermissionsExt, process::Command};

#[track_caller]
fn accepts(name: &str, source: &str) {
    assert_verdict(&Desk::with_sum().submit("sum", name, source), "AC");
}

#[test]
fn pythons_library_works_where_it_needs_no_network_and_no_process() {
    let uses = [
        "import asyncio\nasync def main(): await asyncio.to_thread(int)\nasyncio.run(main())",
        "from multiprocessing.pool import ThreadPool\nassert ThreadPool(2).map(abs, [-1]) == [1]",
        "import sqlite3\nfor mode in 'delete', 'wal': sqlite3.connect(mode).executescript(f'pragma journal_mode={mode}; create table t(x)')",
        "import shutil\nshutil.copy2(__file__, 'copy')\nassert open('copy').read() == open(__file__).read()",
        "import getpass, os, pwd\nassert getpass.getuser() == pwd.getpwuid(os.getuid()).pw_name",
        "import fcntl, os\nfcntl.flock(open('lock', 'w'), fcntl.LOCK_EX)\nos.mkfifo('pipe')",
        "import pathlib\npathlib.Path(__file__).with_name('notes.txt').write_text('beside the script')",
        "import threading\ngo = threading.Event()\nfor _ in range(1000): threading.Thread(target=go.wait).start()\ngo.set()",
    ];
    uses.iter().for_each(|code| accepts("a.py", &format!("{code}\n{SUM_PY}")));
}

#[test]
fn java_and_node_open_copy_and_lock_files() {
    let java = "import java.io.*; import java.nio.file.*; import java.util.*;
        public class Sum { public static void main(String[] arguments) throws Exception {
            Files.copy(System.in, Path.of(\"first\"));
            Path second = Files.copy(Path.of(\"first\"), Files.createTempDirectory(null).resolve(\"second\"));
            new RandomAccessFile(second.toFile(), \"rw\").getChannel().lock();
            Scanner in = new Scanner(second.toFile());
            System.out.println(in.nextInt() + in.nextInt()); } }";
    accepts("Sum.java", java);
    let node = "const fs = require('fs'); fs.writeFileSync('a', fs.readFileSync(0)); fs.copyFileSync('a', 'b');
        console.log(fs.readFileSync('b', 'utf8').split(' ').map(Number).reduce((a, b) => a + b));";
    accepts("a.js", node);
}

#[test]
fn online_judge_is_defined() {
    let guarded = format!("#ifndef ONLINE_JUDGE\n#error at home\n#endif\n{SUM_C}");
    accepts("a.c", &guarded);
    accepts("a.cpp", &guarded);
    accepts("a.py", &format!("import os\nassert 'ONLINE_JUDGE' in os.environ\n{SUM_PY}"));
}

const SUM_RS: &str = "let text = std::io::read_to_string(std::io::stdin()).unwrap();
    println!(\"{}\", text.split_whitespace().map(|word| word.parse::<i64>().unwrap()).sum::<i64>());";

#[test]
fn a_program_for_an_older_or_a_newer_compiler_builds() {
    accepts("c23.c", &format!("bool is_new = true;\n{SUM_C}"));
    accepts("c89.c", "main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b); return 0; }");
    accepts("headers.cpp", &format!("#include <iostream>\nint most = std::numeric_limits<int>::max();\n{SUM_C}"));
    accepts("pointer.cpp", &format!("#include <iostream>\nvoid read(char *word) {{ std::cin >> word; }}\n{SUM_C}"));
    accepts("old.rs", &format!("fn main() {{ let gen = 0; {SUM_RS} }}"));
    accepts("new.rs", &format!("fn main() {{ if let Some(1) = Some(1) && true {{ {SUM_RS} }} }}"));
}

#[test]
fn a_cargo_project_is_built_in_its_own_edition() {
    // Before 2024, the borrow lasts through the `else`.
    let borrows =
        "let cell = std::cell::RefCell::new(None); if let Some(()) = *cell.borrow() {} else { cell.replace(None); }";
    for (edition, verdict) in [("2024", "AC"), ("2021", "RTE")] {
        let desk = Desk::with_sum();
        desk.write("lab/Cargo.toml", format!("[package]\nedition = \"{edition}\"\n"));
        desk.write("lab/src/main.rs", format!("fn main() {{ {borrows} {SUM_RS} }}"));
        assert_verdict(&desk.run(&["submit", "sum", "lab", "--json"]).json(), verdict);
    }
}

fn submit_with_path(desk: &Desk, folder: &str, program: &str) -> Value {
    fs::set_permissions(desk.path(""), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", desk.path(folder).display(), std::env::var("PATH").unwrap());
    Ran::from(desk.command(&["submit", "sum", program, "--json"]).env("PATH", path).output().unwrap()).json()
}

#[test]
fn a_compiler_gets_only_the_flags_that_it_knows_and_those_that_it_needs() {
    // One is as g++ 10, and one as gcc 14 with a program that gcc 12 accepts.
    let old = "case $* in *++23*) exit 1;; esac";
    let strict = "case $* in *--version*|*-print-*) ;; *-fsyntax-only*) exit;; *-fpermissive*) ;; *) exit 1;; esac";
    for (tool, behaviour, program) in [("g++", old, "a.cpp"), ("gcc", strict, "a.c")] {
        let desk = Desk::with_sum();
        let wrapper = format!("tools/bin/{tool}");
        desk.write(&wrapper, format!("#!/bin/sh\n{behaviour}\nexec /usr/bin/{tool} \"$@\"\n")).write(program, SUM_C);
        fs::set_permissions(desk.path(&wrapper), fs::Permissions::from_mode(0o755)).unwrap();
        assert_verdict(&submit_with_path(&desk, "tools/bin", program), "AC");
    }
}

#[test]
fn the_active_virtual_environment_lends_its_libraries() {
    let desk = Desk::with_sum();
    assert!(
        Command::new("python3").args(["-m", "venv", "--without-pip"]).arg(desk.path("env")).status().unwrap().success()
    );
    let version = fs::read_dir(desk.path("env/lib")).unwrap().next().unwrap().unwrap().path();
    fs::write(version.join("site-packages/course.py"), SUM_PY).unwrap();
    desk.write("a.py", "import course");
    assert_verdict(&submit_with_path(&desk, "env/bin", "a.py"), "AC");
    assert_verdict(&submit_with_path(&desk, "nowhere", "a.py"), "RTE");
}

#[test]
fn a_program_prints_the_same_on_every_run() {
    let unset =
        "#include <stdio.h>\nint main(void) { scanf(\"%*d\"); volatile unsigned long left[4096]; unsigned long sum = 0;
        for (int i = 0; i < 4096; i++) sum = sum * 31 + left[i]; printf(\"%lu\\n\", sum); }";
    let programs = [
        ("unset.c", unset),
        ("set.py", "print(*set('the quick brown fox jumps'), id(object()))"),
        ("set.rs", "fn main() { println!(\"{:?}\", (0..50).collect::<std::collections::HashSet<i32>>()); }"),
    ];
    for (name, source) in programs {
        let desk = Desk::with_sum();
        let printed = [(); 3].map(|()| desk.submit("sum", name, source)["failure"]["got"].clone());
        assert!(printed[0].is_string() && printed.iter().all(|it| *it == printed[0]), "{name}: {printed:?}");
        assert_ne!(printed[0], "0", "unset memory is not made zero");
    }
}

#[test]
fn a_file_that_is_not_utf8_gets_no_verdict_where_that_may_be_why_it_fails() {
    let desk = Desk::new();
    desk.write_all("p", &[("1.in", "5\n"), ("1.ans", "5°\n")]);
    desk.write("class/garbled.py", b"print(input() + '\xb0')").write("class/wrong.py", b"print(5)  # in \xb0");
    desk.write("class/data/main.py", "print(input() + open('unit.txt').read())").write("class/data/unit.txt", b"\xb0");
    desk.run(&["submit", "p", "class/garbled.py"]).expect(3, "garbled.py is not saved as UTF-8");
    desk.run(&["grade", "p", "class", "--out=out"]).expect(3, "unit.txt is not saved as UTF-8");
    let flagged: Vec<_> = desk.read("out/grades.csv").lines().skip(1).map(|row| row.contains("UTF-8")).collect();
    assert_eq!(flagged, [true, true, false]);
    assert!(desk.read("out/feedback/garbled.html").contains("save it as UTF-8"));
}

#[test]
fn tests_as_they_are_typed_and_saved_are_read_or_named() {
    let desk = Desk::new();
    desk.write("long/1.in", "a".repeat(70_000) + "\r\n").write("long/1.ans", "70000\r\n");
    let count = "#include <stdio.h>\nint main(void) { int n = 0; while (getchar() != '\\n' && n < 1e5) n++; printf(\"%d\\n\", n); }";
    assert_verdict(&desk.submit("long", "count.c", count), "AC");

    desk.write_all("typed", &[("1.in", "abc"), ("1.ans", "3\n")]);
    assert_verdict(&desk.submit("typed", "count.c", count), "AC");
    assert_verdict(&desk.submit("typed", "wrong.py", "print(5)"), "WA");

    desk.write_all(
        "marked",
        &[("assize.toml", "compare = 'exact'"), ("T1/SUM.INP", "1 2\n"), ("T1/SUM.OUT", "\u{feff}3\n")],
    );
    assert_verdict(&desk.submit("marked", "a.c", SUM_C), "AC");
}

#[test]
fn a_build_that_is_too_large_says_so() {
    let judgement = Desk::with_sum().submit("sum", "a.c", format!("long table[50000000] = {{1}};\n{SUM_C}"));
    assert_says(&judgement["failure"]["message"], "The build is too large");
}
