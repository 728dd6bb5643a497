//! The protected files: a record of them, and what differs from it.

use std::collections::{BTreeMap, HashSet};
use std::io::Read;
use std::path::Path;

use ignore::gitignore::Gitignore;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::git::Checkout;
use super::walk::{self, Found, Listing, Rules, Walk};
use super::{clock, files, parallel};
use crate::goal::change::{Change, How};
use crate::goal::decide::Protected;
use crate::goal::text;

/// The protected files and the ignore rules, as they were. Rules added later hide nothing.
#[derive(Debug, Serialize, Deserialize)]
pub struct Manifest {
    /// A file last changed before this was not being written while we read it.
    taken_ms: i64,
    rules: Rules,
    files: BTreeMap<String, Record>,
}

/// A digest of the content, and the change time and size that go with it.
#[derive(Debug, Serialize, Deserialize)]
struct Record(String, (i64, u64));

/// Patterns in `.gitignore` syntax, from the worktree's root.
pub struct Patterns {
    matcher: Gitignore,
    /// The fixed start of each pattern; empty if it matches at any depth.
    prefixes: Vec<String>,
}

impl Patterns {
    pub fn new(patterns: &[String]) -> Result<Self, String> {
        if let Some(outside) = patterns.iter().find(|pattern| pattern.split('/').any(|name| name == "..")) {
            return Err(format!("`{outside}` leads out of the worktree"));
        }
        let lines: Vec<_> = patterns
            .iter()
            .map(|pattern| pattern.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(pattern))
            .collect();
        let prefix = |line: &&str| {
            let fixed = line.split(['*', '?', '[', '{', '\\']).next().unwrap_or_default().trim_start_matches('/');
            if line.trim_end_matches('/').contains('/') { fixed.to_owned() } else { String::new() }
        };
        let prefixes = lines.iter().filter(|line| !line.starts_with('!')).map(prefix).collect();
        match walk::matcher(lines) {
            (matcher, None) => Ok(Self { matcher, prefixes }),
            (_, Some(error)) => Err(error.to_string()),
        }
    }

    pub fn wants(&self, name: &str, is_folder: bool) -> bool {
        let near =
            self.prefixes.iter().any(|prefix| name.starts_with(prefix) || (is_folder && prefix.starts_with(name)));
        near && (is_folder || self.matcher.matched_path_or_any_parents(name, false).is_ignore())
    }

    fn list(&self, root: &Path, rules: &Rules, frozen: bool) -> Listing {
        Walk { root, rules, frozen, wanted: &|name, is_folder| self.wants(name, is_folder) }.run()
    }
}

impl Manifest {
    pub fn take(root: &Path, checkout: Option<&Checkout>, patterns: &Patterns) -> Self {
        let taken_ms = clock::file_time_ms();
        let mut rules = Rules { excludes: checkout.map(Checkout::excludes).unwrap_or_default(), ..Rules::default() };
        let Listing { files: mut found, ignore_files, .. } = patterns.list(root, &rules, false);
        rules.files = ignore_files;
        let mut tracked = checkout.and_then(|git| Some(git.files_of(&git.commit()?))).unwrap_or_default();
        for listed in &found {
            tracked.remove(&listed.name);
        }
        found.extend(tracked.keys().filter(|name| patterns.wants(name, false)).filter_map(|name| in_place(root, name)));
        let files = parallel::map(&found, |found| {
            (found.name.clone(), Record(content(root, found), (found.changed_ns, found.size)))
        });
        Self { taken_ms, rules, files: files.into_iter().collect() }
    }

    pub fn count(&self) -> usize {
        self.files.len()
    }

    /// Names and contents only, so that it holds in another clone.
    pub fn digest(&self) -> String {
        let mut hasher = Sha256::new();
        for (name, Record(content, _)) in &self.files {
            hasher.update([name.as_str(), "\0", content, "\0"].concat());
        }
        text::finish_digest(hasher)
    }

    pub fn compare(&self, root: &Path, patterns: &Patterns) -> Protected {
        let mut found = patterns.list(root, &self.rules, true).files;
        let listed: HashSet<_> = found.iter().map(|found| found.name.as_str()).collect();
        let unlisted: Vec<_> = self.files.keys().filter(|name| !listed.contains(name.as_str())).collect();
        let mut changes = Vec::new();
        for name in unlisted {
            match in_place(root, name) {
                Some(ignored) => found.push(ignored),
                None => changes.push(Change { path: name.clone(), how: How::Deleted }),
            }
        }
        let differs = |found: &Found| {
            let how = match self.files.get(&found.name) {
                None => How::Added,
                Some(Record(_, stamp))
                    if *stamp == (found.changed_ns, found.size)
                        && found.changed_ns / 1_000_000 < self.taken_ms
                        && !found.is_link =>
                {
                    return None;
                }
                Some(Record(before, _)) if *before == content(root, found) => return None,
                Some(_) => How::Changed,
            };
            Some(Change { path: found.name.clone(), how })
        };
        changes.extend(parallel::map(&found, differs).into_iter().flatten());
        changes.sort_unstable();
        Protected { files: self.count(), changes }
    }
}

/// A file that the walk passed over. One behind a linked folder is not in place, since its neighbours go unseen.
fn in_place(root: &Path, name: &str) -> Option<Found> {
    let mut folders = Path::new(name).ancestors().skip(1).filter(|folder| *folder != Path::new(""));
    Found::at(root, name).filter(|_| !folders.any(|folder| root.join(folder).is_symlink()))
}

/// A link counts by where it points and by what is there. Whether a file can be run counts too, as it does in git.
fn content(root: &Path, found: &Found) -> String {
    let path = found.path(root);
    let target = if found.is_link { std::fs::read_link(&path).unwrap_or_default() } else { Default::default() };
    let mut hasher = Sha256::new_with_prefix(target.as_os_str().as_encoded_bytes());
    match files::open(&path) {
        Ok(Some((mut file, size))) => {
            #[cfg(unix)]
            if file.metadata().is_ok_and(|metadata| std::os::unix::fs::MetadataExt::mode(&metadata) & 0o100 != 0) {
                hasher.update("\0executable\0");
            }
            let mut buffer = vec![0; size.clamp(1, 64 << 10) as usize];
            while let Ok(length @ 1..) = file.read(&mut buffer) {
                hasher.update(&buffer[..length]);
            }
        }
        _ => hasher.update("\0unreadable"),
    }
    text::finish_digest(hasher)
}
