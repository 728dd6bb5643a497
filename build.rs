//! On Linux, links the release binary so that it starts with few page faults: the functions that hooks and
//! everyday commands run lie side by side, and the unwinder is not a library of its own to load.
#![expect(clippy::disallowed_methods, reason = "a build script has no use for the product's doors")]

use std::env::var;
use std::path::Path;
use std::process::Command;

const UNWINDER: &str = "static:-bundle=gcc_eh";

fn main() {
    println!("cargo::rerun-if-changed=link/hot.ld");
    let is = |name: &str, value: &str| var(name).is_ok_and(|actual| actual == value);
    if !(is("PROFILE", "release") && is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu")) {
        return;
    }
    let layout = format!("-T{}/link/hot.ld", env!("CARGO_MANIFEST_DIR"));
    if linker_takes(&layout).unwrap_or(false) {
        println!("cargo::rustc-link-arg-bins={layout}");
        println!("cargo::rustc-link-lib={UNWINDER}");
    }
}

/// Some linkers, such as mold, cannot insert a section. The binary is then only a little slower.
fn linker_takes(layout: &str) -> Result<bool, Box<dyn std::error::Error>> {
    let out = var("OUT_DIR")?;
    let source = Path::new(&out).join("probe.rs");
    std::fs::write(&source, "fn main() {}")?;
    let mut rustc = Command::new(var("RUSTC")?);
    rustc
        .arg(source)
        .args(["--out-dir", &out, "--target", &var("TARGET")?, "-l", UNWINDER])
        .arg(format!("-Clink-arg={layout}"));
    rustc.args(var("CARGO_ENCODED_RUSTFLAGS")?.split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    Ok(rustc.output()?.status.success())
}
