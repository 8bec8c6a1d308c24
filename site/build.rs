fn main() {
    // The macro that embeds them cannot tell Cargo about a new file.
    println!("cargo::rerun-if-changed=../migrations/site");
}
