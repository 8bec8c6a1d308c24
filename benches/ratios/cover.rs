//! Executions a second in a search, against a new sandboxed process for each.

use crate::support::{Target::*, *};
use anyhow::{Context, Result, ensure};
use std::process::Stdio;

/// Each is a whole program too, which calls its function. No input takes the last path, so a search uses its budget.
const SUBJECTS: &[(&str, &str, f64, usize, &str)] = &[
    (
        "C",
        "add.c",
        2.0,
        2000,
        "#include <stdio.h>\nlong add(long a, long b) { return a < 0 ? 0 : a + b; }\nint main(void) { long a, b; if (scanf(\"%ld %ld\", &a, &b) == 2) printf(\"%ld\\n\", add(a, b)); }\n",
    ),
    (
        "Java",
        "Add.java",
        50.0,
        40,
        "public class Add {\n    static long add(long a, long b) { return a < 0 ? 0 : a + b; }\n    public static void main(String[] unused) throws Exception {\n        String[] words = new String(System.in.readAllBytes()).trim().split(\" \");\n        System.out.println(add(Long.parseLong(words[0]), Long.parseLong(words[1])));\n    }\n}\n",
    ),
    (
        "Python",
        "add.py",
        5.0,
        100,
        "def add(a, b):\n    return 0 if a < 0 else a + b\n\nif __name__ == '__main__':\n    print(add(*map(int, input().split())))\n",
    ),
];

pub fn against_new_processes(bench: &Bench) -> Result<()> {
    for &(language, file, target, cases, source) in SUBJECTS {
        let problem = format!("sums-{cases}");
        let executions = cases * target as usize * 2;
        bench.write(file, source)?;
        bench.write_sums("sums-1", 1)?;
        bench.write_sums(&problem, cases + 1)?;
        let submit = |problem: &str| timed(&mut bench.assize(&["submit", problem, file, "--jobs=1"]));
        let cover = |budget: usize| {
            seconds(|| {
                let mut cover =
                    bench.assize(&["cover", file, "--function=add", "--range=0..1000000", "--method=random", "--json"]);
                let printed = cover.arg(format!("--budget={budget}")).stdout(Stdio::piped()).output()?.stdout;
                let made =
                    serde_json::from_slice::<serde_json::Value>(&printed)?["functions"][0]["executions"].as_u64();
                ensure!(made.context("the search failed")? == budget as u64, "the search ended early");
                Ok(())
            })
        };
        let [one, many, short, long] = medians(
            5,
            [&mut || submit("sums-1"), &mut || submit(&problem), &mut || cover(1), &mut || cover(executions + 1)],
        )?;
        let process = (many - one) / cases as f64;
        let served = (long - short) / executions as f64;
        report_ratio(
            &format!("A new process ÷ one execution in a search, {language}"),
            process,
            served,
            AtLeast(target),
        );
    }
    Ok(())
}
