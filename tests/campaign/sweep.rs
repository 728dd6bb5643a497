//! A kill or a failure at each call that changes a file, in turn.

use crate::drivers::{Call, Driver, WORKING};
use crate::plan;
use crate::scenes::{Scene, Version};
use crate::shim::{IO_ERROR, KILL, Logged, NO_SPACE};
use crate::standing::{Standing, kept_files, ledger_file};
use crate::support::{Outcome, Sandbox};

fn calls_of(scene: &Scene) -> Vec<Logged> {
    scene.rewind();
    let _ = scene.call.make(&scene.sandbox.logging());
    let calls: Vec<_> = scene.sandbox.logged().into_iter().filter(|logged| logged.call != "lock").collect();
    assert!(calls.iter().any(|logged| logged.call == "fsync"), "the shim saw no save in {}", scene.name);
    calls
}

/// Makes the scene's call once for each of its file calls, with `fault` there. `judge` says which version is left.
fn sweep(scene: &Scene, fault: &str, seed: usize, judge: impl Fn(&Outcome, &str) -> Option<Version>) -> usize {
    let calls = calls_of(scene);
    let mut runs = 0;
    for (index, logged) in calls.iter().enumerate() {
        // The quick form keeps to the calls that make a change visible or durable.
        if !plan::is_full() && !["rename", "link", "unlink", "fsync"].contains(&logged.call.as_str()) {
            continue;
        }
        let context = format!("fault {fault} at {} {}", logged.call, logged.path.display());
        for sequel in 0..plan::size(1, Scene::SEQUELS) {
            scene.rewind();
            let outcome = scene.call.make(&scene.sandbox.faulty(fault).at_call(index + 1));
            judge(&outcome, &context).inspect(|version| scene.go_on(*version, seed + index + sequel, &context));
            runs += 1;
        }
    }
    runs
}

#[test]
fn a_kill_at_any_file_call_leaves_the_old_or_the_new_goal_and_the_next_command_works() {
    let seed = plan::seed() as usize % Scene::SEQUELS;
    let runs = Scene::each(|scene| {
        sweep(scene, KILL, seed, |outcome, context| {
            assert_eq!(outcome.code, None, "{}, {context}: the kill missed", scene.name);
            Some(scene.version(context))
        })
    });
    plan::report(format!("sweep: {} kills at a chosen call", runs.iter().sum::<usize>()));
}

#[test]
fn a_failure_of_any_file_call_is_reported_and_changes_nothing_or_is_harmless() {
    let faults = &[IO_ERROR, NO_SPACE][..plan::size(1, 2)];
    let seed = plan::seed() as usize % Scene::SEQUELS;
    let runs = Scene::each(|scene| {
        faults
            .iter()
            .map(|fault| sweep(scene, fault, seed, |outcome, at| after_failure(scene, outcome, at)))
            .sum::<usize>()
    });
    plan::report(format!("sweep: {} failures of a chosen call", runs.iter().sum::<usize>()));
}

fn after_failure(scene: &Scene, outcome: &Outcome, fault: &str) -> Option<Version> {
    let context = format!("{}, {fault}: {outcome:#?}", scene.name);
    let said = format!("{}{}", outcome.stdout, outcome.stderr).to_lowercase();
    let complaint = if scene.call.is_hook() { &outcome.stdout } else { &outcome.stderr };
    if complaint.contains("os error") {
        assert_eq!(outcome.code, Some(if scene.call.is_hook() { 0 } else { 1 }), "{context}");
        assert!(said.contains("next:"), "{context}");
        // A driver locks again after its save, which then stands.
        let may_stand = fault.ends_with(".lock") && !said.contains("nothing was changed");
        let version = scene.version(fault);
        assert!(version == Version::Old || may_stand, "{context}");
        return Some(version);
    }
    assert_eq!(outcome.code, scene.code, "{context}");
    if !said.contains("not verified") || scene.new.current.iter().all(|goal| !goal.verified) {
        assert_eq!(scene.version(fault), Version::New, "{context}");
        return Some(Version::New);
    }
    // A finish that the ledger missed stands, and was never called verified.
    let mut expected = scene.new.clone();
    expected.current.iter_mut().for_each(|goal| goal.verified = false);
    assert_eq!(Standing::of(&scene.sandbox), expected, "{context}");
    None
}

#[test]
fn crash_after_crash_leaves_no_pile_of_files_and_loses_no_approval() {
    let sandbox = Sandbox::new();
    sandbox.set(&["first", "--check", "true", "--protect", "README.md"]);
    let (mut rng, at_first) = (plan::rng(), kept_files(&sandbox).len());
    for round in 0..plan::size(25, 1000) {
        let check = format!("true {round}");
        let edit = Call::of(&["edit", "--check", &check, "--protect", "README.md"]);
        let _ = edit.make(&sandbox.faulty(KILL).at_call(rng.usize(1..24)));
        assert_eq!(sandbox.goal()["status"], "active");
    }
    // One staged file beside the goal, and two in the ledger.
    assert!(kept_files(&sandbox).len() <= at_first + 3, "{:#?}", kept_files(&sandbox));
}

#[test]
fn a_routine_turn_syncs_the_goal_file_and_its_folder_and_nothing_else() {
    Driver::each(|driver, sandbox| {
        let _ = driver.turn(sandbox, WORKING).make(&sandbox.logging().only_calls("fsync rename"));
        let folder = sandbox.dir.join(".claude/goal");
        let paths = |call: &str| -> Vec<_> {
            sandbox.logged().into_iter().filter(|logged| logged.call == call).map(|logged| logged.path).collect()
        };
        assert_eq!(paths("fsync"), [folder.join(".state/main.tmp"), folder.clone()]);
        assert_eq!(paths("rename").iter().filter(|path| path.starts_with(&folder)).count(), 1);
    });
}

#[test]
fn a_power_cut_that_spoils_what_was_not_synced_is_not_taken_for_tampering() {
    Driver::each(|driver, sandbox| {
        let _ = driver.turn(sandbox, WORKING).make(sandbox);
        sandbox.write(ledger_file(sandbox, "last.json").unwrap(), "");
        sandbox.write(".claude/goal/.state/main.note", "\0\0\0\0");
        assert_eq!(Standing::of(sandbox).current.map(|goal| (goal.turns, goal.status)), Some((2, "active".into())));
        driver.finishes(sandbox);
    });
}
