//! The checklist that goes with a report.

use super::item::{self, Item, checkbox, indent, unbullet};
use super::table::{self, Table};
use super::{Claim, Line};
use crate::goal::text::{self, head};

/// Ticked and evidenced items past this many are not kept.
const MOST_ITEMS: usize = 200;
const LONGEST_HEADING: usize = 160;
/// Anywhere in a heading, these say that the boxes under it are not requirements.
const ASIDE_PHRASES: &str = "out of scope|out-of-scope|outside the scope|outside this goal|outside the goal|not in scope|\
    beyond the scope|beyond this goal|beyond the goal|not part of|not required|not requested|not asked for|\
    nice to have|nice-to-have|non-blocking|范围之外|范围外|不属于|后续建议|后续工作|后续事项|可选项|可选的后续";
/// A heading is an aside too if it has one of these, and besides only [`ASIDE_COMPANY`].
const ASIDE_WORDS: &str = "follow|followup|followups|optional|optionally|future|later|suggested|suggestions|ideas|\
    recommendations|recommended|extras|bonus";
const ASIDE_COMPANY: &str = "up|ups|possible|potential|further|other|some|a|few|next|steps|work|items|tasks|things|for|\
    you|your|the|to|consider|if|want|improvements|enhancements|cleanup|cleanups|and|notes|pr|prs";

/// The list below the report line and any list that runs right up to it; with none below, all that is above.
pub(super) fn items(claim: Claim, above: &[Line], below: &[Line]) -> Vec<Item> {
    let listed_below = read(claim, below, 0);
    let is_prose = |line: &Line| !is_item(line.text) && !line.text.starts_with([' ', '\t', '|']);
    let start = if listed_below.is_empty() { 0 } else { above.iter().rposition(is_prose).map_or(0, |prose| prose + 1) };
    let mut items = read(claim, above, start);
    listed_below.into_iter().for_each(|item| keep(&mut items, item));
    items
}

pub(super) fn is_item(line: &str) -> bool {
    checkbox(line).is_some() || table::has_box(line)
}

fn keep(items: &mut Vec<Item>, item: Item) {
    let holds = item.ticked && item.evidence.is_some();
    if items.len() < if holds { MOST_ITEMS } else { 2 * MOST_ITEMS } {
        items.push(item);
    }
}

/// The items from line `start` on. Earlier lines may still be their headings.
fn read(claim: Claim, lines: &[Line], start: usize) -> Vec<Item> {
    let mut items = Vec::new();
    let mut table = Table::default();
    let mut is_aside = false;
    for (index, line) in lines.iter().enumerate().skip(start.saturating_sub(1)).filter(|(_, line)| !line.shown) {
        let is_wanted = !is_aside && index >= start;
        if table::is_row(line.text) {
            if let (Some(item), true) = (table.read(line.text), is_wanted) {
                keep(&mut items, item);
            }
            continue;
        }
        table = Table::default();
        match checkbox(line.text) {
            Some((ticked, text)) if is_wanted => {
                keep(&mut items, Item::read(ticked, text, &continuation(line, &lines[index + 1..])));
            }
            // Any other line at the margin ends an aside, so that no unmet requirement is lost under one.
            None if indent(line.text) == 0 => is_aside = heads_an_aside(line.text, claim),
            _ => {}
        }
    }
    items
}

/// What the lines under an item add to it.
fn continuation(line: &Line, following: &[Line]) -> String {
    let belongs = |next: &&Line| {
        next.shown
            || (!is_item(next.text) && (item::opens_with_label(next.text) || indent(next.text) > indent(line.text)))
    };
    let more = following.iter().take(10).take_while(belongs).map(|next| head(unbullet(next.text), 4000));
    more.collect::<Vec<_>>().join(" ")
}

fn heads_an_aside(line: &str, claim: Claim) -> bool {
    if line.len() > LONGEST_HEADING {
        return false;
    }
    let lower = line.trim().to_lowercase();
    let is_heading = lower.starts_with('#') || lower.ends_with([':', '：', '*', '_']) || lower.ends_with(')');
    if is_heading && ASIDE_PHRASES.split('|').any(|phrase| lower.contains(phrase)) {
        return true;
    }
    let words: Vec<_> = text::words(lower.split(['(', ',', '—']).next().unwrap_or_default()).collect();
    let is_in = |list: &str, word: &str| list.split('|').any(|known| known == word);
    // After a claim of done the next steps are the user's; before it they are the worker's own.
    let marks = |word: &String| is_in(ASIDE_WORDS, word) || (claim == Claim::Done && word == "next");
    let is_needed = lower.contains("required") || lower.contains("must");
    !is_needed && words.iter().any(marks) && words.iter().all(|word| marks(word) || is_in(ASIDE_COMPANY, word))
}
