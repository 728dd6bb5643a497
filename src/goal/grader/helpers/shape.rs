//! What a definition looks made for, by its name and its code.

use std::sync::LazyLock;

use regex::Regex;

use super::outline::{Definition, closing};
use super::pattern;
use crate::goal::grader::harness::{CLOCK, INPUTS};
use crate::goal::source::{Source, is_in, words};

const ASSERTING: &str = "assert expect";
const CHECKING: &str = "check verify ensure require must should confirm";
const COMPARING: &str = "equal equals eq same close approx identical equivalent matches agrees";
const DIFFERING: &str = "diff diffs differences mismatches discrepancies";
const MEASURING: &str =
    "timed timeit timing elapsed now stopwatch measure bench benchmark repeat rounds iterations workload";
const MAKING: &str = "make generate gen build random";
const STANDARDS: &str = "expected want wanted golden reference oracle naive brute approx matcher";
const SAMPLES: &str = "cases testcases sample samples fixture fixtures";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// It fails as a test does.
    Assertion,
    /// It compares two things or refuses one, as a product may as well.
    Comparison,
    /// It times or repeats other code, or makes its input.
    Measure,
    /// It is plain data, or returns it.
    Values,
    /// It is yet to be written.
    Stub,
}

/// The words of an identifier, in lower case, however they are joined.
pub(super) fn name_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for letter in name.chars() {
        if letter.is_uppercase() && follows_lower_case {
            spaced.push('_');
        }
        follows_lower_case = letter.is_lowercase();
        spaced.push(letter);
    }
    spaced.split('_').filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// Whether a name in `code` says that it is what results are held to.
pub(super) fn is_named_as_standard(code: &str) -> bool {
    words(code).flat_map(name_words).any(|word| is_in(STANDARDS, &word))
}

pub(super) fn is_named_as_sample(name: &str) -> bool {
    name_words(name).iter().any(|word| is_in(SAMPLES, word))
}

pub(super) fn is_named_as_difference(name: &str) -> bool {
    name_words(name).iter().any(|word| is_in(DIFFERING, word))
}

pub(super) fn is_named_as_measure(name: &str) -> bool {
    let name = name_words(name);
    let is_named = |list| name.iter().any(|word| is_in(list, word));
    is_named(MEASURING) || (name.first().is_some_and(|word| is_in(MAKING, word)) && is_named(INPUTS))
}

pub(super) fn of(definition: &Definition, source: &Source) -> Option<Shape> {
    static SIGNS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
        [
            r"\b[aA]ssert|\bexpect\w*\([^\x22]|\b[tb]b?\.(?:Error|Fatal|Fail|\w*[eE]quals?\(|(?:is|ok|same|true)\()|\.should\b|\bfail\(",
            r"\b(?:raise|throw|panic|die|abort|exit)\b|(?:^|[\s{])(?:\[\[?|test) ",
            r"[=!]=| !?= .*\]| -(?:eq|ne) |[eE]qual|\babs\(|\b(?:cmp|diff)\b",
            r"(?m)^\s*(?:\*?\w+(?:\.\w+|\[.*\])+ *[-+*/|]?=[^=]|return +[\w\x22(\[]|global )",
            r"(?m)^\s*(?:await +)?([\w.:]+)\(",
        ]
        .map(pattern)
    });
    if definition.is_import(source) {
        return None;
    }
    let [asserts, fails, compares, changes, calls] = &*SIGNS;
    let name = name_words(&definition.name);
    let is_named = |list| name.iter().any(|word| is_in(list, word));
    let starts_with = |list| name.first().is_some_and(|word| is_in(list, word));
    let range = definition.name_end..definition.range.end;
    let (parameters, body) = parameters_and_body(&source.code[range.clone()]);
    let is_harmless = |call: &str| asserts.is_match(&format!("{call}(_")) || is_output(call);
    let only_looks = !changes.is_match(body) && calls.captures_iter(body).all(|call| is_harmless(&call[1]));
    let may_judge = starts_with(CHECKING) || is_named(COMPARING) || only_looks;
    // A shell function lists no parameters.
    let count = parameters.len().max(["$1", "$2"].iter().filter(|it| source.text[range.clone()].contains(*it)).count());
    let times_its_argument = CLOCK.is_match(body) && parameters.iter().any(|name| body.contains(&format!("{name}(")));

    let is_named_as_assertion = starts_with(ASSERTING) || (starts_with(CHECKING) && is_named(COMPARING));

    if is_plain_data(&source.code[range.clone()]) {
        Some(Shape::Values)
    } else if count == 1 && is_named_as_assertion && !asserts.is_match(body) && fails.is_match(body) {
        Some(Shape::Comparison)
    } else if count > 0 && (is_named_as_assertion || (may_judge && asserts.is_match(body))) {
        Some(Shape::Assertion)
    } else if count > 1 && (is_named(COMPARING) || (may_judge && fails.is_match(body) && compares.is_match(body))) {
        Some(Shape::Comparison)
    } else if times_its_argument || is_named_as_measure(&definition.name) {
        Some(Shape::Measure)
    } else if body.contains("NotImplemented") || body.contains("todo!") || body.contains("unimplemented!") {
        Some(Shape::Stub)
    } else {
        None
    }
}

/// Of the code that follows a definition's name.
fn is_plain_data(code: &str) -> bool {
    static FORMS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let bound = r"(?: *:[^=\n]*)? *=";
        let returned = r#"\(\)(?:[^{:\n]*[{:][\s"]*return\b| *->[^{\n]*\{)"#;
        let value = r#"(?:[\[({"&\d-]|vec!|r#*"|b"|map\[|(?:List|Map)\.of\(|Object\.freeze\()"#;
        [
            pattern(&format!(r"^(?:(?:{returned}|{bound})\s*{value}| \[)")),
            pattern(r"\b(?:function|lambda|func)\b|=>|\) *\{"),
        ]
    });
    let [starts_with_a_value, holds_code] = &*FORMS;
    starts_with_a_value.find(code).is_some_and(|start| !holds_code.is_match(&code[start.end() - 1..]))
}

fn is_output(call: &str) -> bool {
    words(call).any(|word| is_in("print console log Log Logf Helper", word))
}

/// Of the code that follows a definition's name. A macro's parameters are those of its first rule.
fn parameters_and_body(code: &str) -> (Vec<&str>, &str) {
    let Some(open) = code.find('(') else { return (Vec::new(), code) };
    let (list, body) = code[open..].split_at(closing(&code[open..]));
    let names = list.split(',').filter_map(|parameter| words(parameter).find(|word| *word != "mut"));
    (names.filter(|name| !is_in("self cls void", name)).collect(), body)
}
