use super::*;
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

fn plan(text: &str) -> Result<Plan, String> {
    yaml::read(Path::new("/nonexistent"), &Metadata::new(Format::Plain), text)
}

#[test]
fn listed_cases_are_numbered_across_folders_and_counted_ones_each_have_a_seed() {
    let text = "data:\n  secret:\n    data:\n      - big:\n          generate: g.py {seed} {count}\n          count: 2\n  \
                sample:\n    data:\n      - ~: {in: '1'}";
    let plan = plan(text).unwrap();
    assert_eq!(plan.cases, ["data/sample/1", "data/secret/2-big-1", "data/secret/3-big-2"].map(PathBuf::from));
    let [first, second] = [0, 1].map(|at| &plan.runs[at].attempts[0][0].args);
    assert_eq!((&*first[1], &*second[1]), ("1", "2"));
    assert_ne!(first[0], second[0]);
}

/// Mostly the keys and values that a plan has, in any arrangement.
fn documents() -> impl Strategy<Value = Value> {
    let keys = ["data", "data", "data", "secret", "a", "..", "in", "generate", "count", "include", "copy", "solution"];
    let texts = ["g.py {seed}", "a", "../x", "/etc/passwd", "1..=3", "'", ""];
    let leaf =
        prop_oneof![prop::sample::select(texts.to_vec()).prop_map(Value::from), any::<i64>().prop_map(Value::from)];
    let tree = leaf.prop_recursive(4, 24, 3, move |inner| {
        let key = prop::sample::select(keys.to_vec());
        prop_oneof![
            3 => prop::collection::vec((key, inner.clone()), 0..3).prop_map(Value::from_iter),
            1 => prop::collection::vec(inner, 0..3).prop_map(Value::from),
        ]
    });
    tree.prop_map(|tree| json!({ "data": { "secret": { "data": tree } } }))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_plan_is_refused_or_writes_each_case_once_and_within_data(document in documents()) {
        let Ok(plan) = plan(&document.to_string()) else { return Ok(()) };
        prop_assert_eq!(BTreeSet::from_iter(&plan.cases).len(), plan.cases.len());
        let written = plan.cases.iter().chain(plan.texts.iter().map(|(path, _)| path));
        for path in written.chain(plan.runs.iter().flat_map(|run| &run.printed)) {
            prop_assert!(path.starts_with("data") && path.iter().all(|part| part != ".."), "{}", path.display());
        }
    }
}
