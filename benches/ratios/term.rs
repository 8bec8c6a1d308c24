//! A large course: the last five minutes before a deadline, and its gradebook.

use crate::{
    served::{ADMIN, Site},
    support::{Target::*, *},
};
use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

const STUDENTS: usize = 1000;
const LAST_MINUTES: Duration = Duration::from_secs(300);
const SENDERS: usize = 20;
const PAGES: [&str; 5] = ["/", "/assignments/lab", "/problems/sums", "/submissions/1", "/grades"];
/// It takes eight tenths of the time limit.
const SLOW_START: &str = "while (clock() < CLOCKS_PER_SEC * 0.8) {} long a, b;";
const PROBLEMS: usize = 50;
const TRIES: usize = 3;

/// A tenth are slow, another tenth are wrong, and no two are alike.
fn program_of(student: usize) -> (String, f64) {
    let (source, points) = match student % 10 {
        3 => (SUM_C.replace("long a, b;", SLOW_START), 10.0),
        7 => (SUM_C.replace("a + b", "a - b"), 0.0),
        _ => (SUM_C.into(), 10.0),
    };
    (format!("#include <time.h>\n{source}// {student}\n"), points)
}

fn hand_in(site: &Site, token: &str, problem: &str, source: &str) -> Result<Value> {
    site.post(token, "/submissions", json!({ "problem": problem, "file_name": "sum.c", "source": source }))
}

/// Each opens the problem, submits, and looks at the submission. The last does so a second before the end.
fn rush(site: &Site, start: Instant) -> Result<()> {
    let visit = |student: usize| {
        let turn = start + (LAST_MINUTES - Duration::from_secs(1)).mul_f64((student + 1) as f64 / STUDENTS as f64);
        thread::sleep(turn.saturating_duration_since(Instant::now()));
        let token = &site.tokens[student];
        site.page_for(token, "/problems/sums")?;
        let id = &hand_in(site, token, "sums", &program_of(student).0)?["id"];
        site.page_for(token, &format!("/submissions/{id}")).map(drop)
    };
    thread::scope(|scope| {
        let send = |sender: usize| scope.spawn(move || (sender..STUDENTS).step_by(SENDERS).try_for_each(visit));
        let senders: Vec<_> = (0..SENDERS).map(send).collect();
        senders.into_iter().try_for_each(|sender| sender.join().ok().context("a sender panicked")?)
    })
}

/// The students who have not got their points for a submission that was on time.
fn count_wronged(site: &Site) -> Result<usize> {
    let is_right = |transcript: &&Value| {
        let student = transcript["student"]["login"].as_str().and_then(|login| login[1..].parse().ok());
        let grade = &transcript["grades"][0];
        let counted = &grade["problems"][0]["counted"];
        student.is_some_and(|student| grade["points"] == program_of(student).1)
            && counted["days_late"] == 0
            && counted["submission"] != 1
    };
    let grades = site.get("/grades?limit=1000")?;
    Ok(STUDENTS - grades["items"].as_array().context("no grades")?.iter().filter(is_right).count())
}

pub fn deadline(bench: &Bench) -> Result<()> {
    bench.write_sums("sums", 10)?;
    bench.write("sums/assize.toml", "[limits]\nseconds = 1")?;
    let site = Site::start(bench, "site", STUDENTS, &["--problems=sums"])?;
    let set_deadline = |left: Duration| {
        let due = (Timestamp::now() + SignedDuration::try_from(left)?).strftime("%FT%TZ").to_string();
        let problems = [json!({ "problem": "sums", "points": 10 })];
        let plan = json!({ "title": "Lab", "opens": "2020-01-01", "due": due, "closes": due, "problems": problems });
        site.put("/assignments/lab", plan)
    };
    set_deadline(LAST_MINUTES)?;
    hand_in(&site, &site.tokens[0], "sums", SUM_C)?;
    site.wait_until_judged(1)?;
    let idle = site.page_time(&PAGES, &|count| count < 1000)?;
    let start = Instant::now();
    set_deadline(LAST_MINUTES)?;
    let is_over = AtomicBool::new(false);
    let busy = thread::scope(|scope| {
        let pages = scope.spawn(|| site.page_time(&PAGES, &|_| !is_over.load(Relaxed)));
        let rushed = rush(&site, start);
        is_over.store(true, Relaxed);
        rushed.and(pages.join().ok().context("the reader panicked")?)
    })?;
    site.wait_until_judged(STUDENTS + 1)?;
    let wronged = count_wronged(&site)?;
    let judged = format!("all were judged {:.0} s after the deadline", (start.elapsed() - LAST_MINUTES).as_secs_f64());
    report("Of 1,000 students, those whose work is lost, late or misgraded", wronged as f64, AtMost(0.0), &judged);
    report_ratio("99th percentile of a page, before the deadline ÷ idle", busy, idle, AtMost(10.0));
    Ok(())
}

/// Ten assignments of five problems. One submission to each is judged, and its row is copied for every student's tries.
fn graded_course(bench: &Bench, students: usize) -> Result<(Site, String)> {
    let home = format!("site-{students}");
    let site = Site::start(bench, &home, students, &["--problems=problems"])?;
    let names: Vec<String> = (0..PROBLEMS).map(|number| format!("p{number}")).collect();
    for (week, names) in names.chunks(5).enumerate() {
        let problems = Vec::from_iter(names.iter().map(|name| json!({ "problem": name, "points": 10 })));
        let plan = json!({
            "title": format!("Week {week}"), "opens": "2020-01-01", "due": "2100-01-01", "problems": problems,
        });
        site.put(&format!("/assignments/week-{week}"), plan)?;
        names.iter().try_for_each(|name| hand_in(&site, ADMIN, name, SUM_C).map(drop))?;
    }
    site.wait_until_judged(PROBLEMS)?;
    let columns = "problem, file_name, language, submitted_at, status, verdict, score, out_of";
    let copy = format!(
        "INSERT INTO submissions (account, {columns}) SELECT memberships.account, {columns}
        FROM generate_series(1, {TRIES}), submissions, memberships WHERE role = 'student'"
    );
    timed(&mut bench.command("sqlite3", &["-cmd", ".timeout 10000", &format!("{home}/site.sqlite"), &copy]))?;
    let teacher = site.token_of(&json!(1))?;
    let table = site.page_for(&teacher, "/grades/export?format=csv")?;
    ensure!(table.lines().filter(|row| row.ends_with(",500")).count() == students, "a total is wrong");
    Ok((site, teacher))
}

pub fn gradebook(bench: &Bench) -> Result<()> {
    (0..PROBLEMS).try_for_each(|number| bench.write_sums(&format!("problems/p{number}"), 2))?;
    let courses = [graded_course(bench, STUDENTS)?, graded_course(bench, STUDENTS / 10)?];
    for (what, path) in [("page", "/grades"), ("export", "/grades/export?format=csv")] {
        let [mut large, mut small] =
            courses.each_ref().map(|(site, teacher)| move || seconds(|| site.page_for(teacher, path)));
        let [large, small] = medians(21, [&mut large, &mut small])?;
        report_ratio(&format!("The gradebook's {what}, 1,000 × 50 ÷ 100 × 50"), large, small, AtMost(12.0));
    }
    Ok(())
}
