pub use std::fs::rename;
use std::fs::{DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use rustix::fs::OFlags;
use rustix::process::{Pid, Signal};
use rustix::time::{ClockId, clock_gettime};

use super::process::orphan_killer;

pub const SUSPEND_SIGNALS: &[i32] = &[signal_hook::consts::SIGTSTP];

/// A hang-up that we were started to ignore, as by `nohup`, stays ignored.
pub fn stop_signals() -> Vec<i32> {
    // SAFETY: all zeroes are a valid `sigaction`, and with no new action the call only fills in the old one.
    let ignores_hang_up = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    };
    let mut signals = vec![libc::SIGINT, libc::SIGTERM];
    if !ignores_hang_up {
        signals.push(libc::SIGHUP);
    }
    signals
}

fn read_clock(clock: ClockId) -> Duration {
    clock_gettime(clock).try_into().unwrap_or_default()
}

pub fn wall_time() -> Duration {
    read_clock(ClockId::Realtime)
}

#[cfg(not(target_vendor = "apple"))]
pub fn awake_time() -> Duration {
    read_clock(ClockId::Monotonic)
}

/// Apple's monotonic clock runs on during sleep; this one doesn't.
#[cfg(target_vendor = "apple")]
pub fn awake_time() -> Duration {
    const CLOCK_UPTIME_RAW: u32 = 8;
    unsafe extern "C" {
        safe fn clock_gettime_nsec_np(clock: u32) -> u64;
    }
    Duration::from_nanos(clock_gettime_nsec_np(CLOCK_UPTIME_RAW))
}

pub fn file_time() -> Duration {
    // Linux stamps files from a clock that lags the fine one by up to a tick.
    #[cfg(target_os = "linux")]
    return read_clock(ClockId::RealtimeCoarse);
    #[cfg(not(target_os = "linux"))]
    wall_time()
}

/// When the file last changed, in a way that `touch` cannot turn back.
pub fn changed_ns(metadata: &Metadata) -> i64 {
    metadata.ctime().saturating_mul(1_000_000_000).saturating_add(metadata.ctime_nsec())
}

pub fn is_executable(metadata: &Metadata) -> bool {
    metadata.mode() & 0o100 != 0
}

/// Whoever may read the file may run it, or nobody may.
pub fn with_executable(permissions: Permissions, executable: bool) -> Permissions {
    match permissions.mode() {
        mode if (mode & 0o100 != 0) == executable => permissions,
        mode if executable => Permissions::from_mode(mode | 0o100 | (mode & 0o044) >> 2),
        mode => Permissions::from_mode(mode & !0o111),
    }
}

/// For a file that is about to be created.
pub fn executable(options: &mut OpenOptions) -> &mut OpenOptions {
    options.mode(0o777)
}

pub fn symlink(target: &Path, link: &Path) -> std::io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

pub fn no_follow(options: &mut OpenOptions) -> &mut OpenOptions {
    options.custom_flags((OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed())
}

/// Opening a named pipe must not hang.
pub fn no_block(options: &mut OpenOptions) -> &mut OpenOptions {
    options.custom_flags(OFlags::NONBLOCK.bits().cast_signed())
}

pub fn private(builder: &mut DirBuilder) -> &mut DirBuilder {
    builder.mode(0o700)
}

/// For a file that may be about to be created.
pub fn private_file(options: &mut OpenOptions) -> &mut OpenOptions {
    options.mode(0o600)
}

pub fn private_mode() -> Option<Permissions> {
    Some(Permissions::from_mode(0o600))
}

pub fn private_folder_mode() -> Option<Permissions> {
    Some(Permissions::from_mode(0o700))
}

/// Keeps the machine awake until its input ends.
pub fn sleep_inhibitor() -> Command {
    let (program, options): (_, &[_]) = if cfg!(target_vendor = "apple") {
        ("caffeinate", &["-i"])
    } else {
        ("systemd-inhibit", &["--what=idle:sleep", "--who=goal-state", "--why=An agent is working on a goal"])
    };
    let mut inhibitor = super::process::command(program);
    inhibitor.args(options).arg("cat");
    inhibitor
}

/// Some file systems cannot sync a folder, and the rename has happened either way.
pub fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

pub fn link(target: &Path, link: &Path) -> std::io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

pub fn own_group(command: &mut Command) {
    command.process_group(0);
}

/// A group of its own with no terminal. In the background of ours, a program that touched it would be stopped for good.
pub fn own_session(command: &mut Command) {
    // SAFETY: setsid is async-signal-safe and the closure touches no memory.
    unsafe {
        command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?));
    }
}

/// Starts the leader of a new group, which ends if we are killed outright.
pub fn spawn_group(command: &mut Command) -> std::io::Result<Child> {
    own_session(command);
    die_with_parent(command);
    command.spawn().inspect(|leader| orphan_killer::watch(leader.id()))
}

/// What is left of the group no longer ends with us.
pub fn forget_group(leader: u32) {
    orphan_killer::forget(leader);
}

/// Asks the kernel to end the child if we are killed outright.
fn die_with_parent(command: &mut Command) {
    #[cfg(target_os = "linux")]
    // SAFETY: prctl is async-signal-safe and the closure touches no memory.
    unsafe {
        command.pre_exec(|| Ok(rustix::process::set_parent_process_death_signal(Some(Signal::TERM))?));
    }
    #[cfg(not(target_os = "linux"))]
    let _ = command;
}

fn pid(id: u32) -> Option<Pid> {
    Pid::from_raw(id.try_into().ok().filter(|id| *id > 1)?)
}

/// The group may have no member left.
pub fn end_group(leader: u32, force: bool) {
    let signal = if force { Signal::KILL } else { Signal::TERM };
    let _ = pid(leader).map(|leader| rustix::process::kill_process_group(leader, signal));
}

pub fn group_exists(leader: u32) -> bool {
    pid(leader).is_some_and(|leader| rustix::process::test_kill_process_group(leader).is_ok())
}

pub fn stdin_is_ready(patience: Duration) -> bool {
    let stdin = std::io::stdin();
    let mut watched = [rustix::event::PollFd::new(&stdin, rustix::event::PollFlags::IN)];
    rustix::event::poll(&mut watched, patience.try_into().ok().as_ref()).is_ok_and(|ready| ready > 0)
}

/// Whether a process is there that the system tells us nothing of, as in a sandbox or without `/proc`.
pub fn exists_unseen(id: u32) -> bool {
    pid(id).is_some_and(|id| rustix::process::test_kill_process(id) != Err(rustix::io::Errno::SRCH))
}

pub fn kill(id: u32) {
    let _ = pid(id).map(|id| rustix::process::kill_process(id, Signal::KILL));
}

pub fn interrupt(id: u32) -> bool {
    pid(id).is_some_and(|id| rustix::process::kill_process(id, Signal::INT).is_ok())
}

/// What to count a process's start from, so that the figure stays the same when the clock is set.
pub fn start_time_origin() -> u64 {
    // Linux keeps the time since boot, and the boot time that is added to it moves with the clock.
    if cfg!(target_os = "linux") { sysinfo::System::boot_time().unwrap_or(0) } else { 0 }
}
