//! Programs that run another command, which their arguments name.

use super::word::is_name;
use super::{file_name, is_in};

struct Wrapper {
    /// Its program and subcommand.
    name: &'static str,
    /// Its options that take a value.
    valued: &'static str,
    /// How many operands of its own stand before the command.
    operands: usize,
    /// It finds the command as the shell would, and not in a project's own environment.
    uses_path: bool,
}

const fn system(name: &'static str, valued: &'static str, operands: usize) -> Wrapper {
    Wrapper { name, valued, operands, uses_path: true }
}

const fn project(name: &'static str, valued: &'static str) -> Wrapper {
    Wrapper { name, valued, operands: 0, uses_path: false }
}

const UV: &str = "--with --with-requirements --with-editable --from --python -p --project --directory --package \
    --extra --group --only-group --no-group --env-file --index";

const WRAPPERS: &[Wrapper] = &[
    system("env", "-u --unset -C --chdir", 0),
    system("timeout", "-s --signal -k --kill-after", 1),
    system("gtimeout", "-s --signal -k --kill-after", 1),
    system("nice", "-n --adjustment", 0),
    system("ionice", "-c -n", 0),
    system("exec", "-a", 0),
    system("time", "-f --format -o --output", 0),
    system("command", "", 0),
    system("builtin", "", 0),
    system("nohup", "", 0),
    system("setsid", "", 0),
    system("stdbuf", "-i -o -e", 0),
    system("unbuffer", "", 0),
    system("chronic", "", 0),
    system("caffeinate", "-t -w", 0),
    system("taskset", "", 1),
    system("flock", "-w --timeout -E", 1),
    system("xvfb-run", "-n -s -e -f --server-args", 0),
    system("xargs", "-n -I -P -L -d -a -E -s --max-args --max-procs", 0),
    project("npx", "-p --package -w --workspace"),
    project("npm exec", "-p --package -w --workspace"),
    project("pnpm exec", ""),
    project("pnpm dlx", "--package"),
    project("yarn exec", ""),
    project("yarn dlx", "-p"),
    project("bunx", "-p --package"),
    project("bun x", "-p --package"),
    project("cross-env", ""),
    project("uv run", UV),
    project("uvx", UV),
    project("poetry run", ""),
    project("pipenv run", ""),
    project("pdm run", "-p"),
    project("hatch run", ""),
    project("pixi run", "-e --environment"),
    project("pipx run", "--spec"),
    project("conda run", "-n --name -p --prefix"),
    project("bundle exec", ""),
    project("mise exec", ""),
    Wrapper { name: "rustup run", valued: "", operands: 1, uses_path: false },
];

/// A command seen through its wrappers. All positions are those of its words.
#[derive(Default)]
pub(super) struct Unwrapped {
    /// The program that does the work.
    pub program: usize,
    /// The programs that are looked for as the shell would, wrappers included.
    pub on_path: Vec<usize>,
    /// The folders that wrappers move to.
    pub folders: Vec<usize>,
    /// The text that the program, a shell, is given with `-c`.
    pub inline_script: Option<usize>,
    /// The file that the program, a shell, is to run.
    pub script_file: Option<usize>,
}

/// `words` must not be empty.
pub(super) fn unwrap(words: &[String]) -> Unwrapped {
    let mut found = Unwrapped::default();
    let mut uses_path = true;
    loop {
        if uses_path {
            found.on_path.push(found.program);
        }
        let Some((inner, same_path)) = inner_command(words, &mut found) else { break };
        found.program = inner;
        uses_path &= same_path;
    }
    if is_in("sh bash dash zsh ksh ash", file_name(&words[found.program])) {
        find_script(words, &mut found);
    }
    found
}

/// Where the command that the present program runs begins, and whether it is found on the same `PATH`.
fn inner_command(words: &[String], found: &mut Unwrapped) -> Option<(usize, bool)> {
    let program = file_name(&words[found.program]);
    let mut at = found.program + 1;
    if program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') == "python" {
        while words.get(at)?.starts_with('-') && !is_in("-m -c", &words[at]) {
            at += if is_in("-W -X", &words[at]) { 2 } else { 1 };
        }
        return (words[at] == "-m" && at + 1 < words.len()).then_some((at + 1, false));
    }
    let next = words.get(at)?;
    let wrapper = WRAPPERS.iter().find(|wrapper| match wrapper.name.split_once(' ') {
        Some(name) => name == (program, next),
        None => wrapper.name == program,
    })?;
    if program == "command" && is_in("-v -V", next) {
        return None;
    }
    at += usize::from(wrapper.name.contains(' '));
    let mut operands = wrapper.operands;
    let mut uses_path = wrapper.uses_path;
    loop {
        let word = words.get(at)?;
        if is_in(wrapper.valued, word) {
            at += 1;
            if is_in("-C --chdir --directory", word) && at < words.len() {
                found.folders.push(at);
                uses_path = false;
            }
        } else if let Some(name) = assigned_name(word) {
            uses_path &= name != "PATH";
        } else if !word.starts_with('-') {
            if operands == 0 {
                // `flock FILE -c TEXT` and `npx -c TEXT` name no program.
                return (words[at - 1] != "-c").then_some((at, uses_path));
            }
            operands -= 1;
        }
        at += 1;
    }
}

fn find_script(words: &[String], found: &mut Unwrapped) {
    let mut is_inline = false;
    let mut at = found.program + 1;
    while let Some(word) = words.get(at) {
        if !word.starts_with(['-', '+']) {
            let script = if is_inline { &mut found.inline_script } else { &mut found.script_file };
            *script = Some(at);
            return;
        }
        let letters = if word.starts_with("--") { "" } else { word };
        if letters.contains('s') {
            return;
        }
        is_inline |= letters.contains('c');
        at += if letters.ends_with(['o', 'O']) { 2 } else { 1 };
    }
}

/// The `NAME` of `NAME=value`.
pub(super) fn assigned_name(word: &str) -> Option<&str> {
    let (name, _) = word.split_once('=')?;
    (!name.is_empty() && name.chars().all(is_name)).then_some(name)
}
