//! Blocking until a goal stops, whoever drives it.

use std::time::{Duration, Instant};

use super::show;
use crate::app::Error;
use crate::app::place::Place;
use crate::goal::Goal;
use crate::store::Stored;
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
            if !thread.predecessors(&card.goal).iter().any(|earlier| earlier.goal_id == goal_id) {
                // It may have finished just before the next one was set.
                let ours =
                    thread.earlier().into_iter().map(|earlier| earlier.goal).find(|goal| goal.goal_id == goal_id);
                let finished = ours.filter(Goal::is_finished).ok_or(Error::Replaced)?;
                return Ok(show::card(&thread, Stored::new(finished)));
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
