//! `submit`, `grade` and the site take the same program from a student's folder.

use crate::{site::harness::Server, support::*};
use serde_json::json;
use std::collections::BTreeMap;

type Files<'a> = &'a [(&'a str, &'a str)];

const ADD_C: &str = "long add(long a, long b) { return a + b; }\n";
const SCANNER: &str = "java.util.Scanner in = new java.util.Scanner(System.in);";

fn main_c(first: &str) -> String {
    format!("{first}\n{}", SUM_C.replace("a + b", "add(a, b)"))
}

/// Hands each project to `course/sum` in all three ways.
fn all_are_accepted(desk: &Desk, projects: &[(&str, Files)]) {
    for (name, files) in projects {
        desk.write_all(&format!("class/{name}"), files);
        let judgement = desk.run(&["submit", "course/sum", &format!("class/{name}"), "--json"]).json();
        assert_eq!(judgement["verdict"], "AC", "{name}: {judgement:#}");
    }
    desk.write("class/zoe/sum.c", SUM_C);
    let graded = desk.run(&["grade", "course/sum", "class", "--out=out", "--json"]).json();
    let students = graded["students"].as_array().unwrap();
    let accepted = students.iter().filter(|student| student["verdict"] == "AC").count();
    assert!(students.len() == projects.len() + 1 && accepted >= projects.len(), "{graded:#}");
    assert!(students.iter().all(|it| it["verdict"] == "AC" || it["student"] == "zoe"), "{graded:#}");

    let server = Server::start(desk, &[]);
    for (name, files) in projects {
        let student = server.student(name);
        let others = BTreeMap::from_iter(files[1..].iter().copied());
        let handin = json!({"problem": "sum", "file_name": files[0].0, "source": files[0].1, "files": others});
        let judged = student.when(student.hand_in(handin), "done");
        assert_eq!(judged["verdict"], "AC", "{name}: {judged:#}");
    }
}

fn with_course() -> Desk {
    let desk = Desk::new();
    desk.write_all("course/sum", &[("1.in", "1 2\n"), ("1.ans", "3\n")]);
    desk
}

#[test]
fn python_keeps_its_data_modules_and_namesakes() {
    let after = |code: &str| format!("{code}\n{SUM_PY}");
    let data = after("assert open('Zero.TXT').read() == open('level' + '-1.txt').read()\nopen('log', 'w')");
    let modules = after("from calc import (\n    ops,\n)\nimport importlib\nimportlib.import_module('pl' + 'ugin')");
    let namesakes = after("import reading.util, logic.util");
    let nested = after("from src.parts import ops\nopen('near.txt'), open('far.txt'), open('../far.txt')");
    all_are_accepted(
        &with_course(),
        &[
            ("data", &[("main.py", &data), ("zero.txt", "0"), ("level-1.txt", "0"), ("README.md", "Run it.")]),
            (
                "modules",
                &[("main.py", &modules), ("calc/ops.py", "x = 1"), ("plugin.py", "x = 1"), ("old.py", "def (")],
            ),
            ("namesakes", &[("main.py", &namesakes), ("reading/util.py", "x = 1"), ("logic/util.py", "x = 2")]),
            (
                "nested",
                &[("src/app.py", &nested), ("src/parts/ops.py", "x = 1"), ("src/near.txt", ""), ("far.txt", "")],
            ),
            (
                "venv",
                &[("app.py", SUM_PY), ("env/pyvenv.cfg", ""), ("env/bin/main.py", "1/0"), ("app.verdict.json", "")],
            ),
        ],
    );
}

#[test]
fn c_is_built_from_an_ides_folder() {
    let declared = main_c("long add(long, long);");
    let header = "long add(long, long);\n";
    all_are_accepted(
        &with_course(),
        &[
            ("cmake", &[("main.c", SUM_C), ("cmake-build-debug/CMakeFiles/id.c", "int main(void) {}"), ("x.py", "1")]),
            ("included", &[("main.c", &main_c("#include \"add.c\"")), ("add.c", ADD_C)]),
            (
                "windows",
                &[("src/main.c", &main_c("#include \"add.h\"")), ("src/add.c", ADD_C), ("include/Add.h", header)],
            ),
            ("namesakes", &[("main.c", &declared), ("a/util.c", "int unused;"), ("b/util.c", ADD_C)]),
            (
                "drafts",
                &[("main.c", &main_c("#include \"add.h\"")), ("add.h", header), ("add.c", ADD_C), ("old.c", ADD_C)],
            ),
        ],
    );
}

#[test]
fn java_and_go_are_built_from_their_projects() {
    let java = format!(
        "package lab; public class App {{ public static void main(String[] words) throws Exception {{ {SCANNER}
        Class.forName(\"lab.Plugin\"); int zero = new java.util.Scanner(new java.io.File(\"zero.txt\")).nextInt();
        System.out.println(in.nextInt() + in.nextInt() + zero); }} }}"
    );
    let eclipse: Files = &[
        ("src/lab/App.java", &java),
        ("src/lab/Plugin.java", "package lab; class Plugin {}"),
        ("src/module-info.java", "module lab {}"),
        ("test/AppTest.java", "import org.junit.Test; class AppTest {}"),
        ("zero.txt", "0"),
    ];
    let go = "package main\nimport (\n\"fmt\"\n\"lab/calc\"\n)\nfunc main() { var a, b int; fmt.Scan(&a, &b); fmt.Println(calc.Add(a, b)) }";
    let calc = "package calc\nfunc Add(a, b int) int { return a + b }";
    let module: Files = &[("main.go", go), ("calc/calc.go", calc), ("go.mod", "module lab\n\ngo 1.99.1\n")];
    all_are_accepted(&with_course(), &[("eclipse", eclipse), ("module", module)]);
}

#[test]
fn a_teachers_main_gets_all_of_the_students_classes() {
    let driver = format!(
        "public class Main {{ public static void main(String[] words) {{ {SCANNER}
        System.out.println(new Adder().add(in.nextInt(), new Term(in.nextInt()).value)); }} }}"
    );
    let desk = Desk::with_package(CURRENT, &[("include/java/Main.java", &driver)]);
    std::fs::create_dir(desk.path("course")).unwrap();
    std::fs::rename(desk.path("p"), desk.path("course/sum")).unwrap();
    let classes = [
        ("Adder.java", "public class Adder { int add(int first, int second) { return first + second; } }"),
        ("Term.java", "class Term { int value; Term(int it) { value = it; } }"),
        ("Trial.java", "class Trial { public static void main(String[] words) { new Adder(); } }"),
    ];
    all_are_accepted(&desk, &[("plain", &classes[..2]), ("trial", &classes)]);
}

#[test]
fn the_current_work_is_judged_and_not_what_lies_beside_it() {
    let wrong_add = ADD_C.replace('+', "-");
    let includes = main_c("#include \"add.h\"");
    let declared = main_c("long add(long, long);");
    let java = |name: &str, how: &str| {
        format!(
            "public class {name} {{ public {how} void main(String[] a) {{ {SCANNER} System.out.println(in.nextInt() + in.nextInt()); }} }}"
        )
    };
    let guarded = format!("if __name__ == '__main__': {SUM_PY}");
    let projects: &[(&str, Files)] = &[
        ("WA", &[("src/main.c", &includes), ("include/add.h", &wrong_add), ("backup/add.h", ADD_C)]),
        ("AC", &[("main.c", &declared), ("src/add.c", ADD_C), ("backup/add.c", &wrong_add), ("add_old.c", ADD_C)]),
        ("WA", &[("main.c", &declared), ("add.c", ADD_C), ("add2.c", &wrong_add), ("Makefile", "a: main.o add2.o")]),
        ("CE", &[("main.c", &SUM_C.replace("main", "mian")), ("main_old.c", SUM_C)]),
        (
            "CE",
            &[
                ("Main.java", &java("Main", "private").replace("public private", "private")),
                ("MainOld.java", &java("MainOld", "static")),
            ],
        ),
        ("AC", &[("main.py", &guarded), ("try.py", "import main")]),
        ("AC", &[("lab.py", SUM_PY), ("main.py", "print('Hi, PyCharm')"), ("sum.py", "def add(a, b): return a + b")]),
        ("AC", &[("app.js", "console.log(require('./lib'))"), ("lib/index.js", "module.exports = 3")]),
        (
            "AC",
            &[
                ("a.py", &format!("open('out/log', 'w'), open('in\\\\x.txt')\n{SUM_PY}")),
                ("out/.gitkeep", ""),
                ("in/x.txt", ""),
            ],
        ),
        (
            "AC",
            &[
                ("Cargo.toml", "name = \"my-lab\""),
                ("src/lib.rs", "pub const SUM: u8 = 3;"),
                ("src/main.rs", "fn main() { println!(\"{}\", my_lab::SUM) }"),
            ],
        ),
    ];
    let desk = with_course();
    for (number, (verdict, files)) in projects.iter().enumerate() {
        desk.write_all(&format!("class/{number}"), files);
        assert_verdict(&desk.run(&["submit", "course/sum", &format!("class/{number}"), "--json"]).json(), verdict);
    }
    let graded = desk.run(&["grade", "course/sum", "class", "--out=out", "--json"]).json();
    let verdicts: Vec<_> =
        graded["students"].as_array().unwrap().iter().map(|it| it["verdict"].as_str().unwrap()).collect();
    assert_eq!(verdicts, Vec::from_iter(projects.iter().map(|(verdict, _)| *verdict)));

    desk.write_all(
        "clash",
        &[("main.c", &includes), ("add.h", "long add();"), ("add.c", ADD_C), ("add2.c", &wrong_add)],
    );
    desk.run(&["submit", "course/sum", "clash"]).expect(0, "it builds only without add2.c");
}

#[test]
fn of_several_programs_submit_names_the_one_that_it_takes() {
    let desk = Desk::with_sum();
    desk.write_all("lab", &[("sum.py", SUM_PY), ("main.py", "print('Hi')")]);
    desk.run(&["submit", "sum", "lab"]).expect(0, "sum.py is taken as the program, and not main.py");
    desk.run(&["submit", "sum", "lab", "--start=main.py"]).expect(1, "Hi");
    desk.run(&["submit", "sum", "lab", "--start=other.py"]).expect(2, "holds no other.py");
}

#[test]
fn python_that_is_chosen_on_the_site_is_not_run_as_pypy() {
    let desk = Desk::with_package(CURRENT, &[]);
    std::fs::create_dir(desk.path("course")).unwrap();
    std::fs::rename(desk.path("p"), desk.path("course/sum")).unwrap();
    let server = Server::start(&desk, &[]);
    let student = server.student("ada");
    for (chosen, run_as) in [(json!("python3"), "python3"), (json!(null), "pypy3")] {
        let handin = json!({"problem": "sum", "file_name": "a.py", "source": SUM_PY, "language": chosen});
        assert_eq!(student.when(student.hand_in(handin), "done")["judgement"]["language"], run_as);
    }
}
