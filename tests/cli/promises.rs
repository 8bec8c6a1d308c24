//! What the manual promises to scripts: commands, flags, JSON fields and routes. The lists are in
//! `tests/cases/promises`. Lines may be added to them, and none may change unless `CHANGELOG.md` has the upgrade step.

use crate::{site::harness::Server, support::*};
use serde_json::Value;
use std::{collections::BTreeSet, fs};

/// Each paragraph of a list: its first line, and the lines under it.
fn paragraphs(list: &str) -> Vec<(String, Vec<String>)> {
    let text = fs::read_to_string(case_file(&format!("promises/{list}"))).unwrap();
    let paragraph = |text: &str| {
        let mut lines = text.lines().map(String::from);
        (lines.next().unwrap(), lines.collect())
    };
    text.split("\n\n").filter(|text| !text.starts_with('#')).map(paragraph).collect()
}

/// Adds each value's path and type, such as `.cases[].name string`.
fn add_fields(value: &Value, path: &str, fields: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            items.iter().for_each(|item| add_fields(item, &format!("{path}[]"), fields));
            "list"
        }
        Value::Object(members) => {
            members.iter().for_each(|(name, member)| add_fields(member, &format!("{path}.{name}"), fields));
            "object"
        }
    };
    fields.insert(format!("{path} {kind}"));
}

fn missing_from<'p>(document: &Value, promised: &'p [String]) -> Vec<&'p String> {
    let mut fields = BTreeSet::new();
    add_fields(document, "", &mut fields);
    promised.iter().filter(|field| !fields.contains(*field)).collect()
}

fn desk() -> Desk {
    let desk = Desk::new();
    desk.copy("promises/desk", "");
    desk
}

#[test]
fn every_command_keeps_its_flags_values_and_variables() {
    let desk = Desk::new();
    for (command, promised) in paragraphs("commands.txt") {
        let help = desk.run(&[&command, "--help"]).expect(0, "Usage").stdout;
        let words: BTreeSet<&str> = help.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).collect();
        for word in promised.iter().flat_map(|line| line.split(' ')) {
            assert!(words.contains(word), "`assize {command}` has lost {word}");
        }
    }
}

#[test]
fn every_command_keeps_its_exit_status_and_json_fields() {
    let desk = desk();
    for (heading, promised) in paragraphs("documents.txt") {
        let (status, command) = heading.split_once(' ').unwrap();
        let arguments: Vec<&str> = command.split(' ').chain(["--json"]).collect();
        let document = desk.run(&arguments).expect(status.parse().unwrap(), "").json();
        assert_eq!(document["format"], 1, "{command}");
        assert_eq!(missing_from(&document, &promised), [""; 0], "{command}: {document:#}");
    }
}

#[test]
fn every_route_keeps_its_status_and_json_fields() {
    let desk = desk();
    let server = Server::start(&desk, &[]);
    let invitation = server.invitation.as_ref().unwrap().rsplit('/').next().unwrap();
    for (heading, promised) in paragraphs("routes.txt") {
        let heading = heading.replace("SECRET", invitation);
        let mut parts = heading.splitn(4, ' ');
        let [status, method, path, body] = [(); 4].map(|()| parts.next().unwrap_or_default());
        let ask = || server.teacher().send_json(&format!("{method} {path}"), body).expect(status.parse().unwrap());
        // Some fields come only once a job has ended.
        let is_settled = |document: &Value| {
            document["running"].is_null() && !matches!(document["status"].as_str(), Some("queued" | "running"))
        };
        let document = eventually(&heading, || Some(ask()).filter(is_settled));
        assert_eq!(missing_from(&document, &promised), [""; 0], "{heading}: {document:#}");
    }
}
