//! `kill -9` at random moments.

use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::plan;
use crate::scenes::{Scene, Version};
use crate::standing::ledger_file;

#[derive(Default)]
struct Tally {
    old: usize,
    new: usize,
    /// Of those, the kills that fell between the ledger's first write and its last.
    in_mid_save: usize,
    /// The command had ended by itself.
    missed: usize,
}

#[test]
fn a_kill_at_a_random_moment_leaves_the_old_or_the_new_goal_and_the_next_command_works() {
    let (seed, wanted) = (plan::seed(), plan::size(100, 10_000).div_ceil(Scene::COUNT));
    let tallies = Scene::each(|scene| kill_often(scene, wanted, Rng::with_seed(seed)));
    let sum = |count: fn(&Tally) -> usize| tallies.iter().map(count).sum::<usize>();
    let (old, new) = (sum(|tally| tally.old), sum(|tally| tally.new));
    plan::report(format!(
        "kills: {} landed ({old} left the old version, {new} the new; {} in mid-save), {} came too late",
        old + new,
        sum(|tally| tally.in_mid_save),
        sum(|tally| tally.missed),
    ));
    assert!(old > 0 && new > 0, "the kills must fall on both sides of the save");
}

fn kill_often(scene: &Scene, wanted: usize, mut rng: Rng) -> Tally {
    scene.rewind();
    let started = Instant::now();
    let _ = scene.call.make(&scene.sandbox);
    // The aim moves towards the moment of the save, however fast or busy the machine is.
    let mut aim = started.elapsed().mul_f64(0.8);
    let mut tally = Tally::default();
    while tally.old + tally.new < wanted {
        scene.rewind();
        let delay = aim.mul_f64(0.7 + 0.6 * rng.f64());
        let mut child = scene.call.command(&scene.sandbox).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(delay);
        child.kill().unwrap();
        let landed = child.wait().unwrap().signal().is_some();
        let fault = format!("killed after {delay:?}");
        let version = scene.version(&fault);
        aim = aim.mul_f64(if version == Version::Old { 1.1 } else { 0.85 }).min(Duration::from_secs(5));
        if !landed {
            assert_eq!(version, Version::New, "{} ended by itself and is not on disk", scene.name);
            tally.missed += 1;
            continue;
        }
        *if version == Version::Old { &mut tally.old } else { &mut tally.new } += 1;
        tally.in_mid_save += usize::from(ledger_file(&scene.sandbox, "next.json").is_some());
        scene.go_on(version, rng.usize(..Scene::SEQUELS), &fault);
    }
    tally
}
