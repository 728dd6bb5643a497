//! Codex runs a hook only after the user approves it. In tests, the rig is that user.

use serde_json::{Value, json};

use super::{PATIENCE, Rig, poll};

impl Rig {
    /// The hooks that Codex finds in the repository, each with `key`, `currentHash` and `trustStatus`.
    pub fn codex_hooks(&self) -> Vec<Value> {
        let listed = self.ask_codex("hooks/list", json!({ "cwds": [self.repo] }));
        listed["data"][0]["hooks"].as_array().unwrap_or_else(|| panic!("no list of hooks in {listed}")).clone()
    }

    /// Approves every new or changed hook.
    pub fn approve_codex_hooks(&self) {
        let approval =
            |hook: &Value| (hook["key"].as_str().unwrap().to_owned(), json!({ "trusted_hash": hook["currentHash"] }));
        let approvals: Value = self.codex_hooks().iter().map(approval).collect();
        let edit = json!({ "keyPath": "hooks.state", "value": approvals, "mergeStrategy": "upsert" });
        self.ask_codex("config/batchWrite", json!({ "edits": [edit] }));
    }

    fn ask_codex(&self, method: &str, params: Value) -> Value {
        let mut server = self.program(["codex", "app-server"]).open_stdin().spawn();
        let client = json!({ "clientInfo": { "name": "rig", "version": "1" } });
        server.send_line(json!({ "id": "hello", "method": "initialize", "params": client }));
        server.send_line(json!({ "method": "initialized" }));
        server.send_line(json!({ "id": "question", "method": method, "params": params }));

        let mut reply = Value::Null;
        poll(PATIENCE, || {
            let exited = !server.is_running();
            let output = server.stdout();
            let mut messages = output.lines().flat_map(serde_json::from_str::<Value>);
            reply = messages.find(|message| message["id"] == "question").unwrap_or_default();
            exited || !reply.is_null()
        });
        let finished = server.wait();
        reply.get("result").unwrap_or_else(|| panic!("Codex did not answer {method}: {finished}")).clone()
    }
}
