//! One word of a command: its quotes, variables and substitutions.
//!
//! This takes one pass. The parser's own reader of words takes exponential time over nested expansions.

use std::ops::Range;

#[derive(Clone, Debug, Default)]
pub(super) struct Word {
    /// As written.
    pub source: String,
    /// Where it stands in the script, in bytes. Empty if only its end is known.
    pub span: Option<Range<usize>>,
    pub pieces: Vec<Piece>,
    /// The commands in each `$(…)` or pair of backticks, and where that stands in `source`.
    pub substitutions: Vec<(Range<usize>, String)>,
}

#[derive(Clone, Debug)]
pub(super) enum Piece {
    /// Without its quotes.
    Text(String),
    /// `$name`, `${…}` or a substitution, as written.
    Expansion(String),
}

impl Word {
    pub fn new(source: &str, span: Option<Range<usize>>) -> Self {
        let mut word = Self { source: source.into(), span, ..Self::default() };
        let mut at = 0;
        let mut quoted = false;
        // The end of the `${…}` or `$((…))` that is being searched for substitutions.
        let mut inside = 0;
        while let Some(first) = source[at..].chars().next() {
            let rest = &source[at..];
            let second = rest[first.len_utf8()..].chars().next();
            let (length, piece) = match (first, second) {
                ('"', _) => {
                    quoted = !quoted;
                    (1, Piece::Text(String::new()))
                }
                ('\'', _) if !quoted => {
                    let text = rest[1..].split('\'').next().unwrap_or_default();
                    (rest.len().min(text.len() + 2), Piece::Text(text.into()))
                }
                ('\\', Some(next)) if !quoted || "$`\"\\".contains(next) => {
                    (1 + next.len_utf8(), Piece::Text(next.into()))
                }
                ('$', Some('\'')) if !quoted => {
                    let length = 1 + through_quote(&rest[1..]);
                    let text = rest[2..length].strip_suffix('\'').unwrap_or_default();
                    (length, Piece::Text(text.replace("\\n", "\n").replace("\\t", "\t").replace("\\'", "'")))
                }
                ('`', _) => {
                    let length = through_quote(rest);
                    let commands = rest[1..length].strip_suffix('`').unwrap_or_default();
                    let commands = commands.replace("\\`", "`").replace("\\$", "$").replace("\\\\", "\\");
                    word.substitutions.push((at..at + length, commands));
                    (length, Piece::Expansion(rest[..length].into()))
                }
                ('$', Some('(')) if !rest.starts_with("$((") => {
                    let length = 1 + through_bracket(&rest[1..], b'(', b')');
                    let commands = rest[2..length].strip_suffix(')').unwrap_or_default();
                    word.substitutions.push((at..at + length, commands.into()));
                    (length, Piece::Expansion(rest[..length].into()))
                }
                ('$', Some(opening @ ('(' | '{'))) if at >= inside => {
                    let closing = if opening == '(' { b')' } else { b'}' };
                    inside = at + 1 + through_bracket(&rest[1..], opening as u8, closing);
                    word.pieces.push(Piece::Expansion(source[at..inside].into()));
                    at += 2;
                    continue;
                }
                ('$', Some(next)) if is_name(next) || "@*#?$!-".contains(next) => {
                    let name = rest[1..].find(|c| !is_name(c)).unwrap_or(rest.len() - 1);
                    let length = 1 + name.max(1);
                    (length, Piece::Expansion(rest[..length].into()))
                }
                _ => (first.len_utf8(), Piece::Text(first.into())),
            };
            match (word.pieces.last_mut(), piece) {
                _ if at < inside => {}
                (Some(Piece::Text(text)), Piece::Text(more)) => *text += &more,
                (_, piece) => word.pieces.push(piece),
            }
            at += length;
        }
        word
    }

    /// The bytes of the script that another word could take the place of.
    pub fn replaceable(&self) -> Option<Range<usize>> {
        self.span.clone().filter(|span| !span.is_empty())
    }

    /// Without quotes, and with expansions as written.
    pub fn text(&self) -> String {
        self.pieces.iter().map(|(Piece::Text(text) | Piece::Expansion(text))| text.as_str()).collect()
    }
}

pub(super) fn is_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The length of `text` up to and with the quote that closes its first character.
fn through_quote(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut at = 1;
    while at < bytes.len() && bytes[at] != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + 1)
}

/// The length of `text` up to and with the bracket that closes its first character.
fn through_bracket(text: &str, opening: u8, closing: u8) -> usize {
    let bytes = text.as_bytes();
    let mut at = 0;
    let mut depth = 0;
    while at < bytes.len() {
        match bytes[at] {
            b'\\' => at += 1,
            b'\'' => at += text[at + 1..].find('\'').map_or(0, |end| end + 1),
            b'"' | b'`' => at += through_quote(&text[at..]) - 1,
            byte if byte == opening => depth += 1,
            byte if byte == closing && depth == 1 => return at + 1,
            byte if byte == closing => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    text.len()
}
