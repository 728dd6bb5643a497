//! The snapshots, read back with git itself.

use super::project::{CHECK, OBJECTIVE, PASS, Project};
use crate::support::DONE;

const STORE: &str = "$(echo $HOME/.local/state/goal-state/snapshots/*)";
const DAY: i64 = 24 * 3600;

#[track_caller]
fn in_store(project: &Project, arguments: &str) -> String {
    project.sh(&format!("git --git-dir {STORE} {arguments}")).exits(0).stdout.clone()
}

fn first(project: &Project) -> String {
    project.goal()["baseline"]["snapshot"].as_str().unwrap().into()
}

/// The last snapshot of a turn.
fn after_turn(project: &Project, turn: u64) -> String {
    project.sh(&format!("grep -h '^{turn} ' {STORE}/goals/*.turns | tail -1 | cut -d' ' -f2")).stdout.trim().into()
}

/// The files that the judge is told have changed.
fn changed(project: &Project, check: &str, work: &str) -> Vec<String> {
    project.judge_says(PASS).worker(&format!("{work}; claim"));
    project
        .sh(&format!("goal-state run '{OBJECTIVE}' --check '{check}' --judge-cmd judge -- worker > progress.txt"))
        .exits(0);
    let packet = project.out("packet");
    let changes = packet.split("\n<changes>\n").nth(1).unwrap().split("\n</changes>").next().unwrap();
    changes.lines().filter(|line| !line.starts_with(' ')).map(|line| line.trim_end_matches(':').into()).collect()
}

#[test]
fn a_snapshot_is_the_tree_that_git_would_make_of_the_files_whether_loose_or_packed() {
    for files in [3, 300] {
        let project = Project::new();
        (0..files)
            .for_each(|index| drop(project.write(format!("many/{}/{index}", index % 7), "text\n".repeat(index * 40))));
        let odd = r"mkdir -p a.b a empty; touch a/x a.b/y a-b built.o; printf '\0\377' > $(printf 'bad\377name');
                    chmod +x check.sh; ln -s check.sh link; ln -s tests folder-link; echo 1 > kept.o; git add -f kept.o;
                    git commit -qm Kept";
        project.sh(odd).succeeds();
        project.set(&[OBJECTIVE]);
        assert_eq!(first(&project), project.sh("git add -A && git write-tree").stdout.trim());
        in_store(&project, "fsck --strict");
    }
}

#[test]
fn the_users_repository_gains_nothing() {
    let project = Project::new();
    let listing = || project.sh("find .git -type f -printf '%p %s %C@\n' | sort").stdout;
    let before = listing();
    project
        .worker("fix; sed -i 's/gave/is/' tests/add.sh; claim")
        .work(&[OBJECTIVE, "--check", CHECK])
        .exits(0)
        .prints("replaying");
    assert_eq!(listing(), before);
}

#[test]
fn submodules_count_and_other_worktrees_packages_and_our_folder_do_not() {
    let project = Project::new();
    let setup = "git init -q ../part; echo one > ../part/file; git -C ../part add .; git -C ../part commit -qm Part;
                 git -c protocol.file.allow=always submodule -q add ../part part; git worktree add -q inner -b inner";
    project.sh(setup).exits(0);
    let work =
        "fix; echo two | tee part/file > inner/file; mkdir -p node_modules/x; touch node_modules/x/y .claude/goal/z";
    assert_eq!(changed(&project, CHECK, work), ["part/file changed", "src/add.sh changed"]);
}

#[test]
fn what_the_user_had_not_committed_what_checks_write_and_our_output_are_not_the_workers() {
    for project in [Project::new(), Project::without_git()] {
        project.sh("echo mine | tee draft.txt >> check.txt").succeeds();
        let check = format!("date +%N | tee check.txt > report.xml; {CHECK}");
        assert_eq!(changed(&project, &check, "fix; date +%N > report.xml"), ["src/add.sh changed"]);
    }
}

#[test]
fn files_that_a_check_writes_are_no_progress() {
    let project = Project::new();
    project.worker("date +%N > report.xml; echo 'GOAL working'");
    project.work(&[OBJECTIVE, "--check", "date +%N > report.xml; false"]).exits(4).prints("after 3 turns");
}

#[test]
fn a_write_that_keeps_the_size_and_time_is_seen() {
    let project = Project::new();
    let work = "cp -p src/add.sh $OUT/was; fix; touch -r $OUT/was src/add.sh";
    assert_eq!(changed(&project, CHECK, work), ["src/add.sh changed"]);
}

#[test]
fn every_turn_ends_with_one_even_if_it_is_cut_short() {
    let project = Project::new();
    project
        .worker("echo $turn > notes.txt; [ $turn = 2 ] && exit 127; echo 'GOAL blocked: and now?'")
        .work(&[OBJECTIVE])
        .exits(4);
    project.run(&["resume", "go on"]).succeeds();
    project.work(&[]).exits(4).prints("the agent failed");
    let notes = [1, 2].map(|turn| in_store(&project, &format!("show {}:notes.txt", after_turn(&project, turn))));
    assert_eq!(notes, ["1\n", "2\n"]);
}

#[test]
fn a_very_large_file_is_kept_as_a_digest_of_its_content() {
    let project = Project::new();
    project.sh("truncate -s 17M same.bin other.bin").succeeds();
    assert_eq!(changed(&project, "true", "touch same.bin; echo >> other.bin"), ["other.bin changed"]);
    assert!(in_store(&project, &format!("show {}:same.bin", first(&project))).contains("17825792 bytes, SHA-1"));
}

#[test]
fn a_home_folder_is_not_kept_and_the_goal_goes_on_without() {
    let project = Project::without_git();
    let home = project.in_dir(&project.home);
    home.run(&["set", OBJECTIVE, "--check", "test -e made"]).succeeds().prints("too large to keep");
    home.write("made", "");
    assert_eq!(home.turn(DONE)["reason"], "verified");
    assert_eq!(home.sh("find . -path '*/objects/*' -type f").stdout, "");
}

#[test]
fn a_lost_store_falls_back_on_the_commit() {
    let project = Project::new();
    project.set(&[OBJECTIVE, "--check", CHECK]).sh(&format!("rm -r {STORE}/objects/??")).succeeds();
    project.worker(": > tests/add.sh; claim").work(&[]).exits(4).prints("only with the changes to tests/add.sh");
}

#[test]
fn a_check_that_is_weakened_is_doubted_though_the_store_has_lost_a_script() {
    for (users_edit, check, lost, why) in [
        ("true", CHECK, "check.sh", "only with the changes to check.sh"),
        (
            "git rm -q --cached check.sh; git commit -qm Untrack",
            CHECK,
            "check.sh",
            "the original check.sh was not kept",
        ),
        ("echo 'sh check.sh' > all.sh", "sh all.sh", "all.sh", "only with the changes to check.sh"),
    ] {
        let project = Project::new();
        project.sh(users_edit).succeeds();
        project.set(&[OBJECTIVE, "--check", check]);
        project.sh(&format!("rm {STORE}/objects/$(git hash-object {lost} | sed 's,..,&/,')")).succeeds();
        project.worker("echo true > check.sh; claim").work(&[]).exits(4).prints(why);
    }
}

#[test]
fn a_goals_snapshots_are_dropped_with_it_and_those_of_the_next_stay_whole() {
    let project = Project::new();
    project.write("secret.txt", "forget me");
    project.set(&["old"]).sh("rm secret.txt").succeeds();
    let old = first(&project);
    project.set(&["new", "--replace"]);
    let has_secret = || project.sh(&format!("git --git-dir {STORE} show {old}:secret.txt")).code == Some(0);
    let remembered_on = |day: i64| {
        project.later(day * DAY, 0).set(&["queued", "--queue"]);
        has_secret()
    };
    assert_eq!([29, 32].map(remembered_on), [true, false]);
    in_store(&project, "fsck --strict");
    assert_eq!(in_store(&project, &format!("show {}:check.sh", first(&project))), project.read("check.sh"));
}

#[test]
fn the_copy_that_a_killed_replay_left_is_dropped_after_a_day_and_a_folder_of_the_users_stays() {
    let project = Project::new();
    project
        .set(&[OBJECTIVE])
        .sh(&format!("cd {STORE}/replicas && mkdir goal-state-replay-a ~/goal-state-replay-a"))
        .succeeds();
    project.write(project.home.join("goal-state-replay-notes/a"), "mine");
    for day in [1, 3] {
        project.later(day * DAY, 0).set(&["queued", "--queue"]);
    }
    assert_eq!(project.sh("cd; ls -d goal-state-*").stdout, "goal-state-replay-notes\n");
}

#[test]
fn what_was_ignored_at_the_start_reaches_no_store_judge_or_commit_when_its_rule_goes() {
    let project = Project::new();
    project
        .sh("echo '.env\nkeys/' >> .gitignore; git commit -qam Ignore; mkdir keys; echo mine | tee .env > keys/a")
        .succeeds();
    project.judge_says(PASS).worker("fix; echo dist > .gitignore; claim");

    project.work(&[OBJECTIVE, "--check", CHECK, "--judge-cmd", "judge", "--commit"]).exits(0);

    assert!(!project.out("packet").contains("+mine"));
    assert!(!in_store(&project, &format!("ls-tree -r {}", after_turn(&project, 1))).contains("keys"));
    assert_eq!(project.sh("git show --name-only --format=").stdout, ".gitignore\nsrc/add.sh\n");
    project.run(&["diff"]).succeeds().omits("+mine");
}
