use std::borrow::Cow;
use std::fmt;

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An RFC 3339 time, to the second. One without a zone is read as UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Cow<str>", into = "String")]
pub struct Timestamp(i64);

impl Timestamp {
    /// The last second of the year 9999, past which RFC 3339 has no spelling.
    const LATEST: i64 = 253_402_300_799;

    pub fn from_unix(seconds: i64) -> Self {
        Self(seconds.clamp(0, Self::LATEST))
    }

    pub fn unix(self) -> i64 {
        self.0
    }

    pub fn plus(self, seconds: u64) -> Self {
        Self::from_unix(self.0.saturating_add_unsigned(seconds))
    }

    /// Zero if the clock has gone back.
    pub fn seconds_since(self, earlier: Self) -> u64 {
        u64::try_from(self.0 - earlier.0).unwrap_or(0)
    }
}

impl TryFrom<Cow<'_, str>> for Timestamp {
    type Error = String;

    fn try_from(text: Cow<'_, str>) -> Result<Self, String> {
        let text = text.trim();
        let naive = || {
            let text = text.replacen(' ', "T", 1);
            let text = text.trim_end_matches('Z');
            text.parse::<NaiveDateTime>()
                .or_else(|_| NaiveDateTime::parse_from_str(text, "%Y-%m-%dT%H:%M"))
                .or_else(|_| text.parse::<NaiveDate>().map(|date| date.and_time(NaiveTime::MIN)))
        };
        let to_the_minute = |_| DateTime::parse_from_str(text, "%Y-%m-%dT%H:%M%#z").map(|time| time.to_utc());
        let time = text.parse::<DateTime<Utc>>().or_else(to_the_minute).or_else(|_| naive().map(|time| time.and_utc()));
        time.map(|time| Self::from_unix(time.timestamp()))
            .map_err(|_| format!("{:?} is not a time like 2027-01-02T09:00:00Z", super::text::excerpt(text, 40)))
    }
}

impl From<Timestamp> for String {
    fn from(time: Timestamp) -> Self {
        DateTime::from_timestamp(time.0, 0).unwrap_or_default().to_rfc3339_opts(SecondsFormat::Secs, true)
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&String::from(*self))
    }
}
