//! Text with styles attached. Views build it; only the terminal edge and the board turn a style into anything visible.

use std::fmt;
use std::ops::{Add, AddAssign};

use anstyle::{AnsiColor, Style};

use super::width::pad;
use crate::goal::text;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BUSY: Style = AnsiColor::Cyan.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

/// Spans of text, each with a style. Join them with `+`; `to_string` gives the words alone.
///
/// All text enters through [`paint`], so a span never holds anything that a terminal would obey.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Styled(Vec<(Style, String)>);

pub fn paint(style: Style, text: &str) -> Styled {
    if text.is_empty() { Styled::default() } else { Styled(vec![(style, text::inert(text).into_owned())]) }
}

/// Another program's output without its colour codes.
pub fn unpaint(output: &str) -> String {
    anstream::adapter::strip_str(output).to_string()
}

impl Styled {
    pub fn spans(&self) -> impl Iterator<Item = (Style, &str)> {
        self.0.iter().map(|(style, text)| (*style, text.as_str()))
    }

    #[must_use]
    pub fn trim_end(mut self) -> Self {
        while let Some((_, last)) = self.0.last_mut() {
            last.truncate(last.trim_end().len());
            if !last.is_empty() {
                break;
            }
            self.0.pop();
        }
        self
    }
}

impl fmt::Display for Styled {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.spans().try_for_each(|(_, text)| formatter.write_str(text))
    }
}

impl From<&str> for Styled {
    fn from(text: &str) -> Self {
        paint(PLAIN, text)
    }
}

impl From<String> for Styled {
    fn from(text: String) -> Self {
        paint(PLAIN, &text)
    }
}

impl<T: Into<Styled>> AddAssign<T> for Styled {
    fn add_assign(&mut self, more: T) {
        self.0.extend(more.into().0);
    }
}

impl<T: Into<Styled>> Add<T> for Styled {
    type Output = Self;

    fn add(mut self, more: T) -> Self {
        self += more;
        self
    }
}

impl<T: Into<Styled>> Extend<T> for Styled {
    fn extend<I: IntoIterator<Item = T>>(&mut self, pieces: I) {
        pieces.into_iter().for_each(|piece| *self += piece);
    }
}

impl<T: Into<Styled>> FromIterator<T> for Styled {
    fn from_iter<I: IntoIterator<Item = T>>(pieces: I) -> Self {
        pieces.into_iter().fold(Self::default(), Add::add)
    }
}

/// Labelled rows, with later lines of a value under its first.
#[derive(Default)]
pub struct Rows(pub Styled);

impl Rows {
    const LABEL: usize = 10;

    pub fn add(&mut self, label: &str, style: Style, value: &str) {
        for (index, line) in value.lines().enumerate() {
            let label = pad(if index == 0 { label } else { "" }, Self::LABEL);
            self.0 += paint(DIM, &label) + paint(style, line) + "\n";
        }
    }

    /// One item a line, under one label.
    pub fn list(&mut self, label: &str, style: Style, items: impl IntoIterator<Item = String>) {
        self.add(label, style, &items.into_iter().collect::<Vec<_>>().join("\n"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_way_in_lets_a_control_sequence_through() {
        let text = paint(BAD, "\x1b[2J") + "\x07" + String::from("\u{9b}");
        assert_eq!(text.to_string(), r"\u{1b}[2J\u{7}\u{9b}");
    }

    #[test]
    fn trimming_crosses_spans_and_keeps_styles() {
        assert_eq!((paint(GOOD, "ok ") + paint(DIM, "  ") + "\n").trim_end(), paint(GOOD, "ok"));
    }

    #[test]
    fn a_label_stands_once_and_an_empty_list_adds_no_row() {
        let mut rows = Rows::default();
        rows.list("checks", PLAIN, ["a".into(), "b".into()]);
        rows.list("queue", PLAIN, None);
        assert_eq!(rows.0.to_string(), "checks    a\n          b\n");
    }
}
