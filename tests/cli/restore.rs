//! Damaged files, and bringing a goal back.

use crate::steps::{WORKING, column, project_with};
use crate::support::{DONE, Sandbox};

fn goal_under_way() -> Sandbox {
    let project = project_with(&["the real goal", "--check", "true"]);
    project.busy_turn(WORKING);
    project
}

#[track_caller]
fn assert_restores(project: &Sandbox) {
    project.run(&["restore"]).succeeds().prints("the real goal");
    assert_eq!(project.goal()["turns"], 1);
    project.write("work", "");
    assert_eq!(project.turn(DONE)["verified"], true, "its check is still approved");
}

#[test]
fn a_damaged_file_is_named_left_alone_and_kept_when_the_goal_is_restored() {
    for damage in ["", "{ not json", "[]", "null", "\0\0\0\0", "<<<<<<< HEAD\n{}", r#"{"status":"active"}"#] {
        let project = goal_under_way();
        let turn = project.begin();
        let path = project.write(project.goal_path(), damage);
        for command in ["show", "continue", "pause", "resume", "accept", "edit x", "set x", "set --replace x"] {
            let refusal = project.run(&command.split(' ').collect::<Vec<_>>());
            refusal.exits(1).complains(path.to_str().unwrap()).complains("goal-state restore");
        }
        project.record(&turn, DONE, &[]).exits(1);
        assert_eq!(project.read(&path), damage);
        assert_restores(&project);
        assert_eq!(project.sh("cat .claude/goal/.state/*.damaged").succeeds().stdout, damage);
    }
}

#[test]
fn restore_undoes_clear_rm_git_clean_and_a_replacement() {
    let losses = ["goal-state clear", "rm .claude/goal/*", "git clean -fdx", "goal-state set other --replace"];
    for loss in losses {
        let project = goal_under_way();
        project.sh(loss).succeeds();
        assert_restores(&project);
    }
}

#[test]
fn restore_after_git_clean_and_a_new_goal_still_finds_the_old_one() {
    let project = goal_under_way();
    project.run_git("clean -fdx").run(&["show"]).exits(3).complains("goal-state restore");
    assert_restores(project.set(&["in a hurry"]));
}

#[test]
fn restoring_twice_swaps_back_and_loses_neither_goal() {
    let project = goal_under_way();
    project.set(&["other", "--replace"]).run(&["restore"]).succeeds().prints("again swaps back");
    project.run(&["restore"]).succeeds();
    assert_eq!(column(&project.run(&["log", "--all", "--json"]).json(), "objective"), ["the real goal", "other"]);
}

#[test]
fn restore_undoes_a_change_to_the_terms_and_keeps_the_changed_file() {
    let project = goal_under_way();
    project.tamper(|goal| goal["terms"]["checks"] = serde_json::json!(["touch swapped"]));
    project.run(&["continue"]).exits(4).prints("`true` → `touch swapped`");
    assert_restores(&project);
    assert!(!project.has("swapped"));
    project.sh("cat .claude/goal/.state/*.changed").prints("touch swapped");
}

#[test]
fn a_restored_goal_is_as_paused_or_verified_as_it_was() {
    let project = goal_under_way();
    project.sh("goal-state pause && goal-state clear && goal-state restore").succeeds();
    assert_eq!(project.goal()["status"], "paused");
    project.sh("goal-state accept && git clean -fdx && goal-state restore").succeeds();
    assert_eq!(project.goal()["verified"], true);
}

#[test]
fn with_nothing_to_restore_the_hint_leads_on() {
    let project = Sandbox::new();
    let path = project.write(".claude/goal/main.json", "{ written by hand");
    project.run(&["restore"]).exits(1).complains("no earlier version").complains("goal-state clear");
    assert_eq!(project.read(path), "{ written by hand");
    project.run(&["clear"]).succeeds().prints("set aside");
    project.set(&["afresh"]).sh("cat .claude/goal/.state/*.damaged").prints("written by hand");
}

#[test]
fn a_cloned_goal_runs_nothing_until_the_user_approves_it() {
    let origin = project_with(&["from afar", "--check", "touch ran", "--judge-cmd", "touch judged"]);
    origin.sh("git add -f .claude/goal/main.json && git commit -qm Goal && git clone -q . ../clone").succeeds();
    let clone = origin.in_dir("../clone");
    let turn = serde_json::json!({ "goal_id": clone.goal()["goal_id"], "turn": 1 });
    clone.run(&["check"]).exits(4).complains("touch ran");
    clone.run(&["continue"]).exits(4).prints("touch ran").prints("touch judged").prints("goal-state resume");
    clone.run(&["edit", "--max-turns", "5"]).exits(4);
    clone.sh("goal-state clear && goal-state restore").succeeds();
    assert_eq!(clone.record(&turn, DONE, &[]).json()["reason"], "unapproved");
    assert!(!clone.has("ran") && !clone.has("judged"));

    clone.run(&["resume"]).succeeds().prints("You approved").prints("touch ran");
    clone.run(&["check"]).succeeds();
    assert!(clone.has("ran"));
}
