//! What students, submissions and the machine's other users may not see or do.

use crate::{
    hunt::{PAIR, sum_after},
    support::*,
};
use std::{
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
};

#[test]
fn an_exit_status_spells_out_no_secret_case() {
    let desk = Desk::with_package(CURRENT, &[("data/secret/1.in", "77 1\n"), ("data/secret/1.ans", "78\n")]);
    desk.write("class/a.c", sum_after("if (a > 1) return a"));
    desk.run(&["grade", "p", "class", "--out=out"]).expect(0, "");
    desk.run(&["submit", "p", "class/a.c", "--gradescope=results.json"]).expect(1, "status 77");
    for shown in ["out/feedback/a.html", "results.json"].map(|name| desk.read(name)) {
        assert!(shown.contains("Run-time error") && !shown.contains("status 77"), "{shown}");
    }
    assert!(desk.read("out/report.html").contains("status 77"));
}

#[test]
fn only_samples_are_shown_and_new_tests_are_none() {
    let desk = Desk::new();
    desk.write_all(
        "p",
        &[("assize.toml", PAIR), ("right.c", SUM_C), ("samples/1.in", "1 2\n"), ("samples/1.ans", "3\n")],
    );
    desk.write("class/a.py", "print(3)")
        .run(&["strengthen", "p", "class/a.py", "--seconds=2", "--write"])
        .expect(0, "");
    assert!(desk.path("p/strengthened-01.in").exists());

    desk.write_all("p/secret", &[("sampled-large.in", "731731 1\n"), ("sampled-large.ans", "731732\n")]);
    desk.run(&["grade", "p", "class", "--out=out"]).expect(0, "");
    let page = desk.read("out/feedback/a.html");
    assert!(page.contains("This case is secret") && !page.contains("731731"), "{page}");
}

#[test]
fn what_is_stored_is_private_and_so_becomes_what_was_stored_before() {
    let desk = Desk::with_sum();
    let stored =
        ["home/cache", "home/assize.sqlite", "out/grades.csv", "out/report.html", "out/verdicts", "a.py.verdict.json"];
    for _ in 0..2 {
        desk.submit("sum", "class/a.py", SUM_PY);
        desk.run(&["grade", "sum", "class", "--out=out"]).expect(0, "");
        for path in stored.map(|name| desk.path(name)) {
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
            fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
        }
    }
}

#[test]
fn only_a_declaration_or_a_driver_that_forks_lets_a_submission_fork() {
    let forks = format!("#include <unistd.h>\n{}", sum_after("int child = fork(); if (child <= 0) return 1"));
    let verdict =
        |files: &[(&str, &str)]| Desk::with_package(CURRENT, files).submit("p", "a.c", &forks)["verdict"].clone();
    let driver = ("include/c/driver.c", "#include <unistd.h>\nint twice(void) { return fork(); }\n");
    assert_eq!(verdict(&[("include/c/help.c", "// Never call fork().\nchar *why = \"fork()\";\n")]), "RTE");
    assert_eq!(verdict(&[("assize.toml", "may_fork = true")]), "AC");
    assert_eq!(verdict(&[driver]), "AC");
    assert_eq!(verdict(&[driver, ("assize.toml", "may_fork = false")]), "RTE");
}

#[test]
fn no_result_is_written_through_a_link_or_over_a_source() {
    let desk = Desk::with_sum();
    desk.write("thesis.txt", "Years of work");
    symlink("thesis.txt", desk.path("a.py.verdict.json")).unwrap();
    assert_verdict(&desk.submit("sum", "a.py", SUM_PY), "AC");
    assert_eq!(desk.read("thesis.txt"), "Years of work");

    desk.write_all("mine", &[("main.py", "import helper\nprint(0)"), ("helper.py", "ONE = 1")]);
    desk.run(&["submit", "sum", "mine", "--save=mine/helper.py"]).expect(2, "would be overwritten");
    desk.run(&["submit", "sum", "mine", "--save=sum/1.in"]).expect(2, "would be overwritten");
    assert_eq!([desk.read("mine/helper.py"), desk.read("sum/1.in")], ["ONE = 1", "1 2\n"]);
}
