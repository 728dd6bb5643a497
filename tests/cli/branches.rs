//! A goal keeps to its branch, and stays within reach when the checkout moves. The agent is scripted.

use crate::gate::project::{Project, all_end, finish};
use crate::hook::Conversation;
use crate::support::{DONE, Sandbox, wait_until};

const OLD_BRANCH: &str = "GIT_COMMITTER_DATE='2020-01-01T00:00:00Z' git branch other";

/// `other` has the file that the check asks for, and `main` has not.
fn met_on_another_branch() -> Project {
    let project = Project::new();
    project.sh(&format!("{OLD_BRANCH}; git switch -q other; touch ok; git add ok; git commit -qm ok")).succeeds();
    project.run_git("switch main");
    project
}

#[test]
fn naming_the_thread_takes_no_turn_on_another_branch() {
    let project = met_on_another_branch();
    project.worker("echo GOAL working").work(&["make it", "--check", "test -f ok", "--max-turns", "1"]).exits(4);
    project.run_git("switch other").run(&["ls"]).prints("switch to main, then").omits("--thread");

    project.worker("claim").work(&["--thread", "main"]).exits(4).prints("switch back to main");
    project.run(&["--thread", "main", "resume"]).succeeds();
    project.run(&["--thread", "main", "continue"]).prints("switch back to main");
    for control in [&["accept"][..], &["rewind", "0"]] {
        project.run(&[&["--thread", "main"], control].concat()).exits(1).complains("switch back to main");
    }
    assert_eq!(project.run_git("switch main").goal()["turns"], 1);
}

#[test]
fn naming_the_thread_records_no_finish_on_another_branch() {
    let project = met_on_another_branch();
    let turn = project.set(&["make it", "--check", "test -f ok"]).begin();
    let recorded = project.run_git("switch other").record(&turn, DONE, &["--thread", "main"]).json();
    assert_eq!(recorded["reason"], "branch_changed");
}

#[test]
fn a_finish_is_not_renewed_on_another_branch() {
    let project = met_on_another_branch();
    project.worker("echo mine > ok; claim").work(&["make it", "--check", "test -f ok"]).succeeds();
    project.sh("rm ok; git switch -q other").succeeds();
    project.work(&["--thread", "main"]).exits(1).complains("switch back to main");
}

#[test]
fn a_goal_that_was_set_by_its_thread_works_on_any_branch() {
    let project = met_on_another_branch();
    project.set(&["make it", "--thread", "side"]).run_git("switch other");
    project.worker("claim").work(&["--thread", "side"]).succeeds();
}

#[test]
fn the_runner_follows_a_new_branch_at_once() {
    let project = Project::new();
    let runner = project.worker("git switch -qc feat; echo $$ > $OUT/pid; sleep 600").start(&["tidy up"]);
    let agent = project.awaits("pid");
    project.work(&["something else"]).exits(5);
    wait_until("the goal has followed", || project.goal()["work_branch"] == "feat");

    project.sh(&format!("kill -s INT {}", runner.id())).succeeds();
    finish(runner).prints("before its first turn ended");
    all_end(&agent);
    project.worker("claim").work(&["tidy up"]).succeeds();
    assert_eq!(project.sh("ls .claude/goal").stdout, "main.json\n");
}

#[test]
fn the_runner_stops_an_agent_under_which_the_branch_is_switched() {
    let project = Project::new();
    project.sh(OLD_BRANCH).succeeds();
    let runner = project.worker("echo $$ > $OUT/pid; sleep 600").start(&["tidy up"]);
    let agent = project.awaits("pid");
    project.run_git("switch other");
    finish(runner).exits(4).prints("switch back to main");
    all_end(&agent);
}

#[test]
fn on_another_branch_only_the_way_back_may_run() {
    let chat = Conversation::with_goal("tidy up");
    chat.sh(&format!("{OLD_BRANCH}; git switch -q other")).succeeds();
    chat.runs("make").denies("switch back");
    chat.runs("git stash && git switch main").is_silent();
    chat.run_git("switch main");
    chat.runs("make").is_silent();

    chat.run_git("switch other");
    for _ in 0..3 {
        chat.runs("make").denies("switch back");
    }
    chat.runs("make").halts("the checkout moved from main to other");
    chat.run_git("switch main");
    chat.is("paused: branch_changed");
}

#[test]
fn a_goal_is_cleared_and_restored_on_the_branch_that_its_worker_has_just_started() {
    let chat = Conversation::with_goal("tidy up");
    chat.run_git("switch -c feat").run(&["clear"]).succeeds().prints("tidy up");
    chat.run(&["restore"]).succeeds();
    assert_eq!(chat.goal()["objective"], "tidy up");
}

#[test]
fn a_goal_goes_with_a_branch_that_is_renamed_between_turns() {
    let project = Sandbox::new();
    project.set(&["tidy up"]).run_git("branch -m trunk").turn("GOAL working: on it");
    project.run(&["pause"]).succeeds();
    project.run_git("branch -m step").run_git("branch -m last").run(&["resume"]).succeeds();
    project.run_git("branch -m final").set(&["--replace", "write docs"]);
    assert_eq!(project.goal()["objective"], "write docs");
    assert_eq!(project.turn(DONE)["status"], "complete");
}

#[test]
fn during_the_first_run_of_the_checks_a_goal_is_at_work_and_can_be_cleared() {
    for command in [&["set"][..], &["run"]] {
        let project = Project::new();
        let terms = ["tidy up", "--check", "echo > $OUT/checking; sleep 600"];
        let agent: &[&str] = if command == ["run"] { &["--", "true"] } else { &[] };
        let setter = project.spawn(&[command, &terms, agent].concat());
        project.awaits("checking");
        project.run(&["show"]).prints("stops it").omits("starts it");
        project.run(&["clear"]).succeeds();
        let ended = finish(setter);
        assert!(ended.code != Some(0) && !ended.stdout.contains("Goal set"), "{}", ended.stdout);
    }
}
