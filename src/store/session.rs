//! Which goal a conversation owns, wherever its agent has gone since. A hook with no goal looks no further.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{StoreError, Thread};
use crate::goal::text;
use crate::sys::lock::Lock;
use crate::sys::{clock, env, files};

const ASIDE: &str = "aside";
const HELD: &str = "held";
const PROMPT: &str = "prompt";

#[derive(Clone, Debug)]
pub struct SessionKey(String);

fn folder() -> Option<PathBuf> {
    Some(env::state_folder()?.join("sessions"))
}

fn save_private(name: &str, text: &str) -> Result<(), files::FileError> {
    let folder = folder().unwrap_or_default();
    files::create_private_folder(&folder)?;
    files::overwrite(&folder.join(name), text.as_bytes())
}

impl SessionKey {
    pub fn new(host: &str, session: &str) -> Self {
        Self(text::digest(format!("{host}\0{session}")))
    }

    /// Where the state folder cannot be written, as in an agent's sandbox, the goal folder stands in.
    fn stand_in(&self, root: &Path) -> PathBuf {
        Thread::hidden_folder(root).join(format!(".{}.session", self.0))
    }

    pub fn thread(&self, cwd: &Path) -> Option<Thread> {
        let read = |path: PathBuf| String::from_utf8(files::read(&path, 1 << 16).ok()??).ok();
        let recorded = folder().and_then(|folder| Thread::of_file(read(folder.join(&self.0))?.as_ref()));
        let nearby = |root: &Path| {
            let id = read(self.stand_in(root))?.parse().ok()?;
            Some(Thread::new(&root.canonicalize().ok()?, id))
        };
        recorded.or_else(|| cwd.ancestors().find_map(nearby))
    }

    pub fn bind(&self, thread: &Thread) -> Result<(), StoreError> {
        if folder().is_none() || save_private(&self.0, &thread.path.to_string_lossy()).is_err() {
            files::overwrite(&self.stand_in(&thread.root), thread.id.as_str().as_bytes())?;
        }
        Ok(())
    }

    pub fn release(&self, thread: &Thread) {
        for path in folder().map(|folder| folder.join(&self.0)).into_iter().chain([self.stand_in(&thread.root)]) {
            let _ = fs::remove_file(path);
        }
        self.take(ASIDE);
    }

    /// Notes whether the conversation has turned to other work, which the goal's fate must not disturb.
    pub fn set_aside(&self, aside: bool) {
        if aside {
            self.keep(ASIDE, "");
        } else {
            self.take(ASIDE);
        }
    }

    pub fn is_aside(&self) -> bool {
        folder().is_some_and(|folder| folder.join(self.name(ASIDE)).exists())
    }

    /// Whether no other copy of the hook has taken this prompt.
    pub fn claim_prompt(&self, id: &str, prompt: &str) -> bool {
        let Some(folder) = folder().filter(|folder| files::create_private_folder(folder).is_ok()) else { return true };
        let _lock = Lock::acquire(&folder.with_extension("lock"), Duration::from_secs(1));
        let (last, this) = (self.take(PROMPT), text::digest(format!("{id}\0{prompt}")));
        self.keep(PROMPT, &this);
        last != Some(this)
    }

    /// Keeps a `/goal` line until the user says whether it replaces or queues. Its commands will be approved
    /// by that answer, so it is never kept where the worker can write.
    pub fn hold(&self, arguments: &str) -> bool {
        self.keep(HELD, arguments)
    }

    pub fn take_held(&self) -> Option<String> {
        self.take(HELD)
    }

    fn name(&self, kind: &str) -> String {
        format!("{}.{kind}", self.0)
    }

    fn keep(&self, kind: &str, text: &str) -> bool {
        folder().is_some() && save_private(&self.name(kind), text).is_ok()
    }

    fn take(&self, kind: &str) -> Option<String> {
        let path = folder()?.join(self.name(kind));
        fs::read_to_string(&path).ok().inspect(|_| drop(fs::remove_file(path)))
    }
}

pub(super) fn prune() {
    let oldest_ns = (clock::now().unix() - super::ledger::KEPT_SECONDS).saturating_mul(1_000_000_000);
    for path in folder().map(|folder| files::list(&folder)).unwrap_or_default() {
        let goal_remains = fs::read_to_string(&path)
            .ok()
            .and_then(|goal| Thread::of_file(goal.as_ref()))
            .is_some_and(|thread| thread.exists());
        if !goal_remains && files::stamp(&path).is_some_and(|stamp| stamp.changed_ns < oldest_ns) {
            let _ = fs::remove_file(path);
        }
    }
}
