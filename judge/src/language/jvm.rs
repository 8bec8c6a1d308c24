//! Lets a Java program run whatever its file, class or package is called.

use cafebabe::{MethodAccessFlags, ParseOptions, parse_class_with_options};
use regex::Regex;
use std::sync::LazyLock;

/// The public top-level type, after which `javac` wants the file named.
pub(crate) fn public_type(source: &str) -> Option<&str> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let comments_and_literals =
            r#"//[^\n\r]*|(?s:/\*.*?\*/)|(?s:"""(?:\\.|.)*?""")|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#;
        Regex::new(&format!(r"{comments_and_literals}|[\w$]+|[{{}}()]")).expect("a valid pattern")
    });
    let (mut depth, mut public, mut name_is_next) = (0i32, false, false);
    for token in TOKEN.find_iter(source).map(|found| found.as_str()) {
        match token {
            "{" | "(" => depth += 1,
            "}" | ")" => depth -= 1,
            _ if depth != 0 || token.starts_with(['/', '"', '\'']) => {}
            _ if name_is_next => return Some(token),
            "public" => public = true,
            "class" | "interface" | "enum" | "record" => name_is_next = public,
            _ => {}
        }
    }
    None
}

pub(crate) fn package(source: &str) -> Option<&str> {
    static PACKAGE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^\s*package\s+([\w.]+)").expect("a valid pattern"));
    Some(PACKAGE.captures(source)?.extract::<1>().1[0])
}

/// The name of a compiled class, if the JVM can start it.
pub(crate) fn startable_class(class_file: &[u8]) -> Option<String> {
    let class = parse_class_with_options(class_file, ParseOptions::default().parse_bytecode(false)).ok()?;
    let starts = class.methods.iter().any(|method| {
        let signature = method.descriptor.to_string();
        let classic = method.access_flags.contains(MethodAccessFlags::STATIC) && signature == "([Ljava/lang/String;)V";
        // Java 25, whose class files are version 69, also starts an instance method or one without arguments.
        method.name == "main"
            && (classic || class.major_version >= 69 && !method.access_flags.contains(MethodAccessFlags::PRIVATE))
    });
    starts.then(|| class.this_class.replace('/', "."))
}

#[cfg(test)]
mod tests {
    use super::public_type;

    #[test]
    fn only_a_top_level_public_type_names_the_file() {
        let decoys = "/* public class A */ // public class B\nclass C { public static class D { char c = '}'; String s = \"}\"; } }";
        assert_eq!(public_type(decoys), None);
        assert_eq!(
            public_type(&format!("{decoys} @X(Y.class) public final class /* ! */ Lösung {{}}")),
            Some("Lösung")
        );
    }
}
