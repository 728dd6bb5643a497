//! Codex's background server outlives the terminal that set a goal. `awk` stands in for it as the hooks' parent.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::gate::project::Project;
use crate::support::wait_until;

#[test]
fn it_holds_a_goal_only_while_a_turn_runs() {
    for (mode, exit_when_idle) in [("app-server", 4), ("resume", 5)] {
        let project = Project::new();
        project.configure("judge = 'off'");
        project.worker("claim");
        let script = r#"BEGIN { system("while read -r event; do goal-state hook codex < $event; done") }"#;
        let mut host = project.command("awk").args([script, mode]).stdin(Stdio::piped()).spawn().unwrap();
        let mut events = host.stdin.take().unwrap();
        let mut send = |name: &str, field: &str, text: &str, state: &str| {
            let event = json!({ "hook_event_name": name, "session_id": "one", "cwd": project.dir, field: text });
            let path = project.write(format!("../{name}"), event.to_string());
            writeln!(events, "{}", path.display()).unwrap();
            wait_until(state, || project.run(&["show", "--json"]).stdout.contains(&format!("\"{state}\"")));
        };
        send("UserPromptSubmit", "prompt", "$goal tidy up", "running");
        project.work(&[]).exits(5);
        send("Stop", "last_assistant_message", "GOAL blocked: which?", "blocked");
        project.work(&[]).exits(exit_when_idle);
        drop(events);
        host.wait().unwrap();
    }
}
