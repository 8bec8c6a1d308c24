//! `assize generate`.

use crate::support::*;
use serde_json::{Value, json};
use std::fs;

const PLAN: &str = "p/generators/generators.yaml";
const CASES: &str = "data:
  secret:
    data:
      ten: pair.py 10
      random: pair.py {seed}
      typed:
        in: 5 6
";

fn desk() -> Desk {
    let desk =
        Desk::with_package("name: Sum", &[("generators/pair.py", "import sys\nprint(int(sys.argv[1]) % 1000, 1)")]);
    desk.write(PLAN, CASES);
    desk
}

#[track_caller]
fn generate(desk: &Desk, status: i32) -> Value {
    desk.run(&["generate", "p", "--json"]).expect(status, "").json()["problems"][0].clone()
}

#[test]
fn tests_and_answers_are_written_and_then_only_what_has_changed() {
    let desk = desk();
    // As many other tests do not stand for the planned ones.
    desk.write_all("p/data/secret", &[("2.in", "2 2\n"), ("2.ans", "4\n"), ("3.in", "3 3\n"), ("3.ans", "6\n")]);
    desk.write("a.c", SUM_C).run(&["submit", "p", "a.c"]).expect(2, "`assize generate` makes it");
    assert_eq!(generate(&desk, 0)["written"].as_array().unwrap().len(), 6);
    assert_eq!([desk.read("p/data/secret/ten.in"), desk.read("p/data/secret/typed.ans")], ["10 1\n", "11\n"]);
    desk.run(&["submit", "p", "a.c"]).expect(0, "AC");
    assert_eq!(generate(&desk, 0)["written"], json!([]));

    desk.edit(PLAN, "pair.py 10", "pair.py 20").edit(PLAN, "      random: pair.py {seed}\n", "");
    desk.run(&["verify", "p"]).expect(0, "data/secret/ten.in: this is out of date");
    let again = generate(&desk, 0);
    assert_eq!(again["written"], json!(["data/secret/ten.ans", "data/secret/ten.in"]));
    assert_eq!(again["removed"], json!(["data/secret/random.ans", "data/secret/random.in"]));
    assert_eq!(desk.read("p/data/secret/ten.ans"), "21\n");
    desk.run(&["verify", "p"]).expect(0, "0 warnings");
}

#[test]
fn a_test_that_a_person_may_have_written_or_still_lists_is_never_removed() {
    let desk = desk();
    desk.write("p/data/secret/typed.in", "5 6\n").write(PLAN, format!("{CASES}      '1': {{copy: /data/secret/1}}\n"));
    generate(&desk, 0);
    desk.write(PLAN, "data:\n  secret:\n    data:\n      ten:\n      random: pair.py {seed}");
    let again = generate(&desk, 1);
    assert_eq!([&again["removed"], &again["kept"]], [&json!([]), &json!(["data/secret/typed.in"])]);
    fs::remove_file(desk.path(PLAN)).unwrap();
    assert_eq!(generate(&desk, 0)["removed"], json!([]));
    assert_eq!(fs::read_dir(desk.path("p/data/secret")).unwrap().count(), 8);
}

#[test]
fn a_wrong_answer_of_a_person_is_named_each_time_and_an_old_one_does_not_outlast_its_input() {
    let desk = desk();
    generate(&desk, 0);
    desk.write("p/data/secret/ten.ans", " 11");
    generate(&desk, 0);
    desk.write("p/data/secret/ten.ans", "12");
    for _ in 0..2 {
        assert_eq!(generate(&desk, 1)["kept"], json!(["data/secret/ten.ans"]));
    }
    desk.edit(PLAN, "in: 5 6", "in: five six");
    assert_eq!(generate(&desk, 1)["removed"], json!(["data/secret/typed.ans"]));
}

#[test]
fn what_a_person_wrote_or_edited_stays() {
    let desk = desk();
    desk.write("p/data/secret/typed.in", "7 7\n");
    assert_eq!(generate(&desk, 1)["kept"], json!(["data/secret/typed.in"]));
    desk.write("p/data/secret/ten.in", "8 8\n").write("p/data/secret/random.in", "9 9\n");
    desk.edit(PLAN, "pair.py 10", "pair.py 20").edit(PLAN, "      random: pair.py {seed}\n", "");
    generate(&desk, 1);
    let inputs = ["typed", "ten", "random"].map(|name| desk.read(&format!("p/data/secret/{name}.in")));
    assert_eq!(inputs, ["7 7\n", "8 8\n", "9 9\n"]);
}

#[test]
fn a_clone_without_the_ledger_takes_equal_files_over() {
    let desk = desk();
    generate(&desk, 0);
    fs::remove_file(desk.path("p/.assize-generated.json")).unwrap();
    assert_eq!(generate(&desk, 0)["written"], json!([]));
    desk.edit(PLAN, "pair.py 10", "pair.py 20");
    generate(&desk, 0);
    assert_eq!(desk.read("p/data/secret/ten.ans"), "21\n");
}

#[test]
fn a_plain_folder_gets_its_missing_answers() {
    let desk = Desk::new();
    let files = [("assize.toml", "reference = 'sum.c'"), ("sum.c", SUM_C), ("1.in", "1 2\n"), ("2.in", "3 4\n")];
    desk.write_all("p", &files);
    desk.write("p/1.out", "3\n");
    assert_eq!(generate(&desk, 0)["written"], json!(["2.ans"]));
    assert_eq!(desk.read("p/2.ans"), "7\n");
}

#[test]
fn faults_are_named() {
    for (file, old, new, status, cause) in [
        (PLAN, "pair.py 10", "gone.py 10", 2, "generators/gone.py: this generator is missing"),
        (PLAN, "data:\n  secret", "dat:\n  secret", 2, "it has no `data`"),
        (PLAN, "ten:", "../ten:", 2, "must be a name"),
        (PLAN, "in: 5 6", "inn: 5 6", 2, "`inn` is no key of a case"),
        (PLAN, "in: 5 6", "copy: /../outside", 2, "is no path within the problem"),
        (PLAN, "pair.py 10", "pair.py ten", 1, "the generator `pair.py ten`"),
        (PLAN, "in: 5 6", "in: five six", 1, "data/secret/typed.in"),
    ] {
        desk().edit(file, old, new).run(&["generate", "p"]).expect(status, cause);
    }
}
