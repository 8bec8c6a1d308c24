//! The GitHub action's script, and `assize print`.

use crate::support::*;
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::json;
use std::{
    env,
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
    process::Command,
};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const TRIANGLE: &str = "../../problems/triangle";

/// A runner, with a checkout in `repo/` and a folder that stands for the releases.
struct Runner(Desk);

impl Runner {
    fn new() -> Self {
        let runner = Self(Desk::new());
        runner.0.write("repo/README", "");
        // Whatever this machine restricts, no test may ask for root.
        runner.program("tools/sysctl", "echo 0");
        runner
    }

    fn program(&self, path: &str, script: &str) {
        self.0.write(path, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(self.0.path(path), Permissions::from_mode(0o755)).unwrap();
    }

    fn shell(&self, folder: &str, script: &str) -> String {
        let output = Command::new("sh").args(["-ec", script]).current_dir(self.0.path(folder)).output().unwrap();
        Ran::from(output).expect(0, "").stdout.trim().into()
    }

    fn release(&self, folder: &str, script: &str) {
        let folder = format!("owner/assize/releases/{folder}");
        self.program(&format!("{folder}/assize"), script);
        self.shell(&folder, "sha256sum assize >assize.sha256");
    }

    /// With the real binary, behind a script that can do something first.
    fn installed(first: &str) -> Self {
        let runner = Self::new();
        runner.release("latest/download", &format!("{first}\nexec '{BINARY}' \"$@\""));
        runner.step("install", &[]).expect(0, "assize ");
        runner
    }

    fn commit(&self) -> String {
        let commit = "git -c user.name=A -c user.email=a@example.org -c commit.gpgsign=false commit -qm change";
        self.shell("repo", &format!("git init -q; git add -A; {commit}; git rev-parse HEAD"))
    }

    fn step(&self, name: &str, inputs: &[(&str, &str)]) -> Ran {
        let mut command = Command::new("bash");
        command.arg(format!("{ROOT}/scripts/action")).arg(name).current_dir(self.0.path("repo"));
        command.env("PATH", format!("{}:{}", self.0.path("tools").display(), env::var("PATH").unwrap()));
        command.env("RUNNER_TEMP", self.0.path("temp")).env("GITHUB_PATH", self.0.path("path"));
        command.env("GITHUB_SERVER_URL", format!("file://{}", self.0.path(".").display()));
        command.env("GITHUB_ACTION_PATH", ROOT).env("OWN_REPOSITORY", "owner/assize");
        command.envs(["VERSION", "RELEASES", "PACKAGES", "AGAINST"].map(|name| (name, "")));
        command.envs([("PROBLEMS", "."), ("STRICT", "true"), ("GENERATE", "false")]).envs(inputs.iter().copied());
        command.output().unwrap().into()
    }
}

#[test]
fn the_action_installs_the_release_of_its_tag_or_the_latest_and_no_damaged_one() {
    let runner = Runner::new();
    runner.release("download/v1.2.0", "echo older");
    runner.release("latest/download", "echo newer");
    runner.step("install", &[("OWN_REF", "v1.2.0")]).expect(0, "older");
    runner.step("install", &[("OWN_REF", "main")]).expect(0, "newer");
    runner.step("install", &[("OWN_REF", "main"), ("VERSION", "1.2.0")]).expect(0, "older");
    assert!(runner.0.read("path").ends_with("temp/assize/bin\n"));
    runner.step("install", &[("VERSION", "v9.9.9")]).expect(2, "The release 'v9.9.9' has no assize");
    runner.program("owner/assize/releases/latest/download/assize", "echo damaged");
    assert!(!runner.step("install", &[]).expect(2, "checksum").stdout.contains("damaged"));
}

#[test]
fn the_action_installs_packages_and_allows_namespaces_to_its_binary_alone() {
    let runner = Runner::installed("");
    runner.program("tools/sysctl", "echo 1");
    runner.program("tools/sudo", "exec \"$@\"");
    runner.program("tools/apt-get", "echo apt-get \"$@\"");
    runner.program("tools/apparmor_parser", "cat \"$2\"");
    let ran = runner.step("prepare", &[("PACKAGES", "pypy3\n ghc")]).expect(0, "-- pypy3 ghc\n");
    let binary = runner.0.path("temp/assize/bin/assize").canonicalize().unwrap();
    ran.expect(0, &format!("profile assize-action {binary:?} flags=(unconfined) {{\n  userns,"));
}

#[test]
fn the_action_is_strict_and_leaves_a_report_when_it_fails() {
    let runner = Runner::installed("");
    runner.0.copy(TRIANGLE, "repo/day one/triangle");
    let problems = ("PROBLEMS", " day one \r\n\n");
    runner.step("verify", &[problems]).expect(0, "triangle");
    runner.0.write("repo/day one/triangle/statement/problem.en.md", "An unknown command: $\\nosuch{1}$");
    runner.step("verify", &[problems, ("STRICT", "False")]).expect(0, "triangle");
    runner.step("verify", &[problems]).expect(1, "formula");
    assert!(runner.0.read("temp/assize/report.xml").contains("<failure"));
    runner.step("verify", &[("STRICT", "yes")]).expect(2, "true or false");
    runner.step("verify", &[("PROBLEMS", "day two")]).expect(2, "There is no 'day two'");
}

#[test]
fn the_action_generates_in_both_versions_and_fails_on_a_changed_answer_but_not_on_a_new_problem() {
    let runner = Runner::installed("[ \"$1\" != generate ] || exec echo \"generating in $2.\"");
    let empty = runner.commit();
    let write_problem = |reference, answer| {
        let files = [("assize.toml", "reference = 'a.py'"), ("a.py", reference), ("1.in", "2 3\n"), ("1.ans", answer)];
        runner.0.write_all("repo/sum", &files);
    };
    write_problem(SUM_PY, "5\n");
    let sums = runner.commit();
    let against = |commit| runner.step("verify", &[("STRICT", "false"), ("AGAINST", commit)]);
    against(&empty).expect(0, "sum");
    against(&sums).expect(0, "sum");
    write_problem("a, b = input().split(); print(int(a) * int(b))", "6\n");
    runner.commit();
    against(&sums).expect(1, "2 3");
    assert_eq!(runner.shell("repo", "git status --porcelain"), "");

    runner.0.write("repo/sum/generators/generators.yaml", "");
    let head = runner.commit();
    let ran = runner.step("verify", &[("STRICT", "false"), ("GENERATE", "true"), ("AGAINST", &head)]);
    assert!(
        ran.stdout.starts_with("generating in ././sum.\n") && ran.stdout.contains("earlier/./sum.\n"),
        "{}",
        ran.stdout
    );
}

#[test]
fn a_contest_is_printed_with_its_title_order_labels_and_limits() {
    let desk = Desk::new();
    for name in ["guess", "triangle", "walk"] {
        desk.copy(&format!("../../problems/{name}"), &format!("cup/{name}"));
    }
    desk.write("cup/contest.yaml", "\u{feff}name: Cup <b>\r\nstart_time: 2031-04-05T23:00:00-05:00\r\n");
    desk.write("cup/problems.yaml", "- {id: triangle, label: X, time_limit: 7}\n- {id: guess, time_limit: 3}\n");
    let printed = desk.run(&["print", "cup", "--out=set.html", "--json"]).expect(0, "walk is not in the list").json();
    assert_eq!([&printed["problems"][0]["label"], &printed["problems"][1]["label"]], ["X", "A"]);
    let page = desk.read("set.html");
    let in_order = ["<h1>Cup &#60;b&#62;", "2031-04-05", "Time limit: 7 s", "Sample output 2", "Interactive", "You:  "];
    let places = in_order.map(|words| page.find(words).unwrap_or_else(|| panic!("no {words}")));
    assert!(places.is_sorted(), "{places:?}");
    assert!(page.contains("<math") && page.contains("url(\"data:font/otf;base64,T1RUT"));

    let folder = desk.run(&["print", "cup/walk", "triangle", "--title=Week 3", "--json"]).json();
    assert_eq!((&folder["title"], &folder["problems"][1]["label"]), (&json!("Week 3"), &json!("B")));
    desk.run(&["print", "cup", "--out=set.pdf"]).expect(2, "HTML");
    desk.write("none/notes.txt", "").run(&["print", "none"]).expect(2, "holds no problem");
}

#[test]
fn a_printed_problem_has_its_pictures_and_nothing_secret_or_active() {
    let desk = Desk::new();
    let statement = "# Sum\n\n![dot](a%20dot.svg) <img alt='x' src='a dot.svg'> ![](secret.svg) ![](2.in) [it](right.c)\n\n\
        <script>alert(1)</script> `<img src=\"/files-to-paste/a%20dot.svg\">`";
    let files = [("sample1.in", "<i> 2\n"), ("sample1.ans", "3\n"), ("2.in", "987654 1\n"), ("2.ans", "987655\n")];
    desk.write_all("sum", &files);
    desk.write_all("sum", &[("problem.md", statement), ("a dot.svg", "<svg/>"), ("right.c", SUM_C)]);
    desk.write("sum/assize.toml", "reference = 'right.c'");
    symlink("2.in", desk.path("sum/secret.svg")).unwrap();
    desk.run(&["print", "sum"]).expect(0, "may be a secret test");
    let page = desk.read("set.html");
    let dot = format!(" src=\"data:image/svg+xml;base64,{}\"", STANDARD.encode("<svg/>"));
    assert_eq!((page.matches(&dot).count(), page.matches(" src=\"data:").count()), (2, 2));
    assert!(page.contains("&#60;i&#62; 2"));
    for absent in ["98765", &STANDARD.encode("987654"), "scanf", "<script", "href=\"/"] {
        assert!(!page.contains(absent), "{absent}");
    }
}

#[test]
fn a_pdf_is_drawn_or_else_its_absence_is_told() {
    let desk = Desk::with_sum();
    let pdf = "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R 4 0 R]/Count 2>>endobj\n\
        3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]>>endobj\n4 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]>>endobj\n\
        trailer<</Root 1 0 R>>";
    let drawings = || {
        desk.run(&["print", "sum"]).expect(0, "Wrote 1 problem");
        desk.read("set.html").matches("src=\"data:image/svg+xml").count()
    };
    desk.write("sum/problem.pdf", pdf);
    assert_eq!(drawings(), 2);
    desk.write("sum/figure.pdf", pdf).write("sum/problem.tex", "\\includegraphics{figure}");
    assert_eq!(drawings(), 1);
    Ran::from(desk.command(&["print", "sum"]).env("PATH", "/nowhere").output().unwrap()).expect(0, "poppler-utils");
}
