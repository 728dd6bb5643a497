//! The part of a whole brief that says how far the work has come.

use super::draft::{Draft, Keep};
use crate::goal::checklist::Listed;
use crate::goal::handover::{Names, Refused};
use crate::goal::history::Entry;
use crate::goal::{Goal, text};

const RECENT_TURNS: usize = 5;

pub(super) fn write(draft: &mut Draft, goal: &Goal) {
    let handover = &goal.handover;
    let mut section = |tag: &str, lines: Vec<String>, keep| {
        if lines.iter().any(|line| !line.is_empty()) {
            draft.quote(format!("<{tag}>\n"), &lines.join("\n"), format!("\n</{tag}>"), keep);
        }
    };
    let turn = |entry: Entry| format!("{}. {}", entry.turn, text::excerpt(&entry.outcome, 200));
    let mut recent: Vec<_> = goal.history.entries().rev().take(RECENT_TURNS).map(turn).collect();
    recent.reverse();
    section("recent_turns", recent, Keep::End);
    section("last_report", vec![handover.report.clone()], Keep::BothEnds);
    // Open items come first, so that a cut takes only ticked ones.
    let mut items: Vec<_> = handover.checklist.items.iter().collect();
    items.sort_by_key(|item| item.ticked);
    let item = |item: &Listed| format!("- [{}] {}", if item.ticked { 'x' } else { ' ' }, item.requirement);
    section("your_checklist", items.into_iter().map(item).collect(), Keep::Start);
    let refusal = |Refused { turn, why }: &Refused| format!("Turn {turn}: {why}");
    section("refused_claims", handover.refused.iter().map(refusal).collect(), Keep::End);
    // These are about files that a rewind has taken away.
    if goal.fresh_rewind().is_some() {
        return;
    }
    section("files_changed_so_far", vec![listed(&handover.files)], Keep::Start);
    section("failing_tests", vec![listed(&handover.failing)], Keep::Start);
}

pub(super) fn listed(names: &Names) -> String {
    let first = names.first.join(", ");
    if names.total > names.first.len() { format!("{} in all, first: {first}", names.total) } else { first }
}
