//! Getting a goal to run: setting it, or picking it up as it is.

use super::end_agents;
use crate::app::caller::Caller;
use crate::app::place::Place;
use crate::app::{Error, PATIENCE, control, edit, set, terms};
use crate::goal::command::{Placement, Statement};
use crate::goal::owner::{Driver, Owner};
use crate::goal::pause::Reason;
use crate::goal::{Goal, Status, trust};
use crate::store::config::Config;
use crate::store::{Stored, Thread};
use crate::sys::lock::Lock;

pub(super) struct Claim {
    pub thread: Thread,
    pub goal: Goal,
    pub notice: Option<String>,
    /// One runner a goal. The system frees it even if we are killed.
    pub _lock: Lock,
}

pub(super) fn claim(
    place: &Place,
    caller: &Caller,
    owner: &Owner,
    statement: &Statement,
    once: bool,
) -> Result<Claim, Error> {
    let mut thread = place.thread();
    let existing = thread.load()?;
    caller.refuse_worker("run", &thread, existing.as_ref())?;
    let is_stated =
        |goal: &Goal| statement.objective.as_deref().is_none_or(|objective| objective == goal.objective.as_str());
    // A rerun must find its goal even if the worker has changed the file, or the queue has moved past it.
    let is_same = existing.as_ref().is_some_and(|stored| {
        is_stated(&stored.goal)
            || stored.saved.as_deref().is_some_and(is_stated)
            || (statement.placement.is_none() && queued_behind(&thread, stored, is_stated))
    });
    let is_new = statement.objective.is_some() && (!is_same || statement.placement == Some(Placement::Replace));
    if is_new {
        thread = set::thread_for_new_goal(place);
    } else if existing.is_none() {
        return Err(place.no_goal());
    }
    let lock = thread
        .claim_for_runner()?
        .ok_or(Error::Owned { driver: "another `goal-state run`".into(), is_caller: false })?;
    let caller = Caller { owner: Some(owner.clone()), ..caller.clone() };
    let mut said = Vec::new();
    if is_new {
        said.push(set::set(place, &caller, statement)?.said.trim_start_matches("Goal set.").trim().to_owned());
    }
    let (goal, picked_up) = pick_up(place, &thread, &caller, statement, once, is_new)?;
    said.extend(picked_up);
    said.retain(|line| !line.is_empty());
    Ok(Claim { thread, goal, notice: (!said.is_empty()).then(|| said.join("\n")), _lock: lock })
}

/// Whether the current goal came out of the queue of one that `is_stated`.
fn queued_behind(thread: &Thread, stored: &Stored, is_stated: impl Fn(&Goal) -> bool) -> bool {
    let mut later = stored.goal.clone();
    for earlier in thread.earlier() {
        if later.follows.as_ref() != Some(&earlier.goal.goal_id) {
            return false;
        }
        if is_stated(&earlier.goal) {
            return true;
        }
        later = earlier.goal;
    }
    false
}

fn pick_up(
    place: &Place,
    thread: &Thread,
    caller: &Caller,
    statement: &Statement,
    once: bool,
    is_new: bool,
) -> Result<(Goal, Vec<String>), Error> {
    let mut locked = thread.lock(PATIENCE)?;
    let mut stored = locked.load(false)?.ok_or_else(|| place.no_goal())?;
    if stored.owner().is_some_and(|owner| owner.driver == Driver::Hooks) && stored.goal.is_active() {
        caller.rival(thread, &stored).map_or(Ok(()), Err)?;
    }
    let was_runners = stored.owner().is_some_and(|owner| owner.driver == Driver::Runner);
    if was_runners && !stored.note.driver.ended {
        end_agents(thread);
    }
    let is_this_goal =
        statement.objective.as_deref().is_none_or(|objective| objective == stored.goal.objective.as_str());
    let mut said = Vec::new();
    let approves = !stored.is_approved() && is_this_goal && matches(place, statement, &stored)?;
    if stored.goal.is_complete() || !(stored.is_approved() || approves) {
        return Ok((stored.goal, said));
    }
    let before = stored.goal.to_file_text();
    if approves {
        let unpaused = thread.read()?.filter(|_| stored.newly_paused);
        let edits = stored.goal.edits.len();
        control::approve(thread, &place.workspace, caller, &mut stored)?;
        // The terms were the user's all along, and the goal is as the file had it.
        stored.goal.edits.truncate(edits);
        let (status, pause, waiting) =
            unpaused.map_or((Status::Active, None, None), |goal| (goal.status, goal.pause, goal.waiting));
        (stored.goal.status, stored.goal.pause, stored.goal.waiting) = (status, pause, waiting);
    }
    if !is_new && is_this_goal && statement.terms != Default::default() {
        let stated = Statement { objective: None, ..statement.clone() };
        said.extend(edit::apply(thread, place, caller, &stated, &mut stored.goal, false)?);
    }
    // Cron must never undo a pause that was meant, and a review is the user's to end.
    let resumes = match stored.goal.pause.as_ref().map(|pause| pause.reason) {
        Some(Reason::Interrupted) => true,
        Some(Reason::Review) => false,
        _ => stored.goal.status == Status::Paused && !once,
    };
    if resumes {
        let blockers = stored.goal.blockers.clone();
        said.push(control::reactivate(thread, &place.workspace, caller, &mut stored)?);
        stored.goal.blockers = blockers;
    }
    if stored.goal.owner != caller.owner && stored.goal.is_active() {
        stored.note.driver = Default::default();
        caller.claim(thread, &mut stored.goal)?;
    }
    stored.note.stop_clock();
    stored.note.driver.ended = false;
    if approves || stored.goal.to_file_text() != before {
        locked.save(&mut stored)?
    } else {
        locked.save_note(&stored.note)
    }
    Ok((stored.goal, said))
}

/// Terms given to `run` approve a file that matches them, which is how a CI job carries on an earlier one's goal.
fn matches(place: &Place, statement: &Statement, stored: &Stored) -> Result<bool, Error> {
    let defaults = Config::load()?.defaults;
    let goal = &stored.goal;
    // Where the ledger knows better, only stating the whole of what differs will do.
    if let Some(saved) = stored.saved.as_ref().filter(|saved| !saved.is_complete()) {
        let (stated, _) = terms::draft(
            place.root(),
            statement.objective.as_deref(),
            Some(&saved.objective),
            &statement.terms,
            &saved.terms,
        )?;
        let is_only_terms =
            saved.goal_id != goal.goal_id || (saved.baseline == goal.baseline && saved.queue == goal.queue);
        return Ok(is_only_terms && stated == goal.draft() && stated != saved.draft() && goal.queue.is_empty());
    }
    Ok(trust::is_matched_by(goal, &statement.terms, &defaults))
}
