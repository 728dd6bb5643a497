//! Claude Code's API errors, which its stream, transcript and hooks spell in three ways.

use serde::Deserialize;
use serde_json::Value;

use crate::goal::fault::{Fault, Kind};
use crate::host::api_error;

/// What a row says of its error besides the words.
#[derive(Default, Deserialize)]
struct Fields {
    #[serde(alias = "apiErrorStatus")]
    api_error_status: Option<u16>,
    #[serde(default)]
    error: Value,
    #[serde(alias = "apiError")]
    api_error: Option<String>,
    #[serde(default, alias = "apiErrorParams")]
    api_error_params: Value,
    terminal_reason: Option<String>,
}

/// `row` is a result, a transcript's row or a StopFailure hook's input.
pub fn fault(row: &[u8], message: &str) -> Fault {
    let fields: Fields = serde_json::from_slice(row).unwrap_or_default();
    let status = fields.api_error_status.or(match fields.error.as_str() {
        Some("rate_limit") => Some(429),
        Some("server_error" | "overloaded") => Some(500),
        Some("authentication_failed") => Some(401),
        Some("billing_error" | "invalid_request") => Some(400),
        _ => None,
    });
    let worded = api_error::classify(status, message);
    let is_full = fields.api_error_params.get("context_full").is_some()
        || matches!(fields.terminal_reason.as_deref(), Some("prompt_too_long" | "blocking_limit"));
    let kind = match (reset(&fields.api_error_params["rate_limit_info"]), worded.kind) {
        _ if is_full => Kind::FullContext,
        (Some(reset), _) => Kind::Quota(Some(reset)),
        (None, Kind::RateLimit) if fields.api_error.as_deref() == Some("usage_limit_reached") => Kind::Quota(None),
        (None, kind) => kind,
    };
    Fault { kind, ..worded }
}

/// When the limit lifts, if it stops requests. One that extra usage pays for is `rejected` too, and stops none.
pub fn reset(limit: &Value) -> Option<i64> {
    let is_paid_for = limit["isUsingOverage"] == true
        || limit["overageStatus"].as_str().is_some_and(|status| status.starts_with("allowed"));
    if limit["status"] == "rejected" && !is_paid_for { limit["resetsAt"].as_i64() } else { None }
}
