fn main() {
    // These are embedded by macros that cannot tell Cargo about a new file.
    for folder in ["problems", "starter"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
