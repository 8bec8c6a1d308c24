//! Each streaming comparator against its rule, written out plainly.
#![no_main]

use assize_judge::{Comparator, TokenRules};

fn lines(text: &[u8]) -> Vec<Vec<u8>> {
    let trimmed = |line: &[u8]| {
        let mut line: Vec<u8> = line.iter().copied().filter(|byte| *byte != b'\r').collect();
        while line.pop_if(|byte| matches!(*byte, b' ' | b'\t')).is_some() {}
        line
    };
    let mut lines: Vec<Vec<u8>> = text.split(|byte| *byte == b'\n').map(trimmed).collect();
    while lines.pop_if(|line| line.is_empty()).is_some() {}
    lines
}

fn tokens(text: &[u8]) -> Vec<Vec<u8>> {
    let words = text.split(|byte| byte.is_ascii_whitespace() || *byte == 0x0b);
    words.filter(|word| !word.is_empty()).map(<[u8]>::to_ascii_lowercase).collect()
}

libfuzzer_sys::fuzz_target!(|pair: (&[u8], &[u8])| {
    let (expected, got) = pair;
    let agree = |comparator: Comparator, got| comparator.compare(expected, got).unwrap().is_none();
    let with = |flags: &[&str]| {
        Comparator::Tokens(TokenRules::parse(&Vec::from_iter(flags.iter().map(|it| it.to_string()))).unwrap())
    };
    assert_eq!(agree(Comparator::Exact, got), expected == got);
    assert_eq!(agree(Comparator::Lines, got), lines(expected) == lines(got));
    assert_eq!(agree(with(&[]), got), tokens(expected) == tokens(got));
    // A tolerance only accepts more, and strictness only less.
    assert!(agree(with(&["float_tolerance", "1e-3"]), got) || tokens(expected) != tokens(got));
    assert!(!agree(with(&["case_sensitive", "space_change_sensitive"]), got) || tokens(expected) == tokens(got));
});
