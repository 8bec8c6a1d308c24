//! A large contest, with and without a crowd that watches its scoreboard.

use crate::{
    process::Process,
    support::{Target::*, *},
};
use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use regex::Regex;
use serde_json::Value;
use std::{
    collections::HashMap,
    io::{BufRead, BufReader, ErrorKind, Write},
    net::TcpStream,
    ops::Range,
    process::Stdio,
    sync::mpsc::{Receiver, channel},
    thread,
    time::{Duration, Instant},
};
use ureq::Agent;

const TEAMS: usize = 500;
const PROBLEMS: usize = 12;
const SUBMISSIONS: usize = 10_000;
const WATCHERS: usize = 2000;
/// The two contests take turns, so that a change in the machine's speed meets both.
const AT_A_TURN: usize = 500;
const LIMIT_MS: usize = 100;

/// When a page got each version of the scoreboard.
type Arrivals = Vec<(usize, Instant)>;

struct Hall {
    process: Process,
    address: String,
    agent: Agent,
    /// Each team's `Authorization`.
    teams: Vec<String>,
    /// Each submission whose verdict the server has stored, as its log tells.
    verdicts: Receiver<(String, Instant)>,
    judged_at: HashMap<String, Instant>,
}

/// Each is built anew. Six in ten are wrong, three right, and one takes from 0.9 to 1.1 time limits on a case.
fn program(number: usize) -> String {
    let slip = match number * 7 / TEAMS % 10 + number % 10 {
        0 | 10 => {
            let microseconds = LIMIT_MS * (900 + number * 37 % 200);
            format!("if (a == 1) while (clock() < {microseconds});")
        }
        1..=3 | 11..=13 => String::new(),
        _ => "a += a == 2;".into(),
    };
    format!(
        "#include <stdio.h>\n#include <time.h>\nint unique = {number};\n\
         int main(void) {{ long a, b; scanf(\"%ld %ld\", &a, &b); {slip} printf(\"%ld\\n\", a + b); }}"
    )
}

impl Hall {
    fn open(bench: &Bench, home: &str) -> Result<Self> {
        let mut command = bench.assize(&["contest", "cup", "--start=now", "--listen=127.0.0.1:0"]);
        command.env("ASSIZE_HOME", bench.path(home)).env("ASSIZE_LOG", "info").stderr(Stdio::piped());
        let (mut process, printed) = Process::start(&mut command);
        let log = BufReader::new(process.0.stderr.take().context("no log")?);
        let ended = Regex::new(r"judge/(\d+)/0.*the job has ended")?;
        let (sender, verdicts) = channel();
        thread::spawn(move || {
            let mut ids =
                log.lines().map_while(Result::ok).filter_map(|line| Some(ended.captures(&line)?[1].to_owned()));
            ids.try_for_each(|id| sender.send((id, Instant::now())))
        });
        let slips = std::fs::read_to_string(printed["passwords"].as_str().context("no passwords")?)?;
        let basic =
            |row: &str| Some(format!("Basic {}", BASE64_STANDARD.encode(row.split_once(',')?.1.replace(',', ":"))));
        let hall = Self {
            process,
            address: printed["address"].as_str().context("no address")?.into(),
            agent: Agent::config_builder().proxy(None).build().into(),
            teams: slips.lines().skip(1).filter_map(basic).collect(),
            verdicts,
            judged_at: HashMap::new(),
        };
        for team in &hall.teams {
            hall.agent.get(hall.at("account")).header("authorization", team).call()?.body_mut().read_to_vec()?;
        }
        Ok(hall)
    }

    fn at(&self, endpoint: &str) -> String {
        format!("{}/api/contests/cup/{endpoint}", self.address)
    }

    /// Ends when all have their verdicts.
    fn judge(&mut self, numbers: Range<usize>) -> Result<()> {
        for number in numbers.clone() {
            let field =
                |name: &str, value: &str| format!("--cut\r\ncontent-disposition: form-data; {name}\r\n\r\n{value}\r\n");
            let problem = format!("p{}", (number / TEAMS + number % 7) % PROBLEMS);
            let form =
                field("name=\"problem\"", &problem) + &field("name=\"code[]\"; filename=\"a.c\"", &program(number));
            let request = self.agent.post(self.at("submissions")).header("authorization", &self.teams[number % TEAMS]);
            request
                .content_type("multipart/form-data; boundary=cut")
                .send(form + "--cut--\r\n")?
                .body_mut()
                .read_to_vec()?;
        }
        for _ in numbers {
            self.judged_at.extend([self.verdicts.recv_timeout(Duration::from_secs(60))?]);
        }
        Ok(())
    }

    /// For each verdict, the first version of the scoreboard that has it, and when it was stored.
    fn versions(&self) -> Result<Vec<(usize, Instant)>> {
        let feed = self.agent.get(self.at("event-feed?stream=false")).call()?.into_body().into_reader();
        let mut versions = Vec::new();
        for (token, line) in (1..).zip(BufReader::new(feed).lines()) {
            let event: Value = serde_json::from_str(&line?)?;
            versions.extend(event["data"]["submission_id"].as_str().map(|id| (token, self.judged_at[id])));
        }
        Ok(versions)
    }
}

/// Reads the stream that a scoreboard's page reads, until the server ends it.
async fn watch(stream: TcpStream) -> Result<Arrivals> {
    stream.set_nonblocking(true)?;
    let stream = tokio::net::TcpStream::from_std(stream)?;
    let mut arrivals = Vec::new();
    let mut unread = String::new();
    let mut bytes = vec![0; 16 << 10];
    loop {
        stream.readable().await?;
        match stream.try_read(&mut bytes) {
            Err(cause) if cause.kind() == ErrorKind::WouldBlock => continue,
            Ok(0) | Err(_) => return Ok(arrivals),
            Ok(count) => unread += &String::from_utf8_lossy(&bytes[..count]),
        }
        let Some(end) = unread.rfind("}\n\n") else { continue };
        let (_, version) = unread[..end].rsplit_once("\"version\":").context("no version")?;
        arrivals.push((version.split(',').next().unwrap_or_default().parse()?, Instant::now()));
        unread.drain(..=end);
    }
}

fn gather_crowd(address: &str) -> Result<thread::JoinHandle<Result<Vec<Arrivals>>>> {
    let mut streams = Vec::new();
    for _ in 0..WATCHERS {
        let mut stream = TcpStream::connect(address.trim_start_matches("http://"))?;
        stream.write_all(b"GET /contests/cup/scoreboard/updates HTTP/1.1\r\nhost: localhost\r\n\r\n")?;
        streams.push(stream);
    }
    Ok(thread::spawn(move || {
        tokio::runtime::Builder::new_current_thread().enable_io().build()?.block_on(async {
            let mut all = Vec::new();
            for watcher in Vec::from_iter(streams.into_iter().map(|stream| tokio::spawn(watch(stream)))) {
                all.push(watcher.await??);
            }
            Ok(all)
        })
    }))
}

/// In seconds, for every verdict on every page, in rising order.
fn delays(versions: &[(usize, Instant)], crowd: &[Arrivals]) -> Result<Vec<f32>> {
    let mut delays = Vec::new();
    for arrivals in crowd {
        for (version, stored_at) in versions {
            let shown = arrivals.get(arrivals.partition_point(|(shown, _)| shown < version));
            delays.push(
                shown.context("a page never got a verdict")?.1.saturating_duration_since(*stored_at).as_secs_f32(),
            );
        }
    }
    delays.sort_unstable_by(f32::total_cmp);
    Ok(delays)
}

pub fn watched(bench: &Bench) -> Result<()> {
    let (_, most_files) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, most_files, most_files)?;
    let mut settings = "name: Cup\nduration: 5:00:00\nproblems:\n".to_owned();
    for problem in 0..PROBLEMS {
        bench.write_sums(&format!("cup/p{problem}"), 5)?;
        settings += &format!("- {{id: p{problem}, time_limit: {}}}\n", LIMIT_MS as f64 / 1000.0);
    }
    bench.write("cup/contest.yaml", settings)?;
    bench.write("cup/teams.txt", String::from_iter((0..TEAMS).map(|team| format!("Team {team}\n"))))?;
    let mut halls = [Hall::open(bench, "unwatched")?, Hall::open(bench, "watched")?];
    let crowd = gather_crowd(&halls[1].address)?;
    let mut times = [0.0; 2];
    for first in (0..SUBMISSIONS).step_by(AT_A_TURN) {
        for (hall, time) in halls.iter_mut().zip(&mut times) {
            *time += seconds(|| hall.judge(first..first + AT_A_TURN))?;
        }
    }
    thread::sleep(Duration::from_secs(3));
    let versions = halls[1].versions()?;
    ensure!(versions.len() == SUBMISSIONS, "the feed has {} verdicts", versions.len());
    let memory = status_mib(&halls[1].process.0.id().to_string(), "VmHWM:").unwrap_or(f64::NAN);
    drop(halls);
    let delays = delays(&versions, &crowd.join().ok().context("the crowd panicked")??)?;
    let at = |percent: usize| f64::from(delays[(delays.len() - 1) * percent / 100]);
    let others = format!("median {:.2} s, longest {:.2} s; the server took {memory:.0} MiB", at(50), at(100));
    report("Seconds from a verdict to a page, 99th percentile", at(99), AtMost(1.0), &others);
    report_ratio("Judging's speed, watched ÷ unwatched", times[0], times[1], AtLeast(0.8));
    Ok(())
}
