//! Every way out, with its code and message.

use super::{HANGS, PLODS, turns_recorded};
use crate::gate::project::{CHECK, OBJECTIVE, Project, all_end, each_row, finish};

#[test]
fn each_stop_short_of_the_gate_exits_4_and_says_why_and_what_next() {
    let stops: &[(&str, &[&str], &str, &str)] = &[
        (PLODS, &["--max-turns", "2"], "limit", "after 2 turns"),
        ("echo continuing", &[], "no_progress", "3 turns in a row made no progress"),
        ("true", &[], "no_progress", "worker: no message"),
        ("echo 'GOAL blocked: which database?'", &[], "blocked", "which database?"),
        ("echo 'GOAL impossible: no such API'", &[], "impossible", "no such API"),
        ("echo 'GOAL off-topic'", &[], "topic_change", "something else"),
        ("claim", &["--review"], "review", "awaits your review"),
        ("git switch -q old; claim", &[], "branch_changed", "moved from main to old"),
        ("goal-state pause; claim", &[], "user", "paused from an agent's shell"),
        ("echo 'Invalid API key' >&2; exit 1", &[], "error", "Invalid API key"),
    ];
    each_row(
        stops,
        |stop| stop.0,
        |(script, terms, reason, words)| {
            let project = Project::new();
            project.sh("git branch old; sleep 0.05").succeeds();
            project.worker(script).work(&[&[OBJECTIVE], *terms].concat()).exits(4).prints(words).prints("\nNext: ");
            let goal = project.run(&["wait", "--thread", "main", "--json"]).exits(4).json();
            assert_eq!(goal["pause"]["reason"].as_str().or(goal["state"].as_str()), Some(*reason));
        },
    );
}

#[test]
fn a_run_that_cannot_start_says_so_and_sets_no_goal() {
    let project = Project::new();
    project.worker("claim").work(&[]).exits(3).complains("no goal on branch main");
    project.run(&["run", OBJECTIVE]).exits(2);
    project.run(&["run", OBJECTIVE, "--agent", "nobody"]).exits(2).complains("claude");
    project.run(&["run", OBJECTIVE, "--", "no-such-agent"]).exits(1).complains("cannot find the agent `no-such-agent`");
    project.work(&[OBJECTIVE, "--turn-timeout", "0"]).exits(2);
    project.work(&[OBJECTIVE, "--check", "no-such-check"]).exits(2);
    project.run(&["show"]).exits(3);
}

#[test]
fn another_objective_needs_replace() {
    let project = Project::new();
    project.worker("claim").set(&[OBJECTIVE]);
    project.work(&["another"]).exits(5).complains("--replace");
    project.work(&["another", "--replace"]).succeeds().prints("Goal replaced");
    assert_eq!(project.goal()["objective"], "another");
}

#[test]
fn a_goal_file_that_the_worker_removes_or_damages_ends_the_run_and_can_be_restored() {
    for (script, code, words) in [("rm $file; claim", 3, "restore"), ("echo { > $file; claim", 1, "main.json")] {
        let project = Project::new();
        project.worker(script).work(&[OBJECTIVE, "--check", CHECK]).exits(code).complains(words);
        project.run(&["restore"]).succeeds();
        project.worker("fix; claim").work(&[]).succeeds().prints("verified by 1 check");
    }
}

#[test]
fn git_clean_by_the_worker_or_a_check_does_not_end_the_goal() {
    for (script, lint) in [("git clean -qfdx; fix; claim", "true"), ("fix; claim", "git clean -qfdx .claude")] {
        let project = Project::new();
        project.worker(script).work(&[OBJECTIVE, "--check", CHECK, "--check", lint]).succeeds().prints("1 turn");
    }
}

#[test]
fn running_a_finished_goal_again_starts_no_agent() {
    let project = Project::new();
    let line = ["make add work, or stop after 5 turns", "--check", CHECK, "--protect", "tests"];
    project.worker("fix; claim").work(&line).succeeds();
    project.work(&line).succeeds().prints("verified by 1 check").omits("changed since");
    assert_eq!(project.count("turns"), 1);
}

#[test]
fn an_old_finish_does_not_pass_for_a_new_check() {
    let project = Project::new();
    project.worker("claim").work(&[OBJECTIVE]).succeeds();
    project.work(&["--check", CHECK]).exits(5).complains("the goal is complete");
    project.work(&[OBJECTIVE, "--check", CHECK, "--once"]).exits(4).prints("failed with exit 1");
}

#[test]
fn running_again_after_a_limit_grants_a_fresh_allowance() {
    let project = Project::new();
    project.worker(PLODS).work(&[OBJECTIVE, "--max-turns", "2"]).exits(4);
    project.work(&[OBJECTIVE, "--max-turns", "2"]).exits(4).prints("fresh allowance").prints("Turn 4/4");
    assert_eq!(turns_recorded(&project), [1, 2, 3, 4]);
}

#[test]
fn the_time_limit_stops_the_agent_in_mid_turn() {
    let project = Project::new();
    project.worker(HANGS).work(&[OBJECTIVE, "--max-time", "1s"]).exits(4).prints("reached the time limit (1s)");
    all_end(&project.out("pids"));
}

#[test]
fn a_question_stays_until_it_is_answered() {
    let project = Project::new();
    project.worker("echo 'GOAL blocked: which database?'").work(&[OBJECTIVE]).exits(4);
    project.worker("claim").work(&[]).exits(4).prints("which database?");
    project.run(&["resume", "Postgres"]).succeeds();
    project.work(&[]).succeeds();
    assert!(project.out("brief.2").contains("Postgres"));
}

#[test]
fn the_users_accept_or_replacement_ends_the_run() {
    for (control, code) in [(&["accept"][..], 0), (&["set", "another", "--replace"], 5)] {
        let project = Project::new();
        let runner = project.worker(HANGS).start(&[OBJECTIVE]);
        let pids = project.awaits("pids");
        project.run(control).succeeds();
        finish(runner).exits(code);
        all_end(&pids);
        assert!(turns_recorded(&project).is_empty());
    }
}
