use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::limits::{Limits, Resource};
use super::metric::Metric;
use super::{Unknown, amount, format, text};

/// How the goal is proven, and how much it may cost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Terms {
    /// Shell commands that must exit 0 at the worktree's root.
    pub checks: Vec<String>,
    pub check_timeout_seconds: u64,
    /// Patterns, in `.gitignore` syntax, of files that must not change.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub protect: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metric: Option<Metric>,
    pub limits: Limits,
    pub judge: Judge,
    /// The user has the last word.
    #[serde(skip_serializing_if = "format::is_default")]
    pub review: bool,
    /// The goal's changes are committed at the finish.
    #[serde(skip_serializing_if = "format::is_default")]
    pub commit: bool,
    #[serde(skip_serializing_if = "format::is_default")]
    pub read: Read,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// Which of the terms were read from the objective's words. A new objective takes these away with it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Read {
    /// These get no more rights than the worker has.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub protect: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub limits: Vec<Resource>,
    /// The files of requirements that the objective names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub specification: Vec<String>,
    /// `--check none` was stated, so no check is read.
    #[serde(skip_serializing_if = "format::is_default")]
    pub checks_off: bool,
    #[serde(skip_serializing_if = "format::is_default")]
    pub protect_off: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Judge {
    /// `auto`, `off` or the name of a host.
    Named(String),
    /// A shell command that gets the packet on stdin.
    Command { command: String },
}

impl Default for Terms {
    fn default() -> Self {
        Self {
            checks: Vec::new(),
            check_timeout_seconds: 600,
            protect: Vec::new(),
            metric: None,
            limits: Limits::default(),
            judge: Judge::Named(Judge::AUTO.into()),
            review: false,
            commit: false,
            read: Read::default(),
            unknown: Unknown::new(),
        }
    }
}

impl Judge {
    pub const AUTO: &str = "auto";
    pub const OFF: &str = "off";

    pub fn is(&self, name: &str) -> bool {
        matches!(self, Self::Named(own) if own == name)
    }

    /// Whether the terms themselves say which program to start.
    pub fn is_explicit(&self) -> bool {
        !self.is(Self::AUTO) && !self.is(Self::OFF)
    }
}

impl fmt::Display for Judge {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => formatter.write_str(name),
            Self::Command { command } => write!(formatter, "`{command}`"),
        }
    }
}

impl Terms {
    /// Whether these terms start a program or rest on a record of the user's.
    pub fn need_approval(&self) -> bool {
        !self.checks.is_empty()
            || !self.protect.is_empty()
            || self.metric.is_some()
            || self.judge.is_explicit()
            || self.commit
    }

    /// Whether there is anything to run before the work.
    pub fn have_commands(&self) -> bool {
        !self.checks.is_empty() || self.metric.is_some()
    }

    pub fn without_what_was_read(&self, defaults: &Self) -> Self {
        let mut terms = self.clone();
        terms.checks.retain(|check| !self.read.checks.contains(check));
        terms.protect.retain(|pattern| !self.read.protect.contains(pattern));
        self.read.limits.iter().for_each(|resource| terms.limits.set(*resource, defaults.limits.of(*resource)));
        terms.read = Read { checks_off: self.read.checks_off, protect_off: self.read.protect_off, ..Read::default() };
        terms
    }

    /// One line for each term that is not as it was `before`. Commands appear whole, since the user approves them.
    pub fn changes_from(&self, before: &Self) -> Vec<String> {
        let changed = before.described().into_iter().zip(self.described()).filter(|(old, new)| old != new);
        changed.map(|((name, old), (_, new))| format!("{name}: {} → {}", old.0, new.0)).collect()
    }

    /// Each term's wording, beside a number or list that tells apart values worded alike.
    fn described(&self) -> [(&'static str, (String, String)); 11] {
        fn term(shown: String, exact: impl fmt::Debug) -> (String, String) {
            (shown, format!("{exact:?}"))
        }
        let Self { checks, protect, metric, limits, judge, review, commit, check_timeout_seconds: timeout, .. } = self;
        let origin = if self.read.checks.is_empty() { "" } else { " (read from the objective)" };
        [
            ("checks", term(quoted(checks) + origin, (checks, &self.read.checks))),
            ("check timeout", term(amount::duration(*timeout), timeout)),
            ("protected", term(quoted(protect), protect)),
            ("score", term(metric.as_ref().map_or_else(|| "none".into(), Metric::to_string), metric)),
            ("turn limit", term(limits.turns.describe(|turns| text::count(turns, "turn")), limits.turns)),
            ("time limit", term(limits.seconds.describe(amount::duration), limits.seconds)),
            ("token limit", term(limits.tokens.describe(amount::tokens), limits.tokens)),
            ("cost limit", term(limits.microdollars.describe(amount::dollars), limits.microdollars)),
            ("judge", term(judge.to_string(), judge)),
            ("review", term(if *review { "on" } else { "off" }.into(), review)),
            ("commit", term(if *commit { "on" } else { "off" }.into(), commit)),
        ]
    }
}

/// `` `a`, `b` ``, or `none`.
pub fn quoted(items: &[String]) -> String {
    if items.is_empty() { "none".into() } else { format!("`{}`", items.join("`, `")) }
}

/// The words of a shell command from its program on, as far as they can be told without a shell.
pub fn words(command: &str) -> impl Iterator<Item = String> {
    let is_assignment = |word: &String| {
        word.split_once('=').is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
    };
    shlex::Shlex::new(command).skip_while(is_assignment)
}
