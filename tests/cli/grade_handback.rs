//! What goes back to the platform, and what the teacher has given by hand.

use crate::support::*;
use serde_json::json;
use std::fs;

fn moodle() -> Desk {
    let desk = Desk::with_sum();
    desk.write_all(
        "class",
        &[("Ann_7_assignsubmission_file/a.py", HALF_PY), ("Bo_8_assignsubmission_file/a.py", HALF_PY)],
    );
    let header = "Identifier,Full name,Grade,Maximum Grade,Feedback comments";
    desk.write(
        "sheet.csv",
        format!("{header}\nParticipant 7,Ann,,10.00,\nParticipant 8,Bo,,10.00,\nParticipant 9,Cy,,10.00,\n"),
    );
    desk
}

#[test]
fn canvas_gets_its_own_points_and_keeps_every_grade_that_we_did_not_write() {
    let desk = Desk::with_sum();
    desk.write_all(
        "class",
        &[("doejane_1_91_a.py", HALF_PY), ("roerick_2_92_a.py", HALF_PY), ("ozcan_4_93_a.rar", "Rar!")],
    );
    desk.write(
        "roster.csv",
        "Student,ID,SIS User ID,SIS Login ID,Section,Lab 1 (554),Lab 2 (555),Current Score\n\
         ,,,,,,Manual Posting,\n    Points Possible,,,,,5.00,10.00,(read only)\n\
         \"Doe, Jane\",1,s1,jdoe,A,5.00,,\n\"Roe, Rick\",2,s2,rroe,A,,8.00,\n\"Li, Bo\",3,s3,bli,A,,EX,\n\"Oz, Can\",4,s4,coz,A,,,\n",
    );
    desk.grade("sum", &["--roster", "roster.csv"]).expect(2, "Lab 1 (554), Lab 2 (555)");
    desk.grade("sum", &["--roster", "roster.csv", "--assignment", "lab 2"]).expect(0, "keeps the grade EX");
    let rows =
        |last: &str| format!("Section,Lab 2 (555)\r\nPoints Possible,,,,,10\r\n\"Doe, Jane\",1,s1,jdoe,A,{last}\r\n");
    assert!(desk.read("out/canvas.csv").ends_with(&rows("5")), "{}", desk.read("out/canvas.csv"));

    desk.edit("roster.csv", "A,5.00,,", "A,5.00,5.00,").write("class/doejane_1_99_a-1.py", SUM_PY).scores(&[]);
    assert!(desk.read("out/canvas.csv").ends_with(&rows("10")));
    desk.grade("sum", &["--points", "100"]).expect(2, "above the roster's maximum grade of 10");
}

#[test]
fn a_rerun_renews_our_moodle_grades_and_leaves_the_teachers() {
    let desk = moodle();
    desk.scores(&["--worksheet", "sheet.csv"]);
    desk.write("sheet.csv", desk.read("out/moodle.csv"));
    desk.edit("sheet.csv", "Bo,5.00", "Bo,8.00").edit("sheet.csv", "No program", "- needs comments");
    desk.write_all(
        "class",
        &[("Ann_7_assignsubmission_file/a.py", SUM_PY), ("Bo_8_assignsubmission_file/a.py", SUM_PY)],
    );
    desk.run(&["grade", "sum", "class", "--out", "out"]).expect(0, "fresh worksheet").expect(0, "keeps the grade 8.00");
    let filled = desk.read("out/moodle.csv");
    for row in ["Ann,10.00,10.00,Accepted", "Bo,8.00,10.00,Wrong answer", "Cy,0.00,10.00,- needs comments"] {
        assert!(filled.contains(row), "{filled}");
    }
    desk.scores(&["--forget", "worksheet"]);
    assert!(!desk.path("out/moodle.csv").exists(), "a file of old grades was left to be uploaded");
}

#[test]
fn a_worksheet_on_a_scale_is_refused_in_any_language() {
    for headings in ["Bewertung,Skala", "Arvosana,Asteikko"] {
        let desk = moodle();
        desk.write("sheet.csv", format!("ID,Nimi,{headings}\nOsallistuja 7,Ann,,\"hylätty\nhyväksytty\"\n"));
        desk.grade("sum", &["--worksheet", "sheet.csv"]).expect(2, "graded on a scale");
    }
}

#[test]
fn marks_and_comments_by_hand_outlast_reruns_and_reach_every_file() {
    let desk = moodle();
    desk.scores(&["--worksheet", "sheet.csv"]);
    let typed = "student;id;score;comment\r\nAnn;7;8,5;<b>Good</b> idea\r\nBo;8;;See me\r\n;;;\r\n";
    desk.write("out/marks.csv", typed);
    for _ in 0..2 {
        assert_eq!(desk.scores(&[]), json!({ "Ann": 8.5, "Bo": 5, "Cy": 0 }));
        assert_eq!(desk.read("out/marks.csv"), typed);
    }
    let filled = desk.read("out/moodle.csv");
    assert!(filled.contains("Ann,8.50") && filled.contains("Good") && !filled.contains("<b>"), "{filled}");
    assert!(desk.read("out/feedback/Ann_7.html").contains("8.5 of 10 points, from your teacher"));
    assert!(desk.read("out/feedback/Bo_8.html").contains("See me"));

    for (row, why) in [
        ("Ann,8,1,", "another student's id"),
        ("Zed,,1,", "not in the class"),
        ("Ann,7,11,", "at most 10"),
        ("Ann,7,good,", "give a number"),
    ] {
        desk.write("out/marks.csv", format!("student,id,score,comment\n{row}\n")).grade("sum", &[]).expect(2, why);
    }
}

#[test]
fn an_edited_output_is_never_overwritten() {
    let desk = moodle();
    desk.scores(&[]);
    for (file, old) in [("out/grades.csv", ",50,"), ("out/feedback/Ann_7.html", "50 of")] {
        desk.edit(file, old, "mine").grade("sum", &[]).expect(2, "was edited").expect(2, "marks.csv");
        assert!(desk.read(file).contains("mine"));
        fs::remove_file(desk.path(file)).unwrap();
        desk.scores(&[]);
    }
}

#[test]
fn a_folder_without_digests_keeps_its_files_and_knows_its_own_grades() {
    let desk = moodle();
    let state = json!({ "format": 1, "seed": 7, "draw": null, "grades": { "Ann_7": 2.0, "Bo_8": 2.0 }, "files": [], "flags": ["--roster"] });
    desk.write("out/grading.json", state.to_string()).write("out/grades.csv", "typed over");
    desk.edit("sheet.csv", "Ann,,", "Ann,2.00,").edit("sheet.csv", "Bo,,", "Bo,3.00,");
    desk.grade("sum", &["--worksheet", "sheet.csv"]).expect(0, "earlier-1").expect(0, "the last run had --roster");
    assert_eq!(desk.read("out/earlier-1/grades.csv"), "typed over");
    assert!(desk.read("out/moodle.csv").contains("Ann,5.00") && desk.read("out/moodle.csv").contains("Bo,3.00"));
}

#[test]
fn a_rerun_remembers_every_flag() {
    let desk = moodle();
    desk.write("roster.csv", "Name\nAnn\nBo\nDi\n");
    let first =
        desk.grade("sum", &["--points=4", "--roster=roster.csv", "--assignment=Lab 2", "--show=all", "--full-time"]);
    let report = desk.read("out/report.html");
    assert_eq!(desk.grade("sum", &[]).expect(0, "--assignment 'Lab 2'").scores(), first.scores());
    assert_eq!(desk.read("out/report.html"), report);
    fs::remove_file(desk.path("roster.csv")).unwrap();
    desk.grade("sum", &[]).expect(2, "--forget roster");
    assert_eq!(desk.scores(&["--forget=roster", "--points=6"]), json!({ "Ann": 3, "Bo": 3 }));
}

#[test]
fn control_characters_in_a_file_name_reach_no_table() {
    let desk = Desk::with_sum();
    desk.write("class/a\x1b[2J\nb_1_10_x\r\x07.py", SUM_PY).scores(&[]);
    for table in ["grades.csv", "canvas.csv", "marks.csv"] {
        assert!(!desk.read(&format!("out/{table}")).replace("\r\n", "").contains(char::is_control), "{table}");
    }
}
