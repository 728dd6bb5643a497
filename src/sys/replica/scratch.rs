//! Where a replica is made.
//!
//! Many programs pass over any path with a hidden folder in it, as Express does when it serves a file. The store
//! usually lies below `~/.local`, so the copy of a worktree with no such folder goes above that.

use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::sys::{files, platform};

const PREFIX: &str = "goal-state-replay-";

/// The part of `path` before its first hidden folder.
fn visible_part(path: &Path) -> PathBuf {
    path.iter().take_while(|name| !name.as_encoded_bytes().starts_with(b".")).collect()
}

/// A new folder for the user alone, in or above `store`.
pub(super) fn create(worktree: &Path, store: &Path) -> io::Result<TempDir> {
    let store = dunce::canonicalize(store)?;
    let mut builder = tempfile::Builder::new();
    builder.prefix(PREFIX);
    platform::private_folder_mode().map(|mode| builder.permissions(mode));
    let visible = visible_part(&store);
    let suits = visible_part(worktree) == worktree && !visible.starts_with(worktree);
    builder.tempdir_in(if suits { &visible } else { &store }).or_else(|_| builder.tempdir_in(&store))
}

/// The replicas that were made for `store` and are still there, as after a kill.
pub fn remaining(store: &Path) -> Vec<PathBuf> {
    let is_ours = |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PREFIX));
    let above = dunce::canonicalize(store).map(|store| files::list(&visible_part(&store))).unwrap_or_default();
    above.into_iter().filter(is_ours).chain(files::list(store)).collect()
}
