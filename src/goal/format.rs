//! The goal file as text, including the liberties that people and models take with it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::amendments::Kind;
use super::{Actor, Goal, Status};

pub const MAX_BYTES: u64 = 64 << 20;
/// The fields that we add to the original skill's format, but for `terms`.
const ADDITIONS: &str = "branch work_branch baseline pause waiting owner usage progress amendments handover edits verification queue follows";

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
        let mut goal: Self =
            serde_json::from_str(&with_strays_renamed(text)).map_err(|error| diagnose(text, &error))?;
        refuse_newer(goal.schema_version.into())?;
        goal.schema_version = current_version();
        if let Some(message) = goal.progress.message.take() {
            goal.amend(&message, Kind::Resume, Actor::User, goal.updated_at);
        }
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

fn diagnose(text: &str, error: &serde_json::Error) -> FormatError {
    let version = serde_json::from_str::<Value>(text).ok().and_then(|file| file["schema_version"].as_u64());
    let damaged = || FormatError::Damaged(super::text::excerpt(&error.to_string(), 300));
    refuse_newer(version.unwrap_or(0)).err().unwrap_or_else(damaged)
}

/// The original skill's model is free to invent a field that has the name of one of ours.
/// Such a value is kept, under `original_<name>`.
fn with_strays_renamed(text: &str) -> Cow<'_, str> {
    let renamed = || {
        // We always write `terms`, so in a file that has them a bad field is damage.
        if memchr::memmem::rfind(text.as_bytes(), b"\"terms\":").is_some() {
            return None;
        }
        let fields: BTreeMap<String, &RawValue> = serde_json::from_str(text).ok()?;
        let is_stray = |name: &&str| fields.get(*name).is_some_and(|value| !means_ours(name, value));
        let strays: Vec<_> = ADDITIONS.split(' ').filter(is_stray).collect();
        if strays.is_empty() || fields.contains_key("terms") {
            return None;
        }
        let rename = |name: &str| if strays.contains(&name) { format!("original_{name}") } else { name.into() };
        let fields: BTreeMap<_, _> = fields.iter().map(|(name, value)| (rename(name), value)).collect();
        serde_json::to_string(&fields).ok()
    };
    renamed().map_or(Cow::Borrowed(text), Cow::Owned)
}

/// Whether the value reads as our field of that name with nothing lost. A receipt never does: only ours count.
fn means_ours(name: &str, value: &RawValue) -> bool {
    let Ok(value) = serde_json::from_str::<Value>(value.get()) else { return false };
    let time = "2000-01-01";
    let probe = json!({
        "goal_id": "", "objective": "probe", "status": "active", "created_at": time, "updated_at": time, name: value,
    });
    let Ok(goal) = serde_json::from_str::<Goal>(&probe.to_string()) else { return false };
    let saved = json!(goal);
    let is_kept = |key: &String| saved[name].get(key).is_some();
    value.is_null() || (name != "verification" && value.as_object().is_none_or(|fields| fields.keys().all(is_kept)))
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
