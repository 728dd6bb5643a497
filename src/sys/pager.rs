//! The user's pager.

use std::io::Write;
use std::process::Stdio;

use super::{env, process, signals};

/// Returns false if there is no pager to start.
pub fn show(text: &[u8]) -> bool {
    let words = shlex::split(&env::var("PAGER").unwrap_or_else(|| "less".into())).unwrap_or_default();
    let Some((program, arguments)) = words.split_first() else { return false };
    let mut pager = process::command(program);
    // As under git: show colours, and leave at once if it all fits on the screen.
    pager.args(arguments).env("LESS", env::var("LESS").map_or_else(|| "FRX".into(), |own| own + " -R"));
    let Ok(mut pager) = pager.stdin(Stdio::piped()).spawn() else { return false };
    // Ctrl-C is the pager's to handle, and we must not leave it behind on the terminal.
    signals::catch();
    // The reader may quit before the end.
    let _ = pager.stdin.take().map(|mut input| input.write_all(text));
    let _ = pager.wait();
    true
}
