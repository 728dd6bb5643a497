//! Mocks, fakes and test clients that a product ships, and that its own tests put in the place of the real thing.

use std::collections::BTreeSet;

use super::file::File;
use super::usage::{self, Usage};
use super::{Helpers, modules, shape};
use crate::goal::grader::mentions;
use crate::goal::grader::names::{self, Kind};
use crate::goal::grader::uses::{Index, folder_of, module};
use crate::goal::source::{Language, file_name, indent, is_in, words};

const DOUBLES: [&str; 5] = ["mock", "fake", "stub", "dummy", "spy"];
const KITS: &str = "testing testkit testutil testutils test_utils test-utils testlib";
/// How much of a README says what the project is.
const OPENING: usize = 1500;

fn kinds_in(name: &str) -> impl Iterator<Item = String> {
    words(name).flat_map(shape::name_words).filter(|word| DOUBLES.contains(&word.as_str()))
}

/// Whether the whole file is a double that only tests import.
pub(super) fn is_module(helpers: &Helpers, path: &str) -> bool {
    is_beside_the_point(helpers, file_name(path))
        && modules::is_for_tests_alone(path, helpers.paths(), helpers.project.read)
}

/// Whether it lies in a package such as `testing`, which the tests of other code import.
pub(super) fn is_in_a_test_kit(helpers: &Helpers, path: &str) -> bool {
    let project = &helpers.project;
    let Some(kit) = folder_of(path).split('/').find(|folder| is_in(KITS, folder)) else { return false };
    let is_the_subject = |name: &str| {
        project.failed.iter().any(|test| test.to_lowercase().contains(name))
            || mentions::is_to_be_changed(project.objective, name)
    };
    if project.failed.is_empty() || is_the_subject(kit) || is_the_subject(file_name(module(path))) {
        return false;
    }
    let is_inside = |other: &str| folder_of(other).split('/').any(|folder| folder == kit);
    let index = Index::new(helpers.paths());
    let mut tests = helpers.texts().iter().filter(|(other, text)| names::kind(other).is_some() && text.contains(kit));
    tests.any(|(test, text)| !is_inside(test) && index.imported(test, text).into_iter().any(is_inside))
}

/// Those of the `changed` names that are a double, or a method of one.
pub(super) fn among<'n>(helpers: &Helpers, home: &File, changed: &BTreeSet<&'n str>) -> Vec<&'n str> {
    let is_double = |name: &str| is_beside_the_point(helpers, name) && only_tests_use(helpers, home, name);
    let belongs_to_one = |name: &&str| {
        home.defining(name).all(|definition| {
            let mut above = home.source.code[..definition.name_end].lines().rev();
            above.find(|line| !line.is_empty() && indent(line) == 0).is_some_and(|head| words(head).any(is_double))
        })
    };
    changed.iter().copied().filter(belongs_to_one).collect()
}

/// Whether `name` is that of a double, and neither the goal, the failing tests nor the project is about such.
fn is_beside_the_point(helpers: &Helpers, name: &str) -> bool {
    let project = &helpers.project;
    let Some(kind) = kinds_in(name).next() else { return false };
    let readme = ["README.md", "README.rst", "Readme.md", "readme.md"].into_iter().find_map(project.read);
    let opening: String = readme.iter().flat_map(|text| text.chars()).take(OPENING).collect();
    !project.failed.is_empty()
        && !project.failed.iter().flat_map(|test| kinds_in(test)).any(|other| other == kind)
        && ![name, &kind].iter().any(|name| mentions::is_to_be_changed(project.objective, name))
        && !opening.to_lowercase().contains(&kind)
}

fn only_tests_use(helpers: &Helpers, home: &File, name: &str) -> bool {
    let users = helpers.texts().iter().filter(|(path, text)| path != home.path && text.contains(name));
    let (tests, product): (Vec<_>, Vec<_>) =
        users.partition(|(path, _)| matches!(names::kind(path), Some(Kind::Test | Kind::Settings)));
    let files = product.iter().filter_map(|(path, text)| Some(File::new(path, Language::of(path)?, text)));
    let mut is_tried = !tests.is_empty() || home.inline_tests.is_some_and(|at| home.source.code[at..].contains(name));
    for file in files {
        for mention in file.mentions(name) {
            if file.inline_tests.is_some_and(|start| start < mention.start) {
                is_tried = true;
            } else if usage::at(&file.source, mention) != Usage::Listed {
                return false;
            }
        }
    }
    is_tried
}
