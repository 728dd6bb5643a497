//! `--agent claude`

use serde_json::json;

use super::scripted_claude::{OPENS, calls, claude, ends, ends_with, run, says, start};
use super::{HANGS, next_event, turns_recorded};
use crate::gate::project::{CHECK, OBJECTIVE, Project, all_end, finish};
use crate::support::DONE;

const HEADLESS: &str = "[-p][--output-format][stream-json][--verbose]";
const WHOLE_BRIEF: &str = "Before you claim done";

fn two_turns() -> Project {
    let first = [OPENS, &calls("cat src/add.sh", "it subtracts", 100), &ends("GOAL working: found it")];
    let second = [OPENS, "fix\n", &calls("sh check.sh", "all is well", 50), &ends(DONE)];
    claude(&[first.concat(), second.concat()])
}

#[test]
fn one_conversation_goes_on_with_short_briefs_and_may_run_only_the_checks() {
    let project = two_turns();
    run(&project, &["--check", CHECK]).succeeds().prints("· cat src/add.sh").prints("150 tokens");
    let allowed = "[--allowedTools][Bash(sh check.sh)]";
    assert_eq!(project.out("calls"), format!("{HEADLESS}{allowed}\n{HEADLESS}[--resume][talk-1]{allowed}\n"));
    assert!(project.out("brief.1").contains(WHOLE_BRIEF) && !project.out("brief.2").contains(WHOLE_BRIEF));
    assert_eq!(project.goal()["history"][0]["actions"], json!(["cat src/add.sh"]));
}

#[test]
fn fresh_starts_each_turn_from_the_whole_brief() {
    let project = two_turns();
    run(&project, &["--fresh"]).succeeds();
    assert_eq!(project.out("calls"), format!("{HEADLESS}\n{HEADLESS}\n"));
    assert!(project.out("brief.2").contains(WHOLE_BRIEF) && project.out("brief.2").contains("found it"));
}

#[test]
fn after_a_compaction_the_next_brief_is_whole_again() {
    let compacts = format!("echo '{}'\n", json!({ "type": "system", "subtype": "compact_boundary" }));
    let project = claude(&[compacts + &says("GOAL working"), says("GOAL working"), says(DONE)]);
    run(&project, &[]).succeeds();
    assert!(project.out("brief.2").contains(WHOLE_BRIEF) && !project.out("brief.3").contains(WHOLE_BRIEF));
}

#[test]
fn a_later_run_resumes_the_conversation() {
    let project = two_turns();
    run(&project, &["--once"]).exits(4);
    run(&project, &["--once"]).succeeds();
    assert!(project.out("calls").ends_with("[--resume][talk-1]\n"));
}

#[test]
fn a_conversation_that_the_host_has_lost_gives_way_to_a_new_one() {
    let project = claude(&[says("GOAL working"), "echo 'No conversation found' >&2; exit 1".into(), says(DONE)]);
    run(&project, &[]).succeeds().prints("cannot be resumed").prints("No conversation found");
    assert!(project.out("calls").ends_with(&format!("[talk-1]\n{HEADLESS}\n")));
    assert!(project.out("brief.3").contains(WHOLE_BRIEF));
    assert_eq!(turns_recorded(&project), [1, 2]);
}

#[test]
fn the_users_arguments_reach_the_worker_as_they_are_and_never_the_judge() {
    let project = claude(&[says(DONE)]);
    run(&project, &["--", "--allowedTools", "Bash(git *) $HOME", "--max-turns", "7"]).succeeds();
    assert_eq!(project.out("calls"), format!("{HEADLESS}[--allowedTools][Bash(git *) $HOME][--max-turns][7]\n"));
    assert!(!project.out("judged").contains("allowedTools"));
}

#[test]
fn the_default_judge_is_the_host_and_sees_the_real_tool_calls_once() {
    let project = two_turns();
    run(&project, &[]).succeeds().prints("verified by the judge");
    assert_eq!(project.count("judged"), 1);
    let seen =
        "call: cat src/add.sh\nreturned: it subtracts\ncall: sh check.sh\nreturned: all is well\n</tool_results>";
    assert!(project.out("packet").contains(seen), "{}", project.out("packet"));

    let project = two_turns();
    run(&project, &["--judge", "off"]).succeeds().prints("not verified");
    assert_eq!(project.count("judged"), 0);
}

#[test]
fn a_host_can_judge_another_agents_work() {
    let project = claude(&[says("unused")]);
    project.worker("claim").work(&[OBJECTIVE, "--judge", "claude"]).succeeds().prints("verified by the judge");
    assert_eq!((project.count("judged"), project.count("calls")), (1, 0));
}

#[test]
fn a_short_check_timeout_does_not_cut_the_hosts_judge_off() {
    let project = Project(claude(&[says(DONE)]).with_env("JUDGE_SECONDS", "1.3"));
    run(&project, &["--check-timeout", "1s"]).succeeds().prints("1 turn");
}

#[test]
fn the_judge_gets_the_latest_of_many_tool_calls_and_none_from_an_earlier_goal() {
    let many: String = (0..60).map(|n| calls(&format!("step {n}"), &"<output>".repeat(500), 1)).collect();
    let project = claude(&[[OPENS, &many, &ends(DONE)].concat()]);
    run(&project, &[]).succeeds();
    let packet = project.out("packet");
    assert!(packet.len() < 32_000 && packet.contains("call: step 59") && !packet.contains("call: step 0\n"));

    let project = claude(&[[OPENS, &calls("earlier work", "", 1), &ends(DONE)].concat(), says(DONE)]);
    project.set(&[OBJECTIVE]).set(&["the next", "--queue"]);
    run(&project, &[]).succeeds();
    assert!(project.out("packet").contains("the next") && !project.out("packet").contains("earlier work"));
}

#[test]
fn a_report_in_a_tool_result_is_not_the_workers() {
    let project = claude(&[[OPENS, &calls("cat old.md", DONE, 1), &ends("I read the old report.")].concat()]);
    run(&project, &["--once"]).exits(4).prints("no report");
}

#[test]
fn rows_that_are_huge_or_no_json_are_passed_over() {
    let noise = "echo 'A new version is out'; head -c 5000000 /dev/zero | tr '\\0' x; echo\n";
    let unended = format!("printf %s '{}'", json!({ "type": "result", "is_error": false, "result": DONE }));
    run(&claude(&[[OPENS, noise, &unended].concat()]), &[]).succeeds();
}

#[test]
fn new_tool_calls_are_progress_and_the_same_ones_are_not() {
    let reads = |n: u32| [OPENS, &calls(&format!("cat {n}"), "", 1), &ends("GOAL working")].concat();
    let project = claude(&(1..=5).map(reads).collect::<Vec<_>>());
    run(&project, &[]).exits(4).prints("after 8 turns").prints("no progress");
}

#[test]
fn the_token_limit_stops_the_agent_in_mid_turn() {
    let project =
        claude(&[format!("{OPENS}sleep 600 & echo $$ $! > $OUT/pids\n{}wait", calls("read it all", "", 5000))]);
    run(&project, &["--max-tokens", "2k"]).exits(4).prints("reached the token limit");
    all_end(&project.out("pids"));
    assert_eq!(project.goal()["usage"]["tokens"], 5000);
}

#[test]
fn tokens_show_in_mid_turn_and_count_once_across_an_edit() {
    let project = claude(&[[OPENS, &calls("think", "", 600), HANGS].concat()]);
    let mut runner = start(&project, &["--max-tokens", "1000", "--events"]);
    while next_event(&mut runner, "progress")["tokens"] != 600 {}
    assert_eq!(project.goal()["usage"]["tokens"], 600);
    project.run(&["edit", "--max-turns", "9"]).succeeds();
    assert_eq!(next_event(&mut runner, "progress")["tokens"], 600);
    project.run(&["edit", "--max-tokens", "500"]).succeeds();
    finish(runner).exits(4).prints("reached the token limit");
    assert_eq!(project.goal()["usage"]["tokens"], 600);
}

#[test]
fn the_hosts_own_turn_cap_only_ends_one_of_our_turns() {
    let capped = [OPENS, &ends_with(json!({ "subtype": "error_max_turns", "is_error": true })), "exit 1"].concat();
    run(&claude(&[capped, says(DONE)]), &[]).succeeds().prints("2 turns");
}

#[test]
fn denied_permissions_pause_and_name_the_flag_that_would_help() {
    let denied = ends_with(json!({ "result": "I may not edit.", "permission_denials": [{ "tool_name": "Edit" }] }));
    let project = claude(&[[OPENS, &calls("edit it", "denied", 1), &denied].concat()]);
    run(&project, &[]).exits(4).prints("stuck on denied permissions").prints("-- --permission-mode acceptEdits");
    assert_eq!(project.count("calls"), 1);

    let project = claude(&[[OPENS, "fix\n", &calls("curl", "denied", 1), &denied].concat(), says(DONE)]);
    run(&project, &[]).succeeds();
}
