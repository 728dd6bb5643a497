//! The user can always stop it, and nothing is left behind.

use super::{HANGS, next_event, signal, turns_recorded};
use crate::gate::project::{CHECK, OBJECTIVE, PASS, Project, all_end, each_row, finish, is_running};

/// How the user stops it, the runner's exit code, and its words.
type Stop = (&'static str, i32, &'static str);

const STOPS: [Stop; 5] = [
    ("INT", 4, "it was interrupted"),
    ("TERM", 4, "it was interrupted"),
    ("HUP", 4, "it was interrupted"),
    ("pause", 4, "you paused it"),
    ("clear", 3, "The goal was removed"),
];

/// Stops a runner at the event `during`, with `HANGS` or the like in one of its scripts, then runs it to the end.
fn stop_and_pick_up((how, code, words): Stop, during: &str, prepare: impl Fn(&Project)) {
    let project = Project::new();
    project.configure("retry_delay = \"1h\"");
    project.worker("claim").judge_says(PASS).script("lint", "true");
    prepare(&project);
    let mut runner = project.start(&[OBJECTIVE, "--check", "lint", "--judge-cmd", "judge", "--events"]);
    next_event(&mut runner, during);
    let pids = project.awaits("pids");
    match how {
        "pause" | "clear" => _ = project.run(&[how]).succeeds(),
        name => signal(&project, &runner, name),
    }
    finish(runner).exits(code).prints(words);
    all_end(&pids);

    if how == "clear" {
        project.run(&["restore"]).succeeds();
        project.run(&["resume"]).succeeds();
    }
    project.worker("claim").judge_says(PASS).script("lint", "true").work(&[]).succeeds();
    let turns = turns_recorded(&project);
    assert!(turns == [1] || turns == [1, 2], "{turns:?}");
}

fn each_stop(during: &str, prepare: impl Fn(&Project) + Sync) {
    each_row(&STOPS, |stop| stop.0, |stop| stop_and_pick_up(*stop, during, &prepare));
}

#[test]
fn during_a_turn() {
    each_stop("turn_started", |project| _ = project.worker(HANGS));
}

#[test]
fn during_a_check() {
    each_stop("check_started", |project| _ = project.script("lint", HANGS));
}

#[test]
fn during_the_judge() {
    each_stop("judge_started", |project| _ = project.judge(HANGS));
}

#[test]
fn during_a_wait() {
    each_stop("waiting", |project| {
        _ = project.worker("sleep 600 & echo $! > $OUT/pids; echo 'GOAL waiting 1h: a build'")
    });
}

#[test]
fn during_a_back_off() {
    each_stop("retrying", |project| _ = project.worker("sleep 600 & echo $! > $OUT/pids; exit 1"));
}

#[test]
fn an_agent_that_ignores_sigterm_floods_its_output_or_leaves_the_group_is_ended_too() {
    let stubborn =
        "trap '' TERM INT HUP; setsid sleep 600 & a=$!; while echo y; do :; done & echo $$ $a $! > $OUT/pids; wait";
    for stop in [STOPS[0], STOPS[3]] {
        stop_and_pick_up(stop, "turn_started", |project| _ = project.worker(stubborn));
    }
}

#[test]
fn an_agent_gets_to_tidy_up_and_its_last_claim_does_not_count() {
    let project = Project::new();
    let runner = project.worker(&format!("trap 'echo > $OUT/tidied; claim; exit 0' TERM; {HANGS}")).start(&[OBJECTIVE]);
    project.awaits("pids");
    project.run(&["pause"]).succeeds();
    finish(runner).exits(4);
    assert_eq!((project.count("tidied"), &project.goal()["status"]), (1, &"paused".into()));
}

#[test]
fn a_killed_runner_leaves_no_process_and_no_claim() {
    let stubborn = format!("trap '' TERM; {HANGS}");
    for name in ["worker", "lint"] {
        let project = Project::new();
        project.script("lint", "true").worker("echo $$ > work; echo GOAL working");
        project.work(&[OBJECTIVE, "--check", "lint", "--once"]).exits(4);
        let runner = project.script(name, &stubborn).start(&[]);
        let pids = project.awaits("pids");
        signal(&project, &runner, "KILL");
        assert_eq!(finish(runner).code, None);
        all_end(&pids);
        project.run(&["show"]).prints("stalled").prints("its runner has died");
        project.run(&["resume"]).succeeds().prints("No work has started");
        project.script("lint", "true").worker("claim").work(&[]).succeeds();
        assert_eq!(turns_recorded(&project), [1, 2]);
    }
}

#[test]
fn the_next_run_ends_what_a_killed_runners_agent_detached() {
    let project = Project::new();
    let runner = project.worker("setsid sh -c 'echo $$ > $OUT/pids; exec sleep 600' & wait").start(&[OBJECTIVE]);
    let pids = project.awaits("pids");
    signal(&project, &runner, "KILL");
    assert_eq!(finish(runner).code, None);
    let runner = project.worker("echo > $OUT/again; sleep 600").start(&[]);
    project.awaits("again");
    all_end(&pids);
    project.run(&["accept"]).succeeds();
    finish(runner).succeeds();
}

#[test]
fn a_server_that_the_agent_starts_lasts_for_the_checks_and_ends_with_the_run() {
    let project = Project::new();
    project.worker("[ $turn = 2 ] && fix && claim && exit; sleep 600 & echo $! > $OUT/pids; echo GOAL working");
    project.work(&[OBJECTIVE, "--check", CHECK, "--check", "kill -0 $(cat $OUT/pids)"]).succeeds().prints("2 turns");
    all_end(&project.out("pids"));
}

#[test]
fn under_once_a_job_that_the_goal_waits_for_outlives_the_call() {
    let project = Project::new();
    project.worker("sleep 600 > /dev/null 2>&1 & echo $! > $OUT/pids; echo 'GOAL waiting 10m: the build'");
    project.work(&[OBJECTIVE, "--once"]).exits(4).prints("the build");
    project.worker("claim").work(&["--once"]).exits(4).prints("the build");
    assert!(is_running(project.out("pids").trim()));
    Project(project.later(601, 601)).work(&["--once"]).succeeds();
    all_end(&project.out("pids"));
}

#[test]
fn under_nohup_a_hang_up_stops_nothing() {
    let project = Project::new();
    project.worker("kill -s HUP $PPID; sleep 0.3; claim");
    project.sh("nohup goal-state run tidy -- worker").succeeds();
    assert_eq!(project.goal()["status"], "complete");
}
