//! What each key does.

use ratatui::crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers};

use super::{Board, Dialog, Intent, Order, Page, Scroll, Verb};
use crate::view::card::State;

pub const HELP: [(&str, &str); 12] = [
    ("↑ ↓ k j", "choose a goal; in a full pane, scroll"),
    ("Home End", "the first or last (also g, G)"),
    ("PgUp PgDn", "scroll the pane (also b, Space)"),
    ("Tab", "the goal and its receipt, or its history"),
    ("d", "what the goal has changed, and back"),
    ("Enter", "the pane on the whole screen, and back"),
    ("p", "pause"),
    ("r", "resume, or answer its question"),
    ("a", "accept: complete it on your word"),
    ("c", "clear"),
    ("Esc", "back"),
    ("q", "quit (also Ctrl-C)"),
];

impl Board {
    pub fn handle(&mut self, event: &Event) -> Option<Intent> {
        let key = match (event, &mut self.dialog) {
            (Event::Key(key), _) if key.kind != KeyEventKind::Release => key,
            (Event::Paste(text), Some(Dialog::Answer(order, _))) => {
                order.answer.get_or_insert_default().push_str(&text.replace("\r\n", "\n").replace('\r', "\n"));
                return None;
            }
            _ => return None,
        };
        if key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT) {
            return (key.modifiers == KeyModifiers::CONTROL && key.code == KeyCode::Char('c')).then_some(Intent::Quit);
        }
        self.notice = None;
        match self.dialog.take() {
            Some(dialog) => self.press_in(dialog, key.code).map(Intent::Order),
            None => self.press(key.code),
        }
    }

    fn press(&mut self, key: KeyCode) -> Option<Intent> {
        let slipped = std::mem::take(&mut self.slipped);
        let last = self.goals.len().saturating_sub(1);
        match key {
            KeyCode::Char('q') => return Some(Intent::Quit),
            KeyCode::Char('p') => return self.order(Verb::Pause, slipped),
            KeyCode::Char('r') => return self.order(Verb::Resume, slipped),
            KeyCode::Char('a') => return self.order(Verb::Accept, true),
            KeyCode::Char('c') => return self.order(Verb::Clear, true),
            KeyCode::Char('?') => self.dialog = Some(Dialog::Help(Scroll::default())),
            KeyCode::Char('d') => self.turn_to(if self.page == Page::Diff { Page::Goal } else { Page::Diff }),
            KeyCode::Enter => self.expanded = !self.expanded,
            KeyCode::Esc => self.expanded = false,
            KeyCode::Tab | KeyCode::BackTab => {
                self.turn_to(if self.page == Page::Goal { Page::History } else { Page::Goal })
            }
            KeyCode::Up | KeyCode::Char('k') if !self.expanded => self.select(self.selected.saturating_sub(1)),
            KeyCode::Down | KeyCode::Char('j') if !self.expanded => self.select(last.min(self.selected + 1)),
            KeyCode::Home | KeyCode::Char('g') if !self.expanded => self.select(0),
            KeyCode::End | KeyCode::Char('G') if !self.expanded => self.select(last),
            _ => drop(self.pane.press(key)),
        }
        None
    }

    fn select(&mut self, index: usize) {
        if std::mem::replace(&mut self.selected, index) != index {
            self.turn_to(self.page);
        }
    }

    fn order(&mut self, verb: Verb, confirm: bool) -> Option<Intent> {
        let order = Box::new(Order { verb, seen: self.current()?.clone(), answer: None, approves: None });
        if verb == Verb::Resume && order.seen.as_ref().is_ok_and(|card| card.state == State::Blocked) {
            self.dialog = Some(Dialog::Answer(order, Scroll::default()));
        } else if confirm && (order.seen.is_ok() || verb == Verb::Clear) {
            self.dialog = Some(Dialog::Confirm(order, Scroll::default()));
        } else {
            return Some(Intent::Order(order));
        }
        None
    }

    /// The dialog stays open unless the key ends it.
    fn press_in(&mut self, mut dialog: Dialog, key: KeyCode) -> Option<Box<Order>> {
        match (&mut dialog, key) {
            (Dialog::Confirm(order, scroll), KeyCode::Char('y' | 'Y')) => {
                if !must_read_on(order, *scroll) {
                    return Some(order.clone());
                }
            }
            (Dialog::Confirm(_, scroll) | Dialog::Help(scroll), _) => {
                if !scroll.press(key) {
                    return None;
                }
            }
            (Dialog::Answer(..), KeyCode::Esc) => return None,
            (Dialog::Answer(order, _), KeyCode::Enter) => {
                order.answer.take_if(|answer| answer.trim().is_empty());
                return Some(order.clone());
            }
            (Dialog::Answer(order, _), KeyCode::Char(typed)) => order.answer.get_or_insert_default().push(typed),
            (Dialog::Answer(order, _), KeyCode::Backspace) => drop(order.answer.get_or_insert_default().pop()),
            (Dialog::Answer(_, scroll), _) => drop(scroll.press(key)),
        }
        self.dialog = Some(dialog);
        None
    }
}

/// The user must scroll to the end of the terms before they can approve them.
pub fn must_read_on(order: &Order, scroll: Scroll) -> bool {
    order.approves.is_some() && (scroll.height == 0 || scroll.top < scroll.end)
}

impl Scroll {
    /// Returns whether the key is one that scrolls.
    fn press(&mut self, key: KeyCode) -> bool {
        let top = self.top.min(self.end);
        let page = self.height.saturating_sub(1).max(1);
        self.top = match key {
            KeyCode::Up | KeyCode::Char('k') => top.saturating_sub(1),
            KeyCode::Down | KeyCode::Char('j') => top + 1,
            KeyCode::PageUp | KeyCode::Char('b') => top.saturating_sub(page),
            KeyCode::PageDown | KeyCode::Char(' ') => top + page,
            KeyCode::Home | KeyCode::Char('g') => 0,
            KeyCode::End | KeyCode::Char('G') => usize::MAX,
            _ => return false,
        };
        true
    }
}
