//! How a request is built and run. Questions are written for Jobe's commands, so its languages keep them. Any other
//! language is built and run as a submission is.

use super::request::{Parameters, Request};
use crate::refusal::{Refusal, Reply};
use assize_judge::{
    Language,
    guest::{Guest, Script, Way},
};
use assize_syntax::facts;
use std::sync::Arc;

const MEGABYTE: f64 = 1e6;
const MAX_MEMORY_MIB: u64 = 2048;
/// A compiler shares the limit of the program that it builds.
const MIN_SHARED_MEMORY_MIB: u64 = 1024;
const MAX_TASKS: f64 = 512.0;
/// Enough for a compiler, and for a runtime that starts threads by the number of cores.
const MIN_TASKS: f64 = 8.0;
const MIN_RUNTIME_TASKS: f64 = 256.0;
const PYTHON_CHECK: &str = r#""$0" -I -S -c 'import sys; sys.tracebacklimit = 0; compile(open(sys.argv[1], "rb").read(), sys.argv[1], "exec")' "$1""#;

/// What a question calls a language.
pub fn name_of(language: &Language) -> &str {
    if language.id == "javascript" { "nodejs" } else { &language.id }
}

/// In `sh`, where `$0` is the language's tool and `$1` the source.
struct Commands {
    compile: Option<String>,
    /// Without the program's own arguments.
    run: String,
}

/// `None` for a language that Jobe lacks.
fn commands(language: &str, parameters: &Parameters) -> Option<Commands> {
    let compiler = |usual| parameters.compiler.as_deref().unwrap_or(usual);
    let interpreter = |usual| parameters.interpreter.as_deref().unwrap_or(usual);
    let linker = parameters.linker.as_deref().unwrap_or_default();
    let gcc = |usual| Some(format!(r#""$0" -pipe {} -o "$1.exe" "$1" {linker}"#, compiler(usual)));
    let executable = format!(r#""./$1.exe" {}"#, interpreter(""));
    let interpreted = |usual| format!(r#""$0" {} "$1""#, interpreter(usual));
    let (compile, run) = match language {
        "c" => (gcc("-Wall -Werror -std=c99 -x c"), executable),
        "cpp" => (gcc("-Wall -Werror"), executable),
        "pascal" => (Some(format!(r#""$0" {} "-o$1.exe" "$1""#, compiler("-vew -Se"))), executable),
        "python3" => (Some(PYTHON_CHECK.into()), interpreted("-BE")),
        "php" => (Some(r#""$0" --no-php-ini -l "$1""#.into()), interpreted("--no-php-ini")),
        "javascript" => (None, interpreted("--use_strict")),
        "octave" => (None, interpreted("--norc --no-window-system --silent -H")),
        "java" => {
            let compile = format!(r#""$0" -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 {} "$1""#, compiler(""));
            let class = parameters.main_class.as_deref().unwrap_or(r#""${1%%.*}""#);
            (Some(compile), format!("java {} {class}", interpreter("-Xrs -Xss8m -Xmx200m")))
        }
        _ => return None,
    };
    Some(Commands { compile, run })
}

/// Zero and less ask for no limit, and get the greatest.
fn at_most(most: f64, asked: f64) -> f64 {
    if asked > 0.0 { asked.min(most) } else { most }
}

fn file_name(language: &Language, request: &Request) -> String {
    // Old releases of CodeRunner give every Java program this name.
    let given = request.file_name.clone().filter(|name| name != "prog.java");
    given.unwrap_or_else(|| {
        let class = facts::public_type(&request.source).filter(|name| language.id == "java" && name.len() < 200);
        format!("{}.{}", class.unwrap_or("prog"), language.extensions[0])
    })
}

fn words(lists: &[&Option<String>]) -> Reply<Vec<String>> {
    let line = Vec::from_iter(lists.iter().filter_map(|list| list.as_deref())).join(" ");
    shlex::split(&line).ok_or_else(|| Refusal::invalid("An argument has a quote that is not closed"))
}

/// With the memory that all its processes may hold together, in MiB.
fn script(language: &str, commands: Commands, parameters: &Parameters, megabytes: f64) -> (Script, u64) {
    // Other runtimes reserve far more addresses than they use, and start threads of their own.
    let is_plain = ["c", "cpp", "pascal", "python3"].contains(&language);
    let least_tasks = if is_plain { MIN_TASKS } else { MIN_RUNTIME_TASKS };
    let script = Script {
        compile: commands.compile,
        warnings_fail: ["c", "cpp", "java"].contains(&language),
        run: format!("{} {}", commands.run, parameters.program.as_deref().unwrap_or_default()),
        tasks: at_most(MAX_TASKS, parameters.processes.unwrap_or(30.0)).max(least_tasks) as u64,
        address_space_kib: (is_plain && megabytes > 0.0).then(|| (megabytes.min(1e9) * 1000.0) as u64),
        file_bytes: (at_most(256.0, parameters.disk.unwrap_or(20.0)) * MEGABYTE) as u64,
    };
    (script, if is_plain { MAX_MEMORY_MIB } else { resident_mib(megabytes).max(MIN_SHARED_MEMORY_MIB) })
}

fn resident_mib(megabytes: f64) -> u64 {
    at_most(MAX_MEMORY_MIB as f64, megabytes).max(64.0) as u64
}

/// `files` are those that the request lists.
pub fn guest_of(language: &Language, request: Request, mut files: Vec<(String, Arc<[u8]>)>) -> Reply<Guest> {
    let parameters = &request.parameters;
    let megabytes = parameters.memory.unwrap_or(if language.id == "python3" { 1000.0 } else { 400.0 });
    let mut main = file_name(language, &request);
    let (way, memory_mib) = match commands(&language.id, parameters) {
        Some(commands) => {
            let (script, memory_mib) = script(&language.id, commands, parameters, megabytes);
            (Way::Scripted(script), memory_mib)
        }
        None => {
            // CodeRunner takes the language's name for the extension, as in `__tester__.ruby`.
            if language.extension_of(&main).is_none() {
                main = format!("{}.{}", main.split('.').next().unwrap_or_default(), language.extensions[0]);
            }
            let flags = words(&[&parameters.compiler, &parameters.linker, &parameters.interpreter])?;
            (Way::Usual { flags, arguments: words(&[&parameters.program])? }, resident_mib(megabytes))
        }
    };
    if files.iter().any(|(name, _)| *name == main) {
        return Err(Refusal::invalid(format!("A file of the file_list has the source's own name, {main}")));
    }
    files.push((main.clone(), request.source.into_bytes().into()));
    Ok(Guest {
        language: language.id.clone(),
        main,
        files,
        input: request.input,
        seconds: parameters.seconds,
        memory_mib,
        output_bytes: (at_most(16.0, parameters.stream.unwrap_or(2.0)) * MEGABYTE) as usize,
        way,
    })
}
