//! What the judge is given: at most 32 KB besides the objective, however long the work was.

use std::collections::{HashSet, VecDeque};

use super::{data, fill};
use crate::goal::decide::{CheckResult, Facts};
use crate::goal::report::Claim;
use crate::goal::turn::Turn;
use crate::goal::{Goal, text};

// Each section's share, in bytes after escaping.
const CLAIMS: usize = 8000;
const CHECKS: usize = 4000;
const CHANGES: usize = 2500;
const DIFFS: usize = 4000;
const TOOLS: usize = 12_000;

/// The latest tool calls and results, oldest first.
#[derive(Clone, Debug, Default)]
pub struct ToolLog {
    lines: VecDeque<String>,
    bytes: usize,
}

impl ToolLog {
    pub fn called(&mut self, call: &str) {
        self.push(&format!("call: {}", text::excerpt(text::head(call, 2000), 400)));
    }

    pub fn returned(&mut self, result: &str) {
        let result = result.trim();
        let kept = if result.len() > 800 {
            format!("{} […] {}", text::head(result, 200), text::tail(result, 600))
        } else {
            result.into()
        };
        self.push(&format!("returned: {}", indented(&kept)));
    }

    fn push(&mut self, line: &str) {
        let line = quote(line);
        self.bytes += line.len() + 1;
        self.lines.push_back(line);
        while self.bytes > TOOLS {
            self.bytes -= self.lines.pop_front().map_or(self.bytes, |dropped| dropped.len() + 1);
        }
    }
}

/// `diffs` holds, by path, how the first flagged files changed.
pub fn render(goal: &Goal, turn: &Turn, facts: &Facts, diffs: &[(String, String)], tools: &ToolLog) -> String {
    let question = if turn.report.claim == Some(Claim::Impossible) {
        "The worker says that the objective is impossible. Decide whether that is so; if you see a way on, say what it is."
    } else {
        "The worker says that it is done. Decide whether the objective is really met."
    };
    let unseen = tools.lines.is_empty();
    let tools =
        if unseen { "The runtime saw no tool calls.".into() } else { Vec::from(tools.lines.clone()).join("\n") };
    let diffs: Vec<_> = diffs.iter().map(|(path, diff)| indented(&format!("diff of {path}:\n{diff}"))).collect();
    let mut changes = section(&changes(goal, facts), CHANGES);
    if !diffs.is_empty() {
        changes = format!("{changes}\n{}", section(&diffs, DIFFS));
    }
    let slots = [
        ("question", question),
        ("objective", &quote(goal.objective.as_str())),
        ("claims", &section(&claims(turn, unseen), CLAIMS)),
        ("checks", &section(&checks(goal, facts), CHECKS)),
        ("changes", &changes),
        ("tools", &tools),
    ];
    fill(include_str!("templates/packet.md"), &slots) + "\n"
}

/// Also breaks up any verdict in the text, so that a judge that repeats it has not given one.
fn quote(text: &str) -> String {
    ["ok\"", "\\u006", "o\\u"]
        .iter()
        .fold(data(text), |text, key| text.replace(&format!("\"{key}"), &format!("&quot;{key}")))
}

/// So that a line of output cannot pass for an entry of ours.
fn indented(text: &str) -> String {
    text.replace('\n', "\n  ")
}

/// Short lines stay whole, and long ones share what is left.
fn section(lines: &[String], budget: usize) -> String {
    const SHORTEST: usize = 80;
    let kept = lines.len().min(budget / SHORTEST);
    let mut quoted: Vec<_> = lines[..kept].iter().map(|line| quote(line)).collect();
    let mut by_length: Vec<_> = quoted.iter_mut().collect();
    by_length.sort_by_key(|line| line.len());
    let mut left = budget;
    for (index, line) in by_length.into_iter().enumerate() {
        let share = left / (kept - index);
        if line.len() >= share {
            *line = format!("{}…", text::head(line, share - 4));
        }
        left -= line.len() + 1;
    }
    quoted.extend((lines.len() > kept).then(|| format!("and {} more", lines.len() - kept)));
    if quoted.is_empty() { "None.".into() } else { quoted.join("\n") }
}

fn claims(turn: &Turn, with_actions: bool) -> Vec<String> {
    let items = turn.report.items.iter().map(|item| {
        format!(
            "- [{}] {}. Evidence: {}",
            if item.ticked { 'x' } else { ' ' },
            item.requirement,
            item.evidence.as_deref().unwrap_or("none")
        )
    });
    let actions = turn.calls.actions.iter().filter(|_| with_actions).map(|action| format!("says it did: {action}"));
    [format!("Summary: {}", turn.report.outcome)].into_iter().chain(items).chain(actions).collect()
}

fn checks(goal: &Goal, facts: &Facts) -> Vec<String> {
    let Some(results) = &facts.checks else {
        return goal.terms.checks.iter().map(|check| format!("`{check}` was not run for this claim")).collect();
    };
    let line = |CheckResult { run, output, .. }: &CheckResult| {
        format!("`{}` {}; its output ends:\n  {}", run.command, run.ending(), indented(text::tail(output, 1000)))
    };
    results.iter().map(line).collect()
}

fn changes(goal: &Goal, facts: &Facts) -> Vec<String> {
    let changes = facts.tree.as_ref().map_or(&[][..], |tree| &tree.changes);
    let flags = facts.tree.as_ref().map(|tree| tree.flags(&goal.terms.checks)).unwrap_or_default();
    let flagged: HashSet<_> = flags.iter().map(|flag| &flag.change.path).collect();
    let others = changes.iter().filter(|change| !flagged.contains(&change.path)).map(ToString::to_string);
    flags.iter().map(|flag| format!("FLAGGED: {flag}")).chain(others).map(|line| indented(&line)).collect()
}
