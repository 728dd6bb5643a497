use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::text;

pub const MAX_BYTES: usize = 64 << 10;
pub const TOO_LONG: &str =
    "the objective is longer than the limit of 64 KiB; put the detail in a file and name that file";

/// What the user wants done. Stored with `<`, `>` and `&` XML-escaped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Objective(String);

impl Objective {
    pub fn new(text: &str) -> Result<Self, String> {
        if text.trim().is_empty() {
            return Err("the objective is empty".into());
        }
        if text.len() > MAX_BYTES {
            return Err(TOO_LONG.into());
        }
        Ok(Self(text.to_owned()))
    }

    /// Byte for byte as the user gave it.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn excerpt(&self, most: usize) -> String {
        text::excerpt(&self.0, most)
    }
}

impl TryFrom<String> for Objective {
    type Error = String;

    fn try_from(stored: String) -> Result<Self, String> {
        Self::new(&text::unescape(&stored))
    }
}

impl From<Objective> for String {
    fn from(objective: Objective) -> Self {
        text::escape(&objective.0).into_owned()
    }
}
