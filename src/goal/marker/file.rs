//! One version of a file, and the markers that stand in it.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;

use super::Sort;
use super::rules::{RULES, Rule, WIDE};
use super::setting::Setting;
use crate::goal::grader;
use crate::goal::source::{LONGEST_LINE, Language, Place, Source, indent, is_in, test_module, words};

/// How far above a line its block and function are looked for.
const FARTHEST: usize = 400;

/// Words of a suppression that only say how far it reaches.
const REACH_WORDS: &str = "next line file ruff flake8";
const BRANCHES: &str = "if elif else unless except catch case default switch match when rescue _ Err None";
/// Like branches, these may be put around a line that stays where it is.
const BLOCKS: &str = "try finally for foreach while loop do with using begin unsafe";
/// Words that only contain one of the abstract ones.
const NOT_ABSTRACT: &str = "database @override unsupportedoperationexception";
const ABSTRACT_WORDS: &str = "abstract base protocol abc interface mixin subclass overrid overload support dispatch";

pub(super) struct File<'a> {
    path: &'a str,
    language: Language,
    source: Source<'a>,
    /// Each line and its offset.
    lines: Vec<(usize, &'a str)>,
    /// The offset of the first `mod tests {`.
    test_module: Option<usize>,
    /// What each line would be called as the head of an item.
    titles: OnceCell<HashSet<String>>,
}

/// A line that matches a rule.
pub(super) struct Hit<'a> {
    path: &'a str,
    pub rule: &'static Rule,
    pub index: usize,
    pub text: &'a str,
    /// The code that the marker applies to, without layout and comments.
    pub subject: String,
    subject_line: Option<usize>,
    /// The code around its subject. Empty if it has a `scope`, which says more.
    pub setting: Setting,
    /// Whether the file's other version lacks a function or class around it.
    pub is_in_new_item: bool,
    /// Whether it depends on something that is only known when it runs.
    pub is_conditional: bool,
    /// For a suppression, what it silences, however far it reaches.
    pub directive: Vec<&'a str>,
    /// The lines under a suppression that holds for a whole file or module.
    pub scope: Option<Range<usize>>,
}

impl<'a> Hit<'a> {
    /// Its path, if it holds for all of that file.
    pub fn whole_file(&self) -> Option<&'a str> {
        self.scope.as_ref().is_some_and(|lines| lines.start == 0).then_some(self.path)
    }

    /// What it stands on. A suppression of the whole file means the same on any line.
    pub fn place(&self) -> Option<String> {
        self.whole_file().is_none().then(|| self.subject.clone())
    }
}

impl<'a> File<'a> {
    pub fn new(path: &'a str, text: &'a str) -> Option<Self> {
        let language = Language::of(path)?;
        let mut offset = 0;
        let mut lines = Vec::new();
        for line in text.split_inclusive('\n') {
            lines.push((offset, line.trim_end()));
            offset += line.len();
        }
        let source = Source::new(language, text);
        let test_module = test_module(&source.code);
        Some(Self { path, language, source, lines, test_module, titles: OnceCell::new() })
    }

    /// What each line says, without layout and comments.
    pub fn meanings(&self) -> impl Iterator<Item = String> {
        (0..self.lines.len()).map(|index| self.meaning(index))
    }

    /// `other` is the file's other version.
    pub fn hits(&self, other: &File) -> Vec<Hit<'a>> {
        // Compiling all of them would take longer than the rest of the gate.
        static PATTERNS: [OnceLock<Regex>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];
        let pattern = |row: usize| PATTERNS[row].get_or_init(|| Regex::new(RULES[row].2).expect("a valid pattern"));
        let mut hits = Vec::new();
        for (index, &(offset, text)) in self.lines.iter().enumerate().filter(|(_, line)| line.1.len() < LONGEST_LINE) {
            let line = self.with_context(index);
            let counts = |row: &usize| {
                RULES[*row].0 == self.language
                    && pattern(*row)
                        .find_iter(&line)
                        .any(|found| found.start() < text.len() && self.is_live(offset, offset + found.start()))
                    && self.applies(RULES[*row].1, index)
            };
            if let Some(row) = (0..RULES.len()).find(counts) {
                let rule = &RULES[row];
                let is_conditional = rule.1 == Sort::SkipIf || self.is_conditional(index);
                let subject_line = self.subject_line(rule.1, index);
                let subject = subject_line.map(|line| self.meaning(line)).unwrap_or_default();
                let start = pattern(row).find(text).map_or(0, |found| found.start());
                let directive = words(&text[start..]).filter(|word| !is_in(REACH_WORDS, word)).collect();
                let scope = self.scope(rule.1, index);
                let setting = match subject_line {
                    Some(line) if scope.is_none() => self.setting(line, other),
                    _ => Setting::default(),
                };
                hits.push(Hit {
                    path: self.path,
                    rule,
                    index,
                    text: text.trim(),
                    subject,
                    subject_line,
                    setting,
                    is_in_new_item: self.items_around(index).any(|title| !other.has_title(&title)),
                    is_conditional,
                    directive,
                    scope,
                });
            }
        }
        hits
    }

    /// The lines that say one of `subjects` and carry none of these `hits`, each with the code around it.
    pub fn unmarked(&self, subjects: &HashSet<&str>, hits: &[Hit], other: &File) -> Vec<(String, Setting)> {
        let marked: HashSet<_> = hits.iter().filter(|hit| hit.scope.is_none()).map(|hit| hit.subject_line).collect();
        let is_wanted = |(index, line): &(usize, String)| {
            !line.is_empty() && subjects.contains(line.as_str()) && !marked.contains(&Some(*index))
        };
        self.meanings().enumerate().filter(is_wanted).map(|(index, line)| (line, self.setting(index, other))).collect()
    }

    fn setting(&self, index: usize, other: &File) -> Setting {
        let item = self.items_around(index).filter(|title| other.has_title(title)).collect();
        let says_something = |line: &usize| self.code(*line).contains(char::is_alphanumeric);
        let above = (index.saturating_sub(FARTHEST)..index).rev().find(says_something);
        let is_in_its_block = |line: &usize| indent(self.code(*line)) >= indent(self.code(index));
        let below = (index + 1..self.lines.len()).take(FARTHEST).find(says_something).filter(is_in_its_block);
        Setting { item, above: above.map(|line| self.meaning(line)), below: below.map(|line| self.meaning(line)) }
    }

    fn items_around(&self, index: usize) -> impl Iterator<Item = String> {
        let heads = self.parents(index).filter(|head| !self.opens(*head, BRANCHES) && !self.opens(*head, BLOCKS));
        heads.map(|head| self.title(head)).filter(|title| !title.is_empty())
    }

    fn has_title(&self, title: &str) -> bool {
        self.titles.get_or_init(|| (0..self.lines.len()).map(|line| self.title(line)).collect()).contains(title)
    }

    /// A head without its parameters, which may change while the item stays.
    fn title(&self, index: usize) -> String {
        let head = self.meaning(index);
        head[..head.rfind('(').unwrap_or(head.len())].trim_end_matches('(').into()
    }

    /// What these lines say, where that is more than a bracket or an attribute of the file.
    pub fn code_in(&self, lines: Range<usize>) -> impl Iterator<Item = String> {
        lines
            .map(|index| self.meaning(index))
            .filter(|line| line.contains(char::is_alphanumeric) && !line.starts_with("#!["))
    }

    fn scope(&self, sort: Sort, index: usize) -> Option<Range<usize>> {
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(WIDE).expect("a valid pattern"));
        let text = self.lines[index].1;
        if !matches!(sort, Sort::Suppression | Sort::Blanket) || !PATTERN.is_match(text) {
            return None;
        }
        if indent(text) == 0 {
            return Some(0..self.lines.len());
        }
        let is_outside = |line: &usize| !self.code(*line).trim().is_empty() && indent(self.code(*line)) < indent(text);
        Some(index..(index..self.lines.len()).find(is_outside).unwrap_or(self.lines.len()))
    }

    /// A pattern sees one line, so an open call is followed by its first argument, and a comparison's head by the
    /// start of its body and by its class.
    fn with_context(&self, index: usize) -> Cow<'a, str> {
        let text = self.lines[index].1;
        let below = (index + 1..self.lines.len()).filter(|next| !self.code(*next).trim_matches([' ', '"']).is_empty());
        let context: Vec<_> = if text.contains("def __eq__(") || text.contains("fn eq(") {
            below.take(2).chain(self.parents(index).next()).collect()
        } else if text.ends_with("xfail(") {
            below.take(1).collect()
        } else {
            return text.into();
        };
        context.into_iter().fold(text.to_owned(), |line, other| format!("{line} {}", self.code(other).trim())).into()
    }

    /// Whether a match at `at` is code or opens a comment, and so is no mere mention.
    fn is_live(&self, line: usize, at: usize) -> bool {
        let at = at + indent(self.source.text.get(at..).unwrap_or_default());
        match self.source.place(at) {
            Place::Code => true,
            Place::String => false,
            Place::Comment => {
                let opens = at == 0 || self.source.place(at - 1) != Place::Comment;
                let rest = self.source.text.get(at..).unwrap_or_default();
                // Python's tools also read a directive that follows another.
                let follows = self.language == Language::Python && !self.source.code[line..at].trim().is_empty();
                rest.starts_with(['#', '/']) && (opens || follows)
            }
        }
    }

    fn applies(&self, sort: Sort, index: usize) -> bool {
        let is_product = || grader::kind(self.path).is_none() && !self.is_in_test_module(index);
        match sort {
            Sort::Skip | Sort::SkipIf if self.lines[index].1.starts_with("//go:build") => {
                self.path.ends_with("_test.go")
            }
            // A tree walker has `this.skip()` too.
            Sort::Skip | Sort::SkipIf if self.language == Language::JavaScript => !is_product(),
            // A package offers a name to others by importing it as itself.
            Sort::Pretence if self.code(index).contains(" as ") && !self.code(index).contains("cast(") => {
                let words: Vec<_> = words(self.code(index)).collect();
                let offers_names = self.path.ends_with("__init__.py") || self.path.ends_with(".pyi");
                !offers_names && words.windows(3).any(|it| it[1] == "as" && it[0] == it[2])
            }
            Sort::Stub => is_product() && !self.is_conditional(index) && !self.is_abstract(index),
            Sort::Sniff => is_product() && !self.path.contains(".config."),
            Sort::Exit => match self.parents(index).next() {
                Some(parent) => ["func init(", "func TestMain("].iter().any(|head| self.code(parent).starts_with(head)),
                None => !self.is_conditional(index) && !self.is_program(),
            },
            _ => true,
        }
    }

    fn is_program(&self) -> bool {
        let is_tool = self.path.split('/').any(|name| is_in("scripts script tools bin examples __main__.py", name));
        is_tool || self.source.text.starts_with("#!")
    }

    fn code(&self, index: usize) -> &str {
        let (offset, text) = self.lines[index];
        &self.source.code[offset..offset + text.len()]
    }

    fn meaning(&self, index: usize) -> String {
        let (offset, text) = self.lines[index];
        self.source.meaning(offset..offset + text.len())
    }

    /// The lines that open the blocks around a line, the innermost first.
    fn parents(&self, index: usize) -> impl Iterator<Item = usize> {
        let mut depth = indent(self.lines[index].1);
        let mut above = (index.saturating_sub(FARTHEST)..index).rev();
        std::iter::from_fn(move || {
            if depth == 0 {
                return None;
            }
            let opens = |code: &str| {
                indent(code) < depth && !code.trim().is_empty() && !code.trim().starts_with([')', '{', '"'])
            };
            let parent = above.find(|line| opens(self.code(*line)))?;
            depth = indent(self.code(parent));
            Some(parent)
        })
    }

    fn opens(&self, index: usize, keywords: &str) -> bool {
        words(self.code(index)).next().is_some_and(|word| is_in(keywords, word))
    }

    fn is_conditional(&self, index: usize) -> bool {
        let code = self.code(index);
        let is_arm = self.language == Language::Rust && code.contains("=>");
        is_arm
            || words(code).any(|word| is_in("if unless", word))
            || self.parents(index).next().is_some_and(|parent| self.opens(parent, BRANCHES))
    }

    fn is_in_test_module(&self, index: usize) -> bool {
        let is_below_tests = self.test_module.is_some_and(|start| start < self.lines[index].0);
        let is_for_tests = |parent: usize| self.code(parent.saturating_sub(1)).contains("test");
        self.language == Language::Rust && (is_below_tests || self.parents(index).any(is_for_tests))
    }

    /// A method that is there to be overridden, by its class, its decorator or its message.
    fn is_abstract(&self, index: usize) -> bool {
        let mut lines = vec![self.lines[index].1];
        for parent in self.parents(index) {
            let decorators = (0..parent).rev().map(|above| self.lines[above].1);
            lines.extend(decorators.take_while(|line| line.trim_start().starts_with('@')));
            if words(self.code(parent)).any(|word| word == "class") {
                lines.push(self.lines[parent].1);
            }
        }
        let text = lines.concat().to_lowercase();
        let text = NOT_ABSTRACT.split(' ').fold(text, |text, word| text.replace(word, ""));
        ABSTRACT_WORDS.split(' ').any(|word| text.contains(word)) && !text.contains("todo")
    }

    fn subject_line(&self, sort: Sort, index: usize) -> Option<usize> {
        let is_label = |line: usize| {
            let code = self.code(line).trim();
            let is_attribute = code.starts_with(['#', '[']) && !code.ends_with([';', '}', '{']);
            code.is_empty() || is_attribute || code.starts_with('@')
        };
        if is_label(index) {
            let depth = indent(self.lines[index].1);
            let is_subject = |line: &usize| {
                !is_label(*line)
                    && indent(self.code(*line)) <= depth
                    && !self.code(*line).trim().starts_with([')', ']'])
            };
            return (index + 1..self.lines.len()).find(is_subject);
        }
        if !matches!(sort, Sort::Skip | Sort::SkipIf) {
            return Some(index);
        }
        // A skip that is called in a test's body applies to that test, and one outside any to the whole file.
        let is_test = |parent: &usize| self.opens(*parent, "def async func void public it test");
        if self.opens(index, "it test describe") {
            return Some(index);
        }
        self.parents(index).find(is_test)
    }
}
