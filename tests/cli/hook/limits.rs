//! Counting tokens and time, and stopping within one tool call.

use serde_json::json;

use super::WORKING;
use super::conversation::{Conversation, fixture, reply_row};
use crate::support::DONE;

fn tokens_after_a_turn(chat: &Conversation) -> u64 {
    chat.works(WORKING).continues("Go on").tells("Goal turn");
    chat.goal()["usage"]["tokens"].as_u64().unwrap_or(0)
}

fn spending(tokens: u64) -> String {
    format!("{}\n", reply_row(json!({ "type": "text", "text": "Thinking." }), tokens))
}

#[test]
fn each_reply_counts_once_without_cache_reads() {
    let chat = Conversation::with_goal("tidy up");
    let rows = fixture("transcript-usage.jsonl");
    let (first, rest) = rows.split_at(rows.find('\n').unwrap() + 1);

    chat.append(&chat.transcript(), first);
    assert_eq!(tokens_after_a_turn(&chat), 12 + 400 + 80);

    chat.append(&chat.transcript(), rest);
    assert_eq!(tokens_after_a_turn(&chat), 12 + 400 + 80 + 110);
}

#[test]
fn only_what_is_spent_on_the_goal_counts() {
    let chat = Conversation::new();
    chat.spends(50_000);
    chat.starts("tidy up");
    chat.spends(100);
    chat.hears("/goal pause").answers("Goal paused");
    chat.hears("write a poem").is_silent();
    chat.spends(7000);
    chat.works("A poem.").is_silent();

    chat.hears("/goal resume").briefs("Turn 1").tells("Goal resumed");
    chat.spends(20);

    assert_eq!(tokens_after_a_turn(&chat), 120);
}

#[test]
fn planning_is_not_charged_to_the_goal() {
    let chat = Conversation::with_goal("tidy up");
    chat.spends(100);
    for _ in 0..2 {
        chat.in_plan_mode().hears("think it over").is_silent();
        chat.spends(7000);
        chat.in_plan_mode().works("A plan.").tells("Goal held");
    }

    chat.hears("/goal continue").briefs("Turn 1").tells("goal active");

    assert_eq!(tokens_after_a_turn(&chat), 100);
}

#[test]
fn subagents_count() {
    let chat = Conversation::new();
    let subagent = |name: &str| chat.transcript().with_extension("").join(format!("subagents/agent-{name}.jsonl"));
    chat.append(&subagent("earlier"), &spending(9000));
    chat.starts("tidy up");

    chat.append(&subagent("new"), &spending(300));

    assert_eq!(tokens_after_a_turn(&chat), 300);
    assert_eq!(tokens_after_a_turn(&chat), 300);
}

#[test]
fn the_transcript_is_read_from_where_the_last_read_ended() {
    let chat = Conversation::with_goal("tidy up");
    chat.spends(111);
    assert_eq!(tokens_after_a_turn(&chat), 111);
    chat.write(
        chat.transcript(),
        chat.read(chat.transcript()).replace("\"output_tokens\":111", "\"output_tokens\":999"),
    );

    let row = spending(40);
    chat.append(&chat.transcript(), &format!("not JSON\n{}", &row[..50]));
    chat.fires("pre-tool-use-bash").is_silent();
    chat.append(&chat.transcript(), &row[50..]);

    assert_eq!(tokens_after_a_turn(&chat), 151);
}

#[test]
fn the_token_limit_takes_hold_at_the_next_tool_call() {
    let chat = Conversation::with_goal("--max-tokens 1k tidy up");
    chat.spends(999);
    chat.runs("ls").is_silent();
    chat.spends(1);

    chat.runs("ls").denies("sum up");
    chat.stops("I got this far.").tells("`/goal resume` grants a fresh allowance");

    chat.is("paused: limit").has_turns(1);
}

#[test]
fn a_worker_that_will_not_stop_at_the_time_limit_has_its_turn_ended() {
    let chat = Conversation::with_goal("--max-time 10m tidy up").after(601);

    chat.runs("ls").denies("sum up");
    chat.fires("pre-tool-use-subagent").denies("sum up");
    chat.runs("ls").halts("Goal paused");

    chat.is("paused: limit").hears("what is left?").is_silent();
    chat.works("This is.").is_silent();
}

#[test]
fn work_that_is_done_as_the_limit_arrives_still_completes() {
    let chat = Conversation::with_goal("--max-tokens 1k --check true tidy up");
    chat.write("work", "");
    chat.spends(5000);

    chat.stops(DONE).tells("verified by 1 check");
}

#[test]
fn a_sleeping_laptop_uses_no_time() {
    let chat = Conversation::with_goal("--max-time 30m tidy up");

    chat.from(chat.later(10 * 3600, 5 * 60)).works(WORKING).continues("Turn 2").tells("Goal turn 1");
}

#[test]
fn the_turn_limit_warns_pauses_and_resume_grants_as_many_again() {
    let chat = Conversation::with_goal("--max-turns 2 tidy up");
    chat.works(WORKING).continues("sum up").tells("Goal turn 1/2");
    chat.works(WORKING).tells("Goal paused after 2 turns");

    chat.is("paused: limit").hears("/goal resume").briefs("Turn 3/4").tells("fresh allowance");

    chat.works(WORKING).continues("Turn 4/4").tells("Goal turn 3/4");
}

#[test]
fn a_pause_from_another_terminal_takes_hold_at_the_next_tool_call() {
    let chat = Conversation::with_goal("tidy up");
    chat.spends(300);
    chat.run(&["pause"]).succeeds();

    chat.runs("ls").denies("The goal is paused");
    chat.spends(20);
    chat.stops(DONE).tells("320 tokens: you paused it");

    chat.is("paused: user").has_turns(1);
}

#[test]
fn a_turn_that_was_ended_for_a_pause_leaves_later_tool_calls_alone() {
    let chat = Conversation::with_goal("tidy up");
    chat.run(&["pause"]).succeeds();
    chat.runs("ls").denies("paused");
    chat.runs("ls").denies("paused");
    chat.runs("ls").halts("you paused it");

    chat.hears("list the files").is_silent();

    chat.works("Here they are.").is_silent();
}

#[test]
fn a_night_at_a_permission_prompt_is_shown_and_uses_no_time() {
    let chat = Conversation::with_goal("--max-time 1h tidy up");
    let asks = chat.event("pre-tool-use-bash", json!({ "hook_event_name": "PermissionRequest" }));
    chat.after(60).sends(&asks).is_silent();

    let morning = chat.after(9 * 3600);
    assert_eq!(morning.is("stalled").goal()["why"], "the host asked for your permission 8h 59m ago");

    morning.runs("ls").is_silent();
    assert!((60..120).contains(&morning.is("running").goal()["usage"]["seconds"].as_u64().unwrap()));
}
