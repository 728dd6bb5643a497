//! What every driver shares: lock, load, step or decide, gather facts, save.

pub(super) mod card;
pub mod check;
mod facts;
pub(super) mod goal_watch;
pub(super) mod judge;
mod listener;
pub(super) mod meter;
pub(super) mod notify;
pub(super) mod running;
pub(super) mod turn;
pub(super) mod workspace;
