//! The gate: what it stops, what it lets through, and what it leaves on the receipt.

mod baseline;
mod checks;
mod doubts;
mod forgery;
mod honest;
mod judge;
pub mod project;
mod protect;
mod receipt;
mod snapshots;
mod trust;
