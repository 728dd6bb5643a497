//! Repositories and goals of a given size.

use std::sync::Mutex;

use serde_json::json;

use crate::measure::{Call, call};
use crate::support::Sandbox;

pub const OBJECTIVE: &str = "Move every call site of api_v1 to api_v2, keep p95 < 50 ms & leave all tests passing";
pub const UNLIMITED: [&str; 4] = ["--max-turns", "none", "--max-time", "none"];

static MADE: Mutex<Vec<Sandbox>> = Mutex::new(Vec::new());

/// Kept to the end, since ext4 is slow to create files for minutes after many have been deleted.
pub fn project() -> Sandbox {
    let project = Sandbox::new();
    MADE.lock().unwrap().push(project.clone());
    project
}

pub fn remove_all() {
    MADE.lock().unwrap().clear();
}

/// Gives the thread's goal this many turns, and has goal-state save it so that the ledger knows the file.
pub fn age(project: &Sandbox, thread: &str, turns: usize) {
    let entry = |turn: usize| {
        let actions = [format!("Edit src/module_{turn}.rs"), "cargo test".into()];
        json!({ "turn": turn, "ts": "2027-01-02T09:04:10Z", "actions": actions, "outcome": format!("{turn} call sites are moved; 2 tests still fail") })
    };
    let path = format!(".claude/goal/{thread}.json");
    let mut goal: serde_json::Value = serde_json::from_str(&project.read(&path)).unwrap();
    goal["history"] = (1..=turns).map(entry).collect();
    project.write(path, goal.to_string());
    project.run(&["--thread", thread, "resume"]).succeeds();
}

pub fn set_goal(project: &Sandbox, turns: usize) {
    project.set(&[&[OBJECTIVE, "--replace"], &UNLIMITED[..]].concat());
    age(project, "main", turns);
}

pub fn add_threads(project: &Sandbox, count: usize, turns: usize) {
    for thread in (0..count).map(|index| format!("thread-{index}")) {
        project.set(&[&[OBJECTIVE, "--thread", &thread], &UNLIMITED[..]].concat());
        age(project, &thread, turns);
    }
}

/// A hundred files to a folder, and one folder in ten under `tests`.
pub fn source_file(index: usize) -> String {
    let folder = index / 100;
    let top = if folder.is_multiple_of(10) { "tests" } else { "src" };
    format!("{top}/part_{}/module_{folder}/file_{index}.rs", folder / 50)
}

pub fn add_files(project: &Sandbox, count: usize) {
    for index in 0..count {
        project.write(source_file(index), format!("pub fn item_{index}() {{}}\n").repeat(20));
    }
    project.write(".gitignore", "/target\n*.log\nnode_modules/\n");
    // Git reads a file again for as long as its time is the index's.
    project
        .sh("git add -A && git -c gc.auto=0 commit -qm Files && git repack -aq && sleep 1 && git status -s && sync")
        .succeeds();
}

/// Packed from the start, as a clone's are.
pub fn add_branches(project: &Sandbox, count: usize) {
    let head = project.sh("git rev-parse HEAD").stdout;
    let refs: String = (0..count).map(|index| format!("{} refs/heads/branch-{index:05}\n", head.trim())).collect();
    project.write(".git/packed-refs", format!("# pack-refs with: peeled fully-peeled sorted \n{refs}"));
    assert_eq!(project.sh("git branch").stdout.lines().count(), count + 1);
}

/// Begins a turn, and gives the call that ends it.
pub fn record(project: &Sandbox, run: usize, message: &str) -> Call {
    let turn = project.begin();
    let (id, number, action) =
        (turn["goal_id"].as_str().unwrap(), turn["turn"].to_string(), format!("edit file {run}"));
    call(&["record", "--goal-id", id, "--turn", &number, "--action", &action]).fed(message)
}

/// What a large repository can have much of, each made on its own.
pub fn crowded() -> impl Iterator<Item = (&'static str, Sandbox)> {
    type Fill = fn(&Sandbox);
    let sizes: [(&str, Fill); 3] = [
        ("1,000 threads", |project| add_threads(project, 1000, 10)),
        ("10,000 branches", |project| add_branches(project, 10_000)),
        ("100,000 files", |project| add_files(project, 100_000)),
    ];
    sizes.into_iter().map(|(name, fill)| {
        let project = self::project();
        fill(&project);
        project.sh("sync").succeeds();
        (name, project)
    })
}
