//! Sandboxed builds with the toolchain caches, against the plain compilers.

use crate::support::{Target::*, *};
use anyhow::{Result, ensure};
use assize_judge::{Build, Judge, Problem, Source, Trial};

const SUM_JAVA: &str = "import java.util.*;\npublic class Sum { public static void main(String[] a) { Scanner in = new Scanner(System.in); System.out.println(in.nextLong() + in.nextLong()); } }\n";

pub fn against_plain_compilers(bench: &Bench) -> Result<()> {
    bench.write_sums("sums", 1)?;
    let judge = Judge::new(&bench.path("cache"), None, 1, assize_judge::Walls::Namespaces)?;
    let problem = Problem::load(&bench.path("sums"), judge.cache())?;
    let trial = Trial::prepare(&judge, &problem, None)?;
    let contests =
        [("cpp", "sum.cpp", SUM_CPP, &["g++", "-O2"][..], 3.0), ("java", "Sum.java", SUM_JAVA, &["javac"], 2.0)];
    for (language, file, text, plain, target) in contests {
        judge.make_toolchain_cache(language)?;
        bench.write(file, text)?;
        let mut version = 0;
        let mut ours = || {
            // A new comment keeps the build cache out of it.
            version += 1;
            let source = Source::from_files(file, [(file.into(), format!("{text}// {version}\n").into())]);
            seconds(|| {
                ensure!(matches!(trial.build(&source)?.1, Build::Ready(_)), "{file} does not compile");
                Ok(())
            })
        };
        let [theirs, ours] = medians(9, [&mut || timed(bench.command(plain[0], &plain[1..]).arg(file)), &mut ours])?;
        report_ratio(&format!("Plain {} ÷ our sandboxed build", plain.join(" ")), theirs, ours, AtLeast(target));
    }
    Ok(())
}

/// The CPU seconds of a README's first command in a fresh copy of a revision, with its crates downloaded.
fn first_command_at(bench: &Bench, revision: &str) -> Result<f64> {
    let script = format!(
        "mkdir {revision} && cd {revision} && git -C \"$0\" archive {revision} | tar -x && cargo fetch --locked -q
        TIMEFORMAT='%U %S'
        {{ time $(sed -n 's/^\\$ cargo run/cargo run/p' README.md) >printed 2>&1; }} 2>&1
        grep -q 'Wrong answer' printed"
    );
    let mut shell = bench.command("bash", &["-c", &script, env!("CARGO_MANIFEST_DIR")]);
    shell.env("ASSIZE_HOME", bench.path(&format!("home of {revision}"))).env_remove("CARGO_TARGET_DIR");
    let output = shell.stdout(std::process::Stdio::piped()).output()?;
    anyhow::ensure!(output.status.success(), "the first command of {revision} gave no verdict");
    String::from_utf8(output.stdout)?.split_whitespace().map(|seconds| Ok(seconds.parse::<f64>()?)).sum()
}

pub fn first_command(bench: &Bench) -> Result<()> {
    let now = first_command_at(bench, "HEAD")?;
    report_ratio("The README's first command ÷ at 93de733, CPU", now, first_command_at(bench, "93de733")?, AtMost(0.5));
    Ok(())
}
