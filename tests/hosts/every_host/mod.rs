//! The same scenarios in all five hosts.

mod drivers;
mod trial;
