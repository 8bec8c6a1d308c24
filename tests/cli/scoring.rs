use crate::support::*;

/// Three groups of two cases, whose first numbers are 1 to 6.
fn with_groups(yaml: &str, settings: &[(&str, &str)]) -> Desk {
    let cases: Vec<(String, String)> = (1..=6)
        .flat_map(|n| {
            [("in", format!("{n} 0\n")), ("ans", format!("{n}\n"))]
                .map(|(end, text)| (format!("data/secret/g{}/{n}.{end}", (n + 1) / 2), text))
        })
        .collect();
    let cases = cases.iter().map(|(name, text)| (name.as_str(), text.as_str()));
    let limit = (!yaml.contains("time_limit:")).then_some((".timelimit", "1"));
    Desk::with_package(yaml, &cases.chain(settings.iter().copied()).chain(limit).collect::<Vec<_>>())
}

/// The verdict, the score and the number of cases run, for a program that is wrong on those first numbers.
fn wrong_on(desk: &Desk, numbers: &str) -> (String, f64, usize) {
    let judgement = desk.submit(
        "p",
        "a.c",
        SUM_C.replace("a + b", &format!("a + b + (b == 0 && __builtin_strchr(\"{numbers}\", '0' + a))")),
    );
    (
        judgement["verdict"].as_str().unwrap().into(),
        judgement["score"].as_f64().unwrap(),
        judgement["cases"].as_array().unwrap().len(),
    )
}

const LEGACY_SUBTASKS: [(&str, &str); 5] = [
    ("data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample\nrange: 0 100"),
    ("data/secret/testdata.yaml", "grader_flags: first_error accept_if_any_accepted"),
    ("data/secret/g1/testdata.yaml", "on_reject: break\naccept_score: 20\ngrader_flags: min"),
    ("data/secret/g2/testdata.yaml", "accept_score: 15\ngrader_flags: sum always_accept"),
    ("data/secret/g3/testdata.yaml", "accept_score: 50\nreject_score: 10\ngrader_flags: min avg"),
];

#[test]
fn legacy_groups_follow_the_default_graders_flags() {
    let desk = with_groups("type: scoring", &LEGACY_SUBTASKS);
    assert_eq!(wrong_on(&desk, ""), ("AC".into(), 100.0, 7));
    assert_eq!(wrong_on(&desk, "1"), ("WA".into(), 80.0, 6));
    assert_eq!(wrong_on(&desk, "35"), ("WA".into(), 65.0, 7));
    desk.write("p/data/testdata.yaml", LEGACY_SUBTASKS[0].1.replace("100", "90"));
    assert_eq!(wrong_on(&desk, "").0, "JE");
}

#[test]
fn a_draft_package_may_still_be_graded_by_the_legacy_keys() {
    let desk = with_groups("problem_format_version: 2023-07-draft\ntype: scoring", &LEGACY_SUBTASKS);
    assert_eq!(wrong_on(&desk, "1"), ("WA".into(), 80.0, 6));
}

#[test]
fn a_custom_grader_gets_the_results_and_its_flags() {
    let grader = "import sys\nprint('AC', int(sys.argv[1]) * sys.stdin.read().count('AC'))";
    let settings = [("graders/g.py", grader), ("data/secret/g2/testdata.yaml", "grading: custom\ngrader_flags: 7")];
    let desk = with_groups("type: scoring", &[&LEGACY_SUBTASKS[..], &settings].concat());
    assert_eq!(wrong_on(&desk, "4").1, 77.0);
    desk.write("p/graders/g.py", "print('maybe')").run(&["submit", "p", "a.c"]).expect(3, "not a verdict and a score");
}

#[test]
fn current_groups_aggregate_and_depend_on_each_other() {
    let settings = [
        ("data/secret/g1/test_group.yaml", "max_score: 20"),
        ("data/secret/g2/test_group.yaml", "max_score: 30\nscore_aggregation: sum"),
        ("data/secret/g3/test_group.yaml", "max_score: 50\nscore_aggregation: min\nrequire_pass: [sample, secret/g1]"),
    ];
    let desk = with_groups(&format!("{CURRENT}type: scoring"), &settings);
    assert_eq!(wrong_on(&desk, ""), ("AC".into(), 100.0, 7));
    assert_eq!(wrong_on(&desk, "3"), ("WA".into(), 85.0, 7));
    assert_eq!(wrong_on(&desk, "1"), ("WA".into(), 30.0, 4));

    let validator = "import sys\nn = int(input())\nif n in (4, 6): open(sys.argv[3] + 'score_multiplier.txt', 'w').write('0.5')\nif n == 9: open(sys.argv[3] + 'score.txt', 'w').write('1')\nexit(42)";
    desk.write("p/output_validator/v.py", validator);
    assert_eq!(wrong_on(&desk, "").1, 20.0 + 22.5 + 25.0);
    assert_says(&desk.submit("p", "nine.py", "print(9)")["failure"]["message"], "score in a pass-fail group");
}

#[test]
fn shares_of_a_large_score_add_up_to_it() {
    let desk = Desk::with_package(
        &format!("{CURRENT}type: scoring"),
        &[("data/secret/test_group.yaml", "max_score: 1000000000")],
    );
    (2..=7).for_each(|case| {
        desk.write_all("p/data/secret", &[(&format!("{case}.in"), "1 1\n"), (&format!("{case}.ans"), "2\n")])
    });
    assert_eq!(wrong_on(&desk, ""), ("AC".into(), 1e9, 8));
}

#[test]
fn legacy_grading_starts_from_the_metadata_and_scores_only_what_it_accepts() {
    let desk = with_groups("type: scoring\ngrading: {accept_score: 25}", &[]);
    assert_eq!(wrong_on(&desk, "").1, 175.0);
    assert_eq!(wrong_on(&desk, "6"), ("WA".into(), 0.0, 7));
}

#[test]
fn a_draft_packages_validator_may_score_under_the_legacy_keys() {
    let validator = "import sys\nopen(sys.argv[3] + 'score.txt', 'w').write('2.5')\nexit(42)";
    let settings = [("data/testdata.yaml", "range: 0 100"), ("output_validator/v.py", validator)];
    let desk = with_groups("problem_format_version: 2023-07-draft\ntype: scoring", &settings);
    assert_eq!(wrong_on(&desk, ""), ("AC".into(), 17.5, 7));
}
