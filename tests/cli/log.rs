//! `log` and `show --markdown`.

use crate::steps::{WORKING, column, project_with};
use crate::support::DONE;

#[test]
fn the_log_tells_actions_outcomes_decisions_and_edits_in_order() {
    let project = project_with(&["first wording", "--check", "test -f ok"]);
    project.record(&project.begin(), DONE, &["--action", "ran the tests"]).succeeds();
    project.sh("goal-state edit 'second wording' && touch ok").succeeds();
    project.turn(DONE);
    let log = project.run(&["log"]);
    let mut rest = log.succeeds().omits("--all").stdout.as_str();
    let parts = "second wording|turn 1|· ran the tests|it works|→ go on: `test -f ok` failed|edited at turn 2|turn 2|\
        complete: verified by 1 check";
    for part in parts.split('|') {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("{part:?} is missing or out of order: {log:#?}")).1;
    }
}

#[test]
fn a_goal_can_be_read_however_it_ended() {
    let project = project_with(&["completed"]);
    project.turn(DONE);
    let endings = [("replaced", "goal-state set x --replace; goal-state clear"), ("cleared", "goal-state clear")];
    for (objective, ending) in endings.into_iter().chain([("cleaned", "git clean -qfdx")]) {
        project.set(&[objective]).busy_turn(&format!("GOAL working: before it was {objective}"));
        project.sh(ending).succeeds();
        project.run(&["log", "--all"]).succeeds().prints(&format!("before it was {objective}"));
    }
    project
        .run(&["log"])
        .succeeds()
        .prints("dropped unfinished")
        .prints("cleaned")
        .prints("log --all")
        .omits("cleared");
    let all = project.set(&["current"]).run(&["log", "--all", "--json"]).json();
    assert_eq!(column(&all, "objective"), ["completed", "replaced", "x", "cleared", "cleaned", "current"]);
    assert_eq!([&all[4]["earlier"], &all[5]["earlier"]], [true, false]);
}

#[test]
fn the_log_reaches_earlier_goals_from_a_branch_that_the_worker_started() {
    let project = project_with(&["first"]);
    let turn = project.set(&["second", "--queue"]).begin();
    project.run_git("switch -c work").record(&turn, DONE, &[]).succeeds();
    assert_eq!(column(&project.run(&["log", "--all", "--json"]).json(), "objective"), ["first", "second"]);
}

#[test]
fn the_markdown_summary_holds_the_receipt() {
    let judge = r#"echo '{"ok": true, "reason": "all there"}'"#;
    let project =
        project_with(&["Export CSV\nand JSON", "--check", "true", "--protect", "README.md", "--judge-cmd", judge]);
    project.sh("touch export_test.py && goal-state edit --max-turns 9").succeeds();
    project.turn(DONE);
    let summary = project.run(&["show", "--markdown"]);
    let parts = [
        "## Goal\n\n> Export CSV\n> and JSON\n\n**complete**, verified by 1 check and the judge: the check still passes, as it did before the work · turn 1/9",
        "- [x] It works. Evidence: ran it and saw the output\n",
        "- 1 protected file unchanged\n- Check `true` exit 0",
        "agreed: all there",
        "- export\\_test.py added (test)",
        "turn limit: 100 turns → 9 turns",
        "still the same",
    ];
    parts.iter().for_each(|part| _ = summary.succeeds().prints(part));
    project.write("later", "");
    project.run(&["show", "--markdown"]).prints("the files have changed since");
}

#[test]
fn the_summary_of_an_unfinished_goal_says_what_is_missing_and_text_stays_text() {
    let project = project_with(&["<img src=x> [a](b) `Vec<T>`\n# Heading", "--check", "false"]);
    project.turn(WORKING);
    let summary = project.run(&["show", "--markdown"]);
    summary.succeeds().prints("> \\<img src=x\\> \\[a\\](b) `Vec<T>`\n> \\# Heading").omits("verified");
    summary.prints("### Still missing\n\n- `false` failed with exit 1");
}
