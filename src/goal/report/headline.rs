//! The `GOAL word: text` line, in the many ways that models write it.

use super::Claim;
use crate::goal::amount;
use crate::goal::text::{after, head};

const WAITING: Claim = Claim::Waiting { seconds: None };
/// A longer word comes before any word that it starts with.
const WORDS: [(Claim, &str); 6] = [
    (Claim::Done, "done|completed|complete|achieved|finished|accomplished|met|已完成|完成|已达成|达成"),
    (Claim::Working, "working|in progress|in-progress|in_progress|continuing|ongoing|incomplete|进行中|未完成|继续"),
    (Claim::Blocked, "blocked|needs input|阻塞|受阻|被阻塞"),
    (WAITING, "waiting|wait|等待中|等待"),
    (Claim::Impossible, "impossible|unachievable|infeasible|无法完成|不可能"),
    (Claim::OffTopic, "off-topic|off topic|offtopic|off_topic|unrelated|无关|跑题"),
];
const QUOTES: [char; 10] = ['`', '"', '\'', '“', '‘', '「', '>', '<', '|', '~'];
const SEPARATORS: [char; 12] = [':', '：', '-', '—', '–', '.', '。', ',', '，', '!', '！', ';'];
const EMPHASIS: [char; 2] = ['*', '_'];
/// As the whole first clause, these take back the word before them: "Goal met: not yet".
const DENIALS: &str = "no|false|not yet|not quite|partly|partially|almost|否|还没有|尚未";

pub(super) struct Headline<'a> {
    pub claim: Claim,
    pub text: &'a str,
}

impl<'a> Headline<'a> {
    pub fn read(whole: &'a str) -> Option<Self> {
        let line = whole.trim_start_matches(|c: char| !c.is_alphabetic() && !QUOTES.contains(&c) && c != '[');
        let rest = after(line, "goal").or_else(|| line.strip_prefix("目标"))?;
        let rest = after(rest.trim_start(), "status").or_else(|| rest.strip_prefix("状态")).unwrap_or(rest);
        let word = rest.trim_start_matches(|c: char| !c.is_alphanumeric() && !QUOTES.contains(&c));
        let gap = &rest[..rest.len() - word.len()];
        let shouted = line.starts_with("GOAL");
        let is_identifier = matches!(gap, "." | "::" | "/" | "->") || (matches!(gap, "_" | "-") && !shouted);
        if is_identifier {
            return None;
        }
        let (claim, rest) = known_word(word)?;
        let is_verb = claim == WAITING && after(word, "waiting").is_none();
        let (claim, rest) = if claim == WAITING { delay(rest) } else { (claim, rest) };
        // "Goal: complete the migration" restates the objective; "Goal: blocked on the password" reports.
        let next = rest.trim_start_matches(|c: char| c.is_whitespace() || EMPHASIS.contains(&c));
        let set_off = whole[..whole.len() - line.len()].ends_with(EMPHASIS)
            && !gap.contains(EMPHASIS)
            && rest.starts_with(EMPHASIS);
        let runs_on = !set_off && next.starts_with(|c: char| c.is_alphanumeric() || QUOTES.contains(&c));
        let explains = !is_verb
            && matches!(claim, Claim::Working | Claim::Blocked | Claim::Waiting { .. })
            && ["on ", "by ", "for ", "until "].iter().any(|link| after(next, link).is_some());
        let as_taught = shouted && !gap.contains([':', '：']);
        if (runs_on && !as_taught && !explains) || next.starts_with(['?', '？', '=', '|', '/']) || is_joined(rest) {
            return None;
        }
        let text = tidy(rest);
        let clause = head(text, 40).split(SEPARATORS).next().unwrap_or_default().trim_matches([' ', '*']);
        let denied = DENIALS.split('|').any(|denial| clause.eq_ignore_ascii_case(denial))
            && !text[text.find(clause).unwrap_or(0) + clause.len()..].starts_with('-');
        Some(Self { claim: if claim == Claim::Done && denied { Claim::Working } else { claim }, text })
    }
}

/// The claim that opens the text, and what follows it.
fn known_word(text: &str) -> Option<(Claim, &str)> {
    let negated = after(text, "not yet ").or_else(|| after(text, "not "));
    let (claim, rest) = WORDS.iter().find_map(|(claim, words)| {
        let rest = words.split('|').find_map(|known| after(negated.unwrap_or(text), known))?;
        (!rest.starts_with(|c: char| c.is_ascii_alphabetic())).then_some((*claim, rest))
    })?;
    if negated.is_some() { (claim == Claim::Done).then_some((Claim::Working, rest)) } else { Some((claim, rest)) }
}

/// Whether the word is only the start of a longer name, as in `done-ish` or `complete.rs`.
fn is_joined(rest: &str) -> bool {
    rest.strip_prefix(['-', '.', '_']).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic()))
}

/// Takes the delay off the front of ` 10m: the build`.
fn delay(text: &str) -> (Claim, &str) {
    let start = ["for ", "about "].iter().fold(tidy(text), |text, lead| after(text, lead).unwrap_or(text));
    let start = start.trim_start_matches(['(', '（', '~']);
    let window = head(start, 40);
    let ends = window.char_indices().filter(|(_, c)| !c.is_alphanumeric()).map(|(at, _)| at).chain([window.len()]);
    let parsed = ends.filter_map(|end| Some((amount::parse_seconds(&start[..end]).ok()?, end))).next_back();
    parsed.map_or((WAITING, text), |(seconds, end)| {
        (Claim::Waiting { seconds: Some(seconds) }, start[end..].trim_start_matches([')', '）']))
    })
}

/// Drops the marks between the word and its text, and keeps those that open the text, as in `.env` or `--force`.
fn tidy(text: &str) -> &str {
    let text = text.trim_start_matches(EMPHASIS).trim_start().trim_start_matches(SEPARATORS);
    let text = text.trim_start_matches(EMPHASIS).trim();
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
    let word = after(unquoted, "goal").map(|rest| rest.trim_start_matches([' ', ':', '*']));
    if (unquoted.starts_with("GOAL") || word.and_then(known_word).is_some()) && !shown {
        return Some("After GOAL write one of working, done, blocked, waiting, impossible or off-topic, then a colon.");
    }
    let buried = line.find("GOAL").is_some_and(|at| Headline::read(&line[at..]).is_some());
    (buried && !shown).then_some("Your GOAL report was in the middle of a line. Start a new line with GOAL.")
}
