//! The list: one painted line for each goal.

use std::path::Path;

use unicode_width::UnicodeWidthStr;

use crate::goal::limits::Gauge;
use crate::goal::{amount, text};
use crate::view::card::{Card, Listed};
use crate::view::paint::{BAD, BOLD, DIM, PLAIN, WARN, fit, pad, paint};

const BAR: usize = 5;
const STATUS: usize = "complete ".len();
const TURN: usize = BAR + " 100/100 ".len();
const BUDGET: usize = BAR + " 12.5k ".len();

/// Column widths, of which a narrow screen has fewer.
pub struct Columns {
    /// The goals are in several folders, so each name has its folder's.
    folders: bool,
    name: usize,
    turn: bool,
    budget: bool,
    objective: usize,
    news: usize,
}

impl Columns {
    pub fn new(goals: &[Listed], width: usize) -> Self {
        let folders = goals.windows(2).any(|pair| root(&pair[0]).as_os_str() != root(&pair[1]).as_os_str());
        let room = width.saturating_sub(2 + STATUS);
        let (turn, budget) = (width >= 56, width >= 72);
        let room = room - usize::from(turn) * TURN - usize::from(budget) * BUDGET;
        let wanted = |goal| name(goal).width() + if folders { folder(goal).width() + 1 } else { 0 };
        let widest = goals.iter().map(wanted).max().unwrap_or(0).max("BRANCH".len());
        let name = (widest + 1).min(if width < 36 { room } else { (room / 2).min(36) });
        let objective = if width >= 120 { (room - name) * 2 / 5 } else { 0 };
        Self { folders, name, turn, budget, objective, news: room - name - objective }
    }

    pub fn heading(&self) -> String {
        let cells = [
            ("", 2),
            ("STATUS", STATUS),
            ("BRANCH", self.name),
            ("TURN", usize::from(self.turn) * TURN),
            ("BUDGET", usize::from(self.budget) * BUDGET),
            ("OBJECTIVE", self.objective),
            ("LATEST", self.news),
        ];
        paint(DIM, &cells.map(|(title, width)| cell(title, width)).concat())
    }

    pub fn row(&self, goal: &Listed, selected: bool) -> String {
        let (style, label) = goal.as_ref().map_or((BAD, "damaged"), |card| (card.style(), card.label()));
        let needed = needs_person(goal);
        let mark = format!("{}{}", if selected { '>' } else { ' ' }, if needed { '!' } else { ' ' });
        let mut row = paint(BOLD, &mark) + &paint(style, &cell(label, STATUS)) + &paint(PLAIN, &self.name_cell(goal));
        let Ok(card) = goal else {
            return row + &paint(DIM, "the file cannot be read");
        };
        let budget = card.budget();
        if self.turn {
            row += &meter(budget.turns, &budget.turns.to_string(), TURN);
        }
        if self.budget && share(budget.tokens) > share(budget.seconds) {
            row += &meter(budget.tokens, &amount::tokens(budget.tokens.used), BUDGET);
        } else if self.budget {
            row += &meter(budget.seconds, &amount::rough_duration(budget.seconds.used).replace(' ', ""), BUDGET);
        }
        row += &paint(PLAIN, &cell(card.goal.objective.as_str(), self.objective));
        row + &paint(if needed { style } else { DIM }, &cell(&self.latest(card), self.news + 1))
    }

    /// The folder gives way to the branch.
    fn name_cell(&self, goal: &Listed) -> String {
        let room = self.name.saturating_sub(name(goal).width() + 2).max(self.name / 4).max(1);
        let folder = if self.folders { fit(&folder(goal), room) + ":" } else { String::new() };
        let name = fit_end(name(goal), self.name.saturating_sub(folder.width() + 1));
        cell(&(folder + &name), self.name)
    }

    fn latest(&self, card: &Card) -> String {
        let unstarted = || if self.objective > 0 { "no turn yet" } else { card.goal.objective.as_str() }.into();
        card.why().or_else(|| Some(card.goal.history.last()?.outcome)).unwrap_or_else(unstarted)
    }
}

/// With a space after it.
fn cell(text: &str, width: usize) -> String {
    if width < 2 { " ".repeat(width) } else { pad(&fit(text, width - 1), width) }
}

/// Cut at the start, since branch names tend to differ at the end.
fn fit_end(name: &str, width: usize) -> String {
    let name = text::inert(text::tail(name, 256)).into_owned();
    if name.width() <= width {
        return name;
    }
    let mut ends = name.char_indices().map(|(index, _)| &name[index..]);
    format!("…{}", ends.find(|end| end.width() < width).unwrap_or_default())
}

/// `None` without a limit.
fn share(gauge: Gauge) -> Option<f64> {
    gauge.ceiling.map(|ceiling| (gauge.used as f64 / ceiling as f64).min(1.0))
}

/// The bar is full only at the limit.
fn meter(gauge: Gauge, label: &str, width: usize) -> String {
    let bar = share(gauge).map_or_else(
        || " ".repeat(BAR),
        |share| {
            let full = ((share * BAR as f64).round() as usize).min(if share < 1.0 { BAR - 1 } else { BAR });
            paint(if share >= 0.9 { WARN } else { PLAIN }, &"█".repeat(full)) + &paint(DIM, &"░".repeat(BAR - full))
        },
    );
    format!("{bar} {}", cell(label, width - BAR - 1))
}

pub fn needs_person(goal: &Listed) -> bool {
    goal.as_ref().map_or(true, Card::needs_person)
}

pub fn name(goal: &Listed) -> &str {
    goal.as_ref().map_or_else(|damaged| &*damaged.thread_id, Card::name)
}

pub fn root(goal: &Listed) -> &Path {
    goal.as_ref().map_or_else(|damaged| &damaged.root, |card| &card.root)
}

fn folder(goal: &Listed) -> std::borrow::Cow<'_, str> {
    root(goal).file_name().unwrap_or_default().to_string_lossy()
}
