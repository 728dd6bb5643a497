//! What a user can see of a thread, and copies of all that goal-state keeps on disk.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::Sandbox;

/// A goal without its id and times, which differ from one run of a command to the next.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    pub objective: String,
    pub status: String,
    pub pause: Value,
    pub verified: bool,
    pub turns: u64,
    pub terms: String,
    pub queue: String,
}

/// The thread's goals as `log --all` gives them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Standing {
    pub current: Option<Summary>,
    /// Oldest first.
    pub earlier: Vec<Summary>,
}

impl Summary {
    pub fn of(goal: &Value) -> Self {
        Self {
            objective: goal["objective"].as_str().unwrap().into(),
            status: goal["status"].as_str().unwrap().into(),
            pause: goal["pause"]["reason"].clone(),
            verified: goal["verified"] == true,
            turns: goal["turns"].as_u64().unwrap(),
            terms: goal["terms"].to_string(),
            queue: goal["queue"].to_string(),
        }
    }
}

impl Standing {
    #[track_caller]
    pub fn of(sandbox: &Sandbox) -> Self {
        let log = sandbox.run(&["log", "--all", "--json"]);
        if log.code == Some(3) {
            return Self::default();
        }
        let goals = log.succeeds().json();
        let summaries = |earlier: bool| {
            goals.as_array().unwrap().iter().filter(move |goal| goal["earlier"] == earlier).map(Summary::of)
        };
        Self { current: summaries(false).next(), earlier: summaries(true).collect() }
    }
}

fn kept_folders(sandbox: &Sandbox) -> [PathBuf; 2] {
    [sandbox.dir.join(".claude"), sandbox.home.join(".local")]
}

pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

/// Every file in the goal folder, the state folder and the folder for temporary files.
pub fn kept_files(sandbox: &Sandbox) -> Vec<PathBuf> {
    kept_folders(sandbox).iter().chain([&sandbox.top.join("tmp")]).flat_map(|folder| files_below(folder)).collect()
}

pub fn ledger_file(sandbox: &Sandbox, name: &str) -> Option<PathBuf> {
    files_below(&sandbox.home).into_iter().find(|path| path.ends_with(name))
}

/// The goal folder and the state folder at one moment.
pub struct Snapshot(Vec<(PathBuf, u64, Vec<u8>)>);

impl Snapshot {
    pub fn take(sandbox: &Sandbox) -> Self {
        let read = |path: PathBuf| (path.clone(), path.metadata().unwrap().ino(), fs::read(path).unwrap());
        Self(kept_files(sandbox).into_iter().map(read).collect())
    }

    pub fn put_back(&self, sandbox: &Sandbox) {
        kept_folders(sandbox).iter().filter(|folder| folder.exists()).try_for_each(fs::remove_dir_all).unwrap();
        for (index, (path, inode, bytes)) in self.0.iter().enumerate() {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            match self.0[..index].iter().find(|(_, earlier, _)| earlier == inode) {
                Some((twin, ..)) => fs::hard_link(twin, path).unwrap(),
                None => fs::write(path, bytes).unwrap(),
            }
        }
    }
}
