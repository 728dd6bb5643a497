//! Reading the judge's answer.

use serde::Deserialize;

use super::text;

pub const SCHEMA: &str = r#"{"type":"object","properties":{"ok":{"type":"boolean"},"reason":{"type":"string"},"impossible":{"type":"boolean"}},"required":["ok","reason","impossible"],"additionalProperties":false}"#;

/// A judge's answer is a few sentences; only this much of its end is read.
pub const MAX_BYTES: usize = 64 << 10;

#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub ok: bool,
    pub reason: String,
    pub impossible: bool,
}

#[derive(Deserialize)]
struct Answer {
    ok: bool,
    reason: Option<String>,
    impossible: Option<bool>,
}

impl Verdict {
    /// Finds the verdict, bare or wrapped in a fence or prose. Among several, a refusal wins.
    pub fn find(output: &str) -> Result<Self, String> {
        let mut rest = text::tail(output, MAX_BYTES);
        let mut found: Option<Self> = None;
        while let Some(start) = rest.find('{') {
            let mut answers = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Answer>();
            let Some(Ok(answer)) = answers.next() else {
                rest = &rest[start + 1..];
                continue;
            };
            rest = &rest[start + answers.byte_offset()..];
            let impossible = answer.impossible.unwrap_or(false);
            let reason = answer.reason.filter(|reason| !reason.trim().is_empty());
            let reason = text::excerpt(reason.as_deref().unwrap_or("no reason given"), 1000);
            if found.as_ref().is_none_or(|earlier| earlier.ok || !answer.ok) {
                found = Some(Self { ok: answer.ok && !impossible, reason, impossible });
            }
        }
        found.ok_or_else(|| format!("its answer holds no verdict: {:?}", text::excerpt(output, 200)))
    }
}
