//! `infer`, and hunts on problems that have only a reference and examples.

use crate::{hunt::sum_after, lab_suites::run_with_course_python, support::*};
use serde_json::{Value, json};

const READ_ARRAY: &str = "n = int(input())\na = list(map(int, input().split()))\nassert len(a) == n\n";

/// `p/`, with its reference under this name, and examples of an input and its answer.
pub fn exercise(name: &str, reference: &str, examples: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    desk.write("p/assize.toml", format!("reference = '{name}'\n")).write(&format!("p/{name}"), reference);
    for (number, (input, answer)) in (1..).zip(examples) {
        desk.write(&format!("p/sample{number}.in"), input).write(&format!("p/sample{number}.ans"), answer);
    }
    desk
}

fn greatest() -> Desk {
    exercise("ref.py", &format!("{READ_ARRAY}print(max(a))"), &[("4\n3 9 2 5\n", "9\n")])
}

fn model_of(desk: &Desk) -> String {
    desk.run(&["infer", "p", "--json"]).expect(0, "").json()["model"].as_str().unwrap().into()
}

/// The budget is long, since the hunt ends at its find.
fn find(desk: &Desk, name: &str, program: &str) -> Value {
    desk.write(name, program).run(&["hunt", "p", name, "--seed=1", "--seconds=120", "--json"]).expect(1, "").json()
}

/// What a hunt that blames nothing says of a doubtful input, for which it is given ever more time.
fn doubtful(desk: &Desk, name: &str, program: &str) -> Value {
    desk.write(name, program);
    let hunt =
        |seconds: &str| desk.run(&["hunt", "p", name, "--seed=1", "--seconds", seconds, "--json"]).expect(0, "").json();
    let mut hunts = ["2", "8", "40"].into_iter().map(hunt);
    hunts.find(|hunt| hunt["doubtful"].is_object()).expect("a doubtful input")["doubtful"].take()
}

#[test]
fn the_usual_formats_are_inferred_from_one_example() {
    for (reference, input, answer, wanted) in [
        ("a, b = map(int, input().split())\nprint(a + b)", "7 3\n", "10\n", r#"format = ["a b"]"#),
        (&format!("{READ_ARRAY}print(sum(a))"), "3\n4 1 7\n", "12\n", r#"format = ["n", "a[n]"]"#),
        ("print(sum(int(input()) for _ in range(int(input()))))", "2\n5\n8\n", "13\n", r#"format = ["n", "n * a"]"#),
        (
            "n, m = map(int, input().split())\nrows = [input().split() for _ in range(n)]\nprint(rows[-1][m - 1])",
            "2 3\n5 1 9\n4 8 6\n",
            "6\n",
            r#"format = ["n m", "n * a[m]"]"#,
        ),
        (
            "h, w = map(int, input().split())\nprint(sum(input()[w - 1] == '#' for _ in range(h)))",
            "2 4\n.#.#\n#...\n",
            "1\n",
            r##"string = "#.", length = "m""##,
        ),
        (
            "print(len(input().split()))",
            "the quick brown fox\n",
            "4\n",
            r#"string = " a-z", length = [1, 38], single_spaces"#,
        ),
        ("print(round(float(input()) * 2))", "2.75\n", "6\n", "decimals = 2"),
        ("print(sum(map(int, iter(input, '0'))))", "4\n9\n2\n0\n", "15\n", r#"format = ["n", "n * a", "'0'"]"#),
        ("import sys\nprint(sum(int(line) for line in sys.stdin))", "4\n9\n2\n", "15\n", r#"format = ["n", "n * a"]"#),
        (
            "for _ in range(int(input())):\n    n = int(input())\n    print(input().split()[n - 1])",
            "2\n3\n7 5 9\n2\n8 4\n",
            "9\n4\n",
            "cases = [1, 5]\nformat = [\"n\", \"a[n]\"]",
        ),
        (
            "s = []\nfor _ in range(int(input())):\n    w = input().split()\n    if w[0] == 'push': s.append(int(w[1]))\n    else: print(len(s))",
            "3\npush 5\npush 7\nsize\n",
            "2\n",
            r#""n * 'push' a | 'size'""#,
        ),
        ("print(max(map(int, input().split(','))))", "4, 9, 2, 7, 1\n", "9\n", r#"separator = ", ""#),
        ("h, m = input().split(':')\nprint(60 * int(h) + int(m))", "09:15\n", "555\n", "int = [0, 59], digits = 2"),
        (
            "for _ in range(int(input())):\n    print(len(input().split('->')[0].split()))",
            "3\n-> 17\n17 -> 24\n17 24 -> 35\n",
            "0\n1\n2\n",
            "'->'",
        ),
    ] {
        let model = model_of(&exercise("ref.py", reference, &[(input, answer)]));
        assert!(model.contains(wanted), "{input}{model}");
    }
}

#[test]
fn the_reads_of_a_reference_in_c_tell_a_count_from_a_value_and_bound_its_array() {
    let program = |body: &str| format!("#include <stdio.h>\nint main(void) {{ int n, b, c, a[8]; {body} }}");
    let three = program(r#"scanf("%d %d %d", &n, &b, &c); printf("%d\n", n + b + c - 2);"#);
    assert!(model_of(&exercise("ref.c", &three, &[("2 3 3\n", "6\n")])).contains(r#"["a b c"]"#));
    let counted =
        program(r#"scanf("%d", &n); for (b = c = 0; b < n; c += a[b++]) scanf("%d", &a[b]); printf("%d\n", c);"#);
    let desk = exercise("ref.c", &counted, &[("2 3 3\n", "6\n")]);
    let model = model_of(&desk);
    assert!(model.contains(r#"["n a[n]"]"#) && model.contains("values.n = { int = [1, 8] }"), "{model}");
    desk.run(&["infer", "p"]).expect(0, "`n` stops at 8, since the reference fails above that.");
}

#[test]
fn a_statement_gives_bounds_and_names() {
    let desk = greatest();
    desk.write("p/problem.md", "## Input\n\n$2 \\le k \\le 1000$, and then numbers with $-10^6 \\le x_i \\le 10^6$.");
    assert!(model_of(&desk).contains("values.k = { int = [2, 1000] }\nvalues.x = { int = [-1000000, 1000000] }"));
    let found = find(&desk, "a.py", &format!("{READ_ARRAY}print(max(a + [0]))"));
    assert_eq!(found["input"], "2\n-1 -1\n");

    desk.write(
        "p/problem.md",
        "## Input\n\n$2 \\le k \\le 9$, $5 \\le x \\le 6$, $1 \\le y \\le 3$ and $7 \\le z \\le 8$.",
    );
    assert_says(
        &doubtful(&desk, "b.py", &format!("{READ_ARRAY}print(max(a[1:] or a))"))["doubt"],
        "statement's bounds",
    );
}

#[test]
fn a_hunt_finds_the_least_input_and_no_verdict_rests_on_it_until_the_model_is_saved() {
    let desk = greatest();
    let wrong = format!("{READ_ARRAY}print(max(a[1:] or a))");
    let found = find(&desk, "a.py", &wrong);
    assert_eq!([&found["input"], &found["inferred"]], [&json!("2\n2 1\n"), &json!(true)]);
    assert_eq!(find(&desk, "a.py", &wrong)["executions"], found["executions"]);
    assert_verdict(&desk.submit("p", "a.py", &wrong), "AC");

    desk.write("p/assize.toml", "# Lab 2\r\nreference = 'ref.py'");
    desk.run(&["infer", "p", "--write"]).expect(0, "No example has a negative `a`");
    assert!(desk.read("p/assize.toml").starts_with("# Lab 2"));
    desk.run(&["verify", "p"]).expect(0, "");
    assert_verdict(&desk.submit("p", "a.py", &wrong), "WA");
    desk.run(&["infer", "p", "--write"]).expect(2, "has an [input] table already");
}

#[test]
fn a_failure_beyond_what_the_examples_share_is_only_doubtful() {
    let desk = greatest();
    let beyond = doubtful(&desk, "a.py", &format!("{READ_ARRAY}print(max(a + [0]))"));
    assert_eq!(beyond["input"], "1\n-1\n");
    assert_says(&beyond["doubt"], "`a` is -1");

    let search = "import bisect\nx = int(input())\nprint(bisect.bisect_left(list(map(int, input().split())), x))";
    let desk = exercise("ref.py", search, &[("45\n12 31 44 50 68 71\n", "3\n")]);
    let by_counting = "x = int(input())\nprint(sum(int(a) < x for a in input().split()))";
    assert!(model_of(&desk).contains("sorted = true"));
    assert_says(&doubtful(&desk, "a.py", by_counting)["doubt"], "beyond what the examples share");
}

#[test]
fn an_honest_program_is_not_blamed_for_what_the_examples_leave_open() {
    let marks = "n = int(input())\nprint('ABCD'[(n < 90) + (n < 80) + (n < 70)])";
    let day_of_year = "d, m, y = map(int, input().split('/'))\nleap = y % 4 == 0 and (y % 100 != 0 or y % 400 == 0)\n\
        print(d + sum([31, 28 + leap, 31, 30, 31, 30, 31, 31, 30, 31, 30][:m - 1]))";
    let heron = "a, b, c = map(int, input().split())\ns = (a + b + c) / 2\nprint(f'{(s * (s - a) * (s - b) * (s - c)) ** .5:.2f}')";
    for (reference, input, answer, honest) in [
        (marks, "85\n", "B\n", marks.replace("\n", "\nassert n <= 100\n")),
        (
            "print(int(input()) // 2)",
            "85\n\n\n",
            "42\n",
            "n = int(input())\nprint(n // 2 if n <= 150 else 'Invalid age')".into(),
        ),
        (day_of_year, "15/03/2020\n", "75\n", "import time\nprint(time.strptime(input(), '%d/%m/%Y').tm_yday)".into()),
        (heron, "3 4 5\n", "6.00\n", heron.replace("{(s", "{__import__(\"math\").sqrt(s").replace(" ** .5", "")),
        (
            &format!("{READ_ARRAY}print(a.index(max(a)))"),
            "4\n3 9 2 5\n",
            "1\n",
            format!("{READ_ARRAY}print(max(zip(a, range(n)))[1])"),
        ),
    ] {
        let desk = exercise("ref.py", reference, &[(input, answer)]);
        desk.write("a.py", honest).run(&["hunt", "p", "a.py", "--seed=1", "--seconds=1"]).expect(0, "No failing input");
    }
}

#[test]
fn rounding_is_doubtful_and_keeps_a_model_from_being_saved() {
    let mean = |kind: &str, format: &str| {
        format!(
            "#include <stdio.h>\nint main(void) {{ {kind} a, b; scanf(\"{format} {format}\", &a, &b); printf(\"%f\\n\", (a + b) / 2); }}"
        )
    };
    let desk = exercise("ref.c", &mean("float", "%f"), &[("1.5 2.5\n", "2.000000\n")]);
    assert_says(&doubtful(&desk, "a.c", &mean("double", "%lf"))["doubt"], "rounding");
    desk.run(&["infer", "p", "--write"]).expect(2, "Set a `tolerance`");
    desk.edit("p/assize.toml", "reference", "tolerance = 1e-4\nreference")
        .run(&["infer", "p", "--write"])
        .expect(0, "");
    assert_verdict(&desk.submit("p", "a.c", mean("double", "%lf")), "AC");
}

#[test]
fn an_input_on_which_the_reference_overflows_blames_nobody() {
    let square = |kind: &str| {
        format!(
            "#include <stdio.h>\nint main(void) {{ int n; scanf(\"%d\", &n); printf(\"%ld\\n\", (long) (({kind}) n * n)); }}"
        )
    };
    let desk = exercise("ref.c", &square("int"), &[("1200\n", "1440000\n")]);
    desk.write("a.c", square("long")).run(&["hunt", "p", "a.c", "--seconds=1"]).expect(0, "No failing input");
    desk.run(&["infer", "p", "--write"]).expect(0, "");
    assert_verdict(&desk.submit("p", "a.c", square("long")), "AC");
}

#[test]
fn new_inputs_end_as_the_stored_ones_do() {
    let count = "#include <stdio.h>\nint main(void) { int n = 0; while (getchar() != EOF) n++; printf(\"%d\\n\", n); }";
    let desk = exercise("ref.py", "print(len(input()))", &[("hello", "5\n")]);
    desk.write("a.c", count).run(&["hunt", "p", "a.c", "--seconds=1"]).expect(0, "No failing input");
    desk.write("b.py", "print(len(set(input())) + 1)");
    desk.run(&["hunt", "p", "b.py", "--seconds=120"]).expect(1, "with no line break at its end");
    desk.run(&["infer", "p", "--write"]).expect(0, "");
    assert_verdict(&desk.submit("p", "a.c", count), "AC");

    // This reference counts on a line break, and passes its stored test only because that is forgiven.
    let desk =
        exercise("ref.py", "import sys\nprint(sys.stdin.readline()[:-1].count('a'))", &[("banana split", "3\n")]);
    desk.run(&["infer", "p", "--write"]).expect(0, "");
    assert_verdict(&desk.submit("p", "a.py", "print(input().count('a'))"), "AC");
}

#[test]
fn what_is_missing_is_named() {
    let desk = exercise("ref.py", "import random\nprint(random.random())", &[("1\n", "0.5\n")]);
    desk.run(&["infer", "p"]).expect(2, "differently each time");
    let desk = exercise("ref.py", "print(1)", &[("", "1\n")]);
    desk.run(&["infer", "p"]).expect(2, "no example has anything on standard input");
    let desk = exercise("ref.py", "print(1)", &[]);
    desk.run(&["hunt", "p", "p/ref.py"]).expect(2, "add NAME.in with NAME.ans");
    Desk::with_sum().run(&["infer", "sum"]).expect(2, "has no reference");
}

#[test]
fn the_bounds_of_a_function_come_from_its_calls_and_hints() {
    let desk = Desk::new();
    let reference = "def oldest(people): return max(people, key=lambda it: it[1])[0]\n\
        def ages(people): return [age for _, age in people]\n";
    let config = "reference = 'ref.py'\n[function]\nsignature = ['oldest(people: list[tuple[str, int]])', 'ages(people)']\n\
        calls = [\"oldest([('Ann', 31), ('Bo', 45), ('Cy', 8)])\"]\n[limits]\nseconds = 2\n";
    desk.write_all("p", &[("ref.py", reference), ("assize.toml", config)]);
    assert!(model_of(&desk).contains("{ int = [1, 10000], distinct = true }], length = [1, 10]"));
    // No call shows the second function, but its parameter is that of the first.
    assert_says(
        &find(&desk, "a.py", &reference.replace("[age for _, age in people]", "sorted(age for _, age in people)"))["input"],
        "ages([",
    );
    let by_sorting = reference.replace("max(people, key=lambda it: it[1])", "sorted(people, key=lambda it: it[1])[-1]");
    assert_says(&doubtful(&desk, "b.py", &by_sorting)["doubt"], "`people` goes beyond");
    desk.run(&["infer", "p", "--write"]).expect(0, "");
    let judgement = desk.submit("p", "b.py", by_sorting);
    assert!(judgement["verdict"] == "AC" && judgement["cases"].as_array().unwrap().len() > 10, "{judgement}");
}

#[test]
fn strengthen_needs_no_model() {
    let desk = greatest();
    desk.write("a.py", format!("{READ_ARRAY}print(max(a[1:] or a))"));
    desk.run(&["strengthen", "p", "a.py", "--seconds=3", "--write"]).expect(0, "AC → WA");
    assert_verdict(&desk.run(&["submit", "p", "a.py", "--json"]).json(), "WA");
}

#[test]
fn what_a_lax_validator_lets_through_is_doubtful() {
    let validator = "import sys\nn = int(input())\na = list(map(int, input().split()))\n\
        sys.exit(42 if 1 <= n == len(a) <= 50 and all(0 <= x <= 99 for x in a) else 43)";
    let desk = Desk::new();
    desk.write_all(
        "p",
        &[
            ("problem.yaml", CURRENT),
            ("input_validators/v.py", validator),
            ("data/sample/1.in", "3\n5 9 2\n"),
            ("data/sample/1.ans", "1\n"),
        ],
    );
    desk.write("p/submissions/accepted/a.py", format!("{READ_ARRAY}print(a.index(max(a)))"));
    let last = format!("{READ_ARRAY}print(max(range(n), key=lambda i: (a[i], i)))");
    assert_eq!(find(&desk, "b.py", &last)["input"], "2\n0 0\n");
    desk.write("p/statement/problem.en.md", "## Input\n\nA count, and as many distinct numbers.");
    assert_says(&doubtful(&desk, "b.py", &last)["doubt"], "must be distinct");
}

#[test]
fn an_input_that_may_have_no_answer_is_doubtful() {
    let search = format!("{READ_ARRAY}even = [x for x in a if x % 2 == 0]\n");
    let example = [("4\n3 8 6 5\n", "6\n")];
    let trusting = format!("{search}print(min(even or a))");

    let desk = exercise("ref.py", &format!("{search}print(min(even + [1000000007]))"), &example);
    assert_says(&doubtful(&desk, "a.py", &trusting)["doubt"], "the reference prints 1000000007");

    let desk = exercise("ref.py", &format!("{search}print(min(even or [-1]))"), &example);
    assert_eq!(find(&desk, "a.py", &trusting)["input"], "1\n1\n");
    desk.write("p/problem.md", "Print the least even number. It is guaranteed that an answer exists.");
    assert_says(&doubtful(&desk, "a.py", &trusting)["doubt"], "the reference prints -1");
    assert_says(
        &doubtful(&desk, "b.py", &format!("{search}assert even\nprint(min(even))"))["doubt"],
        "check of its own",
    );
}

#[test]
fn a_number_that_is_read_as_text_gets_no_leading_zero() {
    let desk = exercise("ref.py", "print(len(input()))", &[("12345\n", "5\n"), ("70\n", "2\n")]);
    desk.write("a.py", "print(len(str(int(input()))))");
    desk.run(&["hunt", "p", "a.py", "--seed=1", "--seconds=2"]).expect(0, "No failing input");
}

#[test]
fn an_answer_beyond_64_bits_leaves_the_input_room_to_grow() {
    let desk = exercise("ref.py", "import math\nprint(math.factorial(int(input())))", &[("5\n", "120\n")]);
    let wrong = "import math\nn = int(input())\nprint(math.factorial(n) + (n == 9))";
    assert_eq!(find(&desk, "a.py", wrong)["input"], "9\n");
}

#[test]
fn a_fault_is_found_that_needs_one_column_tiny_and_another_huge() {
    let read = "rows = [tuple(map(int, input().split())) for _ in range(int(input()))]\n";
    let desk = exercise("ref.py", &format!("{read}print(sum(w for _, w in rows))"), &[("1\n3 4\n", "4\n")]);
    let model = "[input]\nformat = ['n', 'n * x w']\nvalues.n = { int = [1, 20] }\n\
        values.x = { int = [0, 1e9] }\nvalues.w = { int = [0, 1e9] }\n";
    desk.edit("p/assize.toml", "\n", &format!("\n{model}"));
    let is_hard = "len(rows) > 7 and all(x < 12 and 1e6 < w < 9.99e8 for x, w in rows)";
    let found = find(&desk, "a.py", &format!("{read}print(sum(w for _, w in rows) + ({is_hard}))"));
    assert_eq!(found["input"], format!("8\n{}", "0 1000001\n".repeat(8)));
}

#[test]
fn a_checktestdata_validator_has_the_last_word() {
    let script = "INT(1, 1000, a) SPACE INT(1, 1000, b) NEWLINE ASSERT(a % 3 == 2 || a == 1)";
    let desk = Desk::with_package(
        CURRENT,
        &[("input_validators/w.ctd", script), ("data/secret/1.in", "8 2\n"), ("data/secret/1.ans", "10\n")],
    );
    desk.write("a.c", sum_after("a += a > 100"));
    let hunt = run_with_course_python(&desk, &["hunt", "p", "a.c", "--seed=1", "--seconds=120", "--json"]);
    assert_eq!(hunt.expect(1, "").json()["input"], "101 1\n");
}

#[test]
fn a_fault_that_shows_only_beside_a_change_in_the_answer_is_found() {
    let desk = exercise("ref.py", "import math\nprint(math.isqrt(int(input())))", &[("10\n", "3\n")]);
    desk.edit("p/assize.toml", "\n", "\n[input]\nformat = ['n']\nvalues.n = { int = [1, 999999999999999000] }\n");
    let found = find(
        &desk,
        "a.py",
        "n = int(input())\nprint(int(n ** .5) if n % 4096 < 4000 and n % 1000 < 990 else __import__('math').isqrt(n))",
    );
    assert!(found["input"].as_str().unwrap().len() > 15, "{found}");
}

#[test]
fn what_a_warm_interpreter_alone_shows_is_no_find() {
    let desk = exercise("ref.py", SUM_PY, &[("1 2\n", "3\n")]);
    // It is wrong only where another process has started it as a child.
    desk.write("a.py", "import sys\nprint(sum(map(int, input().split())) + ('assize_warm' in sys.modules))");
    desk.run(&["hunt", "p", "a.py", "--seconds=1"]).expect(0, "No failing input");
    assert_eq!(
        find(&desk, "b.py", "a, b = map(int, input().split())\nprint(a + b + (a % 37 == 11))")["input"],
        "11 1\n"
    );
}

#[test]
fn an_interactive_problem_is_hunted_and_drawn() {
    let desk = Desk::new();
    desk.copy("../../problems/guess", "p");
    let wrong = desk.read("p/submissions/accepted/bisect.c").replace("int low = 1,", "int low = 71,");
    let found = find(&desk, "a.c", &wrong);
    assert_eq!([&found["verdict"], &found["input"]], ["WA", "1\n"]);
    desk.write("p/assize.toml", "[input]\nformat = ['n']\nvalues.n = { int = [1, 1000] }\n");
    let judgement = desk.run(&["submit", "p", "p/submissions/accepted/bisect.c", "--json"]).expect(0, "").json();
    assert!(judgement["cases"].as_array().unwrap().iter().any(|case| case["name"] == "drawn/1"), "{judgement}");
}
