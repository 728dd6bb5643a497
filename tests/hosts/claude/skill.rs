//! The skill, with a scripted model that runs only what the skill, the briefs and the commands tell it to.

use serde_json::json;

use super::*;
use crate::every_host::trial::claim_done;
use crate::rig::Request;
use crate::rig::step::{compute, tool};

/// The last stretch of `text` that opens and closes so.
fn excerpt<'a>(text: &'a str, opening: &str, closing: &str) -> &'a str {
    let rest = &text[text.rfind(opening).unwrap_or_else(|| panic!("no {opening:?} in:\n{text}"))..];
    &rest[..rest.find(closing).unwrap_or_else(|| panic!("no {closing:?} in:\n{rest}")) + closing.len()]
}

/// The skill's command for a new objective.
fn set(options: &'static str) -> Step {
    compute(move |request| {
        let command = excerpt(&request.text, "goal-state set --file", "\nGOAL_END");
        shell(command.replace("the objective", "make the file").replacen("set", &format!("set {options}"), 1))
    })
}

/// The skill's command for the next brief.
fn fetch_brief() -> Step {
    compute(|request| {
        shell(excerpt(&request.text, "run `goal-state continue", "`,").trim_matches(['`', ',']).replace("run `", ""))
    })
}

/// The latest brief's command for ending the turn.
fn record(report: &'static str) -> Step {
    compute(move |request| {
        shell(excerpt(&request.text, "goal-state record --goal-id", "\nGOAL_END").replace("your report", report))
    })
}

/// The call that `record` printed, which must fit the tool as the host describes it.
fn schedule(request: &Request) -> Step {
    let news = request.news();
    let arguments = excerpt(&news, "ScheduleWakeup(", "})").trim_start_matches("ScheduleWakeup(").trim_end_matches(')');
    tool("ScheduleWakeup", serde_json::from_str(arguments).unwrap())
}

fn assert_fits_the_tool(request: &Request) {
    let find = |list: &Value, name: &str| list.as_array()?.iter().find(|item| item["name"] == name).cloned();
    let schema = find(&request.body["tools"], "ScheduleWakeup").unwrap()["input_schema"].clone();
    let mut messages = request.body["messages"].as_array().unwrap().iter();
    let call = messages.find_map(|message| find(&message["content"], "ScheduleWakeup")).unwrap()["input"].clone();
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("tool.json", schema.clone()).unwrap();
    let index = compiler.compile("tool.json", &mut schemas).unwrap();
    schemas.validate(&call, index).unwrap();
    assert!(request.news().contains("Next wakeup scheduled"), "{}", request.news());
}

const DONE: &str = "GOAL done: made the file\n- [x] The file exists. Evidence: ls lists it";

#[test]
fn alone_it_goes_from_the_objective_through_a_wake_up_to_complete() {
    let rig = Rig::new(&[CLAUDE]);
    rig.goal_state(&["install", "--skill-dir", rig.home.join(".claude/skills").to_str().unwrap()]).succeeds();
    rig.model.worker.script([
        set("--check 'test -f made'"),
        fetch_brief(),
        record(DONE),
        compute(schedule),
        say("Later."),
    ]);
    rig.model.worker.script([fetch_brief(), shell("touch made"), record(DONE), say("Finished.")]);
    let allowed = ["--allowedTools", "Bash(goal-state:*)", "Bash(touch:*)"];
    let argv = CLAUDE.headless_argv("/goal --check 'test -f made' make the file", &allowed);

    // The host rounds a wake-up of a minute up to the next whole one.
    let host = rig.program(argv).timeout(std::time::Duration::from_secs(240)).spawn();
    assert_fits_the_tool(&rig.model.worker.wait_for_request(4));
    host.wait().succeeds();

    assert_told(&rig, 5, "<command-args>continue</command-args>");
    assert_told(&rig, 6, "`test -f made` failed");
    assert_told(&rig, 8, "No turn is due, so schedule nothing");
    assert_eq!(assert_goal(&rig, "complete", 2)["verified"], true);
}

#[test]
fn called_by_the_model_beside_hooks_it_drives_no_turn_twice() {
    let rig = installed();
    let call = tool("Skill", json!({ "skill": "goal", "args": "make the file" }));
    let wake_up = json!({ "prompt": "/goal continue", "delaySeconds": 60, "reason": "next turn", "noop": false });
    rig.model.worker.script([call, set(""), fetch_brief(), tool("ScheduleWakeup", wake_up), working(), claim_done()]);

    print(&rig, "Keep going until the file is made").succeeds();

    assert_told(&rig, 3, "Before you claim done");
    assert!(!rig.model.worker.wait_for_request(3).contains("goal-state record --goal-id"));
    assert_told(&rig, 4, "Hooks drive this goal, so schedule nothing");
    assert_eq!(assert_goal(&rig, "complete", 2)["owner"]["driver"], "hooks");
    assert_eq!(rig.model.worker.request_count(), 6);
}

#[test]
fn with_the_first_brief_it_adds_at_most_4_kb_to_the_request() {
    let size = |prompt: &str| {
        let rig = installed();
        rig.model.worker.script([claim_done()]);
        print(&rig, prompt).succeeds();
        rig.model.worker.wait_for_request(0).text.len()
    };

    let added = size("/goal make the file") - size("make the file");

    assert!((1000..=4000).contains(&added), "{added} bytes");
}
