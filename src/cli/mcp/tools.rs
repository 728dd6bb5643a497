//! The three tools. Their descriptions, and the comments on their arguments, are what the model reads.

use goal_state::app::Error;
use goal_state::app::driver::mcp::Connection;
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::reply;

pub const GET: &str = "get_goal";
pub const CREATE: &str = "create_goal";
pub const UPDATE: &str = "update_goal";

pub const INSTRUCTIONS: &str = "Keeps you on one goal per git branch until it is proven met. Work as a brief says, \
    end the turn with update_goal, and go on for as long as it returns another brief. When the user writes during a \
    goal, first pass their words to get_goal. Only the user resumes, edits, accepts or clears a goal.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Get {
    /// All that the user has written since the last update_goal, word for word, oldest first.
    #[serde(default)]
    user_messages: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Create {
    /// What is to be true at the end, in the user's own words.
    objective: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Update {
    /// As it came with the brief.
    goal_id: String,
    /// As it came with the brief.
    turn: u64,
    /// In the form that the brief gives: a `GOAL working|done|blocked|waiting|impossible: ...` line and, under done, the audit.
    report: String,
    /// What you did in this turn, one short line each.
    #[serde(default)]
    actions: Vec<String>,
}

pub fn all() -> Vec<Tool> {
    vec![
        tool::<Get>(
            GET,
            "Get this branch's goal and, if a turn is due, begin it: the result then has its goal_id, turn and brief. \
             Call it to carry on a goal, and whenever the user has written during one.",
            true,
        ),
        tool::<Create>(
            CREATE,
            "Set this branch's goal and get the first brief. Call it only when the user has explicitly asked for a \
             goal, never for an ordinary task. It fails while there is an unfinished goal.",
            false,
        ),
        tool::<Update>(
            UPDATE,
            "End a turn with your report. The runtime runs the user's checks and decides whether the goal is met. \
             If the result has a brief, go on with it at once.",
            false,
        ),
    ]
}

fn tool<Arguments: JsonSchema + 'static>(name: &'static str, description: &'static str, repeatable: bool) -> Tool {
    let hints = ToolAnnotations::new().destructive(false).idempotent(repeatable).open_world(false);
    Tool::new(name, description, JsonObject::new()).with_input_schema::<Arguments>().annotate(hints)
}

fn parse<Arguments: DeserializeOwned>(mut arguments: JsonObject) -> Result<Arguments, Error> {
    // Some models send null for what they leave out.
    arguments.retain(|_, value| !value.is_null());
    serde_json::from_value(arguments.into()).map_err(|why| Error::Usage(format!("wrong arguments: {why}")))
}

pub fn get(connection: &Connection, arguments: JsonObject) -> Result<Value, Error> {
    match connection.get(&parse::<Get>(arguments)?.user_messages) {
        Err(none @ Error::NoGoal { .. }) => Ok(reply::no_goal(&none)),
        tick => Ok(reply::standing(None, tick?)),
    }
}

pub fn create(connection: &Connection, arguments: JsonObject) -> Result<Value, Error> {
    let (said, tick) = connection.create(parse::<Create>(arguments)?.objective)?;
    Ok(reply::standing(Some(said), tick))
}

pub fn update(connection: &Connection, arguments: JsonObject) -> Result<Value, Error> {
    let Update { goal_id, turn, report, actions } = parse(arguments)?;
    let (recorded, next) = connection.update(&goal_id, turn, &report, &actions)?;
    Ok(reply::decision(&recorded, &next))
}
