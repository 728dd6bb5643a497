//! What the user types and presses while the agent works.

use super::*;
use crate::every_host::trial::{Hold, claim_done};

/// Types a line that the host holds back, and waits until its transcript says so.
fn queue(rig: &Rig, terminal: &Terminal, line: &str) {
    let row = format!(r#""enqueue".*"content":"{}""#, line.trim_start_matches('!'));
    let is_logged = || rig.sh(&format!("grep -qr '{row}' ~/.claude/projects")).code == Some(0);
    terminal.submit(line).wait_until("the input is queued", is_logged);
}

/// Starts a goal whose first reply is held back.
fn start_held(rig: &Rig, first: Step, rest: impl IntoIterator<Item = Step>) -> (Terminal<'_>, Hold) {
    let (hold, first) = Hold::before(first);
    rig.model.worker.script([first].into_iter().chain(rest));
    let terminal = terminal(rig);
    terminal.submit("/goal make the file");
    hold.wait();
    (terminal, hold)
}

#[test]
fn escape_in_a_turn_frees_the_conversation_and_continue_carries_on() {
    let rig = installed();
    rig.model.worker.script([long_command(), shell("touch hand-off"), say("Handed off."), claim_done()]);
    let terminal = terminal(&rig);
    terminal.submit("/goal make the file");
    wait_for_file(&rig, "started");

    terminal.key("Escape").wait_for("Interrupted").wait_for("goal stalled");
    terminal.submit("write a hand-off").wait_for("you interrupted the agent").wait_for("Handed off.");

    assert_goal(&rig, "interrupted", 0);
    terminal.submit("/goal continue").wait_for(COMPLETE);
    assert_eq!(rig.model.worker.request_count(), 4);
}

#[test]
fn escape_with_a_message_waiting_pauses_too() {
    let rig = installed();
    rig.model.worker.script([long_command(), say("Handed off.")]);
    let terminal = terminal(&rig);
    terminal.submit("/goal make the file");
    wait_for_file(&rig, "started");
    queue(&rig, &terminal, "write a hand-off");

    terminal.key("Escape").wait_for("Handed off.").wait_for("goal paused");

    assert_goal(&rig, "interrupted", 0);
}

#[test]
fn escape_in_a_check_ends_the_check_and_pauses() {
    let rig = installed();
    rig.add_script("slow", "echo $$ > pid; mv pid started; exec sleep 600");
    rig.model.worker.script([claim_done()]);
    let terminal = terminal(&rig);
    terminal.submit("/goal --check slow make the file").wait_for("Checking the goal");
    wait_for_file(&rig, "started");

    terminal.key("Escape").wait_for("goal paused");

    assert_goal(&rig, "interrupted", 1);
    let check: i32 = rig.read("started").trim().parse().unwrap();
    terminal.wait_until("the check has ended", || rig.processes().iter().all(|pid| pid.as_raw_pid() != check));
}

#[test]
fn pause_typed_in_mid_turn_stops_the_next_tool_call() {
    let rig = installed();
    let (terminal, hold) = start_held(&rig, shell("touch ran"), [working()]);

    queue(&rig, &terminal, "/goal pause");
    drop(hold);

    terminal.wait_for("The goal is paused.");
    assert_told(&rig, 1, "is being stopped by the user");
    assert_goal(&rig, "user", 1);
    assert!(!rig.repo.join("ran").exists());
    assert_eq!(rig.model.worker.request_count(), 2);
}

#[test]
fn status_typed_in_mid_turn_is_answered_and_the_goal_goes_on() {
    let rig = installed();
    let (terminal, hold) = start_held(&rig, working(), [claim_done()]);

    queue(&rig, &terminal, "/goal status");
    drop(hold);

    terminal.wait_for(COMPLETE).wait_for("last      one step further");
    assert_told(&rig, 1, "Turn 2/100");
    assert_goal(&rig, "complete", 2);
}

#[test]
fn a_shell_command_typed_in_mid_turn_gets_to_run() {
    let rig = installed();
    let (terminal, hold) = start_held(&rig, working(), [claim_done()]);

    queue(&rig, &terminal, "!touch typed");
    drop(hold);

    terminal.wait_for(COMPLETE);
    assert_told(&rig, 1, "touch typed");
    assert!(rig.repo.join("typed").exists());
}

#[test]
fn steering_reaches_the_worker_at_its_next_tool_call() {
    let rig = installed();
    let (terminal, hold) = start_held(&rig, shell("true"), [working(), claim_done()]);

    queue(&rig, &terminal, "also use tabs");
    drop(hold);

    terminal.wait_for(COMPLETE);
    assert_told(&rig, 1, "also use tabs");
    assert_told(&rig, 1, "GOAL off-topic");
    assert_told(&rig, 2, "Stop hook additional context: [goal-state] Turn 2/100");
}

#[test]
fn a_message_typed_after_the_last_tool_call_starts_the_next_turn() {
    let rig = installed();
    let (terminal, hold) = start_held(&rig, working(), [say("Lima."), say("It is still Lima.")]);

    queue(&rig, &terminal, "what is the capital of Peru");
    drop(hold);

    terminal.wait_for("Goal paused");
    assert_told(&rig, 1, "what is the capital of Peru");
    assert_told(&rig, 2, "Was the user's last message about the goal?");
    assert_goal(&rig, "topic_change", 2);
}

#[test]
fn a_question_waits_for_the_reply() {
    let rig = installed();
    rig.model.worker.script([say("GOAL blocked: which name?"), claim_done()]);
    let terminal = terminal(&rig);

    terminal.submit("/goal make the file").wait_for("Goal blocked: which name?").wait_for("goal blocked");
    terminal.submit("call it made").wait_for(COMPLETE);

    assert_told(&rig, 1, "The user has answered your question");
}

#[test]
fn plan_mode_holds_the_goal_until_the_user_leaves_it() {
    let rig = installed();
    rig.model.worker.script([say("Here is a plan."), claim_done()]);
    let terminal = rig.terminal(CLAUDE, &["--permission-mode", "plan"]);

    terminal.submit("/goal make the file").wait_for("the host is in plan mode").wait_for("goal held");
    terminal.submit("how would you do it?").wait_for("Goal held");
    assert_goal(&rig, "held", 0);

    terminal.key("BTab").wait_until("plan mode is off", || !terminal.screen().contains("plan mode on"));
    terminal.submit("/goal continue").wait_for(COMPLETE);
    assert_eq!(rig.model.worker.request_count(), 2);
}
