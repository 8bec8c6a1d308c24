//! `assize serve`.

use super::{
    Status, bad_input, log,
    preparing::warn_of_faults,
    terminal::{Terminal, counted, safe_line},
    values::site_address,
};
use crate::{app::App, bundled};
use anyhow::Result;
use assize_judge::{Error, Problem, Sought, files};
use assize_site::{Clock, Database, Invitation, JobeKeys, Settings, Site, Worker, http, is_postgres};
use assize_store::sqlite;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use serde_json::{Value, json};
use std::{
    env,
    fs::File,
    io,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};
use tokio::net::{TcpSocket, lookup_host};

/// How long open requests may take to end, once the server is told to stop.
const FAREWELL: Duration = Duration::from_secs(10);
/// Connections that may wait to be accepted, as when a whole class signs in.
const BACKLOG: u32 = 1024;

/// Run the judge as a web site with an HTTP API
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assize serve\n  assize serve --problems course/ --database postgres://assize@db/assize --url https://judge.example.edu"
)]
pub struct Arguments {
    /// A folder of problems [default: the bundled ones]
    #[arg(long, value_name = "DIR")]
    problems: Option<PathBuf>,
    #[command(flatten)]
    server: Server,
}

/// The options of every command that serves the site.
#[derive(clap::Args)]
pub struct Server {
    /// The address and port to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,
    /// A SQLite file, or postgres://… to have `assize worker` do the judging [default: site.sqlite in the state folder]
    #[arg(long, value_name = "URL", env = "ASSIZE_DATABASE", hide_env_values = true)]
    database: Option<String>,
    /// Where users find the site, if that is through a proxy
    #[arg(long, value_name = "URL", value_parser = site_address)]
    url: Option<String>,
    /// Print a link that sets this account's password, as for a teacher who has lost theirs
    #[arg(long, value_name = "LOGIN")]
    invite: Option<String>,
    /// Answer Jobe's API, as Moodle's CodeRunner calls it, for the keys that this file lists
    #[arg(long, value_name = "FILE", env = "ASSIZE_JOBE_KEYS_FILE")]
    jobe_keys: Option<PathBuf>,
    /// For tests: a file that holds the seconds by which the site's clock is ahead
    #[arg(long, hide = true, value_name = "FILE")]
    clock: Option<PathBuf>,
}

/// What a command says once its site is ready.
pub struct Greeting {
    pub lines: Vec<String>,
    /// An object, whose fields go into the command's JSON.
    pub fields: Value,
}

const LOCK_TRIES: u32 = 60;
const LOCK_PAUSE: Duration = Duration::from_millis(50);

/// Makes this the only server of a SQLite file, for as long as the result is kept.
fn lock(path: &Path) -> Result<File> {
    let create = || {
        path.parent().map_or(Ok(()), files::create_private_folder)?;
        File::create(path.with_added_extension("serving"))
    };
    let shown = path.display();
    let lock = create().map_err(|cause| bad_input(format!("cannot open {shown}: {cause}")))?;
    // A child that a killed server had just forked holds the lock until it starts its own program.
    for _ in 0..LOCK_TRIES {
        if lock.try_lock().is_ok() {
            return Ok(lock);
        }
        std::thread::sleep(LOCK_PAUSE);
    }
    Err(bad_input(format!("another server is using {shown}; stop it, or give another --database")))
}

/// With its [`lock`].
fn open_database(app: &App, arguments: &Server) -> Result<(Database, Option<File>)> {
    let clock = arguments.clock.clone().map(Clock::ahead_by).unwrap_or_default();
    let path = match arguments.database.as_deref() {
        Some(url) if is_postgres(url) => return Ok((app.wait_for(Database::postgres(url, 0, clock))?, None)),
        Some(url) if url.contains("://") && !url.starts_with("sqlite:") => {
            return Err(bad_input("--database takes the path of a SQLite file, or postgres://…".into()));
        }
        Some(url) => PathBuf::from(url.trim_start_matches("sqlite://").trim_start_matches("sqlite:")),
        None => app.data.join(sqlite::SITE),
    };
    // It is taken first, so that no newer release migrates the database under a running server.
    let lock = lock(&path)?;
    let database = app.wait_for(Database::sqlite(&path, clock)).map_err(|cause| bad_input(format!("{cause:#}")))?;
    app.judge.hide(&path);
    Ok((database, Some(lock)))
}

/// Takes the port, which refuses connections until it listens. Scripts and proxies take an open port for a ready site.
async fn reserve(address: &str) -> io::Result<TcpSocket> {
    let mut reserved = Err(io::ErrorKind::AddrNotAvailable.into());
    let is_port = address.parse::<u16>().is_ok();
    let address = if is_port { format!("127.0.0.1:{address}") } else { address.into() };
    for address in lookup_host(address).await? {
        reserved = reserved.or_else(|_: io::Error| {
            let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
            // A restart need not wait for the last server's connections to time out.
            socket.set_reuseaddr(true)?;
            socket.bind(address)?;
            Ok(socket)
        });
    }
    reserved
}

/// Each problem that is in use keeps a file open, as does each connection, and the usual soft limit is 1,024.
fn allow_many_files() -> nix::Result<()> {
    let (_, hard) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, hard, hard)
}

fn read_jobe_keys(app: &App, terminal: &Terminal, path: &Path) -> Result<JobeKeys> {
    let keys = JobeKeys::read(path)?;
    keys.cautions.iter().for_each(|caution| terminal.warn(caution));
    app.judge.hide(path);
    // These programs run here, even where workers do the judging.
    app.judge.isolation()?;
    Ok(keys)
}

fn publish(app: &App, terminal: &Terminal, site: &Site, folder: Option<&Path>) -> Result<()> {
    let paths = match folder {
        Some(folder) => {
            Problem::find_all(&app.locate(folder)?, Sought::Collection).inspect(|_| app.judge.hide(folder))?
        }
        None => bundled::names().map(|name| bundled::unpack(name, app.judge.cache())).collect::<Result<_, _>>()?,
    };
    let mut served = 0;
    for (done, path) in (0..).zip(&paths) {
        terminal.progress("Reading the problems", done, paths.len() as u64);
        app.judge.check_interrupted()?;
        if let parts @ [_, ..] = &Problem::doubtful_parts(path)?[..] {
            let advice = "if those are problems of their own, give each a statement or an empty assize.toml";
            terminal.warn(&format!(
                "{} is one problem, with tests in {} too; {advice}",
                path.display(),
                parts.join(", ")
            ));
        }
        let published = site.publish(path, |problem, cautions| {
            warn_of_faults(terminal, problem);
            cautions.iter().for_each(|caution| terminal.warn(caution));
        });
        match published {
            Err(error) if matches!(error.downcast_ref(), Some(Error::Input(_) | Error::Problem(_) | Error::Io(_))) => {
                terminal.warn(&format!("{} is left out: {error:#}", path.display()));
            }
            other => other.map(|()| served += 1)?,
        }
    }
    if served == 0 {
        let advice = "`assize verify` says what is wrong with one";
        return Err(bad_input(format!("--problems holds no problem that can be served; {advice}")));
    }
    for name in app.wait_for(site.withdraw_absent_problems())? {
        let why = "if it was renamed, the standings can move its submissions, and its choice of what students see";
        terminal.warn(&format!("{name} has submissions and is no longer served; {why}"));
    }
    Ok(())
}

pub fn run(app: &App, terminal: &Terminal, arguments: &Arguments) -> Result<Status> {
    serve(app, terminal, &arguments.server, |site| {
        publish(app, terminal, site, arguments.problems.as_deref())?;
        Ok(Greeting { lines: Vec::new(), fields: json!({}) })
    })
}

/// `fill` gives the site its content, before it listens.
pub fn serve(
    app: &App,
    terminal: &Terminal,
    arguments: &Server,
    fill: impl FnOnce(&Site) -> Result<Greeting>,
) -> Result<Status> {
    log::start()?;
    allow_many_files()?;
    let jobe_keys = arguments.jobe_keys.as_deref().map(|path| read_jobe_keys(app, terminal, path)).transpose()?;
    let (database, _lock) = open_database(app, arguments)?;
    let machine = app.machine();
    let worker = if database.is_shared() { None } else { Some(Worker::new(machine.clone(), database.clone())?) };
    let cannot_listen = |cause| {
        let advice = "give another, such as --listen 127.0.0.1:8081";
        bad_input(format!("cannot listen on {} ({cause}); {advice}", arguments.listen))
    };
    let port = app.wait_for(reserve(&arguments.listen)).map_err(cannot_listen)?;
    let own_address = format!("http://{}", port.local_addr()?);
    let settings = Settings {
        address: arguments.url.clone().unwrap_or(own_address.clone()),
        administrator_token: env::var("ASSIZE_ADMIN_TOKEN").ok(),
        jobe_keys,
    };
    let site = Arc::new(app.wait_for(Site::open(machine.clone(), database.clone(), worker.clone(), settings))?);
    let Greeting { lines, fields: mut document } = fill(&site)?;
    let listener = app.wait_for(async { port.listen(BACKLOG) }).map_err(cannot_listen)?;

    let invitation = app.wait_for(site.invite(arguments.invite.as_deref()))?;
    if lines.is_empty() {
        terminal.say(format!("Serving {} at {own_address}", counted(app.wait_for(site.problem_count())?, "problem")));
    }
    lines.iter().for_each(|line| terminal.say(line));
    if let Some(Invitation { login, link }) = &invitation {
        let login = safe_line(login);
        terminal.say(format!("Open this link, which works once, to set the password of `{login}`:\n  {link}"));
    }
    if arguments.jobe_keys.is_some() {
        terminal.say(format!(
            "Jobe's API is on. In CodeRunner, the Jobe server is {}",
            arguments.url.as_ref().unwrap_or(&own_address)
        ));
    }
    if worker.is_none() {
        terminal.say("Submissions are judged by `assize worker --database URL`, on this machine or on others.");
    }
    document["format"] = json!(1);
    document["address"] = json!(own_address);
    document["invitation"] = json!(invitation.map(|it| it.link));
    terminal.document(&document)?;

    app.wait_for(async {
        // The only worker takes every job, and need not know its languages.
        let working = worker.map(|worker| tokio::spawn(worker.work(Vec::new())));
        let out_of_patience = async {
            machine.stopping().await;
            tokio::time::sleep(FAREWELL).await;
        };
        tokio::select! {
            served = http::serve(site, listener, machine.stopping()) => served?,
            () = out_of_patience => {}
        }
        if let Some(working) = working {
            working.await??;
        }
        database.close().await;
        Ok(Status::Fine)
    })
}
