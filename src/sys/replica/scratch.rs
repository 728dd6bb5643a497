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

/// A folder for the user alone, in or above a store. It is removed when this is dropped.
pub(super) struct Scratch {
    above: Option<TempDir>,
    /// If there is one above, this has its name and shows that it is ours.
    in_store: TempDir,
}

impl Scratch {
    pub fn new(worktree: &Path, store: &Path) -> io::Result<Self> {
        let store = dunce::canonicalize(store)?;
        let mut builder = tempfile::Builder::new();
        platform::private_folder_mode().map(|mode| builder.permissions(mode));
        let in_store = builder.prefix(PREFIX).tempdir_in(&store)?;
        let visible = visible_part(&store);
        let suits = visible != store && visible_part(worktree) == worktree && !visible.starts_with(worktree);
        let name = in_store.path().file_name().filter(|_| suits);
        let above = name.and_then(|name| builder.prefix(name).rand_bytes(0).tempdir_in(&visible).ok());
        Ok(Self { above, in_store })
    }

    pub fn path(&self) -> &Path {
        self.above.as_ref().unwrap_or(&self.in_store).path()
    }
}

/// The replicas that were made for `store` and may still be there, as after a kill.
pub fn remaining(store: &Path) -> Vec<PathBuf> {
    let Ok(store) = dunce::canonicalize(store) else { return Vec::new() };
    let in_store = files::list(&store);
    let names = in_store.iter().filter_map(|path| path.file_name()?.to_str()).filter(|name| name.starts_with(PREFIX));
    let above: Vec<_> = names.map(|name| visible_part(&store).join(name)).collect();
    [above, in_store].concat()
}
