use std::io::{BufRead, BufReader};
use std::process::Child;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::Value;

use crate::support::{DONE, Outcome, Sandbox, wait_until};

struct Events {
    watcher: Child,
    lines: Receiver<Value>,
}

impl Events {
    fn start(project: &Sandbox, more: &[&str]) -> Self {
        let mut watcher = project.spawn(&[&["watch", "--events"], more].concat());
        let (sender, lines) = mpsc::channel();
        let printed = BufReader::new(watcher.stdout.take().unwrap()).lines();
        std::thread::spawn(move || {
            printed.map_while(Result::ok).try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        Self { watcher, lines }
    }

    fn next(&self) -> Value {
        self.lines.recv_timeout(Duration::from_secs(60)).expect("an event")
    }

    /// Asserts on the very next event, and returns its goal.
    #[track_caller]
    fn expect(&self, event: &str, state: &str) -> Value {
        let mut line = self.next();
        assert_eq!((line["event"].as_str(), line["goal"]["state"].as_str()), (Some(event), Some(state)), "{line}");
        line["goal"].take()
    }
}

impl Drop for Events {
    fn drop(&mut self) {
        let _ = (self.watcher.kill(), self.watcher.wait());
    }
}

fn other_repository(project: &Sandbox) -> Sandbox {
    let other = project.in_dir("../other");
    other.sh("git init -q -b main").succeeds();
    other
}

#[test]
fn the_current_goals_come_first_and_then_one_line_for_each_change() {
    let project = Sandbox::new();
    project.set(&["the first"]);
    let events = Events::start(&project, &[]);
    assert_eq!(events.expect("current", "ready"), project.run(&["ls", "--json"]).json()[0]);

    let turn = project.begin();
    events.expect("changed", "running");
    project.record(&turn, "GOAL blocked: which port?", &[]).succeeds();
    assert_eq!(events.expect("changed", "blocked")["why"], "which port?");
    other_repository(&project).set(&["elsewhere"]);
    assert_eq!(events.expect("added", "ready")["objective"], "elsewhere");
    project.write("damage", "{");
    project.sh("mv damage .claude/goal/main.json").succeeds();
    events.expect("changed", "damaged");
    project.run(&["restore"]).succeeds();
    events.expect("changed", "blocked");
    project.run(&["clear"]).succeeds();
    assert_eq!(events.expect("removed", "blocked")["objective"], "the first");
}

#[test]
fn a_goal_that_gives_way_to_its_queue_is_seen_to_complete() {
    let project = Sandbox::new();
    let turn = project.set(&["the first"]).set(&["the second", "--queue"]).begin();
    let events = Events::start(&project, &[]);
    events.expect("current", "running");
    project.record(&turn, DONE, &[]).succeeds();
    assert_eq!(events.expect("removed", "complete")["objective"], "the first");
    assert_eq!(events.expect("added", "ready")["objective"], "the second");
}

#[test]
fn filters_keep_to_this_repository_and_say_when_a_goal_leaves_them() {
    let project = Sandbox::new();
    other_repository(&project).set(&["elsewhere"]);
    project.set(&["here"]);
    let events = Events::start(&project, &["--here", "--status", "active"]);
    assert_eq!(events.expect("current", "ready")["objective"], "here");
    project.run(&["pause"]).succeeds();
    events.expect("left", "paused");
    project.run(&["resume"]).succeeds();
    events.expect("added", "ready");
}

#[test]
fn a_runner_that_dies_is_a_change_though_no_file_changed() {
    let project = Sandbox::new();
    let mut runner = project.spawn(&["run", "anything", "--", "sh", "-c", "touch started; exec sleep 60"]);
    wait_until("the agent runs", || project.has("started"));
    let events = Events::start(&project, &[]);
    events.expect("current", "running");
    runner.kill().unwrap();
    runner.wait().unwrap();
    assert_eq!(events.expect("changed", "stalled")["why"], "its runner has died");
}

#[test]
fn every_goal_of_a_large_fleet_is_looked_at() {
    let project = Sandbox::new();
    let file = project.read(project.set(&["one of many"]).goal_path());
    (1..600).for_each(|number| drop(project.write(format!(".claude/goal/copy{number}.json"), &file)));
    let events = Events::start(&project, &[]);
    (0..600).for_each(|_| drop(events.expect("current", "ready")));
    project.sh("rm .claude/goal/*.json").succeeds();
    (0..600).for_each(|_| assert_eq!(events.next()["event"], "removed"));
}

#[test]
fn it_ends_when_its_reader_does_even_with_nothing_to_say() {
    let project = Sandbox::new();
    let mut watcher = project.spawn(&["watch", "--events"]);
    drop(watcher.stdout.take());
    wait_until("it has ended", || watcher.try_wait().unwrap().is_some());
    Outcome::from(watcher.wait_with_output().unwrap()).succeeds();
    assert!(!project.has(".claude"));
}

#[test]
fn off_a_terminal_the_board_points_to_events_and_an_error_is_an_event() {
    let project = Sandbox::new();
    project.run(&["watch"]).exits(2).complains("needs a terminal").complains("watch --events").omits("\x1b");
    assert_eq!(project.run(&["-C", "nowhere", "watch", "--events"]).exits(1).json()["event"], "error");
}
