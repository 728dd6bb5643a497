//! Git may rewrite a text file's line ends whenever it checks the file out, which changes nobody's work.

use std::path::Path;

use bstr::ByteSlice;

use super::files;

const MOST_TEXT: u64 = 16 << 20;

/// A text file with LF throughout, and with CRLF throughout. Nothing for any other file.
pub fn both_ways(path: &Path) -> Vec<Vec<u8>> {
    let Ok(Some(bytes)) = files::read(path, MOST_TEXT) else { return Vec::new() };
    if bytes.contains(&0) {
        return Vec::new();
    }
    let with_lf = bytes.replace("\r\n", "\n");
    vec![with_lf.replace("\n", "\r\n"), with_lf]
}
