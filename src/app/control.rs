//! `pause`, `resume`, `accept` and `clear`.

use super::caller::Caller;
use super::place::Place;
use super::workspace::Workspace;
use super::{Done, Error, PATIENCE, notify, set, show};
use crate::goal::owner::Driver;
use crate::goal::pause::Reason;
use crate::goal::{Actor, Status, text};
use crate::store::{Locked, StoreError, Stored, Thread};
use crate::sys::clock;
use crate::view::line;

/// Loads the goal under its lock for one of the user's controls. `verb` names one that the worker may not run.
pub(super) fn change(
    place: &Place,
    caller: &Caller,
    verb: Option<&'static str>,
    apply: impl FnOnce(&mut Locked, &mut Stored) -> Result<String, Error>,
) -> Result<Done, Error> {
    let thread = place.existing_thread()?;
    let mut locked = thread.lock(PATIENCE)?;
    let mut stored = locked.load(false)?.ok_or_else(|| place.no_goal())?;
    place.confirm(Some(&stored))?;
    verb.map_or(Ok(()), |verb| caller.refuse_worker(verb, &thread, Some(&stored)))?;
    let said = apply(&mut locked, &mut stored)?;
    Ok(Done { said, card: show::card(&thread, stored) })
}

/// For a change that would otherwise approve, unseen, whatever else is in the file.
pub(super) fn require_approval(stored: &Stored) -> Result<(), Error> {
    match &stored.goal.pause {
        _ if stored.is_approved() => Ok(()),
        Some(pause) => Err(Error::Unapproved(pause.detail.clone())),
        None => {
            Err(Error::Unapproved(format!("you have not approved this goal file:\n{}", stored.unapproved.join("\n"))))
        }
    }
}

pub fn pause(place: &Place, caller: &Caller) -> Result<Done, Error> {
    change(place, caller, None, |locked, stored| {
        match stored.goal.status {
            Status::Complete => return Ok("The goal is complete, so there is nothing to pause.".into()),
            Status::Paused => return Ok("The goal is paused.".into()),
            Status::Active => {}
        }
        let by = if caller.actor == Actor::Agent { "it was paused from an agent's shell" } else { "you paused it" };
        stored.goal.halt(Reason::User.because(by));
        locked.save(stored)?;
        // The worker may pause its own goal, and that must not pass in silence.
        if caller.is_worker(locked.thread, stored.owner()) {
            notify::announce(locked.thread, &stored.goal);
        }
        Ok("Goal paused.".into())
    })
}

/// `message` goes to the worker in the next brief.
pub fn resume(place: &Place, caller: &Caller, message: Option<&str>) -> Result<Done, Error> {
    change(place, caller, Some("resume"), |locked, stored| {
        let said = reactivate(locked.thread, &place.workspace, caller, stored)?;
        stored.goal.progress.message = message.map(|message| text::head(message, 4000).into());
        stored.goal.branch = stored.goal.branch.take().or(place.branch.clone());
        // An agent's shell cannot drive in a live owner's place.
        if caller.owner.as_ref().is_some_and(|owner| owner.driver != Driver::Ticks)
            || caller.rival(locked.thread, stored).is_none()
        {
            caller.claim(locked.thread, &mut stored.goal)?;
        }
        locked.save(stored)?;
        Ok(said)
    })
}

/// Approves the goal as it is and makes a turn due. The caller saves.
pub(super) fn reactivate(
    thread: &Thread,
    workspace: &Workspace,
    caller: &Caller,
    stored: &mut Stored,
) -> Result<String, Error> {
    if stored.goal.is_finished() {
        return Err(Error::Complete);
    }
    let mut said = "Goal resumed".to_owned();
    let approved = approve(thread, workspace, caller, stored)?;
    stored.goal.usage.add(std::mem::take(&mut stored.note.turn.spent));
    // A turn that is still open was not working while the goal was paused.
    if !stored.goal.is_active() && stored.note.is_running() {
        stored.note.start_clock();
    }
    if stored.goal.resume() {
        said += " with a fresh allowance";
    }
    let (turn, driver) = (&mut stored.note.turn, &mut stored.note.driver);
    (turn.spoke, turn.asked, turn.refusals, driver.faults) = (false, false, 0, 0);
    Ok(if approved.is_empty() { said + "." } else { format!("{said}. You approved:\n{}", approved.join("\n")) })
}

/// Takes the file as the user's own, and returns what that approved.
pub(super) fn approve(
    thread: &Thread,
    workspace: &Workspace,
    caller: &Caller,
    stored: &mut Stored,
) -> Result<Vec<String>, Error> {
    let approved = std::mem::take(&mut stored.unapproved);
    if !approved.is_empty() {
        let protect_changed =
            stored.saved.as_ref().is_some_and(|saved| saved.terms.protect != stored.goal.terms.protect);
        stored.goal.baseline.iter_mut().filter(|_| protect_changed).for_each(|baseline| baseline.protected = None);
        workspace.freeze(thread, &mut stored.goal)?;
        stored.goal.note_edit(
            approved.iter().map(|change| format!("approved {change}")).collect(),
            caller.actor,
            clock::now(),
        );
    }
    Ok(approved)
}

pub fn accept(place: &Place, caller: &Caller) -> Result<Done, Error> {
    change(place, caller, Some("accept"), |locked, stored| {
        if stored.goal.is_verified() || (stored.goal.is_complete() && caller.actor == Actor::Agent) {
            return Ok("The goal was complete already.".into());
        }
        require_approval(stored)?;
        let was_complete = stored.goal.is_complete();
        stored.goal.accept(caller.actor, clock::now());
        Ok(match set::save_and_advance(locked, &place.workspace, stored)? {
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
    })
}

/// Says what became of the goal.
pub fn clear(place: &Place, caller: &Caller) -> Result<String, Error> {
    let thread = place.existing_thread()?;
    let mut locked = thread.lock(PATIENCE)?;
    let loaded = locked.load(false);
    let readable = loaded.as_ref().ok().and_then(Option::as_ref);
    place.confirm(readable)?;
    caller.refuse_worker("clear", &thread, readable)?;
    match loaded {
        Ok(Some(Stored { goal, .. })) => {
            locked.clear()?;
            let queued =
                if goal.queue.is_empty() { String::new() } else { format!(" (and {} queued)", goal.queue.len()) };
            Ok(format!(
                "Goal cleared: {}{queued}\n{} brings it back.",
                goal.objective.excerpt(100),
                caller.dialect.say("restore")
            ))
        }
        Ok(None) => Err(place.no_goal()),
        Err(StoreError::Unreadable { .. } | StoreError::File(_)) => {
            Ok(format!("The goal file could not be read. It is set aside as {}.", locked.set_aside()?.display()))
        }
        Err(error) => Err(error.into()),
    }
}
