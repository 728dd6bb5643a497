//! Running a host's CLI once as the judge.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::sys::files::FileError;

pub trait Judging {
    /// One answer to the packet. The judge can change nothing, and gets none of the user's or the project's
    /// instructions, servers, hooks or notifiers. It reads the workspace if the host can grant that and no more.
    fn judge_call(&self, case: &Case) -> Result<JudgeCall, FileError>;

    /// The text that holds the verdict, or the host's error.
    fn judge_answer(&self, stdout: &str) -> Result<String, String> {
        Ok(stdout.into())
    }
}

/// What the judge is to look at, and with which model.
pub struct Case<'a> {
    pub packet: &'a str,
    /// The folder where the work lies.
    pub workspace: &'a Path,
    /// An empty private folder, which lasts as long as the call.
    pub scratch: &'a Path,
    /// The user's choice.
    pub model: Option<&'a str>,
    /// What the conversation uses, if known.
    pub worker_model: Option<&'a str>,
}

pub struct JudgeCall {
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    /// Set on top of our own.
    pub variables: Vec<(String, OsString)>,
    pub stdin: String,
}

impl Case<'_> {
    /// In place of the host's own system prompt, which is written for an agent that edits code.
    pub(super) fn role(&self) -> String {
        format!("You check other agents' work, and change nothing. The workspace is {}.", self.workspace.display())
    }

    pub(super) fn call_in(&self, folder: &Path, arguments: &[Vec<String>]) -> JudgeCall {
        JudgeCall {
            arguments: arguments.concat(),
            folder: folder.into(),
            variables: Vec::new(),
            stdin: self.packet.into(),
        }
    }
}

impl JudgeCall {
    pub(super) fn with(mut self, variable: &str, value: impl Into<OsString>) -> Self {
        self.variables.push((variable.into(), value.into()));
        self
    }
}
