//! The tree now, against the tree when the goal was set.

use std::collections::HashMap;
use std::path::Path;

use git2::{ObjectFormat, ObjectType, Oid};
use sha2::{Digest, Sha256};

use super::git::Checkout;
use super::walk::{Found, Rules, Walk};
use super::{files, parallel};
use crate::goal::change::{Baseline, Change, How};
use crate::goal::decide::Tree;
use crate::goal::text;

/// A larger file is known by its size and time.
const MOST_HASHED: u64 = 16 << 20;

/// Only files written since the baseline are read, so the cost is one `stat` a file. The digest is the same
/// whether or not the work is committed. `since_ns` is when the turn began.
pub fn survey(root: &Path, checkout: Option<&Checkout>, baseline: &Baseline, since_ns: i64) -> Tree {
    let rules = Rules { excludes: checkout.map(Checkout::excludes).unwrap_or_default(), ..Rules::default() };
    let walk = Walk { root, rules: &rules, frozen: false, wanted: &|_, _| true };
    let base = || checkout.zip(baseline.commit.as_ref()).map(|(git, commit)| git.files_of(commit)).unwrap_or_default();
    let (mut listing, mut base): (_, HashMap<_, _>) = std::thread::scope(|scope| {
        let listing = scope.spawn(|| walk.run());
        let base = base();
        (listing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), base)
    });
    let began_ns = baseline.time_ms.saturating_mul(1_000_000);
    let mut files: Vec<_> = listing.files.drain(..).map(|found| (base.remove(&found.name), found)).collect();
    let mut changes = Vec::new();
    let sparse = !base.is_empty() && checkout.is_some_and(Checkout::is_sparse);
    for (name, blob) in base {
        // Git tracks it even though it is ignored.
        if let Some(found) = Found::at(root, &name) {
            files.push((Some(blob), found));
        } else if was_removed_since(root, &name, began_ns, sparse) {
            changes.push(Change { path: name, how: How::Deleted });
        }
    }
    let format = checkout.map(Checkout::object_format);
    let touched = listing.newest_folder_ns > since_ns || files.iter().any(|(_, found)| found.changed_ns > since_ns);
    let (written, untouched): (Vec<_>, Vec<_>) =
        files.iter().partition(|(blob, found)| blob.is_none() || found.changed_ns >= began_ns);
    let blobs = parallel::map(&written, |(_, found)| {
        format.filter(|_| found.changed_ns >= began_ns).and_then(|format| blob_of(root, found, format))
    });
    let mut sum = untouched.iter().fold(0u128, |sum, (blob, found)| sum.wrapping_add(identity(found, *blob)));
    for ((before, found), now) in written.into_iter().zip(blobs) {
        sum = sum.wrapping_add(identity(found, now));
        if found.changed_ns >= began_ns && (now.is_none() || now != *before) {
            let existed = before.is_some() || (1..began_ns).contains(&found.born_ns);
            changes.push(Change { path: found.name.clone(), how: if existed { How::Changed } else { How::Added } });
        }
    }
    for (path, before) in &baseline.scripts {
        let now = script_digest(root, path);
        changes.retain(|change| change.path != *path);
        let how = if now.is_empty() { How::Deleted } else { How::Changed };
        changes.extend((now != *before).then(|| Change { path: path.clone(), how }));
    }
    changes.sort_unstable();
    Tree {
        commit: checkout.and_then(Checkout::commit),
        digest: text::digest(sum.to_le_bytes()),
        changes,
        touched,
        ..Tree::default()
    }
}

/// Empty if there is no such script. A compiled program is the work's product, not its grader.
pub fn script_digest(root: &Path, path: &str) -> String {
    let content = files::read(&root.join(path), 1 << 20).ok().flatten();
    content.filter(|content| !content.contains(&0)).map(text::digest).unwrap_or_default()
}

/// Removing a file changes the folder that held it.
fn was_removed_since(root: &Path, name: &str, began_ns: i64, sparse: bool) -> bool {
    let path = root.join(name);
    let holder = path.ancestors().skip(1).take(if sparse { 1 } else { usize::MAX }).find_map(files::stamp);
    holder.is_some_and(|holder| holder.changed_ns >= began_ns)
}

fn blob_of(root: &Path, found: &Found, format: ObjectFormat) -> Option<Oid> {
    let path = found.path(root);
    let content = if found.is_link {
        std::fs::read_link(path).ok()?.into_os_string().into_encoded_bytes()
    } else {
        files::read(&path, MOST_HASHED).ok()??
    };
    Oid::hash_object_ext(ObjectType::Blob, &content, format).ok()
}

/// One file's share of the digest, which is a sum so that the order of the walk doesn't matter.
fn identity(found: &Found, blob: Option<Oid>) -> u128 {
    let mut hasher = Sha256::new_with_prefix(&found.name);
    match blob {
        Some(blob) => hasher.update(blob.as_bytes()),
        None => hasher.update([found.size.to_le_bytes(), found.changed_ns.to_le_bytes()].as_flattened()),
    }
    hasher.finalize().iter().take(16).fold(0, |bits, byte| bits << 8 | u128::from(*byte))
}
