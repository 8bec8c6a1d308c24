//! Every program here would end by itself, or stay small, if its limit failed.

use crate::support::*;
use serde_json::Value;

const HEADERS: &str = "#define _GNU_SOURCE\n#include <fcntl.h>\n#include <pthread.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <sys/mman.h>\n#include <sys/stat.h>\n#include <time.h>\n#include <unistd.h>\n";
const BURN: &str = "void *burn(void *ms) { struct timespec t; do clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t); while (t.tv_sec * 1000 + t.tv_nsec / 1000000 < (long)ms); return 0; }";

/// Judges C code under 0.5 s, 32 MiB and 1 MiB of output. It is right if it prints `ok`.
fn judge(functions: &str, main: &str) -> Value {
    let desk = Desk::new();
    desk.write_all(
        "p",
        &[
            ("1.in", "12345\n"),
            ("1.ans", "ok\n"),
            ("assize.toml", "[limits]\nseconds = 0.5\nmemory_mib = 32\noutput_mib = 1"),
        ],
    );
    desk.submit("p", "a.c", format!("{HEADERS}{functions}\nint main(void) {{ {main}; puts(\"ok\"); }}"))
}

#[test]
fn cpu_time_covers_all_threads() {
    let threads = "pthread_t t[4]; for (int i = 0; i < 4; i++) pthread_create(t + i, 0, burn, (void *)300); for (int i = 0; i < 4; i++) pthread_join(t[i], 0)";
    assert_verdict(&judge(BURN, threads), "TLE");
    assert_verdict(&judge(BURN, "burn((void *)300)"), "AC");
}

#[test]
fn a_borderline_time_out_is_run_again_alone() {
    let judgement = judge(BURN, "burn((void *)580)");
    assert_verdict(&judgement, "TLE");
    assert_eq!(judgement["cases"][0]["rerun_alone"], true);
    assert_eq!(judge(BURN, "burn((void *)3000)")["cases"][0].get("rerun_alone"), None);
}

#[test]
fn with_many_jobs_borderline_cases_are_run_again_beside_each_other_and_keep_their_verdicts() {
    let desk = Desk::new();
    desk.write("p/assize.toml", "[limits]\nseconds = 0.2");
    // Clearly late, too close to tell, and in time.
    for (case, milliseconds) in [260, 260, 206, 50].iter().enumerate() {
        desk.write(&format!("p/{case}.in"), format!("{milliseconds}\n")).write(&format!("p/{case}.ans"), "ok\n");
    }
    let main = "long n; scanf(\"%ld\", &n); burn((void *)n); puts(\"ok\");";
    desk.write("a.c", format!("{HEADERS}{BURN}\nint main(void) {{ {main} }}"));
    let judgement = desk.run(&["submit", "p", "a.c", "--all-cases", "--jobs=4", "--json"]).json();
    let cases = judgement["cases"].as_array().unwrap().iter();
    let outcomes = Vec::from_iter(cases.map(|case| (case["verdict"].as_str().unwrap(), case["rerun_alone"] == true)));
    assert_eq!(outcomes, [("TLE", true), ("TLE", true), ("TLE", true), ("AC", false)]);
}

#[test]
fn memory_cannot_hide() {
    let map = |size: &str, flags: &str| {
        format!("char *p = mmap(0, {size}, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | MAP_NORESERVE | {flags}, -1, 0)")
    };
    for hog in [
        format!("{}; memset(p, 1, 200 << 20)", map("200 << 20", "MAP_SHARED")),
        format!("{}; memset(p, 1, 40 << 20); munmap(p, 40 << 20); abort()", map("40 << 20", "MAP_PRIVATE")),
        // Reading maps only the zero page, and costs a page table for each 2 MiB.
        format!("{}; madvise(p, 50L << 30, MADV_NOHUGEPAGE); for (long i = 0; i < 50L << 30; i += 2 << 20) *(volatile char *)(p + i); sleep(1)", map("50L << 30", "MAP_PRIVATE")),
        "static char b[1 << 20]; int f = creat(\"x\", 0600); for (int i = 0; i < 50; i++) write(f, b, sizeof b); sleep(1)".into(),
    ] {
        assert_verdict(&judge("", &hog), "MLE");
    }
    let orphan = "void *hog(void *_) { usleep(20000); for (int i = 0; i < 200; i++) memset(*(char *volatile[]){malloc(1 << 20)}, 1, 1 << 20); sleep(5); return 0; }";
    assert_verdict(&judge(orphan, "pthread_t t; pthread_create(&t, 0, hog, 0); pthread_exit(0)"), "MLE");
    assert_verdict(&judge("", &format!("{}; memset(p, 1, 20 << 20)", map("4L << 30", "MAP_PRIVATE"))), "AC");
}

#[test]
fn managed_runtimes_get_their_memory_and_no_more() {
    let desk = Desk::new();
    desk.write_all("p", &[("1.in", ""), ("1.ans", "ok\n"), ("assize.toml", "[limits]\nseconds = 10")]);
    let java = |mib| {
        format!(
            "class A {{ public static void main(String[] a) {{ java.util.Arrays.fill(new byte[{mib} << 20], (byte) 1); System.out.println(\"ok\"); }} }}"
        )
    };
    let node = |mib| format!("Buffer.alloc({mib} << 20, 1); console.log('ok')");
    for (file, source, verdict) in [
        ("a.java", java(200), "AC"),
        ("a.java", java(400), "MLE"),
        ("a.js", node(200), "AC"),
        ("a.js", node(400), "MLE"),
    ] {
        assert_verdict(&desk.submit("p", file, source), verdict);
    }
}

#[test]
fn threads_and_scratch_run_out() {
    let threads = "int n = 0; pthread_t t; while (n < 2000 && !pthread_create(&t, 0, nap, 0)) n++; if (n < 1000 || n > 1200) return 1";
    assert_verdict(&judge("void *nap(void *_) { pause(); return 0; }", threads), "AC");
    assert_verdict(&judge("", "if (!posix_fallocate(creat(\"x\", 0600), 0, 70 << 20)) return 1"), "AC");
    let inodes = "int n = 0; char name[16]; do sprintf(name, \"%d\", n++); while (n < 20000 && !mkdir(name, 0)); if (n > 4100) return 1";
    assert_verdict(&judge("", inodes), "AC");
}

#[test]
fn output_is_counted_on_both_streams() {
    assert_verdict(&judge("", "for (int i = 0; i < 1 << 20; i++) putchar(' ')"), "OLE");
    let flood =
        |mib| judge("", &format!("static char b[1 << 20]; for (int i = 0; i < {mib}; i++) write(2, b, sizeof b)"));
    assert_verdict(&flood(5), "AC");
    assert_verdict(&flood(200), "OLE");
    assert!(flood(200).to_string().len() < 20_000);
}

#[test]
fn input_can_be_sought_mapped_and_reopened() {
    let main = "struct stat s; fstat(0, &s); char *p = mmap(0, s.st_size, PROT_READ, MAP_PRIVATE, 0, 0); int n;\
                if (p[4] != '5' || lseek(0, 2, SEEK_SET) != 2 || fscanf(fopen(\"/dev/stdin\", \"r\"), \"%d\", &n) != 1) return 1;\
                freopen(\"/dev/stdout\", \"w\", stdout)";
    assert_verdict(&judge("", main), "AC");
}

#[test]
fn an_abort_stays_an_abort() {
    assert_says(&judge("", "abort()")["failure"]["message"], "SIGABRT");
}

#[test]
fn a_build_is_bounded_in_memory_time_and_size() {
    let desk = Desk::with_package(&format!("{CURRENT}  compilation_time: 2\n  compilation_memory: 128\n"), &[]);
    assert_says(
        &desk.submit("p", "zero.c", "#include \"/dev/zero\"")["failure"]["message"],
        "compiler used too much memory",
    );
    let endless = "#![allow(long_running_const_eval)]\nconst X: u64 = { let mut i = 0; while i < 200_000_000 { i += 1 } i };\nfn main() { print!(\"{X}\") }";
    desk.write("p/problem.yaml", format!("{CURRENT}  compilation_time: 1\n"));
    assert_says(&desk.submit("p", "endless.rs", endless)["failure"]["message"], "compiler ran out of time");
    desk.write("p/problem.yaml", CURRENT);
    assert_verdict(&desk.submit("p", "huge.c", "char big[300 << 20] = {1};\nint main(int n) { return big[n]; }"), "CE");
}

#[test]
fn a_fork_loop_in_a_build_script_is_capped_and_reaped() {
    let forks = "import os, time\nn = 0\ntry:\n    while n < 1000:\n        if not os.fork(): os.setsid(); os.execv('/bin/sleep', ['sleep', '30'])\n        n += 1\nexcept OSError: pass\nopen('count', 'w').write(str(n))";
    let run = "#!/bin/sh\ncat /program/count > \"$3/teammessage.txt\"\nexit 43\n";
    let files = [
        ("output_validator/forks.py", forks),
        ("output_validator/build", "#!/bin/sh\npython3 forks.py"),
        ("output_validator/run", run),
    ];
    let judgement = Desk::with_package(CURRENT, &files).submit("p", "a.c", SUM_C);
    let count: u32 = judgement["failure"]["message"].as_str().unwrap().parse().unwrap();
    assert!((200..=256).contains(&count), "{count}");
}
