//! A script called `claude` that prints what the real one prints in headless mode.

use std::process::Child;

use serde_json::{Value, json};

use crate::gate::project::{OBJECTIVE, PASS, Project, finish};
use crate::support::Outcome;

fn row(value: Value) -> String {
    format!("cat <<'ROW'\n{value}\nROW\n")
}

/// Names the conversation: the resumed one, or `talk-N` on the Nth call.
pub const OPENS: &str = r#"echo "{\"type\":\"system\",\"subtype\":\"init\",\"session_id\":\"${resumed:-talk-$call}\"}"
"#;

/// A reply of `tokens` with one shell call, and that call's result.
pub fn calls(command: &str, returned: &str, tokens: u64) -> String {
    let content = json!([{ "type": "tool_use", "id": format!("call {command}"), "name": "Bash", "input": { "command": command } }]);
    let usage = json!({ "input_tokens": tokens, "output_tokens": 0, "cache_read_input_tokens": 9000 });
    let result = json!([{ "type": "tool_result", "content": returned }]);
    row(
        json!({ "type": "assistant", "message": { "id": format!("reply {command}"), "content": content, "usage": usage } }),
    ) + &row(json!({ "type": "user", "message": { "role": "user", "content": result } }))
}

pub fn ends(message: &str) -> String {
    ends_with(json!({ "result": message }))
}

pub fn ends_with(fields: Value) -> String {
    let mut result = json!({ "type": "result", "subtype": "success", "is_error": false, "permission_denials": [] });
    result.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    row(result)
}

/// A whole turn with no tool call.
pub fn says(message: &str) -> String {
    OPENS.to_owned() + &ends(message)
}

/// The real one calls an API error a success too.
pub fn fails(status: u16, message: &str) -> String {
    let result = ends_with(json!({ "is_error": true, "api_error_status": status, "result": message }));
    format!("{OPENS}{result}exit 1\n")
}

pub fn hits_the_usage_limit(resets_at: u64) -> String {
    let limit = json!({ "status": "rejected", "resetsAt": resets_at });
    row(json!({ "type": "rate_limit_event", "rate_limit_info": limit })) + &fails(429, "You've hit your limit")
}

/// Plays one step on each call as the worker, the last one from then on. As the judge it passes.
pub fn claude(steps: &[String]) -> Project {
    let project = Project::new();
    let verdict = ends_with(json!({ "structured_output": serde_json::from_str::<Value>(PASS).unwrap() }));
    let case = |(index, step): (usize, &String)| {
        let pattern = if index + 1 == steps.len() { "*".into() } else { (index + 1).to_string() };
        format!("{pattern})\n{step}\n;;\n")
    };
    let steps: String = steps.iter().enumerate().map(case).collect();
    let script = format!(
        r#"case "$*" in *--json-schema*)
cat > $OUT/packet; echo "$*" >> $OUT/judged; sleep ${{JUDGE_SECONDS:-0}}
{verdict}exit;; esac
printf '[%s]' "$@" >> $OUT/calls; echo >> $OUT/calls; call=$(($(wc -l < $OUT/calls)))
cat > $OUT/brief.$call
for word; do [ "$last" = --resume ] && resumed=$word; last=$word; done
case $call in
{steps}esac"#
    );
    project.script("claude", &script);
    project
}

pub fn start(project: &Project, arguments: &[&str]) -> Child {
    project.spawn(&[&["run", OBJECTIVE, "--agent", "claude"], arguments].concat())
}

pub fn run(project: &Project, arguments: &[&str]) -> Outcome {
    finish(start(project, arguments))
}
