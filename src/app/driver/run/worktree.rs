//! A worktree for each goal, so that several run side by side from one checkout.

use std::path::PathBuf;

use crate::app::Error;
use crate::app::engine::workspace::Workspace;
use crate::app::place::Place;
use crate::goal::thread_id::ThreadId;
use crate::store::Thread;
use crate::sys::files;

/// The root of the worktree that has `branch` checked out, made under `.claude/worktrees` if there is none.
pub fn enter_worktree(place: &Place, branch: &str) -> Result<PathBuf, Error> {
    let checkout =
        place.workspace.checkout.as_ref().ok_or_else(|| {
            Error::other("--worktree needs a git repository", "run it inside one, or drop the option")
        })?;
    let main = checkout.worktrees().into_iter().next().unwrap_or_else(|| place.root().into());
    let _adding = Thread::lock_worktrees(&main)?;
    let has_branch = |root: &PathBuf| {
        Workspace::at(root).and_then(|found| found.branch()).is_ok_and(|found| found.as_deref() == Some(branch))
    };
    if let Some(root) = checkout.worktrees().into_iter().find(has_branch) {
        return Ok(root);
    }
    let folder = main.join(".claude").join("worktrees");
    files::create_ignored_folder(&folder)?;
    let preferred = folder.join(ThreadId::preferred(Some(branch)).as_str());
    let root = if preferred.exists() { folder.join(ThreadId::hashed(branch).as_str()) } else { preferred };
    checkout.add_worktree(&root, branch)?;
    Ok(root)
}
