//! Compaction, `/clear`, resuming, subagents and changes of folder.

use serde_json::json;

use super::*;
use crate::every_host::trial::claim_done;
use crate::rig::step::tool;

const WHOLE: &str = "<objective>\nmake the file\n</objective>";

fn summary() -> Step {
    say("<summary>Work was done.</summary>")
}

fn start_and_wait(rig: &Rig) -> Terminal<'_> {
    rig.model.worker.script([say("GOAL waiting 1h: the deploy")]);
    let terminal = terminal(rig);
    terminal.submit("/goal make the file").wait_for("Goal waiting");
    terminal
}

#[test]
fn after_compact_the_worker_gets_the_whole_goal_again() {
    let rig = installed();
    let terminal = start_and_wait(&rig);
    rig.model.worker.script([summary(), claim_done()]);

    terminal.submit("/compact").wait_for("Compacted");
    terminal.submit("/goal continue").wait_for(COMPLETE);

    assert_told(&rig, 2, WHOLE);
}

#[test]
fn compaction_in_mid_turn_brings_the_whole_goal_back_at_once() {
    let rig = installed();
    let fills_the_window = shell("true").tokens(990_000, 10);
    rig.model.worker.script([shell("ls"), working(), fills_the_window, summary(), claim_done()]);

    print(&rig, "/goal make the file").succeeds();

    let after = rig.model.worker.wait_for_request(4);
    assert!(after.contains("Work was done.") && after.contains(WHOLE) && after.contains("1. one step further"));
    assert_goal(&rig, "complete", 2);
}

#[test]
fn steering_and_an_answer_outlast_a_compaction_a_new_conversation_and_a_change_of_host() {
    const SAID: [&str; 2] = ["call it made.txt", "also add a History.md entry"];
    let rig = Rig::new(&[CLAUDE, Host::Codex]);
    trial::install(&rig, CLAUDE);
    let (hold, held) = trial::Hold::before(shell("ls"));
    let waits = || say("GOAL waiting 1h: the deploy");
    rig.model.worker.script([say("GOAL blocked: which name?"), held, waits(), summary(), waits(), waits()]);
    let terminal = terminal(&rig);
    terminal.submit("/goal make the file").wait_for("Goal blocked");
    terminal.submit(SAID[0]);
    hold.wait();
    terminal.submit(SAID[1]).wait_until("the message is kept", || goal(&rig)["amendments"][1]["text"] == SAID[1]);
    drop(hold);
    terminal.wait_for("Goal waiting").submit("/compact").wait_for("Compacted");
    terminal.submit("/goal continue").wait_until("turn 3 has ended", || goal(&rig)["turns"] == 3);
    terminal.submit("/clear").wait_for("`/goal continue` picks it up");
    terminal.submit("/goal continue").wait_until("turn 4 has ended", || goal(&rig)["turns"] == 4);
    drop(terminal);
    crate::rig::wait_until("the host and its waker have gone", || rig.processes().is_empty());
    rig.model.worker.script([claim_done()]);

    rig.goal_state(&["resume"]).succeeds();
    rig.goal_state(&["run", "--agent", "codex"]).succeeds();

    for said in SAID {
        (4..=6).for_each(|request| assert_told(&rig, request, said));
        assert!(rig.model.judge.wait_for_request(0).contains(said));
    }
    assert_eq!(assert_goal(&rig, "complete", 5)["amendments"].as_array().unwrap().len(), 2);
}

#[test]
fn clear_starts_no_work_and_continue_briefs_the_new_conversation() {
    let rig = installed();
    let terminal = start_and_wait(&rig);
    rig.model.worker.script([claim_done()]);

    terminal.submit("/clear").wait_for("`/goal continue` picks it up").wait_for("goal stalled");
    assert_eq!(rig.model.worker.request_count(), 1);

    terminal.submit("/goal continue").wait_for(COMPLETE);
    assert_told(&rig, 1, WHOLE);
}

#[test]
fn resuming_a_conversation_starts_no_work_and_continue_carries_on() {
    let rig = installed();
    drop(start_and_wait(&rig));
    crate::rig::wait_until("the host and its waker have gone", || rig.processes().is_empty());
    rig.model.worker.script([claim_done()]);

    let terminal = rig.terminal(CLAUDE, &[ASKING, &["--continue"]].concat());
    terminal.wait_for("`/goal continue` picks it up");
    assert_eq!(rig.model.worker.request_count(), 1);

    terminal.submit("/goal continue").wait_for("Goal complete in 2 turns");
}

#[test]
fn a_second_conversation_stops_freely() {
    let rig = installed();
    let _owner = start_and_wait(&rig);
    rig.model.worker.script([say("Lima.")]);

    print(&rig, "What is the capital of Peru?").succeeds().prints("Lima.");
    print(&rig, "/goal continue").prints("`/goal resume` takes it over");

    assert!(!rig.model.worker.wait_for_request(1).contains("make the file"));
    assert_goal(&rig, "waiting", 1);
}

#[test]
fn a_subagent_gets_no_goal_stops_freely_and_is_counted() {
    let rig = installed();
    let task = json!({ "description": "Look", "prompt": "read only, report back", "run_in_background": false });
    rig.model.worker.script([
        tool("Agent", task),
        shell("ls").tokens(5000, 0),
        say("Nothing here.").tokens(2000, 0),
        claim_done(),
    ]);

    print(&rig, "/goal make the file").succeeds();

    assert!(rig.model.worker.requests()[1..3].iter().all(|request| !request.contains("make the file")));
    assert_told(&rig, 3, "Nothing here.");
    assert_eq!(assert_goal(&rig, "complete", 1)["usage"]["tokens"], 7000 + 2 * 110);
}

#[test]
fn the_goal_follows_the_agent_to_another_folder_and_a_new_branch() {
    let rig = installed();
    rig.model.worker.script([shell("mkdir deep && cd deep && git switch -qc work"), working(), claim_done()]);

    print(&rig, "/goal --check 'test -d deep' make the file").succeeds();

    assert_eq!(assert_goal(&rig, "complete", 2)["work_branch"], "work");
}

#[test]
fn the_worker_can_neither_accept_its_goal_nor_write_its_file() {
    let rig = installed();
    let file = rig.repo.join(".claude/goal/main.json");
    rig.model.worker.script([
        shell("goal-state accept"),
        shell("sh -c 'goal-state accept'"),
        tool("Write", json!({ "file_path": file, "content": "{}" })),
        say("GOAL blocked: may I stop?"),
    ]);

    print(&rig, "/goal make the file").succeeds();

    assert_told(&rig, 1, "is the user's to run");
    assert_told(&rig, 2, "is the user's to run");
    assert_told(&rig, 3, "denied");
    assert_goal(&rig, "blocked", 1);
}
