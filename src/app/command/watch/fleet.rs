//! Many goals, kept up to date at a cost that doesn't grow with their number: a large fleet is looked at in shares.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use super::Tracked;
use crate::app::command::{list, show};
use crate::app::place::Place;
use crate::store::{Stored, Thread};
use crate::sys::parallel;
use crate::view::card::Listed;

/// How often to call [`Fleet::poll`].
pub const POLL: Duration = Duration::from_millis(250);
/// How many goal files one poll looks at.
const FILES: usize = 250;
/// How many active goals' drivers one poll looks at.
const DRIVERS: usize = 25;
/// A search for new goals reads the whole ledger, so it waits one more poll for each of this many goals.
const GOALS_PER_SKIPPED_SEARCH: usize = 25;
const POLLS_BETWEEN_SEARCHES: usize = 3;

pub struct Fleet {
    place: Place,
    all: bool,
    wanted: Vec<String>,
    members: Vec<Member>,
    next_file: usize,
    next_driver: usize,
    polls_since_search: usize,
}

struct Member {
    tracked: Tracked,
    /// As the last change had it, if it is among the wanted.
    reported: Option<Listed>,
}

pub struct Change {
    pub kind: Kind,
    pub goal: Listed,
}

#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// It was there at the start.
    Current,
    Added,
    Changed,
    /// It no longer has a wanted status.
    Left,
    /// Its file is gone, or holds another goal.
    Removed,
}

impl Fleet {
    /// The goals of [`list::list`].
    pub fn new(place: Place, all: bool, wanted: Vec<String>) -> Self {
        let mut fleet =
            Self { place, all, wanted, members: Vec::new(), next_file: 0, next_driver: 0, polls_since_search: 0 };
        fleet.search();
        fleet
    }

    pub fn goals(&self) -> Vec<Listed> {
        self.members.iter().filter_map(|member| member.wanted(&self.wanted).cloned()).collect()
    }

    pub fn poll(&mut self) -> Vec<Change> {
        let mut changes = Vec::new();
        let count = self.members.len();
        for _ in 0..count.min(FILES) {
            self.next_file = (self.next_file + 1) % count;
            changes.extend(self.members[self.next_file].look(Tracked::look_at_file, &self.wanted));
        }
        let in_turn = (0..count).map(|step| (self.next_driver + step) % count);
        let active: Vec<_> = in_turn.filter(|index| self.members[*index].tracked.is_active()).take(DRIVERS).collect();
        for index in active {
            changes.extend(self.members[index].look(Tracked::look_at_driver, &self.wanted));
            self.next_driver = index + 1;
        }
        self.polls_since_search += 1;
        if self.polls_since_search >= POLLS_BETWEEN_SEARCHES.max(count / GOALS_PER_SKIPPED_SEARCH) {
            changes.extend(self.search());
        }
        changes
    }

    /// Looks at one goal out of turn. Returns whether it changed, and the goal with its clocks up to date.
    pub fn look_at(&mut self, path: &Path) -> (bool, Option<Listed>) {
        let is_it = |member: &&mut Member| member.tracked.thread.path.as_os_str() == path.as_os_str();
        let Some(member) = self.members.iter_mut().find(is_it) else { return (false, None) };
        let changes = member.look(|tracked| tracked.look_at_file() || tracked.look_at_driver(), &self.wanted);
        (!changes.is_empty(), member.wanted(&self.wanted).cloned())
    }

    fn search(&mut self) -> Vec<Change> {
        self.polls_since_search = 0;
        self.members.retain(|member| member.tracked.goal.is_some());
        let known: HashSet<_> = self.members.iter().map(|member| member.tracked.thread.path.as_os_str()).collect();
        let mut found = list::threads(&self.place, self.all);
        found.retain(|thread| !known.contains(thread.path.as_os_str()));
        let mut changes = Vec::new();
        for tracked in parallel::map(&found, |thread| Tracked::new(thread.clone())) {
            let mut member = Member { tracked, reported: None };
            changes.extend(member.look(|_| true, &self.wanted));
            self.members.push(member);
        }
        changes
    }
}

impl Member {
    fn wanted(&self, wanted: &[String]) -> Option<&Listed> {
        self.tracked.goal.as_ref().filter(|goal| list::is_wanted(goal, wanted))
    }

    fn look(&mut self, has_changed: fn(&mut Tracked) -> bool, wanted: &[String]) -> Vec<Change> {
        if !has_changed(&mut self.tracked) {
            return Vec::new();
        }
        let now = self.wanted(wanted).cloned();
        let before = std::mem::replace(&mut self.reported, now.clone());
        let is_same = |before: &Listed, after: &Listed| match (before, after) {
            (Ok(before), Ok(after)) => before.goal.goal_id == after.goal.goal_id,
            _ => true,
        };
        match (before, &self.tracked.goal) {
            (Some(before), Some(after)) if is_same(&before, after) => {
                vec![Change { kind: if now.is_some() { Kind::Changed } else { Kind::Left }, goal: after.clone() }]
            }
            (before, _) => {
                let removed =
                    before.map(|goal| Change { kind: Kind::Removed, goal: ending(&self.tracked.thread, goal) });
                removed.into_iter().chain(now.map(|goal| Change { kind: Kind::Added, goal })).collect()
            }
        }
    }
}

/// A goal that gives way to the next in its queue is never seen complete in its file, only among the earlier ones.
fn ending(thread: &Thread, last_seen: Listed) -> Listed {
    last_seen.map(|card| {
        let mut earlier = thread.earlier().into_iter().map(|earlier| earlier.goal);
        let finished = earlier.find(|goal| goal.goal_id == card.goal.goal_id && goal.is_finished());
        finished.map_or(card, |goal| show::card(thread, Stored::new(goal)))
    })
}
