//! How many wrong copies of a reference a default `submit` rejects, where their faults had no say in the telling rows.
//!
//! The judge's own mutants swap a comparison, move a number by one, or trap a branch. These have other faults.

use crate::support::{Target::*, *};
use anyhow::Result;
use assize_judge::files;
use regex::Regex;
use std::{collections::BTreeSet, fs, path::Path, process::Stdio};

const PROBLEMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/tables");
/// Lines that read the input or define a function, whose mutants would die on any input.
const PLUMBING: &str = r"^\s*(#|//|def |for _|while \(count)|scanf|input\(|^\w.*\{$";
const KEYWORDS: &str = "and break char const elif else for if int long max min or return while";

#[derive(Default)]
struct Tally {
    rejected: u32,
    missed: u32,
}

pub fn mutants(bench: &Bench) -> Result<()> {
    let mut all = Tally::default();
    for problem in files::entries(Path::new(PROBLEMS))? {
        let Tally { rejected, missed } = judge_mutants(bench, &problem)?;
        println!("{}: {rejected} of {} rejected", files::file_name(&problem), rejected + missed);
        all.rejected += rejected;
        all.missed += missed;
    }
    let wrong = all.rejected + all.missed;
    let percent = 100.0 * f64::from(all.rejected) / f64::from(wrong);
    report("Held-out mutants that are rejected, %", percent, AtLeast(95.0), &format!("{} of {wrong}", all.rejected));
    Ok(())
}

fn judge_mutants(bench: &Bench, problem: &Path) -> Result<Tally> {
    let name = if problem.join("ref.c").exists() { "ref.c" } else { "ref.py" };
    let reference = fs::read_to_string(problem.join(name))?;
    let verdict = |flag: &str| {
        let mut submit = bench.assize(&["submit", &problem.to_string_lossy(), name, "--json", flag]);
        let printed = submit.stdout(Stdio::piped()).stderr(Stdio::null()).output()?.stdout;
        anyhow::Ok(serde_json::from_slice::<serde_json::Value>(&printed)?["verdict"].clone())
    };
    let mut tally = Tally::default();
    for (seed, mutant) in mutants_of(&reference)?.into_iter().enumerate() {
        bench.write(name, &mutant)?;
        // With a seed, the inputs that earlier mutants failed on are not tried again.
        match verdict(&format!("--seed={seed}"))?.as_str() {
            Some("CE") => {}
            Some("AC") if verdict("--exhaustive")? == "AC" => {}
            Some("AC") => {
                let changed = mutant.lines().zip(reference.lines()).find(|(new, old)| new != old);
                println!("  missed: {}", changed.map_or("", |(new, _)| new.trim()));
                tally.missed += 1;
            }
            Some("WA" | "RTE" | "TLE" | "MLE" | "OLE") => tally.rejected += 1,
            other => anyhow::bail!("{} gave {other:?}", problem.display()),
        }
    }
    Ok(tally)
}

/// Each has one number that is off by two or doubled, one variable that is off by one, or one statement less.
fn mutants_of(reference: &str) -> Result<BTreeSet<String>> {
    let plumbing = Regex::new(PLUMBING)?;
    let token = Regex::new(r#""[^"]*"|\w+\(?"#)?;
    let update = Regex::new(r"\w+ [-+*/%]?= [^;]*")?;
    let mut mutants = BTreeSet::new();
    let mut start = 0;
    for line in reference.split_inclusive('\n') {
        let offset = start;
        start += line.len();
        if plumbing.is_match(line) {
            continue;
        }
        let mut replace = |old: regex::Match, new: &str| {
            mutants.insert([&reference[..offset + old.start()], new, &reference[offset + old.end()..]].concat());
        };
        for found in token.find_iter(line) {
            slips_in(found.as_str()).iter().for_each(|new| replace(found, new));
        }
        if let Some(found) = update.find(line) {
            replace(found, if line.contains(';') { "" } else { "pass\n" });
        }
    }
    Ok(mutants)
}

fn slips_in(token: &str) -> Vec<String> {
    let is_variable = token.chars().all(char::is_lowercase) && !KEYWORDS.split(' ').any(|keyword| keyword == token);
    match token.parse::<i64>() {
        Ok(number) => {
            let others = [number + 2, number - 2, number * 2].into_iter();
            others.filter(|other| other.abs_diff(number) > 1).map(|other| format!("({other})")).collect()
        }
        Err(_) if is_variable => vec![format!("({token} + 1)"), format!("({token} - 1)")],
        Err(_) => Vec::new(),
    }
}
