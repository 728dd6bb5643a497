//! One file for each use case: load, gather facts, decide, save.

pub mod caller;
pub mod check;
pub mod control;
pub mod edit;
mod error;
pub mod hook;
mod judge;
pub mod list;
pub mod log;
mod lookout;
pub mod mcp;
mod meter;
mod notify;
pub mod place;
pub mod restore;
pub mod run;
pub mod set;
pub mod setup;
pub mod show;
mod terms;
pub mod tick;
mod turn;
pub mod wait;
pub mod watch;
mod workspace;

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
