//! `docs/goal.schema.json` is true of the code and of real files.

use serde_json::{Value, json};

use crate::steps::{WORKING, original_fixture, project_with};
use crate::support::DONE;

const PUBLISHED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/goal.schema.json");

fn validate(file: &Value) -> Result<(), String> {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:goal", goal_state::goal::format::schema()).unwrap();
    let schema = compiler.compile("urn:goal", &mut schemas).unwrap();
    schemas.validate(file, schema).map_err(|error| format!("{error:#}"))
}

#[test]
fn the_published_schema_is_the_codes() {
    let current = serde_json::to_string_pretty(&goal_state::goal::format::schema()).unwrap() + "\n";
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        goal_state::sys::files::save(PUBLISHED.as_ref(), current.as_bytes()).unwrap();
    }
    let published = std::fs::read_to_string(PUBLISHED).unwrap();
    assert!(published == current, "regenerate it: UPDATE_SCHEMA=1 cargo test --test cli schema");
}

#[test]
fn real_files_in_every_state_follow_the_schema() {
    let judge = r#"echo '{"ok": true, "reason": "fine"}'"#;
    let terms = ["--check", "test -f ok", "--protect", "README.md", "--judge-cmd", judge, "--review"];
    let project = project_with(&[&["every field", "--max-turns", "5"][..], &terms].concat());
    let is_valid_as = |state: &str| {
        assert_eq!(project.goal()["state"], state);
        validate(&project.on_disk()).unwrap();
    };
    is_valid_as("ready");
    project.set(&["queued", "--queue", "--max-time", "none"]).busy_turn("GOAL done: no\n- [ ] open\n- [x] bare");
    is_valid_as("ready");
    project.busy_turn("GOAL blocked: which?");
    is_valid_as("blocked");
    project.with_env("CLAUDECODE", "1").run(&["resume", "this one"]).succeeds();
    is_valid_as("ready");
    project.busy_turn("GOAL waiting 1h: the build");
    is_valid_as("waiting");
    project.run(&["resume"]).succeeds();
    (0..2).for_each(|_| drop(project.busy_turn(WORKING)));
    is_valid_as("paused");
    project.sh("goal-state resume && goal-state edit --max-tokens 2M && touch ok new_test.py").succeeds();
    assert_eq!(project.turn(DONE)["reason"], "review");
    is_valid_as("paused");
    project.run(&["accept"]).succeeds();
    is_valid_as("ready");
    project.turn(DONE);
    is_valid_as("complete");
}

#[test]
fn the_original_skills_files_follow_the_schema_and_wrong_ones_do_not() {
    let fixture = |name: &str| serde_json::from_str::<Value>(&original_fixture(name)).unwrap();
    ["active.json", "paused.json", "complete.json"].iter().for_each(|name| validate(&fixture(name)).unwrap());
    assert!(validate(&fixture("loose.json")).is_err(), "the reader is more lenient than the format");
    let wrong = json!({
        "status": "running", "objective": 7, "created_at": 1, "blockers": [{}], "history": [{ "turn": "one" }],
        "terms": { "limits": { "turns": 0 } }, "pause": { "reason": "tired" },
    });
    for (name, value) in wrong.as_object().unwrap() {
        let mut file = fixture("active.json");
        file[name] = value.clone();
        assert!(validate(&file).is_err(), "{name}: {value}");
    }
}
