//! Looking into a kept snapshot, and what differs between one and the tree now.

use std::collections::BTreeMap;
use std::io;

use bstr::{BString, ByteSlice};
use serde::{Deserialize, Serialize};

use super::objects::Objects;
use crate::sys::listing::{File, Folder, Id, Mode};

/// A file as one snapshot has it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub mode: Mode,
    pub id: Id,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub path: BString,
    pub before: Option<Version>,
    pub after: Option<Version>,
}

impl File {
    pub fn version(&self) -> Option<Version> {
        Some(Version { mode: self.mode, id: self.id? })
    }
}

/// One side of a comparison.
#[derive(Clone, Copy)]
enum Tree<'a> {
    Kept(Id),
    Listed(&'a Folder),
}

/// What the two sides have under one name, the earlier first.
#[derive(Default)]
struct Sides<'a> {
    files: [Option<Version>; 2],
    folders: [Option<Tree<'a>>; 2],
}

impl Tree<'_> {
    fn id(self) -> Option<Id> {
        match self {
            Self::Kept(id) => Some(id),
            Self::Listed(folder) => folder.id,
        }
    }
}

impl Objects {
    /// Only the folders that differ are read. `now` must have been identified.
    pub fn differences(&self, snapshot: Id, now: &Folder) -> io::Result<Vec<Difference>> {
        let mut found = Vec::new();
        self.compare(b"", [Some(Tree::Kept(snapshot)), Some(Tree::Listed(now))], &mut found)?;
        Ok(found)
    }

    pub fn differences_between(&self, before: Id, after: Id) -> io::Result<Vec<Difference>> {
        let mut found = Vec::new();
        self.compare(b"", [Some(Tree::Kept(before)), Some(Tree::Kept(after))], &mut found)?;
        Ok(found)
    }

    /// Every file of a snapshot.
    pub fn files(&self, snapshot: Id) -> io::Result<Vec<BString>> {
        let mut found = Vec::new();
        self.compare(b"", [Some(Tree::Kept(snapshot)), None], &mut found)?;
        Ok(found.into_iter().map(|file| file.path).collect())
    }

    pub fn version(&self, snapshot: Id, path: &[u8]) -> io::Result<Option<Version>> {
        let (name, rest) = path.split_once_str("/").map_or((path, None), |(name, rest)| (name, Some(rest)));
        let Some(entry) = self.tree(snapshot)?.into_iter().find(|entry| entry.name == name) else { return Ok(None) };
        match (entry.mode, rest) {
            (Some(mode), None) => Ok(Some(Version { mode, id: entry.id })),
            (None, Some(rest)) => self.version(entry.id, rest),
            _ => Ok(None),
        }
    }

    fn compare(&self, path: &[u8], trees: [Option<Tree>; 2], found: &mut Vec<Difference>) -> io::Result<()> {
        if trees[0].and_then(Tree::id) == trees[1].and_then(Tree::id) {
            return Ok(());
        }
        let mut names: BTreeMap<BString, Sides> = BTreeMap::new();
        for (side, tree) in trees.into_iter().enumerate() {
            match tree {
                Some(Tree::Kept(id)) => {
                    for entry in self.tree(id)? {
                        let sides = names.entry(entry.name).or_default();
                        match entry.mode {
                            Some(mode) => sides.files[side] = Some(Version { mode, id: entry.id }),
                            None => sides.folders[side] = Some(Tree::Kept(entry.id)),
                        }
                    }
                }
                Some(Tree::Listed(folder)) => {
                    for entry in &folder.entries {
                        let sides = names.entry(entry.name.clone()).or_default();
                        sides.files[side] = entry.file().and_then(File::version);
                        sides.folders[side] = entry.folder().map(Tree::Listed);
                    }
                }
                None => {}
            }
        }
        for (name, Sides { files: [before, after], folders }) in names {
            if before != after {
                found.push(Difference { path: [path, &name].concat().into(), before, after });
            }
            if folders.iter().any(Option::is_some) {
                self.compare(&[path, &name, b"/"].concat(), folders, found)?;
            }
        }
        Ok(())
    }
}
