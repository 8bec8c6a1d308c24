//! A term's reruns into one folder, and a lab of several exercises whose files are named freely.

use crate::support::*;
use serde_json::json;
use std::fs;

const MAX_PY: &str = "print(max(map(int, input().split())))\n";

fn lab() -> Desk {
    let desk = Desk::new();
    desk.write_all("lab/sum", &[("1.in", "1 2\n"), ("1.ans", "3\n")]);
    desk.write_all("lab/max", &[("1.in", "1 2\n"), ("1.ans", "2\n")]);
    desk
}

/// Canvas's gradebook, with what it holds for Ann and Bo.
fn export(desk: &Desk, ann: &str, bo: &str) {
    let start = "Student,ID,SIS User ID,SIS Login ID,Section,sum (5)\nPoints Possible,,,,,10";
    desk.write("roster.csv", format!("{start}\nAnn,1,,,A,{ann}\nBo,2,,,A,{bo}\n"));
}

fn canvas() -> Desk {
    let desk = Desk::with_sum();
    export(desk.write("class/ann_1_11_a.py", SUM_PY), "", "");
    assert_eq!(desk.scores(&["--roster", "roster.csv"]), json!({ "Ann": 10, "Bo": 0 }));
    desk
}

#[test]
fn a_student_may_be_called_like_an_exercise() {
    let desk = lab();
    desk.write_all("class", &[("Max Li/max.py", MAX_PY), ("Li/sum.py", SUM_PY), ("Ann/sum.py", SUM_PY)]);
    assert_eq!(desk.grade("lab", &[]).scores(), json!({ "Ann": 100, "Li": 100, "Max Li": 100 }));

    let desk = lab();
    desk.write_all("class", &[("Max_Li_sum.py", SUM_PY), ("Max_Li_max.py", MAX_PY), ("Li_sum.py", SUM_PY)]);
    assert_eq!(desk.grade("lab", &[]).scores(), json!({ "Li": 100, "Max_Li": 200 }));
}

#[test]
fn a_program_under_another_name_or_in_another_form_is_no_zero() {
    let desk = lab();
    desk.write_all("class/freely", &[("ex1.py", SUM_PY), ("findLargest.py", MAX_PY)]);
    desk.write_all("class/wrongly", &[("sum.py", SUM_PY), ("ex2.py", "input()\nprint(1)")]);
    desk.write_all("class/notebook", &[("sum.py", SUM_PY), ("max.ipynb", "{}")]);
    desk.write_all("class/text", &[("sum.py", SUM_PY), ("max.txt", MAX_PY)]);
    desk.write_all("class/skipped", &[("sum.py", SUM_PY), ("hello.py", "print('hi')"), ("notes.txt", "Too hard.")]);
    desk.write("class/half/adding.py", SUM_PY);
    let mut wanted =
        json!({ "freely": 200, "half": 100, "wrongly": null, "notebook": null, "text": null, "skipped": 100 });
    assert_eq!(desk.grade("lab", &[]).expect(0, "max.ipynb was not judged").scores(), wanted);

    fs::rename(desk.path("class/wrongly/ex2.py"), desk.path("class/wrongly/max.py")).unwrap();
    wanted["wrongly"] = json!(100);
    assert_eq!(desk.grade("lab", &[]).scores(), wanted);
    assert_eq!(desk.grade("lab", &[]).json()["judged"], 0);
}

#[test]
fn a_grade_that_the_teacher_sets_back_on_the_platform_stays() {
    let desk = canvas();
    export(desk.write("class/bo_LATE_2_12_a.py", SUM_PY), "10", "0");
    desk.scores(&[]);
    desk.grade("sum", &[]).expect(0, "canvas.csv replaces 0, which an earlier run wrote");
    export(&desk, "10", "10");
    desk.scores(&[]);
    export(&desk, "10", "0");
    desk.grade("sum", &[]).expect(0, "keeps the grade 0");
    assert!(!desk.read("out/canvas.csv").contains("Bo"));
    assert!(desk.read("out/feedback/Bo_2.html").contains("Your grade is 0, from your teacher"));
}

#[test]
fn work_that_a_later_download_lacks_is_not_replaced_by_a_lower_grade() {
    let desk = canvas();
    fs::remove_file(desk.path("class/ann_1_11_a.py")).unwrap();
    desk.write("class/bo_LATE_2_12_a.py", HALF_PY);
    assert_eq!(desk.scores(&[]), json!({ "Ann": null, "Bo": 5 }));
    desk.write("class/ann_LATE_1_13_a-1.py", HALF_PY);
    assert_eq!(desk.scores(&[]), json!({ "Ann": null, "Bo": 5 }));
    assert_eq!(desk.scores(&["--attempt", "last"]), json!({ "Ann": 5, "Bo": 5 }));
    desk.write("class/ann_1_11_a.py", SUM_PY);
    assert_eq!(desk.scores(&["--forget", "attempt"]), json!({ "Ann": 10, "Bo": 5 }));
}

#[test]
fn a_folder_serves_one_assignment_under_any_name() {
    let desk = lab();
    desk.write("class/ann.py", SUM_PY).grade("lab/sum", &[]).expect(0, "");
    fs::rename(desk.path("lab/sum"), desk.path("lab/mended")).unwrap();
    desk.grade("lab/mended", &[]).expect(0, "");
    desk.write("class/ann.py", MAX_PY).grade("lab/max", &[]).expect(2, "the grades of another assignment");
}

#[test]
fn a_new_total_changes_neither_a_mark_by_hand_nor_canvass_points() {
    let desk = canvas();
    desk.write("out/marks.csv", "student,id,score,comment\nBo,2,8,\n");
    desk.grade("sum", &["--points", "5"]).expect(2, "the total was 10 and is now 5");
    desk.edit("out/marks.csv", ",8,", ",4,");
    assert_eq!(desk.scores(&["--points", "5"]), json!({ "Ann": 5, "Bo": 4 }));
    assert!(desk.read("out/canvas.csv").contains("Points Possible,,,10\r"));
}

#[test]
fn a_zero_does_not_contradict_moodles_worksheet() {
    let desk = Desk::with_sum();
    desk.write("class/Ann_1_assignsubmission_file/a.py", SUM_PY);
    desk.write("class/Cy_3_assignsubmission_onlinetext/onlinetext.html", format!("<p>{SUM_PY}</p>"));
    desk.write(
        "sheet.csv",
        "Identifier,Full name,Status,Grade,Maximum Grade\nParticipant 1,Ann,Submitted for grading,,10\n\
         Participant 2,Bo,Submitted for grading,,10\nParticipant 3,Cy,Submitted for grading,,10\n\
         Participant 4,Di,No submission - Extension granted until: Friday,,10\nParticipant 5,Ed,No submission,,10\n",
    );
    let wanted = json!({ "Ann": 10, "Bo": null, "Cy": null, "Di": null, "Ed": 0 });
    assert_eq!(desk.scores(&["--worksheet", "sheet.csv"]), wanted);
}

#[test]
fn a_teams_mark_goes_to_each_member_who_has_none() {
    let desk = Desk::with_sum();
    desk.write("class/Blue.py", HALF_PY).write("roster.csv", "Name,Team\nAnn,Blue\nBo,Blue\nCy,Blue\n");
    desk.scores(&["--roster", "roster.csv"]);
    desk.write("out/marks.csv", "student,id,score,comment\nCy,,10,\nBlue,,90,\n");
    assert_eq!(desk.scores(&[]), json!({ "Ann": 90, "Bo": 90, "Cy": 10 }));
}

#[test]
fn an_export_may_have_moved_columns_and_ids_with_a_point() {
    let desk = Desk::with_sum();
    desk.write("class/ann_1_11_a.py", SUM_PY);
    desk.write(
        "roster.csv",
        "sum (5),Section,SIS Login ID,ID,Student\n10,,,,Points Possible\n,A,a,1.0,Ann\n,A,b,2.0,Bo\n",
    );
    assert_eq!(desk.scores(&["--roster", "roster.csv"]), json!({ "Ann": 10, "Bo": 0 }));
    assert!(desk.read("out/canvas.csv").contains("Bo,2,"));
}

#[test]
fn late_days_are_charged_forgiven_and_closed_as_on_the_site() {
    let desk = Desk::with_sum();
    for (student, day, source) in [
        ("ann", "01-23-59-59", SUM_PY),
        ("bo", "02-00-00-00", SUM_PY),
        ("cy", "04-12-00-00", SUM_PY),
        ("di", "01-10-00-00", HALF_PY),
        ("di", "05-00-00-01", SUM_PY),
        ("ed", "05-00-00-01", SUM_PY),
    ] {
        desk.write(&format!("class/Lab_{student}_attempt_2026-03-{day}_a.py"), source);
    }
    let by_day = desk.scores(&["--due=2026-03-01", "--daily-penalty=10"]);
    assert_eq!(by_day, json!({ "ann": 100, "bo": 90, "cy": 70, "di": 60, "ed": 60 }));
    let closed = desk.scores(&["--grace-days=1", "--close-after=3", "--extend=ed=2"]);
    assert_eq!(closed, json!({ "ann": 100, "bo": 100, "cy": 80, "di": 50, "ed": 90 }));
    assert!(desk.read("out/feedback/di.html").contains("it came after the close"));
    assert_eq!(desk.scores(&["--forget=close-after", "--max-attempts=1"])["di"], 50);
    desk.grade("sum", &["--extend=nobody=1"]).expect(2, "0 students are called `nobody`");
}

#[test]
fn late_days_come_from_moodles_worksheet_and_are_never_guessed_for_canvas() {
    let desk = Desk::with_sum();
    let statuses = [
        "3 hours 2 mins late",
        "1 day late",
        "2 Tage 5 Stunden zu spät",
        "Extension granted until: 9 May - 5 secs late",
    ];
    let mut worksheet = "Identifier,Full name,Status,Grade,Maximum Grade\n".to_owned();
    for (id, (name, status)) in (1..).zip(["Ann", "Bo", "Cy", "Di"].iter().zip(statuses)) {
        desk.write(&format!("class/{name}_{id}_assignsubmission_file/a.py"), SUM_PY);
        worksheet += &format!("Participant {id},{name},Submitted for grading - {status},,100.00\n");
    }
    desk.write("sheet.csv", worksheet);
    assert_eq!(
        desk.scores(&["--worksheet=sheet.csv", "--daily-penalty=10"]),
        json!({ "Ann": 90, "Bo": 80, "Cy": 70, "Di": 90 })
    );

    let desk = Desk::with_sum();
    desk.write("class/ann_1_11_a.py", SUM_PY).write("class/bo_LATE_2_12_a.py", SUM_PY);
    assert_eq!(desk.scores(&["--daily-penalty=10"]), json!({ "ann": 100, "bo": null }));
    assert_eq!(desk.scores(&["--forget=daily-penalty", "--close-after=0"]), json!({ "ann": 100, "bo": 0 }));
}
