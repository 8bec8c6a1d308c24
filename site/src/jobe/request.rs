//! A `run_spec`, read as leniently as Jobe reads it: PHP sends numbers as texts, and an empty object as a list.

use crate::refusal::{Refusal, Reply};
use serde_json::Value;

const USUAL_SECONDS: f64 = 5.0;
const MAX_SECONDS: f64 = 120.0;
const MAX_FILES: usize = 500;
const MAX_NAME_BYTES: usize = 200;
const MAX_ARGUMENT_BYTES: usize = 8 << 10;

pub struct Request {
    /// In lower case.
    pub language: String,
    pub source: String,
    pub file_name: Option<String>,
    pub input: String,
    /// Each stored file's id, and the name that it gets.
    pub files: Vec<(String, String)>,
    pub parameters: Parameters,
}

/// Sizes are in megabytes, and arguments are pieces of a shell's command. `None` stands for the language's default.
pub struct Parameters {
    pub seconds: f64,
    pub memory: Option<f64>,
    pub disk: Option<f64>,
    pub stream: Option<f64>,
    pub processes: Option<f64>,
    pub compiler: Option<String>,
    pub linker: Option<String>,
    pub interpreter: Option<String>,
    pub program: Option<String>,
    pub main_class: Option<String>,
}

pub fn require_file_id(id: &str) -> Reply<()> {
    if (1..=MAX_NAME_BYTES).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Ok(());
    }
    Err(Refusal::invalid(format!("A file's id must be up to {MAX_NAME_BYTES} letters and digits")))
}

fn is_file_name(name: &str) -> bool {
    let is_plain = !name.contains(|letter: char| letter == '/' || letter.is_control());
    is_plain && name.len() <= MAX_NAME_BYTES && !["", ".", ".."].contains(&name)
}

fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn text_in(object: &Value, key: &str) -> Reply<Option<String>> {
    match &object[key] {
        Value::Null => Ok(None),
        value => as_text(value).map(Some).ok_or_else(|| Refusal::invalid(format!("'{key}' must be a string"))),
    }
}

fn file_of(entry: &Value) -> Reply<(String, String)> {
    match (entry[0].as_str(), as_text(&entry[1])) {
        (Some(id), Some(name)) if is_file_name(&name) => require_file_id(id).map(|()| (id.into(), name)),
        _ => Err(Refusal::invalid("Invalid file specifier: each must be an id, and a name without a folder")),
    }
}

impl Parameters {
    fn read(given: &Value) -> Reply<Self> {
        let number = |key: &str| as_text(&given[key])?.trim().parse().ok().filter(|it: &f64| it.is_finite());
        let arguments = |key: &str| {
            let joined = match &given[key] {
                Value::Null => return Ok(None),
                Value::Array(words) => words.iter().map(as_text).collect::<Option<Vec<_>>>().map(|it| it.join(" ")),
                one => as_text(one),
            };
            let refusal = || Refusal::invalid(format!("'{key}' must be a list of strings, of up to 8 KiB in all"));
            joined.filter(|it| it.len() <= MAX_ARGUMENT_BYTES && !it.contains('\0')).map(Some).ok_or_else(refusal)
        };
        let seconds = number("cputime").filter(|seconds| *seconds > 0.0).unwrap_or(USUAL_SECONDS);
        if seconds > MAX_SECONDS {
            let message = format!("cputime exceeds maximum allowed on this Jobe server ({MAX_SECONDS} secs)");
            return Err(Refusal::invalid(message));
        }
        Ok(Self {
            seconds,
            memory: number("memorylimit"),
            disk: number("disklimit"),
            stream: number("streamsize"),
            processes: number("numprocs"),
            compiler: arguments("compileargs")?,
            linker: arguments("linkargs")?,
            interpreter: arguments("interpreterargs")?,
            program: arguments("runargs")?,
            main_class: arguments("main_class")?,
        })
    }
}

impl Request {
    /// Jobe's tests match on the words of some refusals.
    pub fn read(body: &[u8]) -> Reply<Self> {
        let document = document_in(body)?;
        let spec = &document["run_spec"];
        if !spec.is_object() {
            return Err(Refusal::invalid("No run_spec attribute found in post data"));
        }
        let required = |key: &str| {
            let missing = || Refusal::invalid(format!("run_spec is missing the required attribute '{key}'"));
            text_in(spec, key)?.ok_or_else(missing)
        };
        let file_name = text_in(spec, "sourcefilename")?.filter(|name| !name.is_empty());
        // A compiler would take such a name for an option.
        if file_name.as_ref().is_some_and(|name| !is_file_name(name) || name.starts_with(['-', '@'])) {
            return Err(Refusal::invalid("The sourcefilename for the run_spec is illegal"));
        }
        let files = match &spec["file_list"] {
            Value::Null => Vec::new(),
            Value::Array(list) if list.len() <= MAX_FILES => list.iter().map(file_of).collect::<Reply<_>>()?,
            _ => return Err(Refusal::invalid(format!("'file_list' must be a list of up to {MAX_FILES} files"))),
        };
        Ok(Self {
            source: required("sourcecode")?,
            language: required("language_id")?.to_lowercase(),
            file_name,
            input: text_in(spec, "input")?.unwrap_or_default(),
            files,
            parameters: Parameters::read(&spec["parameters"])?,
        })
    }
}

pub fn document_in(body: &[u8]) -> Reply<Value> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    serde_json::from_slice(body).map_err(|cause| Refusal::invalid(format!("The request is not JSON: {cause}")))
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(super::seeded())]
    #[test]
    fn what_is_taken_names_one_file_and_a_time_within_bounds(name in "[a./\\x00-]{0,4}", time in "-?[0-9.]{0,4}(e[0-9]{1,3})?|inf|NaN") {
        let spec = serde_json::json!({
            "language_id": "c", "sourcecode": "", "file_list": [["id", name]], "parameters": { "cputime": time },
        });
        if let Ok(request) = Request::read(serde_json::json!({ "run_spec": spec }).to_string().as_bytes()) {
            assert_eq!(std::path::Path::new(&name).file_name(), Some(name.as_ref()));
            assert!(request.parameters.seconds > 0.0 && request.parameters.seconds <= MAX_SECONDS);
        }
    }
}
