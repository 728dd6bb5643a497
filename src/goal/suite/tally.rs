//! What one runner has said so far.

use std::collections::BTreeSet;

use super::runners::{Runner, Says};
use super::{Counts, Suite};

/// Bounds the memory that one runner's names of one kind take.
const MOST_NAMES: usize = 50_000;

#[derive(Default)]
pub(super) struct Tally {
    /// It printed a line that only a runner prints. Ticks and crosses alone could be anybody's.
    pub spoke: bool,
    suite: Suite,
    /// By its summaries, if they have counts.
    summed: Option<Counts>,
    /// Where a summary gives the number of all tests, and maybe not of those that passed.
    total: Option<u64>,
    /// By the lines for single tests.
    listed: Counts,
    lettered: Counts,
    planned: u64,
    open_runs: u64,
    groups: BTreeSet<String>,
    /// What the summaries count as failed tests, though they are none.
    miscounted: BTreeSet<String>,
    detailed: Vec<String>,
    next: Option<String>,
    last: Option<(Says, String)>,
}

impl Tally {
    pub fn hear(&mut self, says: Says, name: Option<String>, counts: Option<&str>) {
        self.spoke |= matches!(says, Says::Begin | Says::End | Says::Plan | Says::Letters);
        match says {
            Says::Begin => self.open_runs += 1,
            Says::End => {
                self.open_runs = self.open_runs.saturating_sub(1);
                self.sum(counts);
            }
            Says::Count => {
                self.spoke |= counts.is_none();
                self.sum(counts);
            }
            Says::Plan => {
                self.open_runs = self.open_runs.saturating_sub(1);
                self.planned = self.planned.saturating_add(counts.and_then(number).unwrap_or(0));
            }
            Says::Letters => self.lettered += letters(counts.unwrap_or_default()),
            Says::Passed | Says::Failed | Says::Skipped => self.result(says, name),
            Says::Details => self.detailed.extend(name.filter(|_| self.detailed.len() < MOST_NAMES)),
            Says::Next => self.next = name,
            Says::Group => self.group(name),
            Says::Broken => self.suite.broken += 1,
            Says::BrokenAndCounted => {
                let name = name.unwrap_or_else(|| self.miscounted.len().to_string());
                keep(&mut self.miscounted, name);
            }
            Says::StoppedEarly => self.suite.stopped_early = true,
            Says::Nothing => {}
        }
    }

    fn result(&mut self, says: Says, name: Option<String>) {
        let announced = self.next.take();
        let name = name.or(announced);
        if name.as_ref().is_some_and(|name| self.groups.contains(name)) {
            return;
        }
        let (count, names) = self.of_kind(says);
        if name.clone().is_none_or(|name| keep(names, name)) {
            *count += 1;
        }
        self.last = name.map(|name| (says, name));
    }

    fn group(&mut self, name: Option<String>) {
        if let Some(name) = name {
            keep(&mut self.groups, name);
        } else if let Some((says, name)) = self.last.take() {
            let (count, names) = self.of_kind(says);
            *count = count.saturating_sub(1);
            names.remove(&name);
        }
    }

    fn of_kind(&mut self, says: Says) -> (&mut u64, &mut BTreeSet<String>) {
        match says {
            Says::Passed => (&mut self.listed.passed, &mut self.suite.passed),
            Says::Failed => (&mut self.listed.failed, &mut self.suite.failed),
            _ => (&mut self.listed.skipped, &mut self.suite.skipped),
        }
    }

    /// Adds items such as `2 passed (1 slow)`, `skipped=1`, `Errors: 0` or a bare `ok`.
    fn sum(&mut self, items: Option<&str>) {
        for item in items.iter().flat_map(|items| items.split([',', ';', '|'])) {
            let item = item.split('(').next().unwrap_or(item);
            let label = item.trim_matches(|c: char| !c.is_ascii_alphabetic()).to_ascii_lowercase();
            let summed = self.summed.get_or_insert_default();
            let counters = match label.as_str() {
                "passed" | "passing" | "pass" | "xpassed" | "ok" => vec![&mut summed.passed],
                "failed" | "failing" | "fail" | "failure" | "failures" | "error" | "errors" | "cancelled"
                | "timed out" => vec![&mut summed.failed],
                "skipped" | "skip" | "ignored" | "pending" | "todo" | "xfailed" | "expected failures"
                | "expected fail" => vec![&mut summed.skipped],
                "deselected" | "filtered out" => vec![&mut summed.skipped, &mut self.suite.filtered],
                "test" | "tests" | "tests run" | "example" | "examples" => vec![self.total.get_or_insert(0)],
                _ => Vec::new(),
            };
            for counter in counters {
                *counter = counter.saturating_add(number(item).unwrap_or(1));
            }
        }
    }

    pub fn finish(self, runner: &Runner) -> Suite {
        let mut suite = self.suite;
        let miscounted = self.miscounted.len() as u64;
        let mut counts =
            self.summed.unwrap_or(if self.lettered == Counts::default() { self.listed } else { self.lettered });
        counts.failed = counts.failed.saturating_sub(miscounted);
        if runner.counts_subtests && !suite.failed.is_empty() {
            counts.failed = suite.failed.len() as u64;
        }
        if let Some(total) = self.total {
            let ran = total.saturating_sub(counts.skipped).saturating_sub(miscounted);
            counts.failed = counts.failed.min(ran);
            counts.passed = ran - counts.failed;
        }
        suite.unnamed = counts.passed.saturating_sub(self.listed.passed);
        if suite.passed.len() as u64 > counts.passed {
            // Something else printed lines of the same look, and can't be told from the tests.
            suite.passed.clear();
            suite.unnamed = counts.passed;
        }
        if counts.failed == 0 {
            suite.failed.clear();
        } else if suite.failed.is_empty() {
            suite.failed.extend(self.detailed.into_iter().take(counts.failed as usize));
        }
        suite.counts = counts;
        suite.broken += miscounted;
        suite.cut_off = self.open_runs > 0 || self.planned > counts.ran().saturating_add(counts.skipped);
        suite
    }
}

/// Whether there was room for the name.
fn keep(names: &mut BTreeSet<String>, name: String) -> bool {
    let has_room = names.len() < MOST_NAMES;
    if has_room {
        names.insert(name);
    }
    has_room
}

fn number(text: &str) -> Option<u64> {
    text.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

fn letters(line: &str) -> Counts {
    let count = |letters: [char; 2]| line.matches(letters).count() as u64;
    Counts { passed: count(['.', 'X']), failed: count(['F', 'E']), skipped: count(['s', 'x']) }
}
