//! The queue and `notify`.

use super::{HANGS, PLODS};
use crate::gate::project::{Project, finish};
use crate::support::wait_until;

const NOTIFY: &str = "notify = 'sleep 0.3; echo $GOAL_STATE_EVENT >> $OUT/notices'";

fn queued() -> Project {
    let project = Project::new();
    project.set(&["first"]).set(&["second", "--queue"]).set(&["third", "--queue", "--check", "true"]);
    project
}

#[test]
fn the_runner_works_through_the_queue_with_one_notice_a_goal() {
    let project = queued();
    project.configure(NOTIFY);
    let waiter = project.spawn(&["wait", "--json"]);
    project.worker(&format!("cat $OUT/brief.$turn >> $OUT/all; [ $turn = 3 ] && claim && exit; {PLODS}"));
    let outcome = project.work(&[]);
    assert_eq!(outcome.succeeds().stdout.matches("Goal complete in 3 turns").count(), 3);
    assert_eq!(finish(waiter).succeeds().json()["objective"], "third");
    let briefs = project.out("all");
    assert!(briefs.rfind("\nfirst\n") < briefs.find("\nsecond\n"), "{briefs}");
    wait_until("three notices arrive", || project.count("notices") >= 3);
    assert_eq!(project.out("notices"), "complete\n".repeat(3));
}

#[test]
fn the_queue_waits_behind_a_blocked_goal() {
    let project = queued();
    project.configure(NOTIFY);
    project.worker("echo 'GOAL blocked: which?'").work(&[]).exits(4);
    assert_eq!((&project.goal()["objective"], project.awaits("notices")), (&"first".into(), "blocked\n".into()));
}

#[test]
fn the_same_cron_line_follows_the_queue_and_queues_nothing_twice() {
    let project = Project::new();
    project.worker(PLODS).set(&["first"]);
    for _ in 0..2 {
        project.work(&["second", "--queue", "--once"]).exits(4);
    }
    assert_eq!(project.goal()["queue"].as_array().unwrap().len(), 1);
    project.worker("claim").work(&["first", "--once"]).exits(4).prints("Goal on main: second");
    project.work(&["first", "--once"]).succeeds();
    project.work(&["first", "--once"]).succeeds();
    assert_eq!((project.count("turns"), &project.goal()["objective"]), (4, &"second".into()));
}

#[test]
fn accepting_in_mid_turn_moves_the_runner_on_to_the_next_goal() {
    let project = queued();
    let runner = project.worker(&format!("[ -e $OUT/pids ] && claim && exit; {HANGS}")).start(&[]);
    project.awaits("pids");
    project.run(&["accept"]).succeeds();
    finish(runner).succeeds().prints("Goal on main: third");
}

#[test]
fn a_worker_that_pauses_its_goal_cannot_do_so_in_silence() {
    let project = Project::new();
    project.configure(NOTIFY);
    project.worker("trap '' TERM; goal-state pause").work(&["first"]).exits(4);
    assert_eq!(project.awaits("notices"), "paused\n");
}
