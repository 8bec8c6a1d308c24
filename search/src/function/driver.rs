//! Turns a source into a program that calls one of its functions, so that functions and programs run the same way.

use super::{Scalar, Shape, Signature};
use crate::{
    outline::{Function, Outline},
    runtime,
    syntax::Dialect,
};
use assize_judge::Recipe;
use serde_json::Value;

/// Follows what a Python module printed as it was loaded.
const CALL_MARK: char = '\u{1d}';
/// Stands between what the function printed and its result.
const RESULT_MARK: &str = "\n\u{1e}";

/// What comes before the arguments on the driver's input.
pub(crate) fn header(dialect: Dialect, index: usize, function: &Function) -> String {
    let Signature { name, scope, parameters, .. } = &function.signature;
    match dialect {
        // The count of arguments that follows is read as a value too.
        Dialect::C | Dialect::Cpp => format!("function {index} count "),
        Dialect::Java => {
            let types: Vec<&str> = parameters.iter().map(|it| it.built_as.as_str()).collect();
            format!("{index}\n{scope}\n{name}\n{}\n", types.join(","))
        }
        Dialect::Python => {
            let named: Vec<&str> = parameters.iter().filter(|it| it.is_named).map(|it| it.name.as_str()).collect();
            format!("{}\n{scope}\n{name}\n{}\n", function.file, named.join(" "))
        }
    }
}

/// What the function printed, and its result if it returned. A result that is no JSON, such as NaN, is kept as text.
pub(crate) fn split_output(output: &[u8]) -> (String, Value) {
    let text = String::from_utf8_lossy(output);
    let text = text.split_once(CALL_MARK).map_or(&*text, |(_, of_call)| of_call);
    let Some((printed, result)) = text.rsplit_once(RESULT_MARK) else { return (text.into(), Value::Null) };
    // What follows the result was printed as the program ended.
    let value = serde_json::Deserializer::from_str(result).into_iter().next().and_then(Result::ok);
    (printed.into(), value.unwrap_or_else(|| result.into()))
}

/// Makes the recipe one of a driver for these functions.
pub(crate) fn attach(recipe: &mut Recipe, dialect: Dialect, outline: &Outline, functions: &[usize]) {
    runtime::add(recipe, dialect, runtime::Part::Driver);
    if !dialect.is_c_like() {
        return;
    }
    let mut dispatch = String::new();
    let sources: Vec<(String, Vec<u8>)> =
        recipe.sources().map(|(name, content)| (name.into(), content.into())).collect();
    for (name, mut content) in sources {
        let own = functions.iter().filter(|&&index| outline.functions[index].file == name);
        let calls: String = own.map(|&index| c_call(dialect, index, &outline.functions[index].signature)).collect();
        if !calls.is_empty() {
            // Contest programs redefine `int`.
            let up = "../".repeat(name.matches('/').count());
            content.extend(
                format!("\n\n#undef int\n#include \"{up}assize_driver.h\"\n#line 1 \"driver\"\n{calls}").bytes(),
            );
            recipe.put(&name, content);
        }
    }
    for index in functions {
        dispatch +=
            &format!("    {{ void assize_call_{index}(void); if (function == {index}) assize_call_{index}(); }}\n");
    }
    let extension = &recipe.language.extensions[0];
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

fn writer(dialect: Dialect, scalar: Scalar) -> &'static str {
    match scalar {
        _ if dialect == Dialect::Cpp => "assize_put_any",
        Scalar::Integer { least: 0, .. } => "assize_put_unsigned",
        Scalar::Integer { .. } => "assize_put_whole",
        Scalar::Float => "assize_put_real",
        Scalar::Boolean => "assize_put_boolean",
        Scalar::Character => "assize_put_character",
        Scalar::Text => "assize_put_text",
    }
}

/// A function without a result gives its arrays, as it left them.
fn c_call(dialect: Dialect, index: usize, signature: &Signature) -> String {
    let (mut code, mut arguments, mut lists) = (String::from("assize_read_whole();"), Vec::new(), Vec::new());
    for (number, parameter) in signature.parameters.iter().enumerate() {
        let (name, kind, count) = (format!("assize_{number}"), &parameter.built_as, format!("assize_count_{number}"));
        let each = format!("for (long assize_item = 0; assize_item < {count}; assize_item++)");
        code += &match parameter.shape {
            Some(Shape::One(scalar)) => format!("{kind} {name} = ({kind}){};", reader(scalar)),
            Some(Shape::List(scalar)) => {
                lists.push(format!("assize_put_any({name});"));
                format!(
                    "{kind} {name}; long {count} = assize_read_whole(); {each} {name}.push_back({});",
                    reader(scalar)
                )
            }
            Some(Shape::Pointer(scalar, _)) => {
                let put = format!(
                    "{each} assize_put(assize_item ? \",\" : \"\"), {}({name}[assize_item]);",
                    writer(dialect, scalar)
                );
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
    let (keep, put) = match (&lists[..], signature.result) {
        ([], _) if signature.written_result == "void" => ("", "assize_put(\"null\");".into()),
        ([list], _) if signature.written_result == "void" => ("", list.clone()),
        _ if signature.written_result == "void" => {
            ("", format!("assize_put(\"[\"); {} assize_put(\"]\");", lists.join("assize_put(\",\");")))
        }
        _ if dialect == Dialect::Cpp => ("auto &&assize_result =", "assize_put_any(assize_result);".into()),
        (_, Some(Shape::One(scalar))) => {
            ("__auto_type assize_result =", format!("{}(assize_result);", writer(dialect, scalar)))
        }
        _ => ("", "assize_put(\"null\");".into()),
    };
    format!(
        "void assize_call_{index}(void) {{ {code} assize_focus({index}); {keep} {call}; assize_start_result(); {put} }}\n"
    )
}
