mod jobs;

use std::fs::{DirBuilder, Metadata, OpenOptions};
use std::io;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::ptr::null_mut;
use std::time::{Duration, Instant, UNIX_EPOCH};

use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION};
use windows_sys::Win32::System::Pipes::PeekNamedPipe;
use windows_sys::Win32::System::WindowsProgramming::QueryUnbiasedInterruptTime;

pub use self::jobs::{end_group, forget_group, group_exists, kill, own_group, spawn_group};

const RETRY: Duration = Duration::from_millis(2);

pub const SUSPEND_SIGNALS: &[i32] = &[];

pub fn stop_signals() -> Vec<i32> {
    vec![signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM]
}

pub fn wall_time() -> Duration {
    UNIX_EPOCH.elapsed().unwrap_or_default()
}

pub fn awake_time() -> Duration {
    let mut time = 0;
    // SAFETY: the call only fills in the number.
    unsafe { QueryUnbiasedInterruptTime(&mut time) };
    Duration::from_micros(time / 10)
}

/// Windows stamps files from a clock that lags by up to a tick.
pub fn file_time() -> Duration {
    wall_time().saturating_sub(Duration::from_millis(16))
}

pub fn changed_ns(metadata: &Metadata) -> i64 {
    super::clock::nanos(metadata.modified().ok().max(metadata.created().ok()))
}

pub fn with_executable(permissions: std::fs::Permissions, _executable: bool) -> std::fs::Permissions {
    permissions
}

pub fn is_executable(_: &Metadata) -> bool {
    false
}

pub fn executable(options: &mut OpenOptions) -> &mut OpenOptions {
    options
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    if link.parent().unwrap_or(link).join(target).is_dir() {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    }
}

pub fn no_follow(options: &mut OpenOptions) -> &mut OpenOptions {
    options
}

pub fn no_block(options: &mut OpenOptions) -> &mut OpenOptions {
    options
}

/// The profile folder is private already.
pub fn private(builder: &mut DirBuilder) -> &mut DirBuilder {
    builder
}

pub fn private_file(options: &mut OpenOptions) -> &mut OpenOptions {
    options
}

pub fn private_mode() -> Option<std::fs::Permissions> {
    None
}

pub fn private_folder_mode() -> Option<std::fs::Permissions> {
    None
}

/// Windows may refuse while a reader, such as our own runner or a virus scanner, has either file open.
pub fn rename(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    const PATIENCE: Duration = Duration::from_secs(2);
    let is_in_use = |error: &io::Error| {
        matches!(error.raw_os_error().map(i32::cast_unsigned), Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION))
    };
    let started = Instant::now();
    loop {
        match std::fs::rename(&from, &to) {
            Err(error) if is_in_use(&error) && started.elapsed() < PATIENCE => std::thread::sleep(RETRY),
            result => return result,
        }
    }
}

pub fn sync_folder(_: &Path) {}

pub fn link(target: &Path, link: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if target.is_dir() { symlink_dir(target, link) } else { symlink_file(target, link) }
}

pub fn stdin_is_ready(patience: Duration) -> bool {
    let started = Instant::now();
    let stdin = io::stdin().as_raw_handle();
    let mut waiting = 0;
    // SAFETY: the call only fills in the number. It fails for a file or a closed pipe, where no read would wait.
    while unsafe { PeekNamedPipe(stdin, null_mut(), 0, null_mut(), &mut waiting, null_mut()) } != 0 && waiting == 0 {
        if started.elapsed() >= patience {
            return false;
        }
        std::thread::sleep(RETRY);
    }
    true
}

/// Windows lists every process, so one that isn't listed is gone.
pub fn exists_unseen(_: u32) -> bool {
    false
}

pub fn interrupt(_: u32) -> bool {
    false
}

/// Windows keeps the time at which a process started, and setting the clock doesn't move it.
pub fn start_time_origin() -> u64 {
    0
}
