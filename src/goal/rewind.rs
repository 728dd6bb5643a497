//! The times that the user put the files back.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::format::is_default;
use super::timestamp::Timestamp;
use super::{Goal, text};

/// How much of a snapshot's id people see and type.
const SHORT_ID: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rewind {
    pub ts: Timestamp,
    /// The turn that was running or due.
    pub turn: u64,
    pub to: Target,
    /// The snapshot of the files that it found.
    pub found: String,
    /// That turn had begun, and may yet be recorded without another brief.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mid_turn: bool,
    /// It was cut off, so only some of the files may be back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unfinished: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// The files after this turn; 0 is the start.
    Turn(u64),
    /// What the last rewind found.
    Undo,
    /// What an earlier rewind found, by the start of its id.
    Snapshot(String),
}

impl FromStr for Target {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        if word.len() >= SHORT_ID && word.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Ok(Self::Snapshot(word.to_lowercase()));
        }
        word.parse().map(Self::Turn).map_err(|_| "give a turn's number, or 0 for the start".into())
    }
}

/// Follows "as they were".
impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Turn(0) => formatter.write_str("at the start"),
            Self::Turn(turn) => write!(formatter, "after turn {turn}"),
            Self::Undo => formatter.write_str("before the last rewind"),
            Self::Snapshot(_) => formatter.write_str("before an earlier rewind"),
        }
    }
}

impl Rewind {
    pub fn short_id(&self) -> &str {
        text::head(&self.found, SHORT_ID)
    }
}

/// The rewind that `--undo` takes back. One that was cut off and those that were run after it count as one.
pub fn to_undo(rewinds: &[Rewind]) -> Option<&Rewind> {
    let last = rewinds.iter().rposition(|rewind| !(rewind.unfinished && rewind.to == Target::Undo))?;
    let cut_off = rewinds[..last].iter().rev().take_while(|rewind| rewind.unfinished).count();
    Some(&rewinds[last - cut_off])
}

impl Goal {
    /// What the checks last said was about other files, so it goes.
    pub fn note_rewind(&mut self, rewind: Rewind) {
        self.progress.missing.clear();
        self.progress.exit_codes.clear();
        self.progress.checked = None;
        self.rewinds.push(rewind);
    }

    /// The rewind that the next brief tells of.
    pub fn fresh_rewind(&self) -> Option<&Rewind> {
        self.rewinds.last().filter(|rewind| rewind.turn.saturating_add(rewind.mid_turn.into()) >= self.next_turn())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn undo_reaches_back_over_rewinds_that_were_cut_off() {
        let undone = |steps: &[(Target, bool)]| {
            let rewind = |(found, (to, unfinished)): (usize, (Target, bool))| Rewind {
                ts: Timestamp::from_unix(0),
                turn: 3,
                to,
                found: found.to_string(),
                mid_turn: false,
                unfinished,
            };
            let rewinds: Vec<_> = steps.iter().cloned().enumerate().map(rewind).collect();
            to_undo(&rewinds).map(|rewind| rewind.found.parse::<usize>().unwrap())
        };
        let turn = || Target::Turn(1);
        assert_eq!(undone(&[]), None);
        assert_eq!(undone(&[(turn(), false), (turn(), false)]), Some(1));
        assert_eq!(undone(&[(turn(), false), (turn(), true), (turn(), false)]), Some(1));
        assert_eq!(undone(&[(turn(), false), (Target::Undo, true)]), Some(0));
        assert_eq!(undone(&[(turn(), false), (Target::Undo, true), (Target::Undo, false)]), Some(1));
    }
}
