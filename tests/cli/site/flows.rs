//! Each user's way through the pages, in a real browser.

use super::{
    SECRET,
    browser::{Browser, ENTER, TAB},
    course,
    harness::TestSite,
    proxy::Proxy,
    sleeper,
};
use crate::{hunt::sum_after, support::*};
use std::time::Duration;

const MARKUP: &str = "<img src=x onerror=\"document.title='taken'\">";

fn set_password(browser: &Browser, invitation: &str) {
    browser.open(invitation);
    browser.inspect("invitation");
    browser.type_in(":focus", &format!("correct horse{TAB}correct horse{TAB} "));
    assert_eq!(browser.evaluate("document.querySelector('[name=again]').type"), "text");
    browser.click("main button");
    browser.sees("Your best");
}

#[test]
fn a_teacher_enrols_a_student_who_submits_and_is_rejudged() {
    let site = TestSite::new();
    a_week_of_teaching(&site, &site.address);
}

#[test]
fn the_same_holds_on_postgresql_with_a_worker_and_behind_a_proxy() {
    let desk = course();
    let mut proxy = Proxy::new(&desk);
    let site = TestSite::on_postgres_with(desk, &["--url", &proxy.address]);
    let _worker = site.worker("worker");
    proxy.pass_to(&site.address);
    a_week_of_teaching(&site, &proxy.address);
}

/// `address` is where users find the site.
fn a_week_of_teaching(site: &TestSite, address: &str) {
    let desk = &site.desk;
    let browser = Browser::new(desk);
    let open = |path: &str| browser.open(&format!("{address}{path}"));
    set_password(&browser, site.invitation.as_ref().unwrap());
    browser.click("nav a[href='/accounts']");
    desk.write("class.csv", format!("\u{feff}Name;Username\r\nAda Lovelace;ada\r\nBob {MARKUP};bob\r\n"));
    browser.inspect("accounts");
    browser.type_in("[name=file]", &desk.path("class.csv").to_string_lossy());
    browser.click("#preview");
    assert!(browser.sees("Check the roster").contains(MARKUP));
    browser.inspect("roster");
    browser.click("#enrol");
    assert!(browser.sees("Links to hand out").contains(MARKUP));
    browser.inspect("links");
    let invitation = browser.evaluate("document.querySelector('td code').textContent");
    browser.go("refresh");
    browser.sees(invitation.as_str().unwrap());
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
    browser.type_in("textarea", &format!("exec({:?})", format!("print({MARKUP:?})")));
    browser.click("#submit");
    browser.sees("Choose the language");
    browser.inspect("refused");
    browser.type_in("[name=language]", &format!("Python 3{TAB}{TAB}"));
    browser.type_in(":focus", ENTER);
    assert!(browser.sees("Wrong answer").contains(MARKUP));
    browser.inspect("markup");

    open("/problems/slow");
    assert_eq!(browser.evaluate("document.querySelector('[name=language]').value"), "python3");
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
    assert!(!browser.sees("An input that breaks it").contains(SECRET));
    browser.inspect("hunted");
    for (path, words, name) in [
        ("/submissions", "mine.c", "history"),
        ("/", "✓ 100 of 100", "problems"),
        ("/standings", "for teachers", "forbidden"),
        ("/account", "Password", "account"),
    ] {
        open(path);
        assert!(browser.sees(words).contains("Sign out"));
        browser.inspect(name);
    }
    browser.click("#make-token");
    let with_token = browser.sees("ASSIZE_TOKEN=");
    browser.go("refresh");
    assert_eq!(browser.sees("ASSIZE_TOKEN="), with_token);

    open("/problems/slow");
    browser.type_in("textarea", SUM_PY);
    site.set_clock_ahead(Duration::from_secs(15 * 24 * 3600));
    browser.click("#submit");
    browser.sees("Your session had ended");
    browser.inspect("session-ended");
    browser.type_in(":focus", &format!("ada{TAB}wrong horse{ENTER}"));
    browser.sees("password is wrong");
    browser.type_in("[name=password]", &format!("correct horse{ENTER}"));
    assert!(browser.sees("Accepted: passed 3 of 3").contains(SUM_PY.trim()));
    browser.click("header button");
    browser.sees("Ask your teacher");

    open("/standings");
    browser.inspect("sign-in");
    browser.type_in(":focus", &format!("teacher{TAB}correct horse{ENTER}"));
    assert!(browser.sees("Best scores for Excel").contains(MARKUP));
    browser.inspect("standings");
    browser.click("td a[href$='problem=sum']");
    browser.click("a[href='/submissions/4']");
    browser.sees(SECRET);
    desk.write("course/sum/2.in", "7 7\n").write("course/sum/2.ans", "14\n");
    open("/problems/sum");
    browser.inspect("problem");
    browser.click("#save");
    browser.sees("Saved.");
    browser.click("#rejudge");
    browser.sees("Rejudge sum?");
    browser.inspect("confirm");
    browser.click("#confirm");
    assert!(browser.sees("The best score would move for 1 of 1").contains("Accepted 100"));
    browser.click("#apply");
    browser.sees("The best score moved for 1 of 1");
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
