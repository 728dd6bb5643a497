//! Starting a goal: a new one, a replacement, or the next in the queue.

use super::{show, terms};
use crate::app::caller::Caller;
use crate::app::engine::workspace::Workspace;
use crate::app::engine::{baseline, notify, protection};
use crate::app::place::Place;
use crate::app::{Done, Error, PATIENCE};
use crate::goal::command::{Placement, Statement};
use crate::goal::{Draft, Goal, text};
use crate::store::config::Config;
use crate::store::{Locked, Stored, Thread, ledger};
use crate::sys::clock;
use crate::view::card::State;

pub fn set(place: &Place, caller: &Caller, statement: &Statement) -> Result<Done, Error> {
    with_baseline(place, without_baseline(place, caller, statement)?)
}

/// Runs the checks of a goal on which no work has begun, so that the reply can say how each stands.
pub(super) fn with_baseline(place: &Place, done: Done) -> Result<Done, Error> {
    let is_due = done.card.state != State::Running && !done.card.goal.terms.checks.is_empty();
    let Some(thread) = Thread::of_file(&done.card.path).filter(|_| is_due) else { return Ok(done) };
    let Some(stored) = thread.load()? else { return Ok(done) };
    Ok(match baseline::run_checks(&thread, &place.workspace, &stored, baseline::AT_A_PROMPT, &mut drop)? {
        Some(stored) => Done { card: show::card(&thread, stored), ..done },
        None => done,
    })
}

/// For the runner, which has time to run the checks to their end.
pub(in crate::app) fn without_baseline(place: &Place, caller: &Caller, statement: &Statement) -> Result<Done, Error> {
    let defaults = Config::load()?.defaults;
    let (draft, limit_notice) =
        terms::draft(&place.workspace, statement.objective.as_deref(), None, &statement.terms, &defaults)?;
    ledger::prune();
    let thread = thread_for_new_goal(place);
    let mut locked = thread.lock(PATIENCE)?;
    let existing = locked.load(false)?;
    caller.refuse_worker("set", &thread, existing.as_ref())?;
    let (unfinished, left_queued) = match existing {
        // Completed by hand, so its queue never moved.
        Some(stored) if stored.goal.is_complete() => {
            (None, if stored.is_approved() { stored.goal.queue } else { Vec::new() })
        }
        unfinished => (unfinished, Vec::new()),
    };
    let (mut stored, mut said) = match (unfinished, statement.placement) {
        (Some(stored), None) => {
            let state = show::card(&thread, stored.clone()).label();
            return Err(Error::Unfinished { state, objective: stored.goal.objective.excerpt(100) });
        }
        (Some(mut stored), Some(Placement::Queue)) => {
            super::control::require_approval(&stored)?;
            let said = format!("Queued at position {}: {}", stored.goal.queue.len() + 1, draft.objective.excerpt(100));
            stored.goal.queue.push(draft);
            (stored, vec![said])
        }
        (replaced, _) => {
            let (mut goal, notices) = start(&thread, &place.workspace, draft)?;
            (goal.branch, goal.queue) = (place.branch.clone(), left_queued);
            let mut said = vec!["Goal set.".to_owned()];
            if let Some(replaced) = replaced {
                said[0] = format!("Goal replaced; {} brings back the old one.", caller.dialect.say("restore"));
                goal.queue = if replaced.is_approved() { replaced.goal.queue } else { Vec::new() };
                if place.branch().is_none_or(|branch| replaced.goal.work_branch.as_deref() == Some(branch)) {
                    (goal.branch, goal.work_branch) = (replaced.goal.branch, replaced.goal.work_branch);
                }
            }
            said.extend(notices);
            caller.claim(&thread, &mut goal)?;
            (Stored::new(goal), said)
        }
    };
    locked.save(&mut stored)?;
    drop(locked);
    said.extend(limit_notice);
    Ok(Done { said: said.join(" "), card: show::card(&thread, stored) })
}

/// A branch that a finished goal's worker started is free for a goal of its own.
pub(in crate::app) fn thread_for_new_goal(place: &Place) -> Thread {
    let own = place.own_thread();
    if own.exists() {
        return own;
    }
    let followed = place.thread();
    if followed.read().is_ok_and(|goal| goal.is_some_and(|goal| !goal.is_complete())) { followed } else { own }
}

pub(in crate::app) fn protected_notice(files: usize) -> String {
    format!("Protecting {}.", text::count(files, "file"))
}

/// A new goal over the tree as it is now, and what the user should know of that.
fn start(thread: &Thread, workspace: &Workspace, draft: Draft) -> Result<(Goal, Vec<String>), Error> {
    let mut goal = Goal::new(draft, uuid::Uuid::new_v4().to_string(), &thread.id, clock::now());
    let unkept = baseline::take_snapshot(thread, workspace, &mut goal);
    let protected = protection::record(thread, workspace, &mut goal)?;
    Ok((goal, protected.map(protected_notice).into_iter().chain(unkept).collect()))
}

/// Saves a goal that may just have completed. If it has and the queue holds another, that one takes the
/// file in the same save, and the completed one is returned.
pub(in crate::app) fn save_and_advance(
    locked: &mut Locked,
    workspace: &Workspace,
    stored: &mut Stored,
) -> Result<Option<Goal>, Error> {
    let thread = locked.thread;
    if !stored.goal.is_finished() || stored.goal.queue.is_empty() {
        locked.save(stored)?;
        return Ok(None);
    }
    let mut finished = stored.goal.clone();
    let mut queue = std::mem::take(&mut finished.queue);
    finished.usage.add(stored.note.live.spent());
    finished.updated_at = clock::now();
    let (next, _) = start(thread, workspace, queue.remove(0))?;
    let (branch, work_branch, owner) = (finished.branch.clone(), finished.work_branch.clone(), finished.owner.clone());
    let mut next =
        Stored::new(Goal { queue, branch, work_branch, owner, follows: Some(finished.goal_id.clone()), ..next });
    next.note.live = stored.note.live.passed_on_to(&next.goal);
    next.note.scratch = stored.note.scratch.clone();
    next.note.scratch.meter.start_afresh();
    locked.retire(&finished)?;
    locked.save(&mut next)?;
    *stored = next;
    notify::announce(thread, &finished);
    Ok(Some(finished))
}
