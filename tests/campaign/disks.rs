//! A disk that stays full, read-only or broken for a while.

use crate::drivers::{Call, Driver, WORKING};
use crate::shim::{IO_ERROR, NO_SPACE, READ_ONLY};
use crate::standing::{Standing, kept_files};
use crate::support::{DONE, Sandbox};

fn full_disk(sandbox: &Sandbox) -> Sandbox {
    sandbox.faulty(NO_SPACE).only_calls("write mkdir")
}

fn read_only_home(sandbox: &Sandbox) -> Sandbox {
    sandbox.faulty(READ_ONLY).only_under(&sandbox.home)
}

fn a_turn_fails_aloud_and_can_be_repeated(break_disk: fn(&Sandbox) -> Sandbox, message: &str) {
    Driver::each(|driver, sandbox| {
        let (turn, before) = (driver.turn(sandbox, DONE), Standing::of(sandbox));
        driver.tells_of(&turn.make(&break_disk(sandbox)), message);
        assert_eq!(Standing::of(&break_disk(sandbox)), before);
        assert!(!kept_files(sandbox).iter().any(|path| path.ends_with("main.tmp")));
        driver.finishes(sandbox);
    });
}

#[test]
fn on_a_full_disk_a_turn_fails_aloud_and_can_be_repeated() {
    a_turn_fails_aloud_and_can_be_repeated(full_disk, "No space left on device");
}

#[test]
fn in_a_read_only_goal_folder_a_turn_fails_aloud_and_can_be_repeated() {
    a_turn_fails_aloud_and_can_be_repeated(|at| at.faulty(READ_ONLY).only_under(&at.dir), "Read-only file system");
}

#[test]
fn when_fsync_fails_a_turn_fails_aloud_and_can_be_repeated() {
    a_turn_fails_aloud_and_can_be_repeated(|at| at.faulty(IO_ERROR).only_calls("fsync"), "Input/output error");
}

#[test]
fn when_rename_fails_a_turn_fails_aloud_and_can_be_repeated() {
    a_turn_fails_aloud_and_can_be_repeated(|at| at.faulty(IO_ERROR).only_calls("rename"), "Input/output error");
}

#[test]
fn clear_stops_a_goal_on_a_full_disk_and_keeps_it() {
    Driver::each(|_, sandbox| {
        let before = Standing::of(sandbox);
        full_disk(sandbox).run(&["edit", "second"]).exits(1).complains("free space");
        full_disk(sandbox).run(&["clear"]).succeeds();
        sandbox.run(&["show"]).exits(3);
        sandbox.run(&["restore"]).succeeds();
        assert_eq!(Standing::of(sandbox), before);
    });
}

#[test]
fn with_a_read_only_home_turns_and_pause_go_on_and_are_not_taken_for_tampering() {
    Driver::each(|driver, sandbox| {
        let sealed = read_only_home(sandbox);
        driver.turn(sandbox, WORKING).make(&sealed).omits("error").omits("outside");
        sealed.run(&["pause"]).succeeds();
        let goal = Standing::of(sandbox).current.unwrap();
        assert_eq!((goal.turns, goal.pause), (2, "user".into()));
        sandbox.run(&["resume"]).succeeds().omits("approved");
        driver.finishes(sandbox);
    });
}

#[test]
fn turns_that_the_ledger_missed_come_back_approved_after_clear_or_a_replacement() {
    for command in [&["clear"][..], &["set", "second", "--replace"]] {
        let sandbox = Sandbox::new();
        Driver::Ticks.start(&sandbox);
        read_only_home(&sandbox).turn(WORKING);
        let before = Standing::of(&sandbox).current;
        sandbox.run(command).succeeds();
        sandbox.run(&["restore"]).succeeds();
        assert_eq!(Standing::of(&sandbox).current, before);
    }
}

#[test]
fn with_a_read_only_home_a_finish_is_never_called_verified() {
    Driver::each(|driver, sandbox| {
        let outcome = driver.turn(sandbox, DONE).make(&read_only_home(sandbox));
        if driver == Driver::Ticks {
            outcome.succeeds().prints("not verified");
            assert_eq!(Standing::of(sandbox).current.map(|goal| goal.status), Some("complete".into()));
            assert_eq!(sandbox.goal()["verified"], false);
            sandbox.run(&["accept"]).succeeds();
            assert_eq!(sandbox.goal()["verified"], true);
        } else {
            driver.tells_of(&outcome, "Read-only file system");
            driver.finishes(sandbox);
        }
    });
}

#[test]
fn with_a_read_only_home_whatever_needs_approval_is_refused_and_nothing_changes() {
    let sandbox = Sandbox::new();
    let sealed = read_only_home(&sandbox);
    sealed.run(&["set", "first", "--check", "true"]).exits(1).complains("XDG_STATE_HOME");
    Driver::Ticks.start(&sandbox);
    let before = Standing::of(&sandbox);
    for command in [&["edit", "--check", "none"][..], &["set", "easier", "--replace"], &["set", "next", "--queue"]] {
        sealed.run(command).exits(1).complains("XDG_STATE_HOME");
        assert_eq!(Standing::of(&sandbox), before);
    }
}

#[test]
fn with_a_home_that_was_never_writable_a_goal_without_commands_still_runs() {
    let sandbox = read_only_home(&Sandbox::new());
    sandbox.set(&["first"]).set(&["second", "--replace"]).run(&["restore"]).succeeds().prints("first");
    assert_eq!(sandbox.turn(DONE)["status"], "complete");
    sandbox.run(&["clear"]).succeeds();
    Call::prompt(&sandbox, "/goal --judge off third").make(&sandbox).succeeds();
    Call::stop(&sandbox, DONE).make(&sandbox).succeeds().prints("Goal complete");
    Call::run(&["fourth"], DONE).make(&sandbox).exits(0);
}

#[test]
fn a_ledger_that_cannot_rename_never_makes_our_own_file_look_foreign() {
    Driver::each(|driver, sandbox| {
        let stuck = sandbox.faulty(IO_ERROR).only_calls("rename").only_under(&sandbox.home);
        stuck.run(&["edit", "--check", "exit 0"]).succeeds();
        let edited = Standing::of(sandbox);
        stuck.run(&["edit", "--check", "exit 1"]).exits(1);
        assert_eq!(Standing::of(sandbox), edited);
        let _ = driver.turn(sandbox, WORKING).make(sandbox);
        driver.finishes(sandbox);
    });
}
