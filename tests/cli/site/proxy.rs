//! nginx in front of a site, set up as the manual has it.

use crate::{process::Process, support::*};
use std::{
    fs,
    net::{TcpListener, TcpStream},
    path::PathBuf,
    process::Command,
};

pub struct Proxy {
    pub address: String,
    folder: PathBuf,
    process: Option<Process>,
}

impl Proxy {
    pub fn new(desk: &Desk) -> Self {
        // No other test uses this loopback address, so the port stays free.
        let free = TcpListener::bind("127.0.0.3:0").unwrap().local_addr().unwrap();
        Self { address: format!("http://{free}"), folder: desk.path("nginx"), process: None }
    }

    pub fn pass_to(&mut self, site: &str) {
        let own = self.address.trim_start_matches("http://");
        let manual = include_str!("../../../docs/deployment.md");
        let server = manual.split("```nginx").nth(1).unwrap().split("```").next().unwrap();
        let server: Vec<&str> = server.lines().filter(|line| !line.contains("ssl_certificate")).collect();
        let server = server.join("\n").replace("443 ssl", own).replace("http://127.0.0.1:8080", site);
        let spools =
            ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|it| format!("{it}_temp_path {it};")).concat();
        let settings = format!(
            "daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {spools} {server} }}"
        );
        fs::create_dir(&self.folder).and_then(|()| fs::write(self.folder.join("nginx.conf"), settings)).unwrap();
        let mut nginx = Command::new("/usr/sbin/nginx");
        nginx.args(["-c", "nginx.conf", "-e", "stderr", "-p"]).arg(&self.folder);
        self.process = Some(Process(nginx.spawn().expect("the tests need nginx")));
        eventually("nginx listens", || TcpStream::connect(own).ok());
    }
}
