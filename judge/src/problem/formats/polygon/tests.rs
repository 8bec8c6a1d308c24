use super::{Description, adding::with_test};
use proptest::{prelude::*, test_runner::RngSeed};

fn document(tests: &str, groups: &str) -> String {
    format!(
        r#"<?xml version="1.0"?>
<problem>
  <judging><testset name="tests">
    <time-limit>1500</time-limit><memory-limit>268435456</memory-limit>
    <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
    <tests>{tests}</tests><groups>{groups}</groups>
  </testset></judging>
  <assets><checker type="testlib"><source path="files\check.cpp" type="cpp.g++17"/></checker></assets>
</problem>"#
    )
}

#[test]
fn limits_are_in_milliseconds_and_bytes_and_paths_may_be_those_of_windows() {
    let description = Description::parse(&document("<test/>", "")).unwrap();
    assert_eq!((description.seconds, description.memory_mib), (Some(1.5), Some(256.0)));
    assert_eq!(description.checker.unwrap().path.to_str(), Some("files/check.cpp"));
    assert_eq!(description.tests[0].answer.to_str(), Some("tests/01.a"));
}

#[test]
fn deep_nesting_is_refused() {
    assert!(Description::parse(&"<a>".repeat(100_000)).unwrap_err().contains("nest more than"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_damaged_file_is_read_or_refused_with_its_line(at: prop::sample::Index, cut in 0..30_usize, put in "[<>/\"&%.é0-9a \n]{0,4}") {
        let mut text = document(r#"<test group="a" points="5"/>"#, r#"<group name="a" points-policy="complete-group"/>"#);
        let start = at.index(text.len());
        text.replace_range(start..text.len().min(start + cut), &put);
        if let Err(why) = Description::parse(&text) {
            prop_assert!(why.starts_with("line "), "{why}");
        }
    }

    #[test]
    fn an_added_test_is_the_last_whatever_its_texts(count in 1..12_usize, group in "[a<&\"']{1,4}", remark in "\\PC{0,12}") {
        let (edited, [input, _]) = with_test(&document(&"\n<test/>".repeat(count), ""), Some(&group), &remark).unwrap();
        let tests = Description::parse(&edited).unwrap().tests;
        prop_assert_eq!(tests.len(), count + 1);
        prop_assert_eq!((&tests[count].input, &tests[count].group), (&input, &Some(group)));
    }

    #[test]
    fn each_test_runs_once_and_after_the_groups_that_it_needs(
        of_tests in prop::collection::vec(0..4_u8, 1..10),
        needs in prop::collection::vec((0..4_u8, 0..4_u8), 0..4),
    ) {
        let tests = String::from_iter(of_tests.iter().map(|group| format!(r#"<test group="{group}" points="1"/>"#)));
        let declare = |group: u8| {
            let own = needs.iter().filter(|(of, _)| *of == group).map(|(_, on)| format!(r#"<dependency group="{on}"/>"#));
            format!(r#"<group name="{group}"><dependencies>{}</dependencies></group>"#, String::from_iter(own))
        };
        let description = Description::parse(&document(&tests, &String::from_iter((0..4).map(declare)))).unwrap();
        match description.grouped() {
            Ok((order, _)) => {
                prop_assert_eq!(order.len(), of_tests.len());
                let place = |group: &u8| order.iter().position(|test| test.group == Some(group.to_string()));
                prop_assert!(needs.iter().all(|(of, on)| place(of).is_none() || place(on) < place(of)));
            }
            Err(why) => prop_assert!(!needs.is_empty() && why.contains("depends on"), "{why}"),
        }
    }
}
