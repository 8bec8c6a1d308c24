//! MPI problems, under the real Open MPI.

use crate::support::*;
use serde_json::{Value, json};
use std::{fs, io::ErrorKind, net::TcpListener};

fn trouble(desk: &Desk, input: &str) -> Value {
    desk.write_all("p", &[("assize.toml", "[mpi]\nprocesses = 4\n"), ("1.in", input), ("1.ans", "0\n")]);
    desk.run(&["submit", "p", &case_file("mpi/trouble.c"), "--json"]).json()
}

fn source(path: &str) -> String {
    fs::read_to_string(case_file(&format!("mpi/{path}"))).unwrap()
}

fn cover(desk: &Desk, program: &str, problem: &str, flags: &[&str]) -> Value {
    let ran = desk.run(&[&["cover", program, "--problem", problem, "--seed=1", "--jobs=2", "--json"], flags].concat());
    ran.expect(0, "").json()["functions"][0].clone()
}

#[test]
fn a_failing_rank_is_named_and_limits_cover_the_whole_job() {
    let desk = Desk::new();
    for (what, verdict, words) in [
        ("1", "TLE", "deadlock"),
        ("2", "RTE", "rank 2 was ended by a segmentation fault"),
        ("3", "RTE", "rank 3 exited with status 7"),
        ("4", "RTE", "rank 1 called MPI_Abort"),
        ("5", "RTE", "rank 2 ended without calling"),
        ("6", "RTE", "rank 1 met an error in MPI_Send"),
        ("7", "MLE", "256 MiB"),
        ("8", "TLE", "ran out of time"),
    ] {
        let judgement = trouble(&desk, what);
        assert_verdict(&judgement, verdict);
        assert_says(&judgement["failure"]["message"], words);
    }
}

#[test]
fn the_first_rank_has_the_input_itself_and_a_crash_of_mpirun_is_no_verdict() {
    let desk = Desk::new();
    let input = format!("14 1000000{}", "\n".repeat(999_990));
    assert_verdict(&trouble(&desk, &input), "AC");
    desk.write("p/1.in", "13");
    desk.run(&["submit", "p", &case_file("mpi/trouble.c")]).expect(3, "mpirun crashed");
}

#[test]
fn the_first_rank_can_talk_to_an_interactor() {
    let interactor = "import sys\nprint(14, flush=True)\nsys.exit(42 if input() == '15' else 43)\n";
    let files = [("assize.toml", "[mpi]\nprocesses = 2\n"), ("output_validators/talk/talk.py", interactor)];
    let desk = Desk::with_package("validation: custom interactive\nlimits:\n  time_limit: 3\n", &files);
    let program = "#include <mpi.h>\n#include <iostream>\n\
        static int read() { int n = 0; std::cin >> n; return n; }\nstatic int n = read();\n\
        int main() { MPI_Init(0, 0); if (n) std::cout << n + 1 << std::endl; return MPI_Finalize(); }";
    assert_verdict(&desk.submit("p", "a.cpp", program), "AC");
}

#[test]
fn ranks_that_wait_or_poll_do_not_use_up_the_time() {
    let desk = Desk::new();
    ["9", "12"].iter().for_each(|what| assert_verdict(&trouble(&desk, what), "AC"));
}

#[test]
fn a_job_reaches_no_socket_outside_and_leaves_no_process() {
    let desk = Desk::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    assert_verdict(&trouble(&desk, &format!("10 {}", listener.local_addr().unwrap().port())), "AC");
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert_verdict(&trouble(&desk, "11"), "AC");
    let commands = fs::read_dir("/proc").unwrap().flatten().filter_map(|it| fs::read(it.path().join("cmdline")).ok());
    assert_eq!(commands.filter(|command| command == b"sleep\086.421\0").count(), 0);
}

#[test]
fn a_class_is_graded_with_each_students_spawned_programs() {
    let desk = Desk::new();
    for (student, limit) in [("ada", "x > 15"), ("bob", "x > 150")] {
        let [main, raise, lower] = ["main", "raise", "lower"].map(|name| source(&format!("spawn/program/{name}.c")));
        desk.write_all(
            &format!("class/{student}"),
            &[("main.c", &main), ("raise.c", &raise.replace("x > 15", limit)), ("lower.c", &lower)],
        );
    }
    let graded = desk
        .run(&["grade", &case_file("mpi/spawn"), "class", "--out=out", "--draw=2", "--seed=1", "--json"])
        .expect(0, "")
        .json();
    assert_eq!([0, 1].map(|row| graded["students"][row]["verdict"].clone()), ["AC", "WA"], "{graded:#}");
    desk.write_all("two", &[("a.c", &source("spawn/program/raise.c")), ("b.c", &source("spawn/program/lower.c"))]);
    desk.run(&["submit", &case_file("mpi/spawn"), "two", "--draw=1"]).expect(1, "a.c is taken as the program");
    desk.write("sum.py", SUM_PY).run(&["submit", "sumandmax", "sum.py"]).expect(2, "not Python");
}

#[test]
fn a_hunt_finds_the_fault_of_one_rank_in_cpp() {
    let desk = Desk::new();
    let wrong = source("four_ranks/program.c").replace("given[0] > 50", "given[0] > 90");
    let hunt = ["hunt", &case_file("mpi/four_ranks"), "mine.cpp", "--seed=1", "--seconds=60", "--json"];
    let found = desk.write("mine.cpp", wrong).run(&hunt).expect(1, "").json();
    assert_eq!([&found["input"], &found["expected"], &found["got"]], ["51 0\n", "1\n", "0\n"]);
}

#[test]
fn every_feasible_path_of_spawned_processes_is_covered() {
    let found = cover(&Desk::new(), &case_file("mpi/spawn/program"), &case_file("mpi/spawn"), &[]);
    assert_eq!((&found["covered"], &found["targets"]), (&json!(15), &json!(64)));
    assert!(found["executions"].as_u64().unwrap() <= 150);
    for case in found["cases"].as_array().unwrap() {
        assert_eq!(
            [0, 1, 2].map(|at| case["processes"][at]["process"].clone()),
            ["main#0", "main#0>1>raise#0", "main#0>2>lower#0"]
        );
        assert_eq!(case["processes"][1]["steps"][0]["condition"], "MPI_Recv");
    }
    assert!(
        found["not_found"][0]["processes"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["similarity"].as_f64().unwrap() < 1.0)
    );
}

#[test]
fn each_method_covers_four_static_ranks() {
    let desk = Desk::new();
    let program = case_file("mpi/four_ranks/program.c");
    let problem = case_file("mpi/four_ranks");
    let guided = cover(&desk, &program, &problem, &[]);
    assert_eq!((&guided["covered"], &guided["targets"], &guided["notes"]), (&json!(7), &json!(8), &json!([])));
    assert_eq!(guided["cases"][0]["processes"].as_array().unwrap().len(), 4);
    for (method, budget) in [("surrogate", 30), ("random", 8)] {
        let found = cover(&desk, &program, &problem, &["--method", method, &format!("--budget={budget}")]);
        assert!(found["executions"] == budget && found["covered"].as_u64().unwrap() >= 2, "{found:#}");
    }
}

#[test]
fn a_path_that_differs_between_runs_is_nondeterministic() {
    let coins = "if (rank == 1) { FILE *coins = fopen(\"/dev/urandom\", \"r\"); for (int i = 0; i < 20; i++) if (fgetc(coins) & 1) argc++; }\n    if (rank > 0) {";
    let desk = Desk::new();
    desk.write("mine.c", source("four_ranks/program.c").replace("if (rank > 0) {", coins));
    let found = cover(&desk, "mine.c", &case_file("mpi/four_ranks"), &["--budget=1"]);
    assert_eq!(
        [0, 1, 2].map(|at| found["cases"][0]["processes"][at]["nondeterministic"].clone()),
        [false, true, false]
    );
    assert_says(&found["notes"], "nondeterministic");
}

#[test]
fn without_mpi_its_problem_is_unavailable_and_the_packages_are_named() {
    let desk = Desk::new();
    desk.write("home/languages.toml", "[mpi-c]\ntool = 'absent'\n[mpi-cpp]\ntool = 'absent'\n");
    desk.run(&["problems"]).expect(0, "unavailable: C++ with Open MPI is not available");
    desk.run(&["submit", "sumandmax", &case_file("mpi/trouble.c")])
        .expect(2, "sudo apt install openmpi-bin libopenmpi-dev");
}
