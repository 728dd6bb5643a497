//! Styles and widths.

use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::goal::text;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BUSY: Style = AnsiColor::Cyan.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

/// The text in a style. Nothing in the text itself reaches the terminal as a command.
pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", text::inert(text))
}

/// A view for a place that shows no styles.
pub fn unpaint(view: &str) -> String {
    anstream::adapter::strip_str(view).to_string()
}

/// The text on one line of at most `columns`, counting wide characters as two.
pub fn fit(text: &str, columns: usize) -> String {
    let line = text::inert(&text::excerpt(text, columns)).into_owned();
    if line.width() <= columns {
        return line;
    }
    let mut used = 0;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used < columns
    };
    line.chars().take_while(fits).chain(['…']).collect()
}

pub fn pad(text: &str, columns: usize) -> String {
    format!("{text}{}", " ".repeat(columns.saturating_sub(text.width())))
}

/// Labelled rows, with later lines of a value under its first.
#[derive(Default)]
pub struct Rows(pub String);

impl Rows {
    const LABEL: usize = 10;

    pub fn add(&mut self, label: &str, style: Style, value: &str) {
        for (index, line) in value.lines().enumerate() {
            let label = pad(if index == 0 { label } else { "" }, Self::LABEL);
            self.0 += &format!("{}{}\n", paint(DIM, &label), paint(style, line));
        }
    }

    /// One item a line, under one label.
    pub fn list(&mut self, label: &str, style: Style, items: impl IntoIterator<Item = String>) {
        self.add(label, style, &items.into_iter().collect::<Vec<_>>().join("\n"));
    }
}
