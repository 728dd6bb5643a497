//! Changing a goal's objective, terms or queue, and keeping its history.

use super::{control, set, terms};
use crate::app::caller::Caller;
use crate::app::engine::{best_files, delivery, new_goal, protection};
use crate::app::place::Place;
use crate::app::{Done, Error};
use crate::goal::command::Statement;
use crate::goal::{Goal, text};
use crate::store::Thread;
use crate::sys::clock;

pub fn edit(place: &Place, caller: &Caller, statement: &Statement) -> Result<Done, Error> {
    if statement.objective.is_none() && statement.terms == Default::default() && statement.unqueue.is_none() {
        return Err(Error::Usage(
            "say what to change: a new objective, or options such as --check or --max-turns".into(),
        ));
    }
    let done = control::change(place, caller, Some("edit"), |locked, stored| {
        control::require_approval(stored)?;
        if stored.goal.is_complete() {
            return Err(Error::Complete);
        }
        let Some(said) = apply(locked.thread, place, caller, statement, &mut stored.goal, true)? else {
            return Ok("The goal was like that already.".into());
        };
        locked.save(stored)?;
        Ok(said)
    })?;
    set::with_baseline(place, done)
}

/// Says what changed, if anything did. With `renew`, stating the same `--protect` again records the files as
/// they are now, which is how the user keeps a change of their own to one.
pub(in crate::app) fn apply(
    thread: &Thread,
    place: &Place,
    caller: &Caller,
    statement: &Statement,
    goal: &mut Goal,
    renew: bool,
) -> Result<Option<String>, Error> {
    let (draft, untaken) = terms::draft(&place.workspace, caller, statement, Some(goal))?;
    if draft.terms.commit && !goal.terms.commit {
        delivery::require_clean(thread, &place.workspace, Some(goal))?;
    }
    let unqueued = statement.unqueue.map(|position| unqueue(goal, position)).transpose()?;
    let renews = draft.terms.protect != goal.terms.protect || (renew && statement.terms.protect.is_some());
    let mut changes = goal.edit(draft);
    if goal.owner == caller.owner && caller.owner.is_some() {
        goal.sandbox = caller.sandbox(&thread.root);
    }
    if goal.metric.is_none() {
        best_files::adopt(thread, &place.workspace, goal);
    }
    let before = if renews { goal.baseline.as_mut().and_then(|baseline| baseline.protected.take()) } else { None };
    let protected = protection::record(thread, &place.workspace, goal)?;
    if before.is_some()
        && protected.is_some()
        && goal.baseline.as_ref().is_some_and(|baseline| baseline.protected != before)
    {
        changes.push("protected files: recorded anew, as they are now".into());
    }
    if !changes.is_empty() {
        goal.note_edit(changes.clone(), caller.actor, clock::now());
    }
    changes.extend(unqueued);
    if changes.is_empty() {
        return Ok(None);
    }
    changes.extend(protected.map(new_goal::protected_notice).into_iter().chain(untaken));
    Ok(Some(format!("Goal edited:{}{}", if changes.len() == 1 { " " } else { "\n  " }, changes.join("\n  "))))
}

fn unqueue(goal: &mut Goal, position: usize) -> Result<String, Error> {
    if !(1..=goal.queue.len()).contains(&position) {
        return Err(Error::Usage(format!(
            "there is no position {position}: the queue holds {}",
            text::count(goal.queue.len(), "goal")
        )));
    }
    Ok(format!("removed from the queue: {}", goal.queue.remove(position - 1).objective.excerpt(100)))
}
