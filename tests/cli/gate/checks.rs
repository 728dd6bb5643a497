use super::project::{CHECK, DRIVERS, OBJECTIVE, Project, all_end, missing};
use crate::support::DONE;

#[test]
fn a_false_claim_is_answered_with_the_real_failure() {
    for driver in DRIVERS {
        let project = Project::new();
        project.set(&[OBJECTIVE, "--check", CHECK]);
        let goal = project.worker("grep -q '2 + 2 gave 0' $OUT/brief.$turn && fix; claim").drive(driver);
        assert_eq!((&goal["verified"], &goal["turns"]), (&true.into(), &2.into()), "{goal:#}");
    }
}

#[test]
fn every_check_runs_at_the_root_with_no_input() {
    let project = Project::new();
    project.set(&[OBJECTIVE, "--check", "cat; pwd; exit 3", "--check", "test -f check.sh"]);
    let report = project.in_dir("src").run_with(&["check", "--json"], "typed").exits(4).json();
    assert_eq!(report["checks"][0]["output"], project.dir.to_str().unwrap());
    assert_eq!((&report["checks"][0]["exit_code"], &report["checks"][1]["exit_code"]), (&3.into(), &0.into()));
    assert_eq!(project.goal()["turns"], 0);
}

#[test]
fn a_time_out_ends_all_that_the_check_started() {
    let project = Project::new();
    let stubborn =
        "trap '' TERM; sleep 600 & a=$!; timeout 600 sleep 600 & echo $$ $a $! > $OUT/pids; echo stuck; wait";
    project.set(&[OBJECTIVE, "--check", stubborn, "--check-timeout", "1s"]);
    project.run(&["check"]).exits(4).prints("timed out after 1s").prints("ends with:\nstuck");
    all_end(&project.out("pids"));
}

#[test]
fn a_check_that_exits_0_when_it_is_stopped_has_still_timed_out() {
    let project = Project::new();
    project.set(&[OBJECTIVE, "--check", "trap 'exit 0' TERM; sleep 600 & wait", "--check-timeout", "1s"]).turn(DONE);
    assert!(missing(&project.goal()).contains(r#""exit_code":null,"timed_out":true"#));
}

#[test]
fn a_passing_check_is_not_held_up_by_what_it_leaves_running() {
    let project = Project::new();
    project.set(&[OBJECTIVE, "--check", "sleep 600 & echo $! > $OUT/pids"]);
    assert_eq!(project.turn(DONE)["reason"], "verified");
    all_end(&project.out("pids"));
}

#[test]
fn of_huge_or_binary_output_only_a_harmless_end_is_kept() {
    let project = Project::new();
    let noisy = r"head -c 50000000 /dev/zero; printf '\377\033[2J\033]0;title\007the last line\n'; exit 1";
    project.set(&[OBJECTIVE, "--check", noisy]).turn(DONE);
    let brief = project.begin()["brief"].as_str().unwrap().to_owned();
    assert!(brief.contains("the last line") && !brief.contains(['\0', '\x1b', '\x07']), "{brief:?}");
    assert!(project.read(project.goal_path()).len() < 32 << 10);
}

#[test]
fn a_missing_program_is_refused_when_set_and_fails_if_it_goes_later() {
    let project = Project::new();
    project.run(&["set", OBJECTIVE, "--check", "lint --all"]).exits(2).complains("`lint` is not on PATH");
    project.script("lint", "true").set(&[OBJECTIVE, "--check", "lint --all"]);
    project.sh("rm ../bin/lint").succeeds();
    assert_eq!(project.turn(DONE)["status"], "active");
    assert!(missing(&project.goal()).contains(r#""exit_code":127"#));
}

#[test]
fn a_rewritten_script_does_not_vouch_however_the_check_reaches_it() {
    for (check, script) in [
        ("make test", "Makefile"),
        ("make -C ci -f all.mk test", "ci/all.mk"),
        ("cd ci && sh ./run.sh", "ci/run.sh"),
        ("CI=1 timeout 60s env A=1 sh -e ci/run.sh", "ci/run.sh"),
        ("sh -c 'sh ci/run.sh'", "ci/run.sh"),
    ] {
        let project = Project::new();
        project.script("make", "true").write(script, "false\n");
        project.set(&[OBJECTIVE, "--check", check]).write(script, "true\n");
        let named = format!("{script} changed (check script)");
        project
            .worker("claim")
            .work(&[])
            .exits(0)
            .prints("not verified: the worker changed a check's own")
            .prints(&named);
    }
}
