//! Git, processes, files, the clock and the environment. All platform code is here.

pub mod clock;
pub mod env;
pub mod files;
pub mod git;
pub mod lock;
pub mod log;
mod orphan_killer;
pub mod parallel;
pub mod process;
pub mod protect;
pub mod signals;
pub mod terminal;
pub mod tree;
mod walk;

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

pub mod procs;
