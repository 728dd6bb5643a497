//! Where a goal stands. Nothing here writes or creates anything.

use std::path::Path;

use crate::app::Error;
use crate::app::engine::meter;
use crate::app::engine::workspace::Workspace;
use crate::app::place::Place;
use crate::goal::command::Dialect;
use crate::goal::owner::Driver;
use crate::goal::timestamp::Timestamp;
use crate::goal::{Status, amount};
use crate::host::{self, Host};
use crate::store::session::SessionKey;
use crate::store::{Stored, Thread, folder};
use crate::sys::clock;
use crate::view::card::{Card, State};

/// A driver that gives no sign of life for this long has stalled.
pub(in crate::app) const QUIET_SECONDS: u64 = 30 * 60;
/// How late a wake-up, or an answer to a permission prompt, may be.
const LATE_SECONDS: u64 = 3 * 60;

/// The goal here, and whether the tree has changed since its receipt.
pub fn show(place: &Place) -> Result<Card, Error> {
    let (thread, stored) = place.load()?;
    Ok(with_tree(&place.workspace, card(&thread, stored)))
}

/// For a card from a listing, which doesn't look at trees.
pub fn look_at_tree(card: Card) -> Card {
    match Workspace::at(&card.root) {
        Ok(workspace) => with_tree(&workspace, card),
        Err(_) => card,
    }
}

fn with_tree(workspace: &Workspace, card: Card) -> Card {
    let seen = card.goal.verification.as_ref().and_then(|receipt| receipt.tree.as_ref());
    Card { tree_changed: seen.map(|seen| workspace.survey(&card.goal, 0).digest != *seen), ..card }
}

/// The goal for a status bar: the one that `session` owns, else the one in `folder`.
pub fn status(
    folder: &Path,
    named: Option<crate::goal::thread_id::ThreadId>,
    session: Option<&str>,
) -> Result<Option<Card>, Error> {
    let owned = session.filter(|_| named.is_none()).and_then(|session| {
        host::HOSTS.iter().rev().find_map(|host| SessionKey::new(host.traits().name, session).thread(folder))
    });
    let thread = match owned {
        Some(thread) => thread,
        None if !folder::is_below_goals(folder) => return Ok(None),
        None => Place::at(folder, named)?.thread(),
    };
    Ok(thread.load()?.map(|stored| card(&thread, stored)))
}

pub fn card(thread: &Thread, stored: Stored) -> Card {
    card_with(thread, stored, false)
}

/// `is_driving` is for the driver of the turn under way, which needs no proof that it is running.
pub(in crate::app) fn card_with(thread: &Thread, stored: Stored, is_driving: bool) -> Card {
    let now = clock::now();
    let host = stored.goal.owner.as_ref().and_then(|owner| host::named(owner.host.as_deref()?));
    let state = match stored.goal.status {
        Status::Complete => State::Complete,
        Status::Paused => State::Paused,
        Status::Active if !stored.goal.blockers.is_empty() => State::Blocked,
        Status::Active if is_driving => State::Running,
        Status::Active => activity(thread, &stored, host, now),
    };
    let unsaved = if state == State::Running { stored.note.spent_by_now() } else { stored.note.turn.spent };
    let host = host.map(|host| (host.traits().title, Dialect(host.traits().command)));
    Card {
        goal: stored.goal,
        state,
        path: thread.path.clone(),
        root: thread.root.clone(),
        now,
        unsaved,
        host,
        tree_changed: None,
    }
}

fn activity(thread: &Thread, Stored { goal, note, .. }: &Stored, host: Option<&dyn Host>, now: Timestamp) -> State {
    let stalled = |why: &str| State::Stalled(why.into());
    let owner = goal.owner.as_ref().filter(|owner| owner.ends_turns());
    let hooked = owner.is_some_and(|owner| owner.driver == Driver::Hooks);
    match owner.filter(|owner| !thread.is_live(owner, note)) {
        Some(_) if hooked => return stalled("its conversation has ended"),
        Some(_) if !note.driver.ended => return stalled("its runner has died"),
        Some(_) if !note.driver.returns => return stalled("its runner has exited"),
        _ => {}
    }
    if hooked && note.driver.held {
        return State::Held;
    }
    if note.is_running() {
        let in_gate = note.driver.last_stop.deciding.is_some_and(|hook| hook.is_alive());
        let quiet = note.quiet_for().as_secs();
        return match host.filter(|_| hooked).and_then(|host| meter::cut_off(host, &note.driver.meter)) {
            Some(why) => State::Stalled(why),
            None if note.turn.at_prompt && quiet > LATE_SECONDS => {
                State::Stalled(format!("the host asked for your permission {} ago", amount::rough_duration(quiet)))
            }
            None if quiet > QUIET_SECONDS && !in_gate => {
                State::Stalled(format!("no sign of life for {}", amount::rough_duration(quiet)))
            }
            None => State::Running,
        };
    }
    let wait = goal.waiting.as_ref().map(|waiting| (waiting.until, &waiting.what));
    let wait = wait.or(note.driver.alarm.as_ref().map(|alarm| (alarm.at, &alarm.why)));
    let quiet = now.seconds_since(goal.updated_at.max(note.driver.seen.unwrap_or(goal.updated_at)));
    match wait {
        Some((until, what)) if until > now => State::Waiting { seconds: until.seconds_since(now), what: what.clone() },
        Some((until, _)) if now.seconds_since(until) > LATE_SECONDS => {
            stalled("its wait is over and nothing has woken it")
        }
        Some(_) => State::Ready,
        None if quiet > QUIET_SECONDS => {
            State::Stalled(format!("nothing has driven it for {}", amount::rough_duration(quiet)))
        }
        None if hooked && quiet > 5 => stalled("its conversation is idle"),
        None => State::Ready,
    }
}
