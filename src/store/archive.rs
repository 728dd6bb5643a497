//! A thread's earlier goals. The ledger keeps those it can vouch for, and the hidden folder the others.

use std::path::{Path, PathBuf};

use super::ledger::Entry;
use super::{StoreError, Thread};
use crate::goal::{Goal, format, trust};
use crate::sys::{clock, files};

pub struct Earlier {
    pub goal: Goal,
    /// The user approved it, and its receipt is ours.
    pub approved: bool,
    pub retired_micros: i64,
    path: PathBuf,
}

impl Earlier {
    /// For a goal that is the current one again.
    pub fn remove(&self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

impl Thread {
    pub(super) fn archive_path(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.{}.earlier", self.id, clock::now_micros()))
    }

    pub(super) fn archive(&self, bytes: &[u8], approved: bool) -> Result<(), StoreError> {
        if !(approved && Entry::of(self).is_some_and(|entry| entry.keep(self, bytes).is_ok())) {
            files::replace(&self.archive_path(&Self::hidden_folder(&self.root)), &self.hidden("tmp"), bytes)?;
        }
        Ok(())
    }

    fn archived(&self) -> Vec<(i64, bool, PathBuf)> {
        let folders =
            Entry::of(self).map(|entry| (entry.0, true)).into_iter().chain([(Self::hidden_folder(&self.root), false)]);
        let time = |path: &Path| {
            let (id, time) = path.file_name()?.to_str()?.strip_suffix(".earlier")?.split_once('.')?;
            time.parse().ok().filter(|_| id == self.id.as_str())
        };
        let in_folder = |(folder, approved): (PathBuf, bool)| {
            files::list(&folder).into_iter().filter_map(move |path| Some((time(&path)?, approved, path)))
        };
        folders.flat_map(in_folder).collect()
    }

    pub fn earlier_count(&self) -> usize {
        self.archived().len()
    }

    /// Newest first. A goal that was kept twice comes once, as it got furthest.
    pub fn earlier(&self) -> Vec<Earlier> {
        let open = |(retired_micros, approved, path): (i64, bool, PathBuf)| {
            let mut goal = self.parse(&files::read(&path, format::MAX_BYTES).ok()??).ok()?;
            if !approved {
                trust::appraise(&mut goal, None, false);
            }
            Some(Earlier { goal, approved, retired_micros, path })
        };
        let mut earlier: Vec<_> = self.archived().into_iter().filter_map(open).collect();
        earlier.sort_by_key(|kept| {
            std::cmp::Reverse((kept.goal.turns(), kept.approved, kept.goal.is_complete(), kept.retired_micros))
        });
        let mut seen = std::collections::HashSet::new();
        earlier.retain(|kept| seen.insert(kept.goal.goal_id.clone()));
        earlier.sort_by_key(|kept| std::cmp::Reverse(kept.retired_micros));
        earlier
    }

    /// The runner's output goes with its goal.
    pub(super) fn drop_archive_before(&self, unix: i64) {
        let current = self.read().ok().flatten().map(|goal| goal.goal_id);
        for (_, _, path) in self.archived().into_iter().filter(|(micros, ..)| micros / 1_000_000 < unix) {
            let goal = std::fs::read(&path).ok().and_then(|bytes| self.parse(&bytes).ok());
            if let Some(goal) = goal.filter(|goal| current.as_ref() != Some(&goal.goal_id)) {
                let _ = std::fs::remove_dir_all(self.output_folder(&goal));
            }
            let _ = std::fs::remove_file(path);
        }
    }
}
