//! What a finish rests on.

use super::card::Card;
use super::paint::{BAD, GOOD, PLAIN, Rows, WARN};
use crate::goal::verification::{CheckRun, Verification};
use crate::goal::{Actor, Edit, Goal, text};

/// One phrase: who vouched, or that nobody did.
pub(super) fn standing(goal: &Goal) -> String {
    let Some(receipt) = &goal.verification else {
        return "not verified: it was marked complete outside goal-state".into();
    };
    let vouchers = [
        receipt.checks_vouch().then(|| text::count(receipt.checks.len(), "check")),
        receipt.judge_vouches().then(|| "the judge".into()),
        (receipt.accepted == Some(Actor::User)).then(|| "you".into()),
    ];
    let mut vouchers: Vec<String> = vouchers.into_iter().flatten().collect();
    match vouchers.pop() {
        _ if receipt.accepted == Some(Actor::Agent) => "not verified: it was accepted from an agent's shell".into(),
        Some(_) if receipt.unrecorded => "not verified: the ledger could not be written".into(),
        Some(only) if vouchers.is_empty() => format!("verified by {only}"),
        Some(last) => format!("verified by {} and {last}", vouchers.join(", ")),
        None if receipt.checks.is_empty() => "not verified: it rests on the worker's own audit".into(),
        None => "not verified: the worker changed a check's own script".into(),
    }
}

pub fn check_line(run: &CheckRun) -> String {
    let ending = run.exit_code.map_or_else(|| run.ending(), |code| format!("exit {code} in {:.1}s", run.seconds));
    format!("`{}` {ending}", run.command)
}

pub(super) fn edit_line(edit: &Edit) -> String {
    let by = if edit.by == Actor::Agent { " from an agent's shell" } else { "" };
    format!("at turn {}{by}: {}", edit.turn, edit.changes.join("; "))
}

pub(super) fn tree_line(card: &Card, receipt: &Verification) -> Option<String> {
    let commit =
        receipt.commit.as_ref().map(|commit| format!("commit {}, ", text::head(commit, 10))).unwrap_or_default();
    let since = card
        .tree_changed
        .map_or("", |changed| if changed { "; the files have changed since" } else { "; still the same" });
    Some(format!("{commit}files {}{since}", text::head(receipt.tree.as_ref()?, 10)))
}

pub(super) fn add_rows(rows: &mut Rows, card: &Card, receipt: &Verification) {
    let mark = |good: bool| if good { '✓' } else { '✗' };
    rows.list(
        "audit",
        PLAIN,
        receipt.audit.iter().map(|proof| format!("✓ {}\n  {}", proof.requirement, proof.evidence)),
    );
    rows.list(
        "protected",
        GOOD,
        receipt.protected_files.map(|files| format!("✓ {} unchanged", text::count(files, "file"))),
    );
    rows.list("checks", GOOD, receipt.checks.iter().map(|run| format!("{} {}", mark(run.passed()), check_line(run))));
    if let Some(ruling) = &receipt.judge {
        rows.add(
            "judge",
            if ruling.ok { GOOD } else { BAD },
            &format!("{} {}: {}", mark(ruling.ok), ruling.by, ruling.reason),
        );
    }
    let style = if receipt.judge_vouches() { PLAIN } else { WARN };
    rows.list("flagged", style, receipt.flagged.iter().map(|flag| format!("! {flag}")));
    rows.list("tree", if card.tree_changed == Some(true) { WARN } else { PLAIN }, tree_line(card, receipt));
}
