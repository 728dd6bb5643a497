//! Finding calls of our binary in a line that the worker is about to run.

use crate::goal::shell::{self, Call};

/// The subcommand of each call of our binary that a shell line makes.
pub(super) fn subcommands(line: &str) -> impl Iterator<Item = String> {
    // Most lines are spared the parser.
    let calls = if line.contains("goal-state") { shell::calls(line) } else { Vec::new() };
    calls.into_iter().filter(|call| call.name() == "goal-state").filter_map(subcommand)
}

fn subcommand(call: Call) -> Option<String> {
    let mut words = call.arguments.into_iter();
    loop {
        match words.next()?.as_str() {
            "-C" | "--thread" => drop(words.next()),
            flag if flag.starts_with('-') => {}
            verb => return Some(verb.to_owned()),
        }
    }
}
