//! The commands, through the real binary.

#[path = "../support/mod.rs"]
mod support;

mod adapters;
mod branches;
mod breakers;
mod config;
mod every_driver;
mod exit_codes;
mod first_goal;
mod footprint;
mod free_text;
mod gate;
mod goal_file;
mod harmless;
mod hook;
mod layers;
mod list;
mod log;
mod manual;
mod mcp;
mod memory;
mod metric;
mod notify;
mod optimistic_lock;
mod queue;
mod readme;
mod released;
mod reports;
mod restore;
mod rewind;
mod runner;
mod schema;
mod secrets;
mod sentence;
mod set;
mod setup;
mod ship;
mod sizes;
mod slash_words;
mod steps;
mod terminal;
mod threads;
mod ticks;
mod topic_change;
mod watch;
