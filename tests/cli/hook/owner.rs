//! Which conversation drives a goal, wherever its agent goes.

use serde_json::json;

use super::{Conversation, WORKING};
use crate::support::{DONE, Sandbox};

#[test]
fn another_conversation_stops_freely_and_takes_nothing_by_accident() {
    let owner = Conversation::with_goal("tidy up");
    let other = owner.another();

    other.fires("session-start-startup").tells("this conversation is left alone");
    other.hears("unrelated: what is a monad?").is_silent();
    other.works(DONE).is_silent();
    other.hears("/goal continue").answers("`/goal resume` takes it over");
    other.hears("/goal something else").answers("a conversation in Claude Code drives this goal");

    owner.has_turns(0).works(WORKING).continues("tidy up").tells("Goal turn 1");
}

#[test]
fn resume_takes_over_from_a_live_owner_which_is_stopped_and_told_once() {
    let first = Conversation::with_goal("tidy up");
    let second = first.another();

    second.hears("/goal resume").briefs("<objective>\ntidy up\n").tells("Goal resumed");

    first.runs("ls").halts("taken over");
    first.stops(DONE).tells("taken over");
    first.works(DONE).is_silent();
    second.has_turns(0).works(DONE).tells("Goal complete");
}

#[test]
fn continue_picks_up_a_goal_whose_host_has_died() {
    let chat = Conversation::new();
    let mut host = chat.command("sleep").arg("600").spawn().unwrap();
    chat.from(chat.with_env("CLAUDE_PID", host.id().to_string())).starts("tidy up");
    host.kill().unwrap();
    host.wait().unwrap();
    chat.is("stalled");

    chat.another().hears("/goal continue").briefs("<objective>\ntidy up\n").tells("goal active");

    chat.is("running");
}

#[test]
fn a_goal_set_in_a_terminal_starts_only_when_the_user_says() {
    let chat = Conversation::new();
    chat.set(&["tidy up"]);

    chat.fires("session-start-startup").tells("`/goal continue` picks it up");
    chat.hears("hello").is_silent();
    chat.works("Hello.").is_silent();

    chat.hears("/goal continue").briefs("tidy up").tells("goal active");
}

#[test]
fn hooks_adopt_a_goal_that_their_own_shell_set_and_no_turn_is_driven_twice() {
    let chat = Conversation::new();
    chat.shell().set(&["tidy up"]);
    chat.another().works(DONE).is_silent();

    chat.runs("goal-state continue").is_silent();
    chat.shell().run(&["continue"]).succeeds().prints("tidy up").omits("goal-state record");
    let turn = chat.shell().begin();
    chat.shell().record(&turn, WORKING, &[]).exits(5).prints("just end your message");

    chat.stops(WORKING).continues("Turn 2").tells("Goal turn 1");
    chat.has_turns(1);
}

#[test]
fn a_goal_that_the_shell_set_as_its_last_act_is_adopted_at_the_stop() {
    let chat = Conversation::new();
    chat.shell().set(&["tidy up"]);

    chat.stops("I have set the goal.").continues("<objective>\ntidy up\n").tells("Goal");
}

#[test]
fn a_subagent_gets_no_goal_and_may_stop() {
    let chat = Conversation::with_goal("tidy up");
    let in_subagent = json!({ "agent_id": "a1", "prompt": "/goal accept", "last_assistant_message": DONE });

    for event in ["user-prompt-submit", "pre-tool-use-subagent", "session-start-compact", "stop", "stop-failure"] {
        chat.sends(&chat.event(event, in_subagent.clone())).is_silent();
    }

    chat.is("running").has_turns(0);
}

#[test]
fn a_conversation_in_another_worktree_stops_freely_and_is_pointed_to_the_goal() {
    let one = Conversation::with_goal("tidy up");
    one.sh("git worktree add -q -b two ../two").succeeds();
    let two = one.another().from(one.in_dir("../two"));

    two.fires("session-start-startup").is_silent();
    two.works(DONE).is_silent();
    two.hears("/goal").answers("no goal on branch two").mentions("main has one");
}

#[test]
fn the_goal_follows_the_agent_to_any_folder_and_checks_run_at_the_root() {
    let chat = Conversation::new();
    chat.from(chat.in_dir("frontend")).starts("--check 'test -f README.md' tidy up");

    chat.from(chat.in_dir("backend/src")).works(WORKING).continues("Turn 2").tells("one step further");
    let outside = chat.from(chat.in_dir("../elsewhere"));
    outside.hears("/goal status").answers("tidy up");
    chat.write("work", "");
    outside.works(DONE).tells("verified by 1 check");

    assert!(!chat.has("frontend/.claude") && !chat.has("backend/src/.claude") && !outside.has(".claude"));
}

#[test]
fn the_goal_follows_the_agent_to_a_branch_that_it_starts() {
    let chat = Conversation::with_goal("tidy up");
    chat.sh("git switch -qc work").succeeds();

    chat.works(WORKING).continues("Turn 2").tells("Goal turn 1");
    chat.works(DONE).tells("Goal complete");

    assert!(chat.has(".claude/goal/main.json") && !chat.has(".claude/goal/work.json"));
}

#[test]
fn any_other_switch_of_branch_pauses() {
    let chat = Conversation::new();
    chat.sh("GIT_COMMITTER_DATE='2020-01-01T00:00:00Z' git branch old").succeeds();
    chat.starts("tidy up");
    chat.sh("git switch -q old").succeeds();

    chat.runs("make").denies("switch back");
    chat.stops(DONE).tells("the checkout moved from main to old").mentions("switch back to main");
    chat.hears("/goal resume").answers("switch back to main").omits("Goal resumed");

    chat.sh("git switch -q main").succeeds();
    chat.hears("/goal resume").briefs("Turn 2").tells("Goal resumed");
}

#[test]
fn each_branch_answers_for_its_own_goal() {
    let chat = Conversation::with_goal("on main");
    chat.hears("/goal pause").answers("Goal paused");
    chat.sh("git switch -qc other").succeeds();
    chat.set(&["on other"]);

    chat.hears("/goal status").answers("on other");
    chat.hears("/goal clear").answers("Goal cleared: on other");

    assert!(chat.has(".claude/goal/main.json"));
}

#[test]
fn a_goal_works_outside_git() {
    let chat = Conversation::in_project(Sandbox::without_git());
    chat.starts("--check 'test -f made' make the file");
    chat.write("made", "");

    chat.from(chat.in_dir("deep")).works(DONE).tells("verified by 1 check");
}

#[test]
fn a_clear_from_another_terminal_stops_the_goals_turn() {
    let chat = Conversation::with_goal("tidy up");
    chat.run(&["clear"]).succeeds();

    chat.runs("ls").halts("was cleared");

    chat.hears("hello").is_silent();
    chat.works("Hello.").is_silent();
}

#[test]
fn other_work_beside_a_paused_goal_goes_on_whatever_becomes_of_the_goal() {
    let fates: [fn(&Conversation); 2] = [
        |chat| _ = chat.run(&["clear"]).succeeds(),
        |chat| _ = chat.another().hears("/goal resume").briefs("tidy up").tells("Goal resumed"),
    ];
    for fate in fates {
        let chat = Conversation::with_goal("tidy up");
        chat.hears("/goal pause").answers("Goal paused");
        chat.hears("write the release notes").is_silent();

        fate(&chat);

        chat.works("Here they are.").is_silent();
    }
}

#[test]
fn the_users_own_clear_or_accept_leaves_the_conversation_free() {
    for word in ["clear", "accept"] {
        let chat = Conversation::with_goal("tidy up");
        chat.works("GOAL blocked: is this enough?").tells("Goal blocked");
        chat.hears(&format!("/goal {word}")).answers("Goal");

        chat.works("A reply to a shell command, which fires no prompt event.").is_silent();
    }
}
