//! Many goals in a table.

use std::path::Path;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::card::{Card, Listed, State};
use super::paint::{BAD, BOLD, DIM, PLAIN, fit, pad, paint};
use crate::goal::command::Dialect;

/// A name gets this share of the line at most, so that the objective has room at 80 columns.
const NAME_PERCENT: usize = 30;

/// `here` is the goal file that commands in this folder act on.
pub fn table(goals: &[Listed], here: &Path, columns: usize) -> String {
    let elsewhere = goals
        .iter()
        .any(|goal| goal.as_ref().map_or_else(|damaged| &damaged.path, |card| &card.path).parent() != here.parent());
    let widest = (columns * NAME_PERCENT / 100).max(12);
    let name = |root: &Path, name: &str| match root.file_name().filter(|_| elsewhere) {
        Some(folder) => {
            let folder = fit(&folder.to_string_lossy(), widest.saturating_sub(name.width() + 2).max(widest / 3));
            fit(&format!("{folder}: {name}"), widest)
        }
        None => fit(name, widest),
    };
    let cells = |goal: &Listed| match goal {
        Ok(card) => [card.label().into(), name(&card.root, card.name()), card.budget().turns.to_string(), card.age()],
        Err(damaged) => ["damaged".into(), name(&damaged.root, &damaged.thread_id), "-".into(), "-".into()],
    };
    let heading = ["STATUS", "BRANCH", "TURN", "AGE"].map(String::from);
    let rows: Vec<[String; 4]> = goals.iter().map(cells).collect();
    let widths: [usize; 4] = std::array::from_fn(|column| {
        rows.iter().chain([&heading]).map(|row| row[column].width()).max().unwrap_or(0) + 2
    });
    let room = columns.saturating_sub(2 + widths.iter().sum::<usize>()).max(20);
    let row = |mark: &str, cells: &[String; 4], first: Style, rest: Style, last: &str| {
        let others: String = (1..4).map(|column| pad(&cells[column], widths[column])).collect();
        format!("{mark} {}{}\n", paint(first, &pad(&cells[0], widths[0])), paint(rest, &(others + &fit(last, room))))
    };
    let under = |style: Style, text: &str| format!("{}{}\n", " ".repeat(2 + widths[0]), paint(style, text));
    let room_under = columns.saturating_sub(2 + widths[0]).max(20);
    let mut table = row(" ", &heading, DIM, DIM, "OBJECTIVE");
    for (goal, cells) in goals.iter().zip(&rows) {
        match goal {
            Ok(card) => {
                table += &row(
                    if card.path == here { "*" } else { " " },
                    cells,
                    card.style(),
                    PLAIN,
                    card.goal.objective.as_str(),
                );
                let last = || card.goal.history.last().map(|entry| format!("last: {}", entry.outcome));
                table.extend(card.why().or_else(last).map(|news| under(DIM, &fit(&news, room_under))));
                table.extend(card.needs_person().then(|| under(BOLD, &format!("next: {}", next_step(card, here)))));
            }
            Err(damaged) => {
                table += &row(" ", cells, BAD, PLAIN, "-");
                table += &under(DIM, &damaged.error);
                table += &under(
                    BOLD,
                    &format!("next: `{} restore`", reach(&damaged.path, &damaged.root, &damaged.thread_id, here)),
                );
            }
        }
    }
    table
}

fn next_step(card: &Card, here: &Path) -> String {
    let step = card.next_step(Dialect::SHELL);
    let goal = &card.goal;
    let other_branch = goal.branch.is_some() && card.path != here && card.path.parent() == here.parent();
    // `--thread` would set an agent to work on the branch that is checked out now.
    if other_branch && matches!(card.state, State::Stalled(_) | State::Held) {
        return format!("switch to {}, then {step}", goal.work_branch.as_deref().unwrap_or(card.name()));
    }
    step.replace("`goal-state ", &format!("`{} ", reach(&card.path, &card.root, &goal.thread_id, here)))
}

/// The start of a command that acts on the goal at `path` from where the reader is.
pub fn reach(path: &Path, root: &Path, thread_id: &str, here: &Path) -> String {
    if path == here {
        "goal-state".into()
    } else if path.parent() == here.parent() {
        format!("goal-state --thread {thread_id}")
    } else {
        format!("goal-state -C {} --thread {thread_id}", shlex::try_quote(&root.to_string_lossy()).unwrap_or_default())
    }
}
