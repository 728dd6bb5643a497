//! Codex reads files only through its shell, which can also run them. So its judge has the packet alone.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Codex;
use crate::host::judge::{Case, JudgeCall, Judging};
use crate::host::{option, words};
use crate::sys::files::{self, FileError};

const FEATURES_OFF: &str =
    "hooks shell_tool goals view_image sleep_tool multi_agent model_catalog_lookup apps plugins memories";
const OVERRIDES: &str = "agents.enabled=false web_search=disabled project_doc_max_bytes=0 \
    skills.include_instructions=false tools.experimental_request_user_input.enabled=false \
    model_reasoning_effort=low notify=[] developer_instructions=\"\"";
/// No setting keeps Codex from loading these from its own folder.
const GLOBAL_INSTRUCTIONS: [&str; 2] = ["AGENTS.md", "AGENTS.override.md"];

impl Judging for Codex {
    fn judge_call(&self, case: &Case) -> Result<JudgeCall, FileError> {
        let home = super::config_folder().and_then(|folder| std::path::absolute(folder).ok());
        let config = home.as_deref().map(read_config).unwrap_or_default();
        let role = case.scratch.join("role.md");
        files::create(&role, case.role().as_bytes())?;
        let each = |flag, values: &str| values.split_whitespace().flat_map(|it| option(flag, Some(it))).collect();
        let arguments = [
            words("exec --ephemeral --skip-git-repo-check -s read-only"),
            each("--disable", FEATURES_OFF),
            each("-c", OVERRIDES),
            option("-c", Some(&format!("model_instructions_file={}", Value::from(role.to_string_lossy())))),
            option("-c", Some(&servers_off(&config))),
            option("-m", case.model),
            words("-"),
        ];
        let call = case.call_in(case.scratch, &arguments);
        Ok(match home.and_then(|home| home_without_instructions(&home, &config, case.scratch)) {
            Some(stand_in) => call.with("CODEX_HOME", stand_in),
            None => call,
        })
    }

    fn instead_of(&self, flag: &str) -> Option<&'static [&'static str]> {
        // A feature or a setting that the version lacks needs no switching off.
        matches!(flag, "--ephemeral" | "--disable" | "-c").then_some(&[])
    }
}

/// Null if it cannot be read, which Codex will then report itself.
pub(super) fn read_config(home: &Path) -> Value {
    let bytes = files::read(&home.join("config.toml"), 16 << 20).ok().flatten().unwrap_or_default();
    toml::from_str(&files::decode_lossy(&bytes)).unwrap_or_default()
}

/// An override is merged into the user's table of servers, so each has to be named.
fn servers_off(config: &Value) -> String {
    let names = config["mcp_servers"].as_object().into_iter().flat_map(|servers| servers.keys());
    let entries: Vec<_> = names.map(|name| format!("{}={{enabled=false}}", Value::from(name.as_str()))).collect();
    format!("mcp_servers={{{}}}", entries.join(","))
}

/// A folder of links to all in `home` but the instructions. Codex saves a renewed login through the link.
/// `None` where it isn't needed, or would cost the judge its login.
fn home_without_instructions(home: &Path, config: &Value, scratch: &Path) -> Option<PathBuf> {
    let (instructions, rest): (Vec<_>, Vec<_>) =
        files::list(home).into_iter().partition(|path| GLOBAL_INSTRUCTIONS.iter().any(|name| path.ends_with(name)));
    // The system's keyring files a login under the folder's path.
    let is_in_keyring = config["cli_auth_credentials_store"].as_str().is_some_and(|store| store != "file");
    if instructions.is_empty() || is_in_keyring {
        return None;
    }
    let stand_in = scratch.join("home");
    // Windows lets only some users make links.
    files::link_into(&stand_in, &rest).ok()?;
    Some(stand_in)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_server_is_switched_off_whatever_its_name() {
        let config = json!({ "mcp_servers": { "docs": { "command": "x" }, "a.b \"c\"": {} } });
        let parsed: Value = toml::from_str(&servers_off(&config)).unwrap();
        let off = json!({ "enabled": false });
        assert_eq!(parsed["mcp_servers"], json!({ "docs": off, "a.b \"c\"": off }));
    }

    #[test]
    fn a_login_in_the_keyring_keeps_the_real_folder() {
        let [home, scratch] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        files::create(&home.path().join("AGENTS.md"), b"rules").unwrap();
        files::create(&home.path().join("auth.json"), b"{}").unwrap();
        let stand_in = |config| home_without_instructions(home.path(), &config, scratch.path());
        assert_eq!(stand_in(json!({ "cli_auth_credentials_store": "keyring" })), None);
        let folder = stand_in(Value::Null).unwrap();
        assert_eq!(files::list(&folder), [folder.join("auth.json")]);
    }
}
