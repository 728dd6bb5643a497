//! One run of one check.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::format::is_default;
use super::suite::Suite;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CheckRun {
    pub command: String,
    /// Null if the check was killed or could not start.
    pub exit_code: Option<i32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub timed_out: bool,
    pub seconds: f64,
}

#[derive(Clone, Debug)]
pub struct CheckResult {
    pub run: CheckRun,
    /// The end of what it printed.
    pub output: String,
    /// What its tests said, if it ran a known runner.
    pub suite: Option<Suite>,
}

impl CheckRun {
    pub fn passed(&self) -> bool {
        self.exit_code == Some(0)
    }

    pub fn ending(&self) -> String {
        match self.exit_code {
            Some(0) => "passed".into(),
            Some(code) => format!("failed with exit {code}"),
            None if self.timed_out => format!("timed out after {}", super::amount::duration(self.seconds as u64)),
            None => "crashed".into(),
        }
    }
}
