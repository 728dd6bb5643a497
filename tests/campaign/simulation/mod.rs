//! Random lives of a goal through the pure core, held against the four promises.

mod driver;
mod promises;
mod turn;
mod world;

use std::collections::BTreeMap;

use fastrand::Rng;

pub use self::world::{Event, World};
use crate::plan;

#[test]
fn no_sequence_of_events_ends_falsely_done_runaway_silently_stuck_or_unstoppable() {
    let (mut rng, sequences) = (plan::rng(), plan::size(1000, 100_000));
    let (mut events, mut stops) = (0, BTreeMap::<_, usize>::new());
    for _ in 0..sequences {
        let mut world = World::new(Rng::with_seed(rng.u64(..)));
        for _ in 0..rng.usize(10..60) {
            let was_active = world.goal.is_active();
            let event = world.random_event();
            world.step(event);
            events += 1;
            if was_active && !world.goal.is_active() {
                *stops.entry(world.goal.pause.as_ref().map_or("complete", |pause| pause.reason.name())).or_default() +=
                    1;
            }
        }
        world.is_left_alone();
    }
    plan::report(format!("simulation: {sequences} sequences, {events} events, stops {stops:?}"));
    let reached: Vec<_> = stops.into_keys().collect();
    let all =
        "branch_changed complete error impossible interrupted limit no_progress review topic_change unapproved user";
    assert_eq!(reached.join(" "), all, "the simulation must reach every way to stop");
}
