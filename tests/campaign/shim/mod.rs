//! Puts `preload.rs` between the real binary and the C library, so that the product needs no fault switches.

// Built on its own below. Named here so that rustfmt finds it.
#[cfg(false)]
mod preload;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::support::Sandbox;

pub const KILL: &str = "kill";
pub const IO_ERROR: &str = "5";
pub const NO_SPACE: &str = "28";
pub const READ_ONLY: &str = "30";

static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let version = goal_state::goal::text::digest(include_str!("preload.rs"));
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("preload-{version}.so"));
    if !library.exists() {
        let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let built = scratch.path().join("preload.so");
        let compiled = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()))
            .args(["--edition=2024", "--crate-type=cdylib", "-Cstrip=symbols", "-o"])
            .args([&built, &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/campaign/shim/preload.rs")])
            .output()
            .unwrap();
        assert!(compiled.status.success(), "{}", String::from_utf8_lossy(&compiled.stderr));
        std::fs::rename(built, &library).unwrap();
    }
    library
});

/// A call that changed a file or took a lock.
#[derive(Debug)]
pub struct Logged {
    pub process: u32,
    pub call: String,
    pub path: PathBuf,
}

impl Sandbox {
    /// Starts an empty log of the calls made through the sandbox that this returns.
    pub fn logging(&self) -> Self {
        let log = self.write(self.top.join("calls.log"), "");
        self.with_env("LD_PRELOAD", &*LIBRARY).with_env("SHIM_LOG", log)
    }

    pub fn logged(&self) -> Vec<Logged> {
        let parse = |line: &str| {
            let (process, (call, path)) = line.split_once(' ').and_then(|(a, b)| Some((a, b.split_once(' ')?)))?;
            Some(Logged { process: process.parse().ok()?, call: call.into(), path: path.into() })
        };
        self.read(self.top.join("calls.log")).lines().map(|line| parse(line).unwrap()).collect()
    }

    /// Every call that changes a file meets `fault`, unless the methods below narrow that.
    pub fn faulty(&self, fault: &str) -> Self {
        self.with_env("LD_PRELOAD", &*LIBRARY).with_env("SHIM_FAULT", fault)
    }

    pub fn at_call(&self, number: usize) -> Self {
        self.with_env("SHIM_AT", number.to_string())
    }

    pub fn only_calls(&self, names: &str) -> Self {
        self.with_env("SHIM_CALLS", names)
    }

    pub fn only_under(&self, folder: &Path) -> Self {
        self.with_env("SHIM_UNDER", folder)
    }
}
