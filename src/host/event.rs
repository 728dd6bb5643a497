//! Hook events and replies, in no host's words.

use std::path::PathBuf;

use super::prompt::Prompt;
use crate::goal::fault::Fault;
use crate::goal::live::guard::Scheduled;
use crate::goal::live::{Task, ToolCall};

#[derive(Clone, Debug)]
pub struct Event {
    pub kind: Kind,
    pub session: String,
    /// Where the host gives one, an equal event can only come from a second copy of the hook.
    pub prompt_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    /// The host's process, if it says.
    pub pid: Option<u32>,
    pub model: Option<String>,
    /// The host exits when the agent stops, and runs background hooks in line.
    pub headless: bool,
    pub plan_mode: bool,
    pub in_subagent: bool,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Opened,
    Compacted,
    Prompt(Prompt),
    /// The waker's brief is about to start a turn.
    Woken,
    Tool(Tool),
    Stop {
        message: String,
        background: Vec<Task>,
    },
    /// The host has stopped to ask the user about a tool call.
    Asking,
    /// The turn ended on an API error.
    Failed(Fault),
    Interrupted,
    Closed,
}

/// A tool call that is about to run.
#[derive(Clone, Debug, Default)]
pub struct Tool {
    pub name: String,
    pub call: ToolCall,
    pub command: Option<String>,
    /// A prompt that the call schedules, which would come back as if the user had typed it.
    pub schedules: Option<Scheduled>,
    /// It would start the host's own goal feature.
    pub starts_rival: bool,
}

/// Where the last stop's message ended, for a host that sends every reply since the user's prompt.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct ReplyMark {
    pub(super) length: usize,
    pub(super) digest: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub action: Action,
    /// For the user.
    pub notice: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Action {
    /// Let the host do as it would.
    #[default]
    Pass,
    /// Give the model this beside the prompt.
    Inform(String),
    /// Answer the prompt with no model call.
    Answer(String),
    /// Don't let the agent stop; give it this.
    Continue(String),
    /// Refuse the tool call and tell the model why.
    Deny(String),
    /// Refuse the tool call and end the turn, as far as the host allows.
    Halt(String),
    /// Start a turn in an idle conversation.
    Wake(String),
}

/// What the hook process prints and exits with.
#[derive(Clone, Debug, Default)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub code: u8,
}

impl Reply {
    pub fn notice(text: impl Into<String>) -> Self {
        Self { action: Action::Pass, notice: Some(text.into()) }
    }
}

impl From<Action> for Reply {
    fn from(action: Action) -> Self {
        Self { action, notice: None }
    }
}

impl Action {
    pub fn telling(self, notice: impl Into<String>) -> Reply {
        Reply { action: self, notice: Some(notice.into()) }
    }
}
