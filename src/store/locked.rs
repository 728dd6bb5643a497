use std::path::PathBuf;

use super::ledger::Entry;
use super::note::Note;
use super::{StoreError, Stored, Thread, folder};
use crate::goal::{Goal, format};
use crate::sys::clock;
use crate::sys::files::{self, At};
use crate::sys::lock::Lock;

/// A thread under its lock: the only way to write a goal file.
pub struct Locked<'a> {
    pub thread: &'a Thread,
    /// The file as it was found, once loaded.
    found: Option<Found>,
    _lock: Lock,
}

struct Found {
    bytes: Vec<u8>,
    goal_id: String,
    /// What the ledger vouched for, if it knows this goal.
    seal: Option<String>,
    foreign: bool,
    work_branch: Option<String>,
}

/// All that the user approves or that proves a finish. A save that changes it must reach the ledger.
fn seal(goal: &Goal) -> String {
    serde_json::to_string(&(&goal.goal_id, &goal.objective, &goal.terms, &goal.baseline, &goal.queue))
        .expect("plain data")
}

impl<'a> Locked<'a> {
    pub(super) fn new(thread: &'a Thread, lock: Lock) -> Self {
        Self { thread, found: None, _lock: lock }
    }

    /// `driving` is for hooks and the runner.
    pub fn load(&mut self, driving: bool) -> Result<Option<Stored>, StoreError> {
        let Some(bytes) = self.thread.bytes()? else { return Ok(None) };
        let stored = self.thread.appraise(&bytes, driving)?;
        let known = if stored.foreign { stored.saved.as_deref() } else { Some(&stored.goal) };
        self.found = Some(Found {
            bytes,
            goal_id: stored.goal.goal_id.clone(),
            seal: known.filter(|known| known.goal_id == stored.goal.goal_id).map(seal),
            foreign: stored.foreign,
            work_branch: stored.goal.work_branch.clone(),
        });
        Ok(Some(stored))
    }

    /// Replaces the goal file, once. A different goal that was there is kept for `restore` and `log`.
    pub fn save(&mut self, stored: &mut Stored) -> Result<(), StoreError> {
        let thread = self.thread;
        stored.goal.usage.add(std::mem::take(&mut stored.note.turn.spent));
        stored.goal.updated_at = clock::now();
        stored.note.driver.meter.counting &= stored.goal.is_active();
        let bytes = stored.goal.to_file_text().into_bytes();
        if bytes.len() as u64 > format::MAX_BYTES {
            return Err(StoreError::Full(thread.path.clone()));
        }
        let found = self.found.as_ref();
        let replacing = found.is_none_or(|found| found.goal_id != stored.goal.goal_id);
        if let Some(found) = found.filter(|found| replacing && found.foreign) {
            thread.archive(&found.bytes, false)?;
        }
        let staged = if stored.is_approved() { self.stage(&stored.goal, &bytes, replacing)? } else { None };
        if let Some(branch) = stored
            .goal
            .work_branch
            .as_ref()
            .filter(|new| found.is_none_or(|found| found.work_branch.as_ref() != Some(new)))
        {
            files::overwrite(&folder::link_path(&thread.root, branch), thread.id.as_str().as_bytes())?;
        }
        let keep_earlier = replacing || found.is_some_and(|found| found.seal.is_none());
        if let (None, true, Some(found)) = (&staged, replacing, found.filter(|found| !found.foreign)) {
            thread.archive(&found.bytes, false)?;
        }
        if let Err(error) = files::replace(&thread.path, &thread.hidden("tmp"), &bytes) {
            staged.inspect(|(entry, _)| entry.abandon());
            return Err(error.into());
        }
        (stored.foreign, stored.newly_paused) = (staged.is_none(), false);
        if let Some((entry, vital)) = staged {
            entry.commit(thread, keep_earlier.then_some(&stored.goal.goal_id), vital);
            stored.saved = None;
        }
        stored.note = std::mem::take(&mut stored.note).fitted_to(&stored.goal);
        self.save_note(&stored.note);
        self.found = Some(Found {
            bytes,
            goal_id: stored.goal.goal_id.clone(),
            seal: (!stored.foreign).then(|| seal(&stored.goal)),
            foreign: stored.foreign,
            work_branch: stored.goal.work_branch.clone(),
        });
        Ok(())
    }

    /// Tells the ledger first, so that it knows the goal file before and after the rename.
    fn stage(&self, goal: &Goal, bytes: &[u8], replacing: bool) -> Result<Option<(Entry, bool)>, StoreError> {
        let found = self.found.as_ref();
        let known = found.filter(|_| !replacing).and_then(|found| found.seal.as_ref());
        let resealed = known.is_none_or(|known| *known != seal(goal));
        let vital = resealed || goal.verification.is_some();
        let entry = Entry::of(self.thread)
            .ok_or_else(|| std::io::Error::other("there is no home folder"))
            .at("find", "the ledger".as_ref());
        match entry.and_then(|entry| {
            entry.stage(self.thread, found.map(|found| &found.bytes[..]), bytes, vital).map(|()| entry)
        }) {
            Ok(entry) => Ok(Some((entry, vital))),
            Err(error) => {
                let has_commands =
                    goal.terms.need_approval() || goal.queue.iter().any(|queued| queued.terms.need_approval());
                if resealed && (has_commands || known.is_some()) { Err(StoreError::NoLedger(error)) } else { Ok(None) }
            }
        }
    }

    /// A note is disposable, so failing to write one is no reason to fail a turn.
    pub fn save_note(&self, note: &Note) {
        let _ = note.write(&self.thread.hidden("note"));
    }

    /// Keeps a goal that the next save replaces before it ever reaches the goal file.
    pub fn retire(&mut self, goal: &Goal) -> Result<(), StoreError> {
        self.thread.archive(goal.to_file_text().as_bytes(), true)
    }

    /// Removes the loaded goal, keeping it for `restore` and `log`.
    pub fn clear(&mut self) -> Result<(), StoreError> {
        let Some(found) = self.found.take() else { return Ok(()) };
        let entry = Entry::of(self.thread);
        if found.foreign {
            entry.iter().for_each(|entry| entry.retire(self.thread));
        }
        self.thread.archive(&found.bytes, !found.foreign)?;
        std::fs::remove_file(&self.thread.path).at("remove", &self.thread.path)?;
        entry.iter().for_each(Entry::forget);
        Ok(())
    }

    /// Forgets what was loaded, so that the next save doesn't keep it as an earlier goal.
    pub fn discard(&mut self) {
        self.found = None;
    }

    /// Moves a file that we cannot use out of the way, and says where to.
    pub fn set_aside(&mut self) -> Result<PathBuf, StoreError> {
        let kept = self.thread.hidden(&format!("{}.damaged", clock::now_micros()));
        std::fs::rename(&self.thread.path, &kept).at("move", &self.thread.path)?;
        self.found = None;
        Ok(kept)
    }

    /// Keeps a copy of the loaded file, which the next save overwrites, and says where.
    pub fn keep_copy(&mut self) -> Result<Option<PathBuf>, StoreError> {
        let Some(found) = &mut self.found else { return Ok(None) };
        let kept = self.thread.hidden(&format!("{}.changed", clock::now_micros()));
        files::create(&kept, &found.bytes)?;
        Ok(Some(kept))
    }
}
