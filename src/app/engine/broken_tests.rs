//! Which tests a turn has broken.

use crate::goal::decide::CheckResult;
use crate::store::snapshots::Snapshots;
use crate::sys::log::OrLog;

/// The tests that fail in `results` and passed in the run before. Keeps this run for the next comparison.
pub(super) fn find(snapshots: &Snapshots, results: &[CheckResult]) -> Vec<String> {
    let suites: Vec<_> =
        results.iter().filter_map(|result| Some((&result.run.command, result.suite.as_ref()?))).collect();
    if suites.is_empty() {
        return Vec::new();
    }
    let mut last = snapshots.last_suites().unwrap_or_else(|| snapshots.suites());
    let mut broken = Vec::new();
    for (command, suite) in suites {
        if let Some(before) = last.get(command) {
            broken.extend(suite.broken_since(before).cloned());
        }
        // A build that fails says nothing of the tests.
        if suite.counts.ran() > 0 {
            last.insert(command.clone(), suite.clone());
        }
    }
    snapshots.save_last_suites(&last).or_log("keep the names of the tests");
    broken
}
