//! What a goal changed, where that stands in git, and the message that commits it.

use super::diff::one_line;
use super::paint::{PLAIN, Rows, WARN};
use super::{receipt, standing};
use crate::goal::change::How;
use crate::goal::delivery::{Delivered, Delivery};
use crate::goal::thread_id::DETACHED;
use crate::goal::{Goal, text};

/// How many files a screen lists.
const SHOWN: usize = 10;
const LONGEST_SUBJECT: usize = 71;

/// `3 files, +40 −3`
pub(super) fn size(delivery: &Delivery) -> String {
    if delivery.total == 0 {
        "no file".into()
    } else {
        format!("{}, {}", text::count(delivery.total, "file"), delivery.lines)
    }
}

/// `None` outside git, and if nothing changed.
pub(super) fn whereabouts(delivery: &Delivery) -> Option<String> {
    let git = delivery.git.as_ref().filter(|git| delivery.total > 0 || !git.superseded.is_empty())?;
    let branch = if git.branch == DETACHED { "a detached HEAD" } else { &git.branch };
    let mut place = match &git.commit {
        Some(commit) if git.committed => format!("committed on {branch} as {}", text::head(commit, 10)),
        _ => format!("not committed, on {branch}"),
    };
    let names = |files: &[String]| text::excerpt(&one_line(&files.join(", ")), 200);
    if !git.left_out.is_empty() {
        place += &format!(", leaving out your {}", names(&git.left_out));
    }
    if !git.superseded.is_empty() {
        place += &format!("; a merge would take a superseded version of {}", names(&git.superseded));
    }
    Some(place)
}

/// `3 files, +40 −3; not committed, on main`
pub(super) fn summary(delivery: &Delivery) -> String {
    size(delivery) + &whereabouts(delivery).map(|place| format!("; {place}")).unwrap_or_default()
}

pub(super) fn files(delivery: &Delivery, most: usize) -> Vec<String> {
    let line = |file: &Delivered| match (&file.renamed_from, file.how) {
        (Some(from), _) => format!("{from} → {}", file.path),
        (None, How::Added) => format!("{} {} (added)", file.path, file.lines),
        (None, How::Deleted) => format!("{} {} (deleted)", file.path, file.lines),
        (None, How::Changed) => format!("{} {}", file.path, file.lines),
    };
    let mut lines: Vec<_> = delivery.files.iter().take(most).map(|file| one_line(&line(file))).collect();
    if delivery.total > lines.len() {
        lines.push(format!("and {} more", delivery.total - lines.len()));
    }
    lines
}

pub(super) fn add_rows(rows: &mut Rows, delivery: &Delivery) {
    rows.list("changed", PLAIN, [size(delivery)].into_iter().chain(files(delivery, SHOWN)));
    let is_committed = delivery.git.as_ref().is_some_and(|git| git.committed);
    rows.list("git", if is_committed { PLAIN } else { WARN }, whereabouts(delivery));
}

/// The objective and the receipt of a finished goal.
pub fn commit_message(goal: &Goal) -> String {
    let objective = goal.objective.as_str().trim();
    let subject = text::excerpt(objective.lines().next().unwrap_or_default(), LONGEST_SUBJECT);
    let mut parts = vec![subject.clone()];
    if subject != objective {
        parts.push(objective.into());
    }
    parts.push(format!("Complete in {}; {}.", text::count(goal.turns(), "turn"), standing::standing(goal)));
    if let Some(found) = &goal.verification {
        let audit =
            found.audit.iter().map(|proof| format!("- [x] {}. Evidence: {}", proof.requirement, proof.evidence));
        let run = receipt::run_by_us(goal, found).into_iter();
        let doubts = found.doubts.iter().map(|doubt| format!("Doubt: {}", receipt::doubt_line(doubt)));
        parts.push(audit.collect::<Vec<_>>().join("\n"));
        parts.push(run.chain(doubts).collect::<Vec<_>>().join("\n"));
    }
    parts.push(format!("Goal-Id: {}", goal.goal_id));
    text::inert(&parts.join("\n\n")).into_owned() + "\n"
}
