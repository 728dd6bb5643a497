//! What every entry of a listing has, whether or not its file can be read.

use std::path::Path;

use super::card::{Card, Listed};

pub fn needs_person(goal: &Listed) -> bool {
    goal.as_ref().map_or(true, Card::needs_person)
}

pub fn name(goal: &Listed) -> &str {
    goal.as_ref().map_or_else(|damaged| &*damaged.thread_id, Card::name)
}

pub fn root(goal: &Listed) -> &Path {
    goal.as_ref().map_or_else(|damaged| &damaged.root, |card| &card.root)
}

pub fn path(goal: &Listed) -> &Path {
    goal.as_ref().map_or_else(|damaged| &damaged.path, |card| &card.path)
}
