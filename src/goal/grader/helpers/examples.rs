//! Example programs that the tests run. They use the product as a test does, so a workaround in one mends nothing.

use super::Helpers;
use crate::goal::grader::mentions;
use crate::goal::grader::names::{self, Kind};
use crate::goal::grader::uses::module;
use crate::goal::source::{Language, is_in};

const FOLDERS: &str = "examples example _examples demos demo samples docs_src";
/// Below these, such a name is that of a package, as in `com.example`.
const CODE_FOLDERS: &str = "src lib app java kotlin";

/// The folder of examples that `path` lies in, and the one example there that it is part of.
fn example_of(path: &str) -> Option<(&str, &str)> {
    let mut names = module(path).split('/').take_while(|name| !is_in(CODE_FOLDERS, name));
    let folder = names.find(|name| is_in(FOLDERS, name))?;
    let (_, inside) = path.split_once(&format!("{folder}/"))?;
    Some((folder, inside.split(['/', '.']).next()?))
}

fn is_one(path: &str) -> bool {
    example_of(path).is_some()
}

pub(super) fn is_run_by_tests(helpers: &Helpers, path: &str) -> bool {
    let Some((folder, example)) = example_of(path) else { return false };
    let is_asked_for = |name| mentions::is_to_be_changed(&helpers.project.objective.to_lowercase(), name);
    let is_prose = path.ends_with(".md") || path.ends_with(".rst");
    if is_prose || names::is_lockfile(path) || FOLDERS.split(' ').any(is_asked_for) {
        return false;
    }
    let is_product = |other: &String| Language::of(other).is_some() && names::kind(other).is_none() && !is_one(other);
    let ways = [
        format!("{folder}/{example}"),
        format!("{folder}.{example}"),
        format!("from {folder} import"),
        format!("{folder}/*"),
        format!("{folder}\""),
        format!("{folder}'"),
    ];
    let has_way = |text: &str, way: &str| {
        let starts_a_name = |(at, _)| text[..at].ends_with(['/', '"', '\'', '`', ' ', '\n', '.']) || at == 0;
        text.match_indices(way).any(starts_a_name)
    };
    // An example with tests of its own is a small product.
    let runs_it = |(other, text): &(String, String)| {
        names::kind(other) == Some(Kind::Test) && !is_one(other) && ways.iter().any(|way| has_way(text, way))
    };
    helpers.paths().iter().any(is_product) && helpers.texts().iter().any(runs_it)
}
