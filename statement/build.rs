use std::{env, fs, path::Path};

/// New Computer Modern, which `math-core` is made for. Phones and most Linux systems have no font for mathematics.
const MATH_FONT: &[u8] = b"NewCMMath-Book";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // The crate gives its fonts only all together, and the binary needs one.
    let font = typst_assets::fonts().find(|font| font.windows(MATH_FONT.len()).any(|name| name == MATH_FONT));
    let path = Path::new(&env::var_os("OUT_DIR").expect("Cargo sets it")).join("math.otf");
    fs::write(path, font.expect("typst-assets has the font")).expect("the build folder takes a file");
}
