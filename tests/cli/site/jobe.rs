//! Jobe's API, as CodeRunner calls it.

use super::{
    course,
    harness::Server,
    user::{Answer, send},
};
use crate::support::*;
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use std::{fs, io::Write, net::TcpStream, time::Duration};

const PREFIX: &str = "/jobe/index.php/restapi";
const KEY: &str = "first-key-of-these-tests";
const OTHER_KEY: &str = "other-key-of-these-tests";
const SLOW_KEY: &str = "a-key-for-one-run-a-minute";
const ROUTES: [&str; 6] =
    ["GET /languages", "GET /languages/", "POST /runs", "POST /runs/", "PUT /files/{id}", "HEAD /files/{id}"];

pub fn listed() -> impl Iterator<Item = String> {
    ROUTES.into_iter().map(|route| route.replace(' ', &format!(" {PREFIX}")))
}

struct Jobe {
    server: Server,
    desk: Desk,
}

impl Jobe {
    fn new() -> Self {
        Self::on(course())
    }

    fn on(desk: Desk) -> Self {
        desk.write("keys", format!("\u{feff}# Moodle\r\n{KEY}\r\n\r\n  {OTHER_KEY}  # spare\r\n{SLOW_KEY}\t1\r\n"));
        Self { server: Server::start(&desk, &["--jobe-keys=keys"]), desk }
    }

    fn call(&self, key: &str, route: &str, body: &str) -> Answer {
        let (method, path) = route.split_once(' ').unwrap();
        send(method, &format!("{}{PREFIX}{path}", self.server.address), &[("x-api-key", key)], body)
    }

    fn put(&self, id: &str, content: impl AsRef<[u8]>) -> Answer {
        self.call(KEY, &format!("PUT /files/{id}"), &json!({ "file_contents": STANDARD.encode(content) }).to_string())
    }

    fn post(&self, spec: Value) -> Answer {
        self.call(KEY, "POST /runs", &json!({ "run_spec": spec }).to_string())
    }

    fn run(&self, language: &str, source: &str, parameters: Value) -> Value {
        let name = if language == "java" { "prog.java".into() } else { format!("__tester__.{language}") };
        let spec = json!({
            "language_id": language, "sourcecode": source, "sourcefilename": name, "input": "19 23\n", "file_list": [],
            "parameters": parameters,
        });
        self.post(spec).expect(200)
    }

    #[track_caller]
    fn prints(&self, language: &str, source: &str, parameters: Value, stdout: &str) {
        let wanted = json!({ "run_id": null, "outcome": 15, "cmpinfo": "", "stdout": stdout, "stderr": "" });
        assert_eq!(self.run(language, source, parameters), wanted);
    }
}

fn in_main(body: &str) -> String {
    let headers = ["math", "pthread", "stdio", "stdlib", "string", "unistd"].map(|it| format!("#include <{it}.h>\n"));
    format!("{}int main(void) {{ {body} }}", headers.concat())
}

#[test]
fn it_is_off_by_default_and_then_takes_only_its_own_keys() {
    let desk = course();
    let mut jobe = Jobe { server: Server::start(&desk, &[]), desk };
    let routes = ROUTES.map(|route| route.replace("{id}", "a1"));
    routes.iter().for_each(|route| _ = jobe.call(KEY, route, "").expect(404));

    drop(jobe.server);
    jobe = Jobe::on(jobe.desk);
    let token = jobe.server.teacher().token;
    for route in listed().map(|route| route.replace("{id}", "a1")) {
        let (method, path) = route.split_once(' ').unwrap();
        send(method, &format!("{}{path}", jobe.server.address), &[], "").expect(403);
    }
    for wrong in ["", "#", "Moodle", &KEY[1..], &token] {
        routes.iter().for_each(|route| _ = jobe.call(wrong, route, "").expect(403));
    }
    jobe.server.user(KEY).call("GET /me", Value::Null).expect(401);
    let languages = jobe.call(OTHER_KEY, "GET /languages", "").expect(200);
    let names = Vec::from_iter(languages.as_array().unwrap().iter().map(|it| it[0].as_str().unwrap()));
    assert!(["c", "cpp", "java", "nodejs", "python3", "rust"].iter().all(|it| names.contains(it)), "{names:?}");
    assert!(!names.contains(&"script"));

    jobe.call(SLOW_KEY, "POST /runs", "{}").expect(400);
    jobe.call(SLOW_KEY, "POST /runs", "{}").expect(429);
    jobe.call(KEY, "POST /runs", "{}").expect(400);
    let log = jobe.desk.read("log");
    assert!(log.contains("/runs") && !log.contains("of-these-tests"), "{log}");
}

#[test]
fn a_bad_file_of_keys_is_refused_without_quoting_it() {
    let desk = course();
    let twice = format!("{KEY}\n{KEY}");
    let faults = [("", "no key"), ("hunter2", "16 or more"), (&twice, "line 2"), (&format!("moodle {KEY}"), "line 1")];
    for (keys, words) in faults {
        let ran = desk.write("keys", keys).run(&["serve", "--listen=127.0.0.1:0", "--jobe-keys=keys"]).expect(2, words);
        assert!(!ran.stderr.contains(KEY) && !ran.stderr.contains("hunter2"));
    }
    assert!(!desk.run(&["serve", "--jobe-keys", KEY]).expect(2, "cannot read").stderr.contains(KEY));
}

#[test]
fn each_ending_has_jobes_outcome() {
    let jobe = Jobe::new();
    let outcome = |language, source: &str, parameters| jobe.run(language, source, parameters)["outcome"].clone();
    // CodeRunner looks only at standard error.
    jobe.prints("C", &in_main("puts(\"\\300\\1\"); return 3;"), json!([]), "\\xc0\\x01\n");
    assert_eq!(outcome("c", &in_main("fputs(\"x\", stderr);"), json!({})), 12);
    assert_says(&jobe.run("c", &in_main("abort();"), json!({}))["stderr"], "Aborted");
    assert_eq!(outcome("c", &in_main("int unused;"), json!({ "compileargs": ["-Wall"] })), 11);
    assert_eq!(outcome("c", &in_main("int unused;"), json!({ "compileargs": [] })), 15);
    assert_eq!(outcome("python3", "print(", json!({})), 11);
    assert_says(&jobe.run("python3", "1 / 0", json!({}))["stderr"], r#"File \"__tester__.python3\", line 1"#);
    let endless = jobe.run("c", &in_main("fputs(\"x\", stderr); for (;;);"), json!({ "cputime": "0.2" }));
    assert_eq!((&endless["outcome"], &endless["stderr"]), (&json!(13), &json!("")));
    assert_eq!(outcome("python3", "!** TESTING OVERLOAD EXCEPTION **!", json!({})), 21);
}

#[test]
fn parameters_have_jobes_meanings() {
    let jobe = Jobe::new();
    let root = in_main("double x; scanf(\"%lf\", &x); printf(\"%.1f\", sqrt(x));");
    jobe.prints("c", &root, json!({ "linkargs": ["-lm"], "cputime": null }), "4.4");
    let allocation = in_main("printf(\"%d\", malloc(200000000) != NULL);");
    jobe.prints("c", &allocation, json!({}), "1");
    jobe.prints("c", &allocation, json!({ "memorylimit": 100 }), "0");
    let threads = "import threading\nthreading.Thread(target=print, args=[1]).start()";
    jobe.prints("python3", threads, json!({}), "1\n");
    let forks = in_main(
        "int n = 0, id; while (n < 99 && (id = fork()) >= 0) { if (!id) pause(); n++; } printf(\"%d\", n > 5 && n <= 12);",
    );
    jobe.prints("c", &forks, json!({ "numprocs": 12 }), "1");
    jobe.prints(
        "python3",
        "import sys; print(sys.argv[1:])",
        json!({ "runargs": ["a 'b c'", 7] }),
        "['a', 'b c', '7']\n",
    );
    jobe.prints("python3", "print('x' * 9999)", json!({ "streamsize": 0.001 }), &"x".repeat(1000));
    let written = jobe.run("python3", "open('a', 'w').write('x' * 2000000)", json!({ "disklimit": 1 }));
    assert_says(&written["stderr"], "File too large");
}

#[test]
fn jobes_languages_and_the_others_run_under_coderunners_file_names() {
    let jobe = Jobe::new();
    let java =
        "/* public class Old */ public class Sum { public static void main(String[] a) { System.out.print(\"é\"); } }";
    jobe.prints("java", java, json!({ "memorylimit": 2000, "cputime": 30 }), "é");
    jobe.prints("nodejs", "console.log(42)", json!({ "memorylimit": 1000 }), "42\n");
    jobe.prints("pypy3", SUM_PY, json!({}), "42\n");
    let rust = "fn main() { print!(\"{:?}\", std::env::args().nth(1)); }";
    jobe.prints("rust", rust, json!({ "runargs": ["'a b'"] }), "Some(\"a b\")");
    assert_eq!(jobe.run("rust", "fn main() {", json!({}))["outcome"], 11);
}

#[test]
fn a_template_builds_a_students_program_and_sees_nothing_of_the_site_or_of_an_earlier_run() {
    let jobe = Jobe::new();
    let template = format!(
        "import subprocess\nopen('a.c', 'w').write({SUM_C:?})\nopen('/tmp/mark', 'w')\nopen('A.java', 'w').write('class A {{}}')\n\
         subprocess.run('gcc -w a.c && ./a.out && javac A.java', shell=True, check=True)"
    );
    let roomy = json!({ "memorylimit": 0, "numprocs": 256, "cputime": 30 });
    jobe.prints("python3", &template, roomy.clone(), "42\n");
    let secrets = ["course/sum/2.in", "keys", "home/site.sqlite"].map(|name| jobe.desk.path(name));
    assert!(secrets.iter().all(|path| path.exists()));
    let looking = format!(
        "import os\nprint(os.listdir(), any(map(os.path.exists, {secrets:?} + ['/tmp/mark'])), 'ASSIZE' in str(os.environ))"
    );
    jobe.prints("python3", &looking, roomy, "['__tester__.python3'] False False\n");
}

#[test]
fn files_belong_to_their_key_and_the_oldest_make_room() {
    let jobe = Jobe::new();
    let spec = json!({ "language_id": "python3", "sourcecode": "import a", "file_list": [["first", "a.py"]] });
    jobe.post(spec.clone()).expect(404);
    jobe.put("first", "print(1)").expect(204);
    jobe.put("first", "print(2)").expect(204);
    jobe.call(KEY, "HEAD /files/first", "").expect(204);
    assert_eq!(jobe.post(spec.clone()).expect(200)["stdout"], "2\n");
    jobe.call(OTHER_KEY, "HEAD /files/first", "").expect(404);
    jobe.call(OTHER_KEY, "POST /runs", &json!({ "run_spec": spec }).to_string()).expect(404);

    jobe.put("large", vec![0; (16 << 20) + 1]).expect(413);
    let largest = format!(r#"{{"file_contents": "{}"}}"#, STANDARD.encode(vec![0; 16 << 20]));
    (0..16).for_each(|number| _ = jobe.call(KEY, &format!("PUT /files/n{number}"), &largest).expect(204));
    jobe.call(KEY, "HEAD /files/first", "").expect(404);
    jobe.call(KEY, "HEAD /files/n15", "").expect(204);
    let too_many = Vec::from_iter((0..5).map(|number| json!(["n15", number])));
    jobe.post(json!({ "language_id": "c", "sourcecode": "", "file_list": too_many })).expect(413);
}

#[test]
fn a_wrong_request_is_refused_with_its_cause() {
    let jobe = Jobe::new();
    let faults = [
        ("language_id", json!("script"), "Language 'script' is not known"),
        ("sourcecode", Value::Null, "run_spec is missing the required attribute 'sourcecode'"),
        ("input", json!([1]), "must be a string"),
        ("sourcefilename", json!("../a.c"), "illegal"),
        ("file_list", json!([["abc", "../a"]]), "Invalid file specifier"),
        ("file_list", json!([["a/c", "a"]]), "letters and digits"),
        ("parameters", json!({ "cputime": 121 }), "cputime exceeds maximum allowed on this Jobe server"),
        ("parameters", json!({ "runargs": ["\0"] }), "list of strings"),
    ];
    for (key, value, words) in faults {
        let mut spec = json!({ "language_id": "c", "sourcecode": "" });
        spec[key] = value;
        assert_says(&jobe.post(spec).expect(400), words);
    }
    assert_says(&jobe.call(KEY, "POST /runs", "run").expect(400), "not JSON");
    assert_says(&jobe.call(KEY, "PUT /files/a", r#"{"file_contents": "?"}"#).expect(400), "base 64");
}

/// How many processes have this word among their arguments.
fn processes_with(word: &str) -> usize {
    let lines = fs::read_dir("/proc").unwrap().flatten().flat_map(|entry| fs::read(entry.path().join("cmdline")));
    lines.filter(|line| line.split(|byte| *byte == 0).any(|it| it == word.as_bytes())).count()
}

#[test]
fn the_site_judges_while_every_seat_is_taken_and_a_run_ends_with_its_client() {
    let jobe = Jobe::new();
    let word = uuid::Uuid::new_v4().to_string();
    let parameters = json!({ "cputime": 120, "runargs": [word] });
    let spec =
        json!({ "language_id": "python3", "sourcecode": "import time; time.sleep(999)", "parameters": parameters });
    let body = json!({ "run_spec": spec }).to_string();
    let start = || {
        let mut client = TcpStream::connect(jobe.server.address.trim_start_matches("http://")).unwrap();
        let length = body.len();
        write!(
            client,
            "POST {PREFIX}/runs HTTP/1.1\r\nhost: a\r\nx-api-key: {KEY}\r\ncontent-length: {length}\r\n\r\n{body}"
        )
        .unwrap();
        client
    };
    let clients = [start(), start()];
    eventually("both run", || (processes_with(&word) == 2).then_some(()));
    assert_eq!(jobe.server.student("ada").judged("sum", SUM_C)["score"], 100.0);
    for client in &clients {
        client.set_read_timeout(Some(Duration::from_millis(1))).unwrap();
        assert!(client.peek(&mut [0]).is_err(), "the judging has waited for a run to end");
    }
    drop(clients);
    eventually("both have ended", || (processes_with(&word) == 0).then_some(()));
    jobe.prints("python3", SUM_PY, json!({}), "42\n");
}
