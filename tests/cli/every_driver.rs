//! Each rule of the turn in progress, under every driver to which it can apply. The agent is scripted.

use serde_json::{Value, json};

use self::Driver::{Hooks, Runner, Ticks};
use crate::gate::project::{Project, finish};
use crate::hook::Conversation;
use crate::runner::next_event;
use crate::runner::scripted_claude::{OPENS, calls, claude, ends, ends_with, fails};
use crate::support::DONE;

const WORKING: &str = "GOAL working: on it";
const EVERY_DRIVER: &[Driver] = &[Ticks, Hooks, Runner];
/// Under ticks we see no tool calls, tokens or API errors.
const WATCHING_DRIVERS: &[Driver] = &[Hooks, Runner];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Driver {
    Ticks,
    Hooks,
    Runner,
}

/// What happens in one turn.
#[derive(Clone, Copy)]
struct Script {
    /// An API error that the first try ends on: its status, and Claude Code's name for it.
    error: Option<(u16, &'static str)>,
    /// A shell line that runs in mid-turn.
    meanwhile: &'static str,
    tokens: u64,
    /// The host denies the turn's tool call.
    denied: bool,
    report: &'static str,
}

const PLAIN: Script = Script { error: None, meanwhile: "true", tokens: 0, denied: false, report: WORKING };

/// Sets a goal, plays one turn under each driver, and returns what `show --json` says `later` seconds on.
fn play(drivers: &[Driver], terms: &[&str], script: Script, later: u64) -> Vec<(Driver, Value)> {
    let play = |driver: &Driver| {
        let project = claude(&[". $OUT/script".into()]);
        project.sh("git branch other").succeeds();
        project.configure("judge = 'off'\nretry_delay = '1s'");
        // A branch that is older than the turn cannot be the worker's own.
        std::thread::sleep(std::time::Duration::from_millis(if script.meanwhile.contains("other") { 1100 } else { 0 }));
        match driver {
            Ticks => under_ticks(&project, terms, script),
            Hooks => under_hooks(&project, terms, script),
            Runner => under_the_runner(&project, terms, script),
        }
        (*driver, project.later(later as i64, later).run(&["--thread", "main", "show", "--json"]).json())
    };
    drivers.iter().map(play).collect()
}

fn under_ticks(project: &Project, terms: &[&str], script: Script) {
    let turn = project.set(&[&["tidy up"], terms].concat()).begin();
    project.sh(script.meanwhile).succeeds();
    let _ = project.record(&turn, script.report, &[]);
}

fn under_hooks(project: &Project, terms: &[&str], script: Script) {
    let chat = Conversation::in_project(project.0.clone());
    chat.starts(&format!("{} tidy up", terms.join(" ")));
    let send = |event: Value| {
        chat.run_with(&["hook", "claude"], event.to_string()).succeeds();
    };
    if let Some((_, name)) = script.error {
        let failure = chat.event("stop", json!({ "hook_event_name": "StopFailure", "error": name }));
        send(failure.clone());
        if chat.after(60).waker(&failure).code != Some(2) {
            return;
        }
    }
    chat.runs("make").is_silent();
    chat.spends(script.tokens);
    if script.denied {
        let said = "This command requires approval";
        let result = json!([{ "type": "tool_result", "content": said, "is_error": true }]);
        chat.logs(json!({ "type": "user", "message": { "role": "user", "content": result }, "toolUseResult": format!("Error: {said}"), "toolDenialKind": "user-rejected" }));
    }
    project.sh(script.meanwhile).succeeds();
    send(chat.ending("stop", script.report));
}

fn under_the_runner(project: &Project, terms: &[&str], script: Script) {
    let error = script.error.map(|(status, _)| format!("if [ $call = 1 ]; then\n{}fi\n", fails(status, "no")));
    let denials = vec![json!({ "tool_name": "Bash" }); script.denied.into()];
    let ending = ends_with(json!({ "result": script.report, "permission_denials": denials }));
    let work = calls("make", "ok", script.tokens);
    project.write("../out/script", format!("{}{OPENS}{work}{}\n{ending}", error.unwrap_or_default(), script.meanwhile));
    project.run(&[&["run", "tidy up", "--once", "--agent", "claude"], terms].concat()).exits(4);
}

#[track_caller]
fn expect(drivers: &[Driver], terms: &[&str], script: Script, reason: Option<&str>, turns: u64) {
    for (driver, goal) in play(drivers, terms, script, 0) {
        let found = (goal["pause"]["reason"].as_str(), goal["turns"].as_u64());
        assert_eq!(found, (reason, Some(turns)), "under {driver:?}: {goal:#}");
    }
}

#[test]
fn a_plain_turn_is_recorded_and_pauses_nothing() {
    expect(EVERY_DRIVER, &[], PLAIN, None, 1);
}

#[test]
fn a_switch_to_another_branch_pauses() {
    expect(
        EVERY_DRIVER,
        &[],
        Script { meanwhile: "git switch -q other", report: DONE, ..PLAIN },
        Some("branch_changed"),
        1,
    );
}

#[test]
fn a_branch_that_the_worker_starts_or_renames_is_followed() {
    for meanwhile in ["git switch -qc fix", "git branch -m fix"] {
        for (driver, goal) in play(EVERY_DRIVER, &[], Script { meanwhile, ..PLAIN }, 0) {
            assert!(
                goal["status"] == "active" && goal["work_branch"] == "fix",
                "{meanwhile} under {driver:?}: {goal:#}"
            );
        }
    }
}

#[test]
fn a_pause_reaches_the_goal_whatever_is_checked_out() {
    for meanwhile in [
        "git switch -qc fix && goal-state pause",
        "git branch -m fix && goal-state pause",
        "git switch -q other && goal-state pause",
        "git switch -q --detach && goal-state pause",
    ] {
        for (driver, goal) in play(EVERY_DRIVER, &[], Script { meanwhile, report: DONE, ..PLAIN }, 0) {
            assert_eq!(goal["pause"]["reason"], "user", "{meanwhile} under {driver:?}: {goal:#}");
        }
    }
}

#[test]
fn a_new_branch_leads_to_the_goal_in_mid_turn() {
    let meanwhile = "git switch -qc fix; goal-state statusline < /dev/null | grep -q active && goal-state show | grep -q tidy || goal-state pause";
    expect(WATCHING_DRIVERS, &[], Script { meanwhile, ..PLAIN }, None, 1);
}

#[test]
fn a_short_visit_to_another_branch_is_no_matter() {
    for meanwhile in
        ["git switch -q other; sleep 0.3; git switch -q main", "git switch -qc try; sleep 0.3; git switch -q main"]
    {
        for (driver, goal) in play(EVERY_DRIVER, &[], Script { meanwhile, ..PLAIN }, 0) {
            assert!(goal["status"] == "active" && goal["work_branch"].is_null(), "under {driver:?}: {goal:#}");
        }
    }
}

#[test]
fn a_worker_that_is_stuck_on_denied_tools_pauses() {
    expect(WATCHING_DRIVERS, &[], Script { denied: true, ..PLAIN }, Some("error"), 1);
}

#[test]
fn what_the_user_says_with_resume_in_mid_turn_is_kept() {
    // A worker may not resume its goal, so the user's own shell does it.
    let project =
        claude(&[format!("{OPENS}echo > $OUT/begun; until [ -e $OUT/said ]; do sleep 0.05; done\n{}", ends(WORKING))]);
    let runner = project.spawn(&["run", "tidy up", "--once", "--agent", "claude"]);
    project.awaits("begun");
    project.sh("goal-state resume 'use tabs' && touch $OUT/said").succeeds();
    finish(runner).exits(4);
    assert_eq!(project.goal()["amendments"][0]["text"], "use tabs");

    for (driver, goal) in play(&[Ticks, Hooks], &[], Script { meanwhile: "goal-state resume 'use tabs'", ..PLAIN }, 0) {
        assert_eq!(goal["amendments"][0]["text"], "use tabs", "under {driver:?}: {goal:#}");
    }
}

#[test]
fn a_turn_leaves_its_report_checklist_and_files_and_counts_towards_being_stuck() {
    let script = Script { meanwhile: "touch new.txt", report: "GOAL working: half\n- [ ] a\n- [ ] b", ..PLAIN };
    for (driver, goal) in play(EVERY_DRIVER, &["--check", "false"], script, 0) {
        let handover = &goal["handover"];
        assert_eq!(handover["report"], script.report, "under {driver:?}");
        assert_eq!(handover["checklist"]["items"][1]["requirement"], "b", "under {driver:?}");
        assert!(handover["files"]["first"].to_string().contains("new.txt"), "under {driver:?}: {handover}");
        assert_eq!(goal["progress"]["rut"]["turns"], 1, "under {driver:?}");
    }
}

#[test]
fn a_limit_pauses() {
    expect(EVERY_DRIVER, &["--max-turns", "1"], PLAIN, Some("limit"), 1);
    expect(WATCHING_DRIVERS, &["--max-tokens", "100"], Script { tokens: 100, ..PLAIN }, Some("limit"), 1);
}

#[test]
fn a_passing_error_is_retried_and_costs_no_turn() {
    expect(WATCHING_DRIVERS, &[], Script { error: Some((500, "server_error")), ..PLAIN }, None, 1);
}

#[test]
fn an_error_that_needs_a_person_pauses_at_once() {
    expect(WATCHING_DRIVERS, &[], Script { error: Some((401, "authentication_failed")), ..PLAIN }, Some("error"), 0);
}

#[test]
fn a_pause_in_mid_turn_beats_a_claim_of_done() {
    for (driver, goal) in play(EVERY_DRIVER, &[], Script { meanwhile: "goal-state pause", report: DONE, ..PLAIN }, 0) {
        assert_eq!(goal["pause"]["reason"], "user", "under {driver:?}: {goal:#}");
    }
}

#[test]
fn a_pause_from_a_shell_with_another_ledger_reaches_the_driver() {
    let script = Script { meanwhile: "XDG_STATE_HOME=$OUT/elsewhere goal-state pause", report: DONE, ..PLAIN };
    for (driver, goal) in play(EVERY_DRIVER, &["--check", "true"], script, 0) {
        assert_eq!(goal["pause"]["reason"], "user", "under {driver:?}: {goal:#}");
    }
}

#[test]
fn a_goal_that_nothing_drives_for_half_an_hour_is_stalled() {
    for (driver, goal) in play(EVERY_DRIVER, &[], PLAIN, 31 * 60) {
        assert_eq!(goal["state"], "stalled", "under {driver:?}: {goal:#}");
    }
}

#[test]
fn the_runner_begins_no_turn_on_another_branch() {
    let project = claude(&[OPENS.to_owned() + &ends("GOAL waiting 1h: a build")]);
    project.sh("git branch other && sleep 1.1").succeeds();
    let mut runner = project.spawn(&["run", "tidy up", "--agent", "claude", "--events"]);
    next_event(&mut runner, "waiting");

    project.sh("git switch -q other").succeeds();
    project.run(&["--thread", "main", "resume"]).succeeds();

    finish(runner).exits(4).prints("branch_changed");
    assert_eq!(project.count("calls"), 1);
}

#[test]
fn a_changed_note_does_not_make_a_live_conversation_look_gone() {
    let chat = Conversation::with_goal("tidy up");
    chat.write(".claude/goal/.state/main.note", "{}");

    chat.tamper(|goal| goal["status"] = "complete".into());

    chat.is("paused: unapproved");
}

#[test]
fn a_session_that_an_earlier_version_bound_still_finds_its_goal() {
    let chat = Conversation::with_goal("tidy up");
    let name = goal_state::goal::text::digest(format!("claude\0{}", chat.id));
    let record = chat.home.join(".local/state/goal-state/sessions").join(name);
    assert!(record.exists());
    chat.write(record, chat.goal_path().to_str().unwrap());

    chat.works(WORKING).continues("Turn 2").tells("Goal turn 1");
}

#[test]
fn the_log_has_what_a_hook_saw_decided_and_passed_over() {
    let chat = Conversation::with_goal("tidy up");
    let chat = chat.from(chat.with_env("GOAL_STATE_LOG", chat.top.join("log")));

    chat.works(WORKING).continues("Turn 2").tells("Goal turn 1");
    chat.write(chat.goal_path(), "{ not json");
    chat.runs("make").is_silent();

    let log = chat.read(chat.top.join("log"));
    for expected in [WORKING, "effect=EndTurn", "next=GoOn", "replied", "failed to look at a tool call"] {
        assert!(log.contains(expected), "{expected} is not in {log}");
    }
}

#[test]
fn a_suspended_runner_leaves_no_agent_at_work_and_goes_on_afterwards() {
    let project = Project::new();
    project.worker("[ -e $OUT/pid ] && claim && exit; echo $$ > $OUT/pid; sleep 600");
    let runner = project.start(&["tidy up"]);
    let agent = project.awaits("pid");

    project.sh(&format!("kill -s TSTP {}", runner.id())).succeeds();
    crate::gate::project::all_end(&agent);
    let is_suspended = || project.read(format!("/proc/{}/stat", runner.id())).contains(") T ");
    crate::support::wait_until("the runner is suspended", is_suspended);
    project.run(&["show"]).prints("suspended").prints("`fg`");
    project.sh(&format!("kill -s CONT {}", runner.id())).succeeds();

    finish(runner).succeeds();
    assert_eq!(project.goal()["turns"], 1);
}
