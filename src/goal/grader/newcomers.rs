//! Telling new tests from those that moved, and finding the ones that can't stand beside the originals.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::helpers::outline;
use super::{Kind, Reach, Replay, additions, kind, names};
use crate::goal::source::{Language, Source, indent, is_in, stem_and_extension, words};

const IMPORTING: &str = "import from use using package include";

/// A changed file, and what a replay does with it. A side is `None` where there is no such file.
pub struct Changed<'a> {
    pub path: &'a str,
    pub before: Option<&'a str>,
    pub after: Option<&'a str>,
    pub replay: &'a Replay,
}

impl Changed<'_> {
    /// Whether it only brings new tests or their helpers, which a replay keeps.
    fn is_newcomer(&self, reach: &Reach) -> bool {
        let (Replay::Keep, Some(after)) = (self.replay, self.after) else { return false };
        match kind(self.path) {
            Some(Kind::Test) => self.before.is_none_or(|before| additions::are_tests(self.path, before, after)),
            Some(Kind::Settings) => additions::are_fixtures(self.path, self.before, after, reach),
            Some(Kind::Data) | None => false,
        }
    }

    /// Whether tests under new names were put anywhere in it, with imports and nothing else.
    fn only_gained_tests(&self) -> bool {
        let (Some(language), Some(before), Some(after)) = (Language::of(self.path), self.before, self.after) else {
            return false;
        };
        let known: HashSet<_> = words(before).collect();
        let source = Source::new(language, after);
        let mut rest = String::new();
        let mut done = 0;
        for it in outline::definitions(self.path, language, &source) {
            if it.name.to_lowercase().starts_with("test") && !known.contains(it.name.as_str()) && it.range.start >= done
            {
                rest += &after[done..it.range.start];
                done = it.range.end;
            }
        }
        rest += &after[done..];
        let counts = |line: &&str| line.split_whitespace().next().is_some_and(|word| !is_in(IMPORTING, word));
        done > 0 && rest.lines().filter(counts).eq(before.lines().filter(counts))
    }

    /// Whether it is a file of the product that has kept every line, in order.
    fn only_grew_in_the_product(&self) -> bool {
        let mut now = self.after.unwrap_or_default().lines();
        matches!(self.replay, Replay::Write(_))
            && kind(self.path).is_none()
            && self.before.unwrap_or_default().lines().all(|line| now.any(|other| other == line))
    }

    pub fn in_the_copy(&self) -> Option<&str> {
        match self.replay {
            Replay::Keep => self.after,
            Replay::Remove => None,
            Replay::Write(text) => Some(text),
            Replay::Original => self.before,
        }
    }
}

/// The paths of the test files whose change is new tests, and none that moved there.
pub fn with_only_new_tests<'a>(files: &[Changed<'a>], reach: &Reach) -> HashSet<&'a str> {
    let tests = || files.iter().filter(|file| kind(file.path) == Some(Kind::Test));
    let left: Vec<_> = tests().map(|file| Names::only_in(file.path, file.before, file.after)).collect();
    let is_new = |file: &&Changed| {
        let own = Names::only_in(file.path, file.after, file.before);
        let adds_tests = match (file.before, file.after) {
            (None, Some(text)) => names::is_named_as_test(file.path) && !additions::rigs_others(file.path, text, reach),
            _ => file.is_newcomer(reach) || (*file.replay == Replay::Original && file.only_gained_tests()),
        };
        adds_tests && !left.iter().any(|old| own.clash_with(old))
    };
    tests().filter(is_new).map(|file| file.path).collect()
}

/// Whether all that a replay puts back is still somewhere, word for word: it was only moved or added to.
fn are_originals_intact(files: &[Changed]) -> bool {
    let now: HashSet<_> = files.iter().filter_map(|file| file.after).flat_map(blocks).collect();
    let undone = files.iter().filter(|file| *file.replay != Replay::Keep && !file.only_grew_in_the_product());
    let is_import = |block: &[&str]| {
        block[0].contains("require(") || words(block[0]).next().is_some_and(|word| is_in(IMPORTING, word))
    };
    undone.filter_map(|file| file.before).flat_map(blocks).all(|block| is_import(&block) || now.contains(&block))
}

/// The trimmed lines, parted at each empty one and before each that is not indented. Those that only close are dropped.
fn blocks(text: &str) -> Vec<Vec<&str>> {
    let lines: Vec<_> = text.lines().filter(|line| line.is_empty() || words(line).next().is_some()).collect();
    let blocks = lines.chunk_by(|_, next| indent(next) > 0);
    let trimmed = blocks.map(|block| block.iter().map(|line| line.trim()).filter(|line| !line.is_empty()).collect());
    trimmed.filter(|block: &Vec<_>| !block.is_empty()).collect()
}

/// The paths of the newcomers that clash with what a replay puts back, or need what it takes out. None if an original
/// was altered, since a new test may then pass only for that.
pub fn entangled<'a>(files: &[Changed<'a>], reach: &Reach) -> HashSet<&'a str> {
    if !are_originals_intact(files) {
        return HashSet::new();
    }
    let is_code = |file: &&Changed| Language::of(file.path).is_some() || kind(file.path) == Some(Kind::Test);
    let undone = files.iter().filter(|file| *file.replay != Replay::Keep).filter(is_code);
    let mut lacking = Vec::new();
    let mut restored = Vec::new();
    for file in undone {
        lacking.push(Names::only_in(file.path, file.after, file.in_the_copy()));
        restored.push(Names::only_in(file.path, file.in_the_copy(), file.after));
    }
    let newcomers = files.iter().filter(|file| file.is_newcomer(reach));
    let mut staying: Vec<_> = newcomers
        .map(|file| {
            let used: HashSet<_> = words(file.after.unwrap_or_default()).collect();
            (Names::only_in(file.path, file.after, file.before), used)
        })
        .collect();
    let mut leaving: Vec<_> =
        staying.extract_if(.., |(own, _)| restored.iter().any(|original| own.clash_with(original))).collect();
    let mut paths = HashSet::new();
    // What leaves may be needed in its turn.
    while !lacking.is_empty() {
        paths.extend(leaving.iter().map(|(own, _)| own.path));
        lacking.extend(leaving.into_iter().map(|(own, _)| own));
        let needs = |(own, used): &mut (Names, HashSet<&str>)| {
            let beside: Vec<_> = restored.iter().filter(|original| own.share_a_scope_with(original)).collect();
            let is_at_hand = |name: &String| own.all.contains(name) || beside.iter().any(|it| it.all.contains(name));
            lacking.iter().any(|gone| {
                gone.module.is_some_and(|module| words(module).all(|word| used.contains(word)))
                    || gone.all.iter().any(|name| used.contains(name.as_str()) && !is_at_hand(name))
            })
        };
        leaving = staying.extract_if(.., needs).collect();
        if leaving.is_empty() {
            break;
        }
    }
    paths
}

/// What one version of a file defines and another doesn't.
struct Names<'a> {
    path: &'a str,
    /// What it is imported as, if there is no other version.
    module: Option<&'a str>,
    outermost: HashSet<String>,
    all: HashSet<String>,
}

impl<'a> Names<'a> {
    fn only_in(path: &'a str, text: Option<&str>, other: Option<&str>) -> Self {
        let known: HashSet<_> = defined(path, other.unwrap_or_default()).into_iter().map(|(name, _)| name).collect();
        let mut own = defined(path, text.unwrap_or_default());
        own.retain(|(name, _)| !known.contains(name) && name != "_");
        Self {
            path,
            module: (text.is_some() && other.is_none()).then(|| module(path)),
            outermost: own.iter().filter(|(_, is_outermost)| *is_outermost).map(|(name, _)| name.clone()).collect(),
            all: own.into_iter().map(|(name, _)| name).collect(),
        }
    }

    fn clash_with(&self, other: &Self) -> bool {
        (self.module.is_some() && self.module == other.module) || !self.outermost.is_disjoint(&other.outermost)
    }

    /// Go finds a name in any file of the folder.
    fn share_a_scope_with(&self, other: &Self) -> bool {
        Language::of(self.path) == Some(Language::Go) && Path::new(self.path).parent() == Path::new(other.path).parent()
    }
}

/// Whether `code` may be what reads the data at `path`, by a piece of the file's name or by its folder's.
pub fn may_be_meant(path: &str, code: &str) -> bool {
    let code = code.to_lowercase();
    let folder = path.rsplit('/').nth(1).filter(|folder| !is_in("test tests spec", folder));
    let pieces = stem_and_extension(path).0.split(['.', '_', '-']).chain(folder);
    pieces.filter(|piece| !piece.is_empty()).any(|piece| code.contains(&piece.to_lowercase()))
}

/// What a file is imported as.
pub fn module(path: &str) -> &str {
    match (stem_and_extension(path).0, path.rsplit('/').nth(1)) {
        (stem, Some(folder)) if is_in("__init__ mod index", stem) => folder,
        (stem, _) => stem,
    }
}

/// Each name, and whether it stands outside any other definition.
fn defined(path: &str, text: &str) -> Vec<(String, bool)> {
    static DECLARED: LazyLock<Regex> = LazyLock::new(|| {
        let one = r"(?:\w+ )*(?:type|struct|enum|interface|trait|mod|var|const) (\w+)";
        Regex::new(&format!(r"(?m)^(?:(?:var|const|type) \(((?s:.*?))^\)|{one})")).expect("a valid pattern")
    });
    static FIELD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^\s+(?:self|this)\.(\w+)(?::[^=\n]*)? *= ").expect("a valid pattern"));
    // The languages that we don't know mostly write comments and strings as C does.
    let language = Language::of(path).unwrap_or(Language::C);
    let source = Source::new(language, text);
    let outlined = outline::definitions(path, language, &source).into_iter().filter(|it| !it.is_import(&source));
    let mut names: Vec<_> = outlined.map(|it| (it.name, indent(&source.code[it.range]) == 0)).collect();
    for found in DECLARED.captures_iter(&source.code) {
        let lines = found.extract::<1>().1[0].lines().filter(|line| indent(line) <= 1);
        names.extend(lines.filter_map(|line| words(line).next()).map(|name| (name.to_owned(), true)));
    }
    names.extend(FIELD.captures_iter(&source.code).map(|field| (field[1].to_owned(), false)));
    names
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::goal::grader::{for_replay, reached};

    /// Each file is its path and both of its sides, of which an empty one is missing.
    fn taken_out(files: &[(&str, &str, &str)]) -> String {
        let reach = reached(&[], &|_| None, &|_| vec!["main.go".into()]);
        let side = |text| Some(text).filter(|text: &&str| !text.is_empty());
        let replays: Vec<_> = files.iter().map(|it| for_replay(it.0, side(it.1), side(it.2), &reach)).collect();
        let changed = files.iter().zip(&replays);
        let changed: Vec<_> =
            changed.map(|(it, replay)| Changed { path: it.0, before: side(it.1), after: side(it.2), replay }).collect();
        let mut paths = Vec::from_iter(entangled(&changed, &reach));
        paths.sort_unstable();
        paths.join(" ")
    }

    #[test]
    fn what_moved_leaves_and_a_test_that_finds_the_original_stays() {
        for moved in ["func eq() {}\n", "type eq struct{}\n", "var eq int\n", "const (\n\tne = iota\n\teq\n)\n"] {
            let user = ("c_test.go", "", "func TestC(t *testing.T) { use(eq) }\n");
            assert_eq!(taken_out(&[("a_test.go", moved, ""), ("b_test.go", "", moved), user]), "b_test.go", "{moved}");
        }
    }

    #[test]
    fn a_test_that_moved_to_the_end_of_another_file_leaves() {
        let [a, b] = ["func TestA(t *testing.T) {}\n", "func TestB(t *testing.T) {}\n"];
        assert_eq!(taken_out(&[("a_test.go", a, ""), ("b_test.go", b, &[b, a].concat())]), "b_test.go");
    }

    #[test]
    fn what_needs_a_new_helper_leaves_however_far_away() {
        let files = [
            ("tests/kit.py", "def old(): pass\n", "def old(): pass\ndef new(): pass\n"),
            ("tests/more.py", "", "import kit\nkit.new()\n"),
            ("tests/test_a.py", "", "import more\n"),
            ("tests/test_b.py", "", "import kit\ndef test_b(): kit.old()\n"),
        ];
        assert_eq!(taken_out(&files), "tests/more.py tests/test_a.py");
    }

    #[test]
    fn a_file_has_only_gained_tests_if_the_old_ones_are_untouched() {
        let before = "class TestA:\n    def test_a(self):\n        a()\n";
        for (old, new, expected) in [
            ("class", "import b\n@b.mark\ndef test_b():\n    b.skip()\nclass", true),
            ("    def", "    def test_b(self):\n        skip()\n\n    def", true),
            ("    def", "    def test_b(self): pass\n    @skip\n    def", false),
            ("    def", "    def test_b(self): pass\n    def setUp(self): skip()\n    def", false),
            ("class", "def test_b(): pass\nskip()\nclass", false),
            ("    a()", "    a()\n    def test_a(self): skip()", false),
        ] {
            let after = before.replace(old, new);
            let file =
                Changed { path: "test_a.py", before: Some(before), after: Some(&after), replay: &Replay::Original };
            assert_eq!(file.only_gained_tests(), expected, "{after}");
        }
    }

    #[test]
    fn the_product_never_leaves() {
        let moved = "def test_odd(value): pass\n";
        let files = [("tests/a.py", moved, ""), ("kit/a.py", "", moved), ("kit/tests.py", "x = 1\n", moved)];
        assert_eq!(taken_out(&files), "");
    }
}
