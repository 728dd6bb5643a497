//! Keeps a coding agent working on one goal per git branch until the goal is proven met.
//!
//! The library prints nothing. The command line, its exit codes and its JSON are the stable interface.

pub mod app;
pub mod goal;
pub mod host;
pub mod prompt;
pub mod setup;
pub mod store;
pub mod sys;
pub mod view;
