//! Stating and editing an objective and its terms.

use serde_json::{Value, json};

use crate::steps::{WORKING, assert_holds, project_with};
use crate::support::{DONE, Sandbox};

fn limits(turns: impl Into<Value>, seconds: impl Into<Value>, tokens: impl Into<Value>) -> Value {
    json!({ "turns": turns.into(), "seconds": seconds.into(), "tokens": tokens.into() })
}

#[test]
fn an_objective_is_kept_byte_for_byte() {
    let project = Sandbox::new();
    let long = "A paragraph of some length.\n\n".repeat(420);
    let objectives = [
        r#"fix the user's page (a|b) [x] *.ts; keep "quotes" $(touch ran) `touch ran`"#,
        "&lt; stays &amp;lt; and &#65; <b>",
        "  修复 😀\tmargins \r\n",
        "--check is broken",
        &long,
    ];
    for objective in objectives {
        assert_eq!(project.set(&["--replace", "--", objective]).goal()["objective"], objective);
        project.run(&["show"]).prints(objective.trim());
        project.turn(DONE);
    }
    assert!(!project.has("ran"));
}

#[test]
fn a_file_gives_the_same_objective_however_it_was_saved() {
    let project = Sandbox::new();
    let wanted = "Café menu\n\n  - 导出 CSV";
    let utf16: Vec<_> = format!("\u{feff}{wanted}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [format!("{wanted}\n").into(), format!("\u{feff}{wanted}\n\n").replace('\n', "\r\n").into(), utf16] {
        project.write("goal.md", &bytes);
        project.in_dir("..").run(&["-C", "project", "set", "--replace", "--file", "goal.md"]).succeeds();
        assert_eq!(project.goal()["objective"], wanted);
        assert_eq!(project.run_with(&["set", "--replace", "--file", "-", "--json"], bytes).json()["objective"], wanted);
    }
    project.run_with(&["set", "--replace", "--file", "-"], b"caf\xe9").exits(1).complains("save it as UTF-8");
    project.run_with(&["set", "--replace", "--file", "-"], " \n").exits(2).complains("empty");
}

#[test]
fn limits_are_read_in_either_spelling_and_lifted_only_by_none() {
    let project = project_with(&["x", "--max-turns=3", "--max-time", "1h 30m", "--max-tokens", "1.5M"]);
    assert_eq!(project.goal()["terms"]["limits"], limits(3, 5400, 1_500_000));
    project.set(&["--max-turns", "none", "x", "--max-time=NONE", "--max-tokens=500k", "--replace"]);
    assert_eq!(project.goal()["terms"]["limits"], limits("none", "none", 500_000));
    assert_eq!(project.goal()["objective"], "x");
}

#[test]
fn a_malformed_or_zero_limit_is_an_error() {
    let project = Sandbox::new();
    let wrong = [
        ("max-turns", "0|-1|1.5|1,000|ten|unlimited|30m||99999999999999999999"),
        ("max-time", "0|0s|30|-5m|soon|1:30"),
        ("max-tokens", "0k|2G|1e6|infk"),
        ("check-timeout", "none|0s"),
    ];
    for (option, values) in wrong {
        for value in values.split('|') {
            project.run(&["set", "x", &format!("--{option}={value}")]).exits(2).complains(option);
        }
    }
    project.run(&["set", "x, or stop after 0 turns"]).exits(2).complains("more than zero");
    project.run(&["set", "修复测试，1,500 轮后停下"]).exits(2).complains("1,500");
    project.run(&["show"]).exits(3);
}

#[test]
fn a_closing_stop_clause_sets_that_limit_and_says_so() {
    let project = Sandbox::new();
    let clauses = [
        ("Fix it, or stop after 20 turns.", limits(20, 28800, "none")),
        ("Fix it (OR STOP\nAFTER 1 TURN)", limits(1, 28800, "none")),
        ("Fix it or stop after twenty-five turns", limits(25, 28800, "none")),
        ("Fix it or stop after 45 minutes", limits(100, 2700, "none")),
        ("Fix it or stop after an hour", limits(100, 3600, "none")),
        ("Fix it or stop after 500k tokens", limits(100, 28800, 500_000)),
        ("修复测试，20 轮后停下", limits(20, 28800, "none")),
        ("修复测试或在二十轮之后停止。", limits(20, 28800, "none")),
        ("修复测试，或者 1小时30分钟后停下", limits(100, 5400, "none")),
    ];
    for (objective, wanted) in clauses {
        let said = project.run(&["set", objective, "--replace", "--json"]).succeeds().json();
        assert_eq!((&said["terms"]["limits"], &said["objective"]), (&wanted, &json!(objective)));
        project.run(&["set", objective, "--replace"]).prints("(from your words)");
    }
    project.set(&["Fix it or stop after 20 turns", "--max-turns", "5", "--replace"]);
    assert_eq!(project.goal()["terms"]["limits"]["turns"], 5);
}

#[test]
fn a_task_that_is_about_stopping_sets_no_limit() {
    let project = Sandbox::new();
    let objectives = "make the generator stop after 30 seconds|retry or stop after 3 failures|\
        the game must go on or stop after 3 missed turns|go on or stop after 20 turns, whichever the player picks|\
        让动画在 3 秒后停止|让训练在 20 轮后停止";
    for objective in objectives.split('|') {
        project.set(&[objective, "--replace"]);
        assert_eq!(project.goal()["terms"]["limits"], limits(100, 28800, "none"), "{objective}");
    }
}

#[test]
fn on_a_terminal_set_asks_about_an_unfinished_goal() {
    for (typed, code, objective, queued) in
        [("r\n", 0, "new", None), ("Queue\n", 0, "old", Some("new")), ("c\n", 5, "old", None), ("\n", 5, "old", None)]
    {
        let project = project_with(&["old"]);
        project.at_a_terminal("goal-state set new", typed).exits(code).prints("[r]eplace it").prints("old");
        let goal = project.goal();
        assert_eq!((&goal["objective"], goal["queue"][0]["objective"].as_str()), (&json!(objective), queued));
    }
    project_with(&["old"]).at_a_terminal("goal-state set new --json", "").exits(5).omits("[r]eplace");
}

#[test]
fn an_edit_keeps_the_id_history_usage_and_limits() {
    let project = project_with(&["add CSV export", "--max-turns", "20", "--check", "true"]);
    project.later(90, 90).record(&project.begin(), WORKING, &[]).succeeds();
    let before = project.goal();
    project
        .run(&["edit", "add CSV and JSON export"])
        .succeeds()
        .prints("\"add CSV export\" → \"add CSV and JSON export\"");
    let after = project.goal();
    for kept in ["goal_id", "history", "usage", "terms", "created_at"] {
        assert_eq!(after[kept], before[kept]);
    }
    assert_holds(&project.next_brief(), "<objective>\nadd CSV and JSON export\n</objective>");
}

#[test]
fn an_edit_replaces_the_checks_and_never_resumes() {
    let project = project_with(&["x", "--check", "true", "--check", "false"]);
    project.sh("goal-state pause && goal-state edit --check 'test 1'").succeeds();
    assert_eq!((&project.goal()["terms"]["checks"], &project.goal()["status"]), (&json!(["test 1"]), &json!("paused")));
    project.run(&["edit", "--check", "test 1"]).succeeds().prints("like that already");
    assert_eq!(project.run(&["edit", "--check", "none", "--json"]).json()["terms"]["checks"], json!([]));
}
