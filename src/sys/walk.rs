//! Listing a tree's files without git's index, which a worker can tell to overlook a file.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::{Deserialize, Serialize};

use super::{parallel, platform};

/// Never the user's work, whatever the ignore files say.
const SKIPPED: [&str; 6] = [".git", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store"];
/// Bounds the walk where a goal was set in, say, a home folder.
const MOST_FILES: usize = 2_000_000;

/// The text of the ignore rules.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rules {
    pub excludes: String,
    /// Each `.gitignore`, by its folder.
    pub files: BTreeMap<String, String>,
}

pub struct Walk<'a> {
    pub root: &'a Path,
    pub rules: &'a Rules,
    /// Use `rules` as they are, not the `.gitignore` files now on disk.
    pub frozen: bool,
    /// Given a relative path and whether it is a folder.
    pub wanted: &'a (dyn Fn(&str, bool) -> bool + Sync),
}

#[derive(Default)]
pub struct Listing {
    pub files: Vec<Found>,
    pub newest_folder_ns: i64,
    /// The `.gitignore` files read on the way.
    pub ignore_files: BTreeMap<String, String>,
}

pub struct Found {
    /// Relative, with `/` between names.
    pub name: String,
    /// Only where `name` had to stand in for bytes that are not UTF-8.
    exact: Option<PathBuf>,
    pub size: u64,
    pub changed_ns: i64,
    pub born_ns: i64,
    pub is_link: bool,
}

struct Folder {
    path: PathBuf,
    /// Relative, and empty or ending in `/`.
    name: String,
    ignores: Option<Arc<Ignores>>,
}

struct Ignores {
    matcher: Gitignore,
    /// How much of a name is the folder that these rules lie in.
    skip: usize,
    outer: Option<Arc<Self>>,
}

impl Found {
    fn new(name: String, exact: Option<PathBuf>, metadata: &Metadata) -> Self {
        let (changed_ns, born_ns) = (platform::changed_ns(metadata), super::clock::nanos(metadata.created().ok()));
        Self { name, exact, size: metadata.len(), changed_ns, born_ns, is_link: metadata.is_symlink() }
    }

    /// A file that the walk passed over, if it is there.
    pub fn at(root: &Path, name: &str) -> Option<Self> {
        let metadata = fs::symlink_metadata(root.join(name)).ok()?;
        (metadata.is_file() || metadata.is_symlink()).then(|| Self::new(name.into(), None, &metadata))
    }

    pub fn path(&self, root: &Path) -> PathBuf {
        self.exact.clone().unwrap_or_else(|| root.join(&self.name))
    }
}

pub fn matcher<'a>(lines: impl IntoIterator<Item = &'a str>) -> (Gitignore, Option<ignore::Error>) {
    let mut builder = GitignoreBuilder::new(".");
    // Like git, pass over a bad line and keep the rest.
    let error = lines.into_iter().filter_map(|line| builder.add_line(None, line).err()).last();
    builder.build().map_or_else(|error| (Gitignore::empty(), Some(error)), |matcher| (matcher, error))
}

impl Ignores {
    fn within(outer: Option<Arc<Self>>, text: &str, skip: usize) -> Option<Arc<Self>> {
        let mut lines = text
            .trim_start_matches('\u{feff}')
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .peekable();
        if lines.peek().is_none() { outer } else { Some(Arc::new(Self { matcher: matcher(lines).0, skip, outer })) }
    }

    fn ignores(&self, name: &str, is_folder: bool) -> bool {
        match self.matcher.matched(&name[self.skip..], is_folder) {
            Match::None => self.outer.as_ref().is_some_and(|outer| outer.ignores(name, is_folder)),
            found => found.is_ignore(),
        }
    }
}

impl Walk<'_> {
    pub fn run(&self) -> Listing {
        let ignores = Ignores::within(None, &self.rules.excludes, 0);
        let mut level = vec![Folder { path: self.root.to_owned(), name: String::new(), ignores }];
        let mut all = Listing::default();
        while !level.is_empty() && all.files.len() < MOST_FILES {
            let listed = parallel::map(&level, |folder| self.list(folder));
            level.clear();
            for (listing, folders) in listed {
                all.files.extend(listing.files);
                all.ignore_files.extend(listing.ignore_files);
                all.newest_folder_ns = all.newest_folder_ns.max(listing.newest_folder_ns);
                level.extend(folders);
            }
        }
        all
    }

    fn list(&self, folder: &Folder) -> (Listing, Vec<Folder>) {
        let entries = fs::read_dir(&folder.path).into_iter().flatten().flatten();
        let entries: Vec<(OsString, fs::DirEntry)> = entries.map(|entry| (entry.file_name(), entry)).collect();
        let newest_folder_ns = super::files::stamp(&folder.path).map_or(0, |stamp| stamp.changed_ns);
        let mut listing = Listing { newest_folder_ns, ..Listing::default() };
        if !self.frozen && entries.iter().any(|(name, _)| name == ".gitignore") {
            let text = super::files::read(&folder.path.join(".gitignore"), 1 << 20).ok().flatten().unwrap_or_default();
            listing.ignore_files.insert(folder.name.clone(), String::from_utf8_lossy(&text).into_owned());
        }
        let own = if self.frozen { &self.rules.files } else { &listing.ignore_files }.get(&folder.name);
        let ignores = Ignores::within(folder.ignores.clone(), own.map_or("", String::as_str), folder.name.len());
        let mut folders = Vec::new();
        for (file_name, entry) in entries {
            let Ok(kind) = entry.file_type() else { continue };
            let name = [folder.name.as_str(), &file_name.to_string_lossy()].concat();
            if SKIPPED.iter().any(|skipped| file_name == *skipped)
                || name.ends_with(".claude/goal")
                || !(self.wanted)(&name, kind.is_dir())
                || ignores.as_ref().is_some_and(|ignores| ignores.ignores(&name, kind.is_dir()))
            {
                continue;
            }
            if kind.is_dir() {
                folders.push(Folder { path: entry.path(), name: name + "/", ignores: ignores.clone() });
            } else if let (true, Ok(metadata)) = (kind.is_file() || kind.is_symlink(), entry.metadata()) {
                let exact = name.contains(char::REPLACEMENT_CHARACTER).then(|| entry.path());
                listing.files.push(Found::new(name, exact, &metadata));
            }
        }
        (listing, folders)
    }
}
