//! How hooks name our binary, and how we know such a command again.

use std::path::Path;

use crate::host::setup::PROGRAM;
use crate::sys::env;

/// The bare name where `PATH` has it, since that survives upgrades and suits every machine.
pub fn to_install() -> String {
    match running() {
        Some(path) if env::on_path(PROGRAM).is_none() => path,
        _ => PROGRAM.into(),
    }
}

fn running() -> Option<String> {
    let path = std::env::current_exe().ok()?.into_os_string().into_string().ok()?;
    Some(if env::IS_WINDOWS { path.replace('\\', "/") } else { path })
}

pub fn quoted(program: &str) -> String {
    shlex::try_quote(program).unwrap_or(program.into()).into()
}

/// The program of a line that does nothing but call our `subcommand`. A user's own script around it is theirs.
pub fn called_by(line: &str, subcommand: &str) -> Option<String> {
    let words = shlex::split(line)?;
    let [program, called, arguments @ ..] = words.as_slice() else { return None };
    let is_us = Path::new(program).file_name().is_some_and(|name| name == PROGRAM || name == "goal-state.exe")
        || running().as_ref() == Some(program);
    let is_plain = |word: &String| word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-');
    (is_us && called == subcommand && arguments.iter().all(is_plain)).then(|| program.clone())
}
