//! Running a goal's checks.

use std::time::Duration;

use crate::app::Error;
use crate::app::command::control;
use crate::app::place::Place;
use crate::goal::decide::CheckResult;
use crate::goal::terms::Terms;
use crate::goal::verification::CheckRun;
use crate::store::Thread;
use crate::sys::process::{self, Capture};
use crate::sys::{clock, env, signals};
use crate::view::paint::unpaint;
use crate::view::run::Event;

/// How much of the end of a check's output is kept.
const OUTPUT_BYTES: usize = 3000;

/// Runs the checks now and changes nothing.
pub fn check(place: &Place, observe: &mut dyn FnMut(Event)) -> Result<Vec<CheckResult>, Error> {
    let (thread, stored) = place.load()?;
    control::require_approval(&stored)?;
    run_all(&thread, &stored.goal.terms, observe, &mut signals::received)
        .ok_or_else(|| Error::other("interrupted", "run `goal-state check` again"))
}

/// `None` if `cancelled` cut them short. The terms must be approved ones.
pub(in crate::app) fn run_all(
    thread: &Thread,
    terms: &Terms,
    observe: &mut dyn FnMut(Event),
    cancelled: &mut dyn FnMut() -> bool,
) -> Option<Vec<CheckResult>> {
    signals::catch();
    let run = |command: &String| {
        observe(Event::CheckStarted { command: command.clone() });
        let result = run_one(thread, command, terms.check_timeout_seconds, cancelled)?;
        observe(Event::Check(result.run.clone()));
        Some(result)
    };
    terms.checks.iter().map(run).collect()
}

fn run_one(thread: &Thread, command: &str, timeout: u64, cancelled: &mut dyn FnMut() -> bool) -> Option<CheckResult> {
    let mut shell = process::shell(command, &thread.root);
    shell.env(env::GATE, &thread.path);
    let started = clock::awake();
    let mut capture = Capture::new(OUTPUT_BYTES, Duration::from_secs(timeout), cancelled);
    let (exit_code, output) = match process::run(shell, &[], &mut capture) {
        // A host that cancels its hook signals the check too, which is no failure of the check.
        Ok(finished) if signals::received() || (finished.stopped && !capture.timed_out) => return None,
        Ok(finished) => (finished.code.filter(|_| !finished.stopped), unpaint(&capture.both.text())),
        Err(error) => (None, format!("cannot start the shell: {error}")),
    };
    let seconds = if capture.timed_out {
        timeout as f64
    } else {
        clock::awake().saturating_sub(started).as_millis() as f64 / 1000.0
    };
    let run = CheckRun { command: command.into(), exit_code, timed_out: capture.timed_out, seconds };
    Some(CheckResult { run, output: output.trim_end().into() })
}
