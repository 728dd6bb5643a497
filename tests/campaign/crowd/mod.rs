//! 64 processes at once. The shim logs the order in which they held each lock, and a sequential model replays it.

mod model;

use std::collections::HashMap;

use fastrand::Rng;
use serde_json::Value;

use self::model::{Model, Step, outline};
use crate::drivers::{Call, WORKING};
use crate::plan::{self, Pick};
use crate::support::{DONE, Outcome, Sandbox};

const CROWD: usize = 64;

#[derive(Debug)]
struct Made {
    thread: usize,
    step: Step,
    process: u32,
    outcome: Outcome,
}

impl Made {
    fn said(&self) -> Value {
        serde_json::from_str(&self.outcome.stdout).unwrap_or_default()
    }

    /// On a machine slow enough a command gives up on the lock, which must then have changed nothing.
    fn gave_up(&self) -> bool {
        self.outcome.stdout.contains("has held the lock")
    }
}

/// A check would do as well, but its baseline is a second save, under a lock of its own.
const PASSING_JUDGE: &str = r#"echo '{"ok": true, "reason": "fine"}'"#;

/// Thread 0 is the branch's own, which is the one that a host reaches.
fn thread_id(thread: usize) -> String {
    if thread == 0 { "main".into() } else { format!("thread-{thread}") }
}

fn call(sandbox: &Sandbox, thread: usize, step: &Step) -> Call {
    let id = thread_id(thread);
    let of = |words: &[&str]| Call::of(&[words, &["--json", "--thread", &id]].concat());
    let set = |words: &[&str]| of(&[&["set", "--judge-cmd", PASSING_JUDGE, "--max-turns", "none"], words].concat());
    match step {
        Step::Set(objective) => set(&[objective]),
        Step::Replace(objective) => set(&[objective, "--replace"]),
        Step::Queue(objective) => set(&[objective, "--queue"]),
        Step::Edit(objective) => of(&["edit", objective]),
        Step::PauseInHost => Call::prompt(sandbox, "/goal pause"),
        Step::Record { goal_id, turn, done } => Call {
            input: if *done { DONE } else { WORKING }.into(),
            ..of(&["record", "--goal-id", goal_id, "--turn", &turn.to_string(), "--action", &turn.to_string()])
        },
        Step::Look(command) => of(&[command]),
        word => of(&[&format!("{word:?}").to_lowercase()]),
    }
}

fn make(sandbox: &Sandbox, thread: usize, step: Step) -> Made {
    let child = call(sandbox, thread, &step).command(sandbox).spawn().unwrap();
    Made { thread, step, process: child.id(), outcome: child.wait_with_output().unwrap().into() }
}

fn member(sandbox: &Sandbox, threads: usize, steps: usize, mut rng: Rng) -> Vec<Made> {
    let mut all = Vec::new();
    for _ in 0..steps {
        let (thread, objective) = (rng.usize(..threads), format!("goal {}", rng.u64(..)));
        let step = match rng.usize(..24) {
            0 | 1 => Step::Set(objective),
            2 => Step::Replace(objective),
            3 | 4 => Step::Queue(objective),
            5 => Step::Edit(objective),
            6 if thread == 0 => Step::PauseInHost,
            6..=12 => rng.pick(&[Step::Pause, Step::Resume, Step::Resume, Step::Accept, Step::Clear, Step::Restore]),
            13..=15 => Step::Show,
            16 | 17 => Step::Look(rng.pick(&["ls", "log", "thread", "check", "statusline"])),
            _ => Step::Continue,
        };
        let made = make(sandbox, thread, step);
        if let (Step::Continue, Some(turn)) = (&made.step, made.said()["turn"].as_u64()) {
            let goal_id = made.said()["goal_id"].as_str().unwrap().into();
            all.push(make(sandbox, thread, Step::Record { goal_id, turn, done: rng.one_in(3) }));
        }
        all.push(made);
    }
    all
}

/// Returns how many commands ran, and how many turns they recorded.
fn round(threads: usize, rng: &mut Rng) -> (usize, usize) {
    let sandbox = Sandbox::new().logging();
    let mut all: Vec<_> = (0..threads).map(|thread| make(&sandbox, thread, Step::Set("first".into()))).collect();
    std::thread::scope(|scope| {
        let (sandbox, steps) = (&sandbox, plan::size(2, 8));
        let crowd =
            [(); CROWD].map(|()| rng.fork()).map(|rng| scope.spawn(move || member(sandbox, threads, steps, rng)));
        all.extend(crowd.into_iter().flat_map(|member| member.join().unwrap()));
    });
    // A command takes effect under the last lock that it holds.
    let locks = sandbox.logged().into_iter().filter(|logged| logged.call == "lock");
    let order: HashMap<_, _> = locks.enumerate().map(|(position, logged)| (logged.process, position)).collect();
    all.retain(|made| !made.gave_up());
    all.sort_by_key(|made| order.get(&made.process));
    for thread in 0..threads {
        let own = all.iter().filter(|made| made.thread == thread);
        let (writers, readers): (Vec<_>, Vec<_>) = own.partition(|made| order.contains_key(&made.process));
        let states = replay(&sandbox, thread, &writers);
        readers.into_iter().for_each(|made| saw_a_real_state(made, &states));
    }
    let is_turn = |made: &&Made| matches!(made.step, Step::Record { .. }) && made.outcome.code == Some(0);
    (all.len(), all.iter().filter(is_turn).count())
}

/// Returns every state that the thread went through.
fn replay(sandbox: &Sandbox, thread: usize, writers: &[&Made]) -> Vec<Value> {
    let (mut model, mut states) = (Model::default(), Vec::new());
    for made in writers {
        let (before, said) = (model.outline(), made.said());
        assert_eq!(Some(model.apply(&made.step, &said)), made.outcome.code, "from {before}: {made:#?}");
        if said["objective"].is_string() {
            assert_eq!(outline(&said), model.outline(), "from {before}: {made:#?}");
        }
        states.push(model.outline());
    }
    let log = sandbox.run(&["log", "--all", "--json", "--thread", &thread_id(thread)]).succeeds().json();
    assert_eq!(log.as_array().unwrap().iter().map(outline).collect::<Vec<_>>(), model.log());
    states
}

fn saw_a_real_state(made: &Made, states: &[Value]) {
    let seen = match (&made.step, made.outcome.code) {
        (Step::Look(_), Some(0)) => return,
        (Step::Show, Some(0)) => outline(&made.said()),
        (Step::Record { .. }, Some(5)) | (Step::PauseInHost, Some(0)) | (_, Some(3)) => Value::Null,
        _ => panic!("no state explains {made:#?}"),
    };
    assert!(states.contains(&seen), "the thread never was {seen}: {made:#?}");
}

fn crowd_on(threads: usize) {
    let mut rng = plan::rng();
    let rounds = (0..plan::size(1, 8)).map(|_| round(threads, &mut rng));
    let (commands, turns) = rounds.fold((0, 0), |sum, round| (sum.0 + round.0, sum.1 + round.1));
    plan::report(format!("crowd on {threads}: {commands} commands, {turns} turns recorded"));
    assert!(commands > CROWD, "nearly every command gave up on the lock");
}

#[test]
fn a_crowd_of_commands_on_one_thread_acts_as_if_they_took_turns() {
    crowd_on(1);
}

#[test]
fn a_crowd_of_commands_on_many_threads_acts_as_if_they_took_turns() {
    crowd_on(12);
}

#[test]
fn a_crowd_of_runners_never_has_two_agents_at_work_and_records_each_turn_once() {
    let sandbox = Sandbox::new();
    sandbox.set(&["first"]);
    let agent = "mkdir ../busy || touch ../overlap; echo $$ >> turns; sleep 0.1; rmdir ../busy; echo GOAL working";
    let runners = [(); CROWD].map(|()| sandbox.spawn(&["run", "--once", "--", "sh", "-c", agent]));
    let codes = runners.map(|runner| runner.wait_with_output().unwrap().status.code().unwrap());
    let worked = codes.iter().filter(|code| **code == 4).count();
    assert!(codes.iter().all(|code| [4, 5].contains(code)) && !sandbox.has("../overlap"), "{codes:?}");
    assert_eq!((sandbox.read("turns").lines().count(), &sandbox.goal()["turns"]), (worked, &worked.into()));
}
