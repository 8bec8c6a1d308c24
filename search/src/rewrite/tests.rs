use super::{File, rewrite};
use crate::{outline::Outline, step::Step, targets::Feature, trace::Walk};
use assize_syntax::tree::Grammar;
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use std::collections::BTreeSet;

fn read(grammar: Grammar, source: &str) -> (Outline, Vec<u8>) {
    let file = File { name: "a", own_name: "a", source: source.as_bytes(), spared: &BTreeSet::new(), is_driven: true };
    let mut outline = Outline::default();
    let rewritten = rewrite(grammar, &file, &mut outline).unwrap();
    (outline, rewritten)
}

fn digits(path: &[Step]) -> String {
    path.iter().map(|step| if step.taken { '1' } else { '0' }).collect()
}

fn paths(grammar: Grammar, source: &str) -> String {
    let all = read(grammar, source).0.functions[0].flow.paths(256).unwrap();
    all.iter().map(|path| digits(path)).collect::<Vec<_>>().join(" ")
}

fn trace(steps: &[(u32, bool)]) -> Vec<u8> {
    steps.iter().flat_map(|(site, taken)| (site << 3 | u32::from(*taken)).to_le_bytes()).collect()
}

#[test]
fn the_swarm_papers_triangle_has_its_four_codes() {
    let source = "int f(int a) { if (a < 1 || a > 9) return 0; if (a == 2) return 1; return a == 3 ? 2 : 3; }";
    assert_eq!(paths(Grammar::C, source), "1 01 001 000");
}

#[test]
fn loops_turn_up_to_twice_and_jumps_leave_them() {
    assert_eq!(paths(Grammar::C, "void f(int n) { while (n > 0) n--; }"), "110 10 0");
    assert_eq!(paths(Grammar::C, "void f(int n) { do n--; while (n > 0); }"), "10 0");
    assert_eq!(paths(Grammar::C, "void f(int n) { for (;;) if (n++) break; }"), "1 01");
    assert_eq!(paths(Grammar::C, "void f(int n) { again: if (n--) goto again; }"), "10 0");
    assert_eq!(
        paths(Grammar::Python, "def f(a):\n  for x in a:\n    if x: break\n  else:\n    if a: pass\n")
            .split(' ')
            .count(),
        8
    );
    let labelled = "class A { void f(int n) { out: while (n > 0) { while (n > 1) { break out; } break; } } }";
    assert_eq!(paths(Grammar::Java, labelled), "11 10 0");
}

#[test]
fn each_labelled_arm_is_a_decision() {
    let falling =
        "int f(int n) { switch (n) { case 1: case 2: if (n) return 1; default: break; case 3: return 2; } return 0; }";
    assert_eq!(paths(Grammar::Cpp, falling), "11 10 011 010 001 000");
    assert_eq!(
        paths(Grammar::Java, "class A { int f(int n) { return switch (n) { case 1, 2 -> 3; default -> 4; }; } }"),
        "1 0"
    );
    assert_eq!(
        paths(Grammar::Python, "def f(n):\n  match n:\n    case 1 | 2: pass\n    case 3: pass\n    case _: pass\n"),
        "1 01 00"
    );
}

#[test]
fn too_many_paths_give_way_to_as_many_as_the_complexity() {
    let (outline, _) = read(Grammar::C, &format!("void f(int n) {{ {} }}", "if (n > 1) n--; ".repeat(40)));
    assert!(outline.functions[0].flow.paths(256).is_none());
    assert_eq!(outline.functions[0].flow.basis(256).len(), 41);
}

#[test]
fn a_long_loop_counts_by_its_first_turn_and_its_last() {
    let (outline, _) = read(Grammar::C, "void f(int n) { while (n) if (n) n--; }");
    let [turn, test] = outline.decisions(Some(0)).collect::<Vec<_>>()[..] else { panic!("two decisions") };
    let turns = [true, true, true, false].map(|taken| [(turn, true), (test, taken)]);
    let walk = Walk::read(&trace(&[turns.as_flattened(), &[(turn, false)]].concat()), &outline, Some(0), 100);
    assert_eq!((digits(&walk.steps), digits(&walk.route)), ("111111100".into(), "11100".into()));
}

const WORDS: &[&str] = &[
    "int f(int a) {",
    "def f(a):\n ",
    "class A {",
    "}",
    "{",
    "(",
    ")",
    "if (",
    "if ",
    "while (",
    "for (",
    "switch (a) {",
    "case 1:",
    "case 2 ->",
    "default:",
    "a",
    "1",
    "\"é\"",
    "<",
    "==",
    "&&",
    " and ",
    "!",
    "?",
    ":",
    ";",
    "\n",
    "else ",
    "break;",
    "goto x;",
    "x:",
    "try {",
    "catch (E e) {",
    "return ",
    "do ",
    "for a in a:",
    "match a:\n  case 1:",
    ",",
    "#if 1\n",
    "#endif\n",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn rewriting_only_adds_text(words in vec(proptest::sample::select(WORDS), 0..40)) {
        let source = words.concat();
        for grammar in [Grammar::C, Grammar::Cpp, Grammar::Java, Grammar::Python] {
            let (outline, rewritten) = read(grammar, &source);
            let mut rest = rewritten.iter();
            prop_assert!(source.bytes().all(|byte| rest.any(|other| *other == byte)));
            outline.functions.iter().for_each(|it| _ = (it.flow.paths(16), it.flow.basis(16)));
        }
    }

    #[test]
    fn any_trace_reads_as_steps_of_known_decisions(heads in vec((0u32..12, 0u32..8, vec(any::<u8>(), 0..9)), 0..60)) {
        let (outline, _) = read(Grammar::C, "int f(int a) { while (a < 9) switch (a) { case 1: a++; default: return a == 2; } }");
        let bytes: Vec<u8> = heads.into_iter().flat_map(|(site, kind, rest)| {
            let length = [0, 0, 0, 8, 8].get(kind as usize).copied().unwrap_or(rest.len());
            (site << 3 | kind).to_le_bytes().into_iter().chain(rest.into_iter().chain([0; 8]).take(length))
        }).collect();
        let walk = Walk::read(&bytes, &outline, Some(0), 100);
        let decisions: Vec<u32> = outline.decisions(None).collect();
        prop_assert!(walk.steps.iter().all(|step| decisions.contains(&step.site)));
        prop_assert!(Feature::shown_by(&walk, &outline).all(|(_, moment)| moment.to_flip().cost > 0.0));
    }
}
