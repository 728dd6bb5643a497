//! Rewrites a check so that it cannot pass by accident.
//!
//! A pipeline that ends in viewers gets the status of the command before them, and a program that isn't there when
//! its turn comes is reported. `pipefail` would also fail `a | grep -q b` and `a | head`, and
//! `command_not_found_handle` is not in macOS's bash and doesn't see through wrappers. All that is added is POSIX
//! shell, so it works inside `sh -c` too.
//!
//! The rewritten line has a side channel: it must be started with the writing end of a pipe as its standard input.
//! There it sends what went into the viewers, and a line for each missing program.

use std::ops::Range;

use super::pipes::{self, Role};
use super::script::{self, Command, Stage, Step};
use super::word::{Piece, Word};
use super::{DEEPEST, is_builtin, wrappers};

/// Starts a line of the side channel that names a missing program.
pub const MISSING: &str = "goal-state-missing-program: ";

/// Stands for the outer shell's expansions while the text of `sh -c "…"` is rewritten. For private use in Unicode.
const PLACEHOLDERS: Range<char> = '\u{f0000}'..'\u{f1000}';

/// The line to run in place of `check`.
pub fn line(check: &str) -> String {
    format!("exec 6>&0 </dev/null; {}", rewrite(check, Level { depth: 0, is_shown: true }))
}

#[derive(Clone, Copy)]
struct Level {
    depth: usize,
    /// False in a substitution, whose pipes compute a value.
    is_shown: bool,
}

type Edit = (Range<usize>, String);

fn rewrite(text: &str, level: Level) -> String {
    let steps = if level.depth <= DEEPEST { script::parse(text).unwrap_or_default() } else { Vec::new() };
    // Whoever reads PIPESTATUS has seen to the pipes.
    let guards_pipes = level.is_shown && !text.contains("PIPESTATUS");
    let mut edits = Vec::new();
    let mut closings = Vec::new();
    for step in &steps {
        match step {
            Step::Command(command) => guard_command(command, level, &mut edits),
            Step::Expand(word) => edits.extend(guard_substitutions(word, level)),
            Step::Loop(_, words) => edits.extend(words.iter().filter_map(|word| guard_substitutions(word, level))),
            Step::Pipe(stages) if guards_pipes => guard_pipe(stages, &mut edits, &mut closings),
            _ => {}
        }
    }
    // Where edits meet, the innermost closes first.
    edits.extend(closings.into_iter().rev());
    apply(text, edits)
}

fn apply(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    let mut edited = String::new();
    let mut done = 0;
    for (span, replacement) in edits {
        if let Some(kept) = text.get(done..span.start) {
            edited += kept;
            edited += &replacement;
            done = span.end;
        }
    }
    edited + &text[done..]
}

/// The source and each viewer write their status to descriptor 7, where a last command sums them up; the output
/// passes it by on 8. A viewer then reads its input to the end, so that `head` breaks nobody's pipe.
fn guard_pipe(stages: &[Stage], edits: &mut Vec<Edit>, closings: &mut Vec<Edit>) {
    let Some(roles) = pipes::roles(stages) else { return };
    let source = stages.len() - roles.len();
    for (index, role) in roles.iter().enumerate() {
        let stage = &stages[source + index];
        let (start, opening) = match index {
            0 => (stages[0].span.start, "{ { { ( "),
            1 => (stage.span.start, "{ tee -a /dev/fd/6 2>/dev/null || :; } | { ( "),
            _ => (stage.span.start, "{ ( "),
        };
        let mut closing = String::from(match role {
            Role::Source => " ) 7>&- 8>&-; echo $? >&7; }",
            Role::Viewer => " ) 7>&- 8>&-; echo $? >&7; cat >/dev/null; }",
            Role::Filter => " ) 7>&- 8>&- || :; echo 0 >&7; cat >/dev/null; }",
        });
        if index + 1 == roles.len() {
            // A status is missing where `set -e` ended its command.
            let each = "_ ".repeat(roles.len());
            closing += &format!(
                " >&8; }} 7>&1 | ( r=0; for n in {each}; do read -r s || s=1; [ $r != 0 ] || r=$s; done; exit $r ); }} 8>&1"
            );
        }
        edits.push((start..start, opening.into()));
        closings.push((stage.span.end..stage.span.end, closing));
    }
}

/// Adds a last argument that expands to nothing, and on the way looks for the command's programs.
fn guard_command(command: &Command, level: Level, edits: &mut Vec<Edit>) {
    let Command { assignments, words } = command;
    edits.extend(assignments.iter().filter_map(|word| guard_substitutions(word, level)));
    let Some(Range { end, .. }) = words.last().and_then(|last| last.span.clone()) else { return };
    let texts: Vec<_> = words.iter().map(Word::text).collect();
    let found = wrappers::unwrap(&texts);
    for (at, word) in words.iter().enumerate() {
        let is_script = found.inline_script == Some(at);
        edits.extend(if is_script { guard_inline_script(word, level) } else { guard_substitutions(word, level) });
    }
    // A word is expanded a second time here, which must not run anything.
    let is_plain = |word: &&Word| word.substitutions.is_empty() && !word.source.contains(|c| PLACEHOLDERS.contains(&c));
    let path: Vec<_> = assignments.iter().filter(|word| word.source.starts_with("PATH=")).collect();
    let report = |word: &Word| format!("printf '\\n{MISSING}%s\\n' {} >&6", word.source);
    let programs = found.on_path.iter().filter(|at| !is_builtin(&texts[**at])).map(|at| &words[*at]).filter(is_plain);
    let mut probes: Vec<_> =
        programs.map(|word| format!("command -v -- {} >/dev/null || {}", word.source, report(word))).collect();
    if let Some(file) = found.script_file.map(|at| &words[at]).filter(is_plain)
        && found.on_path.contains(&found.program)
    {
        probes.push(format!(
            "ls -d -- {0} >/dev/null 2>&1 || command -v -- {0} >/dev/null || {1}",
            file.source,
            report(file)
        ));
    }
    if !probes.is_empty() && path.iter().all(is_plain) {
        let path: String = path.iter().map(|word| format!("{}; ", word.source)).collect();
        edits.push((end..end, format!(" $(_status=$?; {path}{}; exit $_status) ", probes.join("; "))));
    }
}

fn guard_substitutions(word: &Word, level: Level) -> Option<Edit> {
    let inner = Level { depth: level.depth + 1, is_shown: false };
    let guard = |(span, commands): &(Range<usize>, String)| {
        let guarded = rewrite(commands, inner);
        (guarded != *commands).then(|| (span.clone(), format!("$( {guarded})")))
    };
    let edits: Vec<_> = word.substitutions.iter().filter_map(guard).collect();
    if edits.is_empty() { None } else { Some((word.replaceable()?, apply(&word.source, edits))) }
}

fn guard_inline_script(word: &Word, level: Level) -> Option<Edit> {
    if word.source.starts_with("$'") || word.source.contains(|c| PLACEHOLDERS.contains(&c)) {
        return None;
    }
    let mut text = String::new();
    let mut expansions = Vec::new();
    let mut placeholders = PLACEHOLDERS;
    for piece in &word.pieces {
        match piece {
            Piece::Text(literal) => text += literal,
            Piece::Expansion(written) => {
                let placeholder = placeholders.next()?;
                text.push(placeholder);
                expansions.push((placeholder, written));
            }
        }
    }
    let guarded = rewrite(&text, Level { depth: level.depth + 1, ..level });
    let mut quoted = format!("'{}'", guarded.replace('\'', r"'\''"));
    for (placeholder, written) in expansions {
        quoted = quoted.replace(placeholder, &format!("'\"{written}\"'"));
    }
    Some((word.replaceable()?, quoted))
}
