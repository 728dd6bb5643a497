use std::time::Duration;

use crate::goal::Goal;
use crate::store::Thread;
use crate::store::note::Note;
use crate::sys::clock;
use crate::sys::files::Stamp;

/// Keeps an eye on the goal file while something long runs, at the cost of one `stat` a look.
pub(in crate::app) struct GoalWatch<'a> {
    thread: &'a Thread,
    stamp: Option<Stamp>,
    /// The goal as last seen; `None` once it is gone, unreadable or no longer this driver's to work on.
    pub goal: Option<Goal>,
    alive_at: Duration,
}

impl<'a> GoalWatch<'a> {
    pub fn new(thread: &'a Thread, goal: &Goal) -> Self {
        Self { thread, stamp: None, goal: Some(goal.clone()), alive_at: clock::awake() }
    }

    pub fn has_stopped(&mut self) -> bool {
        let stamp = self.thread.stamp();
        if stamp.is_none() || stamp != self.stamp {
            self.stamp = stamp;
            let goes_on = |now: &Goal, before: &Goal| {
                now.is_active()
                    && now.goal_id == before.goal_id
                    && now.owner == before.owner
                    && now.next_turn() == before.next_turn()
            };
            let now = self.thread.load().ok().flatten().map(|stored| stored.goal);
            self.goal = now.filter(|now| self.goal.as_ref().is_some_and(|before| goes_on(now, before)));
        }
        self.goal.is_none()
    }

    /// A long check is no stall.
    pub fn keep_alive(&mut self) {
        if clock::awake().saturating_sub(self.alive_at).as_secs() >= 60 {
            self.alive_at = clock::awake();
            self.amend_note(|note| note.beat());
        }
    }

    /// Changes the running turn's note without loading the goal. Returns whether it could.
    pub fn amend_note(&self, amend: impl FnOnce(&mut Note)) -> bool {
        let (Some(goal), Ok(locked)) = (&self.goal, self.thread.lock(Duration::from_millis(200))) else { return false };
        let mut note = self.thread.note();
        let is_ours = note.goal_id == goal.goal_id && note.turn.number == goal.next_turn();
        if is_ours {
            amend(&mut note);
            locked.save_note(&note);
        }
        is_ours
    }
}
