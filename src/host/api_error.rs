//! The one place where the words of a provider's error are read.

use crate::goal::fault::{Fault, Kind};
use crate::goal::{amount, text};

const QUOTA: [&str; 8] = [
    "usage limit",
    "usage_limit",
    "usagelimit",
    "hit your",
    "limit reached|",
    "weekly limit",
    "daily quota",
    "exhausted your",
];
/// No wait mends these, though they may come with a 429 or be worded like a usage limit.
const FINAL: [&str; 7] = [
    "insufficient_quota",
    "out of credits",
    "out of budget",
    "available balance",
    "credit balance",
    "spend cap",
    "could not be refreshed",
];
const PERSON: [&str; 13] = [
    "authenticat",
    "unauthorized",
    "api key",
    "api_key",
    "/login",
    "log in",
    "logged in",
    "billing",
    "upgrade to plus",
    "payment",
    "not trusted",
    "trusted directory",
    "model_not_found",
];

/// Sorts a host's API error by its HTTP status, if it gave one, and its wording.
pub fn classify(status: Option<u16>, message: &str) -> Fault {
    let lower = text::head(message, 2000).to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    let known = |word: &str| word.parse().ok().filter(|code| matches!(code, 400..=404 | 429 | 500..=529));
    let status = status.or_else(|| lower.split(|c: char| !c.is_ascii_alphanumeric()).find_map(known));
    let kind = match status {
        _ if says(&FINAL) => Kind::NeedsPerson,
        _ if says(&QUOTA) => Kind::Quota(lower.rsplit_once('|').and_then(|(_, time)| time.trim().parse().ok())),
        Some(429) => Kind::RateLimit,
        Some(400..=404) => Kind::NeedsPerson,
        Some(500..) => Kind::Transient,
        _ if says(&PERSON) => Kind::NeedsPerson,
        _ if says(&["rate limit", "rate_limit"]) => Kind::RateLimit,
        _ => Kind::Transient,
    };
    Fault { retry_after: stated_delay(&lower), ..Fault::new(kind, message) }
}

fn stated_delay(message: &str) -> Option<u64> {
    let (_, rest) = ["try again in ", "reset after ", "resets in "].iter().find_map(|lead| message.split_once(lead))?;
    let delay = rest.split(['.', ';', '(']).next()?.replace(" and ", " ").replace(',', "");
    amount::parse_seconds(&delay).ok()
}
