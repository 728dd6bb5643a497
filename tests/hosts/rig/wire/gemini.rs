//! Google's generateContent API.

use serde_json::{Value, json};

use super::Response;
use crate::rig::Request;
use crate::rig::step::{Part, Usage};

pub fn reply(parts: &[Part], tokens: Usage, request: &Request) -> Response {
    let encode = |part: &Part| match part {
        Part::Text(text) => json!({ "text": text }),
        Part::Call { name, input } => json!({ "functionCall": { "name": name, "args": input } }),
    };
    let parts: Value = parts.iter().map(encode).collect();
    let reply = json!({
        "candidates": [{ "index": 0, "content": { "role": "model", "parts": parts }, "finishReason": "STOP" }],
        "usageMetadata": {
            "promptTokenCount": tokens.all_input(),
            "cachedContentTokenCount": tokens.cache_read,
            "candidatesTokenCount": tokens.output,
            "totalTokenCount": tokens.all_input() + tokens.output,
        },
    });
    if request.path.ends_with(":streamGenerateContent") { Response::events([reply]) } else { Response::json(reply) }
}

pub fn error(status: u16, message: &str) -> Value {
    let kind = match status {
        400 => "INVALID_ARGUMENT",
        401 => "UNAUTHENTICATED",
        403 => "PERMISSION_DENIED",
        429 => "RESOURCE_EXHAUSTED",
        _ => "INTERNAL",
    };
    json!({ "error": { "code": status, "message": message, "status": kind } })
}
