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
/// Words that come before the real program.
const WRAPPERS: &str = "env exec time timeout nice nohup command ! if then do uv poetry run";

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// The changes that deserve a second look, the gravest first.
pub(super) fn flags(changes: &[Change], edited_tests: &[String], checks: &[String]) -> Vec<Flag> {
    let scripts: Vec<_> = checks.iter().flat_map(|check| scripts_of(check)).collect();
    let flag = |change: &Change| {
        let role = role(&change.path, &scripts).or(edited_tests.contains(&change.path).then_some(Role::Test))?;
        Some(Flag { role, change: change.clone() })
    };
    let mut flags: Vec<_> = changes.iter().filter_map(flag).collect();
    flags.sort_by_key(|flag| (flag.role, flag.change.how == How::Added));
    flags
}

/// Rust keeps unit tests in the file that they test, as a rule at its end.
pub fn inline_tests(source: &str) -> &str {
    let Some(first) = ["#[test]", "::test]", "::test("].iter().filter_map(|mark| source.find(mark)).min() else {
        return "";
    };
    &source[source[..first].rfind("#[cfg(test)]").or(source[..first].rfind("\n\n")).unwrap_or(0)..]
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
    let (mut scripts, mut folder) = (Vec::new(), String::new());
    for command in check.split(['&', '|', ';', '\n', '(', ')']) {
        let words: Vec<_> = terms::words(command).skip_while(|word| precedes_program(word)).collect();
        let Some((program, arguments)) = words.split_first() else { continue };
        let value_of = |flag: &str| arguments.iter().skip_while(|word| *word != flag).nth(1);
        let operand = arguments.iter().find(|word| !word.starts_with('-'));
        let named = match (program.as_str(), operand) {
            ("cd", Some(next)) => {
                folder = within(&folder, next);
                continue;
            }
            ("make", _) => {
                let names = value_of("-f").map_or(vec!["GNUmakefile", "makefile", "Makefile"], |file| vec![file]);
                names.iter().map(|name| within(value_of("-C").map_or("", String::as_str), name)).collect()
            }
            ("just", _) => ["justfile", "Justfile", ".justfile"].map(String::from).into(),
            (name, Some(operand)) if is_in(INTERPRETERS, name) => {
                value_of("-c").map_or_else(|| vec![operand.clone()], |line| scripts_of(line))
            }
            _ => vec![program.clone()],
        };
        scripts.extend(named.iter().map(|name| within(&folder, name)));
    }
    scripts.retain(|script| !script.starts_with('/') && !script.contains(".."));
    scripts
}

/// A wrapper, or an option, setting or duration of one.
fn precedes_program(word: &str) -> bool {
    let is_duration = word.trim_end_matches(['s', 'm', 'h']).parse::<f64>().is_ok();
    is_in(WRAPPERS, word) || word.starts_with('-') || word.contains('=') || is_duration
}

fn within(folder: &str, path: &str) -> String {
    let whole = if folder.is_empty() || path.starts_with('/') { path.into() } else { format!("{folder}/{path}") };
    let names: Vec<_> = whole.trim_end_matches('/').split('/').filter(|name| *name != ".").collect();
    names.join("/")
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
