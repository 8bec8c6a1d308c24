//! Small jobs through Jobe's API, against `grade` on the same programs and one case.

use crate::{
    process::Process,
    support::{Target::*, *},
};
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::{env, fs, thread};
use ureq::Agent;

const KEY: &str = "the-benchmarks-own-key";
const ROUNDS: usize = 3;
const SENDERS: usize = 8;
const SUM_PY: &str = "print(sum(map(int, input().split())))\n";

struct Class {
    language: &'static str,
    extension: &'static str,
    programs: Vec<String>,
}

impl Class {
    /// The comment keeps one build from standing for another.
    fn new(language: &'static str, extension: &'static str, source: &str, comment: &str, size: usize) -> Self {
        Self {
            language,
            extension,
            programs: (0..size).map(|number| format!("{source}{comment} {number}\n")).collect(),
        }
    }

    /// With a new connection for each job, as CodeRunner sends them.
    fn send(&self, address: &str, first: usize) -> Result<()> {
        for program in self.programs.iter().skip(first).step_by(SENDERS) {
            let agent = Agent::from(Agent::config_builder().proxy(None).build());
            let job = json!({ "run_spec": { "language_id": self.language, "sourcecode": program, "input": "0 1\n" } });
            let request = agent.post(format!("{address}/jobe/index.php/restapi/runs")).header("x-api-key", KEY);
            let result: Value = request.send_json(job)?.body_mut().read_json()?;
            ensure!(result["outcome"] == 15 && result["stdout"] == "1\n", "a job went wrong: {result}");
        }
        Ok(())
    }

    fn send_all(&self, address: &str) -> Result<()> {
        thread::scope(|scope| {
            let senders: Vec<_> = (0..SENDERS).map(|first| scope.spawn(move || self.send(address, first))).collect();
            senders.into_iter().try_for_each(|sender| sender.join().ok().context("a sender panicked")?)
        })
    }

    fn grade(&self, bench: &Bench) -> Result<f64> {
        for folder in ["home/cache/builds", "grades"] {
            let _ = fs::remove_dir_all(bench.path(folder));
        }
        let _ = fs::remove_file(bench.path("home/cache/outcomes.sqlite"));
        timed(&mut bench.assize(&["grade", "sums", self.language, "--out=grades"]))
    }
}

/// `JOBS` sets how many there are in each language.
pub fn against_grade(bench: &Bench) -> Result<()> {
    let size = env::var("JOBS").map_or(Ok(300), |jobs| jobs.parse())?;
    bench.write_sums("sums", 1)?;
    bench.write("keys", format!("{KEY} 1000000"))?;
    timed(&mut bench.command("chmod", &["600", "keys"]))?;
    let mut serve = bench.assize(&["serve", "--listen=127.0.0.1:0", "--problems=sums", "--jobe-keys=keys"]);
    let (_server, printed) = Process::start(serve.env("ASSIZE_HOME", bench.path("site")));
    let address = printed["address"].as_str().context("no address")?;
    for class in [Class::new("c", "c", SUM_C, "//", size), Class::new("python3", "py", SUM_PY, "#", size)] {
        for (number, program) in class.programs.iter().enumerate() {
            bench.write(&format!("{}/s{number}.{}", class.language, class.extension), program)?;
        }
        let [graded, served] =
            medians(ROUNDS, [&mut || class.grade(bench), &mut || seconds(|| class.send_all(address))])?;
        let rates = format!("{:.0} ÷ {:.0} jobs a second", size as f64 / served, size as f64 / graded);
        report(
            &format!("Jobe's API ÷ grade, {size} jobs in {}", class.language),
            graded / served,
            AtLeast(0.8),
            &rates,
        );
    }
    Ok(())
}
