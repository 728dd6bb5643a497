//! `accept`.

use super::control::{change, require_approval};
use super::{set, show};
use crate::app::caller::Caller;
use crate::app::engine::work::WorkView;
use crate::app::engine::{best_files, branch, delivery, new_goal, notify};
use crate::app::place::Place;
use crate::app::{Done, Error};
use crate::goal::Actor;
use crate::store::{Stored, Thread};
use crate::sys::clock;
use crate::view::line;

pub fn accept(place: &Place, caller: &Caller) -> Result<Done, Error> {
    commit_first(place, caller)?;
    let done = change(place, caller, Some("accept"), |locked, stored| {
        if stored.goal.is_verified() || (stored.goal.is_complete() && caller.actor == Actor::Agent) {
            return Ok("The goal was complete already.".into());
        }
        require_approval(stored)?;
        branch::require_home(&stored.goal, &place.workspace)?;
        let was_complete = stored.goal.is_complete();
        drop_open_attempt(locked.thread, stored);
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

/// A goal with a number ends at its best files.
fn drop_open_attempt(thread: &Thread, stored: &mut Stored) {
    if stored.goal.has_open_attempt(stored.note.live.began_ns().is_some()) {
        best_files::abandon_attempt(thread, &mut stored.goal);
    }
}

/// For a goal with `--commit`. The lock is not held, since the user's git hooks may take long.
fn commit_first(place: &Place, caller: &Caller) -> Result<(), Error> {
    let (thread, stored) = place.load()?;
    if !stored.goal.terms.commit || stored.goal.is_finished() || caller.actor != Actor::User {
        return Ok(());
    }
    let settled = change(place, caller, Some("accept"), |locked, stored| {
        require_approval(stored)?;
        drop_open_attempt(locked.thread, stored);
        locked.save(stored)?;
        Ok(String::new())
    })?;
    let mut goal = settled.card.goal;
    goal.accept(caller.actor, clock::now());
    let elsewhere = delivery::checked_worktree(&goal);
    let view = WorkView::look(&thread, &goal, elsewhere.as_ref().unwrap_or(&place.workspace));
    match delivery::commit(&goal, &view, &mut || false) {
        Some(failed) if !failed.run.passed() => Err(Error::other(
            format!("the goal was not accepted, since `git commit` {}:\n{}", failed.run.ending(), failed.output),
            format!("mend that and accept again; {} drops the commit", caller.dialect.say("edit --no-commit")),
        )),
        _ => Ok(()),
    }
}
