//! The checklist that goes with a report.

use super::Line;
use crate::goal::text::{excerpt, head};

const TICKS: [char; 6] = ['✅', '☑', '✓', '✔', '☒', '√'];
const BLANKS: [char; 11] = ['❌', '☐', '□', '⬜', '🔲', '✗', '✘', '✖', '⚠', '⏳', '🚧'];
const OPEN_WORDS: [&str; 4] = ["todo", "wip", "pending", "partial"];
const LABELS: [&str; 5] = ["evidence", "proof", "verified by", "证据", "依据"];
const DASHES: [&str; 7] = ["——", "—", " – ", " -- ", " - ", " → ", " -> "];
const NON_ANSWERS: &str = "none|n/a|na|no|todo|tbd|pending|unknown|not run|not checked|not verified|unverified|\
    trust me|what you saw|无|暂无|没有";
const MOST_CHARACTERS: usize = 1000;
/// Ticked and evidenced items past this many are not kept.
const MOST_ITEMS: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub requirement: String,
    pub ticked: bool,
    pub evidence: Option<String>,
}

/// The list below the report line and any list that runs right up to it; with none below, all that is above.
pub(super) fn items(above: &[Line], below: &[Line]) -> Vec<Item> {
    let listed_below = below.iter().any(|line| !line.shown && is_item(line.text));
    let is_prose = |line: &Line| !is_item(line.text) && !line.text.starts_with([' ', '\t']);
    let start = if listed_below { above.iter().rposition(is_prose).map_or(0, |prose| prose + 1) } else { 0 };
    let mut items = Vec::new();
    for lines in [&above[start..], below] {
        for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.shown) {
            let Some((ticked, text)) = checkbox(line.text) else { continue };
            let item = item(ticked, &text, line, &lines[index + 1..]);
            let holds = item.ticked && item.evidence.is_some();
            if items.len() < if holds { MOST_ITEMS } else { 2 * MOST_ITEMS } {
                items.push(item);
            }
        }
    }
    items
}

pub(super) fn is_item(line: &str) -> bool {
    checkbox(line).is_some()
}

fn item(ticked: bool, text: &str, line: &Line, following: &[Line]) -> Item {
    let belongs = |next: &&Line| {
        let labelled = split_label(next.text).is_some_and(|(lead, _)| !lead.contains(char::is_alphanumeric));
        next.shown || (!is_item(next.text) && (labelled || indent(next.text) > indent(line.text)))
    };
    let more: Vec<_> =
        following.iter().take(10).take_while(belongs).map(|next| head(unbullet(next.text), 4000)).collect();
    let whole = format!("{text} {}", more.join(" "));
    let (requirement, evidence) = split_label(&whole)
        .or_else(|| DASHES.iter().find_map(|dash| text.split_once(dash)))
        .unwrap_or((text, &whole[text.len()..]));
    let bracketed = requirement.trim_end_matches(['*', '_']).ends_with(['(', '（']);
    let requirement = requirement.trim_end_matches(|c: char| c.is_whitespace() || "*_.,;:(（-—–。，".contains(c));
    let evidence = evidence.trim_start_matches(['*', '_']).trim();
    let evidence = if bracketed { evidence.strip_suffix([')', '）']).unwrap_or(evidence) } else { evidence };
    let core = evidence.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    let real = !core.is_empty() && !NON_ANSWERS.split('|').any(|empty| empty == core);
    Item {
        requirement: excerpt(&unbold(requirement), MOST_CHARACTERS),
        ticked,
        evidence: real.then(|| excerpt(evidence, MOST_CHARACTERS)),
    }
}

/// Whether the line's box is ticked, and its text. A table row reads as `requirement — evidence`.
fn checkbox(line: &str) -> Option<(bool, String)> {
    let line = head(line, 8 * MOST_CHARACTERS);
    if let Some(row) = line.trim().strip_prefix('|') {
        let cells: Vec<_> = row.split('|').map(str::trim).filter(|cell| cell.parse::<u32>().is_err()).collect();
        let (at, (ticked, length)) = cells.iter().enumerate().find_map(|(at, cell)| Some((at, mark(cell)?)))?;
        // A status cell such as "✅ done" is no evidence; a longer one is the requirement or the evidence.
        let own = Some(cells[at][length..].trim()).filter(|text| text.len() > 10);
        let texts = cells.iter().enumerate().filter_map(|(index, cell)| if index == at { own } else { Some(*cell) });
        return Some((ticked, texts.filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join(" — ")));
    }
    let text = unbullet(line);
    let (ticked, length) = mark(text)?;
    let text = text[length..].trim_start_matches(['*', '\u{fe0f}']).trim_start();
    Some((ticked, text.trim_start_matches([':', '：']).trim().to_owned()))
}

/// Whether the box that opens the text is ticked, and its length. A box with any other mark in it is open:
/// passing over it would drop an unmet requirement.
fn mark(text: &str) -> Option<(bool, usize)> {
    let first = text.chars().next()?;
    if TICKS.contains(&first) || BLANKS.contains(&first) {
        return Some((TICKS.contains(&first), first.len_utf8()));
    }
    let body = text.strip_prefix(['[', '［', '【'])?;
    let (inside, _) = head(body, 16).split_once([']', '］', '】'])?;
    let rest = body[inside.len()..].strip_prefix([']', '］', '】'])?;
    let inside = inside.trim_matches(|c: char| c.is_whitespace() || c == '\u{fe0f}').to_lowercase();
    // `[1]` and `[a]` number a list.
    let is_label = inside.starts_with(|c: char| c.is_ascii_alphanumeric() && c != 'x' && c != 'o');
    let is_sign = inside.chars().count() <= 1 && !is_label;
    let is_box = (is_sign || OPEN_WORDS.contains(&inside.as_str())) && (inside.is_empty() || !rest.starts_with('('));
    is_box.then(|| (inside == "x" || inside.starts_with(TICKS), text.len() - rest.len()))
}

/// Takes bold marks off, and leaves the stars of `src/**/*.rs`.
fn unbold(text: &str) -> String {
    if text.contains("/**") || text.contains("**/") { text.into() } else { text.replace("**", "") }
}

fn unbullet(line: &str) -> &str {
    let line = line.trim_start();
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['.', ')', '、']);
    let line = numbered.filter(|rest| !rest.starts_with(|c: char| c.is_ascii_digit())).unwrap_or(line);
    line.trim_start_matches(|c: char| c.is_whitespace() || "-*+•·–".contains(c))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Splits at `Evidence:`.
fn split_label(text: &str) -> Option<(&str, &str)> {
    let lower = head(text, 8 * MOST_CHARACTERS).to_ascii_lowercase();
    let splits = LABELS.iter().flat_map(|label| lower.match_indices(label)).filter_map(|(at, label)| {
        let rest = text[at + label.len()..].trim_start_matches([' ', '*', '_']);
        Some((&text[..at], rest.strip_prefix([':', '：', '—', '–'])?))
    });
    splits.min_by_key(|(requirement, _)| requirement.len())
}
