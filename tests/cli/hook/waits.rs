//! Timed waits, background tasks and API errors, and the waker that ends each.

use serde_json::{Value, json};

use super::WORKING;
use super::conversation::{Conversation, finish, reply_row, row};
use super::reply::Reply;
use crate::support::DONE;

/// Ends the turn with a wait of ten minutes, and returns that stop.
fn wait(chat: &Conversation) -> Value {
    let stop = chat.ending("stop", "GOAL waiting 10m: the deploy");
    chat.sends(&stop).tells("Goal waiting").mentions("the deploy");
    stop
}

fn failure(chat: &Conversation, error: &str, message: &str) -> Value {
    chat.event("stop-failure", json!({ "error": error, "last_assistant_message": message }))
}

/// The prompt by which a waker's text comes back.
fn wake_up(chat: &Conversation, brief: &str) -> Value {
    let mut event = chat.event("user-prompt-submit-rewake", json!({}));
    event["prompt"] = event["prompt"].as_str().unwrap().replace("Continue the goal.", brief).into();
    event
}

#[test]
fn the_waker_starts_the_next_turn_when_the_wait_is_over_and_only_once() {
    let chat = Conversation::with_goal("tidy up");
    let stop = wait(&chat);
    let then = chat.is("waiting").after(601);

    let woken = then.waker(&stop);

    woken.exits(2).complains("Turn 2").complains("You were waiting for <wait>the deploy</wait>");
    Reply::of(then.waker(&stop)).is_silent();
    then.sends(&wake_up(&then, &woken.stderr)).is_silent();
    then.works(DONE).tells("Goal complete in 2 turns");
    assert!(chat.goal()["usage"]["seconds"].as_f64().unwrap() < 300.0, "a wait is no working time");
}

#[test]
fn a_waker_that_starts_before_the_stop_hook_waits_for_its_decision() {
    let chat = Conversation::with_goal("tidy up");
    let stop = chat.ending("stop", "GOAL waiting 1s: the deploy");
    let waker = chat.spawn_hook(&["--wake"], &stop);

    chat.sends(&stop).tells("Goal");

    finish(waker).exits(2).complains("Turn 2");
}

#[test]
fn the_waker_does_nothing_after_an_ordinary_turn() {
    let chat = Conversation::with_goal("tidy up");
    let stop = chat.ending("stop", WORKING);
    chat.sends(&stop).continues("Turn 2").tells("Goal turn 1");

    Reply::of(chat.waker(&stop)).is_silent();
}

#[test]
fn a_sleeping_waker_starts_no_work_once_the_wait_has_ended_another_way() {
    let endings: [fn(&Conversation); 6] = [
        |chat| _ = chat.run(&["pause"]).succeeds(),
        |chat| _ = chat.run(&["clear"]).succeeds(),
        |chat| _ = chat.hears("/goal accept").answers("Goal accepted"),
        |chat| _ = chat.hears("the deploy is done").briefs("Turn 2"),
        |chat| _ = chat.another().hears("/goal resume").briefs("Turn 2").tells("Goal resumed"),
        |chat| chat.fires("session-end-clear").is_silent(),
    ];
    for end in endings {
        let chat = Conversation::with_goal("tidy up");
        let waker = chat.spawn_hook(&["--wake"], &wait(&chat));

        end(&chat);

        Reply::of(finish(waker)).is_silent();
    }
}

#[test]
fn a_wake_up_on_its_way_is_called_off_by_a_pause_or_plan_mode() {
    let chat = Conversation::with_goal("tidy up");
    let woken = chat.after(601).waker(&wait(&chat));
    let wake_up = |chat: &Conversation| chat.sends(&wake_up(chat, &woken.stderr));

    wake_up(&chat.in_plan_mode()).answers("plan mode");

    chat.run(&["pause"]).succeeds();
    wake_up(&chat).answers("you paused it");
}

#[test]
fn a_wait_that_nothing_ends_shows_as_stalled() {
    let chat = Conversation::with_goal("tidy up");
    wait(&chat);

    chat.after(3600).is("stalled");
}

#[test]
fn a_background_task_is_waited_for_and_its_end_starts_the_next_turn() {
    let chat = Conversation::with_goal("--check 'touch ../checked' tidy up");
    chat.sh("rm ../checked && touch work").succeeds();

    chat.sends(&chat.ending("stop-background-tasks", DONE)).tells("Run the tests. `/goal continue` ends the wait.");
    assert!(!chat.is("waiting").has("../checked"));

    chat.fires("user-prompt-submit-task-notification").briefs("See where that stands");
    chat.works(DONE).tells("verified by 1 check");
}

#[test]
fn check_ins_on_a_background_task_double_from_30_minutes_to_2_hours() {
    let (start, mut elapsed) = (Conversation::with_goal("tidy up"), 0);
    for minutes in [30, 60, 120, 120] {
        let chat = start.after(elapsed);
        let stop = chat.ending("stop-background-tasks", "Still building.");
        chat.sends(&stop).tells("Goal waiting");

        start.after(elapsed + minutes * 60 - 120).is("waiting");
        elapsed += minutes * 60 + 120;
        start.after(elapsed).is("ready").waker(&stop).exits(2).complains("Run the tests");
    }
}

#[test]
fn a_worker_that_goes_on_beside_a_server_can_finish() {
    let chat = Conversation::with_goal("tidy up");
    chat.sends(&chat.ending("stop-background-tasks", WORKING)).tells("Goal waiting");
    chat.hears("/goal continue").briefs("Turn 2").tells("goal active");

    chat.sends(&chat.ending("stop-background-tasks", DONE)).tells("Goal complete");
}

#[test]
fn in_print_mode_the_waker_makes_way_for_news_of_a_background_task() {
    let chat = Conversation::with_goal("tidy up").headless();
    let stop = chat.ending("stop-background-tasks", "Building.");
    chat.sends(&stop).tells("Goal waiting");

    let waker = chat.spawn_hook(&["--wake"], &stop);

    chat.queues("<task-notification>\n<task-id>b5p0f1scl</task-id>");

    Reply::of(finish(waker)).is_silent();
}

#[test]
fn errors_with_work_between_them_are_not_in_a_row() {
    let start = Conversation::with_goal("tidy up");
    for attempt in 0..5 {
        let failed = failure(&start, "server_error", "API Error: 529");
        start.after(attempt * 100).sends(&failed).tells("trying again in 2s");
        let later = start.after((attempt + 1) * 100);
        later.waker(&failed).exits(2);
        later.runs("ls").is_silent();
    }
}

#[test]
fn a_transient_error_is_retried_three_times_and_then_pauses() {
    let start = Conversation::with_goal("tidy up");
    for (attempt, delay) in (0..).zip(["2s", "8s", "32s"]) {
        let failed = failure(&start, "server_error", "API Error: Connection error.");
        start.after(attempt * 100).sends(&failed).tells(&format!("trying again in {delay}"));
        start.after((attempt + 1) * 100).waker(&failed).exits(2).complains("Turn 1");
    }

    start.after(300).sends(&failure(&start, "server_error", "API Error: 529")).tells("failed 4 times in a row");

    start.is("paused: error").has_turns(0);
}

#[test]
fn an_error_that_needs_a_person_pauses_at_once_in_the_hosts_words() {
    for (error, message, why) in [
        ("authentication_failed", "Invalid API key · Please run /login", "the agent failed"),
        ("rate_limit", "You've hit your monthly spend limit", "the agent failed"),
        ("invalid_request", "Prompt is too long", "the context is full"),
    ] {
        let chat = Conversation::with_goal("tidy up");
        let failed = failure(&chat, error, message);

        chat.sends(&failed).tells(message).mentions(why);

        Reply::of(chat.after(3600).waker(&failed)).is_silent();
        chat.is("paused: error");
    }
}

#[test]
fn the_first_message_after_an_error_is_told_that_the_goal_is_paused() {
    let chat = Conversation::with_goal("tidy up");
    chat.sends(&failure(&chat, "authentication_failed", "Please run /login")).tells("Goal paused");

    chat.hears("I have logged in, go on").tells("`/goal resume` carries on");

    chat.hears("and another thing").is_silent();
}

#[test]
fn in_print_mode_any_error_pauses_since_the_host_exits() {
    let chat = Conversation::with_goal("tidy up").headless();

    chat.fires("stop-failure").tells("Goal paused");
}

#[test]
fn an_api_error_whose_hook_never_ran_pauses_the_goal_when_the_conversation_ends() {
    let chat = Conversation::with_goal("tidy up").headless();
    chat.logs(row("transcript-api-error.jsonl", 0));

    chat.fires("session-end-other");

    let pause = &chat.goal()["pause"];
    assert!(pause["reason"] == "error" && pause["detail"].as_str().unwrap().contains("mock error 429"), "{pause}");
}

#[test]
fn an_api_error_that_the_host_got_over_pauses_nothing() {
    let chat = Conversation::with_goal("tidy up");
    chat.logs(row("transcript-api-error.jsonl", 0));
    chat.logs(reply_row(json!({ "type": "text", "text": "Going on." }), 10));

    chat.hears("use tabs").briefs("Turn 1/");

    chat.is("running");
}

#[test]
fn an_api_error_that_reaches_the_transcript_after_its_hook_does_not_stop_the_retry() {
    let chat = Conversation::with_goal("tidy up");
    let failed = failure(&chat, "server_error", "API Error: 500");
    chat.sends(&failed).tells("trying again");
    chat.logs(row("transcript-api-error.jsonl", 0));
    let then = chat.after(600);

    let woken = then.waker(&failed);
    woken.exits(2);
    then.sends(&wake_up(&then, &woken.stderr)).is_silent();
    then.hears("use tabs").briefs("Turn 1/");

    then.is("running");
}

const RESTART: &str = "Your claude.ai usage limit has reset. Continue the task you were working on.";

#[test]
fn a_usage_limit_is_waited_out_and_then_the_goal_goes_on() {
    let chat = Conversation::with_goal("tidy up");
    let failed = failure(&chat, "rate_limit", "You've hit your usage limit. Try again in 2 hours.");

    chat.sends(&failed).tells("waiting 2h for the usage limit");

    chat.is("waiting");
    chat.after(7300).waker(&failed).exits(2).complains("Turn 1");
}

#[test]
fn the_hosts_own_restart_is_a_turn_of_the_goal_and_no_steering() {
    let chat = Conversation::with_goal("tidy up");
    chat.sends(&failure(&chat, "rate_limit", "You've hit your limit")).tells("waiting");

    chat.hears(RESTART).briefs("Turn 1/");

    assert!(!chat.goal().to_string().contains("has reset"));
}

#[test]
fn the_host_cannot_restart_the_agent_of_a_goal_that_was_paused_meanwhile() {
    let chat = Conversation::with_goal("tidy up");
    chat.sends(&failure(&chat, "rate_limit", "You've hit your limit")).tells("waiting");
    chat.hears("/goal pause").answers("paused");

    chat.hears(RESTART).answers("Goal paused");
    chat.runs("ls").denies("is paused");

    chat.hears("something else");
    chat.runs("ls").is_silent();
}

#[test]
fn the_host_cannot_restart_the_agent_of_a_goal_that_has_finished_meanwhile() {
    let chat = Conversation::with_goal("--judge off tidy up");
    let failed = failure(&chat, "rate_limit", "You've hit your limit");
    chat.sends(&failed).tells("waiting");
    let later = chat.after(1000);
    later.waker(&failed).exits(2);
    later.stops(crate::support::DONE).tells("Goal complete");

    later.hears(RESTART).answers("The goal has ended");

    later.sends(&failed).is_silent();
    later.hears(RESTART).is_silent();
}
