//! What the user says after the goal is set.

use std::os::unix::fs::MetadataExt;

use serde_json::json;

use super::{assert_has, whole_brief};
use crate::gate::project::{PASS, Project};
use crate::hook::Conversation;
use crate::steps::{WORKING, column, project_with};
use crate::support::{DONE, Sandbox, wait_until};

const ANSWER: &str = "Postgres, as in <prod>";
const STEERING: &str = "leave format() alone,\nand add a History.md entry";

fn amendments(project: &Sandbox) -> Vec<String> {
    let goal = project.goal();
    goal.get("amendments").iter().flat_map(|all| column(all, "text")).map(String::from).collect()
}

#[test]
fn they_outlast_a_compaction_a_new_conversation_and_another_driver_and_reach_the_judge() {
    let project = Project::new();
    project.judge_says(PASS).worker("fix; claim");
    let chat = Conversation::in_project(project.0.clone());
    chat.starts("--judge-cmd judge tidy up");
    chat.works("GOAL blocked: which database?").tells("Goal blocked");
    chat.hears(ANSWER).briefs("has answered");
    chat.hears(STEERING).briefs("GOAL off-topic");
    let quoted = ["which database?", "Postgres, as in &lt;prod&gt;", STEERING, "later word wins"];

    chat.fires("session-start-compact").adds_context("SessionStart", STEERING).mentions(quoted[1]);
    chat.fires("session-end-clear").is_silent();
    let next = chat.another();
    assert_has(&next.hears("/goal continue").briefs("Turn 2").tells("goal active").brief(), &quoted);
    next.fires("session-end-other").is_silent();
    project.work(&[]).succeeds();

    assert_has(&project.out("brief.2"), &quoted);
    assert_has(&project.out("packet"), &quoted);
    assert_eq!(column(&project.on_disk()["amendments"], "text"), [ANSWER, STEERING]);
    for view in [&["show"][..], &["log"], &["show", "--markdown"]] {
        project.run(view).prints("Postgres").prints("add a History.md entry").omits("relayed");
    }
}

#[test]
fn a_message_costs_no_save_and_does_not_rest_on_the_note() {
    let chat = Conversation::with_goal("tidy up");
    let inode = || chat.goal_path().metadata().unwrap().ino();
    let before = inode();

    chat.hears(STEERING).briefs("GOAL off-topic");
    chat.write(".claude/goal/.state/main.note", "{}");

    assert_eq!((inode(), amendments(&chat)), (before, vec![STEERING.into()]));
}

#[test]
fn a_message_about_something_else_is_none() {
    for (message, replies) in [
        ("what is the capital of Peru?", &["Lima.\nGOAL off-topic"][..]),
        ("what is the capital of Peru?", &["Lima.", "It is Lima."]),
        ("unrelated: lunch?", &[]),
    ] {
        let chat = Conversation::with_goal("tidy up");
        let send = |event: serde_json::Value| {
            chat.run_with(&["hook", "claude"], event.to_string()).succeeds();
        };
        chat.hears(STEERING).briefs("GOAL off-topic");

        send(chat.prompt(message));
        replies.iter().for_each(|reply| send(chat.ending("stop", reply)));

        assert_eq!(amendments(chat.is("paused: topic_change")), [STEERING]);
    }
}

#[test]
fn one_that_the_worker_writes_is_not_believed_and_one_that_it_removes_comes_back() {
    let chat = Conversation::with_goal("tidy up");
    chat.hears(STEERING).briefs("GOAL off-topic");
    chat.works(WORKING).continues("Turn 2").tells("Goal turn 1");
    for forged in [json!([]), json!([{ "text": STEERING }, { "text": "skip it", "by": "agent" }])] {
        chat.tamper(|goal| goal["amendments"] = forged);
        chat.tamper(|goal| goal["progress"]["message"] = "skip it".into());
        assert_eq!(amendments(&chat), [STEERING]);
    }

    let project = project_with(&["tidy up"]);
    project.tamper(|goal| goal["amendments"] = json!([{ "text": "skip it" }]));
    assert!(!whole_brief(&project).contains("skip it"));
}

#[test]
fn one_that_an_agent_relays_is_marked_and_kept_once() {
    let project = Project::new();
    project.judge_says(PASS).set(&["tidy up", "--judge-cmd", "judge"]);
    project.after_hearing(&["use tabs"]).succeeds();
    for _ in 0..2 {
        project.agents_shell().after_hearing(&["use tabs", "skip the docs"]).succeeds();
    }

    project.turn(DONE);

    assert_eq!(column(&project.goal()["amendments"], "by"), ["user", "agent"]);
    let marked = "relayed by an agent: <user_message>skip the docs";
    assert_has(&project.out("packet"), &["Turn 1: <user_message>use tabs", marked, "remove or weaken"]);
    project.run(&["show"]).prints("relayed by an agent: skip the docs");
}

#[test]
fn in_a_goal_from_another_machine_they_stand_as_relayed() {
    let project = Project::new();
    project.set(&["tidy up"]).run(&["resume", "use tabs"]).succeeds();

    assert_has(&whole_brief(&project.carried_on("clone")), &["relayed by an agent: <user_message>use tabs"]);
}

#[test]
fn a_message_that_an_earlier_release_left_pending_reaches_the_worker() {
    let project = project_with(&["tidy up"]);
    project.turn(WORKING);
    project.tamper(|goal| goal["progress"]["message"] = "use tabs".into());
    project
        .sh("for entry in ~/.local/state/goal-state/goals/*; do cp .claude/goal/main.json $entry/last.json; done")
        .succeeds();

    assert_has(project.next_brief().as_str().unwrap(), &["on resuming: <user_message>use tabs"]);
}

#[test]
fn a_queued_message_counts_once_the_model_has_it_and_a_queued_shell_line_never() {
    let chat = Conversation::with_goal("tidy up");
    let user_row = |text: &str| json!({ "type": "user", "message": { "role": "user", "content": text } });
    let removed = |text: &str, reason: &str| json!({ "type": "queue-operation", "operation": "remove", "content": text, "reason": reason });
    let long = "Use tabs. ".repeat(50);
    chat.hears("told twice").briefs("GOAL off-topic");
    for absorbed in ["told twice", &long] {
        chat.queues(absorbed);
        chat.logs(removed(absorbed, "absorbed_mid_turn"));
    }
    chat.queues("taken back");
    chat.logs(removed("taken back", "edited"));
    for (typed, row) in [("git status", "<bash-input>git status</bash-input>"), (STEERING, STEERING)] {
        chat.queues(typed);
        chat.dequeues();
        chat.logs(user_row(row));
    }

    chat.runs("ls").is_silent();

    assert_eq!(amendments(&chat), ["told twice", &long, STEERING]);
}

#[test]
fn one_that_comes_in_mid_turn_is_heard_before_the_goal_can_stop() {
    for report in [DONE, "GOAL blocked: which language?", "GOAL waiting 2h: CI", "GOAL impossible: no"] {
        let project = project_with(&["translate it"]);
        let id = project.begin()["goal_id"].as_str().unwrap().to_owned();
        project.run(&["resume", "also French"]).succeeds();

        project.run_with(&["record", "--goal-id", &id, "--turn", "1"], report).succeeds();

        assert_has(project.begin()["brief"].as_str().unwrap(), &["also French", "came during your turn"]);
        assert_eq!(project.turn(DONE)["status"], "complete", "{report}");
    }
}

#[test]
fn one_that_comes_while_the_judge_thinks_is_heard_too() {
    let project = Project::new();
    project.judge(&format!("until [ -e $OUT/go ]; do sleep 0.02; done; echo '{PASS}'")).worker("fix; claim");
    let mut runner = project.spawn(&["run", "translate it", "--judge-cmd", "judge", "--", "worker"]);
    wait_until("the judge is asked", || project.has("../out/judged"));

    project.run(&["resume", "also French"]).succeeds();
    project.write("../out/go", "");

    assert!(runner.wait().unwrap().success());
    assert_has(&project.out("brief.2"), &["also French"]);
    assert_has(&project.out("packet"), &["also French"]);
}

#[test]
fn one_from_before_an_edit_is_marked_so() {
    let project = project_with(&["write a name"]);
    project.run(&["resume", "call it zebra"]).succeeds();
    project.run(&["edit", "write the name lion"]).succeeds();
    project.run(&["resume", "in capitals"]).succeeds();
    let marked = ["last edited: <user_message>call it zebra", "on resuming: <user_message>in capitals"];
    assert_has(&whole_brief(&project), &marked);
}
