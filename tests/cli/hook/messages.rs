//! The user writes, interrupts or answers in the middle of a goal.

use super::{Conversation, WORKING};
use crate::support::DONE;

const QUESTION: &str = "Was the user's last message about the goal?";

#[test]
fn steering_goes_on_with_no_resume() {
    let chat = Conversation::with_goal("tidy up");

    chat.hears("also use tabs").briefs("GOAL off-topic");

    chat.works(WORKING).continues("`/goal pause`").tells("Goal turn 1");
    chat.works("No report this time.").continues("You gave no report").tells("Goal turn 2");
}

#[test]
fn a_hold_phrase_or_a_change_of_subject_pauses_at_once_and_frees_the_conversation() {
    for message in ["wait", "等等", "hold on, unrelated: what is a monad?", "you can stop the goal, I'll look tomorrow"]
    {
        let chat = Conversation::with_goal("tidy up");

        chat.hears(message).tells("Goal paused").mentions("`/goal resume`");

        chat.works("Here you are.").is_silent();
        chat.is("paused: topic_change");
    }
}

#[test]
fn the_worker_can_say_that_a_message_was_off_topic() {
    let chat = Conversation::with_goal("tidy up");
    chat.hears("what is the capital of Peru?").briefs("GOAL off-topic");

    chat.stops("Lima.\nGOAL off-topic").tells("your message was about something else");

    chat.is("paused: topic_change");
}

#[test]
fn a_worker_that_does_not_say_is_asked_once_and_a_second_silence_pauses() {
    let chat = Conversation::with_goal("tidy up");
    chat.hears("what is the capital of Peru?").briefs("GOAL off-topic");

    chat.stops("Lima.").continues(QUESTION);
    chat.has_turns(0).stops("As I said, Lima.").tells("did not say that your message was about the goal");

    chat.is("paused: topic_change").has_turns(1);
}

#[test]
fn a_worker_that_answers_the_question_goes_on() {
    let chat = Conversation::with_goal("tidy up");
    chat.hears("also use tabs").briefs("GOAL off-topic");
    chat.works("Tabs it is.").continues(QUESTION);

    chat.stops(WORKING).continues("Turn 2").tells("Goal turn 1");
}

#[test]
fn commands_and_notifications_are_no_messages() {
    let chat = Conversation::with_goal("tidy up");
    chat.hears("/goal status").answers("active");
    chat.fires("user-prompt-submit-task-notification").is_silent();

    chat.works("No report.").continues("You gave no report").tells("Goal turn 1");
}

#[test]
fn a_question_waits_for_the_reply_and_even_stop_is_an_answer() {
    let chat = Conversation::with_goal("tidy up");

    chat.works("GOAL blocked: may I cancel these three live orders?").tells("three live orders?\nNext: reply here");
    chat.fires("user-prompt-submit-task-notification").is_silent();
    chat.works("The build has ended.").is_silent();
    chat.hears("/goal continue").answers("three live orders?");
    chat.is("blocked").has_turns(1);

    chat.hears("stop").briefs("The user has answered your question");
    chat.is("running").works("No report.").continues("Turn 3").tells("Goal turn 2");
}

#[test]
fn a_question_can_be_answered_in_a_later_conversation() {
    let chat = Conversation::with_goal("tidy up");
    chat.works("GOAL blocked: which database?").tells("Goal blocked");
    chat.fires("session-end-other").is_silent();
    let next = chat.another();

    next.fires("session-start-startup").tells("`/goal continue` shows its question");
    next.hears("/goal").answers("Type `/goal continue` before you reply");
    next.hears("/goal continue").answers("which database?");

    next.hears("Postgres").briefs("The user has answered").mentions("which database?");
}

#[test]
fn after_an_interrupt_the_agent_does_as_asked_and_may_stop() {
    let chat = Conversation::with_goal("tidy up");
    chat.is_interrupted();
    chat.is("stalled");

    chat.hears("commit and write a hand-off for another agent").tells("you interrupted the agent");

    chat.works("Committed.").is_silent();
    chat.is("paused: interrupted").has_turns(0);
}

#[test]
fn continue_is_enough_after_an_interrupt() {
    let chat = Conversation::with_goal("tidy up");
    chat.is_interrupted();

    chat.hears("/goal continue").briefs("Turn 1").tells("Goal resumed");

    chat.works(DONE).tells("Goal complete");
}

#[test]
fn a_reply_that_follows_an_interrupt_with_no_prompt_event_is_not_pushed_on() {
    let chat = Conversation::with_goal("tidy up");
    chat.is_interrupted();

    chat.stops("That is what your command printed.").tells("you interrupted the agent");

    chat.is("paused: interrupted").has_turns(0);
}

#[test]
fn tools_that_follow_an_interrupt_with_no_prompt_event_are_the_users() {
    let chat = Conversation::with_goal("tidy up");
    chat.hears("commit and write a hand-off").briefs("GOAL off-topic");
    chat.is_interrupted();

    chat.runs("git commit -am 'Hand off'").tells("you interrupted the agent");

    chat.works("Committed.").is_silent();
    chat.is("paused: interrupted");
}

#[test]
fn a_pause_that_the_host_holds_back_takes_hold_at_the_next_tool_call() {
    for typed in ["/goal pause", "/goal stop"] {
        let chat = Conversation::with_goal("tidy up");
        chat.queues(typed);

        chat.runs("cargo test").denies("is being stopped by the user");
        chat.stops("I got this far.").tells("you paused it");

        chat.is("paused: user").has_turns(1);
    }
}

#[test]
fn a_message_that_the_host_holds_back_starts_the_next_turn_and_is_sorted_there() {
    let chat = Conversation::with_goal("tidy up");
    chat.hears("what is the capital of Peru?").briefs("GOAL off-topic");
    chat.queues("what is the capital of Peru?");

    let stop = chat.ending("stop", "I have not seen that message.");
    chat.sends(&stop).tells("Goal turn 1/100");
    chat.dequeues();

    assert_eq!(chat.after(10).waker(&stop).succeeds().stdout, "");
    chat.after(10).stops("Lima.").continues(QUESTION);
}

#[test]
fn held_back_input_that_never_arrives_costs_one_short_wait() {
    let chat = Conversation::with_goal("tidy up");
    chat.queues("git status");
    let stop = chat.ending("stop", WORKING);
    chat.sends(&stop).tells("Goal turn 1/100");

    chat.after(10).waker(&stop).exits(2).complains("Turn 2");

    chat.after(10).works(WORKING).continues("Turn 3").tells("Goal turn 2");
}

#[test]
fn a_command_that_the_host_holds_back_gets_its_turn_and_then_the_goal_goes_on() {
    for typed in ["/goal status", "/model"] {
        let chat = Conversation::with_goal("tidy up");
        chat.queues(typed);
        chat.runs("cargo test").is_silent();

        let stop = chat.ending("stop", WORKING);
        chat.sends(&stop).tells("Goal turn 1/100: one step further");
        chat.dequeues();

        chat.after(10).waker(&stop).exits(2).complains("Turn 2");
        chat.after(10).works(WORKING).continues("Turn 3").tells("Goal turn 2");
    }
}

#[test]
fn a_pause_that_was_taken_back_pauses_nothing() {
    let chat = Conversation::with_goal("tidy up");
    chat.queues("/goal pause");
    chat.dequeues();

    chat.works(WORKING).continues("Turn 2").tells("Goal turn 1");
}

#[test]
fn plan_mode_holds_the_goal_and_says_how_to_release_it() {
    let chat = Conversation::with_goal("tidy up");
    let planning = chat.in_plan_mode();

    planning.works(DONE).tells("the host is in plan mode").mentions("leave plan mode, then `/goal continue`");
    planning.hears("how would you do it?").is_silent();
    planning.stops("Like this.").tells("Goal held");
    planning.hears("/goal continue").answers("plan mode");
    chat.is("held").has_turns(0);

    chat.hears("/goal continue").briefs("Turn 1").tells("goal active");
    chat.is("running");
}

#[test]
fn a_goal_set_in_plan_mode_starts_when_the_plan_is_approved() {
    let chat = Conversation::new();
    chat.in_plan_mode().hears("/goal tidy up").answers("plan mode");

    chat.works(WORKING).continues("<objective>\ntidy up\n").tells("Goal turn 1");
}
