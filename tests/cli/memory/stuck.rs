//! A worker that is busy and gets nowhere.

use serde_json::json;

use super::assert_has;
use crate::hook::Conversation;
use crate::runner::scripted_claude::{OPENS, claude, ends, run, says};
use crate::steps::{WORKING, project_with, text};
use crate::support::{DONE, Sandbox};

const NOISY: &str = "echo \"boom in $(mktemp -u) at $(date +%T.%N), 0x$RANDOM\"; false";

/// The turn after which the goal has paused for lack of progress, if it does within 12.
fn paused_after(project: &Sandbox, turn: impl Fn(u32) -> String) -> Option<u32> {
    (1..=12).find(|number| project.turn(&turn(*number))["reason"] == "no_progress")
}

fn edit(project: &Sandbox, number: u32) {
    project.write("notes", number.to_string());
}

#[test]
fn five_turns_that_fail_alike_bring_advice_and_ten_a_pause() {
    let project = project_with(&["fix it", "--check", NOISY]);
    let turn = |number| {
        assert_eq!(text(&project.next_brief()).contains("another approach"), number > 5, "turn {number}");
        // The checks don't run again after a turn that changes no file.
        edit(&project, number / 2);
        "GOAL working: trying\n- [ ] fix it".into()
    };

    assert_eq!(paused_after(&project, turn), Some(10));

    project.run(&["show"]).prints("failed in the same way for 10 turns");
    project.run(&["resume"]).succeeds();
    assert!(!text(&project.next_brief()).contains("another approach"));
}

#[test]
fn a_new_failure_or_a_new_tick_starts_the_count_again() {
    for (check, ticks) in [("cat notes; false", false), ("false", true)] {
        let project = project_with(&["fix it", "--check", check]);
        let turn = |number| {
            edit(&project, number);
            if ticks { format!("{WORKING}- [x] part {}", number / 6) } else { WORKING.into() }
        };
        assert_eq!(paused_after(&project, turn), None, "{check}");
    }
}

#[test]
fn the_runner_starts_one_fresh_conversation_after_the_fifth() {
    let project = claude(&[format!("echo $call > notes\n{}", says(WORKING))]);

    run(&project, &["--check", "false"]).exits(4);

    let calls = project.out("calls");
    let fresh: Vec<_> =
        (1..).zip(calls.lines()).filter(|(_, call)| !call.contains("--resume")).map(|(turn, _)| turn).collect();
    assert_eq!((fresh, project.count("calls")), (vec![1, 6], 10));
    assert_has(&project.out("brief.6"), &["another approach", "<last_report>"]);
}

#[test]
fn new_words_buy_ten_turns_only_where_tool_calls_go_unseen() {
    let finding = |number| format!("GOAL working: ruled out cause {number}");
    assert_eq!(paused_after(&project_with(&["find out"]), finding), Some(10));
    assert_eq!(paused_after(&project_with(&["find out"]), |_| finding(1)), Some(3));
    let continuing = |number: u32| format!("GOAL working: {} {number}", ["continuing", "继续"][number as usize % 2]);
    assert_eq!(paused_after(&project_with(&["find out"]), continuing), Some(3));

    let chat = Conversation::with_goal("find out");
    (1..=2).for_each(|number| drop(chat.stops(&finding(number)).continues("Turn").tells("Goal turn")));
    chat.stops(&finding(3)).tells("made no progress");
}

#[test]
fn the_30th_identical_call_is_refused_and_other_work_goes_on() {
    let chat = Conversation::with_goal("tidy up");
    let poll = |time: u32| {
        let input = json!({ "command": "cat status", "description": format!("Look, take {time}") });
        chat.sends(&chat.event("pre-tool-use-bash", json!({ "tool_input": input, "tool_use_id": time.to_string() })))
    };
    (1..30).for_each(|time| poll(time).is_silent());

    poll(30).denies("GOAL waiting");

    chat.works(WORKING).continues("Turn 2").tells("Goal turn 1");
}

#[test]
fn one_command_on_other_files_or_in_other_folders_is_no_repeat() {
    let chat = Conversation::with_goal("tidy up");
    for (tool, place) in [("editor", "path"), ("Bash", "workdir")] {
        for time in 0..30 {
            let input = json!({ "command": "view", place: time.to_string() });
            let fields = json!({ "tool_name": tool, "tool_input": input, "tool_use_id": time.to_string() });
            chat.sends(&chat.event("pre-tool-use-bash", fields)).is_silent();
        }
    }
}

#[test]
fn the_runner_ends_such_a_turn_and_gives_the_advice_in_the_next_brief() {
    let call = json!({ "type": "tool_use", "name": "Bash", "input": { "command": "cat status" } });
    let row = json!({ "type": "assistant", "message": { "content": [call] } });
    let polls = format!("{OPENS}for time in $(seq 30); do echo '{row}'; done; sleep 600");
    let project = claude(&[polls, format!("{OPENS}fix\n{}", ends(DONE))]);

    run(&project, &[]).succeeds();

    assert_has(&project.out("brief.2"), &["30 times in a row", "GOAL waiting"]);
}

#[test]
fn going_back_and_forth_between_two_failures_is_being_stuck() {
    let project = project_with(&["fix it", "--check", "cat notes; false"]);
    let turn = |number| {
        edit(&project, number % 2);
        WORKING.into()
    };
    assert_eq!(paused_after(&project, turn), Some(11));
}
