//! Statements and their files, as readers get them.

use super::{DOT, browser::Browser, course, firefox::Firefox, harness::TestSite};
use crate::support::*;
use serde_json::{Value, json};

const FORMULAS: &str = r"# The Garden

$$\left\lfloor \frac{\sum_{i=1}^n a_i}{\frac{b}{c}} \right\rfloor$$

The number $\overline{abcd}$ is $\boxed{x \mod 7}$, with ${n \choose k}$ and $\cancel{y}$.

$$f(x) = \begin{cases} 1 & \text{if $x > 0$} \\[2mm] \sqrt{x^2 + 1} & \mbox{otherwise} \end{cases}$$

| Group | Limits |
|---|---|
| 1 | $|s| \le 10$ |

Then $a_1 + a_2 + a_3 + a_4 + a_5 + a_6 + a_7 + a_8 + a_9 + a_{10} + a_{11} + a_{12} + a_{13} \le 10^9$ holds, in
`a_file_with_a_very_long_name_that_has_no_place_to_break_it_at_all_on_a_phone.txt`.
";
/// A floor is as tall as what it holds and is not clipped, and a bar stretches. Its own box has no width to measure.
const IS_LAID_OUT: &str = "document.fonts.ready.then(fonts => {
    const box = selector => document.querySelector(selector).getBoundingClientRect();
    const [whole, floor, fraction] = ['math', 'math mo', 'mfrac'].map(box);
    return [
        [...fonts].some(font => font.status == 'loaded'),
        floor.height > 0.85 * fraction.height,
        whole.top <= floor.top && floor.bottom <= whole.bottom,
        document.querySelector('mover > mo').getAttribute('stretchy') == 'true',
    ];
})";
/// One empty page.
const PDF: &str = "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n\
    3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n";

#[test]
fn formulas_keep_their_meaning_in_chromium_and_in_firefox() {
    let desk = course();
    desk.write("course/slow/problem.md", FORMULAS);
    let site = TestSite::on_sqlite(desk);
    let ada = site.student("ada");
    assert_eq!(site.teacher().get("/problems/slow")["faults"], json!([]));

    let browser = Browser::new(&site.desk);
    browser.open_as(&ada, "/problems/slow");
    assert_eq!(browser.sees("Limits").matches("The Garden").count(), 1);
    assert_eq!(browser.evaluate(IS_LAID_OUT), json!([true, true, true, true]));
    browser.inspect("formulas");
    drop(browser);

    let mut firefox = Firefox::new(&site.desk);
    firefox.open_as(&ada, "/problems/slow");
    assert_eq!(firefox.evaluate(IS_LAID_OUT), json!([true, true, true, true]));
    firefox.photograph("formulas");
}

#[test]
fn a_statement_in_pdf_is_shown_in_the_page() {
    let desk = course();
    desk.write("course/slow/problem.pdf", PDF);
    let site = TestSite::on_sqlite(desk);
    let browser = Browser::new(&site.desk);
    browser.open_as(&site.student("ada"), "/problems/slow");
    let shown = || browser.evaluate("document.querySelector('iframe').contentDocument?.contentType");
    eventually("the frame holds the PDF", || (shown() == "application/pdf").then_some(()));
    browser.inspect("pdf");
}

#[test]
fn linked_files_and_attachments_are_offered_and_secrets_are_not() {
    let desk = course();
    let statement = "<img src='dot.svg'> ![a](my%20pic.svg) ![b](b.webp) [Start](starter.py) [In](sample1.in) \
        [Test](2.in) [Answer](2.ans) [Solution](right.c) [Other](../slow/1.in)";
    let files = [("statement.md", statement), ("my pic.svg", DOT), ("b.webp", "RIFF"), ("starter.py", "pass")];
    desk.write_all("course/sum", &files);
    desk.write("course/sum/attachments/tools/try.html", "<script></script>");
    std::os::unix::fs::symlink("../2.in", desk.path("course/sum/attachments/big.txt")).unwrap();
    for number in 2..=12 {
        desk.write(&format!("course/sum/sample{number}.in"), "1 1\n")
            .write(&format!("course/sum/sample{number}.ans"), "2\n");
    }
    desk.run(&["verify", "course/sum", "--strict"]).expect(1, "right.c is not offered");
    let site = TestSite::on_sqlite(desk);
    let ada = site.student("ada");
    let page = ada.page("/problems/sum");
    assert!(page.contains("Sample input 12") && !page.contains("is not offered"));
    for (name, media_type) in [
        ("dot.svg", "image/svg+xml"),
        ("my%20pic.svg", "image/svg+xml"),
        ("b.webp", "image/webp"),
        ("starter.py", "application/octet-stream"),
        ("sample1.in", "application/octet-stream"),
        ("try.html", "application/octet-stream"),
    ] {
        let path = format!("/problems/sum/files/{name}");
        assert!(page.contains(&path), "{name}");
        assert_eq!(ada.browse(&format!("GET {path}"), &[], "").headers["content-type"], media_type);
    }
    for name in ["2.in", "2.ans", "right.c", "1.in", "big.txt"] {
        ada.call(&format!("GET /problems/sum/files/{name}"), Value::Null).expect(404);
    }
    assert!(site.teacher_in_a_browser().page("/problems/sum").contains("2.ans is not offered"));
}
