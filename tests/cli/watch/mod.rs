//! `watch`. The board in a real terminal is in tests/terminal.

mod board;
mod events;
