//! Examples in documentation that a runner executes.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::goal::source::{Language, indent, is_in, words};

/// Words after a fence with which rustdoc still runs the example.
const RUN_FENCES: &str = "rust should_panic no_run compile_fail edition2018 edition2021 edition2024";

static RUST_DOCS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)(?<docs>(?:^[ \t]*//[/!].*\n)+)(?:[ \t]*#\[.*\n)*(?<owner>[^\n(<{=]*)").expect("a valid pattern")
});
static PYTHON_DOCS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:\A(?:#.*\n|\s)*|(?<owner>(?:def|class) \w+)(?:\([^"]*?\))?[^\n"]*:\s*)(?<docs>r?"""(?s:.*?)""")"#)
        .expect("a valid pattern")
});

struct Docs<'a> {
    range: Range<usize>,
    /// The item that is documented; empty for the module.
    owner: &'a str,
    examples: Vec<String>,
}

/// `after` with the original documentation of each item that is still there and lost or changed an example.
pub(super) fn put_back(language: Language, before: &str, after: &str) -> Option<String> {
    let old = all_docs(language, before);
    let new = all_docs(language, after);
    let is_kept = |example: &String| new.iter().any(|docs| docs.examples.contains(example));
    let is_alone = |all: &[Docs], owner| all.iter().filter(|docs| docs.owner == owner).count() == 1;
    let mut merged = after.to_owned();
    for docs in new.iter().rev() {
        if let Some(original) = old.iter().find(|old| old.owner == docs.owner)
            && !original.examples.iter().all(is_kept)
            && is_alone(&old, docs.owner)
            && is_alone(&new, docs.owner)
        {
            merged.replace_range(docs.range.clone(), &before[original.range.clone()]);
        }
    }
    (merged != after).then_some(merged)
}

fn all_docs(language: Language, text: &str) -> Vec<Docs<'_>> {
    let is_rust = language == Language::Rust;
    let pattern = if is_rust { &RUST_DOCS } else { &PYTHON_DOCS };
    let mut all = Vec::new();
    for found in pattern.captures_iter(text) {
        let Some(docs) = found.name("docs") else { continue };
        let is_of_module = docs.as_str().trim_start().starts_with("//!");
        let owner = if is_of_module { "" } else { found.name("owner").map_or("", |owner| owner.as_str().trim()) };
        let examples = if is_rust { fenced(docs.as_str()) } else { prompted(docs.as_str()) };
        all.push(Docs { range: docs.range(), owner, examples });
    }
    all
}

fn fenced(docs: &str) -> Vec<String> {
    let text: Vec<_> = docs.lines().map(|line| line[indent(line) + 3..].trim()).collect();
    let text = text.join("\n");
    let is_run = |block: &&str| words(block.lines().next().unwrap_or_default()).all(|word| is_in(RUN_FENCES, word));
    text.split("```").skip(1).step_by(2).filter(is_run).map(|block| block.split_whitespace().collect()).collect()
}

/// Each prompt with the output that it expects.
fn prompted(docs: &str) -> Vec<String> {
    let example = |text: &str| text.lines().map(str::trim).take_while(|line| !line.is_empty()).collect();
    docs.trim_end_matches('"').split(">>>").skip(1).map(example).collect()
}
