use serde_json::json;

use super::{CodeBuddy, HEADLESS};
use crate::host::judge::{Case, JudgeCall, Judging};
use crate::host::{option, words};
use crate::sys::env;
use crate::sys::files::FileError;

impl Judging for CodeBuddy {
    /// Reading a file below the working folder also loads the CODEBUDDY.md beside it, whatever is switched off.
    /// So the judge starts in the scratch folder, with rules that let it read the workspace from there.
    fn judge_call(&self, case: &Case) -> Result<JudgeCall, FileError> {
        let workspace = literal(&case.workspace.to_string_lossy());
        // These cover the searching tools too.
        let rules = [format!("Read(/{workspace})"), format!("Read(/{workspace}/**)")];
        let small = env::var("CODEBUDDY_SMALL_FAST_MODEL");
        let arguments = [
            words(HEADLESS),
            // Loading no settings is the one way to load no hooks. It also loses the user's choice of model.
            words("--setting-sources none --strict-mcp-config --no-session-persistence --permission-mode dontAsk"),
            words("--tools Read,Grep,Glob"),
            option("--settings", Some(&json!({ "permissions": { "allow": rules } }).to_string())),
            option("--system-prompt", Some(&format!("{} Give your tools whole paths.", case.role()))),
            option("--model", case.model.or(small.as_deref()).or(case.worker_model)),
        ];
        let call = case.call_in(case.scratch, &arguments);
        Ok(call.with("CODEBUDDY_DISABLE_SYSTEM_REMINDER_MD", "1").with("CODEBUDDY_DISABLE_AUTO_MEMORY", "1"))
    }
}

/// A rule has no way to quote, so a character that means something there is matched as any one character.
fn literal(path: &str) -> String {
    path.replace(['*', '[', ']', '{', '}', '(', ')'], "?")
}
