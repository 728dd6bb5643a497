//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::{Response, new_id};
use crate::rig::Request;
use crate::rig::step::{Part, Usage};

pub fn reply(parts: &[Part], tokens: Usage, request: &Request) -> Response {
    let calls_a_tool = parts.iter().any(|part| matches!(part, Part::Call { .. }));
    let stop_reason = if calls_a_tool { "tool_use" } else { "end_turn" };
    let usage = |output: u64| {
        json!({
            "input_tokens": tokens.input,
            "output_tokens": output,
            "cache_read_input_tokens": tokens.cache_read,
            "cache_creation_input_tokens": tokens.cache_write,
        })
    };
    let message = |content: Vec<Value>, stop_reason: Option<&str>, output: u64| {
        json!({
            "id": new_id("msg"),
            "type": "message",
            "role": "assistant",
            "model": request.body["model"],
            "content": content,
            "stop_reason": stop_reason,
            "usage": usage(output),
        })
    };
    if request.body["stream"] != true {
        return Response::json(message(parts.iter().map(block).collect(), Some(stop_reason), tokens.output));
    }
    let mut events = vec![json!({ "type": "message_start", "message": message(Vec::new(), None, 1) })];
    events.extend(parts.iter().enumerate().flat_map(block_events));
    events.push(
        json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason }, "usage": usage(tokens.output) }),
    );
    events.push(json!({ "type": "message_stop" }));
    Response::events(events)
}

fn block(part: &Part) -> Value {
    match part {
        Part::Text(text) => json!({ "type": "text", "text": text }),
        Part::Call { name, input } => {
            json!({ "type": "tool_use", "id": new_id("toolu"), "name": name, "input": input })
        }
    }
}

fn block_events((index, part): (usize, &Part)) -> [Value; 3] {
    let (empty, delta) = match part {
        Part::Text(text) => (Part::Text(String::new()), json!({ "type": "text_delta", "text": text })),
        Part::Call { name, input } => (
            Part::Call { name: name.clone(), input: json!({}) },
            json!({ "type": "input_json_delta", "partial_json": input.to_string() }),
        ),
    };
    [
        json!({ "type": "content_block_start", "index": index, "content_block": block(&empty) }),
        json!({ "type": "content_block_delta", "index": index, "delta": delta }),
        json!({ "type": "content_block_stop", "index": index }),
    ]
}

pub fn error(status: u16, message: &str) -> Value {
    let kind = match status {
        400 => "invalid_request_error",
        401 => "authentication_error",
        402 => "billing_error",
        403 => "permission_error",
        429 => "rate_limit_error",
        529 => "overloaded_error",
        _ => "api_error",
    };
    json!({ "type": "error", "error": { "type": kind, "message": message } })
}
