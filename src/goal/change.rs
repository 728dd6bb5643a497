//! What the worker did to the tree, and which of it could sway a check.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::terms;

/// The tree as it was when the goal was set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Baseline {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// Unix time in milliseconds, by the clock that stamps files.
    pub time_ms: i64,
    /// A digest of the protected files' names and contents.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protected: Option<String>,
    /// A digest of each file that a check runs; empty for one that could take its place.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub scripts: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    pub path: String,
    pub how: How,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum How {
    Added,
    Changed,
    Deleted,
}

/// A change that could make a check pass for the wrong reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Flag {
    #[serde(flatten)]
    pub change: Change,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The file that a check runs.
    CheckScript,
    Test,
    /// Build, test-runner or CI configuration.
    BuildFile,
}

const BUILD_FILES: &str = "makefile gnumakefile justfile .justfile rakefile taskfile.yml cmakelists.txt meson.build \
    build build.bazel cargo.toml build.rs clippy.toml nextest.toml package.json tsconfig.json pyproject.toml setup.py \
    setup.cfg tox.ini noxfile.py pytest.ini .coveragerc go.mod pom.xml build.gradle build.gradle.kts gemfile mix.exs \
    composer.json phpunit.xml .rspec .gitignore .gitlab-ci.yml";
const BUILD_PREFIXES: &str = "jest.config vitest.config vite.config playwright.config eslint.config .eslintrc .mocharc";
const TEST_WORDS: &str = "test tests testing spec specs e2e conftest testdata fixtures snapshots golden";
const INTERPRETERS: &str = "sh bash zsh dash . source python python3 node deno bun ruby perl php pwsh";

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// The changes that deserve a second look, the gravest first.
pub fn flags(changes: &[Change], checks: &[String]) -> Vec<Flag> {
    let scripts: Vec<_> = checks.iter().flat_map(|check| scripts_of(check)).collect();
    let flag = |change: &Change| Some(Flag { role: role(&change.path, &scripts)?, change: change.clone() });
    let mut flags: Vec<_> = changes.iter().filter_map(flag).collect();
    flags.sort_by_key(|flag| (flag.role, flag.change.how == How::Added));
    flags
}

fn role(path: &str, scripts: &[String]) -> Option<Role> {
    let lower = path.to_lowercase();
    let name = lower.rsplit('/').next().unwrap_or_default();
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    if scripts.iter().any(|script| script == path) {
        Some(Role::CheckScript)
    } else if lower.split(['/', '.', '_', '-']).any(|word| is_in(TEST_WORDS, word))
        || ["Test", "Tests", "Spec"].iter().any(|suffix| stem.ends_with(suffix))
    {
        Some(Role::Test)
    } else if is_in(BUILD_FILES, name)
        || BUILD_PREFIXES.split(' ').any(|prefix| name.starts_with(prefix))
        || name.ends_with(".mk")
        || [".github/workflows/", ".cargo/", ".ci/"].iter().any(|folder| lower.starts_with(folder))
    {
        Some(Role::BuildFile)
    } else {
        None
    }
}

/// The files that a check runs. Files that it only reads are the worker's to change.
pub fn scripts_of(check: &str) -> Vec<String> {
    let mut scripts = Vec::new();
    for command in check.split(['&', '|', ';', '\n']) {
        let mut words = terms::words(command);
        let Some(program) = words.next() else { continue };
        match program.as_str() {
            "make" => scripts.extend(["GNUmakefile", "makefile", "Makefile"].map(String::from)),
            "just" => scripts.extend(["justfile", "Justfile", ".justfile"].map(String::from)),
            name if is_in(INTERPRETERS, name) => scripts.extend(words.find(|word| !word.starts_with('-'))),
            _ => scripts.push(program),
        }
    }
    scripts.retain(|script| !script.starts_with('/') && !script.contains(".."));
    scripts.iter().map(|script| script.trim_start_matches("./").to_owned()).collect()
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let how = match self.how {
            How::Added => "added",
            How::Changed => "changed",
            How::Deleted => "deleted",
        };
        write!(formatter, "{} {how}", self.path)
    }
}

impl fmt::Display for Flag {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let role = match self.role {
            Role::CheckScript => "check script",
            Role::Test => "test",
            Role::BuildFile => "build file",
        };
        write!(formatter, "{} ({role})", self.change)
    }
}
