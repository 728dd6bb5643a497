use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::format::is_default;
use super::gap::Gap;

/// What one turn leaves for the next, and the breakers' counts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Progress {
    /// What the last turn left undone.
    #[serde(skip_serializing_if = "is_default")]
    pub missing: Vec<Gap>,
    /// What the user said with `resume`, for the next brief.
    #[serde(skip_serializing_if = "is_default")]
    pub message: Option<String>,
    /// Turns in a row without progress.
    #[serde(skip_serializing_if = "is_default")]
    pub idle_turns: u32,
    /// Turns in a row that ended with background tasks running.
    #[serde(skip_serializing_if = "is_default")]
    pub check_ins: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub judge_errors: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub judge_refusals: u32,
    /// A digest of the last turn's tool calls.
    #[serde(skip_serializing_if = "is_default")]
    pub calls: Option<String>,
    /// Each check's last exit code; null if it was killed.
    #[serde(skip_serializing_if = "is_default")]
    pub exit_codes: Vec<Option<i32>>,
    /// A digest of the tree and commit, if the last turn looked at them.
    #[serde(skip_serializing_if = "is_default")]
    pub tree: Option<String>,
}
