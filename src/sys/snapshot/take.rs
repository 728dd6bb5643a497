//! Turning a listing into a snapshot: each file that the walk didn't know is read, and each folder above it named.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::objects::{self, Kind, NOT_KEPT, Objects, TreeEntry, Writer};
use crate::sys::listing::{File, Folder, Id, Listing, Mode, Node};
use crate::sys::{files, parallel};

/// A larger file is kept as a digest of its content.
pub const MOST_KEPT: u64 = 16 << 20;
/// What one snapshot reads at most, the smallest files first. The rest are known by their size and time.
const MOST_READ: u64 = 512 << 20;

struct Unread<'a> {
    path: PathBuf,
    file: &'a mut File,
    is_within_budget: bool,
}

/// Gives every file and folder its id, and returns the root's. Only with `store` is their content kept.
pub fn identify(listing: &mut Listing, root: &Path, store: Option<&Objects>) -> io::Result<Id> {
    let mut unread = Vec::new();
    find_unread(&mut listing.root, root, &mut unread);
    unread.sort_unstable_by_key(|unread| unread.file.size);
    let mut total = 0u64;
    for unread in &mut unread {
        total = total.saturating_add(unread.file.size);
        unread.is_within_budget = total <= MOST_READ;
    }
    let writer = store.map_or(Ok(Writer::Nowhere), |store| store.writer(unread.len()))?;
    let ids = parallel::map(&unread, |unread| writer.put(Kind::Blob, &unread.content()));
    for (unread, id) in unread.into_iter().zip(ids) {
        unread.file.id = Some(id?);
    }
    let id = identify_folder(&mut listing.root, &writer)?;
    writer.finish()?;
    Ok(id)
}

fn find_unread<'a>(folder: &'a mut Folder, path: &Path, found: &mut Vec<Unread<'a>>) {
    for entry in &mut folder.entries {
        let path = || path.join(entry.name.to_path_lossy());
        match &mut entry.node {
            Node::File(file) if file.id.is_none() => found.push(Unread { path: path(), file, is_within_budget: true }),
            Node::Folder(folder) if folder.id.is_none() => find_unread(folder, &path(), found),
            _ => {}
        }
    }
}

fn identify_folder(folder: &mut Folder, writer: &Writer) -> io::Result<Id> {
    if let Some(id) = folder.id {
        return Ok(id);
    }
    let empty = objects::id_of(Kind::Tree, b"");
    let mut entries = Vec::new();
    for entry in &mut folder.entries {
        let (mode, id) = match &mut entry.node {
            Node::File(file) => (Some(file.mode), file.id),
            Node::Folder(inner) => (None, Some(identify_folder(inner, writer)?).filter(|id| *id != empty)),
            Node::Ignored => continue,
        };
        entries.extend(id.map(|id| TreeEntry { name: entry.name.clone(), mode, id }));
    }
    Ok(*folder.id.insert(writer.put(Kind::Tree, &objects::encode_tree(entries))?))
}

impl Unread<'_> {
    fn content(&self) -> Vec<u8> {
        let File { size, changed_ns, .. } = *self.file;
        self.read().unwrap_or_else(|| format!("{NOT_KEPT}{size} bytes, written at {changed_ns}\n").into_bytes())
    }

    fn read(&self) -> Option<Vec<u8>> {
        if self.file.mode == Mode::Link {
            return Some(fs::read_link(&self.path).ok()?.into_os_string().into_encoded_bytes());
        }
        if !self.is_within_budget {
            return None;
        }
        let (file, size) = files::open(&self.path).ok()??;
        let mut file = file.take(size);
        if size > MOST_KEPT {
            let digest = objects::hash_stream(&mut file).ok()?;
            return Some(format!("{NOT_KEPT}{size} bytes, SHA-1 {digest}\n").into_bytes());
        }
        let mut content = Vec::with_capacity(size as usize);
        file.read_to_end(&mut content).ok()?;
        Some(content)
    }
}
