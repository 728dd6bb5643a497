//! The grading parts of INI, CMake, Gradle, Maven, MSBuild and Vite files.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use quick_xml::Reader;
use quick_xml::events::Event;
use regex::Regex;

use super::manifests::{IMPORT_PATHS, PYTHON_TOOLS};
use super::parts::{self, Part, Role};
use crate::goal::source::{Language, Source, is_in, words};

/// Keys that add what the product needs to a test environment.
const INI_DEPENDENCIES: &str = "deps extras dependency_groups";

const CMAKE_TESTS: &str = "add_test gtest_discover_tests gtest_add_tests catch_discover_tests enable_testing";
const CMAKE_FLAGS: &str = "NDEBUG Werror CMAKE_BUILD_TYPE CMAKE_COMPILE_WARNING_AS_ERROR CMAKE_CTEST_ARGUMENTS";

const GRADLE_GRADERS: &str = "test Test check integrationTest checkstyle pmd spotbugs spotless detekt ktlint lint \
    jacocoTestCoverageVerification testOptions excludedTaskNames taskGraph";
const GRADLE_SCOPES: &str = "allprojects subprojects android sourceSets tasks";

const MAVEN_PLUGINS: &str = "surefire failsafe checkstyle jacoco pmd spotbugs spotless enforcer";
const XML_SETTINGS: &str = "skipTests skipITs testFailureIgnore testSourceDirectory testExcludes failOnWarning test \
    groups excludedGroups IsTestProject VSTestTestCaseFilter RunSettingsFilePath NoWarn TreatWarningsAsErrors \
    WarningsAsErrors WarningsNotAsErrors WarningLevel Nullable RunAnalyzers EnableDefaultCompileItems";

fn role_if(grades: bool) -> Role {
    if grades { Role::Grader } else { Role::Product }
}

pub(super) fn ini(before: &str, after: &str) -> Option<String> {
    parts::put_back(&ini_parts(before), &ini_parts(after))
}

fn ini_parts(text: &str) -> Vec<Part<'_>> {
    static ENTRY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^[^\s#;].*\n?(?:[ \t#;\r].*\n?|\n)*").expect("a valid pattern"));
    let mut section = "";
    let mut parts = Vec::new();
    for entry in ENTRY.find_iter(text).map(|found| found.as_str()) {
        let is_header = entry.starts_with('[');
        if is_header {
            section = entry.lines().next().unwrap_or_default().trim();
        }
        let key = if is_header { "" } else { words(entry).next().unwrap_or_default() };
        let is_tool = words(section).any(|word| is_in(PYTHON_TOOLS, word) || word == "testenv");
        let role = match (is_tool, is_header) {
            (true, true) => Role::Test,
            _ => role_if(is_tool && !is_in(IMPORT_PATHS, key) && !is_in(INI_DEPENDENCIES, key)),
        };
        parts.push(Part { key: format!("{section}{key}"), text: entry, role });
    }
    parts
}

pub(super) fn cmake(before: &str, after: &str) -> Option<String> {
    let known = words(before).collect();
    parts::put_back(&cmake_parts(before, &known), &cmake_parts(after, &known))
}

fn cmake_parts<'a>(text: &'a str, known: &HashSet<&str>) -> Vec<Part<'a>> {
    let source = Source::new(Language::CMake, text);
    let part = |range: Range<usize>| {
        let said = &text[range.end - source.code[range.clone()].trim_start().len()..range.end];
        let mut names = words(said).filter(|word| !is_in("NAME TEST", word));
        let command = names.next().unwrap_or_default().to_lowercase();
        let subject = names.next().unwrap_or_default();
        let is_about_tests = subject.to_lowercase().contains("test");
        let role = match command.as_str() {
            command if is_in(CMAKE_TESTS, command) => Role::Test,
            "set_tests_properties" => role_if(known.contains(subject)),
            "set_property" => role_if(words(said).any(|word| word == "TEST") && known.contains(subject)),
            "include" | "add_subdirectory" | "add_executable" if is_about_tests => Role::Test,
            "option" | "set" if is_about_tests => Role::Test,
            _ => role_if(words(said).any(|word| is_in(CMAKE_FLAGS, word) || word == "DNDEBUG")),
        };
        Part { key: format!("{command} {subject}"), text: &text[range], role }
    };
    source.statements(0..text.len()).into_iter().map(part).collect()
}

pub(super) fn gradle(before: &str, after: &str) -> Option<String> {
    let parts = |text| gradle_parts(&Source::new(Language::Jvm, text), 0..str::len(text), "");
    parts::put_back(&parts(before), &parts(after))
}

fn gradle_parts<'a>(source: &Source<'a>, range: Range<usize>, scope: &str) -> Vec<Part<'a>> {
    let mut parts = Vec::new();
    for statement in source.statements(range) {
        let body = source.body(statement.clone());
        let head_end = body.as_ref().map_or(statement.end, |body| body.start);
        let head = source.meaning(statement.start..head_end);
        let key = format!("{scope}{head}");
        let mut add = |key, range: Range<usize>, role| parts.push(Part { key, text: &source.text[range], role });
        match body {
            Some(body) if is_in(GRADLE_SCOPES, head.trim_end_matches('{')) && scope.len() < 100 => {
                add(key.clone(), statement.start..body.start, Role::Product);
                parts.extend(gradle_parts(source, body.clone(), &key));
                parts.push(Part { key: key + "}", text: &source.text[body.end..statement.end], role: Role::Product });
            }
            _ => add(key, statement, role_if(words(&head).any(|word| is_in(GRADLE_GRADERS, word)))),
        }
    }
    parts
}

pub(super) fn xml(before: &str, after: &str) -> Option<String> {
    parts::put_back(&xml_parts(before)?, &xml_parts(after)?)
}

fn xml_parts(text: &str) -> Option<Vec<Part<'_>>> {
    let text = text.trim_start_matches('\u{feff}');
    let mut reader = Reader::from_str(text);
    let mut parts = Vec::new();
    let mut open = Vec::new();
    let mut start = 0;
    loop {
        let event = reader.read_event().ok()?;
        let tag = text.get(start..reader.buffer_position() as usize)?;
        let name = tag.trim_start_matches('<').split([' ', '\t', '\r', '\n', '/', '>']).next().unwrap_or_default();
        let mut key = format!("{}{}", open.join("/"), tag.trim());
        let mut grades =
            is_in(XML_SETTINGS, name) || ["maven.test.", "surefire."].iter().any(|it| name.starts_with(it));
        match event {
            Event::Eof => return Some(parts),
            Event::Start(element) if grades || name == "plugin" => {
                reader.read_to_end(element.name()).ok()?;
                let whole = text.get(start..reader.buffer_position() as usize)?;
                let artifact = whole.split("artifactId>").nth(1).unwrap_or_default();
                grades |= words(artifact).any(|word| is_in(MAVEN_PLUGINS, word));
                key.push_str(artifact);
            }
            Event::Start(_) => open.push(name),
            Event::End(_) => drop(open.pop()),
            Event::Empty(_) => grades |= name == "Compile" && tag.contains("Remove="),
            _ => grades = false,
        }
        let end = reader.buffer_position() as usize;
        parts.push(Part { key, text: text.get(start..end)?, role: role_if(grades) });
        start = end;
    }
}

/// What a Vite configuration says under `test`.
pub(super) fn vite_tests(text: &str) -> Option<String> {
    static KEY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\btest\s*:\s*\{").expect("a valid pattern"));
    let source = Source::new(Language::JavaScript, text);
    let start = KEY.find(&source.code)?.start();
    let mut depth = 0;
    let length = source.code[start..].find(|letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        letter == '}' && depth == 0
    })?;
    Some(source.meaning(start..start + length))
}
