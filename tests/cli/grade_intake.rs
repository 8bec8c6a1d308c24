//! Whose each program is, in each platform's download.

use crate::support::*;
use serde_json::{Value, json};

const WRONG_PY: &str = "print(3)\n";

/// Each student's name, id, lateness and file.
fn matching(desk: &Desk, arguments: &[&str]) -> (Value, Value) {
    let document = desk.run(&[&["grade", "sum", "--dry-run", "--json"], arguments].concat()).json();
    let row = |it: &Value| json!([it["student"], it["id"], it["late"], it["file"]]);
    (document["students"].as_array().unwrap().iter().map(row).collect(), document)
}

#[test]
fn canvas_gives_the_latest_attempt_and_keeps_namesakes_apart() {
    let desk = Desk::with_sum();
    desk.zip(
        "canvas.zip",
        &[
            ("doejane_11_900_sum.py", WRONG_PY.as_bytes()),
            ("doejane_LATE_11_950_sum-1.py", SUM_PY.as_bytes()),
            ("doejane_12_901_SUM.C.txt", SUM_C.as_bytes()),
            ("roerick_13_902_essay.pdf", b"%PDF\0"),
            ("__MACOSX/._doejane_11_900_sum.py", b"\0"),
        ],
    );
    let (students, document) = matching(&desk, &["canvas.zip"]);
    let wanted = json!([
        ["doejane", "11", true, "doejane_LATE_11_950_sum-1.py"],
        ["doejane", "12", false, "doejane_12_901_SUM.C.txt"],
        ["roerick", "13", false, null],
    ]);
    assert_eq!(students, wanted);
    assert_says(&document["passed_over"], "doejane_11_900_sum.py");
    assert_says(&document["passed_over"], "essay.pdf");
}

#[test]
fn moodle_is_read_in_folders_and_flat() {
    let desk = Desk::with_sum();
    let files = [
        "Zoë Müller_7_assignsubmission_file/sum.py",
        "Ann Lee_8_assignsubmission_file_/my sum.py",
        "Bo Li_9_assignsubmission_file_sum.py",
    ];
    desk.write_all("class", &files.map(|file| (file, SUM_PY)));
    let wanted = json!([
        ["Ann Lee", "8", false, files[1]],
        ["Bo Li", "9", false, files[2]],
        ["Zoë Müller", "7", false, files[0]]
    ]);
    assert_eq!(matching(&desk, &["class"]).0, wanted);
}

#[test]
fn blackboard_takes_the_name_from_the_receipt_and_the_last_attempt() {
    let desk = Desk::with_sum();
    let last = "Lab_1_jdoe_attempt_2026-03-02-09-00-00_b.py";
    desk.write_all(
        "class",
        &[
            ("Lab_1_jdoe_attempt_2026-03-01-10-00-00_a.py", WRONG_PY),
            (last, SUM_PY),
            ("Lab_1_jdoe_attempt_2026-03-02-09-00-00.txt", "Name: Jane Doe (jdoe)\r\nAssignment: Lab_1\r\n"),
            ("Lab_1_r_roe_attempt_2026-03-02-09-00-00.txt", "Name: Rick Roe (r_roe)\r\n"),
        ],
    );
    let wanted = json!([["Jane Doe", "jdoe", false, last], ["Rick Roe", "r_roe", false, null]]);
    assert_eq!(matching(&desk, &["class"]).0, wanted);
}

#[test]
fn github_clones_lose_their_shared_prefix_and_their_litter() {
    let desk = Desk::with_sum();
    desk.write_all(
        "lab-1-submissions",
        &[
            ("lab-1-ann/src/sum.c", SUM_C),
            ("lab-1-ann/.git/hooks/x.py", WRONG_PY),
            ("lab-1-ann/README.md", "Hello"),
            ("lab-1-bo-li/sum.py", SUM_PY),
        ],
    );
    let (students, _) = matching(&desk, &["lab-1-submissions"]);
    assert_eq!((&students[0][0], &students[0][3]), (&json!("ann"), &json!("lab-1-ann/src/sum.c")));
    assert_eq!(students[1][0], "bo-li");
}

#[test]
fn two_possible_programs_are_pointed_out_and_can_be_chosen_from() {
    let desk = Desk::with_sum();
    desk.write_all("class", &[("ann/a.py", WRONG_PY), ("ann/b.c", SUM_C), ("bo.py", SUM_PY)]);
    assert_says(&matching(&desk, &["class"]).1["students"][0]["notes"], "2 possible programs");
    for file in ["ann/a.py", "ann/b.c"] {
        let (students, document) = matching(&desk, &["class", "--choose", file]);
        assert_eq!((&students[0][3], &document["students"][0]["notes"]), (&json!(file), &json!([])));
    }
    desk.run(&["grade", "sum", "class", "--dry-run", "--choose", "ann/c.py"]).expect(2, "starts no program");
}

#[test]
fn a_roster_saved_by_excel_reads_like_a_clean_one() {
    let desk = Desk::with_sum();
    desk.write("class/doejane_11_900_sum.py", SUM_PY);
    let utf16: Vec<u8> =
        "\u{feff}Student\tID\r\nDoe, Jane\t11\r\nÖz, Can\t14\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for roster in [
        "Student,ID\n\"Doe, Jane\",11\n\"Öz, Can\",14\n".as_bytes(),
        "\u{feff}Class list;\r\n;\r\nSTUDENT;id\r\nDoe, Jane;11\r\n;\r\nÖz, Can;14\r\n".as_bytes(),
        &utf16,
    ] {
        let (students, _) = matching(desk.write("roster.csv", roster), &["class", "--roster", "roster.csv"]);
        assert_eq!(
            students,
            json!([["Doe, Jane", "11", false, "doejane_11_900_sum.py"], ["Öz, Can", "14", false, null]])
        );
    }
}

#[test]
fn a_rosters_own_numbers_are_not_taken_for_canvas_ids() {
    let desk = Desk::with_sum();
    desk.write_all("class", &[("doejane_11_900_sum.py", SUM_PY), ("kimsoo_12_901_sum.py", SUM_PY)]);
    desk.write("roster.csv", "Name,Student number\nJane Doe,10\nSoo Kim,11\nCan Oz,12000\n");
    let wanted = json!([
        ["Can Oz", null, false, null],
        ["Jane Doe", "11", false, "doejane_11_900_sum.py"],
        ["Soo Kim", "12", false, "kimsoo_12_901_sum.py"],
    ]);
    assert_eq!(matching(&desk, &["class", "--roster", "roster.csv"]).0, wanted);
}

#[test]
fn a_late_attempt_beats_a_telling_name_and_a_file_of_comments_is_no_rival() {
    let desk = Desk::with_sum();
    desk.write_all("class", &[("a_1_10_sum.py", WRONG_PY), ("a_LATE_1_20_new.py", SUM_PY)]);
    desk.write_all("class", &[("b_2_11_mine.py", SUM_PY), ("b_2_12_notes.py", "# To do\n")]);
    let wanted = json!([["a", "1", true, "a_LATE_1_20_new.py"], ["b", "2", false, "b_2_11_mine.py"]]);
    assert_eq!(matching(&desk, &["class"]).0, wanted);
}

#[test]
fn a_bad_download_is_refused_and_a_students_bad_archive_is_not() {
    let desk = Desk::with_sum();
    let grade = |download| desk.run(&["grade", "sum", download, "--out", "out"]);
    desk.write("empty/.DS_Store", "").write("damaged.zip", "PK\x03\x04 and no more");
    desk.zip("escapes.zip", &[("../ann.py", SUM_PY.as_bytes())]);
    grade("empty").expect(2, "holds no student's work");
    grade("damaged.zip").expect(2, "damaged.zip");
    grade("escapes.zip").expect(2, "../ann.py");
    grade("missing").expect(2, "missing");
    assert!(!desk.path("out").exists());

    desk.write("class/ann.zip", "PK\x03\x04 and no more").write("class/bo.py", SUM_PY);
    desk.zip("class/cy.zip", &[("work/sum.c", SUM_C.as_bytes()), ("work/sum.exe", b"MZ\0")]);
    grade("class").expect(0, "ann.zip");
    let grades = desk.read("out/grades.csv");
    assert_eq!(grades.matches(",AC,100,").count(), 2, "{grades}");
}

#[test]
fn a_telling_name_wins_and_a_choice_is_remembered() {
    let desk = Desk::new();
    desk.write_all("Lab 2 Sum", &[("1.in", "1 2\n"), ("1.ans", "3\n")]);
    desk.write_all("class", &[("ada/first.py", "print(0)"), ("ada/sum.py", SUM_PY), ("bob/lab2.pdf", "%PDF")]);
    let grade = ["grade", "Lab 2 Sum", "class", "--out=out", "--json"];
    desk.run(&[&grade[..], &["--choose=ada/first.py"]].concat()).expect(0, "sent no program, only bob/lab2.pdf");
    let again = desk.run(&grade).expect(0, "As in the last run: --choose ada/first.py");
    assert_eq!(again.json()["students"][0]["file"], "ada/first.py");
    let again = desk.run(&[&grade[..], &["--forget=choose"]].concat());
    assert_eq!(again.json()["students"][0]["file"], "ada/sum.py");
}
