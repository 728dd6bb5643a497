//! Numbers and their units, as they stand in a sentence.

use super::words::Word;
use crate::goal::amount;
use crate::goal::limits::Resource::{self, Time, Tokens, Turns};

pub fn unit(word: &str) -> Option<Resource> {
    match word {
        "turn" | "turns" | "round" | "rounds" | "iteration" | "iterations" | "loops" => Some(Turns),
        "hour" | "hours" | "hr" | "hrs" | "h" | "minute" | "minutes" | "min" | "mins" | "second" | "seconds"
        | "day" | "days" => Some(Time),
        "token" | "tokens" => Some(Tokens),
        _ => None,
    }
}

/// The number that `words` start with, in digits; the unit that is attached to it; and how many words it takes.
pub fn number<'a>(words: &[Word<'a>]) -> Option<(String, &'a str, usize)> {
    let word = words[0].means.trim_start_matches(['$', '~', '≤', '<', '=']);
    let next = words.get(1).map_or("", |word| word.means);
    if word.starts_with(|letter: char| letter.is_ascii_digit()) {
        let rest = word.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '.' || letter == ',');
        let digits = &word[..word.len() - rest.len()];
        let scaled = |scale: f64| Some(((digits.parse::<f64>().ok()? * scale).to_string(), "", 2));
        return match (rest, next) {
            ("k" | "m", _) => Some((word.into(), "", 1)),
            ("", "million") => scaled(1e6),
            ("", "万") => scaled(1e4),
            _ => Some((digits.into(), rest.trim_start_matches('-'), 1)),
        };
    }
    match word {
        "a" | "an" => unit(next).map(|_| ("1".into(), "", 1)),
        "half" if next == "an" => Some(("0.5".into(), "", 2)),
        "半" => Some(("0.5".into(), "", 1)),
        _ if next.is_empty() => None,
        _ => {
            let value = amount::spelled(word)?;
            match amount::spelled(next) {
                Some(100) => Some(((value * 100).to_string(), "", 2)),
                Some(ones @ 1..10) if value >= 20 => Some(((value + ones).to_string(), "", 2)),
                _ => Some((value.to_string(), "", 1)),
            }
        }
    }
}
