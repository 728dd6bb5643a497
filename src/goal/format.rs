//! The goal file as text, including the liberties that people and models take with it.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{Goal, Status};

pub const MAX_BYTES: u64 = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    #[error("it has schema_version {0} and this release reads up to {current}", current = current_version())]
    Newer(u64),
    #[error("{0}")]
    Damaged(String),
}

pub fn current_version() -> u32 {
    2
}

impl Goal {
    pub fn parse(text: &str) -> Result<Self, FormatError> {
        let mut goal: Self = serde_json::from_str(text).or_else(|error| parse_foreign(text, &error))?;
        refuse_newer(goal.schema_version.into())?;
        goal.schema_version = current_version();
        // A hand edit of `status` leaves these behind.
        if goal.status != Status::Paused {
            goal.pause = None;
        }
        if goal.status != Status::Active {
            goal.waiting = None;
        }
        Ok(goal)
    }

    pub fn to_file_text(&self) -> String {
        serde_json::to_string_pretty(self).expect("a goal is plain data") + "\n"
    }
}

/// The JSON Schema of the goal file.
pub fn schema() -> Value {
    schemars::schema_for!(Goal).to_value()
}

fn refuse_newer(version: u64) -> Result<(), FormatError> {
    if version > current_version().into() { Err(FormatError::Newer(version)) } else { Ok(()) }
}

/// The original skill's model is free to invent a field that has the name of one of ours.
/// Such a value is kept, under `original_<name>`.
fn parse_foreign(text: &str, error: &serde_json::Error) -> Result<Goal, FormatError> {
    let damaged = || FormatError::Damaged(super::text::excerpt(&error.to_string(), 300));
    let mut fields: super::Unknown = serde_json::from_str(text).map_err(|_| damaged())?;
    refuse_newer(fields.get("schema_version").and_then(Value::as_u64).unwrap_or(0))?;
    // We always write `terms`, so in a file that has them a bad field is damage.
    if fields.contains_key("terms") {
        return Err(damaged());
    }
    let ours = ["baseline", "pause", "waiting", "owner", "usage", "progress", "edits", "verification", "queue"];
    for name in ours {
        if let Some(value) = fields.shift_remove(name) {
            fields.insert(format!("original_{name}"), value);
        }
    }
    serde_json::from_str(&Value::Object(fields).to_string()).map_err(|_| damaged())
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub(super) fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(input: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(input)?.unwrap_or_default())
}

pub(super) fn texts<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    Value::deserialize(input).map(into_texts)
}

pub(super) fn into_texts(value: Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) if text.is_empty() => Vec::new(),
        Value::String(text) => vec![text],
        Value::Array(values) => values.into_iter().flat_map(into_texts).collect(),
        other => vec![other.to_string()],
    }
}
