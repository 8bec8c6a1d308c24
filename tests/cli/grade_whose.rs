//! No work and no grade goes to the wrong person.

use crate::support::*;
use serde_json::json;

const ROSTER: [&str; 2] = ["--roster", "roster.csv"];
const WORKSHEET: [&str; 2] = ["--worksheet", "sheet.csv"];

#[test]
fn a_student_number_that_is_anothers_platform_id_moves_no_work() {
    let moodle = ["Wen Zarro_101_assignsubmission_file/sum.py", "Bo Tarn_102_assignsubmission_file/sum.py"];
    for [wen, bo] in [moodle, ["zarrowen_101_9001_sum.py", "tarnbo_102_9002_sum.py"]] {
        let desk = Desk::with_sum();
        desk.write_all("class", &[(wen, SUM_PY), (bo, HALF_PY)]);
        desk.write("roster.csv", "Name,Student number\nAda Vell,101\nBo Tarn,205\nWen Zarro,317\n");
        assert_eq!(desk.scores(&ROSTER), json!({ "Ada Vell": 0, "Bo Tarn": 50, "Wen Zarro": 100 }));

        // Bo's id shows that the two lists share theirs, so Ada's is a contradiction.
        desk.edit("roster.csv", "205", "102").grade("sum", &[]).expect(2, "gives the id 101 to Ada Vell");
        desk.write("roster.csv", "Name,ID\nAda Vell,101\n")
            .grade("sum", &[])
            .expect(2, "whose work it is cannot be told");
    }
}

#[test]
fn nobody_gets_a_zero_while_some_work_has_no_owner() {
    let desk = Desk::with_sum();
    desk.write_all("class", &[("Bob Smith.py", SUM_PY), ("Ann Lee.py", SUM_PY)]);
    desk.write("roster.csv", "Name\nAnn Lee\nRobert Smith\n");
    assert_eq!(desk.scores(&ROSTER), json!({ "Ann Lee": 100, "Bob Smith": 100, "Robert Smith": null }));
    desk.edit("roster.csv", "Robert Smith", "Bob Smith\nCy Orm");
    assert_eq!(desk.scores(&[]), json!({ "Ann Lee": 100, "Bob Smith": 100, "Cy Orm": 0 }));
}

#[test]
fn each_member_of_a_moodle_team_gets_its_grade() {
    let desk = Desk::with_sum();
    let teams =
        [("Team Red_3_assignsubmission_file/sum.py", SUM_PY), ("Team Blue_1_assignsubmission_file/sum.py", HALF_PY)];
    desk.write_all("class", &teams);
    desk.write("class/Default group_assignsubmission_file/sum.py", SUM_PY);
    let rows = [
        (1, "Ann", "Team_Red"),
        (2, "Bo", "Team_Red"),
        (3, "Cy", "Team Blue"),
        (4, "Di", "Default group"),
        (5, "Ed", "Idle"),
    ];
    let sheet = |heading: &str, group: &dyn Fn(&str) -> String| {
        let rows = rows.map(|(id, name, team)| {
            let status = if team == "Idle" { "No submission" } else { "Submitted" };
            format!("Participant {id},{name},{status},{},,10.00\n", group(team))
        });
        format!("Identifier,Full name,Status,{heading},Grade,Maximum grade\n{}", rows.concat())
    };
    for heading in ["Group", "Ryhmä"] {
        desk.write("sheet.csv", sheet(heading, &str::to_owned));
        assert_eq!(desk.scores(&WORKSHEET), json!({ "Ann": 10, "Bo": 10, "Cy": 5, "Di": 10, "Ed": 0 }));
        assert!(desk.read("out/moodle.csv").contains("Participant 3,Cy,Submitted,Team Blue,5.00"));
    }
    desk.write("sheet.csv", sheet("Marker", &|_| String::new())).grade("sum", &[]).expect(2, "needs its Group column");
}

#[test]
fn a_canvas_team_is_graded_as_one_or_its_other_members_not_at_all() {
    let desk = Desk::with_sum();
    desk.write_all("class", &[("teamred_11_900_sum.py", SUM_PY), ("teamblue_13_901_sum.py", HALF_PY)]);
    let people = [("Ann Lee", 11, "Team Red"), ("Bo Li", 12, "Team Red"), ("Cy Orm", 13, "Team Blue")];
    let rows = people.map(|(name, id, team)| format!("{name},{id},s{id},{team}\n")).concat();
    desk.write("roster.csv", format!("Student,ID,SIS User ID,Section\n{rows}"));
    assert_eq!(desk.scores(&ROSTER), json!({ "Ann Lee": 100, "Bo Li": null, "Cy Orm": 50 }));
    assert!(!desk.read("out/canvas.csv").contains("Bo Li"));
    desk.edit("roster.csv", "Section", "Group");
    assert_eq!(desk.scores(&[]), json!({ "Ann Lee": 100, "Bo Li": 100, "Cy Orm": 50 }));
    assert!(desk.read("out/canvas.csv").contains("Bo Li,12,s12,,,100"));
}

#[test]
fn blind_marking_goes_by_the_participants_numbers() {
    let desk = Desk::with_sum();
    desk.write("class/Participant_7_assignsubmission_file/sum.py", SUM_PY);
    desk.write("class/Participant_8_assignsubmission_file/sum.py", HALF_PY);
    desk.write(
        "sheet.csv",
        "Identifier,Status,Grade,Maximum grade\nParticipant 8,Submitted,,10\nParticipant 7,Submitted,,10\n",
    );
    assert_eq!(desk.scores(&WORKSHEET), json!({ "Participant 7": 10, "Participant 8": 5 }));
}

#[test]
fn a_canvas_quiz_and_a_translated_blackboard_keep_their_students() {
    let desk = Desk::with_sum();
    desk.write_all(
        "class",
        &[("doe_jane101_question_55_901_a.py", SUM_PY), ("roe_rick102_question_55_902_a.py", HALF_PY)],
    );
    assert_eq!(desk.scores(&[]), json!({ "doe_jane": 100, "roe_rick": 50 }));
    desk.write("class/doe_jane101_question_56_903_a-1.py", "input()\nprint(3)\n");
    assert_eq!(desk.scores(&[]), json!({ "doe_jane": null, "roe_rick": 50 }));

    let desk = Desk::with_sum();
    for (user, name, program) in [("jdoe", "Jane Doe", SUM_PY), ("rroe", "Rick Roe", HALF_PY)] {
        let start = format!("class/Lab 1_{user}_poging_2026-03-01-10-00-00");
        desk.write(&format!("{start}.txt"), format!("Naam: {name} ({user})\n"))
            .write(&format!("{start}_a.py"), program);
    }
    assert_eq!(desk.scores(&[]), json!({ "Jane Doe": 100, "Rick Roe": 50 }));
}

#[test]
fn a_file_that_was_renamed_on_its_way_is_still_found() {
    let main = "from stats import add\nprint(add(*map(int, input().split())))\n";
    let stats = "def add(a, b):\n    return a + b\n";
    let desk = Desk::with_sum();
    let uuid = "0b5c1a52-5f0e-4c57-9d53-0d0e6f1a2b3c";
    desk.write(&format!("class/ann_1_10_main-{uuid}.py"), main)
        .write(&format!("class/ann_1_11_stats-{uuid}.py"), stats);
    desk.write_all("class", &[("bo_2_12_main.py", main), ("bo_2_13_stats (2).py", stats)]);
    assert_eq!(desk.scores(&[]), json!({ "ann": 100, "bo": 100 }));

    let desk = Desk::with_package(CURRENT, &[("include/python3/main.py", main)]);
    for name in ["stats (2).py", "Stats.py", "stats-1.py"] {
        assert_verdict(&desk.submit("p", name, stats), "AC");
    }
}

#[test]
fn a_number_in_an_exercises_name_is_no_resubmission() {
    let desk = Desk::new();
    desk.write_all("lab", &[("ex1/1.in", "1 2\n"), ("ex1/1.ans", "3\n"), ("ex2/1.in", "hi\n"), ("ex2/1.ans", "hi\n")]);
    desk.write_all("class", &[("ann_1_10_ex-1.py", SUM_PY), ("ann_1_11_ex-2.py", "print(input())")]);
    assert_eq!(desk.grade("lab", &[]).scores(), json!({ "ann": 200 }));
}

#[test]
fn a_class_of_one_folder_is_one_student() {
    let desk = Desk::with_sum();
    desk.write_all("class/ann", &[("lab.py", "import tools\ntools.run()\n"), ("notes.txt", "Hello")]);
    desk.write("class/ann/tools.py", format!("def run():\n    {SUM_PY}"));
    assert_eq!(desk.scores(&[]), json!({ "ann": 100 }));
    desk.write("class/ann/other.py", SUM_PY).grade("sum", &[]).expect(2, "2 students or one student's 2 programs");
    assert_eq!(desk.scores(&["--platform", "plain"]), json!({ "ann": 100 }));

    desk.zip("packed.zip", &[("lab 2/ann.py", SUM_PY.as_bytes()), ("lab 2/bo.py", HALF_PY.as_bytes())]);
    assert_eq!(
        desk.run(&["grade", "sum", "packed.zip", "--out=other", "--json"]).scores(),
        json!({ "ann": 100, "bo": 50 })
    );
}
