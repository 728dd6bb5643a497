//! The table of goals that `ls` and the board share. Each line has a mark, the status, the branch, and the columns
//! that the caller asks for, of which a narrow screen gets fewer.

use std::borrow::Cow;
use std::path::Path;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::card::{Card, Listed};
use super::listed;
use super::paint::{BAD, BOLD, DIM, PLAIN, Styled, WARN, paint};
use super::width::{fit, fit_end, pad};
use crate::goal::amount;
use crate::goal::limits::Gauge;

// Every width includes the space after the cell.
const MARK: usize = 2;
const STATUS: usize = "complete ".len();
const WIDEST_BRANCH: usize = 48;
const BAR: usize = 5;
/// On a narrower screen the branch gets all the room that the status leaves.
const ROOM_FOR_TEXT: usize = 36;
/// On a narrower screen only the last of two text columns is kept.
const ROOM_FOR_TWO_TEXTS: usize = 120;

/// Where the branch begins.
pub const INDENT: usize = MARK + STATUS;

/// A column of figures, which is as wide as they need.
#[derive(Clone, Copy)]
pub enum Figure {
    Turn,
    /// Working time or tokens, whichever is nearer its limit.
    Budget,
    Age,
}

pub struct Table {
    /// Each branch is preceded by its folder's name.
    folders: bool,
    branch: usize,
    figures: Vec<(Figure, usize)>,
    objective: usize,
    latest: usize,
}

/// What a table shows after the branch. The objective follows the figures.
pub struct Columns {
    pub figures: &'static [Figure],
    /// The latest news comes last, and on a narrow screen in place of the objective.
    pub latest: bool,
}

impl Figure {
    fn title(self) -> &'static str {
        match self {
            Self::Turn => "TURN",
            Self::Budget => "BUDGET",
            Self::Age => "AGE",
        }
    }

    /// The narrowest screen that shows it.
    fn needs_screen(self) -> usize {
        match self {
            Self::Turn => 56,
            Self::Budget | Self::Age => 72,
        }
    }

    /// Enough for usual values, so that a live table doesn't shift as they grow.
    fn width(self, goals: &[Listed]) -> usize {
        let widest =
            |usual: &str| goals.iter().flatten().map(|card| self.read(card).1.len()).fold(usual.len(), usize::max);
        match self {
            Self::Turn => BAR + 1 + widest("100/100") + 1,
            Self::Budget => BAR + 1 + widest("12.5k") + 1,
            Self::Age => widest("AGE") + 1,
        }
    }

    /// The gauge to draw as a bar, and the figure in words.
    fn read(self, card: &Card) -> (Option<Gauge>, String) {
        let budget = card.budget();
        match self {
            Self::Turn => (Some(budget.turns), budget.turns.to_string()),
            Self::Budget if share(budget.tokens) > share(budget.seconds) => {
                (Some(budget.tokens), amount::tokens(budget.tokens.used))
            }
            Self::Budget => (Some(budget.seconds), amount::rough_duration(budget.seconds.used).replace(' ', "")),
            Self::Age => (None, card.age()),
        }
    }
}

impl Table {
    pub fn new(goals: &[Listed], columns: &Columns, folders: bool, screen: usize) -> Self {
        let shown = columns.figures.iter().filter(|figure| screen >= figure.needs_screen());
        let figures: Vec<_> = shown.map(|figure| (*figure, figure.width(goals))).collect();
        let room = screen.saturating_sub(INDENT + figures.iter().map(|(_, width)| width).sum::<usize>());
        let wanted = |goal| branches(goal).width() + if folders { folder(goal).width() + ": ".len() } else { 0 };
        let widest = goals.iter().map(wanted).fold("BRANCH".len(), usize::max);
        let branch = (widest + 1).min(if screen < ROOM_FOR_TEXT { room } else { (room / 2).min(WIDEST_BRANCH) });
        // The last cell needs no space after it.
        let texts = room - branch + 1;
        let objective = match columns.latest {
            false => texts,
            true if screen >= ROOM_FOR_TWO_TEXTS => (room - branch) * 2 / 5,
            true => 0,
        };
        Self { folders, branch, figures, objective, latest: texts - objective }
    }

    pub fn heading(&self) -> Styled {
        let mut titles = vec![("", MARK), ("STATUS", STATUS), ("BRANCH", self.branch)];
        titles.extend(self.figures.iter().map(|(figure, width)| (figure.title(), *width)));
        titles.extend([("OBJECTIVE", self.objective), ("LATEST", self.latest)]);
        titles.into_iter().map(|(title, width)| cell(DIM, title, width)).collect::<Styled>().trim_end()
    }

    /// `pointer` stands first, and `!` follows it if the goal needs a person.
    pub fn row(&self, goal: &Listed, pointer: char) -> Styled {
        let (style, label) = goal.as_ref().map_or((BAD, "damaged"), |card| (card.style(), card.label()));
        let needed = listed::needs_person(goal);
        let mark = format!("{pointer}{}", if needed { '!' } else { ' ' });
        let mut row = paint(BOLD, &mark) + cell(style, label, STATUS) + self.branch_cell(goal);
        let Ok(card) = goal else {
            return row + paint(DIM, "the file cannot be read");
        };
        for (figure, width) in &self.figures {
            row += match figure.read(card) {
                (Some(gauge), words) => bar(gauge) + " " + cell(PLAIN, &words, width - BAR - 1),
                (None, words) => cell(PLAIN, &words, *width),
            };
        }
        row += cell(PLAIN, card.goal.objective.as_str(), self.objective);
        row += cell(if needed { style } else { DIM }, &self.latest(card), self.latest);
        row.trim_end()
    }

    /// The folder is cut before the branch is, and the branch at its start, since branches tend to differ at the end.
    fn branch_cell(&self, goal: &Listed) -> Styled {
        let name = branches(goal);
        let room = self.branch.saturating_sub(name.width() + ": ".len() + 1).max(self.branch / 4).max(1);
        let folder = if self.folders { fit(&folder(goal), room) + ": " } else { String::new() };
        let name = fit_end(&name, self.branch.saturating_sub(folder.width() + 1));
        cell(PLAIN, &(folder + &name), self.branch)
    }

    fn latest(&self, card: &Card) -> String {
        let unstarted = || if self.objective > 0 { "no turn yet" } else { card.goal.objective.as_str() }.into();
        card.why().or_else(|| Some(card.goal.history.last()?.outcome)).unwrap_or_else(unstarted)
    }
}

/// With a space after it.
fn cell(style: Style, text: &str, width: usize) -> Styled {
    if width < 2 { " ".repeat(width).into() } else { paint(style, &pad(&fit(text, width - 1), width)) }
}

/// `None` without a limit.
fn share(gauge: Gauge) -> Option<f64> {
    gauge.ceiling.map(|ceiling| (gauge.used as f64 / ceiling as f64).min(1.0))
}

/// Full only at the limit.
fn bar(gauge: Gauge) -> Styled {
    let Some(share) = share(gauge) else { return " ".repeat(BAR).into() };
    let full = ((share * BAR as f64).round() as usize).min(if share < 1.0 { BAR - 1 } else { BAR });
    paint(if share >= 0.9 { WARN } else { PLAIN }, &"█".repeat(full)) + paint(DIM, &"░".repeat(BAR - full))
}

/// The repository's name for a worktree that `--worktree` made, whose own name only repeats its branch.
fn folder(goal: &Listed) -> Cow<'_, str> {
    let root = listed::root(goal);
    let is_ours = root.parent().is_some_and(|parent| parent.ends_with(".claude/worktrees"));
    root.ancestors().nth(if is_ours { 3 } else { 0 }).and_then(Path::file_name).unwrap_or_default().to_string_lossy()
}

/// With the branch that the worker has started.
fn branches(goal: &Listed) -> Cow<'_, str> {
    match goal.as_ref().ok().and_then(|card| card.goal.work_branch.as_ref()) {
        Some(work_branch) => format!("{} → {work_branch}", listed::name(goal)).into(),
        None => listed::name(goal).into(),
    }
}
