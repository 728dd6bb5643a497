//! A turn carries the goal id and turn number that it began with.

use std::fs;

use crate::steps::{WORKING, assert_holds, column, project_with, text};
use crate::support::{DONE, Outcome, Sandbox, wait_until};

#[test]
fn of_32_recorders_of_one_turn_exactly_one_succeeds() {
    for terms in [&["race"][..], &["race", "--check", "true"]] {
        let project = project_with(terms);
        let turn = project.begin();
        let record = |racer: usize| {
            let file = project.write(format!("../report-{racer}"), format!("GOAL working: racer {racer}"));
            let file = file.to_str().unwrap();
            project.spawn(&["record", "--goal-id", text(&turn["goal_id"]), "--turn", "1", "--file", file])
        };
        let racers: Vec<_> = (0..32).map(record).collect();
        let codes: Vec<_> = racers.into_iter().map(|racer| racer.wait_with_output().unwrap().status.code()).collect();
        assert_eq!(codes.iter().filter(|code| **code == Some(5)).count(), 31, "{codes:?}");
        let winner = codes.iter().position(|code| *code == Some(0)).unwrap();
        assert_eq!(column(&project.goal()["history"], "outcome"), [format!("racer {winner}")]);
    }
}

/// Claims done twice: with `meanwhile` before `record` starts, and with it while the check runs.
fn claim_done_around(meanwhile: impl Fn(&Sandbox), then: impl Fn(&Sandbox, Outcome)) {
    let check = "mkdir ../baseline && exit 1; touch ../checking; until test -f ../go; do sleep 0.02; done";
    for during_the_check in [false, true] {
        let project = project_with(&["old goal", "--check", check]);
        let turn = project.begin();
        let interfere = || {
            meanwhile(&project);
            project.write("../go", "");
        };
        if !during_the_check {
            interfere();
        }
        let recorded = std::thread::scope(|scope| {
            let recorder = scope.spawn(|| project.record(&turn, DONE, &[]));
            if during_the_check {
                wait_until("the check runs", || project.has("../checking"));
                interfere();
            }
            recorder.join().unwrap()
        });
        then(&project, recorded);
    }
}

#[test]
fn a_turn_begun_before_a_replacement_leaves_the_new_goal_alone() {
    claim_done_around(
        |project| _ = project.set(&["new goal", "--replace"]),
        |project, recorded| {
            recorded.exits(5).prints("replaced");
            let goal = project.goal();
            assert_eq!([&goal["objective"], &goal["status"]], ["new goal", "active"]);
            assert_eq!(goal["turns"], 0);
        },
    );
}

#[test]
fn a_turn_begun_before_rm_or_clear_brings_nothing_back() {
    let gone = |project: &Sandbox, recorded: Outcome| {
        recorded.exits(5).prints("removed");
        assert!(!project.goal_path().exists());
    };
    claim_done_around(|project| fs::remove_file(project.goal_path()).unwrap(), gone);
    claim_done_around(|project| _ = project.run(&["clear"]).succeeds(), gone);
}

#[test]
fn a_turn_begun_before_a_pause_is_recorded_and_the_goal_stays_paused() {
    claim_done_around(
        |project| _ = project.run(&["pause"]).succeeds().prints("paused"),
        |project, recorded| {
            let recorded = recorded.succeeds().json();
            assert_eq!([&recorded["status"], &recorded["reason"]], ["paused", "user"]);
            assert!(recorded["next"].is_null());
            assert_eq!(project.goal()["turns"], 1);
            let id = text(&recorded["goal_id"]);
            project.run_with(&["record", "--goal-id", id, "--turn", "2"], DONE).exits(5).complains("paused");
        },
    );
}

#[test]
fn a_claim_of_done_does_not_count_after_an_edit_in_mid_turn() {
    claim_done_around(
        |project| _ = project.run(&["edit", "a wider goal"]).succeeds(),
        |project, recorded| {
            assert_eq!(recorded.succeeds().json()["status"], "active");
            assert_holds(&project.next_brief(), "a wider goal");
            assert_holds(&project.next_brief(), "edited the goal during your turn");
            assert_eq!(project.turn(DONE)["status"], "complete");
        },
    );
}

#[test]
fn only_the_turn_that_is_due_can_be_recorded() {
    let project = project_with(&["count"]);
    let id = project.busy_turn(WORKING)["goal_id"].clone();
    let before = project.on_disk();
    for (number, complaint) in [("0", "already recorded"), ("1", "already recorded"), ("3", "the next turn is 2")] {
        project.run_with(&["record", "--goal-id", text(&id), "--turn", number], DONE).exits(5).complains(complaint);
    }
    assert_eq!(project.on_disk(), before);
}

#[cfg(target_os = "linux")]
#[test]
fn the_goal_file_is_replaced_once_a_turn_and_once_a_command() {
    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

    let project = project_with(&["count saves", "--check", "test -f ../fixed"]);
    let watch = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).unwrap();
    // The kernel merges equal events in a row, which the other kinds keep apart.
    inotify::add_watch(&watch, project.dir.join(".claude/goal"), WatchFlags::ALL_EVENTS).unwrap();
    let saves_in = |step: &dyn Fn()| {
        step();
        let mut buffer = [std::mem::MaybeUninit::uninit(); 4096];
        let (mut events, mut saves) = (inotify::Reader::new(&watch, &mut buffer), 0);
        while let Ok(event) = events.next() {
            if event.file_name() == Some(c"main.json") {
                assert!(!event.events().intersects(ReadFlags::MODIFY | ReadFlags::DELETE), "it was written in place");
                saves += usize::from(event.events().contains(ReadFlags::MOVED_TO));
            }
        }
        saves
    };
    for command in ["continue", "continue", "show", "log", "ls", "check"] {
        assert_eq!(saves_in(&|| drop(project.run(&[command]))), 0, "{command}");
    }
    for report in [WORKING, DONE, "no report", "GOAL blocked: which one?"] {
        assert_eq!(saves_in(&|| drop(project.busy_turn(report))), 1, "{report}");
    }
    assert_eq!(saves_in(&|| _ = project.record(&project.after_hearing(&["this"]).json(), WORKING, &[]).succeeds()), 1);
    for command in [&["pause"][..], &["resume"], &["edit", "count all saves"], &["set", "next", "--queue"]] {
        assert_eq!(saves_in(&|| _ = project.run(command).succeeds()), 1, "{command:?}");
    }
    project.write("../fixed", "");
    assert_eq!(saves_in(&|| drop(project.turn(DONE))), 1, "a turn that completes a goal and starts the next");
    for command in [&["set", "other", "--replace"][..], &["restore"], &["accept"]] {
        assert_eq!(saves_in(&|| _ = project.run(command).succeeds()), 1, "{command:?}");
    }
}
