//! What scripts rely on: exit codes and `--json` shapes, for errors too.

use serde_json::{Value, json};

use crate::steps::{WORKING, project_with, text};
use crate::support::{DONE, Sandbox};

#[track_caller]
fn assert_fails(project: &Sandbox, command: &str, code: i32, kind: &str) {
    let words: Vec<_> = command.split(' ').collect();
    let plain = project.run(&words);
    assert_eq!(plain.exits(code).complains("error: ").stdout, "", "{command}");
    let machine = project.run(&[&["--json"], &words[..]].concat());
    let error = &machine.exits(code).json()["error"];
    assert_eq!((keys(error).as_str(), text(&error["kind"])), ("kind message hint", kind), "{command}");
    assert_eq!(machine.stderr, "", "{command}");
    assert!(kind == "usage" || plain.stderr.contains("\nnext: "), "{command} has no next step");
}

fn keys(value: &Value) -> String {
    value.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ")
}

#[test]
fn an_error_exits_1() {
    let project = Sandbox::new();
    assert_fails(&project, "set --file missing.md", 1, "error");
    assert_fails(&project, "-C missing show", 1, "error");
    project.write(".claude/goal/main.json", "{");
    assert_fails(&project, "show", 1, "error");
}

#[test]
fn wrong_usage_exits_2_and_changes_nothing() {
    let project = project_with(&["steady"]);
    let before = project.on_disk();
    let commands = "frobnicate|set|set two words|set x --limit=3|set x --replace --queue|set x --file f|edit|\
        edit --unqueue 1|edit --judge nobody|edit --check no-such-program|record|record --goal-id x --turn one|\
        ls --status asleep|completions cmd";
    commands.split('|').for_each(|command| assert_fails(&project, command, 2, "usage"));
    assert_eq!(project.on_disk(), before);
}

#[test]
fn no_goal_exits_3() {
    let project = Sandbox::new();
    for command in
        ["show", "log", "continue", "pause", "resume", "clear", "edit x", "accept", "restore", "check", "wait"]
    {
        assert_fails(&project, command, 3, "no_goal");
    }
    project.run(&[]).exits(3).complains("goal-state set");
    assert_eq!(project.run(&["ls", "--json"]).succeeds().json(), json!([]));
}

#[test]
fn stopping_short_exits_4() {
    let project = project_with(&["steady", "--check", "echo broken; exit 9"]);
    let checked = project.run(&["check", "--json"]).exits(4).json();
    assert_eq!(keys(&checked), "passed checks");
    assert_eq!((&checked["checks"][0]["exit_code"], text(&checked["checks"][0]["output"])), (&json!(9), "broken"));
    project.run(&["pause"]).succeeds();
    let stopped = project.run(&["continue", "--json"]).exits(4).json();
    assert_eq!(keys(&stopped), "goal_id status reason message next");
    assert!(stopped["next"].is_null());
}

#[test]
fn a_conflict_exits_5() {
    let project = project_with(&["steady"]);
    assert_fails(&project, "set other", 5, "unfinished");
    assert_fails(&project, "record --goal-id another --turn 1", 5, "stale");
    project.turn(DONE);
    assert_fails(&project, "resume", 5, "complete");
    assert_fails(&project, "edit more", 5, "complete");
    project.set(&["a finished goal is replaced unasked"]);
}

#[test]
fn continue_and_record_have_the_documented_shapes() {
    let project = project_with(&["steady"]);
    assert_eq!(keys(&project.begin()), "goal_id turn brief");
    let going = project.turn(WORKING);
    assert_eq!(keys(&going), "goal_id turn status reason verified missing message next");
    assert!(going["reason"].is_null());
    assert_eq!(project.turn(DONE)["reason"], "unverified");
    assert_eq!(project.run(&["continue", "--json"]).exits(6).json()["status"], "complete");
}

#[test]
fn show_ls_log_and_the_controls_give_the_goal() {
    let project = project_with(&["a < b"]);
    project.busy_turn(WORKING);
    let mut shown = project.goal();
    for (name, value) in project.on_disk().as_object().unwrap() {
        assert!(name == "objective" || shown[name] == *value, "{name}");
    }
    assert_eq!(shown["objective"], "a < b");
    assert_eq!((&shown["verified"], text(&shown["path"])), (&json!(false), project.goal_path().to_str().unwrap()));
    assert_eq!(project.run(&["--json"]).succeeds().json(), shown);
    assert_eq!(project.run(&["log", "--json"]).succeeds().json()["history"], shown["history"]);
    shown.as_object_mut().unwrap().remove("history");
    assert_eq!(project.run(&["ls", "--json"]).succeeds().json(), json!([shown]));

    for (command, status) in [("pause", "paused"), ("resume", "active"), ("accept", "complete")] {
        let said = project.run(&[command, "--json"]).succeeds().json();
        assert!(said["status"] == status && said["message"].is_string(), "{said}");
    }
    assert_eq!(project.run(&["clear", "--json"]).succeeds().json()["cleared"], true);
    assert_eq!(keys(&project.run(&["thread", "--json"]).succeeds().json()), "thread_id branch path");
}

#[test]
fn a_reader_that_leaves_early_is_no_error() {
    let project = project_with(&["steady"]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = project.goal_state(&["show"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
