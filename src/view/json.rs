//! What programs read.

use serde::Serialize;
use serde_json::{Value, json};

use super::card::{Card, Listed, State};
use super::log::Log;
use crate::goal::history::{Entry, History};
use crate::goal::{Unknown, text};

/// A goal under the file's field names, with the objective unescaped.
#[derive(Serialize)]
pub struct GoalJson {
    #[serde(flatten)]
    fields: Unknown,
    /// Passed through as it was read, since it can be long.
    history: History,
}

impl GoalJson {
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(name.into(), value.into());
        self
    }
}

/// With the history, as `show` gives it.
pub fn goal(mut card: Card) -> GoalJson {
    let turns = card.goal.turns();
    let state = card.state.name();
    let why = card.why();
    let last_outcome = card.goal.history.last().map(|entry| entry.outcome);
    let history = std::mem::take(&mut card.goal.history);
    card.goal.usage.add(card.unsaved);
    let Ok(Value::Object(mut fields)) = serde_json::to_value(&card.goal) else { unreachable!("a goal is an object") };
    fields.shift_remove("history");
    let derived = [
        ("objective", card.goal.objective.as_str().into()),
        ("verified", card.goal.is_verified().into()),
        ("path", card.path.to_string_lossy().into()),
        ("state", state.into()),
        ("why", why.into()),
        ("needs_person", card.needs_person().into()),
        ("turns", turns.into()),
        ("last_outcome", last_outcome.into()),
        ("answer", card.goal.answer().into()),
        ("tree_changed", card.tree_changed.into()),
    ];
    fields.extend(derived.map(|(name, value): (&str, Value)| (name.into(), value)));
    GoalJson { fields, history }
}

/// Without the history, as `ls` gives it.
pub fn listed(goal: Listed) -> Value {
    match goal {
        Ok(card) => Value::Object(self::goal(card).fields),
        Err(damaged) => json!({
            "thread_id": damaged.thread_id,
            "path": damaged.path.to_string_lossy(),
            "state": "damaged",
            "needs_person": true,
            "error": damaged.error,
        }),
    }
}

pub fn log(log: Log) -> Value {
    let entry = |entry: Entry| {
        let mut value = json!(entry);
        if let Some(path) = log.outputs.get(&entry.turn) {
            value["output"] = path.to_string_lossy().into();
        }
        if let Some(changes) = log.changes.get(&entry.turn) {
            value["changes"] = json!(changes);
        }
        value
    };
    let history: Vec<_> = log.card.goal.history.entries().map(entry).collect();
    let mut value = listed(Ok(log.card));
    value["history"] = history.into();
    value["earlier"] = log.earlier.into();
    value
}

/// Why the loop ends or waits, in one word; `None` while it simply goes on.
pub fn reason(card: &Card) -> Option<&'static str> {
    match card.state {
        State::Paused => Some(card.goal.pause.as_ref().map_or("user", |pause| pause.reason.name())),
        State::Blocked | State::Waiting { .. } => Some(card.state.name()),
        State::Complete if card.goal.is_verified() => Some("verified"),
        State::Complete => Some("unverified"),
        _ => None,
    }
}

/// How a caller under ticks gets the next turn.
#[derive(Clone, Debug, Serialize)]
pub struct NextTick {
    command: String,
    wakeup: Wakeup,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Wakeup {
    prompt: &'static str,
    delay_seconds: u64,
    reason: String,
}

impl NextTick {
    const PROMPT: &str = "/goal continue";

    /// `None` when the loop should end. `starts_loop` is for the first turn's end.
    pub fn of(card: &Card, starts_loop: bool) -> Option<Self> {
        let goal = &card.goal;
        let reason =
            format!("continuing goal {}: {} (turn {})", goal.thread_id, goal.objective.excerpt(50), goal.next_turn());
        // The bounds are the host's; a longer wait takes several wake-ups.
        let wakeup =
            Wakeup { prompt: Self::PROMPT, delay_seconds: goal.seconds_to_wait(card.now).clamp(60, 3600), reason };
        let command = format!("{}{}", if starts_loop { "/loop " } else { "" }, Self::PROMPT);
        (goal.is_active() && goal.blockers.is_empty()).then_some(Self { command, wakeup })
    }

    pub fn text(&self) -> String {
        let call = json!(self.wakeup).to_string();
        let lead = "For the next turn, make this call or give the user this command, not both:";
        format!("{lead}\nScheduleWakeup({})\n{}\n", text::inert(&call), self.command)
    }
}
