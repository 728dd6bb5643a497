//! Steps that the tests of ticks and plain commands share.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Outcome, Sandbox};

pub const WORKING: &str = "GOAL working: a step\n";

/// A repository with a goal set by `set ARGUMENTS`.
#[track_caller]
pub fn project_with(arguments: &[&str]) -> Sandbox {
    let project = Sandbox::new();
    project.set(arguments);
    project
}

pub fn original_fixture(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/original").join(name)).unwrap()
}

/// The code blocks of one language on a page of the docs.
pub fn documented(page: &str, language: &str) -> Vec<String> {
    let page = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(page)).unwrap();
    page.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).map(String::from).collect()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

#[track_caller]
pub fn assert_holds(value: &Value, wanted: &str) {
    assert!(text(value).contains(wanted), "{wanted:?} is not in:\n{}", text(value));
}

/// One field of each entry.
pub fn column<'a>(entries: &'a Value, field: &str) -> Vec<&'a str> {
    entries.as_array().unwrap().iter().map(|entry| text(&entry[field])).collect()
}

/// Every path below a folder, sorted.
pub fn paths_under(folder: &Path) -> Vec<PathBuf> {
    let walk = ignore::WalkBuilder::new(folder).standard_filters(false).sort_by_file_path(Path::cmp).build();
    walk.map(|entry| entry.unwrap().into_path()).collect()
}

impl Sandbox {
    /// A turn that makes progress, since no other has its action.
    #[track_caller]
    pub fn busy_turn(&self, message: &str) -> Value {
        let turn = self.begin();
        self.record(&turn, message, &["--action", &format!("step {}", turn["turn"])]).succeeds().json()
    }

    /// The brief that `continue` gives now.
    #[track_caller]
    pub fn next_brief(&self) -> Value {
        self.begin()["brief"].clone()
    }

    /// `continue --json` after the user has written these.
    pub fn after_hearing(&self, messages: &[&str]) -> Outcome {
        let options = messages.iter().flat_map(|message| ["--user-message", message]);
        self.run(&["continue", "--json"].into_iter().chain(options).collect::<Vec<_>>())
    }

    /// The goal file as it is on disk.
    #[track_caller]
    pub fn on_disk(&self) -> Value {
        serde_json::from_str(&self.read(self.goal_path())).unwrap()
    }

    #[track_caller]
    pub fn run_git(&self, arguments: &str) -> &Self {
        self.sh(&format!("git {arguments}")).exits(0);
        self
    }

    /// A shell line on a terminal of its own, with `typed` as the keys. All that it showed is on `stdout`.
    pub fn at_a_terminal(&self, line: &str, typed: &str) -> Outcome {
        let terminal = self.with_env("TERM", "xterm").with_env("SHELL", "/bin/sh");
        let arguments = if cfg!(target_os = "linux") {
            vec!["-qec", line, "/dev/null"]
        } else {
            vec!["-q", "/dev/null", "sh", "-c", line]
        };
        terminal.feed(terminal.command("script").args(arguments), typed.as_bytes())
    }
}
