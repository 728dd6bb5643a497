//! A glance at either end of a transcript of any size. The row at the cut is partial.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use crate::sys::files;

pub fn opening(path: &Path, length: u64) -> String {
    excerpt(path, |_| 0, length)
}

pub fn ending(path: &Path, length: u64) -> String {
    excerpt(path, |size| size.saturating_sub(length), length)
}

fn excerpt(path: &Path, start: impl Fn(u64) -> u64, length: u64) -> String {
    let mut bytes = Vec::new();
    if let Ok(Some((mut file, size))) = files::open(path) {
        let _ = file.seek(SeekFrom::Start(start(size))).and_then(|_| file.take(length).read_to_end(&mut bytes));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
