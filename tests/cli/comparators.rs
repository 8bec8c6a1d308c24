use crate::support::*;

#[test]
fn compare_chooses_how_strict_the_match_is() {
    let desk = Desk::new();
    desk.write_all("p", &[("1.in", ""), ("1.ans", "Yes 1\n2\n")]);
    for (output, verdicts) in [
        (r"Yes 1\n2\n", ["AC", "AC", "AC"]),
        (r"Yes 1 \r\n2\n\n", ["WA", "AC", "AC"]),
        (r"yes  1 2", ["WA", "WA", "AC"]),
        (r"Yes 1\n2\n3\n", ["WA", "WA", "WA"]),
    ] {
        for (compare, verdict) in ["exact", "lines", "tokens"].into_iter().zip(verdicts) {
            desk.write("p/assize.toml", format!("compare = \"{compare}\""));
            assert_verdict(&desk.submit("p", "a.py", format!("print(end='{output}')")), verdict);
        }
    }
}

#[test]
fn a_near_miss_is_named() {
    let desk = Desk::new();
    desk.write_all("p", &[("1.in", ""), ("1.ans", "Yes\nNo\n")]);
    for (output, hint) in [
        ("Yes No", "only in white space"),
        (r"YES\nNO", "only in letter case"),
        ("Yes", "ended too early"),
        (r"Yes\nNo\nx", "goes on"),
    ] {
        assert_says(&desk.submit("p", "a.py", format!("print('{output}')"))["failure"]["message"], hint);
    }
}
