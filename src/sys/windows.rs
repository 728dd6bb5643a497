use std::fs::{DirBuilder, Metadata, OpenOptions};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, UNIX_EPOCH};

pub const SUSPEND_SIGNALS: &[i32] = &[];

pub fn stop_signals() -> Vec<i32> {
    vec![signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM]
}

pub fn wall_time() -> Duration {
    UNIX_EPOCH.elapsed().unwrap_or_default()
}

pub fn awake_time() -> Duration {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn QueryUnbiasedInterruptTime(hundreds_of_nanoseconds: &mut u64) -> i32;
    }
    let mut time = 0;
    QueryUnbiasedInterruptTime(&mut time);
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

pub fn symlink(target: &Path, link: &Path) -> std::io::Result<()> {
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

/// Keeps the machine awake until its input ends. The flags are `ES_CONTINUOUS | ES_SYSTEM_REQUIRED`.
pub fn sleep_inhibitor() -> Command {
    const SCRIPT: &str = "$power = Add-Type -PassThru -Name Power -MemberDefinition \
        ('[DllImport({0}kernel32{0})] public static extern uint SetThreadExecutionState(uint flags);' -f [char]34); \
        $power::SetThreadExecutionState(2147483649); [Console]::In.ReadToEnd()";
    let mut inhibitor = super::process::command("powershell");
    inhibitor.args(["-NoProfile", "-NonInteractive", "-Command", SCRIPT]);
    inhibitor
}

pub fn sync_folder(_: &Path) {}

pub fn link(target: &Path, link: &Path) -> std::io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if target.is_dir() { symlink_dir(target, link) } else { symlink_file(target, link) }
}

/// `cmd` has quoting rules of its own.
pub fn shell(line: &str) -> Command {
    let mut shell = super::process::command("cmd");
    shell.arg("/C").raw_arg(line);
    shell
}

pub fn own_group(command: &mut Command) {
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

pub fn own_session(command: &mut Command) {
    own_group(command);
}

pub fn die_with_parent(_: &mut Command) {}

pub fn end_group(leader: u32, _force: bool) -> bool {
    let mut taskkill = super::process::command("taskkill");
    taskkill.args(["/T", "/F", "/PID", &leader.to_string()]).stdout(Stdio::null()).stderr(Stdio::null());
    taskkill.status().is_ok_and(|status| status.success())
}

pub fn group_exists(_: u32) -> bool {
    false
}

pub fn stdin_is_ready(_: Duration) -> bool {
    false
}

pub fn kill(id: u32) {
    end_group(id, true);
}

pub fn interrupt(_: u32) -> bool {
    false
}

/// Windows keeps the time at which a process started, and setting the clock doesn't move it.
pub fn start_time_origin() -> u64 {
    0
}
