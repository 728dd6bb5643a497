use serde_json::{Value, json};

use super::{CodeBuddy, HEADLESS};
use crate::host::judge::{Case, JudgeCall, Judging, project_keys};
use crate::host::{option, setup, words};
use crate::sys::env;
use crate::sys::files::FileError;

const KEYS: [&str; 2] = ["CODEBUDDY_API_KEY", "CODEBUDDY_AUTH_TOKEN"];

impl Judging for CodeBuddy {
    /// Reading a file below the working folder also loads the CODEBUDDY.md beside it, whatever is switched off.
    /// So the judge starts in the scratch folder, with rules that let it read the workspace from there.
    fn judge_call(&self, case: &Case) -> Result<JudgeCall, FileError> {
        let workspace = literal(&case.workspace.to_string_lossy());
        // These cover the searching tools too.
        let rules = [format!("Read(/{workspace})"), format!("Read(/{workspace}/**)")];
        let users = setup::read_json(super::config_folder().map(|folder| folder.join("settings.json")));
        let mut settings = json!({ "permissions": { "allow": rules } });
        if let Some(helper) = users.get("apiKeyHelper") {
            settings["apiKeyHelper"] = helper.clone();
        }
        let arguments = [
            words(HEADLESS),
            // Loading no settings is the one way to load no hooks. The login and model are carried over.
            words("--setting-sources none --strict-mcp-config --no-session-persistence --permission-mode dontAsk"),
            words("--tools Read,Grep,Glob"),
            option("--settings", Some(&settings.to_string())),
            option("--system-prompt", Some(&format!("{} Give your tools whole paths.", case.role()))),
            option("--model", case.model.or(users["model"].as_str())),
        ];
        let mut call = case.call_in(case.scratch, &arguments).with_all(variables_in(&users));
        for name in ["settings.json", "settings.local.json"] {
            let projects = setup::read_json(Some(case.workspace.join(".codebuddy").join(name)));
            call = call.with_all(project_keys(variables_in(&projects), &KEYS));
        }
        Ok(call.with("CODEBUDDY_DISABLE_SYSTEM_REMINDER_MD", "1").with("CODEBUDDY_DISABLE_AUTO_MEMORY", "1"))
    }

    fn small_model(&self) -> Option<String> {
        env::var("CODEBUDDY_SMALL_FAST_MODEL")
    }

    fn instead_of(&self, flag: &str) -> Option<&'static [&'static str]> {
        matches!(flag, "--port" | "--no-session-persistence").then_some(&[])
    }
}

fn variables_in(settings: &Value) -> Vec<(String, String)> {
    let entries = settings["env"].as_object().into_iter().flatten();
    entries.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.into()))).collect()
}

/// A rule has no way to quote, so a character that means something there is matched as any one character.
fn literal(path: &str) -> String {
    path.replace(['*', '[', ']', '{', '}', '(', ')'], "?")
}
