//! `serve`, `worker` and `submit --server`.

mod access;
mod api;
mod assignments;
pub mod browser;
mod class;
mod contests;
mod courses;
mod durability;
mod feedback;
mod firefox;
mod flows;
mod forms;
mod generation;
pub mod harness;
mod https;
mod hunts;
mod jobe;
mod jobs;
mod lti;
mod marking;
mod platform;
mod proxy;
mod remote;
mod rosters;
mod route_list;
mod routes;
mod statements;
mod teaching;
mod term;
mod trouble;
mod user;
mod versions;

use crate::support::{Desk, SUM_C};

const STATEMENT: &str = "Add $a$ and $b$, where $0 \\le a, b \\le 10^9$.\n\n$$\\sum_{i=1}^{2} x_i$$\n\n![A dot](dot.svg)\n\n\
    <script>document.title = 'taken'</script><img src=x onerror=\"document.title = 'taken'\">\n";
const DOT: &str =
    "<svg xmlns='http://www.w3.org/2000/svg' width='40' height='40'><circle cx='20' cy='20' r='18' fill='teal'/></svg>";
/// The input of the one secret case.
const SECRET: &str = "987654 123";

/// With `course/sum`, which has a sample, a secret case and drawn cases, and `course/slow`, which has only three cases.
fn course() -> Desk {
    let desk = Desk::new();
    desk.write_all(
        "course/sum",
        &[("assize.toml", crate::hunt::PAIR), ("right.c", SUM_C), ("statement.md", STATEMENT), ("dot.svg", DOT)],
    );
    desk.write_all(
        "course/sum",
        &[("sample1.in", "1 2\n"), ("sample1.ans", "3\n"), ("2.in", &format!("{SECRET}\n")), ("2.ans", "987777\n")],
    );
    for case in 1..=3 {
        desk.write(&format!("course/slow/{case}.in"), format!("{case} 1\n"))
            .write(&format!("course/slow/{case}.ans"), format!("{}\n", case + 1));
    }
    desk
}

/// A right program that sleeps through each case.
fn sleeper(milliseconds: u32) -> String {
    format!("#include <unistd.h>\n{}", crate::hunt::sum_after(&format!("usleep({milliseconds}000)")))
}
