use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::change::{Flag, How, Role};
use super::format::is_default;
use super::timestamp::Timestamp;
use super::{Actor, Unknown};

/// The receipt: which parts of the gate ran, what they found, and the tree they saw.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Verification {
    #[serde(skip_serializing_if = "is_default")]
    pub ts: Option<Timestamp>,
    /// The audit, protected files, checks and judge all held.
    pub passed: bool,
    pub audit: Vec<Proof>,
    /// How many protected files were compared.
    #[serde(skip_serializing_if = "is_default")]
    pub protected_files: Option<usize>,
    pub checks: Vec<CheckRun>,
    #[serde(skip_serializing_if = "is_default")]
    pub judge: Option<Ruling>,
    /// Who ran `accept`.
    #[serde(skip_serializing_if = "is_default")]
    pub accepted: Option<Actor>,
    #[serde(skip_serializing_if = "is_default")]
    pub flagged: Vec<Flag>,
    #[serde(skip_serializing_if = "is_default")]
    pub commit: Option<String>,
    /// A digest of the files' names and contents, committed or not.
    #[serde(skip_serializing_if = "is_default")]
    pub tree: Option<String>,
    /// The save did not reach the ledger, so nothing will bear this receipt out.
    #[serde(skip)]
    pub unrecorded: bool,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// A requirement and the worker's evidence for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Proof {
    pub requirement: String,
    pub evidence: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CheckRun {
    pub command: String,
    /// Null if the check was killed or could not start.
    pub exit_code: Option<i32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub timed_out: bool,
    pub seconds: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ruling {
    /// A host's name or a command.
    pub by: String,
    pub ok: bool,
    pub reason: String,
}

impl CheckRun {
    pub fn passed(&self) -> bool {
        self.exit_code == Some(0)
    }

    pub fn ending(&self) -> String {
        match self.exit_code {
            Some(0) => "passed".into(),
            Some(code) => format!("failed with exit {code}"),
            None if self.timed_out => format!("timed out after {}", super::amount::duration(self.seconds as u64)),
            None => "crashed".into(),
        }
    }
}

impl Verification {
    pub fn is_finish(&self) -> bool {
        self.accepted.map_or(self.passed, |by| by == Actor::User)
    }

    pub fn is_vouched(&self) -> bool {
        self.is_finish() && !self.unrecorded && (self.accepted.is_some() || self.judge_vouches() || self.checks_vouch())
    }

    pub fn judge_vouches(&self) -> bool {
        self.judge.as_ref().is_some_and(|ruling| ruling.ok)
    }

    /// A check whose script the worker rewrote is the worker's word again.
    pub fn checks_vouch(&self) -> bool {
        let rewritten = |flag: &Flag| flag.role == Role::CheckScript && flag.change.how != How::Added;
        !self.checks.is_empty() && self.checks.iter().all(CheckRun::passed) && !self.flagged.iter().any(rewritten)
    }
}
