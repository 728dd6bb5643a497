//! Keeping the work on the goal's branch.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Effect, Head, Live, Now, ToolCall, pause_if_active};
use crate::goal::Goal;
use crate::goal::pause::{Halt, Reason};
use crate::goal::thread_id::DETACHED;

/// Where no call can be refused: how long the checkout may be on a branch that the worker was not seen to ask for.
const GLANCE: Duration = Duration::from_secs(2);
/// The same for a worker that has gone there itself, or to a bare commit, as to compare a test's results.
const VISIT: Duration = Duration::from_secs(5 * 60);
/// How often a worker is told to switch back before the goal pauses.
const REMINDERS: u32 = 3;

/// Where the checkout has been in this turn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Trail {
    /// The goal's branch before it followed the worker. A new branch may prove to be only a scratch one.
    left: Option<String>,
    away: Option<Away>,
    /// The worker's latest tool call moves the checkout.
    pub is_switching: bool,
}

/// The checkout is on a branch that is not the goal's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Away {
    on: String,
    /// On the awake clock.
    tolerated_until: Duration,
    reminders: u32,
}

fn name(branch: &str) -> &str {
    if branch == DETACHED { "a detached HEAD" } else { branch }
}

fn moved_to(branch: &str, goal: &Goal) -> Halt {
    let from = name(goal.current_branch().unwrap_or_default());
    Reason::BranchChanged.because(format!("the checkout moved from {from} to {}", name(branch)))
}

impl Live {
    /// Follows the worker to a branch of its own making, and back. Any other switch is a reason to pause.
    pub(super) fn follow(&mut self, goal: &mut Goal, head: &Head) -> Option<Halt> {
        let trail = &mut self.turn.trail;
        let is_first = *goal.branch.get_or_insert_with(|| head.branch.clone()) == head.branch;
        let has_come_back = trail.left.take_if(|left| *left == head.branch).is_some();
        if has_come_back {
            goal.work_branch = (!is_first).then(|| head.branch.clone());
        } else if !goal.is_at_home_on(&head.branch) {
            if !head.is_offshoot {
                return Some(moved_to(&head.branch, goal));
            }
            trail.left = trail.left.take().or(goal.current_branch().map(String::from));
            goal.work_branch = Some(head.branch.clone());
        }
        trail.away = None;
        None
    }

    pub(super) fn see(&mut self, goal: &mut Goal, head: &Head, now: Now) -> Effect {
        if self.follow(goal, head).is_some() {
            let trail = &mut self.turn.trail;
            let patience = if trail.is_switching || head.branch == DETACHED { VISIT } else { GLANCE };
            let tolerated_until = now.awake.saturating_add(patience);
            let away = trail.away.get_or_insert(Away { on: String::new(), tolerated_until, reminders: 0 });
            away.on = head.branch.clone();
        }
        Effect::Nothing
    }

    /// On another branch, the only call that may run is the way back.
    pub(super) fn refuse_while_away(&mut self, goal: &mut Goal, call: &ToolCall) -> Option<Effect> {
        let away = self.turn.trail.away.as_mut()?;
        if call.switches_branch {
            return None;
        }
        away.reminders = away.reminders.saturating_add(1);
        if away.reminders <= REMINDERS {
            return Some(Effect::RefuseElsewhere { home: name(goal.current_branch()?).into() });
        }
        let halt = moved_to(&away.on, goal);
        let why = format!("is paused: {}", halt.detail);
        pause_if_active(goal, halt);
        Some(Effect::CutShort(why))
    }

    pub(super) fn has_stayed_away(&self, now: Now) -> bool {
        self.turn.trail.away.as_ref().is_some_and(|away| now.awake >= away.tolerated_until)
    }
}
