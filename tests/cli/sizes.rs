//! Past a size limit, a refusal that names it and changes nothing.

use crate::steps::{assert_holds, project_with};
use crate::support::{DONE, Sandbox};

#[test]
fn an_objective_may_have_64_kib() {
    let project = Sandbox::new();
    let largest = "&".repeat(64 << 10);
    project.run(&["set", &format!("{largest}x")]).exits(2).complains("64 KiB");
    project.run(&["set", "--file", "/dev/zero"]).exits(2).complains("64 KiB");
    assert_eq!(project.set(&[&largest]).goal()["objective"], largest);
}

#[test]
fn a_message_may_have_16_mib_and_little_of_it_is_kept() {
    let project = project_with(&["finish"]);
    let turn = project.begin();
    project.record(&turn, "", &["--file", "/dev/zero"]).exits(1).prints("16 MiB");
    let largest = format!("GOAL working: {}", "x".repeat((16 << 20) - 14));
    project.record(&turn, &largest, &[]).succeeds();
    assert!(project.read(project.goal_path()).len() < 8 << 10);
}

#[test]
fn a_goal_file_past_64_mib_is_refused_and_can_be_restored() {
    let project = project_with(&["finish"]);
    std::fs::File::options().write(true).open(project.goal_path()).unwrap().set_len((64 << 20) + 1).unwrap();
    project.run(&["show"]).exits(1).complains("64 MiB").complains("main.json");
    project.run(&["restore"]).succeeds().prints("finish");
}

#[test]
fn only_the_tail_of_a_checks_output_is_kept() {
    let project = project_with(&["finish", "--check", "seq 200000; false"]);
    project.turn(DONE);
    assert_holds(&project.next_brief(), "\n200000\n");
    assert!(project.read(project.goal_path()).len() < 16 << 10);
}
