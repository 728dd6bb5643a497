//! What a goal has changed, whether that is committed, and committing it.

use std::collections::HashSet;
use std::time::Duration;

use bstr::{BString, ByteSlice};

use super::work::WorkView;
use super::workspace::Workspace;
use crate::app::Error;
use crate::goal::decide::{CheckResult, Facts, decide};
use crate::goal::delivery::{Delivery, InGit};
use crate::goal::turn::Turn;
use crate::goal::verification::CheckRun;
use crate::goal::{Goal, text};
use crate::store::Thread;
use crate::sys::clock;
use crate::sys::commit::{self, Uncommitted};
use crate::sys::files::At;
use crate::sys::log::OrLog;
use crate::sys::process::Capture;
use crate::sys::snapshot::Content;
use crate::view::delivery::commit_message;

const OUTPUT_BYTES: usize = 2000;

/// Refuses `--commit` where the commit could take in the user's own work. The changes of `under_way` are not theirs.
pub(in crate::app) fn require_clean(
    thread: &Thread,
    workspace: &Workspace,
    under_way: Option<&Goal>,
) -> Result<(), Error> {
    if workspace.checkout.is_none() {
        return Err(Error::Usage("--commit needs a git repository".into()));
    }
    let mut files = commit::uncommitted(&workspace.root).at("run git in", &workspace.root)?;
    files.retain(Uncommitted::is_tracked);
    if let Some(goal) = under_way {
        let view = WorkView::look(thread, goal, workspace);
        files.retain(|file| !view.was_committed(&file.path));
    }
    if files.is_empty() {
        return Ok(());
    }
    let names: Vec<_> = files.iter().map(|file| file.path.to_string()).collect();
    Err(Error::Usage(format!(
        "cannot use --commit: you have uncommitted changes to {}. Commit or stash them, or use `run --worktree BRANCH`",
        text::excerpt(&names.join(", "), 200)
    )))
}

/// The goal as it will be if its commit succeeds.
pub(super) fn as_finished(goal: &Goal, turn: &Turn, facts: &Facts) -> Goal {
    let mut finished = goal.clone();
    finished.terms.commit = false;
    if let Ok(decision) = decide(&finished, turn, facts, clock::now()) {
        finished.record(turn, decision, clock::now());
    }
    finished
}

/// Commits the changes of a `finished` goal, unless they are committed. `None` if `cancelled` cuts that short.
pub(in crate::app) fn commit(
    finished: &Goal,
    view: &WorkView,
    cancelled: &mut dyn FnMut() -> bool,
) -> Option<CheckResult> {
    let (root, started) = (&view.workspace.root, clock::awake());
    let mut capture = Capture::new(OUTPUT_BYTES, Duration::from_secs(finished.terms.check_timeout_seconds), cancelled);
    let ended = commit::uncommitted(root).and_then(|mut files| {
        let changed: HashSet<_> = view.changes.iter().map(|changed| &changed.path).collect();
        // A lock file that a check has brought up to date belongs in the commit, and so does all that git tracks in
        // a tree whose changes go unseen.
        let goes_along = |path: &BString| {
            view.at_starting_commit(path).is_some() && (view.now.is_none() || view.was_committed(path))
        };
        files.retain(|file| changed.contains(&file.path) || goes_along(&file.path));
        commit::commit(root, &files, &commit_message(finished), &mut capture)
    });
    let (exit_code, output) = ended.map_or_else(|error| (None, error.to_string()), |code| (code, capture.both.text()));
    let seconds = clock::awake().saturating_sub(started).as_secs_f64();
    let run = CheckRun { command: "git commit".into(), exit_code, timed_out: capture.timed_out, seconds };
    (run.passed() || !cancelled()).then_some(CheckResult { run, output, suite: None })
}

/// Completes the receipt of a goal that has one, for the files as they are.
pub(in crate::app) fn note(thread: &Thread, home: &Workspace, goal: &mut Goal) {
    if goal.is_active() || goal.verification.is_none() {
        return;
    }
    let elsewhere = checked_worktree(goal);
    let view = WorkView::look(thread, goal, elsewhere.as_ref().unwrap_or(home));
    if let Some(receipt) = &mut goal.verification {
        receipt.changes = view.now.as_ref().map(|_| Delivery::new(&view.patches(), view.in_git()));
        if goal.terms.commit {
            receipt.commit = view.workspace.checkout.as_ref().and_then(|git| git.commit());
        }
    }
}

/// For a copy that is only shown: the user may have committed the changes since the receipt was made.
pub(in crate::app) fn notice_commit(thread: &Thread, home: &Workspace, goal: &mut Goal) {
    if goal.delivery().and_then(|changes| changes.git.as_ref()).is_none_or(|git| git.committed) {
        return;
    }
    let now = WorkView::look(thread, goal, checked_worktree(goal).as_ref().unwrap_or(home)).in_git();
    if let Some(changes) = goal.verification.as_mut().and_then(|receipt| receipt.changes.as_mut()) {
        changes.git = now;
    }
}

/// Where the receipt's files lie: in the worktree that the checks followed the worker to, for as long as that exists.
pub(in crate::app) fn checked_worktree(goal: &Goal) -> Option<Workspace> {
    let root = goal.verification.as_ref()?.worktree.as_ref()?;
    Workspace::at(root.as_ref()).ok().filter(|found| found.checkout.is_some())
}

impl WorkView<'_> {
    /// Where the worker's changes stand in git right now.
    pub fn in_git(&self) -> Option<InGit> {
        let git = self.workspace.checkout.as_ref()?;
        let pending = commit::uncommitted(&git.root).or_log("ask git what is uncommitted")?;
        let pending: HashSet<_> = pending.iter().map(|file| file.path.trim_end_with(|last| last == '/')).collect();
        // Git names a submodule, and not the files in it.
        let is_pending =
            |path: &BString| path.find_iter("/").chain([path.len()]).any(|end| pending.contains(&path[..end]));
        let committed = !self.changes.iter().any(|changed| is_pending(&changed.path));
        Some(InGit { branch: git.branch().ok()?, commit: git.commit(), committed })
    }

    fn at_starting_commit(&self, path: &BString) -> Option<Content> {
        let git = self.workspace.checkout.as_ref()?;
        git.file_at(self.start.commit.as_ref()?, &path.to_path_lossy()).map(|(_, bytes)| Content::Bytes(bytes))
    }

    /// Whether the goal found `path` as its starting commit has it, so that no change to it is the user's.
    fn was_committed(&self, path: &BString) -> bool {
        !self.tracking.own_output.contains(path)
            && self.original(path).map(|(_, content)| content) == self.at_starting_commit(path)
    }
}
