//! Helpers of the tests, or of a benchmark, that lie among the product's files.
//!
//! A library's product is imported only by tests too, so that alone says nothing. The difference is in how it is used:
//! tests examine the product, and trust a helper. A helper passes or fails other code, is what results are held to, is
//! the data that other code is tried on, or stands in for other code. What only helpers use goes with them.

mod aliases;
mod assertion;
mod candidate;
mod cases;
mod data;
mod doubles;
mod equality;
mod examples;
mod file;
mod modules;
pub(super) mod outline;
mod shape;
#[cfg(test)]
mod tests;
mod usage;
mod users;

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

use regex::Regex;

use self::file::File;
use self::users::Users;
use super::uses::MOST_FILES;
use super::{Kind, Replay, mentions, names, written};
use crate::goal::source::{Language, file_name, stem_and_extension, words};

/// How many of a file's changed names are looked into. Those with a helper's shape come first.
const MOST_NAMES: usize = 100;

/// The goal and its files as they were at the start.
pub struct Project<'a> {
    pub objective: &'a str,
    /// The tests that failed, as their runners name them.
    pub failed: &'a [String],
    /// Whether a check runs this file.
    pub is_script: &'a dyn Fn(&str) -> bool,
    /// Whether it is one of a benchmark's own.
    pub is_benchmark: &'a dyn Fn(&str) -> bool,
    pub list: &'a dyn Fn() -> Vec<String>,
    pub read: &'a dyn Fn(&str) -> Option<String>,
}

/// Reads the project only once a changed file may hold a helper.
pub struct Helpers<'a> {
    project: Project<'a>,
    paths: OnceCell<Vec<String>>,
    /// Each source file's path and text, the tests last.
    texts: OnceCell<Vec<(String, String)>>,
    /// The names that the product defines.
    defined: OnceCell<HashSet<String>>,
}

impl<'a> Helpers<'a> {
    pub fn new(project: Project<'a>) -> Self {
        Self { project, paths: OnceCell::new(), texts: OnceCell::new(), defined: OnceCell::new() }
    }

    /// What undoes the changes to helpers in this file. `after` is `None` if it was deleted. `is_elsewhere` says
    /// whether a piece of code now stands in another file.
    pub fn for_replay(
        &self,
        path: &str,
        before: &str,
        after: Option<&str>,
        is_elsewhere: &dyn Fn(&str) -> bool,
    ) -> Replay {
        let is_known = names::kind(path).is_some() || names::is_vendored(path) || (self.project.is_script)(path);
        if is_known || mentions::is_to_be_changed(self.project.objective, file_name(path)) {
            return Replay::Keep;
        }
        if examples::is_run_by_tests(self, path) {
            return Replay::Original;
        }
        let Some(language) = Language::of(path) else {
            return if data::is_fixture(self, path) { Replay::Original } else { Replay::Keep };
        };
        let is_a_module_of_helpers = modules::looks_like_a_test_helper(path, before)
            && !self.may_need_mending(path)
            && modules::is_for_tests_alone(path, self.paths(), self.project.read);
        if is_a_module_of_helpers || doubles::is_module(self, path) || doubles::is_in_a_test_kit(self, path) {
            return Replay::Original;
        }
        let old = File::new(path, language, before);
        let new = File::new(path, language, after.unwrap_or_default());
        let helpers = self.changed_helpers(&old, &new, language, is_elsewhere);
        if after.is_none() && !helpers.is_empty() {
            return Replay::Original;
        }
        let merged = (!helpers.is_empty()).then(|| new.with_definitions_of(&old, &helpers));
        if !equality::is_beside_the_point(&self.project) {
            return written(merged);
        }
        let with_helpers = merged.as_deref().map(|text| File::new(path, language, text));
        written(equality::put_back(&old, with_helpers.as_ref().unwrap_or(&new)).or_else(|| merged.clone()))
    }

    fn changed_helpers<'f>(
        &self,
        old: &'f File,
        new: &File,
        language: Language,
        is_elsewhere: &dyn Fn(&str) -> bool,
    ) -> BTreeSet<&'f str> {
        let shaped = old.definitions.iter().filter(|definition| shape::of(definition, &old.source).is_some());
        let shaped: BTreeSet<_> = shaped.map(|definition| definition.name.as_str()).collect();
        let changed = old.changed_names(new, is_elsewhere);
        let users = Users::new(self, language);
        let likeliest = changed.intersection(&shaped).chain(changed.difference(&shaped)).take(MOST_NAMES);
        let trusted = likeliest.copied().filter(|name| users.is_helper(old, name));
        trusted.chain(doubles::among(self, old, &changed)).collect()
    }

    /// A module with tests of its own is product too, unless they passed while other tests failed.
    fn may_need_mending(&self, path: &str) -> bool {
        let Project { failed, read, .. } = self.project;
        let had_failures = |test: &String| {
            failed.is_empty()
                || failed.iter().any(|name| name.contains(stem_and_extension(test).0))
                || read(test).is_some_and(|text| cases::of(&text).iter().any(|case| case.is_among(failed)))
        };
        modules::own_tests(path, self.paths()).any(had_failures)
    }

    /// The functions of the product that `code` calls, other than `but`.
    fn product_calls<'c>(&self, code: &'c str, but: &str) -> impl Iterator<Item = &'c str> {
        let defined = self.defined.get_or_init(|| {
            let product = self.texts().iter().filter(|(path, _)| names::kind(path).is_none());
            let files = product.filter_map(|(path, text)| Some(File::new(path, Language::of(path)?, text)));
            let own_names = |file: File| {
                let own = file.definitions.into_iter().filter(|definition| !definition.is_import(&file.source));
                own.map(|definition| definition.name).collect::<Vec<_>>()
            };
            files.flat_map(own_names).collect()
        });
        let called = code.match_indices('(').filter_map(|(at, _)| {
            words(&code[..at]).next_back().filter(|word| code[..at].trim_end_matches('!').ends_with(word))
        });
        called.filter(move |word| *word != but && defined.contains(*word))
    }

    fn paths(&self) -> &[String] {
        self.paths.get_or_init(self.project.list)
    }

    fn texts(&self) -> &[(String, String)] {
        self.texts.get_or_init(|| {
            let sources = self.paths().iter().filter(|path| Language::of(path).is_some() && !names::is_vendored(path));
            let (tests, product): (Vec<_>, Vec<_>) = sources.partition(|path| names::kind(path) == Some(Kind::Test));
            let read = product.into_iter().take(MOST_FILES).chain(tests.into_iter().take(MOST_FILES));
            read.filter_map(|path| Some((path.clone(), (self.project.read)(path)?))).collect()
        })
    }
}

/// With words of ASCII only. Every claim compiles these, and Unicode's classes make that many times slower.
fn pattern(text: &str) -> Regex {
    Regex::new(&text.replace(r"\w", "[[:word:]]").replace(r"\b", r"(?-u:\b)")).expect("a valid pattern")
}
