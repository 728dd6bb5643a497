//! The commands, through the real binary.

#[path = "../support/mod.rs"]
mod support;

mod first_goal;
mod mcp;
mod setup;
