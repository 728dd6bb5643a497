//! The programs that must be installed before a line can run.

use super::calls::{Call, Reading};
use super::script::{self, Step, Unreadable};
use super::{file_name, is_in};

const BUILTINS: &str = ". : [ [[ alias bg break builtin caller cd command compgen complete continue declare dirs disown \
    echo enable eval exec exit export false fc fg getopts hash help history jobs kill let local mapfile popd printf \
    pushd pwd read readarray readonly return set shift shopt source test time times trap true type typeset ulimit \
    umask unalias unset wait";

pub fn is_builtin(name: &str) -> bool {
    is_in(BUILTINS, name)
}

/// The bare names that the line looks for on `PATH`, but for those that it asks about or may provide itself.
pub fn needed_programs(line: &str) -> Result<Vec<String>, Unreadable> {
    let Reading { calls, functions: mut provided, flaw, .. } = Reading::of(line)?;
    flaw.map_or(Ok(()), Err)?;
    let mut needed = Vec::new();
    for (call, names) in calls {
        let is_bare = |name: &String| !name.is_empty() && !name.contains(['/', '\\', '$', '`', '~', '%', '*', '{']);
        needed.extend(names.into_iter().filter(|name| is_bare(name) && !is_builtin(name) && !provided.contains(name)));
        if may_provide_anything(&call) {
            break;
        }
        if is_in("command type which hash cp mv ln chmod cc gcc clang go rustc curl", call.name()) {
            provided.extend(call.arguments.iter().map(|word| file_name(word).to_owned()));
        }
    }
    Ok(needed)
}

fn may_provide_anything(call: &Call) -> bool {
    let installs = call.arguments.iter().take(3).any(|word| is_in("install binstall link activate develop", word));
    let is_global = call.arguments.iter().any(|word| is_in("-g --global", word));
    installs || is_global || is_in(". source eval alias install corepack", call.name())
}

/// The program that a line starts with, as written.
pub fn first_program(line: &str) -> Option<String> {
    let first = script::parse(line).unwrap_or_default().into_iter().find_map(|step| match step {
        Step::Command(command) => command.words.first().map(|word| word.text()),
        _ => None,
    });
    // `[[ … ]]` is no simple command, and a line with a slip in it still starts with its first word.
    first.or_else(|| line.split_whitespace().next().map(String::from))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_needed_wherever_it_stands_unless_the_line_sees_to_it() {
        for (line, expected) in [
            ("cd x && ! a | b || test -z \"$(c)\"", "a b c"),
            ("timeout 5 env A=1 a; sh -c 'b'", "timeout env a sh b"),
            ("npx jest && uv run pytest && python3 -m ruff", "npx uv python3"),
            ("./built && $TOOL && f() { a; } && f", "a"),
            ("if command -v a; then a; else b; fi", "b"),
            ("a && . venv/bin/activate && b", "a"),
            ("a; export PATH=$PWD/bin:$PATH; b", "a"),
            ("cargo install --path . && a", "cargo"),
        ] {
            assert_eq!(needed_programs(line).unwrap().join(" "), expected, "{line}");
        }
    }

    #[test]
    fn what_is_no_shell_is_said_to_be_so() {
        for line in ["a &&", "a 'b", "if a; then b", "bash -c 'a |'", "a $(b &&)"] {
            assert!(matches!(needed_programs(line), Err(Unreadable::Syntax(_))), "{line}");
        }
    }
}
