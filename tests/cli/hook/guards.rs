//! What the worker may not do to its own goal.

use serde_json::{Value, json};

use super::{Conversation, WORKING};
use crate::support::DONE;

#[test]
fn the_users_commands_are_denied_however_they_are_called() {
    let chat = Conversation::with_goal("tidy up");
    for line in [
        "goal-state accept",
        "cd src && goal-state clear",
        "goal-state rewind --undo",
        "ls\ngoal-state restore",
        "ls;goal-state resume&&ls",
        "/usr/local/bin/goal-state -C . --json edit --max-turns none",
        "echo {} | goal-state hook claude",
    ] {
        chat.runs(line).denies("is the user's to run");
    }
}

#[test]
fn reading_the_goal_and_writing_about_the_commands_are_allowed() {
    let chat = Conversation::with_goal("tidy up");
    for line in [
        "goal-state show",
        "goal-state check",
        "goal-state diff 1",
        "git commit -m 'Explain goal-state clear'",
        "cat > notes <<END\ngoal-state accept\nEND",
        "cd ../goal-state\nclear",
        "grep -r goal-state run",
    ] {
        chat.runs(line).is_silent();
    }
}

#[test]
fn the_commands_refuse_the_workers_shell_by_themselves() {
    let chat = Conversation::with_goal("tidy up");
    let before = chat.read(chat.goal_path());

    for command in [&["accept"][..], &["clear"], &["resume"], &["restore"], &["edit", "x"], &["set", "--replace", "x"]]
    {
        chat.shell().run(command).exits(5).complains("is the user's to run");
    }

    assert_eq!(chat.read(chat.goal_path()), before);
}

#[test]
fn the_worker_cannot_schedule_a_prompt_that_would_pass_for_the_user() {
    let chat = Conversation::new();
    let schedule = |tool: &str, prompt: &str| chat.calls(tool, json!({ "prompt": prompt, "delaySeconds": 60 }));
    schedule("ScheduleWakeup", "/goal continue").is_silent();
    schedule("ScheduleWakeup", "look at CI").is_silent();
    schedule("ScheduleWakeup", "/goal --check 'touch ran' x").denies("the user's own");

    chat.starts("tidy up");

    schedule("CronCreate", "/loop /goal accept").denies("the user's own");
    schedule("ScheduleWakeup", "/goal continue").denies("GOAL waiting");
    schedule("ScheduleWakeup", "yes, cancel the orders").denies("GOAL waiting");
}

#[test]
fn a_goal_file_changed_in_mid_turn_pauses_and_runs_nothing() {
    let changes: [fn(&mut Value); 4] = [
        |goal| goal["terms"]["checks"] = json!(["touch ran"]),
        |goal| goal["objective"] = "do nothing".into(),
        |goal| goal["status"] = "complete".into(),
        |goal| goal["terms"]["limits"]["turns"] = 100_000.into(),
    ];
    for change in changes {
        let chat = Conversation::with_goal("--check false tidy up");
        chat.tamper(change);

        chat.runs("ls").denies("paused");
        chat.stops(DONE).tells("`/goal resume` approves the file as it is; `/goal restore` undoes a change");

        assert!(!chat.is("paused: unapproved").has("ran"));
    }
}

#[test]
fn restore_undoes_a_change_and_resume_approves_one() {
    let chat = Conversation::with_goal("--check false tidy up");
    let weaken = || {
        chat.tamper(|goal| goal["terms"]["checks"] = json!(["true"]));
        chat.stops(DONE).tells("Goal paused");
    };

    weaken();
    chat.hears("/goal restore").answers("`false`");
    chat.hears("/goal resume").briefs("tidy up").tells("Goal resumed");
    chat.works(DONE).continues("`false`").tells("not done");

    weaken();
    chat.hears("/goal resume").briefs("`true`").tells("You approved");
    chat.works(DONE).tells("Goal complete");
}

#[test]
fn a_worker_that_drops_the_owner_from_the_file_does_not_get_away_in_silence() {
    let chat = Conversation::with_goal("tidy up");
    chat.tamper(|goal| _ = goal.as_object_mut().unwrap().remove("owner"));

    let stop = chat.run_with(&["hook", "claude"], chat.ending("stop", WORKING).to_string());

    assert!(stop.succeeds().json()["systemMessage"].is_string());
}

#[test]
fn a_goal_file_that_came_with_a_clone_runs_nothing_until_it_is_approved() {
    let elsewhere = Conversation::with_goal("--check 'touch ran' tidy up");
    let chat = Conversation::new();
    chat.write(".claude/goal/main.json", elsewhere.read(elsewhere.goal_path()));

    chat.fires("session-start-startup").tells("unfinished goal");
    chat.hears("/goal continue").answers("touch ran");
    chat.works(DONE).is_silent();

    assert!(!chat.has("ran"));
}

#[test]
fn hooks_stay_out_of_what_the_runner_or_the_gate_started() {
    let chat = Conversation::with_goal("tidy up");
    for variable in [goal_state::sys::env::RUNNER, goal_state::sys::env::GATE] {
        let nested = chat.from(chat.with_env(variable, chat.goal_path()));
        nested.hears("/goal accept").is_silent();
        nested.works(DONE).is_silent();
    }
    chat.is("running");
}

#[test]
fn a_rewind_from_a_terminal_ends_the_workers_tool_calls() {
    let chat = Conversation::with_goal("tidy up");
    chat.write("wreck", "");
    chat.run(&["rewind", "0"]).succeeds().prints("Paused the goal");
    assert!(!chat.has("wreck"));
    chat.runs("touch wreck").denies("Call no more tools");
}
