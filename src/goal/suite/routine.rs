//! Telling what went wrong in a run from all that went well.

use std::sync::LazyLock;

use regex::Regex;

use super::reader;
use super::runners::Says;

/// Whether the line says no more than that tests began, passed or were skipped.
pub fn is_routine(line: &str) -> bool {
    static PROGRESS: LazyLock<Regex> = LazyLock::new(|| {
        let lines = [
            r"(?:\S+ )?[.sxX]+ +\[ *\d+%\]|\.+",
            r"(?:ok|\?) +\t.*|=== (?:RUN|PAUSE|CONT) .*|PASS(?: .*)?",
            r"test result: ok\. .*|\S+ \.+ ok|Start +\d+: .*|✓ .*",
        ];
        Regex::new(&format!("^(?:{})?$", lines.join("|"))).expect("a valid pattern")
    });
    let said = reader::what_it_says(line);
    let is_fine = |says: &Says| matches!(says, Says::Passed | Says::Skipped);
    PROGRESS.is_match(line.trim()) || (said.iter().any(is_fine) && !said.contains(&Says::Failed))
}

/// The first line that reads as an error, or else the last.
pub fn first_error(output: &str) -> Option<&str> {
    static ERROR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^E  |^\[?ERROR\b|[eE]rror(?: ?\[?\w*\d\]?)?: |^\S+:\d+:\d+: |^[A-Z]+\d{3,4} |\bCannot find ")
            .expect("a valid pattern")
    });
    output.lines().find(|line| ERROR.is_match(line)).or_else(|| output.lines().last())
}
