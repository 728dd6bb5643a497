//! From one stop to the next.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::WORKING;
use super::conversation::{Conversation, finish};
use super::reply::Reply;
use crate::support::{DONE, wait_until};

/// It is quick for the baseline.
const SLOW_CHECK: &str = "--check 'mkdir ../baseline && exit 1; touch ../checking; sleep 600' tidy up";

#[test]
fn with_no_goal_every_event_passes_in_silence_and_writes_nothing() {
    let chat = Conversation::new();
    for event in [
        "session-start-startup",
        "session-start-compact",
        "user-prompt-submit-task-notification",
        "pre-tool-use-bash",
        "pre-tool-use-write",
        "stop",
        "stop-failure",
        "session-end-other",
    ] {
        chat.fires(event).is_silent();
    }
    chat.hears("hello").is_silent();
    Reply::of(chat.waker(&chat.event("stop", json!({})))).is_silent();
    assert!(!chat.has(".claude") && !chat.has(chat.home.join(".local")));
}

#[test]
fn a_false_claim_gets_the_real_failure_and_a_true_one_a_closing_line() {
    let chat = Conversation::with_goal("--check 'test -f made || { echo 3 failed; exit 1; }' make the file");
    chat.spends(1500);

    let sent_back = chat.works(DONE).continues("\n3 failed\n").tells("Goal turn 1/100: not done: `test -f made");
    assert_eq!(sent_back.text_at("/systemMessage").lines().count(), 1);

    chat.write("made", "");
    chat.after(130)
        .works(DONE)
        .tells("Goal complete in 2 turns, 2m")
        .mentions("1.5k tokens; verified by 1 check: it failed at the start and now passes.");
    chat.hears("thanks").is_silent();
    chat.works("You're welcome.").is_silent();
    chat.is("complete").has_turns(2);
}

#[test]
fn a_fenced_verdict_passes_and_the_reply_stays_valid() {
    let chat = Conversation::new();
    chat.program("judge", "printf '```json\\n{\"ok\": true, \"reason\": \"fine\"}\\n```\\n'");
    chat.starts("--judge-cmd judge tidy up");

    chat.works(DONE).tells("verified by the judge");
}

#[test]
fn actions_come_from_the_transcript() {
    let chat = Conversation::with_goal("tidy up");
    chat.runs("cargo test").is_silent();
    chat.calls("Read", json!({ "file_path": "src/db.rs" })).is_silent();

    chat.stops(WORKING).continues("Turn 2").tells("one step further");

    assert_eq!(chat.goal()["history"][0]["actions"], json!(["cargo test", "Read src/db.rs"]));
}

#[test]
#[cfg(target_os = "linux")]
fn the_goal_file_is_replaced_once_a_turn_and_never_in_mid_turn() {
    use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

    let chat = Conversation::with_goal("--check true tidy up");
    let watch = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).unwrap();
    // Equal events in a row are merged, so the other half of each rename is watched too.
    for folder in [".claude/goal", ".claude/goal/.state"] {
        inotify::add_watch(&watch, chat.dir.join(folder), WatchFlags::MOVE | WatchFlags::MODIFY).unwrap();
    }
    let mut buffer = [std::mem::MaybeUninit::uninit(); 4096];
    let mut events = inotify::Reader::new(watch, &mut buffer);
    let mut writes = || {
        let hits = std::iter::from_fn(|| events.next().ok().map(|event| event.file_name() == Some(c"main.json")));
        hits.filter(|hit| *hit).count()
    };

    chat.runs("ls").is_silent();
    chat.hears("also use tabs").briefs("steers this goal");
    chat.fires("session-start-compact").adds_context("SessionStart", "tidy up");
    chat.stops("Sure.").continues("Was the user's last message about the goal?");
    assert_eq!(writes(), 0);

    chat.stops("GOAL blocked: how wide?").tells("Goal blocked");
    assert_eq!(writes(), 1);
    chat.hears("four").briefs("Turn 2");
    chat.works(WORKING).continues("Turn 3").tells("Goal turn 2");
    assert_eq!(writes(), 1);
    chat.works(DONE).tells("Goal complete");
    assert_eq!(writes(), 1);
}

#[test]
fn turns_that_only_say_continuing_pause_the_goal() {
    let chat = Conversation::with_goal("tidy up");
    for _ in 0..2 {
        chat.stops("继续").continues("You gave no report").tells("no report");
    }

    chat.stops("继续").tells("3 turns in a row made no progress").mentions("`/goal resume`");

    chat.is("paused: no_progress");
}

#[test]
fn the_goal_pauses_and_says_why_before_the_host_overrides_a_stop() {
    let chat = Conversation::with_goal("tidy up");
    for turn in 1..=8 {
        chat.write("notes", "x".repeat(turn));
        chat.stops(WORKING).continues("Go on").tells("Goal turn");
    }
    chat.write("notes", "");

    chat.stops(WORKING).tells("Claude Code allows only 8 turns in a row with no tool call");

    chat.hears("/goal resume").briefs("Turn 10").tells("Goal resumed");
    chat.stops(WORKING).continues("Turn 11").tells("Goal turn 10");
}

#[test]
fn a_tool_call_starts_the_hosts_count_of_blocked_stops_afresh() {
    let chat = Conversation::with_goal("tidy up");
    let chat = chat.from(chat.with_env("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", "2"));
    for _ in 0..4 {
        chat.works(WORKING).continues("Go on").tells("Goal turn");
    }
}

#[test]
fn impossible_and_review_each_pause_with_the_way_on() {
    Conversation::with_goal("tidy up").works("GOAL impossible: no such file").tells("no such file");

    let chat = Conversation::with_goal("--review tidy up");
    chat.works(DONE).tells("`/goal accept` completes it");
    chat.hears("/goal accept").answers("verified by you");
}

#[test]
fn notify_runs_once_for_a_goal_of_many_turns() {
    let chat = Conversation::with_goal("tidy up");
    chat.configure("notify = 'echo $GOAL_STATE_EVENT >> ../notices'");
    for _ in 0..4 {
        chat.works(WORKING).continues("Go on").tells("Goal turn");
    }

    chat.works(DONE).tells("Goal complete");

    wait_until("the notice comes", || chat.has("../notices") && chat.read("../notices").ends_with("complete\n"));
    assert_eq!(chat.read("../notices"), "complete\n");
}

#[test]
fn a_pause_from_another_terminal_cuts_a_check_short() {
    let chat = Conversation::with_goal(SLOW_CHECK);
    let hook = chat.spawn_hook(&[], &chat.ending("stop", DONE));
    wait_until("the check runs", || chat.has("../checking"));

    chat.run(&["pause"]).succeeds();

    Reply::of(finish(hook)).tells("you paused it");
    chat.is("paused: user").has_turns(1);
}

#[test]
fn a_hook_that_is_ended_during_a_check_leaves_the_goal_interrupted() {
    let chat = Conversation::with_goal(SLOW_CHECK);
    let hook = chat.spawn_hook(&[], &chat.ending("stop", DONE));
    wait_until("the check runs", || chat.has("../checking"));

    kill_process(Pid::from_child(&hook), Signal::TERM).unwrap();

    Reply::of(finish(hook)).tells("`/goal continue` carries on");
    chat.is("paused: interrupted");
}

#[test]
fn a_slow_check_cannot_complete_the_goal_that_replaced_its_own() {
    let chat = Conversation::with_goal(SLOW_CHECK);
    let hook = chat.spawn_hook(&[], &chat.ending("stop", DONE));
    wait_until("the check runs", || chat.has("../checking"));

    chat.set(&["--replace", "something new"]);

    Reply::of(finish(hook)).tells("the goal was replaced");
    chat.is("ready").has_turns(0);
}

#[test]
fn a_second_copy_of_the_hook_counts_no_turn_twice() {
    let chat = Conversation::with_goal("--check 'echo ran >> ../runs' tidy up");
    let stop = chat.ending("stop", WORKING);

    let copies = [(); 2].map(|()| chat.spawn_hook(&[], &stop)).map(finish);

    assert_eq!(copies.iter().filter(|copy| copy.succeeds().stdout.contains("Turn 2")).count(), 1);
    assert_eq!(chat.has_turns(1).read("../runs"), "ran\n");
}

#[test]
fn a_second_copy_of_the_hook_runs_no_command_twice() {
    let chat = Conversation::with_goal("first");
    chat.hears("/goal second").answers("`/goal replace`");

    let replace = chat.prompt("/goal replace");
    chat.sends(&replace).briefs("second").tells("Goal replaced");
    chat.sends(&replace).is_silent();

    let queue = chat.prompt("/goal --queue third");
    chat.sends(&queue).answers("Queued at position 1");
    chat.sends(&queue).is_silent();
    assert_eq!(chat.goal()["queue"].as_array().unwrap().len(), 1);
}

#[test]
fn the_status_line_follows_the_conversations_goal() {
    let chat = Conversation::new();
    let line = |chat: &Conversation| {
        let input = chat.write("../status.json", chat.event("status-line", json!({})).to_string());
        let shown = chat.sh(&format!("goal-state statusline < '{}'", input.display()));
        shown.succeeds().stdout.clone()
    };
    assert_eq!(line(&chat), "");

    chat.starts("tidy up");
    chat.works(WORKING).continues("Turn 2").tells("Goal turn 1");
    assert_eq!(line(&chat.after(12 * 60)), "goal active 12m · turn 2/100\n");

    chat.is_interrupted();
    assert!(line(&chat.from(chat.in_dir("../elsewhere"))).starts_with("goal stalled"));
}
