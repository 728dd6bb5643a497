//! What a fresh worker, the judge and the user are told of the work so far.

use super::{assert_has, whole_brief};
use crate::gate::project::{PASS, Project};
use crate::steps::{WORKING, project_with, text};
use crate::support::{DONE, Sandbox};

/// A check that prints the file `results` as TAP.
fn with_results(results: &str) -> Sandbox {
    let project = Sandbox::new();
    report_results(&project, results);
    project.set(&["mend it", "--check", "cat results; ! grep -q '^not' results"]);
    project
}

fn report_results(project: &Sandbox, results: &str) {
    project.write("results", format!("TAP version 13\n{results}\n1..{}\n", results.lines().count()));
}

#[test]
fn a_fresh_worker_gets_the_report_checklist_refusals_files_and_failing_tests() {
    let project = with_results("ok 1 - reads\nnot ok 2 - writes");
    project.write("src/first.rs", "");
    project.turn(DONE);
    project.turn("GOAL working: half\n- [x] first part. Evidence: it builds\n- [ ] second part");
    let report = "The macro must be shared <first>.\n\nGOAL working: looked around";
    project.busy_turn(report);

    let parts = [
        "<last_report>\nThe macro must be shared &lt;first&gt;.\n\nGOAL working: looked around\n</last_report>",
        "- [ ] second part\n- [x] first part",
        "<refused_claims>\nTurn 1: `cat results",
        "src/first.rs",
        "<failing_tests>\nwrites\n",
    ];
    assert_has(&whole_brief(&project), &parts);
    project.run(&["show"]).prints("checklist 1/2");
}

#[test]
fn the_next_brief_says_which_tests_a_turn_broke_and_a_new_test_is_not_one() {
    let project = with_results("ok 1 - reads\nnot ok 2 - writes");
    report_results(&project, "not ok 1 - reads\nok 2 - writes\nnot ok 3 - new");
    project.turn(WORKING);
    assert_has(text(&project.next_brief()), &["broke what passed before: <tests>reads</tests>"]);

    report_results(&project, "not ok 1 - reads\nnot ok 2 - writes\nnot ok 3 - new");
    project.turn(WORKING);
    assert_has(text(&project.next_brief()), &["<tests>writes</tests>"]);

    project.turn(WORKING);
    assert!(!text(&project.next_brief()).contains("broke"));
}

#[test]
fn with_an_unknown_runner_it_names_the_check() {
    let project = project_with(&["keep it green", "--check", "test ! -e bug"]);
    project.write("bug", "");
    project.turn(WORKING);
    assert_has(text(&project.next_brief()), &["<tests>test ! -e bug</tests>"]);
}

#[test]
fn the_judge_is_told_of_open_items_that_vanished_or_became_follow_ups() {
    let project = Project::new();
    project.judge_says(PASS).set(&["add exports", "--judge-cmd", "judge"]);
    project.busy_turn("GOAL working: x\n- [ ] Export CSV\n- [ ] Export Parquet\n- [ ] Write the docs");
    project.busy_turn("GOAL working: x\n- [x] Export CSV\n- [ ] Write the docs");

    project.turn("GOAL done: x\n- [x] Export CSV: 3 rows written\n\nFollow-ups:\n- [ ] Write the docs");

    assert_has(&project.out("packet"), &["<vanished_items>\n- Export Parquet\n- Write the docs\n</vanished_items>"]);
}

#[test]
fn the_last_message_of_a_finished_goal_is_its_answer() {
    let message = format!("The cause is a stale lock.\n{}\n{DONE}", "A detail.\n".repeat(2000));
    let project = project_with(&["find out why it hangs"]);
    project.busy_turn(WORKING);
    assert!(project.goal()["answer"].is_null());

    project.turn(&message);

    assert_eq!(project.goal()["answer"], message.trim());
    project.run(&["show"]).prints("The cause is a stale lock.");
    project.set(&["something else"]).run(&["log", "--all"]).prints("The cause is a stale lock.");
}
