//! Seeded changes to a tree, and all that a rewind must bring back of one.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use fastrand::Rng;

/// Few, so that files, links and folders often take each other's place.
const NAMES: [&[u8]; 9] =
    [b"a", b"b", b"sub", b"two words", b"-dash", b"q\"uo\\te", b"tab\tline\n", b"\xff\x1b[2J", "修复".as_bytes()];

/// Each file's kind, and its content or target.
pub type Tree = BTreeMap<PathBuf, (&'static str, Vec<u8>)>;

pub fn read(root: &Path) -> Tree {
    let mut tree = Tree::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let metadata = path.symlink_metadata().unwrap();
            let file = if path.ends_with(".git") || path.ends_with(".claude") {
                continue;
            } else if metadata.is_dir() {
                folders.push(path);
                continue;
            } else if metadata.is_symlink() {
                ("link", fs::read_link(&path).unwrap().as_os_str().as_bytes().into())
            } else {
                (if metadata.permissions().mode() & 0o100 == 0 { "plain" } else { "program" }, fs::read(&path).unwrap())
            };
            tree.insert(path.strip_prefix(root).unwrap().into(), file);
        }
    }
    tree
}

/// Writes, edits, removes, moves or links one file, or changes its mode.
pub fn change(root: &Path, random: &mut Rng) {
    let existing = random.choice(read(root)).map(|(path, (kind, bytes))| (root.join(path), kind, bytes));
    match (random.u8(..8), existing) {
        (0, Some((path, ..))) => fs::remove_file(path).unwrap(),
        (1, Some((path, ..))) => {
            let aside = root.join("aside");
            fs::rename(path, &aside).unwrap();
            fs::rename(aside, make_room(root, random)).unwrap();
        }
        (2, Some((path, kind, _))) if kind != "link" => {
            fs::set_permissions(path, fs::Permissions::from_mode(if kind == "plain" { 0o755 } else { 0o644 })).unwrap();
        }
        (3, Some((path, kind, bytes))) if kind != "link" => fs::write(path, [bytes, content(random)].concat()).unwrap(),
        (4, _) => symlink(random.choice(["a", "sub", "no/where"]).unwrap(), make_room(root, random)).unwrap(),
        _ => fs::write(make_room(root, random), content(random)).unwrap(),
    }
}

fn content(random: &mut Rng) -> Vec<u8> {
    const PIECES: [&[u8]; 8] =
        [b"one\n", b"two\r\n", b"no end", b"\n", b"-- a/x\n", b"@@ -1 +1 @@\n", b"\xe9 \n", b"\0\x01"];
    (0..random.usize(..5)).flat_map(|_| random.choice(PIECES).unwrap()).copied().collect()
}

/// A path with nothing at it, and only folders above it. A submodule keeps its folder.
fn make_room(root: &Path, random: &mut Rng) -> PathBuf {
    let mut path = root.to_owned();
    let mut depth = random.usize(1..4);
    while depth > 0 || path.join(".git").exists() {
        if !path.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            let _ = fs::remove_file(&path);
            fs::create_dir(&path).unwrap();
        }
        path.push(OsStr::from_bytes(random.choice(NAMES).unwrap()));
        depth = depth.saturating_sub(1);
    }
    let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
    path
}
