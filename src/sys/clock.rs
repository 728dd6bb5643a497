use std::sync::LazyLock;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::{env, platform};
use crate::goal::live::Now;
use crate::goal::timestamp::Timestamp;

/// `GOAL_STATE_CLOCK_SKEW=WALL,AWAKE` moves the two clocks by that many seconds, so that tests need not wait.
static SKEW: LazyLock<(i64, u64)> = LazyLock::new(|| {
    let parse = |skew: String| {
        let (wall, awake) = skew.split_once(',')?;
        Some((wall.parse().ok()?, awake.parse().ok()?))
    };
    env::var("GOAL_STATE_CLOCK_SKEW").and_then(parse).unwrap_or_default()
});

pub fn now() -> Timestamp {
    Timestamp::from_unix(now_micros() / 1_000_000)
}

pub fn read_all() -> Now {
    Now { wall: now(), awake: awake(), file_ns: file_time_ceiling_ns() }
}

pub fn now_micros() -> i64 {
    i64::try_from(platform::wall_time().as_micros())
        .unwrap_or(i64::MAX)
        .saturating_add(SKEW.0.saturating_mul(1_000_000))
}

/// Time that the machine has been awake: the same in every process, and deaf to changes of the date.
pub fn awake() -> Duration {
    platform::awake_time().saturating_add(Duration::from_secs(SKEW.1))
}

/// No file written until now has a later time.
pub fn file_time_ceiling_ns() -> i64 {
    platform::wall_time().as_nanos().try_into().unwrap_or(i64::MAX)
}

/// No file written from now on has an earlier time.
pub fn file_time_ms() -> i64 {
    platform::file_time().as_millis().try_into().unwrap_or(i64::MAX)
}

pub(super) fn nanos(time: Option<SystemTime>) -> i64 {
    time.and_then(|time| time.duration_since(UNIX_EPOCH).ok()?.as_nanos().try_into().ok()).unwrap_or(0)
}
