//! Cron, CI jobs, worktrees and `wait`.

use serde_json::json;

use super::{HANGS, PLODS, next_event, signal, turns_recorded};
use crate::gate::project::{CHECK, OBJECTIVE, Project, all_end, finish};
use crate::support::{DONE, wait_until};

#[test]
fn once_does_one_turn_a_call_and_never_undoes_a_pause() {
    let project = Project::new();
    let cron = || project.work(&[OBJECTIVE, "--max-turns", "2", "--once"]);
    project.worker(PLODS);
    cron().exits(4).prints("not done yet");
    project.run(&["pause"]).succeeds();
    cron().exits(4).prints("you paused it");
    project.run(&["resume"]).succeeds();
    cron().exits(4).prints("reached the turn limit");
    cron().exits(4).prints("reached the turn limit");
    assert_eq!(project.out("turns"), "1\n2\n");
}

#[test]
fn a_goal_has_one_driver_at_a_time() {
    let project = Project::new();
    let runner = project.worker(HANGS).start(&[OBJECTIVE, "--once"]);
    project.awaits("pids");
    project.work(&[OBJECTIVE, "--once"]).exits(5).complains("another `goal-state run` drives this goal");
    project.work(&["another", "--replace"]).exits(5);
    project.run(&["continue"]).exits(5);
    project.record(&json!({ "goal_id": project.goal()["goal_id"], "turn": 1 }), DONE, &[]).exits(5);
    assert_eq!((project.count("turns"), &project.goal()["state"]), (1, &"running".into()));
    signal(&project, &runner, "TERM");
    finish(runner).exits(4);
    project.worker("claim").work(&["--once"]).succeeds();
}

#[test]
fn of_runners_that_start_together_one_sets_the_goal_and_works() {
    let project = Project::new();
    project.worker("until [ -e $OUT/go ]; do sleep 0.02; done; claim");
    let mut runners: Vec<_> = (0..6).map(|_| project.start(&[OBJECTIVE, "--once"])).collect();
    wait_until("the others give up", || {
        runners.iter_mut().filter_map(|runner| runner.try_wait().unwrap()).count() == 5
    });
    project.write("../out/go", "");
    let mut codes: Vec<_> = runners.into_iter().map(|runner| finish(runner).code.unwrap()).collect();
    codes.sort_unstable();
    assert_eq!((codes, project.count("turns")), (vec![0, 5, 5, 5, 5, 5], 1));
}

#[test]
fn installed_hooks_stay_out_of_the_runners_way() {
    let project = Project::new();
    let stop =
        json!({ "hook_event_name": "Stop", "session_id": "s", "cwd": project.dir, "last_assistant_message": DONE });
    project.write("../out/stop", stop.to_string());
    project.worker(&format!("goal-state hook claude < $OUT/stop > $OUT/reply 2>&1; {HANGS}"));
    let runner = project.start(&[OBJECTIVE]);
    project.awaits("pids");
    let from_another_conversation = project.run_with(&["hook", "claude"], stop.to_string());
    assert_eq!((project.out("reply"), from_another_conversation.stdout), (String::new(), String::new()));
    assert!(turns_recorded(&project).is_empty());
    project.run(&["pause"]).succeeds();
    finish(runner).exits(4);
}

#[test]
fn the_runner_leaves_a_live_conversations_goal_alone_until_it_is_paused() {
    let project = Project::new();
    let typed =
        json!({ "hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": project.dir, "prompt": "/goal add" });
    let host = project.with_env("CLAUDE_PID", std::process::id().to_string());
    host.run_with(&["hook", "claude"], typed.to_string()).exits(0);
    project.worker("claim").work(&[]).exits(5).complains("a conversation in Claude Code drives this goal");
    project.run(&["pause"]).succeeds();
    project.work(&[]).succeeds();
}

#[test]
fn a_ci_job_carries_on_an_earlier_jobs_goal_file() {
    let job = [OBJECTIVE, "--check", CHECK, "--protect", "tests", "--max-turns", "2"];
    let first = Project::new();
    first.worker(PLODS).work(&job).exits(4);
    let second = first.carried_on("second");
    second.work(&job).exits(4).prints("Turn 4/4");
    let third = second.carried_on("third");
    third.worker("fix; claim").work(&job).succeeds().prints("verified by 1 check").omits("Look at these");
    assert!(third.out("brief.5").contains("step 4"));
    assert_eq!(turns_recorded(&third), [1, 2, 3, 4, 5]);
    assert_eq!((&third.goal()["goal_id"], &third.goal()["edits"]), (&first.goal()["goal_id"], &json!(null)));
}

#[test]
fn a_carried_goal_that_awaits_review_is_not_worked_on() {
    let job = [OBJECTIVE, "--check", "true", "--review"];
    let first = Project::new();
    first.worker("claim").work(&job).exits(4);
    first.carried_on("second").work(&job).exits(4).prints("awaits your review");
    assert_eq!(first.count("turns"), 1);
}

#[test]
fn sixteen_runners_in_sixteen_worktrees_keep_to_themselves() {
    let project = Project::new();
    project.worker(
        "branch=$(git branch --show-current); echo $branch >> mine; sleep 600 > /dev/null 2>&1 & echo $$ $! >> $OUT/pids
         [ $turn = 2 ] && claim && exit
         until [ $(wc -l < $OUT/pids) -ge 16 ]; do sleep 0.2; done; echo \"GOAL working: on $branch\"",
    );
    let branches: Vec<_> = (0..16).map(|n| format!("job/{n}")).collect();
    let start = |branch: &String| {
        let check = format!("test \"$(uniq mine)\" = {branch}");
        project.start(&[&format!("work on {branch}"), "--worktree", branch, "--check", &check])
    };
    for runner in branches.iter().map(start).collect::<Vec<_>>() {
        finish(runner).succeeds().prints("2 turns").prints("verified by 1 check");
    }
    let listed = project.run(&["ls", "--json"]).json();
    let goals = listed.as_array().unwrap();
    assert_eq!(goals.len(), 16);
    assert!(goals.iter().all(|goal| goal["objective"] == format!("work on {}", goal["branch"].as_str().unwrap())));
    all_end(&project.out("pids"));
    assert_eq!(project.sh("git status --porcelain; git branch --show-current").stdout, "main\n");
}

#[test]
fn a_worktree_is_reused_remade_or_refused() {
    let project = Project::new();
    project.sh("git branch old; git worktree add -q ../beside -b beside").succeeds();
    project.worker("pwd > $OUT/folder; echo GOAL working");
    let folder_for = |branch: &str| {
        project.work(&[OBJECTIVE, "--once", "--worktree", branch]).exits(4).prints("Working in /");
        std::path::PathBuf::from(project.out("folder").trim())
    };
    assert_eq!(folder_for("beside"), project.top.join("beside"));
    assert_eq!(folder_for("old"), project.dir.join(".claude/worktrees/old"));
    assert_eq!(project.in_dir(folder_for("old")).goal()["turns"], 2);
    assert_ne!(folder_for("a/b"), folder_for("a.b"));
    project.sh("rm -r .claude/worktrees/old").succeeds();
    assert!(folder_for("old").join("check.sh").exists());
    project.work(&[OBJECTIVE, "--worktree", "no..good"]).exits(1).complains("not a valid branch name");
    Project::without_git()
        .worker("")
        .work(&[OBJECTIVE, "--worktree", "x"])
        .exits(1)
        .complains("needs a git repository");
}

#[test]
fn a_worker_that_asks_to_wait_gets_its_next_turn_after_the_delay_or_a_resume() {
    let project = Project::new();
    project.worker("case $turn in 1) echo 'GOAL waiting 1s: CI';; 2) echo 'GOAL waiting 2h: deploy';; 3) claim; esac");
    let mut runner = project.start(&[OBJECTIVE, "--events"]);
    while next_event(&mut runner, "waiting")["what"] != "deploy" {}
    project.run(&["resume"]).succeeds();
    finish(runner).succeeds().prints("3 turns");
}

#[test]
fn wait_blocks_until_the_goal_stops_whoever_drives() {
    let project = Project::new();
    project.run(&["wait"]).exits(3);
    for (ending, code) in [(DONE, 0), ("GOAL blocked: which one?", 4)] {
        let mut waiter = project.set(&[OBJECTIVE]).spawn(&["wait"]);
        project.turn("GOAL working");
        assert!(waiter.try_wait().unwrap().is_none());
        project.turn(ending);
        finish(waiter).exits(code);
    }
}

#[test]
fn wait_gives_up_on_a_runner_that_has_died() {
    let project = Project::new();
    let runner = project.worker(HANGS).start(&[OBJECTIVE]);
    project.awaits("pids");
    signal(&project, &runner, "KILL");
    assert_eq!(finish(runner).code, None);
    project.run(&["wait"]).exits(4).prints("its runner has died");
}
