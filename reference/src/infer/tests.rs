use super::*;
use crate::{
    Random,
    model::tests::{model, sampled},
    tokens::Tokens,
};

/// The share of an inferred model's samples that the true model accepts, and the largest number in them.
fn guessed(truth: &str, tests: &[&str]) -> (f64, i64) {
    let truth = model(truth);
    let tests: Vec<&[u8]> = tests.iter().map(|test| test.as_bytes()).collect();
    let clues = Clues { statement: &Statement::default(), constants: &Constants::default(), reads_to_the_end: false };
    let inferred = from_answers(&tests, &clues, &|text| truth.parse(text).ok().map(|_| Vec::new()), true).unwrap();
    let guess = InputModel::from_config(&inferred.sure).unwrap().unwrap();
    let mut random = Random::new(1, 0);
    let mut samples: Vec<Vec<u8>> = (0..100).map(|_| guess.render(&sampled(&guess, &mut random))).collect();
    samples.retain(|text| truth.parse(text).is_ok());
    let numbers = samples.iter().flat_map(|text| crate::shrink::Shrinkable::numbers(&Tokens::read(text)));
    (samples.len() as f64 / 100.0, numbers.max().unwrap_or(0))
}

#[test]
fn common_formats_are_learnt_from_a_sample_or_two() {
    let array = r#"format = ["n k", "a[n]"]
            values = { n = { int = [1, 1000] }, k = { int = [1, "n"] }, a = { int = [-5, 1e9], sorted = true, distinct = true } }"#;
    let tree = r#"format = ["n", "n-1 * u v w"]
            values = { n = { int = [2, 1000] }, u = { int = [1, "n"] }, v = { int = [1, "n"] }, w = { int = [1, 1000] } }
            graph = { edges = ["u", "v"], shape = "tree" }"#;
    let grid = r##"format = ["h w", "h * row", "q", "q * l r"]
            values.h = { int = [1, 100] }
            values.w = { int = [1, 100] }
            values.row = { string = ".#", length = "w" }
            values.q = { int = [1, 100] }
            values.l = { int = [0, 1e6] }
            values.r = { int = ["l", 1e6] }"##;
    let two_lists = r#"format = ["n m", "n * x y", "m * u v"]
            values.n = { int = [1, 100] }
            values.m = { int = [1, 100] }
            values.x = { int = [0, 1000] }
            values.y = { int = [0, 1000] }
            values.u = { int = [0, 500] }
            values.v = { int = [0, 500] }"#;
    let marked = r#"format = ["n", "n * k a[k] '->' b"]
            values.n = { int = [1, 100] }
            values.k = { int = [0, 5], hidden = true }
            values.a = { int = [1, 1000] }
            values.b = { int = [1, 1000] }"#;
    for (truth, tests, largest) in [
        (
            two_lists,
            &["3 2\n50 70\n80 10\n40 40\n20 90\n70 30\n", "3 2\n50 70\n80 10\n40 40\n25 90\n60 30\n"][..],
            1000,
        ),
        (marked, &["3\n-> 17\n-> 24\n17 24 -> 35\n"], 1000),
        (array, &["4 2\n1 5 7 9\n"], 1_000_000_000),
        (tree, &["4\n1 2 7\n3 2 9\n2 4 8\n"], 1000),
        (grid, &["2 3\n..#\n#..\n1\n4 9\n", "1 2\n.#\n3\n1 2\n5 5\n0 7\n"], 1_000_000),
    ] {
        let (valid, reached) = guessed(truth, tests);
        assert!(valid > 0.9 && reached == largest, "{valid} valid, up to {reached}:\n{truth}");
    }
}

proptest::proptest! {
    #![proptest_config(proptest::prelude::ProptestConfig { cases: 150, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_example_gives_no_model_or_one_that_allows_it(example in "([0-3]|-1|ab|1\\.5|[ ,:/\"()+']|\n){1,14}", has_validators: bool) {
        let example = example.trim_end();
        proptest::prop_assume!(!example.is_empty());
        let clues = Clues { statement: &Statement::default(), constants: &Constants::default(), reads_to_the_end: false };
        if let Some(inferred) = from_answers(&[example.as_bytes()], &clues, &|text| (text.len() < 60).then(Vec::new), has_validators) {
            let [sure, _] = inferred.models().unwrap();
            proptest::prop_assert!(sure.unwrap().parse(example.as_bytes()).is_ok(), "{}", inferred.sure);
        }
    }
}
