//! A sample's log of a dialogue: `<` starts a line of the judge's, `>` one of the program's, and `---` another pass.

use crate::verify::words::is_number;
use assize_judge::{Data, text};

/// A sample may show fewer decimals than the interactor prints.
const ROUNDING: f64 = 1e-2;

pub(super) struct Line {
    /// In the file, from 1.
    pub number: usize,
    pub is_judges: bool,
    pub text: String,
}

/// The lines of each pass. The error is the number of a line that is nobody's.
pub(super) fn parse(log: &str) -> Result<Vec<Vec<Line>>, usize> {
    let mut passes = Vec::new();
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(log.lines()) {
        match line.split_at_checked(1) {
            Some((mark @ ("<" | ">"), text)) => {
                lines.push(Line { number, is_judges: mark == "<", text: text.trim().into() })
            }
            _ if line.trim() == "---" => passes.push(std::mem::take(&mut lines)),
            _ if line.trim().is_empty() => {}
            _ => return Err(number),
        }
    }
    passes.push(lines);
    Ok(passes)
}

/// What the program says in some lines.
pub(super) fn programs_part(lines: &[Line]) -> Data {
    let own = lines.iter().filter(|line| !line.is_judges);
    own.map(|line| format!("{}\n", line.text)).collect::<String>().into_bytes().into()
}

fn is_same_word(logged: &str, said: &str) -> bool {
    let number = |word: &str| word.parse::<f64>().ok().filter(|_| is_number(word));
    let is_rounded = |(logged, said): (f64, f64)| (logged - said).abs() <= ROUNDING;
    logged == said || said.contains('.') && number(logged).zip(number(said)).is_some_and(is_rounded)
}

/// The first of the judge's lines that is not what it has `said`, with what it has said there.
pub(super) fn first_difference<'l>(lines: &'l [Line], said: &str) -> Option<(&'l Line, String)> {
    let mut rest = said.trim_start();
    for line in lines.iter().filter(|line| line.is_judges) {
        let instead = rest.lines().next().unwrap_or_default();
        for logged in line.text.split_whitespace() {
            let (word, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            if !is_same_word(logged, word) {
                return Some((line, text::head(instead.trim_end().as_bytes(), 60)));
            }
            rest = after.trim_start();
        }
    }
    None
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn a_log_matches_its_own_judge_and_no_other(
        turns in proptest::collection::vec("[<>] ?[a-cé0-9]{1,3}( [0-9]{1,2})? ?", 1..8),
        ending in "\n|\r\n|\n\n",
    ) {
        let lines = parse(&turns.join(&ending)).unwrap().remove(0);
        assert_eq!(lines.len(), turns.len());
        let said: String = turns.iter().filter_map(|turn| turn.strip_prefix('<')).map(|it| format!("{it}\n")).collect();
        assert!(first_difference(&lines, &said).is_none());
        let found = first_difference(&lines, &format!("x {said}")).map(|(line, _)| line.number);
        assert_eq!(found, lines.iter().find(|line| line.is_judges).map(|line| line.number));
        assert_eq!(parse(&format!("{}\né", turns.join("\n"))).err(), Some(turns.len() + 1));
    }
}
