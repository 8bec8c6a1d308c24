//! `cover`, and the guidance that it lends to `hunt` and `strengthen`.

use crate::{
    hunt::{PAIR, sum_after},
    support::*,
};
use serde_json::{Value, json};
use std::io::Read;

const RARE: &str = "if (a > 1000 && 3 * a + 17 == b) b++";

#[track_caller]
fn cover(desk: &Desk, program: &str, flags: &str) -> Value {
    let words: Vec<&str> =
        ["cover", program, "--seed=1", "--json"].into_iter().chain(flags.split_whitespace()).collect();
    desk.run(&words).expect(0, "").json()["functions"].clone()
}

fn each(list: &Value, key: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

fn tally(function: &Value) -> Value {
    json!([function["covered"], function["targets"]])
}

#[test]
fn every_feasible_path_of_the_examples_is_covered() {
    let desk = Desk::new();
    for (file, covered, targets) in
        [("triangle.c", 4, 4), ("Triangle.java", 5, 5), ("shipping.cpp", 5, 5), ("sort3.py", 7, 8)]
    {
        let budget = if covered == targets { "" } else { "--budget=200" };
        let found = &cover(&desk, &case_file(&format!("cover/{file}")), &format!("--all --range=0..10^6 {budget}"))[0];
        assert_eq!(tally(found), json!([covered, targets]), "{found:#}");
        assert_eq!(each(&found["cases"], "path").len(), covered);
    }
}

#[test]
fn each_language_takes_every_kind_of_argument_and_survives_its_crashes() {
    for file in ["kinds.c", "kinds.cpp", "Kinds.java", "kinds.py"] {
        let all = cover(
            &Desk::new(),
            &case_file(&format!("cover/{file}")),
            "--all --range=0..100000 --budget=60 --call-seconds=0.5",
        );
        let of = |name: &str| {
            all.as_array().unwrap().iter().find(|it| it["name"].as_str().unwrap().ends_with(name)).unwrap()
        };
        let result_of = |name: &str, arguments: Value| {
            let case = of(name)["cases"].as_array().unwrap().iter().find(|case| case["arguments"][0] == arguments);
            case.unwrap_or_else(|| panic!("{file}: {arguments} is not in {:#}", of(name))).clone()
        };
        for (name, paths) in [("mixed", 3), ("greet", 3), ("clamp", 7), ("gcd", 2), ("perilous", 3)] {
            assert_eq!(tally(of(name)), json!([paths, paths]), "{file}: {:#}", of(name));
        }
        assert_eq!(result_of("mixed", json!(0.75))["result"], 1);
        assert_eq!(result_of("greet", json!("open sesame"))["result"], "welcome");
        assert_eq!(result_of("clamp", json!([4321]))["result"], json!([0]));
        assert_says(&result_of("arms", json!(500))["path"], "01");
        assert!(result_of("perilous", json!(13))["failure"].is_string());
        assert_says(&result_of("perilous", json!(99))["failure"], "ran out of time");
        // Only a second call in one process takes this path.
        assert_eq!(each(&of("counted")["not_found"], "path"), ["1"], "{file}");
    }
}

#[test]
fn a_file_that_one_run_leaves_is_gone_in_the_next() {
    let desk = Desk::new();
    desk.write("a.c", "#include <stdio.h>\nint f(int x) { if (fopen(\"/tmp/x\", \"r\")) return 1; return !fopen(\"/tmp/x\", \"w\"); }");
    desk.write("a.py", "import os\ndef f(x):\n    if os.path.exists('/tmp/x'): return 1\n    open('/tmp/x', 'w')\n");
    desk.write("A.java", "class A { static int f(int x) throws Exception { return new java.io.File(\"/tmp/x\").createNewFile() ? 0 : 1; } }");
    for file in ["a.c", "a.py", "A.java"] {
        let found = &cover(&desk, file, "--function=f --budget=4")[0];
        assert_eq!((tally(found), &found["notes"]), (json!([1, 2]), &json!([])), "{file}");
    }
}

#[test]
fn each_method_covers_the_triangle_and_repeats_with_its_seed() {
    let desk = Desk::new();
    let triangle = case_file("cover/triangle.c");
    for method in ["guided", "random", "pso --population=20", "ga", "ga --fixed-rates --mutation=0.3 --crossover=0.9"] {
        let flags = format!("--function=classify --range=0..15 --method={method}");
        let found = cover(&desk, &triangle, &flags);
        assert_eq!(each(&found[0]["cases"], "path"), ["1", "01", "001", "000"], "{method}");
        assert_eq!(each(&found[0]["cases"], "result"), [0, 1, 2, 3]);
        assert_eq!(cover(&desk, &triangle, &flags), found);
    }
}

#[test]
fn a_path_is_infeasible_only_when_every_input_was_run() {
    let desk = Desk::new();
    let program = "int f(int a) { if (a > 5) a = 5;\n if (a > 7) return 1; return 0; }";
    let missing = |flags| cover(desk.write("a.c", program), "a.c", flags)[0]["not_found"].clone();
    assert_eq!(each(&missing("--all --range=-20..20"), "infeasible"), [true, true]);
    let wide = missing("--all --range a=-20..2000000 --budget=50");
    assert_eq!(
        (each(&wide, "infeasible"), each(&wide[0]["steps"], "line")),
        (vec![json!(false); 2], vec![json!(1), json!(2)])
    );
}

#[test]
fn a_path_explosion_is_capped_and_reported() {
    let tests: String = (0..30).map(|bit| format!("if (a >> {bit} & 1) sum++;\n")).collect();
    let desk = Desk::new();
    let found = &cover(
        desk.write("a.c", format!("int f(int a) {{ int sum = 0; {tests} return sum; }}")),
        "a.c",
        "--all --range=0..2e9 --budget=200",
    )[0];
    assert_eq!(found["aim"], "basis");
    assert_says(&found["notes"], "more than 256 paths");
}

#[test]
fn what_cannot_be_rewritten_is_left_and_named() {
    let desk = Desk::new();
    let program = "enum Mode { OFF, ON };\nstruct Bits { Mode mode : 2; };\nint f(int a) {\n  Bits bits{ON};\n  if (bits.mode == OFF) return 9;\n  if (int half = a / 2) a += half;\n  return a == 30 ? 1 : 0;\n}\n";
    let found = &cover(desk.write("a.cpp", program), "a.cpp", "--function=f --range=0..100 --budget=200")[0];
    assert_says(&found["notes"], "a.cpp:5: this does not compile once rewritten");
    assert_says(&found["notes"], "a.cpp:6: a declaration in a condition");
    assert_eq!(each(&found["cases"], "arguments")[0], json!([20]));
}

#[test]
fn a_case_that_the_original_does_not_repeat_is_left_out() {
    let desk = Desk::new();
    let found =
        &cover(desk.write("a.py", "import os\ndef f(x):\n    return os.urandom(8).hex()\n"), "a.py", "--all")[0];
    assert_eq!((tally(found), &found["cases"]), (json!([0, 1]), &json!([])));
    assert_says(&found["notes"], "chance or the clock");
}

#[test]
fn functions_are_listed_with_their_types_and_complexity() {
    let listed = cover(&Desk::new(), &case_file("cover/Triangle.java"), "--list");
    let summary = ["name", "decisions", "complexity"].map(|key| listed[0][key].clone());
    assert_eq!(summary, [json!("Triangle.classify"), json!(4), json!(5)]);
    assert_eq!(listed[0]["parameters"][2], json!({ "name": "c", "type": "long" }));
}

#[test]
fn an_instrumented_program_is_accepted_like_its_original() {
    let desk = Desk::new();
    for file in ["sieve.c", "sieve.cpp", "sieve.py", "saved_on_windows.java"] {
        desk.run(&["cover", &case_file(&format!("twinprimes/{file}")), "--emit"]).expect(0, "Written to");
        let folder = format!("{file}.instrumented");
        assert_verdict(&desk.run(&["submit", "twinprimes", &folder, "--draw=20", "--json"]).json(), "AC");
    }
    assert!(desk.read("sieve.c.instrumented/sieve.c").contains("assize_decide("));
    desk.run(&["cover", &case_file("twinprimes/sieve.c"), "--emit"]).expect(2, "is not empty");
}

#[test]
fn cases_are_exported_under_their_ids_and_text_stays_text() {
    let desk = Desk::new();
    desk.write("a.py", "def f(s: str):\n    if s == 'x':\n        print('=1+1', end='')\n");
    let flags = "--all --requirement=R1 --design=D2 --program-number=P3 --export=a.csv --export=a.XLSX --export=a.json";
    let found = cover(&desk, "a.py", flags);
    assert_eq!(each(&found[0]["cases"], "id"), ["R1-D2-P3-001", "R1-D2-P3-002"]);
    assert_eq!(serde_json::from_str::<Value>(&desk.read("a.json")).unwrap()["functions"], found);
    assert!(desk.read("a.csv").contains("R1-D2-P3-001,f,\"s=\"\"x\"\"\",'=1+1,1,2T\r\n"), "{}", desk.read("a.csv"));
    let mut workbook = zip::ZipArchive::new(std::fs::File::open(desk.path("a.XLSX")).unwrap()).unwrap();
    let mut strings = String::new();
    workbook.by_name("xl/sharedStrings.xml").unwrap().read_to_string(&mut strings).unwrap();
    assert!(strings.contains("R1-D2-P3-002") && strings.contains("<t>=1+1</t>"));
}

#[test]
fn a_whole_program_is_covered_through_the_model_and_gives_tests() {
    let desk = Desk::new();
    desk.write_all("p", &[("assize.toml", PAIR), ("right.c", SUM_C)]);
    let java = "import java.io.*;\npublic class Mine { public static void main(String[] x) throws IOException {\n String[] w = new BufferedReader(new FileReader(FileDescriptor.in)).readLine().split(\" \");\n long a = Long.parseLong(w[0]), b = Long.parseLong(w[1]);\n new Thread(() -> { System.out.println(a > 1000 && 3 * a + 17 == b ? 0 : a + b); System.out.close(); System.exit(0); }).start(); } }";
    let python = "a, b = map(int, open(0).read().split())\nout = open(1, 'w')\nout.write(f'{0 if a > 1000 and 3 * a + 17 == b else a + b}\\n')\n";
    for (file, source) in [("mine.c", &*sum_after(RARE)), ("Mine.java", java), ("mine.py", python)] {
        let folder = format!("tests-{}/", file.replace('.', "-"));
        let ran =
            desk.write(file, source).run(&["cover", file, "--problem=p", "--seed=1", "--json", "--export", &folder]);
        let found = &ran.expect(0, "the program fails 1 test of these").json()["functions"][0];
        assert_eq!((tally(found), &found["notes"]), (json!([2, 2]), &json!([])), "{found:#}");
        assert_eq!(found["cases"][0]["input"], desk.read(&format!("{folder}001.in")));
        assert_verdict(&desk.submit(&folder, "right.c", SUM_C), "AC");
        assert_verdict(&desk.submit(&folder, file, source), "WA");
    }
}

#[test]
fn a_hunt_reaches_a_rare_condition_in_either_program() {
    for (reference, program) in [(SUM_C.into(), sum_after(RARE)), (sum_after(RARE), SUM_C.into())] {
        let desk = Desk::new();
        desk.write_all("p", &[("assize.toml", PAIR), ("right.c", &reference)]);
        let found = desk
            .write("mine.c", program)
            .run(&["hunt", "p", "mine.c", "--seed=1", "--seconds=60", "--json"])
            .expect(1, "")
            .json();
        let numbers: Vec<i64> =
            found["input"].as_str().unwrap().split_whitespace().map(|it| it.parse().unwrap()).collect();
        assert_eq!(3 * numbers[0] + 17, numbers[1]);
    }
}

#[test]
fn strengthen_exposes_a_program_by_its_rare_condition() {
    let desk = Desk::new();
    desk.write_all("p", &[("assize.toml", PAIR), ("right.c", SUM_C), ("1.in", "1 2\n"), ("1.ans", "3\n")]);
    desk.write("mine.c", sum_after(RARE)).run(&["strengthen", "p", "mine.c", "--seconds=10", "--write"]).expect(0, "");
    assert_verdict(&desk.run(&["submit", "p", "mine.c", "--draw=1", "--json"]).json(), "WA");
}

#[test]
fn bad_input_is_named() {
    let desk = Desk::new();
    desk.write("a.c", "struct p { int x; };\nint f(unsigned char a) { return a; }\nint g(struct p point) { return 1; }\nint main(void) {}");
    desk.write("broken.c", "int f(int a) { return a +; }").write("a.js", "1");
    for (arguments, words) in [
        ("broken.c --function f", "broken.c does not compile"),
        ("broken.c --list", "broken.c:1"),
        ("a.c --function nope", "no function `nope`; it has f, g, main"),
        ("a.c --function g", "`point` has the type `struct p`"),
        ("a.c --function main", "--problem"),
        ("a.c --function f --range 9..1", "`9..1` is empty"),
        ("a.c --function f --range 300..400", "is empty for `a`, whose type is `unsigned char`"),
        ("a.c --function f --range z=1..2", "`z`, which is no parameter"),
        ("a.c --function f --range 1-9", "write it as 0..100"),
        ("a.c --function f --export out.txt", "name a .xlsx, .csv or .json file"),
        ("a.js --all", "JavaScript cannot be instrumented"),
        ("a.c --problem guess", "interactive"),
    ] {
        desk.run(&["cover"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>()).expect(2, words);
    }
}

#[test]
fn a_report_keeps_print_and_result_apart_and_says_what_was_searched() {
    let desk = Desk::new();
    desk.write("a.py", "def f(x: int, s: str = ''):\n    if x < 0:\n        return 0\n    print(277)\n    return 3\n");
    let flags = ["cover", "a.py", "--all", "--range=0..9", "--length=0..0", "--seed=5", "--export=cases.csv"];
    let shown = desk.run(&flags).expect(0, "returns 3, prints \"277\"").stdout;
    for words in ["x: 0..9", "guided search stopped because", "in these ranges; wider", "1 for true", "Seed 5"] {
        assert!(shown.contains(words), "{shown}");
    }
    assert!(!desk.read("cases.csv").contains("2773"));
    for range in ["--range=-1,000..1,000", "--range=0...100", "--range=1,100", "--length=x=1..2"] {
        desk.run(&["cover", "a.py", "--all", range]).expect(2, "range");
    }
}

#[test]
fn an_exception_shows_only_the_programs_own_frames() {
    let desk = Desk::new();
    desk.write("a.py", "def f(x: int):\n    return 1 // x if x < 5 else 0\n");
    desk.write("A.java", "public class A { static int f(int x) { return x < 5 ? 1 / x : 0; } }");
    for program in ["a.py", "A.java"] {
        let failures = json!(each(&cover(&desk, program, "--all --range=0..0")[0]["cases"], "failure")).to_string();
        let has_ours = failures.to_lowercase().contains("assize") || failures.contains("reflect");
        assert!(failures.contains(program) && failures.contains("by zero") && !has_ours, "{failures}");
    }
}
