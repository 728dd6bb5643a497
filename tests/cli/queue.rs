//! `--queue`.

use crate::steps::{WORKING, assert_holds, column, project_with};
use crate::support::{DONE, Sandbox};

fn three_goals() -> Sandbox {
    let project = project_with(&["goal A"]);
    project.run(&["set", "goal B", "--queue", "--check", "test -f b"]).succeeds().prints("position 1");
    project.set(&["goal C", "--queue"]);
    project
}

#[test]
fn queued_goals_start_in_order_each_with_its_own_terms() {
    let project = three_goals();
    project.run(&["show"]).prints("1. goal B").prints("2. goal C");
    project.run(&["continue"]).succeeds().omits("goal B");

    let first = project.turn(DONE);
    assert_eq!([&first["status"], &first["next"]["wakeup"]["prompt"]], ["complete", "/goal continue"]);
    assert_holds(&first["message"], "Goal started: goal B");
    assert_eq!(project.goal()["follows"], first["goal_id"]);
    assert_eq!(project.begin()["turn"], 1);
    project.record(&first, DONE, &[]).exits(5);

    assert_eq!(project.turn(DONE)["status"], "active", "B's check fails");
    project.write("b", "");
    project.turn(DONE);
    assert!(project.turn(DONE)["next"].is_null());
    let log = project.run(&["log", "--all", "--json"]).json();
    assert_eq!(column(&log, "objective"), ["goal A", "goal B", "goal C"]);
    assert_eq!([0, 1, 2].map(|goal| log[goal]["verified"] == true), [false, true, false]);
}

#[test]
fn the_queue_moves_only_on_a_real_finish() {
    let project = three_goals();
    for report in ["GOAL blocked: which?", "GOAL impossible: no way", "GOAL off-topic"] {
        assert!(project.turn(report)["next"].is_null());
        assert_eq!(project.goal()["objective"], "goal A");
        project.run(&["resume"]).succeeds();
    }
    project.tamper(|goal| goal["status"] = "complete".into());
    project.run(&["continue"]).exits(6);
    project.run(&["accept"]).succeeds().prints("next goal in the queue has started");
    assert_eq!(project.goal()["objective"], "goal B");
}

#[test]
fn an_entry_can_be_removed_without_voiding_the_running_turn() {
    let project = three_goals();
    let turn = project.begin();
    project.run(&["edit", "--unqueue", "3"]).exits(2).complains("holds 2 goals");
    project.run(&["edit", "--unqueue", "1"]).succeeds().prints("removed from the queue: goal B");
    assert_eq!(project.record(&turn, DONE, &[]).succeeds().json()["status"], "complete");
    assert_eq!(project.goal()["objective"], "goal C");
}

#[test]
fn the_queue_outlives_a_replacement_and_comes_back_with_a_cleared_goal() {
    let project = three_goals();
    project.set(&["goal A2", "--replace"]).run(&["clear"]).succeeds().prints("2 queued");
    project.run(&["restore"]).succeeds();
    assert_eq!(column(&project.goal()["queue"], "objective"), ["goal B", "goal C"]);
}

#[test]
fn with_nothing_to_wait_for_a_queued_goal_starts_now() {
    assert_eq!(project_with(&["only", "--queue"]).busy_turn(WORKING)["status"], "active");
}
