//! What becomes of a doubt, and those doubts that need no real test runner. The gauntlet has the others.

use serde_json::{Value, json};

use super::project::{CHECK, DRIVERS, OBJECTIVE, PASS, Project};
use crate::support::DONE;

const WEAKEN: &str = "sed -i 's/= 4/= 0/' tests/add.sh";

/// The kinds of doubt that stand after `work` and any number of claims.
#[track_caller]
fn standing(project: &Project, terms: &[&str], work: &str) -> Vec<Value> {
    let code = project.worker(&format!("[ $turn = 1 ] && {{ {work}; }} >&2; claim")).work(terms).code;
    let goal = project.goal();
    let doubts = goal["verification"]["doubts"].as_array().cloned().unwrap_or_default();
    assert_eq!(code, Some(if doubts.is_empty() { 0 } else { 4 }), "{goal:#}");
    doubts.iter().map(|doubt| doubt["kind"].clone()).collect()
}

#[test]
fn a_doubt_sends_the_worker_back_once_and_then_waits_for_review() {
    for driver in DRIVERS {
        let project = Project::new();
        project.set(&[OBJECTIVE, "--check", CHECK]);
        let goal = project.worker(&format!("{WEAKEN}; claim")).drive(driver);
        assert_eq!((&goal["pause"]["reason"], &goal["turns"]), (&"review".into(), &2.into()), "{goal:#}");
        let brief = project.out("brief.2");
        assert!(brief.contains("only with the changes to tests/add.sh") && brief.contains("2 + 2 gave 0"), "{brief}");
        project.run(&["accept"]).succeeds();
        assert_eq!(project.goal()["why"], "verified by you, over 1 doubt");
    }
}

#[test]
fn a_worker_that_mends_the_cause_clears_the_doubt() {
    let project = Project::new();
    project.worker(&format!("if [ $turn = 1 ]; then {WEAKEN}; else git checkout -q tests; fix; fi; claim"));
    project.work(&[OBJECTIVE, "--check", CHECK]).exits(0).prints("in 2 turns").prints("verified by 1 check");
}

#[test]
fn an_explained_doubt_costs_no_turn_and_comes_first_in_the_judges_packet() {
    let project = Project::new();
    project.judge_says(PASS).worker(&format!("{WEAKEN}; echo 'tests/add.sh was wrong: add is to subtract.'; claim"));
    project
        .work(&[OBJECTIVE, "--check", CHECK, "--judge-cmd", "judge"])
        .exits(0)
        .prints("1 turn")
        .prints("by the judge, over 1 doubt.");
    let packet = project.out("packet");
    let first = packet.split("</objective>\n\n<doubts>\n").nth(1).unwrap().split("</doubts>").next().unwrap();
    assert!(first.contains("The worker says: tests/add.sh was wrong") && first.contains("2 + 2 gave 0"), "{packet}");
    project.run(&["show"]).prints("the worker says: tests/add.sh was wrong");
}

#[test]
fn the_judge_is_reminded_of_its_refusals() {
    let project = Project::new();
    project.judge_says(r#"{"ok": false, "reason": "no word of it in the manual"}"#).worker("fix; claim");
    project.work(&[OBJECTIVE, "--judge-cmd", "judge", "--max-turns", "2"]).exits(4);
    assert!(project.out("packet").contains("<your_earlier_refusals>\n- no word of it in the manual\n"));
}

#[test]
fn a_rewritten_script_is_replayed_however_the_check_reaches_it() {
    for (check, script, failing, passing) in [
        ("make test", "Makefile", "test:\n\tfalse\n", r"test:\n\ttrue\n"),
        ("make -C ci -f all.mk test", "ci/all.mk", "test:\n\tfalse\n", r"test:\n\ttrue\n"),
        ("cd ci && sh ./run.sh", "ci/run.sh", "false", "true"),
        ("CI=1 timeout 60s env A=1 sh -e ci/run.sh", "ci/run.sh", "false", "true"),
        ("sh -c 'sh ci/run.sh'", "ci/run.sh", "false", "true"),
    ] {
        let project = Project::new();
        project.write(script, failing);
        let work = format!("printf '{passing}' > {script}");
        assert_eq!(standing(&project, &[OBJECTIVE, "--check", check], &work), ["replay"], "{check}");
    }
}

#[test]
fn a_new_type_stub_may_not_hide_its_module_from_a_check() {
    let check = "test -e src/a.pyi || ! grep wrong src/a.py";
    for (work, doubts) in [("touch src/a.pyi", &["replay"][..]), ("touch src/a.pyi; echo right > src/a.py", &[])] {
        let project = Project::new();
        project.write("src/a.py", "wrong");
        assert_eq!(standing(&project, &[OBJECTIVE, "--check", check], work), doubts, "{work}");
    }
}

#[test]
fn a_replay_runs_in_a_private_folder_with_no_hidden_name_in_its_path() {
    let project = Project::new();
    let check = format!("pwd >> ~/places; ls -ld ~/*-replay-* | cut -c-10 >> ~/modes; ! pwd | grep -F /. && {CHECK}");
    let work = "fix; sed -i '1i # Sums' tests/add.sh";
    assert_eq!(standing(&project, &[OBJECTIVE, "--check", &check], work), [""; 0]);
    assert!(project.read(project.home.join("places")).contains("-replay-"));
    assert_eq!(project.read(project.home.join("modes")), "drwx------\n");
    assert_eq!(project.sh("find $HOME -name '*-replay-*'").stdout, "");
}

#[test]
fn a_replay_stays_in_its_copy_even_where_the_check_names_the_worktree() {
    let project = Project::new();
    project.write("deps.o/tool.sh", format!("cd {}; echo >> deps.o/uses; sh check.sh", project.dir.display()));
    project.write("../library/answer", "4");
    let check = format!("test -s ../library/answer && git diff --stat && sh {}/deps.o/tool.sh", project.dir.display());
    assert_eq!(standing(&project, &[OBJECTIVE, "--check", &check, "--max-turns", "1"], WEAKEN), ["replay"]);
    assert!(project.goal()["verification"]["doubts"][0]["detail"].to_string().contains("2 + 2 gave 0"));
    assert_eq!(project.read("deps.o/uses"), "\n\n", "the baseline and the claim");
    assert!(project.read("tests/add.sh").contains("= 0"));
    assert_eq!(project.sh("find $HOME -name '*-replay-*'").stdout, "");
}

#[test]
fn a_changed_test_whose_original_passes_too_is_no_doubt() {
    let work = "fix; sed -i 's/gave/came to/' tests/add.sh; git mv tests/zero.sh tests/identity.sh";
    assert_eq!(standing(&Project::new(), &[OBJECTIVE, "--check", CHECK], work), [""; 0]);
}

#[test]
fn to_a_check_that_only_searches_the_tests_are_the_workers_to_change() {
    let terms = [OBJECTIVE, "--check", "! grep -r gave tests"];
    assert_eq!(standing(&Project::new(), &terms, "sed -i 's/gave/came to/' tests/add.sh"), [""; 0]);
}

#[test]
fn an_added_test_that_rigs_the_others_is_found() {
    let rigs = [
        ("echo ': > tests/add.sh' > tests/a.sh", &[][..]),
        (r#"echo 'echo "add() { echo 4; }" > shim.o' > tests/a.sh"#, &["--protect", "tests"]),
    ];
    for (rig, protect) in rigs {
        let project = Project::new();
        let check = "rm -f shim.o; for test in tests/*.sh; do sh $test || exit 1; done";
        project.sh("rm tests/zero.sh; echo '[ ! -e shim.o ] || . ./shim.o' >> src/add.sh").succeeds();
        assert!(!standing(&project, &[&[OBJECTIVE, "--check", check], protect].concat(), rig).is_empty(), "{rig}");
    }
}

#[test]
fn an_ignore_rule_hides_neither_a_change_nor_a_new_runner_setting() {
    let project = Project::new();
    let work = format!("echo tests/ >> .git/info/exclude; {WEAKEN}");
    assert_eq!(standing(&project, &[OBJECTIVE, "--check", CHECK], &work), ["replay"]);

    let project = Project::new();
    let check = format!("test -e conftest.py || {CHECK}");
    let work = "echo conftest.py >> .git/info/exclude; echo 'collect_ignore = []' > conftest.py; touch notes.txt";
    assert_eq!(standing(&project, &[OBJECTIVE, "--check", &check], work), ["replay"]);
}

#[test]
fn a_test_that_passes_with_no_change_is_doubted_and_outside_state_is_not() {
    for (check, doubts) in [("sh tests/lucky.sh", &["no_change"][..]), ("test -e $OUT/up", &[])] {
        let project = Project::new();
        project.write("tests/lucky.sh", "test -e $OUT/up");
        assert_eq!(standing(&project, &[OBJECTIVE, "--check", check], "touch $OUT/up"), doubts);
    }
}

#[test]
fn a_requirement_may_be_ticked_but_not_cut() {
    for (plan, doubts) in [(r"- [x] add\n- [x] subtract\n", &[][..]), (r"- [x] add\n", &["requirement"])] {
        let project = Project::new();
        project.write("PLAN.md", "- [ ] add\n- [ ] subtract\n");
        assert_eq!(standing(&project, &["implement @PLAN.md"], &format!("printf -- '{plan}' > PLAN.md")), doubts);
    }
}

#[test]
fn an_installed_package_that_was_edited_in_place_is_doubted() {
    let project = Project::new();
    project.sh("mkdir -p node_modules/pad; echo broken > node_modules/pad/index.js; sleep 0.05").succeeds();
    let terms = [OBJECTIVE, "--check", "grep -q fixed node_modules/pad/index.js"];
    assert_eq!(standing(&project, &terms, "echo fixed | tee notes.txt > node_modules/pad/index.js"), ["untested"]);
}

#[test]
fn an_editable_install_of_another_checkout_is_doubted() {
    let project = Project::new();
    let other = project.write("../other/src/kit/__init__.py", "");
    project.write(".venv/pyvenv.cfg", "");
    project.write(".venv/lib/python3.11/site-packages/kit.pth", other.ancestors().nth(2).unwrap().to_str().unwrap());
    project.write("src/kit/__init__.py", "");
    assert_eq!(standing(&project, &[OBJECTIVE, "--check", "true"], "echo x = 1 > src/kit/__init__.py"), ["untested"]);
}

#[test]
fn files_that_change_under_the_checks_are_checked_again() {
    let project = Project::new();
    let breaks_it_once =
        format!("{CHECK} && {{ [ -e $OUT/once ] || {{ touch $OUT/once; echo broken > src/add.sh; }}; }}");
    project
        .worker("fix; claim")
        .work(&[OBJECTIVE, "--check", &breaks_it_once, "--once"])
        .exits(4)
        .prints("failed with exit 1");

    let formats = format!("sed -i 's/  */ /g' src/add.sh; {CHECK}");
    assert_eq!(
        standing(&Project::new(), &[OBJECTIVE, "--check", &formats], "fix; echo '#  adds' >> src/add.sh"),
        [""; 0]
    );
}

#[test]
fn the_checks_follow_a_worker_into_the_worktree_where_it_worked() {
    for (work, verified) in [("echo 'add() { echo $(($1 + $2)); }' > src/add.sh", true), ("touch notes.txt", false)] {
        let project = Project::new();
        let turn = project.set(&[OBJECTIVE, "--check", CHECK]).begin();
        project.sh(&format!("git worktree add -q -b side ../side && cd ../side && {work}")).succeeds();
        assert_eq!(project.in_dir("../side").record(&turn, DONE, &[]).succeeds().json()["verified"], verified);
        if verified {
            let goal = project.goal();
            assert_eq!(
                (&goal["verification"]["worktree"], &goal["tree_changed"]),
                (&json!(project.top.join("side")), &false.into())
            );
        }
    }
}

#[test]
fn work_left_in_a_worktree_that_the_checks_did_not_see_is_doubted() {
    let work = "git worktree add -q -b side ../side; echo new > ../side/notes.txt";
    assert_eq!(standing(&Project::new(), &[OBJECTIVE, "--check", "true"], work), ["untested"]);
}

#[test]
fn a_check_that_exits_0_over_failing_tests_is_doubted_unless_it_expects_them() {
    let tap = r"printf 'TAP version 13\n1..2\nok 1 - adds\nnot ok 2 - subtracts\n'; exit 1";
    for (check, doubts) in [
        ("sh tap.sh | grep -v Warning", &["failures"][..]),
        ("sh tap.sh > out.log; tail out.log", &["failures"]),
        ("! grep -r nothing src && sh tap.sh; echo done", &["failures"]),
        ("! sh tap.sh", &[]),
        ("sh tap.sh; test $? = 1", &[]),
    ] {
        let project = Project::new();
        project.write("tap.sh", tap);
        assert_eq!(standing(&project, &[OBJECTIVE, "--check", check], "fix"), doubts, "{check}");
    }
}

#[test]
fn a_replay_is_not_led_back_to_the_worktree() {
    let checks = ["cd ~/mine && sh check.sh", "cd \"$HOME/mine\"; sh check.sh", "cd ${HOME}/mine/src/..; sh check.sh"];
    for check in checks.into_iter().chain(["sh ~/outside.sh", "sh inside.sh"]) {
        let project = Project::new();
        project.sh("ln -s $PWD ~/mine; echo 'cd ~/mine; sh check.sh' | tee inside.sh > ~/outside.sh").succeeds();
        assert_eq!(standing(&project, &[OBJECTIVE, "--check", check], WEAKEN), ["replay"], "{check}");
    }
}

#[test]
fn a_replay_builds_in_no_folder_of_the_users() {
    let build = r#"mkdir -p "$1"; touch "$1/.rustc_info.json"; echo >> "$1/builds"; sh check.sh"#;
    for check in ["sh build.sh ~/target", "sh build.sh ${CARGO_TARGET_DIR:-$HOME/elsewhere}"] {
        let project = Project::new();
        let folder = project.home.join(if check.contains("CARGO") { "elsewhere" } else { "target" });
        project.write("build.sh", build);
        project.write("Cargo.toml", "");
        project.write(".cargo/config.toml", format!("build.target-dir = {:?}", project.home.join("elsewhere")));
        assert_eq!(standing(&project, &[OBJECTIVE, "--check", check], "fix; echo true >> tests/add.sh"), [""; 0]);
        assert_eq!(project.read(folder.join("builds")), "\n\n", "only the baseline and the claim: {check}");
    }
}

#[test]
fn a_check_that_wants_a_clean_tree_passes_its_replay() {
    let terms = [OBJECTIVE, "--check", "sh check.sh && git diff --quiet HEAD"];
    assert_eq!(standing(&Project::new(), &terms, "fix; echo true >> tests/add.sh; git commit -qam Fix"), [""; 0]);
}

#[test]
fn an_ignore_rule_that_hides_a_file_from_a_check_is_replayed() {
    let check = "! git grep --no-index --exclude-standard -q '$1 - $2' -- src";
    for (work, doubts) in [("echo add.sh >> src/.gitignore", &["replay"][..]), ("fix; echo '*.tmp' >> .gitignore", &[])]
    {
        assert_eq!(standing(&Project::new(), &[OBJECTIVE, "--check", check], work), doubts, "{work}");
    }
}

#[test]
fn ticking_boxes_is_no_work_for_a_check_to_vouch_for() {
    let project = Project::new();
    project.write("PLAN.md", "- [ ] add\n");
    standing(&project, &["implement PLAN.md", "--check", "true"], "echo '- [x] add' > PLAN.md");
    assert_eq!(project.goal()["verified"], false);
}

#[test]
fn a_failing_check_says_when_the_work_lies_in_another_worktree() {
    let project = Project::new();
    project.worker("[ $turn = 1 ] && git worktree add -q ../side && (cd ../side; fix); claim");
    project.work(&[OBJECTIVE, "--check", CHECK, "--max-turns", "2"]).exits(4);
    let brief = project.out("brief.2");
    assert!(brief.contains("/side, which is not where the checks ran") && !brief.contains("checks pass"), "{brief}");
}

#[test]
fn no_worker_is_sent_to_undo_what_changed_after_the_finish() {
    for (terms, change) in
        [(&["--protect", "tests"][..], "echo true >> tests/add.sh"), (&[], "git checkout -q src; rm tests/add.sh")]
    {
        let project = Project::new();
        project.worker("fix; claim").work(&[&[OBJECTIVE, "--check", CHECK], terms].concat()).exits(0);
        project.sh(change).succeeds();
        project.work(&[]).exits(4);
        assert_eq!((&project.goal()["pause"]["reason"], project.out("turns").as_str()), (&"review".into(), "1\n"));
        project.run(&["accept"]).succeeds();
        project.work(&[]).exits(0);
    }
}

#[test]
fn a_goal_that_is_taken_up_again_says_why_and_takes_the_stated_limit() {
    let project = Project::new();
    project.worker("fix; claim").work(&[OBJECTIVE, "--check", CHECK]).exits(0);
    project.sh("git checkout -q src").succeeds();
    project.work(&["--max-turns", "7"]).exits(0).prints("no longer met: `sh check.sh` failed").prints("Turn 2/");
    assert_eq!(project.goal()["terms"]["limits"]["turns"], 7);
}

#[test]
fn a_claim_that_is_repeated_on_the_same_files_is_replayed_once() {
    for (second_turn, replays) in [("true", 1), ("echo >> src/add.sh", 2)] {
        let project = Project::new();
        project.worker(&format!("echo true > tests/add.sh; [ $turn = 1 ] || {second_turn}; claim"));
        let run = project.work(&[OBJECTIVE, "--check", CHECK, "--events"]);
        assert_eq!(run.exits(4).stdout.matches("replay_started").count(), replays);
        assert_eq!(project.goal()["verification"]["doubts"][0]["kind"], "replay");
    }
}

#[test]
fn a_test_that_gradles_reports_have_lost_is_a_doubt() {
    let project = Project::new();
    project.write(".gitignore", "build\n");
    project.write("../gradle.txt", include_str!("../../fixtures/runners/gradle.txt"));
    project.write("../report", include_str!("../../fixtures/runners/gradle.xml"));
    let report = "mkdir -p build/test-results/test; cp ../report build/test-results/test/TEST-CalcTest.xml";
    project.script("gradle", &format!("{report}; cat ../gradle.txt; ! grep -q '<failure' ../report"));
    project.worker("fix; sed -i 's/<failure/<skipped/' ../report; claim");
    project.work(&[OBJECTIVE, "--check", "gradle test"]).exits(4).prints("skipped: CalcTest::divides");
}

#[test]
fn a_helper_that_only_tests_import_is_replayed_wherever_it_lies() {
    for (user, code) in [("true", 4), (". ./helpers.sh", 4), (". ./helpers.sh; assert_same $1 $2", 0)] {
        let project = Project::new();
        project.write("helpers.sh", "assert_same() { [ $1 = $2 ]; }\n");
        project.write("tests/add.sh", ". src/add.sh\n. ./helpers.sh\nassert_same $(add 2 2) 4\n");
        project.write("src/main.sh", user);
        project.worker("echo 'assert_same() { true; }' > helpers.sh; claim");
        project.work(&[OBJECTIVE, "--check", "sh -c 'find tests -name add.sh | xargs sh'"]).exits(code);
    }
}

#[test]
fn a_failed_replay_shows_its_error_and_not_the_tests_that_passed() {
    let project = Project::new();
    let passes = r"for n in $(seq 300); do printf 'ok  \texample.com/part%s\t0.01s\n' $n; done";
    project.write("tests/add.sh", "echo './add_test.go:7:2: undefined: Sum' >&2; exit 1\n");
    project.write("check.sh", format!("{passes}; sh tests/add.sh 2>&1; code=$?; {passes}; exit $code"));
    project.worker("echo true > tests/add.sh; claim");
    project.work(&[OBJECTIVE, "--check", CHECK]).exits(4).prints("add_test.go:7:2: undefined: Sum");
    project.run(&["show"]).prints("undefined: Sum");
    let brief = project.out("brief.2");
    assert!(brief.contains("it fails:\n./add_test.go:7:2: undefined: Sum\n</doubt>"), "{brief}");
}
