//! A worktree for each goal, so that several run side by side from one checkout.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::app::Error;
use crate::app::engine::workspace::Workspace;
use crate::app::place::Place;
use crate::goal::thread_id::ThreadId;
use crate::store::config::Config;
use crate::store::{self, Thread};
use crate::sys::process::{self, Capture};
use crate::sys::{files, signals};
use crate::view::run::Event;

const SETUP_TIMEOUT: Duration = Duration::from_secs(3600);

/// The root of the worktree that has `branch` checked out, made under `.claude/worktrees` if there is none.
pub fn enter_worktree(place: &Place, branch: &str, observe: &mut dyn FnMut(Event)) -> Result<PathBuf, Error> {
    let checkout =
        place.workspace.checkout.as_ref().ok_or_else(|| {
            Error::other("--worktree needs a git repository", "run it inside one, or drop the option")
        })?;
    let config = Config::load()?;
    let main = place.workspace.main_root();
    let folder = store::folder::own(&main, "worktrees");
    let adding = Thread::lock_worktrees(&main)?;
    let has_branch = |root: &PathBuf| {
        Workspace::at(root).and_then(|found| found.branch()).is_ok_and(|found| found.as_deref() == Some(branch))
    };
    let root = match checkout.worktrees().into_iter().find(has_branch) {
        Some(root) => root,
        None => {
            store::folder::create(&main, &folder)?;
            let preferred = folder.join(ThreadId::preferred(Some(branch)).as_str());
            let root = if preferred.exists() { folder.join(ThreadId::hashed(branch).as_str()) } else { preferred };
            checkout.add_worktree(&root, branch)?;
            if config.setup_in(&main).is_some() {
                files::create(&unprepared_mark(&root), &[])?;
            }
            root
        }
    };
    drop(adding);
    if let Some(setup) = config.setup_in(&main)
        && root.starts_with(&folder)
        && unprepared_mark(&root).exists()
    {
        observe(Event::Notice { message: format!("Preparing the worktree with `{setup}`.") });
        prepare(setup, &root)?;
        files::remove(&unprepared_mark(&root))?;
    }
    Ok(root)
}

/// Lies beside a worktree until its setup has succeeded, so that the next run tries again.
fn unprepared_mark(root: &Path) -> PathBuf {
    root.with_added_extension("unprepared")
}

fn prepare(setup: &str, root: &Path) -> Result<(), Error> {
    signals::catch();
    let mut cancelled = signals::received;
    let mut output = Capture::new(2000, SETUP_TIMEOUT, &mut cancelled);
    let why = match process::run(process::shell(setup, root), &[], &mut output) {
        Ok(finished) if finished.code == Some(0) => return Ok(()),
        Ok(_) => output.both.text(),
        Err(error) => error.to_string(),
    };
    Err(Error::other(
        format!("the setup command `{setup}` failed in {}:\n{why}", root.display()),
        "mend it or the config's `setup`, and run this again",
    ))
}
