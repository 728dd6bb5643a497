//! `pause`.

use super::control::change;
use crate::app::caller::Caller;
use crate::app::engine::{best_files, notify};
use crate::app::place::Place;
use crate::app::{Done, Error};
use crate::goal::live::Event;
use crate::goal::pause::Reason;
use crate::goal::{Actor, Status};

pub fn pause(place: &Place, caller: &Caller) -> Result<Done, Error> {
    change(place, caller, None, |locked, stored| {
        // A goal that this shell's ledger doesn't know is paused only as seen from here. Its driver reads the file.
        if stored.newly_paused && locked.thread.read()?.is_some_and(|file| file.is_active()) {
            stored.goal.status = Status::Active;
        }
        match stored.goal.status {
            Status::Complete => return Ok("The goal is complete, so there is nothing to pause.".into()),
            Status::Paused => return Ok("The goal is paused.".into()),
            Status::Active => {}
        }
        let by = if caller.actor == Actor::Agent { "it was paused from an agent's shell" } else { "you paused it" };
        stored.step(Event::Pause(Reason::User.because(by)));
        // A worker that is at work is stopped by its driver first.
        if !stored.note.live.is_running() {
            best_files::settle_paused(locked.thread, stored);
        }
        locked.save(stored)?;
        // The worker may pause its own goal, and that must not pass in silence.
        if caller.is_worker(locked.thread, stored.owner()) {
            notify::announce(locked.thread, &stored.goal);
        }
        Ok("Goal paused.".into())
    })
}
