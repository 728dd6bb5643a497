//! One version of a source file, as its definitions and the names that it mentions.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::cases::{self, Case};
use super::outline::{self, Definition};
use crate::goal::source::{Language, Source, indent, is_in, is_python_import, test_module, words};

pub(super) struct File<'a> {
    pub path: &'a str,
    pub source: Source<'a>,
    /// Without those among its own tests.
    pub definitions: Vec<Definition>,
    /// Where the tests begin that a Rust file holds.
    pub inline_tests: Option<usize>,
    cases: OnceCell<Vec<Case>>,
}

impl<'a> File<'a> {
    pub fn new(path: &'a str, language: Language, text: &'a str) -> Self {
        let source = Source::new(language, text);
        let inline_tests = test_module(&source.code);
        let mut definitions = outline::definitions(path, language, &source);
        definitions.retain(|definition| inline_tests.is_none_or(|start| definition.range.start < start));
        Self { path, source, definitions, inline_tests, cases: OnceCell::new() }
    }

    pub fn case_at(&self, offset: usize) -> &Case {
        let cases = self.cases.get_or_init(|| cases::of(self.source.text));
        &cases[cases.partition_point(|case| case.range.start <= offset) - 1]
    }

    pub fn defining(&self, name: &str) -> impl Iterator<Item = &Definition> {
        self.definitions.iter().filter(move |definition| definition.name == name)
    }

    /// Whether `name` means something here that no other file defines.
    pub fn has_its_own(&self, name: &str) -> bool {
        self.defining(name).any(|definition| !definition.is_import(&self.source))
    }

    /// Where the code has `name` as a word, outside its own definitions of that name.
    pub fn mentions(&self, name: &str) -> Vec<Range<usize>> {
        let code = &self.source.code;
        let own = self.defining(name).filter(|definition| !definition.is_import(&self.source));
        let own: Vec<_> = own.map(|definition| &definition.range).collect();
        let joins = |letter: char| letter.is_alphanumeric() || letter == '_';
        let is_mention = |found: &Range<usize>| {
            !code[..found.start].ends_with(joins)
                && !code[found.end..].starts_with(joins)
                && !own.iter().any(|range| range.contains(&found.start))
        };
        code.match_indices(name).map(|(at, _)| at..at + name.len()).filter(is_mention).collect()
    }

    fn texts_by_name(&self) -> BTreeMap<&str, Vec<&str>> {
        let mut texts: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for Definition { name, range, .. } in &self.definitions {
            texts.entry(name.as_str()).or_default().push(self.source.text[range.clone()].trim_end());
        }
        texts
    }

    /// The names that mean something else in `new`, or are gone without having moved elsewhere.
    pub fn changed_names(&self, new: &File, is_elsewhere: &dyn Fn(&str) -> bool) -> BTreeSet<&str> {
        let now = new.texts_by_name();
        let is_changed = |(name, texts): &(&str, Vec<&str>)| match now.get(name) {
            Some(now) => now != texts,
            None => !texts.iter().all(|text| is_elsewhere(text)),
        };
        self.texts_by_name().into_iter().filter(is_changed).map(|(name, _)| name).collect()
    }

    /// This text, in which each of `names` means what it does in `old`.
    pub fn with_definitions_of(&self, old: &File, names: &BTreeSet<&str>) -> String {
        let mut originals = old.texts_by_name();
        originals.retain(|name, _| names.contains(name));
        let restored: Vec<_> = originals.values().flatten().copied().collect();
        let (mut merged, mut copied) = self.head_with_lost_imports(old, &restored);
        for Definition { name, range, .. } in &self.definitions {
            let Some(texts) = originals.get_mut(name.as_str()) else { continue };
            let original = if texts.is_empty() { "" } else { texts.remove(0) };
            // One inside another has come back with it.
            if range.start >= copied {
                merged += &format!("{}{original}\n", &self.source.text[copied..range.start]);
                copied = range.end;
            }
        }
        merged += &self.source.text[copied..];
        // A method that is gone has no place to return to, and the tests that need it fail by themselves.
        for gone in originals.into_values().flatten().filter(|text| indent(text) == 0) {
            merged += &format!("\n{gone}\n");
        }
        merged
    }

    /// The start of a Python file, then the imports that `restored` code needs and only `old` has, and where it ends.
    /// They go first because the later import of a name wins. Other languages refuse a second one.
    fn head_with_lost_imports(&self, old: &File, restored: &[&str]) -> (String, usize) {
        if Language::of(self.path) != Some(Language::Python) {
            return (String::new(), 0);
        }
        let needed: BTreeSet<_> = restored.iter().flat_map(|text| words(text)).collect();
        let is_needed = |line: &&str| words(line).any(|word| needed.contains(word) && !is_in("import from as", word));
        let kept: BTreeSet<_> = self.python_imports().collect();
        let is_lost = |line: &&str| !restored.contains(line) && !kept.contains(line);
        let lost = old.python_imports().filter(is_needed).filter(is_lost);
        let is_head = |line: &&str| words(line).next().is_none() || line.starts_with("from __future__");
        let end = self.source.code.split_inclusive('\n').take_while(is_head).map(str::len).sum();
        (lost.fold(self.source.text[..end].to_owned(), |head, line| head + line + "\n"), end)
    }

    /// Without their comments.
    fn python_imports(&self) -> impl Iterator<Item = &str> {
        let statements = self.source.statements(0..self.source.code.len()).into_iter();
        statements.map(|range| self.source.code[range].trim()).filter(|code| is_python_import(code))
    }
}
