use super::{
    Status, bad_input,
    preparing::find_problems,
    terminal::{Terminal, counted, safe_line},
    values::site_address,
};
use crate::{
    app::App,
    bundled,
    queue::Worker,
    store::{
        self,
        site::{Account, Database, Purpose, Role, is_postgres},
    },
    web::{self, Catalogue, Site},
};
use anyhow::{Context, Result};
use assize_judge::{Digest, Error, files};
use axum::serve::ListenerExt;
use serde_json::json;
use std::{
    env,
    fs::File,
    net::SocketAddr,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};
use tokio::net::TcpListener;

const FIRST_TEACHER: &str = "teacher";
/// How long open requests may take to end, once the server is told to stop.
const FAREWELL: Duration = Duration::from_secs(10);

/// Run the judge as a web site with an HTTP API
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assize serve\n  assize serve --problems course/ --database postgres://assize@db/assize --url https://judge.example.edu"
)]
pub struct Arguments {
    /// The address and port to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,
    /// A folder of problems [default: the bundled ones]
    #[arg(long, value_name = "DIR")]
    problems: Option<PathBuf>,
    /// A SQLite file, or postgres://… to have `assize worker` do the judging [default: site.sqlite in the state folder]
    #[arg(long, value_name = "URL", env = "ASSIZE_DATABASE", hide_env_values = true)]
    database: Option<String>,
    /// Where users find the site, if that is through a proxy
    #[arg(long, value_name = "URL", value_parser = site_address)]
    url: Option<String>,
    /// Print a link that sets this account's password, as for a teacher who has lost theirs
    #[arg(long, value_name = "LOGIN")]
    invite: Option<String>,
}

/// With the lock that makes this the only server of a SQLite file.
fn open(app: &App, url: Option<&str>) -> Result<(Database, Option<File>)> {
    let path = match url {
        Some(url) if is_postgres(url) => return Ok((app.wait_for(Database::postgres(url, 0))?, None)),
        Some(url) if url.contains("://") && !url.starts_with("sqlite:") => {
            return Err(bad_input("--database takes the path of a SQLite file, or postgres://…".into()));
        }
        Some(url) => PathBuf::from(url.trim_start_matches("sqlite://").trim_start_matches("sqlite:")),
        None => app.data.join(store::SITE),
    };
    // It is taken first, so that no newer release migrates the database under a running server.
    let lock = path
        .parent()
        .map_or(Ok(()), files::create_private_folder)
        .and_then(|()| File::create(path.with_added_extension("serving")));
    let lock = lock.map_err(|cause| bad_input(format!("cannot open {}: {cause}", path.display())))?;
    lock.try_lock().map_err(|_| {
        bad_input(format!("another server is using {}; stop it, or give another --database", path.display()))
    })?;
    let database = app.wait_for(Database::sqlite(&path)).map_err(|cause| bad_input(format!("{cause:#}")))?;
    app.judge.hide(&path);
    Ok((database, Some(lock)))
}

fn publish(app: &App, terminal: &Terminal, database: &Database, folder: Option<&Path>) -> Result<Catalogue> {
    let paths = match folder {
        Some(folder) => find_problems(&app.locate(folder)?, 0).inspect(|_| app.judge.hide(folder))?,
        None => bundled::names().map(|name| bundled::unpack(name, app.judge.cache())).collect::<Result<_, _>>()?,
    };
    let catalogue = Catalogue::default();
    for (done, path) in (0..).zip(&paths) {
        terminal.progress("Reading the problems", done, paths.len() as u64);
        match catalogue.publish(app, database, path) {
            Ok(offer) => {
                let name = &offer.problem.name;
                super::preparing::warn_of_faults(terminal, &offer.problem);
                offer.statement.fault.iter().for_each(|why| terminal.warn(&format!("{name}: {why}")));
                if app.wait_for(database.has_other_verdicts(name, &offer.package))? {
                    terminal.warn(&format!(
                        "{name} has changed since its submissions were judged; its page can rejudge them"
                    ));
                }
                if offer.problem.limits.seconds.is_none() {
                    terminal
                        .warn(&format!("{name} states no time limit, so each machine that judges will infer its own"));
                }
            }
            Err(error) if matches!(error.downcast_ref(), Some(Error::Input(_) | Error::Problem(_) | Error::Io(_))) => {
                terminal.warn(&format!("{} is left out: {error:#}", path.display()))
            }
            Err(error) => return Err(error),
        }
    }
    for name in app.wait_for(database.attempted_problems())? {
        if catalogue.all().iter().all(|offer| offer.problem.name != name) {
            terminal.warn(&format!(
                "{name} has submissions and is no longer served; a problem is known by its folder's name"
            ));
        }
    }
    match catalogue.all().is_empty() {
        true => Err(bad_input(
            "--problems holds no problem that can be served; `assize verify` says what is wrong with one".into(),
        )),
        false => Ok(catalogue),
    }
}

async fn first_teacher(database: &Database) -> Result<Account> {
    database.add_accounts(&[(FIRST_TEACHER.into(), "Teacher".into())], Role::Teacher).await?;
    database.account_called(FIRST_TEACHER).await?.context("the first account was not stored")
}

pub fn run(app: Arc<App>, terminal: &Terminal, arguments: &Arguments) -> Result<Status> {
    let listen = if arguments.listen.parse::<u16>().is_ok() {
        format!("127.0.0.1:{}", arguments.listen)
    } else {
        arguments.listen.clone()
    };
    let cannot_listen = |cause| {
        bad_input(format!("cannot listen on {listen} ({cause}); give another, such as --listen 127.0.0.1:8081"))
    };
    let (database, _lock) = open(&app, arguments.database.as_deref())?;
    let worker = matches!(database, Database::Sqlite(_))
        .then(|| Worker::new(app.clone(), database.clone(), Terminal::warner()))
        .transpose()?;
    let catalogue = publish(&app, terminal, &database, arguments.problems.as_deref())?;
    terminal.progress("Looking for compilers", 0, 0);
    // A page that had to look for them would hold up the others.
    app.installed_languages()?;
    app.wait_for(async {
        let listener = TcpListener::bind(&listen).await.map_err(cannot_listen)?;
        let (own_address, teacher) = (format!("http://{}", listener.local_addr()?), first_teacher(&database).await?);
        let token = env::var("ASSIZE_ADMIN_TOKEN").ok().filter(|token| !token.trim().is_empty());
        let site = Arc::new(Site {
            administrator: token.map(|token| (Digest::of_bytes(token.trim().as_bytes()), teacher.clone())),
            address: arguments.url.clone().unwrap_or(own_address.clone()),
            arrivals: Arc::default(),
            activity: Default::default(),
            warn: Terminal::warner(),
            app: app.clone(),
            worker: worker.clone(),
            database,
            catalogue,
        });
        greet(&site, terminal, &own_address, teacher, arguments.invite.as_deref()).await?;
        let judging = worker.map(|worker| tokio::spawn(worker.work_alone(site.arrivals.clone())));
        let service = web::router(site.clone()).into_make_service_with_connect_info::<SocketAddr>();
        let serving = axum::serve(listener.tap_io(|stream| _ = stream.set_nodelay(true)), service)
            .with_graceful_shutdown(app.stopping());
        tokio::select! {
            served = serving => served?,
            () = async { app.stopping().await; tokio::time::sleep(FAREWELL).await } => {}
        }
        if let Some(judging) = judging {
            judging.await??;
        }
        site.database.close().await;
        Ok(Status::Fine)
    })
}

async fn greet(
    site: &Site,
    terminal: &Terminal,
    own_address: &str,
    teacher: Account,
    invite: Option<&str>,
) -> Result<()> {
    let invited =
        match invite {
            Some(login) => {
                let account = site.database.account_called(&login.to_lowercase()).await?;
                Some(account.ok_or_else(|| {
                    bad_input(format!("there is no account `{login}`; the first is `{FIRST_TEACHER}`"))
                })?)
            }
            None => Some(teacher).filter(|teacher| teacher.password_hash.is_none()),
        };
    terminal.say(format!("Serving {} at {own_address}", counted(site.catalogue.all().len(), "problem")));
    let mut invitation = None;
    if let Some(account) = invited {
        let link =
            invitation.insert(site.invitation_address(&site.database.issue(account.id, Purpose::Invitation).await?));
        terminal.say(format!(
            "Open this link, which works once, to set the password of `{}`:\n  {link}",
            safe_line(&account.login)
        ));
    }
    if let Database::Postgres(_) = site.database {
        terminal.say("Submissions are judged by `assize worker --database URL`, on this machine or on others.");
    }
    terminal.document(&json!({ "format": 1, "address": own_address, "invitation": invitation }))
}
