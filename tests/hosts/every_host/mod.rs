//! The same scenarios in all five hosts.

mod drivers;
mod judge;
mod particulars;
mod prompts;
mod sentence;
mod terminal;
pub mod trial;
