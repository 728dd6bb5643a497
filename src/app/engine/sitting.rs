//! Running the judge's process.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::goal::{amount, text, verdict};
use crate::sys::process::{self, Capture};
use crate::sys::{env, signals};

/// What the judge said, or why it failed. `None` if it was cut short.
pub(super) type Answer = Result<Option<String>, String>;

/// One question to the judge, which may take more than one call.
pub(super) struct Sitting<'a> {
    pub workspace: &'a Path,
    pub packet: &'a str,
    pub name: String,
    pub goal_file: &'a Path,
    /// Variables of ours that the judge doesn't get.
    pub withheld: &'a [&'a str],
    pub timeout: u64,
    pub cancelled: &'a mut dyn FnMut() -> bool,
}

impl Sitting<'_> {
    /// `read` finds the answer in the command's output.
    pub fn run(&mut self, mut command: Command, stdin: &str, read: &dyn Fn(&str) -> Result<String, String>) -> Answer {
        command.env(env::GATE, self.goal_file);
        for variable in self.withheld {
            command.env_remove(variable);
        }
        let mut capture = Capture::new(verdict::MAX_BYTES, Duration::from_secs(self.timeout), self.cancelled);
        let finished = process::run(command, stdin.as_bytes(), &mut capture)
            .map_err(|error| format!("cannot start {}: {error}", self.name))?;
        match (finished.code, read(&capture.stdout.text())) {
            _ if capture.timed_out => Err(format!("it timed out after {}", amount::duration(self.timeout))),
            _ if finished.stopped || signals::received() => Ok(None),
            (Some(0), Ok(answer)) => Ok(Some(answer)),
            (code, Ok(said) | Err(said)) => {
                let said = if said.trim().is_empty() { capture.stderr.text() } else { said };
                let ending = code.map_or_else(|| "it crashed".into(), |code| format!("exit {code}"));
                Err(if said.trim().is_empty() { ending } else { format!("{ending}: {}", text::tail(said.trim(), 400)) })
            }
        }
    }
}
