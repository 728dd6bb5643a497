//! Clocks, output, locks, links and git, changed in the middle of a goal.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::drivers::{Call, Driver, WORKING};
use crate::standing::files_below;
use crate::support::{DONE, Outcome, Sandbox, wait_until};

const YEAR: i64 = 365 * 24 * 3600;

#[test]
fn a_jump_of_the_date_either_way_spends_no_time_and_stops_nothing() {
    Driver::each(|driver, sandbox| {
        let (ahead, behind) = (sandbox.later(YEAR, 0), sandbox.later(-YEAR, 0));
        let _ = driver.turn(sandbox, WORKING).make(&ahead);
        let goal = behind.goal();
        assert_eq!((&goal["status"], &goal["turns"]), (&"active".into(), &2.into()), "{goal:#}");
        assert!(goal["usage"]["seconds"].as_u64().unwrap() < 600, "{goal:#}");
        driver.finishes(&behind);
    });
}

#[test]
fn a_wait_never_outlasts_its_length_when_the_date_jumps() {
    let sandbox = Sandbox::new();
    sandbox.set(&["first"]).turn("GOAL waiting 10m: the build");
    sandbox.run(&["continue"]).exits(7);
    for jump in [-YEAR, YEAR] {
        sandbox.later(jump, 0).run(&["continue"]).succeeds();
    }
}

#[test]
fn restore_brings_back_the_latest_goal_after_the_date_has_gone_back() {
    let sandbox = Sandbox::new();
    sandbox.set(&["first"]).set(&["second", "--replace"]);
    let behind = sandbox.later(-YEAR, 0);
    behind.set(&["third", "--replace"]);
    assert_eq!(behind.run(&["restore", "--json"]).succeeds().json()["objective"], "second");
}

#[test]
fn a_turn_is_recorded_though_nobody_reads_the_output() {
    Driver::each(|driver, sandbox| {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = driver.turn(sandbox, DONE).command(sandbox);
        let status = command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!((status.code(), &sandbox.goal()["verified"]), (Some(0), &true.into()));
    });
}

#[test]
fn with_no_stdout_or_stderr_at_all_no_output_lands_in_a_file() {
    Driver::each(|driver, sandbox| {
        let call = driver.turn(sandbox, DONE);
        let mut closed = sandbox.command("sh");
        closed.args(["-c", "exec goal-state \"$@\" >&- 2>&-", "sh"]).args(&call.arguments);
        sandbox.feed(&mut closed, call.input.as_bytes()).succeeds();
        assert_eq!(sandbox.goal()["verified"], true);
        assert_eq!(sandbox.read(".claude/goal/.state/main.lock"), "");
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_stdout_is_an_error_that_says_the_turn_was_recorded() {
    Driver::each(|driver, sandbox| {
        let mut command = driver.turn(sandbox, DONE).command(sandbox);
        let outcome: Outcome = command.stdout(File::create("/dev/full").unwrap()).output().unwrap().into();
        match driver {
            Driver::Hooks => outcome.exits(0),
            _ => outcome.exits(1).complains("the command ran, but its output could not be written"),
        };
        assert_eq!(sandbox.goal()["verified"], true);
    });
}

#[test]
fn a_lock_held_by_a_stopped_process_is_reported_and_freed_by_its_death() {
    let under = |driver: Driver| {
        let sandbox = &Sandbox::new();
        driver.start(sandbox);
        let turn = driver.turn(sandbox, DONE);
        let lock = File::open(sandbox.dir.join(".claude/goal/.state/main.lock")).unwrap();
        lock.lock().unwrap();
        // The lock goes with the open file, which from here on only the child has.
        let mut holder = sandbox.command("sleep").arg("120").stdin(lock).stdout(Stdio::null()).spawn().unwrap();
        kill_process(Pid::from_child(&holder), Signal::STOP).unwrap();
        let (blocked, shown) = (turn.make(sandbox), sandbox.run(&["show"]));
        holder.kill().and_then(|()| holder.wait()).unwrap();
        driver.tells_of(&blocked, "has held the lock");
        shown.succeeds();
        driver.finishes(sandbox);
    };
    std::thread::scope(|scope| {
        for driver in [Driver::Ticks, Driver::Hooks, Driver::Runner] {
            scope.spawn(move || under(driver));
        }
    });
}

#[test]
fn a_goal_folder_that_is_a_link_within_the_repository_works_like_any_other() {
    for driver in [Driver::Ticks, Driver::Hooks, Driver::Runner] {
        let sandbox = Sandbox::new();
        let elsewhere = sandbox.in_dir("elsewhere").dir;
        symlink(&elsewhere, sandbox.in_dir(".claude").dir.join("goal")).unwrap();
        driver.start(&sandbox);
        driver.finishes(&sandbox);
        assert!(elsewhere.join("main.json").is_file());
    }
}

#[test]
fn nothing_is_written_through_a_link_planted_in_the_goal_folder() {
    let names = ".gitignore .state .state/main.tmp .state/main.note .state/main.lock .state/main.run";
    for name in names.split(' ') {
        let sandbox = Sandbox::new();
        let victim = sandbox.write(sandbox.top.join("outside/victim"), "");
        let target = if name == ".state" { victim.parent().unwrap() } else { &victim };
        let link = sandbox.dir.join(".claude/goal").join(name);
        fs::create_dir_all(link.parent().unwrap()).and_then(|()| symlink(target, &link)).unwrap();
        let run = Call::run(&["first", "--check", "true"], DONE);
        let outcome = run.make(&sandbox);
        if outcome.code != Some(0) {
            outcome.exits(1).complains(name).complains("remove it");
            fs::remove_file(link).unwrap();
            run.make(&sandbox).exits(0);
        }
        assert_eq!(files_below(&sandbox.top.join("outside")), std::slice::from_ref(&victim), "{name}");
        assert_eq!(sandbox.read(victim), "", "{name}");
    }
}

#[test]
fn a_goal_file_that_is_a_link_is_replaced_and_its_target_left_alone() {
    let sandbox = Sandbox::new();
    Driver::Ticks.start(&sandbox);
    let (path, target) = (sandbox.goal_path(), sandbox.top.join("target.json"));
    fs::rename(&path, &target).and_then(|()| symlink(&target, &path)).unwrap();
    let before = sandbox.read(&target);
    Driver::Ticks.finishes(&sandbox);
    assert_eq!(sandbox.read(&target), before);
}

#[test]
fn a_turn_that_ends_after_git_clean_brings_the_approved_goal_back() {
    for driver in [Driver::Ticks, Driver::Hooks] {
        let sandbox = Sandbox::new();
        driver.start(&sandbox);
        let turn = driver.turn(&sandbox, DONE);
        sandbox.sh("git clean -qfdx").succeeds();
        sandbox.write("work", "done");
        turn.make(&sandbox).succeeds();
        assert_eq!(sandbox.goal()["verified"], true);
    }
}

#[test]
fn a_goal_that_its_conversation_would_bring_back_can_be_paused() {
    let sandbox = Sandbox::new();
    Driver::Hooks.start(&sandbox);
    sandbox.sh("git clean -qfdx && goal-state pause").succeeds();
    assert_eq!(sandbox.goal()["status"], "paused");
}

#[test]
fn after_git_clean_under_a_running_agent_the_runner_still_has_its_goal() {
    let sandbox = Sandbox::new();
    let script = "touch ../working; while ! test -e ../seen; do sleep 0.05; done; echo \"$0\"";
    let runner = sandbox.spawn(&["run", "first", "--check", "true", "--", "sh", "-c", script, DONE]);
    wait_until("the agent works", || sandbox.has("../working"));
    sandbox.sh("git clean -qfdx").succeeds();
    wait_until("the runner is seen again", || sandbox.run(&["show", "--json"]).stdout.contains("\"running\""));
    sandbox.run(&["run", "--", "true"]).exits(5);
    sandbox.write("../seen", "");
    Outcome::from(runner.wait_with_output().unwrap()).succeeds();
    assert_eq!(sandbox.goal()["history"].as_array().unwrap().len(), 1);
}

#[test]
fn git_stash_with_untracked_files_leaves_the_goal_alone() {
    Driver::each(|driver, sandbox| {
        sandbox.sh("echo draft > draft.txt && git stash -qu && ! test -e draft.txt").succeeds();
        driver.finishes(sandbox);
    });
}

#[test]
fn a_goal_goes_on_during_and_after_a_rebase_that_stops_at_a_conflict() {
    for (driver, backend) in [(Driver::Ticks, "--merge"), (Driver::Hooks, "--apply"), (Driver::Runner, "--merge")] {
        let sandbox = Sandbox::new();
        let commit = |text: &str| format!("echo {text} > README.md && git commit -qam {text}");
        sandbox.sh(&format!("git branch work && {} && git switch -q work && {}", commit("a"), commit("b"))).succeeds();
        driver.start(&sandbox);
        sandbox.sh(&format!("git rebase {backend} main")).exits(1);
        let _ = driver.turn(&sandbox, WORKING).make(&sandbox);
        let goal = sandbox.goal();
        assert_eq!(
            (&goal["thread_id"], &goal["status"], &goal["turns"]),
            (&"work".into(), &"active".into(), &2.into())
        );
        sandbox.sh("echo c > README.md && git add README.md && GIT_EDITOR=true git rebase --continue").exits(0);
        driver.finishes(&sandbox);
    }
}
