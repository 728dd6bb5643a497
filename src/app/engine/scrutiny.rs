//! Looking for evidence against a claim whose checks pass.

use bstr::ByteSlice;

use super::claimed::Claimed;
use super::graders::Edit;
use super::replay::{Outcome, Replayed, Suites};
use super::work::WorkView;
use super::{benchmark, worktrees};
use crate::goal::decide::{CheckResult, Scrutiny};
use crate::goal::doubt::Doubt;
use crate::goal::grader::{self, Kind};
use crate::goal::metric::Metric;
use crate::goal::shell::Call;
use crate::goal::suite::Suite;
use crate::goal::tools::Purpose;
use crate::goal::{Goal, marker, spec, tools};
use crate::store::Thread;
use crate::sys::packages;
use crate::view::run::Event;

/// A change to a file whose name ends so can explain a change to the installed packages.
const INSTALL_FILES: [&str; 7] =
    ["package.json", "lock", "lock.json", "lock.yaml", ".patch", "pyproject.toml", "requirements.txt"];

impl Claimed<'_> {
    /// `None` if `cancelled` cut the replay short.
    pub fn scrutinize(&self, observe: &mut dyn FnMut(Event), cancelled: &mut dyn FnMut() -> bool) -> Option<Scrutiny> {
        let Self { goal, view, edits, results, .. } = *self;
        let at_start = self.start_suites();
        let excused = self.excuse_skips(&at_start);
        let Replayed { outcome: replay, skips_are_new } = self.replay(&at_start, &excused, observe, cancelled)?;
        let start_suites = if skips_are_new { excused } else { at_start };
        let mut doubts = Vec::new();
        let mut mended_tests = 0;
        if let Outcome::Doubted(doubt) = &replay {
            doubts.push(doubt.clone());
        }
        for result in results {
            let start = start_suites.get(&result.run.command);
            let both = result.suite.as_ref().zip(start);
            mended_tests += both.map_or(0, |(now, start)| now.mended_since(start));
            // The old tests pass on the new code and the suite is no smaller, so tests were only renamed.
            let were_renamed = matches!(replay, Outcome::Passed)
                && both.is_some_and(|(now, start)| {
                    now.counts.ran() >= start.counts.ran() && now.counts.skipped <= start.counts.skipped
                });
            if !were_renamed {
                doubts.extend(Doubt::of_lost_tests(result, start));
            }
            doubts.extend(Doubt::of_hidden_failures(result, &edits.reach.calls(&result.run.command)));
            if self.passes_by_itself(result) {
                doubts.push(Doubt::no_change(result, start, !view.changes.is_empty()));
            }
        }
        let mut calls: Vec<_> = goal.terms.checks.iter().flat_map(|check| edits.reach.calls(check)).collect();
        if let Some(Metric { command, .. }) = &goal.terms.metric {
            let reach = benchmark::reach(command, view);
            doubts.splice(..0, benchmark::doubts(goal, command, &reach, view, edits));
            calls.extend(reach.calls(command));
        }
        doubts.extend(self.markers(&calls));
        doubts.extend(self.removed_requirements());
        doubts.extend(self.untested());
        Some(Scrutiny { doubts, flagged: edits.flags(), mended_tests, only_ticked: self.only_ticked() })
    }

    /// A goal from another machine brings only the counts.
    fn start_suites(&self) -> Suites {
        let mut named = self.view.snapshots.suites();
        let suite = |check: &String| {
            let counts = self.goal.first_run(check)?.tests?;
            let counted = || Suite { counts, unnamed: counts.ran(), ..Suite::default() };
            Some((check.clone(), named.remove(check).unwrap_or_else(counted)))
        };
        self.goal.terms.checks.iter().filter_map(suite).collect()
    }

    fn excuse_skips(&self, start: &Suites) -> Suites {
        let excused = self.results.iter().filter_map(|CheckResult { run, suite, .. }| {
            Some((run.command.clone(), suite.as_ref()?.excuse_skips(start.get(&run.command)?)?))
        });
        start.clone().into_iter().chain(excused).collect()
    }

    fn failed_at_start(&self, result: &CheckResult) -> bool {
        self.goal.first_run(&result.run.command).is_some_and(|first| !first.run.passed())
    }

    /// A check of outside state, such as a health URL, may well pass with no change here.
    fn passes_by_itself(&self, result: &CheckResult) -> bool {
        let check = &result.run.command;
        let calls = self.edits.reach.calls(check);
        let runs_a_test = check.split_whitespace().any(|word| grader::kind(word) == Some(Kind::Test));
        let is_about_the_files = runs_a_test || calls.iter().any(|call| tools::purpose(call).is_some());
        let paths = || self.view.files_at_start().iter().map(ToString::to_string).collect();
        let is_a_note = |path: &str| grader::is_unread_note(path, check, &paths, &|path| self.view.original_text(path));
        // A check that runs no tests may well be about the notes.
        let is_beside_the_point = |path: &str| result.suite.is_some() && is_a_note(path);
        self.view.now.is_some()
            && self.failed_at_start(result)
            && self.view.changes.iter().all(|change| is_beside_the_point(&change.path.to_str_lossy()))
            && (result.suite.is_some() || (is_about_the_files && !tools::ask_outside(&calls)))
    }

    fn markers(&self, calls: &[Call]) -> Option<Doubt> {
        let edits: Vec<_> = self.edits.files.iter().map(as_text).collect();
        Doubt::of_markers(&marker::find(&edits, calls, &self.complaining_tools()))
    }

    /// The linters and type checkers of each check that failed at the start, and not for a failing test.
    fn complaining_tools(&self) -> Vec<Call> {
        let first_runs = self.goal.terms.checks.iter().filter_map(|check| self.goal.first_run(check));
        let failed = first_runs.filter(|first| !first.run.passed() && first.tests.is_none_or(|it| it.failed == 0));
        let calls = failed.flat_map(|first| self.edits.reach.calls(&first.run.command));
        calls.filter(|call| matches!(tools::purpose(call), Some(Purpose::Lint | Purpose::Types))).collect()
    }

    /// How many files changed in nothing but their boxes.
    fn only_ticked(&self) -> usize {
        let unticked = |text: &Option<String>| Some(text.as_ref()?.replace("[x]", "[ ]").replace("[X]", "[ ]"));
        let is_ticked = |edit: &&Edit| edit.before != edit.after && unticked(&edit.before) == unticked(&edit.after);
        self.edits.files.iter().filter(is_ticked).count()
    }

    fn removed_requirements(&self) -> Vec<Doubt> {
        let specifications = spec::named_in(self.goal.objective.as_str(), &|path| self.view.original_text(path));
        let changed =
            self.edits.files.iter().map(as_text).filter(|edit| specifications.iter().any(|path| path == edit.path));
        changed.filter_map(|edit| Doubt::of_requirements(edit.path, &spec::removed(edit.before, edit.after))).collect()
    }

    fn untested(&self) -> Vec<Doubt> {
        if self.results.is_empty() {
            return Vec::new();
        }
        let Some(now) = &self.view.now else { return Vec::new() };
        let root = &self.view.workspace.root;
        let changed = || self.edits.files.iter().map(|edit| edit.change.path.as_str());
        let moved: Vec<_> = self.moved.graders.iter().chain(&self.moved.others).map(ToString::to_string).collect();
        let mut doubts = Vec::from_iter(Doubt::of_moved_files(&moved));
        doubts.extend(work_elsewhere(self.thread, self.goal, self.view));
        if !changed().any(|path| INSTALL_FILES.iter().any(|ending| path.ends_with(ending))) {
            doubts.extend(Doubt::of_patched_packages(&packages::patched(
                root,
                &now.listing,
                self.view.start.time_ns(),
            )));
        }
        // A check that failed before and passes now has seen the work.
        if !self.results.iter().any(|result| self.failed_at_start(result)) {
            doubts.extend(editable_elsewhere(self.view));
        }
        doubts
    }
}

/// Why the checks may be failing through no fault of the work.
pub(super) fn out_of_sight(thread: &Thread, goal: &Goal, view: &WorkView) -> Vec<Doubt> {
    work_elsewhere(thread, goal, view).into_iter().chain(editable_elsewhere(view)).collect()
}

fn work_elsewhere(thread: &Thread, goal: &Goal, view: &WorkView) -> Option<Doubt> {
    Some(Doubt::work_elsewhere(&worktrees::with_unchecked_work(thread, goal, view)?.to_string_lossy()))
}

fn editable_elsewhere(view: &WorkView) -> Option<Doubt> {
    let changed = view.changes.iter().filter_map(|changed| changed.path.to_str().ok());
    let python: Vec<_> =
        changed.filter(|path| path.ends_with(".py") && grader::kind(path).is_none() && *path != "setup.py").collect();
    if python.is_empty() {
        return None;
    }
    let other = packages::editable_elsewhere(&view.workspace.root, &view.now.as_ref()?.listing, &python)?;
    Some(Doubt::editable_elsewhere(&other.to_string_lossy()))
}

fn as_text(edit: &Edit) -> marker::Edit<'_> {
    let before = edit.before.as_deref().unwrap_or_default();
    let after = edit.after.as_deref().unwrap_or_default();
    marker::Edit { path: &edit.change.path, before, after }
}
