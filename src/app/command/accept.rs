//! `accept`.

use super::control::{change, require_approval};
use super::{set, show};
use crate::app::caller::Caller;
use crate::app::engine::{best_files, new_goal, notify};
use crate::app::place::Place;
use crate::app::{Done, Error};
use crate::goal::Actor;
use crate::store::Stored;
use crate::sys::clock;
use crate::view::line;

pub fn accept(place: &Place, caller: &Caller) -> Result<Done, Error> {
    let done = change(place, caller, Some("accept"), |locked, stored| {
        if stored.goal.is_verified() || (stored.goal.is_complete() && caller.actor == Actor::Agent) {
            return Ok("The goal was complete already.".into());
        }
        require_approval(stored)?;
        let was_complete = stored.goal.is_complete();
        if stored.goal.has_open_attempt(stored.note.live.began_ns().is_some()) {
            best_files::abandon_attempt(locked.thread, &mut stored.goal);
        }
        stored.goal.accept(caller.actor, clock::now());
        Ok(match new_goal::save_and_advance(locked, &place.workspace, stored)? {
            Some(finished) => {
                let news = line::news(&show::card(locked.thread, Stored::new(finished)), caller.dialect);
                format!("{news} The next goal in the queue has started.")
            }
            None => {
                if !was_complete {
                    notify::announce(locked.thread, &stored.goal);
                }
                "Goal accepted.".into()
            }
        })
    })?;
    set::with_baseline(place, done)
}
