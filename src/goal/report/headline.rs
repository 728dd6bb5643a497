//! The `GOAL word: text` line, in the many ways that models write it.

use super::Claim;
use crate::goal::amount;
use crate::goal::text::{after, head};

const WAITING: Claim = Claim::Waiting { seconds: None };
/// A longer word comes before any word that it starts with.
const WORDS: [(Claim, &str); 6] = [
    (Claim::Done, "done|completed|complete|achieved|finished|accomplished|met|已完成|完成|已达成|达成"),
    (Claim::Working, "working|in progress|in-progress|continuing|ongoing|not done|incomplete|进行中|未完成|继续"),
    (Claim::Blocked, "blocked|needs input|阻塞|受阻|被阻塞"),
    (WAITING, "waiting|wait|等待中|等待"),
    (Claim::Impossible, "impossible|unachievable|infeasible|无法完成|不可能"),
    (Claim::OffTopic, "off-topic|off topic|offtopic|off_topic|unrelated|无关|跑题"),
];
const QUOTES: [char; 9] = ['`', '"', '\'', '“', '‘', '「', '>', '<', '|'];
const SEPARATORS: [char; 12] = [':', '：', '-', '—', '–', '.', '。', ',', '，', '!', '！', ';'];

pub(super) struct Headline<'a> {
    pub claim: Claim,
    pub text: &'a str,
}

impl<'a> Headline<'a> {
    pub fn read(line: &'a str) -> Option<Self> {
        let line = line.trim_start_matches(|c: char| !c.is_alphabetic() && !QUOTES.contains(&c) && c != '[');
        let rest = after(line, "goal").or_else(|| line.strip_prefix("目标"))?;
        let rest = after(rest.trim_start(), "status").unwrap_or(rest);
        let word = rest.trim_start_matches(|c: char| !c.is_alphanumeric() && !QUOTES.contains(&c));
        let gap = &rest[..rest.len() - word.len()];
        let (claim, rest) = WORDS.iter().find_map(|(claim, words)| {
            let rest = words.split('|').find_map(|known| after(word, known))?;
            (!rest.starts_with(|c: char| c.is_ascii_alphabetic())).then_some((*claim, rest))
        })?;
        if claim == WAITING {
            let (seconds, text) = delay(rest);
            let as_taught =
                line.starts_with("GOAL") || seconds.is_some() || !rest.trim_start().starts_with(char::is_alphabetic);
            return as_taught.then_some(Self { claim: Claim::Waiting { seconds }, text });
        }
        // "Goal: complete the migration" restates the objective, and "Goal done?" asks.
        let next = rest.trim_start_matches([' ', '*', '_']);
        let runs_on = next.starts_with(char::is_alphanumeric);
        let as_taught = line.starts_with("GOAL") && !gap.contains([':', '：']);
        let restates = runs_on && !as_taught && !matches!(claim, Claim::Working | Claim::Blocked);
        (!restates && !next.starts_with(['?', '？'])).then_some(Self { claim, text: tidy(rest) })
    }
}

/// Splits `10m: the build` into its delay and the rest.
fn delay(text: &str) -> (Option<u64>, &str) {
    let text = tidy(text);
    let start = after(text, "for ").unwrap_or(text).trim_start_matches(['(', '~']);
    let window = head(start, 40);
    let ends = window.char_indices().filter(|(_, c)| !c.is_alphanumeric()).map(|(at, _)| at).chain([window.len()]);
    let parsed = ends.filter_map(|end| Some((amount::parse_seconds(&start[..end]).ok()?, end))).next_back();
    parsed.map_or((None, text), |(seconds, end)| (Some(seconds), tidy(start[end..].trim_start_matches(')'))))
}

fn tidy(text: &str) -> &str {
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || SEPARATORS.contains(&c) || c == '*' || c == '_');
    let text = text.trim_end();
    if text.matches("**").count() % 2 == 1 { text.trim_end_matches('*') } else { text }
}

/// What to change in a line that was probably meant as the report.
pub(super) fn near_miss(line: &str, shown: bool) -> Option<&'static str> {
    let line = head(line, 2000);
    let unquoted = line.trim_start_matches(|c: char| !c.is_alphabetic());
    if Headline::read(unquoted).is_some() {
        return Some(if shown {
            "Your GOAL line was inside a code fence or block quote. Write it as plain text."
        } else {
            "Your GOAL line was inside quotes or brackets. Write it bare."
        });
    }
    if unquoted.starts_with("GOAL") && !shown {
        return Some("After GOAL write one of working, done, blocked, waiting, impossible or off-topic, then a colon.");
    }
    let buried = line.find("GOAL").is_some_and(|at| Headline::read(&line[at..]).is_some());
    (buried && !shown).then_some("Your GOAL report was in the middle of a line. Start a new line with GOAL.")
}
