//! A turn: whether one may begin or be recorded, and what it brings to the decision.

use super::limits::Spent;
use super::pause::{Halt, Reason};
use super::report::{Claim, Report};
use super::secrets;
use super::timestamp::Timestamp;
use super::{Goal, Status, message, text};

const MOST_ACTIONS: usize = 30;
/// A worker that makes one tool call this many times in a row is polling or looping.
pub const MOST_REPEATS: u64 = 30;

/// A finished turn, as any driver saw it.
#[derive(Clone, Debug, Default)]
pub struct Turn {
    pub goal_id: String,
    pub number: u64,
    /// How many edits the goal had when the worker was briefed.
    pub edits_seen: usize,
    /// The user has said something since that the worker has not heard.
    pub has_unread_message: bool,
    pub report: Report,
    pub calls: Calls,
    /// A turn with no calls really had none.
    pub calls_are_seen: bool,
    pub spent: Spent,
    /// The driver saw a reason to pause, whatever the report says.
    pub halt: Option<Halt>,
    /// The driver cannot start another turn, and why.
    pub dead_end: Option<String>,
    /// The host refused the worker's tools; what would let them through.
    pub denied: Option<String>,
    /// Background tasks that the decision waits for.
    pub background: Vec<String>,
    /// Another branch is checked out, whose files are not the goal's.
    pub is_off_branch: bool,
}

impl Turn {
    pub(super) fn waits(&self) -> bool {
        matches!(self.report.claim, Some(Claim::Waiting { .. })) || !self.background.is_empty()
    }
}

impl Turn {
    /// The worker has dealt with something other than the goal.
    pub fn is_off_topic(&self) -> bool {
        self.report.claim == Some(Claim::OffTopic)
            || self.halt.as_ref().is_some_and(|halt| halt.reason == Reason::TopicChange)
    }
}

/// The latest tool call, and how many times in a row it has been made.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Streak {
    call: u64,
    pub length: u64,
}

impl Streak {
    /// One call, by all that tells it from another.
    pub fn of(action: &str, detail: &str) -> Self {
        let digest = text::digest(format!("{action}\0{detail}"));
        Self { call: u64::from_str_radix(&digest[..16], 16).unwrap_or_default(), length: 1 }
    }

    /// Adds calls that came right after.
    pub fn extend(&mut self, later: Self) {
        let earlier = if self.call == later.call { self.length } else { 0 };
        *self = Self { length: earlier.saturating_add(later.length), ..later };
    }

    pub fn is_endless(self) -> bool {
        self.length >= MOST_REPEATS
    }
}

/// The tool calls of one turn.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Calls {
    pub count: u64,
    /// The first few, for the history.
    pub actions: Vec<String>,
    /// Covers every call in full, in any order.
    sum: u64,
    #[serde(default)]
    pub streak: Streak,
}

impl Calls {
    pub fn add(&mut self, action: &str, detail: &str) {
        self.count += 1;
        let call = Streak::of(action, detail);
        self.sum = self.sum.wrapping_add(call.call);
        self.streak.extend(call);
        self.list(secrets::excerpt(action, 200));
    }

    pub fn extend(&mut self, later: &Self) {
        self.count = self.count.saturating_add(later.count);
        self.sum = self.sum.wrapping_add(later.sum);
        if later.streak.length < later.count {
            self.streak = later.streak;
        } else if later.count > 0 {
            self.streak.extend(later.streak);
        }
        later.actions.iter().for_each(|action| self.list(action.clone()));
    }

    fn list(&mut self, action: String) {
        if self.actions.len() < MOST_ACTIONS && self.actions.last() != Some(&action) {
            self.actions.push(action);
        }
    }

    pub fn digest(&self) -> Option<String> {
        (self.count > 0).then(|| format!("{:016x}", self.sum))
    }
}

/// Whether a turn may begin.
#[derive(Clone, Debug, PartialEq)]
pub enum Admission {
    Due,
    MustPause(Halt),
    /// Complete, paused or blocked.
    Stopped,
    NotYet {
        seconds: u64,
    },
}

/// Why a turn cannot be recorded.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Stale {
    #[error("the goal was replaced after this turn began")]
    Replaced,
    #[error("the goal was removed after this turn began")]
    Removed,
    #[error("turn {0} is already recorded")]
    Recorded(u64),
    #[error("the next turn is {due}, not {given}")]
    Skipped { due: u64, given: u64 },
    #[error("the goal waits for the user's answer, so no turn is due")]
    Blocked,
    #[error("the goal is {}, so no turn is due", .0.name())]
    NotDue(Status),
}

impl Goal {
    /// It is active, and no question waits for an answer.
    pub fn wants_work(&self) -> bool {
        self.is_active() && self.blockers.is_empty()
    }

    /// Whether the driver that began a turn on `before` may go on with it.
    pub fn is_same_work_as(&self, before: &Self) -> bool {
        self.is_active()
            && self.goal_id == before.goal_id
            && self.owner == before.owner
            && self.next_turn() == before.next_turn()
    }

    /// `messages` are what the user wrote since the last turn. A blocker's answer is not among them.
    pub fn admit(&self, messages: &[String], unsaved: Spent, now: Timestamp) -> Admission {
        if !self.wants_work() {
            return Admission::Stopped;
        }
        let changed_topic = message::counted(messages).iter().find_map(|said| message::topic_change(said));
        if let Some(halt) = changed_topic.or_else(|| Some(Reason::Limit.because(self.exhausted(unsaved)?))) {
            return Admission::MustPause(halt);
        }
        match self.seconds_to_wait(now) {
            seconds @ 1.. if messages.is_empty() => Admission::NotYet { seconds },
            _ => Admission::Due,
        }
    }

    /// A clock that has gone back to before the wait began ends it, so that no wait outlasts its length.
    pub fn seconds_to_wait(&self, now: Timestamp) -> u64 {
        match &self.waiting {
            Some(waiting) if now >= self.updated_at => waiting.until.seconds_since(now),
            _ => 0,
        }
    }

    /// The optimistic lock.
    pub fn expects(&self, goal_id: &str, number: u64) -> Result<(), Stale> {
        let due = self.next_turn();
        let under_way = self.pause.as_ref().is_none_or(|pause| pause.turn == due);
        match self.status {
            _ if self.goal_id != goal_id => Err(Stale::Replaced),
            _ if number < due => Err(Stale::Recorded(number)),
            _ if number > due => Err(Stale::Skipped { due, given: number }),
            Status::Active if !self.blockers.is_empty() => Err(Stale::Blocked),
            Status::Active => Ok(()),
            Status::Paused if under_way => Ok(()),
            status => Err(Stale::NotDue(status)),
        }
    }
}
