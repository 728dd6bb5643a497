//! What every driver shares: lock, load, step or decide, gather facts, save.

pub(super) mod baseline;
pub(super) mod best_files;
mod broken_tests;
pub(super) mod card;
pub(super) mod check;
mod check_writes;
mod evidence;
mod facts;
pub(super) mod first_score;
pub(super) mod goal_watch;
mod graders;
pub(super) mod judge;
mod listener;
mod measure;
pub(super) mod meter;
pub(super) mod new_goal;
pub(super) mod notify;
pub(super) mod patches;
pub(super) mod protection;
pub(super) mod recheck;
mod replay;
pub(super) mod running;
mod scrutiny;
pub(super) mod turn;
pub(super) mod work;
pub(super) mod workspace;
mod worktrees;
