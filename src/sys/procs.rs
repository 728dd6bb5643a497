//! Other processes: whether they live, and which of them we descend from. Linux tells the most.

use std::io::Read;

use serde::{Deserialize, Serialize};

use super::{files, platform};

const SHELLS: [&str; 8] = ["sh", "bash", "dash", "zsh", "fish", "ash", "env", "timeout"];

/// A process, told apart from a later one with the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    started: Option<u64>,
}

struct Stat {
    name: String,
    dead: bool,
    parent: u32,
    started: u64,
}

fn stat(pid: u32) -> Option<Stat> {
    // One read: the file claims to be empty, so reading it whole would take six.
    let mut buffer = [0; 1024];
    let length = std::fs::File::open(format!("/proc/{pid}/stat")).and_then(|mut file| file.read(&mut buffer)).ok()?;
    let line = String::from_utf8_lossy(&buffer[..length]);
    let (name, fields) = line.split_once('(')?.1.rsplit_once(") ")?;
    let fields: Vec<_> = fields.split(' ').collect();
    Some(Stat {
        name: name.into(),
        dead: fields[0] == "Z",
        parent: fields.get(1)?.parse().ok()?,
        started: fields.get(19)?.parse().ok()?,
    })
}

fn ancestors() -> impl Iterator<Item = u32> {
    std::iter::successors(platform::parent(), |pid| Some(stat(*pid)?.parent)).take_while(|pid| *pid > 0)
}

fn has_variable(pid: u32, assignment: &str) -> bool {
    let environment = std::fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
    environment.split(|byte| *byte == 0).any(|entry| entry == assignment.as_bytes())
}

impl Process {
    pub fn with_id(pid: u32) -> Self {
        Self { pid, started: stat(pid).map(|stat| stat.started) }
    }

    pub fn current() -> Self {
        Self::with_id(std::process::id())
    }

    /// The program that started us, past any shells.
    pub fn caller() -> Option<Self> {
        ancestors().find(|pid| stat(*pid).is_none_or(|stat| !SHELLS.contains(&stat.name.as_str()))).map(Self::with_id)
    }

    pub fn is_alive(self) -> bool {
        match self.started {
            Some(started) => stat(self.pid).is_some_and(|stat| !stat.dead && stat.started == started),
            None => platform::exists(self.pid),
        }
    }

    /// Empty where the system doesn't tell.
    pub fn arguments(self) -> Vec<String> {
        let line = std::fs::read(format!("/proc/{}/cmdline", self.pid)).unwrap_or_default();
        String::from_utf8_lossy(&line).split_terminator('\0').map(String::from).collect()
    }

    /// As Ctrl-C would. Returns whether it could.
    pub fn interrupt(self) -> bool {
        platform::interrupt(self.pid)
    }

    pub fn is_our_ancestor(self) -> bool {
        self.is_alive() && ancestors().any(|pid| pid == self.pid)
    }
}

/// Whether we, or a process that we descend from, began with this variable: unsetting it hides nothing.
pub fn inherited(name: &str, value: &str) -> bool {
    let assignment = format!("{name}={value}");
    super::env::var(name).is_some_and(|own| own == value) || ancestors().any(|pid| has_variable(pid, &assignment))
}

/// Kills whatever began with this variable, even if it has left its process group.
pub fn kill_marked(name: &str, value: &str) {
    let assignment = format!("{name}={value}");
    let pids = files::list("/proc".as_ref()).into_iter().filter_map(|path| path.file_name()?.to_str()?.parse().ok());
    pids.filter(|pid| *pid != std::process::id() && has_variable(*pid, &assignment)).for_each(platform::kill);
}
