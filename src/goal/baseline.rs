//! How things stood when the goal was set.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::decide::CheckResult;
use super::gap::Gap;
use super::handover::Names;
use super::progress::Checked;
use super::suite::Counts;
use super::verification::CheckRun;
use super::{Goal, text};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Baseline {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// Unix time in milliseconds, by the clock that stamps files.
    pub time_ms: i64,
    /// The git tree of the files, in goal-state's own store.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<String>,
    /// The tree is too large to keep, so its changes go unseen.
    #[serde(skip_serializing_if = "super::format::is_default")]
    pub too_large: bool,
    /// A digest of the protected files' names and contents.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protected: Option<String>,
    /// Each check that was run before the work began.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<FirstRun>,
    /// A digest of each check's script, in a goal that was set before there were snapshots.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub scripts: BTreeMap<String, String>,
}

/// What a check said before the work began.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FirstRun {
    #[serde(flatten)]
    pub run: CheckRun,
    /// Absent if its output is not that of a known test runner.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests: Option<Counts>,
}

impl Baseline {
    pub fn time_ns(&self) -> i64 {
        self.time_ms.saturating_mul(1_000_000)
    }
}

impl FirstRun {
    pub fn of(result: &CheckResult) -> Self {
        Self { run: result.run.clone(), tests: result.suite.as_ref().map(|suite| suite.counts) }
    }

    /// `fails now (2 of 9 tests)`, or `already passes`.
    pub fn as_of_now(&self) -> String {
        self.worded("already passes", "fails now")
    }

    pub fn as_of_then(&self) -> String {
        self.worded("passed at the start", "failed at the start")
    }

    fn worded(&self, passes: &str, fails: &str) -> String {
        match (self.run.passed(), self.tests) {
            (true, Some(tests)) if tests.failed > 0 => {
                format!("{passes}, though it reports {}", text::count(tests.failed, "failing test"))
            }
            (true, Some(tests)) => format!("{passes} ({})", text::count(tests.ran(), "test")),
            (true, None) => passes.into(),
            (false, Some(tests)) if tests.failed > 0 => {
                format!("{fails} ({} of {})", tests.failed, text::count(tests.ran(), "test"))
            }
            (false, _) => fails.into(),
        }
    }
}

impl Goal {
    /// A file of the original skill has none, and began when it was created.
    pub fn start(&self) -> Baseline {
        let created = || Baseline { time_ms: self.created_at.unix() * 1000, ..Baseline::default() };
        self.baseline.clone().unwrap_or_else(created)
    }

    /// `None` if the check was cut off then, or was added once the work had begun.
    pub fn first_run(&self, check: &str) -> Option<&FirstRun> {
        self.baseline.as_ref()?.checks.iter().find(|first| first.run.command == check)
    }

    /// What the tests of all checks said at the start.
    pub fn first_tests(&self) -> Option<Counts> {
        Counts::total(self.terms.checks.iter().filter_map(|check| self.first_run(check)?.tests))
    }

    /// Keeps what the checks said of the files with this `digest`, and leaves their failures for the next brief.
    pub fn record_baseline(&mut self, results: &[CheckResult], digest: Option<&str>) {
        let mut baseline = self.start();
        baseline.checks.retain(|first| self.terms.checks.contains(&first.run.command));
        for result in results.iter().filter(|result| self.first_run(&result.run.command).is_none()) {
            baseline.checks.push(FirstRun::of(result));
        }
        self.baseline = Some(baseline);
        self.handover.failing = Names::of_failing_tests(results);
        self.progress.missing.retain(|gap| !matches!(gap, Gap::Check { .. }));
        self.progress.missing.extend(results.iter().filter_map(Gap::of_check));
        if results.iter().map(|result| &result.run.command).eq(&self.terms.checks) {
            self.progress.exit_codes = results.iter().map(|result| result.run.exit_code).collect();
            self.progress.checked = Some(Checked::new(results, digest, self.usage.seconds));
        }
    }
}
