//! Open edX's own LTI library, as a platform on loopback. `tests/lti/` has its routes.

use super::{
    harness::TestSite,
    user::{Answer, User, send},
};
use crate::process::Process;
use serde_json::{Value, json};
use std::{path::Path, process::Command};

const FORM: (&str, &str) = ("content-type", "application/x-www-form-urlencoded");

pub struct Platform {
    _process: Process,
    pub described: Value,
    site: String,
}

fn field_in(page: &str, name: &str) -> String {
    let start = format!("name=\"{name}\" value=\"");
    page.split_once(&start).unwrap_or_else(|| panic!("{page}")).1.split('"').next().unwrap().into()
}

fn get(address: &str) -> Answer {
    send("GET", address, &[], "")
}

fn target_of(answer: Answer) -> String {
    answer.headers.get("location").unwrap_or_else(|| panic!("{}", answer.text())).to_str().unwrap().into()
}

impl Platform {
    /// The site does not know it yet.
    pub fn start(site: &TestSite) -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let python = root.join("target/lti-python/bin/python");
        assert!(python.exists(), "scripts/test installs Open edX's library");
        let mut command = Command::new(python);
        command.arg("-B").arg(root.join("tests/lti/open_edx.py")).arg(&site.address).env("TMPDIR", site.desk.path(""));
        let (_process, described) = Process::start(&mut command);
        Self { _process, described, site: site.address.clone() }
    }

    pub fn registered(site: &TestSite) -> Self {
        let platform = Self::start(site);
        let mut registration = json!({ "name": "Open edX", "deployments": [platform.described["deployment_id"]] });
        for name in ["issuer", "client_id", "login_url", "token_url", "keys_url"] {
            registration[name] = platform.described[name].clone();
        }
        site.teacher().call("POST /platforms", registration).expect(200);
        platform
    }

    fn address(&self) -> &str {
        self.described["address"].as_str().unwrap()
    }

    /// Where a launch starts. `query` names at least the user.
    pub fn link(&self, query: &str) -> String {
        format!("{}/start?context=cs101&title=Programming+1&{query}", self.address())
    }

    /// The form that the platform has the browser send to the site.
    pub fn signed_form(&self, query: &str) -> String {
        let page = get(&target_of(get(&target_of(get(&self.link(query)))))).text();
        format!("state={}&id_token={}", field_in(&page, "state"), field_in(&page, "id_token"))
    }

    pub fn post(&self, path: &str, form: &str) -> Answer {
        send("POST", &format!("{}{path}", self.site), &[FORM], form)
    }

    /// The path of its ticket.
    pub fn ticket(&self, query: &str) -> String {
        self.post("/lti/launch", &self.signed_form(query)).location()
    }

    /// With the page that the launch leads to.
    pub fn enter(&self, query: &str) -> (User, String) {
        let answer = self.post(&self.ticket(query), "step=enter");
        let page = answer.location();
        let cookie = answer.headers["set-cookie"].to_str().unwrap().split(['=', ';']).nth(1).unwrap();
        (User::new(&self.site, cookie).within("cs"), page)
    }

    /// Returns the token that went back to the platform.
    pub fn pick(&self, assignment: &str) -> String {
        let ticket = self.ticket("user=t&name=Tess&role=instructor&deep=1");
        let page = self.post(&ticket, &format!("step=pick&assignment={assignment}")).text();
        let way_back = page.split_once("action=\"").unwrap().1.split('"').next().unwrap();
        let token = field_in(&page, "JWT");
        assert!(send("POST", way_back, &[FORM], format!("JWT={token}")).text().contains("Linked 1"));
        token
    }

    pub fn control(&self, order: Value) {
        let json = ("content-type", "application/json");
        assert!(send("POST", &format!("{}/control", self.address()), &[json], order.to_string()).status < 300);
    }

    pub fn state(&self) -> Value {
        get(&format!("{}/state", self.address())).expect(200)
    }

    /// By user.
    pub fn scores(&self) -> Value {
        let state = self.state();
        let scores = state["scores"].as_array().unwrap().iter();
        scores.map(|it| (it["userId"].as_str().unwrap(), it["scoreGiven"].clone())).collect()
    }
}
