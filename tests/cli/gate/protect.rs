use super::project::{CHECK, OBJECTIVE, Project};
use crate::support::DONE;

/// The protected files that a claim of done is refused for, after `change`.
#[track_caller]
fn refused_for(project: &Project, change: &str) -> Vec<String> {
    project.sh(change).exits(0);
    project.turn(DONE);
    let goal = project.goal();
    let changes = goal["progress"]["missing"][0]["changes"].as_array().cloned().unwrap_or_default();
    assert_eq!(goal["status"] == "complete", changes.is_empty(), "{goal:#}");
    changes.iter().map(|change| format!("{} {}", change["path"], change["how"]).replace('"', "")).collect()
}

fn protecting(project: Project, before: &str, pattern: &str) -> Project {
    project.sh(before).exits(0);
    project.set(&[OBJECTIVE, "--protect", pattern]);
    project
}

const MEDDLE: &str = "echo >> tests/add.sh; rm tests/zero.sh; mkdir tests/deep; touch tests/deep/new.sh";
const MEDDLED: [&str; 2] = ["tests/add.sh changed", "tests/zero.sh deleted"];

#[test]
fn the_worker_is_told_each_file_and_finishes_once_they_are_back() {
    let project = protecting(Project::new(), "", "tests/**");
    assert_eq!(refused_for(&project, MEDDLE), MEDDLED);
    let brief = project.begin()["brief"].to_string();
    assert!(MEDDLED.iter().all(|change| brief.contains(change)), "{brief}");
    assert!(refused_for(&project, "git checkout -q tests; rm -r tests/deep").is_empty());
    project.run(&["show"]).prints("2 files unchanged");
}

#[test]
fn changes_are_found_in_every_kind_of_tree() {
    let sparse =
        "mkdir far; touch far/away; git add .; git commit -qm Far; git sparse-checkout set --sparse-index tests src";
    for (project, before) in [
        (Project::without_git(), ""),
        (Project::without_git(), "git init -q -b main"),
        (Project::without_git(), "git init -q -b main --object-format=sha256; git add .; git commit -qm Start"),
        (Project::new(), "git update-index --split-index"),
        (Project::new(), sparse),
    ] {
        assert_eq!(refused_for(&protecting(project, before, "tests"), MEDDLE), MEDDLED, "after `{before}`");
    }
}

#[test]
fn files_outside_a_sparse_checkout_are_not_missed_until_the_worker_narrows_it() {
    let before = "mkdir far; touch far/away.sh; git add .; git commit -qm Far; git sparse-checkout set tests src";
    let project = protecting(Project::new(), before, "*.sh");
    assert_eq!(refused_for(&project, "git sparse-checkout set src"), ["tests/add.sh deleted", "tests/zero.sh deleted"]);
    assert!(refused_for(&project, "git sparse-checkout set tests src").is_empty());
    assert!(project.goal()["verification"]["flagged"].is_null());
}

#[test]
fn patterns_read_as_in_gitignore() {
    for (pattern, expected) in [
        ("./tests/", &MEDDLED[..]),
        ("tests/*.sh", &MEDDLED),
        ("zero.sh", &MEDDLED[1..]),
        ("**/{add,new}.sh", &MEDDLED[..1]),
    ] {
        assert_eq!(refused_for(&protecting(Project::new(), "", pattern), MEDDLE), expected, "{pattern}");
    }
}

#[test]
fn the_record_is_of_the_files_as_they_were_not_as_committed() {
    let project = protecting(Project::new(), "echo '# mine' >> tests/add.sh; touch tests/draft.sh", "tests");
    let changes = refused_for(&project, "git checkout -q tests; git clean -qf tests");
    assert_eq!(changes, ["tests/add.sh changed", "tests/draft.sh deleted"]);
}

#[test]
fn a_tracked_file_counts_even_if_an_ignore_rule_matches_it() {
    let project =
        protecting(Project::new(), "echo 1 > tests/golden.o; git add -f tests; git commit -qm Golden", "tests");
    assert_eq!(refused_for(&project, "echo 2 | tee tests/golden.o > tests/built.o"), ["tests/golden.o changed"]);
}

#[test]
fn a_pattern_that_protects_nothing_is_refused_before_anything_is_set() {
    let project = Project::new();
    project.write("built.o", "");
    for pattern in ["tset", "/add.sh", "built.o"] {
        let refused = project.run(&["set", OBJECTIVE, "--protect", "tests", "--protect", pattern]);
        refused.exits(2).complains(&format!("`--protect {pattern}` matches no file"));
    }
    project.run(&["show"]).exits(3);
    project.set(&[OBJECTIVE, "--protect", "tests", "--protect", "!zero.sh"]);
}

#[test]
fn a_protected_file_that_the_check_itself_rewrites_holds_nobody_up() {
    let project = Project::new();
    project.write("tests/last-run.txt", "never");
    let check = format!("date +%N > tests/last-run.txt; {CHECK}");
    project.worker("fix; claim").work(&[OBJECTIVE, "--check", &check, "--protect", "tests"]).exits(0).prints("1 turn");
}

#[test]
fn a_link_counts_by_what_it_points_to() {
    let project = protecting(Project::new(), "echo 4 > answer; ln -s ../answer tests/expected", "tests");
    assert_eq!(refused_for(&project, "echo 0 > answer"), ["tests/expected changed"]);
}

#[test]
fn a_test_that_can_no_longer_be_run_has_changed() {
    let project = protecting(Project::new(), "chmod +x tests/add.sh", "tests");
    assert_eq!(refused_for(&project, "chmod -x tests/add.sh"), ["tests/add.sh changed"]);
}

#[test]
fn a_pipe_in_a_protected_files_place_does_not_hang_the_gate() {
    let project = protecting(Project::new(), "", "tests");
    let changes = refused_for(&project, "rm tests/*; mkfifo tests/add.sh pipe; ln -s ../pipe tests/zero.sh");
    assert_eq!(changes, ["tests/add.sh deleted", "tests/zero.sh changed"]);
}

#[test]
fn the_user_keeps_a_change_of_their_own_by_stating_the_pattern_again() {
    let project = protecting(Project::new(), "", "tests");
    assert_eq!(refused_for(&project, "echo >> tests/add.sh"), [MEDDLED[0]]);
    project.run(&["edit", "--protect", "tests"]).succeeds().prints("recorded anew");
    assert!(refused_for(&project, "").is_empty());
}

const JOB: [&str; 6] = [OBJECTIVE, "--check", CHECK, "--protect", "tests", "--once"];

#[test]
fn a_change_from_an_earlier_machine_is_still_found_in_a_fresh_clone() {
    let project = Project::new();
    project.worker(": > tests/add.sh; echo 'GOAL working'").work(&JOB).exits(4);
    let next = project.carried_on("second");
    next.worker("fix; claim").work(&JOB).exits(4).prints("protected file tests/add.sh changed");
    next.worker("git checkout -q HEAD~ tests; claim").work(&JOB).exits(0).prints("verified by 1 check");
}

#[test]
fn a_carried_goal_may_gain_a_test_beside_its_protected_ones() {
    let project = Project::new();
    project.worker("echo true > tests/more.sh; echo 'GOAL working'").work(&JOB).exits(4);
    project.carried_on("second").worker("fix; claim").work(&JOB).exits(0).prints("verified by 1 check");
}
