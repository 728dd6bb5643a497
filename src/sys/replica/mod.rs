//! A copy of a worktree in which checks can run without touching the user's files.
//!
//! Links to the real `node_modules`, virtualenv or `target` would be quicker, but a check writes to those: cargo
//! would take what the copy built for the user's own build. So ignored files are copied too, with their times, which
//! keeps dependencies built. The project's own files get new times, so they are built anew. Any text that names the
//! worktree's path, as in a virtualenv or a CMake build folder, names the copy's instead.

mod cargo;
mod ignored;
mod paths;
mod scratch;

use std::ffi::OsString;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use self::scratch::Scratch;
pub use self::scratch::remaining;
use super::git::{self, Checkout};
use super::listing::{Listing, Mode};
use super::{files, parallel, platform};
use crate::goal::text;

/// A larger file is not searched for the worktree's path.
const MOST_RELOCATED: u64 = 1 << 20;
/// How many entries of each folder above the worktree the copy gets links to.
const MOST_NEIGHBOURS: usize = 1000;
/// A folder that holds one of these is cargo's or CMake's to build in.
const BUILD_MARKS: [&str; 2] = [".rustc_info.json", "CMakeCache.txt"];

pub struct Replica {
    pub root: PathBuf,
    /// The variables that must differ there.
    pub environment: Vec<(String, OsString)>,
    original: PathBuf,
    scratch: Scratch,
}

struct Transfer {
    from: PathBuf,
    to: PathBuf,
    size: u64,
    how: How,
}

#[derive(Clone, Copy, PartialEq)]
enum How {
    WithNewTime,
    WithOldTime,
    /// For a large file that tools replace and never write into.
    ByHardLink,
}

impl Replica {
    /// Makes the copy in a new folder in or above `store`. `None` if `cancelled` cut that short.
    pub fn make(
        original: &Path,
        checkout: Option<&Checkout>,
        listing: &Listing,
        store: &Path,
        cancelled: &mut dyn FnMut() -> bool,
    ) -> io::Result<Option<Self>> {
        let scratch = Scratch::new(original, store)?;
        let root = mirror_neighbours(original, scratch.path())?;
        // Only a check that calls git needs this, and it fails by itself without it.
        let _ = checkout.map(|git| git.share_with(&root));
        let mut replica = Self { root, environment: Vec::new(), original: original.into(), scratch };
        let transfers = replica.plan(listing)?;
        for batch in transfers.chunks(1000) {
            if cancelled() {
                return Ok(None);
            }
            parallel::map(batch, |transfer| replica.transfer(transfer)).into_iter().collect::<io::Result<()>>()?;
        }
        Ok(Some(replica))
    }

    /// Makes the folders and the environment, and lists the files.
    fn plan(&mut self, listing: &Listing) -> io::Result<Vec<Transfer>> {
        let mut folders = vec![self.root.clone()];
        let mut own = Vec::new();
        listing.root.visit(b"", &mut |folder, entry| {
            let path = entry.path_in(folder);
            let from = self.original.join(path.to_path_lossy());
            let to = self.root.join(path.to_path_lossy());
            match entry.file() {
                Some(file) => own.push(Transfer { from, to, size: file.size, how: How::WithNewTime }),
                None => folders.extend(entry.folder().map(|_| to)),
            }
        });
        folders.iter().try_for_each(fs::create_dir_all)?;
        let mut ignored = Vec::new();
        for (path, _) in listing.ignored() {
            let path = path.to_path_lossy();
            ignored::plan(&self.original.join(&path), &self.root.join(&path), &mut ignored)?;
        }
        for (name, value) in std::env::vars_os() {
            let moved = value.to_str().map(|value| OsString::from(self.relocate(value)));
            self.environment
                .extend(moved.filter(|moved| *moved != value).map(|moved| (name.to_string_lossy().into(), moved)));
        }
        let manifests = own.iter().filter(|transfer| transfer.from.ends_with("Cargo.toml"));
        let packages: Vec<_> = manifests.filter_map(|manifest| manifest.from.parent()).map(Path::to_owned).collect();
        for (variable, folder) in cargo::folders_outside(&self.original, &packages) {
            let private = self.scratch.path().join(format!(".{variable}"));
            ignored::plan(&folder, &private, &mut ignored)?;
            self.environment.push((variable.into(), private.into()));
        }
        own.extend(ignored::within_budget(ignored));
        Ok(own)
    }

    /// The check as it must run here: on the copy however it spells the worktree, and in no build folder of the user's.
    pub fn relocate_check(&self, check: &str) -> String {
        paths::rewrite(&self.relocate(check), |real| {
            if real == self.original {
                return Some(self.root.clone());
            }
            let is_build_folder = BUILD_MARKS.iter().any(|mark| real.join(mark).exists());
            let name = format!(".build-{}", text::digest(real.as_os_str().as_encoded_bytes()));
            (is_build_folder && !real.starts_with(self.scratch.path())).then(|| self.scratch.path().join(name))
        })
    }

    /// Whether the script that `word` names would lead a check back to the real worktree.
    pub fn leads_out(&self, word: &str) -> bool {
        let script = paths::file_named(&self.relocate_check(word), &self.root);
        let content = script.and_then(|script| files::read(&script, MOST_RELOCATED).ok().flatten()).unwrap_or_default();
        let text = content.to_str_lossy();
        paths::rewrite(&text, |real| (real == self.original).then(|| self.root.clone())) != text
    }

    /// So that a check which wants a clean tree doesn't fail on the files that were put back.
    pub fn hide_from_git(&self, paths: &[String]) {
        if let Err(error) = git::assume_unchanged(&self.root, paths) {
            tracing::warn!(%error, "the replica's index was left as it is");
        }
    }

    /// The text with the worktree's path replaced by the copy's.
    fn relocate(&self, text: &str) -> String {
        let spellings = paths::spellings(&self.original).into_iter().zip(paths::spellings(&self.root));
        spellings.fold(text.into(), |text, (old, new)| paths::replace(&text, &old, &new))
    }

    /// For output that someone will read beside the real worktree.
    pub fn relocate_back(&self, text: &str) -> String {
        text.replace(&*self.root.to_string_lossy(), &self.original.to_string_lossy())
    }

    /// A file that has gone since it was listed, or that we may not read, is left out.
    fn transfer(&self, Transfer { from, to, size, how }: &Transfer) -> io::Result<()> {
        if let Ok(target) = fs::read_link(from) {
            return platform::symlink(self.relocate(&target.to_string_lossy()).as_ref(), to);
        }
        if *how == How::ByHardLink && fs::hard_link(from, to).is_ok() {
            return Ok(());
        }
        let Ok(Some((mut source, _))) = files::open(from) else { return Ok(()) };
        let metadata = source.metadata()?;
        let mut copy = create(to, Mode::of(&metadata))?;
        if *size <= MOST_RELOCATED {
            let mut content = Vec::with_capacity(*size as usize + 1);
            io::Read::read_to_end(&mut source, &mut content)?;
            copy.write_all(&self.relocate_content(content))?;
        } else {
            io::copy(&mut source, &mut copy)?;
        }
        if *how != How::WithNewTime {
            copy.set_modified(metadata.modified()?)?;
        }
        Ok(())
    }

    fn relocate_content(&self, content: Vec<u8>) -> Vec<u8> {
        let names_it =
            paths::spellings(&self.original).iter().any(|old| content.contains_str(old)) && !content.contains(&0);
        match str::from_utf8(if names_it { &content } else { b"" }) {
            Ok(text) if names_it => self.relocate(text).into_bytes(),
            _ => content,
        }
    }

    /// Gives the copy this file, in place of whatever has its name or that of a folder above it.
    pub fn put(&self, path: &Path, mode: Mode, content: Vec<u8>) -> io::Result<()> {
        let place = self.clear_the_way(path)?;
        let content = self.relocate_content(content);
        if mode == Mode::Link {
            return platform::symlink(&content.to_path_lossy(), &place);
        }
        create(&place, mode)?.write_all(&content)
    }

    /// With the folders that this leaves empty, which a clone would lack too.
    pub fn remove(&self, path: &Path) -> io::Result<()> {
        let place = self.clear_the_way(path)?;
        let _ = place.ancestors().skip(1).take_while(|folder| *folder != self.root).try_for_each(fs::remove_dir);
        Ok(())
    }

    /// Leaves real folders above `path` and nothing at it, so that no write follows a link out of the copy.
    fn clear_the_way(&self, path: &Path) -> io::Result<PathBuf> {
        let mut place = self.root.clone();
        for name in path {
            if !place.symlink_metadata().is_ok_and(|found| found.is_dir()) {
                let _ = fs::remove_file(&place);
                fs::create_dir(&place)?;
            }
            place.push(name);
        }
        match place.symlink_metadata() {
            Ok(found) if found.is_dir() => fs::remove_dir_all(&place)?,
            Ok(_) => fs::remove_file(&place)?,
            Err(_) => {}
        }
        Ok(place)
    }
}

fn create(path: &Path, mode: Mode) -> io::Result<fs::File> {
    let mut options = OpenOptions::new();
    if mode == Mode::Executable {
        platform::executable(&mut options);
    }
    options.write(true).create_new(true).open(path)
}

/// Rebuilds the folders above the worktree from links, so that `../library` still leads there. Returns the place of
/// the worktree itself, which is not made.
fn mirror_neighbours(original: &Path, scratch: &Path) -> io::Result<PathBuf> {
    let mut mirror = scratch.to_owned();
    let mut levels: Vec<_> = original.ancestors().filter_map(|inner| Some((inner.parent()?, inner))).collect();
    levels.reverse();
    for (folder, inner) in levels {
        for neighbour in
            files::list_unsorted(folder).take(MOST_NEIGHBOURS).filter(|path| path != inner && path != scratch)
        {
            let name = neighbour.file_name().unwrap_or_default();
            // Tools that look upward for settings come to the real folder too, and must not load them twice.
            if !(scratch.starts_with(folder) && name.as_encoded_bytes().starts_with(b".")) {
                let _ = platform::symlink(&neighbour, &mirror.join(name));
            }
        }
        mirror.push(inner.file_name().unwrap_or_default());
        if inner != original {
            fs::create_dir(&mirror)?;
        }
    }
    Ok(mirror)
}
