//! What changes in mid-turn. Losing a note costs at most one turn's accounting.

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::goal::limits::Spent;
use crate::goal::timestamp::Timestamp;
use crate::goal::turn::Calls;
use crate::goal::{Goal, message};
use crate::sys::clock;
use crate::sys::files::{self, FileError};
use crate::sys::procs::Process;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Note {
    pub goal_id: String,
    pub turn: TurnNote,
    pub driver: DriverNote,
}

/// Starts afresh with each turn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TurnNote {
    pub number: u64,
    /// How many edits the goal had when the worker was briefed.
    pub edits_seen: usize,
    /// When the turn began, on the files' clock.
    pub began_ns: Option<i64>,
    /// The awake clock at the last sign of life, while the worker works.
    pub running_since: Option<Duration>,
    /// The last sign of life was a permission prompt. No event says when the user answers it.
    pub at_prompt: bool,
    pub spent: Spent,
    pub calls: Calls,
    /// This turn's brief is the whole one.
    pub whole_brief: bool,
    /// The user has answered the blockers.
    pub answered: bool,
    /// The user has written since the last turn, and the worker has yet to say whether it was steering.
    pub spoke: bool,
    /// The worker has been asked that once.
    pub asked: bool,
    /// Tool calls refused since the goal stopped.
    pub refusals: u32,
}

/// Lasts while one session or runner drives.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DriverNote {
    pub process: Option<Process>,
    /// It left in good order.
    pub ended: bool,
    /// It was `run --once`, which cron is expected to start again.
    pub returns: bool,
    /// Its last sign of life.
    pub seen: Option<Timestamp>,
    /// The host is in plan mode.
    pub held: bool,
    /// A digest of the conversation and the version of the goal that it has had the whole brief for.
    pub briefed: Option<String>,
    pub meter: Meter,
    /// API errors in a row.
    pub faults: u32,
    /// When and why the driver starts the turn again by itself.
    pub alarm: Option<Alarm>,
    pub last_stop: LastStop,
    /// Continuations in a row with no tool call.
    pub bare_continuations: u32,
    /// Background tasks that were running at the last stop.
    pub background: Vec<String>,
    /// The runner's conversation, to resume.
    pub conversation: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alarm {
    pub at: Timestamp,
    pub why: String,
}

/// The last stop hook, so that a second copy of it and the waker can tell what it did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LastStop {
    pub payload: String,
    pub transcript_size: u64,
    pub at: Duration,
    /// The hook's process, until it has decided.
    pub deciding: Option<Process>,
    pub continued: bool,
    pub repeats: u32,
    /// The length and digest of its message, for a host that sends all replies so far.
    pub message: (usize, String),
}

/// How far a conversation's transcripts have been read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Meter {
    pub transcript: String,
    /// Off while the goal is stopped, so that other work in the conversation is not charged to it.
    pub counting: bool,
    /// Where the goal's part of the main transcript begins.
    pub start: u64,
    pub offsets: BTreeMap<String, u64>,
    /// Replies and calls counted lately, since hosts write them more than once.
    pub counted: VecDeque<(String, u64)>,
    /// Input that the user typed and the host holds back until the agent stops.
    pub queued: VecDeque<String>,
    pub interrupted: bool,
    /// The worker has lost its brief.
    pub compacted: bool,
    /// Tool calls that the host refused.
    pub denials: u64,
    /// An API error that ended the turn with no hook event.
    pub failure: Option<String>,
    /// The host's own goal feature drives this conversation.
    pub rival: bool,
}

impl Meter {
    /// Whether the host holds back input that it will hand to the model with no prompt event.
    pub fn holds_message(&self) -> bool {
        self.queued.iter().any(|input| !input.starts_with('/') && message::is_from_user(input))
    }

    pub fn holds_notification(&self) -> bool {
        self.queued.iter().any(|input| input.starts_with("<task-notification>"))
    }

    pub fn holds_command(&self) -> bool {
        self.queued.iter().any(|input| input.starts_with('/'))
    }

    /// What has been read so far was about another goal.
    pub fn start_afresh(&mut self) {
        self.start = self.offsets.get(&self.transcript).copied().unwrap_or(0);
    }
}

impl Note {
    pub(super) fn read(path: &Path) -> Self {
        let bytes = files::read(path, 16 << 20).ok().flatten().unwrap_or_default();
        // A write cut off before it shortened the file leaves the old end behind.
        serde_json::Deserializer::from_slice(&bytes).into_iter().next().and_then(Result::ok).unwrap_or_default()
    }

    pub(super) fn write(&self, path: &Path) -> Result<(), FileError> {
        files::overwrite(path, &serde_json::to_vec(self).expect("plain data"))
    }

    /// Drops what is about another goal or turn.
    pub fn fitted_to(mut self, goal: &Goal) -> Self {
        if self.goal_id != goal.goal_id {
            self = Self { goal_id: goal.goal_id.clone(), ..Self::default() };
        }
        let number = goal.next_turn();
        if self.turn.number != number {
            let edits_seen = goal.edits.iter().filter(|edit| edit.turn < number).count();
            self.turn = TurnNote { number, edits_seen, ..TurnNote::default() };
        }
        self
    }

    pub fn is_running(&self) -> bool {
        self.turn.running_since.is_some()
    }

    /// Counts working time from now. Time since an earlier sign of life is not known to be work.
    pub fn start_clock(&mut self) {
        (self.turn.running_since, self.turn.at_prompt) = (Some(clock::awake()), false);
        self.driver.seen = Some(clock::now());
    }

    /// A sign of life: the time since the last one was work.
    pub fn beat(&mut self) {
        self.turn.spent = self.spent_by_now();
        self.start_clock();
    }

    pub fn stop_clock(&mut self) {
        self.turn.running_since = None;
    }

    pub fn spent_by_now(&self) -> Spent {
        let worked = if self.turn.at_prompt { Duration::ZERO } else { self.quiet_for() };
        Spent { time: self.turn.spent.time.saturating_add(worked), ..self.turn.spent }
    }

    /// How long the running turn has given no sign of life.
    pub fn quiet_for(&self) -> Duration {
        self.turn.running_since.map_or(Duration::ZERO, |since| clock::awake().saturating_sub(since))
    }
}
