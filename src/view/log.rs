//! A goal turn by turn.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::card::Card;
use super::paint::{BOLD, BUSY, DIM, PLAIN, Styled, WARN, paint};
use super::receipt;
use crate::goal::amendments::Amendment;
use crate::goal::delivery::Delivery;
use crate::goal::rewind::Rewind;
use crate::goal::{Edit, text};

pub struct Log {
    pub card: Card,
    /// By turn, the file with all that the runner's agent printed.
    pub outputs: BTreeMap<u64, PathBuf>,
    /// By turn, what it changed, where this machine has its snapshots.
    pub changes: BTreeMap<u64, Delivery>,
    /// It is no longer the thread's goal.
    pub earlier: bool,
}

pub fn text(log: &Log) -> Styled {
    let card = &log.card;
    let goal = &card.goal;
    let label = if log.earlier && !goal.is_complete() { "dropped unfinished" } else { card.label() };
    let earlier = if log.earlier { " · an earlier goal" } else { "" };
    let place = paint(DIM, &format!("· {} · set {}{earlier}", card.name(), goal.created_at));
    let mut page = paint(card.style().bold(), label) + " " + place + "\n";
    page += paint(BOLD, goal.objective.as_str()) + "\n\n";
    let heading = |turn: u64, when: &str| paint(BOLD, &format!("turn {turn}")) + " " + paint(DIM, when) + "\n";
    let detail = |style, text: &str| paint(style, &format!("  {}", text.replace('\n', "\n  "))) + "\n";
    let output = |turn: u64| log.outputs.get(&turn).map(|path| detail(DIM, &format!("output: {}", path.display())));
    let mut edits = goal.edits.iter().peekable();
    let edited = |edit: &Edit| paint(WARN, &format!("edited {}", receipt::edit_line(edit))) + "\n";
    let mut amendments = goal.amendments.iter().peekable();
    let amended = |said: &Amendment| {
        paint(WARN, &format!("amended {}", receipt::amendment_line(said).replace('\n', "\n  "))) + "\n"
    };
    let mut rewinds = goal.rewinds.iter().peekable();
    let mut tests = goal.first_tests();
    for entry in goal.history.entries() {
        page.extend(std::iter::from_fn(|| rewinds.next_if(|rewind| rewind.turn <= entry.turn)).map(rewound));
        page.extend(std::iter::from_fn(|| amendments.next_if(|said| said.turn <= entry.turn)).map(amended));
        page.extend(std::iter::from_fn(|| edits.next_if(|edit| edit.turn <= entry.turn)).map(edited));
        page += heading(entry.turn, &entry.ts);
        page.extend(entry.actions.iter().map(|action| detail(DIM, &format!("· {action}"))));
        let experiments = goal.metric.iter().flat_map(|scores| &scores.experiments);
        let undone = experiments.filter(|it| it.turn == entry.turn && !it.undo.is_empty());
        page.extend(undone.map(|it| detail(WARN, &it.undo)));
        if !entry.outcome.is_empty() {
            page += detail(PLAIN, &entry.outcome);
        }
        let files = log.changes.get(&entry.turn).map(changed);
        let failing = entry.tests.map(|now| now.failing_since(tests.replace(now)));
        let figures: Vec<_> = files.into_iter().chain(failing).collect();
        if !figures.is_empty() {
            page += detail(BUSY, &figures.join(" · "));
        }
        page.extend(entry.decision.map(|decision| detail(PLAIN, &format!("→ {decision}"))));
        page.extend(output(entry.turn));
    }
    page.extend(amendments.map(amended));
    page.extend(edits.map(edited));
    page.extend(rewinds.map(rewound));
    // `show` has the answer of the current goal.
    if log.earlier {
        page.extend(goal.answer().map(|answer| paint(BOLD, "answer") + "\n" + detail(PLAIN, answer)));
    }
    match output(goal.next_turn()) {
        Some(output) => page += heading(goal.next_turn(), "not finished") + output,
        None if goal.history.is_empty() => page += "No turn has been recorded.\n",
        None => {}
    }
    // An earlier goal that was dropped while active is not waiting or stalled any more.
    if !(log.earlier && goal.is_active())
        && let Some(why) = card.why()
    {
        page += paint(card.style(), &format!("\n{}: {why}", card.label())) + "\n";
    }
    page
}

/// `src/a.rs, src/b.rs +40 −3`
fn changed(changes: &Delivery) -> String {
    const NAMED: usize = 3;
    let names: Vec<_> = changes.files.iter().take(NAMED).map(|file| text::excerpt(&file.path, 80)).collect();
    let more = if changes.total > NAMED { format!(" and {} more", changes.total - NAMED) } else { String::new() };
    format!("{}{more} {}", names.join(", "), changes.lines)
}

fn rewound(rewind: &Rewind) -> Styled {
    let what = if rewind.unfinished { "began to rewind" } else { "rewound" };
    let way_back = format!("`goal-state rewind {}` brings back what was there", rewind.short_id());
    paint(WARN, &format!("{what} the files to how they were {}; {way_back}", rewind.to)) + "\n"
}
