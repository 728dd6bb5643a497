use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::change::{Flag, How, Role};
pub use super::check_run::CheckRun;
use super::delivery::Delivery;
use super::doubt::Doubt;
use super::format::is_default;
use super::timestamp::Timestamp;
use super::{Actor, Unknown};

/// The receipt: which parts of the gate ran, what they found, and the tree they saw.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Verification {
    #[serde(skip_serializing_if = "is_default")]
    pub ts: Option<Timestamp>,
    /// The audit, protected files, checks and judge all passed.
    pub passed: bool,
    pub audit: Vec<Proof>,
    /// How many protected files were compared.
    #[serde(skip_serializing_if = "is_default")]
    pub protected_files: Option<usize>,
    pub checks: Vec<CheckRun>,
    /// Absent on a receipt from before checks had a baseline.
    #[serde(skip_serializing_if = "is_default")]
    pub gain: Option<Gain>,
    /// The runtime measured a better score than at the start.
    #[serde(skip_serializing_if = "is_default")]
    pub score_gained: bool,
    /// What the runtime found against the claim. Only the judge or the user can set these aside.
    #[serde(skip_serializing_if = "is_default")]
    pub doubts: Vec<Doubt>,
    #[serde(skip_serializing_if = "is_default")]
    pub judge: Option<Ruling>,
    /// Who ran `accept`.
    #[serde(skip_serializing_if = "is_default")]
    pub accepted: Option<Actor>,
    #[serde(skip_serializing_if = "is_default")]
    pub flagged: Vec<Flag>,
    #[serde(skip_serializing_if = "is_default")]
    pub commit: Option<String>,
    /// The worktree that was checked, if the worker had moved to another.
    #[serde(skip_serializing_if = "is_default")]
    pub worktree: Option<String>,
    /// A digest of the worker's changes, committed or not.
    #[serde(skip_serializing_if = "is_default")]
    pub tree: Option<String>,
    /// The files changed between the gate and `accept`, so what the gate found vouches for nothing.
    #[serde(skip_serializing_if = "is_default")]
    pub outdated: bool,
    /// Absent where the changes go unseen.
    #[serde(skip_serializing_if = "is_default")]
    pub changes: Option<Delivery>,
    /// The save did not reach the ledger, so nothing will bear this receipt out.
    #[serde(skip)]
    pub unrecorded: bool,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// How the finish differs from the start.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Gain {
    /// How many files the worker changed; null in a tree that is too large to keep.
    pub files: Option<usize>,
    /// Tests that failed at the start and pass now.
    pub mended_tests: u64,
    /// Checks that failed at the start.
    pub mended_checks: usize,
    /// Checks that passed at the start too. Of any others, the start is not known.
    pub still_passing: usize,
}

/// A requirement and the worker's evidence for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Proof {
    pub requirement: String,
    pub evidence: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ruling {
    /// A host's name or a command.
    pub by: String,
    pub ok: bool,
    pub reason: String,
}

impl Verification {
    pub fn is_finish(&self) -> bool {
        self.accepted.map_or(self.passed, |by| by == Actor::User)
    }

    pub fn is_vouched(&self) -> bool {
        self.is_finish()
            && !self.unrecorded
            && (self.accepted.is_some() || self.judge_vouches() || self.checks_vouch() || self.score_vouches())
    }

    pub fn score_vouches(&self) -> bool {
        !self.outdated && self.score_gained && self.doubts.is_empty()
    }

    pub fn judge_vouches(&self) -> bool {
        !self.outdated && self.judge.as_ref().is_some_and(|ruling| ruling.ok)
    }

    /// Passing checks prove something only if no doubt stands, and a check's result or a file has changed.
    pub fn checks_vouch(&self) -> bool {
        let is_rewritten = |flag: &Flag| flag.role == Role::CheckScript && flag.change.how != How::Added;
        let proves = match &self.gain {
            Some(gain) => gain.mended_checks > 0 || gain.files.is_some_and(|files| files > 0),
            None => !self.flagged.iter().any(is_rewritten),
        };
        proves
            && !self.outdated
            && self.doubts.is_empty()
            && !self.checks.is_empty()
            && self.checks.iter().all(CheckRun::passed)
    }
}
