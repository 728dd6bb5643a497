//! The lookout: a process beside an active goal that runs `notify` if the goal stalls, which a driver that is dead or
//! held up cannot do. There is one only where `notify` is set, and it ends when the goal stops.

use std::path::Path;
use std::time::Duration;

use super::{card, turn};
use crate::app::{Error, PATIENCE};
use crate::goal::live::{Effect, Event};
use crate::store::Thread;

const POLL: Duration = Duration::from_secs(1);

pub fn keep_watch(goal_file: &Path) -> Result<(), Error> {
    let Some(thread) = Thread::of_file(goal_file).filter(Thread::exists) else { return Ok(()) };
    let Some(_post) = thread.claim_for_lookout()? else { return Ok(()) };
    let mut stalled_looks = 0_u64;
    while let Some(mut stored) = thread.load()? {
        let signs = card::look_at_driver(&thread, &stored);
        if !stored.note.live.needs_watching(&stored.goal, &signs) {
            break;
        }
        let is_stalled = stored.step(Event::Watched(&signs)) == Effect::Alert;
        stalled_looks = if is_stalled { stalled_looks + 1 } else { 0 };
        // A look takes no lock and may fall between two steps of a driver, so it is the second in a row that counts.
        if stalled_looks == 2 {
            alert(&thread)?;
        }
        std::thread::sleep(POLL);
    }
    Ok(())
}

fn alert(thread: &Thread) -> Result<(), Error> {
    let mut locked = thread.lock(PATIENCE)?;
    let Some(mut stored) = locked.load(false)? else { return Ok(()) };
    let signs = card::look_at_driver(thread, &stored);
    turn::apply(&mut locked, &mut stored, Event::Watched(&signs))?;
    locked.save_note(&stored.note);
    Ok(())
}
