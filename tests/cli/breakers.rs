//! Limits, and the pause after turns without progress.

use serde_json::{Value, json};

use crate::steps::{WORKING, assert_holds, project_with, text};
use crate::support::{DONE, Sandbox};

/// How many turns are recorded before the loop ends, and the last one's answer.
fn turns_until_it_stops(turn: impl Fn(u32) -> Value) -> (u32, Value) {
    (1..=120).map(|number| (number, turn(number))).find(|(_, said)| said["next"].is_null()).expect("it never stopped")
}

#[test]
fn a_goal_with_no_stated_limit_stops_at_the_default_and_says_so() {
    let project = project_with(&["find a file that does not exist"]);
    assert_eq!(project.goal()["terms"]["limits"], json!({ "turns": 100, "seconds": 28800, "tokens": "none" }));
    let earlier = (1..=98).map(|turn| json!({ "turn": turn, "ts": "", "actions": [], "outcome": "looked" }));
    project.tamper(|goal| goal["history"] = earlier.collect());
    assert_eq!(turns_until_it_stops(|_| project.busy_turn(WORKING)).1["turn"], 100);
    project.run(&["show"]).prints("paused (limit)").prints("turn limit (100 turns) and is not done");
    assert_eq!(project.on_disk()["history"].as_array().unwrap().len(), 100);
}

#[test]
fn resume_at_the_turn_limit_grants_as_many_turns_again() {
    let project = project_with(&["long", "--max-turns", "3"]);
    for _ in 0..2 {
        let (turns, last) = turns_until_it_stops(|number| {
            assert_eq!(text(&project.next_brief()).contains("sum up"), number == 3);
            project.busy_turn(WORKING)
        });
        assert_eq!((turns, text(&last["reason"])), (3, "limit"));
        project.run(&["continue"]).exits(4);
        project.run(&["resume"]).succeeds().prints("fresh allowance");
    }
}

#[test]
fn a_pause_and_resume_short_of_the_limit_grant_nothing() {
    let project = project_with(&["long", "--max-turns", "2"]);
    project.busy_turn(WORKING);
    project.sh("goal-state pause && goal-state resume").succeeds().omits("fresh");
    assert_eq!(project.busy_turn(WORKING)["reason"], "limit");
}

#[test]
fn the_last_turn_can_still_complete_the_goal() {
    assert_eq!(project_with(&["quick", "--max-turns", "1"]).turn(DONE)["status"], "complete");
}

#[test]
fn working_time_counts_towards_the_time_limit() {
    let project = project_with(&["slow", "--max-time", "30m"]);
    let recorded = project.later(1900, 1900).record(&project.begin(), WORKING, &[]).succeeds().json();
    assert_holds(&recorded["message"], "time limit (30m)");
    project.run(&["resume"]).succeeds().prints("fresh allowance");
    assert_eq!(project.later(1500, 1500).record(&project.begin(), WORKING, &[]).json()["status"], "active");
}

#[test]
fn a_sleeping_laptop_pauses_and_waits_use_no_time() {
    let project = project_with(&["slow", "--max-time", "30m"]);
    project.later(36_300, 300).record(&project.begin(), "GOAL waiting 1h: CI", &[]).succeeds();
    project.later(40_000, 4000).busy_turn(WORKING);
    project.later(40_000, 4000).run(&["pause"]).succeeds();
    project.later(80_000, 44_000).run(&["resume"]).succeeds();
    assert_eq!(project.later(80_000, 44_000).busy_turn(WORKING)["status"], "active");
    let seconds = project.goal()["usage"]["seconds"].as_u64().unwrap();
    assert!((300..600).contains(&seconds), "{seconds}");
}

#[test]
fn a_pause_in_mid_turn_uses_no_time() {
    let project = project_with(&["slow", "--max-time", "30m"]);
    let turn = project.begin();
    project.run(&["pause"]).succeeds();
    let next_day = project.later(86_400, 86_400);
    next_day.run(&["resume"]).succeeds();
    assert_eq!(next_day.record(&turn, WORKING, &["--action", "edit"]).succeeds().json()["status"], "active");
}

#[test]
fn three_turns_of_only_talk_pause_the_goal_until_it_is_resumed() {
    for project in [Sandbox::new(), Sandbox::without_git()] {
        project.set(&["talk", "--check", "false"]);
        for _ in 0..2 {
            let (turns, last) = turns_until_it_stops(|number| project.turn(&format!("继续 {number}")));
            assert_eq!((turns, text(&last["reason"])), (3, "no_progress"));
            assert_holds(&last["message"], "3 turns in a row made no progress");
            project.run(&["resume"]).succeeds();
        }
    }
}

#[test]
fn the_same_tool_calls_again_are_no_progress() {
    let project = project_with(&["spin"]);
    let spin = |_| project.record(&project.begin(), WORKING, &["--action", "cargo test"]).succeeds().json();
    assert_eq!(turns_until_it_stops(spin).0, 4);
}

#[test]
fn commits_and_edits_are_progress() {
    let ways = [
        ("echo $N > f && git add f && git commit -qm $N", "true"),
        ("git commit -q --allow-empty -m $N", "true"),
        ("echo $N >> README.md", "true"),
    ];
    for (work, check) in ways {
        let project = project_with(&["move", "--check", check]);
        assert_keeps_going(&project, work);
    }
}

#[test]
fn edits_in_a_folder_of_repositories_are_progress() {
    let project = Sandbox::without_git();
    project.run_git("init api").run_git("init web").set(&["move"]);
    assert_keeps_going(&project, "echo $N >> api/notes");
}

#[track_caller]
fn assert_keeps_going(project: &Sandbox, work: &str) {
    for number in 1..=5 {
        let turn = project.begin();
        project.with_env("N", number.to_string()).sh(work).succeeds();
        assert_eq!(project.record(&turn, WORKING, &[]).succeeds().json()["status"], "active", "{work}, turn {number}");
    }
}

#[test]
fn reading_new_files_is_progress_and_resets_the_count() {
    let project = project_with(&["research"]);
    (0..2).for_each(|_| drop(project.turn(WORKING)));
    (0..5).for_each(|_| assert_eq!(project.busy_turn(WORKING)["status"], "active"));
    assert_eq!(turns_until_it_stops(|_| project.turn(WORKING)).0, 3);
}
