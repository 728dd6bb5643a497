//! What a decision rests on, besides the worker's word.

use super::change::{Change, Flag};
use super::check_run::CheckResult;
use super::doubt::Doubt;
use super::metric::Trial;
use super::text;
use super::verdict::Verdict;

/// What the runtime has found out for itself. Each is gathered only when `decide` asks for it.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub work: Option<Work>,
    pub protected: Option<Protected>,
    pub checks: Option<Vec<CheckResult>>,
    /// Why checks that fail on a claim may not have seen the work.
    pub out_of_sight: Vec<Doubt>,
    /// Tests that fail in `checks` and passed in the run before.
    pub broken_tests: Vec<String>,
    pub scrutiny: Option<Scrutiny>,
    pub judgement: Option<Judgement>,
    /// How `git commit` went, for a goal that is to be committed.
    pub commit: Option<CheckResult>,
    pub trial: Option<Trial>,
    /// Once this is known, the other facts are about the best files.
    pub undone: Option<Box<Undone>>,
}

/// An attempt at a better score has made way for the best files.
#[derive(Clone, Debug)]
pub struct Undone {
    /// What had been found out about it.
    pub attempt: Facts,
    /// Which files were put back, and how to get them again.
    pub account: String,
    /// Why the files could not be put back.
    pub error: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Work,
    Protected,
    Checks,
    Scrutiny,
    Judgement,
    Trial,
    /// Not a question: put the best files back.
    Undo,
    /// Not a question: the gate has passed, so commit.
    Commit,
}

#[derive(Clone, Debug, Default)]
pub struct Protected {
    pub files: usize,
    pub changes: Vec<Change>,
}

/// What the worker has changed since the goal was set.
#[derive(Clone, Debug, Default)]
pub struct Work {
    pub commit: Option<String>,
    /// Of the changes; `None` in a tree that is too large to keep.
    pub digest: Option<String>,
    /// `None` if the files could not be kept.
    pub snapshot: Option<String>,
    pub files: usize,
    /// The first of them.
    pub changes: Vec<Change>,
    /// The worktree that it lies in, if that is not the goal's own.
    pub worktree: Option<String>,
}

/// What came of looking for evidence against a claim whose checks pass.
#[derive(Clone, Debug, Default)]
pub struct Scrutiny {
    pub doubts: Vec<Doubt>,
    pub flagged: Vec<Flag>,
    pub mended_tests: u64,
    /// Files in which boxes were ticked and nothing else changed. That is no work.
    pub only_ticked: usize,
}

impl Work {
    /// Changes when a file does, or a commit is made.
    pub fn state(&self) -> Option<String> {
        Some(text::digest(format!("{:?}{}", self.commit, self.digest.as_ref()?)))
    }
}

#[derive(Clone, Debug)]
pub enum Judgement {
    NoJudge,
    Given { by: String, verdict: Verdict },
    Failed(String),
}
