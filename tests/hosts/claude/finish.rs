//! From `/goal` to the closing line, and the ways to stop short of it.

use serde_json::json;

use super::*;
use crate::every_host::trial::{Hold, claim_done};
use crate::rig::step::tool;

const GOAL: &str = r#"/goal --check "cargo test" make the tests pass"#;
/// Only the worker's own edit is let through, so that any other call would be asked about.
const EDITS_ONLY: &[&str] = &["--permission-mode", "acceptEdits"];

fn false_claim_then_a_fix() -> Rig {
    let rig = installed();
    failing_crate(&rig);
    let file = rig.repo.join("src/lib.rs");
    rig.model.worker.script([
        claim_done(),
        tool("Read", json!({ "file_path": file })),
        tool("Write", json!({ "file_path": file, "content": FIXED })),
        claim_done(),
    ]);
    rig
}

fn assert_verified_with_no_bookkeeping(rig: &Rig) {
    assert_told(rig, 1, "test adds ... FAILED");
    let goal = assert_goal(rig, "complete", 2);
    assert_eq!(goal["verified"], true);
    assert_eq!(goal["history"][1]["actions"].as_array().unwrap().len(), 2);
    assert_eq!((rig.model.worker.request_count(), rig.model.judge.request_count()), (4, 1));
}

#[test]
fn print_mode_survives_a_false_claim_and_finishes_verified() {
    let rig = false_claim_then_a_fix();

    let result = rig.headless(CLAUDE, GOAL, &[EDITS_ONLY, &["--output-format", "json"]].concat()).succeeds().json();

    assert_eq!(result["permission_denials"], json!([]));
    assert_verified_with_no_bookkeeping(&rig);
    assert_eq!(goal(&rig)["usage"]["tokens"], 4 * 110);
}

#[test]
fn the_terminal_survives_a_false_claim_and_finishes_verified() {
    let rig = false_claim_then_a_fix();
    let terminal = rig.terminal(CLAUDE, EDITS_ONLY);

    terminal.submit(GOAL).wait_for("Goal complete in 2 turns").wait_for("turn 2/100 · verified");

    terminal.wait_for("verified by 1 check and");
    assert!(!terminal.screen().contains("problem"), "{}", terminal.screen());
    assert_verified_with_no_bookkeeping(&rig);
}

#[test]
fn the_terminal_shows_what_each_turn_lacks_and_a_live_status() {
    let rig = installed();
    rig.model.worker.script([claim_done(), long_command()]);
    let terminal = terminal(&rig);

    terminal.submit("/goal --check 'test -f made' make the file");

    terminal.wait_for("Goal turn 1/100: not done: `test -f made` failed with exit 1");
    terminal.wait_for("goal active").wait_for("s · turn 2/100");
}

#[test]
fn status_pause_and_clear_cost_no_model_call() {
    let rig = installed();
    rig.goal_state(&["set", "make the file"]).succeeds();

    for (line, reply) in [("/goal", "make the file"), ("/goal pause", "Goal paused"), ("/goal clear", "Goal cleared")] {
        print(&rig, line).succeeds().prints(reply);
    }

    assert_eq!(rig.model.worker.request_count() + rig.model.side.request_count(), 0);
}

fn long_objective() -> String {
    let line = "say \"hi\" 'there' $(touch ran) `touch ran` !`touch ran` $ARGUMENTS <b>&amp; \\n\n\n目标 完成;\n";
    line.repeat(20_000 / line.chars().count() + 1) + "end"
}

fn assert_kept_and_not_run(rig: &Rig) {
    assert_eq!(assert_goal(rig, "complete", 1)["objective"], long_objective());
    assert!(!rig.repo.join("ran").exists());
    assert_told(rig, 0, "Before you claim done");
}

#[test]
fn a_long_objective_is_stored_byte_for_byte_in_print_mode() {
    let rig = installed();
    rig.model.worker.script([claim_done()]);

    print(&rig, &format!("/goal {}", long_objective())).succeeds();

    assert_kept_and_not_run(&rig);
}

#[test]
fn a_long_objective_is_stored_byte_for_byte_however_it_is_pasted() {
    for (typed, pasted) in [("/goal ", ""), ("", "/goal ")] {
        let rig = installed();
        rig.model.worker.script([claim_done()]);

        terminal(&rig).type_text(typed).paste(&format!("{pasted}{}", long_objective())).enter().wait_for(COMPLETE);

        assert_kept_and_not_run(&rig);
    }
}

#[test]
fn the_goal_pauses_before_the_host_overrides_a_stop() {
    let rig = installed();
    let notes = rig.repo.join("notes");
    rig.model.worker.otherwise(move |request| {
        std::fs::write(&notes, &request.text).unwrap();
        working()
    });

    print(&rig, "/goal make the file").succeeds();

    assert!(assert_goal(&rig, "no_progress", 9)["why"].as_str().unwrap().contains("only 8 turns in a row"));
}

#[test]
fn tool_calls_keep_a_goal_going_past_the_hosts_cap() {
    let rig = installed();
    rig.model.worker.script((0..11).flat_map(|step| [shell(format!("echo {step}")), working()]).chain([claim_done()]));

    print(&rig, "/goal make the file").succeeds();

    assert_goal(&rig, "complete", 12);
}

#[test]
fn a_worker_that_ignores_a_pause_has_its_turn_ended_and_the_user_is_told_once() {
    let rig = installed();
    let (hold, step) = Hold::before(shell("touch ran"));
    rig.model.worker.script([step]);
    rig.model.worker.otherwise(|_| shell("touch ran"));
    let terminal = terminal(&rig);
    terminal.submit("/goal make the file");
    hold.wait();

    rig.goal_state(&["pause"]).succeeds();
    drop(hold);

    terminal.wait_for("you paused it").wait_for("goal paused");
    assert_eq!(terminal.screen().matches("you paused it").count(), 1, "{}", terminal.screen());
    assert_eq!(rig.model.worker.request_count(), 3);
    assert!(!rig.repo.join("ran").exists());
}

#[test]
fn a_second_set_of_hooks_counts_no_turn_twice() {
    let rig = installed();
    let settings = rig.read(rig.home.join(".claude/settings.json"));
    rig.write(".claude/settings.json", settings.replace(" hook claude", "  hook claude"));
    rig.model.worker.script([shell("true"), working(), say("GOAL waiting 1s: the build"), claim_done()]);

    terminal(&rig).submit("/goal make the file").wait_for(COMPLETE);

    assert_goal(&rig, "complete", 3);
    assert_eq!((rig.model.worker.request_count(), rig.model.judge.request_count()), (4, 1));
}

#[test]
fn a_missing_binary_does_not_trap_the_host() {
    let rig = installed();
    let settings = rig.home.join(".claude/settings.json");
    rig.write(&settings, rig.read(&settings).replace("goal-state", "goal-state-gone"));
    rig.model.worker.script([shell("touch made"), say("Made it.")]);

    print(&rig, "Make the file").succeeds().prints("Made it.");

    assert!(rig.repo.join("made").exists());
}

#[test]
fn print_mode_pauses_when_the_workers_tools_are_denied() {
    let rig = installed();
    rig.model.worker.script([shell("touch made"), say("GOAL working: I may not")]);

    rig.headless(CLAUDE, "/goal make the file", ASKING).succeeds();

    let goal = assert_goal(&rig, "error", 1);
    assert!(goal["why"].as_str().unwrap().contains("denied permissions"), "{goal:#}");
}
