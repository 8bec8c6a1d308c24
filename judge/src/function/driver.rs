//! Turns a source into a program that calls one of its functions, so that functions and programs run the same way.

use super::{
    reading::Declarations,
    signature::{Scalar, Shape, Signature},
};
use crate::Recipe;
use assize_syntax::tree::Grammar;
use regex::Regex;
use serde_json::Value;
use std::sync::LazyLock;

/// The file that a compiler takes the calls to be in, each on the line of its function's number.
const CALLS: &str = "assize-calls";
/// Follows what a Python module printed as it was loaded.
const CALL_MARK: char = '\u{1d}';
/// Stands between what the function printed and its result.
const RESULT_MARK: &str = "\n\u{1e}";

/// A function that a driver can call.
#[derive(Clone, Copy)]
pub struct Callee<'s> {
    /// Tells it from the program's other functions.
    pub number: usize,
    /// As it is built.
    pub file: &'s str,
    pub signature: &'s Signature,
}

macro_rules! embedded {
    ($name:literal) => {
        include_str!(concat!("runtime/", $name))
    };
}

/// What comes before the arguments on the driver's input.
pub fn header(grammar: Grammar, Callee { number, file, signature }: Callee) -> String {
    let Signature { name, scope, parameters, gives_result, .. } = signature;
    match grammar {
        // The count of arguments that follows is read as a value too.
        Grammar::C | Grammar::Cpp => format!("function {number} count "),
        Grammar::Java => {
            let types: Vec<&str> = parameters.iter().map(|it| it.built_as.as_str()).collect();
            format!("{number}\n{scope}\n{name}\n{}\n", types.join(","))
        }
        Grammar::Python => {
            let named: Vec<&str> = parameters.iter().filter(|it| it.is_named).map(|it| it.name.as_str()).collect();
            let gives = if *gives_result { "a result" } else { "nothing" };
            format!("{file}\n{scope}\n{name}\n{}\n{gives}\n", named.join(" "))
        }
    }
}

/// What the function printed, and its result if it returned. A result that is no JSON, such as NaN, is kept as text.
pub fn split_output(output: &[u8]) -> (String, Value) {
    let text = String::from_utf8_lossy(output);
    let text = text.split_once(CALL_MARK).map_or(&*text, |(_, of_call)| of_call);
    let Some((printed, result)) = text.rsplit_once(RESULT_MARK) else { return (text.into(), Value::Null) };
    // What follows the result was printed as the program ended.
    let value = serde_json::Deserializer::from_str(result).into_iter().next().and_then(Result::ok);
    (printed.into(), value.unwrap_or_else(|| result.into()))
}

/// A failure without the frames of the driver, and of the reflection by which it calls.
pub fn without_own_frames(failure: &str) -> String {
    static FRAME: LazyLock<Regex> = LazyLock::new(|| {
        let python = r#"  File "(?:[^"\n]*/)?assize_\w+\.py".*(?:\n    .*)*"#;
        let java = r"\tat (?:assize\.|java\.base/(?:jdk\.internal|java\.lang)\.reflect\.).*";
        Regex::new(&format!(r"\n(?:{python}|{java})")).expect("a valid pattern")
    });
    FRAME.replace_all(failure, "").into_owned()
}

/// Makes the recipe one of a driver for these functions.
pub fn attach(recipe: &mut Recipe, grammar: Grammar, declarations: &Declarations, callees: &[Callee]) {
    match grammar {
        Grammar::C | Grammar::Cpp => attach_in_c(recipe, declarations, callees),
        Grammar::Java => {
            recipe.put("AssizeDriver.java", embedded!("AssizeDriver.java"));
            recipe.entry = Some("assize.AssizeDriver".into());
        }
        Grammar::Python => {
            recipe.put("assize_driver.py", embedded!("assize_driver.py"));
            recipe.entry = Some("assize_driver.py".into());
        }
    }
}

/// Each call goes at the end of its function's own file, where a static one can be seen.
fn attach_in_c(recipe: &mut Recipe, declarations: &Declarations, callees: &[Callee]) {
    let extension = &recipe.language.extensions[0];
    // The program's macros may redefine anything, `int` included.
    let macros = declarations.macros.iter().filter(|name| *name != "main");
    let undone: String = macros.map(|name| format!("#undef {name}\n")).collect();
    let sources: Vec<(String, Vec<u8>)> =
        recipe.sources().map(|(name, content)| (name.into(), content.into())).collect();
    for (name, mut content) in sources {
        let calls: String =
            callees.iter().filter(|it| it.file == name).map(|it| c_call(it.number, it.signature)).collect();
        if !calls.is_empty() {
            let up = "../".repeat(name.matches('/').count());
            content.extend(format!("\n\n{undone}#include \"{up}assize_driver.h\"\n{calls}").bytes());
            recipe.put(&name, content);
        }
    }
    let branch = |Callee { number, .. }: &Callee| {
        format!("    {{ void assize_call_{number}(void); if (function == {number}) assize_call_{number}(); }}\n")
    };
    let dispatch: String = callees.iter().map(branch).collect();
    recipe.put("assize_driver.h", embedded!("assize_driver.h"));
    recipe.put(&format!("assize_driver.{extension}"), embedded!("assize_driver.c"));
    recipe.put(&format!("assize_calls.{extension}"), format!("void assize_call(long function) {{\n{dispatch}}}\n"));
    recipe.flags.extend(["-Dmain=assize_own_main".into(), "-w".into()]);
}

fn reader(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Float => "assize_read_real()",
        Scalar::Text => "assize_read_text()",
        _ => "assize_read_whole()",
    }
}

/// A function without a result gives the arguments that it may change, as it left them.
fn c_call(index: usize, signature: &Signature) -> String {
    let mut code = String::from("assize_read_whole();");
    let mut arguments = Vec::new();
    let mut lists = Vec::new();
    for (number, parameter) in signature.parameters.iter().enumerate() {
        let name = format!("assize_{number}");
        let kind = &parameter.built_as;
        let count = format!("assize_count_{number}");
        let each = format!("for (long assize_item = 0; assize_item < {count}; assize_item++)");
        code += &match parameter.shape {
            Some(Shape::One(scalar)) => {
                let may_change = parameter.written.ends_with(['&', '*', ']']) && !parameter.written.contains("const");
                lists.extend(may_change.then(|| format!("assize_put_any({name});")));
                format!("{kind} {name} = ({kind}){};", reader(scalar))
            }
            Some(Shape::List(scalar)) => {
                lists.push(format!("assize_put_any({name});"));
                format!(
                    "{kind} {name}; long {count} = assize_read_whole(); {each} {name}.push_back({});",
                    reader(scalar)
                )
            }
            Some(Shape::Pointer(scalar, _)) => {
                let put =
                    format!("{each} assize_put(assize_item ? \",\" : \"\"), assize_put_any({name}[assize_item]);");
                lists.push(format!("assize_put(\"[\"); {put} assize_put(\"]\");"));
                format!(
                    "long {count} = assize_read_whole(); {kind} *{name} = ({kind} *)assize_allocate({count}, sizeof({kind})); \
                     {each} {name}[assize_item] = ({kind}){};",
                    reader(scalar)
                )
            }
            Some(Shape::LengthOf(_)) | None => format!("{kind} {name} = assize_read_whole();"),
        };
        arguments.push(if parameter.written.ends_with("&&") {
            format!("static_cast<{kind} &&>({name})")
        } else {
            name
        });
    }
    let Signature { name, full_name, scope, .. } = signature;
    let mut call = format!("{full_name}({})", arguments.join(", "));
    if signature.needs_instance {
        code += &format!("static {scope} assize_subject;");
        call = format!("assize_subject.{name}({})", arguments.join(", "));
    }
    let (keep, put) = match &lists[..] {
        _ if signature.gives_result => ("ASSIZE_RESULT =", "assize_put_any(assize_result);".into()),
        [] => ("", "assize_put(\"null\");".into()),
        [list] => ("", list.clone()),
        _ => ("", format!("assize_put(\"[\"); {} assize_put(\"]\");", lists.join("assize_put(\",\");"))),
    };
    let body = format!("{code} assize_focus({index}); {keep} {call}; assize_start_result(); {put}");
    format!("#line {} \"{CALLS}\"\nvoid assize_call_{index}(void) {{ {body} }}\n", index + 1)
}

/// The functions whose calls a compiler's message finds fault with, each with its first complaint.
pub fn uncallable(message: &str) -> Vec<(usize, String)> {
    let complaint = |line: &str| {
        let (number, rest) = line.strip_prefix(CALLS)?.strip_prefix(':')?.split_once(':')?;
        Some((number.parse::<usize>().ok()?.checked_sub(1)?, rest.split_once("error: ")?.1.to_owned()))
    };
    let mut all: Vec<_> = message.lines().filter_map(complaint).collect();
    all.dedup_by_key(|(function, _)| *function);
    all
}
