//! What a finish rests on.

use super::card::Card;
use super::paint::{BAD, GOOD, PLAIN, Rows, WARN};
use crate::goal::doubt::Doubt;
use crate::goal::verification::{CheckRun, Gain, Verification};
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
    let gain = gain_phrase(receipt).map(|phrase| format!(": {phrase}")).unwrap_or_default();
    match vouchers.pop() {
        _ if receipt.accepted == Some(Actor::Agent) => "not verified: it was accepted from an agent's shell".into(),
        Some(_) if receipt.unrecorded => "not verified: the ledger could not be written".into(),
        Some(only) if vouchers.is_empty() => format!("verified by {only}{gain}"),
        Some(last) => format!("verified by {} and {last}{gain}", vouchers.join(", ")),
        None if receipt.checks.is_empty() => "not verified: it rests on the worker's own audit".into(),
        None => match receipt.gain.as_ref().map(|gain| gain.files) {
            Some(Some(_)) => "not verified: no file changed, so passing checks prove nothing new".into(),
            Some(None) => {
                "not verified: no check failed at the start, and the tree is too large to see a change".into()
            }
            None => "not verified: the worker changed a check's own script".into(),
        },
    }
}

/// Tells a check that was mended from one that was only kept green.
fn gain_phrase(receipt: &Verification) -> Option<String> {
    let Gain { mended_tests, mended_checks, still_passing, .. } = *receipt.gain.as_ref()?;
    let pass = |number: u64| if number == 1 { "passes" } else { "pass" };
    let checks = receipt.checks.len();
    Some(match (mended_tests, mended_checks) {
        _ if !receipt.checks_vouch() => return None,
        (1.., _) => format!("{} that failed now {}", text::count(mended_tests, "test"), pass(mended_tests)),
        (0, 1) if checks == 1 => "it failed at the start and now passes".into(),
        (0, 1..) => format!("{} that failed now {}", text::count(mended_checks, "check"), pass(mended_checks as u64)),
        (0, 0) if still_passing < checks => return None,
        (0, 0) if checks == 1 => "the check still passes, as it did before the work".into(),
        (0, 0) => "the checks still pass, as they did before the work".into(),
    })
}

/// With what the check said at the start.
pub(super) fn proven_line(goal: &Goal, run: &CheckRun) -> String {
    let start = goal.first_run(&run.command).map(|first| format!("; it {}", first.as_of_then()));
    check_line(run) + &start.unwrap_or_default()
}

pub(super) fn doubt_line(doubt: &Doubt) -> String {
    let explained = doubt.explained.as_ref().map(|words| format!("\n  the worker says: {words}"));
    doubt.what.clone() + &explained.unwrap_or_default()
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
    let place = receipt.worktree.as_ref().map(|worktree| format!(" in {worktree}")).unwrap_or_default();
    Some(format!("{commit}files {}{place}{since}", text::head(receipt.tree.as_ref()?, 10)))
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
    rows.list(
        "checks",
        GOOD,
        receipt.checks.iter().map(|run| format!("{} {}", mark(run.passed()), proven_line(&card.goal, run))),
    );
    let style = if receipt.judge_vouches() { PLAIN } else { WARN };
    rows.list("doubts", style, receipt.doubts.iter().map(|doubt| format!("? {}", doubt_line(doubt))));
    if let Some(ruling) = &receipt.judge {
        rows.add(
            "judge",
            if ruling.ok { GOOD } else { BAD },
            &format!("{} {}: {}", mark(ruling.ok), ruling.by, ruling.reason),
        );
    }
    rows.list("graders", PLAIN, receipt.flagged.iter().map(ToString::to_string));
    rows.list("tree", if card.tree_changed == Some(true) { WARN } else { PLAIN }, tree_line(card, receipt));
}
