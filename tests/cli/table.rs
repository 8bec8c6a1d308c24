use crate::support::*;
use std::{
    fs,
    path::PathBuf,
    process::{Command, Stdio},
};

fn tables(desk: &Desk) -> Vec<PathBuf> {
    let all = fs::read_dir(desk.path("home/cache/tables")).into_iter().flatten().map(|entry| entry.unwrap().path());
    all.filter(|path| !path.ends_with(".lock")).collect()
}

/// A problem with no stored test: the sum of a and b, where a <= b.
fn pairs(extra: &str) -> Desk {
    let desk = Desk::new();
    let model = "[input]\nqueries = [5, 50]\nformat = [\"a b\"]\nvalues.a = { int = [-2, 30] }\nvalues.b = { int = [\"a\", 30] }";
    desk.write("p/assize.toml", format!("reference = \"ref.c\"\n{extra}\n{model}"));
    desk.write("p/ref.c", "#include <stdio.h>\nint main() { int t, a, b; scanf(\"%d\", &t); if (t < 5 || t > 50) return 1;\nwhile (t--) { scanf(\"%d %d\", &a, &b); if (a > b) return 1; printf(\"%d\\n\", a + b); } }");
    desk
}

const PAIR_SUMS: &str = "for _ in range(int(input())):\n    a, b = map(int, input().split())\n    print(a + b + WRONG)";

#[test]
fn the_whole_twin_prime_table_agrees_with_trial_division() {
    let desk = Desk::new();
    let racers: Vec<_> = (0..2)
        .map(|_| desk.command(&["precompute", "twinprimes", "--json"]).stdout(Stdio::piped()).spawn().unwrap())
        .collect();
    let built = racers.into_iter().map(|racer| Ran::from(racer.wait_with_output().unwrap()).json()["built"] == true);
    assert_eq!(built.filter(|built| *built).count(), 1);

    let [table] = &tables(&desk)[..] else { panic!("there must be one table") };
    let dump = Command::new("sqlite3")
        .arg(table)
        .arg("SELECT row, answer FROM answers ORDER BY row")
        .output()
        .expect("sqlite3 is installed");
    let is_prime = |n: i32| n >= 2 && (2..).take_while(|d| d * d <= n).all(|d| n % d != 0);
    let dump = String::from_utf8(dump.stdout).unwrap();
    let mut pairs = 0;
    assert_eq!(dump.lines().count(), 1_000_001);
    for (m, line) in (0..).zip(dump.lines()) {
        pairs += i32::from(is_prime(m) && (is_prime(m - 1) || is_prime(m - 2)));
        assert_eq!(line, format!("{m}|{pairs}"));
    }
    assert_eq!(pairs, 8170);
}

#[test]
fn any_few_bounded_integers_can_be_tabled_or_answered_on_demand() {
    for (setting, table_count) in [("precompute = true", 1), ("", 0)] {
        let desk = pairs(setting);
        assert_verdict(&desk.submit("p", "a.py", PAIR_SUMS.replace("WRONG", "0")), "AC");
        assert_verdict(&desk.submit("p", "a.py", PAIR_SUMS.replace("WRONG", "(a == b == 30)")), "WA");
        assert_eq!(tables(&desk).len(), table_count);
        desk.write("a.py", PAIR_SUMS.replace("WRONG", "((a, b) == (17, 23))"));
        desk.run(&["submit", "p", "a.py", "--exhaustive", "--draw=0"]).expect(1, "query     17 23");
    }
}

#[test]
fn a_seed_gives_the_same_cases_on_every_machine() {
    let desk = Desk::with_squares(50_000, "precompute = true");
    let digest = |seed, jobs| {
        let judgement = desk.run(&["submit", "p", "p/ref.c", "--json", "--seed", seed, "--jobs", jobs]).json();
        fs::remove_dir_all(desk.path("home/cache/telling")).unwrap();
        judgement["drawn_digest"].as_str().unwrap().to_owned()
    };
    let of_seven = "d51e7e35860de7cbed2f494bcba7a0f2";
    assert_eq!(digest("7", "1"), of_seven);
    assert_eq!(digest("7", "4"), of_seven);
    assert_ne!(digest("8", "2"), of_seven);
}

#[test]
fn an_edit_or_damage_rebuilds_the_table() {
    let desk = pairs("precompute = true");
    let built = || desk.run(&["precompute", "p", "--json"]).json()["built"] == true;
    assert!(built() && !built());
    let table = &tables(&desk)[0];
    fs::write(table, &fs::read(table).unwrap()[..5000]).unwrap();
    assert!(built());
    desk.write("p/ref.c", desk.read("p/ref.c").replace("a + b", "a + b + 1"));
    assert!(built());
    assert_verdict(&desk.submit("p", "a.py", PAIR_SUMS.replace("WRONG", "1")), "AC");
    desk.write("p/assize.toml", desk.read("p/assize.toml").replace("[-2, 30]", "[-1, 30]"));
    assert!(built());
}

#[test]
fn a_killed_build_leaves_no_table_and_the_next_one_tidies_up() {
    let desk = pairs("precompute = true");
    let reference = desk.read("p/ref.c");
    desk.write(
        "p/ref.c",
        format!("#include <unistd.h>\n{}", reference.replace("if (a > b)", "if (a == 20) sleep(20); if (a > b)")),
    );
    let mut judge = desk.command(&["precompute", "p"]).spawn().unwrap();
    eventually("the build has begun", || tables(&desk).pop());
    judge.kill().and_then(|()| judge.wait()).unwrap();
    let is_whole = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "sqlite");
    assert!(!tables(&desk).iter().any(is_whole));
    desk.write("p/ref.c", reference).run(&["precompute", "p"]).expect(0, "Stored 561 answers");
    assert!(tables(&desk).iter().all(is_whole));
}

#[test]
fn a_failing_reference_is_the_judges_error_and_a_huge_range_is_refused() {
    let desk = pairs("precompute = true");
    desk.write("p/ref.c", desk.read("p/ref.c").replace("a > b", "a == 9"));
    desk.write("a.py", PAIR_SUMS.replace("WRONG", "0"))
        .run(&["submit", "p", "a.py"])
        .expect(3, "JE")
        .expect(3, "ref.c exited with status 1");
    assert!(tables(&desk).is_empty());
    desk.write("p/assize.toml", desk.read("p/assize.toml").replace("[\"a\", 30]", "[1, 1000000000]"));
    desk.run(&["precompute", "p"]).expect(2, "33000000000 queries");
}
