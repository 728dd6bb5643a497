//! Reading the judge's answer.

use serde::Deserialize;

use super::text;

pub const SCHEMA: &str = r#"{"type":"object","properties":{"ok":{"type":"boolean"},"reason":{"type":"string"},"impossible":{"type":"boolean"}},"required":["ok","reason","impossible"],"additionalProperties":false}"#;

/// A judge's answer is a few sentences; only this much of its end is read.
pub const MAX_BYTES: usize = 64 << 10;
/// How many bytes failed attempts may read in all, since nested objects make each read to the end.
const MOST_WASTED: usize = 4 * MAX_BYTES;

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
    /// Finds the verdict, bare or wrapped in a fence or prose. Among several, a refusal wins; and no pass counts
    /// beside a malformed answer that may be a refusal, since it may only be quoted there.
    pub fn find(output: &str) -> Result<Self, String> {
        let mut rest = text::tail(output, MAX_BYTES);
        let mut found: Option<Self> = None;
        let mut garbled = false;
        let mut wasted = 0;
        while let Some(start) = rest.find('{') {
            let mut unread = &rest.as_bytes()[start..];
            let Ok(answer) = Answer::deserialize(&mut serde_json::Deserializer::from_reader(&mut unread)) else {
                wasted += rest.len() - start - unread.len();
                if wasted > MOST_WASTED {
                    found = None;
                    break;
                }
                rest = &rest[start + 1..];
                garbled |= rest.split('{').next().is_some_and(may_refuse);
                continue;
            };
            rest = &rest[rest.len() - unread.len()..];
            let impossible = answer.impossible.unwrap_or(false);
            let reason = answer.reason.filter(|reason| !reason.trim().is_empty());
            let reason = text::excerpt(reason.as_deref().unwrap_or("no reason given"), 3000);
            if found.as_ref().is_none_or(|earlier| earlier.ok || !answer.ok) {
                found = Some(Self { ok: answer.ok && !impossible, reason, impossible });
            }
        }
        let found = found.filter(|verdict| !(verdict.ok && garbled));
        found.ok_or_else(|| {
            format!(
                "its answer holds no clear verdict, such as {{\"ok\": false, \"reason\": \"why\"}}: {:?}",
                text::excerpt(output, 200)
            )
        })
    }
}

fn may_refuse(text: &str) -> bool {
    let mut values = text.split("\"ok\"").skip(1).filter_map(|after| after.trim_start().strip_prefix(':'));
    values.any(|value| !value.trim_start().starts_with("true"))
}
