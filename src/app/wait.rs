//! Blocking until a goal stops, whoever drives it.

use std::time::{Duration, Instant};

use super::place::Place;
use super::{Error, show};
use crate::view::card::{Card, State};

const POLL: Duration = Duration::from_millis(50);
/// A driver can die without touching the goal file.
const RELOAD: Duration = Duration::from_secs(1);
/// Time for a new driver to pick up a stalled goal.
const STALL_GRACE: Duration = Duration::from_secs(5);

/// Follows the queue to its end.
pub fn wait(place: &Place) -> Result<Card, Error> {
    let (thread, stored) = place.load()?;
    let mut goal_id = stored.goal.goal_id;
    let mut moving = Instant::now();
    loop {
        let stamp = thread.stamp();
        let card = show::card(&thread, thread.load()?.ok_or_else(|| place.no_goal())?);
        if card.goal.goal_id != goal_id {
            if !thread.earlier().iter().any(|earlier| earlier.goal.goal_id == goal_id && earlier.goal.is_finished()) {
                return Err(Error::Replaced);
            }
            goal_id = card.goal.goal_id.clone();
        }
        match card.state {
            State::Complete | State::Paused | State::Blocked => return Ok(card),
            State::Stalled(_) if moving.elapsed() > STALL_GRACE => return Ok(card),
            State::Stalled(_) => {}
            _ => moving = Instant::now(),
        }
        let loaded = Instant::now();
        while thread.stamp() == stamp && loaded.elapsed() < RELOAD {
            std::thread::sleep(POLL);
        }
    }
}
