use super::Pi;
use crate::host::judge::{Case, JudgeCall, Judging};
use crate::host::{option, words};
use crate::sys::files::FileError;

impl Judging for Pi {
    fn judge_call(&self, case: &Case) -> Result<JudgeCall, FileError> {
        let arguments = [
            // Without `--offline`, `grep` and `find` download a program that they lack.
            words("-p --no-session --offline --tools read,grep,find,ls"),
            words("--no-mcp --no-extensions --no-skills --no-prompt-templates --no-context-files --no-approve"),
            // These two keep the user's SYSTEM.md and APPEND_SYSTEM.md out.
            option("--system-prompt", Some(&case.role())),
            option("--append-system-prompt", Some("Your tools can only read.")),
            option("--model", case.model),
        ];
        Ok(case.call_in(case.workspace, &arguments))
    }

    fn instead_of(&self, flag: &str) -> Option<&'static [&'static str]> {
        matches!(flag, "--offline" | "--no-mcp" | "--no-skills" | "--no-prompt-templates" | "--no-approve")
            .then_some(&[])
    }
}
