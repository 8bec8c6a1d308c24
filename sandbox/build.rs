//! Stops a build for another system with one sentence, where the compiler would give hundreds of errors.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let system = var("CARGO_CFG_TARGET_OS");
    let processor = var("CARGO_CFG_TARGET_ARCH");
    if !matches!((system.as_deref(), processor.as_deref()), (Ok("linux"), Ok("x86_64"))) {
        println!(
            "cargo::error=Assize runs only on Linux on x86-64; on Windows use WSL 2, and elsewhere an x86-64 virtual machine."
        );
    }
}
