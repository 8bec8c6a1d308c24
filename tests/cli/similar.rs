//! `similar` and `grade --similar`.

use crate::{made_up::program, site::browser::Browser, support::*};
use serde_json::{Value, json};

const EXTENSIONS: [&str; 9] = ["c", "cpp", "java", "py", "js", "go", "rs", "cs", "rb"];
const HONEST: u64 = 8;

/// The students `s1` to `s8`, and `copier`, who has the work of `s1`.
fn class_in(extension: &str) -> Desk {
    let desk = Desk::new();
    (1..=HONEST)
        .for_each(|seed| _ = desk.write(&format!("class/s{seed}.{extension}"), program(seed, extension, false)));
    desk.write(&format!("class/copier.{extension}"), program(1, extension, true));
    desk
}

fn similar(desk: &Desk, download: &str, flags: &[&str]) -> Value {
    desk.run(&[&["similar", download, "--out=alike", "--json"], flags].concat()).expect(0, "").json()
}

fn standing_out(document: &Value) -> Vec<String> {
    let pairs = document["pairs"].as_array().unwrap().iter().filter(|pair| pair["stands_out"] == true);
    let mut pairs = Vec::from_iter(pairs.map(|pair| format!("{} {}", pair["a"], pair["b"]).replace('"', "")));
    pairs.sort();
    pairs
}

fn score(document: &Value, rank: usize) -> f64 {
    document["pairs"][rank]["score"].as_f64().unwrap()
}

#[test]
fn a_disguised_copy_stands_out_in_every_language() {
    for extension in EXTENSIONS {
        let document = similar(&class_in(extension), "class", &["--top=0"]);
        assert_eq!(standing_out(&document), ["copier s1"], "{extension}");
        assert!(score(&document, 0) > 0.8 && score(&document, 1) < 0.3, "{extension}: {document:#}");
        assert_eq!(document["pairs"].as_array().unwrap().len(), 9 * 8 / 2);
        assert_eq!(document["exercises"][0]["clusters"], json!([["copier", "s1"]]));
    }
}

#[test]
fn several_files_and_broken_ones_take_part_and_an_unreadable_one_gets_a_note() {
    let desk = class_in("c");
    let whole = program(2, "c", false);
    let (first, rest) = whole.split_at(whole.find("static int f1").unwrap());
    desk.zip("class/split.zip", &[("lab/util.c", first.as_bytes()), ("lab/main.c", rest.as_bytes())]);
    desk.write("class/broken.c", program(3, "c", false).replacen(';', "", 2).replacen('}', "", 1));
    desk.write("class/s4.c", format!("\u{feff}{}", program(5, "c", false).replace('\n', "\r\n")));
    desk.write("class/huge.c", "x = 1;\n".repeat(200_000));
    desk.write("class/binary.c", b"\0\x01\x02 int");
    desk.write("class/locked.zip", "no zip");
    desk.write("class/deep.c", format!("int x = {}1{};", "(".repeat(100_000), ")".repeat(100_000)));
    let document = similar(&desk, "class", &[]);
    assert_eq!(standing_out(&document), ["broken s3", "copier s1", "s2 split", "s4 s5"]);
    let notes = document["notes"].to_string();
    for words in ["huge.c was not compared: it is larger than 1 MiB", "binary.c was not compared", "locked.zip was not"]
    {
        assert!(notes.contains(words), "{words}: {notes}");
    }
}

#[test]
fn starter_code_and_what_most_write_count_for_nothing() {
    let given = program(99, "py", false).replace("(f", "(g").replace("def f", "def g")
        + &program(98, "py", false).replace("(f", "(h").replace("def f", "def h");
    let desk = Desk::new();
    desk.write("given.py", &given);
    let hand_in = |seed: u64| _ = desk.write(&format!("class/s{seed}.py"), given.clone() + &program(seed, "py", false));
    (1..=2).for_each(hand_in);
    assert_eq!(standing_out(&similar(&desk, "class", &[])), ["s1 s2"]);
    assert!(score(&similar(&desk, "class", &["--starter=given.py"]), 0) < 0.3);
    (3..=7).for_each(hand_in);
    desk.write("class/idle.py", &given);
    let document = similar(&desk, "class", &[]);
    assert!(score(&document, 0) < 0.3, "{document:#}");
    assert_eq!(document["exercises"][0]["with_nothing_own"], json!(["idle"]));
    desk.run(&["similar", "class", "--out=alike", "--starter=absent.py"]).expect(2, "cannot read absent.py");
}

#[test]
fn neither_a_main_nor_spare_functions_hide_a_copy_of_functions() {
    let functions = |seed| program(seed, "py", false).replace("print(f0(f1(f2(9))))", "");
    let renamed =
        |seed: u64| program(seed, "py", false).replace("f0", &format!("g{seed}")).replace("f1", "h").replace("f2", "k");
    let spare: String = (20..24).map(|seed| functions(seed).replace("def f", &format!("def spare{seed}_"))).collect();
    for addition in [renamed(9), spare] {
        let desk = Desk::new();
        (1..=3).for_each(|seed| _ = desk.write(&format!("class/s{seed}.py"), functions(seed)));
        desk.write("class/copier.py", functions(1) + &addition);
        assert_eq!(standing_out(&similar(&desk, "class", &[])), ["copier s1"]);
    }
}

#[test]
fn earlier_work_is_paired_only_with_the_class() {
    let desk = class_in("java");
    let [twin, other] = [20, 2].map(|seed| program(seed, "java", true));
    desk.zip("2025.zip", &[("al.java", twin.as_bytes()), ("bo.java", twin.as_bytes()), ("cy.java", other.as_bytes())]);
    desk.write("Known.java", program(3, "java", true));
    let document = similar(&desk, "class", &["--earlier=2025.zip", "--earlier=Known.java", "--top=0"]);
    assert_eq!(standing_out(&document), ["copier s1", "s2 2025/cy", "s3 Known.java"]);
    assert!(document["pairs"].as_array().unwrap().iter().all(|pair| !pair["a"].as_str().unwrap().contains('/')));
    (0..12).for_each(|number| _ = desk.write(&format!("many/s{number}.java"), program(1, "java", false)));
    assert!(standing_out(&similar(&desk, "class", &["--earlier=many"])).contains(&"copier s1".into()));
    assert_eq!(similar(&desk, "class", &["--top=2"])["pairs"].as_array().unwrap().len(), 2);
}

#[test]
fn nobody_is_flagged_on_an_exercise_so_short_that_honest_programs_coincide() {
    let desk = Desk::new();
    let ways = [
        SUM_PY,
        "a, b = map(int, input().split())\nprint(a + b)\n",
        "x = input().split()\nprint(int(x[0]) + int(x[1]))\n",
    ];
    (0..12).for_each(|number| _ = desk.write(&format!("class/s{number}.py"), ways[number % 3]));
    desk.run(&["similar", "class", "--out=alike"]).expect(0, "so short that honest programs coincide");
    let document = similar(&desk, "class", &[]);
    assert_eq!([&document["pairs"], &document["exercises"][0]["is_too_short"]], [&json!([]), &json!(true)]);
    assert!(desk.read("alike/similar.html").contains("Nobody is flagged"));
}

#[test]
fn each_exercise_of_a_download_is_compared_by_itself() {
    let desk = Desk::new();
    for (student, exercise) in (1..=5).flat_map(|student| [(student, 1), (student, 2)]) {
        let seed = if (student, exercise) == (5, 2) { 12 } else { 10 * student + exercise };
        desk.write(
            &format!("class/s{student}/{}.c", ["sum", "greatest"][exercise as usize - 1]),
            program(seed, "c", false).replace("static void", "int"),
        );
    }
    let document = similar(&desk, "class", &[]);
    assert_eq!(standing_out(&document), ["s1 s5"]);
    assert_eq!([&document["pairs"][0]["exercise"], &document["pairs"][0]["score"]], [&json!("greatest"), &json!(1.0)]);
}

#[test]
fn a_large_class_finds_its_copies_and_the_same_with_any_number_of_jobs() {
    let desk = class_in("py");
    (9..400).for_each(|seed| _ = desk.write(&format!("class/s{seed}.py"), program(seed, "py", false)));
    (0..40).for_each(|number| _ = desk.write(&format!("class/ring{number}.py"), program(399, "py", number % 2 == 0)));
    let document = similar(&desk, "class", &["--jobs=1"]);
    let clusters = document["exercises"][0]["clusters"].as_array().unwrap();
    assert_eq!(Vec::from_iter(clusters.iter().map(|it| it.as_array().unwrap().len())), [41, 2]);
    assert_eq!(document, similar(&desk, "class", &["--jobs=3"]));
}

/// It adds two numbers, but for a slip. The made-up functions are live, and never run.
pub fn adding(seed: u64, is_copier: bool, slip: u64) -> String {
    let made_up = program(seed, "py", is_copier).replace("print(", "if len(words) > 2: print(");
    format!("words = input().split()\nprint(sum(map(int, words)) + {slip})\n{made_up}")
}

#[test]
fn grade_gives_the_same_pairs_and_adds_a_rare_failure_that_two_share() {
    let desk = Desk::with_sum();
    (1..=6).for_each(|seed| {
        _ = desk.write(&format!("class/s{seed}.py"), adding(seed, false, [7, 0, 1, 1, 1, 0][seed as usize - 1]))
    });
    desk.write("class/copier.py", adding(1, true, 7));
    let graded = desk.grade("sum", &["--similar"]).json()["similar"].take();
    let alone = similar(&desk, "class", &[]);
    let in_short = |document: &Value| {
        Vec::from_iter(document["pairs"].as_array().unwrap().iter().map(|it| json!([it["a"], it["b"], it["score"]])))
    };
    assert_eq!(in_short(&graded), in_short(&alone));
    assert_says(&graded["pairs"][0]["shared_failure"], "print the same wrong output");
    assert!(graded["pairs"].as_array().unwrap()[1..].iter().all(|pair| pair["shared_failure"].is_null()));
    assert!(desk.read("out/similar.html").contains("Nobody else does."));
}

#[test]
fn the_report_links_matching_parts_hides_names_and_prints() {
    let desk = class_in("java");
    let markup = "<img src=x onerror=\"document.title='taken'\">";
    desk.write(
        "class/Lovelace.java",
        format!("// By Ada {markup}\n{}", program(2, "java", true).replace("my_WorkWork", "LovelaceLab")),
    );
    desk.write(&format!("class/{markup}.java"), program(2, "java", false));
    similar(&desk, "class", &[]);
    let browser = Browser::new(&desk);
    browser.open(&format!("file://{}", desk.path("alike/similar.html").display()));
    let telling = ["Lovelace", "Ada", "copier", "my own idea"];
    let text = browser.sees("A score is a reason to look");
    assert!(telling.iter().chain([&markup]).all(|words| text.contains(words)));
    browser.inspect("similar");
    browser.click("td a");
    browser.click("#part-1-2-0");
    let target = "(({ top, bottom }) => top >= 0 && bottom <= innerHeight)(document.querySelector('#part-1-2-1:target').getBoundingClientRect())";
    eventually("the other side is in view", || (browser.evaluate(target) == true).then_some(()));

    browser.click("#hide");
    let text = browser.sees("Student 1");
    assert!(telling.iter().all(|words| !text.contains(words)), "{text}");
    browser.devtools("Emulation.setEmulatedMedia", json!({ "media": "print" }));
    assert_eq!(
        browser.evaluate("[...document.querySelectorAll('.side')].every(it => it.scrollHeight <= it.clientHeight + 1)"),
        true
    );

    similar(&desk, "class", &["--hide-names"]);
    assert!(telling.iter().all(|words| !desk.read("alike/similar.html").contains(words)));
}
