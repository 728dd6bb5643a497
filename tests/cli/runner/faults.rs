//! An agent or its API fails.

use std::time::UNIX_EPOCH;

use goal_state::goal::fault::{Kind, Remedy, RetryPolicy};
use goal_state::host::api_error;

use super::scripted_claude::{OPENS, claude, fails, hits_the_usage_limit, run, says, start};
use super::{HANGS, events, next_event, turns_recorded};
use crate::gate::project::{OBJECTIVE, Project, all_end, finish};
use crate::support::DONE;

fn in_seconds(seconds: u64) -> u64 {
    UNIX_EPOCH.elapsed().unwrap().as_secs() + seconds
}

#[test]
fn a_transient_error_is_retried_and_costs_no_turn() {
    let project = claude(&[fails(529, "Overloaded"), says("GOAL working"), fails(500, "Internal error"), says(DONE)]);
    project.configure("retry_delay = \"1s\"");
    run(&project, &[]).succeeds().prints("Overloaded; trying again in 1s").prints("Internal error; trying again in 1s");
    assert_eq!(turns_recorded(&project), [1, 2]);
}

#[test]
fn retries_back_off_and_the_fourth_failure_pauses() {
    let project = Project::new();
    project.worker("echo 'Connection error' >&2; exit 1").configure("retry_delay = \"1m\"");
    let mut runner = project.start(&[OBJECTIVE, "--events"]);
    assert_eq!(next_event(&mut runner, "retrying")["seconds"], 60);
    project.run(&["show"]).prints("waiting").prints("a retry after it exited with code 1: Connection error");
    project.run(&["pause"]).succeeds();
    finish(runner).exits(4);

    let policy = RetryPolicy { first_delay: 2, wait_for_quota: false, ..RetryPolicy::default() };
    let remedy = |earlier| api_error::classify(None, "Connection error").remedy(earlier, policy, 0);
    assert_eq!([0, 1, 2].map(remedy), [2, 8, 32].map(|seconds| Remedy::Retry { seconds }));
    let Remedy::Pause(halt) = remedy(3) else { panic!("it goes on") };
    assert_eq!(halt.detail, "the agent failed 4 times in a row: Connection error");
}

#[test]
fn a_silent_agent_is_stopped_and_tried_again_until_the_goal_pauses() {
    let project = Project::new();
    let outcome = project.worker(HANGS).work(&[OBJECTIVE, "--turn-timeout", "1s"]);
    outcome.exits(4).prints("failed 4 times in a row: it timed out, silent for 1s (--turn-timeout)");
    all_end(&project.out("pids"));
    assert_eq!((project.count("turns"), turns_recorded(&project).len()), (4, 0));
}

#[test]
fn an_agent_that_keeps_talking_outlasts_the_turn_timeout() {
    let project = Project::new();
    project.worker("for n in 1 2 3 4 5 6 7 8 9 10 11 12; do echo busy >&2; sleep 0.2; done; claim");
    project.work(&[OBJECTIVE, "--turn-timeout", "2s"]).succeeds();
    assert_eq!(project.count("turns"), 1);
}

#[test]
fn what_needs_a_person_pauses_at_once_in_the_hosts_own_words() {
    for (step, words) in [
        (fails(401, "Failed to authenticate. API Error: 401"), "Failed to authenticate"),
        (fails(400, "Credit balance is too low"), "Credit balance is too low"),
        (fails(401, "Invalid API key").replace("exit 1", "exit 0"), "Invalid API key"),
        ("echo 'Not logged in' >&2; exit 1".into(), "Not logged in"),
        (hits_the_usage_limit(in_seconds(3600)), "rate or usage limit: You've hit your limit"),
    ] {
        let project = claude(&[step, says(DONE)]);
        run(&project, &[]).exits(4).prints(words);
        assert_eq!((project.count("calls"), &project.goal()["pause"]["reason"]), (1, &"error".into()));
        run(&project, &[]).succeeds();
    }
}

#[test]
fn errors_are_sorted_by_what_would_mend_them() {
    for (status, message, kind) in [
        (Some(429), "You hit your spend cap set in your workspace.", Kind::NeedsPerson),
        (Some(429), "insufficient_quota", Kind::NeedsPerson),
        (None, "Your workspace is out of credits.", Kind::NeedsPerson),
        (None, "Your access token could not be refreshed", Kind::NeedsPerson),
        (None, "You've hit your usage limit. Upgrade to Plus or try again later.", Kind::Quota(None)),
        (None, "Claude AI usage limit reached|1800000000", Kind::Quota(Some(1_800_000_000))),
        (None, "API Error: Request rejected (429)", Kind::RateLimit),
        (Some(503), "the authentication service is down", Kind::Transient),
        (None, "socket hang up", Kind::Transient),
    ] {
        assert_eq!(api_error::classify(status, message).kind, kind, "{message}");
    }
}

#[test]
fn a_command_that_fails_is_no_turn_whatever_it_claims() {
    let project = Project::new();
    project.worker("claim; echo 'Please log in'; exit 1").work(&[OBJECTIVE]).exits(4).prints("Please log in");
    project.worker("no-such-agent").work(&[]).exits(4).prints("code 127").prints("no-such-agent");
    assert_eq!((project.count("turns"), turns_recorded(&project).len()), (2, 0));
}

#[test]
fn a_host_that_exits_0_with_no_result_has_failed() {
    let project = claude(&[OPENS.into(), says(DONE)]);
    project.configure("retry_delay = \"1s\"");
    run(&project, &[]).succeeds().prints("it ended without a result").prints("1 turn");
}

#[test]
fn wait_for_quota_goes_on_at_the_reset() {
    let project = Project::new();
    project
        .worker("[ -e $OUT/waited ] && claim && exit; touch $OUT/waited; echo 'Usage limit. Try again in 2s.'; exit 1");
    let events = events(project.work(&[OBJECTIVE, "--wait-for-quota", "--events"]).succeeds());
    assert_eq!(events.iter().find(|event| event["event"] == "waiting").unwrap()["seconds"], 2);
    assert_eq!(turns_recorded(&project), [1]);
}

#[test]
fn wait_for_quota_takes_the_time_of_the_reset_from_the_host() {
    for (resets_at, expected) in [(in_seconds(7200), 7000..=7201), (1, 60..=60)] {
        let project = claude(&[hits_the_usage_limit(resets_at)]);
        let mut runner = start(&project, &["--wait-for-quota", "--events"]);
        let waiting = next_event(&mut runner, "waiting");
        assert_eq!(project.goal()["state"], "waiting");
        project.run(&["pause"]).succeeds();
        finish(runner).exits(4);
        assert!(expected.contains(&waiting["seconds"].as_u64().unwrap()), "{waiting}");
    }
}

#[test]
fn a_stray_number_or_the_works_own_words_pause_nothing() {
    let project = Project::new();
    project.configure("retry_delay = \"1s\"");
    project.worker(
        "[ -e $OUT/crashed ] && claim && exit; touch $OUT/crashed
        echo 'Wrote the usage limit page'; echo 'closed at run (cli.js:401:17)' >&2; exit 1",
    );
    project.work(&[OBJECTIVE]).succeeds().prints("trying again in 1s");
}

#[test]
fn a_full_context_starts_a_new_conversation() {
    let project = claude(&[says("GOAL working: began"), fails(400, "Prompt is too long"), says(DONE)]);
    run(&project, &[]).succeeds().prints("The context is full");
    let resumes: Vec<_> = project.out("calls").lines().map(|call| call.contains("--resume")).collect();
    assert_eq!(resumes, [false, true, false]);
    assert!(project.out("brief.3").contains("began"));

    let project = claude(&[fails(400, "Prompt is too long")]);
    run(&project, &[]).exits(4).prints("the context is full");
}

#[test]
fn an_agent_that_lingers_after_its_result_is_ended_and_its_turn_counts() {
    let project = claude(&[says(DONE) + HANGS]);
    run(&project, &[]).succeeds();
    all_end(&project.out("pids"));
    assert_eq!(turns_recorded(&project), [1]);
}

#[test]
fn arguments_come_from_the_config_unless_the_command_line_has_some() {
    let project = claude(&[says("GOAL working: began")]);
    project.configure("agent_args.claude = ['--model', 'a b']");
    run(&project, &["--once"]).exits(4);
    run(&project, &["--once", "--", "--other"]).exits(4);
    let configured: Vec<_> = project.out("calls").lines().map(|call| call.contains("[--model][a b]")).collect();
    assert_eq!(configured, [true, false]);
    project.run(&["run", "--agent", "claude,codex", "--", "-y"]).exits(2).complains("agent_args.HOST");
}
