//! Waits, background tasks and API errors, each ended with no help from the user or the model.

use serde_json::json;

use super::*;
use crate::every_host::trial::claim_done;
use crate::rig::step::{fail, tool};

fn in_background() -> Step {
    let command = "until [ -e release ]; do sleep 0.1; done";
    tool("Bash", json!({ "command": command, "description": "Build it", "run_in_background": true }))
}

#[test]
fn a_timed_wait_ends_by_itself_in_the_terminal() {
    let rig = installed();
    rig.model.worker.script([say("GOAL waiting 2s: the deploy"), claim_done()]);

    terminal(&rig).submit("/goal make the file").wait_for(COMPLETE).wait_for("Continuing the goal");

    assert_told(&rig, 1, "You were waiting for <wait>the deploy</wait>");
    assert_goal(&rig, "complete", 2);
}

#[test]
fn a_timed_wait_ends_by_itself_in_print_mode() {
    let rig = installed();
    rig.model.worker.script([say("GOAL waiting 2s: the deploy"), claim_done()]);

    print(&rig, "/goal make the file").succeeds();

    assert_told(&rig, 1, "You were waiting for <wait>the deploy</wait>");
    assert_goal(&rig, "complete", 2);
}

#[test]
fn a_background_task_is_waited_for_in_the_terminal() {
    let rig = installed();
    rig.model.worker.script([in_background(), say("Building."), claim_done()]);
    let terminal = terminal(&rig);
    terminal.submit("/goal make the file").wait_for("1 background task: Build it").wait_for("goal waiting");
    assert_eq!(rig.model.worker.request_count(), 2);

    rig.write("release", "");

    terminal.wait_for(COMPLETE);
    assert_told(&rig, 2, "See where that stands");
    assert_goal(&rig, "complete", 2);
}

#[test]
fn a_background_task_is_waited_for_in_print_mode() {
    let rig = installed();
    rig.model.worker.script([in_background(), say("Building."), claim_done()]);
    let host = rig.program(CLAUDE.headless_argv("/goal make the file", CLAUDE.allow_everything())).spawn();
    crate::rig::wait_until("the goal waits", || goal(&rig)["state"] == "waiting");

    rig.write("release", "");

    host.wait().succeeds();
    assert_goal(&rig, "complete", 2);
}

#[test]
fn a_timed_wait_beside_a_task_that_never_ends_is_kept_in_print_mode() {
    let rig = installed();
    rig.model.worker.script([in_background(), say("GOAL waiting 2s: the server to start"), claim_done()]);

    let _host = rig.program(CLAUDE.headless_argv("/goal make the file", CLAUDE.allow_everything())).spawn();

    crate::rig::wait_until("the goal is complete", || goal(&rig)["state"] == "complete");
}

#[test]
fn an_overloaded_api_is_tried_again_in_the_terminal() {
    let rig = installed();
    configure(&rig, "retry_delay = '1s'");
    rig.model.worker.script([fail(529), claim_done()]);

    terminal(&rig).submit("/goal make the file").wait_for(COMPLETE);

    assert_goal(&rig, "complete", 1);
}

#[test]
fn a_login_error_pauses_at_once_in_the_terminal() {
    let rig = installed();
    rig.model.worker.script([fail(401)]);

    terminal(&rig).submit("/goal make the file").wait_for("turn 0/100 · error");

    assert!(assert_goal(&rig, "error", 0)["why"].as_str().unwrap().contains("401"));
}

#[test]
fn an_api_error_in_print_mode_leaves_a_paused_goal_that_says_why() {
    let rig = installed();
    rig.model.worker.script([fail(529)]);

    print(&rig, "/goal make the file").exits(1);

    assert!(assert_goal(&rig, "error", 0)["why"].as_str().unwrap().contains("529"));
}

/// `claude -p` starts its StopFailure hook and does not wait for it. Here that race is always lost.
#[test]
fn an_api_error_is_reported_even_if_its_hook_never_runs() {
    let rig = installed();
    let path = rig.home.join(".claude/settings.json");
    let mut settings: Value = serde_json::from_str(&rig.read(&path)).unwrap();
    settings["hooks"].as_object_mut().unwrap().remove("StopFailure").unwrap();
    rig.write(path, settings);
    rig.model.worker.script([fail(401)]);

    print(&rig, "/goal work on");

    assert!(assert_goal(&rig, "error", 0)["why"].as_str().unwrap().contains("401"));
}
