//! Goal files as damage, a model or a stranger might leave them.

use fastrand::Rng;
use goal_state::goal::{Goal, trust};
use serde_json::Value;

use super::{fuzz, mangle};
use crate::drivers::{Call, Driver, WORKING};
use crate::plan::{self, Pick};
use crate::simulation::World;
use crate::support::Sandbox;

/// The file of a goal that has lived a little, and what the ledger has of it.
fn mangled_file(rng: &mut Rng) -> (String, Goal) {
    let mut world = World::new(rng.fork());
    for _ in 0..rng.usize(..12) {
        let event = world.random_event();
        world.step(event);
    }
    let file: Value = serde_json::from_str(&world.goal.to_file_text()).unwrap();
    (mangle::json(rng, &file), world.ledger.clone())
}

#[test]
fn a_mangled_file_is_refused_or_saves_stably_and_never_gains_a_command_or_a_proof() {
    let make = |rng: &mut Rng| {
        let (file, saved) = mangled_file(rng);
        (file, saved.to_file_text())
    };
    fuzz(500, make, |(file, saved)| {
        let (Ok(mut goal), saved) = (Goal::parse(file), Goal::parse(saved).unwrap()) else { return };
        let text = goal.to_file_text();
        assert_eq!(Goal::parse(&text).unwrap().to_file_text(), text);
        trust::appraise(&mut goal, Some(&saved), false);
        assert!(!goal.is_active() || goal.terms.checks.iter().all(|check| saved.terms.checks.contains(check)));
        assert!(!goal.is_verified() || saved.is_verified());
    });
}

#[test]
fn no_command_crashes_on_a_mangled_file_or_overwrites_one_that_it_cannot_read() {
    let (sandbox, mut rng) = (Sandbox::new(), plan::rng());
    Driver::Hooks.start(&sandbox);
    let path = sandbox.goal_path();
    for _ in 0..plan::size(40, 3000) {
        let (file, _) = mangled_file(&mut rng);
        sandbox.write(&path, &file);
        let commands = ["show", "ls", "log", "statusline", "continue", "pause", "resume", "accept"];
        let call = if rng.one_in(8) { Call::stop(&sandbox, WORKING) } else { Call::of(&[rng.pick(&commands)]) };
        let outcome = call.make(&sandbox);
        let context = format!("{call:?} on {file}: {outcome:#?}");
        assert!(matches!(outcome.code, Some(0 | 1 | 3..=7)) && !outcome.stdout.contains("hit a bug"), "{context}");
        assert!(!format!("{}{}", outcome.stdout, outcome.stderr).contains(['\u{1b}', '\u{9b}']), "{context}");
        assert!(Goal::parse(file.trim_start_matches('\u{feff}')).is_ok() || sandbox.read(&path) == file, "{context}");
    }
}
