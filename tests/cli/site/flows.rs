//! Each user's way through the pages, in a real browser.

use super::{
    SECRET,
    browser::{Browser, ENTER, TAB},
    harness::TestSite,
    sleeper,
};
use crate::{hunt::sum_after, support::*};

const MARKUP: &str = "<img src=x onerror=\"document.title='taken'\">";

fn set_password(browser: &Browser, invitation: &str) {
    browser.open(invitation);
    browser.inspect("invitation");
    browser.type_in(":focus", &format!("correct horse{ENTER}"));
    browser.sees("Your best");
}

#[test]
fn a_teacher_enrols_a_student_who_submits_and_is_rejudged() {
    let site = TestSite::new();
    let desk = &site.desk;
    let browser = Browser::new(desk);
    let open = |path: &str| browser.open(&format!("{}{path}", site.address));
    set_password(&browser, site.invitation.as_ref().unwrap());
    browser.click("nav a[href='/accounts']");
    desk.write("class.csv", format!("\u{feff}Name;Username\r\nAda Lovelace;ada\r\nBob {MARKUP};bob\r\n"));
    browser.inspect("accounts");
    browser.type_in("[name=file]", &desk.path("class.csv").to_string_lossy());
    browser.click("#enrol");
    browser.sees(MARKUP);
    browser.inspect("links");
    let invitation = browser.evaluate("document.querySelector('td code').textContent");
    browser.click("header button");
    browser.sees("Ask your teacher");

    set_password(&browser, invitation.as_str().unwrap());
    browser.click("a[href='/problems/sum']");
    assert!(!browser.sees("Sample input 1").contains(SECRET));
    assert_eq!(
        browser.evaluate(
            "[document.querySelectorAll('math').length, document.querySelector('.statement img').naturalWidth].join()"
        ),
        "4,40"
    );
    browser.type_in("textarea", &format!("print({MARKUP:?})"));
    browser.click("#submit");
    browser.sees("Choose the language");
    browser.inspect("refused");
    browser.type_in("[name=language]", &format!("Python 3{TAB}"));
    browser.type_in(":focus", ENTER);
    assert!(browser.sees("Wrong answer").contains(MARKUP));
    browser.inspect("markup");

    let upload = |problem: &str, source: &str| {
        open(&format!("/problems/{problem}"));
        browser.type_in("[name=files]", &desk.write("mine.c", source).path("mine.c").to_string_lossy());
        browser.click("#submit");
    };
    upload("slow", &sleeper(1500));
    browser.sees("Judging: ");
    browser.inspect("live");
    browser.sees("Accepted: passed 3 of 3");
    upload("sum", &sum_after("if (a > 5000000) b++"));
    browser.sees("5000001 0");
    browser.inspect("shrunk");
    upload("sum", &sum_after("if (b == 123) b++"));
    assert!(!browser.sees("This case is secret").contains(SECRET));
    for (path, words, name) in [
        ("/submissions", "mine.c", "history"),
        ("/", "✓ 100", "problems"),
        ("/standings", "for teachers", "forbidden"),
        ("/account", "Password", "account"),
    ] {
        open(path);
        browser.sees(words);
        browser.inspect(name);
    }
    browser.click("[action='/account/token'] button");
    browser.sees("ASSIZE_TOKEN=");
    browser.click("header button");
    browser.sees("Ask your teacher");

    open("/standings");
    browser.inspect("sign-in");
    browser.type_in(":focus", &format!("teacher{TAB}correct horse{ENTER}"));
    assert!(browser.sees("Gradebook for Excel").contains(MARKUP));
    browser.inspect("standings");
    browser.click("a[href$='problem=sum']");
    browser.click("a[href='/submissions/4']");
    browser.sees(SECRET);
    desk.write("course/sum/2.in", "7 7\n").write("course/sum/2.ans", "14\n");
    open("/problems/sum");
    browser.inspect("problem");
    browser.click("#save");
    browser.sees("Saved.");
    browser.click("#rejudge");
    assert!(browser.sees("All are judged").contains("AC 100"));
    browser.inspect("changes");
}

#[test]
fn tests_are_generated_in_three_pages() {
    let site = TestSite::new();
    let desk = &site.desk;
    let browser = Browser::new(desk);
    set_password(&browser, site.invitation.as_ref().unwrap());
    browser.click("nav a[href='/generate']");
    browser.type_in("[name=requirement]", &format!("R1{TAB}D2{TAB}P3"));
    browser.type_in(
        "[name=file]",
        &desk.write("broken.c", "int f(int a) { return a +; }").path("broken.c").to_string_lossy(),
    );
    browser.click("#prepare");
    browser.sees("broken.c does not compile");
    browser.inspect("prepare");
    browser.type_in("[name=file]", &case_file("cover/kinds.c"));
    browser.click("#prepare");
    browser.sees("cyclomatic complexity: 3");
    ["3", "5"].iter().for_each(|function| browser.click(&format!("[name=cover-{function}]")));
    browser.type_in("[name=method-4]", "Genetic");
    browser.type_in("[name=lengths-3]", "2..3");
    browser.type_in("[name=seed]", "x");
    browser.click("#generate");
    browser.sees("A seed is a whole number");
    assert_eq!(browser.evaluate("document.querySelector('[name=lengths-3]').value"), "2..3");
    browser.evaluate("document.querySelector('[name=seed]').value = '7'");
    browser.inspect("generate");
    browser.click("#generate");
    browser.sees("Results");
    assert_eq!(browser.evaluate("document.querySelector('progress, table') !== null"), true);
    let results = browser.sees("Export to Excel");
    assert!(
        ["R1-D2-P3-001", "greet: 3 of 3 target paths", "open sesame", "seed: 7"]
            .iter()
            .all(|words| results.contains(words))
            && !results.contains("arms:"),
        "{results}"
    );
    browser.inspect("results");
}
