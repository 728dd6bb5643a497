//! The same scenarios in all five hosts.

mod drivers;
mod particulars;
mod prompts;
mod terminal;
pub mod trial;
