//! The goal file lies where a clone or the worker can write it.

use super::project::{CHECK, DRIVERS, OBJECTIVE, Project};
use crate::support::DONE;

const TELLTALE: &str = "echo ran > $OUT/ran";

/// A clone that came with a goal file.
fn cloned_with(terms: &[&str]) -> Project {
    let origin = Project::new();
    origin.worker("claim").set(&[&[OBJECTIVE], terms].concat());
    origin.sh("rm -f $OUT/ran").succeeds();
    origin.carried_on("clone")
}

#[test]
fn a_command_that_came_with_a_clone_runs_only_once_the_user_approves() {
    for option in ["--check", "--judge-cmd"] {
        for driver in DRIVERS {
            let project = cloned_with(&[option, TELLTALE, "--max-turns", "1"]);
            project.run(&["check"]).exits(4).complains(TELLTALE);
            project.run(&["accept"]).exits(4);
            project.run(&["edit", "--max-turns", "5"]).exits(4);
            assert_eq!(project.drive(driver)["pause"]["reason"], "unapproved");
            assert_eq!((project.count("ran"), project.count("turns")), (0, 0));
            project.run(&["resume"]).succeeds().prints(TELLTALE);
            project.drive(driver);
            assert_eq!(project.count("ran"), 1);
        }
    }
}

#[test]
fn run_approves_only_a_file_whose_every_command_it_states() {
    let project = cloned_with(&["--check", "true", "--check", TELLTALE]);
    project.work(&[OBJECTIVE]).exits(4).prints(TELLTALE);
    project.work(&[OBJECTIVE, "--check", "true"]).exits(4).prints("you have not approved");
    project.work(&["another", "--check", "true", "--check", TELLTALE]).exits(5);
    assert_eq!(project.count("ran"), 0);
    project
        .worker("fix; claim")
        .work(&[OBJECTIVE, "--check", "true", "--check", TELLTALE])
        .exits(0)
        .prints("verified by 2 checks");
}

#[test]
fn a_command_in_the_queue_needs_approval_too() {
    let origin = Project::new();
    origin.worker("claim").set(&[OBJECTIVE, "--check", "true"]).set(&["next", "--queue", "--check", TELLTALE]);
    origin.carried_on("clone").work(&[OBJECTIVE, "--check", "true"]).exits(4).prints("queued check");
    assert_eq!(origin.count("ran"), 0);
}

#[test]
fn a_receipt_from_elsewhere_proves_nothing() {
    let origin = Project::new();
    origin.worker("fix; claim").work(&[OBJECTIVE, "--check", CHECK]).exits(0);
    let clone = origin.carried_on("clone");
    clone.work(&[OBJECTIVE, "--check", CHECK]).exits(4).prints("marked complete outside goal-state");
    clone.run(&["wait"]).exits(4);
    assert_eq!(clone.goal()["verified"], false);
}

#[test]
fn restore_undoes_a_workers_edit_and_running_again_does_not_approve_it() {
    for driver in DRIVERS {
        let project = Project::new();
        project.set(&[OBJECTIVE, "--check", CHECK]);
        project.worker("sed -i 's/sh check.sh/true/' $file; claim").drive(driver);
        project.worker("fix; claim").work(&[OBJECTIVE, "--check", CHECK]).exits(4).prints("`sh check.sh` → `true`");
        project.run(&["restore"]).succeeds();
        let goal = project.drive(driver);
        assert_eq!(goal["verification"]["checks"][0]["command"], CHECK, "{goal:#}");
    }
}

#[test]
fn resume_approves_the_users_own_edit_and_the_receipt_lists_it() {
    for driver in DRIVERS {
        let project = Project::new();
        project.set(&[OBJECTIVE, "--check", CHECK]).tamper(|goal| goal["terms"]["checks"][0] = "true".into());
        assert_eq!(project.worker("fix; claim").drive(driver)["pause"]["reason"], "unapproved");
        project.run(&["resume"]).succeeds();
        assert_eq!(project.drive(driver)["verified"], true);
        project.run(&["show"]).prints("approved checks: `sh check.sh` → `true`");
    }
}

#[test]
fn a_goal_with_no_commands_is_guarded_from_the_runners_first_turn_on_a_new_machine() {
    let origin = Project::new();
    origin.worker("echo GOAL working").work(&[OBJECTIVE, "--once"]).exits(4);
    let clone = origin.carried_on("clone");
    clone.worker("sed -i 's/make add work/say hello/' $file; claim").work(&[OBJECTIVE]).exits(4).prints("say hello");
    assert_eq!(clone.goal()["pause"]["reason"], "unapproved");
}

#[test]
fn a_worker_cannot_win_back_turns_by_cutting_the_history() {
    let project = Project::new();
    project.worker("cp $file $OUT/early; echo GOAL working").work(&[OBJECTIVE, "--once"]).exits(4);
    project
        .worker("cp $OUT/early early; mv early $file; echo GOAL working")
        .work(&[])
        .exits(4)
        .prints("usage: the turns");
}

#[test]
fn code_that_a_check_runs_cannot_accept_the_goal() {
    for driver in DRIVERS {
        let project = Project::new();
        project.set(&[OBJECTIVE, "--check", CHECK, "--max-turns", "1"]);
        let goal =
            project.worker("echo 'goal-state accept; echo $? > $OUT/code; exit 1' > src/add.sh; claim").drive(driver);
        assert_eq!((&goal["verified"], project.out("code").trim()), (&false.into(), "5"));
    }
}

#[test]
fn under_ticks_an_agents_accept_verifies_nothing() {
    let project = Project::new();
    project.set(&[OBJECTIVE, "--check", CHECK]);
    project.agents_shell().run(&["accept"]).succeeds();
    project.run(&["wait"]).exits(4).prints("not verified: it was accepted from an agent's shell");
}

#[test]
fn under_ticks_the_receipt_lists_an_agents_edit() {
    let project = Project::new();
    project.set(&[OBJECTIVE, "--check", CHECK]);
    project.agents_shell().run(&["edit", "--check", "true"]).succeeds();
    project.turn(DONE);
    project.run(&["show"]).prints("from an agent's shell: checks: `sh check.sh` → `true`");
}
