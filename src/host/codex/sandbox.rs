//! `codex sandbox` runs any command as Codex runs the worker's.

use std::path::Path;

use serde_json::{Value, json};

use super::judge::read_config;
use crate::host::sandbox::{Launch, Rights};
use crate::host::{setup, transcript, words};
use crate::sys::env;

/// Each prompt's row is written just before its hook runs.
const RECENT_BYTES: u64 = 1 << 20;

pub fn rights(launch: &Launch) -> Rights {
    let rights = if launch.is_running { of_conversation(launch.transcript) } else { of_arguments(launch) };
    match rights {
        Rights::Sandboxed(_) if env::on_path("codex").is_none() => Rights::OutOfReach,
        rights => rights,
    }
}

/// The policy is the very profile that the conversation's latest turn has.
fn of_conversation(rollout: Option<&Path>) -> Rights {
    let rows = rollout.map(|rollout| transcript::ending(rollout, RECENT_BYTES)).unwrap_or_default();
    last_stated_in(&rows).unwrap_or(Rights::OutOfReach)
}

/// The same in mid-turn. Where a long turn has left its row far behind, the conversation's first rows answer.
pub fn of_worker(rollout: &Path) -> Rights {
    let stated =
        [transcript::ending, transcript::opening].iter().find_map(|end| last_stated_in(&end(rollout, RECENT_BYTES)));
    stated.unwrap_or(Rights::OutOfReach)
}

fn last_stated_in(rows: &str) -> Option<Rights> {
    let contexts = rows.lines().rev().filter(|row| row.contains(r#""turn_context""#));
    let mut contexts = contexts.filter_map(|row| serde_json::from_str::<Value>(row).ok());
    let row = contexts.find(|row| row["type"] == "turn_context")?;
    let profile = &row["payload"]["permission_profile"];
    let files = &profile["file_system"];
    let can_write =
        files["entries"].as_array().is_none_or(|entries| entries.iter().any(|entry| entry["access"] == "write"));
    Some(match profile["type"].as_str() {
        Some("disabled" | "external") => Rights::Full,
        Some("managed") if can_write => Rights::Sandboxed(profile.clone()),
        _ => Rights::OutOfReach,
    })
}

/// The policy is a list of arguments, from which Codex works out what it does for the worker.
fn of_arguments(launch: &Launch) -> Rights {
    if launch.has_flag(&["--dangerously-bypass-approvals-and-sandbox", "--yolo"]) {
        return Rights::Full;
    }
    let config = super::config_folder().as_deref().map(read_config).unwrap_or_default();
    let mut arguments = Vec::new();
    for flags in [["-c", "--config"], ["-p", "--profile"]] {
        launch.values(&flags).into_iter().for_each(|value| arguments.extend([flags[0].to_owned(), value.into()]));
    }
    let is_set_elsewhere = launch.has_flag(&["-p", "--profile"])
        || arguments.iter().any(|word| word.contains("sandbox_mode") || word.contains("permissions"))
        || launch.root.join(".codex/config.toml").exists()
        || !config["default_permissions"].is_null();
    let is_trusted =
        setup::nearest(&config["projects"], launch.root).is_some_and(|project| project["trust_level"] == "trusted");
    let mode = match launch.values(&["-s", "--sandbox"]).pop() {
        Some(mode) => mode,
        None if is_set_elsewhere => return Rights::Sandboxed(arguments.into()),
        None => config["sandbox_mode"].as_str().unwrap_or(if is_trusted { "workspace-write" } else { "read-only" }),
    };
    match mode {
        "danger-full-access" => Rights::Full,
        "workspace-write" => {
            Rights::Sandboxed([arguments, words("-c sandbox_mode=\"workspace-write\"")].concat().into())
        }
        _ => Rights::OutOfReach,
    }
}

/// What the policy says of `root` holds for `folder`, which may be a copy of it.
pub fn launcher(policy: &Value, root: &Path, folder: &Path) -> Vec<String> {
    let arguments = serde_json::from_value(policy.clone()).unwrap_or_else(|_| {
        let state = json!({ "permissionProfile": moved(policy.clone(), root, folder), "sandboxCwd": file_url(folder) });
        vec!["--sandbox-state-json".into(), state.to_string()]
    });
    [words("codex sandbox"), arguments, words("--")].concat()
}

fn moved(mut profile: Value, root: &Path, folder: &Path) -> Value {
    let entries = profile.pointer_mut("/file_system/entries").and_then(Value::as_array_mut);
    for path in entries.into_iter().flatten().filter_map(|entry| entry.pointer_mut("/path/path")) {
        if let Some(inside) = path.as_str().and_then(|path| Path::new(path).strip_prefix(root).ok()) {
            *path = folder.iter().chain(inside).collect::<std::path::PathBuf>().to_string_lossy().into();
        }
    }
    profile
}

fn file_url(folder: &Path) -> String {
    let encode = |byte: &u8| match byte {
        b'/' | b'.' | b'-' | b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(*byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    format!("file://{}", folder.as_os_str().as_encoded_bytes().iter().map(encode).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_gets_the_rights_that_the_worktree_has_and_no_others() {
        let entry = |path: &str| json!({ "path": { "type": "path", "path": path } });
        let profile = |paths: [&str; 3]| json!({ "file_system": { "entries": paths.map(entry) } });
        let words = launcher(&profile(["/app", "/app/.git", "/apple"]), Path::new("/app"), Path::new("/a copy"));
        let state = json!({
            "permissionProfile": profile(["/a copy", "/a copy/.git", "/apple"]),
            "sandboxCwd": "file:///a%20copy",
        });
        assert_eq!(words, ["codex", "sandbox", "--sandbox-state-json", &state.to_string(), "--"]);
    }
}
