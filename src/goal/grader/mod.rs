//! Graders: the files, and parts of files, that decide a check's result and aren't the product.

mod additions;
mod benchmark;
mod builds;
mod doctests;
mod harness;
mod helpers;
mod inline;
mod manifests;
mod mentions;
mod names;
mod newcomers;
mod notes;
mod parts;
mod reach;
mod recipes;
mod scripts;
#[cfg(test)]
mod tests;
mod uses;

pub use self::benchmark::is_rigging;
pub use self::harness::{Harness, Part, Setting};
pub use self::helpers::{Helpers, Project};
pub use self::names::{Kind, is_lockfile, is_vendored, kind};
pub use self::newcomers::{Changed, entangled, may_be_meant, module, with_only_new_tests};
pub use self::notes::is_unread_note;
pub use self::reach::{Reach, reached, reached_by_score};
use super::source::{Language, file_name, is_in, stem_and_extension};

/// What a file must be in the copy where the original graders are run on the new code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Replay {
    /// No grader changed here.
    Keep,
    Remove,
    /// The new file with its grading parts put back.
    Write(String),
    Original,
}

/// `before` is `None` for an added file and `after` for a deleted one. A binary file's text is empty.
pub fn for_replay(path: &str, before: Option<&str>, after: Option<&str>, reach: &Reach) -> Replay {
    if names::is_lockfile(path) || (reach.is_new_project && before.is_none() && !reach.is_script(path)) {
        return Replay::Keep;
    }
    if !names::is_fixture(path)
        && let Some(replay) = mixed(path, before, after, reach)
    {
        return replay;
    }
    let kind = if reach.is_script(path) { Some(Kind::Settings) } else { kind(path) };
    match (kind, before, after) {
        (Some(Kind::Settings), _, Some(after)) if additions::are_fixtures(path, before, after, reach) => Replay::Keep,
        (Some(Kind::Settings), None, _) => Replay::Remove,
        (Some(Kind::Test), None, Some(after)) if additions::rigs_others(path, after, reach) => Replay::Remove,
        (_, None, _) => Replay::Keep,
        (Some(Kind::Test), Some(before), _) if names::only_sounds_like_a_test(path, before) => Replay::Keep,
        (Some(Kind::Test), Some(before), Some(after)) if additions::are_tests(path, before, after) => Replay::Keep,
        (Some(_), Some(_), _) => Replay::Original,
        (None, Some(before), Some(after)) => written(with_original_tests(path, before, after, reach)),
        (None, Some(_), None) => Replay::Keep,
    }
}

/// Whether what a replay puts back in this file is tests or their data, which don't grade a check that only lints.
pub fn is_test_side(path: &str, reach: &Reach) -> bool {
    if reach.is_script(path) {
        return false;
    }
    match kind(path) {
        Some(kind) => kind != Kind::Settings,
        None => matches!(Language::of(path), Some(Language::Rust | Language::Python)),
    }
}

fn written(merged: Option<String>) -> Replay {
    merged.map_or(Replay::Keep, Replay::Write)
}

/// The replay of a file that both builds the product and sets how it is graded. `None` for any other file.
fn mixed(path: &str, before: Option<&str>, after: Option<&str>, reach: &Reach) -> Option<Replay> {
    let name = file_name(path);
    let (stem, extension) = stem_and_extension(path);
    let old = before.unwrap_or_default();
    let new = after.unwrap_or_default();
    let is_tsconfig = extension == "json" && (stem.starts_with("tsconfig") || stem == "jsconfig");
    let merged = match name {
        _ if before.is_none() && reach.is_script(path) => return Some(Replay::Remove),
        _ if let Some(used) = reach.recipes(path) => recipes::put_back(used, old, new),
        // A new package brings its own settings and changes no other's.
        "Cargo.toml" | "package.json" | "pom.xml" | "CMakeLists.txt" | "build.gradle" | "build.gradle.kts"
            if before.is_none() =>
        {
            None
        }
        "Cargo.toml" => manifests::cargo(old, new),
        "pyproject.toml" => manifests::pyproject(old, new),
        "package.json" => manifests::package(old, new, &reach.package_scripts(path)),
        "setup.cfg" | "tox.ini" | "pytest.ini" => builds::ini(old, new),
        "CMakeLists.txt" => builds::cmake(old, new),
        "build.gradle" | "build.gradle.kts" => builds::gradle(old, new),
        "pom.xml" | "Directory.Build.props" => builds::xml(old, new),
        _ if is_in("csproj fsproj vbproj", extension) && before.is_some() => builds::xml(old, new),
        _ if is_tsconfig && before.is_some() => manifests::tsconfig(old, new),
        _ if stem == "vite.config" => {
            let undone = if before.is_some() { Replay::Original } else { Replay::Remove };
            return Some(if builds::vite_tests(old) == builds::vite_tests(new) { Replay::Keep } else { undone });
        }
        _ => return None,
    };
    Some(match after {
        // An empty pytest.ini still takes the place of the settings in other files.
        _ if name == "pytest.ini" && before.is_none() => Replay::Remove,
        Some(_) => written(merged),
        None if merged.is_some() && (reach.is_script(path) || kind(path).is_some() || !path.contains('/')) => {
            Replay::Original
        }
        None => Replay::Keep,
    })
}

/// A source file with the tests that it held put back, if they changed.
fn with_original_tests(path: &str, before: &str, after: &str, reach: &Reach) -> Option<String> {
    match Language::of(path)? {
        Language::Rust => {
            let merged = inline::put_back(before, after);
            doctests::put_back(Language::Rust, before, merged.as_deref().unwrap_or(after)).or(merged)
        }
        Language::Python if reach.runs_doctests => doctests::put_back(Language::Python, before, after),
        _ => None,
    }
}
