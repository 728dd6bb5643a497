use std::fs::{File, OpenOptions};
use std::path::Path;
use std::time::{Duration, Instant};

use super::files::{self, At, FileError};

/// An OS lock, freed on drop or when its holder dies. Its file is never deleted.
#[derive(Debug)]
pub struct Lock(File);

impl Lock {
    /// `None` if another process still holds it after `patience`.
    pub fn acquire(path: &Path, patience: Duration) -> Result<Option<Self>, FileError> {
        let file = files::open_to_write(path, OpenOptions::new().write(true))?;
        let started = Instant::now();
        loop {
            match fs2::FileExt::try_lock_exclusive(&file) {
                Ok(()) => return Ok(Some(Self(file))),
                Err(error) if !is_contended(&error) => return Err(error).at("lock", path),
                Err(_) if started.elapsed() >= patience => return Ok(None),
                Err(_) => std::thread::sleep(
                    (started.elapsed() / 4).clamp(Duration::from_micros(200), Duration::from_millis(10)),
                ),
            }
        }
    }

    /// Creates nothing.
    pub fn is_held(path: &Path) -> bool {
        let Ok(Some((file, _))) = files::open(path) else { return false };
        fs2::FileExt::try_lock_shared(&file).is_err_and(|error| is_contended(&error))
    }
}

impl Drop for Lock {
    /// A child forked by another thread shares the descriptor until it execs, so closing is not enough.
    fn drop(&mut self) {
        let _ = fs2::FileExt::unlock(&self.0);
    }
}

fn is_contended(error: &std::io::Error) -> bool {
    error.raw_os_error() == fs2::lock_contended_error().raw_os_error()
}
