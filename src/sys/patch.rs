//! The lines by which two texts differ.

use git2::{DiffOptions, Patch};

/// The hunks of a unified diff; empty if only white space changed. Lines that differ only in their indentation are
/// left out unless `keeps_indentation`, which is for the languages in which it has a meaning.
pub fn hunks(before: &str, after: &str, keeps_indentation: bool) -> String {
    let mut options = DiffOptions::new();
    options.force_text(true).ignore_whitespace_eol(true).ignore_whitespace(!keeps_indentation);
    let patch = Patch::from_buffers(before.as_bytes(), None, after.as_bytes(), None, Some(&mut options));
    let patch = patch.and_then(|mut patch| patch.to_buf()).map(|text| String::from_utf8_lossy(&text).into_owned());
    let patch = patch.unwrap_or_default();
    patch.find("@@").map(|start| patch[start..].trim_end().to_owned()).unwrap_or_default()
}
