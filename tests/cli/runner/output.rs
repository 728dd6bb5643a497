//! What the agent is given, and what the runner prints, keeps and writes.

use std::os::unix::fs::MetadataExt;

use serde_json::json;

use super::{PLODS, events};
use crate::gate::project::{CHECK, OBJECTIVE, PASS, Project, finish};

const TWO_TURNS: &str = "[ $turn = 2 ] && fix; claim";

#[test]
fn a_command_gets_its_arguments_the_whole_brief_and_the_turn_in_the_users_folder() {
    let project = Project::new();
    project.worker("echo \"$PWD|$1|$GOAL_STATE_GOAL_ID|$GOAL_STATE_THREAD\" > $OUT/seen; [ $turn = 2 ] && claim; true");
    project.in_dir("src").run(&["run", OBJECTIVE, "--", "worker", "$(two words)"]).succeeds();
    let id = project.goal()["goal_id"].as_str().unwrap().to_owned();
    assert_eq!(project.out("seen"), format!("{}/src|$(two words)|{id}|main\n", project.dir.display()));
    assert!(project.out("brief.2").contains(OBJECTIVE) && project.out("brief.2").contains("Before you claim done"));
}

#[test]
fn a_log_gets_plain_lines_with_no_control_sequence_of_the_agents() {
    let project = Project::new();
    project.worker(r"[ $turn = 1 ] && printf 'GOAL working: \033]0;x\007half\n' && exit; fix; printf '\033[1m'; claim");
    let outcome = project.work(&[OBJECTIVE, "--check", CHECK]);
    outcome.succeeds().prints("Goal on main: make add work\n`sh check.sh` fails now.\nTurn 1/100\n  worker: half\n");
    outcome.prints("  not done: `sh check.sh` failed with exit 1\nTurn 2/100\n  worker says done: it works\n  ✓ `sh check.sh` exit 0 in ");
    assert!(!outcome.stdout.contains(['\x1b', '\x07', '\r']));
}

#[test]
fn events_are_one_json_line_each_in_order() {
    let project = Project::new();
    project.judge_says(PASS).worker(TWO_TURNS);
    let mut events =
        events(project.work(&[OBJECTIVE, "--check", CHECK, "--judge-cmd", "judge", "--events"]).succeeds());
    events.retain(|event| event["event"] != "progress");
    let names: Vec<_> = events.iter().map(|event| event["event"].as_str().unwrap()).collect();
    let expected = "started check_started baseline turn_started reported check_started check turn_ended \
                    turn_started reported check_started check judge_started turn_ended stopped";
    assert_eq!(names.join(" "), expected);
    assert_eq!(events[7]["missing"], "`sh check.sh` failed with exit 1");
    assert_eq!((&events[14]["status"], &events[14]["verified"]), (&"complete".into(), &true.into()));
}

#[test]
fn an_error_is_an_event_too() {
    let events = events(Project::new().worker("").work(&["--events"]).exits(3));
    assert_eq!(
        (events.len(), &events[0]["event"], &events[0]["error"]["kind"]),
        (1, &json!("error"), &json!("no_goal"))
    );
}

#[test]
fn with_json_stdout_is_the_goal_alone() {
    let outcome = Project::new().worker(TWO_TURNS).work(&[OBJECTIVE, "--check", CHECK, "--json"]);
    assert_eq!(outcome.exits(0).complains("Turn 2/100").json()["verified"], true);
}

#[test]
fn a_reader_that_leaves_does_not_end_the_work() {
    let project = Project::new();
    let mut runner = project.worker(TWO_TURNS).start(&[OBJECTIVE, "--check", CHECK]);
    drop(runner.stdout.take());
    finish(runner).succeeds();
}

#[test]
fn log_points_to_each_turns_whole_output() {
    let project = Project::new();
    project
        .worker("seq 300000; echo \"warning $turn\" >&2; [ $turn = 2 ] && claim; true")
        .work(&[OBJECTIVE])
        .succeeds();
    let log = project.run(&["log", "--json"]).json();
    let log = log.get(0).unwrap_or(&log);
    for (entry, warning) in log["history"].as_array().unwrap().iter().zip(["warning 1", "warning 2"]) {
        let kept = project.read(entry["output"].as_str().unwrap());
        assert!(kept.len() > 1_900_000 && kept.contains("1\n2\n3\n") && kept.contains(warning));
    }
    project.run(&["log"]).prints("turn-2.log");
}

#[test]
fn the_goal_file_is_replaced_once_a_turn() {
    let project = Project::new();
    // A hard link keeps each version's inode from being used again.
    let look = "ln -f .claude/goal/main.json $OUT/$(stat -c %i .claude/goal/main.json).json; \
                stat -c %i .claude/goal/main.json >> $OUT/versions";
    project.script("look", look).judge(&format!("look; echo '{PASS}'"));
    project.worker(&format!("look; [ $turn = 1 ] && sleep 1.2; look; [ $turn = 3 ] && claim && exit; {PLODS}"));
    project.work(&[OBJECTIVE, "--check", "look", "--judge-cmd", "judge"]).succeeds();
    let versions = project.out("versions") + &project.goal_path().metadata().unwrap().ino().to_string();
    let versions: Vec<_> = versions.lines().collect();
    let looks_at_each: Vec<_> = versions.chunk_by(|a, b| a == b).map(<[_]>::len).collect();
    assert_eq!(looks_at_each, [1, 3, 3, 4, 1], "the baseline is a save of its own");
}
