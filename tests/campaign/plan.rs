//! How much to run, and from which seed.

use std::io::Write;

use fastrand::Rng;

pub fn is_full() -> bool {
    match std::env::var("GOAL_STATE_CAMPAIGN").as_deref() {
        Ok("full") => true,
        Ok("quick" | "") | Err(_) => false,
        Ok(other) => panic!("GOAL_STATE_CAMPAIGN is `quick` or `full`, not `{other}`"),
    }
}

pub fn size(quick: usize, full: usize) -> usize {
    if is_full() { full } else { quick }
}

/// Prints the seed, which the test harness shows if the test fails.
pub fn seed() -> u64 {
    let seed = std::env::var("GOAL_STATE_SEED").map_or(1, |seed| seed.parse().expect("GOAL_STATE_SEED is a number"));
    println!("GOAL_STATE_SEED={seed}");
    seed
}

pub fn rng() -> Rng {
    Rng::with_seed(seed())
}

/// The full form shows its counts even when it passes.
#[expect(clippy::explicit_write, reason = "the harness captures `eprintln!`")]
pub fn report(counts: String) {
    if is_full() { writeln!(std::io::stderr(), "{counts}").unwrap() } else { println!("{counts}") }
}

pub trait Pick {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T;
    fn one_in(&mut self, times: usize) -> bool;
}

impl Pick for Rng {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.usize(..choices.len())].clone()
    }

    fn one_in(&mut self, times: usize) -> bool {
        self.usize(..times) == 0
    }
}
