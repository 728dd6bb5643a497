//! What the tools answer.

use goal_state::app::Error;
use goal_state::app::driver::tick::{Recorded, Tick};
use goal_state::goal::command::Dialect;
use goal_state::goal::turn::Stale;
use goal_state::view::card::{Card, State};
use goal_state::view::{json, line};
use serde_json::{Value, json};

use crate::cli::out::error_json;

/// The answer goes into a model's context, so the history is cut.
const RECENT_TURNS: usize = 5;

/// As `show --json` has it.
pub fn goal(card: Card) -> Value {
    let mut recent: Vec<_> = card.goal.history.entries().rev().take(RECENT_TURNS).collect();
    recent.reverse();
    let mut goal = json::listed(Ok(card));
    goal["history"] = json!(recent);
    goal
}

pub fn no_goal(error: &Error) -> Value {
    json!({ "goal": null, "message": error.to_string(), "next": "Call create_goal only if the user has asked for a goal." })
}

/// Where the goal stands. `said` takes the place of its news.
pub fn standing(said: Option<String>, tick: Tick) -> Value {
    let message = said.unwrap_or_else(|| line::news(&tick.card, Dialect::SHELL));
    let mut reply = with_next_turn(json!({ "goal": null, "message": message }), &tick);
    reply["goal"] = goal(tick.card);
    reply
}

/// What became of the turn's goal. The next turn may be of the goal that was queued after it.
pub fn decision(Recorded { finished, .. }: &Recorded, next: &Tick) -> Value {
    let ended = finished.as_ref().unwrap_or(&next.card);
    let news: Vec<_> = finished.iter().chain([&next.card]).map(|card| line::news(card, Dialect::SHELL)).collect();
    let decision = json!({
        "status": ended.goal.status,
        "reason": json::reason(ended),
        "verified": ended.goal.is_verified(),
        "message": news.join("\n"),
    });
    with_next_turn(decision, next)
}

fn with_next_turn(mut reply: Value, Tick { card, brief, driven }: &Tick) -> Value {
    if let Some(brief) = brief {
        reply["goal_id"] = card.goal.goal_id.as_str().into();
        reply["turn"] = card.goal.next_turn().into();
        reply["brief"] = brief.as_str().into();
    }
    let next = match (brief, driven, &card.state) {
        (Some(_), false, _) => "Follow the brief, then pass your report to update_goal with this goal_id and turn.",
        (Some(_), true, _) => "Follow the brief and end your message with the report. Don't call update_goal.",
        (None, true, _) => "Hooks or `goal-state run` drive this goal, and no turn is yours. Don't work on it.",
        (None, false, State::Blocked) => "Ask the user and stop. Pass their answer to get_goal in user_messages.",
        (None, false, State::Waiting { .. }) => {
            "Call get_goal when the wait is over. Nothing will wake you: if you stop, ask the user to prompt you then."
        }
        (None, false, State::Running | State::Ready | State::Stalled(_)) => "Call get_goal for the next turn.",
        (None, false, _) => "No turn is due. Give the user the message and stop working on the goal.",
    };
    reply["next"] = next.into();
    reply
}

/// Where the shell's hint names a command, this one names the tool, or leaves the step to the user.
pub fn failure(error: &Error) -> Value {
    let hint = match error {
        Error::Unfinished { .. } => {
            Some("get_goal carries it on; only the user can drop it, with `goal-state clear`".into())
        }
        Error::Stale(Stale::NotDue(_) | Stale::Removed) => Some("stop here; get_goal says why".into()),
        Error::Stale(_) => Some("drop this turn; get_goal gives the one that is due".into()),
        Error::Usage(_) => Some("nothing was changed; mend the arguments and call again".into()),
        Error::Owned { is_caller: true, .. } => error.hint(Dialect::SHELL),
        _ => error.hint(Dialect::SHELL).map(|hint| format!("tell the user: {hint}")),
    };
    json!({ "error": error_json(error, hint) })
}
