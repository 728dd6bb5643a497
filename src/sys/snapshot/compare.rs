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

/// What one side has under a name.
#[derive(Default)]
struct Sides<'a> {
    before: Option<Version>,
    after: Option<Version>,
    tree_before: Option<Id>,
    folder_after: Option<&'a Folder>,
}

impl Objects {
    /// Only the folders that differ are read. `now` must have been identified.
    pub fn differences(&self, snapshot: Id, now: &Folder) -> io::Result<Vec<Difference>> {
        let mut found = Vec::new();
        self.compare(b"", Some(snapshot), Some(now), &mut found)?;
        Ok(found)
    }

    /// Every file of a snapshot.
    pub fn files(&self, snapshot: Id) -> io::Result<Vec<BString>> {
        let mut found = Vec::new();
        self.compare(b"", Some(snapshot), None, &mut found)?;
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

    fn compare(
        &self,
        path: &[u8],
        tree: Option<Id>,
        folder: Option<&Folder>,
        found: &mut Vec<Difference>,
    ) -> io::Result<()> {
        if tree == folder.and_then(|folder| folder.id) {
            return Ok(());
        }
        let earlier = tree.map(|tree| self.tree(tree)).transpose()?.unwrap_or_default();
        let mut names: BTreeMap<&BString, Sides> = BTreeMap::new();
        for entry in &earlier {
            let sides = names.entry(&entry.name).or_default();
            match entry.mode {
                Some(mode) => sides.before = Some(Version { mode, id: entry.id }),
                None => sides.tree_before = Some(entry.id),
            }
        }
        for entry in folder.iter().flat_map(|folder| &folder.entries) {
            let sides = names.entry(&entry.name).or_default();
            sides.after = entry.file().and_then(File::version);
            sides.folder_after = entry.folder();
        }
        for (name, Sides { before, after, tree_before, folder_after }) in names {
            if before != after {
                found.push(Difference { path: [path, name].concat().into(), before, after });
            }
            if tree_before.is_some() || folder_after.is_some() {
                self.compare(&[path, name, b"/"].concat(), tree_before, folder_after, found)?;
            }
        }
        Ok(())
    }
}
