use super::project::{CHECK, DRIVERS, OBJECTIVE, Project, all_end, missing};
use crate::support::DONE;

#[test]
fn a_false_claim_is_answered_with_the_real_failure() {
    for driver in DRIVERS {
        let project = Project::new();
        project.set(&[OBJECTIVE, "--check", CHECK]);
        let goal = project.worker("[ $turn = 2 ] && grep -q '2 + 2 gave 0' $OUT/brief.2 && fix; claim").drive(driver);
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
    project.set(&[OBJECTIVE, "--check", "sleep 600 & echo $! >> $OUT/pids"]).write("work", "");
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

/// Each check must end with its exit code.
fn assert_exit_codes(project: &Project, expected: &[(&str, i32)]) {
    let checks = expected.iter().flat_map(|(check, _)| ["--check", check]);
    project.set(&[OBJECTIVE].into_iter().chain(checks).collect::<Vec<_>>());
    project.sh("rm -rf ../bin/gone gone.sh b").succeeds();
    let report = project.run(&["check", "--json"]).json();
    let results = report["checks"].as_array().unwrap();
    let wrong: Vec<_> = results.iter().zip(expected).filter(|(got, (_, code))| got["exit_code"] != *code).collect();
    assert!(results.len() == expected.len() && wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_check_is_read_as_bash() {
    let project = Project::new();
    project.write("settings", "WANTED=3\n");
    assert_exit_codes(&project, &[("false &> /dev/null", 1), ("source settings && [[ $WANTED == 3 ]]", 0)]);
}

#[test]
fn a_pipe_into_a_viewer_hides_no_failure_and_makes_none() {
    let project = Project::new();
    project.script("bad", "seq 100000; exit 3").script("good", "seq 100000");
    project.script("pytest", "echo 1 passed");
    assert_exit_codes(
        &project,
        &[
            ("bad 2>&1 | tail -5", 3),
            ("bad |& tee $OUT/log | head -1 # é", 3),
            ("echo é && <check.sh A=1 bad | sed 's/^/> /' | awk '{print $1}' > $OUT/log && true", 3),
            ("bash -c 'cd . && bad | tail -1'", 3),
            ("N=1; timeout 60 sh -c \"bad | tail -$N\"", 3),
            ("for n in 1 2; do bad | cat || exit 4; done | tail -1", 4),
            ("if bad | tail -1; then true; else exit 5; fi", 5),
            ("(bad) | tail -1", 3),
            ("{ good | head -1; bad | head -1; } 2>&1 | cat", 3),
            ("while true; do exit 6; done | cat", 6),
            ("sh <<END | tail -1\nexit 7\nEND", 7),
            ("bad \\\n  | tail \\\n -1\n", 3),
            ("set -e; bad | tail -1; true", 1),
            ("bad | grep -v 5 | tail -1", 3),
            ("good | tee /no/such/folder/log | tail -1", 1),
            ("good | grep nothing | tail -1", 1),
            ("pytest | grep FAILED | head", 0),
            ("good | head -1", 0),
            ("set -eo pipefail; good | tee $OUT/log | head -1; test $(wc -l < $OUT/log) = 100000", 0),
            ("yes | head -1", 0),
            ("yes | good | tail -1", 0),
        ],
    );
}

#[test]
fn a_pipe_that_asks_a_question_keeps_its_meaning() {
    let project = Project::new();
    project.script("bad", "seq 100000; exit 3");
    assert_exit_codes(
        &project,
        &[
            ("bad | grep -q 5", 0),
            ("bad | tail -1 | grep -q x", 1),
            ("bad | wc -l", 0),
            ("! bad | grep -q x", 0),
            ("! bad | tail -1", 1),
            ("bad | awk '{ exit 0 }'", 0),
            ("first=$(bad | head -1) && test $first = 1", 0),
            ("bad | tail -1; test \"${PIPESTATUS[*]}\" = '3 0'", 0),
            ("false; expr $? = 1", 0),
        ],
    );
}

#[test]
fn a_program_that_has_gone_helps_no_check_pass() {
    let project = Project::new();
    project.script("gone", "true").write("gone.sh", "true\n");
    assert_exit_codes(
        &project,
        &[
            ("! gone 2>/dev/null", 127),
            ("gone || true", 127),
            ("gone | wc -l", 127),
            ("test -z \"$(gone)\"", 127),
            ("[[ -z `gone -l` ]]", 127),
            ("! timeout 5 env A=1 gone", 127),
            ("! echo a | xargs gone", 127),
            ("sh -c '! gone'", 127),
            ("TOOL=gone; ! $TOOL", 127),
            ("! ./gone.sh", 127),
            ("! sh gone.sh", 127),
            ("if command -v gone; then gone; fi", 0),
            ("true || gone", 0),
            ("f() { true; }; f; $NOTHING true", 0),
            ("mkdir b && cp /bin/true b/made && PATH=b:$PATH made && cd b && ./made && rm made", 0),
        ],
    );
}

#[test]
fn a_check_that_cannot_work_is_refused_with_the_cause() {
    let project = Project::new();
    for (check, cause) in [
        ("true && ! timeout 5 nosuch x", "`nosuch` is not on PATH"),
        ("test -z \"$(nosuch -l)\"", "`nosuch` is not on PATH"),
        ("true &&", "not valid shell"),
        ("echo 'open", "not valid shell"),
    ] {
        project.run(&["set", OBJECTIVE, "--check", check]).exits(2).complains(cause);
    }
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
