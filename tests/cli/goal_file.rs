//! The goal file as we write it, and as people and models do.

use serde_json::{Value, json};

use crate::steps::{WORKING, assert_holds, column, original_fixture, project_with, text};
use crate::support::{DONE, Sandbox};

fn project_holding(file: impl AsRef<[u8]>) -> Sandbox {
    let project = Sandbox::new();
    project.write(".claude/goal/main.json", file);
    project
}

#[test]
fn our_files_have_every_field_that_the_original_skill_reads() {
    let project = project_with(&["p95 < 50 ms & \"all\" > none"]);
    project
        .record(&project.begin(), "GOAL working: 2 tests fail", &["--action", "edit db", "--action", "test"])
        .succeeds();
    let file = project.on_disk();
    let names: Vec<_> = file.as_object().unwrap().keys().take(9).cloned().collect();
    assert_eq!(
        names.join(" "),
        "schema_version thread_id goal_id objective status created_at updated_at history blockers"
    );
    assert_eq!(file["schema_version"], 2);
    assert_eq!(file["objective"], "p95 &lt; 50 ms &amp; \"all\" &gt; none");
    assert!(uuid::Uuid::parse_str(text(&file["goal_id"])).is_ok());
    let ts = text(&file["history"][0]["ts"]);
    assert!(chrono::DateTime::parse_from_rfc3339(ts).is_ok());
    assert_eq!(
        file["history"],
        json!([{ "turn": 1, "ts": ts, "actions": ["edit db", "test"], "outcome": "2 tests fail" }])
    );
}

#[test]
fn the_original_skills_files_open_in_each_status() {
    let active = project_holding(original_fixture("active.json"));
    assert_eq!(active.goal()["objective"], "Search answers in < 200 ms & the suite stays green");
    assert_holds(&active.next_brief(), "down to 340 ms");
    assert_eq!(active.turn(DONE)["turn"], 3);
    assert_eq!(active.on_disk()["status"], "complete");

    let paused = project_holding(original_fixture("paused.json"));
    paused.run(&["show"]).succeeds().prints("把导出功能迁移到新接口").prints("缺少测试环境的账号");
    paused.run(&["continue"]).exits(4);
    paused.run(&["resume"]).succeeds();
    assert_eq!(paused.begin()["turn"], 2);

    let complete = project_holding(original_fixture("complete.json"));
    complete.run(&["continue"]).exits(6).prints("not verified");
}

#[test]
fn a_models_liberties_open_and_its_own_fields_survive_a_save() {
    let written: Value = serde_json::from_str(&original_fixture("loose.json")).unwrap();
    let project = project_holding(written.to_string());
    assert_eq!(project.goal()["objective"], "R&D build takes <5 min & has no warnings");
    assert_eq!(project.goal()["created_at"], "2026-11-03T08:15:00Z");
    assert_eq!(project.busy_turn(WORKING)["turn"], 3);
    let saved = project.on_disk();
    assert_eq!(saved["history"].as_array().unwrap()[..2], written["history"].as_array().unwrap()[..]);
    assert_eq!(saved["notes"], written["notes"]);
    for clashing in ["progress", "baseline", "verification", "queue"] {
        assert_eq!(saved[format!("original_{clashing}")], written[clashing]);
    }
    let log = project.run(&["log", "--json"]).json();
    assert_eq!(column(&log["history"], "outcome"), ["9 min", "turned on the cache", "a step"]);
}

#[test]
fn a_clashing_field_is_kept_even_where_it_could_pass_for_ours() {
    for name in ["progress", "baseline", "verification", "branch"] {
        let mut file: Value = serde_json::from_str(&original_fixture("active.json")).unwrap();
        file[name] = json!({ "percent": 40 });
        let project = project_holding(file.to_string());
        project.busy_turn(WORKING);
        assert_eq!(project.on_disk()[format!("original_{name}")], file[name]);
    }
}

#[test]
fn byte_order_marks_crlf_and_utf16_read_the_same() {
    let file = original_fixture("paused.json");
    let utf16 = format!("\u{feff}{file}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [format!("\u{feff}{file}").into_bytes(), file.replace('\n', "\r\n").into_bytes(), utf16] {
        let goal = project_holding(bytes).goal();
        assert_eq!(goal["objective"], "把导出功能迁移到新接口，并补齐测试");
        assert_eq!(goal["history"][0]["outcome"], "需要测试环境的账号");
    }
}

#[test]
fn times_are_read_in_the_common_spellings_and_never_guessed() {
    let project = Sandbox::new();
    let created = |time: &str| {
        project.write(".claude/goal/main.json", original_fixture("active.json").replace("2026-11-03T08:15:00Z", time));
        project.run(&["show", "--json"])
    };
    let spellings = "2026-11-03T08:15:00|2026-11-03 08:15:00 UTC|2026-11-03T16:15:00+0800|2026-11-03T16:15+08:00|\
        2026-11-03T08:15Z|2026-11-03T08:15:00.999Z";
    for time in spellings.split('|') {
        assert_eq!(created(time).succeeds().json()["created_at"], "2026-11-03T08:15:00Z", "{time}");
    }
    created("03/11/2026").exits(1).prints("03/11/2026").prints("line 7");
}

#[test]
fn a_field_given_twice_or_an_unknown_status_is_damage() {
    for (status, complaint) in [(r#""paused", "status": "active""#, "duplicate"), (r#""running""#, "running")] {
        let project = project_holding(original_fixture("active.json").replace("\"active\"", status));
        project.run(&["continue"]).exits(1).complains(complaint).complains("line 6");
    }
}

#[test]
fn unknown_fields_survive_every_save() {
    let project = project_with(&["keep them"]);
    project.tamper(|goal| {
        goal["ticket"] = json!({ "id": 12, "weight": 0.1 });
        goal["terms"]["later"] = "term".into();
        goal["usage"]["dollars"] = 3.into();
    });
    project.busy_turn(WORKING);
    project
        .sh("goal-state pause && goal-state resume && goal-state edit --max-turns 9 && goal-state accept")
        .succeeds();
    let saved = project.on_disk();
    assert_eq!(saved["ticket"], json!({ "id": 12, "weight": 0.1 }));
    assert_eq!((&saved["terms"]["later"], &saved["usage"]["dollars"]), (&json!("term"), &json!(3)));
}

#[test]
fn a_newer_schema_is_named_and_never_overwritten() {
    for file in [original_fixture("active.json").replacen('2', "3", 1), r#"{"schema_version":3,"aim":{}}"#.into()] {
        let project = project_holding(&file);
        for command in [&["show"][..], &["continue"], &["pause"], &["set", "x", "--replace"]] {
            project.run(command).exits(1).complains("main.json").complains("schema_version 3").complains("upgrade");
        }
        assert_eq!(project.read(project.goal_path()), file);
        project.run(&["clear"]).succeeds();
        assert_eq!(project.sh("cat .claude/goal/.state/*.damaged").stdout, file);
    }
}

#[test]
fn the_original_skill_can_take_a_turn_in_our_file() {
    let project = project_with(&["shared", "--check", "true"]);
    project.tamper(|goal| goal["history"] = json!([{ "turn": 1, "ts": "", "actions": [], "outcome": "by hand" }]));
    assert_eq!(project.busy_turn(WORKING)["turn"], 2);
    project.tamper(|goal| goal["status"] = "paused".into());
    project.run(&["continue"]).exits(4).prints("paused outside goal-state");
    project.tamper(|goal| {
        goal["status"] = "complete".into();
        goal["verification"] = json!({ "passed": true, "accepted": "user" });
    });
    assert_eq!(project.goal()["verified"], false);
    project.run(&["wait"]).exits(4);
}
