//! `GOAL_STATE_LOG=FILE`: what each hook saw and decided, and every error that was passed over.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use super::{env, files};
use crate::goal::secrets;

/// A longer log becomes `FILE.old`, in place of the one before.
const MOST_BYTES: u64 = 16 << 20;

/// Takes one whole entry at a time.
struct Log(PathBuf);

impl Log {
    fn open(&self) -> io::Result<File> {
        if self.0.symlink_metadata().is_ok_and(|found| found.len() > MOST_BYTES) {
            fs::rename(&self.0, self.0.with_added_extension("old"))?;
        }
        files::append_to(&self.0).map_err(|error| error.source)
    }
}

impl Write for Log {
    fn write(&mut self, entry: &[u8]) -> io::Result<usize> {
        self.open()?.write_all(&secrets::mask_from(entry, 0))?;
        Ok(entry.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// With no subscriber, a trace costs one comparison.
pub fn start() {
    let Some(path) = env::var("GOAL_STATE_LOG").and_then(|path| std::path::absolute(path).ok()) else { return };
    // A hook's output is a protocol, so there is nowhere to say that the log cannot be written.
    let subscriber = tracing_subscriber::fmt().with_writer(move || Log(path.clone())).log_internal_errors(false);
    subscriber.with_max_level(tracing::Level::INFO).with_target(false).init();
}

pub trait OrLog<T> {
    /// For an error that must not stop the work. `doing` follows "failed to".
    fn or_log(self, doing: &str) -> Option<T>;
}

impl<T, E: Display> OrLog<T> for Result<T, E> {
    fn or_log(self, doing: &str) -> Option<T> {
        self.inspect_err(|error| tracing::warn!(error = error.to_string(), "failed to {doing}")).ok()
    }
}
