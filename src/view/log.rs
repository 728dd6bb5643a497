//! A goal turn by turn.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::card::Card;
use super::paint::{BOLD, DIM, PLAIN, WARN, paint};
use super::receipt;
use crate::goal::Edit;

pub struct Log {
    pub card: Card,
    /// By turn, the file with all that the runner's agent printed.
    pub outputs: BTreeMap<u64, PathBuf>,
    /// It is no longer the thread's goal.
    pub earlier: bool,
}

pub fn text(log: &Log) -> String {
    let (card, goal) = (&log.card, &log.card.goal);
    let label = if log.earlier && !goal.is_complete() { "dropped unfinished" } else { card.label() };
    let earlier = if log.earlier { " · an earlier goal" } else { "" };
    let place = paint(DIM, &format!("· {} · set {}{earlier}", card.name(), goal.created_at));
    let mut page =
        format!("{} {place}\n{}\n\n", paint(card.style().bold(), label), paint(BOLD, goal.objective.as_str()));
    let detail = |style, text: &str| format!("  {}\n", paint(style, &text.replace('\n', "\n  ")));
    let output = |turn: u64| log.outputs.get(&turn).map(|path| detail(DIM, &format!("output: {}", path.display())));
    let mut edits = goal.edits.iter().peekable();
    let edited = |edit: &Edit| format!("{}\n", paint(WARN, &format!("edited {}", receipt::edit_line(edit))));
    for entry in goal.history.entries() {
        page.extend(std::iter::from_fn(|| edits.next_if(|edit| edit.turn <= entry.turn)).map(edited));
        page += &format!("{} {}\n", paint(BOLD, &format!("turn {}", entry.turn)), paint(DIM, &entry.ts));
        page.extend(entry.actions.iter().map(|action| detail(DIM, &format!("· {action}"))));
        page.extend((!entry.outcome.is_empty()).then(|| detail(PLAIN, &entry.outcome)));
        page.extend(entry.decision.map(|decision| detail(PLAIN, &format!("→ {decision}"))));
        page.extend(output(entry.turn));
    }
    page.extend(edits.map(edited));
    match output(goal.next_turn()) {
        Some(output) => {
            page += &format!(
                "{} {}\n{output}",
                paint(BOLD, &format!("turn {}", goal.next_turn())),
                paint(DIM, "not finished")
            )
        }
        None if goal.history.is_empty() => page += "No turn has been recorded.\n",
        None => {}
    }
    let why = card.why().filter(|_| !log.earlier || !goal.is_active());
    page.extend(why.map(|why| format!("\n{}\n", paint(card.style(), &format!("{}: {why}", card.label())))));
    page
}
