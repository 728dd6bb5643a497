//! OpenAI's Chat Completions and Responses APIs.

use serde_json::{Value, json};

use super::{Response, new_id};
use crate::rig::Request;
use crate::rig::step::{Part, Step, Usage, tool};

pub fn chat_completion(parts: &[Part], tokens: Usage, request: &Request) -> Response {
    let mut message = json!({ "role": "assistant" });
    let mut calls = Vec::new();
    for part in parts {
        match part {
            Part::Text(text) => message["content"] = json!([message["content"].as_str().unwrap_or(""), text].concat()),
            Part::Call { name, input } => calls.push(json!({
                "index": calls.len(),
                "id": new_id("call"),
                "type": "function",
                "function": { "name": name, "arguments": input.to_string() },
            })),
        }
    }
    let finish = if calls.is_empty() { "stop" } else { "tool_calls" };
    if !calls.is_empty() {
        message["tool_calls"] = calls.into();
    }
    let usage = json!({
        "prompt_tokens": tokens.all_input(),
        "prompt_tokens_details": { "cached_tokens": tokens.cache_read },
        "completion_tokens": tokens.output,
        "total_tokens": tokens.all_input() + tokens.output,
    });
    let (id, model) = (new_id("chatcmpl"), &request.body["model"]);
    let envelope = |object: &str, choice: Value, usage: Value| json!({ "id": id, "object": object, "created": 1, "model": model, "choices": [choice], "usage": usage });
    if request.body["stream"] != true {
        let choice = json!({ "index": 0, "message": message, "finish_reason": finish });
        return Response::json(envelope("chat.completion", choice, usage));
    }
    let mut response = Response::events([
        envelope("chat.completion.chunk", json!({ "index": 0, "delta": message, "finish_reason": null }), Value::Null),
        envelope("chat.completion.chunk", json!({ "index": 0, "delta": {}, "finish_reason": finish }), usage),
    ]);
    response.body.push_str("data: [DONE]\n\n");
    response
}

pub fn response(parts: &[Part], tokens: Usage) -> Response {
    let id = new_id("resp");
    let usage = json!({
        "input_tokens": tokens.all_input(),
        "input_tokens_details": { "cached_tokens": tokens.cache_read },
        "output_tokens": tokens.output,
        "output_tokens_details": { "reasoning_tokens": 0 },
        "total_tokens": tokens.all_input() + tokens.output,
    });
    let mut events = vec![json!({ "type": "response.created", "response": { "id": id } })];
    for (index, part) in parts.iter().enumerate() {
        events.push(json!({ "type": "response.output_item.done", "output_index": index, "item": output_item(part) }));
    }
    events.push(json!({ "type": "response.completed", "response": { "id": id, "usage": usage } }));
    Response::events(events)
}

fn output_item(part: &Part) -> Value {
    match part {
        Part::Text(text) => json!({
            "type": "message",
            "id": new_id("msg"),
            "role": "assistant",
            "content": [{ "type": "output_text", "text": text }],
        }),
        Part::Call { name, input: Value::String(text) } => {
            json!({ "type": "custom_tool_call", "call_id": new_id("call"), "name": name, "input": text })
        }
        Part::Call { name, input } => {
            let (namespace, name) = name.rsplit_once('.').map_or((None, &**name), |(space, name)| (Some(space), name));
            json!({
                "type": "function_call",
                "call_id": new_id("call"),
                "namespace": namespace,
                "name": name,
                "arguments": input.to_string(),
            })
        }
    }
}

/// With OpenAI's own models, Codex offers its tools as JavaScript functions inside one `exec` tool.
pub fn is_code_mode(request: &Request) -> bool {
    let mut items = request.body["input"].as_array().into_iter().flatten();
    items.any(|item| item["type"] == "additional_tools" && item.to_string().contains("### `exec_command`"))
}

pub fn codex_shell(request: &Request, command: &str) -> Step {
    // A login shell would replace the sealed PATH.
    let input = json!({ "cmd": command, "login": false });
    if is_code_mode(request) {
        tool("exec", format!("text(await tools.exec_command({input}))").into())
    } else {
        tool("exec_command", input)
    }
}

pub fn error(status: u16, message: &str) -> Value {
    let kind = match status {
        400 => "invalid_request_error",
        401 => "invalid_api_key",
        429 => "rate_limit_exceeded",
        _ => "server_error",
    };
    json!({ "error": { "message": message, "type": kind, "code": kind } })
}
