//! Which commands of a pipeline decide its result, and which only show output.

use super::script::Stage;
use super::tools;
use super::{Call, file_name, is_in, wrappers};

const VIEWERS: &str = "tail head tee cat less more most bat batcat ts nl cut tr fold fmt column expand sort uniq tac \
    rev pv ansi2txt strip-ansi ccze xcpretty xcbeautify";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    /// The last command that does more than show output.
    Source,
    /// If it fails, so does the pipeline.
    Viewer,
    /// It picks lines to show, and finding none is no failure.
    Filter,
}

/// The roles of the source and of all after it, if the pipeline ends in a viewer.
pub(super) fn roles(stages: &[Stage]) -> Option<Vec<Role>> {
    let calls: Vec<_> = stages.iter().map(call).collect();
    if !is_viewer(calls.last()?) || calls.iter().any(is_endless) {
        return None;
    }
    let source = calls.iter().rposition(|call| !is_viewer(call) && !picks_lines(call)).unwrap_or(0);
    // After `cargo test`, `grep FAILED | head` shortens the output. After `curl`, `grep ok | head` asks a question.
    let has_own_verdict = tools::purpose(&calls[source]).is_some();
    let role = |call: &Call| match picks_lines(call) && (has_own_verdict || has_option(call, 'v')) {
        true => Role::Filter,
        false => Role::Viewer,
    };
    Some([Role::Source].into_iter().chain(calls[source + 1..].iter().map(role)).collect())
}

fn call(stage: &Stage) -> Call {
    if stage.words.is_empty() {
        return Call::default();
    }
    let found = wrappers::unwrap(&stage.words);
    // What `xargs` runs gets files to read, not the output.
    let at = if file_name(&stage.words[0]) == "xargs" { 0 } else { found.program };
    Call { program: stage.words[at].clone(), arguments: stage.words[at + 1..].to_vec(), folder: String::new() }
}

fn is_viewer(call: &Call) -> bool {
    let mentions = |text: &str| call.arguments.iter().any(|word| word.contains(text));
    match call.name() {
        "sort" => !has_option(call, 'c') && !has_option(call, 'C') && !mentions("--check"),
        "awk" | "gawk" | "mawk" => !mentions("exit") && !has_option(call, 'f'),
        "sed" | "gsed" => !call.arguments.iter().any(|word| quits_with_status(word)) && !has_option(call, 'f'),
        name => is_in(VIEWERS, name),
    }
}

/// sed's `q1` or `Q 2`.
fn quits_with_status(script: &str) -> bool {
    script.split(['q', 'Q']).skip(1).any(|rest| rest.trim_start().starts_with(|c: char| c.is_ascii_digit()))
}

fn picks_lines(call: &Call) -> bool {
    let asks = has_option(call, 'q') || call.arguments.iter().any(|word| word == "--quiet");
    is_in("grep egrep fgrep rg", call.name()) && !asks
}

/// A command that ends only when its reader goes away.
fn is_endless(call: &Call) -> bool {
    let has = |list: &str| call.arguments.iter().any(|word| is_in(list, word));
    let is_log = is_in("tail journalctl", call.name()) || has("logs");
    call.name() == "yes" || has("/dev/zero /dev/random /dev/urandom") || (is_log && has("-f -F --follow"))
}

fn has_option(call: &Call, letter: char) -> bool {
    let letters = call.arguments.iter().filter_map(|word| word.strip_prefix('-'));
    letters.filter(|letters| !letters.starts_with('-')).any(|letters| letters.contains(letter))
}
