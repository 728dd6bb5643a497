//! Gemini CLI has no switch for the user's hooks, servers or GEMINI.md. So its judge gets a home folder of its own,
//! with only the user's login and model settings, and runs in the workspace without trusting it.

use std::path::Path;

use serde_json::{Value, json};

use super::Gemini;
use crate::host::judge::{Case, JudgeCall, Judging, project_keys};
use crate::host::{option, setup, words};
use crate::sys::env;
use crate::sys::files::{self, FileError};

const LOGIN_FILES: [&str; 4] =
    ["oauth_creds.json", "google_accounts.json", "gemini-credentials.json", "installation_id"];
const KEYS: [&str; 5] =
    ["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION", "GOOGLE_GENAI_USE_VERTEXAI"];
const KEPT_SETTINGS: [&str; 5] = ["general", "model", "modelConfigs", "privacy", "billing"];
const READ_ONLY: &str = r#"[[rule]]
toolName = ["read_file", "grep_search", "glob", "list_directory"]
decision = "allow"
priority = 999

[[rule]]
toolName = "*"
decision = "deny"
priority = 998
"#;

impl Judging for Gemini {
    fn judge_call(&self, case: &Case) -> Result<JudgeCall, FileError> {
        let users = super::config_folder().and_then(|folder| std::path::absolute(folder).ok());
        let own = case.scratch.join(".gemini");
        let login = users.iter().flat_map(|folder| LOGIN_FILES.map(|name| folder.join(name)));
        files::create_folder(&own)?;
        // Copies will do, since Google's refresh tokens stay valid once used, and links need a privilege on Windows.
        for path in login {
            if let (Some(name), Some(content)) = (path.file_name(), files::read(&path, 1 << 20)?) {
                files::create(&own.join(name), &content)?;
            }
        }
        let settings = settings_from(&setup::read_json(users.as_ref().map(|folder| folder.join("settings.json"))));
        files::create(&own.join("settings.json"), settings.to_string().as_bytes())?;
        let role = case.scratch.join("role.md");
        files::create(&role, case.role().as_bytes())?;
        let policy = case.scratch.join("read-only.toml");
        files::create(&policy, READ_ONLY.as_bytes())?;

        let arguments = [words("-e none -o json"), option("--policy", policy.to_str()), option("-m", case.model)];
        let mut call = case.call_in(case.workspace, &arguments);
        // A bare `@name` would be replaced by that file or folder, outside the packet's escaping.
        call.stdin = case.packet.replace('@', "\\@");
        let of_user = first_env_file(users.iter().filter_map(|folder| folder.parent()));
        let of_project = project_keys(first_env_file(case.workspace.ancestors()), &KEYS);
        Ok(call
            .with_all(of_user.into_iter().chain(of_project).filter(|(name, _)| env::var(name).is_none()))
            .with("GEMINI_CLI_HOME", case.scratch)
            .with("GEMINI_CLI_TRUST_WORKSPACE", "false")
            .with("GEMINI_SYSTEM_MD", role))
    }

    fn judge_answer(&self, stdout: &str) -> Result<String, String> {
        let result: Value = serde_json::from_str(stdout).unwrap_or_default();
        result["response"].as_str().map(String::from).ok_or_else(|| stdout.into())
    }

    fn small_model(&self) -> Option<String> {
        Some("flash".into())
    }
}

fn settings_from(users: &Value) -> Value {
    let mut settings = json!({
        // With this check on, a headless run refuses to start in a folder that it doesn't trust.
        "security": { "folderTrust": { "enabled": false } },
        "advanced": { "ignoreLocalEnv": true },
        "skills": { "enabled": false },
        "hooksConfig": { "enabled": false },
        "experimental": { "enableAgents": false },
    });
    if let Some(auth) = users.pointer("/security/auth") {
        settings["security"]["auth"] = auth.clone();
    }
    for key in KEPT_SETTINGS {
        if let Some(value) = users.get(key) {
            settings[key] = value.clone();
        }
    }
    settings
}

/// The variables that Gemini CLI would load from these folders, where keys and gateways are often set.
fn first_env_file<'a>(folders: impl Iterator<Item = &'a Path>) -> Vec<(String, String)> {
    let mut candidates = folders.flat_map(|folder| [folder.join(".gemini/.env"), folder.join(".env")]);
    let content = candidates.find_map(|path| files::read(&path, 1 << 20).ok().flatten()).unwrap_or_default();
    dotenvy::from_read_iter(content.as_slice()).flatten().collect()
}
