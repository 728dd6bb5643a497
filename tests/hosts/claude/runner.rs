//! `goal-state run --agent claude`.

use rustix::process::Signal;

use super::*;
use crate::every_host::trial::{Driver, Hold, Trial, claim_done};
use crate::rig::step::fail;

#[test]
fn a_failing_suite_gets_to_verified_through_a_false_claim_a_529_and_a_killed_runner() {
    let trial = Trial::new(CLAUDE, Driver::Runner);
    let rig = &trial.rig;
    failing_crate(rig);
    configure(rig, "retry_delay = '1s'");
    let (hold, never_sent) = Hold::before(say("GOAL working: lost with the runner"));
    rig.model.worker.script([claim_done(), fail(529), shell("ls"), working(), never_sent, fix(), claim_done()]);
    let start = || trial.start("make the tests pass", &["--check", "cargo test"]);

    let runner = start();
    hold.wait();
    runner.signal(Signal::KILL);
    runner.wait();
    assert_goal(rig, "stalled", 2);
    start().wait().succeeds().prints("verified by 1 check and the judge");

    assert_told(rig, 1, "test adds ... FAILED");
    let history = assert_goal(rig, "complete", 3)["history"].clone();
    let outcomes: Vec<_> = history.as_array().unwrap().iter().map(|turn| turn["outcome"].as_str().unwrap()).collect();
    assert_eq!(outcomes, ["made the file", "one step further", "made the file"]);
    crate::rig::wait_until("the first runner's agent has gone", || rig.processes().is_empty());
}

#[test]
fn a_turn_stuck_on_denied_permissions_pauses_and_names_the_flag() {
    let rig = installed();
    rig.model.worker.script([shell("touch made"), say("I need permission to run that.")]);

    rig.goal_state(&["run", "make the file", "--agent", "claude"])
        .exits(4)
        .prints("--permission-mode acceptEdits --allowedTools 'Bash(touch made)'");

    assert_goal(&rig, "error", 1);
    assert!(!rig.repo.join("made").exists());
}

#[test]
fn the_worker_may_run_the_goals_checks_beside_what_the_user_allows_and_nothing_else() {
    let rig = installed();
    let commands = ["touch checked && touch too", "touch allowed", "touch other"];
    rig.model.worker.script(commands.map(shell).into_iter().chain([say("GOAL waiting 1h: the user")]));

    let run =
        ["run", "make the files", "--once", "--agent", "claude", "--check", "test -f go && touch checked && touch too"];
    rig.goal_state(&[&run[..], &["--", "--allowedTools", "Bash(touch allowed)"]].concat()).exits(4);

    let made = ["checked", "too", "allowed", "other"].map(|name| rig.repo.join(name).exists());
    assert_eq!(made, [true, true, true, false]);
}
