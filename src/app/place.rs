//! Where a command runs, and which goal that leads to.

use std::path::Path;

use super::Error;
use super::engine::workspace::Workspace;
use crate::goal::thread_id::{DETACHED, ThreadId};
use crate::store::{Stored, Thread, folder};
use crate::sys::files::At;
use crate::sys::git::Checkout;
use crate::view::list;

/// How many other goals an error points to.
const POINTERS: usize = 3;

pub struct Place {
    pub(super) workspace: Workspace,
    /// `None` outside git, and where `--thread` sets branches aside.
    pub(super) branch: Option<String>,
    named: Option<ThreadId>,
    pub(super) guard: Option<Guard>,
}

/// A condition on the goal (`None` if it cannot be read) that a control checks under the lock.
pub(super) type Guard = Box<dyn Fn(Option<&Stored>) -> Result<(), Error> + Send>;

impl Place {
    pub fn at(folder: &Path, named: Option<ThreadId>) -> Result<Self, Error> {
        let folder = folder.canonicalize().at("enter", folder)?;
        let checkout = Checkout::containing(&folder)?;
        let branch = match (&checkout, &named) {
            (Some(git), None) => Some(git.branch()?),
            _ => None,
        };
        let root = checkout
            .as_ref()
            .map_or_else(|| folder::nearest_root(&folder).unwrap_or(&folder).to_owned(), |git| git.root.clone());
        Ok(Self { workspace: Workspace { root, checkout }, branch, named, guard: None })
    }

    pub(super) fn confirm(&self, stored: Option<&Stored>) -> Result<(), Error> {
        self.guard.as_ref().map_or(Ok(()), |guard| guard(stored))
    }

    pub fn root(&self) -> &Path {
        &self.workspace.root
    }

    /// The branch that is checked out, unless `--thread` was given.
    pub fn branch(&self) -> Option<&str> {
        self.branch.as_deref()
    }

    /// The thread that this branch's own goal has or would have.
    pub fn own_thread(&self) -> Thread {
        match &self.named {
            Some(id) => Thread::new(self.root(), id.clone()),
            None => folder::thread_of(self.root(), self.branch()),
        }
    }

    /// The own thread; or, if that is empty, the one whose worker started this branch.
    pub fn thread(&self) -> Thread {
        let own = self.own_thread();
        if own.exists() {
            return own;
        }
        self.branch().and_then(|branch| folder::thread_working_on(self.root(), branch)).unwrap_or(own)
    }

    /// For commands that change a goal, so that they create nothing where there is none.
    pub(super) fn existing_thread(&self) -> Result<Thread, Error> {
        let thread = self.thread();
        thread.bring_back_if_driven();
        if thread.exists() { Ok(thread) } else { Err(self.no_goal()) }
    }

    pub fn load(&self) -> Result<(Thread, Stored), Error> {
        let thread = self.thread();
        let stored = thread.load()?.ok_or_else(|| self.no_goal())?;
        Ok((thread, stored))
    }

    /// The threads whose past goals may be this branch's.
    pub(super) fn past_threads(&self) -> Vec<Thread> {
        self.branch()
            .map_or_else(|| vec![self.own_thread()], |branch| folder::threads_ever_of(self.root(), branch).into())
    }

    pub(super) fn is_home_of(&self, goal: &crate::goal::Goal) -> bool {
        self.branch().is_none_or(|branch| goal.is_at_home_on(branch))
    }

    /// The root of every worktree of this repository.
    pub fn roots(&self) -> Vec<std::path::PathBuf> {
        self.workspace.checkout.as_ref().map_or_else(|| vec![self.root().to_owned()], Checkout::worktrees)
    }

    pub fn no_goal(&self) -> Error {
        let here = self.own_thread();
        let place = match (&self.named, self.branch()) {
            (Some(id), _) => format!("thread {id}"),
            (None, Some(DETACHED)) => "this detached HEAD".into(),
            (None, Some(branch)) => format!("branch {branch}"),
            (None, None) => format!("thread {} in {}", here.id, self.root().display()),
        };
        let threads: Vec<_> = self.roots().iter().flat_map(|root| folder::threads(root)).collect();
        let pointer = |thread: &Thread| {
            let goal = thread.read().ok()??;
            let reach = list::reach(&thread.path, &thread.root, thread.id.as_str(), &here.path);
            Some(format!(
                "{} has one ({}): `{reach} show`",
                goal.branch.as_deref().unwrap_or(thread.id.as_str()),
                goal.status.name()
            ))
        };
        let mut others: Vec<_> = threads.iter().take(POINTERS).filter_map(pointer).collect();
        others.extend((threads.len() > POINTERS).then(|| format!("`goal-state ls` lists all {}", threads.len())));
        let restorable = self.past_threads().iter().any(|thread| {
            let last = thread.last_saved();
            last.into_iter()
                .chain(thread.earlier().into_iter().map(|earlier| earlier.goal))
                .any(|goal| self.is_home_of(&goal))
        });
        Error::NoGoal { place, others, restorable }
    }
}
