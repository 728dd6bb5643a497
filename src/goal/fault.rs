//! Failures of the agent's model or process, and what to do about each.

use super::pause::{Halt, Reason};
use super::{amount, text};

const RETRIES: u32 = 3;
/// How often to ask again when a usage limit doesn't say when it lifts.
const QUOTA_POLL_SECONDS: u64 = 15 * 60;
/// How often when that time has passed by our clock, which may be ahead of the provider's.
const OVERDUE_POLL_SECONDS: u64 = 60;

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub kind: Kind,
    /// In the host's own words.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Transient,
    /// The agent went quiet and was stopped. That was wait enough.
    Silent,
    /// A 429 that may pass by itself; if it doesn't, it is a usage limit.
    RateLimit,
    /// A usage limit, with the Unix time of its reset if the host gave one.
    Quota(Option<i64>),
    /// Login, billing or setup.
    NeedsPerson,
}

#[derive(Clone, Copy, Debug)]
pub struct RetryPolicy {
    /// The first delay in seconds; each later one is four times the last.
    pub first_delay: u64,
    pub wait_for_quota: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Remedy {
    Retry { seconds: u64 },
    AwaitQuota { seconds: u64 },
    Pause(Halt),
}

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

impl Fault {
    pub fn new(kind: Kind, message: &str) -> Self {
        Self { kind, message: text::excerpt(message, 500) }
    }

    pub fn silent(seconds: u64) -> Self {
        Self::new(Kind::Silent, &format!("it timed out, silent for {} (--turn-timeout)", amount::duration(seconds)))
    }

    /// Sorts a host's API error by its HTTP status, if it gave one, and its wording.
    pub fn from_api(status: Option<u16>, message: &str) -> Self {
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
        Self::new(kind, message)
    }

    /// What to do after `earlier` failures in a row before this one.
    pub fn remedy(&self, earlier: u32, policy: RetryPolicy, now_unix: i64) -> Remedy {
        match self.kind {
            Kind::Silent if earlier < RETRIES => Remedy::Retry { seconds: 0 },
            Kind::Transient | Kind::RateLimit if earlier < RETRIES => {
                Remedy::Retry { seconds: policy.first_delay.saturating_mul(4u64.pow(earlier)) }
            }
            Kind::RateLimit | Kind::Quota(_) if policy.wait_for_quota => {
                Remedy::AwaitQuota { seconds: self.seconds_to_reset(now_unix).unwrap_or(QUOTA_POLL_SECONDS) }
            }
            _ => Remedy::Pause(self.halt(earlier)),
        }
    }

    /// The pause for this fault, after `retries` of ours.
    pub fn halt(&self, retries: u32) -> Halt {
        let what = match self.kind {
            Kind::RateLimit | Kind::Quota(_) => "the host hit a rate or usage limit".into(),
            Kind::Transient | Kind::Silent if retries > 0 => format!("the agent failed {} times in a row", retries + 1),
            Kind::Transient | Kind::Silent | Kind::NeedsPerson => "the agent failed".into(),
        };
        Reason::Error.because(format!("{what}: {}", self.message))
    }

    fn seconds_to_reset(&self, now_unix: i64) -> Option<u64> {
        let stated = || {
            let lower = self.message.to_lowercase();
            let (_, rest) =
                ["try again in ", "reset after ", "resets in "].iter().find_map(|lead| lower.split_once(lead))?;
            amount::parse_seconds(rest.split(['.', ';', '(']).next()?.replace(" and ", " ").replace(',', "").as_str())
                .ok()
        };
        match self.kind {
            Kind::Quota(Some(reset)) => {
                Some(u64::try_from(reset.saturating_sub(now_unix)).map_or(OVERDUE_POLL_SECONDS, |wait| wait + 1))
            }
            _ => stated().map(|seconds| seconds.max(1)),
        }
    }
}
