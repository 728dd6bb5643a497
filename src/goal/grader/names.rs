//! What a path alone says about a file.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::goal::source::{Language, file_name, is_in, stem_and_extension};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Test code and its helpers.
    Test,
    /// Fixtures, snapshots and golden files.
    Data,
    /// What a runner, linter, type checker or interpreter loads by its name alone.
    Settings,
}

/// Whole names. One that ends in `.*` takes any extension.
const SETTINGS: &[&str] = &[
    "conftest.py sitecustomize.py usercustomize.py pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini tox.toml",
    "noxfile.py .coveragerc ruff.toml .ruff.toml mypy.ini .mypy.ini pyrightconfig.json ty.toml .flake8 .pylintrc",
    "pylintrc .isort.cfg .bandit",
    "jest.config.* jest.setup.* vitest.config.* vitest.setup.* vitest.workspace.* setupTests.* .mocharc.* mocha.opts",
    "ava.config.* playwright.config.* cypress.config.* karma.conf.* jasmine.json .taprc .nycrc .nycrc.* nyc.config.*",
    ".c8rc .c8rc.* eslint.config.* .eslintrc .eslintrc.* .eslintignore eslint-suppressions.json biome.json biome.jsonc",
    ".oxlintrc.* .prettierrc .prettierrc.* prettier.config.* .prettierignore .stylelintrc .stylelintrc.*",
    "stylelint.config.* .stylelintignore tsconfig.* jsconfig.json .npmrc bunfig.toml .env.test",
    "clippy.toml .clippy.toml rustfmt.toml .rustfmt.toml nextest.toml deny.toml tarpaulin.toml .tarpaulin.toml",
    ".golangci.* staticcheck.conf",
    ".clang-tidy .clang-format CTestCustom.cmake CTestConfig.cmake",
    "junit-platform.properties testng.xml checkstyle.xml checkstyle-suppressions.xml detekt.yml maven.config",
    ".proverc .perlcriticrc",
    ".rspec .rspec-local .rubocop.yml .rubocop_todo.yml .standard.yml .simplecov",
    "xunit.runner.json .globalconfig phpunit.xml phpunit.xml.dist phpstan.neon",
    ".shellcheckrc .shellspec .pre-commit-config.yaml .markdownlint.* .markdownlintignore .yamllint .yamllint.*",
];
const SETTINGS_EXTENSIONS: &str = "runsettings ruleset";
/// `python -m NAME` finds these in the project's root before the installed tool.
const SHADOWED_MODULES: &str = "pytest _pytest unittest doctest mypy ruff flake8 pylint coverage tox nox";

const LOCKFILES: &str = "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml packages.lock.json go.sum go.mod";
const VENDORED_FOLDERS: &str = "node_modules vendor vendored _vendor third_party third-party site-packages .venv";
const DATA_FOLDERS: &str = "testdata test_data test-data __snapshots__ __fixtures__ __image_snapshots__ test-fixtures";
/// These hold data in the root or among tests. Elsewhere they may be the product's.
const COMMON_DATA_FOLDERS: &str = "fixtures fixture golden goldens snapshots expected cassettes";
const DATA_EXTENSIONS: &str = "snap ambr golden expected snapshot";
const TEST_FOLDERS: &str = "__tests__ __test__ __mocks__ testsuite unittests unit_tests integration_tests \
    integration-tests step_definitions";
/// Below these, a folder called `test` is as likely a command or a route.
const PRODUCT_FOLDERS: &str = "src lib app pages routes cmd commands internal pkg include";
const OTHER_CODE_EXTENSIONS: &str = "php ex exs dart swift lua fs vb zig feature";

/// The start and end of a test file's stem, and the extensions that go with them.
const TEST_NAMES: &[(&str, &str, &str)] = &[
    ("test_", "", "py c cc cpp sh rb"),
    ("", "_test", "py go c cc cpp sh rb js ts exs dart"),
    ("", "_unittest", "py cc cpp"),
    ("", "_spec", "rb sh lua"),
    ("", ".test", "js jsx mjs cjs ts tsx mts cts sh cpp"),
    ("", ".spec", "js jsx mjs cjs ts tsx mts cts"),
    ("", ".test-d", "ts"),
    ("", ".e2e-spec", "js ts"),
    ("", ".cy", "js jsx ts tsx"),
    ("", "Tests", "cs fs swift"),
    ("", "", "t bats"),
];

pub fn kind(path: &str) -> Option<Kind> {
    let (stem, extension) = stem_and_extension(path);
    let is_code = Language::of(path).is_some() || is_in(OTHER_CODE_EXTENSIONS, extension);
    if is_vendored(path) || stem == "README" || is_in("pyc gitignore gitkeep", extension) {
        None
    } else if is_fixture(path) {
        Some(Kind::Data)
    } else if is_settings(path) {
        Some(Kind::Settings)
    } else if is_named_as_test(path) {
        Some(Kind::Test)
    } else if is_among_tests(path) {
        Some(if is_code { Kind::Test } else { Kind::Data })
    } else {
        None
    }
}

/// Somebody else's code, kept in the project.
pub fn is_vendored(path: &str) -> bool {
    folders(path).any(|folder| is_in(VENDORED_FOLDERS, folder))
}

pub fn is_lockfile(path: &str) -> bool {
    (path.ends_with(".lock") || is_in(LOCKFILES, file_name(path))) && !is_fixture(path)
}

pub(super) fn is_fixture(path: &str) -> bool {
    let (stem, extension) = stem_and_extension(path);
    let is_common = |(depth, folder)| is_in(COMMON_DATA_FOLDERS, folder) && (depth == 0 || is_among_tests(path));
    is_in(DATA_EXTENSIONS, extension)
        || (Language::of(path).is_none() && [".approved", ".verified", ".golden"].iter().any(|end| stem.ends_with(end)))
        || folders(path).any(|folder| is_in(DATA_FOLDERS, folder))
        || (folders(path).enumerate().any(is_common) && (Language::of(path).is_none() || is_among_tests(path)))
}

/// A module such as a template engine's `tests.py`, which lies among the product's and holds no test.
pub(super) fn only_sounds_like_a_test(path: &str, text: &str) -> bool {
    let signs: &[&str] = match Language::of(path) {
        Some(Language::Python) if path.contains('/') => &["def test", "assert", "TestCase", "pytest"],
        Some(Language::Rust) => &["test]", "::test(", "cfg(test)", "assert"],
        _ => return false,
    };
    let is_sign = |line: &str| !line.contains("def test_") || line.contains("(self") || line.contains("()");
    !is_among_tests(path) && !text.lines().any(|line| signs.iter().any(|sign| line.contains(sign)) && is_sign(line))
}

fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit_once('/').into_iter().flat_map(|(folders, _)| folders.split('/'))
}

fn is_settings(path: &str) -> bool {
    static NAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| SETTINGS.iter().flat_map(|row| row.split(' ')).collect());
    let name = file_name(path);
    let (stem, extension) = stem_and_extension(path);
    let root = path.split('/').next().unwrap_or_default();
    // A product's own module for reading such settings, as in `src/tsconfig.ts`, isn't one.
    let reads_settings = stem == "tsconfig" && extension != "json";
    NAMES.contains(name)
        || (NAMES.contains(format!("{stem}.*").as_str()) && !reads_settings)
        || (name.starts_with("tsconfig.") && extension == "json")
        || is_in(SETTINGS_EXTENSIONS, extension)
        || is_in(".cargo/config .cargo/config.toml", path)
        || path.ends_with("/.cargo/config.toml")
        || root == "__mocks__"
        || path.strip_suffix(".py").is_some_and(|module| is_in(SHADOWED_MODULES, module))
        || path.strip_suffix("/__main__.py").is_some_and(|module| is_in("pytest unittest", module))
}

pub(super) fn is_named_as_test(path: &str) -> bool {
    let (stem, extension) = stem_and_extension(path);
    let fits = |(start, end, extensions): &(&str, &str, &str)| {
        stem.starts_with(start) && stem.ends_with(end) && is_in(extensions, extension)
    };
    let is_in_root = !path.contains('/') && Language::of(path).is_some();
    TEST_NAMES.iter().any(fits)
        || is_in("tests.py tests.rs", file_name(path))
        || (is_in_root && (is_in("test tests", stem) || stem.starts_with("test-") || stem.ends_with("Test")))
}

fn is_among_tests(path: &str) -> bool {
    let language = Language::of(path);
    let mut is_in_product = false;
    let mut parent = "";
    for folder in folders(path) {
        let holds_tests = match folder {
            "tests" | "Tests" => language != Some(Language::JavaScript) || !is_in("app pages routes api", parent),
            // Maven's and Gradle's layout.
            "test" | "androidTest" | "integrationTest" | "testFixtures" if parent == "src" => {
                language != Some(Language::Rust)
            }
            "test" => parent.is_empty() || !(is_in_product || language == Some(Language::Python)),
            "e2e" | "cypress" => !is_in_product,
            "testutil" | "testutils" | "testhelper" | "testhelpers" => parent == "internal",
            "t" | "xt" => parent.is_empty(),
            "spec" => {
                let is_ruby_or_js = matches!(language, Some(Language::Ruby | Language::JavaScript));
                !is_in_product && (is_ruby_or_js || path.contains("spec/fixtures/"))
            }
            _ => {
                let project = folder.rsplit_once('.').map_or("", |(_, last)| last);
                is_in(TEST_FOLDERS, folder) || project == "Test" || project.ends_with("Tests")
            }
        };
        if holds_tests {
            return true;
        }
        if parent == "src" && folder == "main" {
            return false;
        }
        is_in_product |= is_in(PRODUCT_FOLDERS, folder);
        parent = folder;
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all_are(expected: Option<Kind>, paths: &str) {
        for path in paths.split_whitespace() {
            assert_eq!(kind(path), expected, "{path}");
        }
    }

    #[test]
    fn tests_are_known_in_each_ecosystem() {
        all_are(
            Some(Kind::Test),
            "tests/a.rs crates/a/tests/common/mod.rs src/a/tests.rs test_a.py pkg/tests/util.py src/a.test.tsx test.js \
             packages/a/test/util.js src/__tests__/a.js a/b_test.go test/a.c src/test/java/a/Helper.java t/a.t \
             t/lib/Util.pm spec/spec_helper.rb App.Tests/Util.cs test/a.bats tests/add.sh",
        );
    }

    #[test]
    fn data_and_settings_are_known() {
        all_are(
            Some(Kind::Data),
            "tests/a.json a/testdata/b.go src/snapshots/a.snap fixtures/a.csv tests/fixtures/a/tsconfig.json \
             src/test/resources/a.xml spec/fixtures/a.yml",
        );
        all_are(
            Some(Kind::Settings),
            "conftest.py tests/conftest.py pytest.py web/jest.config.mjs .eslintrc.json tsconfig.app.json .npmrc \
             .cargo/config.toml __mocks__/fs.js .golangci.yml .rspec .mvn/maven.config a.runsettings",
        );
    }

    #[test]
    fn the_product_is_no_grader() {
        all_are(
            None,
            "src/testing/mod.rs django/test/client.py spec/openapi.yaml contest.py src/snapshots/store.rs latest.js \
             snapshots/store.py src/commands/test.rs src/commands/test/run.ts app/tests/page.tsx src/tsconfig.ts \
             src/main/java/a/test/AbTest.java shop/fixtures/countries.json api.spec.yaml src/pytest.py .gitignore \
             .github/workflows/test.yml docs/testing.md tests/README.md vendor/a/a_test.go",
        );
    }
}
