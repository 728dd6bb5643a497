//! Styled text as lines of the board's screen.

use anstyle::{AnsiColor, Effects};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::view::paint::Styled;

/// One character as the terminal shows it.
struct Glyph {
    symbol: String,
    style: Style,
}

pub fn lines(text: &Styled, coloured: bool) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    let mut line = Line::default();
    for (style, words) in text.spans() {
        for (index, part) in words.split('\n').enumerate() {
            if index > 0 {
                lines.push(std::mem::take(&mut line));
            }
            if !part.is_empty() {
                line.push_span(Span::styled(part.replace('\t', "    "), screen_style(style, coloured)));
            }
        }
    }
    if !line.spans.is_empty() {
        lines.push(line);
    }
    lines
}

fn screen_style(style: anstyle::Style, coloured: bool) -> Style {
    let mut shown = Style::new();
    if style.get_effects().contains(Effects::BOLD) {
        shown = shown.bold();
    }
    if style.get_effects().contains(Effects::DIMMED) {
        shown = shown.dim();
    }
    match style.get_fg_color() {
        Some(anstyle::Color::Ansi(colour)) if coloured => shown.fg(screen_colour(colour)),
        _ => shown,
    }
}

/// The colours that views use.
fn screen_colour(colour: AnsiColor) -> Color {
    match colour {
        AnsiColor::Red => Color::Red,
        AnsiColor::Green => Color::Green,
        AnsiColor::Yellow => Color::Yellow,
        AnsiColor::Cyan => Color::Cyan,
        _ => Color::Reset,
    }
}

/// Breaks at spaces where it can. The rest of a labelled or indented line stays under its start.
pub fn wrapped(text: &Styled, coloured: bool, width: u16) -> Vec<Line<'static>> {
    lines(text, coloured).into_iter().flat_map(|line| wrap(line, width.into())).collect()
}

fn wrap(line: Line<'static>, width: usize) -> Vec<Line<'static>> {
    if line.width() <= width {
        return vec![line];
    }
    let first = &line.spans[0].content;
    let is_label = line.spans.len() > 1 && first.ends_with(' ');
    let hang = if is_label { first.width() } else { first.len() - first.trim_start_matches(' ').len() };
    let hang = if hang * 3 > width { 0 } else { hang };
    let glyphs = line.styled_graphemes(Style::new());
    let glyphs: Vec<_> = glyphs.map(|glyph| Glyph { symbol: glyph.symbol.into(), style: glyph.style }).collect();
    let mut rest = &glyphs[..];
    let mut wrapped = Vec::new();
    while !rest.is_empty() {
        let indent = if wrapped.is_empty() { 0 } else { hang };
        let mut used = indent;
        let overflows = |glyph: &Glyph| {
            used += glyph.symbol.width();
            used > width
        };
        let end = rest.iter().position(overflows).map_or(rest.len(), |over| {
            let space = rest[..=over].iter().rposition(|glyph| glyph.symbol == " ");
            space.filter(|space| *space > over / 2).map_or(over.max(1), |space| space + 1)
        });
        let runs = rest[..end].chunk_by(|a, b| a.style == b.style);
        let spans =
            runs.map(|run| Span::styled(run.iter().map(|glyph| &*glyph.symbol).collect::<String>(), run[0].style));
        wrapped.push([Span::raw(" ".repeat(indent))].into_iter().chain(spans).collect());
        rest = &rest[end..];
    }
    wrapped
}
