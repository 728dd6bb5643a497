use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The sandbox in which a host keeps the worker. A check that was read from the objective runs the worker's code
/// without the user having asked for that, so it runs in there or not at all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sandbox {
    pub host: String,
    /// What the host needs to start a command in it, in the host's own form. Absent if it has no way to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub policy: Option<Value>,
}

impl Sandbox {
    pub fn is_closed(&self) -> bool {
        self.policy.is_none()
    }
}
