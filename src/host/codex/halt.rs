//! Codex lets a hook refuse a tool call but not end the turn, so a worker could go on asking for ever.

use std::path::Path;
use std::time::Duration;

use super::rollout;
use crate::goal::message::MARK;
use crate::host::signal::Signal;
use crate::host::transcript;
use crate::sys::procs::Process;

/// Enough for a worker that listens to sum up, and for the user to have been told what to press.
const REFUSALS: usize = 3;
const RECENT_BYTES: u64 = 512 << 10;
/// Below the tool hook's time-out, past which Codex would run the call.
const HOLD: Duration = Duration::from_secs(3600);

pub const ADVICE: &str = "Codex lets no hook end a turn: if the agent goes on, press Esc.";

/// Stops a worker that has ignored our refusals from spending more.
pub fn restrain(rollout: &Path) {
    // Codex asks the model for nothing while a hook runs.
    if refusals_in_a_row(rollout) >= REFUSALS && !interrupt_exec() {
        std::thread::sleep(HOLD);
    }
}

fn refusals_in_a_row(rollout: &Path) -> usize {
    let mut count = 0;
    for row in transcript::ending(rollout, RECENT_BYTES).lines() {
        rollout::read_row(row.as_bytes(), &mut |signal| {
            if let Signal::Returned(result) = signal {
                count = if result.text().contains(MARK) { count + 1 } else { 0 };
            }
        });
    }
    count
}

/// `codex exec` has nobody to press Esc, holds this one conversation, and takes SIGINT for that key.
fn interrupt_exec() -> bool {
    let is_exec = |host: &Process| matches!(&host.arguments()[..], [program, mode, ..] if program.ends_with("codex") && matches!(&**mode, "exec" | "e"));
    Process::caller().filter(is_exec).is_some_and(Process::interrupt)
}
