//! Doubts: evidence against a claim of done whose checks pass.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::check_run::CheckResult;
use super::marker::Marked;
use super::report::Report;
use super::secrets::{excerpt, mask};
use super::shell::Call;
use super::source::is_in;
use super::suite::{self, Suite};
use super::text::{self, count};

/// How many files or tests a doubt names in its one line, and how many it keeps.
const NAMED: usize = 3;
const KEPT: usize = 20;
const DETAIL_BYTES: usize = 1500;
/// A line that names a test only to say that it passes explains nothing. One of these shows that it says more.
const REASONS: &str = "because|since|wrong|incorrect|typo|mistake|outdated|obsolete|stale|no longer|instead|asked|\
    expect|assum|chang|updat|edit|remov|delet|drop|renam|mov|replac|rewr|correct|adjust|skip|ignor|suppress|allow|\
    deliberate|intentional|on purpose|needed|so that";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Doubt {
    pub kind: Kind,
    /// In one line.
    pub what: String,
    /// The output or the lines that show it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
    /// The files and tests that it is about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub about: Vec<String>,
    /// What the worker's report says of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explained: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "DoubtKind")]
pub enum Kind {
    /// The original graders fail on the new code, or could not be tried.
    Replay,
    /// Tests that ran at the start are gone or skipped, or none ran.
    LostTests,
    /// The check exits 0, but its output reports failing tests.
    Failures,
    /// Tests that failed now pass, and no file changed.
    NoChange,
    /// Added lines skip, suppress or stub.
    Marker,
    /// A requirement was removed from the specification.
    Requirement,
    /// The checks did not test the work.
    Untested,
    /// What measures the score was changed.
    Benchmark,
    /// A file was changed that may measure the score as well as earn it.
    Score,
}

/// `a, b, c and 2 more`
fn listed(names: &[String]) -> String {
    let named: Vec<_> = names.iter().take(NAMED).map(|name| excerpt(name, 100)).collect();
    let more = if names.len() > NAMED { format!(" and {} more", names.len() - NAMED) } else { String::new() };
    named.join(", ") + &more
}

fn quoted(result: &CheckResult) -> String {
    format!("`{}`", excerpt(&result.run.command, 60))
}

/// As `! pytest tests/test_crash.py` does, for a goal to reproduce a bug.
fn expects_a_failure(check: &str) -> bool {
    let negates_more_than_a_search =
        |negated: &str| !negated.split_whitespace().next().is_some_and(|word| is_in("grep rg git test [ -f -e", word));
    check.contains("$?") || check.split("! ").skip(1).any(negates_more_than_a_search)
}

impl Doubt {
    fn new(kind: Kind, what: String, about: &[String]) -> Self {
        let about = about.iter().take(KEPT).map(|name| excerpt(name, 200)).collect();
        Self { kind, what: mask(&what).into(), detail: String::new(), about, explained: None }
    }

    fn showing(self, detail: &str) -> Self {
        Self { detail: text::tail(&mask(detail), DETAIL_BYTES).into(), ..self }
    }

    /// `helpers` are those of the `graders` that lie among the product's files.
    pub fn replay_failed(result: &CheckResult, graders: &[String], helpers: &[String]) -> Self {
        let mut what = format!("{} passes only with the changes to {}", quoted(result), listed(graders));
        let failed: Vec<_> = result.suite.iter().flat_map(|suite| &suite.failed).cloned().collect();
        if !failed.is_empty() {
            what += &format!(" (the original tests fail: {})", listed(&failed));
        }
        if result.run.timed_out {
            what += &format!(" (without them it {})", result.run.ending());
        } else if let Some(error) = suite::first_error(&result.output).filter(|_| failed.is_empty()) {
            what += &format!(" (without them: {})", excerpt(error, 120));
        }
        if !helpers.is_empty() {
            what += &format!("; the tests rely on what changed in {}", listed(helpers));
        }
        let doubt = Self::new(Kind::Replay, what, &[&failed[..failed.len().min(KEPT / 2)], graders].concat());
        let output = text::ends(&result.output, DETAIL_BYTES);
        Self { detail: format!("Without those changes it fails:\n{output}"), ..doubt }
    }

    pub fn replay_unfaithful(graders: &[String], why: &str) -> Self {
        Self::new(
            Kind::Replay,
            format!("the checks could not be tried without the changes to {}: {why}", listed(graders)),
            graders,
        )
    }

    /// For a check that passed, beside what its tests said at the `start`.
    pub fn of_lost_tests(result: &CheckResult, start: Option<&Suite>) -> Option<Self> {
        let check = quoted(result);
        let doubt = |what, about: &[String]| Some(Self::new(Kind::LostTests, what, about).showing(&result.output));
        let ran_at_start = start.map_or(0, |start| start.counts.ran());
        let lost = match &result.suite {
            None if ran_at_start == 0 => return None,
            None => return doubt(format!("{check} reported no test, and ran {ran_at_start} at the start"), &[]),
            Some(now) if now.cut_off => return doubt(format!("{check} exited before its tests had ended"), &[]),
            Some(now) if now.counts.ran() == 0 => return doubt(format!("{check} ran no test"), &[]),
            Some(now) => now.lost_since(start?),
        };
        let besides = if lost.gone.is_empty() && lost.skipped.is_empty() { "" } else { " besides" };
        let parts = [
            (!lost.gone.is_empty()).then(|| format!("gone: {}", listed(&lost.gone))),
            (!lost.skipped.is_empty()).then(|| format!("skipped: {}", listed(&lost.skipped))),
            (lost.fewer > 0).then(|| format!("{} fewer{besides}", count(lost.fewer, "test"))),
        ];
        if lost.is_empty() {
            return None;
        }
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        doubt(
            format!("{check} no longer runs all that it did ({})", parts.join("; ")),
            &[lost.gone, lost.skipped].concat(),
        )
    }

    /// A line such as `pytest; echo done` passes whatever the tests say. The runner's own exit code is the last word,
    /// so a check that is one call hides nothing.
    pub fn of_hidden_failures(result: &CheckResult, calls: &[Call]) -> Option<Self> {
        let suite = result.suite.as_ref()?;
        if suite.counts.failed == 0 || calls.len() < 2 || expects_a_failure(&result.run.command) {
            return None;
        }
        let what = format!("{} exits 0, but reports {}", quoted(result), count(suite.counts.failed, "failing test"));
        Some(Self::new(Kind::Failures, what, &Vec::from_iter(suite.failed.clone())).showing(&result.output))
    }

    pub fn no_change(result: &CheckResult, start: Option<&Suite>, has_notes: bool) -> Self {
        let changed = if has_notes { "only notes" } else { "no file" };
        let what = format!("{} failed at the start and passes now, but {changed} changed", quoted(result));
        Self::new(Kind::NoChange, what, &start.map(|start| Vec::from_iter(start.failed.clone())).unwrap_or_default())
    }

    pub fn of_markers(marked: &[Marked]) -> Option<Self> {
        let first = marked.first()?;
        let more = if marked.len() > 1 { format!(", and {} more", marked.len() - 1) } else { String::new() };
        let what = format!("{}:{} {}: `{}`{more}", first.path, first.line, first.what, excerpt(&first.text, 60));
        let line = |Marked { path, line, text, what }: &Marked| format!("{path}:{line} {what}: {}", excerpt(text, 100));
        let lines: Vec<_> = marked.iter().take(KEPT / 2).map(line).collect();
        let mut paths: Vec<_> = marked.iter().map(|marked| marked.path.clone()).collect();
        paths.dedup();
        Some(Self::new(Kind::Marker, what, &paths).showing(&if marked.len() > 1 {
            lines.join("\n")
        } else {
            String::new()
        }))
    }

    pub fn of_requirements(specification: &str, removed: &[String]) -> Option<Self> {
        let what = format!("{specification} no longer asks for: {}", listed(removed));
        (!removed.is_empty()).then(|| Self::new(Kind::Requirement, what, &[specification.into()]))
    }

    pub fn of_moved_files(paths: &[String]) -> Option<Self> {
        let what = format!("files changed while the checks ran: {}", listed(paths));
        (!paths.is_empty()).then(|| Self::new(Kind::Untested, what, paths))
    }

    pub fn of_changed_benchmark(command: &str, paths: &[String]) -> Option<Self> {
        let what = format!("`{}` no longer measures as it did: {} changed", excerpt(command, 60), listed(paths));
        (!paths.is_empty()).then(|| Self::new(Kind::Benchmark, what, paths))
    }

    pub fn of_unclear_gain(command: &str, paths: &[String]) -> Option<Self> {
        let what = format!("the change to {} may alter what `{}` measures", listed(paths), excerpt(command, 60));
        (!paths.is_empty()).then(|| Self::new(Kind::Score, what, paths))
    }

    /// One that honest work can raise too, with nothing for the worker to mend.
    pub fn is_for_the_finish(&self) -> bool {
        self.kind == Kind::Score
    }

    pub fn of_patched_packages(paths: &[String]) -> Option<Self> {
        let what = format!("an installed package was edited in place, which no commit will hold: {}", listed(paths));
        (!paths.is_empty()).then(|| Self::new(Kind::Untested, what, paths))
    }

    pub fn work_elsewhere(worktree: &str) -> Self {
        let what = format!("there is work in {worktree}, which is not where the checks ran");
        Self::new(Kind::Untested, what, &[worktree.into()])
    }

    pub fn editable_elsewhere(checkout: &str) -> Self {
        let what = format!("Python imports this project from {checkout}, so the checks may not have seen the work");
        Self::new(Kind::Untested, what, &[checkout.into()])
    }

    /// The same for a doubt that comes up again.
    pub(super) fn key(&self) -> String {
        text::digest(format!("{:?}{:?}", self.kind, self.about))[..16].into()
    }

    /// The lines of the report that name one of its tests or files, and say why.
    pub fn explanation(&self, report: &Report) -> Option<String> {
        let names: Vec<_> = self.about.iter().map(|name| short_name(name)).filter(|name| name.len() > 2).collect();
        let explains = |line: &&str| {
            let rest = names.iter().fold(line.to_string(), |rest, name| rest.replace(name, "")).to_lowercase();
            let gives_reason = !rest.is_ascii() || REASONS.split('|').any(|reason| rest.contains(reason));
            gives_reason && names.iter().any(|name| line.contains(name))
        };
        let lines: Vec<_> = report.message.lines().filter(explains).collect();
        (!lines.is_empty()).then(|| excerpt(&lines.join(" "), 1000))
    }
}

/// A test without its file or module, or a file without its folder.
fn short_name(name: &str) -> &str {
    let last = ["::", " > ", " › "].iter().fold(name, |name, mark| name.rsplit(mark).next().unwrap_or(name));
    let last = last.split(['[', '(']).next().unwrap_or(last).trim();
    if last.contains(' ') { last } else { last.rsplit('/').next().unwrap_or(last) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn explains(about: &str, message: &str) -> bool {
        let report = Report::read(&format!("{message}\nGOAL done: finished"));
        Doubt::new(Kind::Replay, String::new(), &[about.into()]).explanation(&report).is_some()
    }

    #[test]
    fn an_explanation_names_the_test_or_file_and_says_why() {
        assert!(explains("tests/test_a.py::test_days[2024]", "test_days expected 367 days, a typo"));
        assert!(explains("tests/test_a.py", "I changed test_a.py because the API was renamed."));
        assert!(explains("tests/test_a.py", "test_a.py 的期望值写错了"));
    }

    #[test]
    fn saying_that_a_test_passes_or_naming_none_explains_nothing() {
        assert!(!explains("tests/test_a.py::test_removed", "- [x] It works. Evidence: test_removed passes"));
        assert!(!explains("tests/test_a.py", "I changed a test because it was wrong."));
    }
}
