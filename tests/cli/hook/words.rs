//! `/goal` and what may follow it.

use serde_json::json;

use super::{Conversation, WORKING};
use crate::support::DONE;

#[test]
fn an_objective_is_on_disk_before_its_first_turn_and_the_reply_shows_what_was_understood() {
    let chat = Conversation::new();

    chat.starts(r#"--check "test -f made" --max-turns 7 make the file"#).mentions("`test -f made`").mentions("1/7");

    let goal = chat.is("running").goal();
    assert_eq!(goal["objective"], "make the file");
    assert_eq!(goal["owner"], json!({ "driver": "hooks", "host": "claude", "session": chat.id }));
}

#[test]
fn status_costs_no_model_call_and_changes_nothing() {
    let chat = Conversation::with_goal("tidy up");
    let before = chat.read(chat.goal_path());

    for line in ["/goal", "/goal status", "  /goal   STATUS \n"] {
        chat.hears(line).answers("tidy up").mentions("`/goal pause` stops it");
    }

    assert_eq!(chat.read(chat.goal_path()), before);
}

#[test]
fn with_no_goal_each_word_says_how_to_start_one_and_creates_nothing() {
    let chat = Conversation::new();
    for word in ["", "status", "continue", "pause", "resume", "accept", "clear"] {
        chat.hears(&format!("/goal {word}")).answers("no goal on branch main").mentions("`/goal <objective>`");
    }
    assert!(!chat.has(".claude"));
}

#[test]
fn pause_holds_until_resume_and_continue_is_not_enough() {
    let chat = Conversation::with_goal("tidy up");

    chat.hears("/goal Pause").answers("Goal paused.");
    chat.hears("/goal continue").answers("`/goal resume` carries on");
    chat.is("paused: user");

    chat.hears("/goal resume").briefs("tidy up").tells("Goal resumed.");
    chat.works(WORKING).continues("Turn 2/100").tells("Goal turn 1/100");
}

#[test]
fn each_word_for_clear_clears_and_restore_undoes_it() {
    let chat = Conversation::new();
    for word in ["clear", "stop", "off", "reset", "none", "CANCEL"] {
        chat.starts("tidy up");
        chat.hears(&format!("/goal {word}")).answers("Goal cleared: tidy up");
        chat.run(&["show"]).exits(3);
    }
    chat.hears("/goal restore").answers("tidy up");
    assert_eq!(chat.goal()["objective"], "tidy up");
}

#[test]
fn accept_completes_on_the_users_word() {
    let chat = Conversation::with_goal("--check false tidy up");

    chat.hears("/goal accept").answers("verified by you");

    assert_eq!(chat.is("complete").goal()["verified"], true);
    chat.hears("/goal continue").answers("`/goal <objective>` starts another");
}

#[test]
fn a_word_is_a_command_only_as_the_whole_input_and_prose_holds_no_options() {
    for objective in [
        "stop using the old API",
        "pause the video on blur",
        "make cargo fmt --check pass",
        r#"run prettier --check "src/**""#,
        r#"fix the user's page (a|b) [x] *.ts; keep "quotes""#,
    ] {
        let goal = Conversation::with_goal(objective).goal();
        assert_eq!(goal["objective"], objective);
        assert!(goal["terms"]["checks"].as_array().is_none_or(Vec::is_empty));
    }
}

#[test]
fn options_read_the_same_before_and_after_the_objective() {
    let goals = [
        r#"--check "git status" --max-turns 3 tidy up"#,
        r#"--check='git status' --max-turns=3 tidy up"#,
        r#"tidy up --max-turns 3 --check "git status""#,
        "--max-turns 3 tidy up --check “git status”",
    ]
    .map(|line| Conversation::with_goal(line).goal());

    for goal in goals {
        assert_eq!(goal["objective"], "tidy up");
        assert_eq!(goal["terms"]["checks"], json!(["git status"]));
        assert_eq!(goal["terms"]["limits"]["turns"], 3);
    }
}

#[test]
fn an_option_that_cannot_be_used_sets_nothing() {
    let chat = Conversation::new();
    for (line, why) in [
        ("--max-turns many tidy up", "many"),
        ("tidy up --max-turns 0", "max-turns"),
        ("--max-trns 3 tidy up", "unknown option `--max-trns`"),
        (r#"--check "git status tidy up"#, "not closed"),
        ("--check no-such-program tidy up", "not on PATH"),
        ("--max-turns 3", "state an objective"),
    ] {
        chat.hears(&format!("/goal {line}")).answers(why);
        chat.run(&["show"]).exits(3);
    }
}

#[test]
fn a_prompt_that_only_mentions_the_command_is_left_alone() {
    let chat = Conversation::new();
    for prompt in ["/goals", "/goalkeeper save", "what does /goal pause do?"] {
        chat.hears(prompt).is_silent();
    }
}

#[test]
fn a_line_that_was_pasted_whole_is_still_the_command() {
    let (chat, objective) = (Conversation::new(), "one\ntwo\nthree\nfour");
    let pasted = format!("\n\n<pasted_content id=\"d199\">\n/goal {objective}\n</pasted_content id=\"d199\">\n");

    chat.hears(&pasted).briefs(objective).tells("Goal set.");

    assert_eq!(chat.goal()["objective"], objective);
}

#[test]
fn a_long_objective_is_stored_byte_for_byte_and_nothing_in_it_runs() {
    let line = "say \"hi\" 'there' $(touch ran) `touch ran` <b>&amp; \\n\n目标\t完成;\n";
    let objective = line.repeat(20_000 / line.chars().count() + 1) + "end";
    let chat = Conversation::new();

    let brief = chat.starts(&objective).brief();
    chat.works(DONE).tells("Goal complete");

    assert_eq!(chat.goal()["objective"], objective);
    assert!(!chat.has("ran"));
    assert!(brief.len() < 10_000, "the host would pass on only the path of a file");
}

#[test]
fn an_objective_past_the_limit_is_refused_by_naming_it() {
    Conversation::new().hears(&format!("/goal {}", "x".repeat(70_000))).answers("64 KiB");
}

#[test]
fn a_new_objective_over_an_unfinished_goal_asks_and_replace_answers() {
    let chat = Conversation::with_goal("first");

    chat.hears("/goal --max-turns 4 second").answers("`/goal replace`").mentions("`/goal queue`");
    assert_eq!(chat.goal()["objective"], "first");

    chat.hears("/goal replace").briefs("second").mentions("Turn 1/4").tells("Goal replaced");
    chat.hears("/goal replace").answers("no new objective is waiting");
}

#[test]
fn a_question_that_was_passed_over_cannot_be_answered_later() {
    let chat = Conversation::with_goal("first");
    chat.hears("/goal second").answers("`/goal replace`");
    chat.hears("/goal --replace third").briefs("third").tells("Goal replaced");

    chat.hears("/goal replace").answers("no new objective is waiting");
}

#[test]
fn a_queued_goal_stays_unseen_until_the_first_completes() {
    let chat = Conversation::with_goal("first");
    chat.hears("/goal second").answers("`/goal queue`");
    chat.hears("/goal queue").answers("Queued at position 1");
    chat.hears("/goal --queue third").answers("Queued at position 2");

    chat.works(WORKING).continues("first").tells("Goal turn 1").omits("second");
    chat.works("GOAL blocked: which?").tells("Goal blocked").omits("second");
    chat.hears("that one").briefs("first");

    chat.works(DONE).tells("Goal complete in 3 turns").continues("<objective>\nsecond\n").omits("third");
    chat.works(DONE).tells("Goal started: third").continues("Turn 1/100");
    chat.works(DONE).tells("Goal complete in 1 turn");
}

#[test]
fn an_edit_keeps_the_history_and_the_worker_gets_the_new_text_next() {
    let chat = Conversation::with_goal("--max-turns 9 add CSV export");
    chat.works(WORKING).continues("Turn 2/9").tells("Goal turn 1/9");

    chat.hears("/goal --edit add CSV and JSON export").answers("add CSV and JSON export");

    chat.works(DONE).continues("<objective>\nadd CSV and JSON export\n").mentions("Turn 3/9").tells("edited");
    chat.works(DONE).tells("Goal complete in 3 turns");
}

#[test]
fn diff_and_rewind_are_answered_and_other_words_after_them_are_an_objective() {
    let chat = Conversation::with_goal("tidy up");
    chat.write("notes", "wrecked\n");
    chat.works(WORKING).continues("Turn 2").tells("turn 1");
    chat.hears("/goal diff 1").answers("+wrecked");
    chat.hears("/goal diff --stat").omits("+wrecked").answers("1 file, +1 −0");
    chat.hears("/goal rewind").answers("which turn");
    chat.hears("/goal rewind 0").answers("as they were at the start");
    assert!(!chat.is("paused: user").has("notes"));
    chat.hears("/goal resume").briefs("The user rewound the files").tells("resumed");
    chat.hears("/goal rewind --undo").answers("before the last rewind");
    assert!(chat.has("notes"));
    chat.hears("/goal diff the two configs").answers("unfinished goal");
}
