//! Laying the board out, at any size.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::{Board, Dialog, Order, Page, Scroll, Verb, keys, wrap};
use crate::goal::command::Dialect;
use crate::goal::text;
use crate::view::card::Listed;
use crate::view::paint::{BAD, BOLD, DIM, PLAIN, Rows, Styled, WARN, paint};
use crate::view::table::{Columns, Figure, Table};
use crate::view::width::{fit, pad};
use crate::view::{listed, log, show};

const COLUMNS: Columns = Columns { figures: &[Figure::Turn, Figure::Budget], latest: true };
/// On a screen with fewer lines, the list takes them all and there is no pane.
const ROOM_FOR_PANE: u16 = 12;
/// In the order in which a narrow screen keeps them.
const HINTS: [&str; 9] =
    ["? keys", "q quit", "p pause", "r resume", "a accept", "c clear", "Enter more", "Tab history", "d diff"];

/// What is left of the screen, handed out from the top and the bottom.
struct Canvas<'a> {
    picture: &'a mut Buffer,
    free: Rect,
    coloured: bool,
}

impl Board {
    pub fn draw(&mut self, picture: &mut Buffer) {
        let mut canvas = Canvas { free: picture.area, picture, coloured: self.coloured };
        if canvas.free.is_empty() {
            return;
        }
        if let Some(dialog) = &mut self.dialog {
            return draw_dialog(dialog, &mut canvas);
        }
        let width = usize::from(canvas.free.width);
        canvas.bottom(&self.notice.clone().unwrap_or_else(|| hints(width)));
        canvas.top(&self.summary());
        if self.goals.is_empty() {
            let start = format!("{} starts one, and it shows up here.", Dialect::SHELL.say("set <objective>"));
            let why = if self.filtered { "None has a status that you asked for." } else { &start };
            return canvas.scrolled(&canvas.wrap(&format!("\n{why}").into()), &mut Scroll::default(), None);
        }
        if !self.expanded {
            let height = canvas.free.height;
            let room = if height < ROOM_FOR_PANE { height } else { height * 3 / 5 };
            self.draw_list(&mut canvas, room.into());
        }
        if self.expanded || canvas.free.height > 2 {
            self.draw_pane(&mut canvas);
        }
    }

    fn summary(&self) -> Styled {
        let needed = self.goals.iter().filter(|goal| listed::needs_person(goal)).count();
        let count = paint(BOLD, &text::count(self.goals.len(), "goal"));
        match needed {
            _ if self.goals.is_empty() => paint(BOLD, "No goals"),
            0 => count + " · none needs you",
            _ => {
                count + " · " + paint(WARN.bold(), &format!("{needed} need{} you", if needed == 1 { "s" } else { "" }))
            }
        }
    }

    fn draw_list(&mut self, canvas: &mut Canvas, mut room: usize) {
        let folders =
            self.goals.windows(2).any(|pair| listed::root(&pair[0]).as_os_str() != listed::root(&pair[1]).as_os_str());
        let table = Table::new(&self.goals, &COLUMNS, folders, canvas.free.width.into());
        if room > 3 {
            canvas.top(&table.heading());
            room -= 1;
        }
        let shown = room.min(self.goals.len());
        let first = self.visible.start.min(self.selected).max((self.selected + 1).saturating_sub(shown));
        let first = first.min(self.goals.len() - shown);
        self.visible = first..first + shown;
        for index in self.visible.clone() {
            let line = Rect { height: 1, ..canvas.free };
            canvas.top(&table.row(&self.goals[index], if index == self.selected { '>' } else { ' ' }));
            if index == self.selected {
                canvas.picture.set_style(line, Style::new().fg(Color::Reset).not_dim().reversed());
            }
        }
    }

    fn draw_pane(&mut self, canvas: &mut Canvas) {
        let page = match self.page {
            Page::Goal => "goal",
            Page::History => "history of goal",
            Page::Diff => "diff of goal",
        };
        let title = Some(format!("{page} {} of {}", self.selected + 1, self.goals.len()));
        match (&mut self.details, self.page) {
            (Some(details), Page::History | Page::Diff) => {
                if details.lines.0 != canvas.free.width {
                    let page = if self.page == Page::Diff { &details.diff } else { &log::text(&details.log) };
                    details.lines = (canvas.free.width, canvas.wrap(page));
                }
                canvas.scrolled(&details.lines.1, &mut self.pane, title);
            }
            (details, _) => {
                let mut goal = self.goals[self.selected].clone();
                if let (Ok(card), Some(details)) = (&mut goal, details) {
                    card.tree_changed = details.log.card.tree_changed;
                    card.goal.verification.clone_from(&details.log.card.goal.verification);
                }
                canvas.scrolled(&canvas.wrap(&describe(&goal, self.expanded)), &mut self.pane, title);
            }
        }
    }
}

fn describe(goal: &Listed, whole: bool) -> Styled {
    let mut rows = Rows::default();
    let page = match goal {
        Ok(card) if whole => show::text(card, Dialect::SHELL),
        Ok(card) => show::compact(card, Dialect::SHELL),
        Err(damaged) => {
            let restore = Dialect::SHELL.say(&format!("--thread {} restore", damaged.thread_id));
            rows.add("why", BAD, &damaged.error);
            rows.add("next", BOLD, &format!("{restore} brings back the last good version; c sets it aside"));
            paint(BAD.bold(), "damaged") + " " + paint(DIM, &format!("· {}", damaged.thread_id)) + "\n"
        }
    };
    rows.add("folder", PLAIN, &listed::root(goal).to_string_lossy());
    page + rows.0
}

fn hints(width: usize) -> Styled {
    let mut used = 0;
    let fits = |hint: &&str| {
        used += hint.len() + 2;
        used <= width + 2
    };
    let mut kept: Vec<_> = HINTS.into_iter().take_while(fits).collect();
    let general = kept.len().min(2);
    kept.rotate_left(general);
    paint(DIM, &kept.join("  "))
}

fn draw_dialog(dialog: &mut Dialog, canvas: &mut Canvas) {
    match dialog {
        Dialog::Help(scroll) => {
            let line = |(key, what): &(&str, &str)| paint(BOLD, &pad(key, 11)) + *what + "\n";
            canvas.bottom(&paint(DIM, "Esc back"));
            canvas.scrolled(&canvas.wrap(&keys::HELP.iter().map(line).collect()), scroll, Some("keys".into()));
        }
        Dialog::Confirm(order, scroll) => {
            let last_line = canvas.reserve_bottom(1);
            canvas.scrolled(&canvas.wrap(&question(order)), scroll, Some("confirm".into()));
            let yes = if keys::must_read_on(order, *scroll) { "↓ read to the end" } else { "y yes" };
            canvas.put(last_line, &canvas.wrap(&paint(BOLD, &format!("{yes}  n no"))));
        }
        Dialog::Answer(order, scroll) => {
            canvas.bottom(&paint(DIM, "Enter resume  Esc cancel"));
            let typed = canvas.wrap(&(paint(BOLD, "answer: ") + order.answer.as_deref().unwrap_or("") + "█"));
            let area = canvas.reserve_bottom(typed.len().min(usize::from(canvas.free.height).div_ceil(3)));
            canvas.put(area, &typed[typed.len() - usize::from(area.height)..]);
            canvas.scrolled(&canvas.wrap(&describe(&order.seen, false)), scroll, Some("answer".into()));
        }
    }
}

fn question(order: &Order) -> Styled {
    let asked = match (order.verb, &order.approves) {
        (_, Some(_)) => "Approve this and resume? Its commands will run with your rights.",
        (Verb::Pause, _) => "The goal that you had chosen is gone. Pause this one?",
        (Verb::Resume, _) => "The goal that you had chosen is gone. Resume this one?",
        (Verb::Accept, _) => "Complete this goal on your word? No check will run.",
        (Verb::Clear, _) if order.seen.is_err() => "Set this file aside?",
        (Verb::Clear, _) => "Clear this goal? `goal-state restore` brings it back.",
    };
    let body = match (&order.approves, &order.seen) {
        (Some(terms), Ok(card)) => {
            let mut rows = Rows::default();
            rows.add("approves", WARN, terms);
            rows.add("branch", PLAIN, card.name());
            rows.add("folder", PLAIN, &card.root.to_string_lossy());
            rows.add("objective", PLAIN, card.goal.objective.as_str());
            rows.0
        }
        _ => describe(&order.seen, false),
    };
    paint(WARN.bold(), asked) + "\n\n" + body
}

impl Canvas<'_> {
    fn wrap(&self, text: &Styled) -> Vec<Line<'static>> {
        wrap::wrapped(text, self.coloured, self.free.width)
    }

    fn put(&mut self, area: Rect, lines: &[Line]) {
        for (row, line) in area.rows().zip(lines) {
            self.picture.set_line(row.x, row.y, line, row.width);
        }
    }

    /// One line, cut to the width.
    fn top(&mut self, text: &Styled) {
        let height = self.free.height.min(1);
        self.put(Rect { height, ..self.free }, &wrap::lines(text, self.coloured));
        self.free = Rect { y: self.free.y + height, height: self.free.height - height, ..self.free };
    }

    /// Wrapped, on half of the screen at most.
    fn bottom(&mut self, text: &Styled) {
        let lines = self.wrap(text);
        let area = self.reserve_bottom(lines.len().min(usize::from(self.free.height / 2)));
        self.put(area, &lines);
    }

    fn reserve_bottom(&mut self, lines: usize) -> Rect {
        let height = self.free.height.min(lines.try_into().unwrap_or(u16::MAX));
        self.free.height -= height;
        Rect { y: self.free.bottom(), height, ..self.free }
    }

    /// Fills the rest, under a rule with the title and the lines on show.
    fn scrolled(&mut self, lines: &[Line], scroll: &mut Scroll, title: Option<String>) {
        let title = if self.free.height > 1 { title } else { None };
        scroll.height = usize::from(self.free.height) - usize::from(title.is_some());
        scroll.end = lines.len().saturating_sub(scroll.height);
        let top = scroll.top.min(scroll.end);
        let width = usize::from(self.free.width);
        if let Some(title) = title {
            let place = format!(" lines {}-{} of {} ─", top + 1, top + scroll.height, lines.len());
            let start = format!("─ {title} ");
            let end = if scroll.end > 0 { place } else { String::new() };
            let rule = "─".repeat(width.saturating_sub(start.width() + end.width()));
            self.top(&paint(DIM, &fit(&format!("{start}{rule}{end}"), width)));
        }
        self.put(self.free, &lines[top..]);
    }
}
