//! Telling the user's changes from the goal's: what changes while no turn is running is the user's.

use std::collections::HashSet;

use bstr::BString;

use super::work::WorkView;
use crate::sys::log::OrLog;

/// The files that changed, by when they did.
#[derive(Default)]
pub(super) struct Authors {
    in_turns: HashSet<BString>,
    between_turns: HashSet<BString>,
    /// Of those, the ones that were new.
    added_between_turns: HashSet<BString>,
}

impl Authors {
    pub fn of(view: &WorkView) -> Self {
        let mut authors = Self::default();
        if !view.is_for_commit {
            return authors;
        }
        for step in view.snapshots.timeline().steps() {
            let differences = view.snapshots.objects.differences_between(step.before, step.after);
            for file in differences.or_log("compare two snapshots").unwrap_or_default() {
                if !step.is_between_turns {
                    authors.in_turns.insert(file.path);
                    continue;
                }
                // Such as the lock file that the checks' first run made.
                let is_output = view.tracking.written_by_checks.contains_key(&file.path);
                if file.before.is_none() && !is_output && !authors.in_turns.contains(&file.path) {
                    authors.added_between_turns.insert(file.path.clone());
                }
                authors.between_turns.insert(file.path);
            }
        }
        authors
    }

    pub fn is_users_alone(&self, path: &BString) -> bool {
        self.between_turns.contains(path) && !self.in_turns.contains(path)
    }

    pub fn is_added_by_user(&self, path: &BString) -> bool {
        self.added_between_turns.contains(path)
    }
}
