//! Turning the other views' painted text into lines for the screen, so that the board says what the commands say.

use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::goal::text;

const COLOURS: [Color; 8] =
    [Color::Black, Color::Red, Color::Green, Color::Yellow, Color::Blue, Color::Magenta, Color::Cyan, Color::Gray];

/// One character as the terminal shows it.
struct Glyph {
    symbol: String,
    style: Style,
}

pub fn lines(painted: &str, coloured: bool) -> Vec<Line<'static>> {
    let (mut lines, mut style) = (vec![Line::default()], Style::new());
    for (index, piece) in painted.strip_suffix('\n').unwrap_or(painted).split("\x1b[").enumerate() {
        let (code, words) = piece.split_once('m').filter(|_| index > 0).unwrap_or(("", piece));
        style = match code.parse::<usize>() {
            Ok(0) => Style::new(),
            Ok(1) => style.bold(),
            Ok(2) => style.dim(),
            Ok(code @ 30..=37) if coloured => style.fg(COLOURS[code - 30]),
            _ => style,
        };
        for (index, part) in text::inert(words).split('\n').enumerate() {
            lines.extend((index > 0).then(Line::default));
            if let Some(line) = lines.last_mut().filter(|_| !part.is_empty()) {
                line.push_span(Span::styled(part.replace('\t', "    "), style));
            }
        }
    }
    lines
}

/// Breaks at spaces where it can. The rest of a labelled or indented line stays under its start.
pub fn wrapped(painted: &str, coloured: bool, width: u16) -> Vec<Line<'static>> {
    lines(painted, coloured).into_iter().flat_map(|line| wrap(line, width.into())).collect()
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
    let (mut rest, mut wrapped) = (&glyphs[..], Vec::new());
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
