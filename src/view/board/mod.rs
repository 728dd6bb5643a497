//! The live board: what it holds, what keys do to it, and how it is drawn. It touches no file, clock or terminal.

mod draw;
mod keys;
mod wrap;

use std::cmp::Reverse;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::card::{Card, Listed};
use super::diff;
use super::listed::{self, path};
use super::log::Log;
use super::paint::{BAD, GOOD, Styled, paint};
use crate::goal::patch::FilePatch;

pub struct Board {
    goals: Vec<Listed>,
    coloured: bool,
    /// Only some statuses are shown.
    filtered: bool,
    selected: usize,
    /// The chosen goal has gone and another is selected in its place, so the next control asks before it acts.
    slipped: bool,
    /// The rows that were last drawn.
    visible: Range<usize>,
    page: Page,
    /// The pane fills the screen.
    expanded: bool,
    pane: Scroll,
    details: Option<Details>,
    dialog: Option<Dialog>,
    notice: Option<Styled>,
}

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Goal,
    History,
    Diff,
}

/// What is loaded for the selected goal alone, since it costs too much to load for all.
struct Details {
    log: Log,
    /// Only for its own page.
    diff: Styled,
    /// The page as it was last laid out, and for which width.
    lines: (u16, Vec<ratatui::text::Line<'static>>),
}

#[derive(Clone, Copy, Default)]
struct Scroll {
    /// [`usize::MAX`] stays at the end as the text grows.
    top: usize,
    /// The highest `top`, and the lines on show, when it was last drawn.
    end: usize,
    height: usize,
}

enum Dialog {
    Help(Scroll),
    Confirm(Box<Order>, Scroll),
    Answer(Box<Order>, Scroll),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Pause,
    Resume,
    Accept,
    Clear,
}

/// A control that the user pressed. It is refused if the goal is no longer the one that they saw.
#[derive(Clone, Debug)]
pub struct Order {
    pub verb: Verb,
    pub seen: Listed,
    /// To the goal's question.
    pub answer: Option<String>,
    /// The unapproved terms that the user was shown.
    pub approves: Option<String>,
}

/// What the user wants of the program that shows the board.
#[derive(Debug)]
pub enum Intent {
    Quit,
    Order(Box<Order>),
}

pub enum Outcome {
    Done(String),
    NeedsApproval(String),
    Failed { error: String, hint: Option<String> },
}

impl Order {
    pub fn path(&self) -> &Path {
        path(&self.seen)
    }
}

impl Board {
    pub fn new(goals: Vec<Listed>, coloured: bool, filtered: bool) -> Self {
        let mut board = Self {
            goals: Vec::new(),
            coloured,
            filtered,
            selected: 0,
            slipped: false,
            visible: 0..0,
            page: Page::Goal,
            expanded: false,
            pane: Scroll::default(),
            details: None,
            dialog: None,
            notice: None,
        };
        board.update(goals);
        board
    }

    /// The selection follows its goal. Unlike in `ls`, a turn moves no row.
    pub fn update(&mut self, mut goals: Vec<Listed>) {
        let rank = |card: &Card| (card.urgency(), Reverse(card.goal.created_at));
        goals.sort_by_cached_key(|goal| (goal.as_ref().ok().map(rank), PathBuf::from(path(goal))));
        let before = self.current().cloned();
        self.goals = goals;
        let Some(before) = before else { return };
        let index = self.goals.iter().position(|goal| path(goal) == path(&before));
        self.selected = index.unwrap_or(self.selected.min(self.goals.len().saturating_sub(1)));
        let id = |goal: &Listed| goal.as_ref().ok().map(|card| card.goal.goal_id.clone());
        let version = |goal: &Listed| {
            goal.as_ref()
                .ok()
                .map(|card| (card.goal.updated_at, card.goal.turns(), card.goal.edits.len(), card.state.name()))
        };
        match index.map(|index| &self.goals[index]).filter(|now| id(now) == id(&before)) {
            Some(now) if version(now) == version(&before) => {}
            Some(_) => self.details = None,
            None => {
                self.slipped = true;
                self.turn_to(self.page);
            }
        }
    }

    /// Takes a newer card for each goal on the screen, where `look` gives one, and leaves the order alone.
    pub fn refresh_visible(&mut self, mut look: impl FnMut(&Path) -> Option<Listed>) {
        for (index, goal) in self.goals.iter_mut().enumerate() {
            if (self.visible.contains(&index) || index == self.selected)
                && let Some(newer) = look(path(goal))
            {
                *goal = newer;
            }
        }
    }

    /// Calls `load` if the pane needs more than the listing has, and `diff` if it shows the goal's changes.
    pub fn load_details(
        &mut self,
        load: impl FnOnce(&Path) -> Option<Log>,
        diff: impl FnOnce(&Card) -> Result<Vec<FilePatch>, String>,
    ) {
        if self.details.is_some() || (!self.expanded && self.page == Page::Goal) {
            return;
        }
        let Some(log) = self.current().map(path).and_then(load) else { return };
        let diff = if self.page == Page::Diff { describe_changes(diff(&log.card)) } else { Styled::default() };
        self.details = Some(Details { log, diff, lines: Default::default() });
    }

    pub fn tell(&mut self, order: Order, outcome: Outcome) {
        let name = listed::name(&order.seen);
        match outcome {
            Outcome::Done(said) => self.notice = Some(paint(GOOD, &format!("{name}: {said}"))),
            Outcome::NeedsApproval(terms) => {
                self.dialog =
                    Some(Dialog::Confirm(Box::new(Order { approves: Some(terms), ..order }), Scroll::default()));
            }
            Outcome::Failed { error, hint } => {
                let hint = hint.map(|hint| format!("\nnext: {hint}")).unwrap_or_default();
                self.notice = Some(paint(BAD, &format!("error: {name}: {error}{hint}")));
            }
        }
    }

    fn current(&self) -> Option<&Listed> {
        self.goals.get(self.selected)
    }

    /// The history opens at its latest turn.
    fn turn_to(&mut self, page: Page) {
        self.page = page;
        self.details = None;
        self.pane.top = if page == Page::History { usize::MAX } else { 0 };
    }
}

fn describe_changes(patches: Result<Vec<FilePatch>, String>) -> Styled {
    match patches {
        Ok(patches) if patches.is_empty() => "No file changed.".into(),
        Ok(patches) => diff::stat(&patches) + "\n" + diff::text(&patches),
        Err(error) => paint(BAD, &error),
    }
}
