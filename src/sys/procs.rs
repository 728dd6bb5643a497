//! Other processes: whether they live, how they were started, and which of them we descend from.

use std::ffi::OsString;
use std::path::Path;
use std::sync::{LazyLock, Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::env::{self, JOB};
use super::{files, platform};

const SHELLS: &str = "sh bash dash zsh fish ash ksh csh tcsh nu env timeout cmd powershell pwsh";
/// Whoever needs one of these first starts it, and the user's own work then runs in it too.
const SHARED_SERVERS: &str = "tmux screen zellij wezterm-mux-ser ssh-agent gpg-agent keyboxd dirmngr emacs code cursor \
    firefox firefox-esr firefox-bin chrome chromium dockerd containerd conmon watchman";
/// Windows keeps a dead parent's id and gives it out again, so a chain of parents can be a circle.
const MOST_ANCESTORS: usize = 256;
const TICKS_A_SECOND: u64 = 100;

/// A process, told apart from a later one with the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    /// In ticks since [`platform::start_time_origin`]. Only whole seconds are compared.
    started: Option<u64>,
}

/// What the system says of a process at one moment.
#[derive(Clone, Copy)]
struct Sighting {
    process: Process,
    parent: Option<u32>,
    is_shell: bool,
    has_exited: bool,
    is_suspended: bool,
}

/// Opened once, since that reads figures for the whole machine. Each question then reads one process afresh.
static SYSTEM: LazyLock<Option<(Mutex<System>, u64)>> =
    LazyLock::new(|| Some((Mutex::new(System::new().ok()?), platform::start_time_origin())));

fn basics() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks()
}

fn with_environment() -> ProcessRefreshKind {
    basics().with_environ(UpdateKind::Always)
}

fn ask<T>(pid: u32, details: ProcessRefreshKind, read: impl FnOnce(&sysinfo::Process) -> T) -> Option<T> {
    let pid = Pid::from_u32(pid);
    let mut system = SYSTEM.as_ref()?.0.lock().unwrap_or_else(PoisonError::into_inner);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, details);
    system.process(pid).map(read)
}

fn sight(pid: u32) -> Option<Sighting> {
    let origin = SYSTEM.as_ref()?.1;
    ask(pid, basics(), |found| Sighting {
        process: Process {
            pid,
            // It is 0 for a process that we may not look into.
            started: (found.start_time() > 0).then(|| found.start_time().saturating_sub(origin) * TICKS_A_SECOND),
        },
        parent: found.parent().map(Pid::as_u32),
        is_shell: SHELLS.split(' ').any(|shell| shell == name_of(found).trim_end_matches(".exe")),
        // Not `Dead`, which on macOS is a live process that waits for a disk.
        has_exited: found.status() == ProcessStatus::Zombie,
        is_suspended: found.status() == ProcessStatus::Stop,
    })
}

fn name_of(process: &sysinfo::Process) -> String {
    process.name().to_string_lossy().to_lowercase()
}

/// Our parent first. Each is read only when it is asked for.
fn ancestors() -> impl Iterator<Item = Sighting> {
    let mut child = sight(std::process::id());
    let step = move || {
        let Sighting { parent, process, .. } = child?;
        // Windows may have given a dead parent's id to a later process.
        let is_later = |found: &Sighting| cfg!(windows) && found.process.started > process.started;
        child = sight(parent?).filter(|found| !is_later(found));
        child
    };
    std::iter::from_fn(step).take(MOST_ANCESTORS)
}

/// Whether the system tells us nothing of other processes.
pub fn are_hidden() -> bool {
    sight(std::process::id()).is_none()
}

fn began_with(process: &sysinfo::Process, assignment: &str) -> bool {
    process.environ().iter().any(|entry| entry == assignment)
}

impl Process {
    /// One that could not be found out. It counts as alive, since a goal with a dead owner is anyone's to take.
    pub const UNKNOWN: Self = Self { pid: 0, started: None };

    pub fn with_id(pid: u32) -> Self {
        sight(pid).map_or(Self { pid, started: None }, |found| found.process)
    }

    pub fn current() -> Self {
        Self::with_id(std::process::id())
    }

    /// For a record that is gone in a moment, since finding out when a process started is slow.
    pub fn current_for_a_moment() -> Self {
        Self { pid: std::process::id(), started: None }
    }

    /// The program that started us, past any shells.
    pub fn caller() -> Option<Self> {
        ancestors().find(|ancestor| !ancestor.is_shell).map(|ancestor| ancestor.process)
    }

    pub fn is_alive(self) -> bool {
        if self == Self::UNKNOWN {
            return true;
        }
        match sight(self.pid) {
            Some(found) => !found.has_exited && self.is(found.process),
            None => platform::exists_unseen(self.pid),
        }
    }

    pub fn is_suspended(self) -> bool {
        sight(self.pid).is_some_and(|found| found.is_suspended && self.is(found.process))
    }

    /// Empty where the system doesn't tell.
    pub fn arguments(self) -> Vec<String> {
        let words = |found: &sysinfo::Process| found.cmd().iter().map(|word| word.to_string_lossy().into()).collect();
        ask(self.pid, basics().with_cmd(UpdateKind::Always), words).unwrap_or_default()
    }

    /// The words that would start its program again: the executable, and after a JavaScript runtime the script.
    pub fn program(self) -> Vec<OsString> {
        let executable = ask(self.pid, basics().with_exe(UpdateKind::Always), |found| found.exe().map(Path::to_owned));
        let Some(executable) = executable.flatten() else { return Vec::new() };
        let mut words = vec![executable.clone().into()];
        if executable.file_stem().is_some_and(|name| name == "node" || name == "bun") {
            let script = self.arguments().into_iter().skip(1).find(|word| !word.starts_with('-'));
            let Some(script) = script else { return Vec::new() };
            words.push(script.into());
        }
        words
    }

    /// As Ctrl-C would. Returns whether it could.
    pub fn interrupt(self) -> bool {
        platform::interrupt(self.pid)
    }

    pub fn is_our_ancestor(self) -> bool {
        ancestors().any(|ancestor| self.is(ancestor.process))
    }

    /// Whether we descend from it through a process whose environment is hidden, as that of macOS's own shells is.
    pub fn is_above_a_hidden_environment(self) -> bool {
        let is_hidden = |ancestor: Sighting| {
            ask(ancestor.process.pid, with_environment(), |found| found.environ().is_empty()).unwrap_or(true)
        };
        self.is_our_ancestor() && ancestors().take_while(|ancestor| !self.is(ancestor.process)).any(is_hidden)
    }

    /// Where a start is unknown, the id alone decides.
    fn is(self, found: Self) -> bool {
        let starts = self.started.zip(found.started);
        self.pid == found.pid && starts.is_none_or(|(one, other)| one / TICKS_A_SECOND == other / TICKS_A_SECOND)
    }
}

/// A value for [`JOB`]. It names this process, so that others can tell when the job is over.
pub(super) fn new_job() -> String {
    let Process { pid, started } = Process::current();
    format!("{pid}_{}_{}", started.map(|ticks| ticks.to_string()).unwrap_or_default(), uuid::Uuid::new_v4())
}

/// Whether we run in a shared server that `job` started, and whoever ran that job has exited.
fn has_outlived(job: &str) -> bool {
    let mut parts = job.split('_');
    let Some(Ok(pid)) = parts.next().map(str::parse) else { return false };
    let started = parts.next().and_then(|ticks| ticks.parse().ok());
    !Process { pid, started }.is_alive() && comes_from_a_server(JOB, job)
}

/// Whether we run in a shared server that began with this variable, and so hands it to the user's own programs too.
pub fn comes_from_a_server(name: &str, value: &str) -> bool {
    let assignment = format!("{name}={value}");
    let hands_it_on = |found: &sysinfo::Process| is_shared_server(found) && began_with(found, &assignment);
    ancestors().any(|ancestor| ask(ancestor.process.pid, with_environment(), hands_it_on).unwrap_or(false))
}

/// A variable that says who started us, unless it is only what a finished job has left in a shared server.
pub fn mark(name: &str) -> Option<String> {
    let value = env::var(name)?;
    let is_left_over = env::var(JOB).is_some_and(|job| has_outlived(&job)) && comes_from_a_server(name, &value);
    (!is_left_over).then_some(value)
}

/// Whether we, or a process that we descend from, began with this [`mark`]: unsetting it hides nothing.
pub fn inherited(name: &str, value: &str) -> bool {
    let assignment = format!("{name}={value}");
    let job_prefix = format!("{JOB}=");
    let has_it = |ancestor: Sighting| {
        let environment = ask(ancestor.process.pid, with_environment(), |found| found.environ().to_vec());
        let environment = environment.unwrap_or_default();
        let job = environment.iter().find_map(|entry| entry.to_str()?.strip_prefix(&job_prefix));
        environment.iter().any(|entry| entry == assignment.as_str())
            && !(job.is_some_and(has_outlived) && comes_from_a_server(name, value))
    };
    mark(name).is_some_and(|own| own == value) || ancestors().any(has_it)
}

/// Kills whatever began with this variable, even if it has left its process group. A shared server is
/// spared with all that runs in it, since it hands the variable on to the user's own programs.
pub fn kill_marked(name: &str, value: &str) {
    let assignment = format!("{name}={value}");
    let holders = holders_of(&assignment);
    if holders.as_ref().is_some_and(Vec::is_empty) {
        return;
    }
    // Not the shared one, which would keep every process's environment in memory.
    let Ok(mut system) = System::new() else { return };
    let wanted = holders.as_deref().map_or(ProcessesToUpdate::All, ProcessesToUpdate::Some);
    system.refresh_processes_specifics(wanted, true, with_environment());
    let marked = |pid: Pid| system.process(pid).filter(|found| began_with(found, &assignment));
    for pid in system.processes().keys().filter(|pid| pid.as_u32() != std::process::id()) {
        let line = std::iter::successors(marked(*pid), |found| marked(found.parent()?));
        if marked(*pid).is_some() && !line.take(MOST_ANCESTORS).any(is_shared_server) {
            platform::kill(pid.as_u32());
        }
    }
}

/// The processes that began with it, where the system shows an environment for less than the rest of a process.
fn holders_of(assignment: &str) -> Option<Vec<Pid>> {
    let holds_it = |pid: &Pid| {
        let environment = std::fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
        environment.split(|byte| *byte == 0).any(|entry| entry == assignment.as_bytes())
    };
    let listed = cfg!(target_os = "linux").then(|| files::list_unsorted(Path::new("/proc")))?;
    Some(listed.filter_map(|folder| folder.file_name()?.to_str()?.parse().ok()).filter(holds_it).collect())
}

fn is_shared_server(process: &sysinfo::Process) -> bool {
    // It may call itself `tmux: server` or `SCREEN`.
    let name = name_of(process);
    SHARED_SERVERS.split(' ').any(|server| name.split([':', '.']).next() == Some(server))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_is_told_from_a_later_one_with_its_id() {
        let own = Process::current();
        let shifted = |ticks: u64| Process { started: own.started.map(|started| started + ticks), ..own };
        assert!(own.is_alive());
        assert!(shifted(TICKS_A_SECOND - 1).is_alive(), "a stored start may be finer than a second");
        assert!(!shifted(TICKS_A_SECOND).is_alive());
    }

    #[test]
    fn our_caller_is_our_ancestor_and_we_are_not() {
        assert!(Process::caller().unwrap().is_our_ancestor());
        assert!(!Process::current().is_our_ancestor());
        assert_eq!(Process::current().arguments(), std::env::args().collect::<Vec<_>>());
    }
}
