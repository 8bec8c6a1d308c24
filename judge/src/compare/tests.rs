use super::*;
use proptest::{prelude::*, test_runner::RngSeed};
use std::io::Cursor;

/// Hands out a few bytes at a time, so that every buffer boundary is met.
struct Dribble<'a>(&'a [u8], usize);

impl Read for Dribble<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(&mut buffer[..self.1])
    }
}

fn tokens(flags: &str) -> Comparator {
    Comparator::Tokens(TokenRules::parse(&flags.split_whitespace().map(String::from).collect::<Vec<_>>()).unwrap())
}

fn accepts(comparator: Comparator, expected: &str, got: &str) -> bool {
    comparator.compare(expected.as_bytes(), got.as_bytes()).unwrap().is_none()
}

fn normal_lines(text: &str) -> String {
    let lines: Vec<_> =
        text.split('\n').map(|line| line.replace('\r', "").trim_end_matches([' ', '\t']).to_owned()).collect();
    lines.join("\n").trim_end_matches('\n').to_owned()
}

/// Two texts that are mostly the same, since unrelated ones differ at once.
fn near_texts() -> impl Strategy<Value = (String, String)> {
    let piece = prop_oneof![
        6 => "[aA1 \t\r\n]{0,12}".prop_map(|same| (same.clone(), same)),
        2 => ("[ \t\r\n]{0,2}", "[ \t\r\n]{0,2}"),
        1 => ("[aA1]?", "[aA1]?"),
    ];
    prop::collection::vec(piece, 0..10).prop_map(|pieces| pieces.into_iter().unzip())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn streaming_agrees_with_the_definitions((expected, got) in near_texts(), left in 1..70usize, right in 1..70usize) {
        let same = |comparator: Comparator| {
            comparator.compare(Dribble(expected.as_bytes(), left), Dribble(got.as_bytes(), right)).unwrap().is_none()
        };
        let lower_expected = expected.to_lowercase();
        let lower_got = got.to_lowercase();
        prop_assert_eq!(same(Comparator::Exact), expected == got);
        prop_assert_eq!(same(Comparator::Lines), normal_lines(&expected) == normal_lines(&got));
        prop_assert_eq!(same(tokens("")), lower_expected.split_whitespace().eq(lower_got.split_whitespace()));
        prop_assert_eq!(same(tokens("case_sensitive")), expected.split_whitespace().eq(got.split_whitespace()));
        prop_assert_eq!(same(tokens("space_change_sensitive")), lower_expected == lower_got);
    }

    #[test]
    fn every_mismatch_can_be_explained((expected, got) in near_texts()) {
        if let Some(mismatch) = Comparator::Lines.compare(expected.as_bytes(), got.as_bytes()).unwrap() {
            let failure = explain(mismatch, &mut Cursor::new(&expected), &mut Cursor::new(&got)).unwrap();
            let line = |text: &str| normal_lines(text).split('\n').nth(failure.line.unwrap() as usize - 1).map(String::from);
            prop_assert_ne!(line(&expected), line(&got));
        }
    }
}

#[test]
fn floats_are_decimal_and_within_either_tolerance() {
    let loose = tokens("float_tolerance 1e-3");
    assert!(accepts(loose, "1000 0", "1000.9 -.0009"));
    assert!(accepts(loose, "1.5", "+15E-1"));
    assert!(!accepts(loose, "1000", "1001.1"));
    for text in ["nan", "inf", "0x10", "1e", "", "16\0"] {
        assert!(!accepts(loose, "16", text), "{text}");
    }
    assert!(accepts(loose, "nan", "NaN"));
    assert!(!accepts(tokens(""), "1.0", "1.00"));
    assert!(!accepts(tokens("float_absolute_tolerance 0.5"), "1000", "1001"));
    assert!(!accepts(tokens("float_relative_tolerance 0.5"), "0", "0.001"));
}

#[test]
fn a_vertical_tab_separates_tokens() {
    assert!(accepts(tokens(""), "a b", "a\x0bb"));
}

#[test]
fn tokens_longer_than_a_piece_are_compared_whole() {
    let long = "a".repeat(2 << 20);
    assert!(accepts(tokens(""), &format!("{long} b"), &format!("{} b", long.to_uppercase())));
    assert!(!accepts(tokens(""), &format!("{long}b"), &format!("{long} b")));
}

#[test]
fn bad_flags_are_named() {
    for flags in ["float_tolerance", "float_tolerance x", "fuzzy"] {
        assert!(TokenRules::parse(&flags.split(' ').map(String::from).collect::<Vec<_>>()).is_err(), "{flags}");
    }
}
