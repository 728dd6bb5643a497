//! A thread's goals, turn by turn.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::{diff, show};
use crate::app::Error;
use crate::app::place::Place;
use crate::store::{Stored, Thread};
use crate::view::log::Log;

/// Oldest first. Without `all`, only the current goal, or the last one if there is none now.
/// Also says whether earlier goals were left out.
pub fn logs(place: &Place, all: bool) -> Result<(Vec<Log>, bool), Error> {
    let thread = place.thread();
    let current = match thread.load()? {
        Some(stored) if !all => return Ok((vec![log(&thread, stored, false)], thread.has_earlier())),
        current => current,
    };
    let mut earlier = Vec::new();
    let mut threads = place.past_threads();
    threads.extend(Some(thread.clone()).filter(|followed| !threads.contains(followed)));
    for past in &threads {
        // Its file was removed by hand or by `git clean`.
        let removed = if past.exists() { None } else { past.last_saved() };
        let kept = past.earlier().into_iter().map(|kept| (kept.retired_micros, kept.goal));
        earlier.extend(kept.chain(removed.map(|goal| (i64::MAX, goal))).map(|(time, goal)| (time, goal, past)));
    }
    earlier.retain(|(_, goal, _)| {
        place.is_home_of(goal) && current.as_ref().is_none_or(|stored| stored.goal.goal_id != goal.goal_id)
    });
    // A save that was cut off can leave one goal in two places; the later copy counts.
    earlier.sort_by_key(|(time, ..)| Reverse(*time));
    let mut seen = HashSet::new();
    earlier.retain(|(_, goal, _)| seen.insert(goal.goal_id.clone()));
    let mut logs: Vec<_> =
        earlier.into_iter().rev().map(|(_, goal, past)| log(past, Stored::new(goal), true)).collect();
    logs.extend(current.map(|stored| log(&thread, stored, false)));
    if all && place.branch().is_some() {
        logs.splice(..0, place.of_removed_worktrees().into_iter().map(|(thread, stored)| log(&thread, stored, true)));
    }
    if logs.is_empty() {
        let (thread, stored) = place.load_to_read()?;
        logs.push(log(&thread, stored, false));
    }
    let shown = logs.split_off(if all { 0 } else { logs.len() - 1 });
    Ok((shown, !logs.is_empty()))
}

pub fn log(thread: &Thread, stored: Stored, earlier: bool) -> Log {
    Log {
        changes: diff::of_each_turn(thread, &stored.goal),
        outputs: thread.outputs(&stored.goal),
        card: show::card(thread, stored),
        earlier,
    }
}
