//! The drivers translate what a host does into events, and effects into what the host understands. They hold no rule.

pub mod hook;
pub mod mcp;
pub mod run;
pub mod tick;
