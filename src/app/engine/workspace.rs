//! The worktree that a goal is about.

use std::path::{Path, PathBuf};

use crate::app::Error;
use crate::sys::git::Checkout;

pub struct Workspace {
    pub root: PathBuf,
    pub checkout: Option<Checkout>,
}

impl Workspace {
    pub fn at(root: &Path) -> Result<Self, Error> {
        Ok(Self { root: root.to_owned(), checkout: Checkout::containing(root)?.filter(|git| git.root == root) })
    }

    pub fn branch(&self) -> Result<Option<String>, Error> {
        Ok(self.checkout.as_ref().map(Checkout::branch).transpose()?)
    }

    /// The root of its repository's first checkout.
    pub fn main_root(&self) -> PathBuf {
        self.checkout.as_ref().and_then(|git| git.worktrees().into_iter().next()).unwrap_or_else(|| self.root.clone())
    }

    /// The other worktrees of its repository.
    pub fn siblings(&self) -> Vec<PathBuf> {
        let mut roots = self.checkout.as_ref().map(Checkout::worktrees).unwrap_or_default();
        roots.retain(|root| *root != self.root);
        roots
    }
}
