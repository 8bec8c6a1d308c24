//! A trace comes from untrusted code. Whatever it holds, a search reads it, climbs by it, and ends.
#![no_main]

use assize_judge::{Judge, Result, Source};
use assize_search::{Domain, Ending, Execution, Executor, Functions, Request, Settings};
use std::sync::LazyLock;

const SUBJECT: &str = r#"int f(long a, double x, char *s) {
    for (int i = 0; i < a; i++) switch (a) { case 1: continue; case 2: if (x > 0.5 || !a) break; default: a--; }
    do a++; while (a != x && strcmp(s, "word") == 0);
    return a == 7 ? 1 : MPI_Send(s);
}"#;

static JUDGE: LazyLock<Judge> = LazyLock::new(|| {
    Judge::new(&std::env::temp_dir().join("assize-fuzz"), None, 1, assize_judge::Walls::Namespaces).unwrap()
});
static FUNCTIONS: LazyLock<Functions> =
    LazyLock::new(|| Functions::read(&JUDGE, &Source::from_files("f.c", [("f.c".into(), SUBJECT.into())])).unwrap());

struct Replay<'a>(std::slice::Iter<'a, &'a [u8]>);

impl Executor for Replay<'_> {
    fn run(&mut self, inputs: &[&[u8]], _most_hits: usize) -> Result<Vec<Execution>> {
        let mut next = || self.0.next().map(|trace| trace.to_vec()).unwrap_or_default();
        Ok(inputs.iter().map(|_| Execution::new(Ending::Finished, Vec::new(), next())).collect())
    }
}

libfuzzer_sys::fuzz_target!(|traces: [&[u8]; 4]| {
    let mut request = Request::new(0, Settings::default(), Domain::default());
    request.settings.budget = Some(6);
    request.settings.max_paths = 8;
    assert!(FUNCTIONS.measure(&request, &mut Replay(traces.iter())).unwrap().is_none_or(|executions| executions <= 6));
});
