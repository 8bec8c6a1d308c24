//! The teacher's report and the students' pages.

use crate::support::*;
use serde_json::json;

#[test]
fn mistakes_are_grouped_by_what_fails() {
    let desk = Desk::with_squares(1_000_000, "");
    for number in 0..6 {
        desk.write(&format!("class/n{number}.c"), squares_but(&format!("int unused{number}; square = (int) square")));
    }
    desk.write_all("class", &[("k1.py", "{}[1]"), ("k2.py", "\n{}['two']"), ("z.py", "1 / 0")]);
    desk.grade("p", &[]).expect(0, "");
    let report = desk.read("out/report.html");
    assert_eq!(report.matches("class=\"mistake\"").count(), 3);
    assert!(["6 students</b>", "2 students</b>", "KeyError", "ZeroDivisionError"].iter().all(|it| report.contains(it)));
}

#[test]
fn a_test_that_everyone_fails_is_named_though_they_fail_others_first() {
    let desk = Desk::with_sum();
    desk.write("sum/2.ans", "41\n").write_all("class", &[("a.py", SUM_PY), ("b.py", "print(0)"), ("c.py", "print(1)")]);
    desk.grade("sum", &[]).expect(0, "no program passes sum on case 2");
    assert!(desk.read("out/report.html").contains("no program passes sum on case 2"));
}

#[test]
fn a_student_reads_why_nothing_was_judged_and_a_part_is_not_shown_as_accepted() {
    let desk = Desk::new();
    desk.write_all("lab", &[("ex1/1.in", "1 2\n"), ("ex1/1.ans", "3\n"), ("ex2/1.in", "hi\n"), ("ex2/1.ans", "hi\n")]);
    desk.write_all(
        "class",
        &[("a_1_10_ex1.py", SUM_PY), ("b_2_11_lab.pdf", "%PDF"), ("c_3_12_ex1.py", ""), ("d_4_13_ex1.ipynb", "{}")],
    );
    assert_eq!(desk.grade("lab", &[]).scores(), json!({ "a": 100, "b": 0, "c": 0, "d": null }));
    assert!(desk.read("out/report.html").contains("1 of 2 solved"));
    assert!(desk.read("out/feedback/b_2.html").contains("lab.pdf: not a source file"));
    assert!(desk.read("out/feedback/c_3.html").contains("ex1.py: it is empty"));
}

/// Clicks as a teacher would, and leaves what it saw in the page's title.
const TEACHER: &str = r##"<script>
const names = () => Array.from(document.querySelectorAll("#grid tbody th"), (cell) => cell.textContent.at(-1)).join("");
const score = document.querySelector("#grid thead th.number button");
const seen = [names(), (score.click(), names()), (score.click(), names())];
document.querySelector("#grid tbody tr:last-child button").click();
const shown = document.querySelector("dialog[open]").innerText;
seen.push(shown.includes("</template><img"), shown.includes("- 3"), document.images.length);
seen.push(...["#grid thead", "#grid tbody th"].map((it) => getComputedStyle(document.querySelector(it)).position));
document.title = seen.join(" ");
</script>"##;

#[test]
fn the_report_sorts_and_opens_in_a_browser_and_keeps_text_as_text() {
    let desk = Desk::with_sum();
    let markup = "print('</template><img src=x>')";
    desk.write_all("class", &[("<img src=x>a.py", HALF_PY), ("b.py", markup), ("c.py", SUM_PY), ("d.py", HALF_PY)]);
    desk.scores(&[]);
    let report = desk.read("out/report.html");
    assert!(report.contains("2 students</b> on 2"), "the common mistake is not grouped");
    desk.write("clicked.html", report + TEACHER);
    let mut browser = std::process::Command::new("chromium");
    browser.args(["--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update"]);
    // Chromium's own sandbox refuses to start as root.
    browser.args(nix::unistd::geteuid().is_root().then_some("--no-sandbox"));
    browser.arg(format!("--user-data-dir={}", desk.path("profile").display())).env("HOME", desk.path(""));
    let page = browser.arg("--dump-dom").arg(desk.path("clicked.html")).output().expect("chromium is installed");
    Ran::from(page).expect(0, "<title>abcd badc cadb true true 0 sticky sticky</title>");
}
