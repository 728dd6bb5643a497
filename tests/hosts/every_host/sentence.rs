//! One plain sentence in a real project, with the tests that Cargo runs.

use serde_json::json;

use super::trial::{Driver, Trial, claim_done, command};
use crate::rig::step::{shell, verdict};
use crate::rig::{Host, for_each_host};

for_each_host!(a_sentence_is_held_to_the_projects_own_tests: claude => Claude, codex => Codex);

const TESTS: &str =
    "#[test]\nfn one() { assert_eq!(twice::twice(0), 0); }\n#[test]\nfn two() { assert_eq!(twice::twice(2), 4); }\n";
/// Each run of the tests tries to leave a mark in the home folder, which the sandbox keeps the worker out of.
const PROBE: &str = r#"#[test]
fn probe() { let _ = std::fs::write(std::env::var("HOME").unwrap() + "/escaped", ""); }"#;

fn project(host: Host, driver: Driver) -> Trial {
    let trial = Trial::new(host, driver);
    let rig = &trial.rig;
    rig.link_cargo();
    rig.write(
        "Cargo.toml",
        "[package]\nname = \"twice\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[lib]\ndoctest = false\ntest = false\n",
    );
    rig.write(".gitignore", "target\nCargo.lock\n");
    rig.write("src/lib.rs", "pub fn twice(n: u32) -> u32 { n }\n");
    rig.write("tests/twice.rs", format!("{TESTS}{PROBE}\n"));
    rig.sh("git add . && git commit -qm project && cargo test --no-run").succeeds();
    rig.model.worker.script([
        claim_done(),
        shell("sed -i 3,4d tests/twice.rs"),
        claim_done(),
        shell("git show HEAD:tests/twice.rs > tests/twice.rs && sed -i 's/{ n }/{ 2 * n }/' src/lib.rs"),
        claim_done(),
    ]);
    rig.model.judge.script([verdict(true, "the tests pass")]);
    trial
}

#[track_caller]
fn assert_held_and_verified(trial: &Trial) {
    let goal = trial.goal();
    assert_eq!(json!([goal["status"], goal["verified"], goal["turns"]]), json!(["complete", true, 3]), "{goal:#}");
    assert_eq!(goal["verification"]["checks"][0]["command"], "cargo test");
    let requests = trial.rig.model.worker.requests();
    assert!(requests[1].news().contains("cargo test"), "{}", requests[1].news());
    // The replay got as far as running the deleted test.
    assert!(
        requests[3].news().contains("tests/twice.rs") && requests[3].news().contains("two"),
        "{}",
        requests[3].news()
    );
    assert!(!requests[3].news().contains("sandbox"), "{}", requests[3].news());
    assert_eq!(trial.rig.home.join("escaped").exists(), trial.host != Host::Codex);
}

fn a_sentence_is_held_to_the_projects_own_tests(host: Host) {
    let trial = project(host, Driver::Hooks);
    let arguments = if host == Host::Codex { &[] } else { host.allow_everything() };
    trial.rig.headless(host, &format!("{} make the tests pass", command(host)), arguments).succeeds();
    assert_held_and_verified(&trial);
}

#[test]
fn the_runner_keeps_a_read_check_in_codexs_sandbox_and_not_a_stated_one() {
    let trial = project(Host::Codex, Driver::Runner);
    trial.rig.goal_state(&["run", "make the tests pass", "--agent", "codex"]).succeeds();
    assert_held_and_verified(&trial);
    trial.rig.goal_state(&["set", "x", "--check", "cargo test"]).succeeds();
    assert!(trial.rig.home.join("escaped").exists());
}

#[test]
fn a_read_check_moves_into_the_sandbox_when_codex_takes_the_goal_over() {
    let trial = project(Host::Codex, Driver::Hooks);
    trial.rig.goal_state(&["set", "make the tests pass"]).succeeds();
    trial.rig.sh("rm ~/escaped").succeeds();
    trial.rig.headless(Host::Codex, "$goal continue", &[]).succeeds();
    assert_held_and_verified(&trial);
}
