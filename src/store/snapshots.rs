//! Where a worktree's snapshots are kept, beside the ledger. Its goals share one repository, so that a file is kept
//! once however many goals have seen it, and each goal has a few files of its own there.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use bstr::BString;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::timeline::{Moment, Timeline};
use super::{Thread, goal_key};
use crate::goal::suite::Suite;
use crate::goal::text;
use crate::sys::commit::IndexMark;
use crate::sys::files::{self, At, FileError};
use crate::sys::listing::{Id, Listing};
use crate::sys::lock::Lock;
use crate::sys::log::OrLog;
use crate::sys::snapshot::{self, Objects, Version};
use crate::sys::walk::Walk;
use crate::sys::{clock, env, replica};

const GOALS: &str = "goals";
/// The last listing of each worktree, by which a snapshot reads only what has changed.
const LISTINGS: &str = "listings";
const REPLICAS: &str = "replicas";
/// A line for each snapshot of a goal: its [`Moment`], and its id.
const TURNS: &str = "turns";
const TRACKING: &str = "tracking";
const STAGED: &str = "staged";
const SUITES: &str = "suites";
const LAST_REPLAY: &str = "last-replay";
const LAST_SUITES: &str = "last-suites";
/// A listing is saved once there is this much to read for each file in it: in 50,000 files, about 50 small ones.
const BYTES_A_LISTED_FILE: u64 = 4;
const PATIENCE: Duration = Duration::from_secs(20);

pub struct Snapshots {
    folder: PathBuf,
    goal_key: String,
    pub objects: Objects,
}

pub struct Snapshot {
    pub id: Id,
    pub listing: Listing,
    /// Why its content could not be kept, if that was asked for.
    pub error: Option<String>,
}

/// Which files count as a goal's work, beyond what the ignore rules say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tracking {
    /// Ignored files that git tracks, or that the goal started with.
    pub forced: BTreeSet<BString>,
    /// What was ignored at the start, such as a `.env`. No change to the rules makes it the goal's work.
    pub ignored: BTreeSet<BString>,
    /// The ignore rules for which `forced` was worked out.
    pub rules: u64,
    /// Files that our own output goes to, and other logs that keep growing.
    pub own_output: BTreeSet<BString>,
    /// Each file as the checks last left it. While it stays so, it is not the worker's change.
    pub written_by_checks: BTreeMap<BString, Option<Version>>,
    /// Files of an undone turn that could not be put back, as it left them.
    #[serde(default)]
    pub left_by_undo: BTreeMap<BString, Option<Version>>,
}

/// What git's index held at the last start or end of a turn.
#[derive(Serialize, Deserialize)]
pub struct Staged {
    pub mark: IndexMark,
    /// Git's words for how each is staged, and how many of the timeline's steps it took until it was so.
    pub files: BTreeMap<BString, (BString, usize)>,
}

fn all_stores() -> Option<PathBuf> {
    Some(env::state_folder()?.join("snapshots"))
}

fn name_of(root: &Path) -> String {
    text::digest(root.as_os_str().as_encoded_bytes())
}

/// `None` too if a write of it was cut off.
fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let bytes = fs::read(path).ok()?;
    let (checksum, body) = bytes.split_first_chunk()?;
    if *checksum == crc32fast::hash(body).to_be_bytes() { postcard::from_bytes(body).ok() } else { None }
}

fn write(path: &Path, value: &impl Serialize) -> Result<(), FileError> {
    let body = postcard::to_stdvec(value).expect("plain data");
    files::overwrite(path, &[&crc32fast::hash(&body).to_be_bytes(), body.as_slice()].concat())
}

impl Snapshots {
    /// Touches nothing yet. With no home folder there is no store, and every write fails.
    pub fn of(thread: &Thread, goal_id: &str) -> Self {
        let folder = all_stores().map_or_else(|| thread.path.clone(), |stores| stores.join(name_of(&thread.root)));
        Self { objects: Objects::at(&folder), folder, goal_key: goal_key(goal_id) }
    }

    fn own_file(&self, kind: &str) -> PathBuf {
        self.folder.join(GOALS).join(&self.goal_key).with_extension(kind)
    }

    fn listing_file(&self, root: &Path) -> PathBuf {
        self.folder.join(LISTINGS).join(name_of(root))
    }

    fn lock(&self) -> Result<Lock, FileError> {
        if !self.folder.join(LISTINGS).exists() {
            self.objects.create()?;
            [GOALS, REPLICAS, LISTINGS]
                .iter()
                .try_for_each(|name| files::create_private_folder(&self.folder.join(name)))?;
        }
        lock(&self.folder)
    }

    /// The tree as it is now; `None` if it has too many files. With a `moment` it is kept.
    pub fn take(&self, walk: &Walk, moment: Option<Moment>) -> Option<Snapshot> {
        let lock = moment.map(|moment| self.lock().map(|lock| (moment, lock)));
        let mut listing = walk.run(read(&self.listing_file(walk.root)).as_ref())?;
        let kept = lock.map(|lock| lock.and_then(|(moment, _lock)| self.keep(&mut listing, walk.root, moment)));
        match kept.transpose() {
            Ok(Some(id)) => Some(Snapshot { id, listing, error: None }),
            unkept => {
                let id = snapshot::identify(&mut listing, walk.root, None).ok()?;
                Some(Snapshot { id, listing, error: unkept.err().map(|error| error.to_string()) })
            }
        }
    }

    fn keep(&self, listing: &mut Listing, root: &Path, moment: Moment) -> Result<Id, FileError> {
        // In a large tree, reading a few files again is quicker than saving what is known of all.
        let is_worth_saving = listing.root.unread_bytes() > listing.files as u64 * BYTES_A_LISTED_FILE;
        let id = snapshot::identify(listing, root, Some(&self.objects)).at("write", &self.folder)?;
        self.mark(moment, id)?;
        if is_worth_saving {
            write(&self.listing_file(root), listing)?;
        }
        Ok(id)
    }

    /// Notes that a snapshot which is in the store is also that of `moment`.
    pub fn mark(&self, moment: Moment, id: Id) -> Result<(), FileError> {
        let turns = self.own_file(TURNS);
        files::append_to(&turns)?.write_all(format!("{moment} {id}\n").as_bytes()).at("write", &turns)
    }

    pub fn timeline(&self) -> Timeline {
        Timeline::parse(&fs::read_to_string(self.own_file(TURNS)).unwrap_or_default())
    }

    /// For a store that has lost objects: the next snapshot reads and keeps every file again.
    pub fn forget_listings(&self) {
        forget_listings(&self.folder);
    }

    /// `None` for a goal that was set on another machine, or by a release that kept no snapshots.
    pub fn tracking(&self) -> Option<Tracking> {
        read(&self.own_file(TRACKING))
    }

    pub fn save_tracking(&self, tracking: &Tracking) -> Result<(), FileError> {
        write(&self.own_file(TRACKING), tracking)
    }

    /// Only a goal with `--commit` keeps this.
    pub fn staged(&self) -> Option<Staged> {
        read(&self.own_file(STAGED))
    }

    pub fn save_staged(&self, staged: &Staged) -> Result<(), FileError> {
        write(&self.own_file(STAGED), staged)
    }

    /// What each check's tests said at the start.
    pub fn suites(&self) -> BTreeMap<String, Suite> {
        let bytes = fs::read(self.own_file(SUITES)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn save_suites(&self, suites: &BTreeMap<String, Suite>) -> Result<(), FileError> {
        files::overwrite(&self.own_file(SUITES), &serde_json::to_vec(suites).expect("plain data"))
    }

    /// What each check's tests said the last time after a turn.
    pub fn last_suites(&self) -> Option<BTreeMap<String, Suite>> {
        read(&self.own_file(LAST_SUITES))
    }

    pub fn save_last_suites(&self, suites: &BTreeMap<String, Suite>) -> Result<(), FileError> {
        write(&self.own_file(LAST_SUITES), suites)
    }

    /// What came of the last replay, if `key` is what it was run on.
    pub fn last_replay<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let (kept_for, outcome): (String, T) =
            serde_json::from_slice(&fs::read(self.own_file(LAST_REPLAY)).ok()?).ok()?;
        (kept_for == key).then_some(outcome)
    }

    pub fn save_last_replay(&self, key: &str, outcome: &impl Serialize) -> Result<(), FileError> {
        files::overwrite(&self.own_file(LAST_REPLAY), &serde_json::to_vec(&(key, outcome)).expect("plain data"))
    }

    /// Where the copies for replays are made.
    pub fn replicas(&self) -> Result<PathBuf, FileError> {
        let folder = self.folder.join(REPLICAS);
        files::create_private_folder(&folder).map(|()| folder)
    }
}

pub(super) fn follow_move(old_root: &Path, new_root: &Path) {
    // It fails if it has been done for another thread of that worktree.
    let _ = all_stores().map(|stores| fs::rename(stores.join(name_of(old_root)), stores.join(name_of(new_root))));
}

fn lock(store: &Path) -> Result<Lock, FileError> {
    let path = store.join("lock");
    Lock::acquire(&path, PATIENCE)?.ok_or(io::ErrorKind::TimedOut.into()).at("lock", &path)
}

fn forget_listings(store: &Path) {
    files::list(&store.join(LISTINGS)).iter().for_each(|listing| drop(fs::remove_file(listing)));
}

/// Drops the snapshots of every goal that none of these threads has or keeps.
pub(super) fn prune(threads: &[Thread]) {
    let mut live: HashMap<String, HashSet<String>> = HashMap::new();
    for thread in threads {
        live.entry(name_of(&thread.root)).or_default().extend(thread.goal_keys());
    }
    for store in all_stores().map(|stores| files::list(&stores)).unwrap_or_default() {
        let keys = store.file_name().and_then(|name| live.remove(name.to_str()?)).unwrap_or_default();
        if let Ok(_lock) = lock(&store) {
            prune_store(&store, &keys).or_log("prune the snapshots");
        }
    }
}

fn prune_store(store: &Path, live: &HashSet<String>) -> io::Result<()> {
    const DAY_NS: i64 = 24 * 3600 * 1_000_000_000;
    // A younger file may be of a goal that is being set, or of a replay that is running.
    let is_old = |path: &PathBuf| {
        files::stamp(path).is_some_and(|stamp| clock::now_micros().saturating_mul(1000) - stamp.changed_ns > DAY_NS)
    };
    replica::remaining(&store.join(REPLICAS))
        .into_iter()
        .filter(is_old)
        .for_each(|left| drop(fs::remove_dir_all(left)));
    let is_live = |path: &PathBuf| path.file_stem().and_then(|key| key.to_str()).is_some_and(|key| live.contains(key));
    let (kept, dropped): (Vec<_>, Vec<_>) =
        files::list(&store.join(GOALS)).into_iter().partition(|path| is_live(path) || !is_old(path));
    if kept.is_empty() {
        return fs::remove_dir_all(store);
    }
    if dropped.is_empty() {
        return Ok(());
    }
    let mut needed = Vec::new();
    for turns in kept.iter().filter(|path| path.extension().is_some_and(|kind| kind == TURNS)) {
        needed.extend(fs::read_to_string(turns)?.split_whitespace().filter_map(|word| word.parse::<Id>().ok()));
    }
    forget_listings(store);
    Objects::at(store).keep_only(needed)?;
    dropped.iter().try_for_each(fs::remove_file)
}
