//! Goals that commit 0801f80 set, which have no snapshot and no baseline.

use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use goal_state::goal::text::digest;
use goal_state::goal::timestamp::Timestamp;
use serde_json::Value;

use crate::gate::project::Project;
use crate::support::Sandbox;

/// The fixture's goal with its ledger, as if that build had written them here a moment ago, after `work`.
fn left_by_the_release(fixture: &str, work: &str) -> Project {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/released");
    let sandbox = Sandbox::without_git();
    let project = Project(sandbox.with_env("OUT", sandbox.in_dir("../out").dir));
    project.sh(&project.read(fixtures.join("project.sh"))).succeeds();
    // The times must follow the files, which are stamped by a clock that lags.
    std::thread::sleep(Duration::from_millis(50));
    let now = UNIX_EPOCH.elapsed().unwrap();
    std::thread::sleep(Duration::from_millis(50));
    project.sh(work).succeeds();
    let mut goal: Value = serde_json::from_str(&project.read(fixtures.join(fixture))).unwrap();
    goal["baseline"]["time_ms"] = (now.as_millis() as u64).into();
    if goal["verification"].is_object() {
        goal["verification"]["ts"] =
            Timestamp::from_unix(UNIX_EPOCH.elapsed().unwrap().as_secs() as i64).to_string().into();
    }
    let path = project.write(".claude/goal/main.json", goal.to_string());
    project.write(".claude/goal/.gitignore", "*\n");
    let ledger = project.home.join(".local/state/goal-state/goals").join(digest(path.to_str().unwrap()));
    project.write(ledger.join("last.json"), goal.to_string());
    project.write(ledger.join("path"), path.to_str().unwrap());
    project.sh(&format!("cp '{}'/protected-* '{}'", fixtures.display(), ledger.display())).succeeds();
    project
}

const FIX: &str = "echo 'add() { echo $(($1 + $2)); }' > src/add.sh";

#[test]
fn an_active_goal_keeps_its_approval_and_finishes_on_work_from_before_the_upgrade() {
    let project = left_by_the_release("active.json", FIX);
    project
        .worker("echo true > tests/more.sh; claim")
        .work(&[])
        .exits(0)
        .prints("in 2 turns")
        .prints("verified by 1 check");
    assert_eq!(project.goal()["history"][0]["outcome"], "reading");
}

#[test]
fn it_keeps_its_protection() {
    let project = left_by_the_release("active.json", ": > tests/add.sh");
    project.worker("claim").work(&["--once"]).exits(4).prints("protected file tests/add.sh changed");
}

#[test]
fn its_graders_are_replayed_from_its_commit() {
    let project = left_by_the_release("active.json", "echo true > check.sh");
    project.worker("claim").work(&[]).exits(4).prints("passes only with the changes to check.sh");
}

#[test]
fn a_verified_goal_stays_so_until_its_files_change() {
    let project = left_by_the_release("verified.json", FIX);
    project.run(&["show"]).prints("verified by 1 check").prints("still the same");
    project.worker("fix; claim").work(&[]).exits(0);
    assert_eq!(project.count("turns"), 0);

    // That receipt knows its time only to the second.
    std::thread::sleep(Duration::from_millis(1100));
    project.sh("echo 'add() { echo 0; }' > src/add.sh").succeeds();
    project.work(&[]).exits(0).prints("the gate runs again").prints("in 3 turns");
}
