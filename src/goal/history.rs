use std::borrow::Cow;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::format;
use super::suite::Counts;

/// Every recorded turn. Entries stay as they were written, which keeps their unknown fields
/// and makes a long history cheap to load and save.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct History(Arc<Vec<Box<RawValue>>>);

/// One recorded turn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Entry {
    pub turn: u64,
    pub ts: String,
    pub actions: Vec<String>,
    /// The worker's own words.
    pub outcome: String,
    /// What the runtime made of the turn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decision: Option<String>,
    /// What the tests said after it, if the checks ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests: Option<Counts>,
}

impl History {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn last_turn(&self) -> u64 {
        self.last().map_or(0, |entry| entry.turn).max(self.0.len() as u64)
    }

    pub fn last(&self) -> Option<Entry> {
        self.entries().next_back()
    }

    pub fn entries(&self) -> impl DoubleEndedIterator<Item = Entry> + ExactSizeIterator {
        self.0.iter().enumerate().map(|(index, raw)| Entry::read(raw, index as u64 + 1))
    }

    /// For a copy that is only looked at: frees all but the last entry, and the turn count stays.
    pub fn keep_last(&mut self) {
        let last = self.last().map(|entry| Entry { turn: self.last_turn(), ..entry });
        self.0 = Arc::default();
        last.inspect(|entry| self.push(entry));
    }

    pub(super) fn push(&mut self, entry: &Entry) {
        Arc::make_mut(&mut self.0).push(to_raw_value(entry).expect("an entry is plain data"));
    }
}

impl Entry {
    /// A model may have written the entry, so any shape reads as something.
    fn read(raw: &RawValue, position: u64) -> Self {
        let mut entry = match serde_json::from_str(raw.get()).unwrap_or_default() {
            Value::Object(fields) => Value::Object(fields),
            other => serde_json::json!({ "outcome": other }),
        };
        let tests = serde_json::from_value(entry["tests"].take()).ok();
        let mut text = |key: &str| format::into_texts(entry[key].take());
        Self {
            turn: text("turn").first().and_then(|number| number.parse().ok()).unwrap_or(position),
            ts: text("ts").concat(),
            actions: text("actions"),
            outcome: text("outcome").join("; "),
            decision: text("decision").pop(),
            tests,
        }
    }
}

impl JsonSchema for History {
    fn schema_name() -> Cow<'static, str> {
        "History".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        Vec::<Entry>::json_schema(generator)
    }
}
