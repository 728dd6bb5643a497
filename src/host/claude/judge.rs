use serde_json::Value;

use super::Claude;
use crate::goal::verdict;
use crate::host::judge::{Case, JudgeCall, Judging};
use crate::host::{option, words};
use crate::sys::files::FileError;

impl Judging for Claude {
    fn judge_call(&self, case: &Case) -> Result<JudgeCall, FileError> {
        let arguments = [
            words("-p --safe-mode --no-session-persistence --output-format json"),
            // `dontAsk` refuses a read outside the working folder.
            words("--tools Read,Grep,Glob --permission-mode dontAsk"),
            option("--model", case.model.or(Some("haiku"))),
            option("--system-prompt", Some(&case.role())),
            option("--json-schema", Some(verdict::SCHEMA)),
        ];
        Ok(case.call_in(case.workspace, &arguments))
    }

    fn judge_answer(&self, stdout: &str) -> Result<String, String> {
        let result: Value = serde_json::from_str(stdout).map_err(|_| stdout.to_owned())?;
        let text = result["result"].as_str().unwrap_or_default().to_owned();
        match &result["structured_output"] {
            _ if result["is_error"] == true => Err(text),
            Value::Null => Ok(text),
            verdict => Ok(verdict.to_string()),
        }
    }
}
