use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::goal::terms;

/// The goal file's path, for an agent that the runner started.
pub const RUNNER: &str = "GOAL_STATE_RUNNER";
/// The goal file's path, for checks and the judge.
pub const GATE: &str = "GOAL_STATE_GATE";

/// Hosts run their hooks through PowerShell here, and paths have backslashes.
pub const IS_WINDOWS: bool = cfg!(windows);

const SHELL_WORDS: &str = ". : [ [[ ! { cd test true false exit echo printf if for while until case set export \
    source eval exec command type ulimit umask trap unset read time";

/// An empty variable counts as unset.
pub fn var(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn home() -> Option<PathBuf> {
    etcetera::home_dir().ok()
}

pub fn config_file() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.config_dir().join("goal-state").join("config.toml"))
}

pub fn state_folder() -> Option<PathBuf> {
    let base = etcetera::choose_base_strategy().ok()?;
    Some(base.state_dir().unwrap_or_else(|| base.data_dir()).join("goal-state"))
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    which::which(program).ok()
}

/// A program by name or by path, as a shell in `folder` would find it.
pub fn program_in(program: &str, folder: &Path) -> Option<PathBuf> {
    which::which_in(program, std::env::var_os("PATH"), folder).ok()
}

/// The bare name that a shell line starts with, if the shell would not find it.
pub fn missing_program(line: &str) -> Option<String> {
    let word = terms::words(line).next()?;
    let name = word.split([';', '&', '|', '<', '>']).next()?;
    let is_bare = !name.is_empty() && !name.contains(['/', '\\', '$', '(', '`', '~', '%']);
    (is_bare && !is_program(name, Path::new(""))).then(|| name.to_owned())
}

/// Whether a shell line, run in `root`, starts with something that can be run.
pub fn starts_with_program(line: &str, root: &Path) -> bool {
    terms::words(line).next().is_some_and(|word| is_program(&word, root))
}

fn is_program(word: &str, root: &Path) -> bool {
    SHELL_WORDS.split_whitespace().any(|known| known == word) || program_in(word, root).is_some()
}
