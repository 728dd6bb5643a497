//! A library for `LD_PRELOAD` that logs goal-state's calls that change files, and fails or dies at chosen ones.
//!
//! - `SHIM_LOG`: the file that gets a line for each call.
//! - `SHIM_CALLS`, `SHIM_UNDER`: only calls of these names, and only on paths that start so, are counted.
//! - `SHIM_FAULT`: `kill` or an errno, for the call numbered `SHIM_AT` from 1, or for all.

use std::env::var;
use std::ffi::{CStr, c_char, c_int, c_long, c_uint, c_void};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

unsafe extern "C" {
    fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    fn __errno_location() -> *mut c_int;
    fn raise(signal: c_int) -> c_int;
}

const NEXT_LIBRARY: *mut c_void = -1isize as _;
const WRITES: c_int = 0o3;
const CREATES: c_int = 0o100;
const APPENDS: c_int = 0o2000;
const EXCLUSIVE_LOCK: c_int = 2;

/// Agents and checks inherit the library, and are left alone.
static IS_SUBJECT: LazyLock<bool> =
    LazyLock::new(|| std::env::current_exe().is_ok_and(|program| program.ends_with("goal-state")));
static COUNT: AtomicUsize = AtomicUsize::new(0);

/// Calls the C library's own function.
macro_rules! real {
    ($name:ident($($argument:expr),*) -> $result:ty) => {
        unsafe {
            let function = dlsym(NEXT_LIBRARY, concat!(stringify!($name), "\0").as_ptr().cast());
            std::mem::transmute::<*mut c_void, unsafe extern "C" fn($(real!(@any $argument)),*) -> $result>(function)($($argument),*)
        }
    };
    (@any $argument:expr) => { _ };
}

macro_rules! intercept {
    ($($name:ident($($argument:ident: $kind:ty),*) -> $result:ty = $call:literal on $path:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument: $kind),*) -> $result {
            if *IS_SUBJECT && $path.is_some_and(|path| fails($call, &path)) {
                return -1;
            }
            real!($name($($argument),*) -> $result)
        }
    )*};
}

intercept! {
    open64(path: *const c_char, flags: c_int, mode: c_uint) -> c_int = "open" on named(path).filter(|_| flags & WRITES != 0);
    write(file: c_int, bytes: *const u8, count: usize) -> isize = "write" on opened(file);
    fsync(file: c_int) -> c_int = "fsync" on opened(file);
    ftruncate64(file: c_int, length: i64) -> c_int = "truncate" on opened(file);
    rename(from: *const c_char, to: *const c_char) -> c_int = "rename" on named(to);
    linkat(a: c_int, from: *const c_char, b: c_int, to: *const c_char, flags: c_int) -> c_int = "link" on named(to);
    unlink(path: *const c_char) -> c_int = "unlink" on named(path);
    mkdir(path: *const c_char, mode: c_uint) -> c_int = "mkdir" on named(path).filter(|path| is_missing(path));
}

/// Logged while the lock is held, so that the log has the order in which processes held it.
#[unsafe(no_mangle)]
extern "C" fn flock(file: c_int, operation: c_int) -> c_int {
    let result = real!(flock(file, operation) -> c_int);
    if *IS_SUBJECT && result == 0 && operation & EXCLUSIVE_LOCK != 0 {
        opened(file).inspect(|path| log("lock", path));
    }
    result
}

fn named(path: *const c_char) -> Option<String> {
    Some(unsafe { CStr::from_ptr(path) }.to_str().ok()?.to_owned()).filter(|path| is_on_disk(path))
}

fn opened(file: c_int) -> Option<String> {
    let path = std::fs::read_link(format!("/proc/self/fd/{file}")).ok().filter(|_| file > 2)?;
    Some(path.to_str()?.to_owned()).filter(|path| is_on_disk(path))
}

fn is_on_disk(path: &str) -> bool {
    path.starts_with('/') && path != "/dev/null"
}

fn is_missing(path: &str) -> bool {
    !std::path::Path::new(path).exists()
}

fn log(call: &str, path: &str) {
    let Ok(log) = var("SHIM_LOG").map(|log| log + "\0") else { return };
    let line = format!("{} {call} {path}\n", std::process::id());
    let file = real!(open64(log.as_ptr(), 1 | CREATES | APPENDS, 0o600 as c_uint) -> c_int);
    real!(write(file, line.as_ptr(), line.len()) -> c_long);
    real!(close(file) -> c_int);
}

fn fails(call: &str, path: &str) -> bool {
    if var("SHIM_CALLS").is_ok_and(|calls| !calls.contains(call))
        || var("SHIM_UNDER").is_ok_and(|under| !path.starts_with(&under))
    {
        return false;
    }
    log(call, path);
    let number = COUNT.fetch_add(1, Ordering::Relaxed) + 1;
    let Ok(fault) = var("SHIM_FAULT") else { return false };
    if var("SHIM_AT").is_ok_and(|at| at != number.to_string()) {
        return false;
    }
    match fault.parse() {
        Ok(errno) => unsafe { *__errno_location() = errno },
        Err(_) => drop(unsafe { raise(9) }),
    }
    true
}
