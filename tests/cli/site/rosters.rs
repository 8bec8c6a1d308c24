//! Lists of people, as schools write them.

use super::{browser::Browser, harness::TestSite};
use crate::support::*;
use assize_spreadsheet::Cell;
use serde_json::json;

fn workbook(rows: &[&[&str]]) -> Vec<u8> {
    let cell = |text: &&str| text.parse().map_or_else(|_| Cell::text(text), |number| Cell::Number(Some(number)));
    assize_spreadsheet::xlsx(&[("Class", rows.iter().map(|row| row.iter().map(cell).collect()).collect())]).unwrap()
}

#[test]
fn usual_headings_give_whole_names_and_their_logins() {
    let site = TestSite::new();
    let enrol = |roster: &str| site.teacher().call("POST /accounts", json!({ "roster": roster }));
    for (roster, name, login) in [
        ("Forename,Surname\nAda,Lovelace", "Ada Lovelace", "ada.lovelace"),
        ("Nome;Cognome\nMaria;Agnesi", "Maria Agnesi", "maria.agnesi"),
        ("Students\nFirst name(s),Last name\nMary Ann,Evans", "Mary Ann Evans", "mary.ann.evans"),
        ("Student First Name,Student Last Name,Student ID\nLi,Wei,1.0", "Li Wei", "1"),
        ("Name\nDoe, Jane", "Doe, Jane", "doe.jane"),
        ("Student Name,Student Email\nZoë Ng,Zoe@example.edu", "Zoë Ng", "zoe@example.edu"),
        ("Name,ID\nEmmy Noether,1", "Emmy Noether", "1-2"),
        ("Name,ID\nEmmy Rose Noether,7", "Emmy Rose Noether", "7"),
        ("Name,ID\n\"Emmy\nRose Smith\",7", "Emmy Rose Smith", "7-2"),
        ("Email\nAl Bo <al@example.edu>", "Al Bo", "al@example.edu"),
    ] {
        let made = &enrol(roster).expect(200)["created"][0];
        assert_eq!([&made["name"], &made["login"]], [name, login]);
        assert_eq!(enrol(roster).expect(200), json!({ "created": [], "existing": [login] }));
    }
    assert_eq!(enrol("Name,ID\n\"Wei, Li\",1").expect(200)["existing"], json!(["1"]));
    assert_says(&enrol("Name,ID\nRoe, Rick,7").expect(400)["error"], "more cells than headings");
}

#[test]
fn a_teacher_picks_the_columns_of_a_workbook_and_gets_only_what_was_previewed() {
    let site = TestSite::new();
    let teacher = site.teacher_in_a_browser();
    site.desk
        .write("class.xlsx", workbook(&[&["Room", "Who", "Nr"], &["A", "Doe, Jane", "103"], &["", "Li Wei", "104"]]));
    let browser = Browser::new(&site.desk);
    browser.open_as(&teacher, "/accounts");
    browser.type_in("[name=file]", &site.desk.path("class.xlsx").to_string_lossy());
    browser.click("#preview");
    browser.sees("Enrol 3 people");
    for choice in
        ["[name=name] [value='1']", "[name=last_name] [value='']", "[name=login] [value='2']", "[name=has_header]"]
    {
        browser.click(choice);
    }
    browser.click("#enrol");
    browser.sees("Enrol 2 people");
    assert_eq!(teacher.get("/standings")["items"], json!([]));
    browser.click("#enrol");
    assert!(browser.sees("Links to hand out").contains("Doe, Jane\t103"));
}

#[test]
fn grade_reads_a_workbook_and_ids_with_a_fraction() {
    let desk = Desk::with_sum();
    desk.write("class/103.py", SUM_PY);
    let rows: &[&[&str]] = &[&["Forename", "Surname", "Student ID"], &["Jane", "Doe", "103"], &["Li", "Wei", "104"]];
    desk.write("a.xlsx", workbook(rows)).write("b.csv", "Jane Doe,103.0\nLi Wei,104.0");
    desk.write("c.csv", "Student Name;Student ID\nJane Doe;103,0\nLi Wei;104,0");
    for roster in ["a.xlsx", "b.csv", "c.csv"] {
        assert_eq!(desk.scores(&["--roster", roster]), json!({ "Jane Doe": 100, "Li Wei": 0 }), "{roster}");
    }
    desk.zip("huge.xlsx", &[("xl/sharedStrings.xml", &vec![b' '; 65 << 20])]);
    desk.grade("sum", &["--roster", "huge.xlsx"]).expect(2, "more than 64 MiB");
}
