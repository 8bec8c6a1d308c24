//! Reads what a compiler for the JVM has made.

use cafebabe::{MethodAccessFlags, ParseOptions, parse_class_with_options};

/// The name of a compiled class, if the JVM can start it.
pub(super) fn startable_class(class_file: &[u8]) -> Option<String> {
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
