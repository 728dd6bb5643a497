//! What people read. Pure: each view is a string with ANSI styles, which the edge strips where they don't belong.

pub mod board;
pub mod card;
pub mod json;
pub mod line;
pub mod list;
pub mod log;
pub mod markdown;
pub mod paint;
pub mod receipt;
pub mod run;
pub mod show;
