//! `GOAL_STATE_LOG=FILE`: what each hook saw and decided, and every error that was passed over.

use std::fmt::Display;
use std::sync::Mutex;

use super::{env, files};

/// With no subscriber, a trace costs one comparison.
pub fn start() {
    let Some(path) = env::var("GOAL_STATE_LOG") else { return };
    // A hook's output is a protocol, so there is nowhere to say that the log cannot be written.
    let Ok(file) = files::append_to(path.as_ref()) else { return };
    let subscriber = tracing_subscriber::fmt().with_writer(Mutex::new(file)).log_internal_errors(false);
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
