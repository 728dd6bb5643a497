//! The use cases: the user's commands, the drivers, and the engine that they share.

pub mod caller;
pub mod command;
pub mod driver;
pub mod engine;
mod error;
pub mod place;

use std::time::Duration;

pub use self::error::Error;
use crate::view::card::Card;

/// How long a command waits for a goal's lock, which nothing holds for more than a save.
const PATIENCE: Duration = Duration::from_secs(10);

/// What a command did, and the goal after it.
#[derive(Clone, Debug)]
pub struct Done {
    pub said: String,
    pub card: Card,
}
