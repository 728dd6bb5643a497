use crate::support::{DONE, Sandbox};

#[test]
fn a_false_claim_is_sent_back_and_a_true_one_is_verified() {
    let project = Sandbox::new();
    project.set(&["make the file", "--check", "test -f made || { echo 'made is missing'; exit 1; }"]);

    assert_eq!(project.turn(DONE)["status"], "active");
    assert!(project.begin()["brief"].as_str().unwrap().contains("\nmade is missing\n"));

    project.write("made", "");
    assert_eq!(project.turn(DONE)["next"], serde_json::Value::Null);
    assert_eq!(project.goal()["verified"], true);
    project.run(&["continue"]).exits(6).prints("verified by 1 check");
}
