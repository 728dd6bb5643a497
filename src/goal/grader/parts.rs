//! Puts the grading parts of a file back, whatever its format.

use std::collections::{HashMap, HashSet};

use super::names;
use crate::goal::source::{is_in, stem_and_extension};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Product,
    /// Put back as it was, and taken out if it is new.
    Grader,
    /// Put back as it was, but a new one stays.
    Test,
}

/// A piece of a file. In order, a file's parts make its whole text.
pub(super) struct Part<'a> {
    /// The same in both versions of the file.
    pub key: String,
    pub text: &'a str,
    pub role: Role,
}

const BUILT_EXTENSIONS: &str = "c h cc cpp cxx hpp o a so s S java go rs";

/// The text of `after` with the grading parts of `before`, or `None` if it has them already.
pub(super) fn put_back(before: &[Part], after: &[Part]) -> Option<String> {
    let old: HashMap<_, _> = identities(before).zip(before).collect();
    let new: HashSet<_> = identities(after).collect();

    // A part that was removed returns behind the nearest one before it that is still there.
    let mut removed: HashMap<_, String> = HashMap::new();
    let mut anchor = None;
    for (identity, part) in identities(before).zip(before) {
        if new.contains(&identity) {
            anchor = Some(identity);
        } else if part.role != Role::Product {
            removed.entry(anchor).or_default().push_str(part.text);
        }
    }

    let mut is_changed = !removed.is_empty();
    let mut merged = removed.remove(&None).unwrap_or_default();
    for (identity, part) in identities(after).zip(after) {
        match old.get(&identity) {
            Some(old) if old.role != Role::Product && !only_sources_differ(old.text, part.text) => {
                merged.push_str(old.text);
                is_changed = true;
            }
            Some(old) if old.role == Role::Product && part.role == Role::Grader => {
                merged.push_str(old.text);
                is_changed = true;
            }
            None if part.role == Role::Grader => is_changed = true,
            _ => merged.push_str(part.text),
        }
        if let Some(text) = removed.get(&Some(identity)) {
            if !merged.ends_with(['\n', '>']) {
                merged.push('\n');
            }
            merged.push_str(text);
        }
    }
    is_changed.then_some(merged)
}

/// Each part's key, and how many parts before it have the same.
fn identities<'a>(parts: &'a [Part]) -> impl Iterator<Item = (&'a str, usize)> {
    let mut seen = HashMap::new();
    parts.iter().map(move |part| {
        let count = seen.entry(part.key.as_str()).or_insert(0);
        *count += 1;
        (part.key.as_str(), *count)
    })
}

/// Whether two texts are the same but for layout, comment lines, new source files and the product's lost ones.
fn only_sources_differ(before: &str, after: &str) -> bool {
    let old = tokens(before);
    let new = tokens(after);
    let is_lost = |word: &str| is_source(word) && !word.to_lowercase().contains("test") && !new.contains(&word);
    let is_gained = |word: &str| is_source(word) && !old.contains(&word);
    old.iter().filter(|word| !is_lost(word)).eq(new.iter().filter(|word| !is_gained(word)))
}

fn tokens(text: &str) -> Vec<&str> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#') && !line.trim_start().starts_with("//"));
    let words = lines.flat_map(|line| line.split([' ', '\t', '(', ')']));
    words.filter(|word| !word.is_empty() && *word != "\\").collect()
}

/// A file or library that a compiler is given.
pub(super) fn is_source(word: &str) -> bool {
    let is_library = ["-l", "-L", "-I"].iter().any(|flag| word.len() > 2 && word.starts_with(flag));
    is_library || (is_in(BUILT_EXTENSIONS, stem_and_extension(word).1) && !names::is_fixture(word))
}
