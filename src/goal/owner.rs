use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Who drives the goal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Owner {
    pub driver: Driver,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The host's id of the conversation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Driver {
    /// An agent's shell set the goal. Its session's hooks, if it has any, adopt it.
    Ticks,
    Hooks,
    Runner,
}

impl Owner {
    /// Under hooks and the runner the runtime ends each turn itself.
    pub fn ends_turns(&self) -> bool {
        self.driver != Driver::Ticks
    }
}
