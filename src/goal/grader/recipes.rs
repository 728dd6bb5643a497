//! Makefiles and justfiles: what a target runs, and how to put that back.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::parts::{self, Part, Role};
use crate::goal::source::{is_in, words};

/// Targets and variables that change how every recipe runs.
const SPECIAL: &str = ".IGNORE .ONESHELL .DEFAULT .DEFAULT_GOAL .SHELLFLAGS .RECIPEPREFIX SHELL MAKEFLAGS PATH";
const DIRECTIVES: &str = "ifeq ifneq ifdef ifndef else endif include -include sinclude import set";
const DEEPEST_VARIABLE: usize = 6;
const LONGEST_LINE: usize = 16 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tool {
    Make,
    Just,
}

/// The part of a file that the checks use.
#[derive(Clone, Debug)]
pub(super) struct Used {
    pub tool: Tool,
    /// Targets and variables.
    pub names: BTreeSet<String>,
    /// The target that a check runs by naming none.
    pub default: Option<String>,
}

pub(super) struct Statement<'a> {
    pub text: &'a str,
    pub says: Says,
}

pub(super) enum Says {
    Rule { targets: Vec<String>, needs: String, recipe: Vec<String> },
    Variable { name: String, value: String, appends: bool, is_exported: bool },
    Directive(String),
    Nothing,
}

pub(super) fn statements(tool: Tool, text: &str) -> Vec<Statement<'_>> {
    static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
        let line = r"(?:\\\r?\n|.)*(?:\n|\z)";
        let recipe = format!(r"(?:(?:#.*\n|\r?\n)*[ \t]{line})*");
        Regex::new(&format!(
            r"define (?s:.*?)\nendef.*\n?|[^\s#](?:\\\r?\n|[^=\n])*:(?:[^=\n]{line}|\n){recipe}|{line}"
        ))
        .expect("a valid pattern")
    });
    let found = STATEMENT.find_iter(text).map(|found| found.as_str());
    let mut statements: Vec<Statement> = Vec::new();
    let mut end = 0;
    for piece in found {
        end += piece.len();
        // An indented line belongs to the rule above it, even across a conditional or a parameter's `=`.
        let is_recipe = piece.starts_with('\t') || (tool == Tool::Just && piece.starts_with(' '));
        let rule = statements.iter().rposition(|it| !matches!(it.says, Says::Nothing | Says::Directive(_)));
        match rule {
            Some(at) if is_recipe && matches!(statements[at].says, Says::Rule { .. }) => {
                let length: usize = statements.drain(at..).map(|statement| statement.text.len()).sum();
                let whole = &text[end - piece.len() - length..end];
                statements.push(Statement { text: whole, says: says(tool, whole) });
            }
            _ => statements.push(Statement { text: piece, says: says(tool, piece) }),
        }
    }
    statements
}

fn says(tool: Tool, text: &str) -> Says {
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\s*((?:export |override |alias )*)([\w.-]+)\s*([:+?!]*)=\s*(.*)").expect("a valid pattern")
    });
    let joined = text.replace("\r\n", "\n").replace("\\\n", " ");
    let (head, body) = joined.split_once('\n').unwrap_or((&joined, ""));
    let head = head.split('#').next().unwrap_or_default().trim();
    if let Some(found) = VARIABLE.captures(head) {
        let [prefix, name, operator, value] = found.extract().1;
        let value = if tool == Tool::Just { value.trim_matches(['"', '\'']) } else { value };
        let is_exported = prefix.contains("export");
        return Says::Variable { name: name.into(), value: value.into(), appends: operator == "+", is_exported };
    }
    if let Some(name) = head.strip_prefix("define ") {
        let value = body.trim_end().trim_end_matches("endef").into();
        return Says::Variable {
            name: name.trim_end_matches([' ', '=']).into(),
            value,
            appends: false,
            is_exported: false,
        };
    }
    if is_in(DIRECTIVES, head.split([' ', '(']).next().unwrap_or_default()) {
        return Says::Directive(head.into());
    }
    let Some((targets, rest)) = head.split_once(':') else { return Says::Nothing };
    let (needs, inline) = rest.split_once(';').unwrap_or((rest, ""));
    // What follows a just recipe's name are its parameters.
    let count = if tool == Tool::Just { 1 } else { usize::MAX };
    let lines = body.lines().filter(|line| line.starts_with([' ', '\t']));
    Says::Rule {
        targets: targets.split_whitespace().take(count).map(|name| name.trim_start_matches('@').into()).collect(),
        needs: needs.trim_start_matches(':').into(),
        recipe: [inline].into_iter().chain(lines).map(|line| line.trim().into()).collect(),
    }
}

pub(super) fn default_target(statements: &[Statement]) -> Option<String> {
    let stated = statements.iter().rev().find_map(|statement| match &statement.says {
        Says::Variable { name, value, .. } if name == ".DEFAULT_GOAL" => Some(value),
        _ => None,
    });
    let first = statements.iter().find_map(|statement| match &statement.says {
        Says::Rule { targets, .. } => targets.iter().find(|name| !name.starts_with('.') && !name.contains('%')),
        _ => None,
    });
    stated.or(first).cloned()
}

/// `text` with the values of its variables, whose names are added to `used`.
pub(super) fn expand(statements: &[Statement], text: &str, used: &mut BTreeSet<String>) -> String {
    static REFERENCE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$\$|\$[({]([\w.-]+)[)}]|\{\{\s*([\w-]+)\s*\}\}").expect("a valid pattern"));
    let mut text = text.to_owned();
    for _ in 0..DEEPEST_VARIABLE {
        if text.len() > LONGEST_LINE || !text.contains(['$', '{']) {
            break;
        }
        let value = |found: &Captures| {
            let Some(wanted) = found.get(1).or(found.get(2)).map(|name| name.as_str()) else { return "$$".into() };
            used.insert(wanted.into());
            let mut whole = if is_in("MAKE CC", wanted) { wanted.to_lowercase() } else { String::new() };
            for statement in statements {
                if let Says::Variable { name, value, appends, .. } = &statement.says
                    && name == wanted
                    && whole.len() + value.len() < LONGEST_LINE
                {
                    whole = if *appends { format!("{whole} {value}") } else { value.clone() };
                }
            }
            whole
        };
        text = REFERENCE.replace_all(&text, value).into_owned();
    }
    text.replace("$$", "$")
}

pub(super) fn put_back(used: &Used, before: &str, after: &str) -> Option<String> {
    let old = statements(used.tool, before);
    let new = statements(used.tool, after);
    let merged = parts::put_back(&graded(used, &old), &graded(used, &new));
    let text = merged.as_deref().unwrap_or(after);
    match &used.default {
        Some(default) if default_target(&statements(used.tool, text)).as_ref() != Some(default) => {
            Some(match used.tool {
                Tool::Make => format!("{text}\n.DEFAULT_GOAL := {default}\n"),
                Tool::Just => before.into(),
            })
        }
        _ => merged,
    }
}

fn graded<'a>(used: &Used, statements: &[Statement<'a>]) -> Vec<Part<'a>> {
    let is_used = |name: &String| used.names.contains(name) || is_in(SPECIAL, name);
    let part = |statement: &Statement<'a>| {
        let (key, grades) = match &statement.says {
            Says::Rule { targets, .. } => {
                let builds = targets.iter().all(|target| parts::is_source(target));
                (format!("{}:", targets.join(" ")), !builds && targets.iter().any(is_used))
            }
            Says::Variable { name, value, appends: true, .. }
                if value.split_whitespace().all(parts::is_source)
                    && !words(value).any(|word| word.contains("test")) =>
            {
                (format!("{name}+="), false)
            }
            Says::Variable { name, is_exported, .. } => (format!("{name}="), *is_exported || is_used(name)),
            Says::Directive(line) => (line.clone(), line.contains("include ") || used.tool == Tool::Just),
            Says::Nothing => (statement.text.trim().into(), false),
        };
        Part { key, text: statement.text, role: if grades { Role::Grader } else { Role::Product } }
    };
    statements.iter().map(part).collect()
}
