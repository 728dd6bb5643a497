//! The tree that a goal is about.

use std::path::{Path, PathBuf};

use crate::app::Error;
use crate::goal::Goal;
use crate::goal::change::{self, Baseline, Change, How};
use crate::goal::decide::{Protected, Tree};
use crate::store::ledger::Entry;
use crate::store::{StoreError, Thread};
use crate::sys::git::Checkout;
use crate::sys::protect::{Manifest, Patterns};
use crate::sys::{clock, files, tree};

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

    pub fn baseline(&self) -> Baseline {
        Baseline {
            commit: self.checkout.as_ref().and_then(Checkout::commit),
            time_ms: clock::file_time_ms(),
            ..Baseline::default()
        }
    }

    /// Records the scripts that the checks run and, if it has no record of them, the protected files.
    /// Returns how many of those it recorded.
    pub fn freeze(&self, thread: &Thread, goal: &mut Goal) -> Result<Option<usize>, Error> {
        let mut baseline = baseline_of(goal);
        let known = std::mem::take(&mut baseline.scripts);
        for check in &goal.terms.checks {
            let digest = |path: String| {
                (known.get(&path).cloned().unwrap_or_else(|| tree::script_digest(&self.root, &path)), path)
            };
            let scripts: Vec<_> = change::scripts_of(check).into_iter().map(digest).collect();
            if scripts.iter().any(|(digest, _)| !digest.is_empty()) {
                baseline.scripts.extend(scripts.into_iter().map(|(digest, path)| (path, digest)));
            }
        }
        let mut recorded = None;
        // A goal from another machine brings only the digest, and needs the ignore rules of this moment.
        let is_recorded = |digest: &String| Entry::of(thread).is_some_and(|entry| entry.manifest(digest).is_some());
        if !goal.terms.protect.is_empty() && !baseline.protected.as_ref().is_some_and(is_recorded) {
            let manifest = Manifest::take(&self.root, self.checkout.as_ref(), &patterns(goal)?);
            recorded = baseline.protected.is_none().then(|| manifest.count());
            if *baseline.protected.get_or_insert_with(|| manifest.digest()) == manifest.digest() {
                Entry::of(thread)
                    .map(|entry| entry.save_manifest(thread, &manifest))
                    .transpose()
                    .map_err(StoreError::NoLedger)?;
            }
        }
        goal.baseline = Some(baseline);
        Ok(recorded)
    }

    /// `since_ns` is when the turn began.
    pub fn survey(&self, goal: &Goal, since_ns: i64) -> Tree {
        tree::survey(&self.root, self.checkout.as_ref(), &baseline_of(goal), since_ns)
    }

    /// The changed source files that had tests of their own, and no longer have just those.
    pub fn edited_tests(&self, goal: &Goal, changes: &[Change]) -> Vec<String> {
        let Some((git, commit)) = self.checkout.as_ref().zip(baseline_of(goal).commit) else { return Vec::new() };
        let tests = |source: Option<Vec<u8>>| {
            change::inline_tests(&files::decode_lossy(&source.unwrap_or_default())).replace('\r', "")
        };
        let is_edited = |path: &String| {
            let before = tests(git.file_at(&commit, path));
            !before.is_empty() && before != tests(files::read(&self.root.join(path), 16 << 20).ok().flatten())
        };
        let sources = changes.iter().filter(|change| change.how != How::Added && change.path.ends_with(".rs"));
        sources.map(|change| change.path.clone()).filter(is_edited).collect()
    }

    pub fn protected(&self, thread: &Thread, goal: &Goal) -> Result<Protected, Error> {
        let (patterns, digest) = (patterns(goal)?, baseline_of(goal).protected.unwrap_or_default());
        if let Some(manifest) = Entry::of(thread).and_then(|entry| entry.manifest(&digest)) {
            return Ok(manifest.compare(&self.root, &patterns));
        }
        // The goal was set on another machine, and only the digest came along.
        let now = Manifest::take(&self.root, self.checkout.as_ref(), &patterns);
        let mut changes = Vec::new();
        if now.digest() != digest {
            changes = self.survey(goal, 0).changes;
            changes.retain(|change| patterns.wants(&change.path, false));
            if changes.is_empty() {
                changes.push(Change { path: goal.terms.protect.join(", "), how: How::Changed });
            }
        }
        Ok(Protected { files: now.count(), changes })
    }
}

/// A file of the original skill has none.
fn baseline_of(goal: &Goal) -> Baseline {
    goal.baseline.clone().unwrap_or_else(|| Baseline { time_ms: goal.created_at.unix() * 1000, ..Baseline::default() })
}

fn patterns(goal: &Goal) -> Result<Patterns, Error> {
    Patterns::new(&goal.terms.protect).map_err(|why| Error::Usage(format!("cannot use `--protect`: {why}")))
}
